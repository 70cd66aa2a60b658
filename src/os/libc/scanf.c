// The scanf family.

#include "os/libc/format.h"
#include "os/libc/reader.h"
#include "os/libc/tables.h"

typedef enum { SCAN_MATCHED, SCAN_MISMATCHED, SCAN_ENDED } Outcome;

typedef struct {
  bool is_skipped, allocates;
  char letter;
  Length length;
  uint64_t width;        // 0 when there is none.
  uint64_t destination;  // The argument.
  Str rest;              // Of the format.
} Conversion;

typedef struct {
  bool has[256];
} ByteSet;

// After the `[`. False if it never closes.
static bool parse_set(Format *format, ByteSet *set) {
  bool is_inverted = format_accept(format, '^');
  memset(set->has, is_inverted, sizeof set->has);
  for (const char *first = format->at; format->at < format->end; format->at++) {
    const uint8_t *at = (const uint8_t *)format->at;
    if (*at == ']' && format->at != first)
      return format_accept(format, ']');
    if (*at == '-' && format->at != first && format->at + 1 < format->end && at[1] != ']' &&
        at[-1] <= at[1])
      memset(set->has + at[-1], !is_inverted, at[1] - at[-1] + 1U);
    else
      set->has[*at] = !is_inverted;
  }
  return false;
}

// Where the characters of %c, %s and %[ go. With `m` it is a block that grows.
typedef struct {
  uint64_t address, size, capacity;
} Characters;

static bool keep_character(Reader *reader, const Conversion *how, Characters *kept, int c) {
  Call *call = reader->call;
  if (how->is_skipped)
    return true;
  unsigned unit = how->length == LENGTH_WORD ? 4 : 1;
  if (how->allocates && kept->size == kept->capacity) {
    kept->capacity = 2 * kept->capacity + 64;
    if (!(kept->address = libc_reallocate(call, kept->address, kept->capacity)) ||
        !guest_still_holds(call, how->rest) || !guest_still_holds(call, reader_rest(reader)))
      return false;
  }
  kept->size += unit;
  return unit == 1 ? guest_store(call, kept->address + kept->size - 1, 1, (uint64_t)c)
                   : guest_store(call, kept->address + kept->size - 4, 4, (uint64_t)c);
}

// Without a set, %s takes all but spaces and %c anything.
static bool scan_characters(Reader *reader, const Conversion *how, const ByteSet *set) {
  Call *call = reader->call;
  Characters kept = {.address = how->allocates ? 0 : how->destination};
  uint64_t start = reader->count;
  for (int c; (c = reader_peek(reader)) != READER_END; reader_skip(reader)) {
    if (set ? !set->has[c] : how->letter == 's' && is_space(c))
      break;
    if (!keep_character(reader, how, &kept,
                        reader->is_wide ? (int)reader_wide_character(reader) : c))
      return false;
  }
  if (reader->count == start || (how->letter != 'c' && !keep_character(reader, how, &kept, 0)))
    return false;
  return !how->allocates || how->is_skipped ||
         guest_store(call, how->destination, word_bytes(call), kept.address);
}

static bool scan_integer(Reader *reader, const Conversion *how, unsigned base) {
  Call *call = reader->call;
  Integer number = read_integer(reader, base);
  if (number.end == 0)
    return false;
  unsigned bytes = integer_bytes(call, how->letter == 'p' ? LENGTH_WORD : how->length);
  uint64_t value = integer_in_type(call, number, (unsigned)max_u64(bytes, word_bytes(call)),
                                   how->letter == 'd' || how->letter == 'i');
  return how->is_skipped || guest_store(call, how->destination, bytes, value);
}

static bool scan_float(Reader *reader, const Conversion *how) {
  unsigned bytes = how->length == LENGTH_LONGEST ? long_double_bytes(reader->call)
                   : how->length == LENGTH_WORD  ? sizeof(double)
                                                 : sizeof(float);
  Real value;
  if (read_float(reader, bytes, &value) == 0)
    return false;
  // To strtod, a bare 0x is a 0 and something else; to scanf it is no number.
  Str token = text_view(&reader->call->runtime->libc.token);
  return !str_ends_with(token, STR("x")) && !str_ends_with(token, STR("X")) &&
         (how->is_skipped || guest_write(reader->call, how->destination, &value, bytes));
}

static bool scan_item(Reader *reader, Format *format, const Conversion *how) {
  ByteSet set;
  switch (how->letter) {
    case 'd':
    case 'u':
      return scan_integer(reader, how, 10);
    case 'i':
      return scan_integer(reader, how, 0);
    case 'o':
      return scan_integer(reader, how, 8);
    case 'x':
    case 'X':
    case 'p':
      return scan_integer(reader, how, 16);
    case 'c':
    case 's':
      return scan_characters(reader, how, NULL);
    case '[':
      return parse_set(format, &set) && scan_characters(reader, how, &set);
    default:
      return strchr("aAeEfFgG", how->letter) && scan_float(reader, how);
  }
}

static uint64_t destination_of(Arguments *arguments, const Arguments *start, int position) {
  enum { MAX_POSITION = 4096 };
  if (position == 0)
    return next_word(arguments);
  Arguments first = *start;
  for (int i = 1; i < position && i < MAX_POSITION; i++)
    next_word(&first);
  return next_word(&first);
}

typedef struct {
  Reader reader;
  Format format;
  Arguments first, next;
  int assigned;
} Scan;

// After the `%`.
static Outcome scan_conversion(Scan *scan) {
  Reader *reader = &scan->reader;
  Format *format = &scan->format;
  int position = format_position(format);
  Conversion how = {.is_skipped = format_accept(format, '*')};
  how.width = (uint64_t)format_number(format);
  how.allocates = format_accept(format, 'm');
  how.length = format_length(format);
  if (!(how.letter = format_peek(format)))
    return SCAN_MISMATCHED;
  how.rest = str_between(++format->at, format->end);
  if (!how.is_skipped)
    how.destination = destination_of(&scan->next, &scan->first, position);
  if (how.letter == 'n') {
    if (!how.is_skipped)
      guest_store(reader->call, how.destination, integer_bytes(reader->call, how.length),
                  reader->count);
    return SCAN_MATCHED;
  }
  if (how.letter != 'c' && how.letter != '[')
    reader_skip_spaces(reader);
  if (reader_peek(reader) == READER_END)
    return SCAN_ENDED;
  if (how.width || how.letter == 'c')
    reader->limit = reader->count + max_u64(how.width, 1);
  bool is_matched = scan_item(reader, format, &how);
  reader->limit = UINT64_MAX;
  scan->assigned += is_matched && !how.is_skipped;
  return is_matched ? SCAN_MATCHED : SCAN_MISMATCHED;
}

static Outcome scan_directive(Scan *scan) {
  uint8_t c = (uint8_t)*scan->format.at++;
  if (c == '%' && !format_accept(&scan->format, '%'))
    return scan_conversion(scan);
  if (is_space(c) || c == '%')
    reader_skip_spaces(&scan->reader);
  if (is_space(c))
    return SCAN_MATCHED;
  int found = reader_peek(&scan->reader);
  if (found != c)
    return found == READER_END ? SCAN_ENDED : SCAN_MISMATCHED;
  reader_skip(&scan->reader);
  return SCAN_MATCHED;
}

// A variant is one of the first three, perhaps with the others.
enum { FROM_STDIN, FROM_STREAM, FROM_STRING, HAS_LIST = 4, IS_WIDE = 8 };

static uint64_t run_scanf(Call *call) {
  unsigned source = call_variant(call) & ~(HAS_LIST | IS_WIDE);
  bool is_wide = call_variant(call) & IS_WIDE;
  unsigned format_at = source != FROM_STDIN;
  Stream *stream = source == FROM_STDIN    ? stream_standard(call, GUEST_STDIN)
                   : source == FROM_STREAM ? stream_find(call, argument(call, 0))
                                           : NULL;
  Str format = is_wide ? libc_narrow(call, argument(call, format_at))
                       : guest_string(call, argument(call, format_at));
  if (stream && is_wide)
    stream_orient(stream, 1);
  Scan scan;
  scan.reader = stream ? reader_of_stream(call, stream) : reader_of_string(call, argument(call, 0));
  scan.reader.is_wide = is_wide && !stream;
  scan.format = (Format){format.data, format.data + format.size};
  scan.first = scan.next = format_arguments(call, format_at, call_variant(call) & HAS_LIST);
  scan.assigned = 0;
  Outcome outcome = SCAN_MATCHED;
  while (outcome == SCAN_MATCHED && scan.format.at < scan.format.end &&
         call_may_go_on(call, (uint64_t)(scan.format.at - format.data)))
    outcome = scan_directive(&scan);
  reader_finish(&scan.reader);
  return outcome == SCAN_ENDED && scan.assigned == 0 ? UINT64_MAX : (uint64_t)scan.assigned;
}

#define WITH_LIST(prefix, stem, variant)                          \
  {prefix stem, run_scanf, RETURNS_INT, (variant)}, {             \
    prefix "v" stem, run_scanf, RETURNS_INT, (variant) | HAS_LIST \
  }
#define SOURCES(prefix, stem, width)                      \
  WITH_LIST(prefix, stem, FROM_STDIN | (width)),          \
      WITH_LIST(prefix, "f" stem, FROM_STREAM | (width)), \
      WITH_LIST(prefix, "s" stem, FROM_STRING | (width))
#define FAMILY(prefix) SOURCES(prefix, "scanf", 0), SOURCES(prefix, "wscanf", IS_WIDE)

static const Builtin rows[] = {FAMILY(""), FAMILY("__isoc99_"), FAMILY("__isoc23_")};

const BuiltinTable scanf_builtins = BUILTIN_TABLE(rows);
