// Labels, assignments, and the directives that describe symbols.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

// The low bits of a Symbol's `user`. The rest index its formula or its lazy text.
enum {
  SYMBOL_FORMULA = 1,
  SYMBOL_LAZY = 2,      // `.eqv`: its text is read again at each use.
  SYMBOL_ASSIGNED = 4,  // It may be assigned again.
  SYMBOL_UNSHARED = 8,  // A number that no fixup or formula refers to.
  SYMBOL_DECLARED_LOCAL = 16,
  SYMBOL_FLAG_BITS = 5,
};

static inline void symbol_set_meaning(Symbol *symbol, unsigned flag, size_t index) {
  symbol->user = (symbol->user & low_mask(SYMBOL_FLAG_BITS)) | flag | index << SYMBOL_FLAG_BITS;
}

static inline size_t symbol_meaning_index(const Symbol *symbol) {
  return symbol->user >> SYMBOL_FLAG_BITS;
}

// What can be done to a symbol only when the whole source has been read.
typedef enum { LATE_SIZE, LATE_ALIAS, LATE_LAZY, LATE_WEAK_REFERENCE, LATE_VERSION } LateKind;

// What `.symver` does with the original name. It is the addend of a LATE_VERSION.
typedef enum { VERSION_KEEP, VERSION_LOCAL, VERSION_HIDDEN, VERSION_REMOVE } VersionFate;

typedef struct {
  LateKind kind;
  SymbolId symbol;
  SourceSpan where;
  Expr value;
} LateAction;

typedef struct {
  VEC(LateAction) late;
  VEC(Lexer) lazy_texts;
  unsigned lazy_depth;
} Symbols;

typedef enum { ASSIGN_SET, ASSIGN_ONCE, ASSIGN_LAZY } AssignKind;

// Takes a name, which may be quoted, or reports an error.
bool symbols_take_name(Pass *pass, Str *name);
SymbolId symbols_lookup(Pass *pass, Str name);
bool symbols_is_defined(const Pass *pass, SymbolId symbol);
// Reports a symbol that is defined already.
bool symbols_check_new(Pass *pass, SymbolId symbol, SourceSpan where);
bool symbols_define_label(Pass *pass, Str name);
// Puts the symbol at the current place.
bool symbols_bind(Pass *pass, SymbolId symbol, SourceSpan where);
// Takes the value.
bool symbols_assign(Pass *pass, Str name, AssignKind kind);
// An alias takes its type and size from its base.
void symbols_note_alias(Pass *pass, SymbolId alias, SymbolId base);
bool symbols_do_late(Pass *pass, LateKind kind, SymbolId symbol, Expr value);
// Reserves zeroed room for the symbol in `.bss`.
bool symbols_reserve(Pass *pass, SymbolId symbol, int64_t size, uint64_t alignment);
// A section's name that is used and never defined stands for the section.
void symbols_name_sections(Pass *pass);
// After layout.
void symbols_finish(Pass *pass);

// The variants: an AssignKind, an STB_ binding, an STV_ visibility, and whether a common is local.
DirectiveHandler directive_assign, directive_binding, directive_visibility, directive_common;
DirectiveHandler directive_type, directive_size, directive_weakref, directive_symver;
