// What the assembler says about bad RISC-V instructions and directives.

#include "support/allocations.h"
#include "support/riscv.h"

typedef struct {
  const char *line;
  const char *marked;       // The text that the error points at.
  const char *text, *hint;  // Parts of each.
} Case;

static void check_cases(const Isa *isa, const char *march, const Case *cases, size_t count) {
  for (const Case *c = cases; c < cases + count; c++) {
    RvAssembly assembly = {isa, {.march = march}, .output = NULL};
    if (rv_test_assemble(&assembly, str_from(c->line)))
      fail_msg("'%s' was accepted", c->line);
    const Diag *got = &assembly.problem;
    Str marked = {c->line + got->where.start - 1, got->where.size};
    if (!str_equal(marked, str_from(c->marked)) || !strstr(got->text, c->text) ||
        !strstr(got->hint, c->hint))
      fail_msg("'%s' gave, at '%.*s': %s (%s)", c->line, STR_ARGS(marked), got->text, got->hint);
  }
}

TEST(test_operands) {
  static const Case cases[] = {
      {"addi a0, a0, 2048", "2048", "operand 3 of 'addi' is 2048, but must be in -2048..2047",
       "li t0, 2048"},
      {"add a0, a1, -2049", "-2049", "in -2048..2047", "li t0"},
      {"addi a0, a0, a1", "a1", "must be a number", "use add"},
      {"slliw a0, a0, a1", "a1", "must be a number", "use sllw"},
      {"mv a0, 5", "5", "must be an integer register", "use li"},
      {"li a0, a1", "a1", "must be a number", "use mv"},
      {"li a0, table", "table", "not the symbol 'table'", "use la"},
      {"sub a0, a0, 1", "1", "operand 3", "addi"},
      {"beq t0, 0, done", "0", "operand 2", "is written zero"},
      {"mul t0, t1, 4", "4", "operand 3", "li t2, 4"},
      {"beq a0, -5, done", "-5", "operand 2", "li t0, -5"},
      {"add a0, a1", "add", "missing operand 3", "'add rd, rs, rs' or 'add rd, rs, imm'"},
      {"add a0, a1, a2, a3", ", a3", "takes 3 operands", ""},
      {"add a0 a1 a2", "a1 a2", "expected a comma", ""},
      {"add a8, a1, a2", "a8", "operand 1 of 'add' must be an integer register", ""},
      {"fadd.d fa0, fa1, a2", "a2", "a floating-point register", ""},
      {"fadd.d fa0, fa1, fa2, up", "up", "rne, rtz", ""},
      {"lw a0, 4", "4", "offset(register)", "li"},
      {"lw a0, 2048(a1)", "2048(a1)", "the offset in operand 2", "add that to the base"},
      {"lw a0, table(a1)", "table(a1)", "not the symbol 'table'", "%lo"},
      {"lw a0, 4(a9)", "4(a9)", "a register in parentheses", ""},
      {"lw a0, [a1]", "[a1]", "an address such as 8(sp)", ""},
      {"sw a0, a1", "a1", "an address such as 8(sp)", ""},
      {"sw a0, table", "sw", "missing operand 3", "sw rs, symbol, scratch"},
      {"slli a0, a0, 64", "64", "in 0..63", ""},
      {"lui a0, 0x100000", "0x100000", "in 0..0xfffff", "li"},
      {"lui a0, %lo(table)", "%lo(table)", "relocation operator", "%hi, %pcrel_hi"},
      {"amoadd.w a0, a1, 4(a2)", "4(a2)", "must be 0", ""},
      {"csrr a0, mstatos", "mstatos", "control and status register", "'mstatus'"},
      {"call puts@got", "got", "@plt", ""},
      {"c.lw t0, 4(a0)", "t0", "x8..x15", ""},
      {"c.lw a0, 6(a0)", "6(a0)", "a multiple of 4 in 0..124", ""},
      {"c.addi16sp a0, 16", "a0", "must be sp", ""},
      {"mov a0, a1", "mov", "unknown instruction", "mv"},
      {"adid a0, a0, 1", "adid", "unknown instruction", "add"},
  };
  check_cases(&isa_rv64, "rv64gc", cases, COUNT_OF(cases));
}

TEST(test_extensions_and_widths) {
  static const Case cases[] = {
      {"div a0, a0, a1", "div", "the 'm' extension", ".option arch, +m"},
      {"fadd.d fa0, fa0, fa0", "fadd.d", "the 'd' extension", ""},
      {"sh1add a0, a0, a1", "sh1add", "the 'zba' extension", ""},
      {"rev8 a0, a0", "rev8", "the 'zbb' extension", ""},
      {"c.nop", "c.nop", "the 'c' extension", ""},
      {"vadd.vv v0, v1, v2", "vadd.vv", "V (vector) extension", ""},
      {"vsetvli t0, a0, e32", "vsetvli", "V (vector) extension", ""},
      {"fadd.h fa0, fa0, fa0", "fadd.h", "Zfh", ""},
      {"ld a0, (sp)", "ld", "only on RV64", "--arch rv64"},
      {"slli a0, a0, 32", "32", "in 0..31", ""},
      {"li a0, 0x100000000", "0x100000000", "32-bit register", "--arch rv64"},
      {"mv a6, a0", "a6", "x0..x15", ""},
      {"b done", "b", "RARS and Venus", "--dialect rars"},
  };
  check_cases(&isa_rv32, "rv32e", cases, COUNT_OF(cases));
}

TEST(test_directives) {
  static const Case cases[] = {
      {".option pop", ".option", "no '.option push'", ""},
      {".option arch, +zbq", "zbq", "no RISC-V extension 'zbq'", ""},
      {".option arch, -i", "i", "the base", ""},
      {".attribute arch, \"rv32i\"", "\"rv32i\"", "is for RV32", ""},
      {".attribute arch, \"armv8\"", "\"armv8\"", "not a RISC-V ISA string", "rv64gc"},
      {".attribute colour, 1", "colour", "no attribute", ""},
      {".insn q 1", "q", "no instruction format", "r4"},
      {".insn r OP, 8, 0, a0, a1, a2", "8", "in 0..7", ""},
      {".insn 2, 0x13", ".insn", "4 bytes", ""},
  };
  check_cases(&isa_rv64, NULL, cases, COUNT_OF(cases));
}

// Whatever is cut off a line, it is assembled or refused with a message.
TEST(test_lines_that_are_cut_short) {
  static const char *const lines[] = {"lw a0, ((%pcrel_lo(1f)))(a1)",
                                      "fmadd.d fa0, fa1, fa2, fa3, rtz",
                                      "sw a0, table + 4, t0",
                                      "add a0, a0, tp, %tprel_add(x)",
                                      ".option arch, +zba1p0, -c, =rv64i2p1_zicsr2p0",
                                      ".insn cl C0, 2, a0, 29(a1)",
                                      ".attribute arch, \"rv64imac_xvendor10p1\"",
                                      "fence rw, io"};
  RvAssembly assembly = {.isa = &isa_rv64};
  for (size_t i = 0; i < COUNT_OF(lines); i++)
    for (size_t size = 0; size <= strlen(lines[i]); size++)
      assert_true(rv_test_assemble(&assembly, (Str){lines[i], size}) || assembly.problem.text[0]);
  VEC_FREE(&assembly.code);
}

static bool assemble_with_directives(void *user) {
  (void)user;
  Sources sources = {0};
  Diags diags = {0};
  const Source *source = sources_add(
      &sources, "test.s",
      STR(".attribute 7, \"x\"; .attribute stack_align, 16; .option push; la a0, x; .option pop"));
  AsmOptions options = {isa_rv64.assembler, isa_rv64.object, .march = "rv64gc"};
  Object *object = source ? asm_assemble(&options, &sources, &source, 1, &diags) : NULL;
  bool is_done = object != NULL;
  if (is_done)
    object_free(object);
  diags_free(&diags);
  sources_free(&sources);
  return is_done;
}

TEST(test_running_out_of_memory) {
  fail_each_allocation(assemble_with_directives, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_operands),
      cmocka_unit_test(test_extensions_and_widths),
      cmocka_unit_test(test_directives),
      cmocka_unit_test(test_lines_that_are_cut_short),
      cmocka_unit_test(test_running_out_of_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
