// The condition flags N, Z, C and V, for machines that have them.
//
// Three variables hold the operation that last set the flags and its operands. Where the builder
// knows the operation, a condition becomes a plain comparison and the bits are never made.
#pragma once

#include "ir/builder.h"

typedef enum {
  FLAGS_BITS,  // The first operand is NZCV, as four bits.
  FLAGS_SUB32,
  FLAGS_SUB64,
  FLAGS_ADD32,  // With a second operand of 0, also what a logical operation leaves.
  FLAGS_ADD64,
  FLAGS_FLOAT32,  // Compared floats, as bits: less 1000, equal 0110, greater 0010, unordered 0011.
  FLAGS_FLOAT64,
  FLAGS_ORDERED64,  // The same, but unordered is 0000.
} FlagsKind;

// Flipping the lowest bit gives the opposite.
typedef enum {
  IR_IF_EQ,
  IR_IF_NE,
  IR_IF_CS,
  IR_IF_CC,
  IR_IF_MI,
  IR_IF_PL,
  IR_IF_VS,
  IR_IF_VC,
  IR_IF_HI,
  IR_IF_LS,
  IR_IF_GE,
  IR_IF_LT,
  IR_IF_GT,
  IR_IF_LE,
  IR_IF_ALWAYS,
  IR_IF_NEVER,
} IrCondition;

unsigned flags_nzcv(FlagsKind kind, uint64_t a, uint64_t b);
bool flags_condition_holds(IrCondition condition, unsigned nzcv);

static inline unsigned flags_of_state(const CpuState *cpu) {
  return flags_nzcv((FlagsKind)cpu->general[IR_VAR_FLAGS_KIND], cpu->general[IR_VAR_FLAGS_A],
                    cpu->general[IR_VAR_FLAGS_B]);
}

static inline void flags_set_in_state(CpuState *cpu, unsigned nzcv) {
  cpu->general[IR_VAR_FLAGS_KIND] = FLAGS_BITS;
  cpu->general[IR_VAR_FLAGS_A] = nzcv;
}

// `a` and `b` are general values.
void ir_set_flags(IrBuilder *ir, FlagsKind kind, IrRef a, IrRef b);
// The same if `holds` isn't 0; otherwise the flags become the bits `nzcv`.
void ir_set_flags_if(IrBuilder *ir, IrRef holds, FlagsKind kind, IrRef a, IrRef b, unsigned nzcv);
// 1 or 0.
IrRef ir_condition(IrBuilder *ir, IrCondition condition);
IrRef ir_nzcv(IrBuilder *ir);
// a + b + C, as an I32 or I64. To subtract with a borrow, invert b.
IrRef ir_add_with_carry(IrBuilder *ir, IrType type, IrRef a, IrRef b, bool sets_flags);
