// Whatever the builder makes of an expression has its value, its float flags and the bits claimed.

#include "ir/flags.h"
#include "support/trees.h"

enum { MOST_BUILT = 1024 };

static bool has_bits(const IrInsn *insn, IrBits bits, IrValue value) {
  unsigned width = value.u64[1] ? 64 + bit_length(value.u64[1]) : bit_length(value.u64[0]);
  if (insn->op == IR_SET)
    return true;
  if (!ir_gives_general(insn))
    return width <= bits.width && (!bits.is_boxed || value.u32[1] == UINT32_MAX);
  return width <= bits.width &&
         (uint64_t)sign_extend(value.u64[0], bits.signed_width) == value.u64[0];
}

static void check_tree(const Tree *tree, const IrBuilder *ir, const IrRef *refs, CpuState input) {
  IrValue expected[TREE_MOST_OPERATIONS];
  IrValue got[MOST_BUILT];
  CpuState plain = input;
  CpuState folded = input;
  tree_evaluate(tree->code, tree->count, &plain, expected);
  tree_evaluate(ir->code.items, ir->code.count, &folded, got);
  IrRef wrong_value = 0;
  IrRef wrong_bits = 0;
  for (IrRef ref = tree->count; --ref > 0;)
    if (memcmp(expected[ref].u8, got[refs[ref]].u8, sizeof(IrValue)) != 0)
      wrong_value = ref;
  for (IrRef ref = (IrRef)ir->code.count; --ref > 0;)
    if (!has_bits(ir_at(ir, ref), ir_bits(ir, ref), got[ref]))
      wrong_bits = ref;
  if (!wrong_value && !wrong_bits && plain.float_env.flags == folded.float_env.flags)
    return;
  tree_print(tree->code, tree->count);
  tree_print(ir->code.items, ir->code.count);
  fail_msg("wrong: the value of %u in the first, the bits of %u in the second, or the flags",
           wrong_value, wrong_bits);
}

static void build(const Tree *tree, IrBuilder *ir, IrRef *refs) {
  ir_reset(ir);
  tree_build(tree, ir, refs);
  assert_true(!ir->failed && ir->code.count <= MOST_BUILT);
}

TEST(random_trees_keep_their_values) {
  Random random = {1};
  static CpuState inputs[1021];
  for (size_t i = 0; i < COUNT_OF(inputs); i++)
    tree_fill_state(&random, &inputs[i]);
  IrBuilder ir = {0};
  for (int i = 0; i < 300000; i++) {
    Tree tree;
    IrRef refs[TREE_MOST_OPERATIONS];
    tree_make(&random, &tree);
    build(&tree, &ir, refs);
    for (int trial = 0; trial < 10; trial++)
      check_tree(&tree, &ir, refs, inputs[random_below(&random, COUNT_OF(inputs))]);
  }
  ir_builder_free(&ir);
}

// A reciprocal that is slightly off shows only beside the largest multiples of the divisor.
static void check_division(IrBuilder *ir, IrInsn division, uint64_t divisor, unsigned width) {
  bool is_signed = division.aux & IR_SIGNED;
  Tree tree = {.code = {{.op = IR_NOP, .type = IR_I64},
                        {.op = IR_GET, .type = IR_I64},
                        {IR_CONST, IR_I64, .imm = 64 - width},
                        {is_signed ? IR_SAR : IR_SHR, IR_I64, 0, 1, 2, 0, 0},
                        {IR_CONST, IR_I64, .imm = divisor},
                        {division.op, division.type, division.aux, 3, 4, 0, 0}},
               .count = 6};
  IrRef refs[TREE_MOST_OPERATIONS];
  build(&tree, ir, refs);
  uint64_t most = low_mask(width - is_signed);
  const uint64_t centres[] = {0, divisor, most, most - most % divisor};
  for (unsigned i = 0; i < 6 * COUNT_OF(centres); i++) {
    uint64_t dividend = centres[i / 6] + i % 3 - 1;
    check_tree(&tree, ir, refs,
               (CpuState){.general = {(i % 2 ? -dividend : dividend) << (64 - width)}});
  }
}

TEST(division_by_constants_is_exact) {
  Random random = {2};
  IrBuilder ir = {0};
  for (unsigned i = 0; i < 60000; i++) {
    uint64_t divisor = i % 3 == 0 ? random_edge(&random) : random_bits(&random);
    divisor = max_u64(divisor >> (i % 3 ? random_below(&random, 64) : 0), 1);
    // Often the widest dividend that the shorter sequence is used for, or one bit more.
    unsigned width = 64 - bit_length(divisor) + (unsigned)random_below(&random, 3);
    width = random_below(&random, 2) ? width : 64 - (unsigned)random_below(&random, 2) * 32 - i % 2;
    uint64_t form = random_bits(&random);
    IrInsn division = {.op = form & 1 ? IR_DIV : IR_REM,
                       .type = form & 6 ? IR_I64 : IR_I32,
                       .aux = form & IR_SIGNED};
    check_division(&ir, division, divisor, (unsigned)min_u64(max_u64(width, 2), 64));
  }
  ir_builder_free(&ir);
}

// The architecture manual's definitions: AddWithCarry() and ConditionHolds().
static bool holds_by_definition(IrCondition condition, FlagsKind kind, uint64_t a, uint64_t b) {
  unsigned bits = kind == FLAGS_SUB64 || kind == FLAGS_ADD64 ? 64 : 32;
  unsigned carry_in = kind <= FLAGS_SUB64;
  a &= low_mask(bits);
  b = (carry_in ? ~b : b) & low_mask(bits);
  unsigned __int128 sum = (unsigned __int128)a + b + carry_in;
  int64_t result = sign_extend((uint64_t)sum & low_mask(bits), bits);
  bool n = result < 0;
  bool z = result == 0;
  bool c = sum >> bits;
  bool v = (__int128)sign_extend(a, bits) + sign_extend(b, bits) + carry_in != result;
  const bool even[] = {z, c, n, v, c && !z, n == v, n == v && !z};
  return even[condition / 2] != condition % 2;
}

TEST(conditions_follow_their_definitions) {
  Random random = {3};
  IrBuilder ir = {0};
  for (unsigned i = 0; i < 400000; i++) {
    IrCondition condition = i % IR_IF_ALWAYS;
    FlagsKind kind = FLAGS_SUB32 + random_below(&random, 4);
    CpuState cpu = {0};
    cpu.general[0] = random_edge(&random);
    cpu.general[1] = random_edge(&random);
    ir_reset(&ir);
    IrRef a = ir_get(&ir, 0);
    ir_set_flags(&ir, kind, a,
                 random_below(&random, 2) ? ir_get(&ir, 1) : ir_const(&ir, cpu.general[1]));
    IrRef holds = ir_condition(&ir, condition);
    IrValue values[MOST_BUILT];
    tree_evaluate(ir.code.items, ir.code.count, &cpu, values);
    bool expected = holds_by_definition(condition, kind, cpu.general[0], cpu.general[1]);
    assert_int_equal(values[holds].u64[0], expected);
    assert_int_equal(flags_condition_holds(condition, flags_of_state(&cpu)), expected);
  }
  ir_builder_free(&ir);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_trees_keep_their_values),
      cmocka_unit_test(division_by_constants_is_exact),
      cmocka_unit_test(conditions_follow_their_definitions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
