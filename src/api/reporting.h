// Turns internal diagnostics into public ones, hands them to the caller, and keeps the first error.
#pragma once

#include <pthread.h>
#include <trine/diagnostic.h>

#include "base/diag.h"

// Sources count their lines when first asked, and several machines may ask at once.
typedef struct {
  Sources sources;
  pthread_mutex_t lock;
} SharedSources;

typedef struct {
  TrineReporter reporter;
  SharedSources *shared;  // May be NULL.
  Diags diags;
  bool has_told_of_memory, has_told_of_cap;
  char first_error[2 * DIAG_TEXT_SIZE];
} Reporting;

enum { MOST_ORIGINS = 8, ORIGIN_TEXT_SIZE = 100 };

// The notes that say which macro calls and includes a place came from.
typedef struct {
  TrineNote notes[MOST_ORIGINS];
  char texts[MOST_ORIGINS][ORIGIN_TEXT_SIZE];
  size_t count;
} Origins;

void reporting_init(Reporting *reporting, TrineReporter reporter, SharedSources *shared);
// Hands over what has been collected. False when there has ever been an error.
bool reporting_flush(Reporting *reporting);
void reporting_free(Reporting *reporting);

TrineLocation reporting_locate(const Reporting *reporting, SourceSpan span);
void reporting_find_origins(const Reporting *reporting, SourceSpan span, Origins *origins);
