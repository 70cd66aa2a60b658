// AArch64's operations that the IR lacks, as C that both engines call.
#pragma once

#include "ir/ir.h"

#define UNUSED __attribute__((unused))

// helpers_integer.c

// Feeds the low aux bits of b to the checksum a.
IrHelper a64_crc32, a64_crc32c;

// aux is the lane's bits, with these above.
enum {
  SHIFT_BITS_MASK = 0xff,
  SHIFT_FROM_SIGNED = 1 << 8,
  SHIFT_TO_SIGNED = 1 << 9,
  SHIFT_ROUNDS = 1 << 10,
  SHIFT_SATURATES = 1 << 11,
  SHIFT_REPORTS = 1 << 12,  // Gives instead 1 in each lane that saturates.
};

// Shifts each lane of a left by the signed low byte of b's.
IrHelper a64_shift_lanes;
// Carry-less products of lanes of aux bits: their low halves, or whole, of the lower lanes.
IrHelper a64_polynomial_multiply, a64_polynomial_multiply_long;

// helpers_float.c: aux is the IrType.

IrHelper a64_multiply_extended, a64_reciprocal_step, a64_root_step;
IrHelper a64_reciprocal_estimate, a64_root_estimate, a64_reciprocal_exponent;
// The singles in c plus the products of the low four halves in a and b.
IrHelper a64_add_half_products;
// Of 32-bit fixed-point lanes: the reciprocal, or with aux 1, that of the square root.
IrHelper a64_unsigned_estimate;

enum {
  FIXED_TYPE_MASK = 0xf,
  FIXED_IS_SIGNED = 1 << 4,
  FIXED_TO_FLOAT = 1 << 5,
  FIXED_BITS_SHIFT = 8
};

// aux also has the direction and the integer's sign and bits. b says how many are its fraction.
IrHelper a64_convert_fixed;
// NZCV. aux is the float's bits times 256, plus IR_FLOAT_SIGNALING or 0.
IrHelper a64_compare_floats;

// helpers_crypto.c: a, b and c are the instruction's operands in order, and aux is its A64Op.

IrHelper a64_aes, a64_sha1, a64_sha256, a64_sha512;
