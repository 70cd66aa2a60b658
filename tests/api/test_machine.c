// Assembling and running through the public API.
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <trine/riscv.h>
#include <trine/trine.h>

#include "support/test.h"

enum { HOT = 100000 };

static const char functions[] =
    "sum:   li t0, 0\n"
    "1:     add t0, t0, a0\n"
    "       addi a0, a0, -1\n"
    "       bnez a0, 1b\n"
    "       mv a0, t0\n"
    "       ret\n"
    "spin:  j spin\n"
    "crash: addi a0, a0, -1\n"
    "       seqz t0, a0\n"
    "       addi t0, t0, -1\n"
    "       and t0, t0, sp\n"
    "       ld t0, -8(t0)\n"
    "       j crash\n"
    "relay: addi sp, sp, -16\n"
    "       sd ra, 8(sp)\n"
    "       li t3, 1000\n"
    "       call host\n"
    "       add a0, a0, t3\n"
    "       ld ra, 8(sp)\n"
    "       addi sp, sp, 16\n"
    "       ret\n"
    "wreck: li t3, 0\n"
    "       slli a0, a0, 1\n"
    "       ret\n"
    "main:  la a0, text\n"
    "       tail puts\n"
    "       .data\n"
    "text:  .asciz \"hello\"\n";

typedef struct {
  TrineHostFunction host;
  TrineProgram *program;
  TrineMachine *machine;
  char output[32];
} Guest;

static bool keep_output(void *user, int stream, const void *bytes, size_t size) {
  (void)stream;
  snprintf(((Guest *)user)->output, sizeof((Guest *)user)->output, "%.*s", (int)size,
           (const char *)bytes);
  return true;
}

static void guest_start(Guest *guest, void (*host)(void *, TrineMachine *)) {
  *guest = (Guest){.host = {"host", host, guest}};
  guest->program = trine_program_new(
      &(TrineProgramOptions){.host_functions = &guest->host, .host_function_count = 1});
  trine_program_add_text(guest->program, "functions.s", functions);
  trine_program_link(guest->program);
  guest->machine = trine_machine_new(
      guest->program, &(TrineMachineOptions){.streams = {.write = keep_output, .user = guest}});
}

static void guest_free(Guest *guest) {
  trine_machine_free(guest->machine);
  trine_program_free(guest->program);
}

static uint64_t address_of(const Guest *guest, const char *name) {
  uint64_t address = 0;
  trine_program_symbol(guest->program, name, &address);
  return address;
}

static const TrineStop *call(Guest *guest, const char *name, int64_t argument) {
  TrineValue value = trine_integer(argument);
  return trine_machine_call(guest->machine, address_of(guest, name), &value, 1);
}

static void keep_diagnostic(void *user, const TrineDiagnostic *diagnostic) {
  const TrineLocation *where = &diagnostic->where;
  snprintf(user, 100, "%s %u %u '%.*s'", where->file, (unsigned)where->line,
           (unsigned)where->column, (int)where->span_size, where->text + where->span_offset);
}

TEST(errors_are_structured_and_stick) {
  char seen[100] = "";
  TrineProgram *program = trine_program_new(
      &(TrineProgramOptions){.reporter = {.report = keep_diagnostic, .user = seen}});
  trine_program_add_text(program, "a.s", "li a0, 1\n  frob a0\n");
  assert_false(trine_program_link(program));
  assert_string_equal(seen, "a.s 2 3 'frob'");
  assert_memory_equal(trine_program_error(program), "a.s:2:3: ", 9);
  TrineMachine *machine = trine_machine_new(program, NULL);
  assert_int_equal(trine_machine_run(machine)->reason, TRINE_STOP_ERROR);
  assert_string_equal(trine_machine_error(machine), trine_program_error(program));
  trine_machine_free(machine);
  trine_program_free(program);
}

TEST(text_is_assembled_at_an_address_and_printed_again) {
  TrineProgram *program =
      trine_program_new(&(TrineProgramOptions){.has_text_address = true, .text_address = 0x7000});
  TrineBytes bytes;
  char text[40];
  trine_program_add_text(program, "a.s", "top: mov x0, 1\n b top\n .xword top");
  assert_true(trine_program_write(program, TRINE_FORMAT_BINARY, &bytes));
  assert_int_equal(bytes.size, 16);
  assert_memory_equal(bytes.data, "\x20\x00\x80\xd2\xff\xff\xff\x17\x00\x70\0\0\0\0\0\0", 16);
  assert_int_equal(trine_disassemble(TRINE_ARCH_A64, bytes.data + 4, 4, 0x7004, text, 40), 4);
  assert_non_null(strstr(text, "7000"));
  assert_int_equal(trine_disassemble(TRINE_ARCH_A64, bytes.data, 3, 0, text, 40), 0);
  trine_program_free(program);
}

TEST(memory_can_be_changed_before_a_run) {
  Guest guest;
  char byte;
  guest_start(&guest, NULL);
  assert_true(trine_machine_write(guest.machine, address_of(&guest, "text"), "j", 1));
  assert_false(trine_machine_read(guest.machine, 0, &byte, 1));
  assert_int_equal(call(&guest, "sum", 4)->result.integer, 10);
  assert_int_equal(trine_machine_run(guest.machine)->reason, TRINE_STOP_EXIT);
  assert_string_equal(guest.output, "jello\n");
  guest_free(&guest);
}

TEST(changed_code_takes_effect) {
  Guest guest;
  guest_start(&guest, NULL);
  assert_int_equal(call(&guest, "sum", HOT)->result.integer, (int64_t)HOT * (HOT + 1) / 2);
  uint32_t add_two = 0x00228293;  // addi t0, t0, 2
  assert_true(trine_machine_write(guest.machine, address_of(&guest, "sum") + 4, &add_two, 4));
  assert_int_equal(call(&guest, "sum", HOT)->result.integer, 2 * HOT);
  guest_free(&guest);
}

TEST(a_limited_call_goes_on_in_the_next_run) {
  Guest guest;
  guest_start(&guest, NULL);
  trine_machine_limit_instructions(guest.machine, 10);
  assert_int_equal(call(&guest, "sum", 100)->reason, TRINE_STOP_INSTRUCTION_LIMIT);
  assert_int_equal(trine_machine_instruction_count(guest.machine), 10);
  int total = trine_machine_find_register(guest.machine, "t0");
  assert_int_equal(trine_machine_get(guest.machine, total), 100 + 99 + 98);
  trine_machine_set(guest.machine, total, 0);
  trine_machine_limit_instructions(guest.machine, TRINE_NO_LIMIT);
  const TrineStop *stop = trine_machine_run(guest.machine);
  assert_int_equal(stop->reason, TRINE_STOP_RETURN);
  assert_int_equal(stop->result.integer, 97 * 98 / 2);
  guest_free(&guest);
}

static void call_crash(void *user, TrineMachine *machine) {
  (void)machine;
  call(user, "crash", 1);
}

TEST(calls_that_fault_leave_nothing_behind) {
  Guest guest;
  guest_start(&guest, call_crash);
  int stack = trine_machine_find_register(guest.machine, "sp");
  uint64_t before = trine_machine_get(guest.machine, stack);
  for (int i = 0; i < HOT; i++)
    assert_int_equal(call(&guest, "relay", 0)->reason, TRINE_STOP_FAULT);
  assert_int_equal(call(&guest, "sum", 3)->result.integer, 6);
  assert_int_equal(trine_machine_get(guest.machine, stack), before);
  guest_free(&guest);
}

TEST(a_stopped_program_goes_on_after_a_call_and_exits_once) {
  Guest guest;
  guest_start(&guest, NULL);
  trine_machine_limit_instructions(guest.machine, 3);
  assert_int_equal(trine_machine_run(guest.machine)->reason, TRINE_STOP_INSTRUCTION_LIMIT);
  trine_machine_limit_instructions(guest.machine, TRINE_NO_LIMIT);
  assert_int_equal(call(&guest, "sum", 3)->result.integer, 6);
  for (int i = 0; i < 2; i++)
    assert_int_equal(trine_machine_run(guest.machine)->reason, TRINE_STOP_EXIT);
  assert_string_equal(guest.output, "hello\n");
  guest_free(&guest);
}

static void call_back(void *user, TrineMachine *machine) {
  int64_t argument = trine_machine_argument(machine, TRINE_INTEGER, 0).integer;
  trine_machine_set_result(machine,
                           trine_integer(call(user, "wreck", argument)->result.integer + 1));
}

TEST(a_host_function_can_call_the_guest) {
  Guest guest;
  guest_start(&guest, call_back);
  for (int64_t i = 0; i < HOT; i++)
    assert_int_equal(call(&guest, "relay", i)->result.integer, 2 * i + 1 + 1000);
  guest_free(&guest);
}

static void pause_with_seven(void *user, TrineMachine *machine) {
  (void)user;
  trine_machine_set_result(machine, trine_integer(7));
  trine_machine_pause(machine);
}

TEST(a_host_function_can_pause) {
  Guest guest;
  guest_start(&guest, pause_with_seven);
  assert_int_equal(call(&guest, "relay", 0)->reason, TRINE_STOP_PAUSE);
  assert_int_equal(trine_machine_run(guest.machine)->result.integer, 1007);
  guest_free(&guest);
}

typedef struct {
  unsigned instructions, reads;
} Counts;

static void count_instruction(void *user, TrineMachine *machine, uint64_t pc) {
  assert_int_equal(pc, trine_machine_pc(machine));
  ((Counts *)user)->instructions++;
}

static void count_read(void *user, TrineMachine *machine, unsigned access, uint64_t address,
                       size_t size) {
  assert_int_equal(address,
                   trine_machine_get(machine, trine_machine_find_register(machine, "sp")) - 8);
  ((Counts *)user)->reads += access == TRINE_READ && size == 8;
}

TEST(hooks_see_instructions_and_accesses) {
  Guest guest;
  Counts counts = {0};
  guest_start(&guest, NULL);
  trine_machine_set_hooks(guest.machine, (TrineHooks){count_instruction, count_read, &counts});
  assert_int_equal(call(&guest, "crash", 4)->address, (uint64_t)-8);
  assert_int_equal(counts.instructions, 3 * 6 + 5);
  assert_int_equal(counts.reads, 3);
  assert_int_equal(trine_machine_explain(guest.machine)->where.line, 12);
  guest_free(&guest);
}

static void measure(void *user, TrineMachine *machine) {
  (void)user;
  const char *text = trine_machine_argument(machine, TRINE_STRING, 0).string;
  trine_machine_set_result(machine, trine_integer(text ? (int64_t)strlen(text) : -1));
}

TEST(emitted_code_runs_in_an_empty_machine) {
  TrineMachine *machine = trine_machine_new(NULL, &(TrineMachineOptions){.arch = TRINE_ARCH_RV64});
  TrineEmitter *emitter = trine_emitter_new(TRINE_ARCH_RV64);
  TrineLabel host = trine_new_label(emitter);
  trine_bind_address(emitter, host,
                     trine_machine_offer(machine, (TrineHostFunction){.call = measure}));
  trine_rv_tail(emitter, host);
  uint64_t address = trine_machine_load_emitted(machine, emitter);
  TrineValue text = trine_string("four"), wild = trine_integer(8);
  assert_int_equal(trine_machine_call(machine, address, &text, 1)->result.integer, 4);
  assert_int_equal(trine_machine_call(machine, address, &wild, 1)->result.integer, -1);
  trine_emitter_free(emitter);
  trine_machine_free(machine);
}

static void *spin(void *guest) {
  return (void *)(uintptr_t)call(guest, "spin", 0)->reason;
}

TEST(another_thread_can_interrupt) {
  Guest guest;
  pthread_t thread;
  void *reason;
  guest_start(&guest, NULL);
  assert_int_equal(pthread_create(&thread, NULL, spin, &guest), 0);
  trine_machine_interrupt(guest.machine);
  pthread_join(thread, &reason);
  assert_int_equal((uintptr_t)reason, TRINE_STOP_INTERRUPT);
  assert_int_equal(call(&guest, "sum", 3)->result.integer, 6);
  guest_free(&guest);
}

// Runs both a program of its own and the shared one, into faults in hot code.
static void *work(void *shared) {
  Guest guests[2] = {[1].program = ((Guest *)shared)->program};
  guest_start(&guests[0], NULL);
  guests[1].machine = trine_machine_new(guests[1].program, NULL);
  bool is_right = true;
  for (int i = 0; i < 20; i++) {
    Guest *guest = &guests[i % 2];
    is_right &= call(guest, "crash", HOT)->reason == TRINE_STOP_FAULT &&
                trine_machine_explain(guest->machine)->where.line == 12 &&
                call(guest, "sum", 1000)->result.integer == 500500;
  }
  trine_machine_free(guests[1].machine);
  guest_free(&guests[0]);
  return is_right ? shared : NULL;
}

TEST(machines_work_from_separate_threads) {
  Guest shared;
  pthread_t threads[4];
  guest_start(&shared, NULL);
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, work, &shared), 0);
  for (size_t i = 0; i < COUNT_OF(threads); i++) {
    void *result;
    pthread_join(threads[i], &result);
    assert_non_null(result);
  }
  guest_free(&shared);
}

static volatile char *host_page;

static void open_host_page(int number) {
  (void)number;
  mprotect((void *)host_page, 1, PROT_READ | PROT_WRITE);  // NOLINT(bugprone-signal-handler)
}

static void touch_host_page(void *user, TrineMachine *machine) {
  (void)user, (void)machine;
  mprotect((void *)host_page, 1, PROT_NONE);
  ++*host_page;
}

// The handler is set first before Trine's, and then after it.
TEST(the_hosts_signal_handler_keeps_working) {
  host_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int round = 1; round <= 2; round++) {
    Guest guest;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = open_host_page}, NULL);
    guest_start(&guest, touch_host_page);
    assert_int_equal(call(&guest, "crash", HOT)->reason, TRINE_STOP_FAULT);
    assert_int_equal(call(&guest, "relay", 0)->reason, TRINE_STOP_RETURN);
    touch_host_page(NULL, NULL);
    assert_int_equal(*host_page, 3 * round - 1);
    guest_free(&guest);
    touch_host_page(NULL, NULL);
  }
}

TEST(the_hosts_rounding_mode_does_not_change_a_literal) {
  TrineProgram *program = trine_program_new(&(TrineProgramOptions){.arch = TRINE_ARCH_RV64});
  trine_program_add_text(program, "a.s", ".double 0.3\n");
  TrineBytes bytes;
  fesetround(FE_UPWARD);
  bool is_written = trine_program_write(program, TRINE_FORMAT_BINARY, &bytes);
  int rounding = fegetround();
  fesetround(FE_TONEAREST);
  assert_true(is_written);
  assert_int_equal(rounding, FE_UPWARD);
  assert_memory_equal(bytes.data, &(double){0.3}, sizeof(double));
  trine_program_free(program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(errors_are_structured_and_stick),
      cmocka_unit_test(text_is_assembled_at_an_address_and_printed_again),
      cmocka_unit_test(the_hosts_rounding_mode_does_not_change_a_literal),
      cmocka_unit_test(memory_can_be_changed_before_a_run),
      cmocka_unit_test(changed_code_takes_effect),
      cmocka_unit_test(a_limited_call_goes_on_in_the_next_run),
      cmocka_unit_test(a_host_function_can_call_the_guest),
      cmocka_unit_test(calls_that_fault_leave_nothing_behind),
      cmocka_unit_test(a_stopped_program_goes_on_after_a_call_and_exits_once),
      cmocka_unit_test(a_host_function_can_pause),
      cmocka_unit_test(hooks_see_instructions_and_accesses),
      cmocka_unit_test(emitted_code_runs_in_an_empty_machine),
      cmocka_unit_test(another_thread_can_interrupt),
      cmocka_unit_test(machines_work_from_separate_threads),
      cmocka_unit_test(the_hosts_signal_handler_keeps_working),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
