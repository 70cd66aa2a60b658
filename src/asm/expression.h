// Expressions: the operator-precedence parser, for any language that describes itself in ExprRules.
#pragma once

#include "asm/lexer.h"
#include "object/object.h"

// `symbol - subtract + addend`. Whatever doesn't fit this shape hides behind a made-up symbol.
typedef struct {
  int64_t addend;
  SymbolId symbol;
  SymbolId subtract;
} Expr;

static inline bool expr_is_number(Expr expr) {
  return (expr.symbol | expr.subtract) == NO_SYMBOL;
}

typedef enum {
  OPERATOR_NONE,
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,  // It and the remainder truncate toward zero.
  OPERATOR_REMAINDER,
  OPERATOR_SHIFT_LEFT,
  OPERATOR_SHIFT_RIGHT,  // Shifts zeros in.
  OPERATOR_AND,
  OPERATOR_OR,
  OPERATOR_XOR,
  OPERATOR_OR_NOT,
  OPERATOR_EQUAL,  // A comparison that holds gives -1.
  OPERATOR_NOT_EQUAL,
  OPERATOR_LESS,
  OPERATOR_LESS_OR_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_OR_EQUAL,
  OPERATOR_BOTH,  // These two give 1 or 0.
  OPERATOR_EITHER,
  OPERATOR_COUNT,
} Operator;

enum { EXPR_MAX_DEPTH = 256 };

// Parentheses and the unary signs are always there; `~` and `!` come with OPERATOR_XOR.
typedef struct {
  uint8_t precedence[OPERATOR_COUNT];  // Higher binds tighter. 0 leaves the operator out.
  // Takes a number or a name, or reports that there is none.
  bool (*operand)(void *user, Lexer *lex, Expr *value);
  // Applies an operator to operands that aren't both numbers. NULL if operands always are.
  bool (*combine)(void *user, Operator operation, Expr *left, Expr right, Str where);
} ExprRules;

// Takes the longest expression at the cursor, or reports an error.
bool expr_parse(const ExprRules *rules, void *user, Lexer *lex, Expr *value);
// In 64-bit two's complement. False for a division by zero.
bool expr_calculate(Operator operation, int64_t left, int64_t right, int64_t *result);
