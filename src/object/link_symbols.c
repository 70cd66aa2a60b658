// The linker's first steps: takes in objects and archive members, and gives each name a definition.

#include <inttypes.h>
#include <stdio.h>

#include "object/elf_file.h"
#include "object/linker.h"

static Global *intern_global(Linker *linker, Str name) {
  NameId id =
      VEC_RESERVE(&linker->globals, 1) ? names_intern(&linker->global_names, name) : NO_NAME;
  if (id == linker->globals.count)
    linker->globals.items[linker->globals.count++] = (Global){0};
  return id == NO_NAME ? NULL : &linker->globals.items[id];
}

static bool discard_repeated_groups(Linker *linker, const Input *input) {
  const Object *object = input->object;
  size_t earlier = linker->group_names.texts.count;
  for (size_t i = 1; i < object->sections.count; i++) {
    const SectionSpec *spec = &object->sections.items[i]->spec;
    if (!spec->is_comdat)
      continue;
    NameId group = names_intern(&linker->group_names, object_symbol_label(object, spec->group));
    if (group == NO_NAME)
      return false;
    input->placements[i].is_discarded = group < earlier;
  }
  return true;
}

static Strength strength_of(const Input *input, const Symbol *symbol) {
  if (symbol->section == SECTION_UNDEFINED ||
      (symbol_is_in_section(symbol) && input->placements[symbol->section].is_discarded))
    return STRENGTH_NONE;
  if (symbol->section == SECTION_COMMON)
    return STRENGTH_COMMON;
  return symbol->binding == STB_GLOBAL ? STRENGTH_FULL : STRENGTH_WEAK;
}

static void report_duplicate(Linker *linker, Definition first, Definition second) {
  const Symbol *symbol = linker_symbol(linker, second);
  diag_error(linker->diags, symbol->where, "'%.*s' is defined in both %.*s and %.*s",
             STR_ARGS(symbol->name), STR_ARGS(linker->inputs.items[first.input].object->name),
             STR_ARGS(linker->inputs.items[second.input].object->name));
  if (linker_symbol(linker, first)->where.start)
    diag_related(linker->diags, linker_symbol(linker, first)->where, "the first definition");
}

static bool add_global(Linker *linker, Definition definition) {
  const Input *input = &linker->inputs.items[definition.input];
  const Symbol *symbol = linker_symbol(linker, definition);
  Global *global = intern_global(linker, symbol->name);
  if (!global)
    return false;
  NameId name = (NameId)(global - linker->globals.items);
  input->definitions[definition.symbol].symbol = name;  // Until link_bind_symbols().
  Strength strength = strength_of(input, symbol);
  global->is_used |= symbol->is_referenced;
  if (strength == STRENGTH_COMMON) {
    global->common_size = max_u64(global->common_size, symbol->size);
    global->common_alignment = max_u64(global->common_alignment, symbol->value);
  }
  if (strength > global->strength) {
    global->strength = (uint8_t)strength;
    global->definition = definition;
  } else if (strength == STRENGTH_FULL) {
    report_duplicate(linker, global->definition, definition);
  } else if (strength == STRENGTH_NONE && symbol->binding != STB_WEAK && !global->is_needed) {
    global->is_needed = true;
    return VEC_PUSH(&linker->needed, name);
  }
  return true;
}

// Takes over an object from an archive, also when it fails.
static bool add_input(Linker *linker, Object *object, bool is_from_archive) {
  Input input = {object, is_from_archive,
                 ARENA_NEW(&linker->arena, Placement, object->sections.count),
                 ARENA_NEW(&linker->arena, Definition, object->symbols.count)};
  if (!input.placements || !input.definitions || !VEC_PUSH(&linker->inputs, input)) {
    if (is_from_archive)
      object_free(object);
    diag_out_of_memory(linker->diags);
    return false;
  }
  if (object->target != linker->target)
    return diag_error(linker->diags, NO_SPAN, "%.*s is for %s, but %.*s is for %s",
                      STR_ARGS(object->name), object->target->title,
                      STR_ARGS(linker->options->objects[0]->name), linker->target->title);
  linker->image->elf_flags |= object->elf_flags;
  bool has_memory = discard_repeated_groups(linker, &input);
  for (SymbolId id = 1; id < object->symbols.count && has_memory; id++) {
    if (object_symbol(object, id)->binding != STB_LOCAL)
      has_memory = add_global(linker, (Definition){(uint32_t)linker->inputs.count - 1, id});
  }
  return has_memory || diag_out_of_memory(linker->diags);
}

static bool add_member(Linker *linker, const Archive *archive, const ArchiveMember *member) {
  size_t size = archive->name.size + member->name.size + sizeof "()";
  char *name = arena_alloc(&linker->arena, size);
  if (!name)
    return diag_out_of_memory(linker->diags);
  snprintf(name, size, "%.*s(%.*s)", STR_ARGS(archive->name), STR_ARGS(member->name));
  Object *object = elf_read_object(linker->target, str_from(name), member->bytes, linker->diags);
  return object && add_input(linker, object, true);
}

static bool search_archives(Linker *linker, Str name, Map *taken) {
  for (size_t i = 0; i < linker->options->archive_count; i++) {
    const Archive *archive = &linker->options->archives[i];
    NameId found = names_find(&archive->symbols, name);
    if (found == NO_NAME)
      continue;
    const ArchiveMember *member = &archive->members.items[archive->member_by_symbol.items[found]];
    if (map_get(taken, (uintptr_t)member))
      continue;
    return map_put(taken, (uintptr_t)member, 1) ? add_member(linker, archive, member)
                                                : diag_out_of_memory(linker->diags);
  }
  return true;
}

static bool add_own_input(Linker *linker) {
  enum { DATA = SHF_ALLOC | SHF_WRITE };
  static const struct {
    char name[12];
    uint32_t type, flags;
  } sections[] = {
      {".got", SHT_PROGBITS, DATA},
      {".iplt", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
      {".rela.iplt", SHT_PROGBITS, SHF_ALLOC},
      {".bss", SHT_NOBITS, DATA},
      {".tbss", SHT_NOBITS, DATA | SHF_TLS},
      {".headers", SHT_PROGBITS, SHF_ALLOC},
  };
  linker->own = object_new_empty(linker->target, linker->diags, STR("the linker"));
  for (size_t i = 0; linker->own && i < COUNT_OF(sections); i++) {
    SectionSpec spec = {str_from(sections[i].name), sections[i].type, .flags = sections[i].flags};
    if (!object_add_section(linker->own, &spec))
      return false;
  }
  return linker->own && add_input(linker, linker->own, false);
}

bool link_gather_inputs(Linker *linker) {
  bool is_sound = add_own_input(linker);
  for (size_t i = 0; is_sound && i < linker->options->object_count; i++)
    is_sound = add_input(linker, linker->options->objects[i], false);
  Map taken = {0};
  for (size_t i = 0; is_sound && i < linker->needed.count; i++) {
    NameId name = linker->needed.items[i];
    if (linker->globals.items[name].strength == STRENGTH_NONE)
      is_sound = search_archives(linker, linker->global_names.texts.items[name], &taken);
  }
  map_free(&taken);
  return is_sound;
}

static Symbol *define_own(Linker *linker, Global *global, Str name, SectionId section) {
  global->definition = (Definition){OWN_INPUT, object_new_symbol(linker->own, name)};
  Symbol *symbol = object_symbol(linker->own, global->definition.symbol);
  symbol->section = section;
  symbol->binding = STB_GLOBAL;
  return symbol;
}

static void allocate_common(Linker *linker, Global *global, Str name) {
  const Symbol *declared = linker_symbol(linker, global->definition);
  uint64_t alignment = max_u64(global->common_alignment, 1);
  if (global->common_size > EMIT_MAX_SIZE || alignment > EMIT_MAX_SIZE ||
      !is_power_of_two(alignment)) {
    diag_error(linker->diags, declared->where,
               "'%.*s' can't have a size of %" PRIu64 " and an alignment of %" PRIu64,
               STR_ARGS(name), global->common_size, alignment);
    return;
  }
  Section *section =
      linker_own_section(linker, declared->type == STT_TLS ? OWN_THREAD_COMMON : OWN_COMMON);
  Symbol *symbol = define_own(linker, global, name, section->id);
  symbol->value = align_up(section->size, alignment);
  symbol->size = global->common_size;
  symbol->is_temporary = false;
  section->size = symbol->value + symbol->size;
  section->alignment = max_u64(section->alignment, alignment);
}

static void define_missing(Linker *linker, Global *global, Str name) {
  const Builtins *builtins = &linker->options->builtins;
  uint64_t address = 0;
  if (link_boundary(linker, name, &address))
    define_own(linker, global, name, SECTION_ABSOLUTE)->user = true;  // Set after layout.
  else if (builtins->resolve && builtins->resolve(builtins->user, name, &address))
    define_own(linker, global, name, SECTION_ABSOLUTE)->value = address;
}

bool link_bind_symbols(Linker *linker) {
  for (size_t i = 0; i < linker->globals.count; i++) {
    Global *global = &linker->globals.items[i];
    if (global->strength == STRENGTH_COMMON)
      allocate_common(linker, global, linker->global_names.texts.items[i]);
    else if (global->strength == STRENGTH_NONE && global->is_used)
      define_missing(linker, global, linker->global_names.texts.items[i]);
  }
  for (uint32_t i = OWN_INPUT + 1; i < linker->inputs.count; i++) {
    const Input *input = &linker->inputs.items[i];
    for (SymbolId id = 1; id < input->object->symbols.count; id++) {
      Definition *definition = &input->definitions[id];
      *definition = object_symbol(input->object, id)->binding == STB_LOCAL
                        ? (Definition){i, id}
                        : linker->globals.items[definition->symbol].definition;
    }
  }
  return !linker->diags->out_of_memory;
}

// Offers every defined name, and returns the object that has this very one as a local symbol.
static const Object *look_for_meaning(const Linker *linker, Nearest *nearest) {
  for (size_t i = OWN_INPUT + 1; i < linker->inputs.count; i++) {
    const Input *input = &linker->inputs.items[i];
    for (SymbolId id = 1; id < input->object->symbols.count; id++) {
      const Symbol *symbol = object_symbol(input->object, id);
      if (symbol->section == SECTION_UNDEFINED || symbol->name.size == 0 ||
          symbol->name.data[0] == '$' || symbol->type == STT_FILE ||
          (input->is_from_archive && symbol->binding == STB_LOCAL))
        continue;
      if (!str_equal(symbol->name, nearest->word))
        nearest_offer(nearest, symbol->name);
      else if (symbol->binding == STB_LOCAL && !symbol->is_temporary)
        return input->object;
    }
  }
  const Builtins *builtins = &linker->options->builtins;
  if (builtins->offer_names)
    builtins->offer_names(builtins->user, nearest);
  return NULL;
}

void link_report_undefined(Linker *linker, const char *context, SourceSpan where, Str name) {
  Global *global = intern_global(linker, name);
  if (!global) {
    diag_out_of_memory(linker->diags);
    return;
  }
  if (global->is_reported)
    return;
  global->is_reported = true;
  diag_error(linker->diags, where, "%sundefined symbol '%.*s'", context, STR_ARGS(name));
  if (diags_are_full(linker->diags))
    return;
  const Builtins *builtins = &linker->options->builtins;
  const char *explanation = builtins->explain ? builtins->explain(builtins->user, name) : NULL;
  Nearest nearest = {.word = name};
  const Object *owner = look_for_meaning(linker, &nearest);
  if (owner)
    diag_hint(linker->diags, "%.*s defines it, but only for itself; add .globl %.*s there",
              STR_ARGS(owner->name), STR_ARGS(name));
  else if (explanation)
    diag_hint(linker->diags, "%s", explanation);
  else if (nearest.best.size > 0)
    diag_hint(linker->diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  else if (linker->options->undefined_hint)
    diag_hint(linker->diags, "%s", linker->options->undefined_hint);
}
