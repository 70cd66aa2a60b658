// What running a guest may and may not do to the process around it.

#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include "support/guest.h"

static const Setup compiling = {.threshold = 2, .window = WINDOW_GUARDED};

// Walks up from x0, dividing as it goes, until it faults or has made x1 rounds.
static const char walker[] =
    "start: fmov d1, #1.0; fmov d3, #3.0\n"
    "1: fdiv d0, d1, d3; ldrb w2, [x0], #1; subs x1, x1, #1; b.ne 1b; svc #0\n";

static StopReason walk(Guest *guest, uint64_t rounds) {
  guest->machine->cpu.general[0] = GUEST_DATA;
  guest->machine->cpu.general[1] = rounds;
  return guest_run(guest, "start")->reason;
}

static HostResult check_mappings(void *user, Machine *machine, HostRequest request,
                                 uint64_t number) {
  (void)user, (void)request, (void)number;
  FILE *maps = fopen("/proc/self/maps", "r");
  assert_non_null(maps);
  char rights[5];
  size_t count = 0;
  for (; fscanf(maps, "%*s %4s%*[^\n]", rights) == 1; count++)
    assert_null(strstr(rights, "wx"));
  assert_true(count > 0);
  fclose(maps);
  return machine_stop(machine, STOP_PAUSE);
}

TEST(no_page_is_writable_and_executable) {
  Guest guest;
  guest_load(&guest, &isa_a64, compiling, walker);
  guest.machine->host = check_mappings;
  assert_true(memory_protect(&guest.machine->memory, GUEST_DATA, 1, ACCESS_WRITE | ACCESS_EXECUTE));
  assert_int_equal(walk(&guest, 100), STOP_PAUSE);
  machine_forget_code(guest.machine);
  assert_int_equal(walk(&guest, 100), STOP_PAUSE);
  assert_true(guest_has_compiled(&guest, 2));
  guest_free(&guest);
}

static sigjmp_buf after_fault;
static void *volatile faulted_at;

static void on_own_fault(int number, siginfo_t *info, void *context) {
  (void)number, (void)context;
  faulted_at = info->si_addr;
  siglongjmp(after_fault, 1);
}

static void fault_in_the_host(void) {
  volatile char *page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_true(page != MAP_FAILED);
  if (!sigsetjmp(after_fault, 1))
    *page = 1;
  assert_ptr_equal(faulted_at, page);
  faulted_at = NULL;
  munmap((void *)page, PAGE_BYTES);
}

static HostResult fault_in_a_call(void *user, Machine *machine, HostRequest request,
                                  uint64_t number) {
  (void)user, (void)request, (void)number;
  fault_in_the_host();
  return machine_stop(machine, STOP_PAUSE);
}

TEST(the_hosts_handler_gets_its_own_faults_and_no_others) {
  struct sigaction own = {.sa_sigaction = on_own_fault, .sa_flags = SA_SIGINFO};
  assert_int_equal(sigaction(SIGSEGV, &own, NULL), 0);
  Guest guests[2];
  for (size_t i = 0; i < COUNT_OF(guests); i++) {
    guest_load(&guests[i], &isa_a64, compiling, walker);
    guests[i].machine->host = fault_in_a_call;
  }
  for (size_t i = 0; i < 2 * COUNT_OF(guests); i++) {
    Guest *guest = &guests[i % COUNT_OF(guests)];
    if (sigsetjmp(after_fault, 1))
      fail_msg("the guest's fault reached the host's handler");
    assert_int_equal(walk(guest, 0), STOP_FAULT);
    assert_int_equal(walk(guest, 100), STOP_PAUSE);
    fault_in_the_host();
    assert_true(guest_has_compiled(guest, 1));
  }
  for (size_t i = 0; i < COUNT_OF(guests); i++)
    guest_free(&guests[i]);
}

ENGINE_TEST(the_hosts_float_state_is_not_the_guests) {
  Guest guest;
  guest_load(&guest, &isa_a64, setup, walker);
  fesetround(FE_UPWARD);
  feraiseexcept(FE_INVALID | FE_DIVBYZERO);
  StopReason reason = walk(&guest, 100);
  int rounding = fegetround();
  int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO);
  fesetenv(FE_DFL_ENV);
  assert_int_equal(reason, STOP_PAUSE);
  assert_int_equal(rounding, FE_UPWARD);
  assert_int_equal(raised, FE_INVALID | FE_DIVBYZERO);
  assert_int_equal(guest.machine->cpu.vector[0].u64[0], 0x3fd5555555555555);
  assert_int_equal(guest.machine->cpu.float_env.flags, FLOAT_INEXACT);
  guest_free(&guest);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_page_is_writable_and_executable),
      cmocka_unit_test(the_hosts_handler_gets_its_own_faults_and_no_others),
      cmocka_unit_test(the_hosts_float_state_is_not_the_guests),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
