// The operand kinds of AArch64's table: the form that each accepts, and its way into and out of
// an instruction's bits.
#pragma once

#include "isa/a64/instruction.h"
#include "trine/a64_operands.h"

_Static_assert((int)A64_LSL == TRINE_A64_LSL && (int)A64_SXTX == TRINE_A64_SXTX &&
                   (int)A64_SP == TRINE_A64_NUMBER_OF_SP,
               "the packing functions take an A64Operand's fields as they are");

typedef enum {
  KIND_MODIFIED = 1,  // It may have a shift or an extension.
  KIND_HEXADECIMAL = 2,
  KIND_OR_SP = 4,  // Register 31 is the stack pointer.
} A64KindFlags;

typedef struct {
  uint8_t type;   // A64OperandType
  uint8_t flags;  // A64KindFlags
} A64KindInfo;

extern const A64KindInfo a64_kinds[A64_KIND_COUNT];

static inline const TableOperand *a64_specs_of(const TableRow *row) {
  return &a64_table().operands[row->first_operand];
}

static inline bool a64_is_register_type(unsigned type) {
  return type <= A64_OPERAND_LANE_LIST;
}

// Whether the operand is the right sort of thing, whatever its numbers are.
static inline bool a64_has_form(const TableOperand *spec, const A64Operand *operand) {
  A64KindInfo kind = a64_kinds[spec->kind];
  if (operand->type != kind.type)
    return false;
  if (kind.type == A64_OPERAND_ADDRESS) {
    bool index_is_w = operand->modifier == A64_UXTW || operand->modifier == A64_SXTW;
    return operand->addressing == spec->constants[0] &&
           index_is_w == (spec->kind == A64_KIND_W_INDEXED);
  }
  if (operand->modifier && !(kind.flags & KIND_MODIFIED))
    return false;
  if (kind.type == A64_OPERAND_GENERAL)
    return operand->shape == spec->shape &&
           operand->reg != (kind.flags & KIND_OR_SP ? A64_ZR : A64_SP);
  if (!a64_is_register_type(kind.type))
    return true;
  return operand->shape == spec->shape &&
         (kind.type < A64_OPERAND_LIST || operand->count == spec->constants[1]);
}

// The lane of a dot product is a group of four bytes.
static inline unsigned a64_lane_log2(A64Shape shape) {
  return shape == A64_SHAPE_4B ? TRINE_A64_LOG2_4B : a64_element_log2(shape);
}

// The bytes by which a structure's load or store may step its base.
static inline unsigned a64_structure_bytes(const TableOperand *spec) {
  return spec->constants[1] * a64_shape_bytes(spec->shape);
}

// The operand must have the form, and may look at the one before it. A result of TRINE_A64_MISFIT
// or more says why it doesn't fit.
uint64_t a64_pack(const TableOperand *spec, const A64Operand *operand);

// The mnemonic's first row that takes these operands, or NULL.
const TableRow *a64_encode(const TableMnemonic *mnemonic, const A64Operand *operands,
                           unsigned count, uint32_t *word);

// False if the word is reserved, or isn't one that this alias is printed for.
bool a64_unpack(const TableRow *row, uint32_t word, A64Operand *operands);
