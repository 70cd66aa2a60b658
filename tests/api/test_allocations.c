// Making each allocation fail in turn gives an error and no leak, whatever the API is asked to do.
#include <trine/trine.h>

#include "support/allocations.h"
#include "support/test.h"

typedef struct {
  const char *name, *text;
} Sample;

// Each exits with 7.
static const Sample samples[] = {
    {"a.S",
     "#define SEVEN 7\n.macro leave n\n mov x0, \\n\n mov x8, 93\n svc 0\n.endm\n"
     "_start: ldr x1, =text\n cbz x1, _start\n leave SEVEN\n.data\ntext: .asciz \"x\"\n"},
    {"a.s",
     "_start: la a0, text\n beqz a0, _start\n li a0, 7\n li a7, 93\n ecall\n.data\ntext: .word "
     "1\n"},
};

static TrineProgram *program_of(const Sample *sample) {
  TrineProgram *program = trine_program_new(NULL);
  trine_program_add_text(program, sample->name, sample->text);
  return program;
}

static bool finish(TrineProgram *program, bool is_done) {
  assert_int_equal(is_done, trine_program_error(program) == NULL);
  if (!is_done && !strstr(trine_program_error(program), "memory"))
    fail_msg("the error is: %s", trine_program_error(program));
  trine_program_free(program);
  return is_done;
}

static bool run(void *sample) {
  TrineProgram *program = program_of(sample);
  bool is_linked = trine_program_link(program);
  TrineMachine *machine =
      is_linked ? trine_machine_new(program, &(TrineMachineOptions){.interprets = true}) : NULL;
  const TrineStop *stop = trine_machine_run(machine);
  bool has_run = stop->reason == TRINE_STOP_EXIT;
  if (has_run)
    assert_int_equal(stop->status, strstr(((Sample *)sample)->name, ".asm") ? 0 : 7);
  else
    assert_non_null(strstr(trine_machine_explain(machine)->text, "memory"));
  trine_machine_free(machine);
  return finish(program, is_linked) && has_run;
}

static bool write_object(void *sample) {
  TrineProgram *program = program_of(sample);
  return finish(program, trine_program_write(program, TRINE_FORMAT_OBJECT, &(TrineBytes){0}));
}

static bool write_executable(void *sample) {
  TrineProgram *program = program_of(sample);
  return finish(program, trine_program_write(program, TRINE_FORMAT_EXECUTABLE, &(TrineBytes){0}));
}

static bool drop(void *user, const char *text, size_t size) {
  (void)user;
  return text && size;
}

static void count_finding(void *count, const TrineDiagnostic *diagnostic) {
  *(int *)count += diagnostic->severity == TRINE_WARNING;
}

static bool inspect(void *sample) {
  int findings = 0;
  TrineMachineOptions options = {.interprets = true,
                                 .reporter = {.report = count_finding, .user = &findings}};
  TrineProgram *program = program_of(sample);
  bool is_linked = trine_program_link(program);
  TrineMachine *machine = is_linked ? trine_machine_new(program, &options) : NULL;
  TrineInspection all = {
      .checks = true, .draws_frames = true, .traces = true, .profiles = true, .write = drop};
  bool is_done = trine_machine_inspect(machine, &all) &&
                 trine_machine_run(machine)->reason == TRINE_STOP_EXIT &&
                 trine_machine_write_reports(machine);
  if (is_done)
    assert_int_equal(findings, 3);
  else if (trine_machine_error(machine))  // Otherwise it was the guest's call that failed.
    assert_non_null(strstr(trine_machine_error(machine), "memory"));
  trine_machine_free(machine);
  return finish(program, is_linked) && is_done && !has_allocation_failed();
}

static bool list(void *sample) {
  TrineProgram *program = program_of(sample);
  return finish(program, trine_program_disassemble(program, false, drop, NULL));
}

static bool list_source(void *sample) {
  TrineProgram *program = program_of(sample);
  return finish(program, trine_program_disassemble(program, true, drop, NULL));
}

TEST(real_machines) {
  bool (*const attempts[])(void *) = {run, write_object, write_executable, list, list_source};
  for (size_t i = 0; i < COUNT_OF(samples); i++)
    for (size_t j = 0; j < COUNT_OF(attempts); j++)
      fail_each_allocation(attempts[j], (void *)&samples[i]);
}

TEST(inspecting) {
  Sample sample = {"a.s",
                   "main: stp x29, x30, [sp, #-32]!\n bl f\n cbz x9, 1f\n1: bl malloc\n"
                   " str x0, [x0, #8]\n bl free\n ldp x29, x30, [sp], #32\n ret\n"
                   "f: mov x0, 8\n mov x9, 1\n mov x19, 1\n ret\n"};
  fail_each_allocation(inspect, &sample);
}

TEST(ucpu) {
  Sample sample = {"a.asm",
                   ".data\ntext: .asciz \"x\"\n.text\nmain: mov x0, text\n sys 24\n halt\n"};
  bool (*const attempts[])(void *) = {run, write_executable, list, list_source};
  for (size_t i = 0; i < COUNT_OF(attempts); i++)
    fail_each_allocation(attempts[i], &sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(real_machines), cmocka_unit_test(inspecting),
                                     cmocka_unit_test(ucpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
