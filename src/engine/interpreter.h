// The interpreter: runs blocks of steps, and checks every access against the page table.
#pragma once

#include "engine/machine.h"

typedef enum {
  INTERPRET_ON,       // For as long as it can.
  INTERPRET_BRIEFLY,  // Up to a call, a return or a jump backwards.
  INTERPRET_ONE,      // One instruction, even at a breakpoint, with the access hook.
} InterpretMode;

// Why the interpreter came back. Either way, cpu.pc is what runs next.
typedef struct {
  Progress progress;
  uint64_t from;  // The last instruction that it ran.
  bool has_request;
  HostRequest request;
  uint64_t number;
} Interpreted;

Interpreter *interpreter_new(void);
void interpreter_free(Interpreter *interpreter);
// Drops all blocks and profiles.
void interpreter_forget(Interpreter *interpreter);
// Whether so much has been translated that it is time to forget it.
bool interpreter_is_full(const Interpreter *interpreter);

Interpreted interpret(Machine *machine, InterpretMode mode);
