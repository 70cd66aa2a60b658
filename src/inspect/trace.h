// Describes each instruction that runs, with what it changed.
#pragma once

#include "inspect/effects.h"
#include "inspect/places.h"

// Set `places`, and leave the rest zero.
typedef struct {
  const Places *places;
  Text lines;  // Finished ones, for the owner to write out and remove.
  bool has_instruction;
  bool calls_host;  // The one that is about to run.
  CpuState before;
  VarSet writes;
  Text stores;
  Text scratch;
  const char *file;  // These two are from the last heading.
  Str function;
  IrBuilder ir;
} Trace;

// Both finish the line of the instruction that has just run.
void trace_on_instruction(Trace *trace);
void trace_finish(Trace *trace);
void trace_on_store(Trace *trace, uint64_t address, unsigned size, const void *stored);
void trace_free(Trace *trace);
