// What a guest can reach, and what it sees when memory or code changes under hot loops.

#include "support/guest.h"

enum { HOT = 200, MARK = 0x5a };

// Each function makes x2 accesses at x0 + x1. `late` is wild only in its last round.
static const char accesses[] =
    "load8: ldrb w3, [x0, x1]; subs x2, x2, #1; b.ne load8; svc #0\n"
    "store8: strb w3, [x0, x1]; subs x2, x2, #1; b.ne store8; svc #0\n"
    "load64: ldr x3, [x0, x1]; subs x2, x2, #1; b.ne load64; svc #0\n"
    "store64: str x3, [x0, x1]; subs x2, x2, #1; b.ne store64; svc #0\n"
    "load128: ldr q3, [x0, x1]; subs x2, x2, #1; b.ne load128; svc #0\n"
    "summed: add x4, x0, x1; ldrb w3, [x4]; subs x2, x2, #1; b.ne summed; svc #0\n"
    "late: subs x2, x2, #1; csel x4, x1, xzr, eq; add x4, x4, x0; ldrb w3, [x4]; b.ne late; svc "
    "#0\n"
    "walk: ldrb w3, [x0]; add x0, x0, x1; subs x2, x2, #1; b.ne walk; svc #0\n"
    "apart: ldrb w4, [x0, x1]; cmp x2, #1; b.gt 1f; ldrb w3, [x0]\n"
    "1: subs x2, x2, #1; b.ne apart; svc #0\n"
    "narrow: asr x4, x1, #20; ldrb w3, [x4]; subs x2, x2, #1; b.ne narrow; svc #0\n";

static const Stop *run_with(Guest *guest, const char *name, uint64_t x0, uint64_t x1) {
  uint64_t *x = guest->machine->cpu.general;
  x[0] = x0;
  x[1] = x1;
  x[2] = HOT;
  return guest_run(guest, name);
}

static void expect_success(Guest *guest, const char *name, uint64_t x0, uint64_t x1) {
  assert_int_equal(run_with(guest, name, x0, x1)->reason, STOP_PAUSE);
}

static void expect_fault(const Stop *stop, uint64_t address) {
  assert_int_equal(stop->reason, STOP_FAULT);
  assert_true(stop->fault == FAULT_READ || stop->fault == FAULT_WRITE);
  assert_int_equal(stop->detail, address);
}

ENGINE_TEST(no_address_wraps_onto_valid_memory) {
  static const char *const names[] = {"load8", "store64", "load128", "summed", "late", "walk"};
  Guest guest;
  guest_load(&guest, &isa_a64, setup, accesses);
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    for (unsigned bit = 31; bit < 64; bit++) {
      // Fresh code has its guesses back.
      machine_forget_code(guest.machine);
      expect_success(&guest, names[i], GUEST_DATA, 0);
      uint64_t far = (uint64_t)1 << bit;
      expect_fault(run_with(&guest, names[i], GUEST_DATA, far), GUEST_DATA + far);
      expect_fault(run_with(&guest, names[i], GUEST_DATA, -far), GUEST_DATA - far);
      expect_fault(run_with(&guest, names[i], GUEST_DATA + far, 0), GUEST_DATA + far);
    }
  }
  assert_true(guest_has_compiled(&guest, COUNT_OF(names)));
  guest_free(&guest);
}

// An unchecked access to one of these would succeed, where any other wild one meets a signal.
ENGINE_TEST(the_hosts_memory_is_out_of_reach) {
  static const char *const names[] = {"load8", "store8", "summed", "late", "walk"};
  uint8_t secret = MARK;
  Guest guest;
  guest_load(&guest, &isa_a64, setup, accesses);
  uint64_t address = (uintptr_t)&secret - guest.machine->memory.base;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    expect_success(&guest, names[i], GUEST_DATA, 0);
    // Often enough for the code to be compiled again, without its guesses.
    for (int round = 0; round < 20; round++) {
      expect_fault(run_with(&guest, names[i], GUEST_DATA, address - GUEST_DATA), address);
      assert_int_equal(guest.machine->cpu.general[3], 0);
      expect_fault(run_with(&guest, names[i], address, 0), address);
      assert_int_equal(guest.machine->cpu.general[3], 0);
    }
  }
  // A valid sum proves nothing of its terms.
  for (int round = 0; round < 20; round++) {
    expect_success(&guest, "apart", GUEST_DATA, 0);
    expect_fault(run_with(&guest, "apart", address, GUEST_DATA - address), address);
  }
  expect_success(&guest, "narrow", 0, (uint64_t)GUEST_DATA << 20);
  if (fits_signed((int64_t)address, 44))
    expect_fault(run_with(&guest, "narrow", 0, address << 20), address);
  assert_int_equal(secret, MARK);
  guest_free(&guest);
}

ENGINE_TEST(wild_terms_may_have_a_valid_sum) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup, accesses);
  assert_true(memory_poke(&guest.machine->memory, GUEST_DATA, &(uint8_t){MARK}, 1));
  expect_success(&guest, "load8", GUEST_DATA + 1, 0);
  for (unsigned bit = 0; bit < 64; bit++) {
    guest.machine->cpu.general[3] = 0;
    expect_success(&guest, "load8", GUEST_DATA - ((uint64_t)1 << bit), (uint64_t)1 << bit);
    assert_int_equal(guest.machine->cpu.general[3], MARK);
  }
  guest_free(&guest);
}

static void check_end(Guest *guest, uint64_t end) {
  static const struct {
    const char *name;
    unsigned size;
  } cases[] = {{"load8", 1}, {"store8", 1}, {"load64", 8}, {"store64", 8}, {"load128", 16}};
  uint8_t last = 0;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    guest->machine->cpu.general[3] = 0;
    expect_success(guest, cases[i].name, end - cases[i].size, 0);
    guest->machine->cpu.general[3] = UINT64_MAX;
    expect_fault(run_with(guest, cases[i].name, end - cases[i].size, 1), end - cases[i].size + 1);
    assert_int_equal(guest->machine->cpu.general[3], UINT64_MAX);
    assert_true(memory_peek(&guest->machine->memory, end - 1, &last, 1));
    assert_int_equal(last, 0);
  }
  expect_fault(run_with(guest, "walk", end - HOT / 2, 1), end);
  assert_int_equal(guest->machine->cpu.general[2], HOT / 2);
}

ENGINE_TEST(bounds_are_exact_to_the_byte) {
  for (int is_ragged = 0; is_ragged < 2; is_ragged++) {
    Guest guest;
    setup.limit = GUEST_STACK_TOP + (is_ragged ? 1001 : PAGE_BYTES);
    guest_load(&guest, &isa_a64, setup, accesses);
    assert_true(memory_map(&guest.machine->memory, GUEST_STACK_TOP, 1, ACCESS_WRITE));
    check_end(&guest, setup.limit);
    check_end(&guest, GUEST_DATA + GUEST_DATA_BYTES);
    expect_fault(run_with(&guest, "walk", GUEST_DATA + HOT / 2, UINT64_MAX), GUEST_DATA - 1);
    expect_fault(run_with(&guest, "load64", UINT64_MAX - 3, 0), UINT64_MAX - 3);
    assert_true(guest_has_compiled(&guest, 6));
    guest_free(&guest);
  }
}

static uint64_t run_sum(Guest *guest) {
  expect_success(guest, "sum", 0, 0);
  return guest->machine->cpu.general[0];
}

ENGINE_TEST(constant_loads_follow_their_memory) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "sum: mov x1, #0x1230000; ldr x3, [x1]; add x0, x0, x3; subs x2, x2, #1; b.ne sum\n"
             "svc #0\n"
             "store: str x1, [x0]; svc #0\n");
  Memory *memory = &guest.machine->memory;
  for (uint64_t value = 1; value < 3; value++) {
    expect_success(&guest, "store", GUEST_DATA, value);
    assert_int_equal(run_sum(&guest), value * HOT);
  }
  assert_true(memory_protect(memory, GUEST_DATA, 1, ACCESS_READ));
  machine_forget_code(guest.machine);
  assert_int_equal(run_sum(&guest), 2 * HOT);
  assert_true(memory_poke(memory, GUEST_DATA, &(uint8_t){3}, 1));
  assert_int_equal(run_sum(&guest), 3 * HOT);
  assert_true(memory_protect(memory, GUEST_DATA, 1, ACCESS_WRITE));
  expect_success(&guest, "store", GUEST_DATA, 4);
  assert_int_equal(run_sum(&guest), 4 * HOT);
  assert_true(memory_protect(memory, GUEST_DATA, 1, ACCESS_READ));
  machine_forget_code(guest.machine);
  assert_int_equal(run_sum(&guest), 4 * HOT);
  assert_true(memory_unmap(memory, GUEST_DATA, 1));
  expect_fault(run_with(&guest, "sum", 0, 0), GUEST_DATA);
  assert_true(guest_has_compiled(&guest, 4));
  guest_free(&guest);
}

// Each sums the results of 200 calls to each version of a function that it keeps rewriting.
static const char a64_rewriter[] =
    "start: ldr w4, first; ldr w5, second; str w5, [x0, #4]; mov x6, x0; mov x19, #0\n"
    "1: str w4, [x6]; dc cvau, x6; dsb ish; ic ivau, x6; dsb ish; isb; mov x7, #200\n"
    "2: blr x6; add x19, x19, x0; subs x7, x7, #1; b.ne 2b\n"
    "add w4, w4, #1 << 5; subs x1, x1, #1; b.ne 1b; mov x0, x19; svc #0\n"
    "first: mov x0, #1; second: ret\n";
static const char rv64_rewriter[] =
    ".option norvc; start: lw a4, first; lw a5, second; sw a5, 4(a0); mv a6, a0; li s1, 0\n"
    "1: sw a4, 0(a6); fence.i; li a7, 200\n"
    "2: jalr a6; add s1, s1, a0; addi a7, a7, -1; bnez a7, 2b\n"
    "li t0, 1 << 20; add a4, a4, t0; addi a1, a1, -1; bnez a1, 1b; mv a0, s1; ecall\n"
    "first: li a0, 1; second: ret\n";

static void check_rewriting(Setup setup, const Isa *isa, const char *source) {
  enum { VERSIONS = 30 };
  Guest guest;
  guest_load(&guest, isa, setup, source);
  assert_true(memory_protect(&guest.machine->memory, GUEST_DATA, 1, ACCESS_WRITE | ACCESS_EXECUTE));
  uint64_t *arguments = &guest.machine->cpu.general[isa->convention.arguments[0]];
  arguments[0] = GUEST_DATA;
  arguments[1] = VERSIONS;
  assert_int_equal(guest_run(&guest, "start")->reason, STOP_PAUSE);
  assert_int_equal(arguments[0], HOT * VERSIONS * (VERSIONS + 1) / 2);
  assert_true(guest_has_compiled(&guest, VERSIONS));
  guest_free(&guest);
}

ENGINE_TEST(rewritten_code_takes_effect) {
  check_rewriting(setup, &isa_a64, a64_rewriter);
  check_rewriting(setup, &isa_rv64, rv64_rewriter);
}

ENGINE_TEST(hot_code_follows_pokes_and_protection) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup,
             "sum: bl callee; subs x2, x2, #1; b.ne sum; svc #0\n"
             "other: add x0, x0, #7\n"
             ".balign 4096; callee: add x0, x0, #1; ret\n");
  Memory *memory = &guest.machine->memory;
  uint64_t callee = guest_symbol(&guest, "callee");
  uint32_t word = 0;
  assert_int_equal(run_sum(&guest), HOT);
  assert_true(memory_peek(memory, guest_symbol(&guest, "other"), &word, sizeof word));
  assert_true(memory_poke(memory, callee, &word, sizeof word));
  assert_int_equal(run_sum(&guest), 7 * HOT);
  assert_true(memory_protect(memory, callee, 1, ACCESS_READ));
  assert_int_equal(run_with(&guest, "sum", 0, 0)->fault, FAULT_FETCH);
  assert_int_equal(guest.machine->cpu.pc, callee);
  assert_true(memory_protect(memory, callee, 1, ACCESS_EXECUTE));
  assert_int_equal(run_sum(&guest), 7 * HOT);
  assert_true(guest_has_compiled(&guest, 3));
  guest_free(&guest);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_address_wraps_onto_valid_memory),
      cmocka_unit_test(the_hosts_memory_is_out_of_reach),
      cmocka_unit_test(wild_terms_may_have_a_valid_sum),
      cmocka_unit_test(bounds_are_exact_to_the_byte),
      cmocka_unit_test(constant_loads_follow_their_memory),
      cmocka_unit_test(rewritten_code_takes_effect),
      cmocka_unit_test(hot_code_follows_pokes_and_protection),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
