// Checks what the program hands to system calls and built-in functions, and follows what they do.

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "inspect/check/checker.h"
#include "os/runtime.h"

static void report_passed(Checker *c, OriginNumber origin) {
  char use[DIAG_TEXT_SIZE / 4];
  if (c->host_function == CALLBACK_RETURN_ADDRESS)
    snprintf(use, sizeof use, "is returned");
  else
    snprintf(use, sizeof use, "is passed to %s",
             c->host_function ? checker_function_name(c, c->host_function) : "a system call");
  report_undefined(c, origin, c->host_call, use);
}

// printf ------------------------------------------------------------------------------------------

static void report_format(Checker *c, const char *problem, const char *hint) {
  if (!checker_is_new(c, FINDING_FORMAT, c->host_call, 0))
    return;
  Text conversion = {0};
  add_fitted(&conversion, c->conversion, DIAG_TEXT_SIZE / 8);
  checker_warn(c, c->host_call, "%s's %s %s", checker_function_name(c, c->host_function),
               text_string(&conversion), problem);
  diag_hint(c->diags, "%s", hint);
  checker_publish(c);
  text_free(&conversion);
}

// As a double, such a value would be a NaN or far smaller than any in use.
static bool looks_like_single(uint64_t bits) {
  enum { BIAS = 127, USUAL_EXPONENTS = 40 };
  uint64_t exponent = bit_field(bits, 23, 8);
  return (bits >> 32 == 0 || bits >> 32 == UINT32_MAX) && exponent >= BIAS - USUAL_EXPONENTS &&
         exponent <= BIAS + USUAL_EXPONENTS;
}

// Whether the function that calls printf has written the register.
static bool has_set(const Checker *c, IrVar var) {
  VarSet written = c->prober.written;
  if (c->callers.count > 0 && VEC_LAST(&c->callers).is_built_in)
    written = VEC_LAST(&c->callers).written;
  return var_set_has(written & ~c->prober.marked, var);
}

// Returns whether it has found fault with a value in a register.
static bool check_conversion(Checker *c, IrVar var, bool is_undefined) {
  const Convention *convention = &c->isa->convention;
  uint64_t value = checker_register(c, var);
  bool has_float = has_set(c, convention->float_arguments[0]);
  // What main was given is still there, unless something else has been put in its place.
  bool is_unset = is_undefined || (!has_set(c, var) && value == c->process->runtime->arguments &&
                                   c->conversion.data[c->conversion.size - 1] != 'p');
  // A 32-bit register holds half of a double, which may look like anything.
  if (c->converts_float && !is_undefined && c->isa->word_bytes == 8 && looks_like_single(value))
    report_format(c, "takes a double, but is given a float",
                  "convert the value to double precision first");
  else if (c->converts_float && is_unset && has_float && var < IR_VECTOR_VARS)
    report_format(c, "takes its value from a general register, but it is in a float register",
                  "variable arguments go in general registers: move the double's bits there");
  else if (c->converts_float && is_unset && var >= IR_VECTOR_VARS && !has_float &&
           has_set(c, convention->arguments[1]))
    report_format(c, "takes a double from a float register, but only a general one was set",
                  "put the value in a float argument register, converting it if it is an integer");
  else if (!c->converts_float && is_unset && has_float && !convention->variadic_floats_in_general)
    report_format(c, "takes its value from a general register, but only a float one was set",
                  "print a double with %f, or convert it to an integer");
  else if (is_unset && !is_undefined)
    report_format(c, "is given no value", "its register still holds main's argv");
  else
    return false;
  return true;
}

static bool check_conversion_on_stack(Checker *c, uint64_t address, bool is_undefined) {
  const void *value = memory_span(&c->machine->memory, address, 8, ACCESS_READ);
  // The slot was never written, or is the one where the frame pointer is saved.
  bool is_unset = is_undefined || address == checker_register(c, c->isa->convention.frame);
  if (is_unset && c->process->options.personality->is_apple)
    report_format(c, "takes its value from the stack, but none was stored there",
                  "on Apple's systems variable arguments go at [sp], [sp, #8] and so on");
  else if (c->converts_float && value && !is_undefined && c->isa->word_bytes == 8 &&
           looks_like_single(load_le(value, 8)))
    report_format(c, "takes a double, but is given a float",
                  "convert the value to double precision first");
  else
    return false;
  return true;
}

static void on_conversion(void *checker, Str text, bool is_float) {
  Checker *c = checker;
  c->conversion = text;
  c->converts_float = is_float;
}

// Arguments and memory ---------------------------------------------------------------------------

static void on_argument(void *checker, IrVar var, unsigned bytes) {
  Checker *c = checker;
  if (!c->host_call || (!c->conversion.size && !var_set_has(c->prober.marked, var)))
    return;
  Tracked tracked = read_register(c, var, c->host_call);
  bool is_undefined = tracked.undefined.u64[0] & low_mask(8 * bytes);
  bool is_explained = c->conversion.size && check_conversion(c, var, is_undefined);
  c->conversion.size = 0;
  if (is_undefined && !is_explained)
    report_passed(c, tracked.origin);
}

static void clear_marks(Checker *c, uint64_t address, uint64_t size) {
  enum { MANY_BYTES = 64 * PAGE_BYTES };
  uint8_t *marks = c->prober.marks + address;
  // Giving the pages back keeps a large mapping from costing as much again.
  if (size < MANY_BYTES || (address | size) % PAGE_BYTES || madvise(marks, size, MADV_DONTNEED))
    memset(marks, 0, size);
}

// Whether a range can be accessed, and has any marks.
static bool has_marks(const Checker *c, uint64_t address, uint64_t size) {
  const uint8_t *marks = c->prober.marks + address;
  return size > 0 && memory_span(&c->machine->memory, address, size, PAGE_MAPPED) &&
         (marks[0] || memcmp(marks, marks + 1, size - 1) != 0);
}

static bool may_access(Checker *c, Access access, uint64_t address, uint64_t size) {
  return !c->host_call || check_access(c, c->host_call, access, (AddressRange){address, size},
                                       min_u64(c->stack, checker_stack_pointer(c)));
}

// Structures are written out with their padding. So only the first byte counts, and the last one
// of a string.
static uint64_t find_undefined_use(const Checker *c, uint64_t address, uint64_t size) {
  const uint8_t *marks = c->prober.marks + address;
  const char *bytes = memory_span(&c->machine->memory, address, size, PAGE_MAPPED);
  if (marks[0] == UINT8_MAX)
    return address;
  bool is_string = memchr(bytes, 0, size) == bytes + size - 1;
  return is_string && marks[size - 1] == UINT8_MAX ? address + size - 1 : 0;
}

static void on_access(void *checker, Access access, uint64_t address, uint64_t size) {
  Checker *c = checker;
  bool is_marked = has_marks(c, address, size) && may_access(c, access, address, size);
  if (access == ACCESS_WRITE) {
    if (is_marked)
      clear_marks(c, address, size);
    return;
  }
  uint64_t undefined = is_marked ? find_undefined_use(c, address, size) : 0;
  bool is_explained = c->conversion.size && check_conversion_on_stack(c, address, undefined);
  c->conversion.size = 0;
  if (undefined && !is_explained && c->host_call)
    report_passed(c, memory_origin(c, undefined, c->host_call));
}

static void on_copy(void *checker, uint64_t to, uint64_t from, uint64_t size) {
  Checker *c = checker;
  if (!has_marks(c, from, size) || !may_access(c, ACCESS_READ, from, size)) {
    on_access(c, ACCESS_WRITE, to, size);
  } else if (has_marks(c, to, size)
                 ? may_access(c, ACCESS_WRITE, to, size)
                 : memory_span(&c->machine->memory, to, size, PAGE_MAPPED) != NULL) {
    memmove(c->prober.marks + to, c->prober.marks + from, size);
    memmove(c->memory_origins + to / ORIGIN_GRANULE, c->memory_origins + from / ORIGIN_GRANULE,
            size / ORIGIN_GRANULE * sizeof(OriginNumber));
  }
}

static void on_block(void *checker, uint64_t address, uint64_t old_size, uint64_t new_size,
                     BlockEvent event) {
  if (event == BLOCK_MAPPED)
    clear_marks(checker, address, new_size);
  else
    follow_block(checker, address, old_size, new_size, event);
}

ProcessObserver checker_observer(Checker *c) {
  return (ProcessObserver){on_access, on_copy, on_argument, on_conversion, on_block, c};
}

// Calls ------------------------------------------------------------------------------------------

// Built-in functions leave most registers alone, but those of a real C library wouldn't.
static void clobber(Checker *c, uint64_t function, uint64_t call) {
  const IrVar *arguments = c->isa->convention.arguments;
  ResultKind kind = builtin_result_kind(function);
  VarSet results = kind == RETURNS_NOTHING ? c->results : var_set_of(arguments[0]);
  if (kind == RETURNS_INT64 && c->isa->word_bytes < 8)
    results |= var_set_of(arguments[1]);
  c->prober.marked &= ~results;
  if (kind != RETURNS_WORD_ALONE)
    make_undefined(c, (c->caller_saved | var_set_of(IR_VAR_FLAGS_A)) & ~results, call);
}

static void follow_built_in(Checker *c, HostResult result, uint64_t function, uint64_t call) {
  uint64_t pc = c->machine->cpu.pc;
  if (result == HOST_RETURNED) {
    clobber(c, function, call);
    follow_return(c, call, pc);
  } else if (result == HOST_CALLED) {
    for (unsigned i = 0; i < ISA_ARGUMENT_COUNT; i++)
      c->prober.marked &= ~(var_set_of(c->isa->convention.arguments[i]) |
                            var_set_of(c->isa->convention.float_arguments[i]));
    follow_call(c, (Activation){pc, call, CALLBACK_RETURN_ADDRESS, c->stack});
  }
}

HostResult check_host_call(void *checker, Machine *machine, HostRequest request, uint64_t number) {
  Checker *c = checker;
  uint64_t function = request == HOST_FUNCTION ? machine->cpu.pc : 0;
  uint64_t call = function ? machine->last_jump : c->last_request;
  c->host_call = call;
  c->host_function = function;
  HostResult result = c->host(c->host_user, machine, request, number);
  c->host_call = c->conversion.size = 0;
  follow_stack_pointer(c, call);
  // After a call into the guest, the embedder may set any register, as may these services.
  if (c->process->has_returned || !c->process->runtime)
    c->prober.marked &= var_set_of(MARK_ALWAYS) | var_set_of(MARK_MISALIGNED);
  else if (function)
    follow_built_in(c, result, function, call);
  else
    c->prober.marked &= ~(c->results | var_set_of(IR_VAR_FLAGS_A));
  return result;
}
