// Finds macro calls and replaces them.
//
// The tokens still to be read are a stack. A macro's replacement goes back on it, over a marker,
// and the macro can't be expanded again until that marker has been passed. So chains of any length
// need no recursion; only arguments, which are expanded on their own first, do.
#include <inttypes.h>

#include "asm/preprocess/state.h"

typedef struct {
  Preprocessor *pp;
  PpExpansion how;
  PpTokens unread;  // The next one last.
  bool adds_space;  // To the next token, in place of a macro's name.
} Expander;

typedef struct {
  PpTokens tokens;  // Of all the arguments.
  VEC(PpSlice) each;
} Arguments;

static bool unread(Expander *e, PpSlice tokens) {
  if (!VEC_RESERVE(&e->unread, tokens.count))
    return pp_out_of_memory(e->pp);
  for (size_t i = tokens.count; i-- > 0;)
    e->unread.items[e->unread.count++] = tokens.items[i];
  return true;
}

// NULL when nothing is left.
static const PpToken *peek(Expander *e) {
  for (; e->unread.count > 0; e->unread.count--) {
    const PpToken *token = &VEC_LAST(&e->unread);
    if (token->kind != PP_MACRO_END)
      return token;
    e->pp->macros.items[token->index].is_expanding = false;
  }
  return NULL;
}

// After a peek. `*named` becomes the macro that the token may call, or NULL.
static PpToken take(Expander *e, PpName **named) {
  PpToken token = e->unread.items[--e->unread.count];
  *named = token.kind == PP_NAME && !token.is_painted ? pp_find_macro(e->pp, token.text) : NULL;
  if (*named && (*named)->is_expanding) {
    token.is_painted = true;
    *named = NULL;
  }
  token.has_space |= e->adds_space;
  e->adds_space = false;
  return token;
}

static bool read_on(Expander *e) {
  if (e->how != EXPAND_LINE)
    return false;
  Preprocessor *pp = e->pp;
  SourceSpan first_line = pp->line;
  PpTokens line = {0};
  pp->is_in_arguments = true;
  bool ok = pp_read_text_line(pp, &line) && unread(e, pp_view(&line));
  pp->is_in_arguments = false;
  pp->line = first_line;
  e->adds_space = true;
  VEC_FREE(&line);
  return ok;
}

static bool parenthesis_follows(Expander *e) {
  if (!peek(e) && e->how == EXPAND_LINE) {
    const char *rest = e->pp->file->lex.at;
    if (rest[strspn(rest, " \t\r\n")] == '(')
      read_on(e);
  }
  const PpToken *next = peek(e);
  return next && pp_is(next, "(");
}

// From the opening parenthesis to the closing one. Only the count of each argument is set.
static bool collect_arguments(Expander *e, const PpMacro *macro, Str name, Arguments *arguments) {
  PpName *ignored;
  take(e, &ignored);
  size_t start = 0;
  for (size_t depth = 1; depth > 0;) {
    if (!peek(e) && !read_on(e))
      return pp_error(e->pp, "the arguments of '%.*s' have no closing ')'", STR_ARGS(name));
    PpToken token = take(e, &ignored);
    depth = depth + pp_is(&token, "(") - pp_is(&token, ")");
    bool takes_commas = macro->is_variadic && arguments->each.count + 1 == macro->parameter_count;
    if (depth == 0 || (depth == 1 && !takes_commas && pp_is(&token, ","))) {
      if (!VEC_PUSH(&arguments->each, (PpSlice){NULL, arguments->tokens.count - start}))
        return pp_out_of_memory(e->pp);
      start = arguments->tokens.count;
    } else if (!pp_charge(e->pp, PP_TOKEN_WORK) || !pp_push(e->pp, &arguments->tokens, token)) {
      return false;
    }
  }
  return true;
}

static bool read_arguments(Expander *e, const PpMacro *macro, Str name, Arguments *arguments) {
  if (!collect_arguments(e, macro, name, arguments))
    return false;
  size_t given = arguments->each.count;
  if (macro->parameter_count == 0 && given == 1 && arguments->tokens.count == 0)
    return true;
  if (given != macro->parameter_count && given + macro->is_variadic != macro->parameter_count) {
    pp_error(e->pp, "'%.*s' takes %s%u arguments, not %zu", STR_ARGS(name),
             macro->is_variadic ? "at least " : "", macro->parameter_count - macro->is_variadic,
             given);
    return diag_related(e->pp->diags, macro->where, "its definition");
  }
  for (size_t i = 0, start = 0; i < given; start += arguments->each.items[i++].count)
    arguments->each.items[i].items = pp_rest(pp_view(&arguments->tokens), start).items;
  return VEC_PUSH(&arguments->each, (PpSlice){0}) || pp_out_of_memory(e->pp);
}

static bool replace_built_in(Preprocessor *pp, PpMacroKind kind, PpTokens *out) {
  SourceLine line = sources_locate(pp->sources, pp->line.start);
  Text text = {.failed = !line.source};
  if (kind == MACRO_FILE)
    text_printf(&text, "\"%s\"", pp->file->lex.source->name);
  else
    text_printf(&text, "%" PRIu64, kind == MACRO_LINE ? line.line : pp->counter++);
  PpToken token;
  return pp_make_token(pp, &text, &token) && pp_push(pp, out, token);
}

static bool replace(Expander *e, const PpToken *name, NameId id) {
  Preprocessor *pp = e->pp;
  PpMacro macro = pp->macros.items[id].macro;
  Arguments arguments = {0};
  PpTokens result = {0};
  bool ok =
      macro.kind > MACRO_FUNCTION
          ? replace_built_in(pp, macro.kind, &result)
          : (macro.kind == MACRO_OBJECT || read_arguments(e, &macro, name->text, &arguments)) &&
                pp_substitute(pp, &macro, arguments.each.items, &result);
  ok = ok && pp_charge(pp, PP_TOKEN_WORK) &&
       pp_push(pp, &e->unread, (PpToken){.kind = PP_MACRO_END, .index = id}) &&
       unread(e, pp_view(&result));
  pp->macros.items[id].is_expanding = ok;
  e->adds_space = name->has_space;
  VEC_FREE(&result);
  VEC_FREE(&arguments.tokens);
  VEC_FREE(&arguments.each);
  return ok;
}

static bool is_operand_of_defined(const PpTokens *before) {
  PpSlice tokens = pp_view(before);
  return pp_slice_has(tokens, tokens.count - 1 - pp_slice_has(tokens, tokens.count - 1, "("),
                      "defined");
}

bool pp_expand(Preprocessor *pp, PpSlice tokens, PpExpansion how, PpTokens *out) {
  if (pp->nesting == PP_MAX_NESTING)
    return pp_error(pp, "macro calls are nested more than %d deep", PP_MAX_NESTING);
  pp->nesting++;
  Expander e = {.pp = pp, .how = how};
  bool ok = unread(&e, tokens);
  while (ok && peek(&e)) {
    PpName *named;
    PpToken token = take(&e, &named);
    NameId id = named ? (NameId)(named - pp->macros.items) : NO_NAME;
    bool is_call = named && !(how == EXPAND_CONDITION && is_operand_of_defined(out)) &&
                   (named->macro.kind != MACRO_FUNCTION || parenthesis_follows(&e));
    ok = is_call ? replace(&e, &token, id) : pp_push(pp, out, token);
  }
  while (peek(&e))
    e.unread.count--;
  VEC_FREE(&e.unread);
  pp->nesting--;
  return ok;
}
