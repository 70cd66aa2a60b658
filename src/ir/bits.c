// Known bits: how wide each value can be. Folding drops extensions with this, and the JIT drops
// the check of an address that can't lie beyond the guard pages.

#include "ir/fold.h"

static unsigned least(unsigned a, unsigned b) {
  return a < b ? a : b;
}

static unsigned most(unsigned a, unsigned b) {
  return a > b ? a : b;
}

static unsigned less_by(unsigned value, unsigned amount, unsigned floor) {
  return value > amount + floor ? value - amount : floor;
}

typedef struct {
  unsigned width, signed_width;
} Range;

static Range operand_range(const IrBuilder *ir, IrRef ref, unsigned type_bits) {
  IrBits bits = ir_bits(ir, ref);
  if (type_bits == 64)
    return (Range){bits.width, bits.signed_width};
  return (Range){least(bits.width, type_bits), least(bits.width, type_bits) + 1};
}

static Range shifted_range(const IrBuilder *ir, const IrInsn *insn, Range a, unsigned type_bits) {
  bool is_known = ir_is_const(ir, insn->b);
  unsigned count = is_known ? (unsigned)(ir_at(ir, insn->b)->imm % type_bits) : 0;
  if (insn->op == IR_SHL)
    return is_known ? (Range){a.width + count, a.signed_width + count} : (Range){64, 64};
  if (insn->op == IR_SHR || a.width < type_bits)
    return (Range){less_by(a.width, count, 0), 64};
  return (Range){64, less_by(a.signed_width, count, 1)};
}

// As if the type were unbounded; the caller clips it.
static Range general_range(const IrBuilder *ir, const IrInsn *insn, unsigned type_bits) {
  Range a = operand_range(ir, insn->a, type_bits);
  Range b = operand_range(ir, insn->b, type_bits);
  Range either = {most(a.width, b.width), most(a.signed_width, b.signed_width)};
  switch (insn->op) {
    case IR_ADD:
      return (Range){either.width + 1, either.signed_width + 1};
    case IR_SUB:
      return (Range){64, either.signed_width + 1};
    case IR_MUL:
      return (Range){a.width + b.width, a.signed_width + b.signed_width};
    case IR_AND:
      return (Range){least(a.width, b.width), either.signed_width};
    case IR_AND_NOT:
      return (Range){a.width, either.signed_width};
    case IR_OR:
    case IR_XOR:
    case IR_MIN:
    case IR_MAX:
      return either;
    case IR_SELECT: {
      Range c = operand_range(ir, insn->c, type_bits);
      return (Range){most(b.width, c.width), most(b.signed_width, c.signed_width)};
    }
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
      return shifted_range(ir, insn, a, type_bits);
    case IR_REM:
      return (Range){insn->aux & IR_SIGNED && a.width == type_bits ? 64 : a.width, 64};
    case IR_MUL_HIGH:
      return (Range){insn->aux & IR_SIGNED ? 64 : less_by(a.width + b.width, type_bits, 0), 64};
    case IR_SIGN_EXTEND:
      return (Range){64, insn->aux};
    case IR_COMPARE:
    case IR_CONDITION:
      return (Range){1, 64};
    case IR_NZCV:
      return (Range){4, 64};
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_ENV_GET:
      return (Range){8, 64};
    default:
      return (Range){64, 64};
  }
}

static inline IrBits general_bits(unsigned width, unsigned signed_width) {
  return (IrBits){(uint8_t)least(width, 64), (uint8_t)least(least(signed_width, width + 1), 64),
                  false};
}

static unsigned vector_width(const IrBuilder *ir, const IrInsn *insn) {
  unsigned a = ir_bits(ir, insn->a).width;
  unsigned b = ir_bits(ir, insn->b).width;
  switch (insn->op) {
    case IR_PAIR:
      return b ? 64 + b : a;
    case IR_KEEP_LOW:
      return least(a, insn->aux * 8U);
    case IR_AND:
      return least(a, b);
    case IR_AND_NOT:
      return a;
    case IR_OR:
    case IR_XOR:
      return most(a, b);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
      return (unsigned)align_up(most(a, b), ir_types[insn->type].lane_bits);
    case IR_SELECT:
      return most(b, ir_bits(ir, insn->c).width);
    case IR_NAN_BOX:
      return 64;
    case IR_NAN_UNBOX:
      return 32;
    default:
      return 128;
  }
}

IrBits infer_bits(const IrBuilder *ir, const IrInsn *insn) {
  unsigned lane_bits = ir_types[insn->type].lane_bits;
  if (!ir_gives_general(insn)) {
    unsigned width = vector_width(ir, insn);
    if (insn->op != IR_NAN_BOX && insn->op != IR_KEEP_LOW && insn->op != IR_PAIR)
      width = least(width, ir_type_bytes(insn->type) * 8);
    return (IrBits){(uint8_t)width, 64, insn->op == IR_NAN_BOX};
  }
  if (insn->op == IR_FCOMPARE || insn->op == IR_ANY_BITS)
    return general_bits(1, 64);
  if (insn->op == IR_LOAD && insn->aux & IR_SIGNED)
    return general_bits(64, lane_bits);
  if (insn->op == IR_LOAD || insn->op == IR_EXTRACT)
    return general_bits(lane_bits, 64);
  Range range = general_range(ir, insn, lane_bits);
  if (lane_bits < 64)
    return general_bits(least(range.width, lane_bits), 64);
  return general_bits(range.width, range.signed_width);
}
