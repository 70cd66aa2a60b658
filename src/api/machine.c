#include "api/machine.h"

#include "api/jit_reports.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 64, MOST_NESTED_CALLS = 200, SIGNAL_STATUS = 128 };

static const TrineStop failure = {.reason = TRINE_STOP_ERROR, .status = 1};

static HostResult call_host_function(void *user, Process *process, size_t number) {
  TrineMachine *machine = user;
  if (number >= machine->host_functions.count)
    return machine_fault(process->machine, FAULT_FETCH, process->machine->cpu.pc, "%s", "");
  TrineHostFunction function = machine->host_functions.items[number];
  machine->host_call_depth++;
  function.call(function.user, machine);
  machine->host_call_depth--;
  Machine *engine = process->machine;
  if (engine->stop.reason == STOP_NONE)
    return HOST_RETURNED;
  // The function has done its work, so the next run goes on in its caller.
  if (engine->stop.reason == STOP_PAUSE)
    engine->cpu.pc = engine->cpu.general[engine->isa->convention.link];
  return HOST_STOPPED;
}

static bool set_up(TrineMachine *machine) {
  static const Image no_image;
  static const char *const no_arguments[] = {"program"};
  const TrineProgram *program = machine->program;
  const TrineMachineOptions *options = &machine->options;
  Diags *diags = &machine->reporting.diags;
  if (program && !program->is_linked)
    return diag_error(diags, NO_SPAN, "%s",
                      trine_program_error(program) ?: "the program hasn't been linked");
  const Isa *isa = arch_isa(machine->arch);
  if (!isa || (!program && !isa->code_in_memory))
    return diag_error(diags, NO_SPAN, "a machine with no program needs an arch: AArch64 or RISC-V");
  if (!(machine->engine = machine_new(isa)))
    return diag_out_of_memory(diags);

  const TrineStreams *streams = &options->streams;
  ProcessOptions process = {
      .personality = personality_for(machine->arch, machine->dialect),
      .arguments = options->arguments.count ? options->arguments.items : no_arguments,
      .argument_count = max_u64(options->arguments.count, 1),
      .memory_size = options->memory_size,
      .has_max_output = options->has_max_output,
      .max_output = options->max_output,
      .has_seed = options->has_seed,
      .seed = options->seed,
      .policy = program && !options->has_no_files ? &program->policy : NULL,
      .streams = {streams->are_inherited,
                  {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                  streams->read,
                  streams->write,
                  streams->user},
      .window = options->owns_process ? WINDOW_LOW : WINDOW_GUARDED,
      .is_executable = program && program->is_executable,
      .diags = diags};
  machine->process = process_new(machine->engine, program ? &program->image : &no_image, &process);
  if (!machine->process)
    return false;
  process_offer(machine->process, call_host_function, machine);
  for (size_t i = 0; program && i < program->options.host_function_count; i++)
    if (!VEC_PUSH(&machine->host_functions, program->options.host_functions[i]))
      return diag_out_of_memory(diags);
  bool has_jit = attach_jit(machine);
  diag_log(diags, DIAG_INFO, "loaded for %s, on the %s", process.personality->name,
           has_jit ? "JIT" : "interpreter");
  return true;
}

TrineMachine *trine_machine_new(const TrineProgram *program, const TrineMachineOptions *options) {
  TrineMachine *machine = calloc(1, sizeof *machine);
  if (!machine)
    return NULL;
  if (options)
    machine->options = *options;
  machine->program = program;
  machine->arch = program ? program->arch : machine->options.arch;
  machine->dialect = program ? program->dialect : TRINE_DIALECT_GNU;
  reporting_init(&machine->reporting, machine->options.reporter,
                 program ? (SharedSources *)&program->shared : NULL);
  set_up(machine);
  if (!reporting_flush(&machine->reporting)) {
    process_free(machine->process);
    machine->process = NULL;
  }
  return machine;
}

void trine_machine_free(TrineMachine *machine) {
  if (!machine)
    return;
  inspector_free(machine->inspector);
  process_free(machine->process);
  if (machine->engine)
    machine_free(machine->engine);
  VEC_FREE(&machine->host_functions);
  reporting_free(&machine->reporting);
  free(machine->explanation);
  free(machine);
}

const char *trine_machine_error(const TrineMachine *machine) {
  if (!machine)
    return "out of memory";
  return *machine->reporting.first_error ? machine->reporting.first_error : NULL;
}

// Running ----------------------------------------------------------------------------------------

static int fault_status(const TrineMachine *machine) {
  if (machine->arch == TRINE_ARCH_UCPU)
    return 1;
  switch (machine->engine->stop.fault) {
    case FAULT_MISALIGNED:
      return SIGNAL_STATUS + SIGBUS;
    case FAULT_ILLEGAL_INSTRUCTION:
      return SIGNAL_STATUS + SIGILL;
    case FAULT_BREAKPOINT:
      return SIGNAL_STATUS + SIGTRAP;
    case FAULT_ABORT:
      return SIGNAL_STATUS + SIGABRT;
    case FAULT_HOST_CALL:
      return SIGNAL_STATUS + (machine->process->files.output_error == EPIPE ? SIGPIPE : SIGSYS);
    default:
      return SIGNAL_STATUS + SIGSEGV;
  }
}

TrineStop machine_public_stop(TrineMachine *machine) {
  const Stop *stop = &machine->engine->stop;
  Process *process = machine->process;
  switch (stop->reason) {
    case STOP_EXIT:
      return (TrineStop){.reason = TRINE_STOP_EXIT, .status = stop->status & 0xff};
    case STOP_FAULT:
      return (TrineStop){.reason = TRINE_STOP_FAULT,
                         .status = fault_status(machine),
                         .address = stop->fault <= FAULT_MISALIGNED ? stop->detail : 0};
    case STOP_INSTRUCTION_LIMIT:
      return (TrineStop){.reason = TRINE_STOP_INSTRUCTION_LIMIT};
    case STOP_OUTPUT_LIMIT:
      return (TrineStop){.reason = TRINE_STOP_OUTPUT_LIMIT};
    case STOP_INTERRUPT:
      return (TrineStop){.reason = TRINE_STOP_INTERRUPT};
    case STOP_OUT_OF_MEMORY:
      diag_out_of_memory(&machine->reporting.diags);
      return failure;
    default:
      if (!process->has_returned)
        return (TrineStop){.reason = TRINE_STOP_PAUSE};
      process->has_returned = false;
      return (TrineStop){.reason = TRINE_STOP_RETURN,
                         .result = {(int64_t)process_argument(process, VALUE_INTEGER, 0).integer,
                                    (float)process_argument(process, VALUE_FLOAT, 0).real,
                                    process_argument(process, VALUE_DOUBLE, 0).real}};
  }
}

static const TrineStop *fail(TrineMachine *machine) {
  reporting_flush(&machine->reporting);
  return &failure;
}

static const TrineStop *run(TrineMachine *machine) {
  machine_run(machine->engine);
  inspector_pause(machine->inspector);
  process_finish(machine->process);
  machine->stop = machine_public_stop(machine);
  machine->has_exited = machine->stop.reason == TRINE_STOP_EXIT;
  machine->has_open_call &=
      machine->stop.reason != TRINE_STOP_RETURN || machine->host_call_depth > 0;
  const Diags *diags = &machine->reporting.diags;
  bool has_failed =
      (diags->kept.count || diags->error_count) && !reporting_flush(&machine->reporting);
  // A fault or a limit says more than a warning that strictness has made an error.
  if (has_failed && machine->stop.reason <= TRINE_STOP_RETURN)
    machine->stop = failure;
  return &machine->stop;
}

static bool can_run(const TrineMachine *machine) {
  return machine_is_ready(machine) && machine->reporting.diags.error_count == 0;
}

static void report_missing_entry(TrineMachine *machine) {
  Diags *diags = &machine->reporting.diags;
  char functions[DIAG_TEXT_SIZE / 2];
  size_t size = trine_program_list_functions(machine->program, functions, sizeof functions);
  diag_error(diags, NO_SPAN, "the program has no entry point: it defines neither main nor _start");
  if (size == 0)
    diag_hint(diags, "put the label main: before the first instruction");
  else
    diag_hint(diags, "call a function, as in --call '%.*s(1, 2)'; there is %s%s",
              (int)strcspn(functions, ",("), functions, functions,
              size >= sizeof functions ? "..." : "");
}

const TrineStop *trine_machine_run(TrineMachine *machine) {
  if (!can_run(machine))
    return &failure;
  if (machine->host_call_depth > 0) {
    diag_error(&machine->reporting.diags, NO_SPAN, "a host function can't run the whole program");
    return fail(machine);
  }
  if (machine->has_exited)
    return &machine->stop;
  if (machine->has_started || machine->has_open_call)
    return run(machine);
  if (!machine->process->image->has_entry) {
    report_missing_entry(machine);
    return fail(machine);
  }
  process_start(machine->process);
  inspector_begin(machine->inspector);
  machine->has_started = true;
  return run(machine);
}

GuestValue guest_value(TrineValue value) {
  static const ValueKind kinds[] = {[TRINE_INTEGER] = VALUE_INTEGER,
                                    [TRINE_FLOAT] = VALUE_FLOAT,
                                    [TRINE_DOUBLE] = VALUE_DOUBLE,
                                    [TRINE_STRING] = VALUE_STRING};
  return (GuestValue){kinds[value.kind & 3], (uint64_t)value.integer, value.real,
                      value.string ? str_from(value.string) : STR("")};
}

static const TrineStop *call(TrineMachine *machine, uint64_t address, const TrineValue *arguments,
                             size_t count) {
  GuestValue values[MOST_ARGUMENTS];
  for (size_t i = 0; i < count; i++)
    values[i] = guest_value(arguments[i]);
  if (process_call(machine->process, address, values, count)) {
    inspector_begin(machine->inspector);
    return run(machine);
  }
  diag_error(&machine->reporting.diags, NO_SPAN, "there is no room on the stack for the call");
  return fail(machine);
}

// From a host function, or in a program that has stopped. Either goes on as if nothing had run.
static const TrineStop *call_nested(TrineMachine *machine, uint64_t address,
                                    const TrineValue *arguments, size_t count) {
  Machine *engine = machine->engine;
  CpuState saved = engine->cpu;
  const TrineStop *stop = call(machine, address, arguments, count);
  if (stop->reason == TRINE_STOP_RETURN) {
    saved.general[IR_VAR_BUDGET] = engine->cpu.general[IR_VAR_BUDGET];
    saved.float_env = engine->cpu.float_env;
    engine->cpu = saved;
    machine_stop(engine, STOP_NONE);
  }
  return stop;
}

const TrineStop *trine_machine_call(TrineMachine *machine, uint64_t address,
                                    const TrineValue *arguments, size_t count) {
  if (!can_run(machine))
    return &failure;
  if (count > MOST_ARGUMENTS || machine->host_call_depth > MOST_NESTED_CALLS) {
    diag_error(&machine->reporting.diags, NO_SPAN,
               "a call may have at most %d arguments, and be nested %d deep", MOST_ARGUMENTS,
               MOST_NESTED_CALLS);
    return fail(machine);
  }
  if (machine->host_call_depth > 0)
    return call_nested(machine, address, arguments, count);
  Machine *engine = machine->engine;
  uint64_t *stack = &engine->cpu.general[engine->isa->convention.stack];
  if (machine->has_open_call)
    *stack = machine->stack_before_call;
  machine->stack_before_call = *stack;
  machine->has_open_call = true;
  return (machine->has_started ? call_nested : call)(machine, address, arguments, count);
}

void trine_machine_limit_instructions(TrineMachine *machine, uint64_t count) {
  if (machine_is_ready(machine))
    machine_limit_instructions(machine->engine, count);
}

uint64_t trine_machine_instruction_count(const TrineMachine *machine) {
  return machine_is_ready(machine) ? machine_instruction_count(machine->engine) : 0;
}

void trine_machine_interrupt(TrineMachine *machine) {
  if (machine_is_ready(machine))
    machine_interrupt(machine->engine);
}

// Host functions and hooks -----------------------------------------------------------------------

uint64_t trine_machine_offer(TrineMachine *machine, TrineHostFunction function) {
  if (!machine_is_ready(machine) || !machine->process->runtime ||
      machine->host_functions.count == MAX_OFFERED_FUNCTIONS ||
      !VEC_PUSH(&machine->host_functions, function))
    return 0;
  return offered_function_address(machine->host_functions.count - 1);
}

static void on_instruction(void *user, Machine *engine) {
  TrineMachine *machine = user;
  if (engine->cpu.pc != CALLBACK_RETURN_ADDRESS || !engine->isa->code_in_memory)
    machine->hooks.instruction(machine->hooks.user, machine, engine->cpu.pc);
}

static void on_access(void *user, Machine *engine, Access access, uint64_t address, unsigned size,
                      const void *stored) {
  (void)engine, (void)stored;
  TrineMachine *machine = user;
  machine->hooks.access(machine->hooks.user, machine, access, address, size);
}

void trine_machine_set_hooks(TrineMachine *machine, TrineHooks hooks) {
  if (!machine_is_ready(machine))
    return;
  machine->hooks = hooks;
  machine->engine->hooks = (Hooks){.instruction = hooks.instruction ? on_instruction : NULL,
                                   .access = hooks.access ? on_access : NULL,
                                   .user = machine};
}

void trine_machine_pause(TrineMachine *machine) {
  if (machine_is_ready(machine))
    machine_stop(machine->engine, STOP_PAUSE);
}
