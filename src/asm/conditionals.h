// `.if` and its relatives.
#pragma once

#include "asm/directives.h"

typedef struct {
  SourceSpan where;
  bool has_else;
} Conditional;

// Those whose chosen branch is being read.
typedef VEC(Conditional) Conditionals;

// The variants of `.if`. Adding IF_NOT turns a test round.
enum {
  IF_NOT = 1,
  IF_ZERO = 2,
  IF_NEGATIVE = 4,
  IF_POSITIVE = 6,
  IF_DEFINED = 8,
  IF_BLANK = 10,
  IF_SAME_TEXT = 12,
  IF_SAME_STRING = 14,
};

// Reports and forgets those beyond the first `count`.
void conditionals_close(Pass *pass, size_t count);

// The variant of `directive_else` is whether it has a condition.
DirectiveHandler directive_if, directive_else, directive_endif;
