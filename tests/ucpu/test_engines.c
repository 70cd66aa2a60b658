// Seeded random UCPU programs leave the same registers, flags and memory on both engines.
//
// Each is a loop over instructions drawn from the table, with forward branches and calls. Registers
// from x24 up are the loop's own. Half of the programs fault late, once the loop is compiled.
#include <inttypes.h>

#include "ir/flags.h"
#include "isa/ucpu/program.h"
#include "isa/ucpu/ucpu.h"
#include "jit/jit.h"
#include "os/process.h"
#include "support/test.h"

enum { PROGRAMS = 600, ROUNDS = 60, BODY = 30, FUNCTION = 6, MEMORY_SIZE = 20003 };

typedef struct {
  Random random;
  Text text;
  unsigned label_count;
} Writer;

static unsigned pick(Writer *w, unsigned limit) {
  return (unsigned)random_below(&w->random, limit);
}

static void add_register(Writer *w) {
  text_printf(&w->text, "x%u", pick(w, 16) ? pick(w, pick(w, 3) ? 6 : 24) : UCPU_ZERO);
}

static void add_memory(Writer *w) {
  static const char *const bases[] = {"x24", "x25", "64", "sp"};
  text_printf(&w->text, "[%s, %d]", bases[pick(w, COUNT_OF(bases))], -16 - (int)pick(w, 32));
}

static void add_lane(Writer *w) {
  unsigned vector = pick(w, 4) ? pick(w, 4) : pick(w, UCPU_VECTOR_COUNT - 1);
  text_printf(&w->text, "v%u.%u", vector, pick(w, 2) ? 0 : pick(w, UCPU_LANE_COUNT));
}

static void add_operand(Writer *w, UcpuSlot slot) {
  unsigned choice = pick(w, 5);
  if (slot == SLOT_REGISTER || (slot == SLOT_SOURCE && choice < 3))
    add_register(w);
  else if (slot == SLOT_ADDRESS || (slot == SLOT_SOURCE && choice == 3))
    add_memory(w);
  else if (slot == SLOT_LANE || (slot == SLOT_FLOAT && choice < 4))
    add_lane(w);
  else if (slot == SLOT_VECTOR)
    text_printf(&w->text, "v%u", pick(w, 4));
  else if (slot == SLOT_CONDITION)
    text_add_string(&w->text, ucpu_conditions[pick(w, UCPU_CONDITION_COUNT)]);
  else if (slot == SLOT_TARGET)
    text_printf(&w->text, "at%u", w->label_count + pick(w, 3));
  else
    text_printf(&w->text, "%" PRId64, (int64_t)random_edge(&w->random));
}

// Those that random operands would send astray, or make fault at once. False for the others.
static bool add_careful_instruction(Writer *w, UcpuOp op, bool may_call) {
  static const unsigned calls[] = {0, 1, 2, 3, 6, 7, 8, 10, 11, 12, 13, 32, 33, 34};
  unsigned a = pick(w, 6);
  unsigned b = pick(w, 4);
  UcpuFamily family = ucpu_rows[op].family;
  if (family == FAMILY_CALL || family == FAMILY_RETURN || family == FAMILY_LINK || op == UCPU_BR)
    text_add_string(&w->text, !may_call               ? "nop"
                              : family == FAMILY_LINK ? "jal lr, leaf"
                                                      : "call f");
  else if (family == FAMILY_PUSH || family == FAMILY_POP)
    text_printf(&w->text, "push x%u\npop x%u", a, b);
  else if (family == FAMILY_HOST_CALL || family == FAMILY_OUTPUT || family == FAMILY_HALT)
    text_printf(&w->text, "sys %u", calls[pick(w, COUNT_OF(calls))]);
  else if (op == UCPU_DIV)
    text_printf(&w->text, "ori x26, x%u, 1\ndiv x%u, x26", a, b);
  else if (op == UCPU_FDIV || op == UCPU_VDIV)
    text_printf(&w->text, "%s v%u, v%u, v31", ucpu_rows[op].mnemonic, a, b);
  else if (op == UCPU_B)
    text_printf(&w->text, "b.%s at%u", ucpu_conditions[pick(w, UCPU_CONDITION_COUNT)],
                w->label_count + 1);
  else if (op == UCPU_FCVT && a < 3)
    text_printf(&w->text, "fcvt v%u, x%u", b, a);
  else
    return false;
  return true;
}

static void add_instructions(Writer *w, unsigned count, bool may_call) {
  for (unsigned i = 0; i < count; i++) {
    UcpuOp op = pick(w, 10) ? pick(w, UCPU_OP_COUNT) : pick(w, 2) ? UCPU_CMP : UCPU_B;
    text_printf(&w->text, "at%u: ", w->label_count++);
    if (!add_careful_instruction(w, op, may_call)) {
      text_add_string(&w->text, ucpu_rows[op].mnemonic);
      for (const char *slot = ucpu_rows[op].form; *slot; slot++) {
        text_add_string(&w->text, slot == ucpu_rows[op].form ? " " : ", ");
        add_operand(w, *slot);
      }
    }
    text_add_char(&w->text, '\n');
  }
  for (unsigned i = 0; i < 3; i++)
    text_printf(&w->text, "at%u:\n", w->label_count++);
}

static void write_program(Writer *w, bool faults) {
  // x27 is 0 in the last round but two. x28 is 0 until then, and then 1.
  static const char *const traps[] = {
      "div x0, x27",
      "fcvt v5, x27\nfdiv v0, v1, v5",
      "vld1 v5, [0]\nfcvt v5.3, x27\nvdiv v0, v1, v5",
      "lsl x26, x28, 32\nld x0, [x26]",
      "sh x0, [x28, 20001]",
      "ldp x0, x1, [x28, 19987]",
      "lsl x26, x28, 14\nsub sp, x26\npush x0\npop x1",
      "lsl x26, x28, 9\nadd sp, x26\npush x0\npop x1",
      "lsl x26, x28, 20\njalr x1, x26, on\non:",
      "lsl x0, x28, 20\nsys 20",
  };
  text_add_string(&w->text, ".data\n.dd 1.5, -3.0, 0.125, 7.0\n");
  for (unsigned i = 0; i < 40; i++)
    text_printf(&w->text, ".dq %" PRIu64 "\n", random_edge(&w->random));
  text_add_string(&w->text, ".text\nf:\n");
  add_instructions(w, FUNCTION, false);
  text_add_string(&w->text, "ret\nleaf:\n");
  add_instructions(w, FUNCTION, false);
  text_printf(&w->text, "jalr lr\nmain: mov x24, 200\nmov x25, 64\nmov fp, %d\nvld1 v31, [0]\n",
              ROUNDS);
  for (unsigned i = 0; i < 6; i++)
    text_printf(&w->text, "ld x%u, [%u]\nvld1 v%u, [%u]\n", i, 16 + 8 * i, i, pick(w, 2) * 4 * i);
  text_add_string(&w->text, "loop: addi x27, fp, -3\nsltiu x28, x27, 1\nadd x25, 3\n");
  unsigned before = pick(w, BODY);
  add_instructions(w, before, true);
  if (faults)
    text_printf(&w->text, "%s\n", traps[pick(w, COUNT_OF(traps))]);
  add_instructions(w, BODY - before, true);
  text_add_string(&w->text, "dec fp\ncbnz fp, loop\n");
}

typedef struct {
  Machine *machine;
  Process *process;
  unsigned regions;
} Run;

static void count_region(void *user, uint64_t pc, const uint8_t *code, size_t size, Str ir) {
  (void)pc, (void)code, (void)size, (void)ir;
  ((Run *)user)->regions++;
}

static void run(Run *r, const Image *image, bool compiles, bool counts, Diags *diags) {
  *r = (Run){.machine = machine_new(&isa_ucpu)};
  if (compiles)
    assert_true(jit_attach(r->machine,
                           &(JitOptions){.threshold = 2, .on_compiled = count_region, .user = r}));
  r->process = process_new(r->machine, image,
                           &(ProcessOptions){.personality = &personality_ucpu,
                                             .has_seed = true,
                                             .window = WINDOW_GUARDED,
                                             .diags = diags});
  assert_non_null(r->process);
  if (counts)
    machine_limit_instructions(r->machine, NO_INSTRUCTION_LIMIT);
  process_start(r->process);
  machine_run(r->machine);
  process_finish(r->process);
}

// What differs, or NULL.
static const char *difference(const Machine *a, const Machine *b) {
  if (a->stop.reason != b->stop.reason || a->cpu.pc != b->cpu.pc ||
      (a->stop.reason == STOP_FAULT &&
       (a->stop.fault != b->stop.fault || a->stop.detail != b->stop.detail)))
    return "the stop";
  for (size_t i = 0; i < isa_ucpu.register_count; i++) {
    const IsaRegister *r = &isa_ucpu.registers[i];
    if (r->var < IR_VECTOR_VARS ? a->cpu.general[r->var] != b->cpu.general[r->var]
                                : memcmp(a->cpu.vector[r->var - IR_VECTOR_VARS].u8,
                                         b->cpu.vector[r->var - IR_VECTOR_VARS].u8, r->bytes) != 0)
      return r->name;
  }
  if (flags_of_state(&a->cpu) != flags_of_state(&b->cpu))
    return "the flags";
  if (a->counts_instructions && machine_instruction_count(a) != machine_instruction_count(b))
    return "the instruction count";
  return memcmp((void *)a->memory.base, (void *)b->memory.base, MEMORY_SIZE) != 0 ? "memory" : NULL;
}

static void check_program(unsigned seed) {
  Writer w = {.random = {seed}};
  bool faults = seed % 2;
  write_program(&w, faults);
  Sources sources = {0};
  Diags diags = {.warnings_are_errors = true};
  Image image = {0};
  const Source *source = sources_add(&sources, "random.asm", text_view(&w.text));
  assert_true(ucpu_assemble(&image, &sources, &source, 1, &(AsmOptions){0}, MEMORY_SIZE, &diags));
  Run runs[2];
  for (unsigned i = 0; i < 2; i++)
    run(&runs[i], &image, i == 1, seed % 3 == 0, &diags);
  const char *differs = difference(runs[0].machine, runs[1].machine);
  if (differs)
    fail_msg("seed %u: %s differs after\n%s", seed, differs, text_string(&w.text));
  assert_int_equal(runs[0].machine->stop.reason, faults ? STOP_FAULT : STOP_EXIT);
  assert_int_equal(runs[0].machine->cpu.general[UCPU_FP], faults ? 3 : 0);
  assert_true(runs[1].regions > 0);
  for (unsigned i = 0; i < 2; i++) {
    process_free(runs[i].process);
    machine_free(runs[i].machine);
  }
  image_free(&image);
  diags_free(&diags);
  sources_free(&sources);
  text_free(&w.text);
}

TEST(random_programs_agree) {
  for (unsigned seed = 1; seed <= PROGRAMS; seed++)
    check_program(seed);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
