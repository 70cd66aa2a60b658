// Runs the program, or calls one of its functions.
#pragma once

#include "cli/call.h"
#include "cli/session.h"

// `call` may be NULL.
Ending run_program(Session *session, const Call *call);
