// Numbers as decimal digits, quickly and whatever the locale.
#pragma once

#include "base/str.h"

// digits * 10^exponent. The digits don't end in a zero, unless they are 0.
typedef struct {
  uint64_t digits;
  int exponent;
} Decimal;

// The fewest digits that read back as the magnitude of a finite value, and of those the nearest.
Decimal decimal_of_double(double value);
Decimal decimal_of_float(float value);

typedef struct {
  char bytes[24];
} DigitBuffer;

// The text lies in the buffer.
Str decimal_unsigned(DigitBuffer *buffer, uint64_t value);
Str decimal_signed(DigitBuffer *buffer, int64_t value);
