// Which bits of an operation's result depend on undefined bits of its operands.
//
// Compilers copy padding, and update bit fields and lanes beside bits that were never written. So
// the rules are exact for operations that move bits, and for sums and comparisons.

#include "inspect/check/checker.h"
#include "ir/evaluate.h"
#include "ir/evaluate_integer.h"
#include "ir/flags.h"
#include "ir/lanes.h"

typedef const Tracked *const Operands[3];

// A general value, with the least and the most that it might be.
typedef struct {
  uint64_t value, undefined, least, most;
} Bounds;

static Bounds bounds_of(const Tracked *tracked, unsigned bits, uint64_t flipped) {
  uint64_t value = (tracked->value.u64[0] ^ flipped) & low_mask(bits);
  uint64_t undefined = tracked->undefined.u64[0] & low_mask(bits);
  return (Bounds){value, undefined, value & ~undefined, value | undefined};
}

static IrValue flip(const Tracked *tracked, bool flips) {
  IrValue value = tracked->value;
  for (int half = 0; flips && half < 2; half++)
    value.u64[half] ^= tracked->undefined.u64[half];
  return value;
}

// The bits that change when the undefined bits of some operands are inverted.
static IrValue by_trial(const IrInsn *insn, Operands in, IrValue result) {
  IrValue changed = {0};
  unsigned possible = is_undefined(in[0]) | is_undefined(in[1]) << 1 | is_undefined(in[2]) << 2;
  for (unsigned trial = possible; trial; trial = (trial - 1) & possible) {
    IrValue other = ir_evaluate(insn, flip(in[0], trial & 1), flip(in[1], trial & 2),
                                flip(in[2], trial & 4), &(FloatEnv){0});
    for (int half = 0; half < 2; half++)
      changed.u64[half] |= other.u64[half] ^ result.u64[half];
  }
  return changed;
}

// Any undefined bit spoils its whole lane. A scalar has one lane.
static IrValue by_lanes(const IrInsn *insn, Operands in) {
  bool converts = insn->op >= IR_FCONVERT && insn->op <= IR_FROM_INTEGER;
  IrTypeInfo to = ir_types[insn->type];
  IrTypeInfo from = converts ? ir_types[ir_source_type(insn)] : to;
  IrValue undefined = {0};
  for (unsigned lane = 0; lane < min_u64(to.lanes, from.lanes); lane++)
    for (int i = 0; i < 3; i++)
      if (lane_get(&in[i]->undefined, from.lane_bits, lane))
        lane_set(&undefined, to.lane_bits, lane, UINT64_MAX);
  if (insn->op == IR_FCOMPARE && to.lanes == 1)
    undefined.u64[0] &= 1;
  return undefined;
}

static bool equality_is_open(Bounds a, Bounds b) {
  uint64_t undefined = a.undefined | b.undefined;
  return undefined && !((a.value ^ b.value) & ~undefined);
}

static bool comparison_is_open(IrCompare compare, unsigned bits, Operands in) {
  bool is_signed = compare >= IR_LT && compare <= IR_LE;
  uint64_t sign = (uint64_t)is_signed << (bits - 1);
  Bounds a = bounds_of(in[0], bits, sign), b = bounds_of(in[1], bits, sign);
  if (compare <= IR_NE)
    return equality_is_open(a, b);
  return integer_compare(compare, bits, a.least ^ sign, b.most ^ sign) !=
         integer_compare(compare, bits, a.most ^ sign, b.least ^ sign);
}

static bool condition_is_open(IrCondition condition, Operands in) {
  FlagsKind kind = (FlagsKind)in[0]->value.u64[0];
  if (is_undefined(in[0]) || kind == FLAGS_BITS)
    return is_undefined(in[0]) || (in[1]->undefined.u64[0] & 15);
  unsigned bits = kind == FLAGS_SUB32 || kind == FLAGS_ADD32 || kind == FLAGS_FLOAT32 ? 32 : 64;
  Bounds a = bounds_of(in[1], bits, 0), b = bounds_of(in[2], bits, 0);
  bool compares = kind <= FLAGS_SUB64 || (kind <= FLAGS_ADD64 && b.most == 0);
  return compares && condition <= IR_IF_NE ? equality_is_open(a, b) : a.undefined || b.undefined;
}

static IrValue of_choice(const IrInsn *insn, Operands in) {
  Bounds holds = bounds_of(in[0], 64, 0);
  IrValue undefined = in[holds.value ? 1 : 2]->undefined;
  for (int half = 0; holds.undefined && !holds.least && half < 2; half++)
    undefined.u64[half] = in[1]->undefined.u64[half] | in[2]->undefined.u64[half] |
                          (in[1]->value.u64[half] ^ in[2]->value.u64[half]);
  return ir_evaluate(insn, value_of(1), undefined, undefined, NULL);
}

static uint64_t of_arithmetic(const IrInsn *insn, Operands in) {
  unsigned bits = ir_types[insn->type].lane_bits;
  Bounds a = bounds_of(in[0], bits, 0), b = bounds_of(in[1], bits, 0);
  uint64_t either = a.undefined | b.undefined;
  switch (insn->op) {
    case IR_ADD:
      return (either | ((a.least + b.least) ^ (a.most + b.most))) & low_mask(bits);
    case IR_SUB:
      return (either | ((a.least - b.most) ^ (a.most - b.least))) & low_mask(bits);
    case IR_MUL:
      return a.most && b.most ? (either | -either) & low_mask(bits) : 0;
    default:
      return comparison_is_open((IrCompare)insn->aux, bits, in);
  }
}

IrValue undefined_bits(const IrInsn *insn, Operands in, IrValue result) {
  switch (insn->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_COMPARE:
      return ir_is_general(insn->type) ? value_of(of_arithmetic(insn, in)) : by_lanes(insn, in);
    case IR_CONDITION:
      return value_of(condition_is_open((IrCondition)insn->aux, in));
    case IR_SELECT:
      return of_choice(insn, in);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
    case IR_ROR:
      if (in[1]->undefined.u64[0] & (ir_types[insn->type].lane_bits - 1U))
        return by_lanes(insn, in);
      return by_trial(insn, in, result);
    case IR_MIN:
    case IR_MAX:
    case IR_POPCOUNT:
    case IR_MUL_HIGH:
    case IR_DIV:
    case IR_REM:
    case IR_ADD_SAT:
    case IR_SUB_SAT:
      return by_lanes(insn, in);
    default:
      return insn->op >= IR_FADD && insn->op <= IR_FCOMPARE ? by_lanes(insn, in)
                                                            : by_trial(insn, in, result);
  }
}
