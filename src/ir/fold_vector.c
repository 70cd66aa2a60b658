// Folding rules for floats and vectors. See fold.h for what each must preserve.
//
// Nearly all of them see through moves: between the banks, into and out of lanes, and the
// clearing or boxing of bits that the user ignores.

#include "ir/fold.h"

// The operand whose low 8 bytes a shuffle leaves in place, or 0.
static IrRef low_half_source(const IrBuilder *ir, const IrInsn *insn) {
  IrValue picks;
  if (insn->op != IR_SHUFFLE || !ir_constant_value(ir, insn->c, &picks))
    return 0;
  return picks.u64[0] == 0x0706050403020100   ? insn->a
         : picks.u64[0] == 0x1716151413121110 ? insn->b
                                              : 0;
}

IrRef fold_low_bytes(const IrBuilder *ir, IrRef ref, unsigned bytes) {
  for (;;) {
    const IrInsn *insn = ir_at(ir, ref);
    IrRef source = bytes <= 8 ? low_half_source(ir, insn) : 0;
    bool keeps_them =
        (insn->op == IR_KEEP_LOW && insn->aux >= bytes) || (insn->op == IR_NAN_BOX && bytes <= 4);
    if (!keeps_them && !source)
      return ref;
    ref = source ? source : insn->a;
  }
}

static bool has_equal_halves(const IrBuilder *ir, IrRef ref, unsigned depth) {
  enum { DEEPEST = 4 };
  const IrInsn *insn = ir_at(ir, ref);
  IrValue value;
  if (ir_constant_value(ir, insn->op == IR_SHUFFLE ? insn->c : ref, &value))
    return value.u64[0] == value.u64[1];
  return depth < DEEPEST && insn->op >= IR_FADD && insn->op <= IR_FMA && insn->type == IR_F32X4 &&
         has_equal_halves(ir, insn->a, depth + 1) && has_equal_halves(ir, insn->b, depth + 1) &&
         has_equal_halves(ir, insn->c, depth + 1);
}

IrRef fold_doubling(const IrBuilder *ir, const IrInsn *shuffle) {
  IrRef source = low_half_source(ir, shuffle);
  if (!source || !has_equal_halves(ir, shuffle->c, 0))
    return 0;
  source = fold_low_bytes(ir, source, 8);
  return has_equal_halves(ir, source, 0) ? source : 0;
}

static IrRef keep_low(IrBuilder *ir, IrRef ref, unsigned bytes) {
  return bytes == 16 ? ref : ir_op(ir, IR_KEEP_LOW, IR_I64X2, bytes, ref, 0, 0);
}

static unsigned lane_bytes(IrType type) {
  return ir_types[type].lane_bits / 8U;
}

static IrRef fold_extract(IrBuilder *ir, IrInsn *insn) {
  unsigned size = lane_bytes(insn->type);
  insn->a = fold_low_bytes(ir, insn->a, (insn->aux + 1U) * size);
  IrInsn inner = *ir_at(ir, insn->a);
  bool same_lanes = lane_bytes(inner.type) == size;
  if ((inner.op == IR_FROM_GENERAL && insn->aux == 0 && lane_bytes(inner.type) >= size) ||
      (inner.op == IR_SPLAT && same_lanes))
    return ir_extend(ir, inner.a, size * 8, false);
  if (inner.op == IR_PAIR && size == 8)
    return insn->aux ? inner.b : inner.a;
  if (inner.op != IR_INSERT || !same_lanes)
    return 0;
  if (inner.aux == insn->aux)
    return ir_extend(ir, inner.b, size * 8, false);
  return ir_op(ir, IR_EXTRACT, insn->type, insn->aux, inner.a, 0, 0);
}

static IrRef fold_from_general(IrBuilder *ir, IrInsn *insn) {
  unsigned size = lane_bytes(insn->type);
  insn->a = fold_low_bits(ir, insn->a, size * 8);
  IrInsn inner = *ir_at(ir, insn->a);
  if (inner.op == IR_EXTRACT && inner.aux == 0 && lane_bytes(inner.type) >= size)
    return keep_low(ir, inner.a, size);
  return 0;
}

static IrRef fold_keep_low(IrBuilder *ir, IrInsn *insn) {
  if (ir_bits(ir, insn->a).width <= insn->aux * 8)
    return insn->a;
  insn->type = IR_I64X2;
  insn->a = fold_low_bytes(ir, insn->a, insn->aux);
  return ir_bits(ir, insn->a).width <= insn->aux * 8 ? insn->a : 0;
}

static void narrow_float_operands(const IrBuilder *ir, IrInsn *insn) {
  bool converts = insn->op == IR_FCONVERT || insn->op == IR_TO_INTEGER;
  IrType type = converts ? ir_source_type(insn) : insn->type;
  if (insn->op == IR_FROM_INTEGER || insn->op == IR_FLOAT_HELPER || !ir_is_scalar_float(type))
    return;
  insn->a = fold_low_bytes(ir, insn->a, lane_bytes(type));
  insn->b = fold_low_bytes(ir, insn->b, lane_bytes(type));
  insn->c = fold_low_bytes(ir, insn->c, lane_bytes(type));
}

IrRef fold_vector(IrBuilder *ir, IrInsn *insn) {
  unsigned size = ir_type_bytes(insn->type);
  switch (insn->op) {
    case IR_EXTRACT:
      return fold_extract(ir, insn);
    case IR_FROM_GENERAL:
      return fold_from_general(ir, insn);
    case IR_KEEP_LOW:
      return fold_keep_low(ir, insn);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
      return ir_bits(ir, insn->b).width == 0 ? keep_low(ir, insn->a, size) : 0;
    case IR_SHUFFLE:
      return fold_doubling(ir, insn);
    case IR_WIDEN:
      insn->a = fold_low_bytes(ir, insn->a, 8);
      return 0;
    case IR_NAN_BOX:
      insn->a = fold_low_bytes(ir, insn->a, 4);
      return 0;
    case IR_NAN_UNBOX:
      return ir_bits(ir, insn->a).is_boxed ? keep_low(ir, insn->a, 4) : 0;
    case IR_AND:
    case IR_OR:
      return insn->a == insn->b ? keep_low(ir, insn->a, size) : 0;
    case IR_SELECT:
      if (!ir_is_const(ir, insn->a))
        return 0;
      return keep_low(ir, ir_at(ir, insn->a)->imm ? insn->b : insn->c, size);
    default:
      if (ir_ops[insn->op].effect == IR_FLOAT)
        narrow_float_operands(ir, insn);
      return 0;
  }
}
