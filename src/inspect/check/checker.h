// What the checker's parts share.
//
// A marked variable or byte is one that holds undefined bits or must not be touched, so correct
// code runs almost without the checker. Each byte's mark is the mask of its undefined bits; those
// below the stack pointer and outside heap blocks have them all.
//
//   sites.c       makes the probes, and follows undefined bits through an instruction
//   undefined.c   which bits of an operation's result are undefined
//   origins.c     where undefined bits came from, and reporting them
//   storage.c     the stack and the heap
//   convention.c  calls and returns
//   host.c        system calls and built-in functions
//   checker.c     setting up, and reporting each finding once
#pragma once

#include "inspect/calls.h"
#include "inspect/check.h"
#include "inspect/effects.h"

// Marks on variables that no machine uses, to have instructions called for other reasons.
enum { MARK_ALWAYS = IR_VAR_BUDGET, MARK_MISALIGNED };

typedef enum {
  ORIGIN_MEMORY,  // The number 0: a stack slot or heap block that was never written.
  ORIGIN_STACK,
  ORIGIN_HEAP,
  ORIGIN_REGISTER,
  ORIGIN_CLOBBERED,
} OriginKind;

typedef struct {
  uint8_t kind;  // OriginKind
  IrVar var;
  uint64_t cause;   // The call that clobbered the register or allocated the block.
  uint64_t reader;  // The first instruction that read it, or 0.
} Origin;

typedef uint16_t OriginNumber;
enum { ORIGIN_GRANULE = 4 };  // This many bytes share an origin.

typedef struct {
  IrValue value, undefined;
  OriginNumber origin;
} Tracked;

enum { KEPT_GENERAL_VARS = 32, MOST_SAVED_VECTORS = 12 };

// Beside each Activation: the caller's state.
typedef struct {
  VarSet written;
  VarSet excused;  // Not restored by a function further in, which has been blamed.
  bool is_built_in;
  uint64_t general[KEPT_GENERAL_VARS];
  uint64_t vectors[MOST_SAVED_VECTORS];
} CallerState;

typedef struct {
  VarSet writes;
  uint64_t pc;
} Writer;

typedef enum {
  FINDING_NOT_RESTORED,
  FINDING_LOST_RETURN,
  FINDING_HALF_SAVED,
  FINDING_MISALIGNED,
  FINDING_UNDEFINED,
  FINDING_BELOW_STACK,
  FINDING_RESERVED,
  FINDING_OVERRUN,
  FINDING_FREED,
  FINDING_FORMAT,
  FINDING_WIDE_ACCESS,
} Finding;

struct Checker {
  Prober prober;  // First, so that a probe's handler finds the rest.
  Process *process;
  Machine *machine;
  const Isa *isa;
  const Places *places;
  Diags *diags;
  void (*found)(void *user);
  void *user;
  Map findings;
  Text scratch;

  VarSet saved, caller_saved, results, reserved;
  VarSet fresh;  // Wholly undefined if marked, and not read since.
  uint64_t clobbered_by[IR_VAR_COUNT];
  Tracked registers[IR_VAR_COUNT];  // Of the other marked variables.
  VEC(Tracked) values;              // Of one instruction's operations.
  VEC(Origin) origins;
  Map origin_numbers;
  OriginNumber *memory_origins;

  AddressRange stack_range;
  uint64_t stack;         // The stack pointer, as last seen.
  uint64_t marked_stack;  // Nothing below this has been marked yet.
  uint64_t red_zone;
  uint64_t misaligned_bits;
  uint64_t misaligned_by;
  AddressRange recent_block;
  Map allocated_by, freed_by;  // Calls, by the block's address.

  IrVar saved_vectors[MOST_SAVED_VECTORS];
  uint8_t saved_vector_count;
  bool keeps_vectors;  // Some code writes one of those.
  CallStack calls;
  VEC(CallerState) callers;

  VEC(Writer) writers;  // All code that has been reached.
  Map has_writer;

  HostHandler *host;  // That carries out host calls.
  void *host_user;
  uint64_t last_request;   // The latest instruction to ask for one.
  uint64_t host_call;      // The instruction that made the current one, or 0.
  uint64_t host_function;  // Or 0 for a system call.
  Str conversion;          // That printf is about to fetch a value for.
  bool converts_float;
};

static inline uint64_t checker_register(const Checker *c, IrVar var) {
  const CpuState *cpu = &c->machine->cpu;
  return var < IR_VECTOR_VARS ? cpu->general[var] : cpu->vector[var - IR_VECTOR_VARS].u64[0];
}

static inline uint64_t checker_stack_pointer(const Checker *c) {
  return c->machine->cpu.general[c->isa->convention.stack];
}

// checker.c. A finding goes from checker_is_new() through a warning and its details to
// checker_publish(). Names are valid until the next is asked for.
bool checker_is_new(Checker *c, Finding finding, uint64_t pc, IrVar var);
void checker_warn(Checker *c, uint64_t pc, const char *format, ...) PRINTF_LIKE(3);
void checker_note(Checker *c, uint64_t pc, const char *format, ...) PRINTF_LIKE(3);
void checker_publish(Checker *c);
const char *checker_function_name(Checker *c, uint64_t address);
const char *checker_register_name(const Checker *c, IrVar var);

// sites.c
Probe *make_site(Prober *prober, Arena *arena, const IrBuilder *ir, uint64_t pc);

// undefined.c. For a pure or float operation, whose result's value is known.
IrValue undefined_bits(const IrInsn *insn, const Tracked *const in[3], IrValue result);

// origins.c
static inline bool is_undefined(const Tracked *tracked) {
  return tracked->undefined.u64[0] | tracked->undefined.u64[1];
}

// `call` is what clobbered them, or 0 if they were never written.
void make_undefined(Checker *c, VarSet vars, uint64_t call);
// `reader` may be 0 for a read that only saves the register.
Tracked read_register(Checker *c, IrVar var, uint64_t reader);
void write_register(Checker *c, IrVar var, const Tracked *tracked);
OriginNumber memory_origin(Checker *c, uint64_t address, uint64_t reader);
// `use` completes "the value ...".
void report_undefined(Checker *c, OriginNumber number, uint64_t pc, const char *use);

// storage.c
void storage_begin(Checker *c);
void follow_stack_pointer(Checker *c, uint64_t pc);
void check_alignment(Checker *c, uint64_t pc, const char *use);
void follow_block(Checker *c, uint64_t address, uint64_t old_size, uint64_t new_size,
                  BlockEvent event);
// Whether the program may access these marked bytes; reports it if not. `floor` is the stack
// pointer that counts.
bool check_access(Checker *c, uint64_t pc, Access access, AddressRange bytes, uint64_t floor);
void check_width(Checker *c, uint64_t pc, Access access, uint64_t address);

// convention.c
void convention_init(Checker *c);
void note_writer(Checker *c, uint64_t pc, VarSet writes);
void follow_call(Checker *c, Activation activation);
void follow_return(Checker *c, uint64_t pc, uint64_t target);
void check_narrow_save(Checker *c, uint64_t pc, unsigned size);
void report_reserved(Checker *c, uint64_t pc, IrVar var);

// host.c
HostHandler check_host_call;
