// The likely cause of a fault, from the mistakes that learners make most.
#include <inttypes.h>

#include "inspect/examiner.h"

enum { MOST_STATEMENTS_BACK = 16, NEARBY_BYTES = 1 << 16 };
#define SIMULATOR_DEVICES 0xffff0000U

static const char *name_of(const Examiner *e, IrVar var) {
  return examiner_register_of(e, var)->name;
}

static Str culprit_function(const Examiner *e) {
  Str name = function_name_at(e->process, &e->functions, e->culprit);
  return name.size ? name : STR("this code");
}

// The entry point is jumped to, unless it is `main`.
static bool was_never_called(const Examiner *e) {
  const ImageSymbol *function = function_at(&e->functions, e->culprit);
  WaitingCall waiting;
  return (!function || function->address == e->image->entry) &&
         !process_waiting_call(e->process, 0, &waiting);
}

static void hint_no_caller(Examiner *e) {
  HINT(e, "nothing called %.*s, so it has nowhere to return to; end it with an exit call: %s",
       STR_ARGS(culprit_function(e)), e->idioms.exit);
}

static void hint_lost_return_address(Examiner *e) {
  const char *link = name_of(e, e->machine->isa->convention.link);
  if (was_never_called(e)) {
    hint_no_caller(e);
    return;
  }
  examiner_note(e, image_source_at(e->image, e->report->backtrace.clobbering_call),
                "this call overwrote %s", link);
  HINT(e,
       "the return address isn't saved, so %.*s returns into itself; store %s on the stack before "
       "the call, and load it again before returning",
       STR_ARGS(culprit_function(e)), link);
}

// The statement shortly before the culprit that set its base register from memory, or NULL.
static const ImageLine *load_of_base(Examiner *e) {
  const ImageLine *lines = e->image->lines.items;
  size_t index = e->image->lines.count;
  while (index > 0 && lines[index - 1].address >= e->culprit)
    index--;
  for (size_t i = index; i-- > 0 && index - i <= MOST_STATEMENTS_BACK;) {
    bool is_set = false, is_loaded = false;
    unsigned size = 1;
    for (uint64_t at = lines[i].address; size && at < min_u64(lines[i + 1].address, e->culprit);
         at += size) {
      size = lift_alone(e->machine, &e->ir, at);
      IrRef value = size ? e->ir.vars[e->base->var] : 0;
      if (flow_of(&e->ir) && flow_of(&e->ir)->op == IR_JUMP)
        return NULL;
      if (value && ir_at(&e->ir, value)->op != IR_GET) {
        is_set = true;
        is_loaded = ir_at(&e->ir, value)->op == IR_LOAD;
      }
    }
    if (is_set)
      return is_loaded ? &lines[i] : NULL;
  }
  return NULL;
}

static bool is_mapped(const Examiner *e, uint64_t address) {
  return memory_page(&e->machine->memory, address) & PAGE_MAPPED;
}

static void hint_wild_address(Examiner *e, uint64_t address) {
  const char *name = e->base ? e->base->name : e->is_in_host ? "an argument" : "the address";
  uint64_t value = e->base ? examiner_register(e, e->base->var) : address;
  const ImageLine *load =
      e->base && e->image->lines.count && e->report->where.start ? load_of_base(e) : NULL;
  if (load)
    examiner_note(e, load->where, "%s was loaded from memory here", name);
  if (value >> 32 && is_mapped(e, (uint32_t)value))
    HINT(e, "the low 32 bits of %s are a good address: was a .word loaded as 64 bits?", name);
  else if (value >= LOWEST_ADDRESS &&
           (is_mapped(e, address - PAGE_BYTES) || is_mapped(e, address + PAGE_BYTES)))
    HINT(e, "this is just outside good memory: a loop or an index has probably gone too far");
  else if (is_mapped(e, value))
    HINT(e, "%s is a good address, so the offset or index that is added to it is too large", name);
  else if (value == 0)
    HINT(e, "%s is 0, a null pointer: it was never given an address; a label's comes from %s", name,
         e->idioms.load_address);
  else
    HINT(e, "%s holds a value, not an address; to get a label's address, use %s", name,
         e->idioms.load_address);
}

static void hint_bad_access(Examiner *e) {
  uint64_t address = e->stop->detail;
  const Convention *convention = &e->machine->isa->convention;
  const char *stack = name_of(e, convention->stack);
  RegionKind kind = process_region_at(e->process, address).kind;
  const ImageSection *section = image_section_at(e->image, address);
  if (kind == REGION_BELOW_STACK &&
      examiner_register(e, convention->stack) <= address + NEARBY_BYTES)
    HINT(e, "stack overflow: look for a recursion that never ends, or a loop that lowers %s",
         stack);
  else if (e->base && e->base->var == convention->stack)
    HINT(e, "the stack is unbalanced: %s has left it; add back only what was subtracted", stack);
  else if (section && e->stop->fault == FAULT_WRITE && !(section->access & ACCESS_WRITE))
    HINT(e, "%.*s can't be written; put a variable after a .data directive",
         STR_ARGS(section->name));
  else if (e->process->options.personality->is_simulator &&
           address >> 16 == SIMULATOR_DEVICES >> 16)
    HINT(e, "RARS's keyboard and display tools are here, and need a window: use ecall instead");
  else if (kind == REGION_FREED_BLOCK)
    HINT(e, "the block was used after it had been freed");
  else if (kind == REGION_NONE || kind == REGION_BELOW_STACK)
    hint_wild_address(e, address);
}

// Control has come to something that isn't an instruction.
static void hint_no_code(Examiner *e) {
  uint64_t pc = e->machine->cpu.pc;
  const Convention *convention = &e->machine->isa->convention;
  const ImageSection *section = image_section_at(e->image, pc);
  const IrInsn *flow =
      e->culprit != pc && lift_alone(e->machine, &e->ir, e->culprit) ? flow_of(&e->ir) : NULL;
  bool has_jumped = flow && flow->op == IR_JUMP && e->stop->fault != FAULT_ILLEGAL_INSTRUCTION;
  SourceSpan data = section && e->culprit != pc ? image_source_at(e->image, pc) : NO_SPAN;
  if (!has_jumped && data.start && data.start != e->report->where.start)
    examiner_note(e, data, "the bytes of this data were run as instructions");
  if (has_jumped && flow->aux == IR_RETURN && was_never_called(e))
    hint_no_caller(e);
  else if (has_jumped && flow->aux == IR_RETURN)
    HINT(e,
         "%s doesn't hold the return address: the stack is unbalanced, or the saved copy was "
         "overwritten; %s must be the same when it is loaded as when it was stored",
         name_of(e, convention->link), name_of(e, convention->stack));
  else if (section && !(section->access & ACCESS_EXECUTE))
    HINT(e, "code in %.*s can't run; put a .text directive before the instructions",
         STR_ARGS(section->name));
  else if (has_jumped && e->base)
    hint_wild_address(e, pc);
  else if (was_never_called(e))
    HINT(e, "the program ran past its last instruction; end it with an exit call: %s",
         e->idioms.exit);
  else
    HINT(e, "%.*s ran past its last instruction; end it with a return or a jump",
         STR_ARGS(culprit_function(e)));
}

// A label of code at an odd address, at pc or the last before it. A jump to one may be rounded
// down.
static const ImageSymbol *misaligned_label(const Examiner *e) {
  uint64_t pc = e->machine->cpu.pc;
  unsigned alignment = e->machine->isa->code_alignment;
  const ImageSection *section = image_section_at(e->image, pc);
  if (!section || !(section->access & ACCESS_EXECUTE))
    return NULL;
  const ImageSymbol *label = image_symbol_at(e->image, pc + 1, true);
  bool is_odd = label && label->address % alignment != 0;
  return is_odd && !examiner_is_data(e, align_up(label->address, alignment)) ? label : NULL;
}

void explain_cause(Examiner *e) {
  FaultKind fault = e->stop->reason == STOP_FAULT ? e->stop->fault : FAULT_NONE;
  uint64_t pc = e->machine->cpu.pc;
  bool is_fetch = fault == FAULT_FETCH || (fault == FAULT_MISALIGNED && e->stop->detail == pc);
  bool moves_stack = e->base && e->base->var == e->machine->isa->convention.stack;
  const ImageSymbol *odd_label = fault != FAULT_NONE ? misaligned_label(e) : NULL;
  if (odd_label)
    HINT(e, "'%.*s' comes after data of an odd length; put .balign 4 before the label",
         STR_ARGS(odd_label->name));
  else if (is_fetch || (fault != FAULT_NONE && examiner_is_data(e, pc)))
    hint_no_code(e);
  else if (e->report->backtrace.clobbering_call && (fault == FAULT_NONE || moves_stack))
    hint_lost_return_address(e);
  else if (fault == FAULT_READ || fault == FAULT_WRITE)
    hint_bad_access(e);
  else if (fault == FAULT_MISALIGNED)
    HINT(
        e,
        "this access needs an address that is a multiple of its size; put .balign before the data");
}
