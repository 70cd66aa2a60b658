// Each branch on both sides of each reach, forward and backward. The same program is written out as
// text, with the expected form spelt out, and GNU as and ld must give the same bytes.

#include "support/test.h"
#include "support/tools.h"
#include "trine/emit.h"

enum { BASE = 0x40000000, KIB = 1 << 10, MIB = 1 << 20, MAX_GAP = 2 * MIB };

// A branch, and the text that it becomes at a distance. `1f` is its end and `T` its target.
typedef struct {
  uint32_t word;
  int32_t distance;
  uint32_t size;
  const char *text;
} Row;

typedef void EmitBranch(TrineEmitter *emitter, uint32_t word, TrineLabel label);

typedef struct {
  TrineArch arch;
  bool compress;
  EmitBranch *emit;
  const char *triple, *as_flags, *ld_flags;
} Setup;

static void add_gap(TrineEmitter *emitter, Text *text, int32_t size) {
  trine_emit_zeros(emitter, (size_t)size);
  text_printf(text, ".skip %d\n", size);
}

// The longest reaches are measured to an address, which needs no gap.
static void add_row(TrineEmitter *emitter, Text *text, const Setup *setup, const Row *row) {
  TrineLabel target = trine_new_label(emitter);
  if (row->distance > MAX_GAP || row->distance < -MAX_GAP) {
    trine_bind_address(emitter, target, (uint64_t)((int64_t)BASE + row->distance));
  } else if (row->distance < 0) {
    trine_bind(emitter, target);
    add_gap(emitter, text, -row->distance);
  }
  setup->emit(emitter, row->word, target);
  text_printf(text, ".set T, . + %d\n%s\n1:\n", row->distance, row->text);
  if (row->distance > 0 && row->distance <= MAX_GAP) {
    add_gap(emitter, text, row->distance - (int32_t)row->size);
    trine_bind(emitter, target);
  }
}

static void compare(TrineEmitter *emitter, Text *text, const Setup *setup) {
  size_t size = trine_finished_size(emitter, BASE);
  uint8_t *ours = malloc(size);
  trine_finish(emitter, BASE, ours, size);
  assert_null(trine_emitter_error(emitter));
  write_file("a.s", text->items, text->count);
  assert_int_equal(shell("T=%s; $T-as %s a.s -o a.o && $T-ld %s -e 0 -Ttext=%#x a.o -o a &&"
                         " $T-objcopy -O binary -j .text a",
                         setup->triple, setup->as_flags, setup->ld_flags, BASE),
                   0);
  Text theirs = read_file("a");
  if (theirs.count - size > 2 || memcmp(ours, theirs.items, size) != 0)
    fail_msg("the bytes differ for:\n%s", text_string(text));
  free(ours);
  text_free(&theirs);
  text_free(text);
  trine_emitter_free(emitter);
}

static void check_rows(const Setup *setup, const Row *rows, size_t count) {
  for (const Row *row = rows; row < rows + count; row++) {
    TrineEmitter *emitter = trine_emitter_new(setup->arch);
    trine_set_compression(emitter, setup->compress);
    Text text = {0};
    add_row(emitter, &text, setup, row);
    compare(emitter, &text, setup);
  }
}

#define FAR(reg) "adrp " reg ", T; add " reg ", " reg ", :lo12:T; "

TEST(aarch64) {
  enum { TBZ = 0x36180001, TBNZ = (int)0xb7f80002, CBZ = (int)0xb4000003, BLT = 0x5400000b };
  enum { BAL = 0x5400000e, B = 0x14000000, BL = (int)0x94000000, ADR = 0x10000004 };
  enum { LDR_X = 0x58000005, LDR_W = 0x18000005, LDRSW = (int)0x98000005, PRFM = (int)0xd8000000 };
  enum { LDR_S = 0x1c000006, LDR_D = 0x5c000006, LDR_Q = (int)0x9c000006 };
  static const Row rows[] = {
      {TBZ, 32 * KIB - 4, 4, "tbz w1, 3, T"},
      {TBZ, 32 * KIB + 4, 8, "tbnz w1, 3, 1f; b T"},
      {TBNZ, -32 * KIB, 4, "tbnz x2, 63, T"},
      {TBNZ, -32 * KIB - 4, 8, "tbz x2, 63, 1f; b T"},
      {CBZ, MIB - 4, 4, "cbz x3, T"},
      {CBZ, MIB + 4, 8, "cbnz x3, 1f; b T"},
      {BLT, -MIB, 4, "b.lt T"},
      {BLT, -MIB - 4, 8, "b.ge 1f; b T"},
      {BAL, -MIB - 4, 8, "nop; b T"},
      {BLT, 128 * MIB, 8, "b.ge 1f; b T"},
      {BLT, 128 * MIB + 4, 16, "b.ge 1f; " FAR("x17") "br x17"},
      {TBZ, -128 * MIB + 4, 8, "tbnz w1, 3, 1f; b T"},
      {TBZ, -128 * MIB, 16, "tbnz w1, 3, 1f; " FAR("x17") "br x17"},
      {B, 128 * MIB - 4, 4, "b T"},
      {B, 128 * MIB, 12, FAR("x17") "br x17"},
      {B, -128 * MIB, 4, "b T"},
      {B, -128 * MIB - 4, 12, FAR("x17") "br x17"},
      {BL, 128 * MIB - 4, 4, "bl T"},
      {BL, 2047 * MIB, 12, FAR("x30") "blr x30"},
      {BL, -128 * MIB, 4, "bl T"},
      {BL, -128 * MIB - 4, 12, FAR("x30") "blr x30"},
      {ADR, MIB - 4, 4, "adr x4, T"},
      {ADR, MIB + 4, 8, FAR("x4")},
      {ADR, -MIB, 4, "adr x4, T"},
      {ADR, -3 * MIB - 1, 8, FAR("x4")},
      {LDR_X, MIB - 4, 4, "ldr x5, T"},
      {LDR_X, MIB + 8, 12, FAR("x5") "ldr x5, [x5]"},
      {LDR_Q, -MIB, 4, "ldr q6, T"},
      {LDR_Q, -MIB - 4, 12, FAR("x17") "ldr q6, [x17]"},
      {LDR_W, 3 * MIB, 12, FAR("x5") "ldr w5, [x5]"},
      {LDRSW, 3 * MIB, 12, FAR("x5") "ldrsw x5, [x5]"},
      {LDR_S, 3 * MIB, 12, FAR("x17") "ldr s6, [x17]"},
      {LDR_D, 3 * MIB, 12, FAR("x17") "ldr d6, [x17]"},
      {PRFM, 3 * MIB, 12, FAR("x17") "prfm pldl1keep, [x17]"},
  };
  Setup setup = {TRINE_ARCH_A64, false, trine_a64_emit_branch, "aarch64-linux-gnu", "", ""};
  check_rows(&setup, rows, COUNT_OF(rows));
}

enum { BEQZ = 0x00050063, BNEZ = 0x00041063, BLTU = 0x00b56063, J = 0x6f, JAL = 0xef };

// A forward distance is from the grown branch, so the first past a reach is more than one step on.
TEST(riscv) {
  static const Row rows[] = {
      {BLTU, 4 * KIB - 4, 4, "bltu a0, a1, T"},
      {BLTU, 4 * KIB + 4, 8, "bgeu a0, a1, 1f; j T"},
      {BEQZ, -4 * KIB, 4, "beqz a0, T"},
      {BEQZ, -4 * KIB - 4, 8, "bnez a0, 1f; j T"},
      {BLTU, MIB, 8, "bgeu a0, a1, 1f; j T"},
      {BLTU, MIB + 8, 12, "bgeu a0, a1, 1f; jump T, t6"},
      {BNEZ, -MIB + 4, 8, "beqz s0, 1f; j T"},
      {BNEZ, -MIB, 12, "beqz s0, 1f; jump T, t6"},
      {J, MIB - 4, 4, "j T"},
      {J, MIB + 4, 8, "jump T, t6"},
      {J, -MIB, 4, "j T"},
      {J, -MIB - 4, 8, "jump T, t6"},
      {JAL, MIB - 4, 4, "jal T"},
      {JAL, MIB + 4, 8, "call T"},
      {JAL, -MIB, 4, "jal T"},
      {JAL, -1023 * MIB - 2 * KIB, 8, "call T"},
      {JAL, 2047 * MIB + 2 * KIB, 8, "call T"},
  };
  Setup setup = {TRINE_ARCH_RV64,           false,       trine_rv_emit_branch, "riscv64-linux-gnu",
                 "-march=rv64g -mno-relax", "--no-relax"};
  check_rows(&setup, rows, COUNT_OF(rows));
}

#define SHORT(text) ".option rvc; " text "; .option norvc; "

TEST(riscv_compressed) {
  static const Row rows[] = {
      {BEQZ, 254, 2, SHORT("c.beqz a0, T")},
      {BEQZ, 258, 4, "beqz a0, T"},
      {BNEZ, -256, 2, SHORT("c.bnez s0, T")},
      {BNEZ, -258, 4, "bnez s0, T"},
      {BLTU, 8, 4, "bltu a0, a1, T"},
      {BEQZ, 4 * KIB - 2, 4, "beqz a0, T"},
      {BEQZ, 4 * KIB + 2, 6, SHORT("c.bnez a0, 1f") "j T"},
      {BNEZ, -4 * KIB, 4, "bnez s0, T"},
      {BNEZ, -4 * KIB - 2, 6, SHORT("c.beqz s0, 1f") "j T"},
      {BEQZ, MIB, 6, SHORT("c.bnez a0, 1f") "j T"},
      {BEQZ, MIB + 6, 10, SHORT("c.bnez a0, 1f") "jump T, t6"},
      {BEQZ, -MIB + 2, 6, SHORT("c.bnez a0, 1f") "j T"},
      {BEQZ, -MIB, 10, SHORT("c.bnez a0, 1f") "jump T, t6"},
      {J, 2 * KIB - 2, 2, SHORT("c.j T")},
      {J, 2 * KIB + 2, 4, "j T"},
      {J, -2 * KIB, 2, SHORT("c.j T")},
      {J, -2 * KIB - 2, 4, "j T"},
      {JAL, -2 * KIB, 2, SHORT("c.jal T")},
      {JAL, -2 * KIB - 2, 4, "jal T"},
  };
  Setup setup = {TRINE_ARCH_RV32,
                 true,
                 trine_rv_emit_branch,
                 "riscv64-linux-gnu",
                 "-march=rv32g -mabi=ilp32 -mno-relax",
                 "--no-relax -melf32lriscv"};
  check_rows(&setup, rows, COUNT_OF(rows));
}

// Here GNU as does the promoting: each branch reaches until the one inside its span grows.
TEST(riscv_cascade) {
  enum { COUNT = 40, GAP = 2 * KIB - 4 };
  TrineEmitter *emitter = trine_emitter_new(TRINE_ARCH_RV64);
  Text text = {0};
  TrineLabel labels[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    size_t target = i < 2 ? 0 : i - 2;
    size_t gap = i == 5 ? GAP + 4 : GAP;
    trine_bind(emitter, labels[i] = trine_new_label(emitter));
    trine_rv_emit_branch(emitter, BLTU, labels[target]);
    trine_emit_zeros(emitter, gap);
    text_printf(&text, "L%zu: bltu a0, a1, L%zu\n.skip %zu\n", i, target, gap);
  }
  assert_int_equal(trine_finished_size(emitter, BASE), COUNT * 2 * KIB + 4 + (COUNT - 6) * 4);
  compare(emitter, &text,
          &(Setup){.triple = "riscv64-linux-gnu", "-march=rv64g -mno-relax", "--no-relax"});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(aarch64),
      cmocka_unit_test(riscv),
      cmocka_unit_test(riscv_compressed),
      cmocka_unit_test(riscv_cascade),
  };
  return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
