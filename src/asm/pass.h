// One reading of the source: the state that the assembler's own files share.
//
// Nearly every source needs just one. See forward.h for those that need more.
#pragma once

#include "asm/conditionals.h"
#include "asm/data.h"
#include "asm/debug_directives.h"
#include "asm/directives.h"
#include "asm/formulas.h"
#include "asm/forward.h"
#include "asm/inputs.h"
#include "asm/listing.h"
#include "asm/macros.h"
#include "asm/numbered.h"
#include "asm/relocations.h"
#include "asm/sections.h"
#include "asm/simulators.h"
#include "asm/symbols.h"
#include "asm/target.h"

struct Pass {
  Assembler as;  // First, so that pass_of() can find the rest.
  Sources *sources;
  const char *statement;        // The first byte of the one being read.
  Str *suffix;                  // Where the expression being read may put an `@NAME`, if anywhere.
  bool needs_number;            // The expression being read can't wait for layout.
  unsigned skipped_directives;  // The DirectiveFlags of those that are of no use here.
  Bytes string;                 // The latest one.
  Inputs inputs;
  Conditionals conditionals;
  Macros macros;
  Symbols symbols;
  NumberedLabels numbered;
  Formulas formulas;
  Forward forward;
  Sections sections;
  VEC(WrittenRelocation) relocations;
  Listing listing;
  Simulator simulator;
  DirectiveCache directives;
};

static inline Pass *pass_of(Assembler *as) {
  return (Pass *)as;
}

static inline Symbol *pass_symbol(const Pass *pass, SymbolId symbol) {
  return object_symbol(pass->as.object, symbol);
}

static inline bool pass_out_of_memory(Pass *pass) {
  return diag_out_of_memory(pass->as.diags);
}

// The name lies in a Source. NULL when this dialect has no such directive.
static inline const Directive *directive_find(Pass *pass, Str name) {
  uint64_t key = name_key(name.data, name.size);
  const Directive *row = pass->directives.slots[directive_slot(key, name.size)];
  bool is_hit = row && name.size <= 8 && load_le(row->name, 8) == key && !row->name[8];
  return LIKELY(is_hit) ? row : directive_search(pass, name);
}

// Takes back what was reported since `before` was copied from `diags`.
static inline void diags_withdraw(Diags *diags, const Diags *before) {
  diags->kept.count = before->kept.count;
  diags->error_count = before->error_count + (diags->out_of_memory && !before->out_of_memory);
  diags->warning_count = before->warning_count;
  diags->last_was_kept = false;
}

// What was taken since the cursor was at `start`.
static inline SourceSpan pass_span_since(const Pass *pass, const char *start) {
  return lex_span(&pass->as.lex, lex_since(&pass->as.lex, start));
}

// Takes a number in `least..most`. `what` names it in the error.
bool pass_number_in(Pass *pass, const char *what, int64_t least, int64_t most, int64_t *value);

// Reports anything that is left of the statement.
bool pass_expect_end(Pass *pass);

// Assembles the statements that start before `end`.
void pass_read_statements(Pass *pass, const char *end);
