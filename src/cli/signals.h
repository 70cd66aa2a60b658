// --timeout and Ctrl-C.
//
// While a machine runs, both interrupt it, so that the report can say where it was. At any other
// time, or when the machine doesn't come to a stop, the process ends in the signal handler with a
// report that was prepared beforehand.
#pragma once

#include "cli/session.h"

void signals_start(const Session *session);
// NULL when the run is over.
void signals_watch(TrineMachine *machine);
// Cancels the time limit.
void signals_finish(void);
// What to say when the time limit was reached, or NULL when it wasn't.
const char *signals_timeout_text(void);
