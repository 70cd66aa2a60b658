// Finds a function's caller with no help from the program.
//
// Learners write no unwind data, and compilers keep no frame pointer. So from the place in question
// this follows the lifted code, along both sides of each branch and over calls, to a return. On the
// way it works out the stack pointer and the return address as the epilogue would.
#pragma once

#include "engine/machine.h"
#include "inspect/functions.h"

typedef struct {
  uint64_t pc, stack, frame, link;
  bool knows_link;
  uint64_t return_slot;  // Where pc was read from, or 0.
} UnwindState;

// The state that the function would return with. False when no path leads to a return.
bool unwind(Machine *machine, const Functions *functions, const UnwindState *from, UnwindState *to);

// Lifts the instruction at an address into an emptied builder. 0 when there is none.
unsigned lift_alone(const Machine *machine, IrBuilder *ir, uint64_t address);

typedef struct {
  uint64_t address;
  bool is_direct;
  uint64_t target;
} CallSite;

// The call that comes back to the address, if there is one.
bool find_call_before(const Machine *machine, uint64_t return_address, CallSite *call);
