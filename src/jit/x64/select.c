#include "jit/x64/select.h"

Rm rm_constant(Generator *g, IrValue value) {
  return rm_label(code_data(&g->code, &value, sizeof value));
}

Rm rm_lanes(Generator *g, unsigned lane_bits, uint64_t bits) {
  uint64_t half = (bits & low_mask(lane_bits)) * (UINT64_MAX / low_mask(lane_bits));
  return rm_constant(g, (IrValue){{half, half}});
}

Rm rm_of_place(Generator *g, Place place) {
  if (place.kind == IN_CODE)
    return rm_constant(g, place.constant);
  return place.kind == IN_REGISTER ? rm_register(place.reg) : rm_at(MACHINE, place.offset);
}

bool as_immediate(const Generator *g, IrRef ref, IrType type, int32_t *immediate) {
  uint64_t value = insn_at(g, ref)->imm;
  *immediate = (int32_t)value;
  return ir_is_const(g->ir, ref) && (type != IR_I64 || fits_signed((int64_t)value, 32));
}

void move_vector(Generator *g, Reg to, Rm from) {
  if (!rm_is(from, to))
    x64_vex(&g->code, from.is_register ? V_MOVE : V_LOAD, to, NO_REG, from);
}

void keep_low(Generator *g, Reg to, Reg from, unsigned bytes) {
  if (bytes == 8)
    x64_vex(&g->code, V_LOW_HALF, to, NO_REG, rm_register(from));
  else
    x64_vex(&g->code, V_AND, to, from, rm_constant(g, (IrValue){{low_mask(8 * bytes), 0}}));
}

static void load_place(Generator *g, Reg to, Place from) {
  Code *code = &g->code;
  bool is_zero = from.kind == IN_CODE && !(from.constant.u64[0] | from.constant.u64[1]);
  if (to < XMM0 && from.kind == IN_CODE)
    x64_constant(code, to, from.constant.u64[0]);
  else if (to < XMM0)
    x64_move(code, WIDE, to, rm_of_place(g, from));
  else if (is_zero)
    x64_vex(code, V_XOR, to, to, rm_register(to));
  else if (from.is_vector)
    move_vector(g, to, rm_of_place(g, from));
  else
    x64_vex(code, WIDE | V_FROM_GENERAL, to, NO_REG, rm_of_place(g, from));
}

static void store_place(Generator *g, Place to, Reg from) {
  Rm memory = rm_of_place(g, to);
  if (from < XMM0)
    x64(&g->code, WIDE | X_STORE, from, memory);
  else
    x64_vex(&g->code, to.is_vector ? V_STORE : WIDE | V_TO_GENERAL, from, NO_REG, memory);
}

// SCRATCH may be holding a target, so memory is copied through a vector register.
void host_move(Generator *g, Place to, Place from) {
  if (to.kind == IN_REGISTER) {
    load_place(g, to.reg, from);
  } else if (from.kind == IN_REGISTER && from.is_vector == to.is_vector) {
    store_place(g, to, from.reg);
  } else if (from.kind == IN_CODE && !to.is_vector &&
             fits_signed((int64_t)from.constant.u64[0], 32)) {
    x64_imm(&g->code, WIDE | 0xc7, 0, rm_of_place(g, to), 4, from.constant.u64[0]);
  } else if (!to.is_vector && !g->holds_target) {
    load_place(g, SCRATCH, from);
    store_place(g, to, SCRATCH);
  } else {
    load_place(g, VECTOR_SCRATCH, from);
    store_place(g, to, VECTOR_SCRATCH);
  }
}

void host_swap(Generator *g, Place a, Place b) {
  if (a.kind == IN_REGISTER && b.kind == IN_REGISTER && !a.is_vector) {
    x64(&g->code, WIDE | X_XCHG, a.reg, rm_register(b.reg));
    return;
  }
  load_place(g, OTHER_VECTOR_SCRATCH, a);
  host_move(g, a, b);
  if (b.kind == IN_REGISTER && b.is_vector)
    move_vector(g, b.reg, rm_register(OTHER_VECTOR_SCRATCH));
  else
    store_place(g, b, OTHER_VECTOR_SCRATCH);
}

static Place frame_operand(unsigned index, bool is_vector) {
  return (Place){.kind = IN_MACHINE,
                 .is_vector = is_vector,
                 .offset = FRAME_OFFSET(operands) + (int32_t)(index * sizeof(IrValue))};
}

static void call_evaluate(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  const IrRef operands[] = {insn->a, insn->b, insn->c};
  for (unsigned i = 0; i < COUNT_OF(operands); i++)
    host_move(g, frame_operand(i, true), place_of(g, operands[i]));
  x64(&g->code, WIDE | X_LEA, SCRATCH, rm_label(code_data(&g->code, insn, sizeof *insn)));
  x64_call(&g->code, stub_label(g, STUB_EVALUATE));
}

static void take_evaluated(Generator *g, Reg result) {
  load_place(g, result, frame_operand(0, result >= XMM0));
}

RarePath begin_rare_path(Generator *g, IrRef ref) {
  code_switch(&g->code, SECTION_COLD);
  RarePath path = {code_here(&g->code), 0};
  path.resume = code_new_label(&g->code);
  call_evaluate(g, ref);
  take_evaluated(g, g->result);
  x64_jump(&g->code, path.resume);
  code_switch(&g->code, SECTION_HOT);
  return path;
}

static unsigned list(IrRef *operands, IrRef a, IrRef b, IrRef c) {
  operands[0] = a;
  operands[1] = b;
  operands[2] = c;
  return 3;
}

unsigned host_operands(const Generator *g, IrRef ref, IrRef operands[HOST_MOST_OPERANDS]) {
  const IrInsn *insn = insn_at(g, ref);
  bool is_general = ir_is_general(insn->type);
  if (insn->op == IR_LOAD || insn->op == IR_STORE) {
    Sum address = match_address(g, insn);
    return list(operands, address.base, address.index, insn->b);
  }
  if (insn->op == IR_ADD && is_general) {
    Sum sum = match_sum(g, insn);
    return list(operands, sum.base, sum.index, 0);
  }
  if (insn->op == IR_BRANCH || insn->op == IR_FAULT_IF || insn->op == IR_SELECT) {
    Test test = match_test(g, insn->a);
    operands[3] = test.b;
    return list(operands, insn->c, insn->op == IR_SELECT ? insn->b : 0, test.a) + 1;
  }
  if (insn->op == IR_COMPARE && is_general) {
    Test test = match_comparison(g, insn);
    return list(operands, test.a, test.b, 0);
  }
  if (insn->op == IR_FMA)
    return list(operands, insn->c, insn->a, insn->b);
  return list(operands, insn->a, insn->b, insn->c);
}

static void select_poll(Generator *g) {
  x64_alu(&g->code, WIDE, ALU_CMP, RSP, rm_at(MACHINE, offsetof(Machine, poll)));
  x64_jump_if(&g->code, IF_BELOW, add_guard_site(g, GUARD_STOP, 0));
}

static void select_countdown(Generator *g, uintptr_t counter) {
  x64_alu_imm(&g->code, WIDE, ALU_SUB, rm_label(code_outside(&g->code, counter)), 1);
  x64_jump_if(&g->code, IF_EQ, add_guard_site(g, GUARD_COUNTDOWN, 0));
}

static bool select_natively(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  if (insn->op == IR_HELPER || insn->op == IR_FLOAT_HELPER)
    return false;
  if (ir_ops[insn->op].effect == IR_FLOAT)
    return select_float(g, ref);
  return ir_is_general(insn->type) ? select_general(g, ref) : select_vector(g, ref);
}

void host_select(Generator *g, IrRef ref) {
  IrOp op = insn_at(g, ref)->op;
  if (op == IR_LOAD || op == IR_STORE) {
    select_access(g, ref);
  } else if (op == IR_ENV_GET || op == IR_ENV_SET) {
    select_float_env(g, ref);
  } else if (op == IR_COUNTDOWN) {
    select_countdown(g, insn_at(g, ref)->imm);
  } else if (op == IR_POLL) {
    select_poll(g);
  } else if (!select_natively(g, ref)) {
    call_evaluate(g, ref);
    take_evaluated(g, define(g, ref, insn_at(g, ref)->a));
  }
}
