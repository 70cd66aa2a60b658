// Output to std::cout, cerr and clog. Every function takes the stream first, and returns it.

#include <inttypes.h>
#include <stdio.h>

#include "os/libc/cxx_ios.h"
#include "os/libc/float_text.h"
#include "os/libc/format.h"
#include "os/libc/stream.h"
#include "os/libc/tables.h"

static uint64_t own_ios(Call *call) {
  return argument(call, 0) + OSTREAM_IOS;
}

// NULL when nothing is to be written.
static Stream *open_output(Call *call) {
  uint64_t stream = argument(call, 0);
  if (stream != LIBC_CXX_COUT && stream != LIBC_CXX_CERR && stream != LIBC_CXX_CLOG)
    call_fault(call, FAULT_HOST_CALL, 0, "0x%" PRIx64 " is not std::cout, cerr or clog", stream);
  if (call_stopped(call) || !ios_prepare(call, own_ios(call)))
    return NULL;
  return stream_standard(call, stream == LIBC_CXX_COUT ? GUEST_STDOUT : GUEST_STDERR);
}

static bool pad(Call *call, Stream *out, uint64_t count) {
  char fill = (char)guest_load(call, own_ios(call) + IOS_FILL, 1);
  for (uint64_t i = 0; i < count; i++)
    if (!call_may_go_on(call, i) || !stream_write(call, out, &fill, 1))
      return false;
  return true;
}

// std::internal pads between the prefix and the body.
static uint64_t put_field(Call *call, Str prefix, Str body, int64_t width) {
  Stream *out = open_output(call);
  if (!out)
    return argument(call, 0);
  unsigned flags = ios_flags(call, own_ios(call));
  uint64_t size = prefix.size + body.size;
  uint64_t padding = width > (int64_t)size ? (uint64_t)width - size : 0;
  bool is_written = pad(call, out, flags & (IOS_LEFT | IOS_INTERNAL) ? 0 : padding) &&
                    stream_write(call, out, prefix.data, prefix.size) &&
                    pad(call, out, flags & IOS_INTERNAL ? padding : 0) &&
                    stream_write(call, out, body.data, body.size) &&
                    pad(call, out, flags & IOS_LEFT ? padding : 0) &&
                    (!(flags & IOS_UNITBUF) || stream_flush(call, out));
  if (!is_written)
    ios_add_state(call, own_ios(call), IOS_BAD);
  return argument(call, 0);
}

// The width applies to one field.
static uint64_t put_formatted(Call *call, Str prefix, Str body) {
  uint64_t width = own_ios(call) + IOS_WIDTH;
  uint64_t stream = put_field(call, prefix, body, (int64_t)cxx_load(call, width));
  cxx_store(call, width, 0);
  return stream;
}

static uint64_t put_integer(Call *call, uint64_t value, unsigned type, unsigned flags) {
  unsigned bits = 8 * (type & NUMBER_BYTES_MASK), base = ios_base_of(flags);
  bool is_upper = flags & IOS_UPPERCASE;
  const char *prefix = "";
  value &= low_mask(bits);
  if (base == 10 && (type & NUMBER_IS_SIGNED) && sign_extend(value, bits) < 0) {
    prefix = "-";
    value = -value & low_mask(bits);
  } else if (base == 10 && (type & NUMBER_IS_SIGNED) && (flags & IOS_SHOWPOS)) {
    prefix = "+";
  } else if (base == 16 && value && (flags & IOS_SHOWBASE)) {
    prefix = is_upper ? "0X" : "0x";
  }
  const char *format = base == 10             ? "%" PRIu64
                       : base == 16           ? (is_upper ? "%" PRIX64 : "%" PRIx64)
                       : flags & IOS_SHOWBASE ? "%#" PRIo64
                                              : "%" PRIo64;
  char digits[32];
  (void)snprintf(digits, sizeof digits, format, value);
  return put_formatted(call, str_from(prefix), str_from(digits));
}

static uint64_t run_integer(Call *call) {
  uint64_t value = sized_argument(call, 1, call_variant(call) & NUMBER_BYTES_MASK);
  return put_integer(call, value, call_variant(call), ios_flags(call, own_ios(call)));
}

static uint64_t run_pointer(Call *call) {
  return put_integer(call, argument(call, 1), 8, IOS_HEX | IOS_SHOWBASE);
}

static uint64_t run_bool(Call *call) {
  bool value = (uint8_t)sized_argument(call, 1, 1);
  unsigned flags = ios_flags(call, own_ios(call));
  return flags & IOS_BOOLALPHA ? put_formatted(call, STR(""), value ? STR("true") : STR("false"))
                               : put_integer(call, value, NUMBER_IS_SIGNED | 8, flags);
}

static uint64_t run_float(Call *call) {
  Arguments arguments = arguments_named(call, 0);
  next_word(&arguments);
  unsigned bytes = call_variant(call), flags = ios_flags(call, own_ios(call));
  Real value = {.bits = next_float(&arguments, bytes)};
  if (bytes == sizeof(float)) {
    value.d = value.f;
    bytes = sizeof(double);
  }
  bool is_negative = value.bits & sign_bit(bytes);
  value.bits &= sign_bit(bytes) - 1;
  char letter = "gfea"[!!(flags & IOS_FIXED) + 2 * !!(flags & IOS_SCIENTIFIC)];
  int64_t precision = (int64_t)cxx_load(call, own_ios(call) + IOS_PRECISION);
  FloatStyle style = {bytes,
                      (char)(flags & IOS_UPPERCASE && letter != 'f' ? letter & ~0x20 : letter),
                      flags & IOS_SHOWPOINT,
                      letter == 'a'   ? -1
                      : precision < 0 ? 6
                                      : (int)min_u64(precision, MAX_FRACTION_DIGITS)};
  char text[FLOAT_TEXT_BYTES];
  return put_formatted(call,
                       str_from(is_negative           ? "-"
                                : flags & IOS_SHOWPOS ? "+"
                                                      : ""),
                       float_text(call, &style, value, is_negative, text));
}

// For these, the variant says whether the width applies.
static uint64_t put_text(Call *call, Str text) {
  return call_variant(call) ? put_formatted(call, STR(""), text)
                            : put_field(call, STR(""), text, 0);
}

static uint64_t run_character(Call *call) {
  return put_text(call, (Str){&(char){(char)sized_argument(call, 1, 1)}, 1});
}

static uint64_t run_c_string(Call *call) {
  return put_text(call, guest_string(call, argument(call, 1)));
}

static uint64_t run_buffer(Call *call) {
  const char *data = guest_span(call, argument(call, 1), argument(call, 2), ACCESS_READ);
  return put_text(call, data ? (Str){data, argument(call, 2)} : STR(""));
}

static uint64_t run_string(Call *call) {
  return put_text(call, cxx_string_text(call, argument(call, 1)));
}

static uint64_t run_flush(Call *call) {
  Stream *out = open_output(call);
  if (out && !stream_flush(call, out))
    ios_add_state(call, own_ios(call), IOS_BAD);
  return argument(call, 0);
}

static uint64_t run_end_line(Call *call) {
  put_field(call, STR(""), STR("\n"), 0);
  return run_flush(call);
}

// The variant is the field.
static uint64_t run_set(Call *call) {
  bool is_fill = call_variant(call) == IOS_FILL;
  guest_store(call, own_ios(call) + call_variant(call), is_fill ? 1 : 8,
              is_fill ? sized_argument(call, 1, 1) : (uint64_t)int_argument(call, 1));
  return argument(call, 0);
}

#define NUMBER(type, run, variant)                                      \
  {"std::ostream::operator<<(" type ")", run, RETURNS_WORD, variant}, { \
    "std::ostream::_M_insert(" type ")", run, RETURNS_WORD, variant     \
  }
#define INSERTER(type, run, variant) \
  { "std::operator<<(ostream&, " type ")", run, RETURNS_WORD, variant }

static const Builtin rows[] = {
    NUMBER("bool", run_bool, 0),
    NUMBER_ROWS(NUMBER, run_integer, run_float),
    NUMBER("void*", run_pointer, 0),
    INSERTER("char", run_character, true),
    INSERTER("signed char", run_character, true),
    INSERTER("unsigned char", run_character, true),
    INSERTER("char*", run_c_string, true),
    INSERTER("string&", run_string, true),
    INSERTER("_Setw", run_set, IOS_WIDTH),
    INSERTER("_Setprecision", run_set, IOS_PRECISION),
    INSERTER("_Setfill", run_set, IOS_FILL),
    {"std::__ostream_insert(ostream&, char*, long)", run_buffer, RETURNS_WORD, true},
    {"std::ostream::write(char*, long)", run_buffer, RETURNS_WORD, false},
    {"std::ostream::put(char)", run_character, RETURNS_WORD, false},
    {"std::ostream::flush()", run_flush, RETURNS_WORD, 0},
    {"std::flush(ostream&)", run_flush, RETURNS_WORD, 0},
    {"std::endl(ostream&)", run_end_line, RETURNS_WORD, 0},
};

const BuiltinTable cxx_ostream_builtins = BUILTIN_TABLE(rows);
