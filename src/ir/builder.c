#include "ir/builder.h"

#include "ir/evaluate.h"
#include "ir/fold.h"

// The code's capacity stands for both arrays, so it may not grow alone.
bool ir_grow(IrBuilder *ir) {
  size_t capacity = ir->code.capacity;
  bool has_grown = !ir->failed && VEC_RESERVE(&ir->code, max_u64(capacity, 256));
  IrBits *bits = has_grown ? realloc(ir->bits, ir->code.capacity * sizeof *bits) : NULL;
  if (bits)
    ir->bits = bits;
  else
    ir->code.capacity = capacity;
  ir->failed = !bits;
  return bits != NULL;
}

static inline IrRef append(IrBuilder *ir, const IrInsn *insn) {
  return ir_append(ir, *insn, infer_bits(ir, insn));
}

static IrBits constant_bits(uint64_t value) {
  uint64_t magnitude = (int64_t)value < 0 ? ~value : value;
  return (IrBits){(uint8_t)bit_length(value), (uint8_t)(bit_length(magnitude) + 1), false};
}

void ir_reset(IrBuilder *ir) {
  ir->code.count = 0;
  ir->failed = false;
  ir_append(ir, (IrInsn){.op = IR_NOP, .type = IR_I64}, constant_bits(0));
  ir_start_block(ir);
}

void ir_start_block(IrBuilder *ir) {
  memset(ir->vars, 0, sizeof ir->vars);
  ir->block_start = (IrRef)ir->code.count;
}

void ir_builder_free(IrBuilder *ir) {
  VEC_FREE(&ir->code);
  free(ir->bits);
  ir->bits = NULL;
}

void ir_assume(IrBuilder *ir, IrRef ref, IrBits bits) {
  if (ir->failed)
    return;
  IrBits *known = &ir->bits[ref];
  known->width = (uint8_t)min_u64(known->width, bits.width);
  known->signed_width = (uint8_t)min_u64(known->signed_width, bits.signed_width);
  known->is_boxed |= bits.is_boxed;
}

// The place for an operation with this hash. It holds one from this block, or 0.
static IrRef *recent_place(IrBuilder *ir, uint64_t hash) {
  IrRef *recent = &ir->recent[(hash * 0x9e3779b97f4a7c15U >> 48) % IR_RECENT_COUNT];
  if (*recent < ir->block_start || *recent >= ir->code.count)
    *recent = 0;
  return recent;
}

static IrRef append_once(IrBuilder *ir, const IrInsn *insn) {
  IrRef *recent = recent_place(
      ir, insn->op + (insn->aux << 8) + ((uint64_t)insn->a << 20) + ((uint64_t)insn->b << 32));
  if (!*recent || memcmp(ir_at(ir, *recent), insn, sizeof *insn) != 0)
    *recent = append(ir, insn);
  return *recent;
}

IrRef ir_const(IrBuilder *ir, uint64_t value) {
  IrRef *recent = recent_place(ir, value ^ value >> 32);
  if (!*recent || !ir_is_const(ir, *recent) || ir_at(ir, *recent)->imm != value)
    *recent = ir_append(ir, (IrInsn){IR_CONST, IR_I64, 0, 0, 0, 0, value}, constant_bits(value));
  return *recent;
}

bool ir_constant_value(const IrBuilder *ir, IrRef ref, IrValue *value) {
  if (ir->failed)
    return false;
  const IrInsn *insn = ir_at(ir, ref);
  if (insn->op == IR_CONST || insn->op == IR_NOP) {
    *value = (IrValue){{insn->imm, 0}};
    return true;
  }
  if (insn->op != IR_PAIR || !ir_is_const(ir, insn->a) || !ir_is_const(ir, insn->b))
    return false;
  *value = (IrValue){{ir_at(ir, insn->a)->imm, ir_at(ir, insn->b)->imm}};
  return true;
}

static IrRef constant_like(IrBuilder *ir, const IrInsn *insn, IrValue value) {
  return ir_gives_general(insn) ? ir_const(ir, value.u64[0]) : ir_vector_const(ir, value);
}

static IrRef emit_pure(IrBuilder *ir, IrInsn *insn) {
  IrValue a;
  IrValue b;
  IrValue c;
  if (insn->op != IR_PAIR && ir_constant_value(ir, insn->a, &a) &&
      ir_constant_value(ir, insn->b, &b) && ir_constant_value(ir, insn->c, &c))
    return constant_like(ir, insn, ir_evaluate(insn, a, b, c, NULL));
  IrRef folded = ir_is_general(insn->type) ? fold_general(ir, insn) : fold_vector(ir, insn);
  return folded || ir->failed ? folded : append_once(ir, insn);
}

void fold_offset(const IrBuilder *ir, IrInsn *access) {
  const IrInsn *sum = ir_at(ir, access->a);
  if (sum->op != IR_ADD || sum->type != IR_I64 || !ir_is_const(ir, sum->b))
    return;
  uint64_t offset = access->imm + ir_at(ir, sum->b)->imm;
  if (offset + IR_MAX_OFFSET < (uint64_t)2 * IR_MAX_OFFSET) {
    access->a = sum->a;
    access->imm = offset;
  }
}

static IrRef emit_load(IrBuilder *ir, IrInsn *load) {
  fold_offset(ir, load);
  unsigned size = ir_type_bytes(load->type);
  IrValue value = {0};
  if (!ir->read_constant || !ir_is_const(ir, load->a) ||
      !ir->read_constant(ir->user, ir_at(ir, load->a)->imm + load->imm, size, &value))
    return append(ir, load);
  if (load->aux & IR_SIGNED && ir_is_general(load->type))
    value.u64[0] = (uint64_t)sign_extend(value.u64[0], size * 8);
  return constant_like(ir, load, value);
}

static IrRef emit_store(IrBuilder *ir, IrInsn *store) {
  fold_offset(ir, store);
  unsigned size = ir_type_bytes(store->type);
  store->b = ir_is_general(store->type) ? fold_low_bits(ir, store->b, size * 8)
                                        : fold_low_bytes(ir, store->b, size);
  return ir_append(ir, *store, (IrBits){0});
}

IrRef ir_emit(IrBuilder *ir, IrInsn insn) {
  if (UNLIKELY(ir->failed))
    return 0;
  switch (insn.op) {
    case IR_MARK:
    case IR_BRANCH:
    case IR_JUMP:
      return ir_append(ir, insn, (IrBits){0});
    case IR_LOAD:
      return emit_load(ir, &insn);
    case IR_STORE:
      return emit_store(ir, &insn);
    case IR_FAULT_IF:
      return ir_bits(ir, insn.a).width == 0 ? 0 : ir_append(ir, insn, (IrBits){0});
    default:
      break;
  }
  if (ir_ops[insn.op].effect == IR_PURE)
    return emit_pure(ir, &insn);
  IrRef folded = ir_ops[insn.op].effect == IR_FLOAT ? fold_vector(ir, &insn) : 0;
  return folded ? folded : append(ir, &insn);
}

IrRef ir_vector_const(IrBuilder *ir, IrValue value) {
  IrRef low = ir_const(ir, value.u64[0]);
  return ir_binary(ir, IR_PAIR, IR_I64X2, low, ir_const(ir, value.u64[1]));
}

IrRef ir_lane_const(IrBuilder *ir, IrType type, uint64_t bits) {
  size_t lane_bytes = ir_types[type].lane_bits / 8U;
  IrValue value = {0};
  for (size_t lane = 0; lane < ir_types[type].lanes; lane++)
    store_le(&value.u8[lane * lane_bytes], lane_bytes, bits);
  return ir_is_general(type) ? ir_const(ir, value.u64[0]) : ir_vector_const(ir, value);
}

IrRef ir_binary_const(IrBuilder *ir, IrOp op, IrType type, IrRef a, uint64_t constant) {
  bool is_general = ir_is_general(type) || (op >= IR_SHL && op <= IR_ROR);
  return ir_binary(ir, op, type, a,
                   is_general ? ir_const(ir, constant) : ir_lane_const(ir, type, constant));
}

IrRef ir_not(IrBuilder *ir, IrType type, IrRef a) {
  return ir_binary_const(ir, IR_XOR, type, a, UINT64_MAX);
}

IrRef ir_negate(IrBuilder *ir, IrType type, IrRef a) {
  return ir_binary(ir, IR_SUB, type, ir_lane_const(ir, type, 0), a);
}

IrRef ir_extend(IrBuilder *ir, IrRef a, unsigned bits, bool is_signed) {
  if (bits >= 64)
    return a;
  if (!is_signed)
    return ir_binary_const(ir, IR_AND, IR_I64, a, low_mask(bits));
  if (bits == 8 || bits == 16 || bits == 32)
    return ir_op(ir, IR_SIGN_EXTEND, IR_I64, bits, a, 0, 0);
  IrRef at_top = ir_binary_const(ir, IR_SHL, IR_I64, a, 64 - bits);
  return ir_binary_const(ir, IR_SAR, IR_I64, at_top, 64 - bits);
}

// For a general type, or for the bytes of a vector.
IrRef ir_reverse_bits(IrBuilder *ir, IrType type, IrRef a) {
  static const uint64_t lower_halves[] = {0x5555555555555555, 0x3333333333333333,
                                          0x0f0f0f0f0f0f0f0f};
  if (ir_is_general(type))
    a = ir_unary(ir, IR_BYTE_SWAP, type, a);
  else
    type = IR_I64X2;
  for (unsigned step = 0; step < COUNT_OF(lower_halves); step++) {
    IrRef lower = ir_binary_const(ir, IR_AND, type, a, lower_halves[step]);
    IrRef upper = ir_binary_const(ir, IR_SHR, type, a, 1U << step);
    upper = ir_binary_const(ir, IR_AND, type, upper, lower_halves[step]);
    a = ir_binary(ir, IR_OR, type, ir_binary_const(ir, IR_SHL, type, lower, 1U << step), upper);
  }
  return a;
}

IrRef ir_float_negate(IrBuilder *ir, IrType type, IrRef a) {
  if (ir_is_scalar_float(type))
    a = ir_op(ir, IR_KEEP_LOW, IR_I64X2, ir_type_bytes(type), a, 0, 0);
  uint64_t sign = (uint64_t)1 << (ir_types[type].lane_bits - 1);
  return ir_binary(ir, IR_XOR, IR_I64X2, a, ir_lane_const(ir, type, sign));
}

IrRef ir_float_abs(IrBuilder *ir, IrType type, IrRef a) {
  uint64_t magnitude = low_mask(ir_types[type].lane_bits - 1U);
  return ir_binary(ir, IR_AND, IR_I64X2, a, ir_lane_const(ir, type, magnitude));
}
