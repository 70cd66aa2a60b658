// What the RISC-V lifters share: registers as IR variables, at either width.
//
// x1-x31 are variables 1-31. On RV32 a variable holds its 32 bits zero-extended, which is what
// every I32 operation gives.
#pragma once

#include "isa/riscv/decode.h"
#include "isa/riscv/registers.h"

enum {
  RV_VAR_RESERVATION = 32,  // The inverted address that lr reserved, or 0.
  RV_VAR_CLOCK,             // What a counter last read as.
};

typedef struct {
  IrBuilder *ir;
  IrType xlen;  // IR_I32 or IR_I64.
  uint64_t pc, next_pc;
  uint32_t fetched;
  uint32_t word;  // The four-byte form. The fields below are from that.
  RvOp op;
  uint8_t rd, rs1, rs2;
  int64_t imm;  // The last operand's value.
} RvLifter;

static inline unsigned rv_width_of(IrType type) {
  return type == IR_I32 ? 32 : 64;
}

static inline uint64_t rv_wrap(const RvLifter *l, uint64_t value) {
  return value & low_mask(rv_width_of(l->xlen));
}

static inline IrRef rv_read(RvLifter *l, unsigned reg) {
  return reg == RV_ZERO ? ir_const(l->ir, 0) : ir_get(l->ir, (IrVar)reg);
}

// `value` is the result of an operation of `type`. A 32-bit one fills the register with its sign.
static inline void rv_write_rd(RvLifter *l, IrType type, IrRef value) {
  if (type != l->xlen)
    value = ir_extend(l->ir, value, 32, type == IR_I32);
  if (l->rd != RV_ZERO)
    ir_set(l->ir, l->rd, value);
}

// rs1 plus the immediate.
static inline IrRef rv_address(RvLifter *l) {
  return ir_binary_const(l->ir, IR_ADD, l->xlen, rv_read(l, l->rs1), rv_wrap(l, (uint64_t)l->imm));
}

static inline unsigned rv_funct3(const RvLifter *l) {
  return (unsigned)bit_field(l->word, 12, 3);
}

void rv_lift_integer(RvLifter *l);
void rv_lift_memory(RvLifter *l);
void rv_lift_float(RvLifter *l);

unsigned rv_lift(IrBuilder *ir, const IsaCode *code, unsigned word_bytes);
