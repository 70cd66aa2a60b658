// The preprocessor's table of macros, and `#define`.
#include "asm/preprocess/state.h"

PpName *pp_find_macro(const Preprocessor *pp, Str name) {
  NameId id = names_find(&pp->names, name);
  bool is_defined = id != NO_NAME && pp->macros.items[id].macro.kind != MACRO_UNDEFINED;
  return is_defined ? &pp->macros.items[id] : NULL;
}

bool pp_set_macro(Preprocessor *pp, Str name, PpMacro macro) {
  NameId id = VEC_RESERVE(&pp->macros, 1) ? names_intern(&pp->names, name) : NO_NAME;
  if (id == NO_NAME)
    return pp_out_of_memory(pp);
  if (id == pp->macros.count)
    pp->macros.items[pp->macros.count++] = (PpName){0};
  pp->macros.items[id].macro = macro;
  return true;
}

// `*at` is just past the opening parenthesis, and ends just past the closing one.
static bool read_parameters(Preprocessor *pp, PpSlice tokens, size_t *at, PpMacro *macro,
                            Names *parameters) {
  if (pp_slice_has(tokens, *at, ")")) {
    ++*at;
    return true;
  }
  do {
    bool is_named = *at < tokens.count && tokens.items[*at].kind == PP_NAME;
    Str name = is_named ? tokens.items[(*at)++].text : STR("__VA_ARGS__");
    macro->is_variadic = pp_slice_has(tokens, *at, "...");
    *at += macro->is_variadic;
    if (!is_named && !macro->is_variadic)
      return pp_error(pp, "expected the name of a parameter");
    NameId id = names_intern(parameters, name);
    if (id == NO_NAME)
      return pp_out_of_memory(pp);
    if (id != macro->parameter_count++)
      return pp_error(pp, "the parameter '%.*s' is named twice", STR_ARGS(name));
    if (id == PP_MAX_PARAMETERS)
      return pp_error(pp, "a macro has at most %d parameters", PP_MAX_PARAMETERS);
  } while (pp_slice_has(tokens, (*at)++, ",") && !macro->is_variadic);
  return pp_slice_has(tokens, *at - 1, ")") || pp_error(pp, "expected ')' after the parameters");
}

static bool keep_body(Preprocessor *pp, PpSlice tokens, const Names *parameters, PpMacro *macro) {
  if (tokens.count == 0)
    return true;
  if (pp_is(&tokens.items[0], "##") || pp_is(&tokens.items[tokens.count - 1], "##"))
    return pp_error(pp, "'##' can't begin or end a macro");
  PpToken *body = ARENA_NEW(&pp->arena, PpToken, tokens.count);
  if (!body)
    return pp_out_of_memory(pp);
  for (size_t i = 0; i < tokens.count; i++) {
    body[i] = tokens.items[i];
    body[i].blanks = 0;
    body[i].has_space &= i > 0;
    body[i].index = names_find(parameters, body[i].text);
    if (body[i].index != NO_NAME)
      body[i].kind = PP_PARAMETER;
  }
  macro->body = (PpSlice){body, tokens.count};
  return true;
}

static bool are_same(const PpMacro *a, const PpMacro *b) {
  bool same = a->kind == b->kind && a->parameter_count == b->parameter_count &&
              a->body.count == b->body.count;
  for (size_t i = 0; same && i < a->body.count; i++)
    same = str_equal(a->body.items[i].text, b->body.items[i].text);
  return same;
}

bool pp_define(Preprocessor *pp, PpSlice tokens) {
  Str name = tokens.items[0].text;
  bool has_parameters = pp_slice_has(tokens, 1, "(") && !tokens.items[1].has_space;
  PpMacro macro = {.kind = has_parameters ? MACRO_FUNCTION : MACRO_OBJECT, .where = pp->line};
  Names parameters = {0};
  size_t at = has_parameters ? 2 : 1;
  bool ok = (!has_parameters || read_parameters(pp, tokens, &at, &macro, &parameters)) &&
            keep_body(pp, pp_rest(tokens, at), &parameters, &macro);
  names_free(&parameters);
  const PpName *earlier = pp_find_macro(pp, name);
  if (ok && earlier && !are_same(&earlier->macro, &macro)) {
    diag_warning(pp->diags, pp->line, "'%.*s' is defined again, differently", STR_ARGS(name));
    diag_related(pp->diags, earlier->macro.where, "the earlier definition");
  }
  return ok && pp_set_macro(pp, name, macro);
}
