#include "object/elf_reader.h"

#include "object/elf_file.h"

bool elf_has_magic(Str file) {
  return str_starts_with(file, STR(ELFMAG));
}

bool elf_identify(Str name, Str file, Diags *diags, ElfIdentity *identity) {
  if (!elf_has_magic(file))
    return diag_error(diags, NO_SPAN, "%.*s is not an ELF file", STR_ARGS(name));
  unsigned word_bytes = file.size > EI_CLASS && file.data[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  if (file.size < elf_record_size(ELF_HEADER, word_bytes))
    return diag_error(diags, NO_SPAN, "%.*s is damaged: its header is cut short", STR_ARGS(name));
  if (file.data[EI_DATA] != ELFDATA2LSB || (word_bytes == 8 && file.data[EI_CLASS] != ELFCLASS64))
    return diag_error(diags, NO_SPAN, "%.*s is not a little-endian ELF file of 32 or 64 bits",
                      STR_ARGS(name));
  Elf64_Ehdr header;
  elf_get(ELF_HEADER, word_bytes, file.data, &header);
  *identity = (ElfIdentity){header.e_type, header.e_machine, (uint8_t)word_bytes};
  return true;
}

bool elf_damaged(const ElfReader *reader, const char *problem) {
  return diag_error(reader->diags, NO_SPAN, "%.*s is damaged: %s", STR_ARGS(reader->name), problem);
}

bool elf_open(ElfReader *reader, const ObjectTarget *target, Str name, Str file, Diags *diags) {
  ElfIdentity identity = {0};
  if (!elf_identify(name, file, diags, &identity))
    return false;
  if (identity.machine != target->machine || identity.word_bytes != target->word_bytes)
    return diag_error(diags, NO_SPAN, "%.*s is for another machine than %s", STR_ARGS(name),
                      target->title);
  *reader = (ElfReader){name, file, diags, .word_bytes = identity.word_bytes};
  elf_get(ELF_HEADER, reader->word_bytes, file.data, &reader->header);
  return true;
}

Elf64_Shdr elf_section(const ElfReader *reader, uint64_t index) {
  Elf64_Shdr section = {0};
  if (index < reader->section_count)
    elf_get(ELF_SECTION, reader->word_bytes,
            reader->file.data + reader->header.e_shoff + index * reader->header.e_shentsize,
            &section);
  return section;
}

static bool has_contents(const Elf64_Shdr *section) {
  return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL;
}

Str elf_contents(const ElfReader *reader, const Elf64_Shdr *section) {
  return has_contents(section) ? (Str){reader->file.data + section->sh_offset, section->sh_size}
                               : STR("");
}

Str elf_strings(const ElfReader *reader, uint64_t index) {
  Elf64_Shdr section = elf_section(reader, index);
  Str strings = elf_contents(reader, &section);
  return strings.size > 0 && strings.data[strings.size - 1] == 0 ? strings : STR("");
}

// Sections don't overlap, so that reading them all takes time in proportion to the file.
static bool sections_are_sound(const ElfReader *reader) {
  uint64_t total = 0;
  for (size_t i = 0; i < reader->section_count; i++) {
    Elf64_Shdr section = elf_section(reader, i);
    if (!has_contents(&section))
      continue;
    total += section.sh_size;
    if (!elf_holds(reader, section.sh_offset, section.sh_size) || total > reader->file.size)
      return false;
  }
  return true;
}

bool elf_open_sections(ElfReader *reader) {
  const Elf64_Ehdr *header = &reader->header;
  size_t size = elf_record_size(ELF_SECTION, reader->word_bytes);
  if (header->e_shoff == 0 || header->e_shentsize != size ||
      !elf_holds(reader, header->e_shoff, size))
    return false;
  // The first header holds the counts that are too large for the file header.
  reader->section_count = 1;
  Elf64_Shdr first = elf_section(reader, 0);
  uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
  reader->section_count = count <= (reader->file.size - header->e_shoff) / size ? count : 0;
  if (!sections_are_sound(reader))
    reader->section_count = 0;
  reader->section_names =
      elf_strings(reader, header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx);
  return reader->section_count > 0;
}
