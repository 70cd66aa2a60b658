// Applying one relocation, which both finishing an object and linking do.
#pragma once

#include "base/diag.h"
#include "object/target.h"

// Checks the value and puts it into the field. False, with nothing changed, when it doesn't fit.
bool relocation_apply(const ObjectTarget *target, const RelocationKind *kind, uint8_t *at,
                      uint64_t value);

// Says why the value didn't fit. `symbol` may be empty, and `context` is put before the text.
void relocation_report(Diags *diags, SourceSpan where, const char *context,
                       const ObjectTarget *target, const RelocationKind *kind, Str symbol,
                       uint64_t value);
