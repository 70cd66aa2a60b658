// Reads a static executable into an Image. Its segments must be sound. Sections and symbols only
// help people, and Linux doesn't look at them, so any that are damaged are left out.

#include "object/elf_file.h"
#include "object/elf_reader.h"
#include "object/link.h"

enum { MAX_SEGMENTS = 256 };

typedef struct {
  ElfReader elf;
  Image *image;
  const uint8_t *copy;  // Of the file, as far as the segments reach.
  uint64_t bias;        // What a position-independent one is moved by.
} Reader;

static Elf64_Phdr program_header(const ElfReader *elf, size_t index) {
  Elf64_Phdr header;
  elf_get(ELF_SEGMENT, elf->word_bytes,
          elf->file.data + elf->header.e_phoff + index * elf->header.e_phentsize, &header);
  return header;
}

static bool copy_segments(Reader *reader) {
  const ElfReader *elf = &reader->elf;
  uint64_t end = 0;
  for (size_t i = 0; i < elf->header.e_phnum; i++) {
    Elf64_Phdr header = program_header(elf, i);
    if (header.p_type == PT_INTERP) {
      diag_error(elf->diags, NO_SPAN, "%.*s is a dynamic executable", STR_ARGS(elf->name));
      return diag_hint(elf->diags, "link it with -static");
    }
    if (header.p_type != PT_LOAD && header.p_type != PT_TLS)
      continue;
    uint64_t highest = low_mask(elf->word_bytes == 8 ? 48 : 32) - reader->bias;
    if (header.p_filesz > header.p_memsz || header.p_vaddr > highest ||
        header.p_memsz > highest - header.p_vaddr)
      return elf_damaged(elf, "a segment has an impossible address or size");
    if (header.p_filesz > 0 && !elf_holds(elf, header.p_offset, header.p_filesz))
      return elf_damaged(elf, "a segment runs past its end");
    end = max_u64(end, header.p_filesz ? header.p_offset + header.p_filesz : 0);
  }
  reader->copy = (const uint8_t *)arena_copy(&reader->image->arena, (Str){elf->file.data, end});
  return reader->copy || diag_out_of_memory(elf->diags);
}

static bool read_segment(Reader *reader, const Elf64_Phdr *header) {
  const Elf64_Ehdr *file = &reader->elf.header;
  Image *image = reader->image;
  Segment segment = {.address = header->p_vaddr + reader->bias,
                     .size = header->p_memsz,
                     .bytes = reader->copy + (header->p_filesz ? header->p_offset : 0),
                     .byte_count = header->p_filesz,
                     .access = ACCESS_READ | (header->p_flags & PF_W ? ACCESS_WRITE : 0) |
                               (header->p_flags & PF_X ? ACCESS_EXECUTE : 0)};
  if (header->p_type == PT_TLS) {
    image->thread_data = segment;
    image->thread_data_alignment = max_u64(header->p_align, 1);
    return (is_power_of_two(image->thread_data_alignment) && header->p_align <= EMIT_MAX_SIZE) ||
           elf_damaged(&reader->elf, "its thread-local data has an impossible alignment");
  }
  if (file->e_phoff - header->p_offset < header->p_filesz)
    image->program_headers = (AddressRange){segment.address + file->e_phoff - header->p_offset,
                                            (uint64_t)file->e_phnum * file->e_phentsize};
  return segment.size == 0 || VEC_PUSH(&image->segments, segment) ||
         diag_out_of_memory(reader->elf.diags);
}

static bool read_segments(Reader *reader) {
  const ElfReader *elf = &reader->elf;
  size_t size = elf_record_size(ELF_SEGMENT, elf->word_bytes);
  if (elf->header.e_phentsize != size || elf->header.e_phnum > MAX_SEGMENTS ||
      !elf_holds(elf, elf->header.e_phoff, size * elf->header.e_phnum))
    return elf_damaged(elf, "its program headers don't lie within it");
  if (!copy_segments(reader))
    return false;
  for (size_t i = 0; i < elf->header.e_phnum; i++) {
    Elf64_Phdr header = program_header(elf, i);
    if ((header.p_type == PT_LOAD || header.p_type == PT_TLS) && !read_segment(reader, &header))
      return false;
  }
  return reader->image->segments.count > 0 || elf_damaged(elf, "it has nothing to load");
}

// Names may share their bytes, so each is cut short: the copies then stay in proportion to the
// file.
static Str short_name(Str strings, uint64_t offset) {
  enum { MAX_NAME_SIZE = 1024 };
  if (offset >= strings.size)
    return STR("");
  return (Str){strings.data + offset, strnlen(strings.data + offset, MAX_NAME_SIZE)};
}

static bool read_symbols(Reader *reader, const Elf64_Shdr *header) {
  const ElfReader *elf = &reader->elf;
  Str table = elf_contents(elf, header);
  Str names = elf_strings(elf, header->sh_link);
  size_t size = elf_record_size(ELF_SYMBOL, elf->word_bytes);
  for (size_t i = 1; i < table.size / size; i++) {
    Elf64_Sym entry;
    elf_get(ELF_SYMBOL, elf->word_bytes, table.data + i * size, &entry);
    unsigned type = ELF64_ST_TYPE(entry.st_info);
    uint64_t flags = elf_section(elf, entry.st_shndx).sh_flags;
    ImageSymbol symbol = {.name = short_name(names, entry.st_name),
                          .address = entry.st_value + reader->bias,
                          .size = entry.st_size,
                          .is_code = flags & SHF_EXECINSTR,
                          .is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
                          .is_function = type == STT_FUNC};
    if (str_equal(symbol.name, STR("__global_pointer$")))
      reader->image->global_pointer = symbol.address;
    else if (flags & SHF_ALLOC && type != STT_TLS && symbol.name.size > 0 &&
             !image_add_symbol(reader->image, symbol))
      return false;
  }
  return true;
}

static bool read_section(Reader *reader, const Elf64_Shdr *header) {
  Image *image = reader->image;
  if (header->sh_type == SHT_SYMTAB)
    return read_symbols(reader, header);
  bool takes_no_room = header->sh_flags & SHF_TLS && header->sh_type == SHT_NOBITS;
  if (!(header->sh_flags & SHF_ALLOC) || header->sh_size == 0 || takes_no_room)
    return true;
  ImageSection section = {short_name(reader->elf.section_names, header->sh_name),
                          header->sh_addr + reader->bias, header->sh_size,
                          ACCESS_READ | (header->sh_flags & SHF_WRITE ? ACCESS_WRITE : 0) |
                              (header->sh_flags & SHF_EXECINSTR ? ACCESS_EXECUTE : 0)};
  section.name.data = arena_copy(&image->arena, section.name);
  return section.name.data && VEC_PUSH(&image->sections, section);
}

bool elf_read_executable(const ObjectTarget *target, Str name, Str file, Diags *diags,
                         Image *image) {
  Reader reader = {.image = image};
  if (!elf_open(&reader.elf, target, name, file, diags))
    return false;
  const Elf64_Ehdr *header = &reader.elf.header;
  if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
    return diag_error(diags, NO_SPAN, "%.*s is not an executable", STR_ARGS(name));
  reader.bias = header->e_type == ET_DYN ? LINK_TEXT_ADDRESS : 0;
  if (!read_segments(&reader))
    return false;
  if (header->e_type == ET_DYN && header->e_entry == 0)
    return diag_error(diags, NO_SPAN, "%.*s is a shared library, not a program", STR_ARGS(name));
  image->has_entry = true;
  image->entry = header->e_entry + reader.bias;
  image->elf_flags = header->e_flags;
  elf_open_sections(&reader.elf);
  for (size_t i = 1; i < reader.elf.section_count; i++) {
    Elf64_Shdr section = elf_section(&reader.elf, i);
    if (!read_section(&reader, &section))
      return diag_out_of_memory(diags);
  }
  image_sort_symbols(image);
  return true;
}
