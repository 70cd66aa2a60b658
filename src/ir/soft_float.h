// IEEE 754 arithmetic on binary16, 32, 64 and 128, in integers, so the same on every host.
//
// Floats are passed as their bits. Where the standard leaves a choice, this makes Arm's: a
// signalling NaN wins over a quiet one, then the first operand over the second, and the default
// NaN is positive.
#pragma once

#include "ir/ir.h"

typedef unsigned __int128 Bits128;

// What an operation works in, and where its flags go.
typedef struct {
  FloatEnv *env;
  uint8_t exponent_bits;
  uint8_t fraction_bits;
  uint8_t rounding;  // A Rounding other than ROUND_DYNAMIC.
  uint8_t modes;     // FloatMode bits.
} SoftFloat;

// `bits` is 16, 32, 64 or 128.
static inline SoftFloat soft_float(unsigned bits, Rounding rounding, FloatEnv *env) {
  unsigned exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : bits == 64 ? 11 : 15;
  unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : bits == 64 ? 52 : 112;
  return (SoftFloat){env, exponent_bits, fraction_bits,
                     rounding == ROUND_DYNAMIC ? env->rounding : rounding,
                     env->modes & ~FLOAT_ALTERNATIVE_HALF};
}

Bits128 soft_add(SoftFloat f, Bits128 a, Bits128 b);
Bits128 soft_subtract(SoftFloat f, Bits128 a, Bits128 b);
Bits128 soft_multiply(SoftFloat f, Bits128 a, Bits128 b);
Bits128 soft_divide(SoftFloat f, Bits128 a, Bits128 b);
// These two are for at most 64 bits. The second is (a * b + c) * 2^scale, rounded once.
Bits128 soft_square_root(SoftFloat f, Bits128 a);
Bits128 soft_multiply_add(SoftFloat f, Bits128 a, Bits128 b, Bits128 c, int scale);

// Gives the one outcome that holds. Of `how`, only IR_FLOAT_SIGNALING and IR_FLOAT_SILENT count.
IrFloatCompare soft_compare(SoftFloat f, Bits128 a, Bits128 b, unsigned how);
Bits128 soft_min_or_max(SoftFloat f, Bits128 a, Bits128 b, IrNanRule rule, bool is_max);

Bits128 soft_round_to_whole(SoftFloat f, Bits128 a, bool raises_inexact);
// From a float of `from_bits` bits to f's format.
Bits128 soft_convert(SoftFloat f, unsigned from_bits, Bits128 a);
// a * 2^scale as an integer of up to 128 bits, saturated. `how` is IR_SIGNED and IR_NAN_IS_MAX.
Bits128 soft_to_integer(SoftFloat f, Bits128 a, int scale, unsigned bits, unsigned how);
// The integer in the low `bits` bits of a, times 2^scale.
Bits128 soft_from_integer(SoftFloat f, Bits128 a, int scale, unsigned bits, bool is_signed);

// The parts that operations are made of, for those that only one machine has.

typedef enum { SOFT_ZERO, SOFT_FINITE, SOFT_INFINITE, SOFT_QUIET_NAN, SOFT_SIGNALING_NAN } SoftKind;

enum { SOFT_POINT = 126 };

// A finite number is significand * 2^(exponent - SOFT_POINT), and unpacking puts its leading one
// at SOFT_POINT. A NaN's payload lies below that bit.
typedef struct {
  Bits128 significand;
  int exponent;
  uint8_t kind;  // SoftKind
  bool is_negative;
} SoftNumber;

static inline bool soft_is_nan(SoftNumber n) {
  return n.kind >= SOFT_QUIET_NAN;
}

static inline bool soft_is_zero_times_infinity(SoftNumber a, SoftNumber b) {
  return (a.kind == SOFT_ZERO && b.kind == SOFT_INFINITE) ||
         (a.kind == SOFT_INFINITE && b.kind == SOFT_ZERO);
}

static inline int soft_bias(SoftFloat f) {
  return (1 << (f.exponent_bits - 1)) - 1;
}

SoftNumber soft_unpack(SoftFloat f, Bits128 a);
// Rounds a number, or makes a NaN quiet, and raises what that calls for. The leading one may be
// anywhere. A caller that has dropped bits sets the lowest, which must lie two below those kept.
Bits128 soft_pack(SoftFloat f, SoftNumber n);
// The result of an invalid operation, and of one whose result is too large.
Bits128 soft_invalid(SoftFloat f);
Bits128 soft_overflow(SoftFloat f, bool is_negative);
