#include "base/diag.h"

#include <stdio.h>

void diag_report(Diags *diags, DiagSeverity severity, SourceSpan where, const char *format,
                 va_list arguments) {
  if (severity == DIAG_WARNING && diags->warnings_are_errors)
    severity = DIAG_ERROR;
  size_t number = 0;
  if (severity == DIAG_ERROR)
    number = ++diags->error_count;
  else if (severity == DIAG_WARNING)
    number = ++diags->warning_count;
  diags->last_was_kept = false;
  if (severity < diags->least_kept || number > DIAG_MAX_KEPT)
    return;
  if (!VEC_PUSH(&diags->kept, (Diag){.severity = severity, .where = where})) {
    diag_out_of_memory(diags);
    return;
  }
  vsnprintf(VEC_LAST(&diags->kept).text, DIAG_TEXT_SIZE, format, arguments);
  diags->last_was_kept = true;
}

bool diag_error(Diags *diags, SourceSpan where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(diags, DIAG_ERROR, where, format, arguments);
  va_end(arguments);
  return false;
}

void diag_warning(Diags *diags, SourceSpan where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(diags, DIAG_WARNING, where, format, arguments);
  va_end(arguments);
}

void diag_log(Diags *diags, DiagSeverity severity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(diags, severity, NO_SPAN, format, arguments);
  va_end(arguments);
}

bool diag_out_of_memory(Diags *diags) {
  diags->error_count += !diags->out_of_memory;
  diags->out_of_memory = true;
  diags->last_was_kept = false;
  return false;
}

bool diag_hint(Diags *diags, const char *format, ...) {
  if (!diags->last_was_kept)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(VEC_LAST(&diags->kept).hint, DIAG_TEXT_SIZE, format, arguments);
  va_end(arguments);
  return false;
}

bool diag_related(Diags *diags, SourceSpan where, const char *format, ...) {
  if (!diags->last_was_kept)
    return false;
  Diag *diag = &VEC_LAST(&diags->kept);
  diag->related = where;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(diag->related_text, sizeof diag->related_text, format, arguments);
  va_end(arguments);
  return false;
}

void diags_free(Diags *diags) {
  VEC_FREE(&diags->kept);
}
