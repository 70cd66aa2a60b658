#include "support/differential.h"

#include <signal.h>
#include <stdio.h>

#include "ir/lanes.h"
#include "jit/jit.h"
#include "object/elf_file.h"
#include "support/tools.h"

enum { POOL = 509, LASTING = 12, MOST_REPORTS = 25, CALL_WRITE = 64, CALL_EXIT = 93 };

uint64_t random_float_bits(Random *random, unsigned bits) {
  unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  unsigned exponent_bits = bits - 1 - fraction_bits;
  uint64_t bias = low_mask(exponent_bits - 1);
  // Around the ends of the range, of narrower formats' ranges and of the integers, and around one.
  const uint64_t centres[] = {
      0,         0,         bias / 2,  bias - 126,         bias + 127,
      bias - 15, bias + 15, bias + 31, bias + 63,          bias + fraction_bits,
      bias,      bias,      bias + 3,  random_bits(random)};
  uint64_t exponent =
      centres[random_below(random, COUNT_OF(centres))] + random_below(random, 4) - 2;
  uint64_t fraction = random_below(random, 4) ? random_edge(random) : 0;
  if (random_below(random, 2))
    fraction <<= random_below(random, 2) ? fraction_bits - 2 : random_below(random, fraction_bits);
  return random_below(random, 2) << (bits - 1) |
         (exponent & low_mask(exponent_bits)) << fraction_bits |
         (fraction & low_mask(fraction_bits));
}

static IrValue random_vector(Random *random, Fill fill) {
  if (fill == FILL_MIXED)
    fill = (Fill)random_below(random, FILL_MIXED);
  unsigned bits = fill >= FILL_F16 ? 16U << (fill - FILL_F16) : 8U << fill;
  IrValue value = {0};
  for (unsigned i = 0; i < 128 / bits; i++)
    lane_set(&value, bits, i,
             fill >= FILL_F16 ? random_float_bits(random, bits) : random_edge(random));
  return value;
}

static DifferentialState *make_inputs(const Differential *d) {
  DifferentialState *inputs = calloc((size_t)FILL_COUNT * POOL, sizeof *inputs);
  assert_non_null(inputs);
  Random random = {1};
  for (unsigned i = 0; i < FILL_COUNT * POOL; i++) {
    for (unsigned r = 0; r < 32; r++) {
      inputs[i].general[r] = random_edge(&random);
      inputs[i].vector[r] = random_vector(&random, i / POOL);
    }
    for (unsigned m = 0; m < COUNT_OF(inputs->memory); m++)
      inputs[i].memory[m] = random_vector(&random, i / POOL);
    d->complete(&random, random_bits(&(Random){i / LASTING}), &inputs[i]);
  }
  return inputs;
}

void differential_begin_case(Differential *d, Fill fill) {
  assert_true(VEC_PUSH(&d->fills, fill) && VEC_PUSH(&d->starts, d->source.count));
}

static Str case_text(const Differential *d, size_t index) {
  size_t end = index + 1 < d->starts.count ? d->starts.items[index + 1] : d->source.count;
  return str_between(d->source.items + d->starts.items[index], d->source.items + end);
}

static void build_programs(const Differential *d, const DifferentialState *inputs) {
  Text text = {0};
  for (size_t i = 0; i < d->starts.count; i++)
    text_printf(&text, ".Lcase%zu: begin_case\n%.*s\nend_case\n", i, STR_ARGS(case_text(d, i)));
  text_add_string(&text, ".data\n.balign 16\ninputs: .incbin \"inputs.bin\"\ncases:\n");
  for (size_t i = 0; i < d->starts.count; i++)
    text_printf(&text, ".4byte .Lcase%zu, %d\n", i, d->fills.items[i] * POOL);
  write_file("cases.s", text.items, text.count);
  write_file("inputs.bin", inputs, sizeof *inputs * FILL_COUNT * POOL);
  text_free(&text);
  for (int on_qemu = 0; on_qemu < 2; on_qemu++)
    assert_int_equal(
        shell("%s -nostdlib -static -Wl,--no-warn-rwx-segments -o program%d '%s' "
              "-Wa,--defsym,ON_QEMU=%d,--defsym,"
              "TRIALS=%u,--defsym,POOL=%d,--defsym,CASE_COUNT=%zu,--defsym,STATE_BYTES=%zu",
              d->compiler, on_qemu, d->driver, on_qemu, d->trials, POOL, d->starts.count,
              sizeof *inputs),
        0);
}

typedef struct {
  Machine *machine;
  uint64_t state, finish;
  bool is_compiled;
  size_t region_count;
  uint64_t fault_pc;  // In the last trial.
} Engine;

// The calls that set up signal handlers have nothing to do here.
static HostResult serve(void *user, Machine *machine, HostRequest request, uint64_t number) {
  (void)user, (void)request, (void)number;
  uint64_t call = machine->cpu.general[machine->isa->convention.system_call_number];
  return call == CALL_WRITE  ? machine_stop(machine, STOP_PAUSE)
         : call == CALL_EXIT ? machine_exit(machine, 0)
                             : HOST_DONE;
}

static void count_region(void *user, uint64_t pc, const uint8_t *code, size_t size, Str ir) {
  (void)pc, (void)code, (void)size, (void)ir;
  ((Engine *)user)->region_count++;
}

static uint64_t symbol_address(const Image *image, const char *name) {
  const ImageSymbol *symbol = image_find_symbol(image, str_from(name));
  assert_non_null(symbol);
  return symbol->address;
}

static void start_engine(Engine *engine, const Isa *isa, bool compiles) {
  Text file = read_file("program0");
  Diags diags = {0};
  Image image = {0};
  assert_true(elf_read_executable(isa->object, STR("program"), text_view(&file), &diags, &image));
  Machine *machine = machine_new(isa);
  assert_non_null(machine);
  assert_true(memory_init(&machine->memory, PAGE_BYTES, 1U << 31, WINDOW_GUARDED));
  assert_true(memory_load(&machine->memory, &image));
  machine->host = serve;
  machine->cpu.pc = image.entry;
  *engine = (Engine){machine, symbol_address(&image, "state"), symbol_address(&image, "finish"),
                     .is_compiled = false};
  JitOptions options = {.threshold = 2, .on_compiled = count_region, .user = engine};
  engine->is_compiled = compiles && jit_attach(machine, &options);
  image_free(&image);
  diags_free(&diags);
  text_free(&file);
}

static uint64_t signal_for(FaultKind fault) {
  return fault == FAULT_ILLEGAL_INSTRUCTION ? SIGILL
         : fault == FAULT_BREAKPOINT        ? SIGTRAP
         : fault == FAULT_MISALIGNED        ? SIGBUS
                                            : SIGSEGV;
}

static const DifferentialState *run_trial(Engine *engine) {
  Machine *machine = engine->machine;
  DifferentialState *state =
      memory_span(&machine->memory, engine->state, sizeof *state, ACCESS_WRITE);
  assert_non_null(state);
  engine->fault_pc = 0;
  if (machine_run(machine)->reason == STOP_FAULT) {
    state->signal = signal_for(machine->stop.fault);
    engine->fault_pc = machine->cpu.pc;
    machine->cpu.pc = engine->finish;
    machine_run(machine);
  }
  assert_int_equal(machine->stop.reason, STOP_PAUSE);
  return state;
}

static void print_difference(const DifferentialState *input, const DifferentialState *expected,
                             const DifferentialState *got) {
  static const struct {
    const char *name;
    size_t offset, size, count;
  } parts[] = {{"general", offsetof(DifferentialState, general), 8, 32},
               {"vector", offsetof(DifferentialState, vector), 16, 32},
               {"control", offsetof(DifferentialState, control), 8, 3},
               {"signal", offsetof(DifferentialState, signal), 8, 1},
               {"memory", offsetof(DifferentialState, memory), 16, DIFFERENTIAL_MEMORY_BYTES / 16}};
  for (size_t p = 0; p < COUNT_OF(parts); p++) {
    for (size_t i = 0; i < parts[p].count; i++) {
      IrValue values[3] = {0};
      const void *states[] = {input, expected, got};
      for (size_t s = 0; s < COUNT_OF(states); s++)
        memcpy(&values[s], (const char *)states[s] + parts[p].offset + i * parts[p].size,
               parts[p].size);
      if (memcmp(values[1].u8, values[2].u8, sizeof values[1]) == 0)
        continue;
      print_message("  %s[%zu] was, should be, is:", parts[p].name, i);
      for (size_t s = 0; s < COUNT_OF(states); s++)
        print_message(" %llx:%016llx", (long long)values[s].u64[1], (long long)values[s].u64[0]);
      print_message("\n");
    }
  }
}

typedef struct {
  Engine engines[2];  // The interpreter, and the JIT.
  DifferentialState *inputs;
  FILE *qemu;
  size_t failed_cases, faults;
} Run;

static void compare_case(const Differential *d, Run *run, size_t index) {
  bool has_failed = false;
  for (size_t trial = index * d->trials; trial < (index + 1) * d->trials; trial++) {
    DifferentialState expected;
    assert_int_equal(fread(&expected, sizeof expected, 1, run->qemu), 1);
    run->faults += expected.signal != 0;
    for (size_t e = 0; e < COUNT_OF(run->engines); e++) {
      const DifferentialState *got = run_trial(&run->engines[e]);
      bool agrees =
          memcmp((const uint8_t *)got, (const uint8_t *)&expected, sizeof expected) == 0 &&
          run->engines[e].fault_pc == run->engines[0].fault_pc;
      if (agrees || has_failed)
        continue;
      has_failed = true;
      if (run->failed_cases++ >= MOST_REPORTS)
        continue;
      const DifferentialState *input = &run->inputs[d->fills.items[index] * POOL + trial % POOL];
      print_message("The %s differs in case %zu, trial %zu, with control %llx %llx %llx:\n",
                    e ? "JIT" : "interpreter", index, trial % d->trials,
                    (long long)input->control[0], (long long)input->control[1],
                    (long long)input->control[2]);
      printf("%.*s\n", STR_ARGS(case_text(d, index)));
      print_difference(input, &expected, got);
    }
  }
}

size_t differential_run(Differential *d) {
  assert_true(d->starts.count > 0 && !d->source.failed);
  Run run = {.inputs = make_inputs(d)};
  build_programs(d, run.inputs);
  for (size_t e = 0; e < COUNT_OF(run.engines); e++)
    start_engine(&run.engines[e], d->isa, e == 1);
  Text command = {0};
  text_printf(&command, "%s program1", d->qemu);
  run.qemu = popen(text_string(&command), "r");
  assert_non_null(run.qemu);
  for (size_t i = 0; i < d->starts.count; i++)
    compare_case(d, &run, i);
  assert_int_equal(pclose(run.qemu), 0);
  assert_true(!run.engines[1].is_compiled || run.engines[1].region_count >= d->starts.count);
  for (size_t e = 0; e < COUNT_OF(run.engines); e++)
    machine_free(run.engines[e].machine);
  size_t case_count = d->starts.count;
  free(run.inputs);
  text_free(&command);
  text_free(&d->source);
  VEC_FREE(&d->fills);
  VEC_FREE(&d->starts);
  if (run.failed_cases > 0)
    fail_msg("%zu of %zu cases differ", run.failed_cases, case_count);
  return run.faults;
}
