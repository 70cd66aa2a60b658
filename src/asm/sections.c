// Sections and the location counter.

#include <inttypes.h>

#include "asm/apple.h"
#include "asm/pass.h"

static void update_unusual(Sections *sections) {
  sections->is_unusual = sections->is_struct || sections->is_placed_by_content ||
                         sections->aligns_data || sections->holds_only_zeros;
}

static bool is_useless_in_a_run(const SectionSpec *spec) {
  return str_starts_with(spec->name, STR(".debug_")) ||
         str_starts_with(spec->name, STR(".gcc_except_table"));
}

static void note_switch(Pass *pass, SectionId previous) {
  Sections *sections = &pass->sections;
  sections->previous = previous;
  sections->waiting.count = 0;
  sections->is_struct = false;
  sections->is_placed_by_content = false;
  sections->holds_only_zeros = pass->as.object->current->spec.type == SHT_NOBITS;
  sections->aligns_data = pass->as.dialect == DIALECT_RARS;
  if (asm_skips_debug_info(pass->as.options))
    pass->skipped_directives =
        DIRECTIVE_DEBUG |
        (is_useless_in_a_run(&pass->as.object->current->spec) ? DIRECTIVE_DATA : 0);
  update_unusual(sections);
}

void sections_start(Pass *pass) {
  note_switch(pass, SECTION_UNDEFINED);
  pass->sections.is_placed_by_content = pass->as.dialect == DIALECT_LISTING;
  update_unusual(&pass->sections);
}

void sections_switch(Pass *pass, SectionId section, int32_t subsection) {
  SectionId previous = pass->as.object->current->id;
  object_enter(pass->as.object, section, subsection);
  note_switch(pass, previous);
}

Expr sections_location(Pass *pass) {
  if (pass->sections.is_struct)
    return (Expr){.addend = pass->sections.struct_offset};
  return (Expr){.symbol = object_here(pass->as.object)};
}

bool sections_note_label(Pass *pass, SymbolId label) {
  if (!pass->sections.is_struct)
    return VEC_PUSH(&pass->sections.waiting, label) || pass_out_of_memory(pass);
  object_define(pass->as.object, label, NO_SYMBOL, pass->sections.struct_offset);
  return true;
}

void sections_move_labels(Pass *pass, size_t first) {
  for (size_t i = first; i < pass->sections.waiting.count; i++) {
    SymbolId label = pass->sections.waiting.items[i];
    object_bind(pass->as.object, label, pass_symbol(pass, label)->where);
  }
}

static bool report_not_zero(Pass *pass) {
  diag_error(pass->as.diags, pass_span_since(pass, pass->statement), "%.*s can hold only zeros",
             STR_ARGS(pass->as.object->current->spec.name));
  return diag_hint(pass->as.diags, "put values in .data, and instructions in .text");
}

bool sections_emit_zeros(Pass *pass, const Directive *directive) {
  Emitter *emitter = asm_emitter(&pass->as);
  size_t checked = (uintptr_t)emitter->head.cursor - (uintptr_t)emitter->buffer;
  if (!directive->handler(pass, directive->variant))
    return false;
  bool is_zero = true;
  for (; checked < (uintptr_t)emitter->head.cursor - (uintptr_t)emitter->buffer; checked++) {
    is_zero &= emitter->buffer[checked] == 0;
    emitter->buffer[checked] = 0;
  }
  return is_zero || report_not_zero(pass);
}

bool sections_prepare(Pass *pass, Content content, unsigned unit) {
  Sections *sections = &pass->sections;
  if (sections->is_struct) {
    diag_error(pass->as.diags, pass->as.where, "after .struct there can only be room, not content");
    return diag_hint(pass->as.diags, "go back to a section first, with .text or .data");
  }
  if (sections->holds_only_zeros && content == CONTENT_CODE)
    return report_not_zero(pass);
  if (sections->is_placed_by_content) {
    listing_place(pass, content, unit);
  } else if (sections->aligns_data && unit > 1) {
    object_align(pass->as.object, unit, 0, 1, 0);
    sections_move_labels(pass, 0);
  }
  sections->waiting.count = 0;
  return true;
}

static bool take_subsection(Pass *pass, int64_t *subsection) {
  *subsection = 0;
  return lex_at_end(&pass->as.lex) ||
         pass_number_in(pass, "a subsection", INT32_MIN, INT32_MAX, subsection);
}

bool directive_known_section(Pass *pass, int variant) {
  int64_t subsection = 0;
  if (is_simulator(pass->as.dialect) && (variant == SECTION_TEXT || variant == SECTION_DATA))
    return simulator_switch_section(pass, (SectionId)variant);
  if (!take_subsection(pass, &subsection))
    return false;
  sections_switch(pass, (SectionId)variant, (int32_t)subsection);
  return true;
}

bool directive_subsection(Pass *pass, int variant) {
  (void)variant;
  return directive_known_section(pass, (int)pass->as.object->current->parent);
}

// Unlike a symbol's, the name of a section or a group may hold any character.
static bool take_loose_name(Pass *pass, const char *what, Str *name) {
  Lexer *lex = &pass->as.lex;
  if (*lex->at == '"')
    return symbols_take_name(pass, name);
  if (pass->as.dialect == DIALECT_LISTING && *lex->at != '.')
    return symbols_take_name(pass, name);
  const char *start = lex->at;
  while (!lex_at_end(lex) && *lex->at != ',' && !char_is(*lex->at, CHAR_BLANK))
    lex->at++;
  *name = str_between(start, lex->at);
  lex_take(lex, *name);
  return name->size > 0 || lex_expected(lex, what);
}

static bool take_flags(Pass *pass, SectionSpec *spec, uint64_t *given) {
  static const char letters[] = "awxMSGToeR";
  static const uint32_t flags[] = {SHF_ALLOC,   SHF_WRITE,     SHF_EXECINSTR, SHF_MERGE,
                                   SHF_STRINGS, SHF_GROUP,     SHF_TLS,       SHF_LINK_ORDER,
                                   SHF_EXCLUDE, SHF_GNU_RETAIN};
  const char *start = pass->as.lex.at;
  Str text;
  if (!asm_string(&pass->as, &text))
    return false;
  pass->string.items[text.size] = '\0';  // A string is read with room for this.
  for (size_t i = 0; i < text.size; i++) {
    const char *letter = memchr(letters, text.data[i], sizeof letters - 1);
    if (letter) {
      *given |= flags[letter - letters];
    } else if (char_is(text.data[i], CHAR_DIGIT)) {
      char *end;
      *given |= strtoull(text.data + i, &end, 0);
      i = (size_t)(end - text.data) - 1;
    } else if (text.data[i] == '?') {
      const SectionSpec *current = &pass->as.object->current->spec;
      spec->group = current->group;
      spec->is_comdat = current->is_comdat;
      spec->flags |= current->flags & SHF_GROUP;
    } else {
      return diag_error(pass->as.diags, pass_span_since(pass, start),
                        "a section's flags are among \"%s?\", or a number", letters);
    }
  }
  spec->flags |= *given;
  return true;
}

static bool take_type(Pass *pass, SectionSpec *spec) {
  static const struct {
    char name[16];
    uint32_t type;
  } types[] = {{"progbits", SHT_PROGBITS},
               {"nobits", SHT_NOBITS},
               {"note", SHT_NOTE},
               {"init_array", SHT_INIT_ARRAY},
               {"fini_array", SHT_FINI_ARRAY},
               {"preinit_array", SHT_PREINIT_ARRAY}};
  Lexer *lex = &pass->as.lex;
  bool is_quoted = *lex->at == '"';
  lex_move(lex, lex->at + 1);
  if (char_is(*lex->at, CHAR_DIGIT)) {
    int64_t number = 0;
    bool ok = pass_number_in(pass, "a section type", 0, UINT32_MAX, &number);
    spec->type = (uint32_t)number;
    return ok;
  }
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (lex_accept_word(lex, str_from(types[i].name))) {
      // Old compilers call the arrays of constructors progbits.
      if (i > 0 || spec->type == SHT_NOBITS || spec->type == SHT_NOTE)
        spec->type = types[i].type;
      return !is_quoted || lex_expect(lex, '"');
    }
  }
  return lex_expected(lex, "a section type such as @progbits or @nobits");
}

// Takes a comma and this word, or nothing.
static bool accept_option(Lexer *lex, Str word) {
  const char *start = lex->at;
  if (lex_accept(lex, ',') && lex_accept_word(lex, word))
    return true;
  lex->at = start;
  return false;
}

static bool take_group(Pass *pass, SectionSpec *spec) {
  Str name;
  if (!lex_expect(&pass->as.lex, ',') || !take_loose_name(pass, "a group's name", &name))
    return false;
  spec->group = symbols_lookup(pass, name);
  spec->is_comdat = accept_option(&pass->as.lex, STR("comdat"));
  return true;
}

// GNU as has the linked symbol before the group, and older versions of clang have it after.
static bool names_group_next(const Pass *pass) {
  Lexer ahead = pass->as.lex;
  if (!lex_accept(&ahead, ','))
    return false;
  lex_take(&ahead, lex_peek_token(&ahead));
  return accept_option(&ahead, STR("comdat"));
}

static bool take_link(Pass *pass, SectionSpec *spec) {
  Lexer *lex = &pass->as.lex;
  return lex_expect(lex, ',') && (lex_accept(lex, '0') || asm_symbol(&pass->as, &spec->linked_to));
}

// All that follows the name and its comma.
static bool take_attributes(Pass *pass, SectionSpec *spec) {
  Lexer *lex = &pass->as.lex;
  uint64_t given = 0;
  int64_t number = 0;
  if (!take_flags(pass, spec, &given))
    return false;
  const char *after_flags = lex->at;
  if (!lex_accept(lex, ',') || (*lex->at != '@' && *lex->at != '%' && *lex->at != '"'))
    lex->at = after_flags;
  else if (!take_type(pass, spec))
    return false;
  if ((given & SHF_MERGE) &&
      !(lex_expect(lex, ',') && pass_number_in(pass, "an entry's size", 0, INT32_MAX, &number)))
    return false;
  if (given & SHF_MERGE)
    spec->entry_size = (uint64_t)number;
  bool is_group_first = (given & SHF_GROUP) && names_group_next(pass);
  if ((is_group_first && !take_group(pass, spec)) ||
      ((given & SHF_LINK_ORDER) && !take_link(pass, spec)) ||
      ((given & SHF_GROUP) && !is_group_first && !take_group(pass, spec)))
    return false;
  if (!accept_option(lex, STR("unique")))
    return true;
  if (!lex_expect(lex, ',') || !pass_number_in(pass, "a unique number", 0, UINT32_MAX - 1, &number))
    return false;
  spec->unique = (uint32_t)number + 1;
  return true;
}

static bool take_section(Pass *pass, bool may_have_subsection, SectionSpec *spec,
                         int64_t *subsection) {
  Lexer *lex = &pass->as.lex;
  Str name;
  if (!take_loose_name(pass, "a section's name", &name))
    return false;
  if (pass->as.dialect == DIALECT_APPLE && str_starts_with(name, STR("__")))
    return apple_take_section(pass, name, spec);
  *spec = object_default_spec(name);
  if (!lex_accept(lex, ','))
    return true;
  if (may_have_subsection && *lex->at != '"') {
    if (!take_subsection(pass, subsection))
      return false;
    if (!lex_accept(lex, ','))
      return true;
  }
  return take_attributes(pass, spec);
}

bool directive_section(Pass *pass, int variant) {
  SectionSpec spec;
  int64_t subsection = 0;
  if (!take_section(pass, variant, &spec, &subsection))
    return false;
  SectionPair now = {pass->as.object->current->id, pass->sections.previous};
  if (variant && !VEC_PUSH(&pass->sections.stack, now))
    return pass_out_of_memory(pass);
  sections_switch(pass, object_section(pass->as.object, &spec), (int32_t)subsection);
  return true;
}

bool directive_pop_section(Pass *pass, int variant) {
  (void)variant;
  if (pass->sections.stack.count == 0)
    return diag_error(pass->as.diags, pass->as.where, "there is no .pushsection to go back to");
  SectionPair pair = pass->sections.stack.items[--pass->sections.stack.count];
  object_switch(pass->as.object, pair.current);
  note_switch(pass, pair.previous);
  return true;
}

bool directive_previous(Pass *pass, int variant) {
  (void)variant;
  SectionId current = pass->as.object->current->id;
  if (pass->sections.is_struct) {
    note_switch(pass, pass->sections.previous);
    return true;
  }
  if (pass->sections.previous == SECTION_UNDEFINED)
    return diag_error(pass->as.diags, pass->as.where, "there is no previous section");
  object_switch(pass->as.object, pass->sections.previous);
  note_switch(pass, current);
  return true;
}

bool directive_struct(Pass *pass, int variant) {
  (void)variant;
  int64_t offset = 0;
  if (!lex_at_end(&pass->as.lex) && !asm_number(&pass->as, &offset))
    return false;
  pass->sections.struct_offset = offset;
  pass->sections.is_struct = true;
  update_unusual(&pass->sections);
  return true;
}

bool sections_take_alignment(Pass *pass, bool is_power, uint64_t *alignment) {
  const char *start = pass->as.lex.at;
  int64_t most = is_power ? SECTIONS_MAX_ALIGNMENT_BITS : 1 << SECTIONS_MAX_ALIGNMENT_BITS;
  int64_t number;
  if (!pass_number_in(pass, is_power ? "an alignment's power of two" : "an alignment", 0, most,
                      &number))
    return is_power && diag_hint(pass->as.diags, "to give it in bytes, use .balign");
  *alignment = is_power ? (uint64_t)1 << number : max_u64((uint64_t)number, 1);
  return is_power_of_two(*alignment) ||
         diag_error(pass->as.diags, pass_span_since(pass, start),
                    "an alignment must be a power of two, not %" PRId64, number);
}

bool directive_align(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  Sections *sections = &pass->sections;
  uint64_t alignment = 4;
  int64_t fill = 0;
  int64_t most = 0;
  if (!lex_at_end(lex) && !sections_take_alignment(pass, !(variant & ALIGN_IN_BYTES), &alignment))
    return false;
  bool has_fill = lex_accept(lex, ',') && *lex->at != ',' && !lex_at_end(lex);
  if ((has_fill && !asm_number(&pass->as, &fill)) ||
      (lex_accept(lex, ',') && !pass_number_in(pass, "the most to skip", 0, INT32_MAX, &most)))
    return false;
  if (sections->is_struct)
    sections->struct_offset = (int64_t)align_up((uint64_t)sections->struct_offset, alignment);
  else
    object_align(pass->as.object, alignment, (uint64_t)most,
                 has_fill ? variant & ~ALIGN_IN_BYTES : 0, (uint64_t)fill);
  // This is how a disassembly asks for no padding after compressed code.
  Object *object = pass->as.object;
  if (variant & ALIGN_IN_BYTES && alignment == 2 && object->current->id == SECTION_TEXT &&
      object->current->content == CONTENT_NONE)
    object->least_text_alignment = 2;
  // In RARS, `.align 0` turns the aligning of data off.
  sections->aligns_data &= alignment > 1;
  update_unusual(sections);
  return true;
}

static bool move_location(Pass *pass, bool may_have_fill) {
  const char *start = pass->as.lex.at;
  if (pass->sections.is_struct)
    return asm_number(&pass->as, &pass->sections.struct_offset);
  Expr target;
  int64_t fill = 0;
  if (!asm_expression(&pass->as, &target))
    return false;
  SourceSpan where = pass_span_since(pass, start);
  if (may_have_fill && lex_accept(&pass->as.lex, ',') && !asm_number(&pass->as, &fill))
    return false;
  return formulas_add_filler(pass, FILLER_ORG, target, 1, (uint64_t)fill, where);
}

bool sections_set_location(Pass *pass) {
  return move_location(pass, false);
}

bool directive_org(Pass *pass, int variant) {
  (void)variant;
  return move_location(pass, true);
}

bool directive_pool(Pass *pass, int variant) {
  (void)variant;
  object_flush_pool(pass->as.object);
  return true;
}
