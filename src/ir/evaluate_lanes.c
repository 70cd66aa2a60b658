// Evaluates the pure operations on vectors.

#include "ir/evaluate.h"
#include "ir/evaluate_integer.h"
#include "ir/lanes.h"

static IrValue shuffle(IrValue a, IrValue b, IrValue picks) {
  uint8_t table[33] = {0};
  memcpy(table, &a, 16);
  memcpy(table + 16, &b, 16);
  IrValue result;
  for (unsigned i = 0; i < 16; i++)
    result.u8[i] = table[min_u64(picks.u8[i], 32)];
  return result;
}

static IrValue splat(uint64_t content, unsigned bits) {
  uint64_t half = (content & low_mask(bits)) * (UINT64_MAX / low_mask(bits));
  return (IrValue){.u64 = {half, half}};
}

static IrValue widen(IrValue a, unsigned bits, bool is_signed) {
  IrValue result = {0};
  for (unsigned i = 0; i < 128 / bits; i++)
    lane_set(&result, bits, i, integer_extend(lane_get(&a, bits / 2, i), bits / 2, is_signed));
  return result;
}

INTEGER_INLINE IrValue in_each_lane(IrOp op, unsigned aux, unsigned bits, IrValue a, IrValue b) {
  IrValue result = {0};
  for (unsigned i = 0; i < 128 / bits; i++) {
    uint64_t lane = integer_operate(op, aux, bits, lane_get(&a, bits, i), lane_get(&b, bits, i));
    lane_set(&result, bits, i, op == IR_COMPARE ? -lane : lane);
  }
  return result;
}

// With both the operation and the width as constants, the compiler can use the host's vectors.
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

static IrValue arithmetic(const IrInsn *insn, unsigned bits, IrValue a, IrValue b) {
  switch (insn->op) {
    case IR_ADD:
      return at_width(IR_ADD, 0, bits, a, b);
    case IR_SUB:
      return at_width(IR_SUB, 0, bits, a, b);
    case IR_MUL:
      return at_width(IR_MUL, 0, bits, a, b);
    case IR_COMPARE:
      return at_width(IR_COMPARE, insn->aux, bits, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_AND_NOT:
      bits = 64;
      break;
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
    case IR_ROR:
      b = splat(b.u64[0], bits);
      break;
    default:
      break;
  }
  return at_width(insn->op, insn->aux, bits, a, b);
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
