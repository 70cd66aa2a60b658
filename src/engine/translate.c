// Turns guest instructions into blocks of steps.
//
// Each instruction is lifted by itself, so the state between any two is exact. The only thing
// carried along a block is which kind of operation set the flags.

#include "engine/block.h"

enum { MOST_INSTRUCTIONS = 128 };

typedef struct {
  uint64_t *place;
  IrRef last_use;
  IrRef stored_by;  // The first SET of it.
  uint16_t use_count;
  bool is_fused;  // Its only user computes it.
} Value;

typedef struct {
  Machine *machine;
  Interpreter *interpreter;
  IrBuilder *ir;
  Block *head;
  uint64_t pc;
  uint64_t next_pc;
  bool is_single;
  bool has_ended;
  bool failed;
  IrRef last_fault;
  Probe *probe;  // Of this instruction, or NULL.
  IrRef first_access;
  IrRef first_set[IR_VAR_COUNT];
  bool is_set_again[IR_VAR_COUNT];
  IrRef read[IR_VAR_COUNT];
  Value values[MOST_TEMPORARIES];
} Translator;

static uint64_t *variable(const Translator *t, unsigned var) {
  CpuState *cpu = &t->machine->cpu;
  return var < IR_VECTOR_VARS ? &cpu->general[var] : cpu->vector[var - IR_VECTOR_VARS].u64;
}

static void *keep(Translator *t, const void *data, size_t size) {
  void *copy = arena_alloc(&t->interpreter->arena, size);
  t->failed |= !copy;
  return copy ? memcpy(copy, data, size) : NULL;
}

static const uint64_t *place_of(const Translator *t, IrRef ref) {
  static const IrValue zero;
  return ref ? t->values[ref].place : zero.u64;
}

static void add_step(Translator *t, Step step) {
  step.done = (uint16_t)t->head->instruction_count;
  step.pc_offset = (uint16_t)(t->pc - t->head->pc);
  t->failed |= !VEC_PUSH(&t->interpreter->steps, step);
}

static Step step_for(const Translator *t, StepKind kind, const IrInsn *insn) {
  return (Step){.kind = kind,
                .size = (uint8_t)ir_type_bytes(insn->type),
                .aux = insn->aux,
                .a = place_of(t, insn->a),
                .b = place_of(t, insn->b),
                .c = place_of(t, insn->c),
                .imm = insn->imm};
}

static bool is_needed(const Translator *t, IrRef ref) {
  const IrInsn *insn = ir_at(t->ir, ref);
  return t->values[ref].use_count > 0 || (ir_ops[insn->op].effect != IR_PURE && insn->op != IR_GET);
}

// The 64-bit step, or STEP_INTEGER.
static StepKind integer_step(const IrInsn *insn) {
#define X(name, operation, fixed_aux)                         \
  if (insn->op == IR_##operation && insn->aux == (fixed_aux)) \
    return STEP_##name##_64;
  INTEGER_STEPS(X)
#undef X
  return STEP_INTEGER;
}

static bool fuses_operand(const Translator *t, IrRef ref) {
  const IrInsn *insn = ir_at(t->ir, ref);
  const IrInsn *operand = ir_at(t->ir, insn->a);
  if (!ir_is_general(operand->type) || t->values[insn->a].use_count != 1)
    return false;
  if (insn->op == IR_BRANCH)
    return operand->op == IR_COMPARE;
  return insn->op == IR_SIGN_EXTEND && insn->aux == 32 && insn->type == IR_I64 &&
         operand->type == IR_I32 && insn->a + 1 == ref && integer_step(operand) != STEP_INTEGER;
}

static void find_uses(Translator *t) {
  IrRef count = (IrRef)t->ir->code.count;
  memset(t->values, 0, count * sizeof *t->values);
  memset(t->first_set, 0, sizeof t->first_set);
  memset(t->is_set_again, 0, sizeof t->is_set_again);
  memset(t->read, 0, sizeof t->read);
  t->last_fault = t->first_access = 0;
  for (IrRef ref = count - 1; ref > 0; ref--) {
    const IrInsn *insn = ir_at(t->ir, ref);
    if (!is_needed(t, ref))
      continue;
    const IrRef operands[] = {insn->a, insn->b, insn->c};
    // A comparison may be put off until the branch at the end.
    IrRef used_at = insn->op == IR_COMPARE ? count : ref;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
      Value *operand = &t->values[operands[i]];
      operand->use_count++;
      operand->last_use = (IrRef)max_u64(operand->last_use, used_at);
    }
    if (insn->op == IR_SET) {
      t->is_set_again[insn->aux] = t->first_set[insn->aux] != 0;
      t->first_set[insn->aux] = t->values[insn->a].stored_by = ref;
    }
    if (insn->op == IR_GET)
      t->read[insn->aux] = ref;
    if (ir_ops[insn->op].effect == IR_ACCESS && !t->last_fault)
      t->last_fault = ref;
    if (insn->op == IR_LOAD || insn->op == IR_STORE)
      t->first_access = ref;
  }
  for (IrRef ref = 1; ref < count; ref++)
    if (is_needed(t, ref) && fuses_operand(t, ref))
      t->values[ir_at(t->ir, ref)->a].is_fused = true;
}

// A result goes straight to its variable when nothing can tell that it got there early.
static uint64_t *place_result(Translator *t, IrRef ref) {
  Value *value = &t->values[ref];
  value->place = t->interpreter->temporaries[ref].u64;
  if (!value->stored_by || t->last_fault > ref)
    return value->place;
  unsigned var = ir_at(t->ir, value->stored_by)->aux;
  bool old_is_needed = t->read[var] && t->values[t->read[var]].last_use > ref;
  if (!old_is_needed && !t->is_set_again[var])
    value->place = variable(t, var);
  return value->place;
}

static void add_move(Translator *t, unsigned var, uint64_t *to, const uint64_t *from) {
  if (to == from)
    return;
  Step *steps = t->interpreter->steps.items;
  size_t count = t->interpreter->steps.count;
  if (to == variable(t, IR_VAR_FLAGS_B) && count >= 2 && steps[count - 1].kind == STEP_MOVE &&
      steps[count - 2].kind == STEP_MOVE && steps[count - 1].result == to - 1 &&
      steps[count - 2].result == to - 2) {
    steps[count - 2].kind = STEP_SET_FLAGS;
    steps[count - 2].b = steps[count - 1].a;
    steps[count - 2].c = from;
    t->interpreter->steps.count--;
    return;
  }
  add_step(
      t,
      (Step){.kind = var < IR_VECTOR_VARS ? STEP_MOVE : STEP_MOVE_VECTOR, .result = to, .a = from});
}

static void translate_get(Translator *t, IrRef ref, unsigned var) {
  Value *value = &t->values[ref];
  value->place = variable(t, var);
  if (t->first_set[var] && value->last_use > t->first_set[var]) {
    value->place = t->interpreter->temporaries[ref].u64;
    add_move(t, var, value->place, variable(t, var));
  }
}

// No variable has changed yet when an instruction makes its first access.
static void add_access_probe(Translator *t, Step step) {
  unsigned size = t->probe->access_size;
  uint64_t last_mask = low_mask(8 * (size > 8 ? size - 8 : size));
  step.kind = size > 8 ? STEP_PROBE_WIDE_ACCESS : STEP_PROBE_ACCESS;
  step.aux = 0;
  step.probe = t->probe;
  step.b = keep(t, &last_mask, sizeof last_mask);
  add_step(t, step);
}

static void start_probe(Translator *t) {
  Prober *prober = t->interpreter->prober;
  t->probe = prober ? prober->make_probe(prober, &t->interpreter->arena, t->ir, t->pc) : NULL;
  t->failed |= prober && !t->probe;
  if (t->probe && !t->first_access && !var_set_is_empty(t->probe->reads | t->probe->writes))
    add_step(t, (Step){.kind = STEP_PROBE, .probe = t->probe});
}

static void finish_probe(Translator *t, IrRef target) {
  if (t->probe && t->probe->after)
    add_step(t, (Step){.kind = STEP_PROBE_AFTER, .probe = t->probe, .a = place_of(t, target)});
  t->probe = NULL;
}

static void translate_access(Translator *t, IrRef ref, const IrInsn *insn) {
  bool is_store = insn->op == IR_STORE;
  Step step = step_for(t, STEP_WATCH, insn);
  step.aux = is_store ? ACCESS_WRITE : ACCESS_READ;
  if (t->probe && ref == t->first_access)
    add_access_probe(t, step);
  if (t->is_single)
    add_step(t, step);
  if (ir_is_general(insn->type))
    step.kind = STEP_LOAD_1 + 3 * insn->type + (is_store ? 2 : (insn->aux & IR_SIGNED) != 0);
  else
    step.kind = is_store ? STEP_STORE_VECTOR : STEP_LOAD_VECTOR;
  step.result = place_result(t, ref);
  add_step(t, step);
}

static unsigned vector_places(const Translator *t, const IrInsn *insn) {
  return (ir_gives_general(insn) ? 0 : VECTOR_RESULT) |
         (ir_gives_general(ir_at(t->ir, insn->a)) ? 0 : VECTOR_A) |
         (ir_gives_general(ir_at(t->ir, insn->b)) ? 0 : VECTOR_B) |
         (ir_gives_general(ir_at(t->ir, insn->c)) ? 0 : VECTOR_C);
}

static Profile *profile_for(Translator *t) {
  Map *profiles = &t->interpreter->profiles;
  Profile *profile = (Profile *)(uintptr_t)map_get(profiles, t->pc);
  if (!profile) {
    profile = ARENA_NEW(&t->interpreter->arena, Profile, 1);
    t->failed |= !profile || !map_put(profiles, t->pc, (uintptr_t)profile);
  }
  return profile;
}

static Step computing_step(Translator *t, const IrInsn *insn) {
  if (t->values[insn->a].is_fused) {
    const IrInsn *inner = ir_at(t->ir, insn->a);
    return step_for(t, integer_step(inner) + 2, inner);
  }
  bool is_integer = ir_is_general(insn->type) && insn->op >= IR_ADD && insn->op <= IR_REM;
  if (is_integer && integer_step(insn) != STEP_INTEGER)
    return step_for(t, integer_step(insn) + (insn->type == IR_I32), insn);
  Step step = step_for(t, is_integer ? STEP_INTEGER : STEP_EVALUATE, insn);
  if (insn->op == IR_SELECT && ir_is_general(insn->type)) {
    step.kind = STEP_SELECT;
    step.imm = low_mask(ir_types[insn->type].lane_bits);
    return step;
  }
  if (insn->op >= IR_FADD && insn->op <= IR_FROUND)
    step.kind = STEP_FLOAT;
  if (is_integer && (insn->op == IR_DIV || insn->op == IR_REM)) {
    step.kind = STEP_DIVIDE;
    step.profile = profile_for(t);
  }
  step.aux = (uint16_t)vector_places(t, insn);
  step.insn = keep(t, insn, sizeof *insn);
  return step;
}

static void end_block(Translator *t, Step step, uint64_t target, bool swaps_exits) {
  t->has_ended = true;
  t->head->profile = profile_for(t);
  if (t->failed)
    return;
  t->head->exits[swaps_exits] = (BlockExit){t->next_pc, NULL, &t->head->profile->counts[0]};
  t->head->exits[!swaps_exits] = (BlockExit){target, NULL, &t->head->profile->counts[1]};
  add_step(t, step);
}

static void translate_branch(Translator *t, const IrInsn *insn) {
  if (!t->values[insn->a].is_fused) {
    end_block(t, step_for(t, STEP_IF_EQ_64, insn), insn->imm, true);
    return;
  }
  const IrInsn *compare = ir_at(t->ir, insn->a);
  StepKind kind = STEP_IF_EQ_64 + (compare->aux & ~1U) + (compare->type == IR_I32);
  end_block(t, step_for(t, kind, compare), insn->imm, compare->aux & 1);
}

static void translate_operation(Translator *t, IrRef ref) {
  const IrInsn *insn = ir_at(t->ir, ref);
  IrValue constant;
  if (ir_constant_value(t->ir, ref, &constant)) {
    t->values[ref].place = keep(t, &constant, sizeof constant);
    return;
  }
  if (ir_ops[insn->op].effect == IR_FLOW)
    finish_probe(t, insn->op == IR_JUMP ? insn->a : 0);
  Step step;
  switch (insn->op) {
    case IR_GET:
      translate_get(t, ref, insn->aux);
      return;
    case IR_SET:
      add_move(t, insn->aux, variable(t, insn->aux), place_of(t, insn->a));
      return;
    case IR_LOAD:
    case IR_STORE:
      translate_access(t, ref, insn);
      return;
    case IR_BRANCH:
      translate_branch(t, insn);
      return;
    case IR_JUMP:
      end_block(t, step_for(t, ir_is_const(t->ir, insn->a) ? STEP_GOTO : STEP_JUMP, insn),
                ir_at(t->ir, insn->a)->imm, false);
      return;
    case IR_HOST:
      end_block(t, step_for(t, STEP_HOST, insn), t->next_pc, false);
      return;
    case IR_COUNT:
      step = step_for(t, STEP_COUNT, insn);
      break;
    case IR_FAULT_IF:
      step = step_for(t, STEP_FAULT_IF, insn);
      break;
    case IR_ENV_GET:
    case IR_ENV_SET:
      step = step_for(t, insn->op == IR_ENV_GET ? STEP_ENV_GET : STEP_ENV_SET, insn);
      break;
    default:
      step = computing_step(t, insn);
      break;
  }
  step.result = place_result(t, ref);
  add_step(t, step);
}

static void translate_instruction(Translator *t) {
  IrBuilder *ir = t->ir;
  IrValue flags_kind = {0};
  IrRef last_kind = t->head->instruction_count ? ir->vars[IR_VAR_FLAGS_KIND] : 0;
  bool kind_is_known = last_kind && ir_constant_value(ir, last_kind, &flags_kind);
  ir_reset(ir);
  if (kind_is_known)
    ir->vars[IR_VAR_FLAGS_KIND] = ir_const(ir, flags_kind.u64[0]);
  t->next_pc = t->pc + machine_lift(t->machine, ir, t->pc);
  if (ir->failed || ir->code.count > MOST_TEMPORARIES) {
    t->failed = true;
    return;
  }
  find_uses(t);
  start_probe(t);
  for (IrRef ref = 1; ref < ir->code.count; ref++)
    if (is_needed(t, ref) && !t->values[ref].is_fused)
      translate_operation(t, ref);
  finish_probe(t, 0);
  bool always_faults = t->last_fault && ir_at(ir, t->last_fault)->op == IR_FAULT_IF &&
                       ir_is_const(ir, ir_at(ir, t->last_fault)->a);
  bool goes_on = !t->is_single && !always_faults &&
                 t->head->instruction_count + 1 < MOST_INSTRUCTIONS &&
                 !machine_has_breakpoint(t->machine, t->next_pc);
  if (!t->has_ended && !goes_on)
    end_block(t, (Step){.kind = STEP_GOTO}, t->next_pc, false);
  t->head->instruction_count++;
}

void summarise_probes(const Step *first, size_t count, Probe *summary) {
  *summary = (Probe){0};
  for (const Step *step = first; step < first + count; step++) {
    if (step->kind >= STEP_PROBE && step->kind <= STEP_PROBE_WIDE_ACCESS) {
      summary->reads |= step->probe->reads & ~summary->writes;
      summary->writes |= step->probe->writes;
    }
  }
}

static void add_lean_copy(Translator *t) {
  Interpreter *interpreter = t->interpreter;
  size_t count = interpreter->steps.count, lean_count = 1;
  if (t->failed || 2 * count >= UINT16_MAX)
    return;
  Probe *summary = ARENA_NEW(&interpreter->arena, Probe, 1);
  t->failed = !summary || !VEC_RESERVE(&interpreter->steps, count + 1);
  if (t->failed)
    return;
  Step *lean = interpreter->steps.items;
  for (size_t i = 0; i < count; i++)
    lean_count += lean[i].kind != STEP_PROBE;
  const Step *full = memmove(lean + lean_count, lean, count * sizeof *lean);
  interpreter->steps.count += lean_count;
  summarise_probes(full, count, summary);
  *lean++ =
      (Step){.kind = STEP_PROBE_BLOCK, .aux = (uint16_t)lean_count, .probe = summary, .imm = count};
  for (const Step *step = full; step < full + count; step++) {
    if (step->kind == STEP_PROBE)
      continue;
    *lean = *step;
    if (step->kind > STEP_PROBE && step->kind <= STEP_PROBE_AFTER)
      lean->aux = (uint16_t)(step - lean);
    if (step->kind == STEP_PROBE_ACCESS || step->kind == STEP_PROBE_WIDE_ACCESS)
      lean->kind += STEP_LEAN_ACCESS - STEP_PROBE_ACCESS;
    lean++;
  }
}

Block *translate_block(Machine *machine, uint64_t pc, bool is_single) {
  Interpreter *interpreter = machine->interpreter;
  Translator t;  // Its tables are large, and cleared as far as each instruction needs.
  t.machine = machine;
  t.interpreter = interpreter;
  t.ir = &interpreter->ir;
  Block head = {.pc = pc, .is_breakpoint = machine_has_breakpoint(machine, pc)};
  t.head = &head;
  t.next_pc = pc;
  t.is_single = is_single;
  t.has_ended = t.failed = false;
  interpreter->steps.count = 0;
  while (!t.has_ended && !t.failed) {
    head.last_pc = t.pc = t.next_pc;
    translate_instruction(&t);
  }
  if (interpreter->prober && !is_single)
    add_lean_copy(&t);
  size_t size = interpreter->steps.count * sizeof(Step);
  Block *block = t.failed ? NULL : arena_alloc(&interpreter->arena, sizeof *block + size);
  Map *blocks = is_single ? &interpreter->single_blocks : &interpreter->blocks;
  if (!block || !map_put(blocks, pc, (uintptr_t)block))
    return NULL;
  *block = head;
  memcpy(block->steps, interpreter->steps.items, size);
  interpreter->step_count += interpreter->steps.count;
  return block;
}
