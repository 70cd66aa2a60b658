// An object: sections, symbols and fixups, as an assembler builds them or an ELF file holds them.
//
// Its life has three steps. While it is built, each section is an Emitter, and labels and fixups
// are at Places. object_layout() sizes everything; labels then have values, and the builder may
// still define symbols and add fixups. object_finish() encodes line tables and CFI and applies the
// fixups that it can; those that remain are the relocations.
//
// Types, flags, bindings and relocations are ELF's own numbers. Names aren't copied: they must
// outlive the object, in its `arena` if nowhere else. Every failure goes to `diags`. When memory
// has run out, functions return symbol 0 or section 0, which are harmless to go on using.
#pragma once

#include <elf.h>

#include "base/arena.h"
#include "base/diag.h"
#include "base/names.h"
#include "emit/emitter.h"
#include "emit/pool.h"
#include "object/symbol_index.h"
#include "object/target.h"

typedef uint32_t SymbolId;
typedef uint32_t SectionId;

enum { NO_SYMBOL = 0 };
// A symbol's section is one of these or an index into `sections`.
#define SECTION_UNDEFINED ((SectionId)0)
#define SECTION_ABSOLUTE UINT32_MAX
#define SECTION_COMMON (UINT32_MAX - 1)

typedef struct {
  Str name;  // Empty for one that the assembler made for itself.
  union {
    Place place;     // In a section, before layout.
    uint64_t value;  // Otherwise: the offset in its section, the number, or a common's alignment.
  };
  uint64_t size;
  SourceSpan where;  // Its definition.
  SectionId section;
  uint32_t user;           // The builder's own.
  uint8_t type;            // STT_
  uint8_t binding;         // STB_. One that is local and never defined counts as global.
  uint8_t other;           // STV_, and the machine's STO_ bits.
  bool is_temporary : 1;   // Left out of symbol tables, as `.L` names are.
  bool is_referenced : 1;  // By a relocation. Set by object_finish().
} Symbol;

// Beside the machine's relocation numbers: plain data of 1, 2, 4 or 8 bytes.
#define FIXUP_DATA(size) (0x7f00U + (size))
// Added to a relocation number: leave it to the linker even if its value is known.
#define FIXUP_VERBATIM 0x8000U

// A field to fill with something made from `symbol - subtract + addend`.
typedef struct {
  Place place;  // After layout, its offset is final.
  uint16_t type;
  uint16_t where_size;
  SourcePosition where;
  SymbolId symbol;
  SymbolId subtract;
  int64_t addend;
} Fixup;

static inline Fixup fixup_new(Place place, uint32_t type, SymbolId symbol, int64_t addend,
                              SourceSpan where) {
  return (Fixup){place,       (uint16_t)type, (uint16_t)min_u64(where.size, UINT16_MAX),
                 where.start, symbol,         NO_SYMBOL,
                 addend};
}

static inline SourceSpan fixup_span(const Fixup *fixup) {
  return (SourceSpan){fixup->where, fixup->where_size};
}

// Where a branch or a filler came from.
typedef struct {
  SymbolId symbol;
  int32_t addend;
  SourceSpan where;
} ItemOrigin;

typedef struct {
  Place place;
  SourceSpan where;
} SectionLine;

typedef enum { CONTENT_NONE, CONTENT_DATA, CONTENT_CODE } Content;

// What tells sections apart, and what a new one is like.
typedef struct {
  Str name;
  uint32_t type;   // SHT_
  uint64_t flags;  // SHF_
  uint64_t entry_size;
  SymbolId group;  // The signature of its group, if any.
  bool is_comdat;
  SymbolId linked_to;  // For SHF_LINK_ORDER: a symbol in the section that it goes with.
  uint32_t unique;     // N + 1 for `unique, N`.
  uint32_t address;    // Where a `.text` or `.data` must be linked; 0 lets the linker choose.
} SectionSpec;

typedef struct {
  SectionSpec spec;
  SectionId id;
  SectionId parent;  // Itself, unless it is a subsection. Layout empties those into their parents.
  int32_t subsection;
  Place start;       // Of a subsection, in its parent.
  Place end;         // Of its own bytes, once layout has begun.
  SymbolId symbol;   // Its STT_SECTION symbol, at offset 0.
  Content content;   // Of the latest statement.
  bool is_measured;  // Layout has asked for a distance inside it.
  Emitter emitter;
  Pool pool;
  VEC(ItemOrigin) origins;  // By the label of an item.
  VEC(Fixup) fixups;
  VEC(SectionLine) lines;
  // After layout.
  uint8_t *bytes;  // NULL for SHT_NOBITS.
  uint64_t size;
  uint64_t alignment;
} Section;

typedef struct DebugInfo DebugInfo;

typedef struct {
  const ObjectTarget *target;
  Diags *diags;
  Str name;  // For messages.
  Arena arena;
  VEC(Section *) sections;
  VEC(Symbol) symbols;
  SymbolIndex symbol_index;
  Names section_names, section_keys;
  VEC(SectionId) section_by_name, section_by_key;
  Section *current;  // Where statements go: `.text`, to begin with.
  uint32_t elf_flags;
  DebugInfo *debug;
  EmitQuota quota;  // For all of its sections: 2 GiB, unless the builder lowers it.
  // The builder sets these four as it likes.
  uint8_t least_text_alignment;  // On a machine that pads its code sections.
  bool keeps_lines;              // Remember every statement's span, for Image.lines.
  bool compress;                 // Instructions may take two bytes.
  uint8_t scratch;          // The register that far branches may overwrite, or TRINE_NO_SCRATCH.
  bool wants_instructions;  // A line table is waiting for the next instruction.
  bool is_being_laid_out, is_laid_out;
} Object;

// With no sections but the null one, or NULL when memory has run out.
Object *object_new_empty(const ObjectTarget *target, Diags *diags, Str name);
// NULL when memory has run out. It has `.text`, `.data` and `.bss`.
Object *object_new(const ObjectTarget *target, Diags *diags, Str name);
void object_free(Object *object);

// Sections ---------------------------------------------------------------------------------------

enum { SECTION_TEXT = 1, SECTION_DATA, SECTION_BSS };

// Whether the name is `family`, alone or with a dot and more after it.
bool section_name_is_of(Str name, const char *family);
// The type and flags that go with a well-known name such as `.rodata.x`; plain PROGBITS otherwise.
SectionSpec object_default_spec(Str name);
// The section with this name, group, link and unique number, which is made if there is none.
SectionId object_section(Object *object, const SectionSpec *spec);
// Adds a section that no lookup finds, whatever others there are.
SectionId object_add_section(Object *object, const SectionSpec *spec);
// 0 when there is none. Of several with the name, the first.
SectionId object_find_section(const Object *object, Str name);
// Makes a subsection of the section, or of its parent, current. `current->id` names it from then
// on, and object_switch() returns to it.
void object_enter(Object *object, SectionId section, int32_t subsection);

static inline void object_switch(Object *object, SectionId section) {
  object->current = object->sections.items[section];
}

// For bytes, values and fills.
static inline Emitter *object_emitter(const Object *object) {
  return &object->current->emitter;
}

// Symbols ----------------------------------------------------------------------------------------

// The pointer is good until the next symbol is made.
static inline Symbol *object_symbol(const Object *object, SymbolId symbol) {
  return &object->symbols.items[symbol];
}

static inline void object_prefetch_symbol(const Object *object, SymbolId symbol) {
  __builtin_prefetch(&object_symbol(object, symbol)->value);
  __builtin_prefetch(&object_symbol(object, symbol)->section);
}

static inline bool symbol_is_in_section(const Symbol *symbol) {
  return symbol->section != SECTION_UNDEFINED && symbol->section < SECTION_COMMON;
}

// Whether references to it can be settled without the linker.
static inline bool symbol_is_bound_here(const Symbol *symbol) {
  return symbol->binding == STB_LOCAL && symbol->type != STT_GNU_IFUNC;
}

// A name for messages: its own, or its section's.
Str object_symbol_label(const Object *object, SymbolId id);

// The symbol of this name, which is made, undefined, if there is none.
SymbolId object_intern(Object *object, Str name);
SymbolId object_find_symbol(const Object *object, Str name);
// An undefined, temporary symbol that no lookup finds. The name may be empty.
SymbolId object_new_symbol(Object *object, Str name);
// For setting a name again: returns an undefined symbol that takes over the name and attributes.
// Fixups keep the old one, which becomes local and temporary.
SymbolId object_renew_symbol(Object *object, SymbolId symbol);

// Defines the symbol at the current place. The caller checks that it was undefined.
static inline void object_bind(Object *object, SymbolId id, SourceSpan where) {
  Symbol *symbol = object_symbol(object, id);
  symbol->section = object->current->id;
  symbol->place = emit_place(&object->current->emitter);
  symbol->where = where;
}

// A new temporary symbol at the current place.
SymbolId object_here(Object *object);
// Defines the symbol as the defined symbol `base_id` plus the addend, or as a number if that is
// NO_SYMBOL. Works before and after layout.
void object_define(Object *object, SymbolId id, SymbolId base_id, int64_t addend);

// `to - from`, if they are in one section and it is known. Before layout it is known when nothing
// of variable size lies between them; `needed_now` pins AArch64 branches to make it so. During
// layout it is the latest estimate.
bool object_distance(Object *object, SymbolId from, SymbolId to, bool needed_now,
                     int64_t *distance);

// Statements -------------------------------------------------------------------------------------

void object_note_statement(Object *object, Content content, SourceSpan where);

// Call before emitting each instruction, and each directive's data. It keeps the lines, the
// mapping symbols and the line table.
static inline void object_begin_statement(Object *object, Content content, SourceSpan where) {
  if (object->current->content != content || object->keeps_lines || object->wants_instructions)
    object_note_statement(object, content, where);
}

// A fixup for the bytes that are emitted next. Only FIXUP_DATA leaves a `subtract` to the linker;
// for other types the difference must be a number after layout. A fixup whose value turns out to be
// a number is applied by object_finish(), as is a pc-relative one to a local label of its section.
void object_fixup(Object *object, uint32_t type, SymbolId symbol, SymbolId subtract, int64_t addend,
                  SourceSpan where);

// Emits a branch, jump or call, which layout widens if it must. `bits` and `form` are as for
// trine_emit_branch(). A target in another section, or none, gets a relocation.
void object_branch(Object *object, unsigned form, uint32_t bits, SymbolId symbol, int64_t addend,
                   SourceSpan where);

// As emit_align(), but a `fill_size` of 0 gives no-operations only in code, and zeros elsewhere.
void object_align(Object *object, uint64_t alignment, uint64_t most, unsigned fill_size,
                  uint64_t fill);

// `.org`, `.space`, `.fill` or LEB128 with a value that isn't known yet. Layout asks the Evaluator
// for the value of `tag`.
void object_filler(Object *object, FillerKind kind, uint32_t tag, unsigned fill_size, uint64_t fill,
                   SourceSpan where);

// A label for `size` bytes (4, 8 or 16) that hold `symbol + addend` in the current section's
// literal pool. `high` is the upper half of a 16-byte number.
SymbolId object_literal(Object *object, unsigned size, SymbolId symbol, int64_t addend,
                        uint64_t high, SourceSpan where);
// `.ltorg`. Layout flushes the pools that remain.
void object_flush_pool(Object *object);

// Finishing --------------------------------------------------------------------------------------

typedef struct {
  // Gives a filler's value as `base + value`, using object_distance(); `base` is NO_SYMBOL except
  // for `.org`. Reports its own error and returns false when there is none.
  bool (*evaluate)(void *user, uint32_t tag, SymbolId *base, int64_t *value);
  void *user;
} Evaluator;

// Symbols that branches refer to must be defined by now, or they count as being elsewhere.
// Both return false when there are errors.
bool object_layout(Object *object, Evaluator evaluator);
bool object_finish(Object *object);
// Reports the first failure that a section's emitter has kept.
bool object_check_emitters(Object *object);
