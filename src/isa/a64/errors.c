// Says why no row of a mnemonic takes a statement's operands, and what would be legal.
//
// If some row has the right sorts of operands, a number is at fault and its limits are given.
// Otherwise the fault is in the first operand that no row gets past, and the choices are listed.

#include "isa/a64/parser.h"
#include "isa/a64/spelling.h"
#include "isa/a64/system_names.h"

enum { MAX_CHOICES = 12, CHOICE_SIZE = 48, MAX_QUOTED = 80 };

typedef struct {
  char text[CHOICE_SIZE];
} Choice;

typedef struct {
  Choice items[MAX_CHOICES];
  size_t count;
} Choices;

static Str quoted(Str text) {
  return (Str){text.data, min_u64(text.size, MAX_QUOTED)};
}

static const char *address_form(const TableOperand *spec) {
  static const char forms[][24] = {"[xN, #offset]", "[xN, #offset]!", "[xN], #offset", "[xN, xM]",
                                   "[xN], xM"};
  return spec->kind == A64_KIND_BASE        ? "[xN]"
         : spec->kind == A64_KIND_W_INDEXED ? "[xN, wM, sxtw]"
                                            : forms[spec->constants[0]];
}

static void describe_general(Text *out, const TableOperand *spec, const A64Operand *given) {
  bool is_x = spec->shape == A64_SHAPE_X;
  bool may_be_sp = a64_kinds[spec->kind].flags & KIND_OR_SP;
  bool is_31 = given && given->type == A64_OPERAND_GENERAL && given->reg >= A64_ZR;
  if (spec->kind != A64_KIND_STACK_POINTER || !is_31)
    text_add_string(out, is_x ? "x0-x30" : "w0-w30");
  else
    text_add_string(out, is_x ? "sp" : "wsp");
  if (is_31 && spec->kind != A64_KIND_STACK_POINTER)
    text_printf(out, "|%s", may_be_sp ? is_x ? "sp" : "wsp" : is_x ? "xzr" : "wzr");
}

static void describe_list(Text *out, const TableOperand *spec, const A64Operand *given) {
  unsigned count = spec->constants[1];
  if (given && given->count == count)
    text_printf(out, "{vN.%s%s}%s", a64_shape_names[spec->shape], count > 1 ? ", ..." : "",
                spec->kind == A64_KIND_LANE_LIST ? "[lane]" : "");
  else
    text_printf(out, "a list of %u register%s in braces", count, count > 1 ? "s" : "");
}

// Adds the operand's forms, with a `|` between them.
static void describe(Text *out, const TableOperand *spec, const A64Operand *given) {
  const char *shape = a64_shape_names[spec->shape];
  A64OperandType type = a64_kinds[spec->kind].type;
  switch (type) {
    case A64_OPERAND_GENERAL:
      describe_general(out, spec, given);
      break;
    case A64_OPERAND_SIMD:
      text_printf(out, a64_is_vector(spec->shape) ? "vN.%s" : "%sN", shape);
      break;
    case A64_OPERAND_LANE:
      text_printf(out, "vN.%s[lane]", shape);
      break;
    case A64_OPERAND_LIST:
    case A64_OPERAND_LANE_LIST:
      describe_list(out, spec, given);
      break;
    case A64_OPERAND_ADDRESS:
      text_add_string(out, address_form(spec));
      break;
    default:
      text_add_string(out, type == A64_OPERAND_TARGET      ? "a label"
                           : type == A64_OPERAND_CONDITION ? "a condition"
                           : type == A64_OPERAND_NAME      ? "a name"
                                                           : "a number");
  }
}

static void add_choice(Choices *choices, Str text) {
  Choice choice = {{0}};
  memcpy(choice.text, text.data, min_u64(text.size, CHOICE_SIZE - 1));
  for (size_t i = 0; i < choices->count; i++)
    if (strcmp(choices->items[i].text, choice.text) == 0)
      return;
  if (choices->count < MAX_CHOICES)
    choices->items[choices->count++] = choice;
}

static void add_choices(Choices *choices, const TableOperand *spec, const A64Operand *given) {
  Text forms = {0};
  describe(&forms, spec, given);
  for (const char *at = text_string(&forms); !forms.failed && *at;) {
    size_t size = strcspn(at, "|");
    add_choice(choices, (Str){at, size});
    at += size + (at[size] == '|');
  }
  text_free(&forms);
}

static void list_choices(Text *out, const Choices *choices) {
  for (size_t i = 0; i < choices->count; i++) {
    bool is_last = i + 1 == choices->count && choices->count < MAX_CHOICES;
    text_printf(out, "%s%s", i == 0 ? "" : is_last ? " or " : ", ", choices->items[i].text);
  }
  text_add_string(out, choices->count == MAX_CHOICES ? " and so on" : "");
}

static void describe_range(Text *out, const char *what, int64_t least, int64_t most, int step) {
  text_printf(out, "%s must be ", what);
  if (step > 1)
    text_printf(out, "a multiple of %d in ", step);
  text_printf(out, step > 1 ? "%lld..%lld" : "in %lld..%lld", (long long)least, (long long)most);
}

static void describe_signed(Text *out, const char *what, unsigned width, int step) {
  int64_t half = (int64_t)1 << (width - 1);
  describe_range(out, what, -half * step, (half - 1) * step, step);
}

static void explain_modifier(Text *out, const TableOperand *spec) {
  unsigned size = a64_element_log2(spec->shape);
  switch (spec->kind) {
    case A64_KIND_SHIFTED:
      text_printf(out, "the shift must be lsl, lsr%s, by 0..%u",
                  spec->constants[0] ? ", asr or ror" : " or asr", (8U << size) - 1);
      break;
    case A64_KIND_EXTENDED:
      text_printf(
          out, "this register needs %s, with a shift of 0..4",
          size == TRINE_A64_LOG2_X ? "lsl, uxtx or sxtx" : "uxtb, uxth, uxtw, sxtb, sxth or sxtw");
      break;
    case A64_KIND_ADDEND:
      text_add_string(out, "the shift must be lsl #0 or lsl #12");
      break;
    case A64_KIND_HALFWORD:
      describe_range(out, "the shift must be lsl, and its amount", 0, (8 << size) - 16, 16);
      break;
    case A64_KIND_SHIFTED_BYTE:
      describe_range(out, "the shift must be lsl, and its amount", 0, (8 << size) - 8, 8);
      break;
    case A64_KIND_BYTE_WITH_ONES:
      text_add_string(out, "the shift must be msl #8 or msl #16");
      break;
    default:
      text_printf(out, "the index takes %s, by 0",
                  spec->kind == A64_KIND_X_INDEXED ? "lsl or sxtx" : "uxtw or sxtw");
      if (size > 0)
        text_printf(out, " or %u", size);
  }
}

static void explain_offset(Text *out, const TableOperand *spec) {
  int bytes = (int)a64_element_bytes(spec->shape);
  switch (spec->kind) {
    case A64_KIND_BASE:
      text_add_string(out, "this address can have no offset");
      break;
    case A64_KIND_SCALED:
      describe_range(out, "the offset", 0, 4095 * bytes, bytes);
      text_add_string(out, ", or in -256..255");
      break;
    case A64_KIND_UNSCALED:
      describe_signed(out, "the offset", 9, 1);
      break;
    case A64_KIND_PAIRED:
      describe_signed(out, "the offset", 7, bytes);
      break;
    case A64_KIND_AUTHENTICATED:
      describe_signed(out, "the offset", 10, 8);
      break;
    case A64_KIND_POST_SIZE:
      text_printf(out, "the step must be the %u bytes that are moved", a64_structure_bytes(spec));
      break;
    case A64_KIND_TARGET:
      describe_signed(out, "the distance", spec->constants[1], 4);
      break;
    default:
      describe_signed(out, "the distance", 21, spec->kind == A64_KIND_PAGE_TARGET ? 4096 : 1);
  }
}

static const char *register_rule(const TableOperand *spec) {
  switch (spec->kind) {
    case A64_KIND_EVEN:
      return "a pair must start with an even register";
    case A64_KIND_ODD:
      return "this must be the register after the one before it";
    case A64_KIND_ELEMENT:
      return "a lane of halfwords must be in v0-v15";
    case A64_KIND_POST_INDEXED:
      return "the step must be in x0-x30";
    default:
      return "this register can't be used here";
  }
}

static void explain_number(Text *out, const TableOperand *spec, const A64Operand *operand,
                           Str text) {
  int bits = 8 << a64_element_log2(spec->shape);
  switch (spec->kind) {
    case A64_KIND_ADDEND:
      text_printf(out, "%.*s must be in 0..4095, or such a number times 4096", STR_ARGS(text));
      break;
    case A64_KIND_BITMASK:
    case A64_KIND_INVERTED_BITMASK:
      text_printf(out, "%.*s can't be encoded as a logical immediate", STR_ARGS(text));
      break;
    case A64_KIND_MOVED_HALFWORD:
    case A64_KIND_MOVED_BITMASK:
      text_printf(out, "one mov can't make %.*s in a %d-bit register", STR_ARGS(text), bits);
      break;
    case A64_KIND_FLOAT:
      text_printf(out, "%.*s isn't 16..31 sixteenths times a power of two in 1/8..16",
                  STR_ARGS(text));
      break;
    case A64_KIND_BYTE_MASK:
      text_add_string(out, "each byte of this number must be 0 or 0xff");
      break;
    case A64_KIND_FIXED:
    case A64_KIND_FLOAT_ZERO:
      text_printf(out, "the only number that fits here is %u", spec->constants[0]);
      break;
    case A64_KIND_INVERTED_CONDITION:
      text_add_string(out, "the condition can't be al or nv");
      break;
    case A64_KIND_FIELD_WIDTH:
      describe_range(out, "the width", 1, bits - operand[-1].value, 1);
      break;
    case A64_KIND_FRACTION_BITS:
    case A64_KIND_RIGHT_SHIFT:
      describe_range(out, "this number", 1, bits, 1);
      break;
    case A64_KIND_SHIFTED_BYTE:
    case A64_KIND_BYTE_WITH_ONES:
      describe_range(out, "this number", -128, 255, 1);
      break;
    case A64_KIND_HALFWORD:
      describe_range(out, "this number", 0, UINT16_MAX, 1);
      break;
    case A64_KIND_UNSIGNED:
    case A64_KIND_COUNTER:
    case A64_KIND_NAME:
      describe_range(out, "this number", 0, (int64_t)low_mask(spec->constants[1]), 1);
      break;
    default:
      describe_range(out, "this number", 0, bits - 1, 1);
  }
}

// A temporary register that the instruction doesn't name.
static unsigned unused_temporary(const A64Statement *statement) {
  enum { FIRST_TEMPORARY = 9 };
  uint64_t used = 0;
  for (unsigned i = 0; i < statement->count; i++)
    if (statement->operands[i].type == A64_OPERAND_GENERAL)
      used |= (uint64_t)1 << statement->operands[i].reg;
  return FIRST_TEMPORARY + (unsigned)__builtin_ctzll(~used >> FIRST_TEMPORARY);
}

static void hint_at_constant(Assembler *as, const A64Statement *statement, const TableOperand *spec,
                             const A64Operand *operand, Str text) {
  const A64Operand *first = &statement->operands[0];
  char letter = first->shape == A64_SHAPE_W ? 'w' : 'x';
  unsigned size = a64_element_log2(first->shape);
  bool moves = trine_a64_pack_moved_halfword((uint64_t)operand->value, size) < TRINE_A64_MISFIT;
  if (spec->kind == A64_KIND_ADDEND || spec->kind == A64_KIND_BITMASK)
    diag_hint(as->diags, "load it into a register first: %s %c%u, %c%.*s", moves ? "mov" : "ldr",
              letter, unused_temporary(statement), moves ? '#' : '=', STR_ARGS(text));
  else if (spec->kind == A64_KIND_MOVED_HALFWORD)
    diag_hint(as->diags, "write ldr %.*s, =%.*s, or build it with movz and movk",
              STR_ARGS(a64_operand_text(statement, 0)), STR_ARGS(text));
  else if (spec->kind == A64_KIND_FLOAT)
    diag_hint(as->diags, operand->value ? "load it from a .double or a .float"
                                        : "for zero, move from xzr or wzr");
}

static const TableRow *rows_of(const A64Statement *statement) {
  return &a64_table().rows[statement->mnemonic->first_row];
}

static bool report_name(Assembler *as, const A64Statement *statement, unsigned index, Str text) {
  Nearest nearest = {.word = text};
  for (unsigned i = 0; i < statement->mnemonic->row_count; i++) {
    const TableRow *row = &rows_of(statement)[i];
    if (row->operand_count > index &&
        a64_kinds[a64_specs_of(row)[index].kind].type == A64_OPERAND_NAME)
      a64_offer_names_of(a64_specs_of(row)[index].shape, &nearest);
  }
  lex_error(&as->lex, text, "this form of '%.*s' knows no name '%.*s'", STR_ARGS(statement->name),
            STR_ARGS(text));
  if (nearest.best.size > 0 && !str_equal_ignoring_case(nearest.best, text))
    diag_hint(as->diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  return false;
}

// How many of the operands, from the first, have the row's forms, or with `fitting`, also fit.
static unsigned count_matching(const A64Statement *statement, const TableRow *row, bool fitting) {
  const TableOperand *specs = a64_specs_of(row);
  unsigned count = 0;
  while (count < statement->count && count < row->operand_count &&
         a64_has_form(&specs[count], &statement->operands[count]) &&
         (!fitting || a64_pack(&specs[count], &statement->operands[count]) < TRINE_A64_MISFIT))
    count++;
  return count;
}

static bool report_misfit(Assembler *as, const A64Statement *statement, const TableRow *row) {
  unsigned index = count_matching(statement, row, true);
  const TableOperand *spec = &a64_specs_of(row)[index];
  const A64Operand *operand = &statement->operands[index];
  Str text = quoted(a64_operand_text(statement, index));
  if (str_starts_with(text, STR("#")))
    text = (Str){text.data + 1, text.size - 1};
  if (operand->type == A64_OPERAND_NAME && operand->count > 0)
    return report_name(as, statement, index, text);
  uint64_t misfit = a64_pack(spec, operand);
  Text message = {0};
  if (misfit & TRINE_A64_MISFIT_REGISTER)
    text_add_string(&message, register_rule(spec));
  else if (misfit & TRINE_A64_MISFIT_MODIFIER)
    explain_modifier(&message, spec);
  else if (misfit & TRINE_A64_MISFIT_OFFSET)
    explain_offset(&message, spec);
  else if (misfit & TRINE_A64_MISFIT_LANE)
    describe_range(&message, "the lane", spec->kind == A64_KIND_UPPER_LANE,
                   15 >> a64_lane_log2(spec->shape), 1);
  else
    explain_number(&message, spec, operand, text);
  lex_error(&as->lex, text, "%s", message.failed ? "this doesn't fit" : text_string(&message));
  if (!operand->modifier)
    hint_at_constant(as, statement, spec, operand, text);
  text_free(&message);
  return false;
}

// Whether a row would take the operand without its shift or extension.
static bool modifier_is_at_fault(const A64Statement *statement, unsigned index) {
  A64Statement plain = *statement;
  plain.operands[index].modifier = A64_NO_MODIFIER;
  for (unsigned i = 0; i < statement->mnemonic->row_count; i++)
    if (count_matching(&plain, &rows_of(statement)[i], false) > index)
      return plain.operands[index].type != A64_OPERAND_ADDRESS;
  return false;
}

static void hint_at_number(Assembler *as, const A64Operand *number) {
  if (number[-1].type != A64_OPERAND_GENERAL)
    return;
  if (number[-1].reg == A64_ZR)
    diag_hint(as->diags, "the forms that take a number can't take the zero register");
  else if (!number->modifier)
    diag_hint(as->diags, "for a number, load it into a register first");
}

// No row gets past operand `index`, which may be missing.
static bool report_form(Assembler *as, const A64Statement *statement, unsigned index) {
  const A64Operand *given = index < statement->count ? &statement->operands[index] : NULL;
  Choices choices = {0};
  for (unsigned i = 0; i < statement->mnemonic->row_count; i++) {
    const TableRow *row = &rows_of(statement)[i];
    if (row->operand_count > index && count_matching(statement, row, false) == index)
      add_choices(&choices, &a64_specs_of(row)[index], given);
  }
  Str name = quoted(statement->name);
  Str where = given ? a64_operand_text(statement, index) : name;
  Text legal = {0};
  list_choices(&legal, &choices);
  if (choices.count == 0)
    lex_error(&as->lex, where, "this form of '%.*s' has no operand %u", STR_ARGS(name), index + 1);
  else if (!given && !lex_at_end(&as->lex))
    lex_expected_char(&as->lex, ',');
  else if (given && given->modifier && modifier_is_at_fault(statement, index))
    lex_error(&as->lex, where, "operand %u of '%.*s' can't be shifted or extended here", index + 1,
              STR_ARGS(name));
  else
    lex_error(&as->lex, where, "operand %u of '%.*s' %s %s", index + 1, STR_ARGS(name),
              given ? "must be" : "is missing: it can be", text_string(&legal));
  text_free(&legal);
  if (given && given->type == A64_OPERAND_IMMEDIATE && choices.count > 0 && index > 0)
    hint_at_number(as, given);
  else if (given && given->type == A64_OPERAND_IMMEDIATE && statement->count > 1 &&
           given[1].type == A64_OPERAND_ADDRESS)
    diag_hint(as->diags, "memory is read and written only through a register; xzr and wzr hold 0");
  else if (given && given->type == A64_OPERAND_GENERAL && index > 0 &&
           given[-1].type == A64_OPERAND_GENERAL && given[-1].shape != given->shape)
    diag_hint(as->diags, "wN is the low half of xN; sxtw and uxtw widen it, as in sxtw x0, w1");
  return false;
}

bool a64_explain_mismatch(Assembler *as, const A64Statement *statement) {
  const TableRow *best = NULL;
  unsigned furthest = 0;
  for (unsigned i = 0; i < statement->mnemonic->row_count; i++) {
    const TableRow *row = &rows_of(statement)[i];
    unsigned count = count_matching(statement, row, false);
    furthest = count > furthest ? count : furthest;
    if (count == statement->count && count == row->operand_count &&
        (!best || count_matching(statement, row, true) > count_matching(statement, best, true)))
      best = row;
  }
  return best ? report_misfit(as, statement, best) : report_form(as, statement, furthest);
}

// Such as x31, r0 or v0.3s.
static bool looks_like_register(Str text) {
  return text.size >= 2 && strchr("xwrvbhsdq", text.data[0] | 0x20) &&
         char_is(text.data[1], CHAR_DIGIT) && (text.size <= 3 || (text.data[0] | 0x20) == 'v');
}

bool a64_explain_symbol(Assembler *as, const A64Statement *statement, Str text) {
  if (a64_reports_foreign(as, statement->name, statement->starts[0]))
    return false;
  text = quoted(text);
  if (looks_like_register(text)) {
    lex_error(&as->lex, text, "there is no register '%.*s'", STR_ARGS(text));
    return diag_hint(as->diags,
                     "the registers are x0-x30, w0-w30, sp, xzr, wzr, and 0-31 of "
                     "b, h, s, d, q and v, as in d0 or v0.4s");
  }
  lex_error(&as->lex, text, "'%.*s' is neither a register nor a constant", STR_ARGS(text));
  if (statement->count > 1)
    diag_hint(as->diags, "if it is a label, get its address with adr or with ldr x9, =%.*s",
              STR_ARGS(text));
  return false;
}

void a64_warn_if_unpredictable(Assembler *as, const A64Statement *statement, const TableRow *row) {
  const A64Operand *first = &statement->operands[0];
  const A64Operand *address = &statement->operands[statement->count - 1];
  const A64Operand *last = address - 1;
  bool writes_back = address->addressing == A64_PRE_INDEX || address->addressing == A64_POST_INDEX;
  bool loads_pair = row->op == A64_OP_LDP || row->op == A64_OP_LDNP || row->op == A64_OP_LDPSW;
  if (loads_pair && first->reg == last->reg)
    diag_warning(as->diags, as->where, "loading one register twice has no defined result");
  else if (writes_back && first->type == A64_OPERAND_GENERAL &&
           (first->reg == address->reg || last->reg == address->reg))
    diag_warning(as->diags, as->where,
                 "moving the register that is also the updated base has no defined result");
}
