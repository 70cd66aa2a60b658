// Diagnostics: what Trine has to say about a program, collected for the caller to show.
// A zeroed Diags is empty and keeps warnings and errors.
#pragma once

#include <stdarg.h>

#include "base/source.h"

typedef enum { DIAG_DEBUG = -2, DIAG_INFO, DIAG_WARNING, DIAG_ERROR } DiagSeverity;

enum {
  DIAG_MAX_KEPT = 100,  // Of each severity from warnings up; the rest are only counted.
  DIAG_TEXT_SIZE = 400,
};

typedef struct {
  DiagSeverity severity;
  SourceSpan where;
  char text[DIAG_TEXT_SIZE];
  char hint[DIAG_TEXT_SIZE];
  SourceSpan related;  // A second place that matters, such as an earlier definition.
  char related_text[DIAG_TEXT_SIZE / 2];
} Diag;

typedef struct {
  VEC(Diag) kept;
  DiagSeverity least_kept;
  bool warnings_are_errors;
  bool out_of_memory;  // Counts as an error, and needs no memory to report.
  bool last_was_kept;
  size_t error_count;
  size_t warning_count;
} Diags;

// Those that return bool return false, so that a caller can report and fail in one statement.
bool diag_error(Diags *diags, SourceSpan where, const char *format, ...) PRINTF_LIKE(3);
void diag_warning(Diags *diags, SourceSpan where, const char *format, ...) PRINTF_LIKE(3);
void diag_log(Diags *diags, DiagSeverity severity, const char *format, ...) PRINTF_LIKE(3);
void diag_report(Diags *diags, DiagSeverity severity, SourceSpan where, const char *format,
                 va_list arguments);
bool diag_out_of_memory(Diags *diags);

// These add to the diagnostic before them.
bool diag_hint(Diags *diags, const char *format, ...) PRINTF_LIKE(2);
bool diag_related(Diags *diags, SourceSpan where, const char *format, ...) PRINTF_LIKE(3);

// Whether there is no point in looking for more errors.
static inline bool diags_are_full(const Diags *diags) {
  return diags->out_of_memory || diags->error_count > DIAG_MAX_KEPT;
}

void diags_free(Diags *diags);
