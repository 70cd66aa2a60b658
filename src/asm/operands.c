// Expressions as GNU as has them: its operators, and what numbers and names stand for.

#include <inttypes.h>

#include "asm/pass.h"

enum { MAX_LAZY_DEPTH = 64, LAZY_USE_COST = 64 };

static bool take_expression(Pass *pass, Expr *value);

static bool read_lazy_text(Pass *pass, const Symbol *symbol, Expr *value) {
  if (pass->symbols.lazy_depth == MAX_LAZY_DEPTH)
    return diag_error(pass->as.diags, pass->as.where,
                      "'%.*s' depends on itself, or on a chain of more than %d others",
                      STR_ARGS(symbol->name), MAX_LAZY_DEPTH);
  if (!inputs_charge(pass, symbol->where.size + LAZY_USE_COST))
    return false;
  Lexer outer = pass->as.lex;
  pass->as.lex = pass->symbols.lazy_texts.items[symbol_meaning_index(symbol)];
  pass->symbols.lazy_depth++;
  bool ok = take_expression(pass, value);
  pass->symbols.lazy_depth--;
  pass->as.lex = outer;
  return ok;
}

// An undefined symbol keeps the span of its first use.
static bool use_symbol(Pass *pass, SymbolId id, const char *start, Expr *value) {
  Symbol *symbol = pass_symbol(pass, id);
  if (symbol->section == SECTION_UNDEFINED) {
    if (UNLIKELY(symbol->user & SYMBOL_LAZY))
      return read_lazy_text(pass, symbol, value);
    if (UNLIKELY(symbol->user & SYMBOL_FORMULA))
      formulas_try(pass, id);
    else if (symbol->where.start == 0) {
      symbol->where = pass_span_since(pass, start);
      pass->inputs.lasting_count++;
    }
  }
  *value = symbol->section == SECTION_ABSOLUTE ? (Expr){.addend = (int64_t)symbol->value}
                                               : (Expr){.symbol = id};
  return true;
}

static void take_suffix(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  if (pass->suffix && pass->suffix->size == 0 && char_is(lex->at[1], CHAR_NAME_START) &&
      lex_accept(lex, '@'))
    *pass->suffix = lex_name(lex);
}

static bool take_number_or_label(Pass *pass, Expr *value) {
  enum { SURELY_FITTING_DIGITS = 18 };
  Lexer *lex = &pass->as.lex;
  const char *start = lex->at;
  const char *end = start;
  uint64_t decimal = 0;
  for (; char_is(*end, CHAR_DIGIT); end++)
    decimal = decimal * 10 + (uint64_t)(*end - '0');
  if (!char_is(*end, CHAR_NAME) && end - start <= (*start == '0' ? 1 : SURELY_FITTING_DIGITS)) {
    value->addend = (int64_t)decimal;
    lex_move(lex, end);
    return true;
  }
  if ((*end != 'b' && *end != 'f' && *end != '$') || char_is(end[1], CHAR_NAME))
    return lex_integer(lex, (uint64_t *)&value->addend, NULL);
  SymbolId symbol;
  lex_move(lex, end + 1);
  return numbered_find(pass, str_between(start, end + 1), &symbol) &&
         use_symbol(pass, symbol, start, value);
}

static bool take_operand(void *user, Lexer *lex, Expr *value) {
  Pass *pass = user;
  const char *start = lex->at;
  *value = (Expr){0};
  if (char_is(*start, CHAR_DIGIT))
    return take_number_or_label(pass, value);
  if (*start == '\'')
    return lex_character(lex, (uint64_t *)&value->addend);
  if (!char_is(*start, CHAR_NAME_START) && *start != '"' && *start != '(')
    return lex_expected(lex, "a number or a symbol");
  if (*start == '.' && !char_is(start[1], CHAR_NAME)) {
    lex_move(lex, start + 1);
    *value = sections_location(pass);
    return true;
  }
  SymbolId symbol;
  if (!asm_symbol(&pass->as, &symbol) || !use_symbol(pass, symbol, start, value))
    return false;
  if (UNLIKELY(*lex->at == '@'))
    take_suffix(pass);
  return true;
}

static bool combine(void *user, Operator operation, Expr *left, Expr right, Str where) {
  Pass *pass = user;
  return formulas_combine(pass, operation, left, right, lex_span(&pass->as.lex, where));
}

// Unlike C's, the bit operators bind tighter than + and -, and the shifts as tightly as *.
static const ExprRules gnu_rules = {
    .precedence = {[OPERATOR_MULTIPLY] = 6,
                   [OPERATOR_DIVIDE] = 6,
                   [OPERATOR_REMAINDER] = 6,
                   [OPERATOR_SHIFT_LEFT] = 6,
                   [OPERATOR_SHIFT_RIGHT] = 6,
                   [OPERATOR_AND] = 5,
                   [OPERATOR_OR] = 5,
                   [OPERATOR_XOR] = 5,
                   [OPERATOR_OR_NOT] = 5,
                   [OPERATOR_ADD] = 4,
                   [OPERATOR_SUBTRACT] = 4,
                   [OPERATOR_EQUAL] = 3,
                   [OPERATOR_NOT_EQUAL] = 3,
                   [OPERATOR_LESS] = 3,
                   [OPERATOR_LESS_OR_EQUAL] = 3,
                   [OPERATOR_GREATER] = 3,
                   [OPERATOR_GREATER_OR_EQUAL] = 3,
                   [OPERATOR_BOTH] = 2,
                   [OPERATOR_EITHER] = 1},
    .operand = take_operand,
    .combine = combine,
};

static bool take_expression(Pass *pass, Expr *value) {
  return expr_parse(&gnu_rules, pass, &pass->as.lex, value);
}

static __attribute__((noinline)) bool take_general_expression(Pass *pass, Expr *value) {
  const char *start = pass->as.lex.at;
  if (!take_expression(pass, value))
    return false;
  if (pass->forward.is_in_instruction && !expr_is_number(*value))
    forward_note_operand(pass, start, value);
  return true;
}

bool asm_expression(Assembler *as, Expr *value) {
  *value = (Expr){0};
  return lex_plain_number(&as->lex, &value->addend) || take_general_expression(pass_of(as), value);
}

bool asm_suffixed_expression(Assembler *as, Expr *value, Str *suffix) {
  Pass *pass = pass_of(as);
  *suffix = (Str){as->lex.at, 0};
  pass->suffix = suffix;
  bool ok = asm_expression(as, value);
  if (ok && UNLIKELY(*as->lex.at == '@'))
    take_suffix(pass);
  pass->suffix = NULL;
  return ok;
}

bool asm_number(Assembler *as, int64_t *value) {
  if (lex_plain_number(&as->lex, value))
    return true;
  Pass *pass = pass_of(as);
  const char *start = as->lex.at;
  Expr expr;
  pass->needs_number = !pass->forward.is_in_instruction;
  bool ok = take_general_expression(pass, &expr);
  if (ok && !expr_is_number(expr))
    expr = formulas_reduce(pass, expr);
  pass->needs_number = false;
  if (!ok)
    return false;
  *value = expr.addend;
  if (expr_is_number(expr))
    return true;
  diag_error(as->diags, pass_span_since(pass, start), "this must be a number that is known here");
  return formulas_explain(pass, expr);
}

bool pass_number_in(Pass *pass, const char *what, int64_t least, int64_t most, int64_t *value) {
  const char *start = pass->as.lex.at;
  return asm_number(&pass->as, value) &&
         ((*value >= least && *value <= most) ||
          diag_error(pass->as.diags, pass_span_since(pass, start),
                     "%s must be in %" PRId64 "..%" PRId64 ", not %" PRId64, what, least, most,
                     *value));
}

bool asm_string(Assembler *as, Str *bytes) {
  Bytes *string = &pass_of(as)->string;
  string->count = 0;
  bool ok = lex_string(&as->lex, string);
  *bytes = (Str){(const char *)string->items, string->count};
  return ok;
}
