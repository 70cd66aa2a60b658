// From bits to operands: the decoder, and each kind's inverse of pack.c.

#include "isa/a64/operands.h"
#include "isa/a64/system_names.h"

static uint8_t field(uint32_t word, unsigned at, unsigned width) {
  return (uint8_t)bit_field(word, at, width);
}

static int64_t signed_field(uint32_t word, unsigned at, unsigned width, unsigned size) {
  return sign_extend(word >> at, width) * ((int64_t)1 << size);
}

static uint8_t register_or_sp(uint32_t word, unsigned at) {
  return field(word, at, 5) == 31 ? A64_SP : field(word, at, 5);
}

// A shift left by nothing is no shift.
static void set_modifier(A64Operand *operand, unsigned modifier, unsigned amount) {
  operand->modifier = modifier == A64_LSL && amount == 0 ? A64_NO_MODIFIER : (uint8_t)modifier;
  operand->amount = (uint8_t)amount;
  operand->has_amount = amount > 0 || (operand->modifier && modifier < A64_UXTB);
}

// Beside the stack pointer, the extension that changes nothing is written as `lsl`.
static bool unpack_extended(const TableOperand *spec, uint32_t word, A64Operand *operand) {
  unsigned option = field(word, 13, 3);
  bool sets_flags = field(word, 29, 1);
  bool uses_sp = field(word, 5, 5) == 31 || (field(word, 0, 5) == 31 && !sets_flags);
  bool changes_nothing = !spec->constants[0] && option == a64_element_log2(spec->shape);
  operand->reg = field(word, 16, 5);
  set_modifier(operand, uses_sp && changes_nothing ? A64_LSL : A64_UXTB + option,
               field(word, 10, 3));
  return operand->amount <= 4 && !(spec->constants[0] && (option & 3) == 3);
}

static bool unpack_bitmask(uint32_t word, unsigned size, int64_t *value) {
  unsigned imms = field(word, 10, 6);
  unsigned period = 1U << bit_length(field(word, 22, 1) << 6 | (~imms & 63)) >> 1;
  if (period < 2 || (imms & (period - 1)) == period - 1)
    return false;
  uint64_t bits = low_mask((imms & (period - 1)) + 1);
  for (; period < 64; period *= 2)
    bits |= bits << period;
  *value = (int64_t)(trine_a64_rotate_right(bits, field(word, 16, 6)) & low_mask(8U << size));
  return true;
}

static bool is_one_halfword(int64_t value, unsigned size) {
  return trine_a64_pack_moved_halfword((uint64_t)value, size) < TRINE_A64_MISFIT;
}

// `mov` is printed only for the word that it assembles to: movz, or else movn, or else orr.
static bool unpack_moved_halfword(uint32_t word, bool inverts, unsigned size, int64_t *value) {
  uint64_t bits = bit_field(word, 5, 16) << 16 * field(word, 21, 2);
  *value = (int64_t)((inverts ? ~bits : bits) & low_mask(8U << size));
  return (bits != 0 || field(word, 21, 2) == 0) && !(inverts && is_one_halfword(*value, size));
}

static bool unpack_moved_bitmask(uint32_t word, unsigned size, int64_t *value) {
  return unpack_bitmask(word, size, value) &&
         (field(word, 0, 5) == 31 ||
          !(is_one_halfword(*value, size) || is_one_halfword(~*value, size)));
}

static uint8_t joined_byte(uint32_t word) {
  return (uint8_t)(field(word, 16, 3) << 5 | field(word, 5, 5));
}

static int64_t expand_byte_mask(unsigned byte) {
  uint64_t mask = 0;
  for (unsigned i = 0; i < 8; i++)
    mask |= (byte >> i & 1) * ((uint64_t)0xff << 8 * i);
  return (int64_t)mask;
}

static int64_t expand_float(uint64_t byte) {
  uint64_t high_exponent = byte & 0x40 ? 0x3f80 : 0x4000;
  return (int64_t)((byte >> 7 << 15 | high_exponent | (byte & 0x7f)) << 48);
}

static void unpack_element(uint32_t word, unsigned size, A64Operand *operand) {
  unsigned hlm = field(word, 11, 1) << 2 | field(word, 20, 2);
  operand->reg = field(word, 16, size == TRINE_A64_LOG2_H ? 4 : 5);
  operand->lane = (uint8_t)(hlm << 1 >> size);
}

static bool unpack_register(const TableOperand *spec, uint32_t word, A64Operand *operand) {
  unsigned first = spec->constants[0];
  unsigned size = a64_element_log2(spec->shape);
  operand->reg = field(word, first, 5);
  switch (spec->kind) {
    case A64_KIND_GENERAL_OR_SP:
      operand->reg = register_or_sp(word, first);
      return true;
    case A64_KIND_STACK_POINTER:
      operand->reg = A64_SP;
      return true;
    case A64_KIND_GENERAL_TWICE:
    case A64_KIND_SIMD_TWICE:
      operand->reg = field(word, 5, 5);
      return operand->reg == field(word, 16, 5) &&
             (first || spec->kind == A64_KIND_SIMD_TWICE || operand->reg != A64_ZR);
    case A64_KIND_ODD:
      return operand->reg++ % 2 == 0;
    case A64_KIND_SHIFTED:
      operand->reg = field(word, 16, 5);
      set_modifier(operand, A64_LSL + field(word, 22, 2), field(word, 10, 6));
      return first || operand->modifier != A64_ROR;
    case A64_KIND_EXTENDED:
      return unpack_extended(spec, word, operand);
    case A64_KIND_LANE:
      operand->lane = field(word, spec->constants[1], 4) >> size;
      return true;
    case A64_KIND_UPPER_LANE:
      operand->lane = 1;
      return true;
    case A64_KIND_ELEMENT:
      unpack_element(word, a64_lane_log2(spec->shape), operand);
      return true;
    case A64_KIND_LANE_LIST:
      operand->lane = (uint8_t)((field(word, 30, 1) << 3 | field(word, 10, 3)) >> size);
      operand->count = spec->constants[1];
      return true;
    case A64_KIND_LIST:
      operand->count = spec->constants[1];
      return true;
    default:
      return true;
  }
}

static bool unpack_address(const TableOperand *spec, uint32_t word, A64Operand *address) {
  unsigned size = a64_element_log2(spec->shape);
  bool is_signed = field(word, 15, 1);
  address->reg = register_or_sp(word, 5);
  address->addressing = spec->constants[0];
  switch (spec->kind) {
    case A64_KIND_SCALED:
      address->value = (int64_t)bit_field(word, 10, 12) << size;
      return true;
    case A64_KIND_UNSCALED:
      address->value = signed_field(word, 12, 9, 0);
      return true;
    case A64_KIND_PAIRED:
      address->value = signed_field(word, 15, 7, size);
      return true;
    case A64_KIND_AUTHENTICATED:
      address->value = ((int64_t)bit_field(word, 12, 9) - 512 * field(word, 22, 1)) * 8;
      return true;
    case A64_KIND_X_INDEXED:
    case A64_KIND_W_INDEXED:
      address->index = field(word, 16, 5);
      address->has_amount = word & TRINE_A64_INDEX_IS_SCALED;
      address->amount = address->has_amount ? (uint8_t)size : 0;
      if (spec->kind == A64_KIND_W_INDEXED)
        address->modifier = is_signed ? A64_SXTW : A64_UXTW;
      else if (is_signed || address->has_amount)
        address->modifier = is_signed ? A64_SXTX : A64_LSL;
      return true;
    case A64_KIND_POST_SIZE:
      address->value = a64_structure_bytes(spec);
      return true;
    case A64_KIND_POST_INDEXED:
      address->index = field(word, 16, 5);
      return true;
    default:
      return true;
  }
}

// Which of a bit-field move's aliases is printed depends on how immr and imms compare.
static bool unpack_bit_field(const TableOperand *spec, uint32_t word, int64_t *value) {
  int bits = 8 << a64_element_log2(spec->shape);
  int immr = field(word, 16, 6);
  int imms = field(word, 10, 6);
  if (spec->kind == A64_KIND_FIELD_WIDTH) {
    *value = imms + 1 - (spec->constants[0] ? immr : 0);
    return (imms >= immr) == spec->constants[0];
  }
  *value = bits - immr;
  return spec->kind == A64_KIND_INSERT_POSITION || imms + 1 == immr;
}

static bool unpack_name(const TableOperand *spec, uint32_t word, int64_t *value) {
  *value = (int64_t)bit_field(word, spec->constants[0], spec->constants[1]);
  if (spec->shape == A64_SHAPE_PSTATE || spec->shape == A64_SHAPE_DAIF)
    *value &= ~A64_SYSTEM_REGISTER(0, 0, 0, 15, 0);
  return a64_name_is_valid(spec->shape, (unsigned)*value);
}

static bool unpack_value(const TableOperand *spec, uint32_t word, A64Operand *operand) {
  unsigned first = spec->constants[0];
  unsigned size = a64_element_log2(spec->shape);
  int64_t *value = &operand->value;
  switch (spec->kind) {
    case A64_KIND_ADDEND:
      *value = (int64_t)bit_field(word, 10, 12);
      set_modifier(operand, A64_LSL, 12 * field(word, 22, 1));
      return true;
    case A64_KIND_BITMASK:
      return unpack_bitmask(word, size, value);
    case A64_KIND_MOVED_BITMASK:
      return unpack_moved_bitmask(word, size, value);
    case A64_KIND_HALFWORD:
      *value = (int64_t)bit_field(word, 5, 16);
      set_modifier(operand, A64_LSL, 16 * field(word, 21, 2));
      return true;
    case A64_KIND_MOVED_HALFWORD:
      return unpack_moved_halfword(word, first, size, value);
    case A64_KIND_BIT_NUMBER:
      *value = field(word, first, size + 3);
      return true;
    case A64_KIND_LSL_AMOUNT:
    case A64_KIND_INSERT_POSITION:
    case A64_KIND_FIELD_WIDTH:
      return unpack_bit_field(spec, word, value);
    case A64_KIND_TESTED_BIT:
      *value = field(word, 31, 1) << 5 | field(word, 19, 5);
      return true;
    case A64_KIND_FIXED:
    case A64_KIND_FLOAT_ZERO:
      *value = first;
      return true;
    case A64_KIND_FRACTION_BITS:
    case A64_KIND_RIGHT_SHIFT:
      *value = (8 << size) - field(word, spec->kind == A64_KIND_RIGHT_SHIFT ? 16 : 10, size + 3);
      return true;
    case A64_KIND_SHIFTED_BYTE:
      *value = joined_byte(word);
      set_modifier(operand, A64_LSL, 8 * field(word, 13, size));
      return true;
    case A64_KIND_BYTE_WITH_ONES:
      *value = joined_byte(word);
      set_modifier(operand, A64_MSL, 8U << field(word, 12, 1));
      return true;
    case A64_KIND_BYTE_MASK:
      *value = expand_byte_mask(joined_byte(word));
      return true;
    case A64_KIND_FLOAT:
      *value = expand_float(first ? joined_byte(word) : field(word, 13, 8));
      return true;
    case A64_KIND_TARGET:
      *value = signed_field(word, first, spec->constants[1], 2);
      return true;
    case A64_KIND_BYTE_TARGET:
    case A64_KIND_PAGE_TARGET:
      *value = (signed_field(word, 5, 19, 2) + field(word, 29, 2)) *
               (spec->kind == A64_KIND_PAGE_TARGET ? 4096 : 1);
      return true;
    case A64_KIND_CONDITION:
      *value = field(word, 12, 4);
      return true;
    case A64_KIND_INVERTED_CONDITION:
      *value = field(word, 12, 4) ^ 1;
      return *value < TRINE_A64_AL;
    case A64_KIND_NAME:
    case A64_KIND_SYSTEM_REGISTER:
      return unpack_name(spec, word, value);
    default:
      *value = (int64_t)bit_field(word, first, spec->constants[1]);
      return true;
  }
}

bool a64_unpack(const TableRow *row, uint32_t word, A64Operand *operands) {
  const TableOperand *spec = a64_specs_of(row);
  for (A64Operand *operand = operands; operand < operands + row->operand_count; operand++, spec++) {
    *operand = (A64Operand){.type = a64_kinds[spec->kind].type, .shape = spec->shape};
    bool is_valid = a64_is_register_type(operand->type)    ? unpack_register(spec, word, operand)
                    : operand->type == A64_OPERAND_ADDRESS ? unpack_address(spec, word, operand)
                                                           : unpack_value(spec, word, operand);
    if (!is_valid)
      return false;
  }
  return true;
}

bool a64_decode(uint32_t word, A64Insn *insn) {
  const uint16_t *candidates = table_candidates(a64_table(), word);
  const TableRow *row;
  do
    row = table_next_match(a64_table(), &candidates, word, UINT32_MAX);
  while (row && (row->is_alias || !a64_unpack(row, word, insn->operands)));
  if (!row)
    return false;
  insn->word = word;
  insn->op = row->op;
  insn->family = row->family;
  insn->operand_count = row->operand_count;
  insn->shape = row->operand_count > 0 ? insn->operands[0].shape : A64_SHAPE_NONE;
  return true;
}
