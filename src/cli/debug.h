// `trine debug` and --gdb.
#pragma once

#include "cli/call.h"
#include "cli/screen.h"
#include "cli/session.h"

typedef struct {
  Session *session;
  const Call *call;  // Or NULL.
  TrineMachine *machine;
  TrineDebugger *debugger;
  Screen *screen;  // NULL without a terminal.
  FILE *input;     // For --input, or NULL.
  int gdb;         // The connection.
  Ending ending;   // The last that the program came to.
} Debugging;

// The program has been linked.
Ending debug_program(Session *session, const Call *call);

// In gdb_server.c. Waits for GDB on the loopback address, and serves it.
void serve_gdb(Debugging *debugging);
// A TrineWriter for a Debugging.
bool send_to_gdb(void *debugging, const char *bytes, size_t size);
