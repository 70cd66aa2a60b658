// Evaluates the float operations, lane by lane.
//
// Soft float defines them. The host's arithmetic is a short cut for when it must agree and no flag
// can change: rounding is to nearest, "inexact" is already set, and the result is ordinary.

#include <float.h>
#include <math.h>

#include "ir/evaluate.h"
#include "ir/evaluate_integer.h"
#include "ir/lanes.h"
#include "ir/soft_float.h"

_Static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16, "the host must round each result");

// One lane of an operation.
typedef struct {
  IrOp op;
  unsigned aux;
  unsigned bits;  // Of the result, or for a comparison, of the operands.
  unsigned source_bits;
  Rounding rounding;
} LaneOperation;

static uint64_t soft_lane(const LaneOperation *o, uint64_t a, uint64_t b, uint64_t c,
                          FloatEnv *env) {
  SoftFloat f = soft_float(o->op == IR_TO_INTEGER ? o->source_bits : o->bits, o->rounding, env);
  switch (o->op) {
    case IR_FADD:
      return soft_add(f, a, b);
    case IR_FSUB:
      return soft_subtract(f, a, b);
    case IR_FMUL:
      return soft_multiply(f, a, b);
    case IR_FDIV:
      return soft_divide(f, a, b);
    case IR_FSQRT:
      return soft_square_root(f, a);
    case IR_FMA:
      return soft_multiply_add(f, a, b, c, 0);
    case IR_FROUND:
      return soft_round_to_whole(f, a, o->aux & IR_ROUND_EXACT);
    case IR_FCONVERT:
      return soft_convert(f, o->source_bits, a);
    case IR_TO_INTEGER:
      return soft_to_integer(f, a, 0, o->bits, o->aux);
    case IR_FROM_INTEGER:
      return soft_from_integer(f, a, 0, o->source_bits, o->aux & IR_SIGNED);
    case IR_FCOMPARE:
      return (soft_compare(f, a, b, o->aux) & o->aux) != 0;
    default:
      return soft_min_or_max(f, a, b, (IrNanRule)o->aux, o->op == IR_FMAX);
  }
}

static inline double to_host(uint64_t a, unsigned bits) {
  return bits == 32 ? (double)(IrValue){.u32 = {(uint32_t)a}}.f32[0] : value_of(a).f64[0];
}

// Gives the bits of a result that is finite and clear of underflow. A double has over twice a
// single's precision, so rounding one operation's result again does no harm.
static inline bool from_host(double value, unsigned bits, bool is_exact_zero, uint64_t *result) {
  if (bits == 32) {
    IrValue single = {.f32 = {(float)value}};
    *result = single.u32[0];
    return is_exact_zero || (isfinite(single.f32[0]) && fabsf(single.f32[0]) > FLT_MIN);
  }
  *result = (IrValue){.f64 = {value}}.u64[0];
  return is_exact_zero || (isfinite(value) && fabs(value) > DBL_MIN);
}

INTEGER_INLINE bool host_arithmetic(const LaneOperation *o, uint64_t a, uint64_t b, uint64_t c,
                                    uint64_t *result) {
  double x = to_host(a, o->source_bits);
  double y = to_host(b, o->source_bits);
  double value;
  bool zero_is_exact = true;
  switch (o->op) {
    case IR_FADD:
      value = x + y;
      break;
    case IR_FSUB:
      value = x - y;
      break;
    case IR_FMUL:
      value = x * y;
      zero_is_exact = x == 0 || y == 0;
      break;
    case IR_FDIV:
      value = x / y;
      zero_is_exact = x == 0;
      break;
    case IR_FSQRT:
      value = isgreaterequal(x, 0) ? sqrt(x) : NAN;
      break;
    case IR_FMA:
      value = o->bits == 32 ? fmaf((float)x, (float)y, (float)to_host(c, 32))
                            : fma(x, y, to_host(c, 64));
      zero_is_exact = x == 0 || y == 0;
      break;
    case IR_FCONVERT:
      value = x;
      break;
    default:
      return false;
  }
  return from_host(value, o->bits, zero_is_exact && value == 0, result);
}

static inline bool host_compare(const LaneOperation *o, uint64_t a, uint64_t b, uint64_t *result) {
  double x = to_host(a, o->bits);
  double y = to_host(b, o->bits);
  if (isunordered(x, y))
    return false;
  *result = (o->aux & (x < y ? IR_FLOAT_LESS : x > y ? IR_FLOAT_GREATER : IR_FLOAT_EQUAL)) != 0;
  return true;
}

static inline bool host_truncate(const LaneOperation *o, uint64_t a, uint64_t *result) {
  double x = to_host(a, o->source_bits);
  double limit = o->bits == 32 ? 0x1p31 : 0x1p63;
  if (!isless(x, limit) || x <= (o->aux & IR_SIGNED ? -limit : -1))
    return false;
  *result = (uint64_t)(int64_t)x;
  return true;
}

// An integer that the format holds exactly needs no rounding at all.
static inline bool host_from_integer(const LaneOperation *o, uint64_t a, uint64_t *result) {
  __int128 value = integer_extend(a, o->source_bits, o->aux & IR_SIGNED);
  return value == integer_clamp(value, o->bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG, true) &&
         from_host((double)(int64_t)value, o->bits, true, result);
}

INTEGER_INLINE bool host_lane(const LaneOperation *o, uint64_t a, uint64_t b, uint64_t c,
                              const FloatEnv *env, uint64_t *result) {
  if (o->bits == 16 || o->source_bits == 16 || env->modes & FLOAT_FLUSH)
    return false;
  if (o->op == IR_FCOMPARE)
    return host_compare(o, a, b, result);
  if (o->op == IR_FROM_INTEGER)
    return host_from_integer(o, a, result);
  if (!(env->flags & FLOAT_INEXACT))
    return false;
  if (o->op == IR_TO_INTEGER)
    return o->rounding == ROUND_TO_ZERO && host_truncate(o, a, result);
  return o->rounding == ROUND_NEAREST_EVEN && host_arithmetic(o, a, b, c, result);
}

static uint64_t evaluate_lane(const LaneOperation *o, uint64_t a, uint64_t b, uint64_t c,
                              FloatEnv *env) {
  uint64_t result;
  return LIKELY(host_lane(o, a, b, c, env, &result)) ? result : soft_lane(o, a, b, c, env);
}

static Rounding rounding_of(const IrInsn *insn, const FloatEnv *env) {
  Rounding rounding = (Rounding)(insn->aux & IR_ROUNDING_MASK);
  return rounding == ROUND_DYNAMIC ? (Rounding)env->rounding : rounding;
}

static __attribute__((noinline)) IrValue in_any_form(const IrInsn *insn, IrValue a, IrValue b,
                                                     IrValue c, FloatEnv *env) {
  bool converts =
      insn->op == IR_FCONVERT || insn->op == IR_TO_INTEGER || insn->op == IR_FROM_INTEGER;
  const IrTypeInfo *type = &ir_types[insn->type];
  const IrTypeInfo *source = converts ? &ir_types[ir_source_type(insn)] : type;
  LaneOperation o = {insn->op, insn->aux, type->lane_bits, source->lane_bits,
                     rounding_of(insn, env)};
  unsigned lanes = min_u64(type->lanes, source->lanes);
  if (lanes == 1) {
    uint64_t mask = low_mask(o.source_bits);
    uint64_t lane = evaluate_lane(&o, a.u64[0] & mask, b.u64[0] & mask, c.u64[0] & mask, env);
    return value_of(lane & low_mask(o.bits));
  }
  IrValue result = {0};
  for (unsigned i = 0; i < lanes; i++) {
    uint64_t lane =
        evaluate_lane(&o, lane_get(&a, o.source_bits, i), lane_get(&b, o.source_bits, i),
                      lane_get(&c, o.source_bits, i), env);
    lane_set(&result, o.bits, i, insn->op == IR_FCOMPARE ? -lane : lane);
  }
  return result;
}

// Scalar arithmetic comes first, with its width as a constant.
IrValue ir_evaluate_float(const IrInsn *insn, IrValue a, IrValue b, IrValue c, FloatEnv *env) {
  LaneOperation doubles = {insn->op, insn->aux, 64, 64, rounding_of(insn, env)};
  LaneOperation singles = {insn->op, insn->aux, 32, 32, doubles.rounding};
  uint64_t result = 0;
  if (insn->op <= IR_FMA &&
      (insn->type == IR_F64 ? host_lane(&doubles, a.u64[0], b.u64[0], c.u64[0], env, &result)
                            : insn->type == IR_F32 &&
                                  host_lane(&singles, a.u64[0], b.u64[0], c.u64[0], env, &result)))
    return value_of(result);
  return in_any_form(insn, a, b, c, env);
}
