// Writes a finished Object as a relocatable ELF file. Groups come first, as ELF asks; then each
// section, followed by its relocations; then the symbols.

#include "object/elf_file.h"
#include "object/elf_writer.h"

// What the file needs to know about one of the object's sections.
typedef struct {
  uint32_t index;         // In the file; 0 for a subsection.
  SectionId next_member;  // Of its group.
  bool leads_group;
} SectionPlan;

typedef struct {
  ElfWriter elf;
  const Object *object;
  SectionPlan *plans;
  uint32_t *symbol_indices;  // Until the symbols are added: whether one must be.
  uint32_t symbol_table;
  bool uses_gnu_abi;
} Writer;

static void plan_sections(Writer *writer) {
  const Object *object = writer->object;
  uint32_t *last_member = writer->symbol_indices;  // By signature. It also marks them as needed.
  uint32_t next = 1;
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object->sections.items[id];
    SymbolId group = section->spec.group;
    if (group == NO_SYMBOL || section->parent != id)
      continue;
    writer->plans[id].leads_group = last_member[group] == 0;
    next += writer->plans[id].leads_group;
    writer->plans[last_member[group]].next_member = id;
    last_member[group] = id;
  }
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object->sections.items[id];
    if (section->parent != id)
      continue;
    writer->plans[id].index = next;
    next += section->fixups.count > 0 ? 2 : 1;
    writer->symbol_indices[section->symbol] = true;
    writer->uses_gnu_abi |= (section->spec.flags & SHF_GNU_RETAIN) != 0;
    for (size_t i = 0; i < section->fixups.count; i++)
      writer->symbol_indices[section->fixups.items[i].symbol] = true;
  }
  writer->symbol_indices[NO_SYMBOL] = 0;
  writer->symbol_table = next;
}

static void add_symbol(Writer *writer, SymbolId id) {
  const Symbol *symbol = object_symbol(writer->object, id);
  Elf64_Sym entry = {.st_info = (uint8_t)ELF64_ST_INFO(symbol->binding, symbol->type),
                     .st_other = symbol->other,
                     .st_value = symbol->value,
                     .st_size = symbol->size};
  uint32_t section = 0;
  if (symbol_is_in_section(symbol))
    section = writer->plans[symbol->section].index;
  else if (symbol->section != SECTION_UNDEFINED)
    entry.st_shndx = symbol->section == SECTION_COMMON ? SHN_COMMON : SHN_ABS;
  else if (symbol->binding == STB_LOCAL)
    entry.st_shndx = SHN_ABS;  // Only a group's signature.
  writer->uses_gnu_abi |= symbol->type == STT_GNU_IFUNC || symbol->binding == STB_GNU_UNIQUE;
  bool needs_name =
      symbol->name.size == 0 && symbol->type != STT_SECTION && symbol->type != STT_FILE;
  writer->symbol_indices[id] =
      elf_add_symbol(&writer->elf, needs_name ? STR(".L0 ") : symbol->name, section, entry);
}

typedef enum { ORDER_FILE, ORDER_LOCAL, ORDER_GLOBAL, ORDER_COUNT } SymbolOrder;

static SymbolOrder order_of(const Symbol *symbol) {
  if (symbol->binding != STB_LOCAL)
    return ORDER_GLOBAL;
  return symbol->type == STT_FILE ? ORDER_FILE : ORDER_LOCAL;
}

static bool stands_alone(const Symbol *symbol) {
  if (symbol->section == SECTION_UNDEFINED)
    return symbol->binding == STB_GLOBAL;
  return !symbol->is_temporary;
}

static void add_symbols(Writer *writer) {
  VEC(SymbolId) chosen[ORDER_COUNT] = {0};
  for (SymbolId id = 1; id < writer->object->symbols.count; id++) {
    const Symbol *symbol = object_symbol(writer->object, id);
    if (writer->symbol_indices[id] || stands_alone(symbol)) {
      SymbolOrder order = order_of(symbol);
      writer->elf.failed |= !VEC_PUSH(&chosen[order], id);
    }
  }
  for (SymbolOrder order = 0; order < ORDER_COUNT; order++) {
    for (size_t i = 0; i < chosen[order].count; i++)
      add_symbol(writer, chosen[order].items[i]);
    VEC_FREE(&chosen[order]);
  }
}

static void add_group(Writer *writer, SectionId leader) {
  Section *const *sections = writer->object->sections.items;
  size_t count = 1;
  for (SectionId id = leader; id; id = writer->plans[id].next_member)
    count += sections[id]->fixups.count > 0 ? 2 : 1;
  Elf64_Shdr header = {.sh_type = SHT_GROUP,
                       .sh_size = count * 4,
                       .sh_link = writer->symbol_table,
                       .sh_info = writer->symbol_indices[sections[leader]->spec.group],
                       .sh_addralign = 4,
                       .sh_entsize = 4};
  uint8_t *at = elf_add_section(&writer->elf, STR(""), STR(".group"), header);
  if (!at)
    return;
  store_le(at, 4, sections[leader]->spec.is_comdat ? GRP_COMDAT : 0);
  for (SectionId id = leader; id; id = writer->plans[id].next_member) {
    store_le(at += 4, 4, writer->plans[id].index);
    if (sections[id]->fixups.count > 0)
      store_le(at += 4, 4, writer->plans[id].index + 1);
  }
}

static void add_relocations(Writer *writer, const Section *section) {
  size_t size = elf_record_size(ELF_RELOCATION, writer->elf.word_bytes);
  Elf64_Shdr header = {.sh_type = SHT_RELA,
                       .sh_flags = SHF_INFO_LINK | (section->spec.group ? SHF_GROUP : 0),
                       .sh_size = section->fixups.count * size,
                       .sh_link = writer->symbol_table,
                       .sh_info = writer->plans[section->id].index,
                       .sh_addralign = writer->elf.word_bytes,
                       .sh_entsize = size};
  uint8_t *at = elf_add_section(&writer->elf, STR(".rela"), section->spec.name, header);
  for (size_t i = 0; at && i < section->fixups.count; i++) {
    const Fixup *fixup = &section->fixups.items[i];
    Elf64_Rela entry = {(uint64_t)fixup->place.offset,
                        ELF64_R_INFO(writer->symbol_indices[fixup->symbol], fixup->type),
                        fixup->addend};
    elf_put(ELF_RELOCATION, writer->elf.word_bytes, &entry, at + i * size);
  }
}

static void add_section(Writer *writer, const Section *section) {
  const SectionSpec *spec = &section->spec;
  const Symbol *linked = object_symbol(writer->object, spec->linked_to);
  bool is_array = spec->type >= SHT_INIT_ARRAY && spec->type <= SHT_PREINIT_ARRAY;
  Elf64_Shdr header = {
      .sh_type = spec->type,
      .sh_flags = (spec->flags & ~(uint64_t)SHF_GROUP) | (spec->group ? SHF_GROUP : 0),
      .sh_size = section->size,
      .sh_link = symbol_is_in_section(linked) ? writer->plans[linked->section].index : 0,
      .sh_addralign = section->alignment,
      .sh_entsize = is_array ? writer->elf.word_bytes : spec->entry_size};
  uint8_t *at = elf_add_section(&writer->elf, STR(""), spec->name, header);
  if (at && section->bytes)
    memcpy(at, section->bytes, section->size);
  if (section->fixups.count > 0)
    add_relocations(writer, section);
}

static void write_contents(Writer *writer) {
  const Object *object = writer->object;
  plan_sections(writer);
  add_symbols(writer);
  for (SectionId id = 1; id < object->sections.count; id++) {
    if (writer->plans[id].leads_group)
      add_group(writer, id);
  }
  for (SectionId id = 1; id < object->sections.count; id++) {
    if (writer->plans[id].index != 0)
      add_section(writer, object->sections.items[id]);
  }
}

bool elf_write_object(const Object *object, Bytes *out) {
  Elf64_Ehdr header = elf_new_header(object->target, ET_REL, object->elf_flags);
  Writer writer = {.object = object,
                   .plans = calloc(object->sections.count, sizeof(SectionPlan)),
                   .symbol_indices = calloc(object->symbols.count, sizeof(uint32_t))};
  elf_writer_init(&writer.elf, object->target, header.e_ehsize, out);
  if (writer.plans && writer.symbol_indices)
    write_contents(&writer);
  else
    writer.elf.failed = true;
  free(writer.plans);
  free(writer.symbol_indices);
  header.e_ident[EI_OSABI] = writer.uses_gnu_abi ? ELFOSABI_GNU : ELFOSABI_NONE;
  return elf_writer_finish(&writer.elf, header);
}
