// Calls from the host into the guest: callbacks, constructors, `main` and exit handlers.
//
// Each leaves a Waiting record and sends the guest on its way with CALLBACK_RETURN_ADDRESS as the
// return address. So the guest can be paused inside one, or leave it by exit or longjmp.

#include "os/call.h"
#include "os/libc/stream.h"

enum { MAX_WAITING = 1 << 16 };

static uint64_t *stack_pointer(const Call *call) {
  return general_register(call, call->runtime->convention.stack);
}

static uint64_t *link_register(const Call *call) {
  return general_register(call, call->runtime->convention.link);
}

static void drop_waiting(Runtime *runtime) {
  Waiting *waiting = &runtime->waiting.items[--runtime->waiting.count];
  runtime->owned_bytes -= waiting->owned_bytes;
  free(waiting->owned);
}

static Resume after_main;

void call_unwind(Call *call, uint64_t stack) {
  Runtime *runtime = call->runtime;
  // `main` stays, because programs that unbalance the stack still return from it.
  while (runtime->waiting.count > 0 && VEC_LAST(&runtime->waiting).callee_stack < stack &&
         VEC_LAST(&runtime->waiting).resume != after_main)
    drop_waiting(runtime);
}

Waiting *call_wait(Call *call, Resume *resume, uint64_t owned_bytes) {
  Runtime *runtime = call->runtime;
  uint64_t stack = *stack_pointer(call);
  call_unwind(call, stack);
  if (runtime->waiting.count >= MAX_WAITING) {
    call_fault(call, FAULT_STACK_OVERFLOW, stack, "more than %d callbacks are nested", MAX_WAITING);
    return NULL;
  }
  Waiting waiting = {
      .resume = resume,
      .call = {call->machine->cpu.pc, *link_register(call), stack},
      .callee_stack = align_down(stack - 1, runtime->convention.stack_alignment) & word_mask(call),
      .owned_bytes = owned_bytes};
  bool fits = runtime->owned_bytes + owned_bytes <= call->process->options.memory_size;
  if (!fits || (owned_bytes && !(waiting.owned = malloc(owned_bytes))) ||
      !VEC_PUSH(&runtime->waiting, waiting)) {
    free(waiting.owned);
    call_fault(call, FAULT_HOST_CALL, 0, "out of memory");
    return NULL;
  }
  runtime->owned_bytes += owned_bytes;
  return &VEC_LAST(&runtime->waiting);
}

void call_guest(Call *call, const Waiting *waiting, uint64_t function) {
  if (call_stopped(call))
    return;
  *stack_pointer(call) = waiting->callee_stack;
  *link_register(call) = CALLBACK_RETURN_ADDRESS;
  call->machine->cpu.pc = function;
  call->result = HOST_CALLED;
}

void call_finish(Call *call) {
  WaitingCall entry = VEC_LAST(&call->runtime->waiting).call;
  *stack_pointer(call) = entry.stack;
  *link_register(call) = entry.return_address;
  drop_waiting(call->runtime);
}

uint64_t call_resume(Call *call) {
  Runtime *runtime = call->runtime;
  // A guest with a longjmp of its own abandons records without saying so.
  for (size_t count = runtime->waiting.count; count > 0; count--) {
    if (runtime->waiting.items[count - 1].callee_stack != *stack_pointer(call))
      continue;
    while (runtime->waiting.count > count)
      drop_waiting(runtime);
    break;
  }
  if (runtime->waiting.count == 0)
    return call_fault(call, FAULT_HOST_CALL, 0, "returned from a call that had already ended");
  Waiting *waiting = &VEC_LAST(&runtime->waiting);
  waiting->resume(call, waiting);
  return 0;
}

bool process_waiting_call(const Process *process, size_t depth, WaitingCall *call) {
  const Runtime *runtime = process->runtime;
  if (!runtime || depth >= runtime->waiting.count)
    return false;
  *call = runtime->waiting.items[runtime->waiting.count - 1 - depth].call;
  return true;
}

// Exiting.

// values[0] is the status, and values[1] says whether the exit is quick.
static void continue_exit(Call *call, Waiting *waiting) {
  Runtime *runtime = call->runtime;
  ExitHandlers *handlers = &runtime->libc.exit_handlers[waiting->values[1]];
  if (handlers->count > 0) {
    ExitHandler handler = handlers->items[--handlers->count];
    set_argument(call, 0, handler.argument);
    call_guest(call, waiting, handler.function);
  } else if (waiting->values[1]) {
    call_exit_raw(call, (int)waiting->values[0]);
  } else if (runtime->destructors_left > 0) {
    uint64_t slot =
        call->process->image->fini_array.address + --runtime->destructors_left * word_bytes(call);
    call_guest(call, waiting, guest_load(call, slot, word_bytes(call)));
  } else if (streams_flush(call)) {
    call->result = machine_exit(call->machine, (int)(waiting->values[0] & 0xff));
  }
}

void call_exit(Call *call, int status, bool is_quick) {
  Waiting *waiting = call_wait(call, continue_exit, 0);
  if (waiting) {
    waiting->values[0] = (uint64_t)status;
    waiting->values[1] = is_quick;
    continue_exit(call, waiting);
  }
}

void call_exit_raw(Call *call, int status) {
  const Personality *personality = call->process->options.personality;
  if (streams_hold_lost_output(call) && !personality->is_simulator) {
    Diags *diags = call->process->options.diags;
    diag_warning(diags, call_source(call),
                 "this exit skips libc's buffers: %s would have lost the output that they held",
                 personality->is_apple ? "macOS" : "Linux");
    diag_hint(diags, "call exit, or return from main");
  }
  if (streams_flush(call))
    call->result = machine_exit(call->machine, status & 0xff);
}

// Starting. values[0] is the function to call, and values[1] counts the constructors that have run.

static void set_main_arguments(Call *call) {
  set_argument(call, 0, call->runtime->argument_count);
  set_argument(call, 1, call->runtime->arguments);
  set_argument(call, 2, call->runtime->environment);
}

static bool needs_constructing(const Call *call) {
  return !call->runtime->is_constructed && !call->process->options.is_executable;
}

// False when they have all run.
static bool call_next_constructor(Call *call, Waiting *waiting) {
  if (!needs_constructing(call))
    return false;
  const Image *image = call->process->image;
  uint64_t offset = waiting->values[1]++ * word_bytes(call);
  AddressRange early = image->preinit_array;
  if (offset >= early.size + image->init_array.size) {
    call->runtime->is_constructed = true;
    call->runtime->destructors_left = image->fini_array.size / word_bytes(call);
    return false;
  }
  set_main_arguments(call);
  uint64_t slot =
      offset + (offset < early.size ? early.address : image->init_array.address - early.size);
  call_guest(call, waiting, guest_load(call, slot, word_bytes(call)));
  return true;
}

static void after_main(Call *call, Waiting *waiting) {
  waiting->resume = continue_exit;
  waiting->values[0] = (uint32_t)int_argument(call, 0);
  waiting->values[1] = false;
  continue_exit(call, waiting);
}

static void before_main(Call *call, Waiting *waiting) {
  if (call_next_constructor(call, waiting))
    return;
  waiting->resume = after_main;
  if (!call->process->options.personality->is_simulator)
    set_main_arguments(call);
  call_guest(call, waiting, waiting->values[0]);
}

// A record for a call that nothing in the guest made, whose callee gets the stack as it is.
static Waiting *wait_from_outside(Call *call, Resume *resume, uint64_t owned_bytes) {
  Waiting *waiting = call_wait(call, resume, owned_bytes);
  if (waiting) {
    waiting->call.function = CALLBACK_RETURN_ADDRESS;
    waiting->call.return_address = 0;
  }
  return waiting;
}

bool runtime_start_main(Process *process, uint64_t address) {
  Call call = call_new(process, HOST_DONE);
  Waiting *waiting = wait_from_outside(&call, before_main, 0);
  if (!waiting)
    return false;
  waiting->values[0] = address;
  waiting->callee_stack = waiting->call.stack;
  before_main(&call, waiting);
  return true;
}

// The embedder's calls.

static void after_call(Call *call, Waiting *waiting) {
  uint64_t link = waiting->values[2];
  call_finish(call);
  *link_register(call) = link;
  call->process->has_returned = true;
  call->result = machine_stop(call->machine, STOP_PAUSE);
}

static void before_call(Call *call, Waiting *waiting) {
  if (call_next_constructor(call, waiting))
    return;
  if (waiting->owned) {
    CpuState *cpu = &call->machine->cpu;
    const CpuState *saved = waiting->owned;
    const Convention *convention = &call->runtime->convention;
    for (unsigned i = 0; i < ISA_ARGUMENT_COUNT; i++) {
      unsigned vector = convention->float_arguments[i] - IR_VECTOR_VARS;
      cpu->general[convention->arguments[i]] = saved->general[convention->arguments[i]];
      cpu->vector[vector] = saved->vector[vector];
    }
  }
  waiting->resume = after_call;
  call_guest(call, waiting, waiting->values[0]);
}

static unsigned size_of_value(ValueKind kind) {
  return kind == VALUE_FLOAT ? sizeof(float) : sizeof(double);
}

static uint64_t bits_of_value(GuestValue value) {
  float narrow = (float)value.real;
  return value.kind == VALUE_INTEGER ? value.integer
         : value.kind == VALUE_FLOAT ? load_le(&narrow, sizeof narrow)
                                     : load_le(&value.real, sizeof value.real);
}

// Where the next arguments go. Strings are copied downwards from `strings`.
typedef struct {
  unsigned generals, floats;
  uint64_t stack, strings;
} Placing;

static void place_word(Call *call, Placing *next, uint64_t word, bool may_use_register) {
  if (may_use_register && next->generals < ISA_ARGUMENT_COUNT) {
    set_argument(call, next->generals++, word);
  } else {
    guest_store(call, next->stack, word_bytes(call), word);
    next->stack += word_bytes(call);
  }
}

static void place_value(Call *call, Placing *next, GuestValue value) {
  if (value.kind == VALUE_STRING) {
    next->strings -= value.string.size + 1;
    guest_write_string(call, next->strings, value.string.size ? value.string : STR(""));
    place_word(call, next, next->strings, true);
  } else if (value.kind == VALUE_INTEGER) {
    place_word(call, next, value.integer, true);
  } else if (next->floats < ISA_ARGUMENT_COUNT) {
    set_float_argument(call, next->floats++, size_of_value(value.kind), bits_of_value(value));
  } else {
    bool in_general = call->runtime->convention.variadic_floats_in_general;
    if (next->generals >= ISA_ARGUMENT_COUNT)
      next->stack = align_up(next->stack, size_of_value(value.kind));
    for (unsigned at = 0; at < size_of_value(value.kind); at += word_bytes(call))
      place_word(call, next, bits_of_value(value) >> (8 * at), in_general);
  }
}

bool process_call(Process *process, uint64_t address, const GuestValue *arguments, size_t count) {
  if (!process->runtime)
    return process->options.personality->call(process, address, arguments, count);
  if (process->machine->host_functions.size == 0)
    return false;
  Call call = call_new(process, HOST_DONE);
  bool constructs = needs_constructing(&call) &&
                    process->image->preinit_array.size + process->image->init_array.size > 0;
  Waiting *waiting = wait_from_outside(&call, before_call, constructs ? sizeof(CpuState) : 0);
  if (!waiting)
    return false;
  uint64_t needed = count > ISA_ARGUMENT_COUNT ? count * sizeof(uint64_t) : 0;
  for (size_t i = 0; i < count; i++)
    needed += arguments[i].kind == VALUE_STRING ? arguments[i].string.size + 1 : 0;
  Placing next = {.strings = waiting->callee_stack};
  next.stack = align_down(next.strings - needed, call.runtime->convention.stack_alignment);
  waiting->callee_stack = next.stack;
  for (size_t i = 0; i < count; i++)
    place_value(&call, &next, arguments[i]);
  if (call_stopped(&call)) {
    drop_waiting(call.runtime);
    return false;
  }
  if (constructs)
    memcpy(waiting->owned, &call.machine->cpu, sizeof(CpuState));
  waiting->values[0] = address;
  waiting->values[2] = *link_register(&call);
  process->has_returned = false;
  before_call(&call, waiting);
  return !call_stopped(&call);
}

GuestValue process_argument(const Process *process, ValueKind kind, unsigned number) {
  if (!process->runtime) {  // Every float is then a double.
    const Convention *convention = &process->machine->isa->convention;
    const CpuState *cpu = &process->machine->cpu;
    return (GuestValue){
        .kind = kind,
        .integer = cpu->general[convention->arguments[number]],
        .real = cpu->vector[convention->float_arguments[number] - IR_VECTOR_VARS].f64[0]};
  }
  Call call = call_new((Process *)process, HOST_DONE);
  if (kind == VALUE_INTEGER)
    return (GuestValue){.kind = kind, .integer = possible_argument(&call, number)};
  const IrValue *value = float_register(&call, number);
  return (GuestValue){.kind = kind, .real = kind == VALUE_FLOAT ? value->f32[0] : value->f64[0]};
}

void process_set_result(Process *process, GuestValue value) {
  Call call = call_new(process, HOST_DONE);
  if (value.kind == VALUE_INTEGER)
    set_argument(&call, 0, value.integer);
  else
    set_float_argument(&call, 0, size_of_value(value.kind), bits_of_value(value));
}
