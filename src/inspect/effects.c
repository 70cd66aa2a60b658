#include "inspect/effects.h"

Effects effects_of(const IrBuilder *ir) {
  Effects effects = {{0, 0}, {0, 0}};
  for (IrRef ref = 1; ref < ir->code.count; ref++) {
    const IrInsn *insn = ir_at(ir, ref);
    const IrRef operands[] = {insn->a, insn->b, insn->c};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
      if (ir_at(ir, operands[i])->op == IR_GET)
        effects.reads |= var_set_of((IrVar)ir_at(ir, operands[i])->aux);
    if (insn->op == IR_SET)
      effects.writes |= var_set_of((IrVar)insn->aux);
  }
  return effects;
}

static bool keeps_low_bits(const IrBuilder *ir, const IrInsn *insn) {
  const IrInsn *second = ir_at(ir, insn->b);
  switch (insn->op) {
    case IR_SIGN_EXTEND:
    case IR_KEEP_LOW:
    case IR_NAN_BOX:
    case IR_NAN_UNBOX:
      return true;
    case IR_AND:
      return second->op == IR_CONST && second->imm >= UINT8_MAX &&
             !(second->imm & (second->imm + 1));
    default:
      return false;
  }
}

IrVar copied_var(const IrBuilder *ir, IrRef ref) {
  const IrInsn *insn = ir_at(ir, ref);
  while (keeps_low_bits(ir, insn))
    insn = ir_at(ir, insn->a);
  return insn->op == IR_GET ? (IrVar)insn->aux : NO_VAR;
}

VarSet vars_with_role(const Isa *isa, RegisterRole role) {
  VarSet vars = {0, 0};
  for (size_t i = 0; i < isa->register_count; i++)
    if (isa->registers[i].role == role)
      vars |= var_set_of(isa->registers[i].var);
  return vars;
}
