#include "object/elf_writer.h"

uint8_t *elf_append(ElfWriter *writer, size_t size) {
  writer->failed = writer->failed || !VEC_RESERVE(writer->out, size + 1);
  if (writer->failed)
    return NULL;
  writer->out->count += size;
  return writer->out->items + writer->out->count - size;
}

void elf_pad_to(ElfWriter *writer, uint64_t offset) {
  writer->failed = writer->failed || !bytes_fill(writer->out, 0, offset - writer->out->count);
}

static uint32_t add_string(Text *table, Str prefix, Str text) {
  uint32_t offset = (uint32_t)table->count;
  if (offset > 0 && prefix.size + text.size == 0)
    return 0;
  text_add(table, prefix);
  text_add(table, text);
  text_add_char(table, 0);
  return offset;
}

void elf_add_header(ElfWriter *writer, Str prefix, Str name, Elf64_Shdr header) {
  header.sh_name = add_string(&writer->section_names, prefix, name);
  writer->failed |= !VEC_PUSH(&writer->sections, header);
}

uint8_t *elf_add_section(ElfWriter *writer, Str prefix, Str name, Elf64_Shdr header) {
  // Alignment in the file only serves tools that map it, and a word's is enough for them.
  elf_pad_to(writer, align_up(writer->out->count, min_u64(header.sh_addralign, 8)));
  header.sh_offset = writer->out->count;
  elf_add_header(writer, prefix, name, header);
  return header.sh_type == SHT_NOBITS ? NULL : elf_append(writer, header.sh_size);
}

uint32_t elf_add_symbol(ElfWriter *writer, Str name, uint32_t section, Elf64_Sym entry) {
  size_t size = elf_record_size(ELF_SYMBOL, writer->word_bytes);
  if (entry.st_shndx == 0)
    entry.st_shndx = section < SHN_LORESERVE ? (uint16_t)section : SHN_XINDEX;
  entry.st_name = add_string(&writer->symbol_names, STR(""), name);
  if (!VEC_RESERVE(&writer->symbols, size) ||
      !VEC_PUSH(&writer->symbol_sections, entry.st_shndx == SHN_XINDEX ? section : 0)) {
    writer->failed = true;
    return 0;
  }
  elf_put(ELF_SYMBOL, writer->word_bytes, &entry, writer->symbols.items + writer->symbols.count);
  writer->symbols.count += size;
  writer->local_count += ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
  return (uint32_t)writer->symbol_sections.count - 1;
}

void elf_writer_init(ElfWriter *writer, const ObjectTarget *target, size_t header_size,
                     Bytes *out) {
  *writer = (ElfWriter){out, .word_bytes = target->word_bytes};
  elf_pad_to(writer, header_size);
  elf_add_header(writer, STR(""), STR(""), (Elf64_Shdr){0});
  elf_add_symbol(writer, STR(""), 0, (Elf64_Sym){0});
}

static void add_table(ElfWriter *writer, Str name, Elf64_Shdr header, const void *contents) {
  uint8_t *at = elf_add_section(writer, STR(""), name, header);
  if (at && contents)
    memcpy(at, contents, header.sh_size);
}

static void add_tables(ElfWriter *writer) {
  uint32_t symbols = (uint32_t)writer->sections.count;
  add_table(writer, STR(".symtab"),
            (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                         .sh_size = writer->symbols.count,
                         .sh_link = symbols + 1,
                         .sh_info = writer->local_count,
                         .sh_addralign = writer->word_bytes,
                         .sh_entsize = elf_record_size(ELF_SYMBOL, writer->word_bytes)},
            writer->symbols.items);
  Elf64_Shdr strings = {
      .sh_type = SHT_STRTAB, .sh_size = writer->symbol_names.count, .sh_addralign = 1};
  add_table(writer, STR(".strtab"), strings, writer->symbol_names.items);
  if (symbols >= SHN_LORESERVE)
    add_table(writer, STR(".symtab_shndx"),
              (Elf64_Shdr){.sh_type = SHT_SYMTAB_SHNDX,
                           .sh_size = writer->symbol_sections.count * 4,
                           .sh_link = symbols,
                           .sh_addralign = 4,
                           .sh_entsize = 4},
              writer->symbol_sections.items);
  // This table holds its own name, so its contents are complete only once its header is added.
  strings.sh_size = writer->section_names.count + sizeof ".shstrtab";
  uint8_t *at = elf_add_section(writer, STR(""), STR(".shstrtab"), strings);
  writer->failed |= writer->section_names.failed || writer->symbol_names.failed;
  if (!writer->failed)
    memcpy(at, writer->section_names.items, strings.sh_size);
}

bool elf_writer_finish(ElfWriter *writer, Elf64_Ehdr header) {
  add_tables(writer);
  size_t count = writer->sections.count;
  elf_pad_to(writer, align_up(writer->out->count, writer->word_bytes));
  header.e_shoff = writer->out->count;
  uint8_t *table = elf_append(writer, count * header.e_shentsize);
  if (table) {
    bool is_extended = count >= SHN_LORESERVE;
    header.e_shnum = is_extended ? 0 : (uint16_t)count;
    header.e_shstrndx = is_extended ? SHN_XINDEX : (uint16_t)(count - 1);
    writer->sections.items[0].sh_size = is_extended ? count : 0;
    writer->sections.items[0].sh_link = is_extended ? (uint32_t)count - 1 : 0;
    for (size_t i = 0; i < count; i++)
      elf_put(ELF_SECTION, writer->word_bytes, &writer->sections.items[i],
              table + i * header.e_shentsize);
    elf_put(ELF_HEADER, writer->word_bytes, &header, writer->out->items);
  }
  VEC_FREE(&writer->sections);
  VEC_FREE(&writer->symbols);
  VEC_FREE(&writer->symbol_sections);
  text_free(&writer->section_names);
  text_free(&writer->symbol_names);
  return table != NULL;
}
