// The JIT: compiles the regions that the interpreter finds hot.
#pragma once

#include "engine/machine.h"

// Zeroed options are the defaults.
typedef struct {
  uint32_t threshold;  // How often a function is called before it is compiled.
  // Called for each region compiled, with its host code. `ir` is empty unless `wants_ir` is set.
  void (*on_compiled)(void *user, uint64_t pc, const uint8_t *code, size_t size, Str ir);
  bool wants_ir;
  void *user;
} JitOptions;

// Gives the machine a compiler, which it then owns. Its memory may be set up later, and where that
// has no guards, or the processor lacks a feature, the interpreter still runs everything. False
// when this host has no back end, or memory has run out.
bool jit_attach(Machine *machine, const JitOptions *options);
