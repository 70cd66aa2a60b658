// The interpreter's form of code: blocks of steps, each an IR operation whose operands are
// pointers. Variables and constants need no steps of their own, so most instructions are one step.
#pragma once

#include "engine/machine.h"
#include "engine/probe.h"
#include "engine/profile.h"

// Operations that have steps of their own, with the aux that those fix. Each comes as a 64-bit
// step, a 32-bit one, and a 32-bit one whose result is then sign-extended.
#define INTEGER_STEPS(X)          \
  X(ADD, ADD, 0)                  \
  X(SUB, SUB, 0)                  \
  X(MUL, MUL, 0)                  \
  X(AND, AND, 0)                  \
  X(OR, OR, 0)                    \
  X(XOR, XOR, 0)                  \
  X(AND_NOT, AND_NOT, 0)          \
  X(SHL, SHL, 0)                  \
  X(SHR, SHR, 0)                  \
  X(SAR, SAR, 0)                  \
  X(ROR, ROR, 0)                  \
  X(EXTEND_WORD, SIGN_EXTEND, 32) \
  X(IS_EQ, COMPARE, IR_EQ)        \
  X(IS_NE, COMPARE, IR_NE)        \
  X(IS_LT, COMPARE, IR_LT)        \
  X(IS_GT, COMPARE, IR_GT)        \
  X(IS_BELOW, COMPARE, IR_BELOW)  \
  X(IS_ABOVE, COMPARE, IR_ABOVE)

// The comparisons that a branch makes itself, on 64 or 32 bits. The others swap its two exits.
#define BRANCH_STEPS(X) X(EQ) X(LT) X(GT) X(BELOW) X(ABOVE)

#define ACCESS_SIZES(X) X(1) X(2) X(4) X(8)

#define OTHER_STEPS(X) \
  X(MOVE)              \
  X(MOVE_VECTOR)       \
  X(SET_FLAGS)         \
  X(SELECT)            \
  X(INTEGER)           \
  X(DIVIDE)            \
  X(FLOAT)             \
  X(EVALUATE)          \
  X(ENV_GET)           \
  X(ENV_SET)           \
  X(LOAD_VECTOR)       \
  X(STORE_VECTOR)      \
  X(WATCH)             \
  X(COUNT)             \
  X(FAULT_IF)          \
  X(GOTO)              \
  X(JUMP)              \
  X(HOST)              \
  X(PROBE)             \
  X(PROBE_ACCESS)      \
  X(PROBE_WIDE_ACCESS) \
  X(PROBE_AFTER)       \
  X(PROBE_BLOCK)       \
  X(LEAN_ACCESS)       \
  X(LEAN_WIDE_ACCESS)

typedef enum {
#define X(name, op, aux) STEP_##name##_64, STEP_##name##_32, STEP_##name##_WORD,
  INTEGER_STEPS(X)
#undef X
#define X(compare) STEP_IF_##compare##_64, STEP_IF_##compare##_32,
      BRANCH_STEPS(X)
#undef X
#define X(size) STEP_LOAD_##size, STEP_LOAD_SIGNED_##size, STEP_STORE_##size,
          ACCESS_SIZES(X)
#undef X
#define X(name) STEP_##name,
              OTHER_STEPS(X)
#undef X
                  STEP_KIND_COUNT
} StepKind;

// For STEP_EVALUATE: which of these are in the vector bank.
enum { VECTOR_RESULT = 1, VECTOR_A = 2, VECTOR_B = 4, VECTOR_C = 8 };

typedef struct {
  uint8_t kind;  // StepKind
  uint8_t size;  // Of an access.
  uint16_t aux;
  uint16_t done;       // How many of the block's instructions come before this one.
  uint16_t pc_offset;  // Of this one, from the block's start.
  union {
    uint64_t *result;
    Probe *probe;
  };
  const uint64_t *a, *b;
  union {
    const uint64_t *c;
    Profile *profile;  // Of a division.
  };
  union {
    uint64_t imm;
    const IrInsn *insn;
  };
} Step;

typedef struct Block Block;

typedef struct {
  uint64_t pc;
  Block *block;  // Once it has been looked up.
  uint32_t *count;
} BlockExit;

struct Block {
  uint64_t pc;
  uint64_t last_pc;
  uint32_t instruction_count;
  bool is_breakpoint;
  BlockExit exits[2];  // If the last step's test fails, and if it holds.
  Profile *profile;
  Step steps[];
};

enum { MOST_TEMPORARIES = 1024, RECENT_BLOCK_COUNT = 512 };

struct Interpreter {
  Map blocks;         // By pc.
  Map single_blocks;  // Of one instruction each, with its accesses shown to the hook.
  Block *recent[RECENT_BLOCK_COUNT];
  Map profiles;  // By the address of the instruction.
  Arena arena;
  size_t step_count;
  Prober *prober;  // Or NULL.
  IrBuilder ir;
  VEC(Step) steps;
  IrValue temporaries[MOST_TEMPORARIES];
};

// A block with probes comes twice. It opens with STEP_PROBE_BLOCK, whose probe sums up all the
// others, and goes on as a lean copy that tests no variables. When one of them turns out to be
// marked, control moves `aux` steps on, to the same place in the full copy.
void summarise_probes(const Step *first, size_t count, Probe *summary);

// NULL when memory has run out.
Block *translate_block(Machine *machine, uint64_t pc, bool is_single);
