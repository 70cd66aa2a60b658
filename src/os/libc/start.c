// libc's life: its data, exiting and aborting, setjmp and longjmp.

#include "object/target.h"
#include "os/clock.h"
#include "os/libc/cxx.h"
#include "os/libc/stream.h"
#include "os/libc/tables.h"

const LibcObject libc_objects[] = {
    {"stdin", LIBC_STANDARD_STREAMS},
    {"stdout", LIBC_STANDARD_STREAMS + 8},
    {"stderr", LIBC_STANDARD_STREAMS + 16},
    {"__stdinp", LIBC_STANDARD_STREAMS},
    {"__stdoutp", LIBC_STANDARD_STREAMS + 8},
    {"__stderrp", LIBC_STANDARD_STREAMS + 16},
    {"environ", LIBC_ENVIRON},
    {"__environ", LIBC_ENVIRON},
    {"__stack_chk_guard", LIBC_STACK_GUARD},
    {"__dso_handle", LIBC_DSO_HANDLE},
    {"signgam", LIBC_SIGNGAM},
    {"optarg", LIBC_OPTARG},
    {"optind", LIBC_OPTIND},
    {"opterr", LIBC_OPTERR},
    {"optopt", LIBC_OPTOPT},
    {"__libc_single_threaded", LIBC_SINGLE_THREADED},
    {"_DefaultRuneLocale", LIBC_APPLE_LOCALE},
    {"_ZTVN10__cxxabiv117__class_type_infoE", LIBC_CXX_NO_BASE_TYPE},
    {"_ZTVN10__cxxabiv120__si_class_type_infoE", LIBC_CXX_ONE_BASE_TYPE},
    {"_ZTVN10__cxxabiv121__vmi_class_type_infoE", LIBC_CXX_BASES_TYPE},
    {"vtable for __cxxabiv1::__class_type_info", LIBC_CXX_NO_BASE_TYPE},
    {"vtable for __cxxabiv1::__si_class_type_info", LIBC_CXX_ONE_BASE_TYPE},
    {"vtable for __cxxabiv1::__vmi_class_type_info", LIBC_CXX_BASES_TYPE},
    {"", 0},
};

bool libc_init(Call *call) {
  if (!memory_map(&call->machine->memory, BUILTIN_DATA_START,
                  BUILTIN_FUNCTIONS_START - BUILTIN_DATA_START, ACCESS_DATA))
    return false;
  for (unsigned i = GUEST_STDIN; i <= GUEST_STDERR; i++)
    guest_store(call, LIBC_STANDARD_STREAMS + 8 * i, 8, stream_address(i));
  guest_store(call, LIBC_ENVIRON, 8, call->runtime->environment);
  // A first byte of 0 keeps string functions from copying the guard.
  guest_store(call, LIBC_STACK_GUARD, 8, random_next(&call->process->files.random_state) << 8);
  guest_store(call, LIBC_OPTIND, 4, 1);
  guest_store(call, LIBC_OPTERR, 4, 1);
  if (is_apple(call))
    libc_write_apple_classes(call);
  cxx_streams_init(call);
  return guest_store(call, LIBC_SINGLE_THREADED, 1, 1);
}

void libc_free(Libc *libc) {
  for (size_t i = 0; i < libc->stream_count; i++)
    free(libc->streams[i]);
  VEC_FREE(&libc->exit_handlers[false]);
  VEC_FREE(&libc->exit_handlers[true]);
  text_free(&libc->token);
  text_free(&libc->scanned);
  text_free(&libc->narrowed);
  if (libc->c_locale)
    freelocale(libc->c_locale);
}

uint64_t libc_fail(Call *call, int error) {
  guest_store(call, LIBC_ERRNO, 4, (uint64_t)error);
  return UINT64_MAX;
}

uint64_t libc_result(Call *call, int64_t result) {
  return call_files_result(call, result) < 0 ? libc_fail(call, (int)-result) : (uint64_t)result;
}

static uint64_t run_errno_location(Call *call) {
  (void)call;
  return LIBC_ERRNO;
}

// Here and for atexit, the variant says whether the exit is quick.
static uint64_t run_exit(Call *call) {
  call_exit(call, int_argument(call, 0), call_variant(call));
  return 0;
}

static uint64_t run_exit_raw(Call *call) {
  call_exit_raw(call, int_argument(call, 0));
  return 0;
}

static uint64_t run_atexit(Call *call) {
  enum { MAX_EXIT_HANDLERS = 1 << 20 };
  ExitHandlers *handlers = &call->runtime->libc.exit_handlers[call_variant(call)];
  ExitHandler handler = {argument(call, 0), possible_argument(call, 1)};
  return handlers->count < MAX_EXIT_HANDLERS && VEC_PUSH(handlers, handler) ? 0 : UINT64_MAX;
}

static uint64_t run_abort(Call *call) {
  signal_abort(call);
  return 0;
}

static uint64_t run_stack_smashed(Call *call) {
  return call_fault(call, FAULT_ABORT, 0,
                    "stack smashing detected: something wrote past the end of a local array");
}

// The variant is the number of the argument that holds the expression; the function's is opposite.
static uint64_t run_assert_fail(Call *call) {
  enum { MOST = 120 };
  Str expression = guest_text(call, argument(call, call_variant(call)), MOST);
  Str file = guest_text(call, argument(call, 1), MOST);
  uint64_t function_name = argument(call, 3 - call_variant(call));
  Str function = function_name ? guest_text(call, function_name, MOST) : STR("?");
  return call_fault(call, FAULT_ABORT, 0, "%.*s:%d: %.*s: Assertion `%.*s' failed", STR_ARGS(file),
                    int_argument(call, 2), STR_ARGS(function), STR_ARGS(expression));
}

static bool is_kept_by_setjmp(const IsaRegister *reg) {
  return reg->role == ROLE_SAVED || reg->role == ROLE_LINK || reg->role == ROLE_STACK;
}

// A jmp_buf holds registers and then a mask of signals, in less room than any libc's. No real mask
// has this bit.
#define HAS_MASK signal_bit(SIGNAL_KILL)

// Copies the registers to or from a jmp_buf, and gives the address after them.
static uint64_t transfer_registers(Call *call, uint64_t buffer, Access access) {
  const Isa *isa = call->machine->isa;
  CpuState *cpu = &call->machine->cpu;
  size_t size = 0;
  for (size_t i = 0; i < isa->register_count; i++)
    if (is_kept_by_setjmp(&isa->registers[i]))
      size += min_u64(isa->registers[i].bytes, 8);
  uint8_t *at = guest_span(call, buffer, size, access);
  for (size_t i = 0; at && i < isa->register_count; i++) {
    const IsaRegister *reg = &isa->registers[i];
    if (!is_kept_by_setjmp(reg))
      continue;
    uint64_t *value = reg->var < IR_VECTOR_VARS ? &cpu->general[reg->var]
                                                : cpu->vector[reg->var - IR_VECTOR_VARS].u64;
    size_t bytes = min_u64(reg->bytes, 8);
    if (access == ACCESS_WRITE)
      store_le(at, bytes, *value);
    else
      *value = load_le(at, bytes);
    at += bytes;
  }
  return buffer + size;
}

// The variant is 1 when a second argument says whether to keep the mask of signals.
static uint64_t run_setjmp(Call *call) {
  bool keeps_mask = call_variant(call) && int_argument(call, 1);
  guest_store(call, transfer_registers(call, argument(call, 0), ACCESS_WRITE), 8,
              keeps_mask ? call->runtime->signals.blocked | HAS_MASK : 0);
  return 0;
}

static uint64_t run_longjmp(Call *call) {
  const Convention *convention = &call->runtime->convention;
  uint64_t mask = guest_load(call, transfer_registers(call, argument(call, 0), ACCESS_READ), 8);
  if (mask & HAS_MASK)
    signal_change_mask(call, MASK_SET, mask);
  if (!call_stopped(call))
    call_unwind(call, *general_register(call, convention->stack));
  return int_argument(call, 1) ? (uint64_t)int_argument(call, 1) : 1;
}

// The argument points to a module's number and an offset, which the linker may have biased.
static uint64_t run_tls_get_addr(Call *call) {
  uint64_t offset = guest_load(call, argument(call, 0) + word_bytes(call), word_bytes(call));
  return call->runtime->libc.thread_data + offset + call->machine->isa->object->module_offset_bias;
}

// Apple's descriptor ends with the address of the first value, which the only thread can have.
static uint64_t run_tlv_bootstrap(Call *call) {
  return guest_load(call, argument(call, 0) + 16, 8);
}

static const Builtin rows[] = {
    {"<libc>", call_resume, RETURNS_NOTHING, 0},
    {"exit", run_exit, RETURNS_NOTHING, 0},
    {"_exit", run_exit_raw, RETURNS_NOTHING, 0},
    {"_Exit", run_exit_raw, RETURNS_NOTHING, 0},
    {"quick_exit", run_exit, RETURNS_NOTHING, true},
    {"at_quick_exit", run_atexit, RETURNS_INT, true},
    {"atexit", run_atexit, RETURNS_INT, 0},
    {"__cxa_atexit", run_atexit, RETURNS_INT, 0},
    {"__cxa_thread_atexit", run_atexit, RETURNS_INT, 0},
    {"abort", run_abort, RETURNS_NOTHING, 0},
    {"__stack_chk_fail", run_stack_smashed, RETURNS_NOTHING, 0},
    {"__assert_fail", run_assert_fail, RETURNS_NOTHING, 0},
    {"__assert_rtn", run_assert_fail, RETURNS_NOTHING, 3},
    {"__errno_location", run_errno_location, RETURNS_WORD, 0},
    {"__error", run_errno_location, RETURNS_WORD, 0},
    {"setjmp", run_setjmp, RETURNS_INT, 0},
    {"_setjmp", run_setjmp, RETURNS_INT, 0},
    {"sigsetjmp", run_setjmp, RETURNS_INT, 1},
    {"__sigsetjmp", run_setjmp, RETURNS_INT, 1},
    {"longjmp", run_longjmp, RETURNS_INT, 0},
    {"_longjmp", run_longjmp, RETURNS_INT, 0},
    {"siglongjmp", run_longjmp, RETURNS_INT, 0},
    {"__longjmp_chk", run_longjmp, RETURNS_INT, 0},
    {"__tls_get_addr", run_tls_get_addr, RETURNS_WORD, 0},
    {"_tlv_bootstrap", run_tlv_bootstrap, RETURNS_WORD_ALONE, 0},
    {"_tlv_atexit", run_atexit, RETURNS_INT, 0},
};

const BuiltinTable start_builtins = BUILTIN_TABLE(rows);
