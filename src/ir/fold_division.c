// Division by a constant, as a multiplication by its reciprocal.
//
// With l = ceil(log2 d) and m = floor(2^(n+l) / d) + 1, floor(x * m / 2^(n+l)) is floor(x / d) for
// every x below 2^n (Granlund and Montgomery, 1994). m has n + 1 bits.

#include "ir/fold.h"

// The low 64 bits of floor(2^power / divisor) + 1, by long division.
static uint64_t reciprocal(unsigned power, uint64_t divisor) {
  uint64_t quotient = 0;
  uint64_t remainder = 1;
  for (unsigned i = 0; i < power; i++) {
    bool fits = remainder >= divisor - remainder;
    remainder = remainder * 2 - (fits ? divisor : 0);
    quotient = quotient * 2 + fits;
  }
  return quotient + 1;
}

static IrRef high_product(IrBuilder *ir, unsigned sign, IrRef a, uint64_t factor) {
  return ir_op(ir, IR_MUL_HIGH, IR_I64, sign, a, ir_const(ir, factor), 0);
}

static IrRef unsigned_quotient(IrBuilder *ir, IrRef dividend, uint64_t divisor) {
  unsigned log = bit_length(divisor - 1);
  unsigned width = ir_bits(ir, dividend).width;
  if (is_power_of_two(divisor))
    return ir_binary_const(ir, IR_SHR, IR_I64, dividend, log);
  if (width + log <= 64)
    return high_product(ir, 0, dividend, reciprocal(64, divisor));
  if (width < 64) {
    IrRef high = high_product(ir, 0, dividend, reciprocal(63 + log, divisor));
    return ir_binary_const(ir, IR_SHR, IR_I64, high, log - 1);
  }
  // The reciprocal's 65th bit adds the dividend once more, halved here so that it can't overflow.
  IrRef high = high_product(ir, 0, dividend, reciprocal(64 + log, divisor));
  IrRef half =
      ir_binary_const(ir, IR_SHR, IR_I64, ir_binary(ir, IR_SUB, IR_I64, dividend, high), 1);
  return ir_binary_const(ir, IR_SHR, IR_I64, ir_binary(ir, IR_ADD, IR_I64, half, high), log - 1);
}

static IrRef signed_quotient(IrBuilder *ir, IrRef dividend, uint64_t divisor) {
  unsigned log = bit_length(divisor - 1);
  IrRef sign = ir_binary_const(ir, IR_SAR, IR_I64, dividend, 63);
  if (is_power_of_two(divisor)) {
    IrRef bias = ir_binary_const(ir, IR_SHR, IR_I64, sign, 64 - log);
    return ir_binary_const(ir, IR_SAR, IR_I64, ir_binary(ir, IR_ADD, IR_I64, dividend, bias), log);
  }
  IrRef floor = 0;
  if (ir_bits(ir, dividend).signed_width + log <= 64) {
    floor = high_product(ir, IR_SIGNED, dividend, reciprocal(64, divisor));
  } else {
    IrRef high = high_product(ir, IR_SIGNED, dividend, reciprocal(63 + log, divisor));
    floor =
        ir_binary_const(ir, IR_SAR, IR_I64, ir_binary(ir, IR_ADD, IR_I64, high, dividend), log - 1);
  }
  return ir_binary(ir, IR_SUB, IR_I64, floor, sign);
}

IrRef fold_division(IrBuilder *ir, const IrInsn *insn, uint64_t divisor) {
  unsigned bits = ir_types[insn->type].lane_bits;
  if (divisor < 2 || divisor >> (bits - 1) != 0)
    return 0;
  IrRef dividend = ir_extend(ir, insn->a, bits, insn->aux & IR_SIGNED);
  bool may_be_negative = insn->aux & IR_SIGNED && ir_bits(ir, dividend).width == 64;
  if (insn->op == IR_REM && !may_be_negative && is_power_of_two(divisor))
    return ir_binary_const(ir, IR_AND, IR_I64, dividend, divisor - 1);
  IrRef quotient = may_be_negative ? signed_quotient(ir, dividend, divisor)
                                   : unsigned_quotient(ir, dividend, divisor);
  if (insn->op == IR_DIV)
    return ir_extend(ir, quotient, bits, false);
  return ir_binary(ir, IR_SUB, insn->type, insn->a,
                   ir_binary_const(ir, IR_MUL, insn->type, quotient, divisor));
}
