// Labels that are numbers. `1:` may be defined again and again, and is reached as `1b` or `1f`.
// `1$:` is known only between two ordinary labels.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

typedef struct {
  Map latest;   // The symbols of `1b`, by number.
  Map awaited;  // Those of `1f`.
  Map scoped;   // Those of `1$`.
} NumberedLabels;

// The name is digits, with or without a `$`.
bool numbered_define(Pass *pass, Str name);
// The reference is digits and then `b`, `f` or `$`.
bool numbered_find(Pass *pass, Str reference, SymbolId *symbol);
// Each reports the references that found no label.
void numbered_end_scope(Pass *pass);
void numbered_finish(Pass *pass);
void numbered_free(NumberedLabels *labels);
