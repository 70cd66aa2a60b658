// Runs random programs on the interpreter and the JIT side by side, and compares them at each stop.

#include <stdio.h>

#include "ir/flags.h"
#include "support/differential.h"
#include "support/guest.h"
#include "support/programs.h"

enum { PROGRAMS = 400, ROUNDS = 10, MOST_FAULTS = 24 };

typedef struct {
  Random random;
  uint64_t seed;
  Text source;
  Guest guests[2];  // The interpreter, and the JIT.
  uint64_t slice;   // The most instructions between stops, or 0 for no limit.
} Pair;

typedef struct {
  size_t faults, limits, regions;
} Totals;

static void expect_equal(Pair *pair, const char *what, uint64_t expected, uint64_t got) {
  if (expected == got)
    return;
  puts(text_string(&pair->source));
  fail_msg("seed %llu, at %#llx: %s is %#llx, not %#llx", (long long)pair->seed,
           (long long)pair->guests[0].machine->cpu.pc, what, (long long)got, (long long)expected);
}

static uint8_t *data_of(const Machine *machine) {
  return memory_span(&machine->memory, GUEST_DATA, GUEST_DATA_BYTES, ACCESS_WRITE);
}

static void compare_state(Pair *pair) {
  const Machine *a = pair->guests[0].machine;
  const Machine *b = pair->guests[1].machine;
  expect_equal(pair, "pc", a->cpu.pc, b->cpu.pc);
  expect_equal(pair, "the reason", a->stop.reason, b->stop.reason);
  expect_equal(pair, "the fault", a->stop.fault, b->stop.fault);
  expect_equal(pair, "the fault's detail", a->stop.detail, b->stop.detail);
  expect_equal(pair, "the count", machine_instruction_count(a), machine_instruction_count(b));
  for (size_t i = 0; i < a->isa->register_count; i++) {
    const IsaRegister *reg = &a->isa->registers[i];
    unsigned vector = reg->var - (unsigned)IR_VECTOR_VARS;
    if (reg->var < IR_VECTOR_VARS)
      expect_equal(pair, reg->name, a->cpu.general[reg->var], b->cpu.general[reg->var]);
    for (int half = 0; reg->var >= IR_VECTOR_VARS && reg->var < IR_VAR_COUNT && half < 2; half++)
      expect_equal(pair, reg->name, a->cpu.vector[vector].u64[half],
                   b->cpu.vector[vector].u64[half]);
  }
  expect_equal(pair, "NZCV", flags_of_state(&a->cpu), flags_of_state(&b->cpu));
  expect_equal(pair, "the float flags", a->cpu.float_env.flags, b->cpu.float_env.flags);
  expect_equal(pair, "whether memory differs", false,
               memcmp(data_of(a), data_of(b), GUEST_DATA_BYTES) != 0);
}

static void compare_executions(Pair *pair) {
  Map counts[2] = {0};
  for (int i = 0; i < 2; i++)
    assert_true(machine_execution_counts(pair->guests[i].machine, &counts[i]));
  expect_equal(pair, "the number of addresses run", counts[0].count, counts[1].count);
  for (size_t i = 0; i < counts[0].capacity; i++) {
    MapSlot slot = counts[0].slots[i];
    if (slot.value)
      expect_equal(pair, "an execution count", slot.value, map_get(&counts[1], slot.key));
  }
  map_free(&counts[0]);
  map_free(&counts[1]);
}

// Takes the random numbers by value, so that both machines get the same.
static void begin_round(Guest *guest, Random random, bool has_tame_floats) {
  Machine *machine = guest->machine;
  const Isa *isa = machine->isa;
  for (size_t i = 0; i < isa->register_count; i++) {
    const IsaRegister *reg = &isa->registers[i];
    IrValue tame = {.f64 = {(double)random_below(&random, 100) / 7}};
    if (reg->var < IR_VECTOR_VARS && reg->role != ROLE_FIXED)
      machine->cpu.general[reg->var] = random_edge(&random);
    else if (reg->var >= IR_VECTOR_VARS && reg->var < IR_VAR_COUNT)
      machine->cpu.vector[reg->var - IR_VECTOR_VARS].u64[0] =
          has_tame_floats ? tame.u64[0] : random_float_bits(&random, 64);
  }
  for (size_t at = 0; at < GUEST_DATA_BYTES; at += 8)
    store_le(data_of(machine) + at, 8, random_bits(&random));
  machine->cpu.general[isa->convention.arguments[0]] = GUEST_DATA + GUEST_DATA_BYTES / 2;
  machine->cpu.general[isa->convention.stack] = GUEST_STACK_TOP;
  machine->cpu.float_env.flags = 0;
  machine->cpu.pc = guest_symbol(guest, "start");
}

static void skip_instruction(Machine *machine) {
  IsaCode code = machine_code_at(machine, machine->cpu.pc);
  Text text = {0};
  machine->cpu.pc += machine->isa->print(&text, &code, &(IsaPrintStyle){0});
  text_free(&text);
}

static void run_round(Pair *pair, Totals *totals) {
  const Stop *stop = &pair->guests[0].machine->stop;
  unsigned faults = 0;
  do {
    uint64_t limit = pair->slice ? 1 + random_below(&pair->random, pair->slice) : 0;
    for (int i = 0; i < 2; i++) {
      if (limit)
        machine_limit_instructions(pair->guests[i].machine, limit);
      machine_run(pair->guests[i].machine);
    }
    compare_state(pair);
    for (int i = 0; i < 2 && stop->reason == STOP_FAULT; i++)
      skip_instruction(pair->guests[i].machine);
    faults += stop->reason == STOP_FAULT;
    totals->limits += stop->reason == STOP_INSTRUCTION_LIMIT;
  } while (stop->reason != STOP_PAUSE && faults < MOST_FAULTS);
  totals->faults += faults;
}

static void run_program(const Isa *isa, uint64_t seed, Totals *totals) {
  static const uint32_t thresholds[] = {1, 1, 2, 3, 8};
  static const uint64_t slices[] = {0, 0, 0, 700, 5000, NO_INSTRUCTION_LIMIT};
  // The second needs exact checks, and the third is too large for guesses about sums.
  static const uint64_t limits[] = {0, GUEST_STACK_TOP + 12, (uint64_t)1 << 38, GUEST_STACK_TOP, 0};
  Pair pair = {.random = {seed}, .seed = seed};
  program_make(&pair.random, isa, &pair.source);
  Setup setup = {.threshold = thresholds[random_below(&pair.random, COUNT_OF(thresholds))],
                 .window = seed % 2 ? WINDOW_LOW : WINDOW_GUARDED,
                 .lowest = seed % 4 == 1 ? 0 : 1 << 20};
  setup.limit = limits[random_below(&pair.random, COUNT_OF(limits))];
  pair.slice = slices[random_below(&pair.random, COUNT_OF(slices))];
  guest_load(&pair.guests[0], isa, (Setup){.limit = setup.limit}, text_string(&pair.source));
  guest_load(&pair.guests[1], isa, setup, text_string(&pair.source));
  for (int i = 0; i < 2 && seed % 5 == 0; i++)
    machine_count_executions(pair.guests[i].machine);
  for (int round = 0; round < ROUNDS; round++) {
    Random inputs = {random_bits(&pair.random)};
    for (int i = 0; i < 2; i++)
      begin_round(&pair.guests[i], inputs, round < ROUNDS / 2);
    run_round(&pair, totals);
  }
  compare_executions(&pair);
  totals->regions += pair.guests[1].machine->compiler ? pair.guests[1].region_count : ROUNDS;
  for (int i = 0; i < 2; i++)
    guest_free(&pair.guests[i]);
  text_free(&pair.source);
}

// FIRST_SEED in the environment picks other programs.
static void run_programs(const Isa *isa) {
  const char *choice = getenv("FIRST_SEED");
  uint64_t first = choice ? strtoull(choice, NULL, 10) : 0;
  Totals totals = {0};
  for (uint64_t seed = first; seed < first + PROGRAMS; seed++)
    run_program(isa, seed, &totals);
  print_message("%zu regions, %zu faults, %zu limits\n", totals.regions, totals.faults,
                totals.limits);
  assert_true(totals.regions > PROGRAMS && totals.faults > PROGRAMS && totals.limits > PROGRAMS);
}

TEST(a64_programs) {
  run_programs(&isa_a64);
}

TEST(rv64_programs) {
  run_programs(&isa_rv64);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a64_programs),
                                     cmocka_unit_test(rv64_programs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
