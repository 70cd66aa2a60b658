// Lifts Advanced SIMD's shifts.

#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

// `count` is from 1 to the lane's width.
static IrRef shift_right(Lifter *l, IrType type, unsigned sign, bool rounds, IrRef a,
                         unsigned count) {
  IrOp op = sign ? IR_SAR : IR_SHR;
  if (!rounds && count < ir_types[type].lane_bits)
    return ir_binary_const(l->ir, op, type, a, count);
  IrRef doubled = ir_binary_const(l->ir, op, type, a, count - 1);
  IrRef down = ir_binary_const(l->ir, op, type, doubled, 1);
  return rounds ? ir_binary(l->ir, IR_SUB, type, doubled, down) : down;
}

// By the counts in the lanes of the last operand.
static IrRef shift_by_lanes(Lifter *l, IrRef a, unsigned how) {
  how |= element_bits(l->shape) | (simd_sign(l) ? SHIFT_FROM_SIGNED | SHIFT_TO_SIGNED : 0);
  IrRef counts = a64_read_vector(l, 2);
  if (how & SHIFT_SATURATES)
    a64_note_saturation(
        l,
        ir_helper(l->ir, IR_HELPER, IR_I64X2, a64_shift_lanes, how | SHIFT_REPORTS, a, counts, 0),
        a64_shape_bytes(l->shape));
  return ir_helper(l->ir, IR_HELPER, IR_I64X2, a64_shift_lanes, how, a, counts, 0);
}

static IrRef shift_and_narrow(Lifter *l, IrRef a, unsigned count) {
  IrType wide = lanes_type(l->operands[1].shape);
  bool becomes_unsigned = l->op == A64_OP_SQSHRUN || l->op == A64_OP_SQRSHRUN;
  bool truncates = l->op == A64_OP_SHRN || l->op == A64_OP_RSHRN;
  unsigned sign = becomes_unsigned ? IR_SIGNED : truncates ? 0 : simd_sign(l);
  IrRef shifted = shift_right(l, wide, sign, word_bit(l, 11), a, count);
  return truncates ? a64_narrow(l, shifted, 0)
                   : a64_saturate_narrow(l, shifted, sign, simd_sign(l));
}

static IrRef shift_and_insert(Lifter *l, IrRef a, unsigned count) {
  IrType type = lanes_type(l->shape);
  IrRef both[] = {a, ir_lane_const(l->ir, type, UINT64_MAX)};
  for (unsigned i = 0; i < COUNT_OF(both); i++)
    both[i] = l->op == A64_OP_SLI ? ir_binary_const(l->ir, IR_SHL, type, both[i], count)
                                  : shift_right(l, type, 0, false, both[i], count);
  return a64_blend(l, both[1], both[0], get_vector(l, 0));
}

static IrRef shift(Lifter *l, IrRef a, unsigned count) {
  IrType type = lanes_type(l->shape);
  switch (l->op) {
    case A64_OP_SHL:
    case A64_OP_SHLL:
    case A64_OP_SSHLL:
    case A64_OP_USHLL:
      return ir_binary_const(l->ir, IR_SHL, type, a, count);
    case A64_OP_SSHR:
    case A64_OP_USHR:
    case A64_OP_SRSHR:
    case A64_OP_URSHR:
      return shift_right(l, type, simd_sign(l), word_bit(l, 13), a, count);
    case A64_OP_SSRA:
    case A64_OP_USRA:
    case A64_OP_SRSRA:
    case A64_OP_URSRA:
      a = shift_right(l, type, simd_sign(l), word_bit(l, 13), a, count);
      return ir_binary(l->ir, IR_ADD, type, get_vector(l, 0), a);
    case A64_OP_SLI:
    case A64_OP_SRI:
      return shift_and_insert(l, a, count);
    case A64_OP_SSHL:
    case A64_OP_USHL:
      return shift_by_lanes(l, a, 0);
    case A64_OP_SRSHL:
    case A64_OP_URSHL:
      return shift_by_lanes(l, a, SHIFT_ROUNDS);
    case A64_OP_SQSHL:
    case A64_OP_UQSHL:
      return shift_by_lanes(l, a, SHIFT_SATURATES);
    case A64_OP_SQSHLU:
      return shift_by_lanes(l, a, SHIFT_SATURATES | SHIFT_FROM_SIGNED);
    default:
      return shift_by_lanes(l, a, SHIFT_SATURATES | SHIFT_ROUNDS);
  }
}

void a64_lift_simd_shift(Lifter *l) {
  unsigned count = (unsigned)l->operands[2].value;
  if (element_bits(l->shape) < element_bits(l->operands[1].shape))
    a64_write_narrow(l, shift_and_narrow(l, get_vector(l, 1), count));
  else
    a64_write_vector(l, shift(l, a64_read_widened(l, 1), count));
}
