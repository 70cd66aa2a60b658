#include "isa/riscv/decode.h"

#include "trine/riscv_bits.h"

uint64_t rv_pack(const TableOperand *operand, int64_t value, unsigned word_bytes) {
  TrineRvField field = rv_field_of(operand);
  switch (operand->kind) {
    case RV_KIND_SHIFT:
      return trine_rv_pack_shift(field, value, word_bytes);
    case RV_KIND_UPPER:
      return trine_rv_pack_upper(field, value);
    case RV_KIND_ROUNDING:
    case RV_KIND_EXACT_ROUNDING:
      return trine_rv_pack_rounding(value);
    default:
      return trine_rv_pack(field, value);
  }
}

unsigned rv_fetch(const IsaCode *code, uint32_t *word) {
  if (code->size < 2)
    return 0;
  *word = (uint32_t)load_le(code->bytes, 2);
  if ((*word & 3) != 3)
    return 2;
  if (code->size < 4)
    return 0;
  *word = (uint32_t)load_le(code->bytes, 4);
  return 4;
}

// An operand is valid if packing it gives the same bits again.
static bool unpack(RvInsn *insn, unsigned word_bytes) {
  uint64_t packed = insn->row->bits;
  for (unsigned i = 0; i < insn->row->operand_count; i++) {
    const TableOperand *operand = rv_operand(insn->row, i);
    int32_t value = trine_rv_gather(rv_field_of(operand), insn->word);
    if (operand->kind == RV_KIND_UPPER)
      value &= 0xfffff;
    insn->values[i] = value;
    packed |= rv_pack(operand, value, word_bytes);
    if (rv_is_address(operand))
      packed |= insn->word & trine_rv_scatter(rv_base_field_of(operand), UINT64_MAX);
  }
  return packed == insn->word;
}

bool rv_decode(uint32_t word, unsigned word_bytes, bool as_printed, RvInsn *insn) {
  uint32_t extensions = ~(uint32_t)(word_bytes == 4 ? RV_EXT_RV64 : RV_EXT_RV32);
  const uint16_t *candidates = table_candidates(rv_table(), word);
  insn->word = word;
  while ((insn->row = table_next_match(rv_table(), &candidates, word, extensions)))
    if ((as_printed || !insn->row->is_alias) && unpack(insn, word_bytes))
      return true;
  return false;
}

#define EXPANDS(name, base) [RV_OP_C_##name] = TRINE_RV_BITS_##base
#define SAME(name) EXPANDS(name, name)
#define ALSO_FROM_SP(name) SAME(name), EXPANDS(name##SP, name)
#define LINKING (1 << 7)

// clang-format off
static const uint32_t expansions[] = {
    SAME(UNIMP), SAME(NOP), SAME(EBREAK), SAME(LUI), SAME(MV), SAME(J), SAME(JR), SAME(BEQZ),
    SAME(BNEZ), EXPANDS(JAL, JAL) | LINKING, EXPANDS(JALR, JALR) | LINKING,
    SAME(ADDI), EXPANDS(LI, ADDI), EXPANDS(ADDI4SPN, ADDI), EXPANDS(ADDI16SP, ADDI), SAME(ADDIW),
    SAME(ANDI), SAME(SLLI), SAME(SRLI), SAME(SRAI), EXPANDS(SLLI64, SLLI), EXPANDS(SRLI64, SRLI),
    EXPANDS(SRAI64, SRAI), SAME(ADD), SAME(SUB), SAME(XOR), SAME(OR), SAME(AND), SAME(ADDW),
    SAME(SUBW), ALSO_FROM_SP(LW), ALSO_FROM_SP(LD), ALSO_FROM_SP(FLW), ALSO_FROM_SP(FLD),
    ALSO_FROM_SP(SW), ALSO_FROM_SP(SD), ALSO_FROM_SP(FSW), ALSO_FROM_SP(FSD),
};
// clang-format on

uint32_t rv_expand(const RvInsn *insn) {
  uint32_t word = expansions[insn->row->op];
  for (unsigned i = 0; i < insn->row->operand_count; i++) {
    const TableOperand *operand = rv_operand(insn->row, i);
    word |= trine_rv_scatter(operand->constants[1], (uint64_t)insn->values[i]);
    if (rv_is_address(operand)) {
      int32_t base = trine_rv_gather(rv_base_field_of(operand), insn->word);
      word |= trine_rv_scatter(TRINE_RV_FIELD_RS1, (uint64_t)base);
    }
  }
  return word;
}
