// Machines: running programs, calling their functions, and looking inside.
//
//   TrineMachine *machine = trine_machine_new(program, NULL);
//   TrineValue arguments[] = {trine_integer(1), trine_integer(2)};
//   const TrineStop *stop = trine_machine_call(machine, address, arguments, 2);
//   if (stop->reason == TRINE_STOP_RETURN)
//     use(stop->result.integer);
//
// A machine that couldn't be set up, or a NULL one, stops at once with TRINE_STOP_ERROR. Each
// machine is for one thread at a time, apart from trine_machine_interrupt().
#ifndef TRINE_MACHINE_H
#define TRINE_MACHINE_H

#include "program.h"

typedef struct TrineEmitter TrineEmitter;

// Where the guest's standard streams lead. With a zeroed one, input is empty and output is dropped.
typedef struct {
  bool are_inherited;  // They are the host's descriptors 0, 1 and 2.
  // Otherwise these, either of which may be NULL. `read` gives 0 at the end of the input. `stream`
  // is 1 or 2; `write` takes all of the bytes or returns false.
  size_t (*read)(void *user, void *bytes, size_t size);
  bool (*write)(void *user, int stream, const void *bytes, size_t size);
  void *user;
} TrineStreams;

// Zero is the default for every field. What they point to must outlive the machine.
typedef struct {
  TrineArch arch;  // For a machine with no program: AArch64 or RISC-V.
  TrineReporter reporter;
  TrineStrings arguments;  // The program's name first.
  TrineStreams streams;
  bool has_no_files;     // Not even those that the program's options allow.
  uint64_t memory_size;  // 1 GiB by default.
  bool has_max_output;
  uint64_t max_output;  // In bytes, to streams and files together.
  bool has_seed;
  uint64_t seed;
  bool interprets;  // Even where the host has a JIT.
  // Lets the guest's memory take the bottom of the host's address space, which is faster. For a
  // position-independent program with one machine.
  bool owns_process;
  unsigned jit_threshold;  // How often code runs before it is compiled.
  // These get the lines of a symbol map for perf, and the IR and host code of each region.
  TrineWriter *write_perf_map, *write_jit_dump;
  void *writer_user;
} TrineMachineOptions;

// Loads a linked program, which must outlive the machine. With NULL, the machine has only a stack
// and the built-in functions. `options` may be NULL.
TRINE_API TrineMachine *trine_machine_new(const TrineProgram *program,
                                          const TrineMachineOptions *options);
TRINE_API void trine_machine_free(TrineMachine *machine);
// Why the machine can't run, or NULL.
TRINE_API const char *trine_machine_error(const TrineMachine *machine);

// Running ----------------------------------------------------------------------------------------

typedef enum { TRINE_INTEGER, TRINE_FLOAT, TRINE_DOUBLE, TRINE_STRING } TrineValueKind;

typedef struct {
  TrineValueKind kind;
  int64_t integer;     // Also for a guest's address.
  double real;         // For a float or a double.
  const char *string;  // As an argument, it is copied to the guest's stack.
} TrineValue;

static inline TrineValue trine_integer(int64_t integer) {
  TrineValue value = {TRINE_INTEGER, integer, 0, NULL};
  return value;
}

static inline TrineValue trine_float(float real) {
  TrineValue value = {TRINE_FLOAT, 0, real, NULL};
  return value;
}

static inline TrineValue trine_double(double real) {
  TrineValue value = {TRINE_DOUBLE, 0, real, NULL};
  return value;
}

static inline TrineValue trine_string(const char *string) {
  TrineValue value = {TRINE_STRING, 0, 0, string};
  return value;
}

typedef enum {
  TRINE_STOP_ERROR,  // See trine_machine_error().
  TRINE_STOP_EXIT,
  TRINE_STOP_RETURN,  // From the function of trine_machine_call().
  TRINE_STOP_FAULT,
  TRINE_STOP_INSTRUCTION_LIMIT,
  TRINE_STOP_OUTPUT_LIMIT,
  TRINE_STOP_INTERRUPT,
  TRINE_STOP_PAUSE,
} TrineStopReason;

typedef struct {
  TrineStopReason reason;
  // An exit's status. For a fault, what a shell would see: 128 plus Linux's signal, or 1 for UCPU.
  int status;
  uint64_t address;  // The one that a faulting read, write or jump asked for.
  // What a function returned, read as each type.
  struct {
    int64_t integer;
    float as_float;
    double as_double;
  } result;
} TrineStop;

// Starts the program at its entry point; or after a stop or trine_machine_set_pc(), goes on. Output
// is written out before it returns. The stop is good until the next run.
TRINE_API const TrineStop *trine_machine_run(TrineMachine *machine);
// Calls a guest function. If the call is cut short, the next run goes on with it, and the next call
// drops it. A host function, or a program that has been stopped, finds its registers unchanged.
TRINE_API const TrineStop *trine_machine_call(TrineMachine *machine, uint64_t address,
                                              const TrineValue *arguments, size_t count);
// Where the run stopped and why, with a backtrace and the likely cause of a fault. It is good until
// the next call of this function.
TRINE_API const TrineDiagnostic *trine_machine_explain(TrineMachine *machine);

// Lets `count` more instructions run, and starts counting them.
#define TRINE_NO_LIMIT UINT64_MAX
TRINE_API void trine_machine_limit_instructions(TrineMachine *machine, uint64_t count);
TRINE_API uint64_t trine_machine_instruction_count(const TrineMachine *machine);
// Stops this run, or the next one, soon. For a time limit: it is safe from another thread and in a
// signal handler.
TRINE_API void trine_machine_interrupt(TrineMachine *machine);

// Registers --------------------------------------------------------------------------------------

enum { TRINE_MAX_REGISTER_BYTES = 32 };

typedef struct {
  const char *name;
  const char *other_name;  // Or empty.
  size_t size;
  bool is_general;  // Not for floats or vectors.
} TrineRegisterInfo;

// Registers are numbered from 0. False past the last.
TRINE_API bool trine_machine_register_info(const TrineMachine *machine, int number,
                                           TrineRegisterInfo *info);
// -1 when there is none. Such a register reads as 0 and ignores writes.
TRINE_API int trine_machine_find_register(const TrineMachine *machine, const char *name);
// The low 64 bits.
TRINE_API uint64_t trine_machine_get(const TrineMachine *machine, int number);
TRINE_API void trine_machine_set(TrineMachine *machine, int number, uint64_t value);
// As many bytes as the register has.
TRINE_API void trine_machine_get_bytes(const TrineMachine *machine, int number, void *bytes);
TRINE_API void trine_machine_set_bytes(TrineMachine *machine, int number, const void *bytes);
TRINE_API uint64_t trine_machine_pc(const TrineMachine *machine);
TRINE_API void trine_machine_set_pc(TrineMachine *machine, uint64_t address);
// N, Z, C and V as bits 3 to 0; -1 for a machine without flags.
TRINE_API int trine_machine_flags(const TrineMachine *machine);

// Memory -----------------------------------------------------------------------------------------

enum { TRINE_READ = 1, TRINE_WRITE = 2, TRINE_EXECUTE = 4 };

// Adds zeroed pages where there are none yet, and returns their address; 0 when there is no room.
TRINE_API uint64_t trine_machine_allocate(TrineMachine *machine, uint64_t size, unsigned access);
// These reach any mapped page, whatever the guest may do with it. Changed code takes effect.
TRINE_API bool trine_machine_read(TrineMachine *machine, uint64_t address, void *bytes,
                                  size_t size);
TRINE_API bool trine_machine_write(TrineMachine *machine, uint64_t address, const void *bytes,
                                   size_t size);
// Finishes an emitter's code into new pages, and returns their address; 0 on failure, which the
// emitter's error explains.
TRINE_API uint64_t trine_machine_load_emitted(TrineMachine *machine, TrineEmitter *emitter);

// Host functions and hooks -----------------------------------------------------------------------

// Returns the address at which the guest calls it, or 0 when there is no room. It needs no name.
TRINE_API uint64_t trine_machine_offer(TrineMachine *machine, TrineHostFunction function);
// Integers and floats are numbered apart, from 0 to 7, as their registers are. A string points into
// guest memory, and is NULL if the guest may not read all of it.
TRINE_API TrineValue trine_machine_argument(const TrineMachine *machine, TrineValueKind kind,
                                            unsigned number);
TRINE_API void trine_machine_set_result(TrineMachine *machine, TrineValue value);

// While a hook is set, the interpreter runs. Either may be NULL.
typedef struct {
  void (*instruction)(void *user, TrineMachine *machine, uint64_t pc);  // Before it runs.
  // Before an instruction's access that will succeed. `access` is TRINE_READ or TRINE_WRITE.
  void (*access)(void *user, TrineMachine *machine, unsigned access, uint64_t address, size_t size);
  void *user;
} TrineHooks;

TRINE_API void trine_machine_set_hooks(TrineMachine *machine, TrineHooks hooks);
// For a hook or a host function: stops the run with TRINE_STOP_PAUSE. From the instruction hook,
// that is before the instruction, and the next run begins with the same hook.
TRINE_API void trine_machine_pause(TrineMachine *machine);

#endif
