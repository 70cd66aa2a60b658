#include "inspect/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "inspect/backtrace.h"

enum { MOST_ROWS = 20, BAR_COLUMNS = 16, SHARE_COLUMNS = 6 };

typedef struct {
  Str name;
  uint64_t count;
  uint64_t address;  // The lowest that it covers.
} Row;

typedef struct {
  Text *out;
  const Places *places;
  unsigned columns;
  uint64_t total;
  VEC(Row) rows;
  Arena names;
  Text scratch;
} Report;

// Leaves the name empty for an instruction that belongs in no row.
typedef void Namer(Text *name, const Places *places, uint64_t address);

static bool is_built_in(const Places *places, uint64_t address) {
  return machine_is_host_function(places->process->machine, address);
}

static void name_function(Text *name, const Places *places, uint64_t address) {
  Str function = function_name_at(places->process, places->functions, address);
  if (is_built_in(places, address) && address == CALLBACK_RETURN_ADDRESS)
    function = STR("C library");
  text_add(name, function.size ? function : STR("(unnamed)"));
  if (is_built_in(places, address))
    text_add_string(name, " (built-in)");
}

static void name_line(Text *name, const Places *places, uint64_t address) {
  SourceLine line = places_line(places, address);
  if (line.source)
    text_printf(name, "%s:%u", line.file, (unsigned)line.line);
}

static void name_mnemonic(Text *name, const Places *places, uint64_t address) {
  if (is_built_in(places, address)) {
    text_add_string(name, "(built-in)");
    return;
  }
  places_add_instruction(name, places, address);
  name->count = strcspn(text_string(name), " \t");
  for (size_t i = 0; i < name->count && !name->failed; i++)
    name->items[i] = (char)tolower((unsigned char)name->items[i]);
}

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int by_name(const void *first, const void *second) {
  const Row *a = first, *b = second;
  return memcmp(a->name.data, b->name.data, min_u64(a->name.size, b->name.size))
             ?: compare_numbers(a->name.size, b->name.size)
                    ?: compare_numbers(a->address, b->address);
}

static int by_count(const void *first, const void *second) {
  const Row *a = first, *b = second;
  return compare_numbers(b->count, a->count) ?: compare_numbers(a->address, b->address);
}

static bool collect(Report *r, const Map *counts, Namer *namer) {
  r->rows.count = 0;
  for (size_t i = 0; i < counts->capacity; i++) {
    MapSlot slot = counts->slots[i];
    r->scratch.count = 0;
    if (slot.value)
      namer(&r->scratch, r->places, slot.key);
    size_t size = r->scratch.count;
    if (size == 0)
      continue;
    char *name = arena_alloc(&r->names, size);
    if (!name ||
        !VEC_PUSH(&r->rows,
                  (Row){{memcpy(name, r->scratch.items, size), size}, slot.value, slot.key}))
      return false;
  }
  return !r->scratch.failed;
}

static void merge_and_rank(Report *r) {
  Row *rows = r->rows.items;
  qsort(rows, r->rows.count, sizeof *rows, by_name);
  size_t kept = 0;
  for (size_t i = 0; i < r->rows.count; i++) {
    if (kept > 0 && str_equal(rows[kept - 1].name, rows[i].name))
      rows[kept - 1].count += rows[i].count;
    else
      rows[kept++] = rows[i];
  }
  r->rows.count = kept;
  qsort(rows, kept, sizeof *rows, by_count);
}

static void add_bar(Text *out, double fraction) {
  static const char ends[][4] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  uint64_t eighths = (uint64_t)(fraction * BAR_COLUMNS * 8 + 0.5);
  for (uint64_t at = 0; at < BAR_COLUMNS * 8; at += 8)
    text_add_string(out, ends[eighths > at ? min_u64(eighths - at, 8) : 0]);
}

static void add_row(Report *r, uint64_t count, uint64_t longest_bar, Str name) {
  int count_columns = snprintf(NULL, 0, "  %" PRIu64, r->total);
  text_printf(r->out, "%*" PRIu64 " %5.1f%% ", count_columns, count,
              100.0 * (double)count / (double)r->total);
  add_bar(r->out, longest_bar ? (double)count / (double)longest_bar : 0);
  text_add_char(r->out, ' ');
  add_fitted(r->out, name, r->columns - count_columns - SHARE_COLUMNS - BAR_COLUMNS - 3);
  text_add_char(r->out, '\n');
}

// The file without its folders, the line, and its statement.
static Str line_label(Report *r, const Row *row) {
  const char *slash = memrchr(row->name.data, '/', row->name.size);
  r->scratch.count = 0;
  text_add(&r->scratch,
           slash ? str_between(slash + 1, row->name.data + row->name.size) : row->name);
  text_add_string(&r->scratch, ": ");
  places_add_statement(&r->scratch, r->places, row->address);
  return text_view(&r->scratch);
}

static void add_table(Report *r, const Map *counts, const char *title, Namer *namer) {
  r->out->failed |= !collect(r, counts, namer);
  if (r->out->failed || r->rows.count == 0)
    return;
  merge_and_rank(r);
  text_printf(r->out, "\nby %s:\n", title);
  const Row *rows = r->rows.items;
  uint64_t rest = 0;
  for (size_t i = 0; i < r->rows.count; i++) {
    if (i < MOST_ROWS)
      add_row(r, rows[i].count, rows[0].count,
              namer == name_line ? line_label(r, &rows[i]) : rows[i].name);
    else
      rest += rows[i].count;
  }
  if (rest) {
    r->scratch.count = 0;
    text_printf(&r->scratch, "(%zu more)", r->rows.count - MOST_ROWS);
    add_row(r, rest, 0, text_view(&r->scratch));
  }
  r->out->failed |= r->scratch.failed;
}

void profile_report(Text *out, const Map *counts, const Places *places, unsigned columns) {
  Report r = {.out = out, .places = places, .columns = columns};
  for (size_t i = 0; i < counts->capacity; i++)
    r.total += counts->slots[i].value;
  text_printf(out, "%" PRIu64 " instruction%s\n", r.total, r.total == 1 ? "" : "s");
  add_table(&r, counts, "function", name_function);
  add_table(&r, counts, "line", name_line);
  add_table(&r, counts, "mnemonic", name_mnemonic);
  VEC_FREE(&r.rows);
  arena_free(&r.names);
  text_free(&r.scratch);
}
