// C++'s own runtime: static guards, and what stands in for exceptions.
//
// Listings name the library's error paths even when they never take them, so those link, and abort
// if they are reached.

#include "os/libc/cxx.h"

#include "os/libc/tables.h"

static uint64_t run_guard_acquire(Call *call) {
  return guest_load(call, argument(call, 0), 1) == 0;
}

// The variant is the guard's new value.
static uint64_t run_guard_set(Call *call) {
  return guest_store(call, argument(call, 0), 1, call_variant(call));
}

// Reference counts, where the headers have no atomic instructions for them.
static uint64_t run_exchange_and_add(Call *call) {
  uint64_t old = guest_load(call, argument(call, 0), 4);
  guest_store(call, argument(call, 0), 4, old + (uint64_t)int_argument(call, 1));
  return old;
}

static uint64_t run_pure_virtual(Call *call) {
  return call_fault(call, FAULT_ABORT, 0, "a pure virtual function was called");
}

static uint64_t run_terminate(Call *call) {
  return call_fault(call, FAULT_ABORT, 0, "the program called std::terminate");
}

uint64_t cxx_damaged(Call *call, const char *what) {
  return call_fault(call, FAULT_ABORT, 0, "%s is damaged", what);
}

// Exceptions --------------------------------------------------------------------------------------

uint64_t cxx_throw(Call *call, Str what) {
  return call_fault(call, FAULT_ABORT, 0,
                    "a C++ exception was thrown%s%.*s; catching one needs a program linked with "
                    "g++ -static",
                    what.size ? ": " : "", STR_ARGS(what));
}

// The variant says whether there is a message.
static uint64_t run_throw(Call *call) {
  return cxx_throw(call, call_variant(call) ? guest_text(call, argument(call, 0), 200) : STR(""));
}

Str cxx_exception_row(Str name, Str short_name) {
  static const char classes[][24] = {
      "std::runtime_error::", "std::logic_error::",    "std::invalid_argument::",
      "std::out_of_range::",  "std::length_error::",   "std::domain_error::",
      "std::range_error::",   "std::overflow_error::", "std::underflow_error::"};
  bool throws = str_starts_with(short_name, STR("std::__throw_"));
  if (throws && memchr(short_name.data, '*', short_name.size))
    return STR("std::__throw(char*)");
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    throws |= str_starts_with(short_name, str_from(classes[i]));
  // A built-in function's address can't be read, so any other use of these faults.
  throws |= str_starts_with(name, STR("_ZTI")) || str_starts_with(name, STR("typeinfo for ")) ||
            str_equal(name, STR("_ZTVSt9exception")) ||
            str_equal(name, STR("vtable for std::exception"));
  return throws ? STR("std::__throw()") : STR("");
}

static const Builtin rows[] = {
    {"__cxa_guard_acquire", run_guard_acquire, RETURNS_INT, 0},
    {"__cxa_guard_release", run_guard_set, RETURNS_NOTHING, 1},
    {"__cxa_guard_abort", run_guard_set, RETURNS_NOTHING, 0},
    {"__gnu_cxx::__exchange_and_add(int volatile*, int)", run_exchange_and_add, RETURNS_INT, 0},
    {"__gnu_cxx::__atomic_add(int volatile*, int)", run_exchange_and_add, RETURNS_NOTHING, 0},
    {"_ZN9__gnu_cxx18__exchange_and_addEPVii", run_exchange_and_add, RETURNS_INT, 0},
    {"_ZN9__gnu_cxx12__atomic_addEPVii", run_exchange_and_add, RETURNS_NOTHING, 0},
    {"__cxa_pure_virtual", run_pure_virtual, RETURNS_NOTHING, 0},
    {"std::terminate()", run_terminate, RETURNS_NOTHING, 0},
    {"std::exception::~exception()", cxx_run_nothing, RETURNS_NOTHING, 0},
    {"std::__throw()", run_throw, RETURNS_NOTHING, false},
    {"std::__throw(char*)", run_throw, RETURNS_NOTHING, true},
    {"__gxx_personality_v0", run_throw, RETURNS_NOTHING, false},
    {"_Unwind_Resume", run_throw, RETURNS_NOTHING, false},
    {"__cxa_allocate_exception", run_throw, RETURNS_NOTHING, false},
    {"__cxa_free_exception", run_throw, RETURNS_NOTHING, false},
    {"__cxa_throw", run_throw, RETURNS_NOTHING, false},
    {"__cxa_rethrow", run_throw, RETURNS_NOTHING, false},
    {"__cxa_begin_catch", run_throw, RETURNS_NOTHING, false},
    {"__cxa_end_catch", run_throw, RETURNS_NOTHING, false},
    {"__cxa_get_exception_ptr", run_throw, RETURNS_NOTHING, false},
    {"__cxa_call_terminate", run_terminate, RETURNS_NOTHING, 0},
    {"__cxa_bad_cast", run_throw, RETURNS_NOTHING, false},
    {"__cxa_bad_typeid", run_throw, RETURNS_NOTHING, false},
    {"__cxa_throw_bad_array_new_length", run_throw, RETURNS_NOTHING, false},
};

const BuiltinTable cxx_builtins = BUILTIN_TABLE(rows);
