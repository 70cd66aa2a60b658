// Builds, indexes and queries a table with SQLite. Link it with the amalgamation.
//
// Arguments: the number of rows, and a database file in place of memory.
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3.h"

static int print_row(void *user, int count, char **values, char **names) {
  (void)user;
  (void)names;
  for (int i = 0; i < count; i++)
    printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
  return 0;
}

static void check(sqlite3 *db, int result, int wanted) {
  if (result != wanted) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(db));
    exit(1);
  }
}

static void execute(sqlite3 *db, const char *sql) {
  check(db, sqlite3_exec(db, sql, print_row, NULL, NULL), SQLITE_OK);
}

static void insert_rows(sqlite3 *db, int count) {
  sqlite3_stmt *insert;
  check(db, sqlite3_prepare_v2(db, "INSERT INTO sale VALUES (?, ?, ?, ?)", -1, &insert, NULL),
        SQLITE_OK);
  unsigned state = 1;
  for (int id = 0; id < count; id++) {
    char name[32];
    state = state * 1664525 + 1013904223;
    snprintf(name, sizeof name, "item-%u", (state >> 8) % 5000);
    sqlite3_bind_int(insert, 1, id);
    sqlite3_bind_text(insert, 2, name, -1, SQLITE_TRANSIENT);
    sqlite3_bind_int(insert, 3, (int)(state >> 27));
    sqlite3_bind_double(insert, 4, (state >> 12) % 100000 / 4.0);
    check(db, sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
}

int main(int argc, char **argv) {
  sqlite3 *db;
  int result = sqlite3_open(argc > 2 ? argv[2] : ":memory:", &db);
  check(db, result, SQLITE_OK);
  execute(db, "CREATE TABLE sale (id INTEGER PRIMARY KEY, name TEXT, shop INT, price REAL); BEGIN");
  insert_rows(db, argc > 1 ? atoi(argv[1]) : 50000);
  execute(
      db,
      "COMMIT; CREATE INDEX by_name ON sale (name); CREATE INDEX by_shop ON sale (shop, price);"
      "SELECT shop, count(*), sum(price), round(avg(price), 3) FROM sale GROUP BY shop;"
      "SELECT name, count(*) AS n FROM sale GROUP BY name ORDER BY n DESC, name LIMIT 5;"
      "SELECT count(*) FROM sale a JOIN sale b USING (name) WHERE a.shop = 3 AND b.price > a.price;"
      "SELECT count(*), max(upper(name)) FROM sale WHERE name LIKE '%12_';"
      "UPDATE sale SET price = price * 2 WHERE shop % 5 = 0; DELETE FROM sale WHERE id % 7 = 0;"
      "SELECT id, rank() OVER (ORDER BY price DESC, id) FROM sale WHERE shop = 5 LIMIT 3;"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)"
      "  SELECT sum(i * i), printf('%.4e', total(1.0 / i)), date(2460000.5) FROM n;"
      "PRAGMA integrity_check");
  return sqlite3_close(db);
}
