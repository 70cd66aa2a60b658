// Integer arithmetic at any width, for general values and for each lane of a vector.
//
// It is inline so that a caller who knows the operation and the width gets just that code.
#pragma once

#include "ir/ir.h"

#define INTEGER_INLINE static inline __attribute__((always_inline))

// In all of these, a and b are zero above `bits`.
INTEGER_INLINE bool integer_compare(IrCompare compare, unsigned bits, uint64_t a, uint64_t b) {
  bool is_opposite = compare & 1;
  switch (compare & ~1U) {
    case IR_EQ:
      return (a == b) != is_opposite;
    case IR_LT:
      return (sign_extend(a, bits) < sign_extend(b, bits)) != is_opposite;
    case IR_GT:
      return (sign_extend(a, bits) > sign_extend(b, bits)) != is_opposite;
    case IR_BELOW:
      return (a < b) != is_opposite;
    default:
      return (a > b) != is_opposite;
  }
}

INTEGER_INLINE __int128 integer_extend(uint64_t a, unsigned bits, bool is_signed) {
  return is_signed ? (__int128)sign_extend(a, bits) : (__int128)a;
}

// The nearest value that `bits` bits hold.
INTEGER_INLINE __int128 integer_clamp(__int128 value, unsigned bits, bool is_signed) {
  __int128 most = low_mask(bits - is_signed);
  __int128 least = is_signed ? -most - 1 : 0;
  return value > most ? most : value < least ? least : value;
}

INTEGER_INLINE uint64_t integer_divide(unsigned aux, unsigned bits, uint64_t a, uint64_t b) {
  if (b == 0)
    return aux & IR_BY_ZERO_IS_ONES ? UINT64_MAX : 0;
  if (!(aux & IR_SIGNED))
    return a / b;
  return b == low_mask(bits) ? -a : (uint64_t)(sign_extend(a, bits) / sign_extend(b, bits));
}

// The result may have bits set above `bits`.
INTEGER_INLINE uint64_t integer_operate(IrOp op, unsigned aux, unsigned bits, uint64_t a,
                                        uint64_t b) {
  bool is_signed = aux & IR_SIGNED;
  unsigned count = b & (bits - 1);
  switch (op) {
    case IR_ADD:
      return a + b;
    case IR_SUB:
      return a - b;
    case IR_MUL:
      return a * b;
    case IR_AND:
      return a & b;
    case IR_OR:
      return a | b;
    case IR_XOR:
      return a ^ b;
    case IR_AND_NOT:
      return a & ~b;
    case IR_MIN:
      return integer_compare(is_signed ? IR_LT : IR_BELOW, bits, a, b) ? a : b;
    case IR_MAX:
      return integer_compare(is_signed ? IR_LT : IR_BELOW, bits, a, b) ? b : a;
    case IR_CLZ:
      return bits - bit_length(a);
    case IR_POPCOUNT:
      return (uint64_t)__builtin_popcountll(a);
    case IR_COMPARE:
      return integer_compare((IrCompare)aux, bits, a, b);
    case IR_SHL:
      return a << count;
    case IR_SHR:
      return a >> count;
    case IR_SAR:
      return (uint64_t)(sign_extend(a, bits) >> count);
    case IR_ROR:
      return a >> count | a << (-count & (bits - 1));
    case IR_CTZ:
      return a ? (uint64_t)__builtin_ctzll(a) : bits;
    case IR_BYTE_SWAP:
      return __builtin_bswap64(a) >> (64 - bits);
    case IR_SIGN_EXTEND:
      return (uint64_t)sign_extend(a, aux);
    case IR_MUL_HIGH:
      return (uint64_t)((unsigned __int128)integer_extend(a, bits, is_signed) *
                            (unsigned __int128)integer_extend(b, bits, is_signed) >>
                        bits);
    case IR_DIV:
      return integer_divide(aux, bits, a, b);
    case IR_REM:
      return a - integer_divide(aux, bits, a, b) * b;
    case IR_ADD_SAT:
      return (uint64_t)integer_clamp(
          integer_extend(a, bits, is_signed) + integer_extend(b, bits, is_signed), bits, is_signed);
    case IR_SUB_SAT:
      return (uint64_t)integer_clamp(
          integer_extend(a, bits, is_signed) - integer_extend(b, bits, is_signed), bits, is_signed);
    default:
      return 0;
  }
}

// One of those operations as a general operation of `bits` bits, on any operands.
INTEGER_INLINE uint64_t ir_evaluate_integer(IrOp op, unsigned aux, unsigned bits, uint64_t a,
                                            uint64_t b) {
  uint64_t mask = low_mask(bits);
  return integer_operate(op, aux, bits, a & mask, b & mask) & mask;
}
