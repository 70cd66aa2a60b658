// Defining and calling macros, and repeating blocks.

#include "asm/pass.h"

static Str to_lower(Str name, char *buffer) {
  for (size_t i = 0; i < name.size; i++)
    buffer[i] = (char)(name.data[i] | ((unsigned)(name.data[i] - 'A') < 26) << 5);
  return (Str){buffer, name.size};
}

static NameId find_name(const Macros *macros, Str name) {
  char buffer[MACRO_MAX_NAME_SIZE];
  return name.size > sizeof buffer ? NO_NAME : names_find(&macros->names, to_lower(name, buffer));
}

const Macro *macros_find(const Pass *pass, Str name) {
  NameId id = find_name(&pass->macros, name);
  return id == NO_NAME ? NULL : pass->macros.by_name.items[id];
}

void macros_free(Macros *macros) {
  for (size_t i = 0; i < macros->plans.count; i++)
    VEC_FREE(&macros->plans.items[i]->pieces);
  VEC_FREE(&macros->plans);
  names_free(&macros->names);
  VEC_FREE(&macros->by_name);
  VEC_FREE(&macros->parameters);
  VEC_FREE(&macros->arguments);
  text_free(&macros->expansion);
  arena_free(&macros->arena);
}

static bool opens_block(DirectiveHandler *handler, DirectiveHandler *closer) {
  return closer == directive_end_macro
             ? handler == directive_macro
             : handler == directive_repeat || handler == directive_iterate;
}

// From the end of a block's first statement, takes its body and the directive that closes it.
static const Directive *take_body(Pass *pass, DirectiveHandler *closer, Macro *block) {
  Lexer *lex = &pass->as.lex;
  lex_rest(lex);
  Lexer first = *lex;
  lex_next_statement(&first);
  while (first.at > lex->at && char_is(first.at[-1], CHAR_BLANK))
    first.at--;
  size_t depth = 0;
  for (Str word; (word = inputs_skim(lex, pass->inputs.current->end)).size > 0;) {
    const Directive *directive = word.data[0] == '.' ? directive_find(pass, word) : NULL;
    if (directive && directive->handler == closer && depth-- == 0) {
      block->body = str_between(first.at, word.data);
      block->body_position = lex_position(lex, first.at);
      return directive;
    }
    depth += directive && opens_block(directive->handler, closer);
  }
  const char *missing = closer == directive_end_repeat   ? ".endr"
                        : is_simulator(pass->as.dialect) ? ".end_macro"
                                                         : ".endm";
  diag_error(pass->as.diags, pass->as.where, "this block has no %s", missing);
  return NULL;
}

static Lexer open_body(const Pass *pass, const Macro *block) {
  Lexer lex = pass->as.lex;
  lex_move(&lex, block->body.data);
  return lex;
}

static size_t find_parameter(const MacroParameter *parameters, size_t count, Str name) {
  size_t index = 0;
  while (index < count && !str_equal(parameters[index].name, name))
    index++;
  return index;
}

static bool take_parameter(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  Macros *macros = &pass->macros;
  lex_accept(lex, '%');
  MacroParameter parameter = {.name = lex_name(lex)};
  size_t count = macros->parameters.count;
  if (parameter.name.size == 0)
    return lex_expected(lex, "a parameter's name");
  if (find_parameter(macros->parameters.items, count, parameter.name) < count)
    return lex_error(lex, parameter.name, "there is already a parameter of this name");
  if (count == MACRO_MAX_PARAMETERS)
    return lex_error(lex, parameter.name, "a macro has at most %d parameters",
                     MACRO_MAX_PARAMETERS);
  if (lex_accept(lex, ':')) {
    parameter.is_required = lex_accept_word(lex, STR("req"));
    parameter.takes_rest = !parameter.is_required && lex_accept_word(lex, STR("vararg"));
    if (!parameter.is_required && !parameter.takes_rest)
      return lex_expected(lex, "req or vararg");
  }
  if (lex_accept(lex, '=') && !macros_take_argument(pass, &parameter.fallback))
    return false;
  return VEC_PUSH(&macros->parameters, parameter) || pass_out_of_memory(pass);
}

static bool take_heading(Pass *pass, Macro *macro) {
  Lexer *lex = &pass->as.lex;
  Macros *macros = &pass->macros;
  macro->name = lex_name(lex);
  macro->where = lex_span(lex, macro->name);
  if (macro->name.size == 0)
    return lex_expected(lex, "a macro's name");
  if (macro->name.size > MACRO_MAX_NAME_SIZE)
    return lex_error(lex, macro->name, "a macro's name has at most %d bytes", MACRO_MAX_NAME_SIZE);
  bool has_parentheses = lex_accept(lex, '(');
  macros->parameters.count = 0;
  for (lex_accept(lex, ','); !lex_at_end(lex) && *lex->at != ')'; lex_accept(lex, ','))
    if (!take_parameter(pass))
      return false;
  macro->parameter_count = macros->parameters.count;
  MacroParameter *copies = ARENA_NEW(&macros->arena, MacroParameter, macro->parameter_count);
  if (!copies)
    return pass_out_of_memory(pass);
  for (size_t i = 0; i < macro->parameter_count; i++)
    copies[i] = macros->parameters.items[i];
  macro->parameters = copies;
  return (!has_parentheses || lex_expect(lex, ')')) && pass_expect_end(pass);
}

static const Macro *find_by_count(const Macro *macro, size_t count) {
  while (macro && macro->parameter_count != count)
    macro = macro->namesake;
  return macro;
}

static bool add_macro(Pass *pass, Macro *macro) {
  Macros *macros = &pass->macros;
  macro->namesake = macros_find(pass, macro->name);
  const Macro *clash = macro->style == MACRO_RARS
                           ? find_by_count(macro->namesake, macro->parameter_count)
                           : macro->namesake;
  if (clash) {
    diag_error(pass->as.diags, macro->where, "the macro '%.*s' is already defined",
               STR_ARGS(macro->name));
    return diag_related(pass->as.diags, clash->where, "the first definition is here");
  }
  char *lower = arena_alloc(&macros->arena, macro->name.size);
  NameId id = lower && VEC_RESERVE(&macros->by_name, 1)
                  ? names_intern(&macros->names, to_lower(macro->name, lower))
                  : NO_NAME;
  if (id == NO_NAME)
    return pass_out_of_memory(pass);
  macros->by_name.count = macros->names.texts.count;
  macros->by_name.items[id] = macro;
  macros->sizes_by_initial[lower[0] & 31] |= (uint64_t)1 << macro->name.size % 64;
  return true;
}

bool directive_macro(Pass *pass, int variant) {
  (void)variant;
  Macro *macro = ARENA_NEW(&pass->macros.arena, Macro, 1);
  BodyPlan *plan = ARENA_NEW(&pass->macros.arena, BodyPlan, 1);
  if (!macro || !plan || !VEC_PUSH(&pass->macros.plans, plan))
    return pass_out_of_memory(pass);
  macro->plan = plan;
  bool has_heading = take_heading(pass, macro);
  const Directive *closer = take_body(pass, directive_end_macro, macro);
  if (!has_heading || !closer)
    return false;
  macro->style = (MacroStyle)closer->variant;
  if (pass->as.dialect == DIALECT_APPLE && macro->parameter_count == 0)
    macro->style = MACRO_NUMBERED;
  if (macro->style == MACRO_RARS)
    macro->labels =
        simulator_collect_labels(pass, open_body(pass, macro), macro->body.data + macro->body.size);
  return add_macro(pass, macro);
}

bool directive_purge(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  do {
    Str name = lex_name(lex);
    if (name.size == 0)
      return lex_expected(lex, "a macro's name");
    if (macros_find(pass, name))
      pass->macros.by_name.items[find_name(&pass->macros, name)] = NULL;
    else
      diag_warning(pass->as.diags, lex_span(lex, name), "there is no macro '%.*s'", STR_ARGS(name));
  } while (lex_comma(lex));
  return true;
}

// Takes `name=` if it is there, and gives the parameter that the next argument is for.
static bool take_keyword(Pass *pass, const Macro *macro, size_t *next, size_t *index) {
  Lexer *lex = &pass->as.lex;
  const char *start = lex->at;
  Str name = char_is(*start, CHAR_NAME_START) ? lex_name(lex) : STR("");
  if (name.size > 0 && lex->at[1] != '=' && lex_accept(lex, '=')) {
    *index = find_parameter(macro->parameters, macro->parameter_count, name);
    return *index < macro->parameter_count ||
           lex_error(lex, name, "the macro '%.*s' has no parameter '%.*s'", STR_ARGS(macro->name),
                     STR_ARGS(name));
  }
  lex->at = start;
  *index = (*next)++;
  if (*index < macro->parameter_count)
    return true;
  lex_error(lex, lex_rest(lex), "too many arguments: the macro '%.*s' takes %zu",
            STR_ARGS(macro->name), macro->parameter_count);
  return diag_related(pass->as.diags, macro->where, "it is defined here");
}

static bool take_named_arguments(Pass *pass, const Macro *macro) {
  Lexer *lex = &pass->as.lex;
  if (!VEC_RESERVE(&pass->macros.arguments, macro->parameter_count))
    return pass_out_of_memory(pass);
  Str *arguments = pass->macros.arguments.items;
  pass->macros.arguments.count = macro->parameter_count;
  for (size_t i = 0; i < macro->parameter_count; i++)
    arguments[i] = STR("");
  for (size_t next = 0, index = 0; !lex_at_end(lex); lex_accept(lex, ',')) {
    if (!take_keyword(pass, macro, &next, &index))
      return false;
    if (macro->parameters[index].takes_rest)
      arguments[index] = lex_rest(lex);
    else if (!macros_take_argument(pass, &arguments[index]))
      return false;
  }
  for (size_t i = 0; i < macro->parameter_count; i++) {
    const MacroParameter *parameter = &macro->parameters[i];
    if (arguments[i].size == 0 && parameter->is_required)
      return diag_error(pass->as.diags, pass->as.where, "the macro '%.*s' needs a value for '%.*s'",
                        STR_ARGS(macro->name), STR_ARGS(parameter->name));
    if (arguments[i].size == 0)
      arguments[i] = parameter->fallback;
  }
  return true;
}

// Up to a comma or a closing parenthesis, and for RARS, a blank. Quotes stay.
static Str take_listed_argument(Lexer *lex, bool stops_at_blank) {
  const char *start = lex->at;
  for (size_t depth = 0; !lex_at_end(lex);) {
    bool is_after_blank = lex->at > start && char_is(lex->at[-1], CHAR_BLANK);
    if (depth == 0 && (*lex->at == ',' || *lex->at == ')' || (stops_at_blank && is_after_blank)))
      break;
    depth += (*lex->at == '(') - (*lex->at == ')');
    lex_take(lex, lex_peek_token(lex));
  }
  return lex_since(lex, start);
}

static bool take_listed_arguments(Pass *pass, MacroStyle style) {
  Lexer *lex = &pass->as.lex;
  bool has_parentheses = style == MACRO_RARS && lex_accept(lex, '(');
  for (; !lex_at_end(lex) && *lex->at != ')'; lex_accept(lex, ','))
    if (!VEC_PUSH(&pass->macros.arguments, take_listed_argument(lex, style == MACRO_RARS)))
      return pass_out_of_memory(pass);
  return (!has_parentheses || lex_expect(lex, ')')) && pass_expect_end(pass);
}

bool macros_call(Pass *pass, const Macro *macro) {
  Macros *macros = &pass->macros;
  macros->arguments.count = 0;
  if (!(macro->style == MACRO_GNU ? take_named_arguments(pass, macro)
                                  : take_listed_arguments(pass, macro->style)))
    return false;
  size_t count = macros->arguments.count;
  const Macro *chosen = macro->style == MACRO_RARS ? find_by_count(macro, count) : macro;
  if (!chosen) {
    diag_error(pass->as.diags, pass->as.where, "the macro '%.*s' takes %zu argument%s, not %zu",
               STR_ARGS(macro->name), macro->parameter_count,
               macro->parameter_count == 1 ? "" : "s", count);
    return diag_related(pass->as.diags, macro->where, "it is defined here");
  }
  macros_expand(pass, chosen, macros->arguments.items, count);
  macros->call_count++;
  Input input = {INPUT_MACRO, .labels = simulator_make_private(pass, chosen->labels)};
  inputs_run_expansion(pass, &input, chosen->name, &macros->expansion, chosen->body_position);
  return true;
}

bool directive_exit(Pass *pass, int variant) {
  (void)variant;
  const Input *input = pass->inputs.current;
  while (input && !input_is_macro_like(input))
    input = input->outer;
  if (!input)
    return diag_error(pass->as.diags, pass->as.where, "there is no macro to leave");
  pass->inputs.flow = INPUT_EXIT_MACRO;
  return true;
}

bool directive_alternate(Pass *pass, int variant) {
  pass->macros.is_alternate = variant;
  return true;
}

bool directive_repeat(Pass *pass, int variant) {
  (void)variant;
  int64_t count = 0;
  bool has_count = pass_number_in(pass, "a count", 0, INT32_MAX, &count) && pass_expect_end(pass);
  Macro block = {0};
  if (!take_body(pass, directive_end_repeat, &block) || !has_count ||
      !inputs_charge(pass, (uint64_t)count * (block.body.size + 1)))
    return false;
  while (count > 0 && inputs_run_repeat(pass, block.body))
    count--;
  return true;
}

// False when the block was left early.
static bool run_iteration(Pass *pass, const Macro *block, Str value) {
  macros_expand(pass, block, &value, 1);
  return inputs_run_expansion(pass, &(Input){.kind = INPUT_ITERATION}, block->name,
                              &pass->macros.expansion, block->body_position);
}

static bool run_for_characters(Pass *pass, const Macro *block) {
  Str text = lex_rest(&pass->as.lex);
  bool is_quoted = false;
  for (size_t i = 0; i < text.size; i++) {
    is_quoted ^= text.data[i] == '"';
    if (text.data[i] != '"' && (is_quoted || !char_is(text.data[i], CHAR_BLANK)) &&
        !run_iteration(pass, block, (Str){text.data + i, 1}))
      break;
  }
  return true;
}

static bool run_for_values(Pass *pass, const Macro *block) {
  do {
    Str value;
    if (!macros_take_argument(pass, &value))
      return false;
    if (!run_iteration(pass, block, value))
      break;
    lex_accept(&pass->as.lex, ',');
  } while (!lex_at_end(&pass->as.lex));
  return true;
}

bool directive_iterate(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  MacroParameter parameter = {.name = lex_name(lex)};
  bool has_name = parameter.name.size > 0 || lex_expected(lex, "a parameter's name");
  lex_accept(lex, ',');
  const char *values = lex->at;
  BodyPlan plan = {0};
  Macro block = {variant ? STR(".irpc") : STR(".irp"), .parameters = &parameter,
                 .parameter_count = 1, .plan = &plan};
  if (!take_body(pass, directive_end_repeat, &block) || !has_name)
    return false;
  const char *after = lex->at;
  lex->at = values;
  bool ok =
      variant && !lex_at_end(lex) ? run_for_characters(pass, &block) : run_for_values(pass, &block);
  lex->at = after;
  VEC_FREE(&plan.pieces);
  return ok;
}

bool directive_end_macro(Pass *pass, int variant) {
  (void)variant;
  return diag_error(pass->as.diags, pass->as.where, "there is no .macro for this to end");
}

bool directive_end_repeat(Pass *pass, int variant) {
  (void)variant;
  return diag_error(pass->as.diags, pass->as.where, "there is no .rept or .irp for this to end");
}
