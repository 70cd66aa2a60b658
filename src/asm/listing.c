// Listings have lost their sections and alignment, and their names hold blanks and punctuation.
//
// Code goes to `.text` and all data to `.data`. A name that the listing defines is found by the
// longest match; one that it only uses ends where its brackets say.

#include "asm/pass.h"

// As much as any load or store needs.
enum { OBJECT_ALIGNMENT = 16 };

void listing_free(Listing *listing) {
  names_free(&listing->labels);
  names_free(&listing->stems);
  map_free(&listing->sizes);
  map_free(&listing->twins);
  VEC_FREE(&listing->label_by_stem);
  VEC_FREE(&listing->anchors);
}

// Names -------------------------------------------------------------------------------------------

static bool starts_comment(const Lexer *lex, const char *at) {
  Lexer there = *lex;
  there.at = at;
  // `{lambda()#1}` and `{parm#2}` hold no comment.
  bool numbers_a_name =
      *at == '#' && char_is(at[1], CHAR_DIGIT) && *skip_chars(at + 1, CHAR_DIGIT) == '}';
  return lex_at_end(&there) && !numbers_a_name;
}

Str listing_peek_label(const Lexer *lex) {
  const char *start = lex->at;
  const char *at = skip_chars(start, CHAR_NAME);
  bool is_plain = at[0] == ':' && at[1] != ':';
  if (is_plain || *start == '.' || *start == '#' || *start == '"')
    return (Str){start, 0};
  while (!starts_comment(lex, at) && at - start < LISTING_MAX_NAME_SIZE) {
    if (*at == ':' && starts_comment(lex, skip_chars(at + 1, CHAR_BLANK)))
      return str_between(start, at);
    at++;
  }
  return (Str){start, 0};
}

static bool add_label(Listing *listing, Str name) {
  size_t known = listing->labels.texts.count;
  NameId label = names_intern(&listing->labels, name);
  if (label == NO_NAME || !map_put(&listing->sizes, name.size, 1))
    return false;
  listing->longest = max_u64(listing->longest, name.size);
  const char *parameters = memchr(name.data, '(', name.size);
  if (label < known || !parameters)
    return true;
  if (!VEC_RESERVE(&listing->label_by_stem, 1))
    return false;
  NameId stem = names_intern(&listing->stems, str_between(name.data, parameters));
  if (stem == NO_NAME || stem == listing->label_by_stem.count)
    return stem != NO_NAME && VEC_PUSH(&listing->label_by_stem, label);
  listing->label_by_stem.items[stem] = NO_NAME;
  return true;
}

static bool ends_name(char c) {
  return char_is(c, CHAR_ENDS_OPERAND | CHAR_BLANK | CHAR_MAY_END) || c == '+' || c == '-' ||
         c == '@';
}

// Past `operator<<` and its like, whose brackets match nothing.
static const char *skip_operator(const char *at) {
  if ((at[0] == '(' && at[1] == ')') || (at[0] == '[' && at[1] == ']'))
    return at + 2;
  // A `<` after any other sign, or after `<<`, opens the template's arguments.
  at += at[0] != '<' ? 0 : at[1] == '<' ? 2 : 1;
  return at + strspn(at, ">=!+-*/%&|^~,");
}

// The end of a demangled name, judged by its form alone.
static const char *skip_demangled(const Lexer *lex) {
  const char *at = lex->at;
  const char *end = at;
  for (size_t depth = 0; !starts_comment(lex, at) && at - lex->at < LISTING_MAX_NAME_SIZE;) {
    if (char_is(*at, CHAR_NAME)) {
      Str word = str_between(at, skip_chars(at, CHAR_NAME));
      at += word.size;
      end = at = str_equal(word, STR("operator")) ? skip_operator(at) : at;
      continue;
    }
    bool closes = strchr(")]>}", *at) && at[-1] != '-';
    bool is_hyphen = *at == '-' && char_is(at[-1], CHAR_NAME) && at[1] >= 'a';
    if (depth == 0 && !is_hyphen && (closes || strchr(",+-@", *at)))
      break;
    depth += (strchr("([<{", *at) != NULL) - closes;
    end = char_is(*at, CHAR_BLANK) ? end : at + 1;
    at++;
  }
  return end;
}

static bool looks_demangled(Str name) {
  return str_contains(name, STR("::")) || str_contains(name, STR(" for ")) ||
         str_contains(name, STR("(")) ||
         (str_contains(name, STR("<")) && str_ends_with(name, STR(">"))) ||
         str_contains(name, STR("[abi:"));
}

Str listing_peek_name(const Pass *pass) {
  const Lexer *lex = &pass->as.lex;
  Str plain = lex_peek_name(lex);
  char next = plain.data[plain.size];
  if (next == '\n' || next == ',' || next == ')' || (plain.size == 0 && next != '(') ||
      plain.data[0] == '.')
    return plain;
  size_t most = strnlen(lex->at, min_u64(pass->listing.longest, LISTING_MAX_NAME_SIZE));
  const char *line_end = memchr(lex->at, '\n', most);
  Str by_form = str_between(lex->at, skip_demangled(lex));
  if (plain.size == 0 && !str_starts_with(by_form, STR("(anonymous namespace)")))
    return plain;
  Str name = looks_demangled(by_form) ? by_form : plain;
  for (size_t size = line_end ? (size_t)(line_end - lex->at) : most; size > name.size; size--)
    if (ends_name(lex->at[size]) && map_get(&pass->listing.sizes, size) &&
        names_find(&pass->listing.labels, (Str){lex->at, size}) != NO_NAME)
      return (Str){lex->at, size};
  return name;
}

static void find_thread_access(Listing *listing, const Source *source) {
  static const char operators[][12] = {":tprel_", ":gottprel:", ":tlsdesc:", "%tprel_", "%tls_"};
  for (size_t i = 0; i < COUNT_OF(operators); i++) {
    size_t size = strlen(operators[i]);
    const char *at = memmem(source->text.data, source->text.size, operators[i], size);
    if (at)
      listing->thread_access = source_span(source, (Str){at, size});
  }
}

void listing_start(Pass *pass, const Source *source) {
  find_thread_access(&pass->listing, source);
  Diags unheard = {.least_kept = DIAG_ERROR + 1};
  Lexer lex = lex_open(source, pass->as.lex.syntax, &unheard);
  for (; !lex_at_end_of_source(&lex); lex_skip_line(&lex), lex_next_statement(&lex)) {
    Str name = listing_peek_label(&lex);
    if (name.size == 0 && *lex.at == '"')
      name = (Str){lex.at + 1, strcspn(lex.at + 1, "\"\n")};
    else if (name.size == 0)
      name = lex_peek_name(&lex);
    const char *after = name.data + name.size + (*lex.at == '"');
    if (name.size > 0 && *after == ':' && !add_label(&pass->listing, name))
      pass_out_of_memory(pass);
  }
}

// The filter drops the line that makes a complete object's constructor an alias of the base's.
static NameId find_base_object_twin(Pass *pass, Str name) {
  Str complete = STR("[complete object ");
  const char *mark = memmem(name.data, name.size, complete.data, complete.size);
  if (!mark)
    return NO_NAME;
  Text twin = {0};
  Str rest = str_between(mark + complete.size, name.data + name.size);
  text_printf(&twin, "%.*s[base object %.*s", (int)(mark - name.data), name.data, STR_ARGS(rest));
  NameId label = names_find(&pass->listing.labels, text_view(&twin));
  if (twin.failed)
    pass_out_of_memory(pass);
  text_free(&twin);
  return label;
}

static Str full_name(Pass *pass, Str name) {
  const Listing *listing = &pass->listing;
  if (names_find(&listing->labels, name) != NO_NAME)
    return name;
  NameId stem = names_find(&listing->stems, name);
  NameId label =
      stem == NO_NAME ? find_base_object_twin(pass, name) : listing->label_by_stem.items[stem];
  return label == NO_NAME ? name : listing->labels.texts.items[label];
}

static SymbolId twin_of(Pass *pass, SymbolId symbol) {
  SymbolId twin = (SymbolId)map_get(&pass->listing.twins, symbol);
  if (twin)
    return twin;
  twin = object_new_symbol(pass->as.object, pass_symbol(pass, symbol)->name);
  pass_symbol(pass, twin)->is_temporary = false;
  if (twin && !map_put(&pass->listing.twins, symbol, twin))
    pass_out_of_memory(pass);
  return twin;
}

static bool is_destructor(Str name) {
  return str_contains(name, STR("::~"));
}

// A class's two destructors may demangle alike. Its table of virtual functions names the ordinary
// one and then the one that also frees, which compilers define in that order.
SymbolId listing_lookup(Pass *pass, Str name) {
  Listing *listing = &pass->listing;
  SymbolId symbol = object_intern(pass->as.object, full_name(pass, name));
  if (pass->forward.is_in_instruction || pass->as.object->current->content != CONTENT_DATA)
    return symbol;
  bool is_repeat = symbol == listing->latest_datum && is_destructor(name) &&
                   emit_place(asm_emitter(&pass->as)).offset > listing->latest_datum_offset;
  listing->latest_datum = symbol;
  listing->latest_datum_offset = emit_place(asm_emitter(&pass->as)).offset;
  return is_repeat ? twin_of(pass, symbol) : symbol;
}

SymbolId listing_new_label(Pass *pass, Str name) {
  SymbolId symbol = object_intern(pass->as.object, name);
  if (!str_contains(name, STR("::")))
    return symbol;
  if (is_destructor(name) && symbols_is_defined(pass, symbol))
    symbol = twin_of(pass, symbol);
  // Constructors come in twins too, which do the same unless there are virtual bases.
  return symbols_is_defined(pass, symbol) ? object_new_symbol(pass->as.object, name) : symbol;
}

bool listing_skips_size(Pass *pass) {
  Str name = listing_peek_name(pass);
  bool may_have_twin = str_contains(name, STR("::")) && str_ends_with(name, STR(")"));
  if (may_have_twin)
    lex_skip_line(&pass->as.lex);
  return may_have_twin;
}

// Placement ---------------------------------------------------------------------------------------

static bool is_anchor(const Symbol *symbol) {
  return str_starts_with(symbol->name, STR(".LANCHOR"));
}

static void name_the_filters(Pass *pass) {
  diag_hint(pass->as.diags, "%s", LISTING_FILTER_HINT);
}

// An array's first values have a label that nothing names, so the filter takes them away.
static void check_block_has_data(Pass *pass) {
  if (!pass->listing.new_block)
    return;
  const Symbol *anchor = pass_symbol(pass, pass->listing.new_block);
  diag_error(pass->as.diags, anchor->where, "the listing has lost the data at '%.*s'",
             STR_ARGS(anchor->name));
  name_the_filters(pass);
}

bool listing_takes_assignment(Pass *pass, SymbolId symbol, Expr value) {
  if (value.symbol == symbol && !value.subtract && value.addend == 0)
    return true;
  if (!pass->sections.is_placed_by_content || !is_anchor(pass_symbol(pass, symbol)) ||
      symbols_is_defined(pass, symbol) || !value.symbol || value.subtract ||
      pass_symbol(pass, value.symbol)->name.size > 0)
    return false;
  // The anchor is `. + N`, where the dot has to move with the block that follows.
  if (value.addend == 0) {
    check_block_has_data(pass);
    pass->listing.new_block = symbol;
  }
  pass_symbol(pass, symbol)->where = pass->as.where;
  if (sections_note_label(pass, value.symbol) &&
      !VEC_PUSH(&pass->listing.anchors, (Anchor){symbol, value}))
    pass_out_of_memory(pass);
  return true;
}

// A compiler's label may be the last thing in its code, unless it is of a kind that names data.
static bool is_code_label(const Symbol *symbol) {
  return str_starts_with(symbol->name, STR(".L")) && !strchr("C._", symbol->name.data[2]);
}

// gcc reaches the objects of a block by their offsets from its anchor, and spells out the padding
// between them. Anywhere else, a label starts an object whose alignment has been lost.
void listing_place(Pass *pass, Content content, unsigned unit) {
  Listing *listing = &pass->listing;
  Object *object = pass->as.object;
  const Sections *sections = &pass->sections;
  size_t first = 0;
  if (content == CONTENT_CODE) {
    check_block_has_data(pass);
    listing->is_in_anchored_block = false;
    object_switch(object, SECTION_TEXT);
  } else {
    while (object->current->id == SECTION_TEXT && first + 1 < sections->waiting.count &&
           is_code_label(pass_symbol(pass, sections->waiting.items[first])))
      first++;
    object_switch(object, SECTION_DATA);
    bool keeps_offsets = listing->is_in_anchored_block && !listing->new_block;
    if (sections->waiting.count > 0)
      object_align(object, keeps_offsets ? unit : OBJECT_ALIGNMENT, 0, 1, 0);
    listing->is_in_anchored_block |= listing->new_block != NO_SYMBOL;
  }
  listing->new_block = NO_SYMBOL;
  sections_move_labels(pass, first);
}

static void report_lost(Pass *pass, const Symbol *symbol) {
  diag_error(pass->as.diags, symbol->where, "the listing never defines '%.*s'",
             STR_ARGS(symbol->name));
  name_the_filters(pass);
}

static void report_ambiguous(Pass *pass, const Symbol *symbol) {
  const Names *labels = &pass->listing.labels;
  diag_error(pass->as.diags, symbol->where, "several functions are called '%.*s'",
             STR_ARGS(symbol->name));
  for (size_t i = 0; i < labels->texts.count; i++) {
    Str label = labels->texts.items[i];
    if (str_starts_with(label, symbol->name) && label.data[symbol->name.size] == '(') {
      diag_hint(pass->as.diags, "write one in full, such as '%.*s'", STR_ARGS(label));
      return;
    }
  }
}

static void check_thread_data(Pass *pass) {
  if (!pass->listing.thread_access.start || !pass->sections.is_placed_by_content)
    return;
  diag_error(pass->as.diags, pass->listing.thread_access,
             "the listing has lost the sections that say which variables are thread-local");
  name_the_filters(pass);
}

// The filter drops the table that has C++'s global objects constructed before `main`.
static void restore_constructors(Pass *pass) {
  Object *object = pass->as.object;
  const Names *labels = &pass->listing.labels;
  SectionSpec spec = object_default_spec(STR(".init_array"));
  unsigned bytes = object->target->word_bytes;
  if (object_find_section(object, spec.name))
    return;
  for (size_t i = 0; i < labels->texts.count; i++) {
    Str name = labels->texts.items[i];
    if (!str_starts_with(name, STR("_GLOBAL__sub_I_")))
      continue;
    object_switch(object, object_section(object, &spec));
    object_align(object, bytes, 0, 1, 0);
    object_fixup(object, FIXUP_DATA(bytes), object_intern(object, name), NO_SYMBOL, 0, NO_SPAN);
    emit_value(object_emitter(object), 0, bytes);
  }
}

bool listing_finish(Pass *pass) {
  size_t errors = pass->as.diags->error_count;
  const Listing *listing = &pass->listing;
  check_block_has_data(pass);
  check_thread_data(pass);
  restore_constructors(pass);
  for (size_t i = 0; i < listing->anchors.count; i++) {
    const Anchor *anchor = &listing->anchors.items[i];
    object_define(pass->as.object, anchor->symbol, anchor->value.symbol, anchor->value.addend);
  }
  for (SymbolId id = 1; id < pass->as.object->symbols.count; id++) {
    const Symbol *symbol = pass_symbol(pass, id);
    if (symbols_is_defined(pass, id) || symbol->where.start == 0 || diags_are_full(pass->as.diags))
      continue;
    if (str_starts_with(symbol->name, STR(".L")))
      report_lost(pass, symbol);
    else if (names_find(&listing->stems, symbol->name) != NO_NAME)
      report_ambiguous(pass, symbol);
  }
  return pass->as.diags->error_count == errors;
}
