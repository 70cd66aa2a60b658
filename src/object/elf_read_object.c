// Reads a relocatable ELF file into an Object. Sections and symbols keep their indices.

#include "object/elf_file.h"
#include "object/elf_reader.h"
#include "object/padding.h"

typedef struct {
  ElfReader elf;
  Object *object;
  uint64_t name_bytes;
} Reader;

// Names may share their bytes, so a small file could otherwise hold an enormous amount of text.
static bool take_name(Reader *reader, Str strings, uint64_t offset, Str *name) {
  enum { MAX_SHARING = 64 };
  *name = elf_string(strings, offset);
  reader->name_bytes += name->size;
  return reader->name_bytes / MAX_SHARING <= reader->elf.file.size ||
         elf_damaged(&reader->elf, "its names are far longer than it is");
}

static bool read_sections(Reader *reader) {
  for (size_t i = 1; i < reader->elf.section_count; i++) {
    Elf64_Shdr header = elf_section(&reader->elf, i);
    SectionSpec spec = {
        .type = header.sh_type, .flags = header.sh_flags, .entry_size = header.sh_entsize};
    if (!take_name(reader, reader->elf.section_names, header.sh_name, &spec.name))
      return false;
    uint64_t alignment = max_u64(header.sh_addralign, 1);
    if (!is_power_of_two(alignment) || alignment > EMIT_MAX_SIZE)
      return elf_damaged(&reader->elf, "a section has an impossible alignment");
    if (header.sh_size > EMIT_MAX_SIZE)
      return diag_error(reader->elf.diags, NO_SPAN, "%.*s: %.*s is 2 GiB or larger",
                        STR_ARGS(reader->elf.name), STR_ARGS(spec.name));
    if (!object_add_section(reader->object, &spec))
      return false;
    Section *section = VEC_LAST(&reader->object->sections);
    Str contents = elf_contents(&reader->elf, &header);
    section->size = header.sh_type == SHT_NOBITS ? header.sh_size : contents.size;
    section->bytes = contents.size ? (uint8_t *)contents.data : NULL;
    section->alignment = alignment;
  }
  return true;
}

static Elf64_Shdr find_section(const Reader *reader, uint32_t type) {
  for (size_t i = 1; i < reader->elf.section_count; i++) {
    if (reader->object->sections.items[i]->spec.type == type)
      return elf_section(&reader->elf, i);
  }
  return (Elf64_Shdr){0};
}

static bool find_symbol_section(const Reader *reader, Str extended, size_t index, uint16_t field,
                                SectionId *section) {
  if (field == SHN_ABS || field == SHN_COMMON) {
    *section = field == SHN_ABS ? SECTION_ABSOLUTE : SECTION_COMMON;
    return true;
  }
  bool is_extended = field == SHN_XINDEX && index < extended.size / 4;
  *section = is_extended ? (SectionId)load_le(extended.data + index * 4, 4) : field;
  return *section < reader->elf.section_count ||
         elf_damaged(&reader->elf, "a symbol is in a section that doesn't exist");
}

static bool read_symbols(Reader *reader) {
  Elf64_Shdr header = find_section(reader, SHT_SYMTAB);
  Elf64_Shdr extension = find_section(reader, SHT_SYMTAB_SHNDX);
  Str table = elf_contents(&reader->elf, &header);
  Str names = elf_strings(&reader->elf, header.sh_link);
  size_t size = elf_record_size(ELF_SYMBOL, reader->elf.word_bytes);
  if (!VEC_RESERVE(&reader->object->symbols, table.size / size))
    return diag_out_of_memory(reader->elf.diags);
  for (size_t i = 1; i < table.size / size; i++) {
    Elf64_Sym entry;
    elf_get(ELF_SYMBOL, reader->elf.word_bytes, table.data + i * size, &entry);
    Symbol symbol = {.value = entry.st_value,
                     .size = entry.st_size,
                     .type = ELF64_ST_TYPE(entry.st_info),
                     .binding = ELF64_ST_BIND(entry.st_info),
                     .other = entry.st_other};
    if (!take_name(reader, names, entry.st_name, &symbol.name) ||
        !find_symbol_section(reader, elf_contents(&reader->elf, &extension), i, entry.st_shndx,
                             &symbol.section))
      return false;
    symbol.is_temporary = symbol.type == STT_SECTION;
    reader->object->symbols.items[reader->object->symbols.count++] = symbol;
  }
  return true;
}

static bool read_relocation(Reader *reader, Section *section, const Elf64_Rela *entry) {
  Object *object = reader->object;
  uint32_t type = (uint32_t)ELF64_R_TYPE(entry->r_info);
  const RelocationKind *kind = object->target->relocation(type);
  if (!kind && !(section->spec.flags & SHF_ALLOC))
    return true;
  if (!kind)
    return diag_error(reader->elf.diags, NO_SPAN, "%.*s: relocation type %u isn't supported",
                      STR_ARGS(reader->elf.name), type);
  if (!section->bytes || entry->r_offset > section->size ||
      kind->size > section->size - entry->r_offset)
    return elf_damaged(&reader->elf, "a relocation is outside its section");
  if (ELF64_R_SYM(entry->r_info) >= object->symbols.count)
    return elf_damaged(&reader->elf, "a relocation names a symbol that doesn't exist");
  Fixup fixup = fixup_new((Place){(int32_t)entry->r_offset, 0}, type,
                          (SymbolId)ELF64_R_SYM(entry->r_info), entry->r_addend, NO_SPAN);
  object_symbol(object, fixup.symbol)->is_referenced = true;
  return VEC_PUSH(&section->fixups, fixup) || diag_out_of_memory(reader->elf.diags);
}

static bool read_relocations(Reader *reader, const Elf64_Shdr *header) {
  if (header->sh_info == 0 || header->sh_info >= reader->elf.section_count)
    return elf_damaged(&reader->elf, "relocations are for a section that doesn't exist");
  Section *section = reader->object->sections.items[header->sh_info];
  Str table = elf_contents(&reader->elf, header);
  size_t size = elf_record_size(ELF_RELOCATION, reader->elf.word_bytes);
  for (size_t i = 0; i < table.size / size && !(section->spec.flags & SHF_COMPRESSED); i++) {
    Elf64_Rela entry;
    elf_get(ELF_RELOCATION, reader->elf.word_bytes, table.data + i * size, &entry);
    if (!read_relocation(reader, section, &entry))
      return false;
  }
  return true;
}

static bool read_group(Reader *reader, const Elf64_Shdr *header) {
  Str words = elf_contents(&reader->elf, header);
  if (header->sh_info >= reader->object->symbols.count)
    return elf_damaged(&reader->elf, "a group's signature doesn't exist");
  for (size_t i = 1; i < words.size / 4; i++) {
    uint64_t member = load_le(words.data + i * 4, 4);
    if (member >= reader->elf.section_count)
      return elf_damaged(&reader->elf, "a group has a section that doesn't exist");
    SectionSpec *spec = &reader->object->sections.items[member]->spec;
    spec->group = header->sh_info;
    spec->is_comdat = load_le(words.data, 4) & GRP_COMDAT;
  }
  return true;
}

static bool read_tables(Reader *reader) {
  for (size_t i = 1; i < reader->elf.section_count; i++) {
    Elf64_Shdr header = elf_section(&reader->elf, i);
    if ((header.sh_type == SHT_RELA && !read_relocations(reader, &header)) ||
        (header.sh_type == SHT_GROUP && !read_group(reader, &header)))
      return false;
    if (header.sh_type == SHT_REL)
      return elf_damaged(&reader->elf, "it has relocations without addends");
  }
  return true;
}

Object *elf_read_object(const ObjectTarget *target, Str name, Str file, Diags *diags) {
  Reader reader = {0};
  if (!elf_open(&reader.elf, target, name, file, diags))
    return NULL;
  if (reader.elf.header.e_type != ET_REL)
    diag_error(diags, NO_SPAN, "%.*s is not an object file, so it can't be linked", STR_ARGS(name));
  else if (!elf_open_sections(&reader.elf))
    elf_damaged(&reader.elf, "its sections don't lie within it");
  else
    reader.object = object_new_empty(target, diags, name);
  if (!reader.object)
    return NULL;
  reader.object->elf_flags = reader.elf.header.e_flags;
  reader.object->is_laid_out = true;
  if (read_sections(&reader) && read_symbols(&reader) && read_tables(&reader) &&
      object_trim_padding(reader.object))
    return reader.object;
  object_free(reader.object);
  return NULL;
}
