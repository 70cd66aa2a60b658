// A UCPU program's instructions, and how the machine's state is laid out in IR variables.
//
// Operands are kept as a .bin holds them. Whoever makes a program checks that an instruction with
// the right number of operands has the right kinds; one with a wrong number faults when it runs.
#pragma once

#include "base/diag.h"
#include "base/text.h"
#include "isa/isa.h"
#include "isa/ucpu/table.h"
#include "object/image.h"

enum {
  UCPU_FP = 29,
  UCPU_LR = 30,
  UCPU_ZERO = 31,
  UCPU_SP = 32,
  UCPU_VECTOR_COUNT = 32,
  UCPU_LANE_COUNT = 4,
  UCPU_NO_BASE = -1,
  UCPU_MAX_OPERANDS = 255,
  UCPU_STACK_MARGIN = 4096,  // What a push leaves free above the heap.
};

// Registers are the variables of their own numbers. These follow them.
enum {
  UCPU_VAR_STACK_LIMIT = UCPU_SP + 1,  // The heap's top plus the margin.
  UCPU_VAR_OUTPUT,                     // What OUT hands to its service.
};

// Lanes 0 and 1 of a vector register are in this variable, and lanes 2 and 3 in the next.
#define UCPU_VECTOR_VAR(number) ((IrVar)(IR_VECTOR_VARS + 2 * (number)))

// The numbers of HOST_SERVICE requests.
typedef enum {
  UCPU_SERVICE_HALT,
  UCPU_SERVICE_NEWLINE,
  UCPU_SERVICE_INTEGER,
  UCPU_SERVICE_FLOAT,
  UCPU_SERVICE_STRING,
  UCPU_SERVICE_INPUT,  // Plus the number of the register to fill.
} UcpuService;

typedef enum {
  OPERAND_REGISTER,
  OPERAND_IMMEDIATE,
  OPERAND_VECTOR,
  OPERAND_LANE,    // `extra` is the lane.
  OPERAND_MEMORY,  // `value` is the base register or UCPU_NO_BASE, and `extra` the offset.
  OPERAND_CONDITION,
  OPERAND_FLOAT,   // `value` is a double's bits.
  OPERAND_STRING,  // An immediate, except that OUT prints the string there. Only in a .bin.
  OPERAND_KIND_COUNT,
} UcpuOperandKind;

typedef struct {
  UcpuOperandKind kind;
  int64_t value;
  int64_t extra;
} UcpuOperand;

typedef struct {
  UcpuOp op;
  unsigned count;
  const UcpuOperand *operands;
} UcpuInsn;

// What Image.program points to.
typedef struct {
  UcpuInsn *insns;
  uint32_t count;
  uint64_t memory_size;
  uint64_t heap_base;
  uint64_t stack_start;
} UcpuProgram;

// Gives the image a program with room for its instructions and the usual layout of its memory.
// NULL when memory has run out.
UcpuProgram *ucpu_new_program(Image *image, uint32_t count, uint64_t memory_size);
// Each copies what it is given into the image. False when memory has run out.
bool ucpu_store_insn(Image *image, UcpuInsn *place, UcpuInsn insn);
bool ucpu_add_segment(Image *image, uint64_t address, Str bytes);

static inline uint64_t ucpu_usual_stack_start(uint64_t memory_size) {
  return align_down(memory_size - 8, 8);
}

static inline bool ucpu_is_conditional_branch(const UcpuInsn *insn) {
  return insn->op == UCPU_B && insn->count > 0 && insn->operands[0].kind == OPERAND_CONDITION;
}

// A UcpuSlot letter for each operand, in the form that the instruction comes nearest to.
const char *ucpu_form(const UcpuInsn *insn);
bool ucpu_slot_takes(UcpuSlot slot, UcpuOperandKind kind);

static inline bool ucpu_count_is_right(const UcpuInsn *insn) {
  return strlen(ucpu_form(insn)) == insn->count;
}

// The message for an instruction that should have had the given form.
void ucpu_describe_count(Text *out, const UcpuInsn *insn, const char *form);
// How the instruction is written, as in "ADD register, source".
void ucpu_describe_form(Text *out, UcpuOp op);
const char *ucpu_describe_slot(UcpuSlot slot);

// Takes a register, a vector or a lane. False for any other text.
bool ucpu_parse_register(Str text, UcpuOperand *operand);

// The descriptor's two functions.
unsigned ucpu_lift(IrBuilder *ir, const IsaCode *code);
unsigned ucpu_print(Text *out, const IsaCode *code, const IsaPrintStyle *style);

typedef struct {
  char bytes[32];
} UcpuFloatBuffer;

// A double as OUT prints it. The text is constant or lies in the buffer.
Str ucpu_float_text(UcpuFloatBuffer *buffer, uint64_t bits);
