// Every row of the table, and random sequences of them, against QEMU on both engines.

#include "isa/a64/instruction.h"
#include "support/differential.h"
#include "support/tools.h"

// x27 points at the middle of the memory, and x28 counts a sequence's loop.
enum { POINTER = 27, COUNTER = 28, MOST_TRIES = 1000 };
enum { WORDS_PER_ROW = 2, SEQUENCE_COUNT = 400, SEQUENCE_LENGTH = 24, LOOP_COUNT = 30 };

// Beyond the Neoverse N1.
#define LATER_EXTENSIONS (A64_EXT_FP16FML | A64_EXT_SHA3)

// Half the inputs have the default modes, for which the JIT has its fastest code.
static void complete_input(Random *random, uint64_t lasting, DifferentialState *state) {
  state->control[0] = random_below(random, 16) << 28;
  state->control[1] = lasting % 2 ? lasting & 0x07c80000 : 0;
  state->control[2] =
      random_below(random, 4) ? random_bits(random) & 0x10 : random_bits(random) & 0x0800009f;
}

static Differential new_differential(const char *qemu, unsigned trials) {
  return (Differential){&isa_a64,       "aarch64-linux-gnu-gcc", qemu, TEST_FOLDER "/a64/driver.s",
                        complete_input, .trials = trials};
}

static Differential on_neoverse(unsigned trials) {
  return new_differential("qemu-aarch64 -cpu neoverse-n1", trials);
}

static void begin_case(Differential *d, Fill fill) {
  differential_begin_case(d, fill);
  text_add_string(&d->source, "adrp x27, state\nadd x27, x27, :lo12:state + MEMORY + 128\n");
}

static const A64Operand *last_operand(const A64Insn *insn) {
  return &insn->operands[insn->operand_count ? insn->operand_count - 1 : 0];
}

static bool names_register(const A64Insn *insn, unsigned reg, unsigned operand_count) {
  for (unsigned i = 0; i < operand_count; i++)
    if (insn->operands[i].type == A64_OPERAND_GENERAL && insn->operands[i].reg == reg)
      return true;
  return false;
}

// Whether the architecture defines the result, and the test can aim the address.
static bool is_usable(const A64Insn *insn) {
  const A64Operand *at = last_operand(insn);
  bool has_address = insn->operand_count > 0 && at->type == A64_OPERAND_ADDRESS;
  bool has_index = has_address && at->addressing >= A64_INDEXED;
  for (unsigned reg = POINTER; reg <= COUNTER; reg++)
    if (names_register(insn, reg, insn->operand_count) || (has_address && at->reg == reg))
      return false;
  if (!has_address)
    return true;
  bool moves_two = insn->family == A64_FAMILY_PAIR || insn->family == A64_FAMILY_EXCLUSIVE;
  if (moves_two && (insn->operands[0].reg == insn->operands[1].reg ||
                    (insn->operand_count == 4 && insn->operands[0].reg == insn->operands[2].reg)))
    return false;
  bool keeps_base = at->addressing != A64_OFFSET || insn->family == A64_FAMILY_EXCLUSIVE ||
                    insn->family == A64_FAMILY_ATOMIC;
  return !(has_index && at->index == at->reg) &&
         !(keeps_base && names_register(insn, at->reg, insn->operand_count));
}

// Free bits are sometimes nearly all zeros or ones, and registers are often among the first few, so
// that they coincide.
static uint32_t random_operands(Random *random) {
  uint32_t bits = (uint32_t)random_bits(random);
  switch (random_below(random, 6)) {
    case 0:
      return bits & random_bits(random) & random_bits(random);
    case 1:
      return bits | random_bits(random) | random_bits(random);
    case 2:
      return bits;
    default:
      return bits & ~0x180318U;
  }
}

// A place in the code is always the instruction after next.
static uint32_t aim_target(const TableRow *row, uint32_t word) {
  const TableOperand *last = &a64_table().operands[row->first_operand + row->operand_count - 1];
  if (row->operand_count == 0 || last->kind != A64_KIND_TARGET)
    return word;
  return (word & ~(low_mask(last->constants[1]) << last->constants[0])) | 2U << last->constants[0];
}

static A64Insn random_instruction(Random *random, const TableRow *row) {
  A64Insn insn = {0};
  for (unsigned i = 0; i < MOST_TRIES; i++) {
    uint32_t word = aim_target(row, row->bits | (random_operands(random) & ~row->mask));
    if (a64_decode(word, &insn) && insn.op == row->op && is_usable(&insn))
      return insn;
  }
  fail_msg("no usable word has the bits %08x", row->bits);
  return insn;
}

static void add_register(Text *out, char width, unsigned reg) {
  if (reg >= A64_ZR)
    text_printf(out, reg == A64_SP ? "sp" : "%czr", width);
  else
    text_printf(out, "%c%u", width, reg);
}

// Takes from the base whatever the instruction will add to it.
static void aim_address(Text *out, const A64Operand *at, unsigned misalignment) {
  Text name = {0};
  add_register(&name, 'x', at->reg);
  const char *base = text_string(&name);
  bool adds_offset = at->addressing == A64_OFFSET || at->addressing == A64_PRE_INDEX;
  long long offset = (adds_offset ? at->value : 0) - misalignment;
  text_printf(out, "sub %s, x27, %lld\n", base, offset % 4096);
  if (offset >= 4096)
    text_printf(out, "sub %s, %s, %lld\n", base, base, offset - offset % 4096);
  if (at->addressing == A64_INDEXED) {
    bool is_narrow = at->modifier == A64_UXTW || at->modifier == A64_SXTW;
    text_printf(out, "sub %s, %s, ", base, base);
    add_register(out, is_narrow ? 'w' : 'x', at->index);
    text_printf(out, ", %s %u\n",
                at->modifier == A64_UXTW ? "uxtw"
                : is_narrow              ? "sxtw"
                                         : "uxtx",
                at->amount);
  }
  text_free(&name);
}

// Lets a store-exclusive or a compare-and-swap succeed: by the matching load-exclusive into a
// spare register, or by the same instruction, which loads what it must be given.
static void prepare_success(Text *out, const A64Insn *insn) {
  if (insn->op == A64_OP_CAS || insn->op == A64_OP_CASP)
    text_printf(out, ".inst 0x%08x\n", insn->word);
  else if (insn->family == A64_FAMILY_EXCLUSIVE && insn->operands[0].shape == A64_SHAPE_W &&
           !(insn->word >> 22 & 1) && insn->operands[0].reg != A64_ZR)
    text_printf(out, ".inst 0x%08x\n", (insn->word & ~0x1fU) | 0x5f7c00 | insn->operands[0].reg);
}

static void add_instruction(Text *out, Random *random, const A64Insn *insn, bool may_misalign) {
  const A64Operand *last = last_operand(insn);
  if (insn->operand_count > 0 && last->type == A64_OPERAND_ADDRESS) {
    // QEMU doesn't check the alignment of LDAPR, or of a store-exclusive that fails.
    bool misaligns = may_misalign && insn->op != A64_OP_LDAPR && insn->op != A64_OP_STXR &&
                     insn->op != A64_OP_STLXR && insn->op != A64_OP_STXP &&
                     insn->op != A64_OP_STLXP && !random_below(random, 4);
    aim_address(out, last, misaligns ? random_below(random, 16) : 16 * random_below(random, 3));
    if (random_below(random, 2))
      prepare_success(out, insn);
  }
  bool is_branch = insn->family == A64_FAMILY_BRANCH;
  if (is_branch && last->type == A64_OPERAND_GENERAL && last->reg != A64_ZR)
    text_printf(out, "adr x%u, . + 12\n", last->reg);
  text_printf(out, ".inst 0x%08x // ", insn->word);
  isa_a64.print(out, &(IsaCode){.bytes = (const uint8_t *)&insn->word, .size = 4},
                &(IsaPrintStyle){0});
  text_add_string(out, "\n");
  // QEMU 7.2 leaves this one's sign in the next lane, where the architecture has zero.
  if (insn->op == A64_OP_FCVTZS && insn->shape == A64_SHAPE_H && insn->operand_count == 3)
    text_printf(out, ".if ON_QEMU\nfmov h%u, h%u\n.else\nnop\n.endif\n", insn->operands[0].reg,
                insn->operands[0].reg);
  if (is_branch || last->type == A64_OPERAND_TARGET)
    text_add_string(out, "add x26, x26, 1\neor x25, x25, x26\nnop\nnop\nnop\n");
}

static Fill fill_for(const A64Insn *insn) {
  bool is_float = insn->family == A64_FAMILY_FLOAT_ARITHMETIC ||
                  insn->family == A64_FAMILY_FLOAT_COMPARE ||
                  insn->family == A64_FAMILY_FLOAT_PAIRWISE ||
                  (insn->family == A64_FAMILY_FLOAT_CONVERT && insn->op != A64_OP_SCVTF &&
                   insn->op != A64_OP_UCVTF);
  const A64Operand *source = &insn->operands[insn->operands[1].type == A64_OPERAND_SIMD];
  unsigned size_log2 = min_u64(a64_element_log2(source->shape), 3);
  return insn->operand_count < 2 ? FILL_MIXED : is_float ? FILL_F16 + size_log2 - 1 : size_log2;
}

// The rest have cases of their own, below.
static bool is_compared_at_random(const TableRow *row) {
  return !row->is_alias && !(row->extensions & A64_EXT_PAUTH) && row->op != A64_OP_SVC &&
         row->op != A64_OP_MRS && row->op != A64_OP_MSR_IMMEDIATE;
}

static void compare_rows(Differential d, bool later_extensions) {
  Random random = {1};
  Table table = a64_table();
  for (const TableRow *row = table.rows; row < table.rows + table.row_count; row++) {
    if (!is_compared_at_random(row) ||
        ((row->extensions & LATER_EXTENSIONS) != 0) != later_extensions)
      continue;
    // The rows for general registers have the most varied operands.
    for (unsigned i = 0; i < WORDS_PER_ROW * (row->extensions ? 1 : 4); i++) {
      A64Insn insn = random_instruction(&random, row);
      begin_case(&d, fill_for(&insn));
      add_instruction(&d.source, &random, &insn, true);
    }
  }
  differential_run(&d);
}

TEST(test_every_row) {
  compare_rows(on_neoverse(32), false);
}

TEST(test_rows_of_later_extensions) {
  compare_rows(new_differential("qemu-aarch64 -cpu max", 200), true);
}

static void add_cases(Differential *d, const char *const *texts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    begin_case(d, FILL_MIXED);
    text_add_string(&d->source, texts[i]);
  }
}

TEST(test_system_registers_and_cache_operations) {
  static const char *const allowed[] = {
      "mrs x0, nzcv; msr nzcv, x1",
      "mrs x0, fpcr; mov x2, 0x07c80000; and x1, x1, x2; msr fpcr, x1; fadd s0, s1, s2",
      "mrs x0, fpsr; mov x2, 0x9f; movk x2, 0x800, lsl 16; and x1, x1, x2; msr fpsr, x1",
      "msr tpidr_el0, x1; mrs x0, tpidr_el0; mrs x2, tpidrro_el0",
      "mrs x0, midr_el1; mrs x1, mpidr_el1; mrs x2, revidr_el1; mrs x3, ctr_el0; mrs x4, dczid_el0",
      "mrs x0, id_aa64isar0_el1; mrs x1, id_aa64isar1_el1; mrs x2, id_aa64pfr0_el1",
      "mrs x0, id_aa64dfr0_el1; mrs x1, id_aa64afr0_el1; mrs x2, id_aa64mmfr2_el1",
      "mrs x0, cntvct_el0; mrs x1, cntvct_el0; cmp x1, x0; cset x0, hs; ands x1, x1, xzr",
      "mrs x0, cntfrq_el0; cmp x0, 0; cset x0, ne",
      "and x0, x0, 63; add x0, x0, x27; dc zva, x0",
      "dc cvau, x27; dc cvac, x27; dc civac, x27",
      "paciasp; autiasp; pacibsp; xpaclri; pacia1716; bti c; yield; wfe; sevl",
      "ldxr x0, [x27]; clrex; stxr w1, x2, [x27]",
      "ldxr x0, [x27]; stxr w1, x2, [x27]; stxr w3, x4, [x27]",
      "ldxr x0, [x27]; add x27, x27, 64; stxr w1, x2, [x27]",
      "ic ivau, x27; isb",
  };
  static const char *const refused[] = {
      "mrs x0, sctlr_el1", "mrs x0, currentel",  "mrs x0, daif",     "msr tpidrro_el0, x0",
      "msr daifset, 2",    "msr spsel, 1",       "dc ivac, x27",     "ic iallu",
      "tlbi vmalle1",      "mrs x0, cntpct_el0", ".inst 0xffffffff",
  };
  Differential d = on_neoverse(50);
  add_cases(&d, allowed, COUNT_OF(allowed));
  add_cases(&d, refused, COUNT_OF(refused));
  assert_int_equal(differential_run(&d), COUNT_OF(refused) * d.trials);
}

// The function is hot before each change, and every version of it must count.
TEST(test_written_code_takes_effect) {
  Differential d = on_neoverse(4);
  begin_case(&d, FILL_MIXED);
  text_add_string(&d.source,
                  ".pushsection .changing, \"awx\"\n.balign 4096\nchanging: nop; ret\n.popsection\n"
                  "adrp x1, changing; movz w2, 0x9100, lsl 16; mov x3, 20\n"
                  "1: add w2, w2, 1 << 10; str w2, [x1]\n"  // add x0, x0, #n
                  "dc cvau, x1; dsb ish; ic ivau, x1; dsb ish; isb; mov x4, 50\n"
                  "2: blr x1; subs x4, x4, 1; b.ne 2b\n"
                  "subs x3, x3, 1; b.ne 1b");
  assert_int_equal(differential_run(&d), 0);
}

// With the keys off, the architecture makes each of these its plain counterpart.
TEST(test_pointer_authentication_changes_no_pointer) {
  static const char *const pairs[][2] = {
      {"pacia x0, x1; pacib x2, sp; pacda x3, x4; pacdb x5, x6", "nop; nop; nop; nop"},
      {"autia x0, x1; autib x2, sp; autda x3, x4; autdb x5, x6", "nop; nop; nop; nop"},
      {"paciza x0; pacizb x1; pacdza x2; pacdzb x3; xpaci x4", "nop; nop; nop; nop; nop"},
      {"autiza x0; autizb x1; autdza x2; autdzb x3; xpacd x4", "nop; nop; nop; nop; nop"},
      {"braa x1, x2", "br x1"},
      {"brab x1, sp", "br x1"},
      {"braaz x1", "br x1"},
      {"brabz x1", "br x1"},
      {"blraa x1, x2", "blr x1"},
      {"blrab x1, sp", "blr x1"},
      {"blraaz x1", "blr x1"},
      {"blrabz x1", "blr x1"},
      {"mov x30, x1; retaa", "mov x30, x1; ret"},
      {"mov x30, x1; retab", "mov x30, x1; ret"},
      {"ldraa x0, [x27, 8]; ldrab x2, [x27, -16]!", "ldr x0, [x27, 8]; ldr x2, [x27, -16]!"},
      {"pacga x0, x1, x2; mov w0, w0", "mov x0, 0; nop"},
  };
  Differential d = on_neoverse(8);
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    begin_case(&d, FILL_MIXED);
    text_printf(&d.source,
                "adr x1, 1f\n.if ON_QEMU\n%s\n.else\n%s\n.endif\nmov x9, 1\n1:", pairs[i][1],
                pairs[i][0]);
  }
  assert_int_equal(differential_run(&d), 0);
}

// Draws a family first, so that the many vector rows don't crowd out the others.
static const TableRow *random_row(Random *random, const A64Family *families, size_t count) {
  Table table = a64_table();
  A64Family family = families[random_below(random, count)];
  for (;;) {
    const TableRow *row = &table.rows[random_below(random, table.row_count)];
    if (row->family == family && is_compared_at_random(row) &&
        !(row->extensions & LATER_EXTENSIONS))
      return row;
  }
}

static void add_random_instruction(Text *out, Random *random, size_t family_count) {
  static const A64Family families[] = {
      A64_FAMILY_ADD_SUB,       A64_FAMILY_ADD_SUB,       A64_FAMILY_LOGICAL,
      A64_FAMILY_BITFIELD,      A64_FAMILY_CONDITIONAL,   A64_FAMILY_MOVE_WIDE,
      A64_FAMILY_MULTIPLY,      A64_FAMILY_TWO_SOURCE,    A64_FAMILY_ONE_SOURCE,
      A64_FAMILY_LOAD_STORE,    A64_FAMILY_PAIR,          A64_FAMILY_BRANCH,
      A64_FAMILY_FLOAT_MOVE,    A64_FAMILY_FLOAT_COMPARE, A64_FAMILY_FLOAT_ARITHMETIC,
      A64_FAMILY_FLOAT_CONVERT, A64_FAMILY_SIMD_SAME,     A64_FAMILY_SIMD_IMMEDIATE,
      A64_FAMILY_SIMD_PERMUTE,  A64_FAMILY_SIMD_SHIFT,    A64_FAMILY_SIMD_WIDEN,
      A64_FAMILY_SIMD_REDUCE,   A64_FAMILY_STRUCTURE,     A64_FAMILY_FLOAT_PAIRWISE,
      A64_FAMILY_ATOMIC,
  };
  A64Insn insn;
  do {
    insn = random_instruction(
        random, random_row(random, families, min_u64(family_count, COUNT_OF(families))));
  } while (insn.family == A64_FAMILY_BRANCH && last_operand(&insn)->reg == A64_ZR &&
           last_operand(&insn)->type == A64_OPERAND_GENERAL);
  add_instruction(out, random, &insn, false);
}

// A loop of random instructions, some in functions, and some skipped on a condition. One that
// faults does so late in the loop, when its pointer has been made null.
static void add_sequence(Text *out, Random *random, bool faults) {
  static const char conditions[][3] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs",
                                       "vc", "hi", "ls", "ge", "lt", "gt", "le"};
  size_t family_count = 5 + random_below(random, 25);
  unsigned fault_position = faults ? random_below(random, SEQUENCE_LENGTH) : SEQUENCE_LENGTH;
  text_printf(out, "mov x28, %d\n100:\n", LOOP_COUNT);
  for (unsigned i = 0; i < SEQUENCE_LENGTH; i++) {
    text_printf(out, "%u:\n", i);
    if (i == fault_position)
      text_printf(out,
                  "sub x24, x28, 3\nclz x24, x24\nlsr x24, x24, 6\nmsub x24, x24, x27, x27\n%s\n",
                  random_below(random, 2) ? "ldr x1, [x24, 8]" : "stp x1, x2, [x24]");
    unsigned target = min_u64(i + 1 + random_below(random, 4), SEQUENCE_LENGTH);
    if (random_below(random, 5) == 0 && (target <= fault_position || i >= fault_position))
      text_printf(out, "b.%s %uf\n", conditions[random_below(random, COUNT_OF(conditions))],
                  target);
    bool is_called = random_below(random, 12) == 0;
    if (is_called)
      text_add_string(out, "bl 101f\nb 102f\n101: str x30, [x27, -128]\n");
    add_random_instruction(out, random, family_count);
    if (is_called)
      text_add_string(out, "ldr x30, [x27, -128]\nret\n102:\n");
  }
  text_printf(out, "%d: sub x28, x28, 1\ncbnz x28, 100b", SEQUENCE_LENGTH);
}

TEST(test_sequences_run_hot) {
  Random random = {2};
  Differential d = on_neoverse(8);
  for (unsigned i = 0; i < SEQUENCE_COUNT; i++) {
    begin_case(&d, random_below(&random, 2) ? FILL_MIXED : FILL_F32 + random_below(&random, 2));
    add_sequence(&d.source, &random, i % 4 == 0);
  }
  assert_int_equal(differential_run(&d), SEQUENCE_COUNT / 4 * d.trials);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_row),
      cmocka_unit_test(test_rows_of_later_extensions),
      cmocka_unit_test(test_system_registers_and_cache_operations),
      cmocka_unit_test(test_written_code_takes_effect),
      cmocka_unit_test(test_pointer_authentication_changes_no_pointer),
      cmocka_unit_test(test_sequences_run_hot),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
