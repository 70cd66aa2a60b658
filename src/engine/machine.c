#include "engine/machine.h"

#include <stdio.h>

#include "base/host_floats.h"
#include "engine/interpreter.h"

enum { LONGEST_INSTRUCTION = 16 };

Machine *machine_new(const Isa *isa) {
  Machine *machine = calloc(1, sizeof *machine);
  if (!machine)
    return NULL;
  machine->isa = isa;
  machine->cpu.float_env = isa->float_env;
  machine->lifted_float_modes = isa->float_env.modes;
  machine->cpu.general[IR_VAR_BUDGET] = machine->budget_given = NO_INSTRUCTION_LIMIT;
  machine->interpreter = interpreter_new();
  if (machine->interpreter)
    return machine;
  free(machine);
  return NULL;
}

void machine_free(Machine *machine) {
  if (!machine)
    return;
  if (machine->compiler)
    machine->compiler->free(machine->compiler);
  interpreter_free(machine->interpreter);
  map_free(&machine->breakpoints);
  map_free(&machine->execution_counters);
  arena_free(&machine->arena);
  memory_free(&machine->memory);
  free(machine);
}

HostResult machine_stop(Machine *machine, StopReason reason) {
  memset(&machine->stop, 0, offsetof(Stop, message) + 1);
  machine->stop.reason = reason;
  return HOST_STOPPED;
}

HostResult machine_exit(Machine *machine, int status) {
  machine_stop(machine, STOP_EXIT);
  machine->stop.status = status;
  return HOST_STOPPED;
}

HostResult machine_fault(Machine *machine, FaultKind kind, uint64_t detail, const char *format,
                         ...) {
  machine_stop(machine, STOP_FAULT);
  machine->stop.fault = kind;
  machine->stop.detail = detail;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(machine->stop.message, sizeof machine->stop.message, format, arguments);
  va_end(arguments);
  return HOST_STOPPED;
}

void machine_interrupt(Machine *machine) {
  machine->is_interrupted = true;
  machine->poll = UINTPTR_MAX;
}

void machine_limit_instructions(Machine *machine, uint64_t count) {
  uint64_t done = machine_instruction_count(machine);
  count = min_u64(count, NO_INSTRUCTION_LIMIT);
  machine->cpu.general[IR_VAR_BUDGET] = count;
  machine->budget_given = done + count;
  if (!machine->counts_instructions)
    machine_forget_code(machine);
  machine->counts_instructions = true;
}

uint64_t machine_instruction_count(const Machine *machine) {
  uint64_t left = machine->cpu.general[IR_VAR_BUDGET];
  return machine->counts_instructions ? machine->budget_given - left : 0;
}

// A hook may ask for this in the middle of an instruction, so the code goes only afterwards.
void machine_forget_code(Machine *machine) {
  machine->memory.translations_are_stale = true;
}

static void drop_code(Machine *machine) {
  machine->lifted_float_modes = machine->cpu.float_env.modes;
  machine->memory.translations_are_stale = false;
  interpreter_forget(machine->interpreter);
  if (machine->compiler)
    machine->compiler->forget(machine->compiler);
}

static inline void drop_stale_code(Machine *machine) {
  if (UNLIKELY(machine->memory.translations_are_stale ||
               machine->cpu.float_env.modes != machine->lifted_float_modes))
    drop_code(machine);
}

bool machine_set_breakpoint(Machine *machine, uint64_t address, bool is_set) {
  if (is_set == machine_has_breakpoint(machine, address))
    return true;
  machine_forget_code(machine);
  if (is_set)
    return map_put(&machine->breakpoints, address, true);
  map_remove(&machine->breakpoints, address);
  return true;
}

IsaCode machine_code_at(const Machine *machine, uint64_t address) {
  IsaCode code = {
      .pc = address, .program = machine->program, .float_modes = machine->lifted_float_modes};
  if (machine->isa->code_in_memory) {
    code.size = memory_extent(&machine->memory, address, LONGEST_INSTRUCTION, ACCESS_EXECUTE);
    code.bytes = memory_span(&machine->memory, address, code.size, ACCESS_EXECUTE);
  }
  return code;
}

static unsigned lift(Machine *machine, IrBuilder *ir, uint64_t pc) {
  if (machine_is_host_function(machine, pc)) {
    ir_host(ir, HOST_FUNCTION, machine_host_function_index(machine, pc));
    return 0;
  }
  if (pc & (machine->isa->code_alignment - 1U)) {
    ir_fault(ir, FAULT_MISALIGNED, pc);
    return 0;
  }
  IsaCode code = machine_code_at(machine, pc);
  bool has_code = !machine->isa->code_in_memory || code.size > 0;
  unsigned size = has_code ? machine->isa->lift(ir, &code) : 0;
  if (size == 0)
    ir_fault(ir, FAULT_FETCH, pc + code.size);
  else if (machine->isa->code_in_memory)
    memory_note_translated(&machine->memory, pc, size);
  return size;
}

// The count comes after whatever may fault, and before the operation that leaves.
static void count_execution(Machine *machine, IrBuilder *ir, IrRef first, uint64_t pc) {
  uint64_t counter = map_get(&machine->execution_counters, pc);
  if (!counter)
    counter = (uintptr_t)ARENA_NEW(&machine->arena, uint64_t, 1);
  ir->failed |= !counter || !map_put(&machine->execution_counters, pc, counter);
  IrRef count = ir_emit(ir, (IrInsn){.op = IR_COUNT, .type = IR_I64, .imm = counter});
  if (count > first && ir_ops[ir_at(ir, count - 1)->op].effect == IR_FLOW) {
    IrInsn flow = ir->code.items[count - 1];
    ir->code.items[count - 1] = ir->code.items[count];
    ir->code.items[count] = flow;
  }
}

unsigned machine_lift(Machine *machine, IrBuilder *ir, uint64_t pc) {
  IrRef first = (IrRef)ir->code.count;
  unsigned size = lift(machine, ir, pc);
  if (machine->counts_executions)
    count_execution(machine, ir, first, pc);
  return size;
}

void machine_count_executions(Machine *machine) {
  machine->counts_executions = true;
  machine_forget_code(machine);
}

bool machine_execution_counts(const Machine *machine, Map *by_pc) {
  for (size_t i = 0; i < machine->execution_counters.capacity; i++) {
    MapSlot slot = machine->execution_counters.slots[i];
    uint64_t count = slot.value ? *(const uint64_t *)(uintptr_t)slot.value : 0;
    if (count && !map_put(by_pc, slot.key, map_get(by_pc, slot.key) + count))
      return false;
  }
  return true;
}

static HostResult ask_host(Machine *machine, HostRequest request, uint64_t number) {
  if (request == HOST_CODE_CHANGED)
    machine_forget_code(machine);
  if (request >= HOST_CODE_CHANGED)
    return HOST_DONE;
  if (!machine->host)
    return machine_fault(machine, FAULT_HOST_CALL, number, "this machine has no system calls");
  return machine->host(machine->host_user, machine, request, number);
}

Progress machine_request(Machine *machine, HostRequest request, uint64_t number, uint64_t from) {
  static const Progress progress[] = {[HOST_DONE] = PROGRESS_JUMPED,
                                      [HOST_RETURNED] = PROGRESS_RETURNED,
                                      [HOST_CALLED] = PROGRESS_CALLED,
                                      [HOST_STOPPED] = PROGRESS_STOPPED};
  HostResult result = ask_host(machine, request, number);
  StopReason reason = machine->stop.reason;
  if (result != HOST_STOPPED) {
    machine->stop.reason = STOP_NONE;  // The handler may have made a run of its own.
    if (request == HOST_FUNCTION)
      machine->last_jump = from;
  } else if (reason == STOP_FAULT || reason == STOP_INTERRUPT) {
    machine->cpu.pc = from;
    machine->cpu.general[IR_VAR_BUDGET]++;
    uint64_t *counter = (uint64_t *)(uintptr_t)map_get(&machine->execution_counters, from);
    if (counter)
      --*counter;
  }
  drop_stale_code(machine);
  return progress[result];
}

static Progress advance(Machine *machine, InterpretMode mode) {
  Interpreted last = interpret(machine, mode);
  // A fault for want of code is kept like any translation, and memory may be mapped there later.
  if (interpreter_is_full(machine->interpreter) ||
      (last.progress == PROGRESS_STOPPED && machine->stop.fault == FAULT_FETCH))
    machine_forget_code(machine);
  if (last.has_request)
    return machine_request(machine, last.request, last.number, last.from);
  drop_stale_code(machine);
  return last.progress;
}

Progress machine_interpret_briefly(Machine *machine) {
  return advance(machine, INTERPRET_BRIEFLY);
}

Progress machine_interpret_one(Machine *machine) {
  return advance(machine, INTERPRET_ONE);
}

static void step_with_hooks(Machine *machine) {
  const Hooks *hooks = &machine->hooks;
  if (hooks->instruction && machine->cpu.general[IR_VAR_BUDGET] > 0 && !machine->is_interrupted)
    hooks->instruction(hooks->user, machine);
  if (machine->stop.reason != STOP_NONE)
    return;
  drop_stale_code(machine);
  uint64_t from = machine->cpu.pc;
  Progress progress = advance(machine, INTERPRET_ONE);
  if (hooks->transfer && (progress == PROGRESS_CALLED || progress == PROGRESS_RETURNED))
    hooks->transfer(hooks->user, machine, progress == PROGRESS_CALLED ? IR_CALL : IR_RETURN, from);
}

static bool has_hooks(const Machine *machine) {
  return machine->hooks.instruction || machine->hooks.access || machine->hooks.transfer;
}

const Stop *machine_run(Machine *machine) {
  HostFloats host_floats;
  host_floats_use_default(&host_floats);
  machine_stop(machine, STOP_NONE);
  drop_stale_code(machine);
  if (machine_has_breakpoint(machine, machine->cpu.pc))
    step_with_hooks(machine);
  while (machine->stop.reason == STOP_NONE) {
    if (machine_has_breakpoint(machine, machine->cpu.pc))
      machine_stop(machine, STOP_BREAKPOINT);
    else if (has_hooks(machine))
      step_with_hooks(machine);
    else if (machine->compiler)
      machine->compiler->run(machine->compiler);
    else
      advance(machine, INTERPRET_ON);
  }
  if (machine->stop.reason == STOP_INTERRUPT) {
    machine->poll = 0;
    machine->is_interrupted = false;
  }
  host_floats_restore(&host_floats);
  return &machine->stop;
}
