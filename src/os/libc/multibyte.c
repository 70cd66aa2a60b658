// Between bytes and wide characters, in strings and on streams. The C locale has only ASCII.

#include "os/libc/stream.h"
#include "os/libc/tables.h"

#define WIDE_EOF UINT64_MAX
#define INCOMPLETE ((uint64_t)-2)

// Bits of a variant. A restartable function has a state, which never changes here.
enum { TO_WIDE = 1, RESTARTS = 2, IS_HALF_WIDE = 4 };

// Without a destination, it only counts.
static uint64_t run_convert_string(Call *call) {
  unsigned from_bytes = call_variant(call) & TO_WIDE ? 1 : WIDE_BYTES;
  unsigned to_bytes = WIDE_BYTES / from_bytes;
  bool restarts = call_variant(call) & RESTARTS;
  uint64_t to = argument(call, 0);
  uint64_t from =
      restarts ? guest_load(call, argument(call, 1), word_bytes(call)) : argument(call, 1);
  uint64_t count = 0;
  uint64_t c = 1;
  for (; (!to || count < argument(call, 2)) && call_may_go_on(call, count); count++) {
    c = guest_load(call, from + count * from_bytes, from_bytes);
    if (to && c <= LAST_ASCII)
      guest_store(call, to + count * to_bytes, to_bytes, c);
    if (c == 0 || c > LAST_ASCII)
      break;
  }
  if (restarts && to)
    guest_store(call, argument(call, 1), word_bytes(call), c ? from + count * from_bytes : 0);
  return c > LAST_ASCII ? libc_fail(call, EILSEQ) : count;
}

// With TO_WIDE, the first argument is where the character goes.
static uint64_t run_mblen(Call *call) {
  unsigned text = call_variant(call) & TO_WIDE ? 1 : 0;
  if (argument(call, text) == 0)
    return 0;
  if (argument(call, text + 1) == 0)
    return call_variant(call) & RESTARTS ? INCOMPLETE : UINT64_MAX;
  uint64_t c = guest_load(call, argument(call, text), 1);
  if (c > LAST_ASCII)
    return libc_fail(call, EILSEQ);
  if (text && argument(call, 0))
    guest_store(call, argument(call, 0), call_variant(call) & IS_HALF_WIDE ? 2 : WIDE_BYTES, c);
  return c != 0;
}

static uint64_t run_wctomb(Call *call) {
  if (!argument(call, 0))
    return call_variant(call) == RESTARTS;
  if ((uint32_t)int_argument(call, 1) > LAST_ASCII)
    return libc_fail(call, EILSEQ);
  return guest_store(call, argument(call, 0), 1, (uint64_t)int_argument(call, 1));
}

static uint64_t run_btowc(Call *call) {
  uint32_t c = (uint32_t)int_argument(call, 0);
  return c > LAST_ASCII ? WIDE_EOF : c;
}

static uint64_t run_one(Call *call) {
  (void)call;
  return 1;
}

// For the stream functions, the variant is the stream's argument, or one of these.
enum { ON_STDIN = ISA_ARGUMENT_COUNT, ON_STDOUT };

static Stream *wide_stream(Call *call) {
  unsigned number = call_variant(call);
  Stream *stream = number >= ON_STDIN ? stream_standard(call, number - ON_STDIN)
                                      : stream_find(call, argument(call, number));
  if (stream)
    stream_orient(stream, 1);
  return stream;
}

static bool put_character(Call *call, Stream *stream, uint64_t c) {
  return stream && stream_write(call, stream, &(char){c > LAST_ASCII ? '?' : (char)c}, 1);
}

static uint64_t run_fputwc(Call *call) {
  uint32_t c = (uint32_t)int_argument(call, 0);
  return put_character(call, wide_stream(call), c) ? c : WIDE_EOF;
}

static uint64_t run_fputws(Call *call) {
  Stream *stream = wide_stream(call);
  uint64_t count = libc_wide_length(call, argument(call, 0), UINT64_MAX);
  for (uint64_t i = 0; i < count && call_may_go_on(call, i); i++)
    if (!put_character(call, stream,
                       guest_load(call, argument(call, 0) + i * WIDE_BYTES, WIDE_BYTES)))
      return WIDE_EOF;
  return 1;
}

static uint64_t take_character(Call *call, Stream *stream) {
  if (!stream || !stream_fill(call, stream))
    return WIDE_EOF;
  if (*stream->next <= LAST_ASCII)
    return *stream->next++;
  stream_set_flags(call, stream, stream->flags | STREAM_FAILED);
  return libc_fail(call, EILSEQ);
}

static uint64_t run_fgetwc(Call *call) {
  return take_character(call, wide_stream(call));
}

// The size is the argument before the stream.
static uint64_t run_fgetws(Call *call) {
  Stream *stream = wide_stream(call);
  int room = int_argument(call, call_variant(call) - 1);
  Text *line = &call->runtime->libc.scanned;
  line->count = 0;
  uint64_t count = 0;
  for (uint64_t c = 0;
       (int64_t)count + 1 < room && c != '\n' && (c = take_character(call, stream)) != WIDE_EOF &&
       guest_store(call, argument(call, 0) + count * WIDE_BYTES, WIDE_BYTES, c);
       count++)
    if (count < FILES_MOST_GIVEN_BACK)
      text_add_char(line, (char)c);
  if (line->count == count)
    stream_undo_reading(call, stream, text_view(line));
  return (count > 0 || room == 1) &&
                 guest_store(call, argument(call, 0) + count * WIDE_BYTES, WIDE_BYTES, 0)
             ? argument(call, 0)
             : 0;
}

static uint64_t run_fwide(Call *call) {
  Stream *stream = stream_find(call, argument(call, 0));
  if (!stream)
    return 0;
  stream_orient(stream, (int_argument(call, 1) > 0) - (int_argument(call, 1) < 0));
  return (uint64_t)stream->orientation;
}

static const Builtin rows[] = {
    WITH_FORTIFIED("mbstowcs", run_convert_string, RETURNS_WORD, TO_WIDE),
    WITH_FORTIFIED("wcstombs", run_convert_string, RETURNS_WORD, 0),
    WITH_FORTIFIED("mbsrtowcs", run_convert_string, RETURNS_WORD, TO_WIDE | RESTARTS),
    WITH_FORTIFIED("wcsrtombs", run_convert_string, RETURNS_WORD, RESTARTS),
    {"mblen", run_mblen, RETURNS_INT, 0},
    {"mbrlen", run_mblen, RETURNS_WORD, RESTARTS},
    {"__mbrlen", run_mblen, RETURNS_WORD, RESTARTS},
    {"mbtowc", run_mblen, RETURNS_INT, TO_WIDE},
    {"mbrtowc", run_mblen, RETURNS_WORD, TO_WIDE | RESTARTS},
    {"mbrtoc32", run_mblen, RETURNS_WORD, TO_WIDE | RESTARTS},
    {"mbrtoc16", run_mblen, RETURNS_WORD, TO_WIDE | RESTARTS | IS_HALF_WIDE},
    WITH_FORTIFIED("wctomb", run_wctomb, RETURNS_INT, 0),
    WITH_FORTIFIED("wcrtomb", run_wctomb, RETURNS_WORD, RESTARTS),
    {"c32rtomb", run_wctomb, RETURNS_WORD, RESTARTS},
    {"c16rtomb", run_wctomb, RETURNS_WORD, RESTARTS},
    {"btowc", run_btowc, RETURNS_INT, 0},
    {"wctob", run_btowc, RETURNS_INT, 0},
    {"mbsinit", run_one, RETURNS_INT, 0},
    {"__ctype_get_mb_cur_max", run_one, RETURNS_WORD, 0},
    {"fputwc", run_fputwc, RETURNS_INT, 1},
    {"putwc", run_fputwc, RETURNS_INT, 1},
    {"putwchar", run_fputwc, RETURNS_INT, ON_STDOUT},
    {"fputws", run_fputws, RETURNS_INT, 1},
    {"fgetwc", run_fgetwc, RETURNS_INT, 0},
    {"getwc", run_fgetwc, RETURNS_INT, 0},
    {"getwchar", run_fgetwc, RETURNS_INT, ON_STDIN},
    {"fgetws", run_fgetws, RETURNS_WORD, 2},
    {"__fgetws_chk", run_fgetws, RETURNS_WORD, 3},
    {"fwide", run_fwide, RETURNS_INT, 0},
};

const BuiltinTable multibyte_builtins = BUILTIN_TABLE(rows);
