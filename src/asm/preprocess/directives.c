// The preprocessor's directives.
#include "asm/preprocess/state.h"

static bool is_skipping(const Preprocessor *pp) {
  return pp->conditions.count > 0 && VEC_LAST(&pp->conditions).is_skipping;
}

static bool starts_with_name(Preprocessor *pp, Str directive, PpSlice tokens) {
  return (tokens.count > 0 && tokens.items[0].kind == PP_NAME) ||
         pp_error(pp, "#%.*s needs the name of a macro", STR_ARGS(directive));
}

// For `#if`, `#elif` and their forms that end in `def` and `ndef`.
static bool branch_is_taken(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (!str_ends_with(directive, STR("def")))
    return pp_condition_holds(pp, tokens);
  return starts_with_name(pp, directive, tokens) &&
         (pp_find_macro(pp, tokens.items[0].text) == NULL) == str_ends_with(directive, STR("ndef"));
}

static void open_condition(Preprocessor *pp, Str directive, PpSlice tokens) {
  bool is_taken = !is_skipping(pp) && branch_is_taken(pp, directive, tokens);
  PpCondition condition = {pp->line, !is_taken, is_taken || is_skipping(pp), false};
  if (!VEC_PUSH(&pp->conditions, condition))
    pp_out_of_memory(pp);
}

static void continue_condition(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (pp->conditions.count == pp->file->outer_conditions) {
    pp_error(pp, "#%.*s has no #if", STR_ARGS(directive));
    return;
  }
  PpCondition *condition = &VEC_LAST(&pp->conditions);
  if (str_equal(directive, STR("endif"))) {
    pp->conditions.count--;
    return;
  }
  if (condition->has_else)
    pp_error(pp, "#%.*s comes after #else", STR_ARGS(directive));
  condition->has_else = str_equal(directive, STR("else"));
  condition->is_skipping =
      condition->is_settled || (!condition->has_else && !branch_is_taken(pp, directive, tokens));
  condition->is_settled |= !condition->is_skipping;
}

static void define(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (starts_with_name(pp, directive, tokens))
    pp_define(pp, tokens);
}

static void undefine(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (starts_with_name(pp, directive, tokens))
    pp_set_macro(pp, tokens.items[0].text, (PpMacro){0});
}

static void include(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (pp->is_in_arguments)
    pp_error(pp, "#%.*s can't stand among a macro's arguments", STR_ARGS(directive));
  else
    pp_include(pp, tokens);
}

static void complain(Preprocessor *pp, Str directive, PpSlice tokens) {
  Text message = {0};
  pp_write(&message, tokens);
  if (str_equal(directive, STR("error")))
    pp_error(pp, "#error%s", text_string(&message));
  else
    diag_warning(pp->diags, pp->line, "#warning%s", text_string(&message));
  text_free(&message);
}

// `#pragma once` is the only one of these that has an effect.
static void note(Preprocessor *pp, Str directive, PpSlice tokens) {
  if (str_equal(directive, STR("pragma")) && pp_slice_has(tokens, 0, "once") &&
      !map_put(&pp->included_once, pp->file->identity, 1))
    pp_out_of_memory(pp);
}

static const struct {
  char name[9];
  bool runs_when_skipping;
  void (*run)(Preprocessor *pp, Str directive, PpSlice tokens);
} directives[] = {
    {"define", false, define},
    {"undef", false, undefine},
    {"include", false, include},
    {"if", true, open_condition},
    {"ifdef", true, open_condition},
    {"ifndef", true, open_condition},
    {"elif", true, continue_condition},
    {"elifdef", true, continue_condition},
    {"elifndef", true, continue_condition},
    {"else", true, continue_condition},
    {"endif", true, continue_condition},
    {"error", false, complain},
    {"warning", false, complain},
    {"pragma", false, note},
    {"line", false, note},
};

// False for a line that is no directive, such as an assembler's `#` comment.
static bool run_directive(Preprocessor *pp, PpSlice line) {
  if (!pp_slice_has(line, 0, "#"))
    return false;
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    if (!pp_slice_has(line, 1, directives[i].name))
      continue;
    if (directives[i].runs_when_skipping || !is_skipping(pp))
      directives[i].run(pp, line.items[1].text, pp_rest(line, 2));
    return true;
  }
  return line.count == 1;
}

bool pp_read_text_line(Preprocessor *pp, PpTokens *tokens) {
  while (pp_read_line(pp, tokens)) {
    if (!pp->is_in_arguments)
      pp->line_work = 0;
    if (tokens->count > 0 && !run_directive(pp, pp_view(tokens)) && !is_skipping(pp))
      return true;
  }
  return false;
}
