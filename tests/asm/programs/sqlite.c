// All of SQLite, with a query that uses its parser, B-trees, sorter and functions.
#include "sqlite3.c"

static int print_row(void *user, int count, char **values, char **names) {
  (void)user;
  for (int i = 0; i < count; i++)
    printf("%s=%s%c", names[i], values[i], i + 1 < count ? ' ' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *database;
  return sqlite3_open(":memory:", &database) ||
         sqlite3_exec(database,
                      "create table t(n integer primary key, word text, root real);"
                      "with recursive c(n) as (select 1 union all select n + 1 from c limit 5000)"
                      "  insert into t select n, printf('%x', n * 7919 % 4093), n / 7.0 from c;"
                      "create index by_word on t(word);"
                      "select length(word) size, count(*), max(word), round(avg(root), 3)"
                      "  from t group by size order by size;",
                      print_row, NULL, NULL);
}
