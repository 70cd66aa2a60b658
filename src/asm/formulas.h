// Values that aren't known where they are written. Each is a formula that an undefined symbol
// stands for, and the symbol is defined as soon as the formula can be worked out.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

enum { FORMULA_MAX_DEPTH = 1000 };

typedef struct {
  Expr left, right;
  Expr value;  // What the attempt numbered `attempt` made of it.
  uint64_t attempt;
  SourceSpan where;
  SymbolId symbol;
  Operator operation;
} Formula;

// The value of a filler, whose tag is its index.
typedef struct {
  Expr value;
  SourcePosition where;
  FillerKind kind;
} FillerValue;

typedef struct {
  VEC(Formula) all;
  VEC(FillerValue) fillers;
  uint64_t attempt;
} Formulas;

// Applies an operator, making a formula if it must.
bool formulas_combine(Pass *pass, Operator operation, Expr *left, Expr right, SourceSpan where);
// Defines an undefined symbol, at once or through a formula.
bool formulas_define(Pass *pass, SymbolId symbol, Expr value, SourceSpan where);
// Defines a symbol that stands for a formula, if that can be done yet.
void formulas_try(Pass *pass, SymbolId symbol);
// The same value in the simplest terms that are known now.
Expr formulas_reduce(Pass *pass, Expr value);
// Emits a filler whose value layout will ask for.
bool formulas_add_filler(Pass *pass, FillerKind kind, Expr value, unsigned fill_size, uint64_t fill,
                         SourceSpan where);

// Lays the object out and settles every formula. False when layout failed.
bool formulas_lay_out(Pass *pass);
// Adds a hint that says why a value isn't a number.
bool formulas_explain(Pass *pass, Expr value);
