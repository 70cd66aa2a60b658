// Every row of the table against GNU as: both must accept the same lines and give the same bytes.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/riscv/print.h"
#include "isa/riscv/registers.h"
#include "support/riscv.h"
#include "support/tools.h"

#define GNU "riscv64-linux-gnu-"
#define EXTENSIONS "h_zihintpause_zba_zbb_zbs_svinval"

enum { LINES_PER_OPERAND = 150, MOST_REPORTS = 30 };
#define MARKER 0xffff5aa5U

typedef struct {
  const Isa *isa;
  const char *march;
  bool is_pic;
  bool by_llvm;
} Setting;

static const char *pick(Random *random, const char *const *choices, size_t count) {
  return choices[random_below(random, count)];
}

#define PICK(random, ...) \
  pick(random, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

// Around a power of two, by the steps that fields have.
static int64_t edge_number(Random *random, unsigned most_bits) {
  static const int8_t offsets[] = {0, 0, -1, 1, -2, -4, 4, -8, 8, -16};
  int64_t power = (int64_t)1 << random_below(random, most_bits + 1);
  int64_t value = power + offsets[random_below(random, COUNT_OF(offsets))];
  if (random_below(random, 3) == 0)
    value = (int64_t)random_below(random, (uint64_t)power) & -(1 << random_below(random, 5));
  return random_below(random, 4) ? value : -value;
}

// Often the one before again, or one that compression treats specially.
static void add_register(Text *out, Random *random, unsigned bank, unsigned *last) {
  const unsigned choices[] = {*last,
                              *last,
                              (unsigned)random_below(random, 3),
                              8 + (unsigned)random_below(random, 8),
                              8 + (unsigned)random_below(random, 8),
                              (unsigned)random_below(random, 32)};
  *last = choices[random_below(random, COUNT_OF(choices))];
  const IsaRegister *reg = &rv64_registers[bank + *last];
  text_add_string(out, random_below(random, 4) ? reg->name : reg->other_name);
}

static void add_immediate(Text *out, Random *random, const TableOperand *operand) {
  TrineRvField field = rv_field_of(operand);
  bool is_low = field == TRINE_RV_FIELD_I || field == TRINE_RV_FIELD_S;
  if ((is_low || field == TRINE_RV_FIELD_U) && random_below(random, 8) == 0)
    text_printf(out, "%%%s%s", PICK(random, "", "", "tprel_"), is_low ? "lo" : "hi");
  if (out->items[out->count - 1] >= 'a')
    text_add_string(
        out, out->items[out->count - 3] == '_' ? "(own)" : PICK(random, "(far)", "(0x12345fff)"));
  else if (operand->kind == RV_KIND_UPPER)
    text_printf(out, "%" PRId64,
                edge_number(random, 21) & (random_below(random, 4) ? 0xfffff : -1));
  else
    text_printf(out, "%" PRId64, edge_number(random, random_below(random, 2) ? 6 : 12));
}

static void add_operand(Text *out, Random *random, const Setting *setting, const TableRow *row,
                        const TableOperand *operand, unsigned *last) {
  bool is_thread_local = row->shape == RV_SHAPE_TLS_IE || row->shape == RV_SHAPE_TLS_GD;
  switch (operand->kind) {
    case RV_KIND_X:
    case RV_KIND_F:
      if (rv_field_of(operand) == TRINE_RV_FIELD_SP)
        *last = RV_SP;
      add_register(out, random, operand->kind == RV_KIND_F ? RV_F0 : 0, last);
      break;
    case RV_KIND_TARGET:
      text_printf(out, ".%+" PRId64, edge_number(random, 13) & ~1);
      break;
    case RV_KIND_CSR:
      text_add_string(out,
                      PICK(random, "fcsr", "mstatus", "pmpaddr17", "0", "4095", "4096", "0x7c0"));
      break;
    case RV_KIND_ROUNDING:
      text_add_string(out, PICK(random, "rne", "rtz", "rdn", "rup", "rmm", "dyn", "rxx"));
      break;
    case RV_KIND_ORDERING:
      text_add_string(out, PICK(random, "iorw", "rw", "r", "w", "io", "i", "o", "ow", "wr"));
      break;
    case RV_KIND_CONSTANT:
      text_printf(out, "%" PRId64,
                  sign_extend(random_edge(random) << random_below(random, 2) * 12,
                              8U * setting->isa->word_bytes));
      break;
    case RV_KIND_SYMBOL:
      text_add_string(out, is_thread_local ? "own" : "far");
      break;
    case RV_KIND_THREAD_SYMBOL:
      text_add_string(out, "%tprel_add(own)");
      break;
    default:
      // On RV32E, GNU as takes `(x16)` for a symbol.
      if (!rv_is_address(operand) || strchr(setting->march, 'e') == setting->march + 4 ||
          random_below(random, operand->kind == RV_KIND_BARE_ADDRESS ? 2 : 8))
        add_immediate(out, random, operand);
  }
  if (rv_is_address(operand)) {
    if (operand->kind == RV_KIND_STACK_ADDRESS || random_below(random, 4) == 0)
      *last = RV_SP;
    text_add_char(out, '(');
    add_register(out, random, 0, last);
    text_add_char(out, ')');
  }
}

// GNU as 2.40 takes no rounding mode where the result is exact.
static void add_line(Text *out, Random *random, const Setting *setting, const TableRow *row) {
  unsigned last = RV_A0;
  text_add_string(out, rv_table().mnemonics[row->mnemonic].name);
  for (unsigned i = 0; i < row->operand_count; i++) {
    const TableOperand *operand = rv_operand(row, i);
    if (operand->kind == RV_KIND_EXACT_ROUNDING ||
        (operand->kind == RV_KIND_ROUNDING && random_below(random, 4) == 0))
      break;
    text_add_string(out, i ? ", " : " ");
    add_operand(out, random, setting, row, operand, &last);
  }
  text_add_char(out, '\n');
}

typedef VEC(Str) Lines;

static Lines split_lines(Str text) {
  Lines lines = {0};
  for (const char *at = text.data, *end; at < text.data + text.size; at = end + 1) {
    end = memchr(at, '\n', (size_t)(text.data + text.size - at));
    assert_true(VEC_PUSH(&lines, str_between(at, end)));
  }
  return lines;
}

static int run_oracle(const Setting *setting, const Text *source) {
  write_file("lines.s", source->items, source->count);
  if (setting->by_llvm)
    return shell("llvm-mc-19 -triple=riscv%d -mattr=+d,+zicond -filetype=obj lines.s -o oracle.o",
                 8 * setting->isa->word_bytes);
  return shell(GNU "as -mno-relax -march=%s %s lines.s -o oracle.o 2>errors", setting->march,
               setting->is_pic ? "-fpic" : "");
}

static bool *refused_by_oracle(const Setting *setting, const Text *source, size_t count) {
  bool *refused = calloc(count + 1, sizeof *refused);
  assert_non_null(refused);
  if (run_oracle(setting, source) == 0)
    return refused;
  Text errors = read_file("errors");
  Lines lines = split_lines(text_view(&errors));
  for (size_t i = 0; i < lines.count; i++) {
    char *end;
    size_t number = strtoul(lines.items[i].data + strlen("lines.s:"), &end, 10);
    if (number > 0 && strncmp(end, ": Error", 7) == 0)
      refused[number - 1] = true;
  }
  VEC_FREE(&lines);
  text_free(&errors);
  return refused;
}

static Text linked_code(const Setting *setting, const char *object) {
  assert_int_equal(
      shell(GNU "ld -m elf%dlriscv --no-relax -e 0 -Ttext=0x100000 -Tdata=0x4000000 %s "
                "-o linked && " GNU "objcopy -O binary -j .text linked code",
            8 * setting->isa->word_bytes, object),
      0);
  return read_file("code");
}

// Each line's bytes end at a marker.
static Str take_piece(Str *code) {
  const char *end = memmem(code->data, code->size, &(uint32_t){MARKER}, 4);
  assert_non_null(end);
  Str piece = str_between(code->data, end);
  *code = str_between(end + 4, code->data + code->size);
  return piece;
}

static void print_piece(const char *title, Str piece) {
  print_message("  %s", title);
  for (size_t i = 0; i < piece.size; i += 2)
    print_message(" %04x", (unsigned)load_le(piece.data + i, 2));
}

static size_t compare_bytes(const Setting *setting, RvAssembly *ours, const Lines *lines) {
  Text source = {0};
  for (size_t i = 0; i < lines->count; i++)
    text_printf(&source, "%.*s\n.4byte %u\n", STR_ARGS(lines->items[i]), MARKER);
  text_add_string(&source,
                  ".data\n.space 0x1ffc\nfar: .word 0\n.section .tbss\n.space 0x1800\nown:\n");
  assert_int_equal(run_oracle(setting, &source), 0);
  ours->output = "ours.o";
  if (!rv_test_assemble(ours, text_view(&source)))
    fail_msg("%s", ours->problem.text);
  Text expected = linked_code(setting, "oracle.o"), got = linked_code(setting, "ours.o");
  Str rests[] = {text_view(&expected), text_view(&got)};
  size_t failures = 0;
  for (size_t i = 0; i < lines->count; i++) {
    Str pieces[] = {take_piece(&rests[0]), take_piece(&rests[1])};
    if (str_equal(pieces[0], pieces[1]) || failures++ >= MOST_REPORTS)
      continue;
    print_message("%.*s", STR_ARGS(lines->items[i]));
    print_piece("should be", pieces[0]);
    print_piece("is", pieces[1]);
    print_message("\n");
  }
  text_free(&source);
  text_free(&expected);
  text_free(&got);
  return failures;
}

// Returns how many lines were accepted.
static size_t compare_lines(const Setting *setting, const Text *source) {
  RvAssembly ours = {
      setting->isa, {.march = setting->march, .is_pic = setting->is_pic}, .output = NULL};
  Lines lines = split_lines(text_view(source)), accepted = {0};
  bool *refused = refused_by_oracle(setting, source, lines.count);
  size_t failures = 0;
  for (size_t i = 0; i < lines.count; i++) {
    if (!refused[i])
      assert_true(VEC_PUSH(&accepted, lines.items[i]));
    if (rv_test_assemble(&ours, lines.items[i]) == refused[i] && failures++ < MOST_REPORTS)
      print_message("%.*s: %s\n", STR_ARGS(lines.items[i]),
                    refused[i] ? "should be refused" : ours.problem.text);
  }
  if (failures == 0)
    failures = compare_bytes(setting, &ours, &accepted);
  size_t count = accepted.count;
  free(refused);
  VEC_FREE(&lines);
  VEC_FREE(&accepted);
  VEC_FREE(&ours.code);
  if (failures > 0)
    fail_msg("%zu lines differ with -march=%s", failures, setting->march);
  return count;
}

// The simulators' rows have a test of their own.
static void compare_rows(Setting setting) {
  Random random = {1};
  Text source = {0};
  size_t line_count = 0;
  for (const TableRow *row = rv_table().rows; row < rv_table().rows + rv_table().row_count; row++) {
    bool is_newer = row->extensions & RV_EXT_ZICOND || row->shape == RV_SHAPE_LGA;
    if (row->extensions & RV_EXT_SIMULATOR || is_newer != setting.by_llvm)
      continue;
    bool varies_most = row->family == RV_FAMILY_INTEGER || row->family == RV_FAMILY_COMPRESSED ||
                       (row->operand_count == 2 && rv_operand(row, 1)->kind == RV_KIND_ADDRESS);
    unsigned count = 1 + row->operand_count * (varies_most ? LINES_PER_OPERAND : 5);
    for (unsigned i = 0; i < count * (row->shape == RV_SHAPE_LI ? 20 : 1); i++, line_count++)
      add_line(&source, &random, &setting, row);
  }
  assert_true(compare_lines(&setting, &source) > line_count / 10);
  text_free(&source);
}

TEST(test_rv64) {
  compare_rows((Setting){&isa_rv64, "rv64g" EXTENSIONS, .is_pic = true});
}

TEST(test_rv64_compressed) {
  compare_rows((Setting){&isa_rv64, "rv64gc" EXTENSIONS, .is_pic = false});
}

TEST(test_rv32_compressed) {
  compare_rows((Setting){&isa_rv32, "rv32gc" EXTENSIONS, .is_pic = true});
}

TEST(test_few_extensions) {
  compare_rows((Setting){&isa_rv64, "rv64i2p1_c_zmmul", .is_pic = false});
  compare_rows((Setting){&isa_rv32, "rv32e", .is_pic = false});
}

TEST(test_rows_that_only_llvm_has) {
  compare_rows((Setting){&isa_rv64, "rv64g_zicond", .by_llvm = true});
  compare_rows((Setting){&isa_rv32, "rv32g_zicond", .by_llvm = true});
}

TEST(test_spellings) {
  static const char lines[] =
      "addi a0, a0, (1 + 2) * 3\nlw a0, (4)(sp)\nlw a0, ( sp )\nlw a0, 4 ( fp )\nsw a0, -(4)(a1)\n"
      "lw a0, (%lo(far))(a1)\nlw a0, %lo(far + 4)(a1)\nlui a0, %hi(far) + 4096\nli a0, 'x'\n"
      "1: auipc a0, %pcrel_hi(far); addi a0, a0, %pcrel_lo(1b); sd a0, %pcrel_lo(1b)(a0)\n"
      "1: auipc a0, %got_pcrel_hi(far); ld a0, %pcrel_lo(1b)(a0)\n"
      "1: auipc a0, %tls_ie_pcrel_hi(own); ld a0, %pcrel_lo(1b)(a0)\n"
      "1: auipc a0, %tls_gd_pcrel_hi(own); addi a0, a0, %pcrel_lo(1b)\n"
      "call far@plt\ntail far@plt\nla a0, 0x12345\nlla a0, far + 8\nlw a0, far - 4\n"
      "a1: call a1; j a1; jal a1; la a1, a1; beqz a1, a1\nADDI a0, a0, 1\n"
      ".option push; .option norvc; nop; unimp; .option pop; nop\n"
      ".option push; .option pic; la a0, far; .option pop; la a0, far\n"
      ".option push; .option arch, +zbb, -c; sext.b a0, a0; nop; .option pop; sext.b a0, a0\n"
      ".option relax; .option norelax; .option csr-check; .option no-csr-check\n"
      ".insn r OP, 0, 1, a0, a1, a2\n.insn r 0x53, 7, 0x7f, fa0, a1, ft11\n"
      ".insn r MADD, 0, 3, fa0, fa1, fa2, fa3\n.insn r4 NMADD, 1, 2, a0, a1, a2, a3\n"
      ".insn i OP_IMM, 0, a0, a1, -13\n.insn i LOAD, 2, a0, 2047(a1)\n"
      ".insn i CUSTOM_0, 7, a0, a1, %lo(far)\n.insn s STORE, 3, a0, %lo(far)(a1)\n"
      ".insn s STORE_FP, 3, fa0, -2048(a1)\n.insn b BRANCH, 1, a0, a1, . - 64\n"
      ".insn sb 0x63, 7, a0, a1, . + 64\n.insn u LUI, a0, 0xfffff\n.insn u AUIPC, a0, %hi(far)\n"
      ".insn j JAL, a0, . + 2048\n.insn uj JAL, ra, . - 2\n.insn cr C2, 8, a0, a1\n"
      ".insn ci C1, 0, a0, -32\n.insn ciw C0, 0, a1, 255\n.insn css C2, 6, a0, 63\n"
      ".insn cl C0, 2, a0, 29(a1)\n.insn cs 0, 6, a0, 14(a1)\n.insn ca C1, 0x23, 3, a0, a1\n"
      ".insn cb C1, 6, a1, . + 30\n.insn cj C1, 5, . - 30\n.insn 0x13\n.insn 2, 0x4501\n"
      ".insn 6, 0x12345678901f\n.insn 0x123456789abcde3f\n"
      ".insn r 0x33, 8, 0, a0, a1, a2\n.insn r 0x32, 0, 0, a0, a1, a2\n.insn 4, 1\n.insn 0x10001\n"
      "add a0, a1\nadd a0, a1, a2, a3\nadd a0 a1 a2\nlw a0, 4\nlw a0, far(a1)\nli a0, far\n"
      "mv a0, fa0\nmv a8, a0\nmv x32, a0\nmv x01, a0\nfmv.d fs12, ft12\nb far\nseq a0, a1, a2\n";
  Text source = {0};
  text_add_string(&source, lines);
  assert_int_equal(compare_lines(&(Setting){&isa_rv64, "rv64gc", .is_pic = false}, &source), 52);
  text_free(&source);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_rv64),
      cmocka_unit_test(test_rv64_compressed),
      cmocka_unit_test(test_rv32_compressed),
      cmocka_unit_test(test_few_extensions),
      cmocka_unit_test(test_rows_that_only_llvm_has),
      cmocka_unit_test(test_spellings),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
