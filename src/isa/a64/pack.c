// From operands to bits: each kind's call of the packing function that the typed emitters use too.

#include "isa/a64/operands.h"
#include "isa/a64/system_names.h"

// clang-format off
const A64KindInfo a64_kinds[A64_KIND_COUNT] = {
    [A64_KIND_GENERAL]            = {A64_OPERAND_GENERAL, 0},
    [A64_KIND_GENERAL_OR_SP]      = {A64_OPERAND_GENERAL, KIND_OR_SP},
    [A64_KIND_STACK_POINTER]      = {A64_OPERAND_GENERAL, KIND_OR_SP},
    [A64_KIND_GENERAL_TWICE]      = {A64_OPERAND_GENERAL, 0},
    [A64_KIND_EVEN]               = {A64_OPERAND_GENERAL, 0},
    [A64_KIND_ODD]                = {A64_OPERAND_GENERAL, 0},
    [A64_KIND_SHIFTED]            = {A64_OPERAND_GENERAL, KIND_MODIFIED},
    [A64_KIND_EXTENDED]           = {A64_OPERAND_GENERAL, KIND_MODIFIED},
    [A64_KIND_UNSIGNED]           = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL},
    [A64_KIND_COUNTER]            = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_ADDEND]             = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL | KIND_MODIFIED},
    [A64_KIND_NEGATED_ADDEND]     = {A64_OPERAND_IMMEDIATE, KIND_MODIFIED},
    [A64_KIND_BITMASK]            = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL},
    [A64_KIND_INVERTED_BITMASK]   = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_MOVED_BITMASK]      = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL},
    [A64_KIND_HALFWORD]           = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL | KIND_MODIFIED},
    [A64_KIND_MOVED_HALFWORD]     = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL},
    [A64_KIND_BIT_NUMBER]         = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_LSL_AMOUNT]         = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_INSERT_POSITION]    = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_FIELD_WIDTH]        = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_TESTED_BIT]         = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_FIXED]              = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_FRACTION_BITS]      = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_RIGHT_SHIFT]        = {A64_OPERAND_IMMEDIATE, 0},
    [A64_KIND_SHIFTED_BYTE]       = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL | KIND_MODIFIED},
    [A64_KIND_BYTE_WITH_ONES]     = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL | KIND_MODIFIED},
    [A64_KIND_BYTE_MASK]          = {A64_OPERAND_IMMEDIATE, KIND_HEXADECIMAL},
    [A64_KIND_FLOAT]              = {A64_OPERAND_FLOAT, 0},
    [A64_KIND_FLOAT_ZERO]         = {A64_OPERAND_FLOAT, 0},
    [A64_KIND_SIMD]               = {A64_OPERAND_SIMD, 0},
    [A64_KIND_SIMD_TWICE]         = {A64_OPERAND_SIMD, 0},
    [A64_KIND_LANE]               = {A64_OPERAND_LANE, 0},
    [A64_KIND_UPPER_LANE]         = {A64_OPERAND_LANE, 0},
    [A64_KIND_ELEMENT]            = {A64_OPERAND_LANE, 0},
    [A64_KIND_LIST]               = {A64_OPERAND_LIST, 0},
    [A64_KIND_LANE_LIST]          = {A64_OPERAND_LANE_LIST, 0},
    [A64_KIND_BASE]               = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_SCALED]             = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_UNSCALED]           = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_PAIRED]             = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_AUTHENTICATED]      = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_X_INDEXED]          = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_W_INDEXED]          = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_POST_SIZE]          = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_POST_INDEXED]       = {A64_OPERAND_ADDRESS, 0},
    [A64_KIND_TARGET]             = {A64_OPERAND_TARGET, 0},
    [A64_KIND_BYTE_TARGET]        = {A64_OPERAND_TARGET, 0},
    [A64_KIND_PAGE_TARGET]        = {A64_OPERAND_TARGET, 0},
    [A64_KIND_CONDITION]          = {A64_OPERAND_CONDITION, 0},
    [A64_KIND_INVERTED_CONDITION] = {A64_OPERAND_CONDITION, 0},
    [A64_KIND_NAME]               = {A64_OPERAND_NAME, 0},
    [A64_KIND_SYSTEM_REGISTER]    = {A64_OPERAND_NAME, 0},
};
// clang-format on

static uint64_t require(bool holds, uint64_t misfit) {
  return holds ? 0 : misfit;
}

static unsigned modifier_or_lsl(const A64Operand *operand) {
  return operand->modifier ? operand->modifier : A64_LSL;
}

static uint64_t require_lsl(const A64Operand *operand) {
  return require(operand->modifier <= A64_LSL, TRINE_A64_MISFIT_MODIFIER);
}

static uint64_t pack_addend(const A64Operand *operand, uint64_t value) {
  if (LIKELY(!operand->modifier))
    return trine_a64_pack_addend((int64_t)value);
  if (operand->amount == 12)
    return require_lsl(operand) | trine_a64_pack_shifted_addend((int64_t)value);
  return require_lsl(operand) | require(operand->amount == 0, TRINE_A64_MISFIT_MODIFIER) |
         trine_a64_pack_unsigned((int64_t)value, 10, 12);
}

static uint64_t pack_float(const TableOperand *spec, const A64Operand *operand) {
  double value;
  memcpy(&value, &operand->value, sizeof value);
  return trine_a64_pack_float(value, spec->constants[0]);
}

// A byte access has no scale to tell by, so its bit records whether `#0` was written.
static uint64_t pack_indexed(const TableOperand *spec, const A64Operand *address, unsigned size) {
  return trine_a64_pack_indexed(address->reg, address->index, modifier_or_lsl(address),
                                address->amount, size, spec->kind == A64_KIND_X_INDEXED) |
         (size == 0 && address->has_amount ? TRINE_A64_INDEX_IS_SCALED : 0);
}

static uint64_t pack_base(const A64Operand *address, int64_t only_offset) {
  return trine_a64_pack_general_or_sp(address->reg, 5) |
         require(address->value == only_offset, TRINE_A64_MISFIT_OFFSET);
}

// A parsed name has its text in `value`, and its length in `count`.
static uint64_t pack_name(const TableOperand *spec, const A64Operand *name) {
  int64_t value = name->value;
  if (name->count > 0)
    value = a64_name_value(spec->shape, (Str){(const char *)(uintptr_t)value, name->count});
  else if (!a64_name_is_valid(spec->shape, (unsigned)value))
    return TRINE_A64_MISFIT;
  if (spec->kind == A64_KIND_SYSTEM_REGISTER)
    return trine_a64_pack_system_register((unsigned)value);
  return trine_a64_pack_unsigned(value, spec->constants[0], spec->constants[1]);
}

static inline __attribute__((always_inline)) uint64_t pack(const TableOperand *spec,
                                                           const A64Operand *operand) {
  unsigned first = spec->constants[0];
  unsigned second = spec->constants[1];
  unsigned size = a64_element_log2(spec->shape);
  unsigned reg = operand->reg;
  int64_t value = operand->value;
  switch ((A64Kind)spec->kind) {
    case A64_KIND_GENERAL:
    case A64_KIND_SIMD:
    case A64_KIND_LIST:
      return trine_a64_pack_register(reg, first);
    case A64_KIND_GENERAL_OR_SP:
      return trine_a64_pack_general_or_sp(reg, first);
    case A64_KIND_STACK_POINTER:
      return require(reg == A64_SP, TRINE_A64_MISFIT_REGISTER);
    case A64_KIND_GENERAL_TWICE:
    case A64_KIND_SIMD_TWICE:
      return trine_a64_pack_twice(reg);
    case A64_KIND_EVEN:
      return trine_a64_pack_even(reg, first);
    case A64_KIND_ODD:
      return require(reg == operand[-1].reg + 1U, TRINE_A64_MISFIT_REGISTER);
    case A64_KIND_SHIFTED:
      return trine_a64_pack_shifted(reg, modifier_or_lsl(operand), operand->amount, size, first);
    case A64_KIND_EXTENDED:
      return trine_a64_pack_extended(reg, modifier_or_lsl(operand), operand->amount, size, first);
    case A64_KIND_UNSIGNED:
    case A64_KIND_COUNTER:
      return trine_a64_pack_unsigned(value, first, second);
    case A64_KIND_ADDEND:
      return pack_addend(operand, (uint64_t)value);
    case A64_KIND_NEGATED_ADDEND:
      return pack_addend(operand, -(uint64_t)value);
    case A64_KIND_BITMASK:
    case A64_KIND_MOVED_BITMASK:
      return trine_a64_pack_bitmask((uint64_t)value, size);
    case A64_KIND_INVERTED_BITMASK:
      return trine_a64_pack_bitmask(~(uint64_t)value, size);
    case A64_KIND_HALFWORD:
      return require_lsl(operand) | trine_a64_pack_halfword(value, operand->amount, size);
    case A64_KIND_MOVED_HALFWORD:
      return trine_a64_pack_moved_halfword((uint64_t)(first ? ~value : value), size);
    case A64_KIND_BIT_NUMBER:
      return trine_a64_pack_bit_number(value, first, size);
    case A64_KIND_LSL_AMOUNT:
      return trine_a64_pack_lsl_amount(value, size);
    case A64_KIND_INSERT_POSITION:
      return trine_a64_pack_insert_position(value, size);
    case A64_KIND_FIELD_WIDTH:
      return trine_a64_pack_field_width(operand[-1].value, value, size, first);
    case A64_KIND_TESTED_BIT:
      return trine_a64_pack_tested_bit(value, size);
    case A64_KIND_FIXED:
    case A64_KIND_FLOAT_ZERO:
      return require(value == first, TRINE_A64_MISFIT);
    case A64_KIND_FRACTION_BITS:
      return trine_a64_pack_right_shift(value, 10, size);
    case A64_KIND_RIGHT_SHIFT:
      return trine_a64_pack_right_shift(value, 16, size);
    case A64_KIND_SHIFTED_BYTE:
      return require_lsl(operand) | trine_a64_pack_shifted_byte(value, operand->amount, size);
    case A64_KIND_BYTE_WITH_ONES:
      return require(operand->modifier == A64_MSL, TRINE_A64_MISFIT_MODIFIER) |
             trine_a64_pack_byte_with_ones(value, operand->amount);
    case A64_KIND_BYTE_MASK:
      return trine_a64_pack_byte_mask((uint64_t)value);
    case A64_KIND_FLOAT:
      return pack_float(spec, operand);
    case A64_KIND_LANE:
      return trine_a64_pack_lane(reg, operand->lane, first, second, size);
    case A64_KIND_UPPER_LANE:
      return trine_a64_pack_register(reg, first) |
             require(operand->lane == 1, TRINE_A64_MISFIT_LANE);
    case A64_KIND_ELEMENT:
      return trine_a64_pack_element(reg, operand->lane, a64_lane_log2(spec->shape));
    case A64_KIND_LANE_LIST:
      return trine_a64_pack_lane_list(reg, operand->lane, size);
    case A64_KIND_BASE:
      return pack_base(operand, 0);
    case A64_KIND_SCALED:
      return trine_a64_pack_scaled(reg, value, size);
    case A64_KIND_UNSCALED:
      return trine_a64_pack_unscaled(reg, value);
    case A64_KIND_PAIRED:
      return trine_a64_pack_paired(reg, value, size);
    case A64_KIND_AUTHENTICATED:
      return trine_a64_pack_authenticated(reg, value);
    case A64_KIND_X_INDEXED:
    case A64_KIND_W_INDEXED:
      return pack_indexed(spec, operand, size);
    case A64_KIND_POST_SIZE:
      return pack_base(operand, a64_structure_bytes(spec));
    case A64_KIND_POST_INDEXED:
      return trine_a64_pack_post_indexed(reg, operand->index);
    case A64_KIND_TARGET:
      return trine_a64_signed_field(value, 2, second, first);
    case A64_KIND_BYTE_TARGET:
      return trine_a64_pack_byte_target(value, 0);
    case A64_KIND_PAGE_TARGET:
      return trine_a64_pack_byte_target(value, 12);
    case A64_KIND_CONDITION:
      return trine_a64_pack_unsigned(value, 12, 4);
    case A64_KIND_INVERTED_CONDITION:
      return trine_a64_pack_inverted_condition((unsigned)value);
    case A64_KIND_NAME:
    case A64_KIND_SYSTEM_REGISTER:
      return pack_name(spec, operand);
  }
  return TRINE_A64_MISFIT;
}

uint64_t a64_pack(const TableOperand *spec, const A64Operand *operand) {
  return pack(spec, operand);
}

const TableRow *a64_encode(const TableMnemonic *mnemonic, const A64Operand *operands,
                           unsigned count, uint32_t *word) {
  const TableRow *row = &a64_table().rows[mnemonic->first_row];
  for (const TableRow *end = row + mnemonic->row_count; row < end; row++) {
    const TableOperand *specs = a64_specs_of(row);
    if (row->operand_count != count)
      continue;
    unsigned i = 0;
    while (i < count && a64_has_form(&specs[i], &operands[i]))
      i++;
    if (i < count)
      continue;
    uint64_t bits = row->bits;
    for (i = 0; i < count; i++)
      bits |= pack(&specs[i], &operands[i]);
    if (bits < TRINE_A64_MISFIT) {
      *word = (uint32_t)bits;
      return row;
    }
  }
  return NULL;
}
