// Operands that wait for layout or the linker: branch targets, literals and relocation operators.

#include "isa/a64/parser.h"

typedef enum {
  USE_ADD,
  USE_PAGE,
  USE_ADR,
  USE_LITERAL,
  USE_MOVE,
  USE_ACCESS,  // Plus the logarithm of its size.
  USE_BRANCH = USE_ACCESS + 5,
  USE_NONE,
} Use;

typedef struct {
  char name[20];
  uint8_t size;
  uint8_t use;
  uint16_t type;
} Specifier;

#define FOR(use, name, type) \
  { name, sizeof(name) - 1, USE_##use, R_AARCH64_##type }
#define FOR_ACCESSES(name, before, after)                                               \
  FOR(ACCESS + 3, name, before##64_##after), FOR(ACCESS + 2, name, before##32_##after), \
      FOR(ACCESS, name, before##8_##after), FOR(ACCESS + 1, name, before##16_##after),  \
      FOR(ACCESS + 4, name, before##128_##after)

// The empty name is no operator. Apple writes `page` and the five after it as `symbol@PAGE`.
static const Specifier specifiers[] = {
    FOR(PAGE, "", ADR_PREL_PG_HI21),
    FOR(ADD, "lo12", ADD_ABS_LO12_NC),
    FOR_ACCESSES("lo12", LDST, ABS_LO12_NC),
    FOR(ADR, "", ADR_PREL_LO21),
    FOR(LITERAL, "", LD_PREL_LO19),
    FOR(PAGE, "got", ADR_GOT_PAGE),
    FOR(ACCESS + 3, "got_lo12", LD64_GOT_LO12_NC),
    FOR(LITERAL, "got", GOT_LD_PREL19),
    FOR(ACCESS + 3, "gotpage_lo15", LD64_GOTPAGE_LO15),
    FOR(PAGE, "pg_hi21", ADR_PREL_PG_HI21),
    FOR(PAGE, "pg_hi21_nc", ADR_PREL_PG_HI21_NC),
    FOR(PAGE, "page", ADR_PREL_PG_HI21),
    FOR(PAGE, "gotpage", ADR_GOT_PAGE),
    FOR(ACCESS + 3, "gotpageoff", LD64_GOT_LO12_NC),
    FOR(PAGE, "tlvppage", ADR_GOT_PAGE),
    FOR(ACCESS + 3, "tlvppageoff", LD64_GOT_LO12_NC),
    FOR(ADD, "pageoff", ADD_ABS_LO12_NC),
    FOR_ACCESSES("pageoff", LDST, ABS_LO12_NC),
    FOR(MOVE, "abs_g0", MOVW_UABS_G0),
    FOR(MOVE, "abs_g0_nc", MOVW_UABS_G0_NC),
    FOR(MOVE, "abs_g0_s", MOVW_SABS_G0),
    FOR(MOVE, "abs_g1", MOVW_UABS_G1),
    FOR(MOVE, "abs_g1_nc", MOVW_UABS_G1_NC),
    FOR(MOVE, "abs_g1_s", MOVW_SABS_G1),
    FOR(MOVE, "abs_g2", MOVW_UABS_G2),
    FOR(MOVE, "abs_g2_nc", MOVW_UABS_G2_NC),
    FOR(MOVE, "abs_g2_s", MOVW_SABS_G2),
    FOR(MOVE, "abs_g3", MOVW_UABS_G3),
    FOR(MOVE, "prel_g0", MOVW_PREL_G0),
    FOR(MOVE, "prel_g0_nc", MOVW_PREL_G0_NC),
    FOR(MOVE, "prel_g1", MOVW_PREL_G1),
    FOR(MOVE, "prel_g1_nc", MOVW_PREL_G1_NC),
    FOR(MOVE, "prel_g2", MOVW_PREL_G2),
    FOR(MOVE, "prel_g2_nc", MOVW_PREL_G2_NC),
    FOR(MOVE, "prel_g3", MOVW_PREL_G3),
    FOR(PAGE, "tlsgd", TLSGD_ADR_PAGE21),
    FOR(ADR, "tlsgd", TLSGD_ADR_PREL21),
    FOR(ADD, "tlsgd_lo12", TLSGD_ADD_LO12_NC),
    FOR(PAGE, "tlsdesc", TLSDESC_ADR_PAGE21),
    FOR(ADR, "tlsdesc", TLSDESC_ADR_PREL21),
    FOR(LITERAL, "tlsdesc", TLSDESC_LD_PREL19),
    FOR(ADD, "tlsdesc_lo12", TLSDESC_ADD_LO12),
    FOR(ACCESS + 3, "tlsdesc_lo12", TLSDESC_LD64_LO12),
    FOR(ADD, "dtprel_hi12", TLSLD_ADD_DTPREL_HI12),
    FOR(ADD, "dtprel_lo12", TLSLD_ADD_DTPREL_LO12),
    FOR(ADD, "dtprel_lo12_nc", TLSLD_ADD_DTPREL_LO12_NC),
    FOR_ACCESSES("dtprel_lo12", TLSLD_LDST, DTPREL_LO12),
    FOR_ACCESSES("dtprel_lo12_nc", TLSLD_LDST, DTPREL_LO12_NC),
    FOR(MOVE, "dtprel_g0", TLSLD_MOVW_DTPREL_G0),
    FOR(MOVE, "dtprel_g0_nc", TLSLD_MOVW_DTPREL_G0_NC),
    FOR(MOVE, "dtprel_g1", TLSLD_MOVW_DTPREL_G1),
    FOR(MOVE, "dtprel_g1_nc", TLSLD_MOVW_DTPREL_G1_NC),
    FOR(MOVE, "dtprel_g2", TLSLD_MOVW_DTPREL_G2),
    FOR(PAGE, "gottprel", TLSIE_ADR_GOTTPREL_PAGE21),
    FOR(LITERAL, "gottprel", TLSIE_LD_GOTTPREL_PREL19),
    FOR(ACCESS + 3, "gottprel_lo12", TLSIE_LD64_GOTTPREL_LO12_NC),
    FOR(ADD, "tprel", TLSLE_ADD_TPREL_LO12),
    FOR(ADD, "tprel_hi12", TLSLE_ADD_TPREL_HI12),
    FOR(ADD, "tprel_lo12", TLSLE_ADD_TPREL_LO12),
    FOR(ADD, "tprel_lo12_nc", TLSLE_ADD_TPREL_LO12_NC),
    FOR_ACCESSES("tprel_lo12", TLSLE_LDST, TPREL_LO12),
    FOR_ACCESSES("tprel_lo12_nc", TLSLE_LDST, TPREL_LO12_NC),
    FOR(MOVE, "tprel_g0", TLSLE_MOVW_TPREL_G0),
    FOR(MOVE, "tprel_g0_nc", TLSLE_MOVW_TPREL_G0_NC),
    FOR(MOVE, "tprel_g1", TLSLE_MOVW_TPREL_G1),
    FOR(MOVE, "tprel_g1_nc", TLSLE_MOVW_TPREL_G1_NC),
    FOR(MOVE, "tprel_g2", TLSLE_MOVW_TPREL_G2),
};

static Use use_of(const TableOperand *spec) {
  switch (spec->kind) {
    case A64_KIND_TARGET:
      return spec->shape ? USE_LITERAL : USE_BRANCH;
    case A64_KIND_BYTE_TARGET:
      return USE_ADR;
    case A64_KIND_PAGE_TARGET:
      return USE_PAGE;
    case A64_KIND_ADDEND:
      return USE_ADD;
    case A64_KIND_HALFWORD:
    case A64_KIND_MOVED_HALFWORD:
      return USE_MOVE;
    case A64_KIND_SCALED:
      return USE_ACCESS + a64_element_log2(spec->shape);
    default:
      return USE_NONE;
  }
}

static Str name_of(const Specifier *specifier) {
  return (Str){specifier->name, specifier->size};
}

static const Specifier *find_specifier(Str name, Use use) {
  for (const Specifier *known = specifiers; known < specifiers + COUNT_OF(specifiers); known++)
    if (known->use == use && str_equal_ignoring_case(name_of(known), name))
      return known;
  return NULL;
}

static bool report_specifier(Assembler *as, const A64Statement *statement, Use use) {
  Str name = statement->specifier;
  Nearest nearest = {.word = name};
  bool is_known = false;
  for (const Specifier *known = specifiers; known < specifiers + COUNT_OF(specifiers); known++) {
    is_known |= str_equal_ignoring_case(name_of(known), name);
    if (known->use == use)
      nearest_offer(&nearest, name_of(known));
  }
  if (is_known)
    lex_error(&as->lex, name, "this form of '%.*s' can't take the relocation operator '%.*s'",
              STR_ARGS(statement->name), STR_ARGS(name));
  else
    lex_error(&as->lex, name, "unknown relocation operator '%.*s'", STR_ARGS(name));
  if (nearest.best.size > 0)
    diag_hint(as->diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  return false;
}

// The operator chooses the shift of `add` and of a move.
static uint64_t implied_shift(const Assembler *as, const Specifier *specifier, A64Shape shape) {
  if (specifier->use != USE_ADD && specifier->use != USE_MOVE)
    return 0;
  unsigned shift = as->object->target->relocation(specifier->type)->shift;
  if (specifier->use == USE_MOVE)
    return trine_a64_pack_halfword(0, shift, a64_element_log2(shape));
  return shift ? trine_a64_pack_shifted_addend(0) : 0;
}

static Expr pooled(Assembler *as, unsigned size, Expr value, SourceSpan where) {
  if (size < 16)
    return (Expr){.symbol = asm_literal(as, size, value, where)};
  value = asm_without_difference(as, value);
  return (Expr){.symbol = object_literal(as->object, size, value.symbol, value.addend,
                                         value.addend < 0 ? UINT64_MAX : 0, where)};
}

bool a64_emit_symbolic(Assembler *as, const A64Statement *statement, const TableRow *row,
                       uint32_t word) {
  unsigned index = (unsigned)(statement->symbolic - statement->operands);
  const TableOperand *spec = &a64_specs_of(row)[index];
  Str text = a64_operand_text(statement, index);
  SourceSpan where = lex_span(&as->lex, text);
  Expr value = statement->expression;
  Use use = use_of(spec);
  if (UNLIKELY(statement->is_literal)) {
    if (use != USE_LITERAL || statement->specifier.size > 0)
      return lex_error(&as->lex, text, "only ldr and ldrsw take =, and then a plain expression");
    value = pooled(as, a64_element_bytes(spec->shape), value, where);
  }
  if (use == USE_BRANCH && statement->specifier.size == 0) {
    asm_branch(as, trine_a64_form_of(word), word, value, where);
    return true;
  }
  const Specifier *specifier = find_specifier(statement->specifier, use);
  if (!specifier)
    return report_specifier(as, statement, use);
  uint64_t shift = implied_shift(as, specifier, spec->shape);
  if (shift >= TRINE_A64_MISFIT)
    return lex_error(&as->lex, text, "'%.*s' needs a 64-bit register",
                     STR_ARGS(statement->specifier));
  if (use == USE_MOVE && statement->symbolic->modifier)
    return lex_error(&as->lex, text, "'%.*s' chooses the shift, so leave that out",
                     STR_ARGS(statement->specifier));
  asm_fixup(as, specifier->type, value, where);
  emit_u32(asm_emitter(as), word | (uint32_t)shift);
  return true;
}
