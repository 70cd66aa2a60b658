// Floats, while the guest rounds to nearest and keeps subnormals, as the host does.
//
// The host then gives the same results and flags, bar three cases that take the rare path: a NaN
// result, whose bits differ; a conversion out of range; and, for a guest that looks for underflow
// before rounding, a result that has just reached the least normal number.

#include "jit/x64/select.h"

enum {
  V_COMPARE_QUIETLY = MAP_0F | 0x2e,
  V_COMPARE_SIGNALING = MAP_0F | 0x2f,
  V_COMPARE_LANES = MAP_0F | 0xc2,
  V_ROUND = SSE3A | 0x08,
  ROUND_WITHOUT_INEXACT = 8,
};

typedef struct {
  Generator *g;
  Code *code;
  IrRef ref;
  const IrInsn *insn;
} Selection;

static bool is_double(IrType type) {
  return ir_types[type].lane_bits == 64;
}

static bool is_host_float(IrType type) {
  return ir_types[type].is_float && ir_types[type].lane_bits >= 32;
}

// The prefix that picks among ps, pd, ss and sd.
static unsigned form_of(IrType type) {
  if (ir_is_scalar_float(type))
    return is_double(type) ? PREFIX_F2 : PREFIX_F3;
  return is_double(type) ? PREFIX_66 : 0;
}

static unsigned compare_form(IrType type) {
  return is_double(type) ? PREFIX_66 : 0;
}

// The predicate of VCMP that holds for a set of outcomes.
static int predicate_of(unsigned compare) {
  static const uint8_t quiet[] = {0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07,
                                  0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15, 0x0f};
  return quiet[compare & 15] ^ (compare & IR_FLOAT_SIGNALING ? 0x10 : 0);
}

// The condition after comparing a with b that holds for a set of outcomes, or -1.
static int condition_of(unsigned outcomes) {
  enum { L = IR_FLOAT_LESS, E = IR_FLOAT_EQUAL, G = IR_FLOAT_GREATER, U = IR_FLOAT_UNORDERED };
  bool is_opposite = outcomes & U;
  switch (is_opposite ? outcomes ^ 15 : outcomes) {
    case G:
      return IF_ABOVE ^ is_opposite;
    case G | E:
      return IF_ABOVE_EQ ^ is_opposite;
    case L | G:
      return IF_NE ^ is_opposite;
    case L | E | G:
      return IF_NO_PARITY ^ is_opposite;
    default:
      return -1;
  }
}

Condition emit_float_test(Generator *g, Test test) {
  unsigned outcomes = test.aux & 15;
  unsigned mirrored = (outcomes & 10) | (outcomes & 1) << 2 | (outcomes & 4) >> 2;
  bool swaps = condition_of(outcomes) < 0 && condition_of(mirrored) >= 0;
  int condition = condition_of(swaps ? mirrored : outcomes);
  Reg a = use_register(g, swaps ? test.b : test.a);
  Rm b = use_rm(g, swaps ? test.a : test.b);
  if (condition >= 0) {
    unsigned opcode = test.aux & IR_FLOAT_SIGNALING ? V_COMPARE_SIGNALING : V_COMPARE_QUIETLY;
    x64_vex(&g->code, compare_form(test.type) | opcode, a, NO_REG, b);
    return (Condition)condition;
  }
  x64_vex_imm(&g->code, form_of(test.type) | V_COMPARE_LANES, VECTOR_SCRATCH, a, b,
              predicate_of(test.aux));
  x64_vex(&g->code, V_TO_GENERAL, VECTOR_SCRATCH, NO_REG, rm_register(SCRATCH));
  x64(&g->code, X_TEST, SCRATCH, rm_register(SCRATCH));
  return IF_NE;
}

static void select_compare(const Selection *s) {
  const IrInsn *insn = s->insn;
  if (ir_is_scalar_float(insn->type)) {
    bool is_wanted = has_uses(s->g, s->ref);
    unsigned compare = is_wanted ? insn->aux : (insn->aux & ~15U) | IR_FLOAT_GREATER;
    Condition condition =
        emit_float_test(s->g, (Test){IR_FCOMPARE, insn->type, compare, insn->a, insn->b});
    if (is_wanted)
      set_from_condition(s->g, s->ref, condition, 0);
    return;
  }
  Reg a = use_register(s->g, insn->a);
  Rm b = use_rm(s->g, insn->b);
  x64_vex_imm(s->code, form_of(insn->type) | V_COMPARE_LANES, define(s->g, s->ref, insn->a), a, b,
              predicate_of(insn->aux));
}

// Jumps if any lane of the two compares as one of the outcomes, which include "unordered".
static void jump_if_any(const Selection *s, IrType type, Reg a, Rm b, bool or_equal, Label label) {
  if (ir_is_scalar_float(type)) {
    x64_vex(s->code, compare_form(type) | V_COMPARE_QUIETLY, a, NO_REG, b);
    x64_jump_if(s->code, or_equal ? IF_EQ : IF_PARITY, label);
    return;
  }
  x64_vex_imm(s->code, form_of(type) | V_COMPARE_LANES, VECTOR_SCRATCH, a, b,
              predicate_of(IR_FLOAT_UNORDERED | (or_equal ? IR_FLOAT_EQUAL : 0)));
  x64_vex(s->code, V_TEST, VECTOR_SCRATCH, NO_REG, rm_register(VECTOR_SCRATCH));
  x64_jump_if(s->code, IF_NE, label);
}

// A scalar instruction copies the rest of its result from `upper`, which may not be zero there.
static void clear_above(const Selection *s, Reg result, IrRef upper) {
  unsigned size = ir_type_bytes(s->insn->type);
  if (upper && ir_bits(s->g->ir, upper).width > 8 * size)
    keep_low(s->g, result, result, size);
}

static void check_result(const Selection *s, Reg result, IrRef upper, bool may_round_up_to_normal) {
  IrType type = s->insn->type;
  unsigned bits = ir_types[type].lane_bits;
  if (s->insn->aux & IR_ANY_NAN) {
    clear_above(s, result, upper);
    return;
  }
  RarePath rare = begin_rare_path(s->g, s->ref);
  if (may_round_up_to_normal &&
      s->g->region->machine->cpu.float_env.modes & FLOAT_TINY_BEFORE_ROUNDING) {
    x64_vex(s->code, V_AND, VECTOR_SCRATCH, result, rm_lanes(s->g, bits, low_mask(bits - 1)));
    Rm least_normal = rm_lanes(s->g, bits, (uint64_t)1 << (is_double(type) ? 52 : 23));
    jump_if_any(s, type, VECTOR_SCRATCH, least_normal, true, rare.start);
  } else {
    jump_if_any(s, type, result, rm_register(result), false, rare.start);
  }
  clear_above(s, result, upper);
  end_rare_path(s->g, rare);
}

static void select_arithmetic(const Selection *s, unsigned opcode) {
  const IrInsn *insn = s->insn;
  IrRef first = insn->a;
  IrRef second = insn->op == IR_FSQRT ? insn->a : insn->b;
  bool commutes = insn->op == IR_FADD || insn->op == IR_FMUL;
  if (commutes &&
      (place_of(s->g, first).kind != IN_REGISTER ||
       ir_bits(s->g->ir, first).width > 8 * ir_type_bytes(insn->type)) &&
      place_of(s->g, second).kind == IN_REGISTER) {
    first = insn->b;
    second = insn->a;
  }
  Reg a = use_register(s->g, first);
  Rm b = use_rm(s->g, second);
  Reg result = insn->aux & IR_ANY_NAN ? define(s->g, s->ref, first) : define_fresh(s->g, s->ref);
  bool has_one_source = insn->op == IR_FSQRT && !ir_is_scalar_float(insn->type);
  x64_vex(s->code, form_of(insn->type) | MAP_0F | opcode, result, has_one_source ? NO_REG : a, b);
  check_result(s, result, first, insn->op == IR_FMUL);
}

static void select_fused(const Selection *s) {
  enum { V_MULTIPLY_ADD_TO_FIRST = SSE38 | 0xb8 };
  const IrInsn *insn = s->insn;
  Reg a = use_register(s->g, insn->a);
  Rm b = use_rm(s->g, insn->b);
  Rm c = use_rm(s->g, insn->c);
  bool overwrites_addend = insn->aux & IR_ANY_NAN && c.is_register && !has_uses(s->g, insn->c);
  Reg result = overwrites_addend ? define_in_place(s->g, insn->c) : define_fresh(s->g, s->ref);
  move_vector(s->g, result, c);
  x64_vex(s->code,
          (is_double(insn->type) ? WIDE : 0) |
              (V_MULTIPLY_ADD_TO_FIRST + ir_is_scalar_float(insn->type)),
          result, a, b);
  check_result(s, result, insn->c, true);
}

// The host gives its second operand for two zeros, so both orders together settle the sign.
static void select_extreme(const Selection *s) {
  const IrInsn *insn = s->insn;
  unsigned opcode = form_of(insn->type) | MAP_0F | (insn->op == IR_FMIN ? 0x5d : 0x5f);
  Reg a = use_register(s->g, insn->a);
  Reg b = use_register(s->g, insn->b);
  Reg result = define_fresh(s->g, s->ref);
  RarePath rare = begin_rare_path(s->g, s->ref);
  jump_if_any(s, insn->type, a, rm_register(b), false, rare.start);
  x64_vex(s->code, opcode, VECTOR_SCRATCH, a, rm_register(b));
  x64_vex(s->code, opcode, result, b, rm_register(a));
  x64_vex(s->code, insn->op == IR_FMIN ? V_OR : V_AND, result, result, rm_register(VECTOR_SCRATCH));
  if (ir_is_scalar_float(insn->type))
    keep_low(s->g, result, result, ir_type_bytes(insn->type));
  end_rare_path(s->g, rare);
}

// The host's number for a rounding that it has, or -1.
static int host_rounding(unsigned aux) {
  static const int8_t modes[] = {
      [ROUND_NEAREST_EVEN] = 0,  [ROUND_TO_ZERO] = 3, [ROUND_DOWN] = 1,        [ROUND_UP] = 2,
      [ROUND_NEAREST_AWAY] = -1, [ROUND_TO_ODD] = -1, [ROUND_TO_ODD + 1] = -1, [ROUND_DYNAMIC] = 0};
  return modes[aux & IR_ROUNDING_MASK];
}

static void emit_round(Code *code, IrType type, Reg result, Reg a, int mode) {
  bool is_scalar = ir_is_scalar_float(type);
  x64_vex_imm(code, V_ROUND + 2 * is_scalar + is_double(type), result, is_scalar ? a : NO_REG,
              rm_register(a), mode);
}

static void select_round(const Selection *s) {
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define_fresh(s->g, s->ref);
  emit_round(
      s->code, s->insn->type, result, a,
      host_rounding(s->insn->aux) | (s->insn->aux & IR_ROUND_EXACT ? 0 : ROUND_WITHOUT_INEXACT));
  check_result(s, result, s->insn->a, false);
}

static Reg zero_vector(const Selection *s) {
  x64_vex(s->code, V_XOR, VECTOR_SCRATCH, VECTOR_SCRATCH, rm_register(VECTOR_SCRATCH));
  return VECTOR_SCRATCH;
}

static bool select_convert(const Selection *s, IrType from) {
  IrType to = s->insn->type;
  bool is_scalar = ir_is_scalar_float(from);
  if (is_double(from) == is_double(to) || is_scalar != ir_is_scalar_float(to) ||
      (is_double(from) && host_rounding(s->insn->aux) != 0))
    return false;
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define_fresh(s->g, s->ref);
  x64_vex(s->code, form_of(from) | MAP_0F | 0x5a, result, is_scalar ? zero_vector(s) : NO_REG,
          rm_register(a));
  check_result(s, result, 0, is_double(from));
  return true;
}

// Anything of a smaller magnitude than this, in a float's bits, converts without saturating.
static uint64_t safe_magnitude(IrType from, unsigned integer_bits) {
  unsigned fraction_bits = is_double(from) ? 52 : 23;
  uint64_t power = (uint64_t)((is_double(from) ? 1023 : 127) + integer_bits) << fraction_bits;
  return power - (integer_bits < fraction_bits ? (uint64_t)2 << (fraction_bits - integer_bits) : 0);
}

static void select_to_integer(const Selection *s, IrType from) {
  enum { V_TRUNCATE = MAP_0F | 0x2c };
  const IrInsn *insn = s->insn;
  bool is_signed = insn->aux & IR_SIGNED;
  unsigned wide = is_double(from) ? WIDE : 0;
  unsigned integer_bits = insn->type == IR_I64 ? 63 : 32 - is_signed;
  Reg a = use_register(s->g, insn->a);
  Reg result = define_fresh(s->g, s->ref);
  RarePath rare = begin_rare_path(s->g, s->ref);
  x64_vex(s->code, wide | V_TO_GENERAL, a, NO_REG, rm_register(SCRATCH));
  if (is_signed)  // Doubling drops the sign; without it, a negative value looks too large.
    x64_alu(s->code, wide, ALU_ADD, SCRATCH, rm_register(SCRATCH));
  x64_alu(s->code, wide, ALU_CMP, SCRATCH,
          rm_lanes(s->g, 64, safe_magnitude(from, integer_bits) << is_signed));
  x64_jump_if(s->code, IF_ABOVE_EQ, rare.start);
  if ((insn->aux & IR_ROUNDING_MASK) != ROUND_TO_ZERO) {
    emit_round(s->code, from, VECTOR_SCRATCH, a, host_rounding(insn->aux));
    a = VECTOR_SCRATCH;
  }
  x64_vex(s->code, (integer_bits > 31 ? WIDE : 0) | form_of(from) | V_TRUNCATE, result, NO_REG,
          rm_register(a));
  end_rare_path(s->g, rare);
}

static void select_from_integer(const Selection *s, IrType from) {
  enum { V_FROM_INTEGER = MAP_0F | 0x2a };
  bool is_signed = s->insn->aux & IR_SIGNED;
  Reg a = use_register(s->g, s->insn->a);
  Reg result = define_fresh(s->g, s->ref);
  RarePath rare = {0};
  if (!is_signed && from == IR_I64) {
    rare = begin_rare_path(s->g, s->ref);
    x64(s->code, WIDE | X_TEST, a, rm_register(a));
    x64_jump_if(s->code, IF_SIGN, rare.start);
  } else if (!is_signed) {
    x64_move(s->code, 0, SCRATCH, rm_register(a));
    a = SCRATCH;
  }
  x64_vex(s->code, (is_signed ? wide_if(from) : WIDE) | form_of(s->insn->type) | V_FROM_INTEGER,
          result, zero_vector(s), rm_register(a));
  if (rare.start)
    end_rare_path(s->g, rare);
}

// Out of range, the host gives the least integer.
static void select_lane_conversion(const Selection *s) {
  enum { V_CONVERT_LANES = MAP_0F | 0x5b, V_EQUAL_WORDS = SSE | 0x76 };
  bool truncates = s->insn->op == IR_TO_INTEGER;
  Rm a = use_rm(s->g, s->insn->a);
  Reg result = define_fresh(s->g, s->ref);
  x64_vex(s->code, (truncates ? PREFIX_F3 : 0) | V_CONVERT_LANES, result, NO_REG, a);
  if (!truncates)
    return;
  RarePath rare = begin_rare_path(s->g, s->ref);
  x64_vex(s->code, V_EQUAL_WORDS, VECTOR_SCRATCH, result, rm_lanes(s->g, 32, 1U << 31));
  x64_vex(s->code, V_TEST, VECTOR_SCRATCH, NO_REG, rm_register(VECTOR_SCRATCH));
  x64_jump_if(s->code, IF_NE, rare.start);
  end_rare_path(s->g, rare);
}

static bool select_conversion(const Selection *s) {
  const IrInsn *insn = s->insn;
  IrType from = ir_source_type(insn);
  bool to_integer = insn->op == IR_TO_INTEGER;
  IrType integer = to_integer ? insn->type : from;
  IrType real = to_integer ? from : insn->type;
  int rounding = host_rounding(insn->aux);
  if (!is_host_float(real))
    return false;
  if (insn->op == IR_FCONVERT)
    return is_host_float(from) && select_convert(s, from);
  if (integer == IR_I32X4 && real == IR_F32X4 && insn->aux & IR_SIGNED &&
      rounding == (to_integer ? 3 : 0))
    select_lane_conversion(s);
  else if ((integer != IR_I32 && integer != IR_I64) || !ir_is_scalar_float(real) || rounding < 0 ||
           (!to_integer && rounding != 0))
    return false;
  else if (to_integer)
    select_to_integer(s, from);
  else
    select_from_integer(s, from);
  return true;
}

bool select_float(Generator *g, IrRef ref) {
  static const uint8_t arithmetic[] = {0x58, 0x5c, 0x59, 0x5e, 0x51};  // From FADD to FSQRT.
  const IrInsn *insn = insn_at(g, ref);
  Selection s = {g, &g->code, ref, insn};
  if (g->region->has_soft_floats)
    return false;
  if (insn->op >= IR_FCONVERT && insn->op <= IR_FROM_INTEGER)
    return select_conversion(&s);
  if (!is_host_float(insn->type) || (insn->op <= IR_FMA && host_rounding(insn->aux) != 0) ||
      (insn->op == IR_FROUND && host_rounding(insn->aux) < 0))
    return false;
  if (insn->op <= IR_FSQRT)
    select_arithmetic(&s, arithmetic[insn->op - IR_FADD]);
  else if (insn->op == IR_FMA)
    select_fused(&s);
  else if (insn->op == IR_FROUND)
    select_round(&s);
  else if (insn->op == IR_FCOMPARE)
    select_compare(&s);
  else
    select_extreme(&s);
  return true;
}
