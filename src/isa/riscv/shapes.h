// The constants that the RISC-V table refers to.
#pragma once

#include "trine/riscv_fields.h"

// What the assembler does with a row once its operands are packed. Without a shape it emits the
// instruction, compressed where it may be.
typedef enum {
  RV_SHAPE_NONE,
  RV_SHAPE_WIDE,  // GNU as never compresses this spelling.
  RV_SHAPE_ADD,   // `add` with an immediate, which it compresses by other rules than `addi`.
  RV_SHAPE_MOVE,  // It doesn't compress a move from zero.
  // The rest stand for several instructions.
  RV_SHAPE_LI,
  RV_SHAPE_CALL,
  RV_SHAPE_LA,
  RV_SHAPE_LLA,
  RV_SHAPE_LGA,
  RV_SHAPE_TLS_IE,
  RV_SHAPE_TLS_GD,
  RV_SHAPE_LOAD,     // From a symbol, with its address in the destination.
  RV_SHAPE_THROUGH,  // From or to a symbol, with its address in the last operand.
  RV_SHAPE_EXTEND,
  RV_SHAPE_THEN_SEQZ,
  RV_SHAPE_THEN_SNEZ,
} RvShape;
