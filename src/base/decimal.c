// Every number between the midpoints to a float's two neighbours reads back as that float. We scale
// that interval exactly to whole numbers of 18 or 19 digits, then drop digits for as long as it
// still holds one. No value needs a table.
#include "base/decimal.h"

typedef unsigned __int128 DoubleWord;

enum { FIVES_IN_A_WORD = 27 };

// Lowest word first. The extremes of a double need under 900 bits.
typedef struct {
  uint64_t words[16];
  unsigned count;
} Wide;

typedef struct {
  uint64_t floor;
  bool is_exact;
} Scaled;

static uint64_t power_of_five(int exponent) {
  uint64_t power = 1;
  for (uint64_t square = 5; exponent > 0; exponent >>= 1, square *= square)
    power *= exponent & 1 ? square : 1;
  return power;
}

static void multiply_by_fives(Wide *wide, int count) {
  for (; count > 0; count -= FIVES_IN_A_WORD) {
    uint64_t factor = power_of_five(count < FIVES_IN_A_WORD ? count : FIVES_IN_A_WORD);
    DoubleWord carry = 0;
    for (unsigned i = 0; i < wide->count; i++, carry >>= 64) {
      carry += (DoubleWord)wide->words[i] * factor;
      wide->words[i] = (uint64_t)carry;
    }
    wide->words[wide->count++] = (uint64_t)carry;
  }
}

// Whether nothing was left over.
static bool divide_by_fives(Wide *wide, int count) {
  bool is_exact = true;
  for (; count > 0; count -= FIVES_IN_A_WORD) {
    uint64_t divisor = power_of_five(count < FIVES_IN_A_WORD ? count : FIVES_IN_A_WORD);
    DoubleWord rest = 0;
    for (unsigned i = wide->count; i-- > 0; rest %= divisor) {
      rest = rest << 64 | wide->words[i];
      wide->words[i] = (uint64_t)(rest / divisor);
    }
    is_exact &= rest == 0;
  }
  return is_exact;
}

// value * 2^twos * 5^fives, which must be below 2^64.
static Scaled scale_wide(uint64_t value, int twos, int fives) {
  unsigned left = twos > 0 ? (unsigned)twos : 0;
  unsigned right = twos < 0 ? (unsigned)-twos : 0;
  DoubleWord shifted = (DoubleWord)value << left % 64;
  Wide wide = {.count = left / 64 + 2};
  wide.words[left / 64] = (uint64_t)shifted;
  wide.words[left / 64 + 1] = (uint64_t)(shifted >> 64);
  multiply_by_fives(&wide, fives);
  bool is_exact = divide_by_fives(&wide, -fives) && (unsigned)__builtin_ctzll(value) >= right;
  DoubleWord kept = (DoubleWord)wide.words[right / 64 + 1] << 64 | wide.words[right / 64];
  return (Scaled){(uint64_t)(kept >> right % 64), is_exact};
}

// The same. Everyday values need only one product.
static inline Scaled scale(uint64_t value, int twos, int fives) {
  if (fives < 0 || fives > FIVES_IN_A_WORD || twos > 0)
    return scale_wide(value, twos, fives);
  return (Scaled){(uint64_t)((DoubleWord)value * power_of_five(fives) >> -twos),
                  __builtin_ctzll(value) >= -twos};
}

static Decimal shortest(uint64_t bits, unsigned fraction_bits, unsigned exponent_bits) {
  uint64_t fraction = bit_field(bits, 0, fraction_bits);
  int biased = (int)bit_field(bits, fraction_bits, exponent_bits);
  uint64_t mantissa = biased ? fraction | (uint64_t)1 << fraction_bits : fraction;
  if (mantissa == 0)
    return (Decimal){0, 0};
  int twos = (biased ? biased : 1) - (int)low_mask(exponent_bits - 1) - (int)fraction_bits;
  int magnitude = (twos + (int)bit_length(mantissa) - 1) * 315653 >> 20;  // Times log10(2).
  int tens = 17 - magnitude;

  // In quarters of the last place: below a power of two, the neighbour is twice as near.
  unsigned quarters_below = fraction == 0 && biased > 1 ? 1 : 2;
  Scaled below = scale(4 * mantissa - quarters_below, twos - 2 + tens, tens);
  Scaled middle = scale(4 * mantissa, twos - 2 + tens, tens);
  Scaled above = scale(4 * mantissa + 2, twos - 2 + tens, tens);
  bool wins_ties = mantissa % 2 == 0;
  uint64_t least = below.floor + !(below.is_exact && wins_ties);
  uint64_t most = above.floor - (above.is_exact && !wins_ties);

  uint64_t unit = 1;
  for (; (least + 9999) / 10000 <= most / 10000; unit *= 10000, tens -= 4) {
    least = (least + 9999) / 10000;
    most /= 10000;
  }
  for (; (least + 9) / 10 <= most / 10; unit *= 10, tens--) {
    least = (least + 9) / 10;
    most /= 10;
  }
  uint64_t digits = middle.floor / unit;
  uint64_t rest = middle.floor % unit;
  digits += rest > unit / 2 || (rest == unit / 2 && (!middle.is_exact || digits % 2));
  return (Decimal){min_u64(max_u64(digits, least), most), -tens};
}

Decimal decimal_of_double(double value) {
  return shortest(load_le(&value, sizeof value), 52, 11);
}

Decimal decimal_of_float(float value) {
  return shortest(load_le(&value, sizeof value), 23, 8);
}

Str decimal_unsigned(DigitBuffer *buffer, uint64_t value) {
  char *end = buffer->bytes + sizeof buffer->bytes;
  char *start = end;
  do
    *--start = (char)('0' + value % 10);
  while (value /= 10);
  return str_between(start, end);
}

Str decimal_signed(DigitBuffer *buffer, int64_t value) {
  Str text = decimal_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
  if (value < 0) {
    buffer->bytes[sizeof buffer->bytes - ++text.size] = '-';
    text.data--;
  }
  return text;
}
