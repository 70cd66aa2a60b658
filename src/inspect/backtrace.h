// The calls in progress in a stopped machine.
#pragma once

#include "inspect/functions.h"
#include "os/process.h"

enum { BACKTRACE_MOST_FRAMES = 32, FUNCTION_NAME_SIZE = 120 };

typedef struct {
  uint64_t address;  // Of the instruction that is running, or of its call.
  SourceSpan where;
  char function[FUNCTION_NAME_SIZE];
  size_t count;  // Of such frames in a row.
} Frame;

typedef struct {
  Frame frames[BACKTRACE_MOST_FRAMES];  // Innermost first.
  size_t count;
  bool is_cut_short;
  // A call in the innermost function whose return address has replaced the function's own; or 0.
  uint64_t clobbering_call;
} Backtrace;

// `pc` stands in for the machine's own.
void backtrace_take(Backtrace *backtrace, const Process *process, const Functions *functions,
                    uint64_t pc);
// The name of a built-in function or a guest's, or empty.
Str function_name_at(const Process *process, const Functions *functions, uint64_t address);
