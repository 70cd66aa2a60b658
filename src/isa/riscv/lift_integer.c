// Lifts integer arithmetic and logic: the base set, M, Zba, Zbb, Zbs and Zicond.
//
// The major opcode says whether the second source is an immediate and whether the operation is on
// words, so add, addi, addw and addiw have one op.
#include "isa/riscv/lifter.h"

enum { OPCODE_WORD = 1 << 3, OPCODE_REGISTERS = 1 << 5 };

// The ops that are one IR operation.
static const struct {
  uint8_t op;  // IrOp
  uint8_t aux;
} direct[RV_OP_COUNT] = {
    [RV_OP_ADD] = {IR_ADD, 0},
    [RV_OP_SUB] = {IR_SUB, 0},
    [RV_OP_AND] = {IR_AND, 0},
    [RV_OP_OR] = {IR_OR, 0},
    [RV_OP_XOR] = {IR_XOR, 0},
    [RV_OP_ANDN] = {IR_AND_NOT, 0},
    [RV_OP_SLL] = {IR_SHL, 0},
    [RV_OP_SRL] = {IR_SHR, 0},
    [RV_OP_SRA] = {IR_SAR, 0},
    [RV_OP_ROR] = {IR_ROR, 0},
    [RV_OP_SLT] = {IR_COMPARE, IR_LT},
    [RV_OP_SLTU] = {IR_COMPARE, IR_BELOW},
    [RV_OP_MIN] = {IR_MIN, IR_SIGNED},
    [RV_OP_MINU] = {IR_MIN, 0},
    [RV_OP_MAX] = {IR_MAX, IR_SIGNED},
    [RV_OP_MAXU] = {IR_MAX, 0},
    [RV_OP_MUL] = {IR_MUL, 0},
    [RV_OP_MULH] = {IR_MUL_HIGH, IR_SIGNED},
    [RV_OP_MULHU] = {IR_MUL_HIGH, 0},
    [RV_OP_DIV] = {IR_DIV, IR_SIGNED | IR_BY_ZERO_IS_ONES},
    [RV_OP_DIVU] = {IR_DIV, IR_BY_ZERO_IS_ONES},
    [RV_OP_REM] = {IR_REM, IR_SIGNED},
    [RV_OP_REMU] = {IR_REM, 0},
    [RV_OP_CLZ] = {IR_CLZ, 0},
    [RV_OP_CTZ] = {IR_CTZ, 0},
    [RV_OP_CPOP] = {IR_POPCOUNT, 0},
    [RV_OP_REV8] = {IR_BYTE_SWAP, 0},
    [RV_OP_SEXT_B] = {IR_SIGN_EXTEND, 8},
    [RV_OP_SEXT_H] = {IR_SIGN_EXTEND, 16},
};

// Reading a as signed takes 2^XLEN from it when it is negative, and so b from the upper half.
static IrRef multiply_signed_by_unsigned(IrBuilder *ir, IrType type, IrRef a, IrRef b) {
  IrRef high = ir_binary(ir, IR_MUL_HIGH, type, a, b);
  IrRef sign = ir_binary_const(ir, IR_SAR, type, a, rv_width_of(type) - 1);
  return ir_binary(ir, IR_SUB, type, high, ir_binary(ir, IR_AND, type, sign, b));
}

// Adding 127 to a byte's low bits carries into its top bit unless they are all zero.
static IrRef fill_nonzero_bytes(IrBuilder *ir, IrType type, IrRef a) {
  uint64_t ones = low_mask(rv_width_of(type)) / 0xff;
  IrRef low = ir_binary_const(ir, IR_AND, type, a, ones * 0x7f);
  IrRef any = ir_binary(ir, IR_OR, type, ir_binary_const(ir, IR_ADD, type, low, ones * 0x7f), a);
  IrRef bit = ir_binary_const(ir, IR_AND, type, ir_binary_const(ir, IR_SHR, type, any, 7), ones);
  return ir_binary_const(ir, IR_MUL, type, bit, 0xff);
}

static IrRef single_bit(IrBuilder *ir, IrType type, IrRef index) {
  return ir_binary(ir, IR_SHL, type, ir_const(ir, 1), index);
}

// sh1add, sh2add and sh3add keep their shift in funct3, where add.uw has 0.
static IrRef shift_and_add(RvLifter *l, IrRef a, IrRef b) {
  IrRef shifted = ir_binary_const(l->ir, IR_SHL, l->xlen, a, rv_funct3(l) >> 1);
  return ir_binary(l->ir, IR_ADD, l->xlen, shifted, b);
}

static IrRef compute(RvLifter *l, IrType type, IrRef a, IrRef b) {
  IrBuilder *ir = l->ir;
  switch (l->op) {
    case RV_OP_ORN:
      return ir_binary(ir, IR_OR, type, a, ir_not(ir, type, b));
    case RV_OP_XNOR:
      return ir_not(ir, type, ir_binary(ir, IR_XOR, type, a, b));
    case RV_OP_ROL:
      return ir_binary(ir, IR_ROR, type, a, ir_negate(ir, type, b));
    case RV_OP_MULHSU:
      return multiply_signed_by_unsigned(ir, type, a, b);
    case RV_OP_ORC_B:
      return fill_nonzero_bytes(ir, type, a);
    case RV_OP_ZEXT_H:
      return ir_extend(ir, a, 16, false);
    case RV_OP_SHADD:
      return shift_and_add(l, a, b);
    case RV_OP_SHADD_UW:
      return shift_and_add(l, ir_extend(ir, a, 32, false), b);
    case RV_OP_SLL_UW:
      return ir_binary(ir, IR_SHL, type, ir_extend(ir, a, 32, false), b);
    case RV_OP_BSET:
      return ir_binary(ir, IR_OR, type, a, single_bit(ir, type, b));
    case RV_OP_BCLR:
      return ir_binary(ir, IR_AND_NOT, type, a, single_bit(ir, type, b));
    case RV_OP_BINV:
      return ir_binary(ir, IR_XOR, type, a, single_bit(ir, type, b));
    case RV_OP_BEXT:
      return ir_binary_const(ir, IR_AND, type, ir_binary(ir, IR_SHR, type, a, b), 1);
    case RV_OP_CZERO_EQZ:
      return ir_select(ir, type, b, a, ir_const(ir, 0));
    case RV_OP_CZERO_NEZ:
      return ir_select(ir, type, b, ir_const(ir, 0), a);
    default: {
      IrOp op = direct[l->op].op;
      return ir_op(ir, op, type, direct[l->op].aux, a, ir_ops[op].operand_count > 1 ? b : 0, 0);
    }
  }
}

void rv_lift_integer(RvLifter *l) {
  bool reads_word_only = l->op == RV_OP_SHADD_UW || l->op == RV_OP_SLL_UW;
  IrType type = l->word & OPCODE_WORD && !reads_word_only ? IR_I32 : l->xlen;
  IrRef a = rv_read(l, l->rs1);
  IrRef b = l->word & OPCODE_REGISTERS
                ? rv_read(l, l->rs2)
                : ir_const(l->ir, (uint64_t)l->imm & low_mask(rv_width_of(type)));
  rv_write_rd(l, type, compute(l, type, a, b));
}
