// The little of C++'s runtime that code without iostreams or exceptions calls.
//
// Listings name the library's error paths even when they never take them, so those link, and abort
// if they are reached.

#include "os/libc/tables.h"

static uint64_t run_guard_acquire(Call *call) {
  return guest_load(call, argument(call, 0), 1) == 0;
}

// The variant is the guard's new value.
static uint64_t run_guard_set(Call *call) {
  return guest_store(call, argument(call, 0), 1, call_variant(call));
}

static uint64_t run_pure_virtual(Call *call) {
  return call_fault(call, FAULT_ABORT, 0, "a pure virtual function was called");
}

static uint64_t run_terminate(Call *call) {
  return call_fault(call, FAULT_ABORT, 0, "the program called std::terminate");
}

// The variant says whether there is a message.
static uint64_t run_throw(Call *call) {
  Str message = call_variant(call) ? guest_text(call, argument(call, 0), 200) : STR("");
  return call_fault(call, FAULT_ABORT, 0,
                    "a C++ exception was thrown%s%.*s; catching one needs a program linked with "
                    "g++ -static",
                    message.size ? ": " : "", STR_ARGS(message));
}

#define THROW(name, length, has_message, parameters, mangled)                           \
  {"std::__throw_" name "(" parameters ")", run_throw, RETURNS_NOTHING, has_message}, { \
    "_ZSt" #length "__throw_" name mangled, run_throw, RETURNS_NOTHING, has_message     \
  }

static const Builtin rows[] = {
    {"__cxa_guard_acquire", run_guard_acquire, RETURNS_INT, 0},
    {"__cxa_guard_release", run_guard_set, RETURNS_NOTHING, 1},
    {"__cxa_guard_abort", run_guard_set, RETURNS_NOTHING, 0},
    {"__cxa_pure_virtual", run_pure_virtual, RETURNS_NOTHING, 0},
    {"_ZSt9terminatev", run_terminate, RETURNS_NOTHING, 0},
    {"std::terminate()", run_terminate, RETURNS_NOTHING, 0},
    {"__gxx_personality_v0", run_throw, RETURNS_NOTHING, false},
    {"_Unwind_Resume", run_throw, RETURNS_NOTHING, false},
    {"__cxa_allocate_exception", run_throw, RETURNS_NOTHING, false},
    {"__cxa_free_exception", run_throw, RETURNS_NOTHING, false},
    {"__cxa_throw", run_throw, RETURNS_NOTHING, false},
    {"__cxa_rethrow", run_throw, RETURNS_NOTHING, false},
    {"__cxa_begin_catch", run_throw, RETURNS_NOTHING, false},
    {"__cxa_end_catch", run_throw, RETURNS_NOTHING, false},
    {"__cxa_throw_bad_array_new_length", run_throw, RETURNS_NOTHING, false},
    THROW("length_error", 20, true, "char const*", "PKc"),
    THROW("logic_error", 19, true, "char const*", "PKc"),
    THROW("out_of_range", 20, true, "char const*", "PKc"),
    THROW("out_of_range_fmt", 24, true, "char const*, ...", "PKcz"),
    THROW("bad_alloc", 17, false, "", "v"),
    THROW("bad_array_new_length", 28, false, "", "v"),
    THROW("bad_function_call", 25, false, "", "v"),
};

const BuiltinTable cxx_builtins = BUILTIN_TABLE(rows);
