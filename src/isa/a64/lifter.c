// Decodes an instruction, hands it to its family's lifter, and gives that access to the operands.

#include "isa/a64/lifter.h"

IrRef a64_get_general(Lifter *l, unsigned reg) {
  return reg == A64_ZR ? ir_const(l->ir, 0) : ir_get(l->ir, reg == A64_SP ? A64_VAR_SP : reg);
}

void a64_set_general(Lifter *l, unsigned reg, IrRef value) {
  if (reg != A64_ZR)
    ir_set(l->ir, reg == A64_SP ? A64_VAR_SP : reg, value);
}

IrRef a64_modify(Lifter *l, IrType type, IrRef value, const A64Operand *operand) {
  static const uint8_t shifts[] = {IR_SHL, IR_SHR, IR_SAR, IR_ROR};
  IrOp shift = IR_SHL;
  if (operand->modifier >= A64_UXTB) {
    unsigned bits = 8U << (operand->modifier - A64_UXTB) % 4;
    value = ir_extend(l->ir, value, bits, operand->modifier >= A64_SXTB);
  } else if (operand->modifier != A64_NO_MODIFIER) {
    shift = shifts[(operand->modifier - A64_LSL) % COUNT_OF(shifts)];
  }
  return operand->amount ? ir_binary_const(l->ir, shift, type, value, operand->amount) : value;
}

IrRef a64_read_general(Lifter *l, unsigned position) {
  const A64Operand *operand = &l->operands[position];
  if (operand->type == A64_OPERAND_IMMEDIATE)
    return ir_const(l->ir, (uint64_t)operand->value << operand->amount);
  return a64_modify(l, general_type(l->shape), a64_get_general(l, operand->reg), operand);
}

void a64_write_general(Lifter *l, unsigned position, IrRef value) {
  const A64Operand *operand = &l->operands[position];
  if (operand->shape == A64_SHAPE_W)
    value = ir_extend(l->ir, value, 32, false);
  a64_set_general(l, operand->reg, value);
}

// The architecture's last condition, "never", holds too.
IrRef a64_read_condition(Lifter *l, unsigned position) {
  return ir_condition(l->ir, (IrCondition)min_u64(l->operands[position].value, IR_IF_ALWAYS));
}

IrRef a64_shuffle(Lifter *l, IrRef a, IrRef b, unsigned size_log2, unsigned count,
                  const uint8_t *lanes) {
  IrValue picks;
  for (unsigned i = 0; i < 16; i++)
    picks.u8[i] = lanes[(i >> size_log2) & (count - 1)] << size_log2 | (i & low_mask(size_log2));
  return ir_op(l->ir, IR_SHUFFLE, IR_I8X16, 0, a, b, ir_vector_const(l->ir, picks));
}

IrRef a64_pick(Lifter *l, IrRef a, IrRef b, unsigned size_log2, unsigned count, unsigned first,
               unsigned step) {
  uint8_t lanes[16] = {0};
  for (unsigned i = 0; i < count; i++)
    lanes[i] = first + i * step;
  return a64_shuffle(l, a, b, size_log2, count, lanes);
}

IrRef a64_unzip(Lifter *l, A64Shape shape, IrRef a, IrRef b, unsigned parity) {
  unsigned count = a64_lane_count(shape);
  unsigned size_log2 = a64_element_log2(shape);
  uint8_t lanes[16] = {0};
  for (unsigned i = 0; i < count; i++)
    lanes[i] = (2 * i + parity) % count + (2 * i < count ? 0 : 16 >> size_log2);
  return a64_shuffle(l, a, b, size_log2, count, lanes);
}

IrRef a64_blend(Lifter *l, IrRef mask, IrRef yes, IrRef no) {
  IrRef differences = ir_binary(l->ir, IR_XOR, IR_I64X2, yes, no);
  return ir_binary(l->ir, IR_XOR, IR_I64X2, ir_binary(l->ir, IR_AND, IR_I64X2, differences, mask),
                   no);
}

// Spare lanes repeat the real ones, so floats raise nothing more there.
IrRef a64_combine_pairs(Lifter *l, IrOp op, IrType type, unsigned aux) {
  A64Shape shape = l->operands[1].shape;
  IrRef value = get_vector(l, 1);
  if (l->operand_count == 3) {
    IrRef evens = a64_unzip(l, shape, value, get_vector(l, 2), 0);
    return ir_op(l->ir, op, type, aux, evens, a64_unzip(l, shape, value, get_vector(l, 2), 1), 0);
  }
  for (unsigned count = a64_lane_count(shape) / 2; count > 0; count /= 2) {
    IrRef evens = a64_pick(l, value, value, a64_element_log2(shape), count, 0, 2);
    IrRef odds = a64_pick(l, value, value, a64_element_log2(shape), count, 1, 2);
    value = ir_op(l->ir, op, type, aux, evens, odds, 0);
  }
  return value;
}

IrRef a64_read_vector(Lifter *l, unsigned position) {
  const A64Operand *operand = &l->operands[position];
  if (operand->type == A64_OPERAND_IMMEDIATE || operand->type == A64_OPERAND_FLOAT) {
    uint64_t filling = operand->modifier == A64_MSL ? low_mask(operand->amount) : 0;
    return ir_lane_const(l->ir, lanes_type(l->shape),
                         (uint64_t)operand->value << operand->amount | filling);
  }
  IrRef value = get_vector(l, position);
  if (operand->type != A64_OPERAND_LANE)
    return value;
  unsigned size_log2 = bit_length(a64_shape_bytes(operand->shape)) - 1;
  return a64_pick(l, value, value, size_log2, 1, operand->lane, 0);
}

IrRef a64_read_narrow(Lifter *l, unsigned position) {
  IrRef value = a64_read_vector(l, position);
  bool is_upper = a64_shape_bytes(l->operands[position].shape) == 16;
  return is_upper ? a64_pick(l, value, value, 3, 1, 1, 0) : value;
}

IrRef a64_keep_low(Lifter *l, IrRef value, unsigned bytes) {
  return bytes >= 16 ? value : ir_op(l->ir, IR_KEEP_LOW, IR_I64X2, bytes, value, 0, 0);
}

void a64_write_vector(Lifter *l, IrRef value) {
  ir_set(l->ir, vector_var(l->operands[0].reg), a64_keep_low(l, value, a64_shape_bytes(l->shape)));
}

void a64_write_narrow(Lifter *l, IrRef value) {
  if (a64_shape_bytes(l->shape) == 16)
    value = a64_pick(l, get_vector(l, 0), value, 3, 2, 0, 2);
  a64_write_vector(l, value);
}

static void lift_family(Lifter *l, A64Family family) {
  switch (family) {
    case A64_FAMILY_ADD_SUB:
      a64_lift_add_sub(l);
      break;
    case A64_FAMILY_LOGICAL:
      a64_lift_logical(l);
      break;
    case A64_FAMILY_MOVE_WIDE:
      a64_lift_move_wide(l);
      break;
    case A64_FAMILY_PC_RELATIVE:
      a64_lift_pc_relative(l);
      break;
    case A64_FAMILY_BITFIELD:
      a64_lift_bitfield(l);
      break;
    case A64_FAMILY_CONDITIONAL:
      a64_lift_conditional(l);
      break;
    case A64_FAMILY_MULTIPLY:
      a64_lift_multiply(l);
      break;
    case A64_FAMILY_TWO_SOURCE:
      a64_lift_two_source(l);
      break;
    case A64_FAMILY_ONE_SOURCE:
      a64_lift_one_source(l);
      break;
    case A64_FAMILY_BRANCH:
      a64_lift_branch(l);
      break;
    case A64_FAMILY_SYSTEM:
      a64_lift_system(l);
      break;
    case A64_FAMILY_POINTER_AUTH:
      a64_lift_pointer_auth(l);
      break;
    case A64_FAMILY_LOAD_STORE:
      a64_lift_load_store(l);
      break;
    case A64_FAMILY_PAIR:
      a64_lift_pair(l);
      break;
    case A64_FAMILY_EXCLUSIVE:
      a64_lift_exclusive(l);
      break;
    case A64_FAMILY_ATOMIC:
      a64_lift_atomic(l);
      break;
    case A64_FAMILY_STRUCTURE:
      a64_lift_structure(l);
      break;
    case A64_FAMILY_FLOAT_MOVE:
      a64_lift_float_move(l);
      break;
    case A64_FAMILY_FLOAT_ARITHMETIC:
      a64_lift_float_arithmetic(l);
      break;
    case A64_FAMILY_FLOAT_PAIRWISE:
      a64_lift_float_pairwise(l);
      break;
    case A64_FAMILY_FLOAT_COMPARE:
      a64_lift_float_compare(l);
      break;
    case A64_FAMILY_FLOAT_CONVERT:
      a64_lift_float_convert(l);
      break;
    case A64_FAMILY_SIMD_SAME:
      a64_lift_simd_same(l);
      break;
    case A64_FAMILY_SIMD_IMMEDIATE:
      a64_lift_simd_immediate(l);
      break;
    case A64_FAMILY_SIMD_SHIFT:
      a64_lift_simd_shift(l);
      break;
    case A64_FAMILY_SIMD_WIDEN:
      a64_lift_simd_widen(l);
      break;
    case A64_FAMILY_SIMD_REDUCE:
      a64_lift_simd_reduce(l);
      break;
    case A64_FAMILY_SIMD_PERMUTE:
      a64_lift_simd_permute(l);
      break;
    case A64_FAMILY_CRYPTO:
      a64_lift_crypto(l);
      break;
    default:
      lift_illegal(l);
  }
}

unsigned a64_lift(IrBuilder *ir, const IsaCode *code) {
  if (code->size < 4)
    return 0;
  uint32_t word = (uint32_t)load_le(code->bytes, 4);
  A64Insn insn;
  if (!a64_decode(word, &insn)) {
    ir_fault(ir, FAULT_ILLEGAL_INSTRUCTION, word);
    return 4;
  }
  Lifter lifter = {ir,         code->pc,           word,          insn.op,
                   insn.shape, insn.operand_count, insn.operands, code->float_modes};
  lift_family(&lifter, insn.family);
  return 4;
}
