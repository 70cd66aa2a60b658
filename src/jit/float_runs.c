#include "jit/float_runs.h"

#include "ir/fold.h"

enum { WORDS = 4 };

static IrType type_of(const IrBuilder *ir, IrRef ref) {
  return ir_at(ir, ref)->type;
}

// Comparisons of vectors share one guard.
static void suspect_if(FloatRun *run, IrType type, unsigned outcomes, IrRef a, IrRef b) {
  IrBuilder *ir = &run->region->ir;
  IrRef holds = ir_op(ir, IR_FCOMPARE, type, outcomes | IR_FLOAT_SILENT, a, b, 0);
  if (ir_is_scalar_float(type))
    ir_fault_if(ir, holds, GUARD_FLOATS, 0);
  else
    run->suspects = run->suspects ? ir_binary(ir, IR_OR, IR_I64X2, run->suspects, holds) : holds;
}

static uint64_t least_normal(IrType type) {
  return (uint64_t)1 << (ir_types[type].lane_bits == 64 ? 52 : 23);
}

static void forget_chain_end(FloatRun *run, IrRef ref) {
  for (size_t i = 0; i < run->chain_end_count; i++)
    if (run->chain_ends[i] == ref)
      run->chain_ends[i] = run->chain_ends[--run->chain_end_count];
}

// Two words of each vector, side by side.
static IrRef pick_words(IrBuilder *ir, IrRef a, IrRef b, unsigned first, unsigned second) {
  const unsigned words[] = {first, second, WORDS + first, WORDS + second};
  IrValue picks;
  for (size_t i = 0; i < WORDS; i++)
    picks.u32[i] = 0x03020100 + words[i] * 0x04040404;
  return ir_op(ir, IR_SHUFFLE, IR_I8X16, 0, a, b, ir_vector_const(ir, picks));
}

// Compares the top words of four products of one type at once.
static void check_four_products(IrBuilder *ir, const IrRef products[WORDS]) {
  IrType type = type_of(ir, products[0]);
  unsigned top = type == IR_F64;
  IrRef low = pick_words(ir, products[0], products[1], top, top);
  IrRef high = pick_words(ir, products[2], products[3], top, top);
  IrRef magnitudes = ir_float_abs(ir, IR_F32X4, pick_words(ir, low, high, 0, 2));
  IrRef least = ir_lane_const(ir, IR_I32X4, least_normal(type) >> 32 * top);
  IrRef equal = ir_compare(ir, IR_I32X4, IR_EQ, magnitudes, least);
  ir_fault_if(ir, ir_unary(ir, IR_ANY_BITS, IR_I64X2, equal), GUARD_FLOATS, 0);
}

static void check_products(FloatRun *run) {
  IrBuilder *ir = &run->region->ir;
  size_t count = run->product_count;
  run->product_count = 0;
  if (count >= WORDS - 1 && ir_is_scalar_float(type_of(ir, run->products[0]))) {
    run->products[WORDS - 1] = run->products[count - 1];
    check_four_products(ir, run->products);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    IrType type = type_of(ir, run->products[i]);
    IrRef magnitude = ir_float_abs(ir, type, run->products[i]);
    IrRef least = ir_lane_const(ir, type, least_normal(type));
    suspect_if(run, type, IR_FLOAT_EQUAL | IR_FLOAT_UNORDERED, magnitude, least);
    forget_chain_end(run, run->products[i]);
  }
}

static void check_all(FloatRun *run) {
  IrBuilder *ir = &run->region->ir;
  check_products(run);
  while (run->chain_end_count > 0) {
    IrRef one = run->chain_ends[--run->chain_end_count];
    IrRef other = one;
    if (run->chain_end_count > 0 &&
        type_of(ir, run->chain_ends[run->chain_end_count - 1]) == type_of(ir, one))
      other = run->chain_ends[--run->chain_end_count];
    suspect_if(run, type_of(ir, one), IR_FLOAT_UNORDERED, one, other);
  }
  if (run->suspects)
    ir_fault_if(ir, ir_unary(ir, IR_ANY_BITS, IR_I64X2, run->suspects), GUARD_FLOATS, 0);
  run->suspects = 0;
  run->first_unchecked = (IrRef)ir->code.count;
}

static bool is_arithmetic(const IrInsn *insn) {
  return insn->op >= IR_FADD && insn->op <= IR_FMA && ir_types[insn->type].lane_bits >= 32;
}

// The unchecked result that a value is, or is made from by clearing or boxing; or 0.
static IrRef unchecked_source(const FloatRun *run, IrRef ref) {
  const IrBuilder *ir = &run->region->ir;
  while (ir_at(ir, ref)->op == IR_KEEP_LOW || ir_at(ir, ref)->op == IR_NAN_BOX)
    ref = ir_at(ir, ref)->a;
  return ref >= run->first_unchecked && is_arithmetic(ir_at(ir, ref)) ? ref : 0;
}

// Anything that could tell one NaN from another has to wait for the checks.
static void take_operand(FloatRun *run, const IrInsn *insn, IrRef operand) {
  const IrBuilder *ir = &run->region->ir;
  IrRef source = unchecked_source(run, operand);
  if (!source || insn->op == IR_KEEP_LOW || insn->op == IR_NAN_BOX ||
      (insn->op == IR_NAN_UNBOX && ir_bits(ir, operand).is_boxed))
    return;
  bool takes_it_whole = insn->type == type_of(ir, source) &&
                        fold_low_bytes(ir, operand, ir_type_bytes(insn->type)) == source;
  if (!takes_it_whole || (!is_arithmetic(insn) && insn->op != IR_FCOMPARE))
    check_all(run);
}

static void note_product(FloatRun *run, IrRef ref) {
  const IrBuilder *ir = &run->region->ir;
  if (run->product_count > 0 && type_of(ir, run->products[0]) != type_of(ir, ref))
    check_products(run);
  run->products[run->product_count++] = ref;
  if (run->product_count == WORDS)
    check_products(run);
}

IrRef run_emit(FloatRun *run, IrInsn insn, bool may_open) {
  Region *region = run->region;
  IrBuilder *ir = &region->ir;
  if (!run->is_open && may_open && is_arithmetic(&insn)) {
    memcpy(run->committed, ir->vars, sizeof run->committed);
    run->is_open = true;
    run->first_unchecked = (IrRef)ir->code.count;
  }
  if (!run->is_open)
    return ir_emit(ir, insn);
  IrRef same = fold_doubling(ir, &insn);
  if (same)
    return same;
  const IrRef operands[] = {insn.a, insn.b, insn.c};
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    take_operand(run, &insn, operands[i]);
  if (!is_arithmetic(&insn))
    return ir_emit(ir, insn);
  if (run->chain_end_count == RUN_MOST_OPERATIONS)
    check_all(run);
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    forget_chain_end(run, unchecked_source(run, operands[i]));
  insn.aux |= IR_ANY_NAN;
  IrRef result = ir_emit(ir, insn);
  run->operation_count++;
  run->chain_ends[run->chain_end_count++] = result;
  if ((insn.op == IR_FMUL || insn.op == IR_FMA) &&
      region->machine->cpu.float_env.modes & FLOAT_TINY_BEFORE_ROUNDING)
    note_product(run, result);
  return result;
}

void run_close(FloatRun *run) {
  if (!run->is_open)
    return;
  Region *region = run->region;
  check_all(run);
  run->is_open = false;
  run->operation_count = 0;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    IrRef value = region->ir.vars[var];
    region->ir.vars[var] = run->committed[var];
    ir_set(&region->ir, var, value);
  }
}
