// A machine: processor state and memory, and the run loop that drives them.
//
// A run goes on until something stops it, and always stops between instructions with exact state.
// Whatever lies outside the processor is asked for through one host handler.
#pragma once

#include <stdatomic.h>

#include "base/diag.h"
#include "base/map.h"
#include "engine/memory.h"
#include "isa/isa.h"

typedef struct Machine Machine;

typedef enum {
  STOP_NONE,
  STOP_EXIT,
  STOP_FAULT,
  STOP_INSTRUCTION_LIMIT,
  STOP_OUTPUT_LIMIT,
  STOP_INTERRUPT,  // machine_interrupt() was called.
  STOP_BREAKPOINT,
  STOP_OUT_OF_MEMORY,  // The host's.
  STOP_PAUSE,          // A hook or host call asked for it.
} StopReason;

typedef struct {
  StopReason reason;
  int status;  // Of an exit.
  // For a fault, cpu.pc is the instruction or built-in function that failed, and it has changed no
  // register.
  FaultKind fault;
  uint64_t detail;
  uint8_t access_size;
  char message[DIAG_TEXT_SIZE];  // From a host call, or empty.
} Stop;

// How a host call ends. When the handler starts, cpu.pc is already past the instruction that made
// the request, or for a built-in function, at its address.
typedef enum {
  HOST_DONE,      // Go on at cpu.pc.
  HOST_RETURNED,  // The same, and that is a return to the function's caller.
  HOST_CALLED,    // The same, and that is a call: the handler has set the link register.
  // The handler has set Machine.stop. For a fault or an interrupt, pc goes back to the request, so
  // that another run makes it again.
  HOST_STOPPED,
} HostResult;

typedef HostResult HostHandler(void *user, Machine *machine, HostRequest request, uint64_t number);

// Built-in functions have no code: jumping to one of these addresses is the request.
enum { HOST_FUNCTION_BYTES = 4 };

// While any hook is set, the interpreter runs one instruction at a time. A hook may read and write
// the machine, and stop it with machine_stop().
typedef struct {
  // Before the instruction or built-in function at cpu.pc. If it stops the run, that doesn't run,
  // and the next run begins with this hook again.
  void (*instruction)(void *user, Machine *machine);
  // Before an access that will succeed. A stop takes effect after the instruction.
  void (*access)(void *user, Machine *machine, Access access, uint64_t address, unsigned size,
                 const void *stored);
  // After a call or return, with cpu.pc at its target.
  void (*transfer)(void *user, Machine *machine, IrJumpKind kind, uint64_t from);
  void *user;
} Hooks;

// What the run loop needs of a compiler. The JIT fills this in; without one, everything is
// interpreted.
typedef struct Compiler Compiler;
struct Compiler {
  void (*run)(Compiler *compiler);     // Until the machine stops.
  void (*forget)(Compiler *compiler);  // Drops all compiled code.
  void (*free)(Compiler *compiler);
};

typedef struct Interpreter Interpreter;

enum { MACHINE_SCRATCH_BYTES = 8192 };

struct Machine {
  // Compiled code polls this on calls and loops; all ones asks it to look up.
  _Atomic uintptr_t poll;
  CpuState cpu;
  _Alignas(16) uint8_t scratch[MACHINE_SCRATCH_BYTES];  // For the compiler's use.

  const Isa *isa;
  Memory memory;
  const void *program;  // See Image.program.
  AddressRange host_functions;
  // Lets a compiler inline those that only compute. False, with nothing added, for the others.
  bool (*lift_host_function)(IrBuilder *ir, const Isa *isa, uint64_t index);
  HostHandler *host;
  void *host_user;
  Hooks hooks;
  Stop stop;
  uint64_t last_jump;  // After a fault for want of code at pc: the instruction that led there.

  bool counts_instructions;
  uint64_t budget_given;
  bool counts_executions;
  Map execution_counters;  // By pc, each a pointer into the arena.
  Arena arena;
  atomic_bool is_interrupted;
  uint8_t lifted_float_modes;
  Map breakpoints;
  Interpreter *interpreter;
  Compiler *compiler;
};

// The caller sets up `memory` with memory_init(). NULL when memory has run out.
Machine *machine_new(const Isa *isa);
void machine_free(Machine *machine);

// Runs from cpu.pc, and returns Machine.stop. A host handler may run the machine again, provided
// that it saves the registers that it needs.
const Stop *machine_run(Machine *machine);

// Lets `count` more instructions run before STOP_INSTRUCTION_LIMIT, and turns counting on; pass
// NO_INSTRUCTION_LIMIT to count only. A built-in function counts as one instruction.
#define NO_INSTRUCTION_LIMIT ((uint64_t)1 << 62)
void machine_limit_instructions(Machine *machine, uint64_t count);
// Completed since counting was turned on.
uint64_t machine_instruction_count(const Machine *machine);

// From now on, counts how often each instruction and built-in function completes.
void machine_count_executions(Machine *machine);
// Adds those counts to a map by address. Not during a run. False when memory has run out.
bool machine_execution_counts(const Machine *machine, Map *by_pc);

// Stops this run, or the next one, soon. Safe in a signal handler and from another thread. A host
// call that blocks or loops checks `is_interrupted`.
void machine_interrupt(Machine *machine);

// A run stops before the instruction at a breakpoint, unless that is the first one it runs.
bool machine_set_breakpoint(Machine *machine, uint64_t address, bool is_set);
static inline bool machine_has_breakpoint(const Machine *machine, uint64_t address) {
  return map_get(&machine->breakpoints, address);
}

// Makes changed code take effect.
void machine_forget_code(Machine *machine);

// What the machine's descriptor needs to lift or print the instruction at an address.
IsaCode machine_code_at(const Machine *machine, uint64_t address);

// For host calls and hooks. Each sets Machine.stop and returns HOST_STOPPED.
HostResult machine_stop(Machine *machine, StopReason reason);
HostResult machine_exit(Machine *machine, int status);
HostResult machine_fault(Machine *machine, FaultKind kind, uint64_t detail, const char *format, ...)
    PRINTF_LIKE(4);

static inline bool machine_is_host_function(const Machine *machine, uint64_t address) {
  uint64_t offset = address - machine->host_functions.address;
  return offset < machine->host_functions.size && offset % HOST_FUNCTION_BYTES == 0;
}

static inline uint64_t machine_host_function_index(const Machine *machine, uint64_t address) {
  return (address - machine->host_functions.address) / HOST_FUNCTION_BYTES;
}

// Lifts whatever is at pc: an instruction, a built-in function, or the fault for having neither.
// Returns the size of an instruction, and otherwise 0.
unsigned machine_lift(Machine *machine, IrBuilder *ir, uint64_t pc);

// How control came to cpu.pc.
typedef enum { PROGRESS_JUMPED, PROGRESS_CALLED, PROGRESS_RETURNED, PROGRESS_STOPPED } Progress;

// For a compiler. The first interprets up to a call, a return, a request or a jump backwards. The
// last carries out the request of the instruction at `from`, which has already been counted.
Progress machine_interpret_briefly(Machine *machine);
Progress machine_interpret_one(Machine *machine);
Progress machine_request(Machine *machine, HostRequest request, uint64_t number, uint64_t from);
