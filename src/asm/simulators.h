// What the RARS and Venus dialects add: text substitution, private labels and imports.
#pragma once

#include "asm/inputs.h"

typedef struct NamesLink NamesLink;

typedef struct {
  Names equivalences;  // From `.eqv`.
  VEC(Str) meanings;   // By NameId.
  NamesLink *label_sets;
  Map imported;  // The files, by identity.
  VEC(const Source *) imports;
  SectionId placed[SECTION_BSS];  // What `.text` and `.data` go on with, once they had an address.
  const Directive *list;          // The data directive that a line of bare values goes on with.
} Simulator;

static inline bool is_simulator(Dialect dialect) {
  return dialect == DIALECT_RARS || dialect == DIALECT_VENUS;
}

// Assembles the statement at the cursor if only a simulator would take it as it stands.
bool simulator_reads_statement(Pass *pass);
// The labels that the text defines and doesn't make global, or NULL. The pass owns them.
const Names *simulator_collect_labels(Pass *pass, Lexer lex, const char *end);
// Fresh symbols for such labels.
PrivateLabels simulator_make_private(Pass *pass, const Names *labels);
// NO_SYMBOL when the name isn't a private label here.
SymbolId simulator_find_label(const Pass *pass, Str name);
// The rest of `.text [ADDRESS]` or `.data [ADDRESS]`.
bool simulator_switch_section(Pass *pass, SectionId known);
// After the main source.
void simulator_read_imports(Pass *pass);
void simulator_free(Simulator *simulator);

DirectiveHandler directive_equivalence, directive_import, directive_extern;
