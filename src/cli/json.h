// The report for graders. Each function returns NULL when memory has run out.
#pragma once

#include "cli/session.h"

json_t *diagnostic_as_json(const TrineDiagnostic *diagnostic);
// The whole report, for the caller to free.
char *report_as_json(Ending ending, json_t *diagnostics);
