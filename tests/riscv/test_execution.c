// Every row of the table, and random sequences of them, against QEMU: on both engines, at both
// widths.

#include "isa/riscv/csr.h"
#include "isa/riscv/registers.h"
#include "support/differential.h"
#include "support/riscv.h"
#include "support/tools.h"

// x27 points at the middle of the memory, and x28 counts a sequence's loop.
enum { POINTER = 27, COUNTER = 28, MOST_TRIES = 1000, WORDS_PER_ROW = 6 };
enum { SEQUENCE_COUNT = 300, SEQUENCE_LENGTH = 24, LOOP_COUNT = 30 };

static const Isa *const isas[] = {&isa_rv64, &isa_rv32};

// Half the inputs have the default rounding mode, for which the JIT has its fastest code.
static void with_valid_rounding(Random *random, uint64_t lasting, DifferentialState *state) {
  state->control[0] = (lasting % 2 ? lasting / 2 % 5 : 0) << 5;
  state->control[0] |= random_bits(random) & (random_below(random, 4) ? 1 : 31);
}

static void with_any_rounding(Random *random, uint64_t lasting, DifferentialState *state) {
  with_valid_rounding(random, lasting, state);
  if (lasting % 13 == 0)
    state->control[0] |= 6 << 5;
}

#define COMPILER(bits, abi) \
  "riscv64-linux-gnu-gcc -march=rv" #bits "gc_zba -mabi=" abi " -Wa,--defsym,XLEN=" #bits

static Differential new_differential(const Isa *isa, unsigned trials) {
  bool is_rv32 = isa->word_bytes == 4;
  return (Differential){isa,
                        is_rv32 ? COMPILER(32, "ilp32d") : COMPILER(64, "lp64d"),
                        is_rv32 ? "qemu-riscv32" : "qemu-riscv64",
                        TEST_FOLDER "/riscv/driver.s",
                        with_valid_rounding,
                        .trials = trials};
}

// An instruction as it is run, and its four-byte form.
typedef struct {
  RvInsn given, wide;
} Sample;

static int32_t field_of(const RvInsn *insn, TrineRvField field) {
  return trine_rv_gather(field, insn->word);
}

static const TableOperand *last_operand(const TableRow *row) {
  static const TableOperand none = {RV_KIND_CONSTANT, .shape = 0};
  return row->operand_count ? rv_operand(row, row->operand_count - 1U) : &none;
}

static bool is_usable(const RvInsn *insn) {
  for (unsigned i = 0; i < insn->row->operand_count; i++) {
    const TableOperand *operand = rv_operand(insn->row, i);
    int32_t reg = rv_is_address(operand) ? field_of(insn, TRINE_RV_FIELD_RS1) : insn->values[i];
    if ((operand->kind == RV_KIND_X || rv_is_address(operand)) &&
        (reg == POINTER || reg == COUNTER))
      return false;
    if (rv_is_address(operand) && reg == RV_ZERO)
      return false;
  }
  return true;
}

static uint32_t with_field(uint32_t word, TrineRvField field, uint64_t value) {
  return (word & ~trine_rv_scatter(field, UINT64_MAX)) | trine_rv_scatter(field, value);
}

// A branch skips the instruction after it.
static Sample random_sample(Random *random, const Isa *isa, const TableRow *row) {
  Sample sample = {0};
  for (unsigned i = 0; i < MOST_TRIES; i++) {
    uint32_t word = rv_random_word(random, row);
    if (last_operand(row)->kind == RV_KIND_TARGET)
      word = with_field(word, rv_field_of(last_operand(row)), row->size + 4U);
    if (row->family == RV_FAMILY_CSR)
      word = with_field(word, TRINE_RV_FIELD_CSR, RV_CSR_FFLAGS + random_below(random, 3));
    if (rv_decode(word, isa->word_bytes, false, &sample.given) && sample.given.row == row &&
        rv_decode(row->size == 2 ? rv_expand(&sample.given) : word, isa->word_bytes, false,
                  &sample.wide) &&
        is_usable(&sample.wide))
      return sample;
  }
  fail_msg("no usable word has the bits %08x", row->bits);
  return sample;
}

static bool reads_singles(const RvInsn *insn) {
  bool is_double = insn->word >> 25 & 1;
  return insn->row->family == RV_FAMILY_FLOAT && is_double == (insn->row->op == RV_OP_FCONVERT);
}

// QEMU doesn't check the alignment of a store-conditional that fails.
static void aim_address(Text *out, Random *random, const RvInsn *insn, bool may_misalign) {
  int32_t base = field_of(insn, TRINE_RV_FIELD_RS1);
  int32_t offset = insn->values[insn->row->operand_count - 1];
  if (insn->row->op == RV_OP_JALR) {
    text_printf(out, "lla x%d, 200f - %d + %d\n", base, offset, (int)random_below(random, 2));
    return;
  }
  bool misaligns = may_misalign && insn->row->op != RV_OP_SC && random_below(random, 4) == 0;
  int step = (int)(misaligns ? random_below(random, 16) : 8 * random_below(random, 4));
  text_printf(out, "li x%d, %d\nadd x%d, x%d, x27\n", base, step - offset, base, base);
  if (insn->row->op == RV_OP_SC && random_below(random, 2))
    text_printf(out, "lr.%c zero, (x%d)\n", insn->word >> 12 & 1 ? 'd' : 'w', base);
}

static void add_sample(Text *out, Random *random, const Isa *isa, const Sample *sample,
                       bool may_misalign) {
  const RvInsn *insn = &sample->wide;
  if (rv_is_address(last_operand(insn->row)))
    aim_address(out, random, insn, may_misalign);
  int32_t source = field_of(insn, TRINE_RV_FIELD_RS1);
  // QEMU 7 lets ctzw count on past a low word of 0, so that is a case of its own. This is a bseti.
  if (insn->row->op == RV_OP_CTZ && insn->row->extensions & RV_EXT_RV64)
    text_printf(out, ".insn i OP_IMM, 1, x%d, x%d, 0x29f\n", source, source);
  text_printf(out, ".insn 0x%x # ", sample->given.word);
  isa->print(out, &(IsaCode){.bytes = (const uint8_t *)&sample->given.word, .size = 4},
             &(IsaPrintStyle){0});
  text_add_char(out, '\n');
  if (insn->row->family == RV_FAMILY_JUMP || insn->row->family == RV_FAMILY_BRANCH)
    text_add_string(out, "xori x26, x26, 0x555\n200:\n");
}

// The rest have cases of their own, below.
static bool is_compared_at_random(const TableRow *row, const Isa *isa) {
  return !row->is_alias && rv_row_suits(row, isa) && row->op != RV_OP_ECALL &&
         !(row->extensions & RV_EXT_ZICOND);
}

static void add_row(Differential *d, Random *random, const TableRow *row, bool boxes) {
  Sample sample = random_sample(random, d->isa, row);
  const RvInsn *insn = &sample.wide;
  differential_begin_case(d, reads_singles(insn) ? FILL_F32 : FILL_F64);
  for (unsigned i = 0; i < insn->row->operand_count && boxes && reads_singles(insn); i++)
    if (rv_operand(insn->row, i)->kind == RV_KIND_F)
      text_printf(&d->source, "box %d\n", insn->values[i]);
  add_sample(&d->source, random, d->isa, &sample, true);
}

TEST(test_every_row) {
  for (size_t i = 0; i < COUNT_OF(isas); i++) {
    Random random = {1};
    Differential d = new_differential(isas[i], 48);
    d.complete = with_any_rounding;
    for (const TableRow *row = rv_table().rows; row < rv_table().rows + rv_table().row_count;
         row++) {
      bool does_little = row->operand_count == 0 || row->family == RV_FAMILY_PRIVILEGED ||
                         row->extensions & RV_EXT_A;
      unsigned count = does_little ? 2 : WORDS_PER_ROW * (row->family == RV_FAMILY_FLOAT ? 2 : 1);
      for (unsigned n = 0; n < count && is_compared_at_random(row, isas[i]); n++)
        add_row(&d, &random, row, n > 0);
    }
    differential_run(&d);
  }
}

static void add_cases(Differential *d, const char *const *texts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    differential_begin_case(d, FILL_MIXED);
    text_add_string(&d->source, texts[i]);
  }
}

// QEMU 7 lacks Zicond, so there it runs the manual's definition.
#define CZERO(funct3, keeps)                       \
  "andi a2, a2, 1\n.if ON_QEMU\nmv a0, a1; " keeps \
  " a2, 1f; li a0, 0\n.else\n"                     \
  ".insn r OP, " #funct3 ", 7, a0, a1, a2; nop; nop\n.endif\n1:"

#define CTZW_OF_ZERO                                                 \
  ".if XLEN == 64\nslli a1, a1, 32\n.if ON_QEMU\nli a0, 32\n.else\n" \
  ".insn 0x6015951b # ctzw a0, a1\n.endif\n.endif"

TEST(test_counters_reservations_and_zicond) {
  static const char *const allowed[] = {
      CZERO(5, "bnez"),
      CZERO(7, "beqz"),
      CTZW_OF_ZERO,
      "rdcycle a0; rdcycle a1; sub a0, a1, a0; sgtz a0, a0; li a1, 0",
      "rdinstret a0; rdinstret a1; sub a0, a1, a0; sgtz a0, a0; li a1, 0",
      "rdtime a0; rdtime a1; sub a0, a1, a0; sgtz a0, a0; li a1, 0",
      "lr.w a0, (x27); sc.w a1, a2, (x27); sc.w a3, a4, (x27)",
      "lr.w a0, (x27); addi a5, x27, 64; sc.w a1, a2, (a5)",
      "fsrmi 7; fadd.d fa0, fa1, fa2, rtz; fsgnj.d fa1, fa2, fa3",
  };
  static const char *const refused[] = {
      "csrr a0, mstatus", "csrw cycle, a0", "csrsi instret, 1",
      "csrr a0, 0x800",   "lw a0, 8(zero)", "sb a0, -1(zero)",
      ".insn 0x02005053", ".insn 0x8000",   "fsrmi 5; fadd.s fa0, fa1, fa2",
  };
  for (size_t i = 0; i < COUNT_OF(isas); i++) {
    Differential d = new_differential(isas[i], 24);
    add_cases(&d, allowed, COUNT_OF(allowed));
    add_cases(&d, refused, COUNT_OF(refused));
    assert_int_equal(differential_run(&d), COUNT_OF(refused) * d.trials);
  }
}

// Draws a family first, so that the many atomic and float rows don't crowd out the others. QEMU
// makes a store-conditional fail when a store has changed the value, which the manual leaves open.
static Sample random_step(Random *random, const Isa *isa, size_t family_count) {
  static const RvFamily families[] = {RV_FAMILY_INTEGER, RV_FAMILY_INTEGER, RV_FAMILY_COMPRESSED,
                                      RV_FAMILY_UPPER,   RV_FAMILY_MEMORY,  RV_FAMILY_INTEGER,
                                      RV_FAMILY_BRANCH,  RV_FAMILY_FLOAT,   RV_FAMILY_FLOAT,
                                      RV_FAMILY_JUMP,    RV_FAMILY_FLOAT,   RV_FAMILY_CSR};
  RvFamily family = families[random_below(random, min_u64(family_count, COUNT_OF(families)))];
  for (;;) {
    const TableRow *row = &rv_table().rows[random_below(random, rv_table().row_count)];
    if (row->family != family || !is_compared_at_random(row, isa) || row->op == RV_OP_LR ||
        row->op == RV_OP_C_UNIMP || row->op == RV_OP_C_EBREAK ||
        (row->extensions & RV_EXT_A && random_below(random, 16)))
      continue;
    Sample sample = random_sample(random, isa, row);
    if (family != RV_FAMILY_CSR || field_of(&sample.wide, TRINE_RV_FIELD_CSR) == RV_CSR_FFLAGS)
      return sample;
  }
}

// A loop of random instructions, stretches of which are skipped on a condition. One that faults
// does so late in the loop, when its pointer has been made null.
static void add_sequence(Text *out, Random *random, const Isa *isa, bool faults) {
  static const char conditions[][4] = {"eq", "ne", "lt", "ge", "ltu", "geu"};
  size_t family_count = 2 + random_below(random, 14);
  unsigned fault_position = faults ? random_below(random, SEQUENCE_LENGTH) : SEQUENCE_LENGTH;
  text_printf(out, "box 1; box 2; box 8; box 31\nli x28, %d\n100:\n", LOOP_COUNT);
  for (unsigned i = 0; i < SEQUENCE_LENGTH; i++) {
    text_printf(out, "%u:\n", i);
    if (i == fault_position)
      text_printf(out, "addi x24, x28, -3\nsnez x24, x24\nmul x24, x24, x27\n%cw x1, 8(x24)\n",
                  random_below(random, 2) ? 'l' : 's');
    unsigned target = min_u64(i + 1 + random_below(random, 4), SEQUENCE_LENGTH);
    if (random_below(random, 5) == 0 && (target <= fault_position || i >= fault_position))
      text_printf(out, "b%s x%u, x%u, %uf\n",
                  conditions[random_below(random, COUNT_OF(conditions))],
                  (unsigned)random_below(random, 12), (unsigned)random_below(random, 4), target);
    Sample sample = random_step(random, isa, family_count);
    add_sample(out, random, isa, &sample, false);
  }
  text_printf(out, "%d: addi x28, x28, -1\nbnez x28, 100b", SEQUENCE_LENGTH);
}

TEST(test_sequences_run_hot) {
  for (size_t i = 0; i < COUNT_OF(isas); i++) {
    Random random = {2};
    Differential d = new_differential(isas[i], 8);
    for (unsigned n = 0; n < SEQUENCE_COUNT; n++) {
      differential_begin_case(&d, FILL_F32 + random_below(&random, 3));
      add_sequence(&d.source, &random, isas[i], n % 4 == 0);
    }
    assert_int_equal(differential_run(&d), SEQUENCE_COUNT / 4 * d.trials);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_row),
      cmocka_unit_test(test_counters_reservations_and_zicond),
      cmocka_unit_test(test_sequences_run_hot),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
