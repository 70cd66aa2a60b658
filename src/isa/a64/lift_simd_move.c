// Lifts the instructions that move lanes: within vectors, and to and from general registers.

#include "ir/soft_float.h"
#include "isa/a64/lifter.h"

static IrRef extract(Lifter *l, const A64Operand *from) {
  IrRef vector = ir_get(l->ir, vector_var(from->reg));
  unsigned lane = from->type == A64_OPERAND_LANE ? from->lane : 0;
  return ir_op(l->ir, IR_EXTRACT, lanes_type(from->shape), lane, vector, 0, 0);
}

static void lift_insert(Lifter *l) {
  const A64Operand *to = &l->operands[0];
  const A64Operand *from = &l->operands[1];
  IrRef vector = get_vector(l, 0);
  if (from->type == A64_OPERAND_GENERAL) {
    vector = ir_op(l->ir, IR_INSERT, lanes_type(to->shape), to->lane, vector,
                   a64_get_general(l, from->reg), 0);
  } else {
    unsigned count = 16 / a64_element_bytes(to->shape);
    uint8_t lanes[16] = {0};
    for (unsigned i = 0; i < count; i++)
      lanes[i] = i == to->lane ? count + from->lane : i;
    vector = a64_shuffle(l, vector, get_vector(l, 1), a64_element_log2(to->shape), count, lanes);
  }
  ir_set(l->ir, vector_var(to->reg), vector);
}

static IrRef float_immediate(Lifter *l) {
  SoftFloat f = soft_float(element_bits(l->shape), ROUND_TO_ZERO, &(FloatEnv){0});
  uint64_t bits = (uint64_t)soft_convert(f, 64, (uint64_t)l->operands[1].value);
  return ir_lane_const(l->ir, lanes_type(l->shape), bits);
}

void a64_lift_float_move(Lifter *l) {
  const A64Operand *from = &l->operands[1];
  if (l->operands[0].type == A64_OPERAND_GENERAL)
    a64_write_general(l, 0, extract(l, from));
  else if (l->operands[0].type == A64_OPERAND_LANE)
    lift_insert(l);
  else if (from->type == A64_OPERAND_GENERAL)
    a64_write_vector(l, ir_unary(l->ir, IR_FROM_GENERAL, float_element_type(l->shape),
                                 a64_get_general(l, from->reg)));
  else
    a64_write_vector(l, from->type == A64_OPERAND_FLOAT ? float_immediate(l) : get_vector(l, 1));
}

IrRef a64_look_up(Lifter *l, const IrRef *table, unsigned count, IrRef indexes) {
  IrRef zero = ir_lane_const(l->ir, IR_I8X16, 0);
  IrRef found =
      ir_op(l->ir, IR_SHUFFLE, IR_I8X16, 0, table[0], count > 1 ? table[1] : zero, indexes);
  if (count <= 2)
    return found;
  indexes = ir_binary_const(l->ir, IR_SUB, IR_I8X16, indexes, 32);
  IrRef more =
      ir_op(l->ir, IR_SHUFFLE, IR_I8X16, 0, table[2], count > 3 ? table[3] : zero, indexes);
  return ir_binary(l->ir, IR_OR, IR_I8X16, found, more);
}

static IrRef table_look_up(Lifter *l) {
  const A64Operand *list = &l->operands[1];
  IrRef table[4] = {0};
  for (unsigned i = 0; i < list->count; i++)
    table[i] = ir_get(l->ir, vector_var(list->reg + i));
  IrRef indexes = get_vector(l, 2);
  IrRef found = a64_look_up(l, table, list->count, indexes);
  if (l->op == A64_OP_TBL)
    return found;
  IrRef size = ir_lane_const(l->ir, IR_I8X16, 16 * list->count);
  IrRef is_outside = ir_compare(l->ir, IR_I8X16, IR_ABOVE_EQ, indexes, size);
  return a64_blend(l, is_outside, get_vector(l, 0), found);
}

// Where lane i of the result comes from, with the second source's numbered after the first's.
static unsigned source_lane(const Lifter *l, unsigned i) {
  unsigned count = a64_lane_count(l->shape);
  unsigned second = 16 / a64_element_bytes(l->shape);
  switch (l->op) {
    case A64_OP_ZIP1:
    case A64_OP_ZIP2:
      return (i + (l->op == A64_OP_ZIP2) * count) / 2 + i % 2 * second;
    case A64_OP_TRN1:
    case A64_OP_TRN2:
      return (i & ~1U) + (l->op == A64_OP_TRN2) + i % 2 * second;
    case A64_OP_EXT:
      i += (unsigned)l->operands[3].value;
      return i < count ? i : i - count + second;
    default: {
      unsigned group_bits = l->op == A64_OP_REV16 ? 16 : l->op == A64_OP_REV32 ? 32 : 64;
      return i ^ (group_bits / element_bits(l->shape) - 1);
    }
  }
}

static IrRef rearrange(Lifter *l) {
  IrRef a = get_vector(l, 1);
  IrRef b = l->operand_count > 2 ? get_vector(l, 2) : a;
  if (l->op == A64_OP_UZP1 || l->op == A64_OP_UZP2)
    return a64_unzip(l, l->shape, a, b, l->op == A64_OP_UZP2);
  uint8_t lanes[16] = {0};
  for (unsigned i = 0; i < a64_lane_count(l->shape); i++)
    lanes[i] = source_lane(l, i);
  return a64_shuffle(l, a, b, a64_element_log2(l->shape), a64_lane_count(l->shape), lanes);
}

void a64_lift_simd_permute(Lifter *l) {
  const A64Operand *from = &l->operands[1];
  switch (l->op) {
    case A64_OP_INS:
      lift_insert(l);
      break;
    case A64_OP_UMOV:
    case A64_OP_SMOV:
      a64_write_general(
          l, 0,
          ir_extend(l->ir, extract(l, from), element_bits(from->shape), l->op == A64_OP_SMOV));
      break;
    case A64_OP_DUP:
      a64_write_vector(
          l, from->type == A64_OPERAND_LANE
                 ? a64_read_vector(l, 1)
                 : ir_unary(l->ir, IR_SPLAT, lanes_type(l->shape), a64_get_general(l, from->reg)));
      break;
    case A64_OP_TBL:
    case A64_OP_TBX:
      a64_write_vector(l, table_look_up(l));
      break;
    default:
      a64_write_vector(l, rearrange(l));
  }
}
