// `.reloc`: relocations that a source spells out.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

typedef struct {
  SymbolId label;
  uint32_t type;
  Expr value;
  SourceSpan where;
} WrittenRelocation;

// After layout, adds them to their sections.
void relocations_add_written(Pass *pass);

DirectiveHandler directive_reloc;
