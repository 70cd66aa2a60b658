// Runs snippets of a machine's code on QEMU, the interpreter and the JIT, and compares the state
// that each leaves.
//
// All three run one program: the machine's driver, with the cases included. Trial t runs the code
// at cases[t / TRIALS].code on inputs[cases[t / TRIALS].first_input + t % POOL], where `cases`
// holds CASE_COUNT pairs of 32-bit words and `inputs` holds DifferentialStates. The driver defines:
//
//   begin_case, end_case  macros around each case's text; the second goes to `finish`
//   state                 the DifferentialState that a trial starts from and ends in
//   finish                saves the registers there, and writes it to standard output
//
// It ends with the system call exit. On a signal it stores the number in state.signal and goes to
// `finish` with the registers unchanged; the harness does the same for a fault. It brings the cases
// in with `.include "cases.s"`, and finds those capitalised names, STATE_BYTES and ON_QEMU defined.
#pragma once

#include "engine/machine.h"
#include "support/test.h"

enum { DIFFERENTIAL_MEMORY_BYTES = 256 };

typedef struct {
  uint64_t general[32];  // At offset 0.
  IrValue vector[32];    // 256
  uint64_t control[3];   // 768: flags and float registers, as the driver likes.
  uint64_t signal;       // 792
  IrValue memory[DIFFERENTIAL_MEMORY_BYTES / 16];  // 800: for cases to read and write.
} DifferentialState;

// Whose edge values fill the vector registers and memory.
typedef enum {
  FILL_I8,
  FILL_I16,
  FILL_I32,
  FILL_I64,
  FILL_F16,
  FILL_F32,
  FILL_F64,
  FILL_MIXED,
  FILL_COUNT
} Fill;

typedef struct {
  const Isa *isa;
  const char *compiler;  // A command that assembles and links, as gcc does.
  const char *qemu;
  const char *driver;  // The path of its source.
  // Completes an input: `control` is zero, and the rest is filled. `lasting` is random too, but the
  // same for several trials in a row: changing the float modes drops all compiled code.
  void (*complete)(Random *random, uint64_t lasting, DifferentialState *state);
  unsigned trials;  // Of each case.
  Text source;
  VEC(uint8_t) fills;
  VEC(size_t) starts;  // Of each case in `source`.
} Differential;

// Begins a case. Its assembly text is whatever is added to `source` until the next.
void differential_begin_case(Differential *d, Fill fill);
// Fails the test, after printing the first few cases that differ. Needs a scratch folder, and frees
// the cases. Returns how many trials ended in a fault.
size_t differential_run(Differential *d);

// The bits of a float of 16, 32 or 64 bits, favouring edges, ties and NaNs.
uint64_t random_float_bits(Random *random, unsigned bits);
