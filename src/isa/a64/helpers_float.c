// Estimates and their refining steps, fixed-point conversions, and comparisons that give NZCV.

#include "ir/lanes.h"
#include "ir/soft_float.h"
#include "isa/a64/helpers.h"

typedef Bits128 LaneFunction(SoftFloat f, Bits128 a, Bits128 b);

static IrValue in_each_lane(LaneFunction *function, IrType type, IrValue a, IrValue b,
                            FloatEnv *env) {
  unsigned bits = ir_types[type].lane_bits;
  SoftFloat f = soft_float(bits, ROUND_DYNAMIC, env);
  IrValue result = {0};
  for (unsigned i = 0; i < ir_types[type].lanes; i++)
    lane_set(&result, bits, i, (uint64_t)function(f, lane_get(&a, bits, i), lane_get(&b, bits, i)));
  return result;
}

#define LANE_HELPER(name, function)                                                   \
  IrValue name(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux, FloatEnv *env) { \
    return in_each_lane(function, (IrType)aux, a, b, env);                            \
  }

// whole * 2^scale
static Bits128 number(SoftFloat f, bool is_negative, unsigned whole, int scale) {
  return soft_pack(f, (SoftNumber){whole, SOFT_POINT + scale, SOFT_FINITE, is_negative});
}

static Bits128 sign_bit(SoftFloat f) {
  return (Bits128)1 << (f.exponent_bits + f.fraction_bits);
}

// The next three take 0 times infinity for a limit, not for an error.
static bool is_indeterminate(SoftFloat f, Bits128 a, Bits128 b) {
  return soft_is_zero_times_infinity(soft_unpack(f, a), soft_unpack(f, b));
}

static Bits128 multiply_extended(SoftFloat f, Bits128 a, Bits128 b) {
  return is_indeterminate(f, a, b) ? number(f, (a ^ b) & sign_bit(f), 2, 0)
                                   : soft_multiply(f, a, b);
}

// (whole - a * b) * 2^scale
static Bits128 newton_step(SoftFloat f, Bits128 a, Bits128 b, unsigned whole, int scale) {
  if (is_indeterminate(f, a, b))
    return number(f, false, whole, scale);
  return soft_multiply_add(f, a ^ sign_bit(f), b, number(f, false, whole, 0), scale);
}

static Bits128 reciprocal_step(SoftFloat f, Bits128 a, Bits128 b) {
  return newton_step(f, a, b, 2, 0);
}

static Bits128 root_step(SoftFloat f, Bits128 a, Bits128 b) {
  return newton_step(f, a, b, 3, -1);
}

// The architecture fixes the estimates to the bit. For x / 512 in [0.5, 1), this is 256 times the
// reciprocal of the middle of its interval, rounded.
static unsigned fixed_reciprocal(unsigned x) {
  return ((1U << 19) / (2 * x + 1) + 1) / 2;
}

// The same for the reciprocal square root, over [0.25, 1); from 0.5 on, intervals are twice as
// wide.
static unsigned fixed_root(unsigned x) {
  unsigned middle = x < 256 ? 2 * x + 1 : 2 * (x | 1);
  unsigned root = 0;
  for (unsigned bit = 512; bit > 0; bit /= 2)
    if (middle * (root + bit) * (root + bit) < 1U << 28)
      root += bit;
  return (root + 1) / 2;
}

static Bits128 pole(SoftFloat f, SoftNumber zero) {
  f.env->flags |= FLOAT_DIVIDE_BY_ZERO;
  zero.kind = SOFT_INFINITE;
  return soft_pack(f, zero);
}

static Bits128 reciprocal_estimate(SoftFloat f, Bits128 a, UNUSED Bits128 b) {
  SoftNumber n = soft_unpack(f, a);
  if (n.kind == SOFT_ZERO)
    return pole(f, n);
  if (n.kind != SOFT_FINITE)
    return n.kind == SOFT_INFINITE ? a & sign_bit(f) : soft_pack(f, n);
  if (n.exponent < -soft_bias(f) - 1)
    return soft_overflow(f, n.is_negative);
  unsigned estimate = fixed_reciprocal((unsigned)(n.significand >> (SOFT_POINT - 8)));
  return number(f, n.is_negative, estimate, -9 - n.exponent);
}

static Bits128 root_estimate(SoftFloat f, Bits128 a, UNUSED Bits128 b) {
  SoftNumber n = soft_unpack(f, a);
  if (soft_is_nan(n))
    return soft_pack(f, n);
  if (n.kind == SOFT_ZERO)
    return pole(f, n);
  if (n.is_negative)
    return soft_invalid(f);
  if (n.kind == SOFT_INFINITE)
    return 0;
  int is_odd = n.exponent & 1;
  unsigned estimate = fixed_root((unsigned)(n.significand >> (SOFT_POINT - 7 - is_odd)));
  return number(f, false, estimate, -9 - (n.exponent - is_odd) / 2);
}

static Bits128 reciprocal_exponent(SoftFloat f, Bits128 a, UNUSED Bits128 b) {
  SoftNumber n = soft_unpack(f, a);
  if (soft_is_nan(n))
    return soft_pack(f, n);
  // The exponent inverted, but short of infinity's.
  Bits128 unit = (Bits128)1 << f.fraction_bits;
  Bits128 exponent_mask = sign_bit(f) - unit;
  Bits128 inverted = ~a & exponent_mask;
  return (a & sign_bit(f)) | (inverted == exponent_mask ? inverted - unit : inverted);
}

LANE_HELPER(a64_multiply_extended, multiply_extended)
LANE_HELPER(a64_reciprocal_step, reciprocal_step)
LANE_HELPER(a64_root_step, root_step)
LANE_HELPER(a64_reciprocal_estimate, reciprocal_estimate)
LANE_HELPER(a64_root_estimate, root_estimate)
LANE_HELPER(a64_reciprocal_exponent, reciprocal_exponent)

// Unlike a conversion, this flushes as halves do and lets a signalling NaN through.
static Bits128 half_as_single(uint16_t half, FloatEnv *env) {
  SoftNumber n = soft_unpack(soft_float(16, ROUND_TO_ZERO, env), half);
  if (soft_is_nan(n))
    return (uint32_t)n.is_negative << 31 | 0x7f800000 | (half & 0x3ff) << 13;
  return soft_pack(soft_float(32, ROUND_TO_ZERO, env), n);
}

IrValue a64_add_half_products(IrValue a, IrValue b, IrValue c, UNUSED uint32_t aux, FloatEnv *env) {
  SoftFloat f = soft_float(32, ROUND_DYNAMIC, env);
  for (unsigned i = 0; i < 4; i++)
    c.u32[i] = (uint32_t)soft_multiply_add(f, half_as_single(a.u16[i], env),
                                           half_as_single(b.u16[i], env), c.u32[i], 0);
  return c;
}

IrValue a64_unsigned_estimate(IrValue a, UNUSED IrValue b, UNUSED IrValue c, uint32_t aux,
                              UNUSED FloatEnv *env) {
  for (unsigned i = 0; i < 4; i++) {
    unsigned x = a.u32[i] >> 23;
    bool is_too_small = x < (aux ? 128 : 256);
    a.u32[i] = is_too_small ? UINT32_MAX : (aux ? fixed_root(x) : fixed_reciprocal(x)) << 23;
  }
  return a;
}

IrValue a64_convert_fixed(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux, FloatEnv *env) {
  const IrTypeInfo *type = &ir_types[aux & FIXED_TYPE_MASK];
  bool to_float = aux & FIXED_TO_FLOAT;
  unsigned sign = aux & FIXED_IS_SIGNED ? IR_SIGNED : 0;
  unsigned bits = aux >> FIXED_BITS_SHIFT;
  int scale = (int)b.u32[0];
  SoftFloat f = soft_float(type->lane_bits, to_float ? ROUND_DYNAMIC : ROUND_TO_ZERO, env);
  IrValue result = {0};
  for (unsigned i = 0; i < type->lanes; i++) {
    uint64_t lane = lane_get(&a, to_float ? bits : type->lane_bits, i);
    lane = (uint64_t)(to_float ? soft_from_integer(f, lane, -scale, bits, sign)
                               : soft_to_integer(f, lane, scale, bits, sign));
    lane_set(&result, to_float ? type->lane_bits : bits, i, lane);
  }
  return result;
}

IrValue a64_compare_floats(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux, FloatEnv *env) {
  static const uint8_t nzcv[] = {
      [IR_FLOAT_LESS] = 8, [IR_FLOAT_EQUAL] = 6, [IR_FLOAT_GREATER] = 2, [IR_FLOAT_UNORDERED] = 3};
  unsigned bits = aux >> 8;
  SoftFloat f = soft_float(bits, ROUND_DYNAMIC, env);
  return value_of(nzcv[soft_compare(f, lane_get(&a, bits, 0), lane_get(&b, bits, 0), aux)]);
}
