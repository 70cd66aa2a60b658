// The parts of <trine/a64.h> that aren't inline: its errors, and loading any constant.

#include "base/util.h"
#include "trine/a64.h"

void trine_a64_refuse(TrineEmitter *e, uint64_t word, const char *mnemonic) {
  const char *problem =
      word & TRINE_A64_MISFIT_REGISTER   ? "a register can't be used in its place"
      : word & TRINE_A64_MISFIT_MODIFIER ? "the shift or extension is not one that it has"
      : word & TRINE_A64_MISFIT_OFFSET   ? "the offset is out of range or misaligned"
      : word & TRINE_A64_MISFIT_LANE     ? "the lane is out of range"
                                         : "an immediate is out of range or can't be encoded";
  trine_emit_fail(e, "%s: %s", mnemonic, problem);
}

enum { WIDE = 31 };  // The bit that selects X registers.

// The first instruction of a sequence. `movk` then puts each wrong halfword right.
typedef struct {
  uint64_t word;  // Without its register.
  uint64_t made;
  unsigned wrong_count;
} Start;

static uint64_t halfword(uint64_t value, unsigned index) {
  return bit_field(value, 16 * index, 16);
}

static void consider(Start *best, uint64_t value, uint64_t word, uint64_t made) {
  unsigned wrong_count = 0;
  for (unsigned i = 0; i < 4; i++)
    wrong_count += halfword(value ^ made, i) != 0;
  if (word < TRINE_A64_MISFIT && wrong_count < best->wrong_count)
    *best = (Start){word, made, wrong_count};
}

static uint64_t lowest_halfword_in_use(uint64_t value) {
  return value ? value & (uint64_t)UINT16_MAX << (__builtin_ctzll(value) & 48) : 0;
}

static void consider_bitmask(Start *best, uint64_t value, uint64_t made, unsigned size) {
  uint64_t bits = size == TRINE_A64_LOG2_X ? TRINE_A64_BITS_ORR_X_IMM : TRINE_A64_BITS_ORR_W_IMM;
  consider(best, value,
           bits | trine_a64_pack_register(TRINE_A64_NUMBER_OF_ZR, 5) |
               trine_a64_pack_bitmask(made, size),
           made);
}

// What a single `mov` can make, tried in the assembler's order.
static void consider_moves(Start *best, uint64_t value, unsigned size) {
  uint64_t all = low_mask(8U << size);
  uint64_t wide = (uint64_t)(size == TRINE_A64_LOG2_X) << WIDE;
  uint64_t ones = lowest_halfword_in_use(value & all);
  uint64_t zeros = lowest_halfword_in_use(~value & all);
  consider(best, value, TRINE_A64_BITS_MOVZ_W | wide | trine_a64_pack_moved_halfword(ones, size),
           ones);
  consider(best, value, TRINE_A64_BITS_MOVN_W | wide | trine_a64_pack_moved_halfword(zeros, size),
           ~zeros & all);
  consider_bitmask(best, value, value & all, size);
}

// Logical immediates that are the value but for a halfword or two.
static void consider_near_bitmasks(Start *best, uint64_t value) {
  for (unsigned i = 0; i < 4; i++) {
    uint64_t hole = (uint64_t)UINT16_MAX << 16 * i;
    uint64_t swapped = trine_a64_rotate_right(value, 32);
    uint64_t half = (uint32_t)(i % 2 ? swapped : value);
    const uint64_t patterns[] = {value & ~hole, value | hole, (value & ~hole) | (swapped & hole),
                                 half << 32 | half, halfword(value, i) * 0x0001000100010001U};
    for (size_t j = 0; j < COUNT_OF(patterns); j++)
      consider_bitmask(best, value, patterns[j], TRINE_A64_LOG2_X);
  }
}

static void load_constant(TrineEmitter *e, unsigned rd, uint64_t value, unsigned size) {
  Start start = {.wrong_count = 5};
  consider_moves(&start, value, size);
  if (size == TRINE_A64_LOG2_X && start.wrong_count > 0)
    consider_moves(&start, value, TRINE_A64_LOG2_W);
  if (start.wrong_count > 1)
    consider_near_bitmasks(&start, value);
  // As a destination, 31 would be the zero register in some of these and sp in others.
  trine_a64_put(
      e, start.word | trine_a64_field(rd, TRINE_A64_NUMBER_OF_ZR, 0, TRINE_A64_MISFIT_REGISTER),
      "mov");
  for (unsigned i = 0; i < 4; i++) {
    if (halfword(value ^ start.made, i) == 0)
      continue;
    if (size == TRINE_A64_LOG2_X)
      trine_a64_movk_x(e, trine_a64_x(rd), (int64_t)halfword(value, i), 16 * i);
    else
      trine_a64_movk_w(e, trine_a64_w(rd), (int64_t)halfword(value, i), 16 * i);
  }
}

void trine_a64_mov_x_imm(TrineEmitter *e, TrineA64X rd, uint64_t value) {
  load_constant(e, rd.number, value, TRINE_A64_LOG2_X);
}

void trine_a64_mov_w_imm(TrineEmitter *e, TrineA64W rd, uint32_t value) {
  load_constant(e, rd.number, value, TRINE_A64_LOG2_W);
}
