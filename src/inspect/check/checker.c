#include "inspect/check/checker.h"

#include <stdio.h>
#include <sys/mman.h>

#include "inspect/backtrace.h"

enum { MOST_NAME_COLUMNS = 80, MAIN_ARGUMENT_COUNT = 3 };

static size_t marks_size(const Checker *c) {
  return align_up(c->machine->memory.limit + PROBE_MOST_BYTES, PAGE_BYTES);
}

// The origins follow the marks. Only the pages that are touched cost anything.
static size_t shadow_size(const Checker *c) {
  return marks_size(c) + marks_size(c) / ORIGIN_GRANULE * sizeof(OriginNumber);
}

Checker *checker_new(Process *process, const Places *places, void (*found)(void *user),
                     void *user) {
  Checker *c = calloc(1, sizeof *c);
  if (!c)
    return NULL;
  Machine *machine = c->machine = process->machine;
  void *shadow = mmap(NULL, shadow_size(c), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  c->prober = (Prober){.marked = var_set_of(MARK_ALWAYS),
                       .marks = shadow == MAP_FAILED ? NULL : shadow,
                       .make_probe = make_site};
  if (!c->prober.marks || !VEC_PUSH(&c->origins, (Origin){.kind = ORIGIN_MEMORY})) {
    checker_free(c);
    return NULL;
  }
  c->memory_origins = (OriginNumber *)(c->prober.marks + marks_size(c));
  c->process = process;
  c->isa = machine->isa;
  c->places = places;
  c->diags = process->options.diags;
  c->found = found;
  c->user = user;
  c->host = machine->host;
  c->host_user = machine->host_user;
  machine->host = check_host_call;
  machine->host_user = c;
  convention_init(c);
  machine_set_prober(machine, &c->prober);
  return c;
}

void checker_free(Checker *c) {
  if (!c)
    return;
  if (c->prober.marks)
    munmap(c->prober.marks, shadow_size(c));
  map_free(&c->findings);
  map_free(&c->origin_numbers);
  map_free(&c->allocated_by);
  map_free(&c->freed_by);
  map_free(&c->has_writer);
  text_free(&c->scratch);
  VEC_FREE(&c->values);
  VEC_FREE(&c->origins);
  VEC_FREE(&c->calls.active);
  VEC_FREE(&c->callers);
  VEC_FREE(&c->writers);
  free(c);
}

// The registers that have no meaning when the program or the call starts.
static VarSet unset_at_start(const Checker *c, bool is_called) {
  const Convention *convention = &c->isa->convention;
  const Process *process = c->process;
  VarSet unset = c->saved | c->caller_saved;
  bool is_entry = process->image->has_entry && c->machine->cpu.pc == process->image->entry;
  bool has_arguments = is_called || process->options.personality->is_simulator;
  for (unsigned i = 0; i < ISA_ARGUMENT_COUNT; i++) {
    if (!is_entry)
      unset &= ~(var_set_of(convention->arguments[i]) | var_set_of(convention->float_arguments[i]));
    else if (has_arguments && i < MAIN_ARGUMENT_COUNT)
      unset &= ~var_set_of(convention->arguments[i]);
  }
  return unset;
}

void checker_begin(Checker *c) {
  IrVar link = c->isa->convention.link;
  bool is_called = link != NO_VAR && checker_register(c, link) == CALLBACK_RETURN_ADDRESS;
  c->calls.active.count = c->callers.count = c->calls.untracked = 0;
  c->prober.marked = var_set_of(MARK_ALWAYS);
  storage_begin(c);
  follow_call(c, (Activation){.function = c->machine->cpu.pc,
                              .return_address = is_called ? CALLBACK_RETURN_ADDRESS : 0,
                              .stack = checker_stack_pointer(c)});
  make_undefined(c, unset_at_start(c, is_called), 0);
}

bool checker_is_new(Checker *c, Finding finding, uint64_t pc, IrVar var) {
  uint64_t key = pc << 16 | (uint64_t)var << 8 | finding;
  return c->findings.count <= DIAG_MAX_KEPT && !map_get(&c->findings, key) &&
         (map_put(&c->findings, key, true) || diag_out_of_memory(c->diags));
}

// Adds the address to the text where there is no line to show.
static SourceSpan describe(const Checker *c, uint64_t pc, Text *text, const char *format,
                           va_list arguments) {
  SourceSpan span = places_span(c->places, pc);
  text_vprintf(text, format, arguments);
  if (!span.start) {
    text_add_string(text, " (at ");
    places_add_code_address(text, c->places, pc);
    text_add_char(text, ')');
  }
  return span;
}

void checker_warn(Checker *c, uint64_t pc, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  SourceSpan span = describe(c, pc, &text, format, arguments);
  va_end(arguments);
  diag_warning(c->diags, span, "%s", text_string(&text));
  text_free(&text);
}

void checker_note(Checker *c, uint64_t pc, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  SourceSpan span = describe(c, pc, &text, format, arguments);
  va_end(arguments);
  diag_related(c->diags, span, "%s", text_string(&text));
  text_free(&text);
}

void checker_publish(Checker *c) {
  c->found(c->user);
}

const char *checker_function_name(Checker *c, uint64_t address) {
  Str name = function_name_at(c->process, c->places->functions, address);
  c->scratch.count = 0;
  add_fitted(&c->scratch, name.size ? name : STR("the function"), MOST_NAME_COLUMNS);
  return text_string(&c->scratch);
}

const char *checker_register_name(const Checker *c, IrVar var) {
  const IsaRegister *found = isa_register_of(c->isa, var);
  return found ? found->name : "a condition flag";
}
