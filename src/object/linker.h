// The state that the linker's steps share: link_symbols.c, link_layout.c and link_relocate.c.
//
// What the linker makes itself (the GOT, stubs, common data, built-in and boundary symbols) belongs
// to an object of its own, the first input, so that every definition is a symbol of some input.
#pragma once

#include "object/link.h"

enum { OWN_INPUT = 0 };
enum { OWN_GOT = 1, OWN_STUBS, OWN_RELOCATIONS, OWN_COMMON, OWN_THREAD_COMMON, OWN_HEADERS };

// A symbol that nothing defines has a zeroed one, whose address is 0.
typedef struct {
  uint32_t input;
  SymbolId symbol;
} Definition;

// Where an input's section goes.
typedef struct {
  uint64_t address;
  uint8_t *bytes;
  uint32_t stub_bytes;  // For far calls. The stubs follow the section.
  bool is_discarded;    // An earlier copy of its group is used instead.
  bool is_placed;
} Placement;

typedef struct {
  Object *object;
  bool is_from_archive;
  Placement *placements;    // By SectionId.
  Definition *definitions;  // By SymbolId.
} Input;

typedef enum { STRENGTH_NONE, STRENGTH_WEAK, STRENGTH_COMMON, STRENGTH_FULL } Strength;

typedef struct {
  Definition definition;
  uint8_t strength;  // Strength
  bool is_needed;    // By a reference that isn't weak.
  bool is_used;      // By a relocation.
  bool is_reported;
  uint64_t common_size, common_alignment;
} Global;

typedef enum { SEGMENT_CODE, SEGMENT_CONSTANTS, SEGMENT_DATA, SEGMENT_NONE } SegmentKind;

typedef struct {
  Str name;
  uint8_t segment;  // SegmentKind
  uint8_t rank;     // Its order in the image.
  unsigned access;
  uint64_t address, size, alignment;
} Output;

// An input's section.
typedef struct {
  uint32_t rank, output, priority;
  uint32_t input;
  SectionId section;
} Piece;

typedef struct {
  const LinkOptions *options;
  const ObjectTarget *target;
  Diags *diags;
  Image *image;
  Arena arena;
  Object *own;
  VEC(Input) inputs;
  Names global_names, group_names, output_names;
  VEC(Global) globals;  // By NameId.
  VEC(NameId) needed;   // In the order in which they became so.
  VEC(Output) outputs;  // By NameId.
  VEC(Piece) pieces;    // In the order of the image.
  Pool slots;           // Of the GOT. A label is an offset plus one, as it is in the next two.
  Pool indirect_stubs, far_stubs;
  Map partners;  // By address: the value of a RELOCATION_PAIRED.
  bool needs_another_layout;
} Linker;

static inline const Symbol *linker_symbol(const Linker *linker, Definition definition) {
  return object_symbol(linker->inputs.items[definition.input].object, definition.symbol);
}

static inline uint64_t linker_address(const Linker *linker, Definition definition) {
  const Symbol *symbol = linker_symbol(linker, definition);
  const Placement *placements = linker->inputs.items[definition.input].placements;
  return symbol->value + (symbol_is_in_section(symbol) ? placements[symbol->section].address : 0);
}

static inline Section *linker_own_section(const Linker *linker, SectionId id) {
  return linker->own->sections.items[id];
}

static inline Section *piece_section(const Linker *linker, const Piece *piece) {
  return linker->inputs.items[piece->input].object->sections.items[piece->section];
}

static inline Placement *piece_placement(const Linker *linker, const Piece *piece) {
  return &linker->inputs.items[piece->input].placements[piece->section];
}

// The steps, in order. Each returns false when the link can't go on.
bool link_gather_inputs(Linker *linker);
bool link_sort_sections(Linker *linker);
bool link_bind_symbols(Linker *linker);
bool link_scan_relocations(Linker *linker);
bool link_assign_addresses(Linker *linker);
bool link_apply_relocations(Linker *linker);

// The value of a name that the linker defines, such as `_end`. False for any other name.
bool link_boundary(const Linker *linker, Str name, uint64_t *address);
// `context` says where the use is, when its span doesn't.
void link_report_undefined(Linker *linker, const char *context, SourceSpan where, Str name);
