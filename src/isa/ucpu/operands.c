// Reads one UCPU instruction and its operands.
#include "isa/ucpu/assembler.h"

typedef struct {
  UcpuInsn insn;
  UcpuOperand operands[UCPU_MAX_OPERANDS];
  Str texts[UCPU_MAX_OPERANDS];
} Parsed;

static bool report_empty(UcpuAssembler *as, Str text) {
  diag_error(as->diags, span_of(as, text), "Empty operand");
  return diag_hint(as->diags, "remove the extra comma; `#` with a blank on each side is a comment");
}

static bool parse_base(UcpuAssembler *as, Str text, UcpuOperand *memory) {
  UcpuOperand base;
  if (!ucpu_parse_register(text, &base))
    return ucpu_evaluate(as, text, IN_OPERAND, &memory->extra) ||
           ucpu_refuse(as, "Bad memory base", text);
  memory->value = base.value;
  if (base.kind == OPERAND_REGISTER)
    return true;
  ucpu_refuse(as, "Bad memory base", text);
  return diag_hint(as->diags, "a base is an x register, sp or an address");
}

static bool parse_offset(UcpuAssembler *as, Str text, UcpuOperand *memory) {
  if (ucpu_parse_register(text, &(UcpuOperand){0})) {
    ucpu_refuse(as, "Bad memory offset", text);
    return diag_hint(as->diags, "an offset can't be a register: add it to the base first");
  }
  int64_t offset;
  if (!ucpu_evaluate(as, text, IN_OPERAND, &offset))
    return ucpu_refuse(as, "Bad memory offset", text);
  memory->extra = (int64_t)((uint64_t)memory->extra + (uint64_t)offset);
  return true;
}

static bool parse_memory(UcpuAssembler *as, Str text, UcpuOperand *operand) {
  const char *close = ucpu_find_outside(str_between(text.data + 1, end_of(text)), "]");
  if (close == end_of(text)) {
    ucpu_refuse(as, "Malformed memory operand", text);
    return diag_hint(as->diags, "the closing ] is missing");
  }
  if (close + 1 != end_of(text)) {
    ucpu_refuse(as, "Cannot parse operand", text);
    return diag_hint(as->diags, "nothing may follow the closing ]");
  }
  Str list = str_trim(str_between(text.data + 1, close));
  if (list.size == 0) {
    diag_error(as->diags, span_of(as, text), "Empty memory operand");
    return diag_hint(as->diags, "write [register], [register, offset] or [address]");
  }
  *operand = (UcpuOperand){OPERAND_MEMORY, UCPU_NO_BASE, 0};
  Str part;
  for (unsigned i = 0; i < 2 && ucpu_next_item(&list, &part); i++) {
    if (part.size == 0)
      return report_empty(as, part);
    if (!(i == 0 ? parse_base(as, part, operand) : parse_offset(as, part, operand)))
      return false;
  }
  if (list.data) {
    diag_warning(as->diags, span_of(as, str_trim(list)),
                 "a memory operand has at most two parts, and the rest is ignored: %.*s",
                 STR_ARGS(text));
  }
  return true;
}

static bool parse_immediate(UcpuAssembler *as, Str text, UcpuContext context, int64_t *value) {
  Str expression = without_prefix(text, '=');
  if (ucpu_evaluate(as, expression, context, value))
    return true;
  if (text.data[0] == '#')
    return ucpu_refuse(as, "Bad immediate", text);
  if (!ucpu_is_name(expression))
    return ucpu_refuse(as, "Cannot parse operand", text);
  return ucpu_refuse(as, text.data[0] == '=' ? "Undefined symbol" : "Undefined label", expression);
}

// Whether a word such as `eq` is a condition in the next position, rather than a symbol.
static bool expects_condition(const UcpuInsn *insn, bool is_last) {
  if (insn->op == UCPU_B)
    return insn->count == 0 && !is_last;
  // The CSEL family ends in one. With an operand missing, the count is then what gets reported.
  return ucpu_rows[insn->op].family == FAMILY_SELECT && (insn->count == 3 || is_last);
}

static bool parse_operand(UcpuAssembler *as, const UcpuInsn *insn, Str text, bool is_last,
                          UcpuOperand *operand) {
  if (text.size == 0)
    return report_empty(as, text);
  if (text.data[0] == '[')
    return parse_memory(as, text, operand);
  if (ucpu_parse_register(text, operand))
    return true;
  if (expects_condition(insn, is_last)) {
    *operand = (UcpuOperand){OPERAND_CONDITION, ucpu_find_condition(text), 0};
    if (operand->value != UCPU_CONDITION_COUNT)
      return true;
  }
  *operand = (UcpuOperand){ucpu_is_float(text) ? OPERAND_FLOAT : OPERAND_IMMEDIATE, 0, 0};
  if (operand->kind == OPERAND_FLOAT)
    return ucpu_float_bits(as, text, false, &operand->value) ||
           ucpu_refuse(as, "Cannot parse operand", text);
  bool is_target = is_last && strchr(ucpu_rows[insn->op].form, SLOT_TARGET);
  if (parse_immediate(as, text, is_target ? IN_TARGET : IN_OPERAND, &operand->value))
    return true;
  if (ucpu_rows[insn->op].family == FAMILY_SELECT && insn->count == 3)
    diag_hint(as->diags, "the conditions are eq ne cs cc mi pl vs vc hi ls ge lt gt le al nv");
  return false;
}

static bool parse_operands(UcpuAssembler *as, Str list, Parsed *parsed) {
  UcpuInsn *insn = &parsed->insn;
  bool ok = true;
  for (Str text; ucpu_next_item(&list, &text); insn->count++) {
    if (insn->count == UCPU_MAX_OPERANDS)
      return diag_error(as->diags, span_of(as, text), "an instruction has at most %d operands",
                        UCPU_MAX_OPERANDS);
    parsed->texts[insn->count] = text;
    ok &= parse_operand(as, insn, text, !list.data, &parsed->operands[insn->count]);
  }
  return ok;
}

static void hint_form(UcpuAssembler *as, UcpuOp op) {
  Text form = {0};
  ucpu_describe_form(&form, op);
  diag_hint(as->diags, "%s", text_string(&form));
  text_free(&form);
}

static void warn_of_count(UcpuAssembler *as, const UcpuInsn *insn, const char *form,
                          Str statement) {
  Text message = {0};
  ucpu_describe_count(&message, insn, form);
  diag_warning(as->diags, span_of(as, statement), "%s", text_string(&message));
  text_free(&message);
  hint_form(as, insn->op);
}

static void check_kinds(UcpuAssembler *as, const Parsed *parsed) {
  const UcpuInsn *insn = &parsed->insn;
  const char *form = ucpu_form(insn);
  for (unsigned i = 0; i < insn->count; i++) {
    UcpuOperandKind kind = insn->operands[i].kind;
    if (ucpu_slot_takes(form[i], kind))
      continue;
    diag_error(as->diags, span_of(as, parsed->texts[i]),
               "Cannot parse operand: %.*s (%s needs %s here)", STR_ARGS(parsed->texts[i]),
               ucpu_rows[insn->op].mnemonic, ucpu_describe_slot(form[i]));
    bool is_float = kind == OPERAND_FLOAT || ucpu_slot_takes(SLOT_LANE, kind);
    if (is_float ? form[i] == SLOT_SOURCE : form[i] == SLOT_FLOAT && kind == OPERAND_REGISTER)
      diag_hint(as->diags, "floats live in v registers; fcvt converts to and from an integer");
    else
      hint_form(as, insn->op);
  }
}

void ucpu_parse_instruction(UcpuAssembler *as, Str statement, Str word) {
  unsigned condition;
  Parsed parsed;
  UcpuInsn *insn = &parsed.insn;
  *insn = (UcpuInsn){ucpu_find_op(word, &condition), 0, parsed.operands};
  if (insn->op == UCPU_OP_COUNT) {
    ucpu_report_unknown(as, word);
    return;
  }
  if (condition != UCPU_CONDITION_COUNT) {
    parsed.texts[0] = word;
    parsed.operands[insn->count++] = (UcpuOperand){OPERAND_CONDITION, condition, 0};
  }
  Str list = text_after(statement, end_of(word));
  if (list.size > 0 && !parse_operands(as, list, &parsed))
    return;
  if (!ucpu_count_is_right(insn))
    warn_of_count(as, insn, ucpu_form(insn), statement);
  else if (insn->op == UCPU_JAL && insn->count == 1 && as->diags->warnings_are_errors)
    warn_of_count(as, insn, ucpu_rows[UCPU_JAL].form, statement);
  else
    check_kinds(as, &parsed);
  if (!ucpu_store_insn(as->image, &as->program->insns[as->insn_count], *insn) ||
      !VEC_PUSH(&as->image->lines, (ImageLine){as->insn_count, span_of(as, statement)}))
    diag_out_of_memory(as->diags);
}
