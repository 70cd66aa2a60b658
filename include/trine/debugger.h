// The debugger, without a screen or a socket: it takes commands, or GDB's packets, and answers.
//
//   trine_machine_limit_instructions(machine, 0);
//   trine_machine_run(machine);  // Or trine_machine_call(). It stops before the first instruction.
//   TrineDebugger *debugger = trine_debugger_new(machine, NULL);
//   fputs(trine_debugger_command(debugger, "step").text, stderr);
//
// Going back replays the program. Its streams and files see nothing twice, but host functions of
// your own are called again, and must give the same results.
#ifndef TRINE_DEBUGGER_H
#define TRINE_DEBUGGER_H

#include "machine.h"

typedef struct TrineDebugger TrineDebugger;

// Zero is the default for every field.
typedef struct {
  size_t history_size;  // The most bytes to keep for going back; 256 MiB by default.
  bool has_max_instructions;
  uint64_t max_instructions;
  // Called each time that the program comes to an exit, a fault, a limit or the end of a call.
  // It may use trine_machine_explain().
  void (*ended)(void *user, const TrineStop *stop);
  TrineWriter *send_to_gdb;
  void *user;
} TrineDebuggerOptions;

// The machine has a program and has stopped. It must outlive the debugger, have no hooks or
// inspection, and from now on be run and changed only through the debugger. `options` may be NULL.
// NULL when the machine isn't such a one, or memory has run out.
TRINE_API TrineDebugger *trine_debugger_new(TrineMachine *machine,
                                            const TrineDebuggerOptions *options);
TRINE_API void trine_debugger_free(TrineDebugger *debugger);
// Stops the command or packet that is running the program. Safe in a signal handler.
TRINE_API void trine_debugger_interrupt(TrineDebugger *debugger);

// All text is UTF-8, and is good until the next call with the same debugger.

typedef struct {
  const char *text;   // Whole lines.
  const char *error;  // Or NULL. It may quote any bytes of the command.
  bool quits;
} TrineReply;

// The command "help" lists the others.
TRINE_API TrineReply trine_debugger_command(TrineDebugger *debugger, const char *line);
// A line for each word that could take the place of the line's last, which is at `*start`.
TRINE_API const char *trine_debugger_complete(TrineDebugger *debugger, const char *line,
                                              size_t *start);

typedef enum {
  TRINE_PANE_STATUS,
  TRINE_PANE_SOURCE,
  TRINE_PANE_REGISTERS,
  TRINE_PANE_FRAME,
  TRINE_PANE_MEMORY,
  TRINE_PANE_COUNT,
} TrinePane;

// These enclose what should stand out: the present line, and what has changed.
enum { TRINE_MARK_ON = 016, TRINE_MARK_OFF = 017 };

// A line of title, and then lines that aim to fit the size. The caller cuts off what doesn't.
TRINE_API const char *trine_debugger_pane(TrineDebugger *debugger, TrinePane pane, unsigned columns,
                                          unsigned rows);

typedef enum {
  TRINE_GDB_CONNECTED,
  TRINE_GDB_DETACHED,  // The program may go on without it.
  TRINE_GDB_FINISHED,
  TRINE_GDB_FAILED,  // GDB doesn't know the machine, or memory ran out.
} TrineGdbState;

// Takes bytes from GDB, and returns when it has answered every whole packet among them. While the
// program runs, the caller watches for the byte 3, and then interrupts.
TRINE_API TrineGdbState trine_debugger_serve_gdb(TrineDebugger *debugger, const char *bytes,
                                                 size_t size);

#endif
