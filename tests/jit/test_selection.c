// Runs random trees on both engines, as the instructions of a machine made for the purpose.
//
// A case is a few trees in a row and then a system call. Its first trials are interpreted, and the
// rest compiled.

#include "ir/lanes.h"
#include "support/guest.h"
#include "support/trees.h"

enum { CASES = 8000, CASES_PER_MACHINE = 10, TRIALS = 16, CASE_SLOTS = 5, SLOT_BYTES = 4 };

typedef struct {
  Tree trees[CASE_SLOTS - 2];
  size_t count;
  bool is_endless;  // Its code seems to go on after the call, which makes the largest of regions.
} Case;

static unsigned lift_tree(IrBuilder *ir, const IsaCode *code) {
  const Case *current = code->program;
  size_t slot = code->pc / SLOT_BYTES % CASE_SLOTS;
  IrRef refs[TREE_MOST_OPERATIONS];
  if (slot < current->count)
    tree_build(&current->trees[slot], ir, refs);
  else if (slot == current->count || current->is_endless)
    ir_host(ir, HOST_SYSTEM_CALL, 0);
  else
    ir_fault(ir, FAULT_ILLEGAL_INSTRUCTION, 0);
  return SLOT_BYTES;
}

static bool print_if_different(const char *name, unsigned index, IrValue was, IrValue expected,
                               IrValue got) {
  if (memcmp(expected.u8, got.u8, sizeof got) == 0)
    return false;
  print_message("%s %u was %llx:%llx, should be %llx:%llx, is %llx:%llx\n", name, index,
                (long long)was.u64[1], (long long)was.u64[0], (long long)expected.u64[1],
                (long long)expected.u64[0], (long long)got.u64[1], (long long)got.u64[0]);
  return true;
}

static bool trial_differs(Random *random, Machine *machine, const Case *current) {
  CpuState *cpu = &machine->cpu;
  tree_fill_state(random, cpu);
  const CpuState input = *cpu;
  CpuState expected = input;
  unsigned ignored = 0;
  for (size_t i = 0; i < current->count; i++) {
    IrValue values[TREE_MOST_OPERATIONS];
    tree_evaluate(current->trees[i].code, current->trees[i].count, &expected, values);
    ignored |= current->trees[i].has_float_conditions ? FLOAT_INVALID : 0;
  }
  assert_int_equal(machine_run(machine)->reason, STOP_PAUSE);
  bool differs = print_if_different("float flags", 0, value_of(0),
                                    value_of(expected.float_env.flags | ignored),
                                    value_of(cpu->float_env.flags | ignored));
  for (unsigned i = 0; i < TREE_VARS; i++) {
    differs |= print_if_different("general", i, value_of(input.general[i]),
                                  value_of(expected.general[i]), value_of(cpu->general[i]));
    differs |= print_if_different("vector", i, input.vector[i], expected.vector[i], cpu->vector[i]);
  }
  return differs;
}

static void run_case(Random *random, Machine *machine, uint64_t pc) {
  Case current = {.count = 1 + random_below(random, COUNT_OF(current.trees))};
  current.is_endless = random_below(random, 100) == 0;
  bool flushes = machine->cpu.float_env.modes & FLOAT_FLUSH;
  for (size_t i = 0; i < current.count; i++) {
    do
      tree_make(random, &current.trees[i]);
    while (flushes && current.trees[i].has_float_conditions);
  }
  machine->program = &current;
  for (int trial = 0; trial < TRIALS; trial++) {
    machine->cpu.pc = pc;
    if (!trial_differs(random, machine, &current))
      continue;
    for (size_t i = 0; i < current.count; i++)
      tree_print(current.trees[i].code, current.trees[i].count);
    fail_msg("trial %d differs", trial);
  }
  machine->program = NULL;
}

// NaNs make a JIT give up runs of floats, so each machine has only a few cases.
static void run_cases(uint64_t seed, FloatEnv env, size_t count) {
  const Isa isa = {.word_bytes = 8,
                   .code_alignment = SLOT_BYTES,
                   .float_env = env,
                   .hot_vars = {0, 1, 2, 10, 11, 12, 13, 14, 15, 16},
                   .lift = lift_tree};
  Random random = {seed};
  for (size_t batch = 0; batch < count / CASES_PER_MACHINE; batch++) {
    Guest guest;
    guest_init(&guest, &isa,
               (Setup){.threshold = 1, .window = batch % 2 ? WINDOW_LOW : WINDOW_GUARDED});
    for (uint64_t i = 0; i < CASES_PER_MACHINE; i++)
      run_case(&random, guest.machine, i * CASE_SLOTS * SLOT_BYTES);
    assert_true(guest_has_compiled(&guest, CASES_PER_MACHINE));
    guest_free(&guest);
  }
}

TEST(with_underflow_before_rounding) {
  run_cases(1, (FloatEnv){.modes = FLOAT_TINY_BEFORE_ROUNDING}, CASES);
}

TEST(with_default_nans) {
  run_cases(2, (FloatEnv){.modes = FLOAT_DEFAULT_NAN}, CASES);
}

TEST(with_modes_that_the_host_lacks) {
  run_cases(3, (FloatEnv){.rounding = ROUND_UP}, CASES / 8);
  run_cases(4, (FloatEnv){.modes = FLOAT_FLUSH | FLOAT_TINY_BEFORE_ROUNDING}, CASES / 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_underflow_before_rounding),
      cmocka_unit_test(with_default_nans),
      cmocka_unit_test(with_modes_that_the_host_lacks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
