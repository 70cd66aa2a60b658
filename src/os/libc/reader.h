// Reads text a byte at a time, from a stream or a guest's string, and the numbers in it.
//
// A string is read page by page, so parsing a number costs the same however much text follows.
#pragma once

#include "os/libc/real.h"
#include "os/libc/stream.h"

enum { READER_END = -1 };

typedef struct {
  Call *call;
  Stream *stream;  // Or NULL, for the string at `address`.
  uint64_t address;
  const uint8_t *next, *end;
  const uint8_t *start;  // Of what was taken from the stream's buffer since it was last filled.
  uint64_t count;        // Of the bytes taken.
  uint64_t limit;        // On `count`.
  bool is_wide;          // Of a string. Its characters come one at a time, through `narrowed`.
  uint8_t narrowed;
} Reader;

static inline Reader reader_of_string(Call *call, uint64_t address) {
  return (Reader){.call = call, .address = address, .limit = UINT64_MAX};
}

static inline Reader reader_of_stream(Call *call, Stream *stream) {
  call->runtime->libc.scanned.count = 0;
  return (Reader){.call = call,
                  .stream = stream,
                  .next = stream->next,
                  .end = stream->end,
                  .start = stream->next,
                  .limit = UINT64_MAX};
}

static inline Str reader_rest(const Reader *reader) {
  return (Str){(const char *)reader->next, (size_t)(reader->end - reader->next)};
}

// Moves a stream past the bytes that were taken, or tells the observer of those from a string.
static inline void reader_finish(const Reader *reader) {
  if (reader->stream)
    reader->stream->next = reader->next;
  else
    observe_access(reader->call, ACCESS_READ, reader->address, reader->is_wide ? 0 : reader->count);
}

static inline uint32_t reader_wide_character(const Reader *reader) {
  return (uint32_t)guest_load(reader->call, reader->address + WIDE_BYTES * reader->count,
                              WIDE_BYTES);
}

bool reader_refill(Reader *reader);

static inline int reader_peek(Reader *reader) {
  if (UNLIKELY(reader->count >= reader->limit) ||
      (UNLIKELY(reader->next == reader->end) && !reader_refill(reader)))
    return READER_END;
  return *reader->next || reader->stream ? *reader->next : READER_END;
}

// Only after a peek that found a byte.
static inline void reader_skip(Reader *reader) {
  reader->next++;
  reader->count++;
}

static inline bool is_space(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline void reader_skip_spaces(Reader *reader) {
  while (is_space(reader_peek(reader)))
    reader_skip(reader);
}

typedef struct {
  uint64_t magnitude;
  bool is_negative, has_overflowed;
  uint64_t end;  // The reader's count after the last digit; 0 when there is none.
} Integer;

// Base 0 goes by the prefix.
Integer read_integer(Reader *reader, unsigned base);
// The value in a type of that size, saturated as strtol and strtoul do it, with ERANGE.
uint64_t integer_in_type(Call *call, Integer number, unsigned bytes, bool is_signed);
// Takes whatever could begin a float, and gives the count at the end of the part that is one, or 0.
uint64_t read_float(Reader *reader, unsigned bytes, Real *value);
