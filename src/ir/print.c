#include "ir/print.h"

#include <inttypes.h>

void ir_print(Text *out, const IrBuilder *ir, IrRef ref) {
  const IrInsn *insn = ir_at(ir, ref);
  text_printf(out, "%%%" PRIu32 " = %s.%s", ref, ir_ops[insn->op].name, ir_types[insn->type].name);
  const IrRef operands[] = {insn->a, insn->b, insn->c};
  for (size_t i = 0; i < COUNT_OF(operands); i++) {
    if (ir_is_const(ir, operands[i]))
      text_printf(out, " 0x%" PRIx64, ir_at(ir, operands[i])->imm);
    else if (operands[i])
      text_printf(out, " %%%" PRIu32, operands[i]);
  }
  if (insn->aux || insn->op == IR_GET || insn->op == IR_SET)
    text_printf(out, " aux=%u", insn->aux);
  if (insn->imm)
    text_printf(out, " imm=0x%" PRIx64, insn->imm);
  text_add_char(out, '\n');
}
