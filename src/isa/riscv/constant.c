#include "isa/riscv/constant.h"

#include <inttypes.h>

#include "trine/riscv.h"

static void append(RvSequence *out, uint32_t bits, unsigned rd, unsigned rs1, int64_t immediate) {
  out->words[out->count++] = bits | trine_rv_scatter(TRINE_RV_FIELD_RD, rd) |
                             trine_rv_scatter(TRINE_RV_FIELD_RS1, rs1) |
                             trine_rv_scatter(TRINE_RV_FIELD_I, (uint64_t)immediate);
}

// Peels off the low 12 bits until the rest is within the reach of `lui`.
static void build(RvSequence *out, unsigned rd, int64_t value, unsigned word_bytes) {
  int64_t lower = sign_extend((uint64_t)value, 12);
  uint64_t upper = (uint64_t)value - (uint64_t)lower;
  if (!fits_signed(value, 32)) {
    int shift = __builtin_ctzll(upper);
    build(out, rd, (int64_t)upper >> shift, word_bytes);
    append(out, TRINE_RV_BITS_SLLI, rd, rd, shift);
    if (lower != 0)
      append(out, TRINE_RV_BITS_ADDI, rd, rd, lower);
    return;
  }
  if (upper != 0)
    append(out, TRINE_RV_BITS_LUI | trine_rv_scatter(TRINE_RV_FIELD_U, upper >> 12), rd, 0, 0);
  unsigned base = upper != 0 ? rd : 0;
  if (lower != 0 || base == 0)
    append(out, word_bytes == 4 ? TRINE_RV_BITS_ADDI : TRINE_RV_BITS_ADDIW, rd, base, lower);
}

void rv_load_constant(RvSequence *out, unsigned rd, int64_t value, unsigned word_bytes) {
  out->count = 0;
  if (fits_signed(value, 12))
    append(out, TRINE_RV_BITS_ADDI, rd, 0, value);
  else
    build(out, rd, value, word_bytes);
}

// Keeps `start`, finished by one more instruction, if that is shorter.
static void consider(RvSequence *best, unsigned rd, uint64_t start, uint32_t bits,
                     int64_t operand) {
  RvSequence other;
  rv_load_constant(&other, rd, (int64_t)start, 8);
  append(&other, bits, rd, rd, operand);
  if (other.count < best->count)
    *best = other;
}

// A value with leading zeros may be a simpler one shifted right, with either bit shifted out.
static void shorten(RvSequence *best, unsigned rd, uint64_t value) {
  int leading = __builtin_clzll(value), trailing = __builtin_ctzll(value);
  consider(best, rd, value << leading, TRINE_RV_BITS_SRLI, leading);
  consider(best, rd, value << leading | low_mask((unsigned)leading), TRINE_RV_BITS_SRLI, leading);
  consider(best, rd, (uint64_t)((int64_t)value >> trailing), TRINE_RV_BITS_SLLI, trailing);
}

void trine_rv_li(TrineEmitter *e, TrineRvX rd, int64_t value) {
  if (rd.number > 31) {
    trine_rv_refuse(e, trine_rv_misfit(TRINE_RV_FIELD_RD), "li");
    return;
  }
  if (e->word_bytes == 4 && !fits_signed(value, 32) && !fits_unsigned((uint64_t)value, 32)) {
    trine_emit_fail(e, "li: %" PRId64 " doesn't fit in a 32-bit register", value);
    return;
  }
  RvSequence sequence;
  rv_load_constant(&sequence, rd.number, sign_extend((uint64_t)value, 8U * e->word_bytes),
                   e->word_bytes);
  if (sequence.count > 2)
    shorten(&sequence, rd.number, (uint64_t)value);
  for (unsigned i = 0; i < sequence.count; i++)
    trine_rv_append(e, sequence.words[i], sequence.words[i]);
}
