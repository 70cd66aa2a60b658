// Integer lanes, and moves into, out of and within the vector bank.

#include "jit/x64/select.h"

typedef struct {
  Generator *g;
  Code *code;
  IrRef ref;
  const IrInsn *insn;
  unsigned lane_bits;
  unsigned size_log2;  // Of a lane's bytes.
} Selection;

enum { T = VECTOR_SCRATCH, U = OTHER_VECTOR_SCRATCH };

// By lane size. 0 where the host has none.
typedef unsigned Opcodes[4];

static const Opcodes add = {SSE | 0xfc, SSE | 0xfd, SSE | 0xfe, SSE | 0xd4};
static const Opcodes subtract = {SSE | 0xf8, SSE | 0xf9, SSE | 0xfa, SSE | 0xfb};
static const Opcodes equal = {SSE | 0x74, SSE | 0x75, SSE | 0x76, SSE38 | 0x29};
static const Opcodes greater = {SSE | 0x64, SSE | 0x65, SSE | 0x66, SSE38 | 0x37};
// A shift by an immediate is in a group: 2 right, 4 arithmetic, 6 left. Bytes borrow from words.
static const Opcodes shift = {SSE | 0x71, SSE | 0x71, SSE | 0x72, SSE | 0x73};
enum { LANES_RIGHT = 2, LANES_ARITHMETIC = 4, LANES_LEFT = 6, V_SHUFFLE_BYTES = SSE38 | 0x00 };

static unsigned plain_opcode(const Selection *s) {
  static const Opcodes multiply = {0, SSE | 0xd5, SSE38 | 0x40, 0};
  static const Opcodes minimum[] = {{SSE | 0xda, SSE38 | 0x3a, SSE38 | 0x3b, 0},
                                    {SSE38 | 0x38, SSE | 0xea, SSE38 | 0x39, 0}};
  static const Opcodes maximum[] = {{SSE | 0xde, SSE38 | 0x3e, SSE38 | 0x3f, 0},
                                    {SSE38 | 0x3c, SSE | 0xee, SSE38 | 0x3d, 0}};
  static const Opcodes add_saturating[] = {{SSE | 0xdc, SSE | 0xdd}, {SSE | 0xec, SSE | 0xed}};
  static const Opcodes subtract_saturating[] = {{SSE | 0xd8, SSE | 0xd9}, {SSE | 0xe8, SSE | 0xe9}};
  bool is_signed = s->insn->aux & IR_SIGNED;
  switch (s->insn->op) {
    case IR_ADD:
      return add[s->size_log2];
    case IR_SUB:
      return subtract[s->size_log2];
    case IR_MUL:
      return multiply[s->size_log2];
    case IR_AND:
      return V_AND;
    case IR_OR:
      return V_OR;
    case IR_XOR:
      return V_XOR;
    case IR_AND_NOT:
      return V_AND_NOT;
    case IR_MIN:
      return minimum[is_signed][s->size_log2];
    case IR_MAX:
      return maximum[is_signed][s->size_log2];
    case IR_ADD_SAT:
      return add_saturating[is_signed][s->size_log2];
    case IR_SUB_SAT:
      return subtract_saturating[is_signed][s->size_log2];
    default:
      return 0;
  }
}

static void emit(const Selection *s, unsigned opcode, Reg result, Reg a, Reg b) {
  x64_vex(s->code, opcode, result, a, rm_register(b));
}

static void emit_with(const Selection *s, unsigned opcode, Reg result, Reg a, uint64_t lanes) {
  x64_vex(s->code, opcode, result, a, rm_lanes(s->g, s->lane_bits, lanes));
}

static void emit_shift(const Selection *s, int direction, Reg result, Reg a, unsigned count) {
  x64_vex_imm(s->code, shift[s->size_log2], direction, result, rm_register(a), (int)count);
}

static void select_plain(const Selection *s, unsigned opcode) {
  bool swaps = s->insn->op == IR_AND_NOT;
  Reg a = use_register(s->g, swaps ? s->insn->b : s->insn->a);
  Rm b = use_rm(s->g, swaps ? s->insn->a : s->insn->b);
  x64_vex(s->code, opcode, define(s->g, s->ref, s->insn->a), a, b);
}

static bool is_widened(const Selection *s, IrRef ref, unsigned sign) {
  const IrInsn *insn = insn_at(s->g, ref);
  return insn->op == IR_WIDEN && insn->type == IR_I64X2 && (insn->aux & IR_SIGNED) == sign;
}

// The host multiplies only the low halves of 64-bit lanes.
static void select_wide_multiply(const Selection *s) {
  enum { V_MULTIPLY_HALVES = SSE | 0xf4, V_MULTIPLY_SIGNED_HALVES = SSE38 | 0x28 };
  Reg a = use_register(s->g, s->insn->a);
  Reg b = use_register(s->g, s->insn->b);
  Reg result = define(s->g, s->ref, s->insn->a);
  for (unsigned sign = 0; sign <= IR_SIGNED; sign += IR_SIGNED) {
    if (is_widened(s, s->insn->a, sign) && is_widened(s, s->insn->b, sign)) {
      emit(s, sign ? V_MULTIPLY_SIGNED_HALVES : V_MULTIPLY_HALVES, result, a, b);
      return;
    }
  }
  emit_shift(s, LANES_RIGHT, T, a, 32);
  emit_shift(s, LANES_RIGHT, U, b, 32);
  emit(s, V_MULTIPLY_HALVES, T, T, b);
  emit(s, V_MULTIPLY_HALVES, U, U, a);
  emit(s, add[3], T, T, U);
  emit_shift(s, LANES_LEFT, T, T, 32);
  emit(s, V_MULTIPLY_HALVES, result, a, b);
  emit(s, add[3], result, result, T);
}

// The even and the odd bytes, each as words.
static void select_byte_multiply(const Selection *s) {
  enum { V_MULTIPLY_WORDS = SSE | 0xd5 };
  Reg a = use_register(s->g, s->insn->a);
  Reg b = use_register(s->g, s->insn->b);
  Reg result = define(s->g, s->ref, s->insn->a);
  emit_shift(s, LANES_RIGHT, T, a, 8);
  x64_vex(s->code, V_AND, U, b, rm_lanes(s->g, 16, 0xff00));
  emit(s, V_MULTIPLY_WORDS, T, T, U);
  emit(s, V_MULTIPLY_WORDS, result, a, b);
  x64_vex(s->code, V_AND, result, result, rm_lanes(s->g, 16, 0x00ff));
  emit(s, V_OR, result, result, T);
}

// Flipping the sign bits makes a signed comparison do for an unsigned one.
static void select_compare(const Selection *s) {
  IrCompare compare = s->insn->aux & ~1U;
  bool swaps = compare == IR_LT || compare == IR_BELOW;
  Reg a = use_register(s->g, swaps ? s->insn->b : s->insn->a);
  Reg b = use_register(s->g, swaps ? s->insn->a : s->insn->b);
  Reg result = define(s->g, s->ref, s->insn->a);
  if (compare >= IR_BELOW) {
    emit_with(s, V_XOR, T, a, (uint64_t)1 << (s->lane_bits - 1));
    emit_with(s, V_XOR, U, b, (uint64_t)1 << (s->lane_bits - 1));
    a = T;
    b = U;
  }
  emit(s, (compare == IR_EQ ? equal : greater)[s->size_log2], result, a, b);
  if (s->insn->aux & 1)
    emit_with(s, V_XOR, result, result, UINT64_MAX);
}

// Where the host has no arithmetic shift, (x ^ m) - m extends the sign, which m marks.
static bool select_shift(const Selection *s) {
  const IrInsn *insn = s->insn;
  if (!ir_is_const(s->g->ir, insn->b))
    return false;
  unsigned count = insn_at(s->g, insn->b)->imm % s->lane_bits;
  bool has_arithmetic = s->lane_bits == 16 || s->lane_bits == 32;
  Reg a = use_register(s->g, insn->a);
  Reg result = define(s->g, s->ref, insn->a);
  int direction = insn->op == IR_SHL                     ? LANES_LEFT
                  : insn->op == IR_SAR && has_arithmetic ? LANES_ARITHMETIC
                                                         : LANES_RIGHT;
  emit_shift(s, direction, result, a, count);
  if (s->lane_bits == 8)
    emit_with(s, V_AND, result, result, insn->op == IR_SHL ? 0xffU << count : 0xffU >> count);
  if (insn->op == IR_SAR && !has_arithmetic) {
    uint64_t sign = (uint64_t)1 << (s->lane_bits - 1 - count);
    emit_with(s, V_XOR, result, result, sign);
    emit_with(s, subtract[s->size_log2], result, result, sign);
  }
  return true;
}

// Looks up each half of each byte.
static void select_byte_popcount(const Selection *s) {
  IrValue counts;
  for (unsigned i = 0; i < sizeof counts; i++)
    counts.u8[i] = (uint8_t)__builtin_popcount(i);
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define(s->g, s->ref, s->insn->a);
  emit_shift(s, LANES_RIGHT, T, a, 4);
  emit_with(s, V_AND, T, T, 15);
  emit_with(s, V_AND, result, a, 15);
  move_vector(s->g, U, rm_constant(s->g, counts));
  emit(s, V_SHUFFLE_BYTES, T, U, T);
  emit(s, V_SHUFFLE_BYTES, result, U, result);
  emit(s, add[0], result, result, T);
}

static void select_choice(const Selection *s) {
  enum { V_BLEND = SSE3A | 0x4c };
  Condition condition = host_test(s->g, s->insn->a);
  Reg no = use_register(s->g, s->insn->c);
  Rm yes = use_rm(s->g, s->insn->b);
  Reg result = define(s->g, s->ref, s->insn->c);
  unsigned size = ir_type_bytes(s->insn->type);
  x64_constant(s->code, SCRATCH, 0);
  x64(s->code, X_CMOV | condition, SCRATCH, rm_lanes(s->g, 8, UINT8_MAX));
  x64_vex(s->code, V_FROM_GENERAL, T, NO_REG, rm_register(SCRATCH));
  emit(s, SSE38 | 0x58, T, NO_REG, T);
  x64_vex_imm(s->code, V_BLEND, result, no, yes, (T & 15) << 4);
  if (max_u64(ir_bits(s->g->ir, s->insn->b).width, ir_bits(s->g->ir, s->insn->c).width) > 8 * size)
    keep_low(s->g, result, result, size);
}

static Reg select_from_general(const Selection *s, bool is_wide) {
  Rm a = use_rm(s->g, s->insn->a);
  Reg result = define_fresh(s->g, s->ref);
  x64_vex(s->code, (is_wide ? WIDE : 0) | V_FROM_GENERAL, result, NO_REG, a);
  return result;
}

static void emit_insert(const Selection *s, unsigned size_log2, Reg result, Reg into, Rm value,
                        unsigned lane) {
  static const Opcodes insert = {SSE3A | 0x20, SSE | 0xc4, SSE3A | 0x22, WIDE | SSE3A | 0x22};
  x64_vex_imm(s->code, insert[size_log2], result, into, value, (int)lane);
}

static void select_extract(const Selection *s) {
  static const Opcodes extract = {SSE3A | 0x14, SSE3A | 0x15, SSE3A | 0x16, WIDE | SSE3A | 0x16};
  Reg a = use_register(s->g, s->insn->a);
  Rm result = rm_register(define_fresh(s->g, s->ref));
  if (s->insn->aux == 0 && s->lane_bits >= 32)
    x64_vex(s->code, (s->lane_bits == 64 ? WIDE : 0) | V_TO_GENERAL, a, NO_REG, result);
  else
    x64_vex_imm(s->code, extract[s->size_log2], a, NO_REG, result, s->insn->aux);
}

static void select_box(const Selection *s) {
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define(s->g, s->ref, s->insn->a);
  if (ir_bits(s->g->ir, s->insn->a).width > 64) {
    keep_low(s->g, result, a, 4);
    a = result;
  }
  x64_vex(s->code, V_OR, result, a, rm_constant(s->g, (IrValue){.u32 = {0, UINT32_MAX}}));
}

static void select_unbox(const Selection *s) {
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define(s->g, s->ref, s->insn->a);
  RarePath rare = begin_rare_path(s->g, s->ref);
  x64_vex(s->code, WIDE | V_TO_GENERAL, a, NO_REG, rm_register(SCRATCH));
  x64_alu(s->code, WIDE, ALU_CMP, SCRATCH, rm_lanes(s->g, 64, ~(uint64_t)UINT32_MAX));
  x64_jump_if(s->code, IF_BELOW, rare.start);
  keep_low(s->g, result, a, 4);
  end_rare_path(s->g, rare);
}

static bool select_move(const Selection *s) {
  static const Opcodes broadcast = {SSE38 | 0x78, SSE38 | 0x79, SSE38 | 0x58, SSE38 | 0x59};
  static const Opcodes widen[] = {{0, SSE38 | 0x30, SSE38 | 0x33, SSE38 | 0x35},
                                  {0, SSE38 | 0x20, SSE38 | 0x23, SSE38 | 0x25}};
  Generator *g = s->g;
  const IrInsn *insn = s->insn;
  Reg reg = NO_REG;
  Rm rm;
  switch (insn->op) {
    case IR_FROM_GENERAL:
      reg = select_from_general(s, s->lane_bits == 64);
      if (s->lane_bits < 32)
        keep_low(g, reg, reg, s->lane_bits / 8);
      return true;
    case IR_PAIR:
      rm = use_rm(g, insn->b);
      reg = select_from_general(s, true);
      emit_insert(s, 3, reg, reg, rm, 1);
      return true;
    case IR_SPLAT:
      reg = select_from_general(s, s->lane_bits == 64);
      emit(s, broadcast[s->size_log2], reg, NO_REG, reg);
      return true;
    case IR_INSERT:
      reg = use_register(g, insn->a);
      rm = use_rm(g, insn->b);
      emit_insert(s, s->size_log2, define(g, s->ref, insn->a), reg, rm, insn->aux);
      return true;
    case IR_KEEP_LOW:
      reg = use_register(g, insn->a);
      keep_low(g, define(g, s->ref, insn->a), reg, insn->aux);
      return true;
    case IR_WIDEN:
      rm = use_rm(g, insn->a);
      x64_vex(s->code, widen[(insn->aux & IR_SIGNED) != 0][s->size_log2],
              define(g, s->ref, insn->a), NO_REG, rm);
      return true;
    default:
      return false;
  }
}

bool select_vector(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  unsigned lane_bits = ir_types[insn->type].lane_bits;
  Selection s = {g, &g->code, ref, insn, lane_bits, (unsigned)__builtin_ctz(lane_bits / 8)};
  unsigned opcode = ir_type_bytes(insn->type) == sizeof(IrValue) ? plain_opcode(&s) : 0;
  if (opcode)
    select_plain(&s, opcode);
  else if (insn->op == IR_MUL && insn->type == IR_I64X2)
    select_wide_multiply(&s);
  else if (insn->op == IR_MUL && insn->type == IR_I8X16)
    select_byte_multiply(&s);
  else if (insn->op == IR_COMPARE)
    select_compare(&s);
  else if (insn->op == IR_POPCOUNT && insn->type == IR_I8X16)
    select_byte_popcount(&s);
  else if (insn->op == IR_SELECT)
    select_choice(&s);
  else if (insn->op == IR_EXTRACT)
    select_extract(&s);
  else if (insn->op == IR_NAN_BOX)
    select_box(&s);
  else if (insn->op == IR_NAN_UNBOX)
    select_unbox(&s);
  else if (insn->op == IR_SHUFFLE)
    select_shuffle(g, ref);
  else if (insn->op >= IR_SHL && insn->op <= IR_SAR)
    return select_shift(&s);
  else
    return select_move(&s);
  return true;
}
