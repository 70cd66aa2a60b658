// Lifts the F and D extensions.
//
// A single lives in its 64-bit register below 32 ones. Arithmetic reads one that lacks them as the
// default NaN; only stores and moves to a general register take the bits as they are. The IR
// numbers rounding modes and exception flags as RISC-V does.
#include "isa/riscv/lifter.h"

static IrRef read_raw(RvLifter *l, unsigned reg) {
  return ir_get(l->ir, (IrVar)(IR_VECTOR_VARS + reg));
}

static IrRef read_float(RvLifter *l, IrType type, unsigned reg) {
  IrRef raw = read_raw(l, reg);
  return type == IR_F32 ? ir_unary(l->ir, IR_NAN_UNBOX, IR_F32, raw) : raw;
}

static void write_float(RvLifter *l, IrType type, IrRef value) {
  if (type == IR_F32)
    value = ir_unary(l->ir, IR_NAN_BOX, IR_F64, value);
  ir_set(l->ir, IR_VECTOR_VARS + l->rd, value);
}

// frm can hold a mode that doesn't exist, which makes an instruction that uses it illegal.
static Rounding rounding(RvLifter *l) {
  IrBuilder *ir = l->ir;
  if (rv_funct3(l) == ROUND_DYNAMIC) {
    IrRef mode = ir_op(ir, IR_ENV_GET, IR_I64, IR_ENV_ROUNDING, 0, 0, 0);
    IrRef invalid = ir_compare(ir, IR_I64, IR_ABOVE, mode, ir_const(ir, ROUND_NEAREST_AWAY));
    ir_fault_if(ir, invalid, FAULT_ILLEGAL_INSTRUCTION, ir_const(ir, l->fetched));
  }
  return (Rounding)rv_funct3(l);
}

static void lift_arithmetic(RvLifter *l, IrType type, IrOp op, unsigned aux) {
  IrRef a = read_float(l, type, l->rs1);
  IrRef b = op == IR_FSQRT ? 0 : read_float(l, type, l->rs2);
  write_float(l, type, ir_op(l->ir, op, type, aux, a, b, 0));
}

static void lift_fused(RvLifter *l, IrType type) {
  enum { NEGATES_ADDEND = 1 << 2, NEGATES_PRODUCT = 1 << 3 };
  Rounding mode = rounding(l);
  IrRef a = read_float(l, type, l->rs1);
  IrRef b = read_float(l, type, l->rs2);
  IrRef c = read_float(l, type, (unsigned)trine_rv_gather(TRINE_RV_FIELD_RS3, l->word));
  if (l->word & NEGATES_PRODUCT)
    a = ir_float_negate(l->ir, type, a);
  if (l->word & NEGATES_ADDEND)
    c = ir_float_negate(l->ir, type, c);
  write_float(l, type, ir_op(l->ir, IR_FMA, type, mode, a, b, c));
}

static IrRef inject_sign(RvLifter *l, IrType type) {
  enum { COPY, NEGATE, XOR };
  IrBuilder *ir = l->ir;
  unsigned how = rv_funct3(l);
  IrRef a = read_float(l, type, l->rs1);
  // From one register, these are fmv, fneg and fabs.
  if (l->rs1 == l->rs2)
    return how == COPY     ? a
           : how == NEGATE ? ir_float_negate(ir, type, a)
                           : ir_float_abs(ir, type, a);
  IrRef b = read_float(l, type, l->rs2);
  if (how == NEGATE)
    b = ir_float_negate(ir, type, b);
  IrRef sign_bit = ir_lane_const(ir, type, (uint64_t)1 << (ir_types[type].lane_bits - 1));
  IrRef sign = ir_binary(ir, IR_AND, IR_I64X2, b, sign_bit);
  return ir_binary(ir, IR_XOR, IR_I64X2, how == XOR ? a : ir_float_abs(ir, type, a), sign);
}

static void lift_compare(RvLifter *l, IrType type) {
  // By funct3: fle, flt, feq.
  static const uint8_t outcomes[] = {IR_FLOAT_LESS | IR_FLOAT_EQUAL | IR_FLOAT_SIGNALING,
                                     IR_FLOAT_LESS | IR_FLOAT_SIGNALING, IR_FLOAT_EQUAL};
  IrRef a = read_float(l, type, l->rs1);
  IrRef b = read_float(l, type, l->rs2);
  rv_write_rd(l, l->xlen, ir_op(l->ir, IR_FCOMPARE, type, outcomes[rv_funct3(l)], a, b, 0));
}

// Bits 0-7 run from minus infinity to plus infinity; 8 is a signaling NaN and 9 a quiet one.
static IrValue classify(IrValue a, IrValue b, IrValue c, uint32_t type, FloatEnv *env) {
  (void)b, (void)c, (void)env;
  unsigned fraction_bits = type == IR_F32 ? 23 : 52;
  unsigned exponent_bits = type == IR_F32 ? 8 : 11;
  uint64_t fraction = bit_field(a.u64[0], 0, fraction_bits);
  uint64_t exponent = bit_field(a.u64[0], fraction_bits, exponent_bits);
  bool is_negative = bit_field(a.u64[0], fraction_bits + exponent_bits, 1);
  bool is_finite = exponent != low_mask(exponent_bits);
  if (!is_finite && fraction != 0)
    return (IrValue){.u64 = {0x100U << (fraction >> (fraction_bits - 1))}};
  unsigned magnitude = !is_finite ? 3 : exponent != 0 ? 2 : fraction != 0;
  return (IrValue){.u64 = {1U << (is_negative ? 3 - magnitude : 4 + magnitude)}};
}

// The rs2 field counts w, wu, l, lu.
static void lift_integer_conversion(RvLifter *l, IrType type) {
  IrType integer = bit_field(l->word, 21, 1) ? IR_I64 : IR_I32;
  unsigned how = rounding(l) | (bit_field(l->word, 20, 1) ? 0 : IR_SIGNED);
  if (l->op == RV_OP_FROM_INTEGER) {
    IrRef a = rv_read(l, l->rs1);
    write_float(l, type, ir_convert(l->ir, IR_FROM_INTEGER, type, integer, how, a));
  } else {
    IrRef a = read_float(l, type, l->rs1);
    rv_write_rd(l, integer,
                ir_convert(l->ir, IR_TO_INTEGER, integer, type, how | IR_NAN_IS_MAX, a));
  }
}

static void lift_float_conversion(RvLifter *l, IrType type) {
  IrType from = type == IR_F32 ? IR_F64 : IR_F32;
  Rounding mode = rounding(l);
  IrRef a = read_float(l, from, l->rs1);
  write_float(l, type, ir_convert(l->ir, IR_FCONVERT, type, from, mode, a));
}

static void lift_access(RvLifter *l) {
  IrType type = rv_funct3(l) == 2 ? IR_F32 : IR_F64;
  IrRef address = rv_address(l);
  if (l->op == RV_OP_FLOAD)
    write_float(l, type, ir_load(l->ir, type, false, address));
  else
    ir_store(l->ir, type, address, read_raw(l, l->rs2));
}

void rv_lift_float(RvLifter *l) {
  // By the low bits of funct5.
  static const uint8_t basic[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
  IrBuilder *ir = l->ir;
  bool is_double = bit_field(l->word, 25, 1);
  IrType type = is_double ? IR_F64 : IR_F32;
  unsigned rs1 = l->rs1;
  switch (l->op) {
    case RV_OP_FBASIC:
      lift_arithmetic(l, type, basic[bit_field(l->word, 27, 2)], rounding(l));
      break;
    case RV_OP_FSQRT:
      lift_arithmetic(l, type, IR_FSQRT, rounding(l));
      break;
    case RV_OP_FMINMAX:
      lift_arithmetic(l, type, rv_funct3(l) ? IR_FMAX : IR_FMIN, IR_ANY_NAN_LOSES);
      break;
    case RV_OP_FUSED:
      lift_fused(l, type);
      break;
    case RV_OP_FSGNJ:
      write_float(l, type, inject_sign(l, type));
      break;
    case RV_OP_FCOMPARE:
      lift_compare(l, type);
      break;
    case RV_OP_FCLASS:
      rv_write_rd(l, l->xlen,
                  ir_helper(ir, IR_HELPER, IR_I64, classify, type, read_float(l, type, rs1), 0, 0));
      break;
    case RV_OP_TO_INTEGER:
    case RV_OP_FROM_INTEGER:
      lift_integer_conversion(l, type);
      break;
    case RV_OP_FCONVERT:
      lift_float_conversion(l, type);
      break;
    case RV_OP_FMV_TO_X:
      rv_write_rd(l, is_double ? IR_I64 : IR_I32,
                  ir_unary(ir, IR_EXTRACT, is_double ? IR_I64X2 : IR_I32X4, read_raw(l, rs1)));
      break;
    case RV_OP_FMV_FROM_X:
      write_float(l, type, ir_unary(ir, IR_FROM_GENERAL, type, rv_read(l, rs1)));
      break;
    default:
      lift_access(l);
  }
}
