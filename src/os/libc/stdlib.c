// The conversions and integer arithmetic of <stdlib.h>, and their wide forms.

#include "os/libc/reader.h"
#include "os/libc/tables.h"

// Bits of a variant.
enum { IS_SIGNED = 1, IS_PLAIN = 2, IS_WIDE = 32 };  // A plain function takes only the text.

static void start_reading(Reader *reader, Call *call, uint64_t text) {
  *reader = reader_of_string(call, text);
  reader->is_wide = call_variant(call) & IS_WIDE;
  reader_skip_spaces(reader);
}

// Stores the address after `count` characters at `end`, unless that is null.
static void finish_reading(const Reader *reader, uint64_t end, uint64_t count) {
  reader_finish(reader);
  if (end)
    guest_store(reader->call, end, word_bytes(reader->call),
                reader->address + count * (reader->is_wide ? WIDE_BYTES : 1));
}

static unsigned result_bytes(const Call *call) {
  return call->builtin->returns == RETURNS_INT64 ? 8 : word_bytes(call);
}

static uint64_t run_strtol(Call *call) {
  unsigned base = call_variant(call) & IS_PLAIN ? 10 : (unsigned)int_argument(call, 2);
  if (base == 1 || base > 36)
    return !libc_fail(call, EINVAL);
  Reader reader;
  start_reading(&reader, call, argument(call, 0));
  Integer number = read_integer(&reader, base);
  finish_reading(&reader, call_variant(call) & IS_PLAIN ? 0 : argument(call, 1), number.end);
  return integer_in_type(call, number, result_bytes(call), call_variant(call) & IS_SIGNED);
}

// The variant is the float's size, perhaps with IS_PLAIN or IS_WIDE.
static uint64_t run_strtod(Call *call) {
  unsigned bytes =
      (unsigned)min_u64(call_variant(call) & ~(IS_PLAIN | IS_WIDE), long_double_bytes(call));
  Arguments arguments = arguments_named(call, bytes);
  uint64_t text = next_word(&arguments);
  uint64_t end = call_variant(call) & IS_PLAIN ? 0 : next_word(&arguments);
  Reader reader;
  start_reading(&reader, call, text);
  Real value;
  finish_reading(&reader, end, read_float(&reader, bytes, &value));
  return_float(call, bytes, value.bits);
  return 0;
}

static uint64_t run_abs(Call *call) {
  unsigned bytes = call->builtin->returns == RETURNS_INT ? 4 : result_bytes(call);
  Arguments arguments = arguments_named(call, 0);
  int64_t value = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

// The variant is the operands' size, or 0 for a word.
static uint64_t run_div(Call *call) {
  unsigned bytes = call_variant(call) ? call_variant(call) : word_bytes(call);
  Arguments arguments = arguments_named(call, 2 * bytes);
  __int128 dividend = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  int64_t divisor = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  if (divisor == 0)
    return call_fault(call, FAULT_DIVISION, 0, "division by zero");
  uint64_t mask = low_mask(8 * bytes);
  Bits128 both = ((uint64_t)(dividend / divisor) & mask) |
                 (Bits128)((uint64_t)(dividend % divisor) & mask) << (8 * bytes);
  if (bytes > word_bytes(call))
    guest_write(call, argument(call, 0), &both, sizeof both);
  else
    return_pair(call, both);
  return 0;
}

#define WITH_WIDE(prefix, stem, run, returns, variant)     \
  {prefix "strto" stem, run, returns, (variant)}, {        \
    prefix "wcsto" stem, run, returns, (variant) | IS_WIDE \
  }
#define TO_INTEGER(stem, ...)                   \
  WITH_WIDE("", stem, run_strtol, __VA_ARGS__), \
      WITH_WIDE("__isoc23_", stem, run_strtol, __VA_ARGS__)

static const Builtin rows[] = {
    {"atoi", run_strtol, RETURNS_INT, IS_SIGNED | IS_PLAIN},
    {"atol", run_strtol, RETURNS_WORD, IS_SIGNED | IS_PLAIN},
    {"atoll", run_strtol, RETURNS_INT64, IS_SIGNED | IS_PLAIN},
    TO_INTEGER("l", RETURNS_WORD, IS_SIGNED),
    TO_INTEGER("ul", RETURNS_WORD, 0),
    TO_INTEGER("ll", RETURNS_INT64, IS_SIGNED),
    TO_INTEGER("ull", RETURNS_INT64, 0),
    TO_INTEGER("imax", RETURNS_INT64, IS_SIGNED),
    TO_INTEGER("umax", RETURNS_INT64, 0),
    {"atof", run_strtod, RETURNS_NOTHING, 8 | IS_PLAIN},
    WITH_WIDE("", "f", run_strtod, RETURNS_NOTHING, 4),
    WITH_WIDE("", "d", run_strtod, RETURNS_NOTHING, 8),
    WITH_WIDE("", "ld", run_strtod, RETURNS_NOTHING, 16),
    {"abs", run_abs, RETURNS_INT, 0},
    {"labs", run_abs, RETURNS_WORD, 0},
    {"llabs", run_abs, RETURNS_INT64, 0},
    {"imaxabs", run_abs, RETURNS_INT64, 0},
    {"div", run_div, RETURNS_NOTHING, 4},
    {"ldiv", run_div, RETURNS_NOTHING, 0},
    {"lldiv", run_div, RETURNS_NOTHING, 8},
    {"imaxdiv", run_div, RETURNS_NOTHING, 8},
};

const BuiltinTable stdlib_builtins = BUILTIN_TABLE(rows);
