// Runs the program, or calls one of its functions.
#pragma once

#include "cli/call.h"
#include "cli/session.h"

// `call` may be NULL.
Ending run_program(Session *session, const Call *call);

// The two ends of that, for the debugger. The second reports a fault or a limit.
const TrineStop *start_program(Session *session, TrineMachine *machine, const Call *call);
Ending explain_stop(Session *session, TrineMachine *machine, const TrineStop *stop);
