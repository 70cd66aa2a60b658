// Jumps within a region, the ways out of one, and the stubs that all regions share.
//
// Between regions, RAX holds the guest's pc and RDX the instruction that computed it.

#include "jit/x64/select.h"

enum { TARGET = RAX, ORIGIN = RDX, X_PUSH = 0x50, X_POP = 0x58, X_RETURN = 0xc3 };

void host_jump_if(Generator *g, unsigned condition, Label label) {
  g->jump_if.start = g->code.at;
  g->jump_if.condition = condition;
  g->jump_if.label = label;
  x64_jump_if(&g->code, condition, label);
  g->jump_if.end = g->code.at;
}

// The second jump is the likely one, so it should be the first.
void host_jump(Generator *g, Label label, Label next) {
  if (label != next && g->jump_if.end == g->code.at) {
    code_rewind(&g->code, g->jump_if.start);
    g->jump_if.end = NULL;
    x64_jump_if(&g->code, g->jump_if.condition ^ 1, label);
    label = g->jump_if.label;
  }
  if (label != next)
    x64_jump(&g->code, label);
}

void host_align_loop(Generator *g) {
  x64_pad(&g->code, -code_offset(&g->code) % 32);
}

void host_count(Generator *g, uintptr_t counter) {
  x64_constant(&g->code, SCRATCH, counter);
  x64_alu_imm(&g->code, WIDE, ALU_ADD, rm_at(SCRATCH, 0), 1);
}

// Rotating makes a misaligned target look far out of range.
void host_switch(Generator *g, Reg target, Reg temporary, const Exit *exits, const Label *labels,
                 size_t count, Label otherwise) {
  Code *code = &g->code;
  unsigned shift = (unsigned)__builtin_ctz(g->region->machine->isa->code_alignment);
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  for (size_t i = 0; i < count; i++) {
    lowest = min_u64(lowest, exits[i].pc);
    highest = max_u64(highest, exits[i].pc);
  }
  uint32_t slot_count = (uint32_t)((highest - lowest) >> shift) + 1;
  code_switch(code, SECTION_DATA);
  Label table = code_here(code);
  size_t first = code->references.count;
  for (uint32_t slot = 0; slot < slot_count; slot++)
    code_refer(code, otherwise, (int32_t)(4 * slot));
  code->at += -code_offset(code) % 16;
  for (size_t i = 0; i < count && !code->failed; i++)
    code->references.items[first + ((exits[i].pc - lowest) >> shift)].label = labels[i];
  code_switch(code, SECTION_HOT);
  x64(code, WIDE | X_LEA, SCRATCH, rm_at(target, -(int32_t)lowest));
  if (shift)
    x64_shift(code, WIDE, SHIFT_ROR, SCRATCH, shift);
  x64_alu_imm(code, WIDE, ALU_CMP, rm_register(SCRATCH), (int32_t)slot_count);
  x64_jump_if(code, IF_ABOVE_EQ, otherwise);
  x64(code, WIDE | X_LEA, temporary, rm_label(table));
  x64(code, X_MOVSXD, SCRATCH, rm_indexed(temporary, SCRATCH, 2, 0));
  x64_alu(code, WIDE, ALU_ADD, SCRATCH, rm_register(temporary));
  x64(code, X_INDIRECT, INDIRECT_JUMP, rm_register(SCRATCH));
}

void host_hold_target(Generator *g, Place target) {
  host_move(g, register_place(TARGET), target);
  g->holds_target = true;
}

// Leaves the code for TARGET in RCX. Goes to `outside` when the table has no place for it.
static void look_up(Generator *g, Label outside) {
  Code *code = &g->code;
  unsigned alignment = g->region->machine->isa->code_alignment;
  x64_imm(code, WIDE | X_UNARY, UNARY_TEST, rm_register(TARGET), 4, -CODE_SPACE | (alignment - 1));
  x64_jump_if(code, IF_NE, outside);
  x64_move(code, WIDE, RCX, rm_at(MACHINE, FRAME_OFFSET(code_table)));
  x64_move(code, 0, RCX, rm_indexed(RCX, TARGET, 3 - bit_length(alignment), 0));
  x64_alu(code, WIDE, ALU_ADD, RCX, rm_at(MACHINE, FRAME_OFFSET(code_base)));
}

static void transfer_to_constant(Generator *g, Indirect how, uint64_t pc) {
  if (pc == g->region->entry && how == INDIRECT_CALL) {
    x64_call(&g->code, block_label(g, 0));
    return;
  }
  uintptr_t slot = g->linkage->slot_for(g->linkage->user, pc);
  g->code.failed |= !slot;
  x64(&g->code, X_INDIRECT, how, rm_label(code_outside(&g->code, slot)));
}

static void transfer(Generator *g, const Block *block, Indirect how) {
  const Machine *machine = g->region->machine;
  uint64_t pc = insn_at(g, block->target)->imm;
  bool holds_code = machine_is_host_function(machine, pc) || !machine->isa->code_in_memory ||
                    memory_page(&machine->memory, pc) & ACCESS_EXECUTE;
  if (ir_is_const(g->ir, block->target) && holds_code) {
    transfer_to_constant(g, how, pc);
    return;
  }
  x64_constant(&g->code, ORIGIN, block->last->pc);
  look_up(g, stub_label(g, STUB_MISS));
  x64(&g->code, X_INDIRECT, how, rm_register(RCX));
}

void host_leave(Generator *g, const Block *block) {
  Code *code = &g->code;
  g->holds_target = false;
  if (block->ending == END_RETURN) {
    x64_constant(code, ORIGIN, block->last->pc);
    code_put(code, 1, X_RETURN);
    return;
  }
  if (block->ending == END_STEP)
    x64_call(code, stub_label(g, STUB_STEP));
  else
    transfer(g, block, block->ending == END_CALL ? INDIRECT_CALL : INDIRECT_JUMP);
  if (block->ending == END_JUMP_OUT)
    return;
  uint64_t expected = g->region->exits.items[block->first_exit + block->exit_count - 1].pc;
  x64_alu_imm(code, WIDE, ALU_CMP, rm_register(TARGET), (int32_t)min_u64(expected, INT32_MAX));
  x64_jump_if(code, IF_NE, stub_label(g, STUB_DISPATCH));
}

void host_leave_at_site(Generator *g, uint32_t site) {
  x64_constant(&g->code, TARGET, site);
  x64_jump(&g->code, stub_label(g, STUB_SITE));
}

static Place in_machine(int32_t offset, bool is_vector) {
  return (Place){.kind = IN_MACHINE, .is_vector = is_vector, .offset = offset};
}

static void exchange_with(Generator *g, Reg reg, int32_t offset, bool saves) {
  Place memory = in_machine(offset, reg >= XMM0);
  host_move(g, saves ? memory : register_place(reg), saves ? register_place(reg) : memory);
}

static void exchange_pinned(Generator *g, bool saves) {
  for (unsigned var = 0; var < IR_VAR_COUNT; var++)
    if (g->linkage->pinned[var] != NO_REG)
      exchange_with(g, g->linkage->pinned[var], var_offset(var), saves);
}

static void exchange_all(Generator *g, bool saves) {
  for (RegSet rest = g->linkage->allocatable; rest; rest &= rest - 1) {
    Reg reg = (Reg)__builtin_ctzll(rest);
    exchange_with(g, reg, FRAME_OFFSET(registers) + reg * (int32_t)sizeof(IrValue), saves);
  }
}

// On the host's own stack, with the Machine as the first argument.
static void call_c(Generator *g, uintptr_t function) {
  exchange_with(g, RSP, FRAME_OFFSET(stack_top), true);
  exchange_with(g, RSP, FRAME_OFFSET(host_stack), false);
  x64_move(&g->code, WIDE, RDI, rm_register(MACHINE));
  x64_constant(&g->code, RAX, function);
  x64(&g->code, X_INDIRECT, INDIRECT_CALL, rm_register(RAX));
  exchange_with(g, RSP, FRAME_OFFSET(stack_top), false);
}

static void write_resume(Generator *g) {
  exchange_pinned(g, false);
  exchange_with(g, TARGET, offsetof(Machine, cpu.pc), false);
  exchange_with(g, ORIGIN, offsetof(Machine, last_jump), false);
  x64(&g->code, X_INDIRECT, INDIRECT_JUMP, rm_at(MACHINE, FRAME_OFFSET(resume_at)));
}

static void write_leave(Generator *g, Leaving why) {
  if (why == LEAVE_AT_SITE)
    exchange_all(g, true);
  else
    exchange_pinned(g, true);
  x64_move(&g->code, WIDE, RCX, rm_register(ORIGIN));
  x64_move(&g->code, WIDE, RDX, rm_register(TARGET));
  x64_constant(&g->code, RSI, why);
  call_c(g, (uintptr_t)jit_resume);
  write_resume(g);
}

static void write_enter_and_exit(Generator *g, Label labels[STUB_COUNT]) {
  // With the return address, an even number of words keeps the stack aligned.
  static const Reg kept[] = {RBX, RBP, R12, R13, R14, R15, RCX};
  Code *code = &g->code;
  labels[STUB_ENTER] = code_here(code);
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    x64_short(code, X_PUSH, kept[i]);
  x64_move(code, WIDE, MACHINE, rm_register(RDI));
  x64_constant(code, WINDOW, g->region->machine->memory.base);
  exchange_with(g, RSP, FRAME_OFFSET(host_stack), true);
  exchange_with(g, RSP, FRAME_OFFSET(stack_top), false);
  write_resume(g);
  labels[STUB_EXIT] = code_here(code);
  exchange_with(g, RSP, FRAME_OFFSET(host_stack), false);
  for (size_t i = COUNT_OF(kept); i-- > 0;)
    x64_short(code, X_POP, kept[i]);
  code_put(code, 1, X_RETURN);
}

static void write_dispatch(Generator *g, Label miss) {
  x64_alu(&g->code, WIDE, ALU_CMP, RSP, rm_at(MACHINE, offsetof(Machine, poll)));
  x64_jump_if(&g->code, IF_BELOW, miss);
  look_up(g, miss);
  x64(&g->code, X_INDIRECT, INDIRECT_JUMP, rm_register(RCX));
}

void host_write_stubs(Generator *g, Label labels[STUB_COUNT]) {
  Code *code = &g->code;
  labels[STUB_MISS] = code_here(code);
  write_leave(g, LEAVE_FOR_CODE);
  labels[STUB_MISS_STATIC] = code_here(code);
  write_leave(g, LEAVE_FOR_FUNCTION);
  labels[STUB_SITE] = code_here(code);
  write_leave(g, LEAVE_AT_SITE);
  labels[STUB_STEP] = code_here(code);
  write_leave(g, LEAVE_FOR_STEP);
  write_enter_and_exit(g, labels);

  labels[STUB_EVALUATE] = code_here(code);
  exchange_all(g, true);
  x64_move(code, WIDE, RSI, rm_register(SCRATCH));
  call_c(g, (uintptr_t)jit_evaluate);
  exchange_all(g, false);
  labels[STUB_RETURN] = code_here(code);
  code_put(code, 1, X_RETURN);

  // The address that was just returned through is still there, as signals leave that much alone.
  labels[STUB_BOTTOM] = code_here(code);
  x64_alu_imm(code, WIDE, ALU_SUB, rm_register(RSP), sizeof(uintptr_t));
  labels[STUB_DISPATCH] = code_here(code);
  write_dispatch(g, labels[STUB_MISS]);
  labels[STUB_CALL] = code_here(code);
  x64_call(code, labels[STUB_DISPATCH]);
  labels[STUB_ANY_COMEBACK] = code_here(code);
  write_dispatch(g, labels[STUB_MISS]);
}
