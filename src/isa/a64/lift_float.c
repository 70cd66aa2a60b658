// Lifts floating point, scalar and vector alike.

#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

static IrType float_type(A64Shape shape) {
  return float_element_type(shape) + (a64_is_vector(shape) ? IR_F16X8 - IR_F16 : 0);
}

// A 64-bit vector is doubled, so that the spare lanes raise only what the real ones do.
static IrRef read_float(Lifter *l, unsigned position) {
  const A64Operand *operand = &l->operands[position];
  IrRef value = a64_read_vector(l, position);
  bool is_short = operand->type == A64_OPERAND_SIMD && a64_is_vector(operand->shape) &&
                  a64_shape_bytes(operand->shape) == 8;
  return is_short ? a64_pick(l, value, value, 3, 1, 0, 0) : value;
}

static IrRef operate(Lifter *l, IrOp op, unsigned aux, IrRef a, IrRef b) {
  return ir_op(l->ir, op, float_type(l->shape), aux, a, b, 0);
}

static IrRef call(Lifter *l, IrHelper *helper, IrRef a, IrRef b) {
  IrType type = float_type(l->shape);
  return ir_helper(l->ir, IR_FLOAT_HELPER, type, helper, type, a, b, 0);
}

static IrRef one_source(Lifter *l, IrRef a) {
  switch (l->op) {
    case A64_OP_FABS:
      return ir_float_abs(l->ir, float_type(l->shape), a);
    case A64_OP_FNEG:
      return ir_float_negate(l->ir, float_type(l->shape), a);
    case A64_OP_FSQRT:
      return operate(l, IR_FSQRT, ROUND_DYNAMIC, a, 0);
    case A64_OP_FRECPE:
      return call(l, a64_reciprocal_estimate, a, 0);
    case A64_OP_FRSQRTE:
      return call(l, a64_root_estimate, a, 0);
    case A64_OP_FRECPX:
      return call(l, a64_reciprocal_exponent, a, 0);
    case A64_OP_URECPE:
    case A64_OP_URSQRTE:
      return ir_helper(l->ir, IR_HELPER, IR_I32X4, a64_unsigned_estimate, l->op == A64_OP_URSQRTE,
                       a, 0, 0);
    case A64_OP_FRINTN:
      return operate(l, IR_FROUND, ROUND_NEAREST_EVEN, a, 0);
    case A64_OP_FRINTA:
      return operate(l, IR_FROUND, ROUND_NEAREST_AWAY, a, 0);
    case A64_OP_FRINTP:
      return operate(l, IR_FROUND, ROUND_UP, a, 0);
    case A64_OP_FRINTM:
      return operate(l, IR_FROUND, ROUND_DOWN, a, 0);
    case A64_OP_FRINTZ:
      return operate(l, IR_FROUND, ROUND_TO_ZERO, a, 0);
    case A64_OP_FRINTX:
      return operate(l, IR_FROUND, ROUND_DYNAMIC | IR_ROUND_EXACT, a, 0);
    default:
      return operate(l, IR_FROUND, ROUND_DYNAMIC, a, 0);
  }
}

// The negations come first, so they also flip the sign of a NaN that passes through.
static IrRef fused(Lifter *l, IrRef a, IrRef b) {
  IrType type = float_type(l->shape);
  IrRef addend = read_float(l, l->operand_count == 4 ? 3 : 0);
  if (l->op == A64_OP_FMLS || l->op == A64_OP_FMSUB || l->op == A64_OP_FNMADD)
    a = ir_float_negate(l->ir, type, a);
  if (l->op == A64_OP_FNMADD || l->op == A64_OP_FNMSUB)
    addend = ir_float_negate(l->ir, type, addend);
  return ir_op(l->ir, IR_FMA, type, ROUND_DYNAMIC, a, b, addend);
}

static IrRef two_sources(Lifter *l, IrRef a, IrRef b) {
  switch (l->op) {
    case A64_OP_FADD:
      return operate(l, IR_FADD, ROUND_DYNAMIC, a, b);
    case A64_OP_FSUB:
      return operate(l, IR_FSUB, ROUND_DYNAMIC, a, b);
    case A64_OP_FMUL:
      return operate(l, IR_FMUL, ROUND_DYNAMIC, a, b);
    case A64_OP_FDIV:
      return operate(l, IR_FDIV, ROUND_DYNAMIC, a, b);
    case A64_OP_FNMUL:
      return ir_float_negate(l->ir, float_type(l->shape), operate(l, IR_FMUL, ROUND_DYNAMIC, a, b));
    case A64_OP_FABD:
      return ir_float_abs(l->ir, float_type(l->shape), operate(l, IR_FSUB, ROUND_DYNAMIC, a, b));
    case A64_OP_FMIN:
      return operate(l, IR_FMIN, IR_NAN_WINS, a, b);
    case A64_OP_FMAX:
      return operate(l, IR_FMAX, IR_NAN_WINS, a, b);
    case A64_OP_FMINNM:
      return operate(l, IR_FMIN, IR_QUIET_NAN_LOSES, a, b);
    case A64_OP_FMAXNM:
      return operate(l, IR_FMAX, IR_QUIET_NAN_LOSES, a, b);
    case A64_OP_FMULX:
      return call(l, a64_multiply_extended, a, b);
    case A64_OP_FRECPS:
      return call(l, a64_reciprocal_step, a, b);
    case A64_OP_FRSQRTS:
      return call(l, a64_root_step, a, b);
    default:
      return fused(l, a, b);
  }
}

// FMLAL and FMLSL, which with a 2 take the upper half of their sources' lanes.
static IrRef add_half_products(Lifter *l) {
  unsigned count = a64_lane_count(l->shape);
  unsigned first = l->op == A64_OP_FMLAL2 || l->op == A64_OP_FMLSL2 ? count : 0;
  IrRef sources[2];
  for (unsigned i = 0; i < COUNT_OF(sources); i++) {
    IrRef halves = a64_read_vector(l, i + 1);
    sources[i] = a64_pick(l, halves, halves, 1, count, first, 1);
  }
  if (l->op == A64_OP_FMLSL || l->op == A64_OP_FMLSL2)
    sources[0] = ir_float_negate(l->ir, IR_F16X8, sources[0]);
  return ir_helper(l->ir, IR_FLOAT_HELPER, IR_F32X4, a64_add_half_products, 0, sources[0],
                   sources[1], read_float(l, 0));
}

void a64_lift_float_arithmetic(Lifter *l) {
  if (element_bits(l->operands[1].shape) < element_bits(l->shape)) {
    a64_write_vector(l, add_half_products(l));
    return;
  }
  IrRef a = read_float(l, 1);
  a64_write_vector(l,
                   l->operand_count == 2 ? one_source(l, a) : two_sources(l, a, read_float(l, 2)));
}

static IrRef pairwise(Lifter *l, IrType type) {
  switch (l->op) {
    case A64_OP_FADDP:
      return a64_combine_pairs(l, IR_FADD, type, ROUND_DYNAMIC);
    case A64_OP_FMINP:
    case A64_OP_FMINV:
      return a64_combine_pairs(l, IR_FMIN, type, IR_NAN_WINS);
    case A64_OP_FMAXP:
    case A64_OP_FMAXV:
      return a64_combine_pairs(l, IR_FMAX, type, IR_NAN_WINS);
    case A64_OP_FMINNMP:
    case A64_OP_FMINNMV:
      return a64_combine_pairs(l, IR_FMIN, type, IR_QUIET_NAN_LOSES);
    default:
      return a64_combine_pairs(l, IR_FMAX, type, IR_QUIET_NAN_LOSES);
  }
}

void a64_lift_float_pairwise(Lifter *l) {
  a64_write_vector(l, pairwise(l, float_type(l->operands[1].shape)));
}

static IrRef scalar_bits(Lifter *l, A64Shape shape, IrRef a) {
  return ir_op(l->ir, IR_EXTRACT, float_element_type(shape), 0, a, 0, 0);
}

typedef struct {
  FlagsKind kind;
  IrRef a, b;
} Flags;

// Raises the comparison's exceptions, and gives what the flags are to be made from.
static Flags compare_for_flags(Lifter *l, IrRef a, IrRef b) {
  unsigned how = l->op == A64_OP_FCMPE || l->op == A64_OP_FCCMPE ? IR_FLOAT_SIGNALING : 0;
  // The kinds of flags know neither halves nor flushing.
  if (l->shape == A64_SHAPE_H || l->float_modes & FLOAT_FLUSH) {
    IrRef nzcv = ir_helper(l->ir, IR_FLOAT_HELPER, IR_I64, a64_compare_floats,
                           element_bits(l->shape) << 8 | how, a, b, 0);
    return (Flags){FLAGS_BITS, nzcv, ir_const(l->ir, 0)};
  }
  operate(l, IR_FCOMPARE, IR_FLOAT_UNORDERED | how, a, b);
  a = scalar_bits(l, l->shape, a);
  return (Flags){l->shape == A64_SHAPE_S ? FLAGS_FLOAT32 : FLAGS_FLOAT64, a,
                 scalar_bits(l, l->shape, b)};
}

// When the condition fails it compares zeros, which raises nothing.
static void lift_conditional_compare(Lifter *l) {
  IrType type = float_type(l->shape);
  IrRef holds = a64_read_condition(l, 3);
  IrRef zero = ir_lane_const(l->ir, type, 0);
  IrRef a = ir_select(l->ir, type, holds, get_vector(l, 0), zero);
  Flags flags = compare_for_flags(l, a, ir_select(l->ir, type, holds, get_vector(l, 1), zero));
  ir_set_flags_if(l->ir, holds, flags.kind, flags.a, flags.b, (unsigned)l->operands[2].value);
}

static unsigned outcomes(A64Op op) {
  switch (op) {
    case A64_OP_FCMEQ:
      return IR_FLOAT_EQUAL;
    case A64_OP_FCMLT:
      return IR_FLOAT_SIGNALING | IR_FLOAT_LESS;
    case A64_OP_FCMLE:
      return IR_FLOAT_SIGNALING | IR_FLOAT_LESS | IR_FLOAT_EQUAL;
    case A64_OP_FCMGT:
    case A64_OP_FACGT:
      return IR_FLOAT_SIGNALING | IR_FLOAT_GREATER;
    default:
      return IR_FLOAT_SIGNALING | IR_FLOAT_GREATER | IR_FLOAT_EQUAL;
  }
}

static IrRef compare_to_mask(Lifter *l) {
  IrType type = float_type(l->shape);
  IrRef a = read_float(l, 1);
  IrRef b = read_float(l, 2);
  if (l->op == A64_OP_FACGE || l->op == A64_OP_FACGT) {
    a = ir_float_abs(l->ir, type, a);
    b = ir_float_abs(l->ir, type, b);
  }
  IrRef holds = operate(l, IR_FCOMPARE, outcomes(l->op), a, b);
  if (a64_is_vector(l->shape))
    return holds;
  return ir_unary(l->ir, IR_FROM_GENERAL, type, ir_negate(l->ir, IR_I64, holds));
}

void a64_lift_float_compare(Lifter *l) {
  if (l->op == A64_OP_FCMP || l->op == A64_OP_FCMPE) {
    IrRef a = get_vector(l, 0);
    Flags flags = compare_for_flags(l, a, read_float(l, 1));
    ir_set_flags(l->ir, flags.kind, flags.a, flags.b);
  } else if (l->op == A64_OP_FCCMP || l->op == A64_OP_FCCMPE) {
    lift_conditional_compare(l);
  } else if (l->op == A64_OP_FCSEL) {
    IrRef holds = a64_read_condition(l, 3);
    IrRef yes = get_vector(l, 1);
    a64_write_vector(l, ir_select(l->ir, float_type(l->shape), holds, yes, get_vector(l, 2)));
  } else {
    a64_write_vector(l, compare_to_mask(l));
  }
}

// One integer of 32 or 64 bits is converted as a general value, even from or to a vector register.
static IrType integer_type(A64Shape shape) {
  return a64_is_vector(shape) || shape == A64_SHAPE_H ? lanes_type(shape) : general_type(shape);
}

static IrRef convert_fixed(Lifter *l, IrType type, IrRef a, bool to_float, unsigned sign) {
  A64Shape integer = l->operands[to_float].shape;
  unsigned how = float_type(l->operands[!to_float].shape) | (sign ? FIXED_IS_SIGNED : 0) |
                 (to_float ? FIXED_TO_FLOAT : 0) | element_bits(integer) << FIXED_BITS_SHIFT;
  return ir_helper(l->ir, IR_FLOAT_HELPER, type, a64_convert_fixed, how, a,
                   ir_const(l->ir, l->operands[2].value), 0);
}

// In each lane of singles or doubles, which have the range to scale fixed-point numbers exactly.
static IrRef power_of_two(Lifter *l, IrType type, int64_t exponent) {
  uint64_t bits = ir_types[type].lane_bits == 32 ? (127 + exponent) << 23 : (1023 + exponent) << 52;
  return ir_lane_const(l->ir, type, bits);
}

// Lanes too large for any integer stay as they are, or they might overflow.
static IrRef scale_up(Lifter *l, IrType type, IrRef a) {
  IrRef magnitude = ir_float_abs(l->ir, type, a);
  IrRef fits = ir_op(l->ir, IR_FCOMPARE, type, IR_FLOAT_SILENT | IR_FLOAT_LESS, magnitude,
                     power_of_two(l, type, 64), 0);
  IrRef one = power_of_two(l, type, 0);
  IrRef scale = power_of_two(l, type, l->operands[2].value);
  scale = ir_is_scalar_float(type) ? ir_select(l->ir, type, fits, scale, one)
                                   : a64_blend(l, fits, scale, one);
  return ir_op(l->ir, IR_FMUL, type, ROUND_DYNAMIC, a, scale, 0);
}

// Few hosts convert between doubles and integers in lanes, so those go one by one.
static IrRef convert(Lifter *l, IrOp op, IrType to, IrType from, unsigned how, IrRef a) {
  if (to != IR_F64X2 && to != IR_I64X2)
    return ir_convert(l->ir, op, to, from, how, a);
  IrRef lanes[2];
  for (unsigned i = 0; i < COUNT_OF(lanes); i++)
    lanes[i] = op == IR_TO_INTEGER
                   ? ir_convert(l->ir, op, IR_I64, IR_F64, how, a64_pick(l, a, a, 3, 1, i, 0))
                   : ir_convert(l->ir, op, IR_F64, IR_I64, how,
                                ir_op(l->ir, IR_EXTRACT, from, i, a, 0, 0));
  return op == IR_TO_INTEGER ? ir_binary(l->ir, IR_PAIR, to, lanes[0], lanes[1])
                             : a64_pick(l, lanes[0], lanes[1], 3, 2, 0, 2);
}

static IrRef from_integer(Lifter *l) {
  const A64Operand *from = &l->operands[1];
  IrType type = float_type(l->shape);
  IrType source = integer_type(from->shape);
  unsigned sign = l->op == A64_OP_SCVTF ? IR_SIGNED : 0;
  IrRef a = from->type == A64_OPERAND_GENERAL ? a64_get_general(l, from->reg) : read_float(l, 1);
  if (from->type != A64_OPERAND_GENERAL && ir_is_general(source))
    a = scalar_bits(l, from->shape, a);
  if (l->operand_count == 3 && element_bits(l->shape) == 16)
    return convert_fixed(l, type, a, true, sign);
  IrRef result = convert(l, IR_FROM_INTEGER, type, source, ROUND_DYNAMIC | sign, a);
  if (l->operand_count == 2)
    return result;
  return operate(l, IR_FMUL, ROUND_DYNAMIC, result, power_of_two(l, type, -l->operands[2].value));
}

static Rounding integer_rounding(A64Op op) {
  return op == A64_OP_FCVTNS || op == A64_OP_FCVTNU   ? ROUND_NEAREST_EVEN
         : op == A64_OP_FCVTAS || op == A64_OP_FCVTAU ? ROUND_NEAREST_AWAY
         : op == A64_OP_FCVTPS || op == A64_OP_FCVTPU ? ROUND_UP
         : op == A64_OP_FCVTMS || op == A64_OP_FCVTMU ? ROUND_DOWN
                                                      : ROUND_TO_ZERO;
}

static IrRef to_integer(Lifter *l, IrType type) {
  // With a general register for the result, the U bit is elsewhere.
  unsigned sign = !a64_is_general(l->shape) ? simd_sign(l) : word_bit(l, 16) ? 0 : IR_SIGNED;
  IrType source = float_type(l->operands[1].shape);
  IrRef a = read_float(l, 1);
  if (l->operand_count == 3 && ir_types[source].lane_bits == 16)
    return convert_fixed(l, type, a, false, sign);
  if (l->operand_count == 3)
    a = scale_up(l, source, a);
  return convert(l, IR_TO_INTEGER, type, source, integer_rounding(l->op) | sign, a);
}

static void lift_to_integer(Lifter *l) {
  IrType type = integer_type(l->shape);
  IrRef result = to_integer(l, type);
  if (a64_is_general(l->shape))
    a64_write_general(l, 0, result);
  else if (ir_is_general(type))
    a64_write_vector(l, ir_unary(l->ir, IR_FROM_GENERAL, float_type(l->shape), result));
  else
    a64_write_vector(l, result);
}

static IrRef change_precision(Lifter *l, Rounding rounding, IrRef a) {
  return ir_convert(l->ir, IR_FCONVERT, float_type(l->shape), float_type(l->operands[1].shape),
                    rounding, a);
}

void a64_lift_float_convert(Lifter *l) {
  switch (l->op) {
    case A64_OP_FCVT:
    case A64_OP_FCVTL:
      a64_write_vector(l, change_precision(l, ROUND_DYNAMIC, a64_read_narrow(l, 1)));
      break;
    case A64_OP_FCVTN:
      a64_write_narrow(l, change_precision(l, ROUND_DYNAMIC, get_vector(l, 1)));
      break;
    case A64_OP_FCVTXN:
      a64_write_narrow(l, change_precision(l, ROUND_TO_ODD, get_vector(l, 1)));
      break;
    case A64_OP_SCVTF:
    case A64_OP_UCVTF:
      a64_write_vector(l, from_integer(l));
      break;
    default:
      lift_to_integer(l);
  }
}
