// Conditions: a comparison and its user become one compare and one jump, move or set.

#include "jit/x64/select.h"

static bool is_sole_user_of(const Generator *g, IrRef ref) {
  return value_of_ref(g, ref)->user_count <= 1;
}

static Test bits_test(const Generator *g, IrType type, IrCompare compare, IrRef value) {
  const IrInsn *insn = insn_at(g, value);
  if (insn->op == IR_AND && ir_is_general(insn->type) && is_sole_user_of(g, value))
    return (Test){IR_AND, insn->type < type ? insn->type : type, compare, insn->a, insn->b};
  return (Test){IR_AND, type, compare, value, value};
}

Test match_comparison(const Generator *g, const IrInsn *comparison) {
  const IrInsn *second = insn_at(g, comparison->b);
  if (comparison->aux <= IR_NE && second->op == IR_CONST && second->imm == 0)
    return bits_test(g, comparison->type, comparison->aux, comparison->a);
  return (Test){IR_COMPARE, comparison->type, comparison->aux, comparison->a, comparison->b};
}

Test match_test(const Generator *g, IrRef value) {
  const IrInsn *insn = insn_at(g, value);
  bool is_float_test = insn->op == IR_FCOMPARE && insn->aux & IR_FLOAT_SILENT &&
                       (insn->type == IR_F32 || insn->type == IR_F64) &&
                       !g->region->has_soft_floats;
  if (is_float_test)
    return (Test){IR_FCOMPARE, insn->type, insn->aux, insn->a, insn->b};
  if (insn->op == IR_ANY_BITS)
    return (Test){IR_ANY_BITS, insn->type, IR_NE, insn->a, 0};
  if (insn->op != IR_COMPARE || !ir_is_general(insn->type))
    return bits_test(g, IR_I64, IR_NE, value);
  const IrInsn *second = insn_at(g, insn->b);
  if (insn->aux == IR_EQ && second->op == IR_CONST && second->imm == 0 &&
      insn_at(g, insn->a)->op == IR_FCOMPARE) {
    Test test = match_test(g, insn->a);
    test.aux ^= test.op == IR_FCOMPARE ? 15 : 1;
    return test;
  }
  return match_comparison(g, insn);
}

static void emit_bits_test(Generator *g, Test test) {
  Code *code = &g->code;
  uint64_t mask = insn_at(g, test.b)->imm;
  IrType type = ir_is_const(g->ir, test.b) && fits_unsigned(mask, 32) ? IR_I32 : test.type;
  int32_t immediate = 0;
  if (test.a == test.b) {
    Rm a = use_rm(g, test.a);
    if (a.is_register)
      x64(code, wide_if(type) | X_TEST, a.base, a);
    else
      x64_alu_imm(code, wide_if(type), ALU_CMP, a, 0);
  } else if (!as_immediate(g, test.b, type, &immediate)) {
    Reg a = use_register(g, test.a);
    x64(code, wide_if(type) | X_TEST, a, use_rm(g, test.b));
  } else if (mask <= UINT8_MAX) {
    x64_imm(code, BYTE_RM | (X_UNARY - 1), UNARY_TEST, use_rm(g, test.a), 1, mask);
  } else {
    x64_imm(code, wide_if(type) | X_UNARY, UNARY_TEST, use_rm(g, test.a), 4, mask);
  }
}

Condition emit_test(Generator *g, Test test) {
  static const uint8_t conditions[] = {IF_EQ, IF_NE,    IF_LT,       IF_GE,    IF_GT,
                                       IF_LE, IF_BELOW, IF_ABOVE_EQ, IF_ABOVE, IF_BELOW_EQ};
  int32_t immediate = 0;
  if (test.op == IR_FCOMPARE)
    return emit_float_test(g, test);
  if (test.op == IR_ANY_BITS) {
    Reg vector = use_register(g, test.a);
    x64_vex(&g->code, V_TEST, vector, NO_REG, rm_register(vector));
  } else if (test.op == IR_AND) {
    emit_bits_test(g, test);
  } else if (as_immediate(g, test.b, test.type, &immediate)) {
    x64_alu_imm(&g->code, wide_if(test.type), ALU_CMP, use_rm(g, test.a), immediate);
  } else {
    Reg a = use_register(g, test.a);
    x64_alu(&g->code, wide_if(test.type), ALU_CMP, a, use_rm(g, test.b));
  }
  return conditions[test.aux];
}

unsigned host_test(Generator *g, IrRef value) {
  return emit_test(g, match_test(g, value));
}
