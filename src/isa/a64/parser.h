// What the parts of AArch64's assembler share.
//
// A statement's operands are read once, into the form that the decoder yields, and then the first
// row of the mnemonic that they fit is taken. Only when none fits is the reason looked for.
#pragma once

#include "asm/target.h"
#include "isa/a64/operands.h"

// A register as it is written. The shape of a bare `v0` is A64_SHAPE_NONE.
typedef struct {
  uint8_t type;  // A64_OPERAND_GENERAL, A64_OPERAND_SIMD, or for `v0.s`, A64_OPERAND_LANE.
  uint8_t shape;
  uint8_t number;
} A64Register;

typedef struct {
  uint32_t disabled;  // Extensions. None is, until the source or an option names an architecture.
  Names register_names;        // From `.req`, in small letters.
  VEC(A64Register) registers;  // By NameId.
} A64State;

typedef struct {
  Str name;  // The mnemonic as it is written.
  const TableMnemonic *mnemonic;
  unsigned count;
  A64Operand operands[A64_MAX_OPERANDS];
  const char *starts[A64_MAX_OPERANDS + 1];  // Of each operand's text, and then the end.
  // One operand may wait for layout or the linker. Its value is 0 meanwhile.
  const A64Operand *symbolic;
  Expr expression;
  Str specifier;    // Its relocation operator without the colons, or empty.
  bool is_literal;  // `=expression`
} A64Statement;

static inline A64State *a64_state(const Assembler *as) {
  return as->state;
}

// parse_registers.c. These two take nothing and report nothing when there is no register.
bool a64_take_other_register(Assembler *as, A64Register *reg);

// The common case, such as `x12`, takes no call.
static inline bool a64_take_register(Assembler *as, A64Register *reg) {
  const char *at = as->lex.at;
  unsigned number = (unsigned)(at[1] - '0');
  if ((at[0] != 'x' && at[0] != 'w') || number > 9)
    return a64_take_other_register(as, reg);
  unsigned second = (unsigned)(at[2] - '0');
  bool has_second = second < 10 && number > 0;
  number = has_second ? number * 10 + second : number;
  const char *end = at + 2 + has_second;
  if (number >= A64_ZR || char_is(*end, CHAR_NAME))
    return a64_take_other_register(as, reg);
  *reg =
      (A64Register){A64_OPERAND_GENERAL, at[0] == 'x' ? A64_SHAPE_X : A64_SHAPE_W, (uint8_t)number};
  lex_move(&as->lex, end);
  return true;
}

// The shape that follows a vector register's dot, or A64_SHAPE_NONE.
A64Shape a64_vector_shape(Str name);
bool a64_name_register(Assembler *as, Str name);
bool a64_forget_register(Assembler *as);
bool a64_dwarf_register(Assembler *as, unsigned *number);

// parse_operands.c
bool a64_parse_operands(Assembler *as, A64Statement *statement);
Str a64_operand_text(const A64Statement *statement, unsigned index);

// symbolic.c: emits an instruction that has a symbolic operand.
bool a64_emit_symbolic(Assembler *as, const A64Statement *statement, const TableRow *row,
                       uint32_t word);

// errors.c
bool a64_explain_mismatch(Assembler *as, const A64Statement *statement);
bool a64_explain_symbol(Assembler *as, const A64Statement *statement, Str text);
void a64_warn_if_unpredictable(Assembler *as, const A64Statement *statement, const TableRow *row);

// extensions.c
bool a64_read_options(Assembler *as);
bool a64_arch_directive(Assembler *as);
bool a64_cpu_directive(Assembler *as);
bool a64_extension_directive(Assembler *as);
bool a64_report_disabled(Assembler *as, Str mnemonic, uint32_t missing);
// If the statement belongs to an extension that Trine lacks, reports that.
bool a64_reports_foreign(Assembler *as, Str mnemonic, const char *operands);
