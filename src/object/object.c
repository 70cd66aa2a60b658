// Building an object: its sections and symbols, and the statements that fill them.

#include "object/object.h"

#include "emit/layout.h"
#include "object/debug.h"

Object *object_new_empty(const ObjectTarget *target, Diags *diags, Str name) {
  Object *object = malloc(sizeof *object);
  if (!object) {
    diag_out_of_memory(diags);
    return NULL;
  }
  *object = (Object){.target = target,
                     .diags = diags,
                     .name = name,
                     .quota.most = (uint64_t)1 << 31,
                     .scratch = TRINE_NO_SCRATCH};
  if (VEC_PUSH(&object->symbols, (Symbol){.is_temporary = true}))
    object_add_section(object, &(SectionSpec){0});
  if (object->sections.count == 0) {
    diag_out_of_memory(diags);
    object_free(object);
    return NULL;
  }
  object_switch(object, 0);
  return object;
}

Object *object_new(const ObjectTarget *target, Diags *diags, Str name) {
  static const char names[][8] = {".text", ".data", ".bss"};
  Object *object = object_new_empty(target, diags, name);
  for (size_t i = 0; object && i < COUNT_OF(names); i++) {
    SectionSpec spec = object_default_spec(str_from(names[i]));
    if (!object_section(object, &spec)) {
      object_free(object);
      return NULL;
    }
  }
  if (object)
    object_switch(object, SECTION_TEXT);
  return object;
}

void object_free(Object *object) {
  if (!object)
    return;
  for (size_t i = 0; i < object->sections.count; i++) {
    Section *section = object->sections.items[i];
    emit_free(&section->emitter);
    pool_free(&section->pool);
    VEC_FREE(&section->origins);
    VEC_FREE(&section->fixups);
    VEC_FREE(&section->lines);
  }
  debug_free(object->debug);
  VEC_FREE(&object->sections);
  VEC_FREE(&object->symbols);
  VEC_FREE(&object->section_by_name);
  VEC_FREE(&object->section_by_key);
  symbol_index_free(&object->symbol_index);
  names_free(&object->section_names);
  names_free(&object->section_keys);
  arena_free(&object->arena);
  free(object);
}

// Sections ---------------------------------------------------------------------------------------

bool section_name_is_of(Str name, const char *family) {
  Str prefix = str_from(family);
  return str_starts_with(name, prefix) &&
         (name.size == prefix.size || name.data[prefix.size] == '.');
}

SectionSpec object_default_spec(Str name) {
  enum { CODE = SHF_ALLOC | SHF_EXECINSTR, DATA = SHF_ALLOC | SHF_WRITE };
  static const struct {
    char family[16];
    uint32_t type;
    uint32_t flags;
  } known[] = {
      {".text", SHT_PROGBITS, CODE},
      {".init", SHT_PROGBITS, CODE},
      {".fini", SHT_PROGBITS, CODE},
      {".data", SHT_PROGBITS, DATA},
      {".data1", SHT_PROGBITS, DATA},
      {".sdata", SHT_PROGBITS, DATA},
      {".got", SHT_PROGBITS, DATA},
      {".rodata", SHT_PROGBITS, SHF_ALLOC},
      {".rodata1", SHT_PROGBITS, SHF_ALLOC},
      {".srodata", SHT_PROGBITS, SHF_ALLOC},
      {".bss", SHT_NOBITS, DATA},
      {".sbss", SHT_NOBITS, DATA},
      {".noinit", SHT_NOBITS, DATA},
      {".tdata", SHT_PROGBITS, DATA | SHF_TLS},
      {".tbss", SHT_NOBITS, DATA | SHF_TLS},
      {".init_array", SHT_INIT_ARRAY, DATA},
      {".fini_array", SHT_FINI_ARRAY, DATA},
      {".preinit_array", SHT_PREINIT_ARRAY, DATA},
      {".note.GNU-stack", SHT_PROGBITS, 0},
      {".note", SHT_NOTE, 0},
  };
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (section_name_is_of(name, known[i].family))
      return (SectionSpec){.name = name, .type = known[i].type, .flags = known[i].flags};
  }
  return (SectionSpec){.name = name, .type = SHT_PROGBITS};
}

static uint32_t out_of_memory(Object *object) {
  diag_out_of_memory(object->diags);
  return 0;
}

SectionId object_add_section(Object *object, const SectionSpec *spec) {
  Section *section = ARENA_NEW(&object->arena, Section, 1);
  if (!section || !VEC_PUSH(&object->sections, section))
    return out_of_memory(object);
  section->spec = *spec;
  section->id = section->parent = (SectionId)object->sections.count - 1;
  section->alignment = 1;
  emit_init(&section->emitter, object->target->emit, object->target->word_bytes);
  section->emitter.quota = &object->quota;
  section->emitter.is_bss = spec->type == SHT_NOBITS;
  return section->id;
}

typedef struct {
  NameId name;
  SymbolId group, linked_to;
  uint32_t unique;
  int32_t subsection;
} SectionKey;

static SectionId add_keyed_section(Object *object, const SectionSpec *spec, Str key) {
  key.data = arena_copy(&object->arena, key);
  SymbolId symbol = object_new_symbol(object, STR(""));
  SectionId id = key.data && symbol ? object_add_section(object, spec) : 0;
  if (!id || !VEC_RESERVE(&object->section_by_key, 1) ||
      names_intern(&object->section_keys, key) == NO_NAME)
    return out_of_memory(object);
  object->section_by_key.items[object->section_by_key.count++] = id;
  object->sections.items[id]->symbol = symbol;
  object_symbol(object, symbol)->section = id;
  object_symbol(object, symbol)->type = STT_SECTION;
  return id;
}

static SectionId find_or_add(Object *object, const SectionSpec *spec, int32_t subsection) {
  NameId name = VEC_RESERVE(&object->section_by_name, 1)
                    ? names_intern(&object->section_names, spec->name)
                    : NO_NAME;
  if (name == NO_NAME)
    return out_of_memory(object);
  if (name == object->section_by_name.count)
    object->section_by_name.items[object->section_by_name.count++] = 0;
  SectionKey key = {name, spec->group, spec->linked_to, spec->unique, subsection};
  Str key_text = {(const char *)&key, sizeof key};
  NameId found = names_find(&object->section_keys, key_text);
  SectionId id = found != NO_NAME ? object->section_by_key.items[found]
                                  : add_keyed_section(object, spec, key_text);
  if (object->section_by_name.items[name] == 0)
    object->section_by_name.items[name] = id;
  return id;
}

SectionId object_section(Object *object, const SectionSpec *spec) {
  return find_or_add(object, spec, 0);
}

SectionId object_find_section(const Object *object, Str name) {
  NameId found = names_find(&object->section_names, name);
  return found == NO_NAME ? 0 : object->section_by_name.items[found];
}

void object_enter(Object *object, SectionId section, int32_t subsection) {
  object_switch(object, object->sections.items[section]->parent);
  if (subsection == 0 || section == 0)
    return;
  const Section *parent = object->current;
  object_switch(object, find_or_add(object, &parent->spec, subsection));
  if (object->current->id != 0) {
    object->current->parent = parent->id;
    object->current->subsection = subsection;
    object->current->emitter.is_floating = true;
  }
}

// Symbols ----------------------------------------------------------------------------------------

Str object_symbol_label(const Object *object, SymbolId id) {
  const Symbol *symbol = object_symbol(object, id);
  if (symbol->type == STT_SECTION && symbol_is_in_section(symbol))
    return object->sections.items[symbol->section]->spec.name;
  return symbol->name;
}

SymbolId object_new_symbol(Object *object, Str name) {
  if (!VEC_PUSH(&object->symbols, (Symbol){.name = name, .is_temporary = true}))
    return out_of_memory(object);
  return (SymbolId)object->symbols.count - 1;
}

SymbolId object_intern(Object *object, Str name) {
  SymbolId *slot = symbol_index_slot(&object->symbol_index, name);
  if (!slot)
    return out_of_memory(object);
  // Its neighbours are about to be used too, and have left the cache.
  const SymbolId *neighbours = object->symbol_index.revisited;
  for (size_t i = 0; UNLIKELY(neighbours) && i < SYMBOL_BLOCK_SIZE; i++)
    object_prefetch_symbol(object, neighbours[i]);
  if (*slot == NO_SYMBOL && (*slot = object_new_symbol(object, name)))
    object_symbol(object, *slot)->is_temporary = str_starts_with(name, STR(".L"));
  return *slot;
}

SymbolId object_find_symbol(const Object *object, Str name) {
  return symbol_index_find(&object->symbol_index, name);
}

SymbolId object_renew_symbol(Object *object, SymbolId symbol) {
  SymbolId renewed = object_new_symbol(object, STR(""));
  Symbol *old = object_symbol(object, symbol);
  *object_symbol(object, renewed) = (Symbol){.name = old->name,
                                             .size = old->size,
                                             .type = old->type,
                                             .binding = old->binding,
                                             .other = old->other,
                                             .is_temporary = old->is_temporary};
  bool is_indexed = object_find_symbol(object, old->name) == symbol;
  SymbolId *slot = is_indexed ? symbol_index_slot(&object->symbol_index, old->name) : NULL;
  if (slot)
    *slot = renewed;
  else if (is_indexed)
    out_of_memory(object);
  old->binding = STB_LOCAL;
  old->is_temporary = true;
  return renewed;
}

SymbolId object_here(Object *object) {
  SymbolId symbol = object_new_symbol(object, STR(""));
  object_bind(object, symbol, NO_SPAN);
  return symbol;
}

void object_define(Object *object, SymbolId id, SymbolId base_id, int64_t addend) {
  Symbol *symbol = object_symbol(object, id);
  Symbol base = base_id ? *object_symbol(object, base_id) : (Symbol){.section = SECTION_ABSOLUTE};
  symbol->section = base.section;
  if (object->is_laid_out || !symbol_is_in_section(&base)) {
    symbol->value = base.value + (uint64_t)addend;
    return;
  }
  symbol->place = base.place;
  if (__builtin_add_overflow(base.place.offset, addend, &symbol->place.offset))
    diag_error(object->diags, symbol->where, "'%.*s' is 2 GiB or more from its section",
               STR_ARGS(symbol->name));
}

bool object_distance(Object *object, SymbolId from_id, SymbolId to_id, bool needed_now,
                     int64_t *distance) {
  const Symbol *from = object_symbol(object, from_id);
  const Symbol *to = object_symbol(object, to_id);
  if (from->section != to->section || from->section == SECTION_UNDEFINED ||
      from->section == SECTION_COMMON)
    return false;
  if (object->is_laid_out || from->section == SECTION_ABSOLUTE) {
    *distance = (int64_t)(to->value - from->value);
    return true;
  }
  Emitter *emitter = &object->sections.items[from->section]->emitter;
  if (!object->is_being_laid_out)
    return emit_fixed_distance(emitter, from->place, to->place, needed_now, distance);
  object->sections.items[from->section]->is_measured = true;
  *distance = emit_offset(emitter, to->place) - emit_offset(emitter, from->place);
  return true;
}

// Statements -------------------------------------------------------------------------------------

// Mapping symbols tell disassemblers and linkers which bytes of a code section are instructions.
static void change_content(Object *object, Content content) {
  Section *section = object->current;
  bool is_executable = section->spec.flags & SHF_EXECINSTR;
  if (content == CONTENT_CODE && object->target->aligns_instructions) {
    unsigned alignment = object->target->emit->code_alignment;
    section->emitter.alignment = max_u64(section->emitter.alignment, alignment);
    if (is_executable && section->content == CONTENT_DATA)
      emit_align(&section->emitter, alignment, 0, 0, 0);
  }
  section->content = content;
  if (is_executable) {
    Symbol *symbol = object_symbol(object, object_here(object));
    symbol->name = content == CONTENT_CODE ? STR("$x") : STR("$d");
    symbol->is_temporary = false;
  }
}

void object_note_statement(Object *object, Content content, SourceSpan where) {
  Section *section = object->current;
  if (section->content != content)
    change_content(object, content);
  if (object->keeps_lines && section->spec.flags & SHF_ALLOC &&
      !VEC_PUSH(&section->lines, (SectionLine){emit_place(&section->emitter), where}))
    out_of_memory(object);
  if (object->wants_instructions && content == CONTENT_CODE)
    line_table_note_instruction(object, where);
}

void object_fixup(Object *object, uint32_t type, SymbolId symbol, SymbolId subtract, int64_t addend,
                  SourceSpan where) {
  Section *section = object->current;
  Fixup fixup = fixup_new(emit_place(&section->emitter), type, symbol, addend, where);
  fixup.subtract = subtract;
  if (!VEC_PUSH(&section->fixups, fixup))
    out_of_memory(object);
}

static Label add_origin(Object *object, ItemOrigin origin) {
  Section *section = object->current;
  Label label = {0};
  if (VEC_RESERVE(&section->origins, 1))
    label = trine_new_label(&section->emitter.head);
  else
    emit_out_of_memory(&section->emitter);
  if (label.id)
    section->origins.items[section->origins.count++] = origin;
  return label;
}

void object_branch(Object *object, unsigned form, uint32_t bits, SymbolId symbol, int64_t addend,
                   SourceSpan where) {
  const BranchForm *shape = &object->target->emit->forms[form];
  Emitter *emitter = object_emitter(object);
  if (shape->is_fixed_in_text) {
    object_fixup(object, shape->relocation, symbol, NO_SYMBOL, addend, where);
    emit_u32(emitter, bits);
    return;
  }
  if (!fits_signed(addend, 31)) {
    SymbolId base = symbol;
    symbol = object_new_symbol(object, STR(""));
    if (base != NO_SYMBOL)
      diag_error(object->diags, where, "a branch's target can't be 1 GiB or more from its symbol");
    object_define(object, symbol, NO_SYMBOL, addend);
    addend = 0;
  }
  emitter->head.scratch = object->scratch;
  Label label = add_origin(object, (ItemOrigin){symbol, (int32_t)addend, where});
  trine_emit_branch(&emitter->head, form, shape->size, bits, label, 0);
}

void object_align(Object *object, uint64_t alignment, uint64_t most, unsigned fill_size,
                  uint64_t fill) {
  if (fill_size == 0 && !(object->current->spec.flags & SHF_EXECINSTR))
    emit_align(object_emitter(object), alignment, most, 1, 0);
  else
    emit_align(object_emitter(object), alignment, most, fill_size, fill);
}

void object_filler(Object *object, FillerKind kind, uint32_t tag, unsigned fill_size, uint64_t fill,
                   SourceSpan where) {
  Emitter *emitter = object_emitter(object);
  Label label = add_origin(object, (ItemOrigin){.where = where});
  emit_filler(emitter, (Filler){.kind = (uint8_t)kind,
                                .fill_size = (uint8_t)max_u64(fill_size, 1),
                                .tag = tag,
                                .fill = fill});
  if (!emitter->failed)
    emitter->head.items[emitter->head.item_count - 1].label = label.id;
}

SymbolId object_literal(Object *object, unsigned size, SymbolId symbol, int64_t addend,
                        uint64_t high, SourceSpan where) {
  Literal wanted = {(uint64_t)addend, size > 8 ? high : 0, symbol, size, .where = where.start};
  Literal *literal = pool_intern(&object->current->pool, wanted);
  if (!literal)
    return out_of_memory(object);
  if (literal->label == NO_SYMBOL)
    literal->label = object_new_symbol(object, STR(""));
  return literal->label;
}

static void write_literal(void *user, const Literal *literal) {
  Object *object = user;
  SourceSpan where = {literal->where, 1};
  object_begin_statement(object, CONTENT_DATA, where);
  object_bind(object, literal->label, where);
  if (literal->base != NO_SYMBOL)
    object_fixup(object, FIXUP_DATA(min_u64(literal->size, 8)), literal->base, NO_SYMBOL,
                 (int64_t)literal->low, where);
}

void object_flush_pool(Object *object) {
  pool_flush(&object->current->pool, object_emitter(object), write_literal, object);
}
