// Calling a small guest function, and running a hot loop, through Trine's API and through
// Unicorn's. Both run the same bytes, take turns, and must give the result that C gives.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <trine/trine.h>
#include <unicorn/unicorn.h>

enum { RUNS = 5, CALLS = 100000, ITERATIONS = 200000000, MEMORY_ITERATIONS = 2000000 };
enum { CODE_ADDRESS = 0x10000, CODE_BYTES = 0x1000, RETURN_ADDRESS = CODE_ADDRESS + 0x800 };
enum { STACK_ADDRESS = 0x20000, STACK_BYTES = 0x1000 };

typedef struct {
  const char *name;
  TrineArch arch;
  uc_arch unicorn_arch;
  uc_mode unicorn_mode;
  int first, second, link, stack;  // Unicorn's registers.
  const char *add, *loop, *memory_loop;
} Guest;

static const Guest guests[] = {
    {"a64", TRINE_ARCH_A64, UC_ARCH_ARM64, UC_MODE_ARM, UC_ARM64_REG_X0, UC_ARM64_REG_X1,
     UC_ARM64_REG_LR, UC_ARM64_REG_SP, "add x0, x0, x1; ret",
     "1: eor x0, x0, x1; add x0, x0, x0, lsl 2; subs x1, x1, 1; b.ne 1b; ret",
     "1: str x1, [sp, -8]; ldr x2, [sp, -8]; add x0, x0, x2; subs x1, x1, 1; b.ne 1b; ret"},
    {"rv64", TRINE_ARCH_RV64, UC_ARCH_RISCV, UC_MODE_RISCV64, UC_RISCV_REG_A0, UC_RISCV_REG_A1,
     UC_RISCV_REG_RA, UC_RISCV_REG_SP, "add a0, a0, a1; ret",
     "1: xor a0, a0, a1; slli t0, a0, 2; add a0, a0, t0; addi a1, a1, -1; bnez a1, 1b; ret",
     "1: sd a1, -8(sp); ld a2, -8(sp); add a0, a0, a2; addi a1, a1, -1; bnez a1, 1b; ret"},
};

// One function, loaded into both.
typedef struct {
  const Guest *guest;
  TrineMachine *machine;
  uint64_t address;
  uc_engine *unicorn;
} Loaded;

typedef uint64_t Caller(const Loaded *loaded, uint64_t first, uint64_t second);

static void require(bool holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "%s failed\n", what);
    exit(1);
  }
}

static Loaded load(const Guest *guest, const char *text) {
  TrineProgram *program =
      trine_program_new(&(TrineProgramOptions){.arch = guest->arch, .dialect = TRINE_DIALECT_GNU});
  TrineBytes code;
  trine_program_add_text(program, "function.s", text);
  require(trine_program_write(program, TRINE_FORMAT_BINARY, &code), "assembling");

  Loaded loaded = {.guest = guest,
                   .machine = trine_machine_new(NULL, &(TrineMachineOptions){.arch = guest->arch})};
  loaded.address = trine_machine_allocate(loaded.machine, code.size, TRINE_READ | TRINE_EXECUTE);
  require(trine_machine_write(loaded.machine, loaded.address, code.data, code.size), "Trine");
  require(
      !uc_open(guest->unicorn_arch, guest->unicorn_mode, &loaded.unicorn) &&
          !uc_mem_map(loaded.unicorn, CODE_ADDRESS, CODE_BYTES, UC_PROT_READ | UC_PROT_EXEC) &&
          !uc_mem_map(loaded.unicorn, STACK_ADDRESS, STACK_BYTES, UC_PROT_READ | UC_PROT_WRITE) &&
          !uc_reg_write(loaded.unicorn, guest->stack, &(uint64_t){STACK_ADDRESS + STACK_BYTES}) &&
          !uc_mem_write(loaded.unicorn, CODE_ADDRESS, code.data, code.size),
      "Unicorn");
  trine_program_free(program);
  return loaded;
}

static uint64_t call_trine(const Loaded *loaded, uint64_t first, uint64_t second) {
  TrineValue arguments[] = {trine_integer((int64_t)first), trine_integer((int64_t)second)};
  return (uint64_t)trine_machine_call(loaded->machine, loaded->address, arguments, 2)
      ->result.integer;
}

static uint64_t call_unicorn(const Loaded *loaded, uint64_t first, uint64_t second) {
  uint64_t link = RETURN_ADDRESS;
  uc_reg_write(loaded->unicorn, loaded->guest->first, &first);
  uc_reg_write(loaded->unicorn, loaded->guest->second, &second);
  uc_reg_write(loaded->unicorn, loaded->guest->link, &link);
  require(!uc_emu_start(loaded->unicorn, CODE_ADDRESS, RETURN_ADDRESS, 0, 0), "Unicorn's run");
  uc_reg_read(loaded->unicorn, loaded->guest->first, &first);
  return first;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

// Each call gets the result of the one before it, and `argument`.
static void compare(const Guest *guest, const char *job, const char *text, int calls,
                    uint64_t argument, uint64_t expected) {
  Caller *const callers[] = {call_trine, call_unicorn};
  double times[2][RUNS];
  Loaded loaded = load(guest, text);
  for (int run = 0; run < RUNS; run++)
    for (int side = 0; side < 2; side++) {
      double start = milliseconds();
      uint64_t value = 0;
      for (int i = 0; i < calls; i++)
        value = callers[side](&loaded, value, argument);
      times[side][run] = milliseconds() - start;
      require(value == expected, "checking the result");
    }
  for (int side = 0; side < 2; side++)
    qsort(times[side], RUNS, sizeof(double), compare_times);
  double ours = times[0][RUNS / 2], theirs = times[1][RUNS / 2];
  printf("  %-20s%-6s%16.2f%16.2f%16.2f\n", job, guest->name, ours, theirs, theirs / ours);
  trine_machine_free(loaded.machine);
  uc_close(loaded.unicorn);
}

int main(void) {
  uint64_t mixed = 0;
  for (uint64_t i = ITERATIONS; i > 0; i--)
    mixed = (mixed ^ i) * 5;
  printf("Embedding, beside Unicorn (target: unicorn/trine >= 2)\n  %26s%16s%16s%16s\n", "",
         "trine ms", "unicorn ms", "unicorn/trine");
  for (size_t i = 0; i < sizeof guests / sizeof *guests; i++) {
    compare(&guests[i], "100,000 calls", guests[i].add, CALLS, 3, 3 * CALLS);
    compare(&guests[i], "a loop on registers", guests[i].loop, 1, ITERATIONS, mixed);
    compare(&guests[i], "a loop on memory", guests[i].memory_loop, 1, MEMORY_ITERATIONS,
            (uint64_t)MEMORY_ITERATIONS * (MEMORY_ITERATIONS + 1) / 2);
  }
  return 0;
}
