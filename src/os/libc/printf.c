// The printf family. The format is parsed here; the host's libc only turns one float into digits.

#include "os/libc/float_text.h"
#include "os/libc/format.h"
#include "os/libc/stream.h"
#include "os/libc/tables.h"

typedef enum { TO_STDOUT, TO_STREAM, TO_DESCRIPTOR, TO_STRING, TO_SIZED_STRING, TO_HEAP } Target;

enum {
  OUTPUT_BYTES = 1024,
  MAX_POSITIONS = 128,
};

typedef struct {
  Call *call;
  Target target;
  Stream *stream;
  uint64_t address, room;  // For a string: where it goes on, and how much more it may take.
  uint64_t total;          // Of what has left the buffer.
  uint64_t wide_format;    // Its address, for the wide functions; otherwise 0.
  bool failed;
  size_t count;
  char buffer[OUTPUT_BYTES];
} Output;

static void deliver(Output *out, const char *bytes, size_t size) {
  Call *call = out->call;
  out->total += size;
  if (out->failed)
    return;
  if (out->stream) {
    out->failed = !stream_write(call, out->stream, bytes, size);
  } else if (out->target == TO_DESCRIPTOR) {
    int64_t result = files_write(&call->process->files, int_argument(call, 0), bytes, size);
    out->failed = libc_result(call, result) != size;
  } else {
    size = min_u64(size, out->room);
    out->failed = out->wide_format ? !libc_write_widened(call, out->address, (Str){bytes, size})
                                   : !guest_write(call, out->address, bytes, size);
    out->address += out->wide_format ? size * WIDE_BYTES : size;
    out->room -= size;
  }
}

static void drain(Output *out) {
  deliver(out, out->buffer, out->count);
  out->count = 0;
}

static inline void put(Output *out, const char *bytes, size_t size) {
  if (UNLIKELY(size > OUTPUT_BYTES - out->count)) {
    drain(out);
    deliver(out, bytes, size);
  } else if (size > 0) {
    memcpy(out->buffer + out->count, bytes, size);
    out->count += size;
  }
}

static void pad_slowly(Output *out, char filler, uint64_t size) {
  while (size > 0 && !out->failed) {
    if (out->count == OUTPUT_BYTES) {
      drain(out);
      // Once a string is full, the rest only needs counting.
      if (out->target >= TO_STRING && out->room == 0)
        break;
    }
    size_t piece = min_u64(size, OUTPUT_BYTES - out->count);
    memset(out->buffer + out->count, filler, piece);
    out->count += piece;
    size -= piece;
  }
  out->total += size;
}

static inline void pad(Output *out, char filler, uint64_t size) {
  if (size > 0)
    pad_slowly(out, filler, size);
}

// One conversion.
typedef struct {
  bool is_left, has_zeros, is_alternative;
  char sign;  // For a number that isn't negative; or 0.
  char letter;
  Length length;
  int64_t width, precision;  // The precision is -1 when there is none.
  // Which arguments to take: from 1, or NEXT_ARGUMENT, or 0 for none.
  int position, width_position, precision_position;
} Conversion;

enum { NEXT_ARGUMENT = -1 };

// What a conversion prints: these in order, with padding to its width.
typedef struct {
  char prefix[4];
  size_t prefix_size;
  uint64_t leading_zeros;
  Str body;
  uint64_t trailing_zeros;
  Str suffix;
} Field;

static void put_field(Output *out, const Conversion *how, const Field *field, bool allows_zeros) {
  uint64_t size = field->prefix_size + field->leading_zeros + field->body.size +
                  field->trailing_zeros + field->suffix.size;
  uint64_t spare = (uint64_t)how->width > size ? (uint64_t)how->width - size : 0;
  bool fills_with_zeros = allows_zeros && how->has_zeros && !how->is_left;
  pad(out, ' ', how->is_left || fills_with_zeros ? 0 : spare);
  put(out, field->prefix, field->prefix_size);
  pad(out, '0', field->leading_zeros + (fills_with_zeros ? spare : 0));
  put(out, field->body.data, field->body.size);
  pad(out, '0', field->trailing_zeros);
  put(out, field->suffix.data, field->suffix.size);
  pad(out, ' ', how->is_left ? spare : 0);
}

static void put_text(Output *out, const Conversion *how, Str text) {
  put_field(out, how, &(Field){.body = text}, false);
}

static void add_prefix(Field *field, char c) {
  if (c)
    field->prefix[field->prefix_size++] = c;
}

// Writes backwards from `end`. 0 has no digits.
static Str digits_of(uint64_t value, char letter, char *end) {
  char *at = end;
  if (letter == 'd' || letter == 'i' || letter == 'u') {
    for (; value; value /= 10)
      *--at = (char)('0' + value % 10);
    return str_between(at, end);
  }
  unsigned bits = letter == 'o' ? 3 : (letter | 0x20) == 'b' ? 1 : 4;
  const char *digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  for (; value; value >>= bits)
    *--at = digits[value & low_mask(bits)];
  return str_between(at, end);
}

static void put_integer(Output *out, const Conversion *how, uint64_t value) {
  char letter = how->letter;
  unsigned bits = 8 * integer_bytes(out->call, letter == 'p' ? LENGTH_WORD : how->length);
  Field field = {0};
  if (letter == 'd' || letter == 'i') {
    bool is_negative = sign_extend(value, bits) < 0;
    add_prefix(&field, is_negative ? '-' : how->sign);
    value = is_negative ? -value : value;
  }
  value &= low_mask(bits);
  char digits[64];
  field.body = digits_of(value, letter, digits + sizeof digits);
  uint64_t least = how->precision < 0 ? 1 : (uint64_t)how->precision;
  field.leading_zeros = least > field.body.size ? least - field.body.size : 0;
  if (how->is_alternative && letter == 'o' && field.leading_zeros == 0)
    field.leading_zeros = 1;
  if (letter == 'p' || (how->is_alternative && value && strchr("xXbB", letter))) {
    add_prefix(&field, letter == 'p' ? how->sign : 0);
    add_prefix(&field, '0');
    add_prefix(&field, letter == 'p' ? 'x' : letter);
  }
  put_field(out, how, &field, how->precision < 0);
}

static unsigned float_bytes(const Call *call, const Conversion *how) {
  return how->length == LENGTH_LONGEST ? long_double_bytes(call) : sizeof(double);
}

static __attribute__((noinline)) void put_float(Output *out, const Conversion *how, Real value) {
  char text[FLOAT_TEXT_BYTES];
  char kind = (char)(how->letter | 0x20);
  Bits128 sign = sign_bit(float_bytes(out->call, how));
  bool is_negative = (value.bits & sign) != 0;
  value.bits &= sign - 1;
  int64_t precision = how->precision < 0 && kind != 'a' ? 6 : how->precision;
  int kept = (int)(precision > MAX_FRACTION_DIGITS ? MAX_FRACTION_DIGITS : precision);
  Field field = {0};
  FloatStyle style = {float_bytes(out->call, how), how->letter, how->is_alternative, kept};
  field.body = float_text(out->call, &style, value, is_negative, text);
  add_prefix(&field, is_negative ? '-' : how->sign);
  bool is_finite = field.body.data[0] <= '9';
  if (is_finite && kind == 'a') {
    add_prefix(&field, '0');
    add_prefix(&field, field.body.data[1]);
    field.body = (Str){field.body.data + 2, field.body.size - 2};
  }
  if (is_finite && precision > kept && (kind != 'g' || how->is_alternative)) {
    const char *mark = field.body.data + strcspn(field.body.data, kind == 'a' ? "pP" : "eE");
    field.suffix = str_between(mark, field.body.data + field.body.size);
    field.body.size -= field.suffix.size;
    field.trailing_zeros = (uint64_t)(precision - kept);
  }
  put_field(out, how, &field, is_finite);
}

// In the C locale, only ASCII characters have a narrow form. A wide stream shows others as `?`.
static void put_wide(Output *out, uint32_t wide) {
  if (wide <= LAST_ASCII || (out->wide_format && out->stream)) {
    put(out, &(char){wide <= LAST_ASCII ? (char)wide : '?'}, 1);
    return;
  }
  drain(out);
  if (!out->wide_format) {
    libc_fail(out->call, EILSEQ);
    out->failed = true;
    return;
  }
  bool has_room = out->room > 0;
  deliver(out, "?", 1);
  if (has_room)
    guest_store(out->call, out->address - WIDE_BYTES, WIDE_BYTES, wide);
}

static void put_wide_text(Output *out, uint64_t address, uint64_t count) {
  for (uint64_t i = 0; i < count && !out->failed && call_may_go_on(out->call, i); i++)
    put_wide(out, (uint32_t)guest_load(out->call, address + WIDE_BYTES * i, WIDE_BYTES));
}

// `address` is that of a string, or 0 for the one character.
static void put_wide_field(Output *out, const Conversion *how, uint64_t address, uint32_t wide) {
  uint64_t count = address ? libc_wide_length(out->call, address, (uint64_t)how->precision) : 1;
  uint64_t spare = (uint64_t)how->width > count ? (uint64_t)how->width - count : 0;
  pad(out, ' ', how->is_left ? 0 : spare);
  if (address)
    put_wide_text(out, address, count);
  else
    put_wide(out, wide);
  pad(out, ' ', how->is_left ? spare : 0);
}

static void put_string(Output *out, const Conversion *how, uint64_t address) {
  if (address == 0)
    put_text(out, how, (uint64_t)how->precision < 6 ? STR("") : STR("(null)"));
  else if (how->length == LENGTH_WORD)
    put_wide_field(out, how, address, 0);
  else
    put_text(out, how, guest_text(out->call, address, (uint64_t)how->precision));
}

typedef enum { TAKES_NOTHING, TAKES_INTEGER, TAKES_WORD, TAKES_FLOAT } Takes;

static Takes argument_of(char letter) {
  static const uint8_t kinds[128] = {
      ['d'] = TAKES_INTEGER, ['i'] = TAKES_INTEGER, ['u'] = TAKES_INTEGER, ['o'] = TAKES_INTEGER,
      ['x'] = TAKES_INTEGER, ['X'] = TAKES_INTEGER, ['b'] = TAKES_INTEGER, ['B'] = TAKES_INTEGER,
      ['c'] = TAKES_WORD,    ['s'] = TAKES_WORD,    ['p'] = TAKES_WORD,    ['n'] = TAKES_WORD,
      ['f'] = TAKES_FLOAT,   ['F'] = TAKES_FLOAT,   ['e'] = TAKES_FLOAT,   ['E'] = TAKES_FLOAT,
      ['g'] = TAKES_FLOAT,   ['G'] = TAKES_FLOAT,   ['a'] = TAKES_FLOAT,   ['A'] = TAKES_FLOAT,
  };
  return (uint8_t)letter < COUNT_OF(kinds) ? kinds[(uint8_t)letter] : TAKES_NOTHING;
}

static Bits128 fetch(Arguments *arguments, const Conversion *how) {
  switch (argument_of(how->letter)) {
    case TAKES_INTEGER:
      return next_integer(arguments, integer_bytes(arguments->call, how->length));
    case TAKES_FLOAT:
      return next_float(arguments, float_bytes(arguments->call, how));
    default:
      return next_integer(arguments,
                          how->letter == 'c' ? sizeof(int) : word_bytes(arguments->call));
  }
}

static void convert(Output *out, const Conversion *how, Bits128 value, Str spelling) {
  Call *call = out->call;
  char letter = how->letter;
  uint64_t word = (uint64_t)value;
  if (argument_of(letter) == TAKES_INTEGER || (letter == 'p' && (word || is_apple(call))))
    put_integer(out, how, word);
  else if (letter == 's')
    put_string(out, how, word);
  else if (letter == 'c' && how->length == LENGTH_WORD)
    put_wide_field(out, how, 0, (uint32_t)word);
  else if (letter == 'c')
    put_text(out, how, (Str){&(char){(char)word}, 1});
  else if (argument_of(letter) == TAKES_FLOAT)
    put_float(out, how, (Real){.bits = value});
  else if (letter == 'p')
    put_text(out, how, STR("(nil)"));
  else if (letter == 'n')
    guest_store(call, word, integer_bytes(call, how->length), out->total + out->count);
  else if (letter == 'm')
    put_text(out, how, str_from(strerror((int)guest_load(call, LIBC_ERRNO, 4))));
  else if (letter == '%')
    put(out, "%", 1);
  else
    put(out, spelling.data, spelling.size);
}

static void parse_flags(Format *format, Conversion *how) {
  for (;; format->at++) {
    char c = format_peek(format);
    if (c == '-')
      how->is_left = true;
    else if (c == '0')
      how->has_zeros = true;
    else if (c == '#')
      how->is_alternative = true;
    else if (c == '+' || c == ' ')
      how->sign = how->sign == '+' ? '+' : c;
    else if (c != '\'' && c != 'I')
      return;
  }
}

// A width or precision: a number, or else `position` is set.
static int64_t parse_amount(Format *format, int *position) {
  if (!format_accept(format, '*'))
    return format_number(format);
  *position = format_position(format);
  if (*position == 0)
    *position = NEXT_ARGUMENT;
  return 0;
}

// After the `%`. The letter is 0 if the format ends first.
static inline void parse_conversion(Format *format, Conversion *how) {
  *how = (Conversion){.precision = -1, .position = NEXT_ARGUMENT};
  if (format_peek(format) < 'A') {
    int position = format_position(format);
    how->position = position ? position : NEXT_ARGUMENT;
    parse_flags(format, how);
    how->width = parse_amount(format, &how->width_position);
    if (format_accept(format, '.'))
      how->precision = parse_amount(format, &how->precision_position);
  }
  how->length = format_length(format);
  how->letter = format_peek(format);
  format->at += how->letter != 0;
  if (argument_of(how->letter) == TAKES_NOTHING)
    how->position = 0;
}

// The arguments. Numbered ones are all fetched when the first is needed.
typedef struct {
  Arguments next;
  Str format;
  bool is_numbered;
  Bits128 numbered[MAX_POSITIONS + 1];
} Values;

static __attribute__((noinline)) void fetch_numbered(Values *values) {
  struct {
    char letter;
    Length length;
  } kinds[MAX_POSITIONS + 1] = {0};
  int count = 0;
  Format format = {values->format.data, values->format.data + values->format.size};
  while ((format.at = memchr(format.at, '%', (size_t)(format.end - format.at)))) {
    format.at++;
    Conversion how;
    parse_conversion(&format, &how);
    const int positions[] = {how.position, how.width_position, how.precision_position};
    for (size_t i = 0; i < COUNT_OF(positions); i++)
      if (positions[i] > count && positions[i] <= MAX_POSITIONS)
        count = positions[i];
    if (how.position > 0 && how.position <= MAX_POSITIONS) {
      kinds[how.position].letter = how.letter;
      kinds[how.position].length = how.length;
    }
  }
  memset(values->numbered, 0, sizeof values->numbered);
  for (int i = 1; i <= count; i++)
    values->numbered[i] =
        fetch(&values->next, &(Conversion){.letter = kinds[i].letter ? kinds[i].letter : 'd',
                                           .length = kinds[i].length});
  values->is_numbered = true;
}

static inline Bits128 value_at(Values *values, int position, const Conversion *how) {
  if (LIKELY(position == NEXT_ARGUMENT))
    return fetch(&values->next, how);
  if (position > MAX_POSITIONS)
    return call_fault(values->next.call, FAULT_HOST_CALL, 0,
                      "a format can number at most %d arguments", MAX_POSITIONS);
  if (!values->is_numbered)
    fetch_numbered(values);
  return values->numbered[position];
}

static void fetch_amounts(Values *values, Conversion *how) {
  static const Conversion amount = {.letter = 'd'};
  if (how->width_position) {
    how->width = (int32_t)value_at(values, how->width_position, &amount);
    how->is_left |= how->width < 0;
    how->width = llabs(how->width);
  }
  if (how->precision_position) {
    how->precision = (int32_t)value_at(values, how->precision_position, &amount);
    how->precision = how->precision < 0 ? -1 : how->precision;
  }
}

// Gives the errno of a bad format, or 0.
static int print(Output *out, Values *values) {
  Call *call = out->call;
  Format format = {values->format.data, values->format.data + values->format.size};
  while (format.at < format.end && !out->failed && !call_stopped(call)) {
    const char *start = format.at;
    while (format.at < format.end && *format.at != '%')
      format.at++;
    if (UNLIKELY(out->wide_format))
      put_wide_text(out, out->wide_format + WIDE_BYTES * (uint64_t)(start - values->format.data),
                    (uint64_t)(format.at - start));
    else
      put(out, start, (size_t)(format.at - start));
    start = format.at;
    if (!format_accept(&format, '%'))
      break;
    Conversion how;
    parse_conversion(&format, &how);
    fetch_amounts(values, &how);
    if (how.letter == 0)
      return EINVAL;
    if (how.width > INT_MAX || how.precision > INT_MAX || out->total > INT_MAX)
      return EOVERFLOW;
    if (how.position == NEXT_ARGUMENT)
      OBSERVE(call->process->observer, conversion, str_between(start, format.at),
              argument_of(how.letter) == TAKES_FLOAT);
    Bits128 value = how.position ? value_at(values, how.position, &how) : 0;
    if (call_may_go_on(call, out->total + (uint64_t)(start - values->format.data)))
      convert(out, &how, value, str_between(start, format.at));
  }
  return out->total + out->count > INT_MAX ? EOVERFLOW : 0;
}

// A variant is a Target, the number of the format's argument, and these.
enum { FORMAT_SHIFT = 4, HAS_LIST = 1 << 8, HAS_OBJECT_SIZE = 1 << 9, IS_WIDE = 1 << 10 };

// The count of characters, or -1.
static uint64_t print_to(Call *call, unsigned variant, Stream *stream, uint64_t address,
                         uint64_t room) {
  unsigned format_at = variant >> FORMAT_SHIFT & 0xf;
  uint64_t format = argument(call, format_at);
  bool is_wide = variant & IS_WIDE;
  Values values;
  values.is_numbered = false;
  values.format = is_wide ? libc_narrow(call, format) : guest_string(call, format);
  values.next = format_arguments(call, format_at, variant & HAS_LIST);
  Output out;
  memset(&out, 0, offsetof(Output, buffer));
  out.call = call;
  out.target = variant & low_mask(FORMAT_SHIFT);
  out.stream = stream;
  out.address = address;
  out.room = room ? room - 1 : 0;
  out.wide_format = is_wide ? format : 0;
  int error = print(&out, &values);
  drain(&out);
  if (room > 0)
    guest_write(call, out.address, &(uint32_t){0}, is_wide ? WIDE_BYTES : 1);
  out.failed |= is_wide && !stream && out.total >= room;
  return error ? libc_fail(call, error) : out.failed ? UINT64_MAX : out.total;
}

void stream_print(Call *call, Stream *stream, unsigned format_at, bool has_list) {
  print_to(call, TO_STREAM | format_at << FORMAT_SHIFT | (has_list ? HAS_LIST : 0), stream, 0, 0);
}

static uint64_t print_to_heap(Call *call) {
  uint64_t size = print_to(call, call_variant(call), NULL, 0, 0);
  uint64_t text = size == UINT64_MAX || call_stopped(call) ? 0 : libc_allocate(call, size + 1);
  if (!text || !guest_store(call, argument(call, 0), word_bytes(call), text))
    return UINT64_MAX;
  return print_to(call, call_variant(call), NULL, text, size + 1);
}

static uint64_t run_printf(Call *call) {
  unsigned variant = call_variant(call);
  Target target = variant & low_mask(FORMAT_SHIFT);
  uint64_t first = argument(call, 0);
  if (target <= TO_STREAM) {
    Stream *stream =
        target == TO_STDOUT ? stream_standard(call, GUEST_STDOUT) : stream_find(call, first);
    if (stream && (variant & IS_WIDE))
      stream_orient(stream, 1);
    return stream ? print_to(call, variant, stream, 0, 0) : 0;
  }
  if (target == TO_HEAP)
    return print_to_heap(call);
  if (target != TO_STRING)
    return print_to(call, variant, NULL, first, target == TO_SIZED_STRING ? argument(call, 1) : 0);
  uint64_t room = variant & HAS_OBJECT_SIZE ? argument(call, 2) : UINT64_MAX;
  uint64_t size = print_to(call, variant, NULL, first, room);
  return size == UINT64_MAX || size < room ? size : libc_overflow(call);
}

#define FAMILY(prefix, stem, suffix, variant)                             \
  {prefix stem suffix, run_printf, RETURNS_INT, (variant)}, {             \
    prefix "v" stem suffix, run_printf, RETURNS_INT, (variant) | HAS_LIST \
  }

static const Builtin rows[] = {
    FAMILY("", "printf", "", TO_STDOUT),
    FAMILY("", "fprintf", "", TO_STREAM | 1 << FORMAT_SHIFT),
    FAMILY("", "sprintf", "", TO_STRING | 1 << FORMAT_SHIFT),
    FAMILY("", "snprintf", "", TO_SIZED_STRING | 2 << FORMAT_SHIFT),
    FAMILY("", "dprintf", "", TO_DESCRIPTOR | 1 << FORMAT_SHIFT),
    FAMILY("", "asprintf", "", TO_HEAP | 1 << FORMAT_SHIFT),
    FAMILY("__", "printf", "_chk", TO_STDOUT | 1 << FORMAT_SHIFT),
    FAMILY("__", "fprintf", "_chk", TO_STREAM | 2 << FORMAT_SHIFT),
    FAMILY("__", "sprintf", "_chk", TO_STRING | 3 << FORMAT_SHIFT | HAS_OBJECT_SIZE),
    FAMILY("__", "snprintf", "_chk", TO_SIZED_STRING | 4 << FORMAT_SHIFT),
    FAMILY("__", "dprintf", "_chk", TO_DESCRIPTOR | 2 << FORMAT_SHIFT),
    FAMILY("__", "asprintf", "_chk", TO_HEAP | 2 << FORMAT_SHIFT),
    FAMILY("", "wprintf", "", TO_STDOUT | IS_WIDE),
    FAMILY("", "fwprintf", "", TO_STREAM | 1 << FORMAT_SHIFT | IS_WIDE),
    FAMILY("", "swprintf", "", TO_SIZED_STRING | 2 << FORMAT_SHIFT | IS_WIDE),
    FAMILY("__", "wprintf", "_chk", TO_STDOUT | 1 << FORMAT_SHIFT | IS_WIDE),
    FAMILY("__", "fwprintf", "_chk", TO_STREAM | 2 << FORMAT_SHIFT | IS_WIDE),
    FAMILY("__", "swprintf", "_chk", TO_SIZED_STRING | 4 << FORMAT_SHIFT | IS_WIDE),
};

const BuiltinTable printf_builtins = BUILTIN_TABLE(rows);
