// What reading objects and reading executables share: checked access to an ELF file's tables.
#pragma once

#include "base/diag.h"
#include "object/elf_format.h"

typedef struct {
  Str name;
  Str file;
  Diags *diags;
  unsigned word_bytes;
  Elf64_Ehdr header;
  size_t section_count;
  Str section_names;
} ElfReader;

// Checks the file header against the target.
bool elf_open(ElfReader *reader, const ObjectTarget *target, Str name, Str file, Diags *diags);
// Checks that the section headers, their contents and their names all lie in the file. Reports
// nothing, and leaves no sections when it fails.
bool elf_open_sections(ElfReader *reader);
bool elf_damaged(const ElfReader *reader, const char *problem);

static inline bool elf_holds(const ElfReader *reader, uint64_t offset, uint64_t size) {
  return offset <= reader->file.size && size <= reader->file.size - offset;
}

// An index that is out of range gives a zeroed header.
Elf64_Shdr elf_section(const ElfReader *reader, uint64_t index);
Str elf_contents(const ElfReader *reader, const Elf64_Shdr *section);
// The contents of a string table, or an empty text if that section isn't a sound one.
Str elf_strings(const ElfReader *reader, uint64_t index);

static inline Str elf_string(Str strings, uint64_t offset) {
  return offset < strings.size ? str_from(strings.data + offset) : STR("");
}
