// The built-in libc's names: a table of functions from each of its files, and its objects.
#pragma once

#include "os/call.h"

// A table has at most 256 rows. The first row of the first is CALLBACK_RETURN_ADDRESS.
extern const BuiltinTable start_builtins, printf_builtins, stdio_builtins, malloc_builtins,
    string_builtins, stdlib_builtins, scanf_builtins, sort_builtins, ctype_builtins, math_builtins,
    complex_builtins, fenv_builtins, time_builtins, posix_builtins, libgcc_builtins,
    float_helper_builtins, outline_atomic_builtins, atomic_builtins, cxx_builtins, wide_builtins,
    multibyte_builtins, signal_builtins, random_builtins, environment_builtins, option_builtins,
    memory_file_builtins, complaint_builtins, thread_builtins;
// These have the layouts of 64-bit libstdc++.
extern const BuiltinTable cxx_cast_builtins, cxx_ios_builtins, cxx_ostream_builtins,
    cxx_istream_builtins, cxx_string_builtins, cxx_container_builtins;

// Adds IR for one of libgcc's functions, if a single operation does what it does.
bool libgcc_lift(IrBuilder *ir, const Isa *isa, const Builtin *builtin);

// A row, and one for the name that programs with 64-bit file offsets use.
#define WITH_64(name, ...) \
  {name, __VA_ARGS__}, {   \
    name "64", __VA_ARGS__ \
  }

// A row, and one for the name that _FORTIFY_SOURCE uses, whose last argument is ignored.
#define WITH_FORTIFIED(name, ...) \
  {name, __VA_ARGS__}, {          \
    "__" name "_chk", __VA_ARGS__ \
  }

typedef struct {
  char name[48];
  uint32_t address;
} LibcObject;

// Each ends with an empty name. The second is for 64-bit programs.
extern const LibcObject libc_objects[], cxx_stream_objects[];
