// Where RISC-V instructions keep their operands. The typed emitters, the text assembler, the
// decoder and the linker all work from this one list. Programs include <trine/riscv.h> instead.
#ifndef TRINE_RISCV_FIELDS_H
#define TRINE_RISCV_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

// A pack function returns this or more for an operand that doesn't fit.
#define TRINE_RV_MISFIT ((uint64_t)1 << 32)
#define TRINE_RV_NO_GAP INT32_MIN
// Inlining leaves one case of each switch below, but only where the compiler optimises.
#ifdef __OPTIMIZE__
#define TRINE_RV_INLINE static inline __attribute__((always_inline))
#else
#define TRINE_RV_INLINE static inline
#endif

// A field's name, its least and greatest values, what they are multiples of, one value between them
// that it can't hold, and its pieces. M(from, count, to) puts `count` bits of the value, from bit
// `from` up, at bit `to` of the instruction.
// clang-format off
#define TRINE_RV_FIELDS(X, M)                                                                      \
  X(RD,         0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 7))                                             \
  X(RS1,        0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 15))                                            \
  X(RS2,        0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 20))                                            \
  X(RS3,        0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 27))                                            \
  X(RD_RS1,     0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 7) | M(0, 5, 15))                               \
  X(RS1_RS2,    0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 15) | M(0, 5, 20))                              \
  X(SP,         2,  2, 1, TRINE_RV_NO_GAP, M(0, 0, 0))                                             \
  X(C_NONZERO,  1, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 7))                                             \
  X(C_NOT_SP,   0, 31, 1, 2,               M(0, 5, 7))                                             \
  X(C_RS2,      0, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 2))                                             \
  X(C_SOURCE,   1, 31, 1, TRINE_RV_NO_GAP, M(0, 5, 2))                                             \
  X(C_HIGH,     8, 15, 1, TRINE_RV_NO_GAP, M(0, 3, 7))                                             \
  X(C_LOW,      8, 15, 1, TRINE_RV_NO_GAP, M(0, 3, 2))                                             \
  X(ZERO,       0,  0, 1, TRINE_RV_NO_GAP, M(0, 0, 0))                                             \
  X(RM,         0,  7, 1, TRINE_RV_NO_GAP, M(0, 3, 12))                                            \
  X(PRED,       0, 15, 1, TRINE_RV_NO_GAP, M(0, 4, 24))                                            \
  X(SUCC,       0, 15, 1, TRINE_RV_NO_GAP, M(0, 4, 20))                                            \
  X(SHIFT,      0, 63, 1, TRINE_RV_NO_GAP, M(0, 6, 20))                                            \
  X(CSR,        0,    4095, 1, TRINE_RV_NO_GAP, M(0, 12, 20))                                      \
  X(I,      -2048,    2047, 1, TRINE_RV_NO_GAP, M(0, 12, 20))                                      \
  X(S,      -2048,    2047, 1, TRINE_RV_NO_GAP, M(5, 7, 25) | M(0, 5, 7))                          \
  X(U,          0, 0xfffff, 1, TRINE_RV_NO_GAP, M(0, 20, 12))                                      \
  X(B,      -4096,    4094, 2, TRINE_RV_NO_GAP,                                                    \
    M(12, 1, 31) | M(5, 6, 25) | M(1, 4, 8) | M(11, 1, 7))                                         \
  X(J,  -0x100000, 0xffffe, 2, TRINE_RV_NO_GAP,                                                    \
    M(20, 1, 31) | M(1, 10, 21) | M(11, 1, 20) | M(12, 8, 12))                                     \
  X(C_I,         -32,   31,  1, TRINE_RV_NO_GAP, M(5, 1, 12) | M(0, 5, 2))                         \
  X(C_NONZERO_I, -32,   31,  1, 0,               M(5, 1, 12) | M(0, 5, 2))                         \
  X(C_SHIFT,       1,   63,  1, TRINE_RV_NO_GAP, M(5, 1, 12) | M(0, 5, 2))                         \
  X(C_RAW,         0,   31,  1, TRINE_RV_NO_GAP, M(2, 3, 10) | M(0, 2, 5))                         \
  X(C_WORD,        0,  124,  4, TRINE_RV_NO_GAP, M(3, 3, 10) | M(2, 1, 6) | M(6, 1, 5))            \
  X(C_DOUBLE,      0,  248,  8, TRINE_RV_NO_GAP, M(3, 3, 10) | M(6, 2, 5))                         \
  X(C_LWSP,        0,  252,  4, TRINE_RV_NO_GAP, M(5, 1, 12) | M(2, 3, 4) | M(6, 2, 2))            \
  X(C_LDSP,        0,  504,  8, TRINE_RV_NO_GAP, M(5, 1, 12) | M(3, 2, 5) | M(6, 3, 2))            \
  X(C_SWSP,        0,  252,  4, TRINE_RV_NO_GAP, M(2, 4, 9) | M(6, 2, 7))                          \
  X(C_SDSP,        0,  504,  8, TRINE_RV_NO_GAP, M(3, 3, 10) | M(6, 3, 7))                         \
  X(C_ADDI4SPN,    4, 1020,  4, TRINE_RV_NO_GAP,                                                   \
    M(4, 2, 11) | M(6, 4, 7) | M(2, 1, 6) | M(3, 1, 5))                                            \
  X(C_ADDI16SP, -512,  496, 16, 0,                                                                 \
    M(9, 1, 12) | M(4, 1, 6) | M(6, 1, 5) | M(7, 2, 3) | M(5, 1, 2))                               \
  X(C_B,        -256,  254,  2, TRINE_RV_NO_GAP,                                                   \
    M(8, 1, 12) | M(3, 2, 10) | M(6, 2, 5) | M(1, 2, 3) | M(5, 1, 2))                              \
  X(C_J,       -2048, 2046,  2, TRINE_RV_NO_GAP,                                                   \
    M(11, 1, 12) | M(4, 1, 11) | M(8, 2, 9) | M(10, 1, 8) | M(6, 1, 7) | M(7, 1, 6) |              \
    M(1, 3, 3) | M(5, 1, 2))

typedef enum TrineRvField {
#define TRINE_X(name, least, most, step, gap, pieces) TRINE_RV_FIELD_##name,
  TRINE_RV_FIELDS(TRINE_X, TRINE_M)
#undef TRINE_X
} TrineRvField;

// The value's bits in the field's places, whether it fits or not.
#define TRINE_M(from, count, to) (((uint32_t)value >> (from) & ((1U << (count)) - 1)) << (to))
TRINE_RV_INLINE uint32_t trine_rv_scatter(TrineRvField field, uint64_t value) {
  switch (field) {
#define TRINE_X(name, least, most, step, gap, pieces) case TRINE_RV_FIELD_##name: return pieces;
    TRINE_RV_FIELDS(TRINE_X, TRINE_M)  // NOLINT(bugprone-branch-clone)
#undef TRINE_X
  }
  return 0;
}

// It holds the field's number and the inverse of that, so that a mix of two can be told from one.
TRINE_RV_INLINE uint64_t trine_rv_misfit(TrineRvField field) {
  return (uint64_t)field << 32 | (uint64_t)(field ^ 0xffU) << 40;
}

TRINE_RV_INLINE bool trine_rv_fits(int64_t value, int64_t least, int64_t most, int64_t step,
                                   int64_t gap) {
  return (uint64_t)value - (uint64_t)least <= (uint64_t)(most - least) &&
         (value & (step - 1)) == 0 && value != gap;
}

TRINE_RV_INLINE uint64_t trine_rv_pack(TrineRvField field, int64_t value) {
  switch (field) {
#define TRINE_X(name, least, most, step, gap, pieces) \
  case TRINE_RV_FIELD_##name:                         \
    return trine_rv_fits(value, least, most, step, gap) ? (pieces) : trine_rv_misfit(field);
    TRINE_RV_FIELDS(TRINE_X, TRINE_M)
#undef TRINE_X
  }
  return TRINE_RV_MISFIT;
}
#undef TRINE_M

// `held` is the bits that an instruction has of a value, and `all` the most that it can have. The
// others are the sign, or are the same for every value, as they are for x8 to x15.
TRINE_RV_INLINE int32_t trine_rv_complete(uint32_t held, uint32_t all, int32_t least) {
  if (least < 0)
    return (int32_t)(held ^ (uint32_t)-least) + least;
  return (int32_t)(held | ((uint32_t)least & ~all));
}

// What the field holds, which may be a value that it reserves.
#define TRINE_M(from, count, to) ((word >> (to) & ((1U << (count)) - 1)) << (from))
TRINE_RV_INLINE int32_t trine_rv_gather(TrineRvField field, uint32_t word) {
  uint32_t held;
  switch (field) {
#define TRINE_X(name, least, most, step, gap, pieces) \
  case TRINE_RV_FIELD_##name:                         \
    held = pieces;                                    \
    word = UINT32_MAX;                                \
    return trine_rv_complete(held, pieces, least);
    TRINE_RV_FIELDS(TRINE_X, TRINE_M)  // NOLINT(bugprone-branch-clone)
#undef TRINE_X
  }
  return 0;
}
#undef TRINE_M
// clang-format on

TRINE_RV_INLINE uint64_t trine_rv_pack_shift(TrineRvField field, int64_t count,
                                             unsigned word_bytes) {
  return count >= 8 * (int64_t)word_bytes ? trine_rv_misfit(field) : trine_rv_pack(field, count);
}

// An upper immediate is written as 20 unsigned bits, also where `c.lui` holds it as 6 signed ones.
TRINE_RV_INLINE uint64_t trine_rv_pack_upper(TrineRvField field, int64_t value) {
  if ((uint64_t)value > 0xfffff)
    return trine_rv_misfit(field);
  return trine_rv_pack(field, field == TRINE_RV_FIELD_U ? value : (value ^ 0x80000) - 0x80000);
}

TRINE_RV_INLINE uint64_t trine_rv_pack_rounding(int64_t mode) {
  bool is_reserved = mode == 5 || mode == 6;
  return is_reserved ? trine_rv_misfit(TRINE_RV_FIELD_RM) : trine_rv_pack(TRINE_RV_FIELD_RM, mode);
}

#endif
