#include "ir/flags.h"

#include "ir/fold.h"

enum { FLAG_V = 1, FLAG_C = 2, FLAG_Z = 4, FLAG_N = 8 };

// What a float comparison leaves, by the bit number of its IrFloatCompare outcome.
static unsigned float_outcome_flags(FlagsKind kind, unsigned outcome) {
  static const uint8_t flags[] = {FLAG_N, FLAG_Z | FLAG_C, FLAG_C, FLAG_C | FLAG_V};
  return kind == FLAGS_ORDERED64 && outcome == 3 ? 0 : flags[outcome];
}

static bool is_wide(FlagsKind kind) {
  return kind == FLAGS_SUB64 || kind == FLAGS_ADD64 || kind >= FLAGS_FLOAT64;
}

// On the bits, so that the host's own float flags stay as they are.
static unsigned float_nzcv(FlagsKind kind, uint64_t a, uint64_t b) {
  uint64_t infinity = is_wide(kind) ? 0x7ff0000000000000 : 0x7f80000000000000;
  int64_t first = (int64_t)(a & INT64_MAX);
  int64_t second = (int64_t)(b & INT64_MAX);
  if ((uint64_t)first > infinity || (uint64_t)second > infinity)
    return float_outcome_flags(kind, 3);
  first = a >> 63 ? -first : first;
  second = b >> 63 ? -second : second;
  return float_outcome_flags(kind, (first >= second) + (first > second));
}

unsigned flags_nzcv(FlagsKind kind, uint64_t a, uint64_t b) {
  if (kind == FLAGS_BITS)
    return a & 15;
  if (!is_wide(kind)) {  // At the top of the word, both widths carry and overflow alike.
    a <<= 32;
    b <<= 32;
  }
  if (kind >= FLAGS_FLOAT32)
    return float_nzcv(kind, a, b);
  bool subtracts = kind <= FLAGS_SUB64;
  uint64_t result = subtracts ? a - b : a + b;
  bool carry = subtracts ? a >= b : result < a;
  uint64_t overflow = (subtracts ? a ^ b : ~(a ^ b)) & (a ^ result);
  return (unsigned)(result >> 63) * FLAG_N | (result == 0) * FLAG_Z | carry * FLAG_C |
         (unsigned)(overflow >> 63);
}

// Bit i says whether the condition holds when the flags are i.
static unsigned truth_table(IrCondition condition) {
  enum { V = 0xaaaa, C = 0xcccc, Z = 0xf0f0, N = 0xff00, ALL = 0xffff, GE = ALL ^ N ^ V };
  static const uint16_t even_conditions[] = {Z, C, N, V, C & ~Z, GE, GE & ~Z, ALL};
  return even_conditions[condition / 2] ^ (condition % 2 ? ALL : 0);
}

bool flags_condition_holds(IrCondition condition, unsigned nzcv) {
  return truth_table(condition) >> nzcv & 1;
}

static IrRef compare_with_zero(IrBuilder *ir, IrType type, IrCompare compare, IrRef value) {
  return ir_compare(ir, type, compare, value, ir_const(ir, 0));
}

static IrRef after_subtraction(IrBuilder *ir, IrCondition condition, IrType type, IrRef a,
                               IrRef b) {
  static const uint8_t even_compares[] = {IR_EQ, IR_ABOVE_EQ, 0, 0, IR_ABOVE, IR_GE, IR_GT};
  if (condition / 2 == IR_IF_VS / 2)
    return 0;
  if (condition / 2 == IR_IF_MI / 2)
    return compare_with_zero(ir, type, IR_LT ^ (condition & 1), ir_binary(ir, IR_SUB, type, a, b));
  return ir_compare(ir, type, even_compares[condition / 2] ^ (condition & 1), a, b);
}

static IrRef after_addition(IrBuilder *ir, IrCondition condition, IrType type, IrRef a, IrRef b) {
  unsigned opposite = condition & 1;
  bool by_const = ir_is_const(ir, b);
  uint64_t addend = ir_at(ir, b)->imm;
  // Adding c sets the flags as subtracting -c does, unless c is 0 or the least integer.
  if (by_const && (addend & low_mask(ir_types[type].lane_bits - 1U)) != 0)
    return after_subtraction(ir, condition, type, a, ir_const(ir, -addend));
  if (by_const && addend == 0 && condition >= IR_IF_GE)
    return after_subtraction(ir, condition, type, a, b);
  IrRef sum = ir_binary(ir, IR_ADD, type, a, b);
  switch (condition ^ opposite) {
    case IR_IF_EQ:
      return compare_with_zero(ir, type, IR_EQ ^ opposite, sum);
    case IR_IF_MI:
      return compare_with_zero(ir, type, IR_LT ^ opposite, sum);
    case IR_IF_CS:
      return ir_compare(ir, type, IR_BELOW ^ opposite, sum, a);
    default:
      return 0;
  }
}

static IrRef after_float_compare(IrBuilder *ir, IrCondition condition, FlagsKind kind, IrRef a,
                                 IrRef b) {
  IrType type = is_wide(kind) ? IR_F64 : IR_F32;
  unsigned outcomes = IR_FLOAT_SILENT;
  for (unsigned i = 0; i < 4; i++)
    outcomes |= (unsigned)flags_condition_holds(condition, float_outcome_flags(kind, i)) << i;
  a = ir_unary(ir, IR_FROM_GENERAL, type, a);
  b = ir_unary(ir, IR_FROM_GENERAL, type, b);
  return ir_op(ir, IR_FCOMPARE, type, outcomes, a, b, 0);
}

// The value of a variable that ir_set_flags_if() chose, on one side of its choice.
static IrRef arm_of(IrBuilder *ir, IrRef value, IrRef holds, bool side) {
  const IrInsn *insn = ir_at(ir, value);
  if (value == holds && ir_bits(ir, holds).width <= 1)
    return ir_const(ir, side);
  if (insn->op != IR_SELECT || insn->a != holds || insn->type != IR_I64)
    return value;
  return side ? insn->b : insn->c;
}

static IrRef after_choice(IrBuilder *ir, const IrInsn *insn, IrRef holds) {
  IrRef sides[2];
  for (int side = 0; side < 2; side++)
    sides[side] = ir_op(ir, insn->op, insn->type, insn->aux, arm_of(ir, insn->a, holds, side),
                        arm_of(ir, insn->b, holds, side), insn->c);
  if (insn->op != IR_CONDITION || !ir_is_const(ir, sides[0]) || ir_bits(ir, holds).width > 1)
    return ir_select(ir, IR_I64, holds, sides[1], sides[0]);
  if (ir_at(ir, sides[0])->imm == 0)
    return ir_binary(ir, IR_AND, IR_I64, holds, sides[1]);
  return ir_binary(ir, IR_OR, IR_I64, ir_binary_const(ir, IR_XOR, IR_I64, holds, 1), sides[1]);
}

IrRef fold_condition(IrBuilder *ir, const IrInsn *insn) {
  const IrInsn *source = ir_at(ir, insn->a);
  if (source->op == IR_SELECT && source->type == IR_I64)
    return after_choice(ir, insn, source->a);
  // A choice between kinds 1 and 0 has been folded to its own condition.
  if (source->op != IR_CONST)
    return ir_bits(ir, insn->a).width <= 1 ? after_choice(ir, insn, insn->a) : 0;
  FlagsKind kind = (FlagsKind)source->imm;
  IrCondition condition = insn->aux;
  if (kind == FLAGS_BITS) {
    IrRef nzcv = ir_extend(ir, insn->b, 4, false);
    if (insn->op == IR_NZCV)
      return nzcv;
    IrRef table = ir_const(ir, truth_table(condition));
    return ir_extend(ir, ir_binary(ir, IR_SHR, IR_I32, table, nzcv), 1, false);
  }
  if (insn->op == IR_NZCV)
    return 0;
  if (kind >= FLAGS_FLOAT32)
    return after_float_compare(ir, condition, kind, insn->b, insn->c);
  IrType type = is_wide(kind) ? IR_I64 : IR_I32;
  if (kind <= FLAGS_SUB64)
    return after_subtraction(ir, condition, type, insn->b, insn->c);
  return after_addition(ir, condition, type, insn->b, insn->c);
}

// The 32-bit kinds ignore the upper half, so an operand can stay the register that it came from.
static IrRef flags_operand(const IrBuilder *ir, FlagsKind kind, IrRef value) {
  return is_wide(kind) || ir->failed ? value : fold_low_bits(ir, value, 32);
}

void ir_set_flags(IrBuilder *ir, FlagsKind kind, IrRef a, IrRef b) {
  ir_set(ir, IR_VAR_FLAGS_KIND, ir_const(ir, kind));
  ir_set(ir, IR_VAR_FLAGS_A, flags_operand(ir, kind, a));
  if (kind != FLAGS_BITS)
    ir_set(ir, IR_VAR_FLAGS_B, flags_operand(ir, kind, b));
}

void ir_set_flags_if(IrBuilder *ir, IrRef holds, FlagsKind kind, IrRef a, IrRef b, unsigned nzcv) {
  IrRef kind_if_so = ir_const(ir, kind);
  ir_set(ir, IR_VAR_FLAGS_KIND, ir_select(ir, IR_I64, holds, kind_if_so, ir_const(ir, FLAGS_BITS)));
  ir_set(ir, IR_VAR_FLAGS_A,
         ir_select(ir, IR_I64, holds, flags_operand(ir, kind, a), ir_const(ir, nzcv)));
  if (kind != FLAGS_BITS)
    ir_set(ir, IR_VAR_FLAGS_B, flags_operand(ir, kind, b));
}

static IrRef read_flags(IrBuilder *ir, IrOp op, unsigned aux) {
  IrRef kind = ir_get(ir, IR_VAR_FLAGS_KIND);
  IrRef a = ir_get(ir, IR_VAR_FLAGS_A);
  return ir_op(ir, op, IR_I64, aux, kind, a, ir_get(ir, IR_VAR_FLAGS_B));
}

IrRef ir_condition(IrBuilder *ir, IrCondition condition) {
  if (condition >= IR_IF_ALWAYS)
    return ir_const(ir, condition == IR_IF_ALWAYS);
  return read_flags(ir, IR_CONDITION, condition);
}

IrRef ir_nzcv(IrBuilder *ir) {
  return read_flags(ir, IR_NZCV, 0);
}

IrRef ir_add_with_carry(IrBuilder *ir, IrType type, IrRef a, IrRef b, bool sets_flags) {
  IrRef partial = ir_binary(ir, IR_ADD, type, a, b);
  IrRef sum = ir_binary(ir, IR_ADD, type, partial, ir_condition(ir, IR_IF_CS));
  if (!sets_flags)
    return sum;
  IrRef first_carry = ir_compare(ir, type, IR_BELOW, partial, a);
  IrRef from_a = ir_binary(ir, IR_XOR, type, a, sum);
  IrRef from_b = ir_binary(ir, IR_XOR, type, b, sum);
  IrRef flags[4];
  flags[0] = compare_with_zero(ir, type, IR_LT, sum);
  flags[1] = compare_with_zero(ir, type, IR_EQ, sum);
  flags[2] =
      ir_binary(ir, IR_OR, IR_I64, first_carry, ir_compare(ir, type, IR_BELOW, sum, partial));
  flags[3] = compare_with_zero(ir, type, IR_LT, ir_binary(ir, IR_AND, type, from_a, from_b));
  IrRef nzcv = flags[0];
  for (size_t i = 1; i < COUNT_OF(flags); i++)
    nzcv = ir_binary(ir, IR_ADD, IR_I64, flags[i], ir_binary_const(ir, IR_SHL, IR_I64, nzcv, 1));
  ir_set_flags(ir, FLAGS_BITS, nzcv, 0);
  return sum;
}
