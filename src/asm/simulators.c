// The RARS and Venus dialects. Their data rules are in data.c and their macros in macros.c.

#include <sys/stat.h>
#include <unistd.h>

#include "asm/pass.h"

struct NamesLink {
  Names names;
  NamesLink *next;
};

void simulator_free(Simulator *simulator) {
  names_free(&simulator->equivalences);
  VEC_FREE(&simulator->meanings);
  map_free(&simulator->imported);
  VEC_FREE(&simulator->imports);
  for (NamesLink *link = simulator->label_sets; link; link = link->next)
    names_free(&link->names);
}

// Takes the rest of the statement and adds it to `out`, with each `.eqv` name replaced. Returns
// whether there was any.
static bool substitute(Pass *pass, Text *out) {
  Lexer *lex = &pass->as.lex;
  const char *copied = lex->at;
  bool has_replaced = false;
  while (!lex_at_end(lex) && out->count <= asm_expansion_limit(pass->as.options)) {
    Str token = lex_peek_token(lex);
    NameId id = names_find(&pass->simulator.equivalences, token);
    if (id != NO_NAME) {
      text_add(out, str_between(copied, token.data));
      text_add(out, pass->simulator.meanings.items[id]);
      copied = token.data + token.size;
      has_replaced = true;
    }
    lex_take(lex, token);
  }
  text_add(out, lex_since(lex, copied));
  return has_replaced;
}

bool directive_equivalence(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  Simulator *simulator = &pass->simulator;
  Str name = lex_name(lex);
  if (name.size == 0)
    return lex_expected(lex, "a name");
  lex_accept(lex, ',');
  if (lex_at_end(lex))
    return lex_expected(lex, "the text that the name stands for");
  Text *text = &pass->macros.expansion;
  text->count = 0;
  substitute(pass, text);
  if (!inputs_charge(pass, text->count))
    return false;
  Str meaning = {arena_copy(&pass->macros.arena, text_view(text)), text->count};
  NameId id = meaning.data && !text->failed && VEC_RESERVE(&simulator->meanings, 1)
                  ? names_intern(&simulator->equivalences, name)
                  : NO_NAME;
  if (id == NO_NAME)
    return pass_out_of_memory(pass);
  if (id < simulator->meanings.count && !str_equal(meaning, simulator->meanings.items[id]))
    return lex_error(lex, name, "'%.*s' already stands for '%.*s'", STR_ARGS(name),
                     STR_ARGS(simulator->meanings.items[id]));
  simulator->meanings.count = simulator->equivalences.texts.count;
  simulator->meanings.items[id] = meaning;
  return true;
}

// Directives that open or close a block must stay in the text that holds the block.
static bool may_substitute(Pass *pass) {
  Str word = lex_peek_name(&pass->as.lex);
  if (pass->simulator.meanings.count == 0 || pass->inputs.current->kind == INPUT_SUBSTITUTION ||
      word.data[word.size] == ':')
    return false;
  const Directive *directive = word.data[0] == '.' ? directive_find(pass, word) : NULL;
  DirectiveHandler *handler = directive ? directive->handler : NULL;
  return handler != directive_equivalence && handler != directive_macro &&
         handler != directive_repeat && handler != directive_iterate && handler != directive_if &&
         handler != directive_else;
}

static bool reads_substituted(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  Text *text = &pass->macros.expansion;
  text->count = 0;
  if (!substitute(pass, text)) {
    lex->at = pass->statement;
    return false;
  }
  inputs_run_expansion(pass, &(Input){.kind = INPUT_SUBSTITUTION}, str_from(lex->source->name),
                       text, lex_position(lex, pass->statement));
  return true;
}

// A list of data may go on over several lines.
static bool reads_continued_list(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  const Directive *list = pass->simulator.list;
  Str word = lex_peek_token(lex);
  bool is_name = char_is(*lex->at, CHAR_NAME_START);
  char next = *skip_chars(word.data + word.size, CHAR_BLANK);
  if (!list || (pass->as.object->current->spec.flags & SHF_EXECINSTR) || *lex->at == '.' ||
      (next == ':' && (is_name || list->handler == directive_strings)))
    return false;
  if (is_name && (macros_find(pass, word) || (next != ',' && !char_is(next, CHAR_MAY_END))))
    return false;
  if (!list->handler(pass, list->variant) || !pass_expect_end(pass))
    lex_rest(lex);
  return true;
}

bool simulator_reads_statement(Pass *pass) {
  return (may_substitute(pass) && reads_substituted(pass)) || reads_continued_list(pass);
}

static bool note_globals(Pass *pass, Lexer *lex, Names *globals) {
  Str word = lex_name(lex);
  const Directive *directive = word.data[0] == '.' ? directive_find(pass, word) : NULL;
  if (!directive || directive->handler != directive_binding)
    return true;
  for (; (word = lex_name(lex)).size > 0; lex_accept(lex, ','))
    if (names_intern(globals, word) == NO_NAME)
      return false;
  return true;
}

static bool scan_names(Pass *pass, Lexer lex, const char *end, Names *labels, Names *globals) {
  while (lex.at < end) {
    const char *start = lex.at;
    Str word = lex_name(&lex);
    if (word.size > 0 && lex_accept(&lex, ':')) {
      if (names_intern(labels, word) == NO_NAME)
        return false;
      continue;
    }
    lex.at = start;
    if (!note_globals(pass, &lex, globals))
      return false;
    lex_rest(&lex);
    lex_next_statement(&lex);
  }
  return true;
}

const Names *simulator_collect_labels(Pass *pass, Lexer lex, const char *end) {
  Names labels = {0};
  Names globals = {0};
  NamesLink *link = ARENA_NEW(&pass->macros.arena, NamesLink, 1);
  bool ok = link && scan_names(pass, lex, end, &labels, &globals);
  if (link) {
    link->next = pass->simulator.label_sets;
    pass->simulator.label_sets = link;
  }
  for (size_t i = 0; ok && i < labels.texts.count; i++)
    if (names_find(&globals, labels.texts.items[i]) == NO_NAME)
      ok = names_intern(&link->names, labels.texts.items[i]) != NO_NAME;
  names_free(&labels);
  names_free(&globals);
  if (!ok)
    pass_out_of_memory(pass);
  return ok ? &link->names : NULL;
}

PrivateLabels simulator_make_private(Pass *pass, const Names *labels) {
  PrivateLabels private = {labels, (SymbolId)pass->as.object->symbols.count};
  for (size_t i = 0; labels && i < labels->texts.count; i++)
    if (object_new_symbol(pass->as.object, labels->texts.items[i]) == NO_SYMBOL)
      return (PrivateLabels){0};
  return private;
}

SymbolId simulator_find_label(const Pass *pass, Str name) {
  for (const Input *input = pass->inputs.current; input; input = input->outer) {
    NameId id = input->labels.names ? names_find(input->labels.names, name) : NO_NAME;
    if (id != NO_NAME)
      return input->labels.first + id;
  }
  return NO_SYMBOL;
}

bool directive_import(Pass *pass, int variant) {
  (void)variant;
  Simulator *simulator = &pass->simulator;
  char path[PATH_MAX];
  struct stat status = {0};
  int descriptor = inputs_open(pass, ASM_FILE_SOURCE, path);
  bool ok = descriptor >= 0;
  uint64_t identity =
      ok && fstat(descriptor, &status) == 0 ? hash_mix(status.st_dev) ^ status.st_ino : 0;
  if (ok && map_get(&simulator->imported, identity)) {
    close(descriptor);
  } else if (ok) {
    const Source *source = inputs_read(pass, descriptor, path);
    ok = source &&
         ((VEC_PUSH(&simulator->imports, source) && map_put(&simulator->imported, identity, 1)) ||
          pass_out_of_memory(pass));
  }
  return ok;
}

// Venus assembles each import by itself, so only its global labels are shared.
void simulator_read_imports(Pass *pass) {
  const Simulator *simulator = &pass->simulator;
  for (size_t i = 0; i < simulator->imports.count && pass->inputs.flow == INPUT_GO_ON; i++) {
    const Source *source = simulator->imports.items[i];
    Lexer lex = lex_open(source, pass->as.lex.syntax, pass->as.diags);
    const Names *labels =
        simulator_collect_labels(pass, lex, source->text.data + source->text.size);
    Input input = {INPUT_FILE, .labels = simulator_make_private(pass, labels)};
    for (size_t j = 0; input.labels.names && j < labels->texts.count; j++)
      pass_symbol(pass, input.labels.first + (SymbolId)j)->is_temporary = false;
    sections_switch(pass, SECTION_TEXT, 0);
    inputs_run_source(pass, input, lex.source);
  }
}

bool simulator_switch_section(Pass *pass, SectionId known) {
  enum { LOWEST_MAPPED = 0x10000 };
  Object *object = pass->as.object;
  SectionId *placed = &pass->simulator.placed[known];
  const char *start = pass->as.lex.at;
  int64_t address = 0;
  bool has_address = !lex_at_end(&pass->as.lex);
  if (has_address && !pass_number_in(pass, "an address", 0, INT32_MAX, &address))
    return false;
  if (address >= LOWEST_MAPPED) {
    SectionSpec spec = object->sections.items[known]->spec;
    spec.address = (uint32_t)address;
    spec.unique = (uint32_t)object->sections.count;
    *placed = object_section(object, &spec);
    pass_symbol(pass, object->sections.items[*placed]->symbol)->where =
        pass_span_since(pass, start);
  } else if (has_address) {
    diag_warning(pass->as.diags, pass_span_since(pass, start),
                 "there is no memory below 0x%x, so what follows goes to the usual place",
                 LOWEST_MAPPED);
  }
  sections_switch(pass, *placed ?: known, 0);
  return true;
}

// With a size, RARS's `.extern` reserves room. Otherwise it says what is true anyway.
bool directive_extern(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  const char *start = lex->at;
  lex_name(lex);
  lex_accept(lex, ',');
  if (is_simulator(pass->as.dialect) && char_is(*lex->at, CHAR_DIGIT)) {
    lex->at = start;
    return directive_common(pass, false);
  }
  lex_rest(lex);
  return true;
}
