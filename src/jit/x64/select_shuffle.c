// Byte shuffles. A constant pattern that one host instruction makes gets that instruction; any
// other takes a PSHUFB for each source.

#include "jit/x64/select.h"

enum { BYTES = sizeof(IrValue), V_SHUFFLE_BYTES = SSE38 | 0x00, ZERO_BYTE = 0x80 };

typedef struct {
  unsigned opcode;
  int immediate;
  bool swaps;
} Pattern;

static bool interleaves(IrValue picks, unsigned lane_bytes, unsigned first_byte) {
  for (unsigned i = 0; i < BYTES; i++) {
    unsigned lane = i / lane_bytes;
    if (picks.u8[i] != lane % 2 * BYTES + first_byte + lane / 2 * lane_bytes + i % lane_bytes)
      return false;
  }
  return true;
}

// Whether the picks are whole words, and which: 0-3 of the first source and 4-7 of the second.
static bool picks_words(IrValue picks, unsigned words[4]) {
  for (size_t i = 0; i < 4; i++) {
    words[i] = picks.u8[4 * i] / 4U;
    if (words[i] > 7 || picks.u32[i] != 0x03020100 + words[i] * 0x04040404)
      return false;
  }
  return true;
}

static Pattern match_words(const unsigned words[4]) {
  enum { V_SHUFFLE_WORDS = MAP_0F | 0xc6, V_BLEND_WORDS = SSE3A | 0x0c };
  int blend = 0;
  int order = 0;
  bool stay_in_place = true;
  for (unsigned i = 0; i < 4; i++) {
    blend |= (int)(words[i] / 4) << i;
    order |= (int)(words[i] % 4) << 2 * i;
    stay_in_place &= words[i] % 4 == i;
  }
  if (stay_in_place)
    return (Pattern){V_BLEND_WORDS, blend, false};
  return (Pattern){blend == 0xc ? V_SHUFFLE_WORDS : 0, order, false};
}

static Pattern match_pattern(IrValue picks) {
  static const uint8_t unpack[][2] = {{0x60, 0x68}, {0x61, 0x69}, {0x62, 0x6a}, {0x6c, 0x6d}};
  enum { V_ALIGN = SSE3A | 0x0f };
  for (unsigned size_log2 = 0; size_log2 < COUNT_OF(unpack); size_log2++)
    for (unsigned half = 0; half < 2; half++)
      if (interleaves(picks, 1U << size_log2, half * BYTES / 2))
        return (Pattern){SSE | unpack[size_log2][half], -1, false};
  bool is_window = picks.u8[0] < BYTES;
  for (unsigned i = 0; i < BYTES; i++)
    is_window &= picks.u8[i] == picks.u8[0] + i;
  if (is_window)
    return (Pattern){V_ALIGN, picks.u8[0], true};
  unsigned words[4];
  return picks_words(picks, words) ? match_words(words) : (Pattern){0};
}

// The PSHUFB pattern for one source. False if no byte comes from it.
static bool picks_from(IrValue picks, unsigned source, IrValue *pattern) {
  bool has_any = false;
  for (unsigned i = 0; i < BYTES; i++) {
    bool is_from_it = picks.u8[i] / BYTES == source;
    pattern->u8[i] = is_from_it ? picks.u8[i] % BYTES : ZERO_BYTE;
    has_any |= is_from_it;
  }
  return has_any;
}

static void select_constant_shuffle(Generator *g, IrRef ref, IrValue picks) {
  const IrInsn *insn = insn_at(g, ref);
  for (unsigned i = 0; insn->a == insn->b && i < BYTES; i++)
    picks.u8[i] -= picks.u8[i] / BYTES == 1 ? BYTES : 0;
  IrValue patterns[2];
  bool uses_first = picks_from(picks, 0, &patterns[0]);
  bool uses_second = picks_from(picks, 1, &patterns[1]);
  if (!uses_first || !uses_second) {
    IrRef only = uses_second ? insn->b : insn->a;
    Reg source = use_register(g, only);
    x64_vex(&g->code, V_SHUFFLE_BYTES, define(g, ref, only), source,
            rm_constant(g, patterns[uses_second]));
    return;
  }
  Reg a = use_register(g, insn->a);
  Reg b = use_register(g, insn->b);
  Reg result = define(g, ref, insn->a);
  Pattern pattern = match_pattern(picks);
  if (pattern.opcode) {
    x64_vex_imm(&g->code, pattern.opcode, result, pattern.swaps ? b : a,
                rm_register(pattern.swaps ? a : b), pattern.immediate);
    return;
  }
  x64_vex(&g->code, V_SHUFFLE_BYTES, VECTOR_SCRATCH, a, rm_constant(g, patterns[0]));
  x64_vex(&g->code, V_SHUFFLE_BYTES, result, b, rm_constant(g, patterns[1]));
  x64_vex(&g->code, V_OR, result, result, rm_register(VECTOR_SCRATCH));
}

// Adding 0x70 with saturation leaves a pick below 16 as it is, and makes any other mean zero.
void select_shuffle(Generator *g, IrRef ref) {
  enum { V_ADD_SATURATING = SSE | 0xdc };
  const IrInsn *insn = insn_at(g, ref);
  IrValue constant;
  if (ir_constant_value(g->ir, insn->c, &constant)) {
    select_constant_shuffle(g, ref, constant);
    return;
  }
  Reg a = use_register(g, insn->a);
  Reg b = use_register(g, insn->b);
  Reg picks = use_register(g, insn->c);
  Reg result = define(g, ref, insn->a);
  x64_vex(&g->code, V_ADD_SATURATING, VECTOR_SCRATCH, picks, rm_lanes(g, 8, 0x70));
  x64_vex(&g->code, V_SHUFFLE_BYTES, VECTOR_SCRATCH, a, rm_register(VECTOR_SCRATCH));
  x64_vex(&g->code, V_XOR, OTHER_VECTOR_SCRATCH, picks, rm_lanes(g, 8, BYTES));
  x64_vex(&g->code, V_ADD_SATURATING, OTHER_VECTOR_SCRATCH, OTHER_VECTOR_SCRATCH,
          rm_lanes(g, 8, 0x70));
  x64_vex(&g->code, V_SHUFFLE_BYTES, result, b, rm_register(OTHER_VECTOR_SCRATCH));
  x64_vex(&g->code, V_OR, result, result, rm_register(VECTOR_SCRATCH));
}
