// Explains a stop: where the program was, what went wrong, and the likely cause in a learner's
// words.
#pragma once

#include "inspect/backtrace.h"

enum { FAULT_MOST_NOTES = 6 };

// How this machine and dialect write what the hints suggest.
typedef struct {
  const char *load_address;
  const char *exit;
} Idioms;

typedef struct {
  SourceSpan where;
  char text[DIAG_TEXT_SIZE];
} FaultNote;

typedef struct {
  SourceSpan where;
  char text[DIAG_TEXT_SIZE];
  char hint[DIAG_TEXT_SIZE];
  FaultNote notes[FAULT_MOST_NOTES];
  size_t note_count;
  Backtrace backtrace;
} FaultReport;

// For a machine whose code isn't in memory, a fault's text and hint are left to that machine.
// `sources` may be NULL. The report says less when memory has run out.
void fault_report(FaultReport *report, const Process *process, const Sources *sources,
                  Idioms idioms);
