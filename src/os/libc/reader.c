// Reading numbers, for scanf and the strto functions.

#include "os/libc/reader.h"

static void refill_from_stream(Reader *reader) {
  Stream *stream = reader->stream;
  Text *scanned = &reader->call->runtime->libc.scanned;
  if (reader->count <= FILES_MOST_GIVEN_BACK)
    text_add(scanned, str_between((const char *)reader->start, (const char *)reader->end));
  stream->next = stream->end;
  if (!stream_fill(reader->call, stream) && scanned->count == reader->count)
    stream_undo_reading(reader->call, stream, text_view(scanned));
  reader->start = reader->next = stream->next;
  reader->end = stream->end;
}

bool reader_refill(Reader *reader) {
  if (call_stopped(reader->call))
    return false;
  if (reader->stream) {
    refill_from_stream(reader);
  } else if (!call_may_go_on(reader->call, reader->count)) {
    return false;
  } else if (reader->is_wide) {
    reader->narrowed = (uint8_t)min_u64(reader_wide_character(reader), UINT8_MAX);
    reader->next = &reader->narrowed;
    reader->end = reader->next + 1;
  } else {
    Str page = guest_page(reader->call, reader->address + reader->count);
    reader->next = (const uint8_t *)page.data;
    reader->end = reader->next + page.size;
  }
  return reader->next < reader->end;
}

static int lower(int c) {
  return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

// 36 or more for what isn't a digit.
static unsigned digit_value(int c) {
  if (c >= '0' && c <= '9')
    return (unsigned)(c - '0');
  return lower(c) >= 'a' ? (unsigned)(lower(c) - 'a' + 10) : 36;
}

static inline bool accept(Reader *reader, int c) {
  if (lower(reader_peek(reader)) != c)
    return false;
  reader_skip(reader);
  return true;
}

Integer read_integer(Reader *reader, unsigned base) {
  Integer number = {.is_negative = accept(reader, '-')};
  if (!number.is_negative)
    accept(reader, '+');
  if ((base == 0 || base == 16) && accept(reader, '0')) {
    number.end = reader->count;
    base = accept(reader, 'x') ? 16 : base ? base : 8;
  }
  base = base ? base : 10;
  for (unsigned digit; (digit = digit_value(reader_peek(reader))) < base;) {
    number.has_overflowed |= __builtin_mul_overflow(number.magnitude, base, &number.magnitude);
    number.has_overflowed |= __builtin_add_overflow(number.magnitude, digit, &number.magnitude);
    reader_skip(reader);
    number.end = reader->count;
  }
  return number;
}

uint64_t integer_in_type(Call *call, Integer number, unsigned bytes, bool is_signed) {
  uint64_t most = is_signed ? low_mask(8 * bytes - 1) + number.is_negative : low_mask(8 * bytes);
  if (number.has_overflowed || number.magnitude > most) {
    libc_fail(call, ERANGE);
    return is_signed && number.is_negative ? -most : most;
  }
  return number.is_negative ? -number.magnitude : number.magnitude;
}

// A longer number ends there.
enum { MAX_TOKEN_BYTES = 1 << 20 };

static bool take_if(Reader *reader, Text *token, bool wanted) {
  if (!wanted || token->count >= MAX_TOKEN_BYTES)
    return false;
  text_add_char(token, (char)*reader->next);
  reader_skip(reader);
  return true;
}

static bool take(Reader *reader, Text *token, int c) {
  return take_if(reader, token, lower(reader_peek(reader)) == c);
}

static bool take_word(Reader *reader, Text *token, const char *word) {
  while (*word && take(reader, token, *word))
    word++;
  return *word == 0;
}

static bool take_digits(Reader *reader, Text *token, unsigned base) {
  size_t before = token->count;
  while (take_if(reader, token, digit_value(reader_peek(reader)) < base))
    continue;
  return token->count > before;
}

static void take_sign(Reader *reader, Text *token) {
  if (!take(reader, token, '-'))
    take(reader, token, '+');
}

static void take_float(Reader *reader, Text *token) {
  take_sign(reader, token);
  int first = lower(reader_peek(reader));
  if (first == 'i' || first == 'n') {
    if (take_word(reader, token, first == 'i' ? "infinity" : "nan") && first == 'n' &&
        !reader->stream && take(reader, token, '(')) {
      while (take_digits(reader, token, 36) || take(reader, token, '_'))
        continue;
      take(reader, token, ')');
    }
    return;
  }
  bool has_digits = take(reader, token, '0');
  unsigned base = has_digits && take(reader, token, 'x') ? 16 : 10;
  has_digits |= take_digits(reader, token, base);
  if (take(reader, token, '.'))
    has_digits |= take_digits(reader, token, base);
  if (has_digits && take(reader, token, base == 16 ? 'p' : 'e')) {
    take_sign(reader, token);
    take_digits(reader, token, 10);
  }
}

uint64_t read_float(Reader *reader, unsigned bytes, Real *value) {
  Call *call = reader->call;
  Text *token = &call->runtime->libc.token;
  uint64_t start = reader->count;
  token->count = 0;
  take_float(reader, token);
  const char *text = text_string(token);
  value->bits = 0;
  if (token->failed)
    return call_fault(call, FAULT_HOST_CALL, 0, "out of memory");
  char *end;
  HostScope scope = host_scope_enter(call, true);
  if (bytes == sizeof(float))
    value->f = strtof(text, &end);
  else if (bytes == sizeof(double))
    value->d = strtod(text, &end);
  else
    value->q = quad_from_text(text, &end);
  host_scope_leave(call, scope);
  return end == text ? 0 : start + (uint64_t)(end - text);
}
