// The pseudo-instructions that stand for several instructions, expanded as GNU as does it.
#include <inttypes.h>

#include "isa/riscv/assembly.h"
#include "isa/riscv/constant.h"
#include "trine/riscv_bits.h"

static unsigned rd_of(uint64_t word) {
  return (unsigned)trine_rv_gather(TRINE_RV_FIELD_RD, (uint32_t)word);
}

static unsigned rs1_of(uint64_t word) {
  return (unsigned)trine_rv_gather(TRINE_RV_FIELD_RS1, (uint32_t)word);
}

static uint32_t to_rd(unsigned reg) {
  return trine_rv_scatter(TRINE_RV_FIELD_RD, reg);
}

static uint32_t to_rs1(unsigned reg) {
  return trine_rv_scatter(TRINE_RV_FIELD_RS1, reg);
}

static bool is_store(uint32_t word) {
  return (word & 0x7b) == TRINE_RV_BITS_SB;  // Of either bank.
}

static bool load_constant(const RvMatch *m, unsigned rd, int64_t value) {
  unsigned word_bytes = rv_state(m->as)->word_bytes;
  if (word_bytes == 4 && !fits_signed(value, 32) && !fits_unsigned((uint64_t)value, 32)) {
    diag_error(m->as->diags, rv_value_span(m), "%" PRId64 " doesn't fit in a 32-bit register",
               value);
    return diag_hint(m->as->diags, "this is RV32 code; for 64-bit registers use --arch rv64");
  }
  RvSequence sequence;
  rv_load_constant(&sequence, rd, sign_extend((uint64_t)value, 8 * word_bytes), word_bytes);
  if (rd == RV_ZERO && value == 0) {  // GNU as doesn't make this c.nop.
    emit_u32(asm_emitter(m->as), TRINE_RV_BITS_NOP);
    return true;
  }
  for (unsigned i = 0; i < sequence.count; i++)
    rv_emit(m->as, sequence.words[i]);
  return true;
}

// An `auipc` to the base register of `second`, which adds the rest.
static void emit_pair(const RvMatch *m, uint32_t upper_relocation, uint32_t second) {
  Assembler *as = m->as;
  SourceSpan where = rv_value_span(m);
  Expr first = {.symbol = object_here(as->object)};
  asm_fixup(as, upper_relocation, m->value, where);
  emit_u32(asm_emitter(as), TRINE_RV_BITS_AUIPC | to_rd(rs1_of(second)));
  asm_fixup(as, is_store(second) ? R_RISCV_PCREL_LO12_S : R_RISCV_PCREL_LO12_I, first, where);
  emit_u32(asm_emitter(as), second);
}

static bool load_address(const RvMatch *m, RvShape shape) {
  const RvState *state = rv_state(m->as);
  unsigned rd = rd_of(m->word);
  if (expr_is_number(m->value) && shape <= RV_SHAPE_LGA)
    return load_constant(m, rd, m->value.addend);
  uint32_t registers = to_rd(rd) | to_rs1(rd);
  uint32_t load = (state->word_bytes == 4 ? TRINE_RV_BITS_LW : TRINE_RV_BITS_LD) | registers;
  if (shape == RV_SHAPE_LGA || (shape == RV_SHAPE_LA && state->options.is_pic))
    emit_pair(m, R_RISCV_GOT_HI20, load);
  else if (shape == RV_SHAPE_TLS_IE)
    emit_pair(m, R_RISCV_TLS_GOT_HI20, load);
  else
    emit_pair(m, shape == RV_SHAPE_TLS_GD ? R_RISCV_TLS_GD_HI20 : R_RISCV_PCREL_HI20,
              TRINE_RV_BITS_ADDI | registers);
  return true;
}

// The simulators also take a number as the address.
static bool access_symbol(const RvMatch *m, uint32_t word) {
  if (!expr_is_number(m->value)) {
    emit_pair(m, R_RISCV_PCREL_HI20, word);
    return true;
  }
  if (!(rv_state(m->as)->extensions & RV_EXT_SIMULATOR)) {
    diag_error(m->as->diags, rv_value_span(m), "an address must be offset(register) or a symbol");
    return diag_hint(m->as->diags, "to put a number in a register, use li");
  }
  int64_t lower = sign_extend((uint64_t)m->value.addend, 12);
  if (!load_constant(m, rs1_of(word), (int64_t)((uint64_t)m->value.addend - (uint64_t)lower)))
    return false;
  rv_emit(m->as, word | (is_store(word) ? trine_rv_scatter(TRINE_RV_FIELD_S, (uint64_t)lower)
                                        : trine_rv_scatter(TRINE_RV_FIELD_I, (uint64_t)lower)));
  return true;
}

static void emit_call(const RvMatch *m) {
  asm_fixup(m->as, R_RISCV_CALL_PLT, m->value, rv_value_span(m));
  emit_value(asm_emitter(m->as), TRINE_RV_BITS_AUIPC | to_rd(rs1_of(m->word)) | m->word << 32, 8);
}

// The row has the right shift of RV64; RV32 shifts by 32 less.
static void emit_extension(const RvMatch *m) {
  uint32_t right = (uint32_t)m->word & ~to_rs1(31);
  if (rv_state(m->as)->word_bytes == 4)
    right -= trine_rv_scatter(TRINE_RV_FIELD_SHIFT, 32);
  uint32_t count = right & trine_rv_scatter(TRINE_RV_FIELD_SHIFT, 63);
  rv_emit(m->as, TRINE_RV_BITS_SLLI | to_rd(rd_of(right)) | to_rs1(rs1_of(m->word)) | count);
  rv_emit(m->as, right | to_rs1(rd_of(right)));
}

static void emit_comparison(const RvMatch *m, RvShape shape) {
  unsigned rd = rd_of(m->word);
  uint32_t test = shape == RV_SHAPE_THEN_SEQZ
                      ? TRINE_RV_BITS_SEQZ | to_rs1(rd)
                      : TRINE_RV_BITS_SNEZ | trine_rv_scatter(TRINE_RV_FIELD_RS2, rd);
  rv_emit(m->as, (uint32_t)m->word);
  rv_emit(m->as, test | to_rd(rd));
}

bool rv_expand_pseudo(const RvMatch *match, RvShape shape) {
  uint32_t word = (uint32_t)match->word;
  switch (shape) {
    case RV_SHAPE_LI:
      return load_constant(match, rd_of(word), match->value.addend);
    case RV_SHAPE_LOAD:
      return access_symbol(match, word | to_rs1(rd_of(word)));
    case RV_SHAPE_THROUGH:
      return access_symbol(match, word);
    case RV_SHAPE_CALL:
      emit_call(match);
      return true;
    case RV_SHAPE_EXTEND:
      emit_extension(match);
      return true;
    case RV_SHAPE_THEN_SEQZ:
    case RV_SHAPE_THEN_SNEZ:
      emit_comparison(match, shape);
      return true;
    default:
      return load_address(match, shape);
  }
}
