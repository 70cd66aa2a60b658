// Finds an instruction's row and operands, for lifting and printing.
#pragma once

#include "isa/isa.h"
#include "isa/riscv/shapes.h"
#include "isa/riscv/table.h"

enum { RV_MAX_OPERANDS = 5 };

typedef struct {
  const TableRow *row;
  uint32_t word;
  int32_t values[RV_MAX_OPERANDS];  // By operand. For an address, its offset.
} RvInsn;

static inline const TableOperand *rv_operand(const TableRow *row, unsigned index) {
  return &rv_table().operands[row->first_operand + index];
}

static inline TrineRvField rv_field_of(const TableOperand *operand) {
  return (TrineRvField)operand->constants[0];
}

static inline bool rv_is_address(const TableOperand *operand) {
  return operand->kind >= RV_KIND_ADDRESS && operand->kind <= RV_KIND_BARE_ADDRESS;
}

static inline TrineRvField rv_base_field_of(const TableOperand *address) {
  return address->kind == RV_KIND_SHORT_ADDRESS   ? TRINE_RV_FIELD_C_HIGH
         : address->kind == RV_KIND_STACK_ADDRESS ? TRINE_RV_FIELD_SP
                                                  : TRINE_RV_FIELD_RS1;
}

// An operand's bits, or at least TRINE_RV_MISFIT. For an address, those of its offset.
uint64_t rv_pack(const TableOperand *operand, int64_t value, unsigned word_bytes);

// The instruction's size, or 0 when `code` holds too little of it.
unsigned rv_fetch(const IsaCode *code, uint32_t *word);
// False when the word isn't an instruction. With `as_printed`, the row may be an alias.
bool rv_decode(uint32_t word, unsigned word_bytes, bool as_printed, RvInsn *insn);
// The four-byte instruction that a compressed one stands for.
uint32_t rv_expand(const RvInsn *insn);
