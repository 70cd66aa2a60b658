// What held while a loop was profiled stops holding long after it has been compiled.

#include <stdio.h>

#include "support/guest.h"

enum { ROUNDS = 2000, LATE = 1500, A0 = 10, A1, A2, A3 };

// The body finds the round in a1, and in a2 one value before LATE and another from then on.
static void run_loop(Guest *guest, const char *body, uint64_t early, uint64_t late) {
  char source[512];
  snprintf(source, sizeof source,
           "start: li a0, 0; li a1, 0; li t1, %d; li t2, %d\n"
           "1: bne a1, t1, 2f; mv a2, a3; 2: %s\n"
           "addi a1, a1, 1; bne a1, t2, 1b; ecall\n",
           LATE, ROUNDS, body);
  guest_load(guest, &isa_rv64, (Setup){.threshold = 10, .window = WINDOW_GUARDED}, source);
  guest->machine->cpu.general[A2] = early;
  guest->machine->cpu.general[A3] = late;
  assert_int_equal(guest_run(guest, "start")->reason, STOP_PAUSE);
  assert_true(guest_has_compiled(guest, 1));
}

TEST(a_divisor_changes) {
  static const int64_t divisors[][2] = {{7, 9}, {7, 0}, {-3, 5}, {10, 10 + (1LL << 32)}, {-1, 4}};
  for (size_t i = 0; i < COUNT_OF(divisors); i++) {
    Guest guest;
    run_loop(&guest,
             "addi t3, a1, -900; div t0, t3, a2; remw t3, t3, a2; add a0, a0, t0; "
             "sub a0, a0, t3",
             (uint64_t)divisors[i][0], (uint64_t)divisors[i][1]);
    int64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
      int64_t divisor = divisors[i][round >= LATE];
      int dividend = round - 900;
      sum += divisor ? dividend / divisor - dividend % (int32_t)divisor : -1 - dividend;
    }
    assert_int_equal(guest.machine->cpu.general[A0], sum);
    guest_free(&guest);
  }
}

// Without its upper ones, a single reads as a NaN, which equals nothing.
TEST(a_single_loses_its_box) {
  Guest guest;
  run_loop(&guest, "fmv.d.x f1, a2; fadd.s f2, f1, f1; feq.s t0, f2, f2; add a0, a0, t0",
           0xffffffff3f800000, 0xfffffffe3f800000);
  assert_int_equal(guest.machine->cpu.general[A0], LATE);
  assert_int_equal(guest.machine->cpu.vector[2].u64[0], 0xffffffff7fc00000);
  guest_free(&guest);
}

TEST(a_comparison_between_saving_and_restoring_the_flags_meets_a_nan) {
  static const struct {
    const char *body;
    unsigned flags;
  } cases[] = {
      {"frflags t0; flt.d t3, f0, f1; fsflags t0", 0},
      {"frflags t0; flt.d t3, f0, f1", FLOAT_INVALID},
      {"frflags t0; flt.d t3, f0, f1; frflags t0; fsflags t0", FLOAT_INVALID},
      {"frflags t0; fdiv.d f2, f0, f0; flt.d t3, f0, f1; fsflags t0", 0},
      {"frflags t0; fdiv.d f2, f0, f0; frflags t0; flt.d t3, f0, f1; fsflags t0", FLOAT_INVALID},
      {"frflags t0; flt.d t3, f0, f1; ori t0, t0, 1; fsflags t0", FLOAT_INEXACT},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char body[160];
    snprintf(body, sizeof body, "fmv.d.x f1, a2; %s; add a0, a0, t3", cases[i].body);
    Guest guest;
    run_loop(&guest, body, 0x3ff0000000000000, 0x7ff8000000000000);
    assert_int_equal(guest.machine->cpu.general[A0], LATE);
    assert_int_equal(guest.machine->cpu.float_env.flags, cases[i].flags);
    guest_free(&guest);
  }
}

// AArch64 sees underflow before rounding, and the product here rounds up to the least normal
// number.
TEST(one_of_several_products_underflows) {
  for (unsigned tiny = 0; tiny < 4; tiny++) {
    char source[256];
    snprintf(source, sizeof source,
             "start: fmov d0, #1.0; fmov d1, d0; fmov d2, d0; fmov d3, d0; mov x0, #%d\n"
             "1: cmp x0, #1; fcsel d%u, d9, d10, eq; fmul d4, d0, d8; fmul d5, d1, d8\n"
             "fmul d6, d2, d8; fmul d7, d3, d8; subs x0, x0, #1; b.ne 1b; svc #0\n",
             ROUNDS, tiny);
    Guest guest;
    guest_load(&guest, &isa_a64, (Setup){.threshold = 10, .window = WINDOW_GUARDED}, source);
    IrValue *vector = guest.machine->cpu.vector;
    vector[8].u64[0] = 0x3feffffffffffffe;
    vector[9].u64[0] = 0x0010000000000001;
    vector[10].f64[0] = 1;
    assert_int_equal(guest_run(&guest, "start")->reason, STOP_PAUSE);
    assert_int_equal(vector[4 + tiny].u64[0], 0x0010000000000000);
    assert_int_equal(guest.machine->cpu.float_env.flags, FLOAT_UNDERFLOW | FLOAT_INEXACT);
    assert_true(guest_has_compiled(&guest, 1));
    guest_free(&guest);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_divisor_changes),
      cmocka_unit_test(one_of_several_products_underflows),
      cmocka_unit_test(a_single_loses_its_box),
      cmocka_unit_test(a_comparison_between_saving_and_restoring_the_flags_meets_a_nan),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
