// The digits of one float, as printf writes them, without a sign or padding.
#pragma once

#include "os/call.h"
#include "os/libc/real.h"

// No float has digits other than 0 further from the point, on either side.
enum { MAX_FRACTION_DIGITS = 16500, MAX_WHOLE_DIGITS = 5000 };
enum { FLOAT_TEXT_BYTES = MAX_WHOLE_DIGITS + MAX_FRACTION_DIGITS };

typedef struct {
  unsigned bytes;  // Of the float: 8 or 16.
  char letter;
  bool is_alternative;
  int precision;  // At most MAX_FRACTION_DIGITS; -1 only for `%a`.
} FloatStyle;

// The value's sign bit is clear. The result lies in `text`.
Str float_text(Call *call, const FloatStyle *how, Real value, bool is_negative,
               char text[FLOAT_TEXT_BYTES]);
