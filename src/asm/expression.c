// The expression parser: precedence climbing that folds numbers as it goes.

#include "asm/expression.h"

typedef struct {
  const ExprRules *rules;
  void *user;
  Lexer *lex;
  unsigned depth;
} Parser;

typedef struct {
  Operator operation;
  unsigned size;
} Spelling;

static bool divide(Operator operation, int64_t left, int64_t right, uint64_t *result) {
  if (right == 0)
    return false;
  if (right == -1)  // The most negative number would overflow.
    *result = operation == OPERATOR_DIVIDE ? 0 - (uint64_t)left : 0;
  else
    *result = (uint64_t)(operation == OPERATOR_DIVIDE ? left / right : left % right);
  return true;
}

static bool compare(Operator operation, int64_t left, int64_t right) {
  switch (operation) {
    case OPERATOR_EQUAL:
      return left == right;
    case OPERATOR_NOT_EQUAL:
      return left != right;
    case OPERATOR_LESS:
      return left < right;
    case OPERATOR_LESS_OR_EQUAL:
      return left <= right;
    case OPERATOR_GREATER:
      return left > right;
    default:
      return left >= right;
  }
}

bool expr_calculate(Operator operation, int64_t left, int64_t right, int64_t *result) {
  uint64_t a = (uint64_t)left;
  uint64_t b = (uint64_t)right;
  switch (operation) {
    // clang-format off
    case OPERATOR_ADD:         a += b; break;
    case OPERATOR_SUBTRACT:    a -= b; break;
    case OPERATOR_MULTIPLY:    a *= b; break;
    case OPERATOR_SHIFT_LEFT:  a = b < 64 ? a << b : 0; break;
    case OPERATOR_SHIFT_RIGHT: a = b < 64 ? a >> b : 0; break;
    case OPERATOR_AND:         a &= b; break;
    case OPERATOR_OR:          a |= b; break;
    case OPERATOR_XOR:         a ^= b; break;
    case OPERATOR_OR_NOT:      a |= ~b; break;
    case OPERATOR_BOTH:        a = a && b; break;
    case OPERATOR_EITHER:      a = a || b; break;
    // clang-format on
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER:
      if (!divide(operation, left, right, &a))
        return false;
      break;
    default:
      a = compare(operation, left, right) ? UINT64_MAX : 0;
  }
  *result = (int64_t)a;
  return true;
}

static Spelling spelling_at(const char *at) {
  switch (at[0]) {
    // clang-format off
    case '+': return (Spelling){OPERATOR_ADD, 1};
    case '-': return (Spelling){OPERATOR_SUBTRACT, 1};
    case '*': return (Spelling){OPERATOR_MULTIPLY, 1};
    case '/': return (Spelling){OPERATOR_DIVIDE, 1};
    case '%': return (Spelling){OPERATOR_REMAINDER, 1};
    case '^': return (Spelling){OPERATOR_XOR, 1};
    case '&': return at[1] == '&' ? (Spelling){OPERATOR_BOTH, 2} : (Spelling){OPERATOR_AND, 1};
    case '|': return at[1] == '|' ? (Spelling){OPERATOR_EITHER, 2} : (Spelling){OPERATOR_OR, 1};
    case '=': return (Spelling){at[1] == '=' ? OPERATOR_EQUAL : OPERATOR_NONE, 2};
    case '!': return at[1] == '=' ? (Spelling){OPERATOR_NOT_EQUAL, 2}
                   : at[1] == '!' ? (Spelling){OPERATOR_XOR, 2}
                                  : (Spelling){OPERATOR_OR_NOT, 1};
    case '<': return at[1] == '<' ? (Spelling){OPERATOR_SHIFT_LEFT, 2}
                   : at[1] == '=' ? (Spelling){OPERATOR_LESS_OR_EQUAL, 2}
                   : at[1] == '>' ? (Spelling){OPERATOR_NOT_EQUAL, 2}
                                  : (Spelling){OPERATOR_LESS, 1};
    case '>': return at[1] == '>' ? (Spelling){OPERATOR_SHIFT_RIGHT, 2}
                   : at[1] == '=' ? (Spelling){OPERATOR_GREATER_OR_EQUAL, 2}
                                  : (Spelling){OPERATOR_GREATER, 1};
    default:  return (Spelling){OPERATOR_NONE, 0};
      // clang-format on
  }
}

// Where blanks separate operands, `1 -2` is two of them and `1 - 2` is one.
static bool starts_next_operand(const Lexer *lex) {
  return (lex->syntax & LEX_OPTIONAL_COMMAS) && (*lex->at == '-' || *lex->at == '%') &&
         char_is(lex->at[-1], CHAR_BLANK) && !char_is(lex->at[1], CHAR_BLANK);
}

static bool apply(Parser *parser, Operator operation, Expr *left, Expr right, const char *start) {
  if (!expr_is_number(*left) || !expr_is_number(right))
    return parser->rules->combine(parser->user, operation, left, right,
                                  lex_since(parser->lex, start));
  return expr_calculate(operation, left->addend, right.addend, &left->addend) ||
         lex_error(parser->lex, lex_since(parser->lex, start), "division by zero");
}

static bool parse_binary(Parser *parser, unsigned least_precedence, Expr *value);
static bool parse_punctuated(Parser *parser, Expr *value);
static inline bool parse_unary(Parser *parser, Expr *value);

// Each unary operator is a binary one with a fixed left operand.
static bool parse_prefixed(Parser *parser, Expr *value) {
  Lexer *lex = parser->lex;
  const char *start = lex->at;
  lex_move(lex, start + 1);
  if (*start == '(')
    return parse_binary(parser, 1, value) && lex_expect(lex, ')');
  Expr operand = {0};
  if (!parse_unary(parser, &operand))
    return false;
  *value = (Expr){.addend = *start == '~' ? -1 : 0};
  if (*start == '!')
    return apply(parser, OPERATOR_EQUAL, value, operand, start) &&
           apply(parser, OPERATOR_AND, value, (Expr){.addend = 1}, start);
  return apply(parser, *start == '+' ? OPERATOR_ADD : OPERATOR_SUBTRACT, value, operand, start);
}

static inline bool parse_unary(Parser *parser, Expr *value) {
  Lexer *lex = parser->lex;
  return char_is(*lex->at, CHAR_NAME) ? parser->rules->operand(parser->user, lex, value)
                                      : parse_punctuated(parser, value);
}

static bool parse_punctuated(Parser *parser, Expr *value) {
  Lexer *lex = parser->lex;
  char c = *lex->at;
  // A demangled name may start with a parenthesis.
  if (c == '(' && lex->at[1] == 'a' && strncmp(lex->at, "(anonymous namespace)", 21) == 0)
    return parser->rules->operand(parser->user, lex, value);
  bool has_bit_operators = parser->rules->precedence[OPERATOR_XOR];
  if (c != '(' && c != '-' && c != '+' && !(has_bit_operators && (c == '~' || c == '!')))
    return parser->rules->operand(parser->user, lex, value);
  if (++parser->depth > EXPR_MAX_DEPTH)
    return lex_error(lex, (Str){lex->at, 1}, "this expression is nested more than %d deep",
                     EXPR_MAX_DEPTH);
  bool ok = parse_prefixed(parser, value);
  parser->depth--;
  return ok;
}

static bool parse_binary(Parser *parser, unsigned least_precedence, Expr *value) {
  Lexer *lex = parser->lex;
  const char *start = lex->at;
  if (!parse_unary(parser, value))
    return false;
  while (!char_is(*lex->at, CHAR_ENDS_OPERAND)) {
    Spelling next = spelling_at(lex->at);
    unsigned precedence = parser->rules->precedence[next.operation];
    if (precedence < least_precedence || lex_at_end(lex) || starts_next_operand(lex))
      return true;
    lex_move(lex, lex->at + next.size);
    Expr right = {0};
    if (!parse_binary(parser, precedence + 1, &right) ||
        !apply(parser, next.operation, value, right, start))
      return false;
  }
  return true;
}

bool expr_parse(const ExprRules *rules, void *user, Lexer *lex, Expr *value) {
  Parser parser = {rules, user, lex, 0};
  *value = (Expr){0};
  return parse_binary(&parser, 1, value);
}
