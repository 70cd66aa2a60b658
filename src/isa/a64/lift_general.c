// Lifts arithmetic and logic on general registers.

#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

static FlagsKind flags_kind(IrType type, bool subtracts) {
  if (subtracts)
    return type == IR_I64 ? FLAGS_SUB64 : FLAGS_SUB32;
  return type == IR_I64 ? FLAGS_ADD64 : FLAGS_ADD32;
}

void a64_lift_add_sub(Lifter *l) {
  IrType type = general_type(l->shape);
  bool subtracts = word_bit(l, 30);
  bool sets_flags = word_bit(l, 29);
  IrRef a = a64_read_general(l, 1);
  IrRef b = a64_read_general(l, 2);
  if (l->op == A64_OP_ADC || l->op == A64_OP_ADCS || l->op == A64_OP_SBC || l->op == A64_OP_SBCS) {
    b = subtracts ? ir_not(l->ir, type, b) : b;
    a64_write_general(l, 0, ir_add_with_carry(l->ir, type, a, b, sets_flags));
    return;
  }
  if (sets_flags)
    ir_set_flags(l->ir, flags_kind(type, subtracts), a, b);
  if (l->operands[0].reg != A64_ZR)
    a64_write_general(l, 0, ir_binary(l->ir, subtracts ? IR_SUB : IR_ADD, type, a, b));
}

void a64_lift_logical(Lifter *l) {
  IrType type = general_type(l->shape);
  IrRef a = a64_read_general(l, 1);
  IrRef b = a64_read_general(l, 2);
  if (l->op == A64_OP_ORN || l->op == A64_OP_EON)
    b = ir_not(l->ir, type, b);
  IrOp op = l->op == A64_OP_ORR || l->op == A64_OP_ORN    ? IR_OR
            : l->op == A64_OP_EOR || l->op == A64_OP_EON  ? IR_XOR
            : l->op == A64_OP_BIC || l->op == A64_OP_BICS ? IR_AND_NOT
                                                          : IR_AND;
  IrRef result = ir_binary(l->ir, op, type, a, b);
  if (l->op == A64_OP_ANDS || l->op == A64_OP_BICS)
    ir_set_flags(l->ir, flags_kind(type, false), result, ir_const(l->ir, 0));
  a64_write_general(l, 0, result);
}

// Replaces the bits under the mask in the first operand. `field` has no others.
static IrRef insert_field(Lifter *l, IrRef field, uint64_t mask) {
  IrType type = general_type(l->shape);
  IrRef rest = ir_binary_const(l->ir, IR_AND, type, a64_read_general(l, 0), ~mask);
  return ir_binary(l->ir, IR_OR, type, rest, field);
}

void a64_lift_move_wide(Lifter *l) {
  IrRef value = a64_read_general(l, 1);
  if (l->op == A64_OP_MOVN)
    value = ir_not(l->ir, general_type(l->shape), value);
  if (l->op == A64_OP_MOVK)
    value = insert_field(l, value, (uint64_t)0xffff << l->operands[1].amount);
  a64_write_general(l, 0, value);
}

void a64_lift_pc_relative(Lifter *l) {
  uint64_t base = l->op == A64_OP_ADRP ? align_down(l->pc, 4096) : l->pc;
  a64_write_general(l, 0, ir_const(l->ir, base + (uint64_t)l->operands[1].value));
}

static IrRef extract_from_pair(Lifter *l) {
  IrType type = general_type(l->shape);
  unsigned lowest = (unsigned)l->operands[3].value;
  IrRef high = a64_read_general(l, 1);
  IrRef low = a64_read_general(l, 2);
  if (high == low || lowest == 0)
    return ir_binary_const(l->ir, IR_ROR, type, low, lowest);
  high = ir_binary_const(l->ir, IR_SHL, type, high, element_bits(l->shape) - lowest);
  return ir_binary(l->ir, IR_OR, type, high, ir_binary_const(l->ir, IR_SHR, type, low, lowest));
}

// The source's bits up to `highest` are rotated right: either those from `rotation` up move to the
// bottom, or all of them move left.
static IrRef move_bitfield(Lifter *l) {
  IrType type = general_type(l->shape);
  unsigned bits = element_bits(l->shape);
  unsigned rotation = (unsigned)l->operands[2].value;
  unsigned highest = (unsigned)l->operands[3].value;
  unsigned from = highest >= rotation ? rotation : 0;
  unsigned to = highest >= rotation ? 0 : bits - rotation;
  unsigned width = highest + 1 - from;
  bool is_signed = l->op == A64_OP_SBFM;
  IrRef field = a64_read_general(l, 1);
  if (from > 0)
    field = ir_binary_const(l->ir, is_signed ? IR_SAR : IR_SHR, type, field, from);
  if (from + to + width < bits)
    field = ir_extend(l->ir, field, width, is_signed);
  if (to > 0)
    field = ir_binary_const(l->ir, IR_SHL, type, field, to);
  return l->op == A64_OP_BFM ? insert_field(l, field, low_mask(width) << to) : field;
}

void a64_lift_bitfield(Lifter *l) {
  a64_write_general(l, 0, l->op == A64_OP_EXTR ? extract_from_pair(l) : move_bitfield(l));
}

static void lift_conditional_compare(Lifter *l) {
  IrRef holds = a64_read_condition(l, 3);
  IrRef a = a64_read_general(l, 0);
  IrRef b = a64_read_general(l, 1);
  ir_set_flags_if(l->ir, holds, flags_kind(general_type(l->shape), l->op == A64_OP_CCMP), a, b,
                  (unsigned)l->operands[2].value);
}

// CSEL, CSINC, CSINV and CSNEG differ in what they do to the second source. With both sources the
// same, as in CSET, CINC and CSETM, adding or inverting by the condition needs no choice.
static IrRef conditional_select(Lifter *l) {
  IrType type = general_type(l->shape);
  IrRef first = a64_read_general(l, 1);
  IrRef second = a64_read_general(l, 2);
  IrCondition condition = (IrCondition)l->operands[3].value;
  if (first == second && condition < IR_IF_ALWAYS &&
      (l->op == A64_OP_CSINC || l->op == A64_OP_CSINV)) {
    IrRef fails = ir_condition(l->ir, condition ^ 1);
    return l->op == A64_OP_CSINC
               ? ir_binary(l->ir, IR_ADD, type, first, fails)
               : ir_binary(l->ir, IR_XOR, type, first, ir_negate(l->ir, type, fails));
  }
  if (l->op == A64_OP_CSINC)
    second = ir_binary_const(l->ir, IR_ADD, type, second, 1);
  if (l->op == A64_OP_CSINV)
    second = ir_not(l->ir, type, second);
  if (l->op == A64_OP_CSNEG)
    second = ir_negate(l->ir, type, second);
  return ir_select(l->ir, type, a64_read_condition(l, 3), first, second);
}

void a64_lift_conditional(Lifter *l) {
  if (l->op == A64_OP_CCMP || l->op == A64_OP_CCMN)
    lift_conditional_compare(l);
  else
    a64_write_general(l, 0, conditional_select(l));
}

void a64_lift_multiply(Lifter *l) {
  IrType type = general_type(l->shape);
  bool is_signed = !word_bit(l, 23);
  IrRef a = a64_read_general(l, 1);
  IrRef b = a64_read_general(l, 2);
  if (l->op == A64_OP_SMULH || l->op == A64_OP_UMULH) {
    a64_write_general(l, 0, ir_op(l->ir, IR_MUL_HIGH, type, is_signed ? IR_SIGNED : 0, a, b, 0));
    return;
  }
  if (l->operands[1].shape != l->shape) {
    a = ir_extend(l->ir, a, 32, is_signed);
    b = ir_extend(l->ir, b, 32, is_signed);
  }
  IrRef product = ir_binary(l->ir, IR_MUL, type, a, b);
  IrOp op = word_bit(l, 15) ? IR_SUB : IR_ADD;
  a64_write_general(l, 0, ir_binary(l->ir, op, type, a64_read_general(l, 3), product));
}

static IrRef two_source(Lifter *l, IrType type, IrRef a, IrRef b) {
  switch (l->op) {
    case A64_OP_UDIV:
      return ir_binary(l->ir, IR_DIV, type, a, b);
    case A64_OP_SDIV:
      return ir_op(l->ir, IR_DIV, type, IR_SIGNED, a, b, 0);
    case A64_OP_LSLV:
      return ir_binary(l->ir, IR_SHL, type, a, b);
    case A64_OP_LSRV:
      return ir_binary(l->ir, IR_SHR, type, a, b);
    case A64_OP_ASRV:
      return ir_binary(l->ir, IR_SAR, type, a, b);
    case A64_OP_RORV:
      return ir_binary(l->ir, IR_ROR, type, a, b);
    default:
      return ir_helper(l->ir, IR_HELPER, IR_I32, word_bit(l, 12) ? a64_crc32c : a64_crc32,
                       8 << bit_field(l->word, 10, 2), a, b, 0);
  }
}

void a64_lift_two_source(Lifter *l) {
  IrRef a = a64_read_general(l, 1);
  a64_write_general(l, 0, two_source(l, general_type(l->shape), a, a64_read_general(l, 2)));
}

static IrRef swap_neighbouring_bytes(Lifter *l, IrType type, IrRef a) {
  const uint64_t even_bytes = 0x00ff00ff00ff00ffU;
  IrRef evens = ir_binary_const(l->ir, IR_AND, type, a, even_bytes);
  IrRef odds = ir_binary_const(l->ir, IR_AND, type, a, ~even_bytes);
  evens = ir_binary_const(l->ir, IR_SHL, type, evens, 8);
  return ir_binary(l->ir, IR_OR, type, evens, ir_binary_const(l->ir, IR_SHR, type, odds, 8));
}

IrRef a64_count_sign_bits(Lifter *l, IrType type, IrRef a) {
  IrRef changes = ir_binary(l->ir, IR_XOR, type, a, ir_binary_const(l->ir, IR_SAR, type, a, 1));
  return ir_binary_const(l->ir, IR_SUB, type, ir_unary(l->ir, IR_CLZ, type, changes), 1);
}

static IrRef one_source(Lifter *l, IrType type, IrRef a) {
  switch (l->op) {
    case A64_OP_RBIT:
      return ir_reverse_bits(l->ir, type, a);
    case A64_OP_REV16:
      return swap_neighbouring_bytes(l, type, a);
    case A64_OP_REV32:
      return ir_binary_const(l->ir, IR_ROR, type, ir_unary(l->ir, IR_BYTE_SWAP, type, a), 32);
    case A64_OP_CLZ:
      return ir_unary(l->ir, IR_CLZ, type, a);
    case A64_OP_CLS:
      return a64_count_sign_bits(l, type, a);
    default:
      return ir_unary(l->ir, IR_BYTE_SWAP, type, a);
  }
}

void a64_lift_one_source(Lifter *l) {
  a64_write_general(l, 0, one_source(l, general_type(l->shape), a64_read_general(l, 1)));
}
