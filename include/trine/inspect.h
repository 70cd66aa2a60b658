// Shows what a program does: checks, stack frames, a trace and a profile.
//
//   trine_machine_inspect(machine, &(TrineInspection){.draws_frames = true, .write = write});
//   trine_machine_run(machine);
//   trine_machine_write_reports(machine);
#ifndef TRINE_INSPECT_H
#define TRINE_INSPECT_H

#include "machine.h"

typedef struct {
  // The calling convention, and the use of stack and heap. Each finding goes to the machine's
  // reporter at once, as a warning.
  bool checks;
  // These two take the place of any hooks.
  bool draws_frames;   // Each function's stack frame, as it stands when fullest.
  bool traces;         // Each instruction with what it changed, written during the run.
  bool profiles;       // Exact counts by function, line and mnemonic. Only this one keeps the JIT.
  TrineWriter *write;  // Gets whole lines of UTF-8. May be NULL when only checking.
  void *user;
  unsigned columns;  // The width of frames and profiles, which is at least 80.
} TrineInspection;

// Once, before the first run or call. False when it fails; see trine_machine_error().
TRINE_API bool trine_machine_inspect(TrineMachine *machine, const TrineInspection *inspection);
// Writes the frames and the profile of all that has run. False when writing these or the trace has
// failed, or memory has run out.
TRINE_API bool trine_machine_write_reports(TrineMachine *machine);

#endif
