// RISC-V's branch forms, and the immediate fields that they share with its relocations.
#pragma once

#include "emit/emitter.h"

extern const EmitTarget rv_emit_target;

enum {
  RV_WORD_AUIPC = 0x17,
  RV_WORD_JALR = 0x67,
  RV_WORD_JAL = 0x6f,
  RV_WORD_NOP = 0x13,
  RV_WORD_LW = 0x2003,
  RV_WORD_LD = 0x3003
};

// Moves `count` bits of the value from one position to another.
static inline uint32_t rv_move_bits(uint64_t value, unsigned from, unsigned count, unsigned to) {
  return (uint32_t)bit_field(value, from, count) << to;
}

static inline uint32_t rv_i_field(uint64_t value) {
  return rv_move_bits(value, 0, 12, 20);
}

static inline uint32_t rv_s_field(uint64_t value) {
  return rv_move_bits(value, 5, 7, 25) | rv_move_bits(value, 0, 5, 7);
}

// The upper part, given that the lower is signed.
static inline uint32_t rv_u_field(uint64_t value) {
  return rv_move_bits(value + 0x800, 12, 20, 12);
}

static inline uint32_t rv_b_field(uint64_t value) {
  return rv_move_bits(value, 12, 1, 31) | rv_move_bits(value, 5, 6, 25) |
         rv_move_bits(value, 1, 4, 8) | rv_move_bits(value, 11, 1, 7);
}

static inline uint32_t rv_j_field(uint64_t value) {
  return rv_move_bits(value, 20, 1, 31) | rv_move_bits(value, 1, 10, 21) |
         rv_move_bits(value, 11, 1, 20) | rv_move_bits(value, 12, 8, 12);
}

static inline uint32_t rv_cb_field(uint64_t value) {
  return rv_move_bits(value, 8, 1, 12) | rv_move_bits(value, 3, 2, 10) |
         rv_move_bits(value, 6, 2, 5) | rv_move_bits(value, 1, 2, 3) | rv_move_bits(value, 5, 1, 2);
}

static inline uint32_t rv_cj_field(uint64_t value) {
  return rv_move_bits(value, 11, 1, 12) | rv_move_bits(value, 4, 1, 11) |
         rv_move_bits(value, 8, 2, 9) | rv_move_bits(value, 10, 1, 8) |
         rv_move_bits(value, 6, 1, 7) | rv_move_bits(value, 7, 1, 6) |
         rv_move_bits(value, 1, 3, 3) | rv_move_bits(value, 5, 1, 2);
}

// Writes an `auipc` to `base`, then `second`, an I-type instruction that adds the rest to it.
void rv_write_pair(uint8_t *at, unsigned base, uint32_t second, int64_t distance);
