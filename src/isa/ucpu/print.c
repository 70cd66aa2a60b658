// One UCPU instruction as text, and floats as UCPU prints them.
#include <inttypes.h>
#include <math.h>

#include "base/decimal.h"
#include "isa/ucpu/program.h"

enum { LEAST_PLAIN_EXPONENT = -4, LEAST_LARGE_EXPONENT = 16 };

// Writes the digits with `whole` of them before the point, and zeros where those are missing.
static char *write_with_point(char *at, Str digits, int whole) {
  int count = (int)digits.size;
  for (int i = whole > 0 ? 0 : whole - 1; i < whole || i < count; i++) {
    if (i == whole)
      *at++ = '.';
    *at++ = i >= 0 && i < count ? digits.data[i] : '0';
  }
  return at;
}

Str ucpu_float_text(UcpuFloatBuffer *buffer, uint64_t bits) {
  double value = (IrValue){.u64 = {bits}}.f64[0];
  if (!isfinite(value))
    return isnan(value) ? STR("NaN") : value > 0 ? STR("+Inf") : STR("-Inf");
  Decimal decimal = decimal_of_double(value);
  DigitBuffer room;
  Str digits = decimal_unsigned(&room, decimal.digits);
  int exponent = decimal.exponent + (int)digits.size - 1;
  char *at = buffer->bytes;
  if (signbit(value))
    *at++ = '-';
  if (exponent >= LEAST_PLAIN_EXPONENT && exponent < LEAST_LARGE_EXPONENT)
    return str_between(buffer->bytes, write_with_point(at, digits, exponent + 1));
  at = write_with_point(at, digits, 1);
  *at++ = 'e';
  *at++ = exponent < 0 ? '-' : '+';
  if (abs(exponent) < 10)
    *at++ = '0';
  digits = decimal_signed(&room, abs(exponent));
  return str_between(buffer->bytes, write_with_point(at, digits, (int)digits.size));
}

// A literal needs digits on both sides of a point, and an infinity is one that is too large.
static void print_float(Text *out, uint64_t bits) {
  double value = (IrValue){.u64 = {bits}}.f64[0];
  if (!isfinite(value)) {
    text_add_string(out, isnan(value) ? "NaN" : value > 0 ? "1.0e999" : "-1.0e999");
    return;
  }
  UcpuFloatBuffer buffer;
  Str text = ucpu_float_text(&buffer, bits);
  const char *end = text.data + text.size;
  const char *exponent = memchr(text.data, 'e', text.size);
  text_add(out, str_between(text.data, exponent ? exponent : end));
  if (!memchr(text.data, '.', text.size))
    text_add_string(out, ".0");
  if (exponent)
    text_add(out, str_between(exponent, end));
}

static void print_memory(Text *out, const UcpuOperand *operand) {
  if (operand->value == UCPU_NO_BASE)
    text_printf(out, "[%" PRId64 "]", operand->extra);
  else if (operand->extra == 0)
    text_printf(out, "[%s]", isa_ucpu.registers[operand->value].name);
  else
    text_printf(out, "[%s, %" PRId64 "]", isa_ucpu.registers[operand->value].name, operand->extra);
}

static void print_operand(Text *out, const UcpuOperand *operand) {
  switch (operand->kind) {
    case OPERAND_REGISTER:
      text_add_string(out, isa_ucpu.registers[operand->value].name);
      break;
    case OPERAND_VECTOR:
      text_printf(out, "v%" PRId64, operand->value);
      break;
    case OPERAND_LANE:
      text_printf(out, "v%" PRId64 ".%" PRId64, operand->value, operand->extra);
      break;
    case OPERAND_MEMORY:
      print_memory(out, operand);
      break;
    case OPERAND_CONDITION:
      text_add_string(out, ucpu_conditions[operand->value]);
      break;
    case OPERAND_FLOAT:
      print_float(out, (uint64_t)operand->value);
      break;
    default:
      text_printf(out, "%" PRId64, operand->value);
  }
}

static void print_comment(Text *out, const UcpuInsn *insn) {
  if (insn->count != 1)
    return;
  const char *call = ucpu_call_name((uint64_t)insn->operands[0].value);
  if (insn->op == UCPU_SYS && call)
    text_printf(out, "  ; %s", call);
  else if (insn->op == UCPU_OUT && insn->operands[0].kind == OPERAND_STRING)
    text_add_string(out, "  ; the string at this address");
}

unsigned ucpu_print(Text *out, const IsaCode *code, const IsaPrintStyle *style) {
  const UcpuProgram *program = code->program;
  if (code->pc >= program->count)
    return 0;
  const UcpuInsn *insn = &program->insns[code->pc];
  const char *form = ucpu_form(insn);
  for (const char *letter = ucpu_rows[insn->op].mnemonic; *letter; letter++)
    text_add_char(out, (char)(*letter | 0x20));
  unsigned first = ucpu_is_conditional_branch(insn);
  if (first)
    text_printf(out, ".%s", ucpu_conditions[insn->operands[0].value]);
  for (unsigned i = first; i < insn->count; i++) {
    const UcpuOperand *operand = &insn->operands[i];
    text_add_string(out, i == first ? " " : ", ");
    if (style->print_address && i < strlen(form) && form[i] == SLOT_TARGET &&
        operand->kind == OPERAND_IMMEDIATE)
      style->print_address(style->user, (uint64_t)operand->value, out);
    else
      print_operand(out, operand);
  }
  print_comment(out, insn);
  return 1;
}
