// A function for each form of each AArch64 instruction. <trine/emit.h> has the emitter.
//
// A name is the mnemonic, each distinct register shape in turn, and then the form, if it isn't the
// plainest. Operands come in assembly order:
//
//   trine_a64_add_x(e, TRINE_A64_X0, TRINE_A64_X1, TRINE_A64_X2);         add x0, x1, x2
//   trine_a64_sub_w_imm(e, TRINE_A64_W0, TRINE_A64_W0, 1);                sub w0, w0, #1
//   trine_a64_ldr_d_post(e, TRINE_A64_V0, TRINE_A64_X1, 8);               ldr d0, [x1], #8
//   trine_a64_fcvtzs_x_d(e, TRINE_A64_X0, TRINE_A64_V0);                  fcvtzs x0, d0
//   trine_a64_mul_4s_lane(e, TRINE_A64_V0, TRINE_A64_V1, TRINE_A64_V2, 3);
//   trine_a64_b_ne(e, again);
//
// <trine/a64_instructions.h> lists them all. An operand that doesn't fit is an error that sticks in
// the emitter.
#ifndef TRINE_A64_H
#define TRINE_A64_H

#include "a64_registers.h"
#include "emit.h"
#include "trine/a64_bits.h"

// For dmb and dsb. Add TRINE_A64_BARRIER_LD or TRINE_A64_BARRIER_ST to take out the other half.
enum {
  TRINE_A64_BARRIER_OSH = 3,
  TRINE_A64_BARRIER_NSH = 7,
  TRINE_A64_BARRIER_ISH = 11,
  TRINE_A64_BARRIER_SY = 15,
  TRINE_A64_BARRIER_LD = -2,
  TRINE_A64_BARRIER_ST = -1
};

enum { TRINE_A64_BTI_C = 1, TRINE_A64_BTI_J, TRINE_A64_BTI_JC };

// For mrs and msr. TRINE_A64_SYSTEM() makes any other.
enum {
  TRINE_A64_NZCV = TRINE_A64_SYSTEM(3, 3, 4, 2, 0),
  TRINE_A64_FPCR = TRINE_A64_SYSTEM(3, 3, 4, 4, 0),
  TRINE_A64_FPSR = TRINE_A64_SYSTEM(3, 3, 4, 4, 1),
  TRINE_A64_TPIDR_EL0 = TRINE_A64_SYSTEM(3, 3, 13, 0, 2)
};

// What the generated functions call --------------------------------------------------------------

// Records which kind of operand didn't fit.
TRINE_API void trine_a64_refuse(TrineEmitter *e, uint64_t word, const char *mnemonic)
    __attribute__((cold));

TRINE_A64_INLINE void trine_a64_put(TrineEmitter *e, uint64_t word, const char *mnemonic) {
  if (TRINE_UNLIKELY(word >= TRINE_A64_MISFIT))
    trine_a64_refuse(e, word, mnemonic);
  else
    trine_emit_u32(e, (uint32_t)word);
}

TRINE_A64_INLINE void trine_a64_put_branch(TrineEmitter *e, uint64_t word, TrineLabel label,
                                           const char *mnemonic) {
  if (TRINE_UNLIKELY(word >= TRINE_A64_MISFIT))
    trine_a64_refuse(e, word, mnemonic);
  else
    trine_a64_emit_branch(e, (uint32_t)word, label);
}

#include "trine/a64_instructions.h"

// Functions that choose among instructions -------------------------------------------------------

// Load any constant, in as few as one instruction and at most four, with no other register.
TRINE_API void trine_a64_mov_x_imm(TrineEmitter *e, TrineA64X rd, uint64_t value);
TRINE_API void trine_a64_mov_w_imm(TrineEmitter *e, TrineA64W rd, uint32_t value);

// Either register may be the stack pointer.
static inline void trine_a64_mov_x(TrineEmitter *e, TrineA64X rd, TrineA64X rn) {
  if (rd.number == TRINE_A64_NUMBER_OF_SP || rn.number == TRINE_A64_NUMBER_OF_SP)
    trine_a64_add_x_imm(e, rd, rn, 0);
  else
    trine_a64_mov_x_register(e, rd, rn);
}

static inline void trine_a64_mov_w(TrineEmitter *e, TrineA64W rd, TrineA64W rn) {
  if (rd.number == TRINE_A64_NUMBER_OF_SP || rn.number == TRINE_A64_NUMBER_OF_SP)
    trine_a64_add_w_imm(e, rd, rn, 0);
  else
    trine_a64_mov_w_register(e, rd, rn);
}

static inline void trine_a64_b_cond(TrineEmitter *e, TrineA64Condition condition,
                                    TrineLabel label) {
  trine_a64_put_branch(e, TRINE_A64_BITS_B_EQ | trine_a64_pack_unsigned(condition, 0, 4), label,
                       "b.cond");
}

#endif
