// A bare machine on a chosen engine, for tests of the engines themselves.
//
// A system call pauses the run. Beside the program there are GUEST_DATA_BYTES of data and a stack.
#pragma once

#include "engine/machine.h"
#include "support/test.h"

enum {
  GUEST_DATA = 0x1230000,
  GUEST_DATA_BYTES = 2 * PAGE_BYTES,
  GUEST_STACK_TOP = 0x6540000,
  GUEST_STACK_BYTES = 32 << 20,
};

typedef struct {
  uint32_t threshold;  // The JIT's, or 0 for the interpreter alone.
  WindowKind window;
  uint64_t lowest;  // As for memory_init().
  uint64_t limit;   // Or 0 for 4 GiB.
} Setup;

typedef struct {
  Machine *machine;
  Image image;
  size_t region_count;  // Compiled so far.
} Guest;

// With no program.
void guest_init(Guest *guest, const Isa *isa, Setup setup);
// Assembles and loads a program, which starts at its first instruction.
void guest_load(Guest *guest, const Isa *isa, Setup setup, const char *source);
void guest_free(Guest *guest);

uint64_t guest_symbol(const Guest *guest, const char *name);
// Runs from a symbol, with an empty stack.
const Stop *guest_run(Guest *guest, const char *name);
// Whether the machine has no JIT, or that has compiled at least so many regions.
bool guest_has_compiled(const Guest *guest, size_t count);

// Runs a check on the interpreter, and on the JIT with each kind of window.
void on_each_engine(void (*check)(Setup setup));
// Declares a test that does so. Its body follows, and is given `setup`.
#define ENGINE_TEST(name)               \
  static void name##_with(Setup setup); \
  TEST(name) {                          \
    on_each_engine(name##_with);        \
  }                                     \
  static void name##_with(Setup setup)
