// Follows calls and returns, and compares what a function leaves with what it was given.

#include <inttypes.h>

#include "inspect/check/checker.h"
#include "inspect/unwind.h"

enum { GENERAL_RESULTS = 2, FLOAT_RESULTS = 4 };

void convention_init(Checker *c) {
  const Isa *isa = c->isa;
  const Convention *convention = &isa->convention;
  c->saved = vars_with_role(isa, ROLE_SAVED);
  // Where no register is saved there is no convention, and callers rely on what they know.
  if (!var_set_is_empty(c->saved))
    c->caller_saved = vars_with_role(isa, ROLE_ARGUMENT) | vars_with_role(isa, ROLE_TEMPORARY);
  for (unsigned i = 0; i < GENERAL_RESULTS; i++)
    c->results |= var_set_of(convention->arguments[i]);
  for (unsigned i = 0; i < FLOAT_RESULTS; i++)
    c->results |= var_set_of(convention->float_arguments[i]);
  for (VarSet left = {0, c->saved[1]};
       !var_set_is_empty(left) && c->saved_vector_count < MOST_SAVED_VECTORS;)
    c->saved_vectors[c->saved_vector_count++] = var_set_take(&left);
  if (c->process->options.personality->is_apple)
    c->reserved = var_set_of(convention->platform);
}

static void keep_vectors(const Checker *c, CallerState *caller) {
  for (size_t i = 0; i < c->saved_vector_count; i++)
    caller->vectors[i] = checker_register(c, c->saved_vectors[i]);
}

void note_writer(Checker *c, uint64_t pc, VarSet writes) {
  if (!c->keeps_vectors && (writes & c->saved)[1]) {
    c->keeps_vectors = true;
    for (size_t i = 0; i < c->callers.count; i++)
      keep_vectors(c, &c->callers.items[i]);
  }
  if (!var_set_is_empty(writes) && !map_get(&c->has_writer, pc) &&
      !(VEC_PUSH(&c->writers, (Writer){writes, pc}) && map_put(&c->has_writer, pc, true)))
    diag_out_of_memory(c->diags);
}

// The last instruction before a return that writes the variable, among those of the function that
// have been reached; or else the return itself.
static uint64_t find_writer(const Checker *c, const Activation *call, IrVar var, uint64_t pc) {
  const Functions *functions = c->places->functions;
  const ImageSymbol *entered = function_at(functions, call->function);
  const ImageSymbol *returning = function_at(functions, pc);
  uint64_t before = 0, other = 0;
  for (size_t i = 0; i < c->writers.count; i++) {
    const Writer *writer = &c->writers.items[i];
    if (!var_set_has(writer->writes, var) || writer->pc == pc)
      continue;
    const ImageSymbol *function = function_at(functions, writer->pc);
    if (function == returning && writer->pc < pc)
      before = max_u64(before, writer->pc);
    else if (function == returning || function == entered)
      other = writer->pc;
  }
  return before ?: other ?: pc;
}

void follow_call(Checker *c, Activation activation) {
  if (UNLIKELY(c->stack & c->misaligned_bits) && activation.call)
    check_alignment(c, activation.call, "is passed on to a call");
  if (UNLIKELY(!VEC_RESERVE(&c->callers, 1) || !VEC_RESERVE(&c->calls.active, 1))) {
    diag_out_of_memory(c->diags);
    c->calls.untracked++;
    return;
  }
  if (!calls_enter(&c->calls, activation))
    return;
  CallerState *caller = &c->callers.items[c->callers.count++];
  caller->written = c->prober.written;
  caller->excused = c->prober.written = (VarSet){0, 0};
  caller->is_built_in = machine_is_host_function(c->machine, activation.function);
  if (caller->is_built_in)
    return;
  // Functions save these whatever they hold, and following that would be slow.
  c->prober.marked &= ~c->saved;
  memcpy(caller->general, c->machine->cpu.general, sizeof caller->general);
  if (c->keeps_vectors)
    keep_vectors(c, caller);
}

static void note_return(Checker *c, const Activation *call, uint64_t pc, const char *how) {
  checker_note(c, pc, "%s returns here %s", checker_function_name(c, call->function), how);
}

static void report_unrestored(Checker *c, const Activation *call, IrVar var, uint64_t pc) {
  if (!checker_is_new(c, FINDING_NOT_RESTORED, call->function, var))
    return;
  const char *name = checker_register_name(c, var);
  checker_warn(c, find_writer(c, call, var, pc), "%s is callee-saved, but %s changes it", name,
               checker_function_name(c, call->function));
  note_return(c, call, pc, "without restoring it");
  diag_hint(c->diags, "store %s on the stack on entry, and load it from there before returning",
            name);
  checker_publish(c);
}

static void report_unbalanced(Checker *c, const Activation *call, uint64_t pc) {
  IrVar var = c->isa->convention.stack;
  if (!checker_is_new(c, FINDING_NOT_RESTORED, call->function, var))
    return;
  bool is_low = c->stack < call->stack;
  checker_warn(c, find_writer(c, call, var, pc), "%s leaves sp %" PRIu64 " bytes too %s",
               checker_function_name(c, call->function),
               is_low ? call->stack - c->stack : c->stack - call->stack, is_low ? "low" : "high");
  note_return(c, call, pc, "without restoring sp");
  diag_hint(c->diags, "add back to sp exactly what was subtracted");
  checker_publish(c);
}

static void report_lost_return(Checker *c, const Activation *call, uint64_t pc, uint64_t target) {
  if (!checker_is_new(c, FINDING_LOST_RETURN, pc, 0))
    return;
  IrVar link = c->isa->convention.link;
  const char *function = checker_function_name(c, call->function);
  CallSite site;
  if (link == NO_VAR && c->stack != call->stack) {
    checker_warn(c, find_writer(c, call, c->isa->convention.stack, pc),
                 "%s leaves its return address away from the top of the stack", function);
    diag_hint(c->diags, "pop as many values as were pushed");
  } else if (link != NO_VAR && find_call_before(c->machine, target, &site) &&
             function_at(c->places->functions, site.address) ==
                 function_at(c->places->functions, pc)) {
    const char *name = checker_register_name(c, link);
    checker_warn(c, site.address, "this call overwrites %s, the return address of %s", name,
                 function);
    diag_hint(c->diags, "store %s on the stack on entry, and load it from there before returning",
              name);
  } else {
    checker_warn(c, find_writer(c, call, link, pc), "%s loses its return address", function);
    diag_hint(c->diags, "load it from the slot where it was stored, and don't overwrite that slot");
  }
  note_return(c, call, pc, "to the wrong place");
  checker_publish(c);
}

// Those of the written variables that differ from the caller's, or may.
static VarSet find_changed(const Checker *c, const CallerState *caller, VarSet written) {
  uint64_t general = 0, vector = written[1];
  for (uint64_t left = written[0] & low_mask(KEPT_GENERAL_VARS); left; left &= left - 1) {
    int var = __builtin_ctzll(left);
    general |= (uint64_t)(caller->general[var] != c->machine->cpu.general[var]) << var;
  }
  for (size_t i = 0; (vector & c->saved[1]) && i < c->saved_vector_count; i++)
    if (caller->vectors[i] == checker_register(c, c->saved_vectors[i]))
      vector &= ~var_set_of(c->saved_vectors[i])[1];
  return (VarSet){general, vector};
}

static void check_what_is_left(Checker *c, size_t index, uint64_t pc) {
  const Activation *call = &c->calls.active.items[index];
  CallerState *caller = &c->callers.items[index];
  // A register that is undefined already needs no look.
  VarSet scratch = c->caller_saved & ~c->results & ~c->prober.marked;
  VarSet changed = find_changed(c, caller, c->prober.written & (c->saved | scratch));
  VarSet unrestored = changed & c->saved;
  if (UNLIKELY(!var_set_is_empty(unrestored))) {
    if (index > 0)
      caller[-1].excused |= unrestored;
    for (unrestored &= ~caller->excused; !var_set_is_empty(unrestored);)
      report_unrestored(c, call, var_set_take(&unrestored), pc);
  }
  if (UNLIKELY(c->stack != call->stack)) {
    VarSet stack = var_set_of(c->isa->convention.stack);
    if (index > 0)
      caller[-1].excused |= stack;
    if (var_set_is_empty(caller->excused & stack))
      report_unbalanced(c, call, pc);
  }
  make_undefined(c, changed & scratch, call->call);
}

// A return that fits no call is a long jump if it leaves frames behind and goes back to some call.
static void follow_stray_return(Checker *c, size_t left, uint64_t pc, uint64_t target) {
  const Activation *innermost = &VEC_LAST(&c->calls.active);
  bool is_built_in = VEC_LAST(&c->callers).is_built_in;
  CallSite site;
  bool is_long_jump = left < c->callers.count && find_call_before(c->machine, target, &site);
  if (!is_built_in && !is_long_jump && innermost->return_address)
    report_lost_return(c, innermost, pc, target);
  if (is_built_in)
    left = min_u64(left, c->callers.count - 1);
  while (is_built_in && left > 0 && c->callers.items[left - 1].is_built_in)
    left--;
  c->calls.active.count = c->callers.count = left;
  c->prober.marked &= ~c->saved;
}

void follow_return(Checker *c, uint64_t pc, uint64_t target) {
  size_t count = c->callers.count;

  if (UNLIKELY(c->calls.untracked || count == 0)) {
    c->calls.untracked -= c->calls.untracked > 0;
    return;
  }
  size_t left = count - 1;
  if (UNLIKELY(c->calls.active.items[left].return_address != target)) {
    left = calls_left_by_return(&c->calls, target, c->stack);
    if (left == count || c->calls.active.items[left].return_address != target) {
      follow_stray_return(c, left, pc, target);
      return;
    }
    for (size_t i = left + 1; i < count; i++)
      c->prober.written |= c->callers.items[i].written;
  }
  if (!c->callers.items[left].is_built_in)
    check_what_is_left(c, left, pc);
  c->prober.written |= c->callers.items[left].written;
  c->calls.active.count = c->callers.count = left;
}

void check_narrow_save(Checker *c, uint64_t pc, unsigned size) {
  IrVar link = c->isa->convention.link;
  if (size >= c->isa->word_bytes || c->callers.count == 0 || var_set_has(c->prober.written, link) ||
      !checker_is_new(c, FINDING_HALF_SAVED, pc, 0))
    return;
  checker_warn(c, pc, "this saves only %u of the %u bytes of the return address", size,
               c->isa->word_bytes);
  diag_hint(c->diags, "that fails once the code lies above 2 GiB: store and load all of %s",
            checker_register_name(c, link));
  checker_publish(c);
}

void report_reserved(Checker *c, uint64_t pc, IrVar var) {
  if (!checker_is_new(c, FINDING_RESERVED, pc, var))
    return;
  checker_warn(c, pc, "this writes %s, which Apple's systems reserve",
               checker_register_name(c, var));
  diag_hint(c->diags, "they may clear it at any moment: use another register");
  checker_publish(c);
}
