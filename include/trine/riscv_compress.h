// Finds the two-byte form of a RISC-V instruction, for the typed emitters and the text assembler.
// Programs include <trine/riscv.h> instead.
//
// A candidate is the bits of a compressed instruction with the operands packed into it, so one that
// doesn't fit shows as TRINE_RV_MISFIT. Hints are never chosen. Branches are the emitter's.
#ifndef TRINE_RISCV_COMPRESS_H
#define TRINE_RISCV_COMPRESS_H

#include "trine/riscv_bits.h"
#include "trine/riscv_fields.h"

#define TRINE_PACK(field, value) trine_rv_pack(TRINE_RV_FIELD_##field, value)
#define TRINE_GATHER(field) trine_rv_gather(TRINE_RV_FIELD_##field, word)

enum { TRINE_RV_MAJOR_BITS = 0x707f };  // The opcode and funct3.

TRINE_RV_INLINE uint64_t trine_rv_compress_addi(uint32_t word) {
  int32_t rd = TRINE_GATHER(RD), rs1 = TRINE_GATHER(RS1), imm = TRINE_GATHER(I);
  if (rd == 0)
    return word == TRINE_RV_BITS_NOP ? TRINE_RV_BITS_C_NOP : TRINE_RV_MISFIT;
  if (rs1 == 0)
    return TRINE_RV_BITS_C_LI | TRINE_PACK(RD, rd) | TRINE_PACK(C_I, imm);
  if (imm == 0)
    return TRINE_RV_BITS_C_MV | TRINE_PACK(RD, rd) | TRINE_PACK(C_SOURCE, rs1);
  if (rd != rs1)
    return TRINE_RV_BITS_C_ADDI4SPN | TRINE_PACK(C_LOW, rd) | TRINE_PACK(SP, rs1) |
           TRINE_PACK(C_ADDI4SPN, imm);
  uint64_t small = TRINE_RV_BITS_C_ADDI | TRINE_PACK(RD, rd) | TRINE_PACK(C_I, imm);
  if (small < TRINE_RV_MISFIT)
    return small;
  return TRINE_RV_BITS_C_ADDI16SP | TRINE_PACK(SP, rd) | TRINE_PACK(C_ADDI16SP, imm);
}

// The source that isn't the destination, or -1 if neither is the destination.
TRINE_RV_INLINE int32_t trine_rv_other_source(uint32_t word, bool commutes) {
  int32_t rd = TRINE_GATHER(RD), rs1 = TRINE_GATHER(RS1), rs2 = TRINE_GATHER(RS2);
  return rd == rs1 ? rs2 : commutes && rd == rs2 ? rs1 : -1;
}

TRINE_RV_INLINE uint64_t trine_rv_compress_arithmetic(uint32_t word, uint32_t bits, bool commutes) {
  return bits | TRINE_PACK(C_HIGH, TRINE_GATHER(RD)) |
         TRINE_PACK(C_LOW, trine_rv_other_source(word, commutes));
}

TRINE_RV_INLINE uint64_t trine_rv_compress_registers(uint32_t word) {
  switch (word & (0xfe000000U | TRINE_RV_MAJOR_BITS)) {
    case TRINE_RV_BITS_ADD:
      return TRINE_PACK(C_NONZERO, TRINE_GATHER(RD)) |
             (TRINE_GATHER(RS1) == 0
                  ? TRINE_RV_BITS_C_MV | TRINE_PACK(C_SOURCE, TRINE_GATHER(RS2))
                  : TRINE_RV_BITS_C_ADD | TRINE_PACK(C_SOURCE, trine_rv_other_source(word, true)));
    case TRINE_RV_BITS_SUB:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_SUB, false);
    case TRINE_RV_BITS_SUBW:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_SUBW, false);
    case TRINE_RV_BITS_ADDW:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_ADDW, true);
    case TRINE_RV_BITS_XOR:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_XOR, true);
    case TRINE_RV_BITS_OR:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_OR, true);
    case TRINE_RV_BITS_AND:
      return trine_rv_compress_arithmetic(word, TRINE_RV_BITS_C_AND, true);
    default:
      return TRINE_RV_MISFIT;
  }
}

// The forms whose one register is both the source and the destination.
TRINE_RV_INLINE uint64_t trine_rv_compress_in_place(uint32_t word, uint32_t bits, TrineRvField reg,
                                                    TrineRvField field, int32_t imm) {
  int32_t rd = TRINE_GATHER(RD);
  return bits | trine_rv_pack(reg, rd == TRINE_GATHER(RS1) ? rd : -1) | trine_rv_pack(field, imm);
}

TRINE_RV_INLINE uint64_t trine_rv_compress_load(uint32_t word, uint32_t bits, uint32_t stack_bits,
                                                bool is_double, TrineRvField stack_register) {
  int32_t rd = TRINE_GATHER(RD), base = TRINE_GATHER(RS1), offset = TRINE_GATHER(I);
  if (base == 2)
    return stack_bits | trine_rv_pack(stack_register, rd) |
           (is_double ? TRINE_PACK(C_LDSP, offset) : TRINE_PACK(C_LWSP, offset));
  return bits | TRINE_PACK(C_LOW, rd) | TRINE_PACK(C_HIGH, base) |
         (is_double ? TRINE_PACK(C_DOUBLE, offset) : TRINE_PACK(C_WORD, offset));
}

TRINE_RV_INLINE uint64_t trine_rv_compress_store(uint32_t word, uint32_t bits, uint32_t stack_bits,
                                                 bool is_double) {
  int32_t rs2 = TRINE_GATHER(RS2), base = TRINE_GATHER(RS1), offset = TRINE_GATHER(S);
  if (base == 2)
    return stack_bits | TRINE_PACK(C_RS2, rs2) |
           (is_double ? TRINE_PACK(C_SDSP, offset) : TRINE_PACK(C_SWSP, offset));
  return bits | TRINE_PACK(C_LOW, rs2) | TRINE_PACK(C_HIGH, base) |
         (is_double ? TRINE_PACK(C_DOUBLE, offset) : TRINE_PACK(C_WORD, offset));
}

#define TRINE_LOAD(name, is_double, stack_register)                                           \
  trine_rv_compress_load(word, TRINE_RV_BITS_C_##name, TRINE_RV_BITS_C_##name##SP, is_double, \
                         TRINE_RV_FIELD_##stack_register)
#define TRINE_STORE(name, is_double) \
  trine_rv_compress_store(word, TRINE_RV_BITS_C_##name, TRINE_RV_BITS_C_##name##SP, is_double)
#define TRINE_IN_PLACE(name, reg, field, imm)                                    \
  trine_rv_compress_in_place(word, TRINE_RV_BITS_C_##name, TRINE_RV_FIELD_##reg, \
                             TRINE_RV_FIELD_##field, imm)

// The two-byte form, or TRINE_RV_MISFIT or more when there is none. `fixed` is the instruction,
// with or without its operands: when it is a constant, only one case is compiled.
TRINE_RV_INLINE uint64_t trine_rv_compress(uint32_t fixed, uint32_t word, unsigned word_bytes) {
  enum { ARITHMETIC_SHIFT = (TRINE_RV_BITS_SRAI ^ TRINE_RV_BITS_SRLI) >> 20 };
  int32_t imm = TRINE_GATHER(I);
  switch (fixed & TRINE_RV_MAJOR_BITS) {
    case TRINE_RV_BITS_ADDI:
      return trine_rv_compress_addi(word);
    case TRINE_RV_BITS_ADD:
    case TRINE_RV_BITS_ADDW:
    case TRINE_RV_BITS_XOR:
    case TRINE_RV_BITS_OR:
    case TRINE_RV_BITS_AND:
      return trine_rv_compress_registers(word);
    case TRINE_RV_BITS_ADDIW:
      return TRINE_IN_PLACE(ADDIW, C_NONZERO, C_I, imm);
    case TRINE_RV_BITS_ANDI:
      return TRINE_IN_PLACE(ANDI, C_HIGH, C_I, imm);
    case TRINE_RV_BITS_SLLI:
      return TRINE_IN_PLACE(SLLI, C_NONZERO, C_SHIFT, imm);
    case TRINE_RV_BITS_SRLI:
      return imm & ARITHMETIC_SHIFT ? TRINE_IN_PLACE(SRAI, C_HIGH, C_SHIFT, imm ^ ARITHMETIC_SHIFT)
                                    : TRINE_IN_PLACE(SRLI, C_HIGH, C_SHIFT, imm);
    case TRINE_RV_BITS_LW:
      return TRINE_LOAD(LW, false, C_NONZERO);
    case TRINE_RV_BITS_LD:
      return TRINE_LOAD(LD, true, C_NONZERO);
    case TRINE_RV_BITS_FLW:
      return word_bytes == 4 ? TRINE_LOAD(FLW, false, RD) : TRINE_RV_MISFIT;
    case TRINE_RV_BITS_FLD:
      return TRINE_LOAD(FLD, true, RD);
    case TRINE_RV_BITS_SW:
      return TRINE_STORE(SW, false);
    case TRINE_RV_BITS_SD:
      return TRINE_STORE(SD, true);
    case TRINE_RV_BITS_FSW:
      return word_bytes == 4 ? TRINE_STORE(FSW, false) : TRINE_RV_MISFIT;
    case TRINE_RV_BITS_FSD:
      return TRINE_STORE(FSD, true);
    case TRINE_RV_BITS_JALR:
      if (imm != 0 || TRINE_GATHER(RD) > 1)
        return TRINE_RV_MISFIT;
      return (TRINE_GATHER(RD) ? TRINE_RV_BITS_C_JALR : TRINE_RV_BITS_C_JR) |
             TRINE_PACK(C_NONZERO, TRINE_GATHER(RS1));
    case TRINE_RV_BITS_ECALL:
      return word == TRINE_RV_BITS_EBREAK ? TRINE_RV_BITS_C_EBREAK : TRINE_RV_MISFIT;
    default:
      if ((fixed & 0x7f) != TRINE_RV_BITS_LUI || TRINE_GATHER(RD) == 0)
        return TRINE_RV_MISFIT;
      return TRINE_RV_BITS_C_LUI | TRINE_PACK(C_NOT_SP, TRINE_GATHER(RD)) |
             trine_rv_pack_upper(TRINE_RV_FIELD_C_NONZERO_I, TRINE_GATHER(U));
  }
}

// The four-byte form of `c.j`, `c.jal`, `c.beqz` or `c.bnez`, without the distance.
TRINE_RV_INLINE uint32_t trine_rv_widen_branch(uint32_t word) {
  uint32_t fixed = word & 0xe003;
  if (fixed == TRINE_RV_BITS_C_J || fixed == TRINE_RV_BITS_C_JAL)
    return TRINE_RV_BITS_JAL | trine_rv_scatter(TRINE_RV_FIELD_RD, fixed == TRINE_RV_BITS_C_JAL);
  return (fixed == TRINE_RV_BITS_C_BEQZ ? TRINE_RV_BITS_BEQ : TRINE_RV_BITS_BNE) |
         trine_rv_scatter(TRINE_RV_FIELD_RS1, (uint64_t)TRINE_GATHER(C_HIGH));
}

#undef TRINE_IN_PLACE
#undef TRINE_STORE
#undef TRINE_LOAD
#undef TRINE_GATHER
#undef TRINE_PACK
#endif
