// An AArch64 instruction as the decoder yields it. The parser reads operands into the same form.
//
// A shift or extension belongs to the operand before it, and a whole address is one operand, so
// `add x0, x1, x2, lsl #3` has three operands and `ldr x0, [x1], #8` has two.
#pragma once

#include "isa/a64/shapes.h"
#include "isa/a64/table.h"
#include "trine/a64_operands.h"

enum { A64_MAX_OPERANDS = 5 };

// General register numbers. The decoder has already settled what 31 means.
enum { A64_ZR = 31, A64_SP = 32 };

typedef enum {
  A64_OPERAND_GENERAL,    // reg, of shape W or X; may have a modifier.
  A64_OPERAND_SIMD,       // reg, as a scalar or a vector.
  A64_OPERAND_LANE,       // reg and lane; the shape is the element's.
  A64_OPERAND_LIST,       // `count` registers from reg on, wrapping after 31.
  A64_OPERAND_LANE_LIST,  // The same with a lane; the shape is the element's.
  A64_OPERAND_IMMEDIATE,  // value, as it is written: a modifier is yet to be applied.
  A64_OPERAND_FLOAT,      // value holds the bits of a double.
  A64_OPERAND_ADDRESS,    // reg is the base; the shape is the size of one register's access.
  A64_OPERAND_TARGET,     // value is the distance from pc; for adrp, from pc's page.
  A64_OPERAND_CONDITION,  // value, in the architecture's numbering.
  A64_OPERAND_NAME,       // value encodes a system register, barrier option or the like.
} A64OperandType;

// Shifts and extensions are each in the order of their encodings.
typedef enum {
  A64_NO_MODIFIER,
  A64_LSL,
  A64_LSR,
  A64_ASR,
  A64_ROR,
  A64_MSL,
  A64_UXTB,
  A64_UXTH,
  A64_UXTW,
  A64_UXTX,
  A64_SXTB,
  A64_SXTH,
  A64_SXTW,
  A64_SXTX,
} A64Modifier;

typedef enum {
  A64_OFFSET,       // [reg, #value], in bytes.
  A64_PRE_INDEX,    // [reg, #value]!
  A64_POST_INDEX,   // [reg], #value
  A64_INDEXED,      // [reg, index, modifier #amount]; the index is a W register for UXTW and SXTW.
  A64_POST_INDEXED  // [reg], index
} A64Addressing;

// A system register's value is op0:op1:CRn:CRm:op2.
#define A64_SYSTEM_REGISTER TRINE_A64_SYSTEM

typedef struct {
  int64_t value;
  uint8_t type;   // A64OperandType
  uint8_t shape;  // A64Shape
  uint8_t reg;
  uint8_t modifier;  // A64Modifier; without one, the amount is 0.
  uint8_t amount;
  bool has_amount;     // Whether it is written, which changes the bits of a byte access.
  uint8_t addressing;  // A64Addressing
  uint8_t index;
  uint8_t lane;
  uint8_t count;
} A64Operand;

typedef struct {
  uint32_t word;
  A64Op op;
  A64Family family;
  A64Shape shape;  // Of the first operand.
  unsigned operand_count;
  A64Operand operands[A64_MAX_OPERANDS];  // In assembly order.
} A64Insn;

// Yields a base instruction, never an alias. False if the word is none.
bool a64_decode(uint32_t word, A64Insn *insn);
