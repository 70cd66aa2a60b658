// Reads each kind of operand and packs it.
//
// The row directs the reading, because a symbol may be named like a register. A mismatch reports
// nothing: the caller rewinds and tries the next row.
#include "isa/riscv/assembly.h"
#include "isa/riscv/csr.h"
#include "isa/riscv/print.h"

typedef struct {
  char name[16];
  uint8_t field;  // TrineRvField
  uint8_t relocation;
} RelocationOperator;

// The operand of `%tprel_add` has no bits, and stands under the field of rd.
static const RelocationOperator operators[] = {
    {"lo", TRINE_RV_FIELD_I, R_RISCV_LO12_I},
    {"lo", TRINE_RV_FIELD_S, R_RISCV_LO12_S},
    {"hi", TRINE_RV_FIELD_U, R_RISCV_HI20},
    {"pcrel_lo", TRINE_RV_FIELD_I, R_RISCV_PCREL_LO12_I},
    {"pcrel_lo", TRINE_RV_FIELD_S, R_RISCV_PCREL_LO12_S},
    {"pcrel_hi", TRINE_RV_FIELD_U, R_RISCV_PCREL_HI20},
    {"got_pcrel_hi", TRINE_RV_FIELD_U, R_RISCV_GOT_HI20},
    {"tprel_lo", TRINE_RV_FIELD_I, R_RISCV_TPREL_LO12_I},
    {"tprel_lo", TRINE_RV_FIELD_S, R_RISCV_TPREL_LO12_S},
    {"tprel_hi", TRINE_RV_FIELD_U, R_RISCV_TPREL_HI20},
    {"tprel_add", TRINE_RV_FIELD_RD, R_RISCV_TPREL_ADD},
    {"tls_ie_pcrel_hi", TRINE_RV_FIELD_U, R_RISCV_TLS_GOT_HI20},
    {"tls_gd_pcrel_hi", TRINE_RV_FIELD_U, R_RISCV_TLS_GD_HI20},
};

void rv_list_operators(const TableOperand *operand, Text *out) {
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    if (operators[i].field == rv_field_of(operand))
      text_printf(out, "%s%%%s", out->count ? ", " : "", operators[i].name);
}

static bool at_register(const Lexer *lex) {
  const char *end;
  return rv_peek_register(lex, &end) != RV_NO_REGISTER;
}

// `first` is that of the bank.
TRINE_RV_INLINE RvMismatch match_register(RvMatch *m, TrineRvField field, unsigned first) {
  Lexer *lex = &m->as->lex;
  const char *end;
  unsigned number = rv_peek_register(lex, &end) - first;
  if (number >= 32)
    return RV_WRONG_KIND;
  // Nearly every register goes in one of these, and a choice among three is well predicted.
  uint64_t bits = field == TRINE_RV_FIELD_RD    ? trine_rv_scatter(TRINE_RV_FIELD_RD, number)
                  : field == TRINE_RV_FIELD_RS1 ? trine_rv_scatter(TRINE_RV_FIELD_RS1, number)
                  : field == TRINE_RV_FIELD_RS2
                      ? trine_rv_scatter(TRINE_RV_FIELD_RS2, number)
                      : rv_pack(&(TableOperand){.constants = {field}}, number, 0);
  if (UNLIKELY(bits >= TRINE_RV_MISFIT || (first == 0 && number >= rv_state(m->as)->x_count)))
    return RV_WRONG_REGISTER;
  m->word |= bits;
  lex_move(lex, end);
  return RV_MATCHED;
}

static RvMismatch match_expression(RvMatch *m, bool allows_plt) {
  Assembler *as = m->as;
  Str suffix = {0};
  m->value_start = as->lex.at;
  if (!(allows_plt ? asm_suffixed_expression(as, &m->value, &suffix)
                   : asm_expression(as, &m->value)))
    return RV_REPORTED;
  m->value_end = as->lex.at;
  if (suffix.size > 0 && !str_equal_ignoring_case(suffix, STR("plt"))) {
    lex_error(&as->lex, suffix, "the only suffix that RISC-V has is @plt");
    return RV_REPORTED;
  }
  return RV_MATCHED;
}

// `%lo(x)`, which may stand in parentheses.
static RvMismatch match_operator(RvMatch *m, const TableOperand *operand) {
  Lexer *lex = &m->as->lex;
  size_t depth = 0;
  while (lex_accept(lex, '('))
    depth++;
  if (!lex_accept(lex, '%'))
    return RV_WRONG_KIND;
  Str name = lex_name(lex);
  const RelocationOperator *found = operators;
  while (found->field != rv_field_of(operand) ||
         !str_equal_ignoring_case(name, str_from(found->name)))
    if (++found == operators + COUNT_OF(operators))
      return RV_WRONG_OPERATOR;
  m->relocation = found->relocation;
  RvMismatch result = match_expression(m, false);
  for (; depth > 0 && result == RV_MATCHED; depth--)
    result = lex_expect(lex, ')') ? RV_MATCHED : RV_REPORTED;
  return result;
}

static inline RvMismatch pack(RvMatch *m, const TableOperand *operand, int64_t value) {
  unsigned word_bytes = rv_state(m->as)->word_bytes;
  // On RV32, 0xffffffff is -1.
  if (word_bytes == 4 && fits_unsigned((uint64_t)value, 32))
    value = sign_extend((uint64_t)value, 32);
  uint64_t bits = rv_field_of(operand) == TRINE_RV_FIELD_I ? trine_rv_pack(TRINE_RV_FIELD_I, value)
                                                           : rv_pack(operand, value, word_bytes);
  if (UNLIKELY(bits >= TRINE_RV_MISFIT)) {
    m->value = (Expr){.addend = value};
    return RV_OUT_OF_RANGE;
  }
  m->word |= bits;
  return RV_MATCHED;
}

// A register's name counts as a number only where a symbol of that name has been set.
static RvMismatch match_number(RvMatch *m) {
  Lexer *lex = &m->as->lex;
  if (at_register(lex)) {
    SymbolId symbol = object_find_symbol(m->as->object, lex_peek_name(lex));
    if (object_symbol(m->as->object, symbol)->section != SECTION_ABSOLUTE)
      return RV_WRONG_KIND;
  }
  if (*lex->at == '%' || *lex->at == '[')
    return *lex->at == '%' ? RV_WRONG_OPERATOR : RV_WRONG_KIND;
  RvMismatch result = match_expression(m, false);
  return result == RV_MATCHED && !expr_is_number(m->value) ? RV_NOT_A_NUMBER : result;
}

static RvMismatch match_computed(RvMatch *m, const TableOperand *operand) {
  if (*skip_chars(m->as->lex.at + strspn(m->as->lex.at, "("), CHAR_BLANK) == '%')
    return match_operator(m, operand);
  RvMismatch result = match_number(m);
  return result == RV_MATCHED ? pack(m, operand, m->value.addend) : result;
}

TRINE_RV_INLINE RvMismatch match_immediate(RvMatch *m, const TableOperand *operand) {
  int64_t value;
  return LIKELY(lex_plain_number(&m->as->lex, &value)) ? pack(m, operand, value)
                                                       : match_computed(m, operand);
}

// Whether `(register)` comes next, with no offset before it.
static bool at_base(const Lexer *lex) {
  Lexer ahead = *lex;
  if (!lex_accept(&ahead, '(') || !at_register(&ahead))
    return false;
  lex_name(&ahead);
  return *ahead.at == ')';
}

TRINE_RV_INLINE RvMismatch match_address(RvMatch *m, const TableOperand *operand) {
  Lexer *lex = &m->as->lex;
  RvMismatch result = *lex->at == '(' && at_base(lex) ? RV_MATCHED : match_immediate(m, operand);
  if (UNLIKELY(result != RV_MATCHED))
    return result == RV_NOT_A_NUMBER && *lex->at != '(' ? RV_WRONG_KIND : result;
  if (!lex_accept(lex, '('))
    return RV_WRONG_KIND;
  bool has_base = match_register(m, rv_base_field_of(operand), 0) == RV_MATCHED;
  return has_base && lex_accept(lex, ')') ? RV_MATCHED : RV_WRONG_BASE;
}

static RvMismatch match_csr(RvMatch *m, const TableOperand *operand) {
  Lexer *lex = &m->as->lex;
  Str name = lex_peek_name(lex);
  int64_t number;
  if (name.size == 0 || !rv_csr_named(name, &number))
    return match_immediate(m, operand);
  lex_take(lex, name);
  return pack(m, operand, number);
}

static RvMismatch match_rounding(RvMatch *m, const TableOperand *operand) {
  for (unsigned mode = 0; mode < COUNT_OF(rv_rounding_names); mode++)
    if (*rv_rounding_names[mode] && lex_accept_word(&m->as->lex, str_from(rv_rounding_names[mode])))
      return pack(m, operand, mode);
  return RV_WRONG_KIND;
}

static RvMismatch match_ordering(RvMatch *m, const TableOperand *operand) {
  Lexer *lex = &m->as->lex;
  int64_t set = 0;
  if (lex_accept(lex, '0'))
    return RV_MATCHED;
  const char *at = lex->at;
  for (unsigned i = 0; i < 4; i++) {
    if ((*at | 0x20) == RV_ORDERING_LETTERS[i]) {
      set |= 8 >> i;
      at++;
    }
  }
  // RARS takes the bits as a number.
  if (set == 0 && rv_state(m->as)->extensions & RV_EXT_SIMULATOR)
    return match_immediate(m, operand);
  if (set == 0 || char_is(*at, CHAR_NAME))
    return RV_WRONG_KIND;
  lex_move(lex, at);
  return pack(m, operand, set);
}

TRINE_RV_INLINE RvMismatch match_operand(RvMatch *m, const TableOperand *operand) {
  Lexer *lex = &m->as->lex;
  m->start = lex->at;
  if (LIKELY(operand->kind <= RV_KIND_F))
    return match_register(m, rv_field_of(operand), operand->kind == RV_KIND_F ? RV_F0 : 0);
  if (lex_at_end(lex))
    return RV_MISSING_OPERAND;
  if (rv_is_address(operand))
    return match_address(m, operand);
  switch (operand->kind) {
    case RV_KIND_TARGET:
    case RV_KIND_SYMBOL:
      return *lex->at == '%' || *lex->at == '[' || (*lex->at == '(' && at_base(lex))
                 ? RV_WRONG_KIND
                 : match_expression(m, true);
    case RV_KIND_CONSTANT:
      m->value = (Expr){0};
      m->value_start = lex->at;
      if (!lex_plain_number(lex, &m->value.addend))
        return match_number(m);
      m->value_end = lex->at;
      return RV_MATCHED;
    case RV_KIND_THREAD_SYMBOL:
      return match_operator(m, operand);
    case RV_KIND_CSR:
      return match_csr(m, operand);
    case RV_KIND_ROUNDING:
    case RV_KIND_EXACT_ROUNDING:
      return match_rounding(m, operand);
    case RV_KIND_ORDERING:
      return match_ordering(m, operand);
    default:
      return match_immediate(m, operand);
  }
}

RvMismatch rv_match_operand(RvMatch *match, const TableOperand *operand) {
  return match_operand(match, operand);
}

// Only a rounding mode may be left out.
static RvMismatch match_absent(RvMatch *m, const TableOperand *operand) {
  m->start = m->as->lex.at;
  if (!lex_at_end(&m->as->lex))
    return RV_MISSING_COMMA;
  if (operand->kind == RV_KIND_ROUNDING)
    return pack(m, operand, ROUND_DYNAMIC);
  return operand->kind == RV_KIND_EXACT_ROUNDING ? RV_MATCHED : RV_MISSING_OPERAND;
}

RvMismatch rv_match_row(RvMatch *match, const TableRow *row) {
  Lexer *lex = &match->as->lex;
  const TableOperand *operands = rv_operand(row, 0);
  match->word = row->bits;
  match->relocation = 0;
  for (unsigned i = 0; i < row->operand_count; i++) {
    RvMismatch result = i == 0 || lex_comma(lex) ? match_operand(match, &operands[i])
                                                 : match_absent(match, &operands[i]);
    if (UNLIKELY(result != RV_MATCHED)) {
      match->index = i;
      return result;
    }
  }
  if (LIKELY(lex_at_end(lex)))
    return RV_MATCHED;
  match->index = row->operand_count;
  match->start = lex->at;
  return RV_EXTRA_OPERAND;
}
