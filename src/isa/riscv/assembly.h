// What the parts of the RISC-V text assembler share.
#pragma once

#include "isa/riscv/decode.h"
#include "isa/riscv/parse.h"
#include "isa/riscv/registers.h"

// What `.option push` saves.
typedef struct {
  RvArch arch;
  bool is_pic;
  bool compresses;
} RvOptions;

typedef struct {
  uint64_t tag;
  uint64_t number;  // For an even tag.
  Str text;         // For an odd one.
} RvAttribute;

typedef struct {
  uint32_t extensions;  // What `options` and the dialect allow.
  uint8_t word_bytes;
  uint8_t x_count;  // 32, or 16 on RV32E.
  RvOptions options;
  VEC(RvOptions) pushed;
  VEC(RvAttribute) attributes;  // By tag.
} RvState;

static inline RvState *rv_state(const Assembler *as) {
  return as->state;
}

// Why a row doesn't suit the text, from the vaguest reason to the most exact.
typedef enum {
  RV_MATCHED,
  RV_WRONG_KIND,
  RV_MISSING_OPERAND,
  RV_MISSING_COMMA,
  RV_EXTRA_OPERAND,
  RV_WRONG_BASE,
  RV_NOT_A_NUMBER,
  RV_WRONG_OPERATOR,
  RV_WRONG_REGISTER,
  RV_OUT_OF_RANGE,
  RV_REPORTED,  // An expression was bad, so no other row is tried.
} RvMismatch;

// The operands so far. An instruction has at most one expression that isn't a plain number.
typedef struct {
  Assembler *as;
  uint64_t word;
  Expr value;
  const char *value_start, *value_end;
  uint32_t relocation;  // For `value`, or 0.
  unsigned index;       // The operand that was reached, and where it starts.
  const char *start;
} RvMatch;

static inline SourceSpan rv_value_span(const RvMatch *match) {
  return lex_span(&match->as->lex, str_trim(str_between(match->value_start, match->value_end)));
}

// operands.c. Both take what matches and pack it.
RvMismatch rv_match_operand(RvMatch *match, const TableOperand *operand);
RvMismatch rv_match_row(RvMatch *match, const TableRow *row);
// Lists the relocation operators that the operand takes.
void rv_list_operators(const TableOperand *operand, Text *out);

// errors.c. With the cursor at the first operand, says why no row of the mnemonic suits.
bool rv_explain_mnemonic(Assembler *as, const TableMnemonic *mnemonic);
bool rv_explain_operand(const RvMatch *match, const char *mnemonic, const TableOperand *operand,
                        RvMismatch why);
// Reports an instruction of an extension that we lack.
AsmResult rv_explain_unknown(Assembler *as, Str name);

// parse.c. Emits an instruction, compressed if it can be and that is turned on.
void rv_emit(Assembler *as, uint32_t word);
// pseudo.c
bool rv_expand_pseudo(const RvMatch *match, RvShape shape);
// raw.c
bool rv_insn_directive(Assembler *as);

// directives.c
bool rv_start(Assembler *as);
bool rv_finish(Assembler *as);
void rv_release(Assembler *as);
AsmResult rv_directive(Assembler *as, Str name);
void rv_offer_directives(Nearest *nearest);
