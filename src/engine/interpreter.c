// Threaded code: each step ends with its own jump to the next, so the host predicts them apart.

#include "engine/interpreter.h"

#include "engine/block.h"
#include "ir/evaluate.h"
#include "ir/evaluate_integer.h"

enum { MOST_STEPS_KEPT = 2 << 20 };

Interpreter *interpreter_new(void) {
  Interpreter *interpreter = malloc(sizeof *interpreter);
  if (interpreter)
    memset(interpreter, 0, offsetof(Interpreter, temporaries));
  return interpreter;
}

void interpreter_forget(Interpreter *interpreter) {
  for (size_t i = 0; i < interpreter->profiles.capacity; i++) {
    Profile *profile = (Profile *)(uintptr_t)interpreter->profiles.slots[i].value;
    if (profile)
      VEC_FREE(&profile->targets);
  }
  map_free(&interpreter->blocks);
  map_free(&interpreter->single_blocks);
  map_free(&interpreter->profiles);
  arena_free(&interpreter->arena);
  memset((void *)interpreter->recent, 0, sizeof interpreter->recent);
  interpreter->step_count = 0;
}

void interpreter_free(Interpreter *interpreter) {
  if (!interpreter)
    return;
  interpreter_forget(interpreter);
  ir_builder_free(&interpreter->ir);
  VEC_FREE(&interpreter->steps);
  free(interpreter);
}

bool interpreter_is_full(const Interpreter *interpreter) {
  return interpreter->step_count > MOST_STEPS_KEPT;
}

void machine_set_prober(Machine *machine, Prober *prober) {
  machine->interpreter->prober = prober;
  machine_forget_code(machine);
  if (machine->compiler)
    machine->compiler->free(machine->compiler);
  machine->compiler = NULL;
}

const Profile *machine_profile_at(const Machine *machine, uint64_t pc) {
  return (const Profile *)(uintptr_t)map_get(&machine->interpreter->profiles, pc);
}

static void note_target(Profile *profile, uint64_t target) {
  for (size_t i = 0; i < profile->targets.count; i++)
    if (profile->targets.items[i] == target)
      return;
  if (profile->targets.count == PROFILE_MOST_TARGETS || !VEC_PUSH(&profile->targets, target))
    profile->has_too_many_targets = true;
}

static inline void note_divisor(Profile *profile, uint64_t divisor) {
  uint32_t *count = &profile->counts[divisor != profile->divisor];
  *count += *count != UINT32_MAX;
  profile->divisor = divisor;
}

static Block *find_block(Machine *machine, uint64_t pc, bool is_single) {
  Interpreter *interpreter = machine->interpreter;
  Block **recent = &interpreter->recent[(pc ^ pc >> 2) % RECENT_BLOCK_COUNT];
  if (!is_single && *recent && (*recent)->pc == pc)
    return *recent;
  const Map *blocks = is_single ? &interpreter->single_blocks : &interpreter->blocks;
  Block *block = (Block *)(uintptr_t)map_get(blocks, pc);
  if (!block)
    block = translate_block(machine, pc, is_single);
  if (!is_single)
    *recent = block;
  return block;
}

static inline bool allows(const Memory *memory, uint64_t address, unsigned size, Access access) {
  uint64_t last = address + size - 1;
  return address < memory->limit && last < memory->limit &&
         (memory->pages[address >> PAGE_BITS] & memory->pages[last >> PAGE_BITS] & access);
}

static inline IrValue operand(const uint64_t *place, bool is_vector) {
  return (IrValue){{place[0], is_vector ? place[1] : 0}};
}

static void evaluate(const Step *step, FloatEnv *env) {
  IrValue result = ir_evaluate(step->insn, operand(step->a, step->aux & VECTOR_A),
                               operand(step->b, step->aux & VECTOR_B),
                               operand(step->c, step->aux & VECTOR_C), env);
  step->result[0] = result.u64[0];
  if (step->aux & VECTOR_RESULT)
    step->result[1] = result.u64[1];
}

static void load_vector(uint64_t *result, const void *from, unsigned size) {
  result[0] = size >= 8 ? load_le(from, 8) : size == 4 ? load_le(from, 4) : load_le(from, size);
  result[1] = size == 16 ? load_le((const char *)from + 8, 8) : 0;
}

static void store_vector(void *to, const uint64_t *value, unsigned size) {
  if (size == 8)
    memcpy(to, value, 8);
  else
    memcpy(to, value, size);
}

static void watch(Machine *machine, const Step *step) {
  uint64_t address = *step->a + step->imm;
  if (machine->hooks.access && allows(&machine->memory, address, step->size, step->aux))
    machine->hooks.access(machine->hooks.user, machine, step->aux, address, step->size,
                          step->aux == ACCESS_WRITE ? step->b : NULL);
}

// False when the probe reads a marked variable, and has not been applied.
static inline bool apply_probe(Prober *prober, const Probe *probe) {
  VarSet read = prober->marked & probe->reads;
  VarSet news = read | ((prober->marked | ~prober->written) & probe->writes);
  // Storing only when something changes keeps one probe from waiting for the last.
  if (LIKELY(var_set_is_empty(news)))
    return true;
  if (!var_set_is_empty(read))
    return false;
  prober_overwrite(prober, probe->writes);
  return true;
}

static inline uint64_t marks_at(const Prober *prober, const Memory *memory, uint64_t address) {
  return LIKELY(address < memory->limit) ? load_le(prober->marks + address, 8) : 0;
}

// The step's `b` is the mask for its last word.
static inline bool accesses_mark(const Prober *prober, const Memory *memory, const Step *step,
                                 bool is_wide) {
  uint64_t address = *step->a + step->imm;
  return (is_wide ? marks_at(prober, memory, address) : 0) |
         (marks_at(prober, memory, address + 8 * (uint64_t)is_wide) & *step->b);
}

// The step to go on from once the prober has been called, and may have marked something.
static inline const Step *resume_after_probe(const Prober *prober, const Block *block,
                                             const Step *step) {
  const Probe *summary = block->steps[0].probe;
  return step->aux &&
                 UNLIKELY(!var_set_is_empty(prober->marked & (summary->reads | summary->writes)))
             ? step + step->aux
             : step;
}

static Interpreted stop_at(Machine *machine, uint64_t pc, StopReason reason) {
  machine->cpu.pc = pc;
  machine_stop(machine, reason);
  return (Interpreted){.progress = PROGRESS_STOPPED};
}

static Interpreted fault_at(Machine *machine, const Block *block, const Step *step, FaultKind kind,
                            uint64_t detail) {
  Interpreted stopped = stop_at(machine, block->pc + step->pc_offset, STOP_FAULT);
  machine->cpu.general[IR_VAR_BUDGET] += block->instruction_count - step->done;
  machine->stop.fault = kind;
  machine->stop.detail = detail;
  machine->stop.access_size = step->kind == STEP_FAULT_IF ? 0 : step->size;
  return stopped;
}

static Interpreted pause_at(Machine *machine, uint64_t pc, IrJumpKind kind, uint64_t from) {
  static const Progress progress[] = {[IR_PLAIN_JUMP] = PROGRESS_JUMPED,
                                      [IR_CALL] = PROGRESS_CALLED,
                                      [IR_RETURN] = PROGRESS_RETURNED};
  machine->cpu.pc = pc;
  return (Interpreted){.progress = progress[kind], .from = from};
}

#define NEXT_STEP goto *handlers[(++step)->kind]  // NOLINT(bugprone-macro-parentheses)
#define AT_ADDRESS ((void *)(memory.base + (uintptr_t)address))
#define CHECK_ACCESS(size, access)                       \
  address = *step->a + step->imm;                        \
  if (UNLIKELY(!allows(&memory, address, size, access))) \
  goto refused_##access

// Each exit has its own code, so that the host predicts the guest's branch.
#define LEAVE_BY(index)                                                               \
  do {                                                                                \
    exit = &block->exits[index];                                                      \
    if (UNLIKELY(mode != INTERPRET_ON || !exit->block))                               \
      goto leave_slowly;                                                              \
    machine->last_jump = block->last_pc;                                              \
    block = exit->block;                                                              \
    if (UNLIKELY(*budget < block->instruction_count || machine->poll == UINTPTR_MAX)) \
      goto enter;                                                                     \
    *budget -= block->instruction_count;                                              \
    step = block->steps;                                                              \
    goto *handlers[step->kind];                                                       \
  } while (0)

Interpreted interpret(Machine *machine, InterpretMode mode) {
  static const void *const handlers[STEP_KIND_COUNT] = {
#define X(name, op, aux) &&name##_64, &&name##_32, &&name##_WORD,
      INTEGER_STEPS(X)
#undef X
#define X(compare) &&IF_##compare##_64, &&IF_##compare##_32,
          BRANCH_STEPS(X)
#undef X
#define X(size) &&LOAD_##size, &&LOAD_SIGNED_##size, &&STORE_##size,
              ACCESS_SIZES(X)
#undef X
#define X(name) &&name,  // NOLINT(bugprone-macro-parentheses): a label can have none.
                  OTHER_STEPS(X)
#undef X
  };
  const Memory memory = machine->memory;
  uint64_t *budget = &machine->cpu.general[IR_VAR_BUDGET];
  FloatEnv *env = &machine->cpu.float_env;
  uint64_t pc = machine->cpu.pc;
  uint64_t address = 0;
  IrJumpKind jump_kind = IR_PLAIN_JUMP;
  BlockExit *exit = NULL;
  const Step *step = NULL;
  Block *block = find_block(machine, pc, mode == INTERPRET_ONE);

enter:
  if (!block)
    return stop_at(machine, pc, STOP_OUT_OF_MEMORY);
  if (mode != INTERPRET_ONE && block->is_breakpoint)
    return stop_at(machine, block->pc, STOP_BREAKPOINT);
  if (*budget == 0)
    return stop_at(machine, block->pc, STOP_INSTRUCTION_LIMIT);
  if (machine->is_interrupted)
    return stop_at(machine, block->pc, STOP_INTERRUPT);
  if (*budget < block->instruction_count) {
    machine->cpu.pc = block->pc;
    return interpret(machine, INTERPRET_ONE);
  }
  *budget -= block->instruction_count;
  step = block->steps;
  goto *handlers[step->kind];

leave_slowly:
  pc = exit->pc;
  jump_kind = step->kind == STEP_GOTO ? step->aux : IR_PLAIN_JUMP;
  *exit->count += *exit->count != UINT32_MAX;
leave:
  machine->last_jump = block->last_pc;
  if (mode == INTERPRET_ONE || interpreter_is_full(machine->interpreter) ||
      (mode == INTERPRET_BRIEFLY && (jump_kind != IR_PLAIN_JUMP || pc <= block->last_pc)))
    return pause_at(machine, pc, jump_kind, block->last_pc);
  block = exit && exit->block ? exit->block : find_block(machine, pc, false);
  if (exit && block && !block->is_breakpoint)
    exit->block = block;
  goto enter;

refused_ACCESS_READ:
  return fault_at(machine, block, step, FAULT_READ, address);
refused_ACCESS_WRITE:
  return fault_at(machine, block, step, FAULT_WRITE, address);

#define X(name, op, aux)                                                                    \
  name##_64 : *step->result = ir_evaluate_integer(IR_##op, aux, 64, *step->a, *step->b);    \
  NEXT_STEP;                                                                                \
  name##_32 : *step->result = ir_evaluate_integer(IR_##op, aux, 32, *step->a, *step->b);    \
  NEXT_STEP;                                                                                \
  name##_WORD : *step->result =                                                             \
      (uint64_t)sign_extend(ir_evaluate_integer(IR_##op, aux, 32, *step->a, *step->b), 32); \
  NEXT_STEP;
  INTEGER_STEPS(X)
#undef X

#define BRANCH_STEP(compare, bits)                                                                \
  IF_##compare##_##bits                                                                           \
      : if (ir_evaluate_integer(IR_COMPARE, IR_##compare, bits, *step->a, *step->b)) LEAVE_BY(1); \
  LEAVE_BY(0);
#define X(compare) BRANCH_STEP(compare, 64) BRANCH_STEP(compare, 32)
  BRANCH_STEPS(X)
#undef X

#define X(size)                                                                 \
  LOAD_##size : CHECK_ACCESS(size, ACCESS_READ);                                \
  *step->result = load_le(AT_ADDRESS, size);                                    \
  NEXT_STEP;                                                                    \
  LOAD_SIGNED_##size : CHECK_ACCESS(size, ACCESS_READ);                         \
  *step->result = (uint64_t)sign_extend(load_le(AT_ADDRESS, size), 8 * (size)); \
  NEXT_STEP;                                                                    \
  STORE_##size : CHECK_ACCESS(size, ACCESS_WRITE);                              \
  store_le(AT_ADDRESS, size, *step->b);                                         \
  NEXT_STEP;
  ACCESS_SIZES(X)
#undef X

LOAD_VECTOR:
  CHECK_ACCESS(step->size, ACCESS_READ);
  load_vector(step->result, AT_ADDRESS, step->size);
  NEXT_STEP;
STORE_VECTOR:
  CHECK_ACCESS(step->size, ACCESS_WRITE);
  store_vector(AT_ADDRESS, step->b, step->size);
  NEXT_STEP;
WATCH:
  watch(machine, step);
  NEXT_STEP;
#define PROBER (machine->interpreter->prober)
PROBE:
  if (!apply_probe(PROBER, step->probe))
    step->probe->before(PROBER, step->probe, 0);
  NEXT_STEP;
PROBE_ACCESS:
PROBE_WIDE_ACCESS:
  if (accesses_mark(PROBER, &memory, step, step->kind == STEP_PROBE_WIDE_ACCESS) ||
      !apply_probe(PROBER, step->probe))
    goto probe_access;
  NEXT_STEP;
LEAN_ACCESS:
  if (accesses_mark(PROBER, &memory, step, false))
    goto probe_access;
  NEXT_STEP;
LEAN_WIDE_ACCESS:
  if (accesses_mark(PROBER, &memory, step, true))
    goto probe_access;
  NEXT_STEP;
probe_access:
  step->probe->before(PROBER, step->probe, *step->a + step->imm);
  step = resume_after_probe(PROBER, block, step);
  NEXT_STEP;
PROBE_AFTER:
  step->probe->after(PROBER, step->probe, *step->a);
  step = resume_after_probe(PROBER, block, step);
  NEXT_STEP;
PROBE_BLOCK:
  if (UNLIKELY(!apply_probe(PROBER, step->probe))) {
    summarise_probes(step + step->aux, step->imm, step->probe);  // They may have shrunk.
    step += step->aux - 1;
  }
  NEXT_STEP;
COUNT:
  ++*(uint64_t *)(uintptr_t)step->imm;
  NEXT_STEP;
MOVE:
  *step->result = *step->a;
  NEXT_STEP;
MOVE_VECTOR:
  load_vector(step->result, step->a, sizeof(IrValue));
  NEXT_STEP;
SET_FLAGS:
  step->result[0] = *step->a;
  step->result[1] = *step->b;
  step->result[2] = *step->c;
  NEXT_STEP;
SELECT:
  *step->result = (*step->c ^ ((*step->b ^ *step->c) & -(uint64_t)(*step->a != 0))) & step->imm;
  NEXT_STEP;
DIVIDE:
  note_divisor(step->profile, *step->b);
INTEGER:
  *step->result =
      ir_evaluate_integer(step->insn->op, step->insn->aux, step->size * 8U, *step->a, *step->b);
  NEXT_STEP;
FLOAT:
  *(IrValue *)step->result = ir_evaluate_float(step->insn, operand(step->a, true),
                                               operand(step->b, true), operand(step->c, true), env);
  NEXT_STEP;
EVALUATE:
  evaluate(step, env);
  NEXT_STEP;
ENV_GET:
  *step->result = *ir_env_field(env, step->aux);
  NEXT_STEP;
ENV_SET:
  *ir_env_field(env, step->aux) = (uint8_t)*step->a;
  NEXT_STEP;
FAULT_IF:
  if (*step->a)
    return fault_at(machine, block, step, step->aux, *step->b);
  NEXT_STEP;
GOTO:
  LEAVE_BY(1);
JUMP:
  pc = *step->a;
  jump_kind = step->aux;
  exit = NULL;
  if (mode == INTERPRET_BRIEFLY && jump_kind != IR_RETURN)
    note_target(block->profile, pc);
  goto leave;
HOST:
  machine->cpu.pc = block->exits[1].pc;
  return (Interpreted){
      .from = block->last_pc, .has_request = true, .request = step->aux, .number = step->imm};
}
