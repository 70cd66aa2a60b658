// What writing objects and writing executables share: the sections, symbols and strings of a file.
// When memory runs out, `failed` sticks and the rest is dropped.
#pragma once

#include "base/text.h"
#include "object/elf_format.h"

typedef struct {
  Bytes *out;
  unsigned word_bytes;
  bool failed;
  VEC(Elf64_Shdr) sections;
  Text section_names, symbol_names;
  Bytes symbols;
  VEC(uint32_t) symbol_sections;  // For files with more sections than a symbol can name.
  uint32_t local_count;
} ElfWriter;

// Leaves `header_size` bytes at the start, and adds the null section and symbol.
void elf_writer_init(ElfWriter *writer, const ObjectTarget *target, size_t header_size, Bytes *out);
// Appends `size` bytes and returns them for the caller to fill, or NULL.
uint8_t *elf_append(ElfWriter *writer, size_t size);
void elf_pad_to(ElfWriter *writer, uint64_t offset);
// Adds a header, named `prefix` and `name`, for contents that are somewhere already.
void elf_add_header(ElfWriter *writer, Str prefix, Str name, Elf64_Shdr header);
// Also makes room for the contents, and returns it, or NULL.
uint8_t *elf_add_section(ElfWriter *writer, Str prefix, Str name, Elf64_Shdr header);
// Local ones come first. Returns its index. `section` is used unless the entry has an `st_shndx`.
uint32_t elf_add_symbol(ElfWriter *writer, Str name, uint32_t section, Elf64_Sym entry);
// Adds the symbol table as the next section, then the rest of the file, and frees the writer.
bool elf_writer_finish(ElfWriter *writer, Elf64_Ehdr header);
