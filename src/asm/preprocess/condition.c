// Evaluates `#if`, by C's rules: values are signed or unsigned, truth is 1, and an operand that
// doesn't count may divide by zero.
#include "asm/expression.h"
#include "asm/literals.h"
#include "asm/preprocess/state.h"

typedef struct {
  int64_t bits;
  bool is_unsigned;
} Value;

typedef struct {
  Preprocessor *pp;
  PpSlice rest;
  unsigned depth;
  bool is_idle;  // The value being read doesn't count.
} Evaluation;

typedef struct {
  char text[3];
  uint8_t precedence;
  uint8_t operation;  // Operator
} Binary;

static const Binary binaries[] = {
    {"||", 1, OPERATOR_EITHER},
    {"&&", 2, OPERATOR_BOTH},
    {"|", 3, OPERATOR_OR},
    {"^", 4, OPERATOR_XOR},
    {"&", 5, OPERATOR_AND},
    {"==", 6, OPERATOR_EQUAL},
    {"!=", 6, OPERATOR_NOT_EQUAL},
    {"<", 7, OPERATOR_LESS},
    {"<=", 7, OPERATOR_LESS_OR_EQUAL},
    {">", 7, OPERATOR_GREATER},
    {">=", 7, OPERATOR_GREATER_OR_EQUAL},
    {"<<", 8, OPERATOR_SHIFT_LEFT},
    {">>", 8, OPERATOR_SHIFT_RIGHT},
    {"+", 9, OPERATOR_ADD},
    {"-", 9, OPERATOR_SUBTRACT},
    {"*", 10, OPERATOR_MULTIPLY},
    {"/", 10, OPERATOR_DIVIDE},
    {"%", 10, OPERATOR_REMAINDER},
};

static bool accept(Evaluation *e, const char *text) {
  bool is_there = pp_slice_has(e->rest, 0, text);
  e->rest = pp_rest(e->rest, is_there);
  return is_there;
}

static bool expected(Evaluation *e, const char *what) {
  if (e->rest.count == 0)
    pp_error(e->pp, "expected %s, but the condition ends here", what);
  else
    pp_error(e->pp, "expected %s in this condition, found '%.*s'", what,
             STR_ARGS(e->rest.items[0].text));
  return diag_hint(e->pp->diags, "if this is a comment, start it with // instead");
}

static bool read_literal(Evaluation *e, Value *value) {
  const PpToken *token = &e->rest.items[0];
  Diags silence = {.least_kept = DIAG_ERROR + 1};
  Lexer lex = {token->text.data, &(Source){.text = token->text}, &silence, 0};
  uint64_t bits = 0;
  bool is_number = token->kind == PP_NUMBER;
  if (is_number ? !lex_integer(&lex, &bits, NULL)
                : token->kind != PP_QUOTED || *lex.at != '\'' || !lex_character(&lex, &bits))
    return expected(e, "an integer");
  bool has_suffix = is_number && (memchr(token->text.data, 'u', token->text.size) ||
                                  memchr(token->text.data, 'U', token->text.size));
  *value = (Value){(int64_t)bits, has_suffix || bits > INT64_MAX};
  e->rest = pp_rest(e->rest, 1);
  return true;
}

static bool read_defined(Evaluation *e, Value *value) {
  bool is_enclosed = accept(e, "(");
  if (e->rest.count == 0 || e->rest.items[0].kind != PP_NAME)
    return expected(e, "a name");
  *value = (Value){pp_find_macro(e->pp, e->rest.items[0].text) != NULL, false};
  e->rest = pp_rest(e->rest, 1);
  return !is_enclosed || accept(e, ")") || expected(e, "')'");
}

static bool read_has_include(Evaluation *e, Value *value) {
  if (!accept(e, "("))
    return expected(e, "'('");
  PpSlice name = {e->rest.items, 0};
  for (; !accept(e, ")"); name.count++) {
    if (e->rest.count == 0)
      return expected(e, "')'");
    e->rest = pp_rest(e->rest, 1);
  }
  *value = (Value){pp_can_include(e->pp, name), false};
  return true;
}

static bool read_choice(Evaluation *e, Value *value);
static bool read_unary(Evaluation *e, Value *value);

static bool read_operand(Evaluation *e, Value *value) {
  if (accept(e, "("))
    return read_choice(e, value) && (accept(e, ")") || expected(e, "')'"));
  if (accept(e, "defined"))
    return read_defined(e, value);
  if (accept(e, "__has_include"))
    return read_has_include(e, value);
  if (e->rest.count == 0)
    return expected(e, "a value");
  char sign = e->rest.items[0].text.data[0];
  if (accept(e, "+") || accept(e, "-") || accept(e, "~") || accept(e, "!")) {
    if (!read_unary(e, value))
      return false;
    if (sign == '!')
      *value = (Value){!value->bits, false};
    else if (sign != '+')
      value->bits = (int64_t)(~(uint64_t)value->bits + (sign == '-'));
    return true;
  }
  if (e->rest.items[0].kind != PP_NAME)
    return read_literal(e, value);
  *value = (Value){0, false};  // A name that is no macro.
  e->rest = pp_rest(e->rest, 1);
  return true;
}

static bool read_nested(Evaluation *e, bool (*read)(Evaluation *, Value *), Value *value) {
  if (e->depth > PP_MAX_NESTING)
    return pp_error(e->pp, "this condition is nested more than %d deep", PP_MAX_NESTING);
  e->depth++;
  bool ok = read(e, value);
  e->depth--;
  return ok;
}

static bool read_unary(Evaluation *e, Value *value) {
  return read_nested(e, read_operand, value);
}

static bool apply(Evaluation *e, Operator operation, Value *left, Value right) {
  bool is_shift = operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT;
  bool is_division = operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER;
  bool is_comparison = operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_OR_EQUAL;
  left->is_unsigned |= right.is_unsigned && !is_shift;
  uint64_t a = (uint64_t)left->bits;
  uint64_t b = (uint64_t)right.bits;
  if (is_division && b == 0)
    return e->is_idle || pp_error(e->pp, "division by zero in this condition");
  // Flipping the sign bits makes a signed comparison give the unsigned answer.
  int64_t flip = is_comparison && left->is_unsigned ? INT64_MIN : 0;
  if (is_division && left->is_unsigned)
    left->bits = (int64_t)(operation == OPERATOR_DIVIDE ? a / b : a % b);
  else if (operation == OPERATOR_SHIFT_RIGHT && !left->is_unsigned)
    left->bits >>= min_u64(b, 63);
  else
    expr_calculate(operation, left->bits ^ flip, right.bits ^ flip, &left->bits);
  if (is_comparison || operation == OPERATOR_BOTH || operation == OPERATOR_EITHER)
    *left = (Value){left->bits != 0, false};
  return true;
}

static const Binary *accept_binary(Evaluation *e, unsigned least_precedence) {
  for (size_t i = 0; i < COUNT_OF(binaries); i++)
    if (binaries[i].precedence >= least_precedence && accept(e, binaries[i].text))
      return &binaries[i];
  return NULL;
}

static bool read_binary(Evaluation *e, unsigned least_precedence, Value *value) {
  bool was_idle = e->is_idle;
  bool ok = read_unary(e, value);
  for (const Binary *binary; ok && (binary = accept_binary(e, least_precedence));) {
    Value right = {0};
    e->is_idle |= binary->operation == (value->bits ? OPERATOR_EITHER : OPERATOR_BOTH);
    ok = read_binary(e, binary->precedence + 1U, &right);
    e->is_idle = was_idle;
    ok = ok && apply(e, binary->operation, value, right);
  }
  return ok;
}

static bool read_choice(Evaluation *e, Value *value) {
  if (!read_binary(e, 1, value))
    return false;
  if (!accept(e, "?"))
    return true;
  bool was_idle = e->is_idle;
  Value yes = {0};
  Value no = {0};
  e->is_idle = was_idle || !value->bits;
  bool ok = read_nested(e, read_choice, &yes) && (accept(e, ":") || expected(e, "':'"));
  e->is_idle = was_idle || value->bits;
  ok = ok && read_nested(e, read_choice, &no);
  e->is_idle = was_idle;
  *value = (Value){value->bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
  return ok;
}

bool pp_condition_holds(Preprocessor *pp, PpSlice tokens) {
  PpTokens expanded = {0};
  Value value = {0};
  bool ok = pp_expand(pp, tokens, EXPAND_CONDITION, &expanded);
  Evaluation e = {.pp = pp, .rest = pp_view(&expanded)};
  ok = ok && read_choice(&e, &value) && (e.rest.count == 0 || expected(&e, "an operator"));
  VEC_FREE(&expanded);
  return ok && value.bits != 0;
}
