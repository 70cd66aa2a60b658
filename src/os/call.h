// One call of a built-in function or a system call: its arguments, its result, and checked access
// to the guest's memory.
//
// A failed access stops the machine and marks the call, which then only needs to return.
#pragma once

#include "ir/soft_float.h"
#include "os/runtime.h"

typedef struct Builtin Builtin;

struct Call {
  Process *process;
  Machine *machine;
  Runtime *runtime;
  const Builtin *builtin;  // NULL for a system call.
  HostResult result;
};

struct Builtin {
  const char *name;
  uint64_t (*run)(Call *call);
  uint8_t returns;   // ResultKind
  uint16_t variant;  // Tells apart the names that share one function.
};

typedef struct {
  const Builtin *rows;
  size_t count;
} BuiltinTable;

#define BUILTIN_TABLE(rows) \
  { rows, COUNT_OF(rows) }

static inline Call call_new(Process *process, HostResult result) {
  return (Call){process, process->machine, process->runtime, NULL, result};
}

static inline bool call_stopped(const Call *call) {
  return call->result == HOST_STOPPED;
}

static inline unsigned call_variant(const Call *call) {
  return call->builtin->variant;
}

static inline unsigned word_bytes(const Call *call) {
  return call->runtime->word_bytes;
}

static inline uint64_t word_mask(const Call *call) {
  return word_bytes(call) == 8 ? UINT64_MAX : UINT32_MAX;
}

static inline bool is_apple(const Call *call) {
  return call->process->options.personality->is_apple;
}

bool is_aarch64(const Call *call);

static inline uint64_t *general_register(const Call *call, IrVar var) {
  return &call->machine->cpu.general[var];
}

static inline IrValue *float_register(const Call *call, unsigned number) {
  IrVar var = call->runtime->convention.float_arguments[number];
  return &call->machine->cpu.vector[var - IR_VECTOR_VARS];
}

// For a value that may turn out not to be an argument: no observer hears of it.
static inline uint64_t possible_argument(const Call *call, unsigned number) {
  return *general_register(call, call->runtime->convention.arguments[number]);
}

// Only the low `bytes` matter.
static inline uint64_t sized_argument(const Call *call, unsigned number, unsigned bytes) {
  OBSERVE(call->process->observer, argument, call->runtime->convention.arguments[number], bytes);
  return possible_argument(call, number);
}

static inline uint64_t argument(const Call *call, unsigned number) {
  return sized_argument(call, number, word_bytes(call));
}

static inline int int_argument(const Call *call, unsigned number) {
  return (int32_t)sized_argument(call, number, sizeof(int32_t));
}

static inline int64_t long_argument(const Call *call, unsigned number) {
  return sign_extend(argument(call, number), 8 * word_bytes(call));
}

static inline void set_argument(Call *call, unsigned number, uint64_t value) {
  *general_register(call, call->runtime->convention.arguments[number]) = value & word_mask(call);
}

// A value of two words.
static inline void return_pair(Call *call, Bits128 value) {
  set_argument(call, 0, (uint64_t)value);
  set_argument(call, 1, (uint64_t)(word_bytes(call) == 8 ? value >> 64 : value >> 32));
}

static inline void return_integer(Call *call, ResultKind kind, uint64_t value) {
  if (kind == RETURNS_INT)
    value =
        call->runtime->convention.int_is_sign_extended ? (uint64_t)(int32_t)value : (uint32_t)value;
  if (UNLIKELY(kind == RETURNS_INT64 && word_bytes(call) < 8))
    return_pair(call, value);
  else if (kind != RETURNS_NOTHING)
    set_argument(call, 0, value);
}

// `bytes` is the size of a float that a float register holds.
void set_float_argument(Call *call, unsigned number, unsigned bytes, Bits128 bits);

// Reads arguments in order, wherever the convention puts them.
typedef struct {
  Call *call;
  bool is_variadic;
  unsigned next_general, next_float;
  // For a va_list, where argument register 0 of each kind was saved; otherwise 0.
  uint64_t saved_general, saved_float;
  uint64_t stack;
} Arguments;

static inline bool is_passed_by_address(const Call *call, unsigned bytes) {
  return bytes > 2 * word_bytes(call);
}

// `result_bytes` is the size of the function's result, which may need a hidden argument.
static inline Arguments arguments_named(Call *call, unsigned result_bytes) {
  return (Arguments){.call = call,
                     .next_general = is_passed_by_address(call, result_bytes),
                     .stack = *general_register(call, call->runtime->convention.stack)};
}

// Those after the first `named` ones, which are all words.
static inline Arguments arguments_variadic(Call *call, unsigned named) {
  Arguments arguments = arguments_named(call, 0);
  arguments.is_variadic = true;
  arguments.next_general = is_apple(call) ? ISA_ARGUMENT_COUNT : named;
  if (is_apple(call) || call->runtime->convention.variadic_floats_in_general)
    arguments.next_float = ISA_ARGUMENT_COUNT;
  return arguments;
}

Arguments arguments_from_list(Call *call, uint64_t list);
Bits128 next_integer_slowly(Arguments *arguments, unsigned bytes);

// `bytes` is 1 to 16. What lies above them in the result is unspecified.
static inline Bits128 next_integer(Arguments *arguments, unsigned bytes) {
  if (LIKELY(bytes <= word_bytes(arguments->call) && arguments->next_general < ISA_ARGUMENT_COUNT &&
             !arguments->saved_general))
    return sized_argument(arguments->call, arguments->next_general++, bytes);
  return next_integer_slowly(arguments, bytes);
}

Bits128 next_float(Arguments *arguments, unsigned bytes);
void return_float(Call *call, unsigned bytes, Bits128 bits);

static inline uint64_t next_word(Arguments *arguments) {
  return (uint64_t)next_integer(arguments, word_bytes(arguments->call));
}

static inline unsigned long_double_bytes(const Call *call) {
  return is_apple(call) ? 8 : 16;
}

// Where the call was made.
SourceSpan call_source(const Call *call);

// Both stop the machine, unless the call has stopped already, and return 0.
uint64_t call_fault(Call *call, FaultKind kind, uint64_t detail, const char *format, ...)
    PRINTF_LIKE(4);
// At the first byte of the range that doesn't allow the access.
uint64_t call_access_fault(Call *call, uint64_t address, uint64_t size, Access access);

// An interrupted call starts again when the run goes on, so only one that has already worked
// through far more bytes than is usual gives way.
static inline bool call_may_go_on(Call *call, uint64_t progress) {
  if (UNLIKELY(progress > 1 << 16) && call->machine->is_interrupted && !call_stopped(call))
    call->result = machine_stop(call->machine, STOP_INTERRUPT);
  return !call_stopped(call);
}

static inline void observe_access(const Call *call, Access access, uint64_t address,
                                  uint64_t size) {
  if (size > 0)
    OBSERVE(call->process->observer, access, access, address, size);
}

// NULL after a fault. The caller tells the observer what part of it is used.
static inline void *guest_range(Call *call, uint64_t address, uint64_t size, Access access) {
  void *span = memory_span(&call->machine->memory, address, size, access);
  if (UNLIKELY(!span))
    call_access_fault(call, address, size, access);
  return span;
}

// The same, for bytes that are all used.
static inline void *guest_span(Call *call, uint64_t address, uint64_t size, Access access) {
  void *span = guest_range(call, address, size, access);
  if (span)
    observe_access(call, access, address, size);
  return span;
}

// What can be read from the address to the end of its page; empty after a fault.
static inline Str guest_page(Call *call, uint64_t address) {
  const Memory *memory = &call->machine->memory;
  if (LIKELY(memory_page(memory, address) & ACCESS_READ))
    return (Str){(const char *)(memory->base + address), PAGE_BYTES - address % PAGE_BYTES};
  call_access_fault(call, address, 1, ACCESS_READ);
  return STR("");
}

Str guest_long_text(Call *call, uint64_t address, uint64_t most);

// Up to a NUL or to `most` bytes; empty after a fault.
static inline Str guest_text(Call *call, uint64_t address, uint64_t most) {
  if (LIKELY(most > 0 && !call->process->observer)) {
    Str page = guest_page(call, address);
    const char *end = memchr(page.data, 0, min_u64(page.size, most));
    if (LIKELY(end))
      return str_between(page.data, end);
  }
  return guest_long_text(call, address, most);
}

static inline Str guest_string(Call *call, uint64_t address) {
  return guest_text(call, address, UINT64_MAX);
}

// Allocating may unmap freed blocks, so text that was found beforehand must pass this before it is
// read again. It may also be the host's own. False after a fault.
static inline bool guest_still_holds(Call *call, Str text) {
  const Memory *memory = &call->machine->memory;
  uint64_t address = (uintptr_t)text.data - memory->base;
  return address >= memory->limit || guest_range(call, address, text.size, ACCESS_READ);
}

// 0 after a fault.
static inline uint64_t guest_load(Call *call, uint64_t address, unsigned size) {
  const void *span = guest_span(call, address, size, ACCESS_READ);
  return span ? load_le(span, size) : 0;
}

// `bytes` may be in the guest's memory too. Does nothing once the call has stopped.
static inline bool guest_write(Call *call, uint64_t address, const void *bytes, size_t size) {
  void *span = call_stopped(call) ? NULL : guest_span(call, address, size, ACCESS_WRITE);
  if (span)
    memmove(span, bytes, size);
  return span != NULL;
}

static inline bool guest_copy(Call *call, uint64_t to, uint64_t from, uint64_t size) {
  const void *source = guest_range(call, from, size, ACCESS_READ);
  void *target = call_stopped(call) ? NULL : guest_range(call, to, size, ACCESS_WRITE);
  if (!source || !target)
    return false;
  OBSERVE(call->process->observer, copy, to, from, size);
  memmove(target, source, size);
  return true;
}

static inline bool guest_store(Call *call, uint64_t address, unsigned size, uint64_t value) {
  return guest_write(call, address, &value, size);
}

// Adds a NUL.
static inline bool guest_write_string(Call *call, uint64_t address, Str text) {
  return guest_write(call, address, text.data, text.size) &&
         guest_store(call, address + text.size, 1, 0);
}

// Marks the call as stopped if that is what a result of the file table says.
static inline int64_t call_files_result(Call *call, int64_t result) {
  if (UNLIKELY(result == FILES_STOPPED))
    call->result = HOST_STOPPED;
  return result;
}

// Calls into the guest. The engine is never entered again: the built-in function leaves a record,
// sets up the call and returns, and `resume` goes on from there.

// The record is valid until the next one is made. NULL after a fault.
Waiting *call_wait(Call *call, Resume *resume, uint64_t owned_bytes);
// The caller has set the arguments.
void call_guest(Call *call, const Waiting *waiting, uint64_t function);
// Drops the record, and returns from the built-in function.
void call_finish(Call *call);
// Drops the records that a jump to a caller with this stack pointer abandons.
void call_unwind(Call *call, uint64_t stack);
// The built-in function at CALLBACK_RETURN_ADDRESS.
uint64_t call_resume(Call *call);

// Runs the exit handlers and destructors, flushes the streams and exits; or as quick_exit.
void call_exit(Call *call, int status, bool is_quick);
// Exits at once, as a system call does.
void call_exit_raw(Call *call, int status);
