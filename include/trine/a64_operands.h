// How each kind of AArch64 operand becomes bits, for the typed emitters and the text assembler
// alike. Programs include <trine/a64.h>, and need only the two enums and the macro that come first
// here.
//
// Each function returns its operand's bits in place, or one of the MISFIT values, which lie above
// the instruction. So an emitter ors them all together and checks once.
#ifndef TRINE_A64_OPERANDS_H
#define TRINE_A64_OPERANDS_H

#include "common.h"

#define TRINE_A64_INLINE static inline __attribute__((always_inline))

// Shifts and extensions.
typedef enum TrineA64Modifier {
  TRINE_A64_LSL = 1,
  TRINE_A64_LSR,
  TRINE_A64_ASR,
  TRINE_A64_ROR,
  TRINE_A64_MSL,
  TRINE_A64_UXTB,
  TRINE_A64_UXTH,
  TRINE_A64_UXTW,
  TRINE_A64_UXTX,
  TRINE_A64_SXTB,
  TRINE_A64_SXTH,
  TRINE_A64_SXTW,
  TRINE_A64_SXTX
} TrineA64Modifier;

typedef enum TrineA64Condition {
  TRINE_A64_EQ,
  TRINE_A64_NE,
  TRINE_A64_CS,
  TRINE_A64_CC,
  TRINE_A64_MI,
  TRINE_A64_PL,
  TRINE_A64_VS,
  TRINE_A64_VC,
  TRINE_A64_HI,
  TRINE_A64_LS,
  TRINE_A64_GE,
  TRINE_A64_LT,
  TRINE_A64_GT,
  TRINE_A64_LE,
  TRINE_A64_AL,
  TRINE_A64_NV,
  TRINE_A64_HS = TRINE_A64_CS,
  TRINE_A64_LO = TRINE_A64_CC
} TrineA64Condition;

// A system register. With an op0 of 0, an operation of at, dc, ic or tlbi, or a field for msr.
#define TRINE_A64_SYSTEM(op0, op1, crn, crm, op2) \
  ((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

enum { TRINE_A64_NUMBER_OF_ZR = 31, TRINE_A64_NUMBER_OF_SP = 32 };

// A `size` below is the logarithm of a register's, an element's or an access's bytes.
enum {
  TRINE_A64_LOG2_B = 0,
  TRINE_A64_LOG2_H = 1,
  TRINE_A64_LOG2_S = 2,
  TRINE_A64_LOG2_W = 2,
  TRINE_A64_LOG2_4B = 2,
  TRINE_A64_LOG2_D = 3,
  TRINE_A64_LOG2_X = 3,
  TRINE_A64_LOG2_Q = 4
};

#define TRINE_A64_MISFIT (UINT64_C(1) << 32)
#define TRINE_A64_MISFIT_REGISTER (TRINE_A64_MISFIT << 1)
#define TRINE_A64_MISFIT_MODIFIER (TRINE_A64_MISFIT << 2)
#define TRINE_A64_MISFIT_OFFSET (TRINE_A64_MISFIT << 3)
#define TRINE_A64_MISFIT_LANE (TRINE_A64_MISFIT << 4)

TRINE_A64_INLINE uint64_t trine_a64_field(uint64_t value, uint64_t limit, unsigned at,
                                          uint64_t misfit) {
  return __builtin_expect(value < limit, 1) ? value << at : misfit;
}

// A signed number of `width` bits, after dividing by 1 << size.
TRINE_A64_INLINE uint64_t trine_a64_signed_field(int64_t value, unsigned size, unsigned width,
                                                 unsigned at) {
  uint64_t half = UINT64_C(1) << (width - 1 + size);
  if (((uint64_t)value + half) & ~(2 * half - (UINT64_C(1) << size)))
    return TRINE_A64_MISFIT_OFFSET;
  return ((uint64_t)value & (2 * half - 1)) >> size << at;
}

// Registers --------------------------------------------------------------------------------------

TRINE_A64_INLINE uint64_t trine_a64_pack_register(unsigned number, unsigned at) {
  return trine_a64_field(number, 32, at, TRINE_A64_MISFIT_REGISTER);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_general_or_sp(unsigned number, unsigned at) {
  return number == TRINE_A64_NUMBER_OF_SP
             ? UINT64_C(31) << at
             : trine_a64_field(number, TRINE_A64_NUMBER_OF_ZR, at, TRINE_A64_MISFIT_REGISTER);
}

// One register as both Rn and Rm.
TRINE_A64_INLINE uint64_t trine_a64_pack_twice(unsigned number) {
  return trine_a64_pack_register(number, 5) | trine_a64_pack_register(number, 16);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_even(unsigned number, unsigned at) {
  return number % 2 ? TRINE_A64_MISFIT_REGISTER : trine_a64_pack_register(number, at);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_shifted(unsigned number, unsigned shift, unsigned amount,
                                                 unsigned size, bool may_rotate) {
  return trine_a64_pack_register(number, 16) |
         trine_a64_field(shift - TRINE_A64_LSL, 3U + may_rotate, 22, TRINE_A64_MISFIT_MODIFIER) |
         trine_a64_field(amount, 8U << size, 10, TRINE_A64_MISFIT_MODIFIER);
}

// `lsl` means the extension that leaves the register as it is.
TRINE_A64_INLINE uint64_t trine_a64_pack_extended(unsigned number, unsigned extension,
                                                  unsigned amount, unsigned size, bool into_wider) {
  unsigned option = extension == TRINE_A64_LSL && !into_wider ? size : extension - TRINE_A64_UXTB;
  bool takes_64_bits = (option & 3) == 3;
  if (size == TRINE_A64_LOG2_X ? !takes_64_bits : into_wider && takes_64_bits)
    return TRINE_A64_MISFIT_MODIFIER;
  return trine_a64_pack_register(number, 16) |
         trine_a64_field(option, 8, 13, TRINE_A64_MISFIT_MODIFIER) |
         trine_a64_field(amount, 5, 10, TRINE_A64_MISFIT_MODIFIER);
}

// `lane_at` is where the lane of a byte would start.
TRINE_A64_INLINE uint64_t trine_a64_pack_lane(unsigned number, unsigned lane, unsigned at,
                                              unsigned lane_at, unsigned size) {
  return trine_a64_pack_register(number, at) |
         trine_a64_field(lane, 16U >> size, lane_at + size, TRINE_A64_MISFIT_LANE);
}

// The lane that every element is multiplied by. Halfwords take their third bit from the register.
TRINE_A64_INLINE uint64_t trine_a64_pack_element(unsigned number, unsigned lane, unsigned size) {
  if (lane >= 16U >> size)
    return TRINE_A64_MISFIT_LANE;
  unsigned hlm = lane << size >> 1;
  return trine_a64_field(number, size == TRINE_A64_LOG2_H ? 16 : 32, 16,
                         TRINE_A64_MISFIT_REGISTER) |
         (hlm >> 2) << 11 | (hlm & 3) << 20;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_lane_list(unsigned first, unsigned lane, unsigned size) {
  if (lane >= 16U >> size)
    return TRINE_A64_MISFIT_LANE;
  unsigned byte = lane << size;
  return trine_a64_pack_register(first, 0) | (byte >> 3) << 30 | (byte & 7) << 10;
}

// Immediates -------------------------------------------------------------------------------------

TRINE_A64_INLINE uint64_t trine_a64_pack_unsigned(int64_t value, unsigned at, unsigned width) {
  return trine_a64_field((uint64_t)value, UINT64_C(1) << width, at, TRINE_A64_MISFIT);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_shifted_addend(int64_t value) {
  return 1U << 22 | trine_a64_pack_unsigned(value, 10, 12);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_addend(int64_t value) {
  return value >= 4096 && value % 4096 == 0 ? trine_a64_pack_shifted_addend(value / 4096)
                                            : trine_a64_pack_unsigned(value, 10, 12);
}

TRINE_A64_INLINE uint64_t trine_a64_rotate_right(uint64_t value, unsigned amount) {
  return value >> (amount & 63) | value << (-amount & 63);
}

// A value for a W register may be written as a negative number.
TRINE_A64_INLINE bool trine_a64_fits_register(uint64_t value, unsigned size) {
  return size == TRINE_A64_LOG2_X || value >> 32 == 0 || value >> 32 == UINT32_MAX;
}

// A logical immediate: a rotated run of ones, repeated with a period that is a power of two.
static inline uint64_t trine_a64_pack_bitmask(uint64_t value, unsigned size) {
  if (!trine_a64_fits_register(value, size))
    return TRINE_A64_MISFIT;
  if (size == TRINE_A64_LOG2_W)
    value = value << 32 | (uint32_t)value;
  if (value == 0 || value == UINT64_MAX)
    return TRINE_A64_MISFIT;
  uint64_t without_low_ones = value & (value + 1);
  unsigned start = without_low_ones ? (unsigned)__builtin_ctzll(without_low_ones) : 0;
  uint64_t upright = trine_a64_rotate_right(value, start);
  unsigned ones = (unsigned)__builtin_ctzll(~upright);
  unsigned period = ones + (unsigned)__builtin_clzll(upright);
  if (trine_a64_rotate_right(value, period) != value)
    return TRINE_A64_MISFIT;
  return (period >> 6) << 22 | (-start & (period - 1)) << 16 |
         ((-2 * period | (ones - 1)) & 63) << 10;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_halfword(int64_t value, unsigned shift, unsigned size) {
  if (shift % 16)
    return TRINE_A64_MISFIT_MODIFIER;
  return trine_a64_pack_unsigned(value, 5, 16) |
         trine_a64_field(shift / 16, 1U << size >> 1, 21, TRINE_A64_MISFIT_MODIFIER);
}

// The halfword and shift with which `movz` makes the value.
TRINE_A64_INLINE uint64_t trine_a64_pack_moved_halfword(uint64_t value, unsigned size) {
  if (!trine_a64_fits_register(value, size))
    return TRINE_A64_MISFIT;
  if (size == TRINE_A64_LOG2_W)
    value = (uint32_t)value;
  unsigned shift = value ? (unsigned)__builtin_ctzll(value) & 48 : 0;
  return trine_a64_pack_halfword((int64_t)(value >> shift), shift, size);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_bit_number(int64_t value, unsigned at, unsigned size) {
  return trine_a64_pack_unsigned(value, at, size + 3);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_insert_position(int64_t lsb, unsigned size) {
  uint64_t bits = 8U << size;
  return (uint64_t)lsb < bits ? ((bits - (uint64_t)lsb) & (bits - 1)) << 16 : TRINE_A64_MISFIT;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_field_width(int64_t lsb, int64_t width, unsigned size,
                                                     bool extracts) {
  uint64_t last = (uint64_t)width - 1;
  if ((uint64_t)lsb >= 8U << size || last >= (8U << size) - (uint64_t)lsb)
    return TRINE_A64_MISFIT;
  return (last + (extracts ? (uint64_t)lsb : 0)) << 10;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_lsl_amount(int64_t amount, unsigned size) {
  return trine_a64_pack_insert_position(amount, size) | (~(uint64_t)amount & ((8U << size) - 1))
                                                            << 10;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_tested_bit(int64_t bit, unsigned size) {
  return (uint64_t)bit < 8U << size ? (uint64_t)bit >> 5 << 31 | ((uint64_t)bit & 31) << 19
                                    : TRINE_A64_MISFIT;
}

// From 1 to the element's bits. Also a count of fraction bits.
TRINE_A64_INLINE uint64_t trine_a64_pack_right_shift(int64_t amount, unsigned at, unsigned size) {
  return trine_a64_field((8U << size) - (uint64_t)amount, 8U << size, at, TRINE_A64_MISFIT);
}

TRINE_A64_INLINE uint64_t trine_a64_split_byte(uint64_t byte) {
  return (byte >> 5 & 7) << 16 | (byte & 31) << 5;
}

// A negative number stands for its low byte.
TRINE_A64_INLINE uint64_t trine_a64_pack_shifted_byte(int64_t value, unsigned shift,
                                                      unsigned size) {
  if (value < -128 || value > 255)
    return TRINE_A64_MISFIT;
  return trine_a64_split_byte((uint64_t)value) |
         trine_a64_field(shift % 8 ? 4 : shift / 8, 1U << size, 13, TRINE_A64_MISFIT_MODIFIER);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_byte_with_ones(int64_t value, unsigned shift) {
  if (shift != 8 && shift != 16)
    return TRINE_A64_MISFIT_MODIFIER;
  return trine_a64_pack_shifted_byte(value, 0, 0) | (shift / 16) << 12;
}

// Each byte is 0 or 0xff.
TRINE_A64_INLINE uint64_t trine_a64_pack_byte_mask(uint64_t value) {
  uint64_t low_bits = value & UINT64_C(0x0101010101010101);
  return low_bits * 0xff == value
             ? trine_a64_split_byte(low_bits * UINT64_C(0x0102040810204080) >> 56)
             : TRINE_A64_MISFIT;
}

// Plus or minus 16..31 sixteenths, times 2 to the power of -3..4.
TRINE_A64_INLINE uint64_t trine_a64_pack_float(double value, bool for_vector) {
  uint64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  if (bits << 16 || (bits >> 52 & 0x7ff) - 1020 >= 8)
    return TRINE_A64_MISFIT;
  uint64_t byte = bits >> 63 << 7 | (bits >> 48 & 0x7f);
  return for_vector ? trine_a64_split_byte(byte) : byte << 13;
}

TRINE_A64_INLINE uint64_t trine_a64_pack_inverted_condition(unsigned condition) {
  return trine_a64_field(condition ^ 1, TRINE_A64_AL, 12, TRINE_A64_MISFIT);
}

// Its op0 is 2 or 3.
TRINE_A64_INLINE uint64_t trine_a64_pack_system_register(unsigned encoding) {
  return trine_a64_field(encoding ^ 0x8000, 0x8000, 5, TRINE_A64_MISFIT);
}

// Addresses --------------------------------------------------------------------------------------

TRINE_A64_INLINE uint64_t trine_a64_pack_scaled(unsigned base, int64_t offset, unsigned size) {
  return trine_a64_pack_general_or_sp(base, 5) |
         trine_a64_field(trine_a64_rotate_right((uint64_t)offset, size), 4096, 10,
                         TRINE_A64_MISFIT_OFFSET);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_unscaled(unsigned base, int64_t offset) {
  return trine_a64_pack_general_or_sp(base, 5) | trine_a64_signed_field(offset, 0, 9, 12);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_paired(unsigned base, int64_t offset, unsigned size) {
  return trine_a64_pack_general_or_sp(base, 5) | trine_a64_signed_field(offset, size, 7, 15);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_authenticated(unsigned base, int64_t offset) {
  uint64_t field = trine_a64_signed_field(offset, 3, 10, 12);
  uint64_t sign = field & 1U << 21;
  return trine_a64_pack_general_or_sp(base, 5) | (field + sign);  // The sign is at bit 22.
}

#define TRINE_A64_INDEX_IS_SCALED (1U << 12)

// The amount is 0 or the size.
TRINE_A64_INLINE uint64_t trine_a64_pack_indexed(unsigned base, unsigned index, unsigned extension,
                                                 unsigned amount, unsigned size, bool index_is_x) {
  bool is_signed = extension == (index_is_x ? TRINE_A64_SXTX : TRINE_A64_SXTW);
  bool is_unsigned = extension == (index_is_x ? TRINE_A64_LSL : TRINE_A64_UXTW);
  if (!(is_signed || is_unsigned) || (amount != 0 && amount != size))
    return TRINE_A64_MISFIT_MODIFIER;
  return trine_a64_pack_general_or_sp(base, 5) | trine_a64_pack_register(index, 16) |
         (unsigned)is_signed << 15 | (amount ? TRINE_A64_INDEX_IS_SCALED : 0);
}

TRINE_A64_INLINE uint64_t trine_a64_pack_post_indexed(unsigned base, unsigned step) {
  return trine_a64_pack_general_or_sp(base, 5) |
         trine_a64_field(step, TRINE_A64_NUMBER_OF_ZR, 16, TRINE_A64_MISFIT_REGISTER);
}

// The distance of `adr`, or with a size of 12, of `adrp`.
TRINE_A64_INLINE uint64_t trine_a64_pack_byte_target(int64_t distance, unsigned size) {
  uint64_t field = trine_a64_signed_field(distance, size, 21, 0);
  return field >= TRINE_A64_MISFIT ? field : (field & 3) << 29 | field >> 2 << 5;
}

#endif
