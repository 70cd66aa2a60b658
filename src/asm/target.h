// What a machine gives the assembler, and what it may use while it parses.
//
// A machine reads operands with lexer.h and asm_expression(), reports errors with lex_error() or
// diag_error(), and writes with emit_u32(asm_emitter(as), ...) and the functions below.
//
// A machine need not handle constants that are defined further down. Where an operand has to be a
// number and is a symbol, it reports an error and emits nothing. The assembler then withdraws the
// error and reads the source again, and that time asm_expression() gives the number.
#pragma once

#include "asm/assemble.h"
#include "asm/expression.h"
#include "asm/literals.h"

typedef struct {
  Lexer lex;
  Object *object;
  Diags *diags;
  const AsmOptions *options;
  Dialect dialect;
  void *state;       // The machine's own, for this file.
  SourceSpan where;  // The statement's first word.
} Assembler;

typedef enum {
  ASM_FAILED,  // An error was reported. These first two equal false and true.
  ASM_DONE,
  ASM_UNKNOWN,  // There is no such name. Nothing was taken or reported.
} AsmResult;

// The functions that return bool report their own errors. Those marked "optional" may be NULL.
struct AsmTarget {
  unsigned syntax;    // LexSyntax bits, in the GNU dialect.
  size_t state_size;  // `state` points to this many zeroed bytes.
  // Optional. Before the first statement: reads `march` and the other options.
  bool (*start)(Assembler *as);
  // Optional. After the last statement and before layout: attributes and ELF flags.
  bool (*finish)(Assembler *as);
  // Optional. Frees what the state points to, whether or not the others were called.
  void (*release)(Assembler *as);
  // Takes the operands and emits the instruction. The assembler has called
  // object_begin_statement(), and checks afterwards that the statement ends.
  AsmResult (*instruction)(Assembler *as, Str mnemonic);
  // Optional. Any directive that the assembler doesn't know; the name has its dot. One that emits
  // bytes calls object_begin_statement() itself.
  AsmResult (*directive)(Assembler *as, Str name);
  // Optional. `NAME .req REGISTER`, with the cursor at the register.
  bool (*name_register)(Assembler *as, Str name);
  // Takes a register and gives its DWARF number, which for a general register is its own number.
  // Returns false, taking and reporting nothing, when there is none. For CFI and --scratch.
  bool (*dwarf_register)(Assembler *as, unsigned *number);
  // Offers every mnemonic, and the machine's directives, for a hint.
  void (*offer_names)(Nearest *nearest);
};

// Each takes an expression, or reports an error.
bool asm_expression(Assembler *as, Expr *value);
// Also takes `@NAME` after a symbol or at the end, as in `x@PAGEOFF+8` or `puts@plt`. `suffix` is
// the NAME, or empty.
bool asm_suffixed_expression(Assembler *as, Expr *value, Str *suffix);
// The value must be a number.
bool asm_number(Assembler *as, int64_t *value);
// Takes a symbol's name, which may be quoted, or reports an error.
bool asm_symbol(Assembler *as, SymbolId *symbol);
// Takes a string. Its bytes are good until the next call.
bool asm_string(Assembler *as, Str *bytes);

// The expression as `symbol + addend`: a difference goes behind a made-up symbol.
Expr asm_without_difference(Assembler *as, Expr value);

static inline Emitter *asm_emitter(const Assembler *as) {
  return object_emitter(as->object);
}

// A fixup for the bytes that are emitted next.
static inline void asm_fixup(Assembler *as, uint32_t type, Expr value, SourceSpan where) {
  object_fixup(as->object, type, value.symbol, value.subtract, value.addend, where);
}

static inline void asm_branch(Assembler *as, unsigned form, uint32_t bits, Expr target,
                              SourceSpan where) {
  if (UNLIKELY(target.subtract))
    target = asm_without_difference(as, target);
  object_branch(as->object, form, bits, target.symbol, target.addend, where);
}

// The label of a 4- or 8-byte literal in the pool, which `.ltorg` or the section's end writes.
static inline SymbolId asm_literal(Assembler *as, unsigned size, Expr value, SourceSpan where) {
  value = asm_without_difference(as, value);
  return object_literal(as->object, size, value.symbol, value.addend, 0, where);
}
