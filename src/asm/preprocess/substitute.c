// Puts arguments into a macro's body, and carries out `#`, `##` and `__VA_OPT__`.
#include "asm/preprocess/state.h"

typedef struct {
  PpTokens tokens;
  bool is_ready;
} ExpandedArgument;

typedef struct {
  Preprocessor *pp;
  const PpMacro *macro;
  const PpSlice *arguments;
  ExpandedArgument *expanded;  // Each is expanded once, and only if it is used so.
  PpTokens *out;
  bool pastes;  // The next token is joined to the last one.
} Substitution;

// Two tokens that don't make one just stand side by side, which is what assembly wants.
static bool paste(Substitution *s, PpToken right) {
  PpToken *left = &VEC_LAST(s->out);
  PpToken joined = right.kind == PP_NOTHING ? *left : right;
  if (left->kind != PP_NOTHING && right.kind != PP_NOTHING) {
    Text text = {0};
    text_printf(&text, "%.*s%.*s", STR_ARGS(left->text), STR_ARGS(right.text));
    if (!pp_make_token(s->pp, &text, &joined))
      return false;
    right.has_space = false;
    if (joined.text.size != left->text.size + right.text.size)
      return pp_push(s->pp, s->out, right);
  }
  joined.has_space = left->has_space;
  *left = joined;
  return true;
}

static bool add(Substitution *s, PpSlice tokens, bool has_space) {
  static const PpToken nothing = {.kind = PP_NOTHING};
  if (tokens.count == 0)
    tokens = (PpSlice){&nothing, 1};
  for (size_t i = 0; i < tokens.count; i++) {
    PpToken token = tokens.items[i];
    token.blanks = 0;
    token.has_space = i == 0 ? has_space : token.has_space;
    if (!pp_charge(s->pp, PP_TOKEN_WORK + token.text.size) ||
        !(s->pastes ? paste(s, token) : pp_push(s->pp, s->out, token)))
      return false;
    s->pastes = false;
  }
  return true;
}

static bool add_as_string(Substitution *s, PpSlice tokens, bool has_space) {
  Text text = {0};
  text_add_char(&text, '"');
  for (size_t i = 0; i < tokens.count; i++) {
    const PpToken *token = &tokens.items[i];
    if (i > 0 && token->has_space)
      text_add_char(&text, ' ');
    for (size_t at = 0; at < token->text.size; at++) {
      char c = token->text.data[at];
      if (token->kind == PP_QUOTED && (c == '"' || c == '\\'))
        text_add_char(&text, '\\');
      text_add_char(&text, c);
    }
  }
  text_add_char(&text, '"');
  PpToken string;
  return pp_make_token(s->pp, &text, &string) && add(s, (PpSlice){&string, 1}, has_space);
}

static bool expand_argument(Substitution *s, unsigned index, PpSlice *tokens) {
  ExpandedArgument *argument = &s->expanded[index];
  bool ok =
      argument->is_ready || pp_expand(s->pp, s->arguments[index], EXPAND_ALONE, &argument->tokens);
  argument->is_ready = true;
  *tokens = pp_view(&argument->tokens);
  return ok;
}

static bool add_argument(Substitution *s, const PpToken *parameter, bool precedes_paste) {
  PpSlice tokens = s->arguments[parameter->index];
  bool is_the_rest = s->macro->is_variadic && parameter->index + 1 == s->macro->parameter_count;
  if (is_the_rest && s->pastes && pp_is(&VEC_LAST(s->out), ",")) {
    // In `, ## __VA_ARGS__` nothing is pasted, and the comma goes when no arguments follow it.
    s->pastes = false;
    s->out->count -= tokens.count == 0;
  } else if (!s->pastes && !precedes_paste && !expand_argument(s, parameter->index, &tokens)) {
    return false;
  }
  return add(s, tokens, parameter->has_space);
}

static bool add_body(Substitution *s, PpSlice body, bool allows_options);

// `*at` is at `__VA_OPT__`, and ends at its closing parenthesis.
static bool add_option(Substitution *s, PpSlice body, size_t *at) {
  size_t start = *at + 2;
  size_t depth = 0;
  do {
    if (++*at == body.count)
      return pp_error(s->pp, "__VA_OPT__ has no closing ')'");
    depth = depth + pp_is(&body.items[*at], "(") - pp_is(&body.items[*at], ")");
  } while (depth > 0);
  PpSlice rest;
  if (!expand_argument(s, s->macro->parameter_count - 1, &rest))
    return false;
  if (!add(s, (PpSlice){0}, body.items[start - 2].has_space))
    return false;
  s->pastes = rest.count > 0 && *at > start;
  return !s->pastes || add_body(s, (PpSlice){body.items + start, *at - start}, false);
}

static bool add_body(Substitution *s, PpSlice body, bool allows_options) {
  bool ok = true;
  for (size_t at = 0; ok && at < body.count; at++) {
    const PpToken *token = &body.items[at];
    if (pp_is(token, "##"))
      s->pastes = true;
    else if (pp_is(token, "#") && at + 1 < body.count && token[1].kind == PP_PARAMETER)
      ok = add_as_string(s, s->arguments[body.items[++at].index], token->has_space);
    else if (token->kind == PP_PARAMETER)
      ok = add_argument(s, token, pp_slice_has(body, at + 1, "##"));
    else if (allows_options && pp_is(token, "__VA_OPT__") && pp_slice_has(body, at + 1, "("))
      ok = add_option(s, body, &at);
    else
      ok = add(s, (PpSlice){token, 1}, token->has_space);
  }
  return ok;
}

static void drop_placeholders(PpTokens *tokens) {
  size_t kept = 0;
  bool owes_space = false;
  for (size_t i = 0; i < tokens->count; i++) {
    PpToken token = tokens->items[i];
    token.has_space |= owes_space;
    owes_space = token.kind == PP_NOTHING && token.has_space;
    if (token.kind != PP_NOTHING)
      tokens->items[kept++] = token;
  }
  tokens->count = kept;
}

bool pp_substitute(Preprocessor *pp, const PpMacro *macro, const PpSlice *arguments,
                   PpTokens *out) {
  ExpandedArgument *expanded = calloc(macro->parameter_count + 1, sizeof *expanded);
  if (!expanded)
    return pp_out_of_memory(pp);
  bool ok = add_body(&(Substitution){pp, macro, arguments, expanded, out, false}, macro->body,
                     macro->is_variadic);
  for (unsigned i = 0; i < macro->parameter_count; i++)
    VEC_FREE(&expanded[i].tokens);
  free(expanded);
  drop_placeholders(out);
  return ok && pp_charge(pp, macro->parameter_count);
}
