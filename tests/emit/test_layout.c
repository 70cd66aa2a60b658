// Seeded RISC-V branch layouts, held against a reference that grows branches until nothing changes.
// Every branch is decoded from the finished bytes and must land on its label.

#include <stdlib.h>

#include "support/test.h"
#include "trine/emit.h"

enum { BEQ_A0_ZERO = 0x00050063, BLT_A0_A1 = 0x00b54063, JUMP = 0x6f, CALL = 0xef, KIND_COUNT = 4 };
static const uint32_t words[KIND_COUNT] = {BEQ_A0_ZERO, BLT_A0_A1, JUMP, CALL};

// A branch with some padding before it and some bytes after. Its label is where the branch starts.
typedef struct {
  uint32_t word, alignment, gap, target;
  unsigned step;  // The reference's: which of its forms it has.
  int64_t offset;
  size_t raw_offset;
} Piece;

// A form's size, and the signed bits of reach that it has from `skip` bytes in.
typedef struct {
  unsigned size, bits, skip;
} Step;

static const Step *steps_of(uint32_t word, bool compress) {
  static const Step short_branch[] = {{2, 9, 0}, {4, 13, 0}, {6, 21, 2}, {10, 32, 2}};
  static const Step branch[] = {{4, 13, 0}, {8, 21, 4}, {12, 32, 4}};
  static const Step jump[] = {{2, 12, 0}, {4, 21, 0}, {8, 32, 0}};
  if (word == JUMP || word == CALL)
    return compress && word == JUMP ? jump : jump + 1;
  return compress && word == BEQ_A0_ZERO ? short_branch : branch;
}

static int64_t reference_size(Piece *pieces, size_t count, bool compress) {
  for (;;) {
    int64_t offset = 0;
    for (Piece *p = pieces; p < pieces + count; p++) {
      p->offset = offset = (int64_t)align_up((uint64_t)offset, p->alignment);
      offset += steps_of(p->word, compress)[p->step].size + p->gap;
    }
    bool grew = false;
    for (Piece *p = pieces; p < pieces + count; p++) {
      const Step *steps = steps_of(p->word, compress);
      while (!fits_signed(pieces[p->target].offset - p->offset - steps[p->step].skip,
                          steps[p->step].bits)) {
        p->step++;
        grew = true;
      }
    }
    if (!grew)
      return offset;
  }
}

// `layout` gives, from the top bit of the instruction down, where each bit goes in the immediate.
static int64_t gather(uint32_t word, unsigned top, const char *layout) {
  uint64_t value = 0;
  for (unsigned i = 0; layout[i]; i++) {
    if (layout[i] != '.')
      value |= bit_field(word, top - i, 1) << (layout[i] - 'a');
  }
  return sign_extend(value, (unsigned)(layout[0] - 'a') + 1);
}

// Where control goes from this offset when the original condition holds.
static int64_t destination(const uint8_t *code, int64_t at, uint32_t original) {
  uint32_t word = (uint32_t)load_le(code + at, code[at] % 4 == 3 ? 4 : 2);
  if ((word & 0xe003) == 0xa001)
    return at + gather(word, 12, "lejikghdcbf");
  if ((word & 0xc003) == 0xc001) {
    int64_t taken = at + gather(word, 12, "ied...hgcbf");
    return word & 0x2000 ? destination(code, at + 2, original) : taken;
  }
  if ((word & 0x7f) == 0x63) {
    int64_t taken = at + gather(word, 31, "mkjihgf.............edcbl");
    return (word ^ original) & 0x1000 ? destination(code, at + 4, original) : taken;
  }
  if ((word & 0x7f) == 0x6f)
    return at + gather(word, 31, "ukjihgfedcbltsrqponm");
  assert_int_equal(word & 0xfff, original == CALL ? 0x097 : 0xf97);
  return at + (int32_t)(word & 0xfffff000) + ((int32_t)load_le(code + at + 4, 4) >> 20);
}

// Emits the pieces, checks where each lands, and returns the size.
static size_t finished_size(Piece *pieces, size_t count, bool compress) {
  TrineEmitter *emitter = trine_emitter_new(TRINE_ARCH_RV64);
  TrineLabel *labels = calloc(count, sizeof *labels);
  trine_set_compression(emitter, compress);
  for (size_t i = 0; i < count; i++)
    labels[i] = trine_new_label(emitter);
  for (size_t i = 0; i < count; i++) {
    trine_align(emitter, pieces[i].alignment);
    trine_bind(emitter, labels[i]);
    pieces[i].raw_offset = trine_offset(emitter);
    trine_rv_emit_branch(emitter, pieces[i].word, labels[pieces[i].target]);
    trine_emit_zeros(emitter, pieces[i].gap);
  }
  size_t size = trine_finished_size(emitter, 0);
  uint8_t *code = malloc(size);
  assert_int_equal(trine_finish(emitter, 0, code, size), size);
  assert_null(trine_emitter_error(emitter));
  for (size_t i = 0; i < count; i++) {
    size_t offset = trine_label_offset(emitter, labels[i]);
    assert_int_equal(offset % pieces[i].alignment, 0);
    assert_int_equal(trine_final_offset(emitter, pieces[i].raw_offset), offset);
    assert_int_equal(destination(code, (int64_t)offset, pieces[i].word),
                     trine_label_offset(emitter, labels[pieces[i].target]));
  }
  free(code);
  free(labels);
  trine_emitter_free(emitter);
  return size;
}

static void check_against_reference(Piece *pieces, size_t count, bool compress) {
  assert_int_equal(finished_size(pieces, count, compress), reference_size(pieces, count, compress));
}

TEST(random_layouts_are_as_small_as_the_reference) {
  enum { COUNT = 1500 };
  static const uint32_t largest_gaps[] = {1, 3, 40, 1500};
  static Piece pieces[COUNT];
  for (uint64_t seed = 0; seed < 400; seed++) {
    Random random = {seed};
    bool compress = seed % 2;
    for (uint32_t i = 0; i < COUNT; i++) {
      uint64_t span = (uint64_t)1 << random_below(&random, 12);
      bool is_aligned = seed % 3 == 0 && random_below(&random, 20) == 0;
      pieces[i] = (Piece){
          .word = words[random_below(&random, KIND_COUNT)],
          .alignment = is_aligned ? 4U << random_below(&random, 4) : 1,
          .gap = (uint32_t)random_below(&random, largest_gaps[seed / 2 % 4]) * (compress ? 2 : 4),
          .target = (uint32_t)((i + 2 * COUNT + random_below(&random, 2 * span) - span) % COUNT)};
    }
    check_against_reference(pieces, COUNT, compress);
  }
}

// Each branch just reaches over its neighbour, and the one at the end of the row doesn't reach.
static void make_cascade(Piece *pieces, uint32_t count, uint32_t span, bool is_forward) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t target = is_forward ? (uint32_t)min_u64(i + span, count - 1) : i < span ? 0 : i - span;
    pieces[i] = (Piece){BLT_A0_A1, 1, (is_forward ? 4092 : 4096) / span - 4, .target = target};
  }
  pieces[is_forward ? count - span - 1 : span].target = is_forward ? 0 : count - 1;
}

TEST(cascades_are_as_small_as_the_reference) {
  enum { COUNT = 600 };
  static Piece pieces[COUNT];
  for (uint64_t seed = 0; seed < 120; seed++) {
    Random random = {seed};
    bool is_forward = seed % 2;
    make_cascade(pieces, COUNT, is_forward ? 3 + 8 * (seed / 2 % 2) : 2U << seed / 2 % 3,
                 is_forward);
    // Some get slack, so that the cascade stops at one place or leaps over it.
    for (uint64_t i = seed / 12; i > 0; i--)
      pieces[random_below(&random, COUNT)].gap -= 4 * (uint32_t)random_below(&random, 3);
    for (uint64_t i = seed / 4; i > 0; i--)
      pieces[random_below(&random, COUNT)].target = (uint32_t)random_below(&random, COUNT);
    check_against_reference(pieces, COUNT, false);
  }
}

// Sweeping would take thousands of rounds over these.
TEST(long_cascades_promote_every_branch) {
  enum { COUNT = 400000, SPAN = 64 };
  Piece *pieces = calloc(COUNT, sizeof *pieces);
  make_cascade(pieces, COUNT, SPAN, false);
  assert_int_equal(finished_size(pieces, COUNT, false), COUNT * 64 + (COUNT - SPAN) * 4 + 4);
  make_cascade(pieces, COUNT, SPAN, false);
  for (size_t i = 0; i < COUNT; i++)
    pieces[i].alignment = 8;
  assert_int_equal(finished_size(pieces, COUNT, false), COUNT * 64 + (COUNT - SPAN) * 8 - 4);
  free(pieces);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_layouts_are_as_small_as_the_reference),
      cmocka_unit_test(cascades_are_as_small_as_the_reference),
      cmocka_unit_test(long_cascades_promote_every_branch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
