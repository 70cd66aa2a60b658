// The public emitter's data, errors and objects. Objects are linked by GNU ld and run under QEMU.

#include "support/allocations.h"
#include "support/test.h"
#include "support/tools.h"
#include "trine/a64.h"
#include "trine/riscv.h"
#include "trine/trine.h"

enum { MIB = 1 << 20 };

typedef struct {
  TrineLabel entry, table, pointer, cases[2], add, done, twice, outside;
} Labels;

static Labels new_labels(TrineEmitter *e) {
  TrineLabel all[9];
  for (size_t i = 0; i < COUNT_OF(all); i++)
    all[i] = trine_new_label(e);
  Labels l = {all[0], all[1], all[2], {all[3], all[4]}, all[5], all[6], all[7], all[8]};
  trine_name_label(e, l.entry, "entry");
  trine_name_label(e, l.twice, "twice");
  trine_name_label(e, l.outside, "outside");
  return l;
}

// Returns 1000 + 20 + 300 + twice(2) + outside, by way of every kind of reference. With gaps, each
// of them is promoted.
static void emit_riscv(TrineEmitter *e, size_t gap) {
  const Labels l = new_labels(e);
  trine_set_compression(e, true);
  trine_bind(e, l.done);
  trine_rv_ld(e, TRINE_RV_RA, 0, TRINE_RV_SP);
  trine_rv_addi(e, TRINE_RV_SP, TRINE_RV_SP, 16);
  trine_rv_ret(e);
  trine_bind(e, l.entry);
  trine_rv_addi(e, TRINE_RV_SP, TRINE_RV_SP, -16);
  trine_rv_sd(e, TRINE_RV_RA, 0, TRINE_RV_SP);
  trine_rv_li(e, TRINE_RV_A0, 2);
  trine_rv_call(e, l.twice);
  trine_rv_lw_label(e, TRINE_RV_A1, l.outside);
  trine_rv_call(e, l.add);
  trine_rv_la(e, TRINE_RV_T0, l.table);
  trine_rv_lw(e, TRINE_RV_T1, 4, TRINE_RV_T0);
  trine_rv_add(e, TRINE_RV_T0, TRINE_RV_T0, TRINE_RV_T1);
  trine_rv_jr(e, TRINE_RV_T0);
  trine_emit_jump_table(e, l.table, l.cases, COUNT_OF(l.cases));
  trine_emit_zeros(e, gap);
  trine_bind(e, l.cases[1]);
  trine_rv_ld_label(e, TRINE_RV_A1, trine_literal64(e, 1000));
  trine_rv_ld_label(e, TRINE_RV_T0, l.pointer);
  trine_rv_jalr(e, TRINE_RV_RA, 0, TRINE_RV_T0);
  trine_rv_addi(e, TRINE_RV_A0, TRINE_RV_A0, 320);
  trine_rv_beqz(e, TRINE_RV_A0, l.entry);
  trine_rv_bnez(e, TRINE_RV_A0, l.done);
  trine_bind(e, l.cases[0]);
  trine_rv_ebreak(e);
  trine_bind(e, l.add);
  trine_rv_add(e, TRINE_RV_A0, TRINE_RV_A0, TRINE_RV_A1);
  trine_rv_ret(e);
  trine_align(e, 8);
  trine_bind(e, l.pointer);
  trine_emit_address(e, l.add);
}

static void emit_a64(TrineEmitter *e, size_t gap) {
  const Labels l = new_labels(e);
  trine_bind(e, l.done);
  trine_a64_ldr_x_post(e, TRINE_A64_LR, TRINE_A64_SP, 16);
  trine_a64_ret(e);
  trine_bind(e, l.entry);
  trine_a64_str_x_pre(e, TRINE_A64_LR, TRINE_A64_SP, -16);
  trine_a64_mov_x_imm(e, TRINE_A64_X0, 2);
  trine_a64_bl(e, l.twice);
  trine_a64_ldr_w_literal(e, TRINE_A64_W1, l.outside);
  trine_a64_bl(e, l.add);
  trine_a64_ldr_x_literal(e, TRINE_A64_X1, trine_literal64(e, 1000));
  trine_a64_adr(e, TRINE_A64_X2, l.table);
  trine_a64_ldrsw_x(e, TRINE_A64_X3, TRINE_A64_X2, 4);
  trine_a64_add_x(e, TRINE_A64_X2, TRINE_A64_X2, TRINE_A64_X3);
  trine_a64_br(e, TRINE_A64_X2);
  trine_bind(e, l.cases[1]);
  trine_a64_ldr_x_literal(e, TRINE_A64_X2, l.pointer);
  trine_a64_blr(e, TRINE_A64_X2);
  trine_a64_tbz_x(e, TRINE_A64_X0, 40, l.cases[0]);
  trine_emit_zeros(e, gap);
  trine_emit_jump_table(e, l.table, l.cases, COUNT_OF(l.cases));
  trine_bind(e, l.cases[0]);
  trine_a64_add_x_imm(e, TRINE_A64_X0, TRINE_A64_X0, 320);
  trine_a64_cbz_x(e, TRINE_A64_X0, l.entry);
  trine_a64_b(e, l.done);
  trine_bind(e, l.add);
  trine_a64_add_x(e, TRINE_A64_X0, TRINE_A64_X0, TRINE_A64_X1);
  trine_a64_ret(e);
  trine_align(e, 8);
  trine_bind(e, l.pointer);
  trine_emit_address(e, l.add);
}

static void check_program(TrineArch arch, void (*emit)(TrineEmitter *, size_t), size_t gap) {
  static const char driver[] =
      "long entry(void); int outside = 50000; long twice(long n) { return 2 * n; }\n"
      "int main(void) { return entry() == 51324 ? 7 : 1; }\n";
  TrineEmitter *e = trine_emitter_new(arch);
  emit(e, gap);
  size_t size = 0;
  void *object = trine_finish_object(e, &size);
  assert_null(trine_emitter_error(e));
  write_file("code.o", object, size);
  write_file("driver.c", driver, strlen(driver));
  free(object);
  trine_emitter_free(e);
  assert_int_equal(shell("M=%s; $M-linux-gnu-gcc -static driver.c code.o -o a && qemu-$M ./a",
                         arch == TRINE_ARCH_A64 ? "aarch64" : "riscv64"),
                   7);
}

TEST(objects_link_and_run) {
  static const size_t gaps[] = {0, 400, 8000, 40000, 2 * MIB};
  for (size_t i = 0; i < COUNT_OF(gaps); i++) {
    check_program(TRINE_ARCH_RV64, emit_riscv, gaps[i]);
    check_program(TRINE_ARCH_A64, emit_a64, gaps[i]);
  }
}

// The object of this one would be too large to write out in a test.
TEST(the_farthest_aarch64_forms_run) {
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_A64);
  TrineLabel near = trine_new_label(e), far = trine_new_label(e), back = trine_new_label(e);
  trine_a64_mov_x(e, TRINE_A64_X9, TRINE_A64_LR);
  trine_a64_bl(e, far);
  trine_a64_ret_x(e, TRINE_A64_X9);
  trine_bind(e, near);
  trine_a64_add_x_imm(e, TRINE_A64_X0, TRINE_A64_X0, 20);
  trine_a64_b(e, back);
  trine_emit_zeros(e, (size_t)129 * MIB);
  trine_bind(e, far);
  trine_a64_cbz_x(e, TRINE_A64_X0, near);
  trine_a64_add_x_imm(e, TRINE_A64_X0, TRINE_A64_X0, 300);
  trine_a64_cbnz_x(e, TRINE_A64_X0, near);
  trine_bind(e, back);
  trine_a64_ret(e);
  TrineMachine *machine = trine_machine_new(NULL, &(TrineMachineOptions){.arch = TRINE_ARCH_A64});
  TrineValue one = trine_integer(1);
  const TrineStop *stop =
      trine_machine_call(machine, trine_machine_load_emitted(machine, e), &one, 1);
  assert_int_equal(stop->reason, TRINE_STOP_RETURN);
  assert_int_equal(stop->result.integer, 321);
  trine_machine_free(machine);
  trine_emitter_free(e);
}

TEST(equal_literals_share_an_aligned_entry) {
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_RV64);
  trine_rv_nop(e);
  TrineLabel wide = trine_literal128(e, 1, 2), word = trine_literal32(e, 1);
  TrineLabel first = trine_literal64(e, 1);
  assert_int_equal(trine_literal64(e, 1).id, first.id);
  trine_emit_literals(e);
  TrineLabel second = trine_literal64(e, 1);
  uint32_t code[10];
  assert_int_equal(trine_finish(e, 0x1000, code, sizeof code), sizeof code);
  assert_memory_equal(code, ((uint32_t[]){0x13, 1, 1, 0, 1, 0, 2, 0, 1, 0}), sizeof code);
  assert_int_equal(trine_label_offset(e, word), 4);
  assert_int_equal(trine_label_offset(e, first), 8);
  assert_int_equal(trine_label_offset(e, wide), 16);
  assert_int_equal(trine_label_offset(e, second), 32);
  trine_emitter_free(e);
}

TEST(code_can_be_finished_again_elsewhere) {
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_RV32);
  TrineLabel here = trine_new_label(e), there = trine_new_label(e);
  trine_bind_address(e, there, 0x2000);
  trine_rv_j(e, there);
  trine_bind(e, here);
  trine_emit_address(e, here);
  assert_int_equal(trine_label_offset(e, here), SIZE_MAX);
  uint32_t code[3];
  assert_int_equal(trine_finish(e, 0x1000, code, sizeof code), 8);
  assert_memory_equal(code, ((uint32_t[]){0x0000106f, 0x1004}), 8);
  assert_int_equal(trine_finish(e, 0x402000, code, sizeof code), 12);
  assert_memory_equal(code, ((uint32_t[]){0xffc00f97, 0x000f8067, 0x402008}), 12);
  assert_int_equal(trine_final_offset(e, 4), 8);
  assert_int_equal(trine_final_offset(e, 9), SIZE_MAX);
  trine_emitter_free(e);
}

static void check_error(TrineEmitter *e, const char *expected) {
  static uint8_t code[3 * MIB];
  assert_int_equal(trine_finish(e, 0x10, code, sizeof code), 0);
  if (!strstr(trine_emitter_error(e), expected))
    fail_msg("'%s' lacks '%s'", trine_emitter_error(e), expected);
  trine_emitter_reset(e);
  assert_null(trine_emitter_error(e));
}

static void jump_over(TrineEmitter *e, size_t gap, bool is_bare) {
  TrineLabel label = trine_new_label(e);
  trine_rv_beqz(e, TRINE_RV_A0, is_bare ? trine_bare(label) : label);
  trine_emit_zeros(e, gap);
  trine_bind(e, label);
}

TEST(the_first_error_sticks) {
  assert_null(trine_emitter_new(TRINE_ARCH_UCPU));
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_RV64);
  trine_rv_j(e, trine_new_label(e));
  check_error(e, "label 1, used at offset 0, is never bound");
  trine_emit_address(e, trine_new_label(e));
  check_error(e, "never bound");
  trine_rv_j(e, (TrineLabel){0});
  check_error(e, "not one of this emitter's");
  TrineLabel label = trine_new_label(e);
  trine_bind(e, label);
  trine_bind(e, label);
  trine_align(e, 3);
  check_error(e, "label 1 is bound twice");
  trine_align(e, 32);
  check_error(e, "0x10 isn't aligned to 32");
  trine_emit_zeros(e, 4 * MIB);
  check_error(e, "the buffer has");
  trine_emit_zeros(e, SIZE_MAX);
  check_error(e, "2 GiB");
  trine_bind_address(e, trine_new_label(e), (uint64_t)1 << 32);
  check_error(e, "over 2 GiB from the code");
  trine_set_scratch(e, 0);
  check_error(e, "can't be the scratch");
  jump_over(e, 1, false);
  check_error(e, "isn't aligned to 2");
  jump_over(e, 4092, true);
  check_error(e, "4096 is not in -4096..4094, and it is bare");
  trine_set_scratch(e, TRINE_NO_SCRATCH);
  jump_over(e, MIB, false);
  check_error(e, "no scratch register");
  trine_emitter_free(e);
}

TEST(bare_branches_keep_their_size_and_scratch_can_be_chosen) {
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_RV64);
  trine_set_compression(e, true);
  jump_over(e, 0, true);
  TrineLabel far = trine_new_label(e);
  trine_bind_address(e, far, 0x400004);
  trine_set_scratch(e, TRINE_RV_T1.number);
  trine_rv_j(e, far);
  uint32_t code[3];
  assert_int_equal(trine_finish(e, 0, code, sizeof code), sizeof code);
  assert_memory_equal(code, ((uint32_t[]){0x00050263, 0x00400317, 0x00030067}), sizeof code);
  trine_emitter_free(e);
}

static bool emit_and_finish(void *user) {
  (void)user;
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_RV64);
  if (!e)
    return false;
  // A cascade that is long enough to need the worklist.
  TrineLabel labels[40];
  for (size_t i = 0; i < COUNT_OF(labels); i++) {
    trine_bind(e, labels[i] = trine_new_label(e));
    trine_rv_bltz(e, TRINE_RV_A0, labels[i ? i - 1 : 0]);
    trine_emit_zeros(e, i ? 4092 : 4096);
  }
  emit_riscv(e, 8000);
  size_t size = 0;
  void *object = trine_finish_object(e, &size);
  bool is_done = object != NULL;
  if (!is_done)
    assert_string_equal(trine_emitter_error(e), "out of memory");
  free(object);
  trine_emitter_free(e);
  return is_done;
}

TEST(any_allocation_may_fail) {
  fail_each_allocation(emit_and_finish, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(objects_link_and_run),
      cmocka_unit_test(the_farthest_aarch64_forms_run),
      cmocka_unit_test(equal_literals_share_an_aligned_entry),
      cmocka_unit_test(code_can_be_finished_again_elsewhere),
      cmocka_unit_test(the_first_error_sticks),
      cmocka_unit_test(bare_branches_keep_their_size_and_scratch_can_be_chosen),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
