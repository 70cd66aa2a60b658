// Finds built-in functions and objects by name and by address, and runs the functions.
//
// A function's index is its table's number times 256, plus its row.

#include "os/call.h"
#include "os/libc/cxx.h"
#include "os/libc/tables.h"

enum { ROW_BITS = 8, TABLES_FOR_64_BITS = 6 };

// The most used names come first, since a name is found by looking through them all. Those for
// 64-bit programs alone come last.
static const BuiltinTable *const tables[] = {
    &start_builtins,        &printf_builtins,         &stdio_builtins,       &malloc_builtins,
    &string_builtins,       &stdlib_builtins,         &scanf_builtins,       &sort_builtins,
    &random_builtins,       &ctype_builtins,          &math_builtins,        &complex_builtins,
    &fenv_builtins,         &time_builtins,           &posix_builtins,       &libgcc_builtins,
    &float_helper_builtins, &outline_atomic_builtins, &atomic_builtins,      &cxx_builtins,
    &wide_builtins,         &multibyte_builtins,      &signal_builtins,      &environment_builtins,
    &option_builtins,       &memory_file_builtins,    &complaint_builtins,   &thread_builtins,
    &cxx_cast_builtins,     &cxx_ios_builtins,        &cxx_ostream_builtins, &cxx_istream_builtins,
    &cxx_string_builtins,   &cxx_container_builtins,
};

_Static_assert((COUNT_OF(tables) << ROW_BITS) * HOST_FUNCTION_BYTES <=
                   OFFERED_FUNCTIONS_START - BUILTIN_FUNCTIONS_START,
               "the tables have no more addresses");

static const Builtin *builtin_at(uint64_t index) {
  uint64_t table = index >> ROW_BITS;
  uint64_t row = index & low_mask(ROW_BITS);
  return table < COUNT_OF(tables) && row < tables[table]->count ? &tables[table]->rows[row] : NULL;
}

static bool is_named(const char *name, Str wanted) {
  return name[0] == wanted.data[0] && str_equal(str_from(name), wanted);
}

static uint64_t find_object(const LibcObject *object, Str name) {
  while (object->name[0] && !is_named(object->name, name))
    object++;
  return object->address;
}

static uint64_t find(Str name, bool has_64_bits) {
  if (name.size == 0)
    return 0;
  for (size_t table = 0; table < COUNT_OF(tables) - (has_64_bits ? 0 : TABLES_FOR_64_BITS); table++)
    for (size_t row = 0; row < tables[table]->count; row++)
      if (is_named(tables[table]->rows[row].name, name))
        return BUILTIN_FUNCTIONS_START + (table << ROW_BITS | row) * HOST_FUNCTION_BYTES;
  return find_object(libc_objects, name) ?: has_64_bits ? find_object(cxx_stream_objects, name) : 0;
}

uint64_t builtin_address(Str name, unsigned word_bytes) {
  bool has_64_bits = word_bytes == 8;
  uint64_t address = find(name, has_64_bits);
  if (address)
    return address;
  char room[CXX_SHORT_NAME_BYTES];
  Str short_name = cxx_short_name(name, room);
  return find(short_name, has_64_bits) ?: find(cxx_exception_row(name, short_name), has_64_bits);
}

void builtin_suggest(Nearest *nearest) {
  for (size_t table = 0; table < COUNT_OF(tables); table++)
    for (size_t row = 0; row < tables[table]->count; row++)
      nearest_offer(nearest, str_from(tables[table]->rows[row].name));
  for (const LibcObject *object = libc_objects; object->name[0]; object++)
    nearest_offer(nearest, str_from(object->name));
}

const char *builtin_name(uint64_t address) {
  const Builtin *builtin = builtin_at((address - BUILTIN_FUNCTIONS_START) / HOST_FUNCTION_BYTES);
  return builtin && address % HOST_FUNCTION_BYTES == 0 ? builtin->name : NULL;
}

ResultKind builtin_result_kind(uint64_t address) {
  const Builtin *builtin = builtin_at((address - BUILTIN_FUNCTIONS_START) / HOST_FUNCTION_BYTES);
  return builtin ? builtin->returns : RETURNS_NOTHING;
}

bool builtin_lift(IrBuilder *ir, const Isa *isa, uint64_t index) {
  const Builtin *builtin = builtin_at(index);
  return builtin && libgcc_lift(ir, isa, builtin);
}

static HostResult run_offered(Call *call, uint64_t index) {
  const Runtime *runtime = call->runtime;
  uint64_t number =
      index - (OFFERED_FUNCTIONS_START - BUILTIN_FUNCTIONS_START) / HOST_FUNCTION_BYTES;
  if (number < MAX_OFFERED_FUNCTIONS && runtime->offered)
    return runtime->offered(runtime->offered_user, call->process, number);
  return machine_fault(call->machine, FAULT_FETCH, call->machine->cpu.pc, "%s", "");
}

HostResult builtin_run(Process *process, uint64_t index) {
  Call call = call_new(process, HOST_RETURNED);
  // An executable has its own libc, and none of the built-in one's data.
  if (LIKELY(!process->options.is_executable || index == 0))
    call.builtin = builtin_at(index);
  if (LIKELY(call.builtin)) {
    uint64_t value = call.builtin->run(&call);
    if (LIKELY(call.result == HOST_RETURNED))
      return_integer(&call, call.builtin->returns, value);
  } else {
    call.result = run_offered(&call, index);
  }
  if (LIKELY(call.result == HOST_RETURNED))
    call.machine->cpu.pc = *general_register(&call, call.runtime->convention.link);
  return call.result;
}
