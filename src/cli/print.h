// Prints diagnostics and registers for people. Whatever came from a user's file stays text: control
// characters and bytes that aren't UTF-8 are escaped.
#pragma once

#include <stdio.h>
#include <trine/trine.h>

// Of a UTF-8 character.
static inline bool is_continuation(char byte) {
  return (byte & 0xc0) == 0x80;
}

// Returns the number of terminal columns that it took. Tabs go to the next multiple of 8 columns,
// counting from `column`.
size_t print_escaped(FILE *stream, const char *text, size_t size, size_t column);
// In colour, if the stream is a terminal and NO_COLOR isn't set.
// On a terminal, ends a line that the program has left open.
void print_fresh_line(FILE *stream);
void print_diagnostic(FILE *stream, const TrineDiagnostic *diagnostic);
const char *severity_name(TrineSeverity severity);
// The general registers, the flags, and the other registers that aren't zero.
void print_registers(FILE *stream, const TrineMachine *machine);
