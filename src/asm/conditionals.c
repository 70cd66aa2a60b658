// Conditionals. A branch that isn't chosen is skimmed there and then, so the statement loop never
// has to ask whether it is inside one.

#include "asm/pass.h"

void conditionals_close(Pass *pass, size_t count) {
  Conditionals *open = &pass->conditionals;
  for (; open->count > count; open->count--)
    if (pass->inputs.flow == INPUT_GO_ON)
      diag_error(pass->as.diags, VEC_LAST(open).where, "this conditional has no .endif");
}

// One side of `.ifc`: text in single quotes, or up to the comma or the end.
static Str take_compared_text(Lexer *lex, bool is_first) {
  const char *start = lex->at;
  size_t quoted = *start == '\'' ? strcspn(start + 1, "'\n") : 0;
  if (*start == '\'' && start[quoted + 1] == '\'') {
    lex_move(lex, start + quoted + 2);
    return (Str){start + 1, quoted};
  }
  while (!lex_at_end(lex) && !(is_first && *lex->at == ','))
    lex_take(lex, lex_peek_token(lex));
  return lex_since(lex, start);
}

// Blanks count only where they part two words or lie in a string.
static bool has_same_tokens(const Lexer *lex, Str first, Str second) {
  Lexer a = *lex;
  Lexer b = *lex;
  a.at = first.data;
  b.at = second.data;
  while (a.at < first.data + first.size && b.at < second.data + second.size) {
    Str token = lex_peek_token(&a);
    if (token.size == 0 || !str_equal(token, lex_peek_token(&b)))
      return false;
    lex_take(&a, token);
    lex_move(&b, b.at + token.size);
  }
  return a.at >= first.data + first.size && b.at >= second.data + second.size;
}

static bool test_same_text(Lexer *lex, bool *holds) {
  Str first = take_compared_text(lex, true);
  if (!lex_expect(lex, ','))
    return false;
  Str second = take_compared_text(lex, false);
  *holds = str_equal(first, second) || has_same_tokens(lex, first, second);
  return true;
}

static bool test_same_string(Pass *pass, bool *holds) {
  Lexer *lex = &pass->as.lex;
  Str first;
  if (!asm_string(&pass->as, &first) || !lex_expect(lex, ',') || !lex_string(lex, &pass->string))
    return false;
  const uint8_t *both = pass->string.items;
  *holds = pass->string.count == first.size * 2 && !memcmp(both, both + first.size, first.size);
  return true;
}

static bool test(Pass *pass, int kind, bool *holds) {
  int64_t number = 0;
  Str name;
  switch (kind) {
    case IF_DEFINED:
      if (!symbols_take_name(pass, &name))
        return false;
      *holds = symbols_is_defined(pass, object_find_symbol(pass->as.object, name));
      return true;
    case IF_BLANK:
      *holds = lex_rest(&pass->as.lex).size == 0;
      return true;
    case IF_SAME_TEXT:
      return test_same_text(&pass->as.lex, holds);
    case IF_SAME_STRING:
      return test_same_string(pass, holds);
    default:
      if (!asm_number(&pass->as, &number))
        return false;
      *holds = kind == IF_ZERO ? number == 0 : kind == IF_NEGATIVE ? number < 0 : number > 0;
      return true;
  }
}

// A test that can't be made doesn't hold.
static bool condition_holds(Pass *pass, int variant) {
  bool holds = false;
  return test(pass, variant & ~IF_NOT, &holds) && pass_expect_end(pass) &&
         holds != (variant & IF_NOT);
}

static bool start_branch(Pass *pass, SourceSpan where, bool has_condition) {
  Conditional *conditional = &VEC_LAST(&pass->conditionals);
  if (conditional->has_else) {
    diag_error(pass->as.diags, where, "this conditional already had its .else");
    return diag_related(pass->as.diags, conditional->where, "it starts here");
  }
  conditional->has_else = !has_condition;
  return true;
}

// Skims to the `.endif`, or with `may_choose`, to a branch whose condition holds.
static void skip_branches(Pass *pass, bool may_choose) {
  Lexer *lex = &pass->as.lex;
  size_t depth = 0;
  for (Str word; (word = inputs_skim(lex, pass->inputs.current->end)).size > 0;) {
    const Directive *directive = word.data[0] == '.' ? directive_find(pass, word) : NULL;
    DirectiveHandler *handler = directive ? directive->handler : NULL;
    if (handler == directive_if) {
      depth++;
    } else if (handler == directive_endif && depth-- == 0) {
      pass->conditionals.count--;
      return;
    } else if (handler == directive_else && depth == 0 &&
               start_branch(pass, lex_span(lex, word), directive->variant) && may_choose &&
               (!directive->variant || condition_holds(pass, IF_ZERO | IF_NOT))) {
      return;
    }
  }
}

bool directive_if(Pass *pass, int variant) {
  if (!VEC_PUSH(&pass->conditionals, (Conditional){.where = pass->as.where}))
    return pass_out_of_memory(pass);
  if (!condition_holds(pass, variant))
    skip_branches(pass, true);
  return true;
}

static bool check_open(Pass *pass) {
  return pass->conditionals.count > pass->inputs.current->conditional_count ||
         diag_error(pass->as.diags, pass->as.where, "there is no .if for this to belong to");
}

bool directive_else(Pass *pass, int variant) {
  if (!check_open(pass) || !start_branch(pass, pass->as.where, variant))
    return false;
  skip_branches(pass, false);
  return true;
}

bool directive_endif(Pass *pass, int variant) {
  (void)variant;
  if (!check_open(pass))
    return false;
  pass->conditionals.count--;
  return true;
}
