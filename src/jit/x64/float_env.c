// The guest's float flags are those in its FloatEnv together with those in MXCSR, where the host's
// instructions leave them at no cost.

#include <xmmintrin.h>

#include "jit/x64/select.h"

enum { V_STATUS = MAP_0F | 0xae, STATUS_LOAD = 2, STATUS_STORE = 3 };

static unsigned flags_of_status(unsigned status) {
  return (status & _MM_EXCEPT_INVALID ? FLOAT_INVALID : 0) |
         (status & _MM_EXCEPT_DIV_ZERO ? FLOAT_DIVIDE_BY_ZERO : 0) |
         (status & _MM_EXCEPT_OVERFLOW ? FLOAT_OVERFLOW : 0) |
         (status & _MM_EXCEPT_UNDERFLOW ? FLOAT_UNDERFLOW : 0) |
         (status & _MM_EXCEPT_INEXACT ? FLOAT_INEXACT : 0);
}

unsigned host_float_flags(void) {
  return flags_of_status(_mm_getcsr());
}

// Reading MXCSR is slow, and so is loading it with a change. "Inexact" is nearly always set
// already.
void host_keep_float_flags(unsigned flags) {
  _mm_setcsr(_MM_MASK_MASK | (flags & FLOAT_INEXACT ? _MM_EXCEPT_INEXACT : 0));
}

static void read_host_flags(Generator *g, Reg to) {
  uint8_t flags[_MM_EXCEPT_MASK + 1];
  for (unsigned status = 0; status < sizeof flags; status++)
    flags[status] = (uint8_t)flags_of_status(status);
  Code *code = &g->code;
  Rm status = rm_at(MACHINE, FRAME_OFFSET(operands));
  x64_vex(code, V_STATUS, STATUS_STORE, NO_REG, status);
  x64_move(code, 0, SCRATCH, status);
  x64_alu_imm(code, 0, ALU_AND, rm_register(SCRATCH), _MM_EXCEPT_MASK);
  x64(code, WIDE | X_LEA, to, rm_label(code_data(code, flags, sizeof flags)));
  x64(code, X_MOVZX_BYTE, to, rm_indexed(to, SCRATCH, 0, 0));
}

// Loading MXCSR is slow, so it is left alone unless it has a flag that the guest now clears.
static void set_flags(Generator *g, IrRef value, Rm field) {
  Code *code = &g->code;
  Reg flags = use_register(g, value);
  Reg raised = take_temporary(g, false);
  Label done = code_new_label(code);
  x64(code, X_STORE_BYTE, flags, field);
  read_host_flags(g, raised);
  x64_alu(code, 0, ALU_OR, raised, rm_register(flags));
  x64_alu(code, 0, ALU_CMP, raised, rm_register(flags));
  x64_jump_if(code, IF_EQ, done);
  x64_vex(code, V_STATUS, STATUS_LOAD, NO_REG, rm_lanes(g, 32, _MM_MASK_MASK));
  code_bind(code, done);
}

// Only the flags are ever set here.
void select_float_env(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  Machine *machine = g->region->machine;
  ptrdiff_t offset = ir_env_field(&machine->cpu.float_env, insn->aux) - (uint8_t *)machine;
  Rm field = rm_at(MACHINE, (int32_t)offset);
  if (insn->op == IR_ENV_SET) {
    set_flags(g, insn->a, field);
    return;
  }
  Reg result = define_fresh(g, ref);
  if (insn->aux != IR_ENV_FLAGS) {
    x64(&g->code, X_MOVZX_BYTE, result, field);
    return;
  }
  read_host_flags(g, result);
  x64(&g->code, X_MOVZX_BYTE, SCRATCH, field);
  x64_alu(&g->code, 0, ALU_OR, result, rm_register(SCRATCH));
}
