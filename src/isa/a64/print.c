// Prints instructions as objdump does, without its comments.

#include "base/decimal.h"
#include "isa/a64/operands.h"
#include "isa/a64/spelling.h"
#include "isa/a64/syntax.h"
#include "isa/a64/system_names.h"

const A64Word a64_shape_names[A64_SHAPE_COUNT] = {
    [A64_SHAPE_W] = "w",   [A64_SHAPE_X] = "x",     [A64_SHAPE_B] = "b",   [A64_SHAPE_H] = "h",
    [A64_SHAPE_S] = "s",   [A64_SHAPE_D] = "d",     [A64_SHAPE_Q] = "q",   [A64_SHAPE_4B] = "4b",
    [A64_SHAPE_2H] = "2h", [A64_SHAPE_8B] = "8b",   [A64_SHAPE_4H] = "4h", [A64_SHAPE_2S] = "2s",
    [A64_SHAPE_1D] = "1d", [A64_SHAPE_16B] = "16b", [A64_SHAPE_8H] = "8h", [A64_SHAPE_4S] = "4s",
    [A64_SHAPE_2D] = "2d", [A64_SHAPE_1Q] = "1q"};
const A64Word a64_modifier_names[A64_SXTX + 1] = {"",     "lsl",  "lsr",  "asr",  "ror",
                                                  "msl",  "uxtb", "uxth", "uxtw", "uxtx",
                                                  "sxtb", "sxth", "sxtw", "sxtx"};
const A64Word a64_condition_names[16] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                         "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};

static void print_decimal(Text *out, Str prefix, int64_t value) {
  DigitBuffer digits;
  text_add(out, prefix);
  text_add(out, decimal_signed(&digits, value));
}

static void print_hexadecimal(Text *out, Str prefix, uint64_t value) {
  char digits[16];
  char *end = digits + sizeof digits;
  char *start = end;
  do
    *--start = "0123456789abcdef"[value & 15];
  while (value >>= 4);
  text_add(out, prefix);
  text_add(out, str_between(start, end));
}

static void print_general(Text *out, bool is_x, unsigned reg) {
  if (reg == A64_SP)
    text_add(out, is_x ? STR("sp") : STR("wsp"));
  else if (reg == A64_ZR)
    text_add(out, is_x ? STR("xzr") : STR("wzr"));
  else
    print_decimal(out, is_x ? STR("x") : STR("w"), reg);
}

static void print_vector(Text *out, unsigned reg, A64Shape shape) {
  print_decimal(out, STR("v"), reg % 32);
  text_add_char(out, '.');
  text_add_string(out, a64_shape_names[shape]);
}

static void print_list(Text *out, const A64Operand *list) {
  bool is_range = list->count > 2 && list->reg + list->count <= 32;
  text_add_char(out, '{');
  print_vector(out, list->reg, list->shape);
  for (unsigned i = is_range ? list->count - 1 : 1; i < list->count; i++) {
    text_add(out, is_range ? STR("-") : STR(", "));
    print_vector(out, list->reg + i, list->shape);
  }
  text_add_char(out, '}');
}

static void print_modifier(Text *out, const A64Operand *operand) {
  if (!operand->modifier)
    return;
  text_add(out, STR(", "));
  text_add_string(out, a64_modifier_names[operand->modifier]);
  if (operand->has_amount)
    print_decimal(out, STR(" #"), operand->amount);
}

static void print_address(Text *out, const TableOperand *spec, const A64Operand *address) {
  A64Addressing addressing = address->addressing;
  bool is_post = addressing == A64_POST_INDEX || addressing == A64_POST_INDEXED;
  text_add_char(out, '[');
  print_general(out, true, address->reg);
  if (is_post)
    text_add_char(out, ']');
  if (addressing == A64_INDEXED || addressing == A64_POST_INDEXED) {
    text_add(out, STR(", "));
    print_general(out, spec->kind != A64_KIND_W_INDEXED, address->index);
    print_modifier(out, address);
  } else if (address->value != 0 ||
             (addressing != A64_OFFSET && spec->kind != A64_KIND_AUTHENTICATED)) {
    print_decimal(out, STR(", #"), address->value);
  }
  if (!is_post)
    text_add(out, addressing == A64_PRE_INDEX ? STR("]!") : STR("]"));
}

// Every such number is a multiple of 1/128, so whole numbers give its digits exactly.
static void print_float(Text *out, int64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  if (bits == 0) {
    text_add(out, STR("#0.0"));
    return;
  }
  DigitBuffer buffer;
  Str digits = decimal_unsigned(&buffer, (uint64_t)((bits < 0 ? -value : value) * 1e7));
  text_printf(out, "#%s%c.%.*s%0*de%+03d", bits < 0 ? "-" : "", digits.data[0],
              (int)digits.size - 1, digits.data + 1, 19 - (int)digits.size, 0,
              (int)digits.size - 8);
}

static void print_target(Text *out, const TableOperand *spec, int64_t distance, uint64_t pc,
                         const IsaPrintStyle *style) {
  bool is_page = spec->kind == A64_KIND_PAGE_TARGET;
  uint64_t address = (is_page ? align_down(pc, 4096) : pc) + (uint64_t)distance;
  if (style->as_source && is_page)
    print_decimal(out, STR("#"), distance);
  else if (style->print_address)
    style->print_address(style->user, address, out);
  else if (style->as_source)
    print_decimal(out, distance < 0 ? STR(".") : STR(".+"), distance);
  else
    print_hexadecimal(out, STR("0x"), address);
}

static void print_operand(Text *out, const TableOperand *spec, const A64Operand *operand) {
  switch (operand->type) {
    case A64_OPERAND_GENERAL:
      print_general(out, operand->shape == A64_SHAPE_X, operand->reg);
      break;
    case A64_OPERAND_SIMD:
    case A64_OPERAND_LANE:
      if (operand->type == A64_OPERAND_LANE || a64_is_vector(operand->shape))
        print_vector(out, operand->reg, operand->shape);
      else
        print_decimal(out, (Str){a64_shape_names[operand->shape], 1}, operand->reg);
      break;
    case A64_OPERAND_LIST:
    case A64_OPERAND_LANE_LIST:
      print_list(out, operand);
      break;
    case A64_OPERAND_IMMEDIATE:
      if (a64_kinds[spec->kind].flags & KIND_HEXADECIMAL)
        print_hexadecimal(out, STR("#0x"), (uint64_t)operand->value);
      else
        print_decimal(out, STR("#"), operand->value);
      break;
    case A64_OPERAND_FLOAT:
      print_float(out, operand->value);
      break;
    case A64_OPERAND_ADDRESS:
      print_address(out, spec, operand);
      return;
    case A64_OPERAND_CONDITION:
      text_add_string(out, a64_condition_names[operand->value]);
      break;
    default:
      a64_print_name(out, operand->shape, (unsigned)operand->value);
  }
  if (operand->type == A64_OPERAND_LANE || operand->type == A64_OPERAND_LANE_LIST) {
    print_decimal(out, STR("["), operand->lane);
    text_add_char(out, ']');
  }
  print_modifier(out, operand);
}

void a64_print_row(Text *out, const TableRow *row, const A64Operand *operands, uint64_t pc,
                   const IsaPrintStyle *style) {
  text_add_string(out, a64_table().mnemonics[row->mnemonic].name);
  const TableOperand *specs = a64_specs_of(row);
  for (unsigned i = 0; i < row->operand_count; i++) {
    text_add(out, i == 0 ? STR("\t") : STR(", "));
    if (operands[i].type == A64_OPERAND_TARGET)
      print_target(out, &specs[i], operands[i].value, pc, style);
    else
      print_operand(out, &specs[i], &operands[i]);
  }
}

// Some words have bits that no text gives, or text that the assembler encodes another way.
static bool assembles_back(const TableRow *row, const A64Operand *operands, uint32_t word) {
  uint32_t again;
  return a64_encode(&a64_table().mnemonics[row->mnemonic], operands, row->operand_count, &again) &&
         again == word;
}

static const TableRow *row_to_print(uint32_t word, bool as_source, A64Operand *operands) {
  const uint16_t *candidates = table_candidates(a64_table(), word);
  for (;;) {
    const TableRow *row = table_next_match(a64_table(), &candidates, word, UINT32_MAX);
    if (!row ||
        (a64_unpack(row, word, operands) && (!as_source || assembles_back(row, operands, word))))
      return row;
  }
}

unsigned a64_print(Text *out, const IsaCode *code, const IsaPrintStyle *style) {
  if (code->size < 4)
    return 0;
  uint32_t word = (uint32_t)load_le(code->bytes, 4);
  A64Operand operands[A64_MAX_OPERANDS];
  const TableRow *row = row_to_print(word, style->as_source, operands);
  if (!row) {
    text_printf(out, ".inst\t0x%08x", word);
    return 4;
  }
  a64_print_row(out, row, operands, code->pc, style);
  return 4;
}
