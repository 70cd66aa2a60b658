// A function for each RISC-V instruction, for RV64 and RV32. <trine/emit.h> has the emitter.
//
// A name is the mnemonic with `_` for `.`, and operands come in assembly order:
//
//   trine_rv_addi(e, TRINE_RV_SP, TRINE_RV_SP, -16);                          addi sp, sp, -16
//   trine_rv_sd(e, TRINE_RV_RA, 8, TRINE_RV_SP);                              sd ra, 8(sp)
//   trine_rv_fadd_d(e, TRINE_RV_FA0, TRINE_RV_FA0, TRINE_RV_FA1, TRINE_RV_DYN);
//   trine_rv_bnez(e, TRINE_RV_A0, again);
//
// <trine/riscv_instructions.h> lists them all. An operand that doesn't fit, or an instruction of
// the other width, is an error that sticks in the emitter.
#ifndef TRINE_RISCV_H
#define TRINE_RISCV_H

#include "emit.h"
#include "riscv_compress.h"
#include "riscv_registers.h"

typedef enum TrineRvRounding {
  TRINE_RV_RNE,
  TRINE_RV_RTZ,
  TRINE_RV_RDN,
  TRINE_RV_RUP,
  TRINE_RV_RMM,
  TRINE_RV_DYN = 7  // Whatever frm says: the mode of an instruction that names none.
} TrineRvRounding;

// Add these up for each side of a fence.
enum { TRINE_RV_FENCE_W = 1, TRINE_RV_FENCE_R = 2, TRINE_RV_FENCE_O = 4, TRINE_RV_FENCE_I = 8 };

// What the generated functions call --------------------------------------------------------------

// Records why `word` can't be emitted: an operand that misfits, or else the emitter's width.
TRINE_API void trine_rv_refuse(TrineEmitter *e, uint64_t word, const char *mnemonic)
    __attribute__((cold));

// The table's first two extensions are RV32 and RV64.
TRINE_RV_INLINE bool trine_rv_accepts(TrineEmitter *e, uint64_t word, uint32_t extensions,
                                      const char *mnemonic) {
  unsigned word_bytes = (extensions & 3) * 4;
  if (TRINE_UNLIKELY(word >= TRINE_RV_MISFIT || (word_bytes && word_bytes != e->word_bytes))) {
    trine_rv_refuse(e, word, mnemonic);
    return false;
  }
  return true;
}

TRINE_RV_INLINE void trine_rv_append(TrineEmitter *e, uint32_t fixed, uint32_t word) {
  uint64_t half = e->compress ? trine_rv_compress(fixed, word, e->word_bytes) : TRINE_RV_MISFIT;
  if (half < TRINE_RV_MISFIT)
    trine_emit_u16(e, (uint16_t)half);
  else
    trine_emit_u32(e, word);
}

TRINE_RV_INLINE void trine_rv_put(TrineEmitter *e, uint32_t fixed, uint64_t word,
                                  uint32_t extensions, const char *mnemonic) {
  if (!trine_rv_accepts(e, word, extensions, mnemonic))
    return;
  if ((fixed & 3) == 3)
    trine_rv_append(e, fixed, (uint32_t)word);
  else
    trine_emit_u16(e, (uint16_t)word);
}

// A compressed branch starts short even when compression is off, and grows like any other.
TRINE_RV_INLINE void trine_rv_put_branch(TrineEmitter *e, uint32_t fixed, uint64_t word,
                                         uint32_t extensions, TrineLabel label,
                                         const char *mnemonic) {
  if (!trine_rv_accepts(e, word, extensions, mnemonic))
    return;
  bool compress = e->compress;
  if ((fixed & 3) == 3) {
    trine_rv_emit_branch(e, (uint32_t)word, label);
  } else {
    e->compress = true;
    trine_rv_emit_branch(e, trine_rv_widen_branch((uint32_t)word), label);
    e->compress = compress;
  }
}

TRINE_RV_INLINE void trine_rv_put_pair(TrineEmitter *e, uint32_t fixed, unsigned rd, TrineRvX base,
                                       uint32_t extensions, TrineLabel label,
                                       const char *mnemonic) {
  uint64_t word =
      fixed | trine_rv_pack(TRINE_RV_FIELD_RD, rd) | trine_rv_pack(TRINE_RV_FIELD_RS1, base.number);
  if (base.number == 0)
    word = trine_rv_misfit(TRINE_RV_FIELD_C_NONZERO);
  if (trine_rv_accepts(e, word, extensions, mnemonic))
    trine_rv_emit_pair(e, (uint32_t)word, label);
}

#include "trine/riscv_instructions.h"

// Pseudo-instructions that may take several instructions -----------------------------------------

// Loads any constant, in no more instructions than GNU as takes and with no other register.
TRINE_API void trine_rv_li(TrineEmitter *e, TrineRvX rd, int64_t value);

// Both take the shortest form that reaches.
static inline void trine_rv_call(TrineEmitter *e, TrineLabel label) {
  trine_rv_jal(e, TRINE_RV_RA, label);
}

static inline void trine_rv_tail(TrineEmitter *e, TrineLabel label) {
  trine_rv_j(e, label);
}

// A label's address. This and the loads below reach 2 GiB, with an `auipc`.
static inline void trine_rv_la(TrineEmitter *e, TrineRvX rd, TrineLabel label) {
  trine_rv_put_pair(e, TRINE_RV_BITS_ADDI, rd.number, rd, 0, label, "la");
}

static inline void trine_rv_lw_label(TrineEmitter *e, TrineRvX rd, TrineLabel label) {
  trine_rv_put_pair(e, TRINE_RV_BITS_LW, rd.number, rd, 0, label, "lw");
}

static inline void trine_rv_ld_label(TrineEmitter *e, TrineRvX rd, TrineLabel label) {
  trine_rv_put_pair(e, TRINE_RV_BITS_LD, rd.number, rd, 2, label, "ld");
}

static inline void trine_rv_flw_label(TrineEmitter *e, TrineRvF fd, TrineLabel label,
                                      TrineRvX scratch) {
  trine_rv_put_pair(e, TRINE_RV_BITS_FLW, fd.number, scratch, 0, label, "flw");
}

static inline void trine_rv_fld_label(TrineEmitter *e, TrineRvF fd, TrineLabel label,
                                      TrineRvX scratch) {
  trine_rv_put_pair(e, TRINE_RV_BITS_FLD, fd.number, scratch, 0, label, "fld");
}

#endif
