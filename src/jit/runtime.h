// The state of one machine's JIT, shared by the files that compile (compile.c), decide what runs
// next (jit.c) and catch faults (signals.c).
#pragma once

#include "jit/cache.h"
#include "jit/generate.h"
#include "jit/jit.h"

// An address that control has come to from elsewhere.
typedef struct {
  uintptr_t code;   // Or 0.
  uintptr_t *slot;  // Once compiled code calls it.
  uint32_t heat;
  uint8_t times_compiled;
  bool starts_in_loop;
  bool inlines;
} Entry;

typedef struct {
  uint64_t entry;
  uint32_t trips_left;  // Before it is compiled again; 0 once it has been.
} Compiled;

typedef struct {
  Compiler compiler;
  Machine *machine;
  JitOptions options;
  bool is_ready;
  bool is_unable;
  bool is_inside;  // Compiled code is on the host's stack.
  bool has_soft_floats;
  uint32_t generation;        // How often all code has been forgotten.
  uint32_t stack_generation;  // What that was when this run's frames were made.
  uintptr_t *stack_bottom;    // Of this run.

  Map entries;
  Map tripped;
  Arena arena;
  VEC(Compiled) compiled;
  CodeCache cache;
  Linkage linkage;
  Sites sites;
  Region region;
  Generator generator;
} Jit;

// NULL when memory has run out.
Entry *jit_entry(Jit *jit, uint64_t pc);
// Drops all code and entries.
void jit_forget(Compiler *compiler);
// Compiles the region at an entry if it can. When the cache is full, it forgets everything instead.
void jit_compile(Jit *jit, uint64_t pc, Entry *entry);

// Takes note that compiled code has left at a site, and compiles its region again if it is time.
void jit_learn_from(Jit *jit, const Site *site);

// Makes sure that faults in compiled code come to us.
bool signals_install(void);
// Says whose code this thread is running, and returns whose it was.
Jit *signals_set_running(Jit *jit);
