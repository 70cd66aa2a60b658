// <ctype.h> and <wctype.h> in the C locale, and the tables that glibc's macros index.

#include "os/libc/tables.h"

// glibc's bits, as a little-endian machine sees them.
enum {
  CLASS_BLANK = 0x1,
  CLASS_CONTROL = 0x2,
  CLASS_PUNCTUATION = 0x4,
  CLASS_ALPHANUMERIC = 0x8,
  CLASS_UPPER = 0x100,
  CLASS_LOWER = 0x200,
  CLASS_ALPHA = 0x400,
  CLASS_DIGIT = 0x800,
  CLASS_HEX = 0x1000,
  CLASS_SPACE = 0x2000,
  CLASS_PRINT = 0x4000,
  CLASS_GRAPH = 0x8000,
};

typedef enum { TABLE_CLASSES, TABLE_LOWER, TABLE_UPPER } Table;

static bool is_between(int c, int first, int last) {
  return c >= first && c <= last;
}

static unsigned classes_of(int c) {
  unsigned visible = CLASS_PRINT | CLASS_GRAPH;
  if (is_between(c, '0', '9'))
    return visible | CLASS_ALPHANUMERIC | CLASS_DIGIT | CLASS_HEX;
  if (is_between(c | 0x20, 'a', 'z'))
    return visible | CLASS_ALPHANUMERIC | CLASS_ALPHA | (c & 0x20 ? CLASS_LOWER : CLASS_UPPER) |
           ((c | 0x20) <= 'f' ? CLASS_HEX : 0);
  if (is_between(c, '!', '~'))
    return visible | CLASS_PUNCTUATION;
  if (c == ' ')
    return CLASS_PRINT | CLASS_SPACE | CLASS_BLANK;
  if (is_between(c, '\t', '\r'))
    return CLASS_CONTROL | CLASS_SPACE | (c == '\t' ? CLASS_BLANK : 0);
  return is_between(c, 0, 0x7f) ? CLASS_CONTROL : 0;
}

static int table_entry(Table table, int c) {
  if (table == TABLE_CLASSES)
    return (int)classes_of(c);
  if (is_between(c, -128, -2))  // A signed char stands for its byte.
    return c + 256;
  return classes_of(c) & (table == TABLE_LOWER ? CLASS_UPPER : CLASS_LOWER) ? c ^ 0x20 : c;
}

// The variant is the class.
static uint64_t run_is(Call *call) {
  return classes_of(int_argument(call, 0)) & call_variant(call);
}

static uint64_t run_isascii(Call *call) {
  return is_between(int_argument(call, 0), 0, 0x7f);
}

// For these two it is the table.
static uint64_t run_convert(Call *call) {
  return (uint64_t)table_entry(call_variant(call), int_argument(call, 0));
}

static uint64_t run_locate_table(Call *call) {
  Table table = call_variant(call);
  uint64_t pointer = LIBC_CTYPE_POINTERS + 8 * table;
  if (LIKELY(call->runtime->libc.has_ctype_table[table]))
    return pointer;
  unsigned size = table == TABLE_CLASSES ? 2 : 4;
  uint64_t start = LIBC_CTYPE_TABLES + 0x800 * table;
  for (int i = 0; i < 384; i++)  // Indexes start at -128.
    guest_store(call, start + (uint64_t)i * size, size, (uint64_t)table_entry(table, i - 128));
  call->runtime->libc.has_ctype_table[table] = guest_store(call, pointer, 8, start + 128 * size);
  return pointer;
}

static unsigned apple_classes_of(int c) {
  // In the order of Apple's bits, from 0x100 up.
  static const uint16_t classes[] = {CLASS_ALPHA, CLASS_CONTROL,     CLASS_DIGIT, CLASS_GRAPH,
                                     CLASS_LOWER, CLASS_PUNCTUATION, CLASS_SPACE, CLASS_UPPER,
                                     CLASS_HEX,   CLASS_BLANK,       CLASS_PRINT};
  unsigned bits = 0;
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    bits |= classes_of(c) & classes[i] ? 0x100U << i : 0;
  return bits;
}

void libc_write_apple_classes(Call *call) {
  enum { TABLE_OFFSET = 60 };
  for (int c = 0; c <= 0x7f; c++)
    guest_store(call, LIBC_APPLE_LOCALE + TABLE_OFFSET + 4 * c, 4, apple_classes_of(c));
}

static uint64_t run_maskrune(Call *call) {
  return apple_classes_of(int_argument(call, 0)) & argument(call, 1);
}

static uint64_t run_toascii(Call *call) {
  return int_argument(call, 0) & LAST_ASCII;
}

// The variant of the function whose name is `prefix` and the argument, or 0.
static uint64_t variant_named(Call *call, Str prefix, uint64_t (*run)(Call *call)) {
  Str wanted = guest_text(call, argument(call, 0), 16);
  for (size_t i = 0; i < ctype_builtins.count; i++) {
    const Builtin *row = &ctype_builtins.rows[i];
    if (row->run == run && str_starts_with(str_from(row->name), prefix) &&
        str_equal(str_from(row->name + prefix.size), wanted))
      return row->variant;
  }
  return 0;
}

static uint64_t run_wctype(Call *call) {
  return variant_named(call, STR("isw"), run_is);
}

static uint64_t run_iswctype(Call *call) {
  return classes_of(int_argument(call, 0)) & argument(call, 1);
}

static uint64_t run_wctrans(Call *call) {
  return variant_named(call, STR("__"), run_convert);
}

static uint64_t run_towctrans(Call *call) {
  return (uint64_t)table_entry(argument(call, 1) == TABLE_LOWER ? TABLE_LOWER : TABLE_UPPER,
                               int_argument(call, 0));
}

#define WITH_WIDE(prefix, stem, run, variant)  \
  {prefix stem, run, RETURNS_INT, variant}, {  \
    prefix "w" stem, run, RETURNS_INT, variant \
  }

static const Builtin rows[] = {
    {"__ctype_b_loc", run_locate_table, RETURNS_WORD, TABLE_CLASSES},
    {"__ctype_tolower_loc", run_locate_table, RETURNS_WORD, TABLE_LOWER},
    {"__ctype_toupper_loc", run_locate_table, RETURNS_WORD, TABLE_UPPER},
    WITH_WIDE("to", "lower", run_convert, TABLE_LOWER),
    WITH_WIDE("to", "upper", run_convert, TABLE_UPPER),
    {"__tolower", run_convert, RETURNS_INT, TABLE_LOWER},
    {"__toupper", run_convert, RETURNS_INT, TABLE_UPPER},
    WITH_WIDE("is", "alnum", run_is, CLASS_ALPHANUMERIC),
    WITH_WIDE("is", "alpha", run_is, CLASS_ALPHA),
    WITH_WIDE("is", "blank", run_is, CLASS_BLANK),
    WITH_WIDE("is", "cntrl", run_is, CLASS_CONTROL),
    WITH_WIDE("is", "digit", run_is, CLASS_DIGIT),
    WITH_WIDE("is", "graph", run_is, CLASS_GRAPH),
    WITH_WIDE("is", "lower", run_is, CLASS_LOWER),
    WITH_WIDE("is", "print", run_is, CLASS_PRINT),
    WITH_WIDE("is", "punct", run_is, CLASS_PUNCTUATION),
    WITH_WIDE("is", "space", run_is, CLASS_SPACE),
    WITH_WIDE("is", "upper", run_is, CLASS_UPPER),
    WITH_WIDE("is", "xdigit", run_is, CLASS_HEX),
    {"__maskrune", run_maskrune, RETURNS_INT, 0},
    {"wctype", run_wctype, RETURNS_WORD, 0},
    {"iswctype", run_iswctype, RETURNS_INT, 0},
    {"wctrans", run_wctrans, RETURNS_WORD, 0},
    {"towctrans", run_towctrans, RETURNS_INT, 0},
    {"toascii", run_toascii, RETURNS_INT, 0},
    {"isascii", run_isascii, RETURNS_INT, 0},
};

const BuiltinTable ctype_builtins = BUILTIN_TABLE(rows);
