// The assembler from start to finish: passes over the source, layout, and the finished object.

#include "asm/apple.h"
#include "asm/pass.h"

static unsigned syntax_of(const AsmOptions *options) {
  unsigned syntax = options->target->syntax;
  if (options->dialect == DIALECT_APPLE)
    return syntax | LEX_SEMICOLON_COMMENTS | LEX_PERCENT_SEPARATORS;
  return is_simulator(options->dialect) ? syntax | LEX_OPTIONAL_COMMAS : syntax;
}

static void pass_free(Pass *pass) {
  const AsmTarget *target = pass->as.options->target;
  if (pass->as.state && target->release)
    target->release(&pass->as);
  free(pass->as.state);
  VEC_FREE(&pass->string);
  VEC_FREE(&pass->conditionals);
  VEC_FREE(&pass->relocations);
  VEC_FREE(&pass->sections.stack);
  VEC_FREE(&pass->sections.waiting);
  VEC_FREE(&pass->formulas.all);
  VEC_FREE(&pass->formulas.fillers);
  VEC_FREE(&pass->forward.answered);
  VEC_FREE(&pass->forward.asked);
  VEC_FREE(&pass->symbols.late);
  VEC_FREE(&pass->symbols.lazy_texts);
  numbered_free(&pass->numbered);
  listing_free(&pass->listing);
  simulator_free(&pass->simulator);
  macros_free(&pass->macros);
}

// Points the cursor at an option's value, so that it is read as it would be in a source.
static bool open_option(Pass *pass, const char *option, Str text) {
  const Source *source = sources_add(pass->sources, option, text);
  if (!source)
    return pass_out_of_memory(pass);
  pass->as.lex = lex_open(source, pass->as.lex.syntax, pass->as.diags);
  pass->as.where = source_span(source, source->text);
  pass->statement = source->text.data;
  return true;
}

static bool read_scratch(Pass *pass, const char *name) {
  enum { LAST_GENERAL = 31 };
  unsigned number = 0;
  if (!open_option(pass, "--scratch", str_from(name)))
    return false;
  if (!pass->as.options->target->dwarf_register(&pass->as, &number) || number > LAST_GENERAL ||
      !lex_at_end(&pass->as.lex))
    return diag_error(pass->as.diags, pass->as.where, "'%s' is not a general register", name);
  pass->as.object->scratch = (uint8_t)number;
  return true;
}

static bool read_definition(Pass *pass, const char *definition) {
  Text text = {0};
  text_printf(&text, strchr(definition, '=') ? "%s" : "%s=1", definition);
  bool ok = text.failed ? pass_out_of_memory(pass) : open_option(pass, "-D", text_view(&text));
  text_free(&text);
  Str name;
  return ok && symbols_take_name(pass, &name) && lex_expect(&pass->as.lex, '=') &&
         symbols_assign(pass, name, ASSIGN_SET) && pass_expect_end(pass);
}

static bool pass_start(Pass *pass, Str name) {
  Assembler *as = &pass->as;
  const AsmOptions *options = as->options;
  as->lex.syntax = syntax_of(options);
  as->object = object_new(options->object_target, as->diags, name);
  as->state = calloc(1, options->target->state_size + 1);
  if (!as->object || !as->state)
    return pass_out_of_memory(pass);
  as->object->keeps_lines = options->is_for_running;
  if (options->memory_limit)
    as->object->quota.most = min_u64(as->object->quota.most, options->memory_limit);
  sections_start(pass);
  if (!debug_start(pass) || !open_option(pass, "options", STR("")) ||
      (options->target->start && !options->target->start(as)) ||
      (options->scratch && !read_scratch(pass, options->scratch)))
    return false;
  for (size_t i = 0; i < options->definition_count; i++)
    if (!read_definition(pass, options->definitions[i]))
      return false;
  return true;
}

static void pass_read(Pass *pass, const Source *const *inputs, size_t input_count) {
  Assembler *as = &pass->as;
  for (size_t i = 0; i < input_count && as->dialect == DIALECT_LISTING; i++)
    listing_start(pass, inputs[i]);
  for (size_t i = 0; i < input_count; i++)
    inputs_run_source(pass, (Input){.kind = INPUT_FILE}, inputs[i]);
  simulator_read_imports(pass);
}

// False when the object couldn't be laid out.
static bool pass_finish(Pass *pass) {
  Assembler *as = &pass->as;
  if (pass->inputs.flow == INPUT_STOP)
    return false;
  numbered_finish(pass);
  symbols_name_sections(pass);
  if (as->dialect == DIALECT_LISTING && !listing_finish(pass))
    return false;
  if (as->dialect == DIALECT_APPLE)
    apple_rename_symbols(pass);
  for (SymbolId id = 1; as->options->keeps_temporaries && id < as->object->symbols.count; id++)
    if (str_starts_with(pass_symbol(pass, id)->name, STR(".L")) &&
        object_find_symbol(as->object, pass_symbol(pass, id)->name) == id)
      pass_symbol(pass, id)->is_temporary = false;
  if (as->options->target->finish)
    as->options->target->finish(as);
  if (as->diags->out_of_memory || !formulas_lay_out(pass))
    return false;
  symbols_finish(pass);
  relocations_add_written(pass);
  return true;
}

Object *asm_assemble(const AsmOptions *options, Sources *sources, const Source *const *inputs,
                     size_t input_count, Diags *diags) {
  const Diags before = *diags;
  Questions answers = {0};
  for (unsigned round = 1;; round++) {
    Pass pass = {.as = {.diags = diags, .options = options, .dialect = options->dialect},
                 .sources = sources,
                 .forward.answered = answers};
    bool is_laid_out = pass_start(&pass, input_count ? str_from(inputs[0]->name) : STR(""));
    if (is_laid_out) {
      pass_read(&pass, inputs, input_count);
      is_laid_out = pass_finish(&pass);
    }
    const Question *changed = is_laid_out ? forward_answer(&pass) : NULL;
    bool goes_again = changed && round < FORWARD_MAX_PASSES && !diags->out_of_memory;
    if (goes_again) {
      answers = pass.forward.asked;
      pass.forward.asked = (Questions){0};
      diags_withdraw(diags, &before);
    } else if (changed) {
      diag_error(diags, changed->where,
                 "this instruction's size and its operand keep changing each other");
    }
    Object *object = pass.as.object;
    pass_free(&pass);
    if (!goes_again && is_laid_out && object_finish(object) &&
        diags->error_count == before.error_count)
      return object;
    object_free(object);
    if (!goes_again)
      return NULL;
  }
}
