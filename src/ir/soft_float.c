// Every operation unpacks its operands, settles the special cases, computes a significand with bits
// to spare and leaves all rounding to soft_pack().

#include "ir/soft_float.h"

#define ONE ((Bits128)1)

static unsigned length_of(Bits128 value) {
  return value >> 64 ? 64 + bit_length((uint64_t)(value >> 64)) : bit_length((uint64_t)value);
}

// `count` is 0..128.
static Bits128 ones(unsigned count) {
  return count >= 128 ? ~(Bits128)0 : (ONE << count) - 1;
}

// Keeps in the lowest bit whether anything was lost.
static Bits128 shift_right_sticky(Bits128 value, unsigned count) {
  return count >= 128 ? value != 0 : value >> count | ((value & ones(count)) != 0);
}

static SoftNumber normalize(SoftNumber n) {
  int shift = SOFT_POINT + 1 - (int)length_of(n.significand);
  n.significand = shift < 0 ? shift_right_sticky(n.significand, 1) : n.significand << shift;
  n.exponent -= shift;
  return n;
}

static bool is_half(SoftFloat f) {
  return f.exponent_bits == 5;
}

static bool flushes(SoftFloat f) {
  return f.modes & (is_half(f) ? FLOAT_FLUSH_HALF : FLOAT_FLUSH);
}

// Arm's alternative format spends the top exponent on numbers.
static bool has_infinity(SoftFloat f) {
  return !(is_half(f) && f.modes & FLOAT_ALTERNATIVE_HALF);
}

static Bits128 zero(SoftFloat f, bool is_negative) {
  return (Bits128)is_negative << (f.exponent_bits + f.fraction_bits);
}

static Bits128 infinity(SoftFloat f, bool is_negative) {
  return zero(f, is_negative) | ones(f.exponent_bits) << f.fraction_bits;
}

static Bits128 default_nan(SoftFloat f) {
  return infinity(f, false) | ONE << (f.fraction_bits - 1);
}

Bits128 soft_invalid(SoftFloat f) {
  f.env->flags |= FLOAT_INVALID;
  return default_nan(f);
}

Bits128 soft_overflow(SoftFloat f, bool is_negative) {
  f.env->flags |= FLOAT_OVERFLOW | FLOAT_INEXACT;
  bool stays_finite = f.rounding == ROUND_TO_ZERO || f.rounding == ROUND_TO_ODD ||
                      f.rounding == (is_negative ? ROUND_UP : ROUND_DOWN);
  return infinity(f, is_negative) - stays_finite;
}

SoftNumber soft_unpack(SoftFloat f, Bits128 a) {
  Bits128 fraction = a & ones(f.fraction_bits);
  unsigned above = (unsigned)(a >> f.fraction_bits);
  unsigned biased = above & low_mask(f.exponent_bits);
  SoftNumber n = {fraction << (SOFT_POINT - f.fraction_bits), (int)biased - soft_bias(f),
                  SOFT_FINITE, above >> f.exponent_bits & 1};
  if (biased == low_mask(f.exponent_bits) && has_infinity(f)) {
    bool is_quiet = fraction >> (f.fraction_bits - 1);
    n.kind = fraction == 0 ? SOFT_INFINITE : is_quiet ? SOFT_QUIET_NAN : SOFT_SIGNALING_NAN;
  } else if (biased != 0) {
    n.significand |= ONE << SOFT_POINT;
  } else if (fraction != 0 && !flushes(f)) {
    n.exponent++;
    n = normalize(n);
  } else {
    if (fraction != 0 && !is_half(f))
      f.env->flags |= FLOAT_INPUT_DENORMAL;
    n = (SoftNumber){.kind = SOFT_ZERO, .is_negative = n.is_negative};
  }
  return n;
}

typedef struct {
  Bits128 value;
  bool is_inexact;
} Rounded;

// The significand without its lowest `count` bits, of which there are at least one.
static Rounded round_off(SoftNumber n, unsigned count, Rounding rounding) {
  // Two bits say enough of the rest: 0 is nothing, 2 is exactly half.
  Bits128 wide = count == 1 ? n.significand << 1 : shift_right_sticky(n.significand, count - 2);
  Bits128 kept = wide >> 2;
  unsigned rest = wide & 3;
  switch (rounding) {
    case ROUND_NEAREST_EVEN:
      kept += rest + (kept & 1) > 2;
      break;
    case ROUND_NEAREST_AWAY:
      kept += rest >= 2;
      break;
    case ROUND_DOWN:
    case ROUND_UP:
      kept += rest != 0 && n.is_negative == (rounding == ROUND_DOWN);
      break;
    case ROUND_TO_ODD:
      kept |= rest != 0;
      break;
    default:
      break;
  }
  return (Rounded){kept, rest != 0};
}

static Bits128 pack_subnormal(SoftFloat f, SoftNumber n, unsigned places_below) {
  if (flushes(f)) {
    f.env->flags |= FLOAT_UNDERFLOW;
    return zero(f, n.is_negative);
  }
  unsigned spare = SOFT_POINT - f.fraction_bits;
  bool is_tiny = f.modes & FLOAT_TINY_BEFORE_ROUNDING || places_below > 1 ||
                 round_off(n, spare, f.rounding).value >> (f.fraction_bits + 1) == 0;
  Rounded rounded = round_off(n, spare + places_below, f.rounding);
  if (rounded.is_inexact)
    f.env->flags |= is_tiny ? FLOAT_UNDERFLOW | FLOAT_INEXACT : FLOAT_INEXACT;
  return zero(f, n.is_negative) | rounded.value;
}

// What the format without infinities gives in place of one.
static Bits128 saturate_half(SoftFloat f, bool is_negative) {
  f.env->flags |= FLOAT_INVALID;
  return zero(f, is_negative) | 0x7fff;
}

static Bits128 pack_finite(SoftFloat f, SoftNumber n) {
  int biased = n.exponent + soft_bias(f);
  if (biased < 1)
    return pack_subnormal(f, n, 1 - biased);
  Rounded rounded = round_off(n, SOFT_POINT - f.fraction_bits, f.rounding);
  biased += (int)(rounded.value >> (f.fraction_bits + 1));
  if (biased > 2 * soft_bias(f) + !has_infinity(f))
    return has_infinity(f) ? soft_overflow(f, n.is_negative) : saturate_half(f, n.is_negative);
  if (rounded.is_inexact)
    f.env->flags |= FLOAT_INEXACT;
  return zero(f, n.is_negative) | (Bits128)biased << f.fraction_bits |
         (rounded.value & ones(f.fraction_bits));
}

static Bits128 pack_nan(SoftFloat f, SoftNumber n) {
  if (n.kind == SOFT_SIGNALING_NAN || !has_infinity(f))
    f.env->flags |= FLOAT_INVALID;
  if (!has_infinity(f))
    return zero(f, n.is_negative);
  if (f.modes & FLOAT_DEFAULT_NAN)
    return default_nan(f);
  return zero(f, n.is_negative) | default_nan(f) | n.significand >> (SOFT_POINT - f.fraction_bits);
}

Bits128 soft_pack(SoftFloat f, SoftNumber n) {
  if (soft_is_nan(n))
    return pack_nan(f, n);
  if (n.kind == SOFT_INFINITE)
    return has_infinity(f) ? infinity(f, n.is_negative) : saturate_half(f, n.is_negative);
  return n.significand == 0 ? zero(f, n.is_negative) : pack_finite(f, normalize(n));
}

// The NaN that a result comes from, if either is one.
static SoftNumber chosen_nan(SoftNumber first, SoftNumber second) {
  return first.kind >= second.kind ? first : second;
}

static bool has_less_magnitude(SoftNumber a, SoftNumber b) {
  if (a.kind != SOFT_FINITE || b.kind != SOFT_FINITE)
    return a.kind < b.kind;
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

static Bits128 add_numbers(SoftFloat f, SoftNumber a, SoftNumber b) {
  bool a_is_less = has_less_magnitude(a, b);
  SoftNumber sum = a_is_less ? b : a;
  SoftNumber less = a_is_less ? a : b;
  bool subtracts = a.is_negative != b.is_negative;
  if (sum.kind == SOFT_INFINITE)
    return less.kind == SOFT_INFINITE && subtracts ? soft_invalid(f) : soft_pack(f, sum);
  if (less.kind != SOFT_ZERO) {
    Bits128 aligned = shift_right_sticky(less.significand, sum.exponent - less.exponent);
    sum.significand += subtracts ? -aligned : aligned;
  }
  if (sum.significand == 0 && subtracts)
    sum.is_negative = f.rounding == ROUND_DOWN;
  return soft_pack(f, sum);
}

static Bits128 add_or_subtract(SoftFloat f, Bits128 a, Bits128 b, bool subtracts) {
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  if (soft_is_nan(x) || soft_is_nan(y))
    return pack_nan(f, chosen_nan(x, y));
  y.is_negative ^= subtracts;
  return add_numbers(f, x, y);
}

Bits128 soft_add(SoftFloat f, Bits128 a, Bits128 b) {
  return add_or_subtract(f, a, b, false);
}

Bits128 soft_subtract(SoftFloat f, Bits128 a, Bits128 b) {
  return add_or_subtract(f, a, b, true);
}

// The upper half of the product, with the lower as a sticky bit.
static Bits128 multiply_high(Bits128 a, Bits128 b) {
  Bits128 low = (Bits128)(uint64_t)a * (uint64_t)b;
  Bits128 middle = (a >> 64) * (uint64_t)b + (low >> 64);
  Bits128 other_middle = (b >> 64) * (uint64_t)a + (uint64_t)middle;
  Bits128 high = (a >> 64) * (b >> 64) + (middle >> 64) + (other_middle >> 64);
  return high | (((uint64_t)low | (uint64_t)other_middle) != 0);
}

// Exact for formats of up to 64 bits.
static SoftNumber multiply_numbers(SoftNumber a, SoftNumber b) {
  SoftNumber product = {.is_negative = a.is_negative != b.is_negative};
  if (a.kind != SOFT_FINITE || b.kind != SOFT_FINITE) {
    product.kind = a.kind != SOFT_FINITE ? a.kind : b.kind;
    return product;
  }
  product.kind = SOFT_FINITE;
  product.significand = multiply_high(a.significand, b.significand);
  product.exponent = a.exponent + b.exponent + 128 - SOFT_POINT;
  return normalize(product);
}

Bits128 soft_multiply(SoftFloat f, Bits128 a, Bits128 b) {
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  if (soft_is_nan(x) || soft_is_nan(y))
    return pack_nan(f, chosen_nan(x, y));
  return soft_is_zero_times_infinity(x, y) ? soft_invalid(f) : soft_pack(f, multiply_numbers(x, y));
}

Bits128 soft_multiply_add(SoftFloat f, Bits128 a, Bits128 b, Bits128 c, int scale) {
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  SoftNumber addend = soft_unpack(f, c);
  if (soft_is_zero_times_infinity(x, y) && addend.kind != SOFT_SIGNALING_NAN)
    return soft_invalid(f);
  SoftNumber nan = chosen_nan(addend, chosen_nan(x, y));
  if (soft_is_nan(nan))
    return pack_nan(f, nan);
  SoftNumber product = multiply_numbers(x, y);
  product.exponent += scale;
  addend.exponent += scale;
  return add_numbers(f, product, addend);
}

// Long division, in the widest steps that the format leaves room for.
static SoftNumber divide_finite(SoftFloat f, SoftNumber a, SoftNumber b) {
  unsigned spare = SOFT_POINT - f.fraction_bits;
  Bits128 divisor = b.significand >> spare;
  Bits128 remainder = a.significand >> spare;
  Bits128 quotient = 0;
  unsigned wanted = f.fraction_bits + 4;
  for (unsigned left = wanted; left > 0;) {
    unsigned step = min_u64(left, spare);
    remainder <<= step;
    Bits128 digit = remainder / divisor;
    quotient = (quotient << step) + digit;
    remainder -= digit * divisor;
    left -= step;
  }
  a.significand = quotient | (remainder != 0);
  a.exponent += SOFT_POINT - (int)wanted - b.exponent;
  return a;
}

Bits128 soft_divide(SoftFloat f, Bits128 a, Bits128 b) {
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  if (soft_is_nan(x) || soft_is_nan(y))
    return pack_nan(f, chosen_nan(x, y));
  x.is_negative ^= y.is_negative;
  if (x.kind == y.kind)
    return x.kind == SOFT_FINITE ? soft_pack(f, divide_finite(f, x, y)) : soft_invalid(f);
  if (x.kind == SOFT_FINITE && y.kind == SOFT_ZERO)
    f.env->flags |= FLOAT_DIVIDE_BY_ZERO;
  return x.kind > y.kind ? infinity(f, x.is_negative) : zero(f, x.is_negative);
}

// Rounded down, with a sticky bit. Newton's steps come down on the root from above.
static uint64_t integer_square_root(Bits128 value) {
  Bits128 root = ONE << 64;
  for (;;) {
    Bits128 next = (root + value / root) / 2;
    if (next >= root)
      return (uint64_t)root | (root * root != value);
    root = next;
  }
}

Bits128 soft_square_root(SoftFloat f, Bits128 a) {
  SoftNumber n = soft_unpack(f, a);
  if (n.is_negative && (n.kind == SOFT_FINITE || n.kind == SOFT_INFINITE))
    return soft_invalid(f);
  if (n.kind == SOFT_FINITE) {
    int is_odd = n.exponent & 1;
    n.significand = integer_square_root(n.significand << is_odd);
    n.exponent = (n.exponent - is_odd + SOFT_POINT) / 2;
  }
  return soft_pack(f, n);
}

// Here -0 is below +0.
static bool is_below(SoftNumber a, SoftNumber b) {
  if (a.is_negative != b.is_negative)
    return a.is_negative;
  return a.is_negative ? has_less_magnitude(b, a) : has_less_magnitude(a, b);
}

IrFloatCompare soft_compare(SoftFloat f, Bits128 a, Bits128 b, unsigned how) {
  FloatEnv ignored = {0};
  if (how & IR_FLOAT_SILENT)
    f.env = &ignored;
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  SoftNumber nan = chosen_nan(x, y);
  if (soft_is_nan(nan)) {
    if (nan.kind == SOFT_SIGNALING_NAN || how & IR_FLOAT_SIGNALING)
      f.env->flags |= FLOAT_INVALID;
    return IR_FLOAT_UNORDERED;
  }
  if (x.kind == SOFT_ZERO && y.kind == SOFT_ZERO)
    return IR_FLOAT_EQUAL;
  return is_below(x, y) ? IR_FLOAT_LESS : is_below(y, x) ? IR_FLOAT_GREATER : IR_FLOAT_EQUAL;
}

Bits128 soft_min_or_max(SoftFloat f, Bits128 a, Bits128 b, IrNanRule rule, bool is_max) {
  SoftNumber x = soft_unpack(f, a);
  SoftNumber y = soft_unpack(f, b);
  SoftNumber nan = chosen_nan(x, y);
  if (!soft_is_nan(nan))
    return soft_pack(f, is_below(x, y) == is_max ? y : x);
  Bits128 quieted = pack_nan(f, nan);
  SoftNumber other = soft_is_nan(x) ? y : x;
  bool nan_loses =
      rule == IR_ANY_NAN_LOSES || (rule == IR_QUIET_NAN_LOSES && nan.kind == SOFT_QUIET_NAN);
  return nan_loses && !soft_is_nan(other) ? soft_pack(f, other) : quieted;
}

Bits128 soft_round_to_whole(SoftFloat f, Bits128 a, bool raises_inexact) {
  SoftNumber n = soft_unpack(f, a);
  if (n.kind == SOFT_FINITE && n.exponent < f.fraction_bits) {
    Rounded whole = round_off(n, SOFT_POINT - n.exponent, f.rounding);
    if (whole.is_inexact && raises_inexact)
      f.env->flags |= FLOAT_INEXACT;
    n.significand = whole.value;
    n.exponent = SOFT_POINT;
  }
  return soft_pack(f, n);
}

// Conversions alone know the alternative half format, and they never flush a half.
Bits128 soft_convert(SoftFloat f, unsigned from_bits, Bits128 a) {
  SoftFloat from = soft_float(from_bits, f.rounding, f.env);
  from.modes = f.modes = f.env->modes & ~FLOAT_FLUSH_HALF;
  return soft_pack(f, soft_unpack(from, a));
}

Bits128 soft_to_integer(SoftFloat f, Bits128 a, int scale, unsigned bits, unsigned how) {
  SoftNumber n = soft_unpack(f, a);
  bool is_signed = how & IR_SIGNED;
  Bits128 most = ones(bits - is_signed);
  if (n.kind == SOFT_ZERO)
    return 0;
  if (soft_is_nan(n)) {
    f.env->flags |= FLOAT_INVALID;
    return how & IR_NAN_IS_MAX ? most : 0;
  }
  Bits128 limit = !n.is_negative ? most : is_signed ? most + 1 : 0;
  int exponent = n.exponent + scale;
  Rounded whole = {n.significand << (exponent > SOFT_POINT), false};
  if (exponent < SOFT_POINT)
    whole = round_off(n, SOFT_POINT - exponent, f.rounding);
  if (n.kind == SOFT_INFINITE || exponent >= 128 || whole.value > limit) {
    f.env->flags |= FLOAT_INVALID;
    return limit;
  }
  if (whole.is_inexact)
    f.env->flags |= FLOAT_INEXACT;
  return (n.is_negative ? -whole.value : whole.value) & ones(bits);
}

Bits128 soft_from_integer(SoftFloat f, Bits128 a, int scale, unsigned bits, bool is_signed) {
  bool is_negative = is_signed && (a >> (bits - 1) & 1);
  Bits128 magnitude = (is_negative ? -a : a) & ones(bits);
  return soft_pack(f, (SoftNumber){magnitude, SOFT_POINT + scale, SOFT_FINITE, is_negative});
}
