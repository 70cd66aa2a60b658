// What UCPU's lifters share: the instruction at hand, and reading and writing its operands.
#pragma once

#include "ir/flags.h"
#include "isa/ucpu/program.h"

typedef struct {
  IrBuilder *ir;
  const UcpuProgram *program;
  const UcpuInsn *insn;
  unsigned variant;  // From its row.
  uint64_t next;     // The index after it, which is what the instruction sees as pc.
} UcpuLifter;

static inline IrRef read_register(UcpuLifter *l, int64_t number) {
  return number == UCPU_ZERO ? ir_const(l->ir, 0) : ir_get(l->ir, (IrVar)number);
}

// Operands go by their position.
static inline void write_register(UcpuLifter *l, unsigned position, IrRef value) {
  int64_t number = l->insn->operands[position].value;
  if (number != UCPU_ZERO)
    ir_set(l->ir, (IrVar)number, value);
}

// The address of a memory operand; of a register or immediate, the value.
static inline IrRef read_address(UcpuLifter *l, unsigned position) {
  const UcpuOperand *operand = &l->insn->operands[position];
  if (operand->kind == OPERAND_REGISTER)
    return read_register(l, operand->value);
  if (operand->kind != OPERAND_MEMORY)
    return ir_const(l->ir, (uint64_t)operand->value);
  IrRef base = read_register(l, operand->value == UCPU_NO_BASE ? UCPU_ZERO : operand->value);
  return ir_binary_const(l->ir, IR_ADD, IR_I64, base, (uint64_t)operand->extra);
}

static inline IrRef read_source(UcpuLifter *l, unsigned position) {
  IrRef address = read_address(l, position);
  bool is_in_memory = l->insn->operands[position].kind == OPERAND_MEMORY;
  return is_in_memory ? ir_load(l->ir, IR_I64, false, address) : address;
}

// The bits of a float operand, as a general value.
IrRef ucpu_read_float_bits(UcpuLifter *l, unsigned position);
// The families that work on vector registers, and MOV to one.
void ucpu_lift_float(UcpuLifter *l, UcpuFamily family);
// False, having lifted nothing, unless the host call is a function of floats.
bool ucpu_lift_float_call(UcpuLifter *l, uint64_t id);
