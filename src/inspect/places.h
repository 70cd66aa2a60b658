// Names addresses and registers for people: by function, source line and text.
#pragma once

#include <pthread.h>

#include "inspect/functions.h"
#include "os/process.h"

typedef struct {
  const Process *process;
  const Functions *functions;
  const Sources *sources;  // May be NULL.
  pthread_mutex_t *lock;   // Held while lines are counted. May be NULL.
} Places;

SourceSpan places_span(const Places *places, uint64_t address);
// Its `source` is NULL for an address with no line.
SourceLine places_line(const Places *places, uint64_t address);
// The line that a person wrote: for what a macro made, that of its use.
SourceLine places_written_line(const Places *places, SourcePosition position);
// Adds the statement at the address, or else its disassembly.
void places_add_statement(Text *out, const Places *places, uint64_t address);
// Adds the instruction as it was written, unless its statement made several.
void places_add_instruction(Text *out, const Places *places, uint64_t address);
// Adds "name" or "name+8", or else a number.
void places_add_code_address(Text *out, const Places *places, uint64_t address);
// Adds a small number in decimal, and any other in hexadecimal.
void add_value(Text *out, uint64_t value, unsigned bytes);
// As a single where the upper bits say that it is one, and otherwise as a double.
double register_real(const CpuState *cpu, IrVar var, unsigned bytes, bool *is_single);

// Adds text from a user's file in at most `columns` columns, with runs of white space as one space
// and '?' for what can't be printed. Returns the columns that it took.
size_t add_fitted(Text *out, Str text, size_t columns);
// The same, filled up with spaces.
void add_column(Text *out, Str text, size_t columns);

// NULL when the variable is no register.
const IsaRegister *isa_register_of(const Isa *isa, IrVar var);
