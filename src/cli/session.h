// One use of the command line: its options, its program, and what it has had to say.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "cli/options.h"

typedef enum { OUTCOME_EXIT, OUTCOME_ERROR, OUTCOME_FAULT, OUTCOME_LIMIT } Outcome;

typedef struct {
  Outcome outcome;
  int status;
  uint64_t instructions;
} Ending;

#define ENDED_IN_ERROR ((Ending){OUTCOME_ERROR, STATUS_ERROR, 0})

// Text that is gathered in memory, to be written whole.
typedef struct {
  FILE *stream;
  char *text;
  size_t size;
} Gathered;

typedef struct {
  Options options;
  TrineProgram *program;
  FILE *messages;       // Standard error, or the debugger's console.
  Gathered log;         // For --log-file.
  json_t *diagnostics;  // For --json.
} Session;

// Sets the reporters in the options. False after an error.
bool session_start(Session *session);
// Writes the log and the report, frees everything, and returns the exit status.
int session_finish(Session *session, Ending ending);

// A TrineReporter for the session `user`.
void session_report(void *user, const TrineDiagnostic *diagnostic);
// Returns false.
bool session_error(Session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Reads the input files into a new `program`.
void session_read_inputs(Session *session);
// Refuses to write over an input. False after an error.
bool session_write(Session *session, const char *path, const void *bytes, size_t size,
                   bool is_executable);

// False after an error.
bool gather_start(Session *session, Gathered *gathered);
// Writes the text, unless the path is NULL, and frees it.
bool gather_finish(Session *session, Gathered *gathered, const char *path);
// A TrineWriter for a FILE.
bool write_to_stream(void *stream, const char *text, size_t size);
