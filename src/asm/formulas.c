// Working out values that depend on later symbols or on layout.
//
// An attempt visits each formula once and remembers what it made of it. A formula that can't be
// worked out is its own symbol, which is also what a cycle finds when it comes round.

#include "asm/pass.h"

// While the source is being read, an attempt is made at each use, so it gives up early.
enum { EARLY_DEPTH = 32 };

enum { PREFETCH_DISTANCE = 24 };

static int64_t wrapping_add(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

static Expr negated(Expr value) {
  return (Expr){(int64_t)(0 - (uint64_t)value.addend), value.subtract, value.symbol};
}

// Turns `*plus - *minus` into part of the addend, if the distance is known.
static void cancel(Pass *pass, SymbolId *plus, SymbolId *minus, int64_t *addend) {
  int64_t distance = 0;
  if (*plus && *minus &&
      (*plus == *minus ||
       object_distance(pass->as.object, *minus, *plus, pass->needs_number, &distance))) {
    *addend = wrapping_add(*addend, distance);
    *plus = *minus = NO_SYMBOL;
  }
}

static bool try_add(Pass *pass, Expr *sum, Expr right) {
  Expr left = *sum;
  int64_t addend = wrapping_add(left.addend, right.addend);
  cancel(pass, &left.symbol, &right.subtract, &addend);
  cancel(pass, &right.symbol, &left.subtract, &addend);
  if ((left.symbol && right.symbol) || (left.subtract && right.subtract))
    return false;
  *sum = (Expr){addend, left.symbol | right.symbol, left.subtract | right.subtract};
  return true;
}

static bool try_combine(Pass *pass, Operator operation, Expr *left, Expr right) {
  if (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT)
    return try_add(pass, left, operation == OPERATOR_ADD ? right : negated(right));
  Expr first = *left;
  bool compares = operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_OR_EQUAL;
  if (compares && !expr_is_number(first) && try_add(pass, &first, negated(right)))
    right = (Expr){0};
  if (!expr_is_number(first) || !expr_is_number(right) ||
      !expr_calculate(operation, first.addend, right.addend, &first.addend))
    return false;
  *left = first;
  return true;
}

static bool add_formula(Pass *pass, Formula formula) {
  if (!VEC_PUSH(&pass->formulas.all, formula))
    return pass_out_of_memory(pass);
  symbol_set_meaning(pass_symbol(pass, formula.symbol), SYMBOL_FORMULA,
                     pass->formulas.all.count - 1);
  return true;
}

bool formulas_combine(Pass *pass, Operator operation, Expr *left, Expr right, SourceSpan where) {
  if (try_combine(pass, operation, left, right))
    return true;
  SymbolId symbol = object_new_symbol(pass->as.object, STR(""));
  Formula formula = {*left, right, .where = where, .symbol = symbol, .operation = operation};
  *left = (Expr){.symbol = symbol};
  return symbol && add_formula(pass, formula);
}

static Formula *pending_formula(const Pass *pass, SymbolId id) {
  const Symbol *symbol = pass_symbol(pass, id);
  bool is_pending = symbol->section == SECTION_UNDEFINED && (symbol->user & SYMBOL_FORMULA);
  return is_pending ? &pass->formulas.all.items[symbol_meaning_index(symbol)] : NULL;
}

static Expr reduce(Pass *pass, Expr value, unsigned depth);

static Expr reduce_symbol(Pass *pass, SymbolId id, unsigned depth) {
  const Symbol *symbol = pass_symbol(pass, id);
  if (id && symbol->section == SECTION_ABSOLUTE)
    return (Expr){.addend = (int64_t)symbol->value};
  Formula *formula = pending_formula(pass, id);
  if (!formula || depth == 0)
    return (Expr){.symbol = id};
  if (formula->attempt != pass->formulas.attempt) {
    formula->attempt = pass->formulas.attempt;
    formula->value = (Expr){.symbol = id};
    Expr left = reduce(pass, formula->left, depth - 1);
    if (try_combine(pass, formula->operation, &left, reduce(pass, formula->right, depth - 1)))
      formula->value = left;
  }
  return formula->value;
}

static Expr reduce(Pass *pass, Expr value, unsigned depth) {
  Expr sum = reduce_symbol(pass, value.symbol, depth);
  sum.addend = wrapping_add(sum.addend, value.addend);
  return try_add(pass, &sum, negated(reduce_symbol(pass, value.subtract, depth))) ? sum : value;
}

Expr formulas_reduce(Pass *pass, Expr value) {
  pass->formulas.attempt += !pass->as.object->is_laid_out;
  return reduce(pass, value, FORMULA_MAX_DEPTH);
}

static bool try_define(Pass *pass, SymbolId symbol, Expr value) {
  if (value.subtract || (value.symbol && !symbol_is_in_section(pass_symbol(pass, value.symbol))))
    return false;
  object_define(pass->as.object, symbol, value.symbol, value.addend);
  if (value.symbol && value.addend == 0)
    symbols_note_alias(pass, symbol, value.symbol);
  return true;
}

bool formulas_define(Pass *pass, SymbolId symbol, Expr value, SourceSpan where) {
  pass_symbol(pass, symbol)->where = where;
  return try_define(pass, symbol, value) ||
         add_formula(pass,
                     (Formula){value, .where = where, .symbol = symbol, .operation = OPERATOR_ADD});
}

void formulas_try(Pass *pass, SymbolId symbol) {
  pass->formulas.attempt++;
  try_define(pass, symbol, reduce_symbol(pass, symbol, EARLY_DEPTH));
}

Expr asm_without_difference(Assembler *as, Expr value) {
  if (!value.subtract)
    return value;
  SymbolId symbol = object_new_symbol(as->object, STR(""));
  if (symbol)
    formulas_define(pass_of(as), symbol, value, as->where);
  return (Expr){.symbol = symbol};
}

// The first symbol in the value that is at fault, looking into formulas.
static SymbolId find_culprit(const Pass *pass, Expr value, unsigned depth) {
  SymbolId pair[] = {value.symbol, value.subtract};
  for (size_t i = 0; i < COUNT_OF(pair); i++) {
    const Formula *formula = pending_formula(pass, pair[i]);
    if (!formula && pair[i] && pass_symbol(pass, pair[i])->section == SECTION_UNDEFINED)
      return pair[i];
    SymbolId culprit = formula && depth ? find_culprit(pass, formula->left, depth - 1) : NO_SYMBOL;
    if (formula && depth && !culprit)
      culprit = find_culprit(pass, formula->right, depth - 1);
    if (culprit)
      return culprit;
  }
  return NO_SYMBOL;
}

bool formulas_explain(Pass *pass, Expr value) {
  enum { DEPTH = 6 };
  bool is_late = !pass->inputs.current;
  SymbolId culprit = find_culprit(pass, value, DEPTH);
  if (culprit)
    return diag_hint(pass->as.diags, "'%.*s' is %s", STR_ARGS(pass_symbol(pass, culprit)->name),
                     is_late ? "never defined" : "not defined above this line");
  if (!is_late && (value.subtract || pending_formula(pass, value.symbol)))
    return diag_hint(pass->as.diags,
                     "a distance is known at once only within one section, with "
                     "nothing in between whose size may still change");
  return diag_hint(pass->as.diags,
                   "a label's address is known only when linking; the distance "
                   "between two labels of one section is a number");
}

bool formulas_add_filler(Pass *pass, FillerKind kind, Expr value, unsigned fill_size, uint64_t fill,
                         SourceSpan where) {
  if (!VEC_PUSH(&pass->formulas.fillers, (FillerValue){value, where.start, kind}))
    return pass_out_of_memory(pass);
  uint32_t tag = (uint32_t)pass->formulas.fillers.count - 1;
  object_filler(pass->as.object, kind, tag, fill_size, fill, where);
  return true;
}

static bool evaluate_filler(void *user, uint32_t tag, SymbolId *base, int64_t *number) {
  Pass *pass = user;
  const FillerValue *filler = &pass->formulas.fillers.items[tag];
  // Debugging data has hundreds of thousands of these, each the distance of some label.
  if (tag + PREFETCH_DISTANCE < pass->formulas.fillers.count)
    object_prefetch_symbol(pass->as.object, filler[PREFETCH_DISTANCE].value.symbol);
  *base = NO_SYMBOL;
  if (filler->value.subtract && object_distance(pass->as.object, filler->value.subtract,
                                                filler->value.symbol, false, number)) {
    *number = wrapping_add(*number, filler->value.addend);
    return true;
  }
  Expr value = formulas_reduce(pass, filler->value);
  *base = value.symbol;
  *number = value.addend;
  if (expr_is_number(value) || (filler->kind == FILLER_ORG && !value.subtract &&
                                symbol_is_in_section(pass_symbol(pass, value.symbol))))
    return true;
  diag_error(pass->as.diags, (SourceSpan){filler->where, 1}, "this value must be a number");
  return formulas_explain(pass, value);
}

static void report_unsettled(Pass *pass, const Formula *formula) {
  Expr left = reduce(pass, formula->left, 1);
  Expr right = reduce(pass, formula->right, 1);
  if (pending_formula(pass, left.symbol) || pending_formula(pass, right.symbol) ||
      pending_formula(pass, left.subtract) || pending_formula(pass, right.subtract)) {
    diag_error(pass->as.diags, formula->where,
               "this value depends on itself, or on a chain of more than %d others",
               FORMULA_MAX_DEPTH);
  } else if (expr_is_number(left) && expr_is_number(right)) {
    diag_error(pass->as.diags, formula->where, "division by zero");
  } else {
    diag_error(pass->as.diags, formula->where, "this operation needs numbers");
    formulas_explain(pass, (Expr){.symbol = formula->symbol});
  }
}

// Returns whether any formula is left.
static bool define_all(Pass *pass) {
  bool is_any_left = false;
  pass->formulas.attempt++;
  for (size_t i = 0; i < pass->formulas.all.count; i++) {
    SymbolId symbol = pass->formulas.all.items[i].symbol;
    if (pending_formula(pass, symbol))
      is_any_left |= !try_define(pass, symbol, reduce_symbol(pass, symbol, FORMULA_MAX_DEPTH));
  }
  return is_any_left;
}

// Other formulas that lean on a broken one then settle quietly.
static void check_remaining(Pass *pass) {
  for (size_t i = 0; i < pass->formulas.all.count && !diags_are_full(pass->as.diags); i++) {
    const Formula *formula = &pass->formulas.all.items[i];
    if (!pending_formula(pass, formula->symbol))
      continue;
    Expr value = reduce_symbol(pass, formula->symbol, FORMULA_MAX_DEPTH);
    if (pending_formula(pass, value.symbol) || pending_formula(pass, value.subtract)) {
      report_unsettled(pass, formula);
      object_define(pass->as.object, formula->symbol, NO_SYMBOL, 0);
      pass->formulas.attempt++;
    }
    pass_symbol(pass, formula->symbol)->is_temporary = true;
  }
}

// What is left stands for something that only the linker knows, so fixups must name that instead.
static void pass_on_to_fixups(Pass *pass, Section *section) {
  for (size_t i = 0; i < section->fixups.count; i++) {
    Fixup *fixup = &section->fixups.items[i];
    if (pending_formula(pass, fixup->symbol) || pending_formula(pass, fixup->subtract)) {
      Expr value = reduce(pass, (Expr){fixup->addend, fixup->symbol, fixup->subtract}, 1);
      fixup->addend = value.addend;
      fixup->symbol = value.symbol;
      fixup->subtract = value.subtract;
    }
  }
}

bool formulas_lay_out(Pass *pass) {
  Object *object = pass->as.object;
  define_all(pass);
  object_layout(object, (Evaluator){evaluate_filler, pass});
  if (!object->is_laid_out || pass->as.diags->out_of_memory)
    return false;
  if (define_all(pass)) {
    check_remaining(pass);
    for (size_t i = SECTION_TEXT; i < object->sections.count; i++)
      pass_on_to_fixups(pass, object->sections.items[i]);
  }
  return true;
}
