// Folding rules for general values. See fold.h for what each must preserve.
//
// Constants go on the right. Extensions are pushed outwards, where a 32-bit user ignores them:
// that is what turns RISC-V's word idioms into plain 32-bit host instructions.
//
// Operations are copied before anything is built, since building moves the array.

#include "ir/fold.h"

static unsigned bits_of(IrType type) {
  return ir_types[type].lane_bits;
}

static bool has_const(const IrBuilder *ir, const IrInsn *insn, IrOp op) {
  return insn->op == op && ir_is_general(insn->type) && ir_is_const(ir, insn->b);
}

static uint64_t const_of(const IrBuilder *ir, const IrInsn *insn) {
  return ir_at(ir, insn->b)->imm;
}

static bool equals(const IrBuilder *ir, IrRef ref, uint64_t value) {
  return ir_is_const(ir, ref) && ir_at(ir, ref)->imm == value;
}

IrRef fold_low_bits(const IrBuilder *ir, IrRef ref, unsigned bits) {
  for (;;) {
    const IrInsn *insn = ir_at(ir, ref);
    bool keeps_them = (insn->op == IR_SIGN_EXTEND && insn->aux >= bits) ||
                      (has_const(ir, insn, IR_AND) && (~const_of(ir, insn) & low_mask(bits)) == 0);
    if (!keeps_them || bits_of(insn->type) < bits)
      return ref;
    ref = insn->a;
  }
}

static IrRef narrowed(IrBuilder *ir, IrRef ref, unsigned bits) {
  if (!ir_is_const(ir, ref))
    return fold_low_bits(ir, ref, bits);
  uint64_t value = ir_at(ir, ref)->imm;
  return fits_unsigned(value, bits) ? ref : ir_const(ir, value & low_mask(bits));
}

static IrRef as_type(IrBuilder *ir, IrType type, IrRef ref) {
  return ir_extend(ir, ref, bits_of(type), false);
}

static bool is_extension(const IrBuilder *ir, IrRef ref) {
  return ir_at(ir, ref)->op == IR_SIGN_EXTEND && ir_at(ir, ref)->aux == 32;
}

// Whether both operands are sign-extended words, and one of them only by an explicit extension.
static bool are_words(const IrBuilder *ir, IrType type, IrRef a, IrRef b) {
  return type == IR_I64 && ir_bits(ir, a).signed_width <= 32 && ir_bits(ir, b).signed_width <= 32 &&
         (is_extension(ir, a) || is_extension(ir, b));
}

static IrRef fold_rotation(IrBuilder *ir, const IrInsn *insn) {
  const IrInsn *left = ir_at(ir, insn->a);
  const IrInsn *right = ir_at(ir, insn->b);
  if (left->op == IR_SHR) {
    left = right;
    right = ir_at(ir, insn->a);
  }
  if (!has_const(ir, left, IR_SHL) || !has_const(ir, right, IR_SHR) || left->a != right->a ||
      left->type != insn->type || right->type != insn->type ||
      const_of(ir, left) + const_of(ir, right) != bits_of(insn->type))
    return 0;
  return ir_binary(ir, IR_ROR, insn->type, right->a, right->b);
}

static IrRef fold_add_const(IrBuilder *ir, const IrInsn *insn, uint64_t addend) {
  IrInsn inner = *ir_at(ir, insn->a);
  if (addend == 0)
    return as_type(ir, insn->type, insn->a);
  if (has_const(ir, &inner, IR_ADD) && inner.type >= insn->type)
    return ir_binary_const(ir, IR_ADD, insn->type, inner.a, addend + const_of(ir, &inner));
  if (addend == 1 && has_const(ir, &inner, IR_XOR) && inner.type == insn->type &&
      const_of(ir, &inner) == low_mask(bits_of(insn->type)))
    return ir_negate(ir, insn->type, inner.a);
  return 0;
}

// Masks are always 64-bit operations, so that each has one spelling.
static IrRef fold_mask(IrBuilder *ir, IrInsn *insn, uint64_t mask) {
  uint64_t possible = low_mask(ir_bits(ir, insn->a).width);
  if ((mask & possible) == 0)
    return ir_const(ir, 0);
  if ((~mask & possible) == 0)
    return insn->a;
  IrInsn inner = *ir_at(ir, insn->a);
  if (has_const(ir, &inner, IR_AND))
    return ir_binary_const(ir, IR_AND, IR_I64, inner.a, mask & const_of(ir, &inner));
  IrRef source = fold_low_bits(ir, insn->a, bit_length(mask));
  if (source != insn->a)
    return ir_binary(ir, IR_AND, IR_I64, source, insn->b);
  insn->type = IR_I64;
  return 0;
}

static IrRef inverted(IrBuilder *ir, IrRef truth) {
  IrInsn insn = *ir_at(ir, truth);
  if ((insn.op != IR_COMPARE && insn.op != IR_CONDITION) || !ir_is_general(insn.type))
    return 0;
  insn.aux ^= 1;
  return ir_emit(ir, insn);
}

static bool is_inversion(const IrBuilder *ir, IrRef ref, IrType type) {
  const IrInsn *insn = ir_at(ir, ref);
  return has_const(ir, insn, IR_XOR) && insn->type >= type &&
         (~const_of(ir, insn) & low_mask(bits_of(type))) == 0;
}

static IrRef fold_logic(IrBuilder *ir, IrInsn *insn) {
  if (insn->a == insn->b)
    return insn->op == IR_XOR ? ir_const(ir, 0) : as_type(ir, insn->type, insn->a);
  if (insn->op == IR_AND && ir_is_const(ir, insn->b))
    return fold_mask(ir, insn, const_of(ir, insn));
  if (equals(ir, insn->b, 0))
    return as_type(ir, insn->type, insn->a);
  if (are_words(ir, insn->type, insn->a, insn->b))
    return ir_extend(ir, ir_binary(ir, insn->op, IR_I32, insn->a, insn->b), 32, true);
  if (insn->op == IR_XOR && equals(ir, insn->b, 1))
    return inverted(ir, insn->a);
  if (insn->op != IR_AND)
    return fold_rotation(ir, insn);
  if (is_inversion(ir, insn->b, insn->type))
    return ir_binary(ir, IR_AND_NOT, insn->type, insn->a, ir_at(ir, insn->b)->a);
  if (is_inversion(ir, insn->a, insn->type))
    return ir_binary(ir, IR_AND_NOT, insn->type, insn->b, ir_at(ir, insn->a)->a);
  return 0;
}

// A left shift and a right shift together extract or extend a field.
static IrRef fold_shift_pair(IrBuilder *ir, const IrInsn *insn, IrRef source, unsigned left,
                             unsigned right) {
  unsigned field = bits_of(insn->type) - left;
  if (right > left || (right < left && field != 32))
    return 0;
  IrRef extended = 0;
  if (insn->op == IR_SHR)
    extended = ir_extend(ir, source, field, false);
  else if (field == 8 || field == 16 || field == 32)
    extended = ir_op(ir, IR_SIGN_EXTEND, insn->type, field, source, 0, 0);
  return extended ? ir_binary_const(ir, IR_SHL, insn->type, extended, left - right) : 0;
}

static IrRef fold_shift(IrBuilder *ir, IrInsn *insn) {
  unsigned bits = bits_of(insn->type);
  insn->b = narrowed(ir, insn->b, bits == 64 ? 6 : 5);
  if (!ir_is_const(ir, insn->b))
    return 0;
  unsigned count = (unsigned)const_of(ir, insn);
  unsigned width = ir_bits(ir, insn->a).width;
  if (count == 0)
    return as_type(ir, insn->type, insn->a);
  if (insn->op == IR_SAR && width < bits)
    insn->op = IR_SHR;
  if (insn->op == IR_SHR && width <= count)
    return ir_const(ir, 0);
  if (insn->op == IR_SHL)
    insn->a = fold_low_bits(ir, insn->a, bits - count);
  IrInsn inner = *ir_at(ir, insn->a);
  if (inner.type != insn->type || insn->op == IR_ROR)
    return 0;
  if (has_const(ir, &inner, insn->op) && const_of(ir, &inner) + count < bits)
    return ir_binary_const(ir, insn->op, insn->type, inner.a, const_of(ir, &inner) + count);
  if (insn->op != IR_SHL && has_const(ir, &inner, IR_SHL))
    return fold_shift_pair(ir, insn, inner.a, (unsigned)const_of(ir, &inner), count);
  return 0;
}

static IrRef fold_sign_extend(IrBuilder *ir, IrInsn *insn) {
  if (ir_bits(ir, insn->a).signed_width <= insn->aux)
    return as_type(ir, insn->type, insn->a);
  insn->a = fold_low_bits(ir, insn->a, insn->aux);
  if (ir_bits(ir, insn->a).signed_width <= insn->aux || insn->aux >= bits_of(insn->type))
    return as_type(ir, insn->type, insn->a);
  IrInsn inner = *ir_at(ir, insn->a);
  if (inner.op == IR_SIGN_EXTEND && inner.aux < insn->aux)
    return ir_op(ir, IR_SIGN_EXTEND, insn->type, inner.aux, inner.a, 0, 0);
  return 0;
}

static IrRef fold_compare_with_zero(IrBuilder *ir, const IrInsn *insn) {
  IrInsn inner = *ir_at(ir, insn->a);
  if ((inner.op == IR_XOR || inner.op == IR_SUB) && inner.type == insn->type)
    return ir_compare(ir, insn->type, insn->aux, inner.a, inner.b);
  if (ir_bits(ir, insn->a).width > 1)
    return 0;
  return insn->aux == IR_NE ? insn->a : inverted(ir, insn->a);
}

static IrRef fold_compare(IrBuilder *ir, IrInsn *insn) {
  static const uint8_t swapped[] = {IR_EQ, IR_NE,    IR_GT,       IR_LE,    IR_LT,
                                    IR_GE, IR_ABOVE, IR_BELOW_EQ, IR_BELOW, IR_ABOVE_EQ};
  IrCompare compare = insn->aux;
  if (ir_is_const(ir, insn->a))
    return ir_compare(ir, insn->type, swapped[compare], insn->b, insn->a);
  if (are_words(ir, insn->type, insn->a, insn->b))
    return ir_compare(ir, IR_I32, compare, insn->a, insn->b);
  if (equals(ir, insn->b, 1) && (compare == IR_BELOW || compare == IR_ABOVE_EQ))
    return ir_compare(ir, insn->type, compare == IR_BELOW ? IR_EQ : IR_NE, insn->a,
                      ir_const(ir, 0));
  if (!equals(ir, insn->b, 0))
    return 0;
  if (compare == IR_ABOVE || compare == IR_BELOW_EQ)
    insn->aux = compare == IR_ABOVE ? IR_NE : IR_EQ;
  return insn->aux <= IR_NE ? fold_compare_with_zero(ir, insn) : 0;
}

static IrRef fold_select(IrBuilder *ir, const IrInsn *insn) {
  if (ir_is_const(ir, insn->a) || insn->b == insn->c)
    return as_type(ir, insn->type, equals(ir, insn->a, 0) ? insn->c : insn->b);
  if (are_words(ir, insn->type, insn->b, insn->c))
    return ir_extend(ir, ir_select(ir, IR_I32, insn->a, insn->b, insn->c), 32, true);
  if (ir_bits(ir, insn->a).width > 1)
    return 0;
  if (equals(ir, insn->b, 1) && equals(ir, insn->c, 0))
    return insn->a;
  if (equals(ir, insn->b, 0) && equals(ir, insn->c, 1))
    return ir_binary_const(ir, IR_XOR, IR_I64, insn->a, 1);
  return 0;
}

static IrRef fold_multiply(IrBuilder *ir, const IrInsn *insn, uint64_t factor) {
  if (factor == 0)
    return insn->b;
  if (is_power_of_two(factor))
    return ir_binary_const(ir, IR_SHL, insn->type, insn->a, bit_length(factor) - 1);
  return 0;
}

static void normalise_operands(IrBuilder *ir, IrInsn *insn) {
  IrOp op = insn->op;
  bool commutes = op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR ||
                  op == IR_MIN || op == IR_MAX || op == IR_MUL_HIGH;
  if (commutes && ir_is_const(ir, insn->a)) {
    IrRef constant = insn->a;
    insn->a = insn->b;
    insn->b = constant;
  }
  if (insn->type != IR_I32)
    return;
  if (op != IR_SELECT)
    insn->a = narrowed(ir, insn->a, 32);
  insn->b = narrowed(ir, insn->b, 32);
  insn->c = narrowed(ir, insn->c, 32);
}

IrRef fold_general(IrBuilder *ir, IrInsn *insn) {
  if (insn->op == IR_CONDITION || insn->op == IR_NZCV)
    return fold_condition(ir, insn);
  if (insn->op == IR_HELPER)
    return 0;
  normalise_operands(ir, insn);
  bool by_const = ir_is_const(ir, insn->b);
  uint64_t constant = const_of(ir, insn);
  switch (insn->op) {
    case IR_ADD:
      return by_const ? fold_add_const(ir, insn, constant) : fold_rotation(ir, insn);
    case IR_SUB:
      return by_const ? ir_binary_const(ir, IR_ADD, insn->type, insn->a, -constant) : 0;
    case IR_MUL:
      return by_const ? fold_multiply(ir, insn, constant) : 0;
    case IR_DIV:
    case IR_REM:
      return by_const ? fold_division(ir, insn, constant) : 0;
    case IR_AND_NOT:
      return by_const ? ir_binary_const(ir, IR_AND, insn->type, insn->a, ~constant) : 0;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
      return fold_logic(ir, insn);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
    case IR_ROR:
      return fold_shift(ir, insn);
    case IR_SIGN_EXTEND:
      return fold_sign_extend(ir, insn);
    case IR_COMPARE:
      return fold_compare(ir, insn);
    case IR_SELECT:
      return fold_select(ir, insn);
    default:
      return 0;
  }
}
