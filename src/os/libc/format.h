// The parts of a format string that printf and scanf share.
//
// A format lies in the guest's memory, and a conversion may overwrite it, so it is read with a
// bound and never trusted to end in a NUL.
#pragma once

#include "os/call.h"

typedef struct {
  const char *at, *end;
} Format;

typedef enum {
  LENGTH_NONE,
  LENGTH_CHAR,
  LENGTH_SHORT,
  LENGTH_WORD,     // l, z, t
  LENGTH_LONGEST,  // ll, L, q, j
} Length;

static inline char format_peek(const Format *format) {
  return format->at < format->end ? *format->at : '\0';
}

static inline bool format_accept(Format *format, char c) {
  bool is_there = format_peek(format) == c;
  format->at += is_there;
  return is_there;
}

// Saturates a little above INT_MAX.
static inline int64_t format_number(Format *format) {
  int64_t value = 0;
  for (; format_peek(format) >= '0' && format_peek(format) <= '9'; format->at++)
    value = value > INT_MAX ? value : value * 10 + (*format->at - '0');
  return value;
}

// The n of `n$`; 0, with nothing read, if that isn't there.
static inline int format_position(Format *format) {
  Format ahead = *format;
  int64_t position = format_number(&ahead);
  if (position == 0 || position > INT_MAX || !format_accept(&ahead, '$'))
    return 0;
  *format = ahead;
  return (int)position;
}

static inline Length format_length(Format *format) {
  if (format_accept(format, 'l'))
    return format_accept(format, 'l') ? LENGTH_LONGEST : LENGTH_WORD;
  if (format_accept(format, 'h'))
    return format_accept(format, 'h') ? LENGTH_CHAR : LENGTH_SHORT;
  if (format_accept(format, 'z') || format_accept(format, 't'))
    return LENGTH_WORD;
  if (format_accept(format, 'L') || format_accept(format, 'j') || format_accept(format, 'q'))
    return LENGTH_LONGEST;
  return LENGTH_NONE;
}

static inline unsigned integer_bytes(const Call *call, Length length) {
  static const uint8_t sizes[] = {
      [LENGTH_NONE] = 4, [LENGTH_CHAR] = 1, [LENGTH_SHORT] = 2, [LENGTH_LONGEST] = 8};
  return length == LENGTH_WORD ? word_bytes(call) : sizes[length];
}

// What follows the format, which is the argument with this number: values, or a va_list of them.
static inline Arguments format_arguments(Call *call, unsigned number, bool has_list) {
  return has_list ? arguments_from_list(call, argument(call, number + 1))
                  : arguments_variadic(call, number + 1);
}
