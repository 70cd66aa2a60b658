// Where statements go: switching sections, aligning and moving the location counter.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

enum { SECTIONS_MAX_ALIGNMENT_BITS = 30 };

typedef struct {
  SectionId current, previous;
} SectionPair;

typedef struct {
  SectionId previous;
  VEC(SectionPair) stack;
  bool is_unusual;  // Labels and content need more than the plain treatment.
  bool is_placed_by_content;
  bool aligns_data;
  bool holds_only_zeros;
  bool is_struct;  // After `.struct`, labels are numbers and nothing is emitted.
  int64_t struct_offset;
  VEC(SymbolId) waiting;  // The labels of content that has yet to come, which may move with it.
} Sections;

void sections_start(Pass *pass);
void sections_switch(Pass *pass, SectionId section, int32_t subsection);
// The value of `.`.
Expr sections_location(Pass *pass);
// Takes the value of `. = value`.
bool sections_set_location(Pass *pass);
// Takes an alignment, in bytes or as a power of two.
bool sections_take_alignment(Pass *pass, bool is_power, uint64_t *alignment);

// These two are for when `is_unusual` is set. `unit` is the size of one datum.
bool sections_note_label(Pass *pass, SymbolId label);
bool sections_prepare(Pass *pass, Content content, unsigned unit);
// Runs a data directive where only zeros may go.
bool sections_emit_zeros(Pass *pass, const Directive *directive);
// Binds the waiting labels, from this one on, to the current place.
void sections_move_labels(Pass *pass, size_t first);

// The variant of `directive_align` is the fill's size, plus this if the operand is in bytes.
enum { ALIGN_IN_BYTES = 16 };

// The variants: whether it pushes, and which section it is.
DirectiveHandler directive_section, directive_known_section;
DirectiveHandler directive_pop_section, directive_previous, directive_subsection;
DirectiveHandler directive_align, directive_org, directive_struct, directive_pool;
