// A machine's descriptor: the only way in which shared layers reach it.
#pragma once

#include "base/text.h"
#include "ir/builder.h"

typedef struct AsmTarget AsmTarget;
typedef struct GdbTarget GdbTarget;
typedef struct ObjectTarget ObjectTarget;

// One instruction's place.
typedef struct {
  uint64_t pc;
  const uint8_t *bytes;  // For code in memory: what is at pc, and how much of it may be fetched.
  size_t size;
  const void *program;  // For code that is not in memory: Image.program.
  // The FloatEnv's modes. An instruction that changes them ends with HOST_FLOAT_MODES_SET.
  uint8_t float_modes;
} IsaCode;

typedef enum {
  ROLE_ARGUMENT,
  ROLE_TEMPORARY,
  ROLE_SAVED,  // A callee keeps it, or for a vector register, its low 64 bits.
  ROLE_LINK,
  ROLE_STACK,
  ROLE_FIXED,  // Zero, or set once for the whole program.
} RegisterRole;

typedef struct {
  char name[8];
  char other_name[8];  // Or empty.
  IrVar var;           // One wider than 16 bytes goes on in the next variable.
  uint8_t bytes;
  uint8_t role;   // RegisterRole
  int16_t dwarf;  // Its number in debugging data, or -1.
} IsaRegister;

enum { ISA_ARGUMENT_COUNT = 8, ISA_HOT_VAR_COUNT = 10, NO_VAR = 0xff };

// The calling convention. Results are in the first arguments. What a machine lacks is NO_VAR.
typedef struct {
  IrVar arguments[ISA_ARGUMENT_COUNT];
  IrVar float_arguments[ISA_ARGUMENT_COUNT];
  IrVar stack, frame, link, thread, global, system_call_number;
  IrVar indirect_result;  // Where a large result's address goes, if not in the first argument.
  IrVar platform;         // One that an operating system may reserve.
  uint8_t stack_alignment;
  bool floats_are_nan_boxed;
  // Variable arguments, and floats once their registers are used up, go in general registers.
  bool variadic_floats_in_general;
  bool int_is_sign_extended;  // A 32-bit argument or result fills its register.
  bool long_double_in_vector;
  bool va_list_is_pointer;
} Convention;

// How to print an instruction. A zeroed style gives objdump's text, with targets as numbers.
typedef struct {
  bool as_source;  // Text that assembles to the same bytes.
  // Prints a code or data address that an instruction refers to.
  void (*print_address)(void *user, uint64_t address, Text *out);
  void *user;
} IsaPrintStyle;

typedef struct Isa {
  char name[8];  // As --arch spells it.
  char title[16];
  uint8_t word_bytes;
  uint8_t code_alignment;
  bool code_in_memory;
  bool has_flags;
  FloatEnv float_env;  // At the start.
  const IsaRegister *registers;
  size_t register_count;
  Convention convention;
  // The general variables that calls and returns use most, most used first.
  IrVar hot_vars[ISA_HOT_VAR_COUNT];
  const AsmTarget *assembler;  // These two are NULL for a machine with its own front end.
  const ObjectTarget *object;
  const GdbTarget *gdb;         // NULL for a machine that GDB doesn't know.
  const char *source_preamble;  // A line that text printed `as_source` needs first, or NULL.
  // Both return the instruction's size, or 0 when `code` holds too little of it. What isn't an
  // instruction is lifted to a fault, and printed as data.
  unsigned (*lift)(IrBuilder *ir, const IsaCode *code);
  unsigned (*print)(Text *out, const IsaCode *code, const IsaPrintStyle *style);
} Isa;

// Only the layers that choose a machine name these.
extern const Isa isa_a64, isa_rv64, isa_rv32, isa_ucpu;
