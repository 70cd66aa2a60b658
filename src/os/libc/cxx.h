// The built-in part of libstdc++: what its headers leave out of line for the standard streams,
// std::string and the containers. The layouts are those of its 64-bit ABI, since the program's own
// code reaches into the same objects.
//
// A function has one row, under its short name (see cxx_names.c).
#pragma once

#include "os/call.h"

enum { CXX_SHORT_NAME_BYTES = 160 };

// The short name of a mangled or demangled function in `std`, which lies in `room`. Empty for any
// other name.
Str cxx_short_name(Str name, char room[CXX_SHORT_NAME_BYTES]);
// The row that stands for a name which only code that throws or catches uses. Otherwise empty.
Str cxx_exception_row(Str name, Str short_name);

// Both abort, as an exception that nothing catches does, and return 0.
uint64_t cxx_throw(Call *call, Str what);
uint64_t cxx_damaged(Call *call, const char *what);

void cxx_streams_init(Call *call);

// Of the std::string at the address. Empty after a fault.
Str cxx_string_text(Call *call, uint64_t string);
// Puts the text in place of `count` characters, or of as many as there are.
void cxx_string_replace(Call *call, uint64_t string, uint64_t at, uint64_t count, Str text);

static inline uint64_t cxx_load(Call *call, uint64_t address) {
  return guest_load(call, address, 8);
}

static inline void cxx_store(Call *call, uint64_t address, uint64_t value) {
  guest_store(call, address, 8, value);
}

// For a function with nothing to do.
static inline uint64_t cxx_run_nothing(Call *call) {
  return possible_argument(call, 0);
}
