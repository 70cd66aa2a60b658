// UCPU's names, literals and expressions. Its numbers and escapes differ from GNU's: `010` is ten,
// and `\x` takes exactly two digits.
#include "asm/expression.h"
#include "asm/literals.h"
#include "isa/ucpu/assembler.h"

enum { MAX_SUGGESTION_SEARCH = 20000 };

typedef struct {
  UcpuAssembler *as;
  UcpuContext context;
} Scope;

static bool is_ascii(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] & 0x80)
      return false;
  return true;
}

bool ucpu_is_name(Str text) {
  return text.size > 0 && char_is(text.data[0], CHAR_NAME_START) &&
         skip_chars(text.data, CHAR_NAME) == end_of(text) && is_ascii(text);
}

static const char *skip_sign(const char *at) {
  return at + (*at == '-' || *at == '+');
}

bool ucpu_is_float(Str text) {
  const char *whole = skip_sign(without_prefix(text, '#').data);
  const char *point = skip_chars(whole, CHAR_DIGIT);
  if (point == whole || *point != '.' || !char_is(point[1], CHAR_DIGIT))
    return false;
  const char *end = skip_chars(point + 1, CHAR_DIGIT);
  if ((*end | 0x20) == 'e' && char_is(*skip_sign(end + 1), CHAR_DIGIT))
    end = skip_chars(skip_sign(end + 1), CHAR_DIGIT);
  return end == end_of(text);
}

// A cursor whose errors are kept as the reason.
static Lexer open_text(UcpuAssembler *as, Str text) {
  as->reasons.kept.count = 0;
  as->reasons.error_count = 0;
  return (Lexer){text.data, as->source, &as->reasons, LEX_SEMICOLON_COMMENTS};
}

static bool take_integer(Lexer *lex, uint64_t *value) {
  Str token = lex_peek_token(lex);
  const char *at = token.data;
  char letter = at[0] == '0' ? (char)(at[1] | 0x20) : '\0';
  unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
  bool has_digits = false;
  *value = 0;
  for (at += base == 10 ? 0 : 2; *at == '_' || digit_value(*at) < base; at++) {
    has_digits |= *at != '_';
    if (*at != '_' && (__builtin_mul_overflow(*value, base, value) ||
                       __builtin_add_overflow(*value, digit_value(*at), value)))
      return lex_error(lex, token, "the number doesn't fit in 64 bits");
  }
  if (*at == '.')
    return lex_error(lex, token, "a float stands alone, with digits on both sides of its point");
  if (!has_digits || at + strspn(at, "uUlLfF") != end_of(token))
    return lex_error(lex, token, "'%.*s' is not a number", STR_ARGS(token));
  lex_take(lex, token);
  return true;
}

// One byte of a string or character, which may be written as an escape.
static bool take_byte(Lexer *lex, uint8_t *byte) {
  static const char letters[] = "ntr0\\'\"";
  static const char meanings[] = "\n\t\r\0\\'\"";
  const char *at = lex->at;
  if (*at != '\\') {
    *byte = (uint8_t)*lex->at++;
    return true;
  }
  const char *letter = memchr(letters, at[1], sizeof letters - 1);
  if (!letter && (at[1] != 'x' || digit_value(at[2]) >= 16 || digit_value(at[3]) >= 16))
    return lex_error(lex, (Str){at, 1}, "the escapes are \\n \\t \\r \\0 \\\\ \\' \\\" and \\xHH");
  *byte = letter ? (uint8_t)meanings[letter - letters]
                 : (uint8_t)(digit_value(at[2]) * 16 + digit_value(at[3]));
  lex->at += letter ? 2 : 4;
  return true;
}

// A character beyond ASCII gives its code point.
static bool take_character(Lexer *lex, uint64_t *value) {
  const char *start = lex->at++;
  uint8_t byte = 0;
  if (*lex->at != '\n' && !take_byte(lex, &byte))
    return false;
  *value = byte;
  unsigned more = 0;
  for (; byte >= 0xc0 && more < 3 && (*lex->at & 0xc0) == 0x80; more++)
    *value = *value << 6 | (*lex->at++ & 0x3f);
  if (more > 0)
    *value &= low_mask(5 * more + 6);
  return lex_accept(lex, '\'') ||
         lex_error(lex, (Str){start, 1}, "single quotes hold one character");
}

bool ucpu_decode_string(UcpuAssembler *as, Str text) {
  Lexer lex = open_text(as, text);
  as->string.count = 0;
  if (*lex.at != '"')
    return lex_expected(&lex, "a string in double quotes");
  if (!VEC_RESERVE(&as->string, text.size))
    return diag_out_of_memory(as->diags);
  for (lex.at++; lex.at < end_of(text) && *lex.at != '"';)
    if (!take_byte(&lex, &as->string.items[as->string.count++]))
      return false;
  if (lex.at >= end_of(text))
    return lex_error(&lex, text, "the string is never closed");
  return lex.at + 1 == end_of(text) || lex_error(&lex, text, "a comma must follow the string");
}

static const UcpuDefinition *look_up(const UcpuSymbol *symbol, UcpuContext context) {
  const UcpuDefinition *seen = context == IN_CONSTANT ? symbol->so_far : symbol->last;
  const UcpuDefinition *in_order[] = {
      &seen[context == IN_TARGET ? TABLE_TEXT : TABLE_DATA],
      &seen[context == IN_TARGET ? TABLE_DATA : TABLE_TEXT],
      &(context == IN_DATA ? symbol->so_far : seen)[TABLE_CONSTANT],
      &seen[TABLE_CONSTANT],
  };
  for (size_t i = 0; i < COUNT_OF(in_order); i++)
    if (in_order[i]->where.start)
      return in_order[i];
  return NULL;
}

static bool explain_undefined(const Scope *scope, const Lexer *lex, Str name) {
  const UcpuAssembler *as = scope->as;
  UcpuOperand lookalike;
  if (!as->program)
    return false;
  bool is_register = ucpu_parse_register(name, &lookalike);
  if (is_register && (char_is(*lex->at, CHAR_NAME) || *lex->at == '#' || *lex->at == '['))
    return lex_error(lex, name, "put a comma after %.*s", STR_ARGS(name));
  if (is_register)
    return lex_error(lex, name, "an expression can't use %.*s; an offset is written [x1, 8]",
                     STR_ARGS(name));
  if (names_find(&as->names, name) != NO_NAME)
    return lex_error(lex, name, "a constant may use only what is defined above it");
  if (strchr("xXwWrRvV", name.data[0]) && char_is(name.data[1], CHAR_DIGIT))
    return lex_error(lex, name, "the registers are x0-x31 and v0-v31, with lanes v0.0-v0.3");
  if (!is_ascii(name))
    return lex_error(lex, name, "'%.*s' has a character beyond ASCII", STR_ARGS(name));
  Nearest nearest = {.word = name};
  for (size_t i = 0; i < min_u64(as->names.texts.count, MAX_SUGGESTION_SEARCH); i++)
    nearest_offer(&nearest, as->names.texts.items[i]);
  if (nearest.best.size)
    return lex_error(lex, name, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  return lex_error(lex, name, "no label or constant is named '%.*s'", STR_ARGS(name));
}

static bool take_operand(void *user, Lexer *lex, Expr *value) {
  const Scope *scope = user;
  if (*lex->at == '\'' || char_is(*lex->at, CHAR_DIGIT)) {
    uint64_t number = 0;
    bool ok = *lex->at == '\'' ? take_character(lex, &number) : take_integer(lex, &number);
    *value = (Expr){.addend = (int64_t)number};
    return ok;
  }
  Str name = lex_name(lex);
  if (name.size == 0)
    return lex_expected(lex, "a number or a symbol");
  NameId id = names_find(&scope->as->names, name);
  const UcpuDefinition *definition =
      id == NO_NAME ? NULL : look_up(&scope->as->symbols.items[id], scope->context);
  if (!definition)
    return explain_undefined(scope, lex, name);
  *value = (Expr){.addend = definition->value};
  return true;
}

bool ucpu_evaluate(UcpuAssembler *as, Str text, UcpuContext context, int64_t *value) {
  static const ExprRules rules = {
      .precedence = {[OPERATOR_ADD] = 1,
                     [OPERATOR_SUBTRACT] = 1,
                     [OPERATOR_MULTIPLY] = 2,
                     [OPERATOR_DIVIDE] = 2,
                     [OPERATOR_REMAINDER] = 2},
      .operand = take_operand,
  };
  Lexer lex = open_text(as, without_prefix(text, '#'));
  Expr result;
  if (!expr_parse(&rules, &(Scope){as, context}, &lex, &result))
    return false;
  *value = result.addend;
  if (lex.at >= end_of(text))
    return true;
  if (*lex.at && strchr("&|^<>", *lex.at))
    return lex_error(&lex, text, "the operators are + - * / %%; there are none for bits or shifts");
  return lex_expected(&lex, "an operator or a comma");
}

bool ucpu_float_bits(UcpuAssembler *as, Str text, bool is_single, int64_t *bits) {
  Lexer lex = open_text(as, without_prefix(text, '#'));
  IrValue value = {0};
  if (!lex_float(&lex, is_single, &value.f64[0]))
    return false;
  if (is_single)
    value = (IrValue){.f32 = {(float)value.f64[0], 0}};
  *bits = (int64_t)value.u64[0];
  return true;
}

bool ucpu_hint_reason(UcpuAssembler *as) {
  if (as->reasons.kept.count > 0)
    diag_hint(as->diags, "%s", as->reasons.kept.items[0].text);
  as->reasons.kept.count = 0;
  return false;
}

bool ucpu_refuse(UcpuAssembler *as, const char *what, Str text) {
  diag_error(as->diags, span_of(as, text), "%s: %.*s", what, STR_ARGS(text));
  return ucpu_hint_reason(as);
}
