// What lies behind a TrineMachine. machine.c sets it up and runs it, access.c reaches its registers
// and memory, and explain.c says why it stopped.
#pragma once

#include <trine/machine.h>

#include "api/inspector.h"
#include "api/program.h"

typedef struct {
  FaultReport report;
  Origins origins;
  TrineNote notes[MOST_ORIGINS + FAULT_MOST_NOTES];
  TrineFrame frames[BACKTRACE_MOST_FRAMES];
  TrineDiagnostic diagnostic;
} Explanation;

struct TrineMachine {
  const TrineProgram *program;  // May be NULL.
  TrineMachineOptions options;
  TrineArch arch;
  TrineDialect dialect;
  Reporting reporting;
  Machine *engine;
  Process *process;  // NULL when the machine couldn't be set up.
  VEC(TrineHostFunction) host_functions;
  TrineHooks hooks;
  bool has_started, has_exited;  // The program, as against a call.
  bool has_open_call;            // It was cut short. A run goes on with it, and a call drops it.
  uint64_t stack_before_call;
  unsigned host_call_depth;
  TrineStop stop;
  Explanation *explanation;
  Inspector *inspector;  // Or NULL.
};

static inline bool machine_is_ready(const TrineMachine *machine) {
  return machine && machine->process;
}

GuestValue guest_value(TrineValue value);
// What Machine.stop means to a caller.
TrineStop machine_public_stop(TrineMachine *machine);
