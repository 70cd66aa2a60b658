// Lifts Advanced SIMD's integer arithmetic: on lanes of one width, widening, narrowing and across.
//
// A scalar form is its vector form with all but the first lane dropped.

#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

// An operation on lanes like the result's.
static IrRef lanes(Lifter *l, IrOp op, IrRef a, IrRef b) {
  return ir_binary(l->ir, op, lanes_type(l->shape), a, b);
}

static IrRef signed_lanes(Lifter *l, IrOp op, unsigned aux, IrRef a, IrRef b) {
  return ir_op(l->ir, op, lanes_type(l->shape), aux, a, b, 0);
}

static IrRef constant(Lifter *l, uint64_t value) {
  return ir_lane_const(l->ir, lanes_type(l->shape), value);
}

static IrRef invert(Lifter *l, IrRef a) {
  return ir_not(l->ir, lanes_type(l->shape), a);
}

void a64_note_saturation(Lifter *l, IrRef differences, unsigned bytes) {
  IrRef so_far = ir_get(l->ir, A64_VAR_SATURATED);
  differences = a64_keep_low(l, differences, bytes);
  ir_set(l->ir, A64_VAR_SATURATED, ir_binary(l->ir, IR_OR, IR_I64X2, so_far, differences));
}

IrRef a64_saturating(Lifter *l, IrOp op, unsigned sign, IrRef a, IrRef b) {
  IrRef result = signed_lanes(l, op == IR_ADD ? IR_ADD_SAT : IR_SUB_SAT, sign, a, b);
  a64_note_saturation(l, lanes(l, IR_XOR, result, lanes(l, op, a, b)), a64_shape_bytes(l->shape));
  return result;
}

static IrType wide_type(const Lifter *l) {
  return ir_lanes_type(a64_element_log2(l->shape) + 1);
}

IrRef a64_narrow(Lifter *l, IrRef wide, unsigned half) {
  unsigned size_log2 = a64_element_log2(l->shape);
  return a64_pick(l, wide, wide, size_log2, 8 >> size_log2, half, 2);
}

IrRef a64_saturate_narrow(Lifter *l, IrRef wide, unsigned from_sign, unsigned to_sign) {
  IrType type = wide_type(l);
  uint64_t most = low_mask(element_bits(l->shape) - (to_sign != 0));
  IrRef clamped = ir_op(l->ir, IR_MIN, type, from_sign, wide, ir_lane_const(l->ir, type, most), 0);
  if (from_sign) {
    IrRef least = ir_lane_const(l->ir, type, to_sign ? ~most : 0);
    clamped = ir_op(l->ir, IR_MAX, type, IR_SIGNED, clamped, least, 0);
  }
  a64_note_saturation(l, ir_binary(l->ir, IR_XOR, type, clamped, wide),
                      2 * a64_shape_bytes(l->shape));
  return a64_narrow(l, clamped, 0);
}

static IrRef widen(Lifter *l, IrType type, unsigned sign, IrRef a) {
  return ir_op(l->ir, IR_WIDEN, type, sign, a, 0, 0);
}

// SQDMULH and its rounding and accumulating relatives, on the lower half of the lanes.
static IrRef doubled_high_half(Lifter *l, IrRef accumulator, IrRef a, IrRef b) {
  IrType type = wide_type(l);
  unsigned bits = element_bits(l->shape);
  a = widen(l, type, IR_SIGNED, a);
  IrRef product = ir_binary(l->ir, IR_MUL, type, a, widen(l, type, IR_SIGNED, b));
  if (l->op == A64_OP_SQRDMLSH)
    product = ir_negate(l->ir, type, product);
  if (l->op != A64_OP_SQDMULH)
    product = ir_binary_const(l->ir, IR_ADD, type, product, (uint64_t)1 << (bits - 2));
  IrRef high = ir_binary_const(l->ir, IR_SAR, type, product, bits - 1);
  if (l->op == A64_OP_SQRDMLAH || l->op == A64_OP_SQRDMLSH)
    high = ir_binary(l->ir, IR_ADD, type, high, widen(l, type, IR_SIGNED, accumulator));
  return a64_saturate_narrow(l, high, IR_SIGNED, IR_SIGNED);
}

static IrRef doubled_high(Lifter *l, IrRef a, IrRef b) {
  IrRef sources[] = {get_vector(l, 0), a, b};
  IrRef lower = doubled_high_half(l, sources[0], a, b);
  if (a64_shape_bytes(l->shape) < 16)
    return lower;
  for (unsigned i = 0; i < COUNT_OF(sources); i++)
    sources[i] = a64_pick(l, sources[i], sources[i], 3, 1, 1, 0);
  return a64_pick(l, lower, doubled_high_half(l, sources[0], sources[1], sources[2]), 3, 2, 0, 2);
}

// a + b is twice their common bits plus those that differ, so half of it needs no wider lanes.
static IrRef halving(Lifter *l, IrOp op, IrOp common, IrRef a, IrRef b) {
  IrRef half = ir_binary_const(l->ir, simd_sign(l) ? IR_SAR : IR_SHR, lanes_type(l->shape),
                               lanes(l, IR_XOR, a, b), 1);
  if (common == IR_AND_NOT)
    return lanes(l, op, half, lanes(l, IR_AND_NOT, b, a));
  return lanes(l, op, lanes(l, common, a, b), half);
}

static IrRef absolute_difference(Lifter *l, IrType type, IrRef a, IrRef b) {
  IrRef larger = ir_op(l->ir, IR_MAX, type, simd_sign(l), a, b, 0);
  return ir_binary(l->ir, IR_SUB, type, larger, ir_op(l->ir, IR_MIN, type, simd_sign(l), a, b, 0));
}

static IrRef compare(Lifter *l, IrCompare how, IrRef a, IrRef b) {
  return ir_compare(l->ir, lanes_type(l->shape), how, a, b);
}

static IrRef same_binary(Lifter *l, IrRef a, IrRef b) {
  switch (l->op) {
    case A64_OP_ADD:
      return lanes(l, IR_ADD, a, b);
    case A64_OP_SUB:
      return lanes(l, IR_SUB, a, b);
    case A64_OP_MUL:
      return lanes(l, IR_MUL, a, b);
    case A64_OP_MLA:
    case A64_OP_MLS:
      a = lanes(l, IR_MUL, a, b);
      return lanes(l, l->op == A64_OP_MLA ? IR_ADD : IR_SUB, get_vector(l, 0), a);
    case A64_OP_PMUL:
      return ir_helper(l->ir, IR_HELPER, IR_I8X16, a64_polynomial_multiply, 8, a, b, 0);
    case A64_OP_SMAX:
    case A64_OP_UMAX:
      return signed_lanes(l, IR_MAX, simd_sign(l), a, b);
    case A64_OP_SMIN:
    case A64_OP_UMIN:
      return signed_lanes(l, IR_MIN, simd_sign(l), a, b);
    case A64_OP_SABD:
    case A64_OP_UABD:
      return absolute_difference(l, lanes_type(l->shape), a, b);
    case A64_OP_SABA:
    case A64_OP_UABA:
      a = absolute_difference(l, lanes_type(l->shape), a, b);
      return lanes(l, IR_ADD, get_vector(l, 0), a);
    case A64_OP_SHADD:
    case A64_OP_UHADD:
      return halving(l, IR_ADD, IR_AND, a, b);
    case A64_OP_SRHADD:
    case A64_OP_URHADD:
      return halving(l, IR_SUB, IR_OR, a, b);
    case A64_OP_SHSUB:
    case A64_OP_UHSUB:
      return halving(l, IR_SUB, IR_AND_NOT, a, b);
    case A64_OP_SQADD:
    case A64_OP_UQADD:
      return a64_saturating(l, IR_ADD, simd_sign(l), a, b);
    case A64_OP_SQSUB:
    case A64_OP_UQSUB:
      return a64_saturating(l, IR_SUB, simd_sign(l), a, b);
    default:
      return doubled_high(l, a, b);
  }
}

// Logic and comparisons; what is neither is arithmetic.
static IrRef same_two_sources(Lifter *l, IrRef a, IrRef b) {
  switch (l->op) {
    case A64_OP_AND:
      return lanes(l, IR_AND, a, b);
    case A64_OP_BIC:
      return lanes(l, IR_AND_NOT, a, b);
    case A64_OP_ORR:
      return lanes(l, IR_OR, a, b);
    case A64_OP_ORN:
      return lanes(l, IR_OR, a, invert(l, b));
    case A64_OP_EOR:
      return lanes(l, IR_XOR, a, b);
    case A64_OP_BSL:
      return a64_blend(l, get_vector(l, 0), a, b);
    case A64_OP_BIT:
      return a64_blend(l, b, a, get_vector(l, 0));
    case A64_OP_BIF:
      return a64_blend(l, b, get_vector(l, 0), a);
    case A64_OP_CMEQ:
      return compare(l, IR_EQ, a, b);
    case A64_OP_CMGT:
      return compare(l, IR_GT, a, b);
    case A64_OP_CMGE:
      return compare(l, IR_GE, a, b);
    case A64_OP_CMLT:
      return compare(l, IR_LT, a, b);
    case A64_OP_CMLE:
      return compare(l, IR_LE, a, b);
    case A64_OP_CMHI:
      return compare(l, IR_ABOVE, a, b);
    case A64_OP_CMHS:
      return compare(l, IR_ABOVE_EQ, a, b);
    case A64_OP_CMTST:
      a = lanes(l, IR_AND, a, b);
      return compare(l, IR_NE, a, constant(l, 0));
    default:
      return same_binary(l, a, b);
  }
}

// SUQADD and USQADD. Flipping the accumulator's top bit gives it the other operand's signedness.
static IrRef accumulate_mixed(Lifter *l, IrRef a) {
  IrRef top = constant(l, (uint64_t)1 << (element_bits(l->shape) - 1));
  IrRef flipped = lanes(l, IR_XOR, get_vector(l, 0), top);
  return lanes(l, IR_XOR, a64_saturating(l, IR_ADD, simd_sign(l) ^ IR_SIGNED, flipped, a), top);
}

static IrRef same_one_source(Lifter *l, IrRef a) {
  IrType type = lanes_type(l->shape);
  switch (l->op) {
    case A64_OP_NOT:
      return invert(l, a);
    case A64_OP_NEG:
      return ir_negate(l->ir, type, a);
    case A64_OP_ABS:
      return signed_lanes(l, IR_MAX, IR_SIGNED, a, ir_negate(l->ir, type, a));
    case A64_OP_SQNEG:
      return a64_saturating(l, IR_SUB, IR_SIGNED, constant(l, 0), a);
    case A64_OP_SQABS:
      return signed_lanes(l, IR_MAX, IR_SIGNED, a,
                          a64_saturating(l, IR_SUB, IR_SIGNED, constant(l, 0), a));
    case A64_OP_CNT:
      return ir_unary(l->ir, IR_POPCOUNT, type, a);
    case A64_OP_CLZ:
      return ir_unary(l->ir, IR_CLZ, type, a);
    case A64_OP_CLS:
      return a64_count_sign_bits(l, type, a);
    case A64_OP_RBIT:
      return ir_reverse_bits(l->ir, type, a);
    default:
      return accumulate_mixed(l, a);
  }
}

void a64_lift_simd_same(Lifter *l) {
  IrRef a = get_vector(l, 1);
  a64_write_vector(l, l->operand_count == 2 ? same_one_source(l, a)
                                            : same_two_sources(l, a, a64_read_vector(l, 2)));
}

void a64_lift_simd_immediate(Lifter *l) {
  IrRef value = a64_read_vector(l, 1);
  if (l->op == A64_OP_MVNI)
    value = invert(l, value);
  if (l->op == A64_OP_ORR || l->op == A64_OP_BIC)
    value = lanes(l, l->op == A64_OP_ORR ? IR_OR : IR_AND_NOT, get_vector(l, 0), value);
  a64_write_vector(l, value);
}

IrRef a64_read_widened(Lifter *l, unsigned position) {
  if (a64_element_log2(l->operands[position].shape) == a64_element_log2(l->shape))
    return get_vector(l, position);
  return widen(l, lanes_type(l->shape), simd_sign(l), a64_read_narrow(l, position));
}

static IrRef doubled_product(Lifter *l, IrRef a, IrRef b) {
  IrRef product = lanes(l, IR_MUL, a, b);
  IrRef doubled = a64_saturating(l, IR_ADD, IR_SIGNED, product, product);
  if (l->op == A64_OP_SQDMULL)
    return doubled;
  return a64_saturating(l, l->op == A64_OP_SQDMLAL ? IR_ADD : IR_SUB, IR_SIGNED, get_vector(l, 0),
                        doubled);
}

// Both sources are exact in the wider lanes, so these are plain operations there.
static IrRef long_or_wide(Lifter *l) {
  IrRef a = a64_read_widened(l, 1);
  IrRef b = a64_read_widened(l, 2);
  switch (l->op) {
    case A64_OP_SADDL:
    case A64_OP_UADDL:
    case A64_OP_SADDW:
    case A64_OP_UADDW:
      return lanes(l, IR_ADD, a, b);
    case A64_OP_SSUBL:
    case A64_OP_USUBL:
    case A64_OP_SSUBW:
    case A64_OP_USUBW:
      return lanes(l, IR_SUB, a, b);
    case A64_OP_SMULL:
    case A64_OP_UMULL:
      return lanes(l, IR_MUL, a, b);
    case A64_OP_SMLAL:
    case A64_OP_UMLAL:
      a = lanes(l, IR_MUL, a, b);
      return lanes(l, IR_ADD, get_vector(l, 0), a);
    case A64_OP_SMLSL:
    case A64_OP_UMLSL:
      a = lanes(l, IR_MUL, a, b);
      return lanes(l, IR_SUB, get_vector(l, 0), a);
    case A64_OP_SABDL:
    case A64_OP_UABDL:
      return absolute_difference(l, lanes_type(l->shape), a, b);
    case A64_OP_SABAL:
    case A64_OP_UABAL:
      a = absolute_difference(l, lanes_type(l->shape), a, b);
      return lanes(l, IR_ADD, get_vector(l, 0), a);
    default:
      return doubled_product(l, a, b);
  }
}

// ADDHN, SUBHN and their rounding forms.
static IrRef high_half(Lifter *l, IrRef a) {
  IrOp op = l->op == A64_OP_ADDHN || l->op == A64_OP_RADDHN ? IR_ADD : IR_SUB;
  IrRef wide = ir_binary(l->ir, op, wide_type(l), a, get_vector(l, 2));
  if (l->op == A64_OP_RADDHN || l->op == A64_OP_RSUBHN)
    wide = ir_binary_const(l->ir, IR_ADD, wide_type(l), wide,
                           (uint64_t)1 << (element_bits(l->shape) - 1));
  return a64_narrow(l, wide, 1);
}

static IrRef narrowing(Lifter *l, IrRef a) {
  switch (l->op) {
    case A64_OP_XTN:
      return a64_narrow(l, a, 0);
    case A64_OP_SQXTN:
    case A64_OP_UQXTN:
      return a64_saturate_narrow(l, a, simd_sign(l), simd_sign(l));
    case A64_OP_SQXTUN:
      return a64_saturate_narrow(l, a, IR_SIGNED, 0);
    default:
      return high_half(l, a);
  }
}

static IrRef polynomial_long(Lifter *l) {
  IrRef a = a64_read_narrow(l, 1);
  return ir_helper(l->ir, IR_HELPER, IR_I64X2, a64_polynomial_multiply_long,
                   element_bits(l->operands[1].shape), a, a64_read_narrow(l, 2), 0);
}

void a64_lift_simd_widen(Lifter *l) {
  if (element_bits(l->shape) < element_bits(l->operands[1].shape))
    a64_write_narrow(l, narrowing(l, get_vector(l, 1)));
  else
    a64_write_vector(l, l->op == A64_OP_PMULL ? polynomial_long(l) : long_or_wide(l));
}

// The lower (0) or upper (1) half of each lane, extended to fill it.
static IrRef extend_half(Lifter *l, IrType type, IrRef a, unsigned half) {
  unsigned bits = ir_types[type].lane_bits / 2;
  if (half == 0 && !simd_sign(l))
    return ir_binary_const(l->ir, IR_AND, type, a, low_mask(bits));
  if (half == 0)
    a = ir_binary_const(l->ir, IR_SHL, type, a, bits);
  return ir_binary_const(l->ir, simd_sign(l) ? IR_SAR : IR_SHR, type, a, bits);
}

static IrRef add_halves(Lifter *l, IrType type, IrRef a) {
  IrRef lower = extend_half(l, type, a, 0);
  return ir_binary(l->ir, IR_ADD, type, lower, extend_half(l, type, a, 1));
}

// Products of bytes fit in 16 bits.
static IrRef dot_product(Lifter *l) {
  IrRef sum = get_vector(l, 0);
  for (unsigned half = 0; half < 2; half++) {
    IrRef a = extend_half(l, IR_I16X8, get_vector(l, 1), half);
    IrRef b = extend_half(l, IR_I16X8, a64_read_vector(l, 2), half);
    IrRef products = ir_binary(l->ir, IR_MUL, IR_I16X8, a, b);
    sum = lanes(l, IR_ADD, sum, add_halves(l, IR_I32X4, products));
  }
  return sum;
}

// The order doesn't matter for integers, so fold the upper bytes onto the lower.
static IrRef across(Lifter *l, IrOp op, unsigned aux, IrRef value) {
  for (unsigned bytes = a64_shape_bytes(l->operands[1].shape) / 2;
       bytes >= a64_element_bytes(l->shape); bytes /= 2) {
    IrRef upper = bytes == 8 ? a64_pick(l, value, value, 3, 1, 1, 0)
                             : ir_binary_const(l->ir, IR_SHR, IR_I64X2, value, 8 * bytes);
    value = signed_lanes(l, op, aux, value, upper);
  }
  return value;
}

static IrRef reduce(Lifter *l, IrOp op, unsigned aux) {
  return l->operand_count == 3 ? a64_combine_pairs(l, op, lanes_type(l->shape), aux)
                               : across(l, op, aux, get_vector(l, 1));
}

static IrRef reduction(Lifter *l) {
  IrType type = lanes_type(l->shape);
  switch (l->op) {
    case A64_OP_ADDP:
    case A64_OP_ADDV:
      return reduce(l, IR_ADD, 0);
    case A64_OP_SMAXP:
    case A64_OP_UMAXP:
    case A64_OP_SMAXV:
    case A64_OP_UMAXV:
      return reduce(l, IR_MAX, simd_sign(l));
    case A64_OP_SADDLP:
    case A64_OP_UADDLP:
      return add_halves(l, type, get_vector(l, 1));
    case A64_OP_SADDLV:
    case A64_OP_UADDLV:
      return across(l, IR_ADD, 0, add_halves(l, type, get_vector(l, 1)));
    case A64_OP_SADALP:
    case A64_OP_UADALP: {
      IrRef sums = add_halves(l, type, get_vector(l, 1));
      return lanes(l, IR_ADD, get_vector(l, 0), sums);
    }
    case A64_OP_SDOT:
    case A64_OP_UDOT:
      return dot_product(l);
    default:
      return reduce(l, IR_MIN, simd_sign(l));
  }
}

void a64_lift_simd_reduce(Lifter *l) {
  a64_write_vector(l, reduction(l));
}
