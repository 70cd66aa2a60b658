// Input from std::cin. Every function takes the stream first, and most return it.

#include <inttypes.h>

#include "os/libc/cxx_ios.h"
#include "os/libc/reader.h"
#include "os/libc/tables.h"

enum { CIN_IOS = LIBC_CXX_CIN + ISTREAM_IOS, AT_SPACE = -2 };

// Gives back what was taken. Without `has_read`, the stream fails.
static uint64_t finish(Reader *reader, bool has_read, bool has_looked_ahead) {
  bool is_at_end = (has_looked_ahead || !has_read) && reader_peek(reader) == READER_END;
  reader->stream->next = reader->next;
  ios_add_state(reader->call, CIN_IOS, (has_read ? 0 : IOS_FAIL) | (is_at_end ? IOS_EOF : 0));
  return LIBC_CXX_CIN;
}

// False when there is nothing to read, and the stream has failed.
static bool start(Call *call, Reader *reader, bool is_formatted) {
  if (argument(call, 0) != LIBC_CXX_CIN)
    call_fault(call, FAULT_HOST_CALL, 0, "0x%" PRIx64 " is not std::cin", argument(call, 0));
  Stream *stream = ios_prepare(call, CIN_IOS) ? stream_standard(call, GUEST_STDIN) : NULL;
  if (!stream) {
    ios_add_state(call, CIN_IOS, IOS_FAIL);
    return false;
  }
  *reader = reader_of_stream(call, stream);
  if (!is_formatted)
    return true;
  if (ios_flags(call, CIN_IOS) & IOS_SKIPWS)
    reader_skip_spaces(reader);
  if (reader_peek(reader) != READER_END)
    return true;
  finish(reader, false, true);
  return false;
}

// A number that doesn't fit fails, and gives the nearest that does.
static uint64_t run_integer(Call *call) {
  Reader reader;
  if (!start(call, &reader, true))
    return LIBC_CXX_CIN;
  Integer number = read_integer(&reader, ios_base_of(ios_flags(call, CIN_IOS)));
  unsigned bytes = call_variant(call) & NUMBER_BYTES_MASK;
  bool is_signed = call_variant(call) & NUMBER_IS_SIGNED;
  uint64_t most = low_mask(8 * bytes - is_signed) + (is_signed && number.is_negative);
  bool fits = !number.has_overflowed && number.magnitude <= most;
  guest_store(call, argument(call, 1), bytes,
              !fits                ? most
              : number.is_negative ? -number.magnitude
                                   : number.magnitude);
  return finish(&reader, number.end && fits, true);
}

static uint64_t run_float(Call *call) {
  Reader reader;
  if (!start(call, &reader, true))
    return LIBC_CXX_CIN;
  Real value = {.bits = 0};
  // Unlike scanf, a stream takes no `inf` or `nan`.
  bool is_number = reader_peek(&reader) <= '9' && read_float(&reader, call_variant(call), &value);
  guest_write(call, argument(call, 1), &value, call_variant(call));
  return finish(&reader, is_number, true);
}

static int take(Reader *reader) {
  int c = reader_peek(reader);
  if (c != READER_END)
    reader_skip(reader);
  return c;
}

// The variant says whether spaces are skipped.
static uint64_t run_character(Call *call) {
  Reader reader;
  if (!start(call, &reader, call_variant(call)))
    return LIBC_CXX_CIN;
  int c = take(&reader);
  if (c != READER_END)
    guest_store(call, argument(call, 1), 1, (uint64_t)c);
  return finish(&reader, c != READER_END, false);
}

// The variant says whether the character is taken.
static uint64_t run_get(Call *call) {
  Reader reader;
  if (!start(call, &reader, false))
    return (uint64_t)READER_END;
  int c = call_variant(call) ? take(&reader) : reader_peek(&reader);
  finish(&reader, c != READER_END || !call_variant(call), c == READER_END);
  return (uint64_t)c;
}

static bool ends_text(int c, int delimiter) {
  return c == READER_END || c == delimiter || (delimiter == AT_SPACE && is_space(c));
}

static uint64_t read_string(Call *call, int delimiter) {
  Reader reader;
  if (!start(call, &reader, delimiter == AT_SPACE))
    return LIBC_CXX_CIN;
  uint64_t string = argument(call, 1), size = 0;
  cxx_string_replace(call, string, 0, UINT64_MAX, STR(""));
  int c;
  while (!ends_text(c = reader_peek(&reader), delimiter) && !call_stopped(call))
    cxx_string_replace(call, string, size++, 0, (Str){&(char){(char)take(&reader)}, 1});
  if (c == delimiter)
    reader_skip(&reader);
  return finish(&reader, size > 0 || c == delimiter, c == READER_END);
}

// A line that doesn't fit fails, and a word is cut.
static uint64_t read_array(Call *call, int delimiter) {
  uint64_t array = argument(call, 1);
  int64_t room = long_argument(call, 2), size = 0;
  Reader reader;
  if (room > 0 && delimiter != AT_SPACE)
    guest_store(call, array, 1, 0);
  if (!start(call, &reader, delimiter == AT_SPACE))
    return LIBC_CXX_CIN;
  int c;
  while (!ends_text(c = reader_peek(&reader), delimiter) && size + 1 < room && !call_stopped(call))
    guest_store(call, array + (uint64_t)size++, 2, (uint64_t)take(&reader));  // With a NUL.
  if (c == delimiter)
    reader_skip(&reader);
  bool is_whole = delimiter == AT_SPACE || c == READER_END;
  return finish(&reader, c == delimiter || (size > 0 && is_whole), c == READER_END);
}

static uint64_t run_underflow(Call *call) {
  Stream *stream = stream_standard(call, GUEST_STDIN);
  return stream && stream_fill(call, stream) ? *stream->next : (uint64_t)READER_END;
}

// After a word has filled an array, the headers' code asks cin's streambuf whether the input has
// ended. That streambuf is always empty, and has no other virtual function.
static void add_buffer(Call *call) {
  enum { UNDERFLOW_SLOT = 9 * 8 };
  if (cxx_load(call, CIN_IOS + IOS_BUFFER))
    return;
  cxx_store(call, CIN_IOS + IOS_BUFFER, LIBC_CXX_CIN_BUFFER);
  cxx_store(call, LIBC_CXX_CIN_BUFFER, LIBC_CXX_CIN_BUFFER_TABLE);
  cxx_store(call, LIBC_CXX_CIN_BUFFER_TABLE + UNDERFLOW_SLOT,
            builtin_address(STR("<std::cin>"), 8));
}

// The variant is the delimiter, or the number of the argument that gives it.
static int delimiter_of(Call *call) {
  if (call_variant(call) == ' ')
    return AT_SPACE;
  return call_variant(call) == '\n' ? '\n' : (uint8_t)sized_argument(call, call_variant(call), 1);
}

static uint64_t run_string(Call *call) {
  return read_string(call, delimiter_of(call));
}

static uint64_t run_array(Call *call) {
  add_buffer(call);
  return read_array(call, delimiter_of(call));
}

// The variant is the number of arguments after the stream.
static uint64_t run_ignore(Call *call) {
  Reader reader;
  if (!start(call, &reader, false))
    return LIBC_CXX_CIN;
  int64_t most = call_variant(call) > 0 ? long_argument(call, 1) : 1;
  int delimiter = call_variant(call) > 1 ? int_argument(call, 2) : READER_END;
  int c = 0;
  while (most-- > 0 && (c = take(&reader)) != READER_END && c != delimiter)
    continue;
  return finish(&reader, true, c == READER_END);
}

static uint64_t run_skip_spaces(Call *call) {
  Reader reader;
  if (!start(call, &reader, false))
    return LIBC_CXX_CIN;
  reader_skip_spaces(&reader);
  return finish(&reader, true, true);
}

#define NUMBER(type, run, variant)                                       \
  {"std::istream::operator>>(" type "&)", run, RETURNS_WORD, variant}, { \
    "std::istream::_M_extract(" type "&)", run, RETURNS_WORD, variant    \
  }

static const Builtin rows[] = {
    NUMBER_ROWS(NUMBER, run_integer, run_float),
    {"std::operator>>(istream&, char&)", run_character, RETURNS_WORD, true},
    {"std::operator>>(istream&, string&)", run_string, RETURNS_WORD, ' '},
    {"std::getline(istream&, string&)", run_string, RETURNS_WORD, '\n'},
    {"std::getline(istream&, string&, char)", run_string, RETURNS_WORD, 2},
    {"std::__istream_extract(istream&, char*, long)", run_array, RETURNS_WORD, ' '},
    {"std::istream::getline(char*, long)", run_array, RETURNS_WORD, '\n'},
    {"std::istream::getline(char*, long, char)", run_array, RETURNS_WORD, 3},
    {"std::istream::get(char&)", run_character, RETURNS_WORD, false},
    {"std::istream::get()", run_get, RETURNS_INT, true},
    {"std::istream::peek()", run_get, RETURNS_INT, false},
    {"std::istream::ignore()", run_ignore, RETURNS_WORD, 0},
    {"std::istream::ignore(long)", run_ignore, RETURNS_WORD, 1},
    {"std::istream::ignore(long, int)", run_ignore, RETURNS_WORD, 2},
    {"<std::cin>", run_underflow, RETURNS_INT, 0},
    {"std::ws(istream&)", run_skip_spaces, RETURNS_WORD, 0},
};

const BuiltinTable cxx_istream_builtins = BUILTIN_TABLE(rows);
