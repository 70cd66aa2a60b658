// Evaluates the operations that only move bits, and hands the rest to those who know the type.

#include "ir/evaluate.h"

#include "ir/evaluate_integer.h"
#include "ir/flags.h"
#include "ir/lanes.h"

enum { DEFAULT_SINGLE_NAN = 0x7fc00000 };

static IrValue keep_bytes(IrValue value, unsigned bytes) {
  return bytes == 16 ? value : value_of(value.u64[0] & low_mask(8 * bytes));
}

static unsigned nzcv_of(IrValue kind, IrValue a, IrValue b) {
  return flags_nzcv((FlagsKind)kind.u64[0], a.u64[0], b.u64[0]);
}

IrValue ir_evaluate(const IrInsn *insn, IrValue a, IrValue b, IrValue c, FloatEnv *env) {
  switch (insn->op) {
    case IR_NOP:
      return value_of(0);
    case IR_CONST:
      return value_of(insn->imm);
    case IR_SELECT:
      return keep_bytes(a.u64[0] ? b : c, ir_type_bytes(insn->type));
    case IR_CONDITION:
      return value_of(flags_condition_holds((IrCondition)insn->aux, nzcv_of(a, b, c)));
    case IR_NZCV:
      return value_of(nzcv_of(a, b, c));
    case IR_FROM_GENERAL:
      return keep_bytes(a, ir_type_bytes(insn->type));
    case IR_PAIR:
      return (IrValue){.u64 = {a.u64[0], b.u64[0]}};
    case IR_ANY_BITS:
      return value_of((a.u64[0] | a.u64[1]) != 0);
    case IR_KEEP_LOW:
      return keep_bytes(a, insn->aux);
    case IR_NAN_BOX:
      return (IrValue){.u32 = {a.u32[0], UINT32_MAX, 0, 0}};
    case IR_NAN_UNBOX:
      return value_of(a.u32[1] == UINT32_MAX ? a.u32[0] : DEFAULT_SINGLE_NAN);
    case IR_HELPER:
    case IR_FLOAT_HELPER:
      return keep_bytes(((IrHelper *)(uintptr_t)insn->imm)(a, b, c, insn->aux, env),
                        ir_type_bytes(insn->type));
    default:
      break;
  }
  if (ir_ops[insn->op].effect == IR_FLOAT)
    return ir_evaluate_float(insn, a, b, c, env);
  if (!ir_is_general(insn->type))
    return ir_evaluate_lanes(insn, a, b, c);
  return value_of(
      ir_evaluate_integer(insn->op, insn->aux, ir_types[insn->type].lane_bits, a.u64[0], b.u64[0]));
}
