// Assembles one instruction: takes the first row of its mnemonic that suits the operands.
#include "isa/riscv/assembly.h"
#include "trine/riscv_compress.h"

void rv_emit(Assembler *as, uint32_t word) {
  const RvState *state = rv_state(as);
  uint64_t half = state->options.compresses ? trine_rv_compress(word, word, state->word_bytes)
                                            : TRINE_RV_MISFIT;
  bool is_short = half < TRINE_RV_MISFIT;
  emit_value(asm_emitter(as), is_short ? half : word, is_short ? 2 : 4);
}

// GNU as turns this spelling into `c.addi` even when that is a hint, and never into a move.
static void emit_add_immediate(Assembler *as, uint32_t word) {
  int32_t rd = trine_rv_gather(TRINE_RV_FIELD_RD, word);
  int32_t rs1 = trine_rv_gather(TRINE_RV_FIELD_RS1, word);
  bool adds_zero = trine_rv_gather(TRINE_RV_FIELD_I, word) == 0;
  if (rs1 != RV_ZERO && !adds_zero)
    rv_emit(as, word);
  else if (rs1 != RV_ZERO && rd == rs1 && rv_state(as)->options.compresses)
    emit_u16(asm_emitter(as),
             (uint16_t)(TRINE_RV_BITS_C_ADDI | trine_rv_scatter(TRINE_RV_FIELD_RD, rd)));
  else
    emit_u32(asm_emitter(as), word);
}

// The simulators take a number as the distance.
static bool emit_branch_by(const RvMatch *m, const TableRow *row, const TableOperand *target) {
  uint64_t bits = rv_pack(target, m->value.addend, 0);
  if (bits >= TRINE_RV_MISFIT)
    return rv_explain_operand(m, rv_table().mnemonics[row->mnemonic].name, target, RV_OUT_OF_RANGE);
  emit_value(asm_emitter(m->as), m->word | bits, row->size);
  return true;
}

static bool emit_branch(RvMatch *m, const TableRow *row, const TableOperand *target) {
  const RvState *state = rv_state(m->as);
  if (UNLIKELY(expr_is_number(m->value) && state->extensions & RV_EXT_SIMULATOR)) {
    m->index = row->operand_count - 1U;
    return emit_branch_by(m, row, target);
  }
  uint32_t word = row->size == 2 ? trine_rv_widen_branch((uint32_t)m->word) : (uint32_t)m->word;
  bool compress = row->size == 2 || (state->options.compresses && row->shape != RV_SHAPE_WIDE);
  asm_branch(m->as, trine_rv_form_of(word, compress, state->word_bytes), word, m->value,
             rv_value_span(m));
  return true;
}

static bool emit_match(RvMatch *m, const TableRow *row) {
  Assembler *as = m->as;
  const TableOperand *last = row->operand_count ? rv_operand(row, row->operand_count - 1U) : NULL;
  if (last && last->kind == RV_KIND_TARGET)
    return emit_branch(m, row, last);
  if (row->shape >= RV_SHAPE_LI)
    return rv_expand_pseudo(m, row->shape);
  if (m->relocation)
    asm_fixup(as, m->relocation, m->value, rv_value_span(m));
  bool moves_zero = row->shape == RV_SHAPE_MOVE &&
                    trine_rv_gather(TRINE_RV_FIELD_RS1, (uint32_t)m->word) == RV_ZERO;
  if (m->relocation || row->shape == RV_SHAPE_WIDE || row->size == 2 || moves_zero)
    emit_value(asm_emitter(as), m->word, row->size);
  else if (UNLIKELY(row->shape == RV_SHAPE_ADD))
    emit_add_immediate(as, (uint32_t)m->word);
  else
    rv_emit(as, (uint32_t)m->word);
  return true;
}

// While compression is off, a two-byte row has to be asked for by its `c.` name.
static bool is_allowed(const RvState *state, const TableRow *row) {
  return (row->extensions & ~state->extensions) == 0 &&
         (LIKELY(row->size == 4) || state->options.compresses || row->op != RV_OP_C_UNIMP ||
          !row->is_alias);
}

static AsmResult instruction(Assembler *as, Str name) {
  const TableMnemonic *mnemonic = table_find_mnemonic(rv_table(), name);
  if (UNLIKELY(!mnemonic))
    return rv_explain_unknown(as, name);
  const char *operands = as->lex.at;
  const TableRow *row = &rv_table().rows[mnemonic->first_row];
  RvMatch match;
  match.as = as;
  for (const TableRow *end = row + mnemonic->row_count; row < end; row++) {
    if (!is_allowed(rv_state(as), row))
      continue;
    RvMismatch result = rv_match_row(&match, row);
    if (LIKELY(result == RV_MATCHED))
      return emit_match(&match, row);
    if (result == RV_REPORTED)
      return ASM_FAILED;
    as->lex.at = operands;
  }
  return rv_explain_mnemonic(as, mnemonic);
}

static bool dwarf_register(Assembler *as, unsigned *number) {
  const char *end;
  *number = rv_peek_register(&as->lex, &end);
  if (*number == RV_NO_REGISTER)
    return false;
  lex_move(&as->lex, end);
  return true;
}

static void offer_names(Nearest *nearest) {
  for (size_t i = 0; i < rv_table().mnemonic_count; i++)
    nearest_offer(nearest, str_from(rv_table().mnemonics[i].name));
  rv_offer_directives(nearest);
}

bool rv_is_mnemonic(Str name) {
  char padded[TABLE_NAME_SIZE] = "";
  if (name.size == 0 || name.size >= sizeof padded)
    return false;
  memcpy(padded, name.data, name.size);
  return table_find_mnemonic(rv_table(), (Str){padded, name.size}) != NULL;
}

const AsmTarget rv_asm_target = {
    .syntax = LEX_BLOCK_COMMENTS | LEX_HASH_COMMENTS,
    .state_size = sizeof(RvState),
    .start = rv_start,
    .finish = rv_finish,
    .release = rv_release,
    .instruction = instruction,
    .directive = rv_directive,
    .dwarf_register = dwarf_register,
    .offer_names = offer_names,
};
