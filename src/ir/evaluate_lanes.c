// Evaluates the pure operations on vectors.

#include "ir/evaluate.h"
#include "ir/evaluate_integer.h"
#include "ir/lanes.h"

static IrValue shuffle(IrValue a, IrValue b, IrValue picks) {
  uint8_t table[33] = {0};
  memcpy(table, &a, 16);
  memcpy(table + 16, &b, 16);
  uint64_t low = 0;
  uint64_t high = 0;
  for (unsigned at = 0; at < 64; at += 8) {
    low |= (uint64_t)table[min_u64(bit_field(picks.u64[0], at, 8), 32)] << at;
    high |= (uint64_t)table[min_u64(bit_field(picks.u64[1], at, 8), 32)] << at;
  }
  return (IrValue){{low, high}};
}

static IrValue splat(uint64_t content, unsigned bits) {
  uint64_t half = (content & low_mask(bits)) * (UINT64_MAX / low_mask(bits));
  return (IrValue){.u64 = {half, half}};
}

static uint64_t widen_half(uint64_t narrow, unsigned bits, bool is_signed) {
  uint64_t result = 0;
  for (unsigned at = 0; at < 64; at += bits) {
    uint64_t lane = bit_field(narrow, at / 2, bits / 2);
    result |= ((uint64_t)integer_extend(lane, bits / 2, is_signed) & low_mask(bits)) << at;
  }
  return result;
}

static IrValue widen(IrValue a, unsigned bits, bool is_signed) {
  return (IrValue){
      {widen_half(a.u64[0], bits, is_signed), widen_half(a.u64[0] >> 32, bits, is_signed)}};
}

// Lanes are taken from and put into whole words: in memory, a wide read would wait for narrow
// writes.
INTEGER_INLINE uint64_t in_half(IrOp op, unsigned aux, unsigned bits, uint64_t a, uint64_t b) {
  bool is_shift = op >= IR_SHL && op <= IR_ROR;
  uint64_t result = 0;
#pragma GCC unroll 4
  for (unsigned at = 0; at < 64; at += bits) {
    uint64_t lane = integer_operate(op, aux, bits, bit_field(a, at, bits),
                                    is_shift ? b : bit_field(b, at, bits));
    result |= ((op == IR_COMPARE ? -lane : lane) & low_mask(bits)) << at;
  }
  return result;
}

INTEGER_INLINE IrValue in_each_lane(IrOp op, unsigned aux, unsigned bits, IrValue a, IrValue b) {
  bool is_shift = op >= IR_SHL && op <= IR_ROR;
  return (IrValue){{in_half(op, aux, bits, a.u64[0], b.u64[0]),
                    in_half(op, aux, bits, a.u64[1], b.u64[!is_shift])}};
}

// With both the operation and the width as constants, a lane takes a few instructions.
INTEGER_INLINE IrValue at_width(IrOp op, unsigned aux, unsigned bits, IrValue a, IrValue b) {
  switch (bits) {
    case 8:
      return in_each_lane(op, aux, 8, a, b);
    case 16:
      return in_each_lane(op, aux, 16, a, b);
    case 32:
      return in_each_lane(op, aux, 32, a, b);
    default:
      return in_each_lane(op, aux, 64, a, b);
  }
}

static IrValue rare_arithmetic(const IrInsn *insn, unsigned bits, IrValue a, IrValue b) {
  return in_each_lane(insn->op, insn->aux, bits, a, b);
}

static IrValue arithmetic(const IrInsn *insn, unsigned bits, IrValue a, IrValue b) {
  switch (insn->op) {
#define IN_LANES(op) \
  case op:           \
    return at_width(op, insn->aux, bits, a, b);
#define IN_BITS(op) \
  case op:          \
    return in_each_lane(op, 0, 64, a, b);
    IN_LANES(IR_ADD)
    IN_LANES(IR_SUB)
    IN_LANES(IR_MUL)
    IN_LANES(IR_SHL)
    IN_LANES(IR_SHR)
    IN_LANES(IR_SAR)
    IN_BITS(IR_AND)
    IN_BITS(IR_OR)
    IN_BITS(IR_XOR)
    IN_BITS(IR_AND_NOT)
    default:
      return rare_arithmetic(insn, bits, a, b);
  }
}

static IrValue whole_vector(const IrInsn *insn, unsigned bits, IrValue a, IrValue b, IrValue c) {
  switch (insn->op) {
    case IR_SPLAT:
      return splat(a.u64[0], bits);
    case IR_EXTRACT:
      return value_of(lane_get(&a, bits, insn->aux));
    case IR_INSERT:
      lane_set(&a, bits, insn->aux, b.u64[0]);
      return a;
    case IR_SHUFFLE:
      return shuffle(a, b, c);
    case IR_WIDEN:
      return widen(a, bits, insn->aux & IR_SIGNED);
    default:
      return arithmetic(insn, bits, a, b);
  }
}

IrValue ir_evaluate_lanes(const IrInsn *insn, IrValue a, IrValue b, IrValue c) {
  const IrTypeInfo *type = &ir_types[insn->type];
  IrValue result = whole_vector(insn, type->lane_bits, a, b, c);
  return type->lanes > 1 ? result : value_of(result.u64[0] & low_mask(type->lane_bits));
}
