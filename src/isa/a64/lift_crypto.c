// Lifts the cryptographic instructions: SHA-3's as plain logic, and the others as helpers.

#include "isa/a64/helpers.h"
#include "isa/a64/lifter.h"

static IrRef exclusive_or(Lifter *l, IrRef a, IrRef b) {
  return ir_binary(l->ir, IR_XOR, IR_I64X2, a, b);
}

static IrRef rotate_right(Lifter *l, IrRef a, unsigned count) {
  IrRef low = ir_binary_const(l->ir, IR_SHR, IR_I64X2, a, count);
  return ir_binary(l->ir, IR_OR, IR_I64X2, low,
                   ir_binary_const(l->ir, IR_SHL, IR_I64X2, a, (64 - count) % 64));
}

static IrRef call(Lifter *l, IrHelper *helper, const IrRef *v) {
  return ir_helper(l->ir, IR_HELPER, IR_I64X2, helper, l->op, v[0], v[1], v[2]);
}

static IrRef crypto(Lifter *l, const IrRef *v) {
  switch (l->op) {
    case A64_OP_EOR3:
      return exclusive_or(l, exclusive_or(l, v[1], v[2]), v[3]);
    case A64_OP_BCAX:
      return exclusive_or(l, v[1], ir_binary(l->ir, IR_AND_NOT, IR_I64X2, v[2], v[3]));
    case A64_OP_RAX1:
      return exclusive_or(l, v[1], rotate_right(l, v[2], 63));
    case A64_OP_XAR:
      return rotate_right(l, exclusive_or(l, v[1], v[2]), (unsigned)l->operands[3].value);
    case A64_OP_AESE:
    case A64_OP_AESD:
    case A64_OP_AESMC:
    case A64_OP_AESIMC:
      return call(l, a64_aes, v);
    case A64_OP_SHA256H:
    case A64_OP_SHA256H2:
    case A64_OP_SHA256SU0:
    case A64_OP_SHA256SU1:
      return call(l, a64_sha256, v);
    case A64_OP_SHA512H:
    case A64_OP_SHA512H2:
    case A64_OP_SHA512SU0:
    case A64_OP_SHA512SU1:
      return call(l, a64_sha512, v);
    default:
      return call(l, a64_sha1, v);
  }
}

void a64_lift_crypto(Lifter *l) {
  IrRef registers[A64_MAX_OPERANDS] = {0};
  for (unsigned i = 0; i < l->operand_count; i++)
    if (l->operands[i].type == A64_OPERAND_SIMD)
      registers[i] = get_vector(l, i);
  a64_write_vector(l, crypto(l, registers));
}
