// Calls that don't nest as expected, and every way of stopping or re-entering a hot run.

#include <signal.h>
#include <sys/time.h>

#include "support/guest.h"

enum { HOT = 500 };

static uint64_t result_of(Guest *guest, const char *name, uint64_t argument) {
  guest->machine->cpu.general[0] = argument;
  assert_int_equal(guest_run(guest, name)->reason, STOP_PAUSE);
  return guest->machine->cpu.general[0];
}

// Far deeper than the JIT's own stack of return addresses.
ENGINE_TEST(recursion_goes_as_deep_as_the_guests_stack) {
  const uint64_t depth = 1000000;
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "start: bl sum; svc #0\n"
             "sum: cbz x0, 1f; stp x0, x30, [sp, #-16]!; sub x0, x0, #1; bl sum\n"
             "ldp x1, x30, [sp], #16; add x0, x0, x1; 1: ret\n");
  assert_int_equal(result_of(&guest, "start", depth), depth * (depth + 1) / 2);
  guest.machine->cpu.general[0] = 3 * depth;
  const Stop *stop = guest_run(&guest, "start");
  assert_int_equal(stop->fault, FAULT_WRITE);
  assert_int_equal(stop->detail, GUEST_STACK_TOP - GUEST_STACK_BYTES - 16);
  assert_int_equal(guest.machine->cpu.general[0], 3 * depth - GUEST_STACK_BYTES / 16);
  assert_true(guest_has_compiled(&guest, 1));
  guest_free(&guest);
}

// Each adds 3 to x1 in each of x0 rounds.
ENGINE_TEST(returns_go_where_the_guest_says) {
  static const char *const names[] = {"long_jump", "no_return", "no_call", "skipping"};
  enum { ROUNDS = 300000 };
  Guest guest;
  guest_load(
      &guest, &isa_a64, setup,
      "long_jump: mov x19, sp; adr x20, 1f; mov x2, #3; bl descend; udf #0\n"
      "1: subs x0, x0, #1; b.ne long_jump; svc #0\n"
      "descend: str x30, [sp, #-16]!; add x1, x1, #1; subs x2, x2, #1; b.eq 1f\n"
      "bl descend; udf #0\n"
      "1: mov sp, x19; mov x30, x20; ret\n"
      "no_return: add x1, x1, #3; subs x0, x0, #1; b.eq 1f; bl no_return; udf #0; 1: svc #0\n"
      "no_call: add x1, x1, #3; adr x30, no_call; subs x0, x0, #1; b.eq 1f; ret; 1: svc #0\n"
      "skipping: bl skip; add x1, x1, #6; subs x0, x0, #1; b.ne skipping; svc #0\n"
      "skip: tst x0, #1 << 4; cset x2, eq; add x30, x30, x2, lsl #2; ret\n");
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    guest.machine->cpu.general[1] = 0;
    assert_int_equal(result_of(&guest, names[i], ROUNDS), 0);
    assert_int_equal(guest.machine->cpu.general[1], 3 * ROUNDS);
  }
  assert_true(guest_has_compiled(&guest, COUNT_OF(names)));
  guest_free(&guest);
}

// From `second`, the way to 1 folds away, and only the loop's later half leads there.
ENGINE_TEST(a_loop_may_be_entered_in_its_middle) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "start: mov x19, x0; mov x0, #0; mov x1, #1; bl either\n"
             "0: bl second; subs x19, x19, #1; b.ne 0b; svc #0\n"
             "second: mov x1, #0\n"
             "either: mov x2, #3; cbz x1, 2f\n"
             "1: add x0, x0, #100; .rept 100; eor x3, x3, x0; .endr\n"
             "2: add x0, x0, #1; subs x2, x2, #1; b.ne 1b; ret\n");
  assert_int_equal(result_of(&guest, "start", HOT), 303 + 203 * HOT);
  assert_true(guest_has_compiled(&guest, 1));
  guest_free(&guest);
}

ENGINE_TEST(a_jump_between_two_cases_of_a_switch_is_misaligned) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "start: adr x1, cases; and x2, x0, #7; add x1, x1, x2, lsl #2\n"
             "cmp x0, #1; cinc x1, x1, eq; br x1\n"
             "cases: .rept 8; b 1f; .endr\n"
             "1: subs x0, x0, #1; b.ne start; svc #0\n");
  guest.machine->cpu.general[0] = HOT;
  const Stop *stop = guest_run(&guest, "start");
  assert_int_equal(stop->fault, FAULT_MISALIGNED);
  assert_int_equal(stop->detail, guest_symbol(&guest, "cases") + 5);
  guest_free(&guest);
}

static const char endless[] =
    "branch: b branch\n"
    "conditional: cbz xzr, conditional\n"
    "indirect: adr x0, 1f; 1: br x0\n"
    "returning: adr x30, 1f; 1: ret\n"
    "calling: bl calling\n"
    "calling_indirectly: adr x0, 1f; 1: blr x0\n"
    "mutual: bl 1f; 1: bl mutual\n"
    "with_call: bl leaf; b with_call; leaf: ret\n"
    "irreducible: add x1, x1, #1; tbz x1, #0, 2f; 1: add x1, x1, #2; tbz x1, #5, irreducible\n"
    "2: add x1, x1, #4; b 1b\n"
    "floats: fadd d0, d0, d1; fmul d0, d0, d1; b floats\n"
    "stepping: msr fpsr, xzr; b stepping\n"
    "table: add x1, x1, #1; and x2, x1, #7; adr x0, 1f; add x0, x0, x2, lsl #2; br x0\n"
    "1: .rept 8; b table; .endr\n"
    "scattered: add x1, x1, #1; and x2, x1, #1023; adr x0, 1f; add x0, x0, x2, lsl #2; br x0\n"
    "1: .rept 1024; b scattered; .endr\n";
static const char *const endless_names[] = {
    "branch",    "conditional", "indirect", "returning", "calling", "calling_indirectly", "mutual",
    "with_call", "irreducible", "floats",   "stepping",  "table",   "scattered"};

static Machine *volatile to_interrupt;

static void interrupt(int number) {
  (void)number;
  machine_interrupt(to_interrupt);
}

// A loop that doesn't poll hangs this test. The timer counts processor time, so the loop gets hot.
ENGINE_TEST(every_endless_loop_can_be_interrupted) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup, endless);
  to_interrupt = guest.machine;
  assert_int_equal(sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = interrupt}, NULL), 0);
  for (size_t i = 0; i < 2 * COUNT_OF(endless_names); i++) {
    assert_int_equal(setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL),
                     0);
    assert_int_equal(guest_run(&guest, endless_names[i / 2])->reason, STOP_INTERRUPT);
  }
  guest_free(&guest);
}

ENGINE_TEST(every_endless_loop_stops_at_its_limit) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup, endless);
  for (size_t i = 0; i < COUNT_OF(endless_names); i++) {
    machine_limit_instructions(guest.machine, 100001);
    assert_int_equal(guest_run(&guest, endless_names[i])->reason, STOP_INSTRUCTION_LIMIT);
    assert_int_equal(machine_instruction_count(guest.machine), 100001 * (i + 1));
  }
  assert_true(guest_has_compiled(&guest, COUNT_OF(endless_names)));
  guest_free(&guest);
}

ENGINE_TEST(breakpoints_stop_hot_code_every_time) {
  static const char *const names[] = {"middle", "callee", "inner", "back", "after"};
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "start: mov x1, #0; 1: add x1, x1, #1; middle: bl callee\n"
             "after: cmp x1, x0; b.ne 1b; svc #0\n"
             "callee: nop; inner: mov x2, x1; back: ret\n");
  Machine *machine = guest.machine;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    uint64_t address = guest_symbol(&guest, names[i]);
    result_of(&guest, "start", HOT);
    assert_true(machine_set_breakpoint(machine, address, true));
    const Stop *stop = guest_run(&guest, "start");
    for (uint64_t round = 1; round <= HOT; round++, machine_run(machine)) {
      assert_int_equal(stop->reason, STOP_BREAKPOINT);
      assert_int_equal(machine->cpu.pc, address);
      assert_int_equal(machine->cpu.general[1], round);
    }
    assert_int_equal(stop->reason, STOP_PAUSE);
    assert_true(machine_set_breakpoint(machine, address, false));
  }
  assert_true(guest_has_compiled(&guest, 2 * COUNT_OF(names)));
  guest_free(&guest);
}

// Call 1 runs `inner` within the run. Call 2 forgets all code, now and then.
static HostResult serve_nested(void *user, Machine *machine, HostRequest request, uint64_t number) {
  (void)request;
  uint64_t *x = machine->cpu.general;
  if (number == 0)
    return machine_stop(machine, STOP_PAUSE);
  if (number == 2 && x[19] % 50 == 0)
    machine_forget_code(machine);
  if (number == 2)
    return HOST_DONE;
  uint64_t pc = machine->cpu.pc;
  machine->cpu.pc = guest_symbol(user, "inner");
  assert_int_equal(machine_run(machine)->reason, STOP_PAUSE);
  machine->cpu.pc = pc;
  return HOST_DONE;
}

// The inner run refills the cache, so a stale return address would lead into other code.
ENGINE_TEST(a_nested_run_may_forget_the_outer_ones_code) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "start: mov x19, x0; mov x0, #0; 1: bl outer; add x0, x0, #1; subs x19, x19, #1\n"
             "b.ne 1b; svc #0\n"
             "outer: mov x20, x30; bl asking; add x0, x0, #2; ret x20\n"
             "asking: mov x21, x30; svc #1; add x0, x0, #4; ret x21\n"
             "inner: mov x2, #40; 1: bl step; subs x2, x2, #1; b.ne 1b; svc #0\n"
             "step: add x0, x0, #8; cmp x2, #25; b.ne 1f; svc #2; 1: ret\n");
  guest.machine->host = serve_nested;
  assert_int_equal(result_of(&guest, "start", HOT), HOT * (1 + 2 + 4 + 40 * 8));
  assert_true(guest_has_compiled(&guest, HOT / 50));
  guest_free(&guest);
}

// Each leaves a third in its first argument, after dividing often under the mode in its second.
static void check_rounding(Setup setup, const Isa *isa, const char *source,
                           const uint64_t modes[3]) {
  static const uint64_t thirds[] = {0x3eaaaaab, 0x3eaaaaab, 0x3eaaaaaa};  // Nearest, up and down.
  Guest guest;
  guest_load(&guest, isa, setup, source);
  uint64_t *arguments = &guest.machine->cpu.general[isa->convention.arguments[0]];
  for (size_t i = 0; i < 7; i++) {
    arguments[1] = modes[2 * i % 3];
    assert_int_equal(guest_run(&guest, "start")->reason, STOP_PAUSE);
    assert_int_equal(arguments[0], thirds[2 * i % 3]);
  }
  assert_true(guest_has_compiled(&guest, 2));
  guest_free(&guest);
}

// The mode changes half-way through a hot loop.
ENGINE_TEST(rounding_follows_the_guests_mode) {
  check_rounding(setup, &isa_a64,
                 "start: msr fpcr, xzr; mov x2, #400; fmov s1, #1.0; fmov s3, #3.0\n"
                 "1: fdiv s0, s1, s3; cmp x2, #100; b.ne 2f; msr fpcr, x1\n"
                 "2: subs x2, x2, #1; b.ne 1b; fmov w0, s0; svc #0\n",
                 (const uint64_t[]){0, 1 << 22, 2 << 22});
  check_rounding(
      setup, &isa_rv64,
      "start: fsrmi 0; li a2, 400; li t0, 1; fcvt.s.w f1, t0; li t0, 3; fcvt.s.w f3, t0\n"
      "1: fdiv.s f0, f1, f3; slti t0, a2, 100; mul t0, t0, a1; fsrm t0\n"
      "addi a2, a2, -1; bnez a2, 1b; fmv.x.w a0, f0; ecall\n",
      (const uint64_t[]){0, 3, 2});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(recursion_goes_as_deep_as_the_guests_stack),
      cmocka_unit_test(returns_go_where_the_guest_says),
      cmocka_unit_test(a_loop_may_be_entered_in_its_middle),
      cmocka_unit_test(a_jump_between_two_cases_of_a_switch_is_misaligned),
      cmocka_unit_test(every_endless_loop_can_be_interrupted),
      cmocka_unit_test(every_endless_loop_stops_at_its_limit),
      cmocka_unit_test(breakpoints_stop_hot_code_every_time),
      cmocka_unit_test(a_nested_run_may_forget_the_outer_ones_code),
      cmocka_unit_test(rounding_follows_the_guests_mode),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
