#include "inspect/backtrace.h"

#include <stdio.h>

#include "inspect/unwind.h"

enum { MOST_WORDS_SEARCHED = 8192 };

typedef struct {
  Backtrace *backtrace;
  const Process *process;
  Machine *machine;
  const Functions *functions;
  UnwindState state;
  size_t waiting_depth;
  bool is_guessing;  // The stack pointer is no longer exact.
} Tracer;

Str function_name_at(const Process *process, const Functions *functions, uint64_t address) {
  if (machine_is_host_function(process->machine, address))
    return str_from(builtin_name(address) ?: "");
  const ImageSection *section = image_section_at(process->image, address);
  const ImageSymbol *function = function_at(functions, address);
  if (process->runtime && !(section && (section->access & ACCESS_EXECUTE)))
    function = section ? image_symbol_at(process->image, address, false) : NULL;
  return function ? function->name : STR("");
}

static bool add_frame(Tracer *t, uint64_t address) {
  Backtrace *backtrace = t->backtrace;
  backtrace->is_cut_short = backtrace->count == BACKTRACE_MOST_FRAMES;
  if (backtrace->is_cut_short)
    return false;
  Frame *frame = &backtrace->frames[backtrace->count++];
  *frame = (Frame){.address = address, .count = 1};
  if (!t->process->runtime || image_section_at(t->process->image, address))
    frame->where = image_source_at(t->process->image, address);
  snprintf(frame->function, sizeof frame->function, "%.*s",
           STR_ARGS(function_name_at(t->process, t->functions, address)));
  return true;
}

static bool read_word(const Tracer *t, uint64_t address, uint64_t *word) {
  unsigned size = t->machine->isa->word_bytes;
  const void *bytes = memory_span(&t->machine->memory, address, size, ACCESS_READ);
  *word = bytes ? load_le(bytes, size) : 0;
  return bytes;
}

// Whether the address follows a call that may have led to the function that holds `pc`.
static bool could_return_to(const Tracer *t, uint64_t address) {
  const ImageSymbol *function = function_at(t->functions, t->state.pc);
  CallSite call;
  if (!function || !find_call_before(t->machine, address, &call))
    return false;
  return call.is_direct ? call.target == function->address
                        : function_at(t->functions, call.address) != function;
}

// For a function that never returns: its return address is in the link register or on the stack.
static bool guess_caller(Tracer *t, UnwindState *caller) {
  *caller = (UnwindState){.pc = t->state.link, .stack = t->state.stack};
  const ImageSymbol *function = function_at(t->functions, t->state.pc);
  if (!function || (t->process->image->has_entry && function->address == t->process->image->entry))
    return false;
  t->is_guessing = true;
  if (t->state.knows_link && could_return_to(t, caller->pc))
    return true;
  for (size_t i = 0; i < MOST_WORDS_SEARCHED && read_word(t, caller->stack, &caller->pc); i++) {
    caller->stack += t->machine->isa->word_bytes;
    if (could_return_to(t, caller->pc))
      return true;
  }
  return false;
}

// Recursion leaves equal frames at equal distances, and they need not be unwound one by one.
static size_t skip_repeats(const Tracer *t, UnwindState *caller) {
  uint64_t size = caller->stack - t->state.stack;
  size_t count = 0;
  for (uint64_t word; caller->return_slot && size > 0 &&
                      read_word(t, caller->return_slot + size, &word) && word == caller->pc;
       count++) {
    caller->return_slot += size;
    caller->stack += size;
    caller->frame += caller->frame - t->state.frame == size * (count + 1) ? size : 0;
  }
  return count;
}

// The link register still holds the return address of a call that this function has made.
static bool returns_to_itself(const Tracer *t, const UnwindState *caller, const CallSite *call) {
  const ImageSymbol *function = function_at(t->functions, t->state.pc);
  bool is_recursion = function && call->is_direct && call->target == function->address;
  return t->state.knows_link && !caller->return_slot && caller->pc == t->state.link &&
         function == function_at(t->functions, call->address) && !is_recursion &&
         !machine_is_host_function(t->machine, t->state.pc);
}

// Adds the next frame out. False when there is none.
static bool add_caller(Tracer *t) {
  UnwindState caller;
  if ((t->is_guessing || !unwind(t->machine, t->functions, &t->state, &caller)) &&
      !guess_caller(t, &caller))
    return false;
  WaitingCall waiting;
  if (t->process->runtime && caller.pc == CALLBACK_RETURN_ADDRESS) {
    if (!process_waiting_call(t->process, t->waiting_depth++, &waiting) ||
        !waiting.return_address || !add_frame(t, waiting.function))
      return false;
    caller = (UnwindState){waiting.return_address, waiting.stack, caller.frame, 0, false, 0};
  }
  CallSite call;
  if (!find_call_before(t->machine, caller.pc, &call))
    return false;
  if (returns_to_itself(t, &caller, &call)) {
    t->backtrace->clobbering_call = call.address;
    return false;
  }
  Frame *last = &t->backtrace->frames[t->backtrace->count - 1];
  if (caller.pc == t->state.pc && last->address == call.address)
    last->count += 1 + skip_repeats(t, &caller);
  else if (!add_frame(t, call.address))
    return false;
  bool has_moved = caller.stack > t->state.stack || caller.pc != t->state.pc;
  t->state = caller;
  return has_moved;
}

void backtrace_take(Backtrace *backtrace, const Process *process, const Functions *functions,
                    uint64_t pc) {
  Machine *machine = process->machine;
  const Convention *convention = &machine->isa->convention;
  const uint64_t *registers = machine->cpu.general;
  uint64_t mask = low_mask(machine->isa->word_bytes * 8U);
  bool has_link = convention->link != NO_VAR;
  Tracer tracer = {
      .backtrace = backtrace,
      .process = process,
      .machine = machine,
      .functions = functions,
      .state = {.pc = pc,
                .stack = registers[convention->stack] & mask,
                .frame = convention->frame != NO_VAR ? registers[convention->frame] & mask : 0,
                .link = has_link ? registers[convention->link] & mask : 0,
                .knows_link = has_link}};
  *backtrace = (Backtrace){0};
  add_frame(&tracer, pc);
  // Recursion whose frames differ in size is folded one frame at a time, and only so far.
  for (size_t i = 0; i < 100 * BACKTRACE_MOST_FRAMES && add_caller(&tracer); i++)
    continue;
}
