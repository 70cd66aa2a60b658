// What UCPU's float and vector instructions mean, and the host calls that are functions of floats.
#include <math.h>

#include "isa/ucpu/lifter.h"

static IrRef float_of_bits(IrBuilder *ir, IrRef bits) {
  return ir_unary(ir, IR_FROM_GENERAL, IR_F64, bits);
}

static IrRef lane_bits(IrBuilder *ir, IrRef vector, unsigned lane) {
  return ir_op(ir, IR_EXTRACT, IR_I64X2, lane, vector, 0, 0);
}

static IrRef float_const(IrBuilder *ir, double value) {
  return ir_lane_const(ir, IR_F64, load_le(&value, sizeof value));
}

static IrRef compare_floats(IrBuilder *ir, IrType type, unsigned outcomes, IrRef a, IrRef b) {
  return ir_op(ir, IR_FCOMPARE, type, outcomes | IR_FLOAT_SILENT, a, b, 0);
}

static IrRef float_to_integer(IrBuilder *ir, IrRef value) {
  return ir_convert(ir, IR_TO_INTEGER, IR_I64, IR_F64, ROUND_TO_ZERO | IR_SIGNED, value);
}

static IrRef integer_to_float(IrBuilder *ir, IrRef value) {
  return ir_convert(ir, IR_FROM_INTEGER, IR_F64, IR_I64, ROUND_DYNAMIC | IR_SIGNED, value);
}

static IrRef convert_floats(IrBuilder *ir, IrType to, IrType from, IrRef value) {
  return ir_convert(ir, IR_FCONVERT, to, from, ROUND_DYNAMIC, value);
}

static IrRef float_arithmetic(IrBuilder *ir, IrOp op, IrRef a, IrRef b) {
  if (op == IR_FDIV)
    ir_fault_if(ir, compare_floats(ir, IR_F64, IR_FLOAT_EQUAL, b, float_const(ir, 0)),
                FAULT_FLOAT_DIVISION, 0);
  return ir_op(ir, op, IR_F64, ROUND_DYNAMIC, a, b, 0);
}

static unsigned lane_of(const UcpuOperand *operand) {
  return operand->kind == OPERAND_LANE ? (unsigned)operand->extra : 0;
}

// `half` is 0 for lanes 0 and 1, and 1 for the other two.
static IrVar half_of(const UcpuLifter *l, unsigned position, unsigned half) {
  return (IrVar)(UCPU_VECTOR_VAR(l->insn->operands[position].value) + half);
}

IrRef ucpu_read_float_bits(UcpuLifter *l, unsigned position) {
  const UcpuOperand *operand = &l->insn->operands[position];
  if (ucpu_slot_takes(SLOT_LANE, operand->kind)) {
    unsigned lane = lane_of(operand);
    return lane_bits(l->ir, ir_get(l->ir, half_of(l, position, lane / 2)), lane % 2);
  }
  double converted = (double)operand->value;
  return ir_const(l->ir, operand->kind == OPERAND_FLOAT ? (uint64_t)operand->value
                                                        : load_le(&converted, sizeof converted));
}

static IrRef read_float(UcpuLifter *l, unsigned position) {
  return float_of_bits(l->ir, ucpu_read_float_bits(l, position));
}

// To the first operand. Its other lanes stay. A shuffle keeps the value in a vector register.
static void write_float(UcpuLifter *l, IrRef value) {
  unsigned lane = lane_of(&l->insn->operands[0]);
  IrVar var = half_of(l, 0, lane / 2);
  IrValue picks = {.u64 = {0x0706050403020100, 0x0f0e0d0c0b0a0908}};
  picks.u64[lane % 2] = 0x1716151413121110;
  IrRef old = ir_get(l->ir, var);
  IrRef pattern = ir_vector_const(l->ir, picks);
  ir_set(l->ir, var, ir_op(l->ir, IR_SHUFFLE, IR_I8X16, 0, old, value, pattern));
}

static void lift_compare(UcpuLifter *l) {
  IrRef left = ucpu_read_float_bits(l, 0);
  ir_set_flags(l->ir, FLAGS_ORDERED64, left, ucpu_read_float_bits(l, 1));
}

static void fault_if_any_is_zero(IrBuilder *ir, const IrRef halves[2]) {
  IrRef zero = ir_lane_const(ir, IR_F64X2, 0);
  IrRef low = compare_floats(ir, IR_F64X2, IR_FLOAT_EQUAL, halves[0], zero);
  IrRef high = compare_floats(ir, IR_F64X2, IR_FLOAT_EQUAL, halves[1], zero);
  IrRef either = ir_binary(ir, IR_OR, IR_I64X2, low, high);
  IrRef even = lane_bits(ir, either, 0);
  ir_fault_if(ir, ir_binary(ir, IR_OR, IR_I64, even, lane_bits(ir, either, 1)),
              FAULT_VECTOR_DIVISION, 0);
}

static void lift_vector(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  IrRef left[2];
  IrRef right[2];
  for (unsigned half = 0; half < 2; half++) {
    left[half] = ir_get(ir, half_of(l, 1, half));
    right[half] = ir_get(ir, half_of(l, 2, half));
  }
  if (l->variant == IR_FDIV)
    fault_if_any_is_zero(ir, right);
  for (unsigned half = 0; half < 2; half++)
    ir_set(ir, half_of(l, 0, half),
           ir_op(ir, l->variant, IR_F64X2, ROUND_DYNAMIC, left[half], right[half], 0));
}

static void lift_vector_load(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  IrRef singles = ir_load(ir, IR_F32X4, false, read_address(l, 1));
  IrRef upper_two = float_of_bits(ir, lane_bits(ir, singles, 1));
  ir_set(ir, half_of(l, 0, 0), convert_floats(ir, IR_F64X2, IR_F32X4, singles));
  ir_set(ir, half_of(l, 0, 1), convert_floats(ir, IR_F64X2, IR_F32X4, upper_two));
}

static void lift_vector_store(UcpuLifter *l) {
  IrBuilder *ir = l->ir;
  IrRef low = convert_floats(ir, IR_F32X4, IR_F64X2, ir_get(ir, half_of(l, 0, 0)));
  IrRef high = convert_floats(ir, IR_F32X4, IR_F64X2, ir_get(ir, half_of(l, 0, 1)));
  IrRef singles = ir_op(ir, IR_INSERT, IR_I64X2, 1, low, lane_bits(ir, high, 0), 0);
  ir_store(ir, IR_F32X4, read_address(l, 1), singles);
}

void ucpu_lift_float(UcpuLifter *l, UcpuFamily family) {
  IrBuilder *ir = l->ir;
  switch (family) {
    case FAMILY_FLOAT: {
      IrRef left = read_float(l, 1);
      write_float(l, float_arithmetic(ir, l->variant, left, read_float(l, 2)));
      break;
    }
    case FAMILY_FLOAT_SIGN:
      write_float(l, l->insn->op == UCPU_FABS ? ir_float_abs(ir, IR_F64, read_float(l, 1))
                                              : ir_float_negate(ir, IR_F64, read_float(l, 1)));
      break;
    case FAMILY_FLOAT_COMPARE:
      lift_compare(l);
      break;
    case FAMILY_CONVERT:
      if (l->insn->operands[0].kind == OPERAND_REGISTER)
        write_register(l, 0, float_to_integer(ir, read_float(l, 1)));
      else
        write_float(l, integer_to_float(ir, read_source(l, 1)));
      break;
    case FAMILY_LOAD_SINGLE:
      write_float(
          l, convert_floats(ir, IR_F64, IR_F32, ir_load(ir, IR_F32, false, read_address(l, 1))));
      break;
    case FAMILY_STORE_SINGLE: {
      IrRef single = convert_floats(ir, IR_F32, IR_F64, read_float(l, 0));
      ir_store(ir, IR_F32, read_address(l, 1), single);
      break;
    }
    case FAMILY_VECTOR:
      lift_vector(l);
      break;
    case FAMILY_LOAD_VECTOR:
      lift_vector_load(l);
      break;
    case FAMILY_STORE_VECTOR:
      lift_vector_store(l);
      break;
    default:
      write_float(l, read_float(l, 1));
  }
}

static IrValue call_libm(IrValue a, IrValue b, IrValue c, uint32_t id, FloatEnv *env) {
  (void)c;
  (void)env;
  double x = a.f64[0];
  double result = id == UCPU_SYS_POW   ? pow(x, b.f64[0])
                  : id == UCPU_SYS_SIN ? sin(x)
                  : id == UCPU_SYS_COS ? cos(x)
                                       : tan(x);
  return (IrValue){.f64 = {isnan(result) ? NAN : result}};  // The same NaN on every host.
}

static IrRef float_argument(IrBuilder *ir, IrVar var) {
  return float_of_bits(ir, ir_get(ir, var));
}

// The float that a call gives, or 0 if it isn't that kind of call.
static IrRef float_result(IrBuilder *ir, uint64_t id) {
  static const IrOp arithmetic[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
  switch (id) {
    case UCPU_SYS_SQRT:
      return ir_op(ir, IR_FSQRT, IR_F64, ROUND_DYNAMIC, float_argument(ir, 0), 0, 0);
    case UCPU_SYS_POW:
    case UCPU_SYS_SIN:
    case UCPU_SYS_COS:
    case UCPU_SYS_TAN: {
      IrRef exponent = id == UCPU_SYS_POW ? float_argument(ir, 1) : 0;
      return ir_helper(ir, IR_HELPER, IR_F64, call_libm, (uint16_t)id, float_argument(ir, 0),
                       exponent, 0);
    }
    case UCPU_SYS_FADD:
    case UCPU_SYS_FSUB:
    case UCPU_SYS_FMUL:
    case UCPU_SYS_FDIV: {
      IrRef left = float_argument(ir, 0);
      return float_arithmetic(ir, arithmetic[id - UCPU_SYS_FADD], left, float_argument(ir, 1));
    }
    case UCPU_SYS_ITOF:
      return integer_to_float(ir, ir_get(ir, 0));
    case UCPU_SYS_FLOOR:
    case UCPU_SYS_CEIL:
    case UCPU_SYS_ROUND: {
      IrRef value = float_argument(ir, 0);
      if (id == UCPU_SYS_ROUND)
        value = float_arithmetic(ir, IR_FADD, value, float_const(ir, 0.5));
      return ir_op(ir, IR_FROUND, IR_F64, id == UCPU_SYS_CEIL ? ROUND_UP : ROUND_DOWN, value, 0, 0);
    }
    default:
      return 0;
  }
}

bool ucpu_lift_float_call(UcpuLifter *l, uint64_t id) {
  IrBuilder *ir = l->ir;
  if (id == UCPU_SYS_FTOI) {
    ir_set(ir, 0, float_to_integer(ir, float_argument(ir, 0)));
  } else if (id == UCPU_SYS_FCMP) {
    IrRef a = float_argument(ir, 0);
    IrRef b = float_argument(ir, 1);
    IrRef is_greater = compare_floats(ir, IR_F64, IR_FLOAT_GREATER, a, b);
    IrRef is_less = compare_floats(ir, IR_F64, IR_FLOAT_LESS, a, b);
    ir_set(ir, 0, ir_binary(ir, IR_SUB, IR_I64, is_greater, is_less));
  } else {
    IrRef result = float_result(ir, id);
    if (!result)
      return false;
    ir_set(ir, 0, lane_bits(ir, result, 0));
  }
  return true;
}
