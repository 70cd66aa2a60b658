// What Trine has to say about a program, in parts that the caller can show as it likes.
#ifndef TRINE_DIAGNOSTIC_H
#define TRINE_DIAGNOSTIC_H

#include "common.h"

typedef enum { TRINE_DEBUG = -2, TRINE_INFO, TRINE_WARNING, TRINE_ERROR } TrineSeverity;

typedef struct {
  const char *file;  // NULL for no place, and then the rest is zero.
  uint32_t line;     // These two count from 1; the column is in characters.
  uint32_t column;
  const char *text;  // The whole line, with no NUL after it. It may hold any bytes.
  size_t text_size;
  size_t span_offset;  // The part of the line that is meant, in bytes.
  size_t span_size;
} TrineLocation;

// A further fact: a second place, the macro call that a line came from, or a register's value.
typedef struct {
  TrineLocation where;
  const char *text;
} TrineNote;

typedef struct {
  const char *function;  // Empty when unknown.
  uint64_t address;
  TrineLocation where;
  bool is_built_in;  // A function of the C library or the host, which has no code.
  size_t count;      // Of equal frames in a row, which recursion makes.
} TrineFrame;

typedef struct {
  TrineSeverity severity;
  TrineLocation where;
  const char *text;
  const char *hint;  // Empty when there is none.
  const TrineNote *notes;
  size_t note_count;
  const TrineFrame *frames;  // For a stopped run, the calls in progress, innermost first.
  size_t frame_count;
} TrineDiagnostic;

// Where diagnostics go. A zeroed one drops them.
typedef struct {
  // The diagnostic lasts until this returns.
  void (*report)(void *user, const TrineDiagnostic *diagnostic);
  void *user;
  TrineSeverity least;  // Zero is TRINE_WARNING.
  bool is_strict;       // Warnings are errors.
} TrineReporter;

#endif
