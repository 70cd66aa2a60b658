// Decides what runs next: compiled code where there is some, and otherwise the interpreter, which
// comes back at each call, return and jump backwards so that those can be counted.
//
// Once compiled code has been entered it stays outermost, and calls jit_resume() for whatever it
// lacks. Interpreted calls and returns are mirrored on its stack, so the two can call each other.

#include "jit/jit.h"

#include "ir/evaluate.h"
#include "jit/host.h"
#include "jit/runtime.h"

// A loop waits longer, since the function around it may be about to get hot too.
enum { DEFAULT_THRESHOLD = 300, LOOP_PATIENCE = 4 };

void jit_forget(Compiler *compiler) {
  Jit *jit = (Jit *)compiler;
  map_free(&jit->entries);
  map_free(&jit->tripped);
  arena_free(&jit->arena);
  jit->compiled.count = 0;
  jit->sites.items.count = jit->sites.accesses.count = jit->sites.words.count = 0;
  tally_settle(&jit->sites.tally);
  tally_free(&jit->sites.tally);
  cache_clear(&jit->cache);
  jit->generation++;
}

static uintptr_t find_code(Jit *jit, bool counts, bool is_call) {
  const Machine *machine = jit->machine;
  uint64_t pc = machine->cpu.pc;
  if (pc >= CODE_SPACE || pc & (machine->isa->code_alignment - 1U))
    return 0;
  Entry *entry = counts ? jit_entry(jit, pc) : (Entry *)(uintptr_t)map_get(&jit->entries, pc);
  if (!entry || entry->code || !counts)
    return entry ? entry->code : 0;
  uint64_t threshold = (uint64_t)jit->options.threshold * (is_call ? 1 : LOOP_PATIENCE);
  if (++entry->heat <= threshold << min_u64(4U * entry->times_compiled, 30))
    return 0;
  uint32_t generation = jit->generation;
  entry->starts_in_loop = !is_call;
  jit_compile(jit, pc, entry);
  return generation == jit->generation ? entry->code : 0;
}

static void push_frame(Jit *jit) {
  JitFrame *frame = frame_of(jit->machine);
  if (jit->is_inside)
    *--frame->stack_top = jit->linkage.stubs[STUB_ANY_COMEBACK];
}

// Frames may return to code that is gone, or be too many. The guest doesn't depend on them.
static void drop_frames_if_need_be(Jit *jit) {
  JitFrame *frame = frame_of(jit->machine);
  if (jit->is_inside &&
      (jit->stack_generation != jit->generation || frame->stack_top <= jit->cache.stack_limit)) {
    frame->stack_top = jit->stack_bottom;
    jit->stack_generation = jit->generation;
  }
}

// Whether the return is to compiled code, which then takes the frame off itself.
static bool returns_to_compiled_code(Jit *jit) {
  JitFrame *frame = frame_of(jit->machine);
  if (!jit->is_inside || frame->stack_top == jit->stack_bottom)
    return false;
  if (*frame->stack_top != jit->linkage.stubs[STUB_ANY_COMEBACK])
    return true;
  frame->stack_top++;
  return false;
}

static inline void notice_float_mode(Jit *jit) {
  FloatEnv env = jit->machine->cpu.float_env;
  if (jit->has_soft_floats || (env.rounding == ROUND_NEAREST_EVEN && !(env.modes & FLOAT_FLUSH)))
    return;
  jit->has_soft_floats = true;
  jit_forget(&jit->compiler);
}

static inline Progress call_host_function(Machine *machine) {
  uint64_t pc = machine->cpu.pc;
  uint64_t *budget = &machine->cpu.general[IR_VAR_BUDGET];
  if (*budget == 0 || machine->is_interrupted || machine->breakpoints.count > 0 ||
      machine->counts_executions)
    return machine_interpret_briefly(machine);
  --*budget;
  return machine_request(machine, HOST_FUNCTION, machine_host_function_index(machine, pc), pc);
}

// Interprets until there is host code to go to, and returns that; 0 when the machine has stopped.
static uintptr_t interpret_until_code(Jit *jit, Progress progress) {
  Machine *machine = jit->machine;
  while (progress != PROGRESS_STOPPED) {
    notice_float_mode(jit);
    drop_frames_if_need_be(jit);
    if (progress == PROGRESS_RETURNED && returns_to_compiled_code(jit))
      return jit->linkage.stubs[STUB_RETURN];
    bool is_host_function = machine_is_host_function(machine, machine->cpu.pc);
    uintptr_t code =
        is_host_function || machine->is_interrupted
            ? 0
            : find_code(jit, progress != PROGRESS_RETURNED, progress == PROGRESS_CALLED);
    drop_frames_if_need_be(jit);
    if (code)
      return progress == PROGRESS_CALLED ? jit->linkage.stubs[STUB_CALL] : code;
    if (progress == PROGRESS_CALLED)
      push_frame(jit);
    progress = is_host_function ? call_host_function(machine) : machine_interpret_briefly(machine);
  }
  return 0;
}

static Progress leave_at_site(Jit *jit, const Site *site) {
  sites_restore(&jit->sites, site, jit->machine);
  drop_frames_if_need_be(jit);
  for (unsigned i = 0; i < site->inlined_depth; i++)
    push_frame(jit);
  jit_learn_from(jit, site);
  return machine_interpret_briefly(jit->machine);
}

// Once every flag is raised there is nothing to gather or to clear.
static bool tracks_float_flags(const Jit *jit) {
  return jit->generator.uses_floats && jit->machine->cpu.float_env.flags != FLOAT_ALL_FLAGS;
}

static void gather_float_flags(Jit *jit) {
  if (tracks_float_flags(jit))
    jit->machine->cpu.float_env.flags |= host_float_flags();
}

static void prepare_to_resume(Jit *jit, uintptr_t code) {
  Machine *machine = jit->machine;
  frame_of(machine)->resume_at = code ? code : jit->linkage.stubs[STUB_EXIT];
  if (tracks_float_flags(jit))
    host_keep_float_flags(machine->cpu.float_env.flags);
}

static uintptr_t leave_for_function(Jit *jit) {
  Machine *machine = jit->machine;
  if (!machine_is_host_function(machine, machine->cpu.pc)) {
    find_code(jit, true, true);  // It counts as a call, but has its frame already.
    return interpret_until_code(jit, PROGRESS_JUMPED);
  }
  Progress progress = call_host_function(machine);
  notice_float_mode(jit);
  bool can_return = progress == PROGRESS_RETURNED && jit->stack_generation == jit->generation;
  return LIKELY(can_return) ? jit->linkage.stubs[STUB_RETURN] : interpret_until_code(jit, progress);
}

void jit_resume(Machine *machine, Leaving why, uint64_t value, uint64_t from) {
  Jit *jit = (Jit *)machine->compiler;
  gather_float_flags(jit);
  machine->cpu.pc = value;
  uintptr_t code = 0;
  if (why == LEAVE_FOR_FUNCTION) {
    code = leave_for_function(jit);
  } else if (why == LEAVE_AT_SITE) {
    code = interpret_until_code(jit, leave_at_site(jit, &jit->sites.items.items[value]));
  } else if (why == LEAVE_FOR_CODE) {
    machine->last_jump = from;
    code = interpret_until_code(jit, PROGRESS_JUMPED);
  } else if (machine_interpret_one(machine) != PROGRESS_STOPPED) {
    code = interpret_until_code(jit, PROGRESS_RETURNED);
  }
  prepare_to_resume(jit, code);
}

// The host's own arithmetic in there must not leave flags behind.
void jit_evaluate(Machine *machine, const IrInsn *insn) {
  IrValue *operands = frame_of(machine)->operands;
  FloatEnv *env = &machine->cpu.float_env;
  bool is_float = ir_ops[insn->op].effect == IR_FLOAT;
  if (is_float)
    env->flags |= host_float_flags();
  operands[0] = ir_evaluate(insn, operands[0], operands[1], operands[2], env);
  if (is_float)
    host_keep_float_flags(env->flags);
}

// An interrupt may come between the test and the store, so the test is made after it.
static void arm_poll(Jit *jit) {
  Machine *machine = jit->machine;
  if (machine->poll != (uintptr_t)jit->cache.stack_limit)
    machine->poll = (uintptr_t)jit->cache.stack_limit;
  if (machine->is_interrupted)
    machine->poll = UINTPTR_MAX;
}

static void enter(Jit *jit, uintptr_t code) {
  JitFrame *frame = frame_of(jit->machine);
  uintptr_t *outer_top = frame->stack_top;
  uintptr_t outer_host_stack = frame->host_stack;
  *--frame->stack_top = jit->linkage.stubs[STUB_BOTTOM];
  jit->stack_bottom = frame->stack_top;
  jit->stack_generation = jit->generation;
  jit->is_inside = true;
  Jit *outer_jit = signals_set_running(jit);
  arm_poll(jit);
  prepare_to_resume(jit, code);
  ((void (*)(Machine *))jit->linkage.stubs[STUB_ENTER])(jit->machine);
  signals_set_running(outer_jit);
  frame->stack_top = outer_top;
  frame->host_stack = outer_host_stack;
}

// A host function may start a run within a run, which goes on from the top of the same stack.
static void jit_run(Compiler *compiler) {
  Jit *jit = (Jit *)compiler;
  bool was_inside = jit->is_inside;
  uintptr_t *outer_bottom = jit->stack_bottom;
  uint32_t outer_generation = jit->stack_generation;
  jit->is_inside = false;
  uintptr_t code = interpret_until_code(jit, PROGRESS_JUMPED);
  if (code)
    enter(jit, code);
  tally_settle(&jit->sites.tally);
  jit->is_inside = was_inside;
  jit->stack_bottom = outer_bottom;
  jit->stack_generation = outer_generation;
  if (was_inside)
    arm_poll(jit);
}

static void jit_free(Compiler *compiler) {
  Jit *jit = (Jit *)compiler;
  cache_free(&jit->cache);
  jit_forget(compiler);
  VEC_FREE(&jit->compiled);
  sites_free(&jit->sites);
  region_free(&jit->region);
  generator_free(&jit->generator);
  free(jit);
}

bool jit_attach(Machine *machine, const JitOptions *options) {
  Jit *jit = calloc(1, sizeof *jit);
  if (!jit)
    return false;
  jit->compiler = (Compiler){jit_run, jit_forget, jit_free};
  jit->machine = machine;
  jit->options = *options;
  if (jit->options.threshold == 0)
    jit->options.threshold = DEFAULT_THRESHOLD;
  machine->compiler = &jit->compiler;
  return true;
}
