// Compares the interpreter and the JIT on arbitrary instruction words, run as the body of a loop.
//
// An input is a Header and then the code. A run goes on after each stop, past a faulting
// instruction or from the top, so that the code gets hot. Both engines must stop at the same places
// in the same state.
#include <inttypes.h>
#include <trine/a64.h>
#include <trine/riscv.h>

#include "api/architectures.h"
#include "fuzz/harness.h"
#include "ir/flags.h"
#include "jit/jit.h"
#include "support/test.h"

enum {
  CODE = 0x10000,
  DATA = 0x20000,
  DATA_BYTES = 2 * PAGE_BYTES,
  WORD_BYTES = 4,
  MOST_BODY_BYTES = 256,
  MOST_STOPS = 24,
  ROUNDS = 12,
  LONG_SLICE = 1000,
  A64_COUNTER = 28,  // x28 and t6 count the rounds.
  RISCV_COUNTER = 31,
};

typedef struct {
  uint8_t arch;
  uint8_t seed;  // Of the registers and the data.
  // How many instructions run between stops. An even number stands for no limit, for which the JIT
  // makes other code; it is then run only as far as the interpreter got within a long limit.
  uint8_t slice;
  uint8_t unused;
} Header;

static TrineArch arch_of(const uint8_t *input) {
  static const TrineArch arches[] = {TRINE_ARCH_A64, TRINE_ARCH_RV64, TRINE_ARCH_RV32,
                                     TRINE_ARCH_A64};
  return arches[input[offsetof(Header, arch)] % COUNT_OF(arches)];
}

static size_t make_loop(TrineArch arch, const uint8_t *body, size_t size, uint8_t *code) {
  TrineEmitter *e = trine_emitter_new(arch);
  TrineLabel top = trine_new_label(e);
  trine_bind(e, top);
  trine_emit_bytes(e, body, align_down(min_u64(size, MOST_BODY_BYTES), WORD_BYTES));
  if (arch == TRINE_ARCH_A64) {
    trine_a64_sub_x_imm(e, TRINE_A64_X28, TRINE_A64_X28, 1);
    trine_a64_cbnz_x(e, TRINE_A64_X28, top);
  } else {
    trine_rv_addi(e, TRINE_RV_T6, TRINE_RV_T6, -1);
    trine_rv_bnez(e, TRINE_RV_T6, top);
  }
  size_t code_size = trine_finish(e, CODE, code, PAGE_BYTES);
  if (code_size == 0)
    fuzz_fail("can't make the loop: %s", trine_emitter_error(e));
  trine_emitter_free(e);
  return code_size;
}

static HostResult ignore_request(void *user, Machine *machine, HostRequest request,
                                 uint64_t number) {
  (void)user, (void)machine, (void)request, (void)number;
  return HOST_DONE;
}

// RV32 keeps its registers sign-extended.
static void fill_register(Machine *machine, const IsaRegister *reg, Random *random) {
  uint64_t value = random_edge(random);
  if (reg->var >= IR_VECTOR_VARS) {
    // All ones above a float is how RISC-V marks it as one.
    value |= random_below(random, 2) ? ~(uint64_t)UINT32_MAX : 0;
    machine->cpu.vector[reg->var - IR_VECTOR_VARS] =
        (IrValue){{value, reg->bytes > sizeof value ? random_edge(random) : 0}};
  } else if (reg->role != ROLE_FIXED) {
    if (reg->role == ROLE_LINK)
      value = CODE;
    else if (reg->role == ROLE_STACK || random_below(random, 3))
      value = DATA + PAGE_BYTES + 16 * random_below(random, 4);
    machine->cpu.general[reg->var] = sign_extend(value, reg->bytes * 8U);
  }
}

static Machine *load(const Isa *isa, const uint8_t *code, size_t size, uint8_t seed) {
  Machine *machine = machine_new(isa);
  if (!machine || !memory_init(&machine->memory, CODE, (uint64_t)1 << 32, WINDOW_GUARDED) ||
      !memory_map(&machine->memory, CODE, PAGE_BYTES, ACCESS_READ | ACCESS_EXECUTE) ||
      !memory_map(&machine->memory, DATA, DATA_BYTES, ACCESS_READ | ACCESS_WRITE) ||
      !memory_poke(&machine->memory, CODE, code, size) || !machine->memory.is_guarded)
    fuzz_fail("can't set up a machine");
  machine->host = ignore_request;
  Random random = {seed};
  for (size_t i = 0; i < isa->register_count; i++)
    fill_register(machine, &isa->registers[i], &random);
  uint64_t *words = memory_span(&machine->memory, DATA + PAGE_BYTES, PAGE_BYTES, ACCESS_WRITE);
  for (size_t i = 0; i < 32; i++)
    words[i] = i % 4 ? random_edge(&random) : DATA + PAGE_BYTES + 8 * i;
  return machine;
}

static void resume(Machine *machine, size_t code_size) {
  CpuState *cpu = &machine->cpu;
  if (machine->stop.reason == STOP_FAULT)
    cpu->pc += WORD_BYTES;
  if (cpu->pc - CODE >= code_size) {
    cpu->pc = CODE;
    cpu->general[machine->isa == &isa_a64 ? A64_COUNTER : RISCV_COUNTER] = ROUNDS;
  }
  machine_run(machine);
}

static const void *data_of(const Machine *machine) {
  return memory_span(&machine->memory, DATA, DATA_BYTES, ACCESS_READ);
}

static const void *storage_of(const CpuState *cpu, IrVar var) {
  return var < IR_VECTOR_VARS ? (const void *)&cpu->general[var]
                              : &cpu->vector[var - IR_VECTOR_VARS];
}

// What differs, or NULL.
static const char *difference(const Machine *machine, const Machine *expected) {
  const CpuState *cpu = &machine->cpu;
  const Stop *stop = &machine->stop;
  if (stop->reason != expected->stop.reason || cpu->pc != expected->cpu.pc)
    return "the stop";
  if (stop->reason == STOP_FAULT &&
      (stop->fault != expected->stop.fault || stop->detail != expected->stop.detail))
    return "the fault";
  for (size_t i = 0; i < machine->isa->register_count; i++) {
    const IsaRegister *reg = &machine->isa->registers[i];
    if (memcmp(storage_of(cpu, reg->var), storage_of(&expected->cpu, reg->var), reg->bytes) != 0)
      return reg->name;
  }
  if (machine->isa->has_flags && flags_of_state(cpu) != flags_of_state(&expected->cpu))
    return "the flags";
  if (memcmp(&cpu->float_env, &expected->cpu.float_env, sizeof cpu->float_env) != 0)
    return "the float environment";
  if (machine->counts_instructions &&
      machine_instruction_count(machine) != machine_instruction_count(expected))
    return "the instruction count";
  return memcmp(data_of(machine), data_of(expected), DATA_BYTES) != 0 ? "memory" : NULL;
}

static _Noreturn void report(const Machine *machine, const Machine *expected, size_t code_size,
                             unsigned stop_number) {
  Text listing = {0};
  for (uint64_t pc = CODE; pc < CODE + code_size;) {
    IsaCode code = machine_code_at(machine, pc);
    text_printf(&listing, "\n%" PRIx64 "  ", pc);
    pc += machine->isa->print(&listing, &code, &(IsaPrintStyle){0});
  }
  fuzz_fail("%s: %s differs at stop %u: the interpreter's pc is %" PRIx64 ", the JIT's %" PRIx64
            "%s",
            machine->isa->name, difference(machine, expected), stop_number, expected->cpu.pc,
            machine->cpu.pc, text_string(&listing));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Header header;
  if (size < sizeof header)
    return 0;
  memcpy(&header, data, sizeof header);
  uint8_t code[PAGE_BYTES];
  size_t code_size = make_loop(arch_of(data), data + sizeof header, size - sizeof header, code);
  Machine *plain = load(arch_isa(arch_of(data)), code, code_size, header.seed);
  Machine *compiled = load(plain->isa, code, code_size, header.seed);
  if (!jit_attach(compiled, &(JitOptions){.threshold = 1}))
    fuzz_fail("this host has no JIT");
  bool is_limited = header.slice % 2;
  for (unsigned i = 0; i < MOST_STOPS; i++) {
    machine_limit_instructions(plain, is_limited ? header.slice : LONG_SLICE);
    resume(plain, code_size);
    if (is_limited)
      machine_limit_instructions(compiled, header.slice);
    else if (plain->stop.reason == STOP_INSTRUCTION_LIMIT)
      break;
    resume(compiled, code_size);
    if (difference(compiled, plain))
      report(compiled, plain, code_size, i);
  }
  machine_free(plain);
  machine_free(compiled);
  return 0;
}

// Mutation ---------------------------------------------------------------------------------------

typedef struct {
  uint32_t ones, random;
} Pattern;

// Random words would hardly ever share registers or branch within the loop.
static const Pattern a64_patterns[] = {
    {0x00000000, 0xffffffff},  // Anything.
    {0x00000000, 0xffe7fce7},  // The same with the first eight registers.
    {0x10000000, 0xe3e3fc63},  // Integers with an immediate.
    {0x0a000000, 0xf1e3fc63},  // Integers in registers.
    {0x08000000, 0xf5e33c63},  // Loads and stores.
    {0x0e000000, 0xf1e3fc63},  // Floats and vectors.
    {0x54000000, 0x000000ef},  // b.cond forwards,
    {0x54ffff00, 0x000000ef},  // and backwards.
    {0x34000000, 0x830000e3},  // cbz, cbnz, tbz and tbnz forwards,
    {0x34ffff00, 0x830000e3},  // and backwards.
    {0x14000000, 0x80000007},  // b and bl.
    {0xd65f03c0, 0x00000000},  // ret
};
static const Pattern riscv_patterns[] = {
    {0x00000000, 0xffffffff},  // Anything, mostly two short instructions.
    {0x00000003, 0xfe73f3ff},  // A long one with the first eight registers.
    {0x00840413, 0xfe31f188},  // Integers with an immediate.
    {0x00840433, 0x6e31f188},  // Integers in registers.
    {0x00040403, 0x00f1f1a4},  // Loads and stores.
    {0x00000043, 0xfa31f19c},  // Floats.
    {0x00840063, 0x0231fc00},  // Branches forwards,
    {0xfe8400e3, 0x0031fc00},  // and backwards.
    {0x0000006f, 0x01c00080},  // j and jal.
    {0x00008067, 0x00000000},  // ret
};

static uint32_t random_instruction(TrineArch arch, Random *random) {
  Pattern pattern = arch == TRINE_ARCH_A64
                        ? a64_patterns[random_below(random, COUNT_OF(a64_patterns))]
                        : riscv_patterns[random_below(random, COUNT_OF(riscv_patterns))];
  uint32_t word;
  char text[2];
  do {
    word = pattern.ones | (pattern.random & (uint32_t)random_bits(random));
    trine_disassemble(arch, &word, sizeof word, CODE, text, sizeof text);
  } while (*text == '.');  // It is printed as data.
  return word;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

// Besides libFuzzer's own changes, inserts or replaces a whole instruction.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  Random random = {seed};
  most = min_u64(most, sizeof(Header) + MOST_BODY_BYTES);
  size = min_u64(size, most);
  if (size < sizeof(Header) + WORD_BYTES || random_below(&random, 4) == 0)
    return LLVMFuzzerMutate(data, size, most);
  size_t at =
      sizeof(Header) + WORD_BYTES * random_below(&random, (size - sizeof(Header)) / WORD_BYTES);
  if (size + WORD_BYTES <= most && random_below(&random, 2)) {
    memmove(data + at + WORD_BYTES, data + at, size - at);
    size += WORD_BYTES;
  }
  uint32_t word = random_instruction(arch_of(data), &random);
  memcpy(data + at, &word, sizeof word);
  return size;
}
