// Reads a statement's operands.
//
// Most say by their first character what they are. For the rest, the mnemonic's last row is the
// guide: it tells whether `s1` is a register or a label, and `1` a whole number or a float.

#include "isa/a64/parser.h"
#include "isa/a64/spelling.h"
#include "isa/a64/system_names.h"

Str a64_operand_text(const A64Statement *statement, unsigned index) {
  Str text = str_trim(str_between(statement->starts[index], statement->starts[index + 1]));
  return str_ends_with(text, STR(",")) ? str_trim((Str){text.data, text.size - 1}) : text;
}

// The index of the name among the words, or -1.
static int find_word(Str name, const A64Word *words, int count) {
  uint64_t key = name_key(name.data, name.size);
  for (int i = 0; i < count; i++)
    if (load_le(words[i], 8) == key)
      return i;
  return -1;
}

// Numbers too large for any instruction become one that is merely too large.
static bool take_small_number(Assembler *as, uint8_t *number) {
  int64_t value;
  if (!lex_plain_number(&as->lex, &value) && !asm_number(as, &value))
    return false;
  *number = (uint8_t)min_u64((uint64_t)value, UINT8_MAX);
  return true;
}

static A64Modifier peek_modifier(const Lexer *lex) {
  int index = find_word(lex_peek_name(lex), a64_modifier_names, COUNT_OF(a64_modifier_names));
  return index < 0 ? A64_NO_MODIFIER : (A64Modifier)index;
}

static bool take_modifier(Assembler *as, A64Modifier modifier, A64Operand *operand) {
  Lexer *lex = &as->lex;
  lex_move(lex, lex->at + (modifier < A64_UXTB ? 3 : 4));
  operand->modifier = modifier;
  operand->has_amount = lex_accept(lex, '#') || !(lex_at_end(lex) || *lex->at == ']');
  if (operand->has_amount)
    return take_small_number(as, &operand->amount);
  return modifier >= A64_UXTB || lex_expected(lex, "the amount to shift by");
}

// Takes an expression with its relocation operator, if it has one.
static bool take_symbolic(Assembler *as, Expr *expression, Str *specifier) {
  Lexer *lex = &as->lex;
  if (!lex_accept(lex, ':'))
    return asm_suffixed_expression(as, expression, specifier);
  *specifier = lex_name(lex);
  if (specifier->size == 0)
    return lex_expected(lex, "a relocation operator such as :lo12:");
  return lex_expect(lex, ':') && asm_expression(as, expression);
}

static bool keep_symbolic(Assembler *as, A64Statement *statement, const A64Operand *operand,
                          Expr expression, Str specifier) {
  if (statement->symbolic)
    return lex_error(&as->lex, statement->name, "only one operand can be relocated");
  statement->symbolic = operand;
  statement->expression = expression;
  statement->specifier = specifier;
  return true;
}

static bool take_expression(Assembler *as, A64Statement *statement, A64Operand *operand) {
  const char *start = as->lex.at;
  Expr expression = {0};
  Str specifier;
  if (!take_symbolic(as, &expression, &specifier))
    return false;
  if (specifier.size > 0)
    return keep_symbolic(as, statement, operand, expression, specifier);
  operand->value = expression.addend;
  return expr_is_number(expression) ||
         a64_explain_symbol(as, statement, lex_since(&as->lex, start));
}

static inline bool take_value(Assembler *as, A64Statement *statement, A64Operand *operand) {
  lex_accept(&as->lex, '#');
  return lex_plain_number(&as->lex, &operand->value) || take_expression(as, statement, operand);
}

// A number is a distance, but for `adrp` only after a `#`: otherwise it is an address.
static bool take_target(Assembler *as, A64Statement *statement, A64Kind kind, A64Operand *target) {
  target->type = A64_OPERAND_TARGET;
  statement->is_literal = lex_accept(&as->lex, '=');
  bool has_hash = lex_accept(&as->lex, '#');
  Expr expression = {0};
  Str specifier;
  if (!take_symbolic(as, &expression, &specifier))
    return false;
  if (!expr_is_number(expression) || specifier.size > 0 || statement->is_literal ||
      (kind == A64_KIND_PAGE_TARGET && !has_hash))
    return keep_symbolic(as, statement, target, expression, specifier);
  target->value = expression.addend;
  return true;
}

static bool take_index(Assembler *as, A64Register index, const char *start, A64Operand *address) {
  Lexer *lex = &as->lex;
  Str text = lex_since(lex, start);
  if (index.type != A64_OPERAND_GENERAL || index.number == A64_SP)
    return lex_error(lex, text, "an index must be a general register other than sp");
  address->addressing = A64_INDEXED;
  address->index = index.number;
  if (lex_accept(lex, ',')) {
    A64Modifier modifier = peek_modifier(lex);
    if (!modifier)
      return lex_expected(lex, "lsl, uxtw, sxtw or sxtx");
    if (!take_modifier(as, modifier, address))
      return false;
  }
  bool wants_w = address->modifier == A64_UXTW || address->modifier == A64_SXTW;
  if (wants_w == (index.shape == A64_SHAPE_W))
    return true;
  return lex_error(lex, lex_since(lex, start),
                   wants_w ? "uxtw and sxtw extend a 32-bit index, such as w%u"
                           : "a 32-bit index must be extended: write w%u, uxtw or sxtw",
                   index.number);
}

static bool take_post_index(Assembler *as, A64Statement *statement, A64Operand *address) {
  const char *start = as->lex.at;
  A64Register step;
  if (!char_is(*start, CHAR_NAME_START) || !a64_take_register(as, &step)) {
    address->addressing = A64_POST_INDEX;
    return take_value(as, statement, address);
  }
  address->addressing = A64_POST_INDEXED;
  address->index = step.number;
  return step.shape == A64_SHAPE_X ||
         lex_error(&as->lex, lex_since(&as->lex, start), "a step must be a 64-bit register");
}

static inline bool take_after_base(Assembler *as, A64Statement *statement, A64Operand *address) {
  const char *at = as->lex.at;
  if (lex_accept(&as->lex, ','))
    return take_post_index(as, statement, address);
  if (!lex_accept(&as->lex, '!'))
    return true;
  address->addressing = A64_PRE_INDEX;
  A64Op op = a64_table().rows[statement->mnemonic->first_row].op;
  return op == A64_OP_LDRAA || op == A64_OP_LDRAB ||
         lex_error(&as->lex, (Str){at, 1}, "updating the base needs an offset, as in [sp, #-16]!");
}

static bool report_bad_base(Assembler *as, const char *start) {
  as->lex.at = start;
  A64Register reg;
  bool is_register = a64_take_register(as, &reg);
  as->lex.at = start;
  lex_expected(&as->lex, "a base register, x0 to x30 or sp");
  if (is_register || !char_is(*start, CHAR_NAME_START))
    return false;
  Str name = lex_peek_name(&as->lex);
  return diag_hint(as->diags, "to reach a label, load its address first: ldr x9, =%.*s",
                   STR_ARGS(name));
}

static inline bool take_address(Assembler *as, A64Statement *statement, A64Operand *address) {
  Lexer *lex = &as->lex;
  lex_move(lex, lex->at + 1);
  const char *start = lex->at;
  A64Register reg;
  if (!a64_take_register(as, &reg) || reg.shape != A64_SHAPE_X || reg.number == A64_ZR)
    return report_bad_base(as, start);
  address->type = A64_OPERAND_ADDRESS;
  address->reg = reg.number;
  if (!lex_accept(lex, ','))
    return lex_expect(lex, ']') && take_after_base(as, statement, address);
  start = lex->at;
  if (char_is(*start, CHAR_NAME_START) && a64_take_register(as, &reg))
    return take_index(as, reg, start, address) && lex_expect(lex, ']');
  if (!take_value(as, statement, address) || !lex_expect(lex, ']'))
    return false;
  if (lex_accept(lex, '!'))
    address->addressing = A64_PRE_INDEX;
  return true;
}

// `v0.4s[1]` means `v0.s[1]`.
static bool take_lane(Assembler *as, A64Operand *operand) {
  if (operand->shape >= A64_GROUP_VECTOR_64)
    operand->shape = A64_GROUP_SCALAR + a64_element_log2(operand->shape);
  return lex_expect(&as->lex, '[') && take_small_number(as, &operand->lane) &&
         lex_expect(&as->lex, ']');
}

static bool take_listed_register(Assembler *as, const A64Statement *statement, A64Register *reg) {
  const char *start = as->lex.at;
  if (a64_take_register(as, reg) &&
      (reg->type == A64_OPERAND_LANE || !reg->shape || a64_is_vector(reg->shape)))
    return true;
  as->lex.at = start;
  return !a64_reports_foreign(as, statement->name, start) &&
         lex_expected(&as->lex, "a vector register such as v0.4s");
}

static bool take_list(Assembler *as, const A64Statement *statement, A64Operand *list) {
  Lexer *lex = &as->lex;
  const char *start = lex->at;
  A64Register first;
  if (!lex_expect(lex, '{') || !take_listed_register(as, statement, &first))
    return false;
  *list = (A64Operand){.type = A64_OPERAND_LIST, .shape = first.shape, .reg = first.number};
  for (list->count = 1; *lex->at == ',' || *lex->at == '-';) {
    bool is_range = *lex->at == '-';
    A64Register next;
    lex_move(lex, lex->at + 1);
    if (!take_listed_register(as, statement, &next))
      return false;
    unsigned count = (unsigned)(next.number - first.number) % 32 + 1;
    if (next.shape != first.shape || count > 4 ||
        (is_range ? count < list->count : count != list->count + 1U))
      return lex_error(lex, lex_since(lex, start),
                       "a list has up to four consecutive registers, all of one arrangement");
    list->count = (uint8_t)count;
  }
  if (!lex_expect(lex, '}'))
    return false;
  if (*lex->at != '[' && first.type != A64_OPERAND_LANE)
    return true;
  list->type = A64_OPERAND_LANE_LIST;
  return take_lane(as, list);
}

static bool take_condition(Assembler *as, A64Operand *operand) {
  static const A64Word synonyms[] = {"hs", "lo"};
  Str name = lex_peek_name(&as->lex);
  int synonym = find_word(name, synonyms, COUNT_OF(synonyms));
  operand->type = A64_OPERAND_CONDITION;
  operand->value = synonym >= 0 ? TRINE_A64_HS + synonym : find_word(name, a64_condition_names, 16);
  if (operand->value < 0)
    return lex_expected(&as->lex, "a condition such as eq, ne, lt, ge, lo or hs");
  lex_take(&as->lex, name);
  return true;
}

// Which set the name is from depends on the row, so packing looks it up.
static bool take_name(Assembler *as, const TableOperand *guide, A64Operand *operand) {
  operand->type = A64_OPERAND_NAME;
  Str name = lex_name(&as->lex);
  if (name.size > 0) {
    operand->value = (int64_t)(uintptr_t)name.data;
    operand->count = (uint8_t)min_u64(name.size, UINT8_MAX);
    return true;
  }
  if (!a64_names_allow_numbers(guide->shape))
    return lex_expected(&as->lex, "a name");
  lex_accept(&as->lex, '#');
  return asm_number(as, &operand->value);
}

// In hexadecimal, it is the bits of a double, or for a narrower shape, of a float.
static bool take_float(Assembler *as, A64Shape shape, A64Operand *operand) {
  Lexer *lex = &as->lex;
  double value;
  operand->type = A64_OPERAND_FLOAT;
  lex_accept(lex, '#');
  if (lex->at[0] == '0' && (lex->at[1] | 0x20) == 'x') {
    float single;
    if (!asm_number(as, &operand->value))
      return false;
    if (a64_element_bytes(shape) == 8 || !fits_unsigned((uint64_t)operand->value, 32))
      return true;
    memcpy(&single, &operand->value, sizeof single);
    value = single;
  } else if (!lex_float(lex, false, &value)) {
    return false;
  }
  memcpy(&operand->value, &value, sizeof value);
  return true;
}

static inline bool keep_register(Assembler *as, A64Register reg, A64Operand *operand) {
  operand->type = reg.type;
  operand->shape = reg.shape;
  operand->reg = reg.number;
  if (LIKELY(reg.type == A64_OPERAND_GENERAL))
    return true;
  bool is_scalar = reg.type == A64_OPERAND_SIMD && reg.shape && !a64_is_vector(reg.shape);
  if (is_scalar || (*as->lex.at != '[' && reg.type != A64_OPERAND_LANE))
    return true;
  operand->type = A64_OPERAND_LANE;
  return take_lane(as, operand);
}

// A shift or an extension goes to the operand before it, and adds none.
static inline bool take_operand(Assembler *as, A64Statement *statement, const TableOperand *guide) {
  Lexer *lex = &as->lex;
  A64Operand *operand = &statement->operands[statement->count];
  A64OperandType expected = a64_kinds[guide->kind].type;
  *operand = (A64Operand){0};
  statement->starts[statement->count++] = lex->at;
  if (*lex->at == '[')
    return take_address(as, statement, operand);
  if (expected >= A64_OPERAND_TARGET) {
    return expected == A64_OPERAND_TARGET      ? take_target(as, statement, guide->kind, operand)
           : expected == A64_OPERAND_CONDITION ? take_condition(as, operand)
                                               : take_name(as, guide, operand);
  }
  if (char_is(*lex->at, CHAR_NAME_START)) {
    A64Register reg;
    if (a64_take_register(as, &reg))
      return keep_register(as, reg, operand);
    A64Modifier modifier = statement->count > 1 ? peek_modifier(lex) : A64_NO_MODIFIER;
    if (modifier && !operand[-1].modifier && operand[-1].type != A64_OPERAND_ADDRESS) {
      statement->count--;
      return take_modifier(as, modifier, operand - 1);
    }
  } else if (*lex->at == '{') {
    return take_list(as, statement, operand);
  } else if (UNLIKELY(*lex->at == '=')) {
    return take_target(as, statement, A64_KIND_TARGET, operand);
  }
  if (expected == A64_OPERAND_FLOAT)
    return take_float(as, statement->operands[0].shape, operand);
  operand->type = A64_OPERAND_IMMEDIATE;
  return take_value(as, statement, operand);
}

bool a64_parse_operands(Assembler *as, A64Statement *statement) {
  static const TableOperand no_guide = {.kind = A64_KIND_GENERAL};
  Lexer *lex = &as->lex;
  const TableMnemonic *mnemonic = statement->mnemonic;
  const TableRow *guide = &a64_table().rows[mnemonic->first_row + mnemonic->row_count - 1];
  const TableOperand *specs = a64_specs_of(guide);
  for (bool has_more = !lex_at_end(lex); has_more; has_more = lex_accept(lex, ',')) {
    unsigned index = statement->count;
    if (UNLIKELY(index == A64_MAX_OPERANDS))
      return lex_error(lex, lex_rest(lex), "no instruction has so many operands");
    if (!take_operand(as, statement, index < guide->operand_count ? &specs[index] : &no_guide))
      return false;
  }
  statement->starts[statement->count] = lex->at;
  return true;
}
