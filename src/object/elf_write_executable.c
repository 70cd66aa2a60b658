// Writes an Image as a static executable, with sections and symbols for debuggers.

#include "object/elf_file.h"
#include "object/elf_writer.h"

static void add_section(ElfWriter *writer, const Image *image, const ImageSection *section) {
  Elf64_Shdr header = {.sh_type = SHT_NOBITS,
                       .sh_flags = SHF_ALLOC | (section->access & ACCESS_WRITE ? SHF_WRITE : 0) |
                                   (section->access & ACCESS_EXECUTE ? SHF_EXECINSTR : 0),
                       .sh_addr = section->address,
                       .sh_size = section->size,
                       .sh_addralign = 1};
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    uint64_t offset = section->address - segment->address;
    if (offset >= segment->size)
      continue;
    header.sh_offset = elf_segment_offset(image, i) + min_u64(offset, segment->byte_count);
    if (offset + section->size <= segment->byte_count)
      header.sh_type = SHT_PROGBITS;
  }
  elf_add_header(writer, STR(""), section->name, header);
}

static void add_symbol(ElfWriter *writer, const Image *image, const ImageSymbol *symbol) {
  const ImageSection *section = image_section_at(image, symbol->address);
  unsigned type = symbol->size > 0 && !symbol->is_code ? STT_OBJECT : STT_NOTYPE;
  Elf64_Sym entry = {.st_info = (uint8_t)ELF64_ST_INFO(symbol->is_global ? STB_GLOBAL : STB_LOCAL,
                                                       symbol->is_function ? STT_FUNC : type),
                     .st_shndx = section ? 0 : SHN_ABS,
                     .st_value = symbol->address,
                     .st_size = symbol->size};
  elf_add_symbol(writer, symbol->name,
                 section ? (uint32_t)(section - image->sections.items) + 1 : 0, entry);
}

static void add_symbols(ElfWriter *writer, const Image *image, bool of_globals) {
  for (size_t i = 0; i < image->symbols.count; i++)
    if (image->symbols.items[i].is_global == of_globals)
      add_symbol(writer, image, &image->symbols.items[i]);
}

bool elf_write_executable(const ObjectTarget *target, const Image *image, Bytes *out) {
  ElfWriter writer;
  elf_writer_init(&writer, target, elf_segment_offset(image, image->segments.count), out);
  Elf64_Ehdr header = elf_new_header(target, ET_EXEC, 0);
  if (!writer.failed)
    header = elf_write_program_headers(target, image, out->items);
  for (size_t i = 0; i < image->segments.count && !writer.failed; i++) {
    const Segment *segment = &image->segments.items[i];
    memcpy(out->items + elf_segment_offset(image, i), segment->bytes, segment->byte_count);
  }
  for (size_t i = 0; i < image->sections.count; i++)
    add_section(&writer, image, &image->sections.items[i]);
  for (size_t i = 0; i < image->extras.count; i++) {
    const ImageExtra *extra = &image->extras.items[i];
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS, .sh_size = extra->bytes.size, .sh_addralign = 1};
    uint8_t *at = elf_add_section(&writer, STR(""), extra->name, section);
    if (at)
      memcpy(at, extra->bytes.data, extra->bytes.size);
  }
  for (size_t i = 0; i < image->mapping_symbols.count; i++)
    add_symbol(&writer, image, &image->mapping_symbols.items[i]);
  add_symbols(&writer, image, false);
  add_symbols(&writer, image, true);
  return elf_writer_finish(&writer, header);
}
