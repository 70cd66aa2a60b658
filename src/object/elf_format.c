#include "object/elf_format.h"

typedef struct {
  uint8_t wide_offset, wide_size, narrow_offset, narrow_size;
} Field;

#define FIELD(Type, name)                                                                          \
  {                                                                                                \
    offsetof(Elf64_##Type, name), sizeof(((Elf64_##Type *)0)->name), offsetof(Elf32_##Type, name), \
        sizeof(((Elf32_##Type *)0)->name)                                                          \
  }

// clang-format off
static const struct {
  uint8_t wide_size, narrow_size;
  Field fields[15];  // Up to one of size 0.
} records[] = {
    [ELF_HEADER] = {sizeof(Elf64_Ehdr), sizeof(Elf32_Ehdr), {
        FIELD(Ehdr, e_ident), FIELD(Ehdr, e_type), FIELD(Ehdr, e_machine), FIELD(Ehdr, e_version),
        FIELD(Ehdr, e_entry), FIELD(Ehdr, e_phoff), FIELD(Ehdr, e_shoff), FIELD(Ehdr, e_flags),
        FIELD(Ehdr, e_ehsize), FIELD(Ehdr, e_phentsize), FIELD(Ehdr, e_phnum),
        FIELD(Ehdr, e_shentsize), FIELD(Ehdr, e_shnum), FIELD(Ehdr, e_shstrndx)}},
    [ELF_SECTION] = {sizeof(Elf64_Shdr), sizeof(Elf32_Shdr), {
        FIELD(Shdr, sh_name), FIELD(Shdr, sh_type), FIELD(Shdr, sh_flags), FIELD(Shdr, sh_addr),
        FIELD(Shdr, sh_offset), FIELD(Shdr, sh_size), FIELD(Shdr, sh_link), FIELD(Shdr, sh_info),
        FIELD(Shdr, sh_addralign), FIELD(Shdr, sh_entsize)}},
    [ELF_SEGMENT] = {sizeof(Elf64_Phdr), sizeof(Elf32_Phdr), {
        FIELD(Phdr, p_type), FIELD(Phdr, p_flags), FIELD(Phdr, p_offset), FIELD(Phdr, p_vaddr),
        FIELD(Phdr, p_paddr), FIELD(Phdr, p_filesz), FIELD(Phdr, p_memsz), FIELD(Phdr, p_align)}},
    [ELF_SYMBOL] = {sizeof(Elf64_Sym), sizeof(Elf32_Sym), {
        FIELD(Sym, st_name), FIELD(Sym, st_info), FIELD(Sym, st_other), FIELD(Sym, st_shndx),
        FIELD(Sym, st_value), FIELD(Sym, st_size)}},
    [ELF_RELOCATION] = {sizeof(Elf64_Rela), sizeof(Elf32_Rela), {
        FIELD(Rela, r_offset), FIELD(Rela, r_info), FIELD(Rela, r_addend)}},
};
// clang-format on

size_t elf_record_size(ElfRecord kind, unsigned word_bytes) {
  return word_bytes == 8 ? records[kind].wide_size : records[kind].narrow_size;
}

void elf_get(ElfRecord kind, unsigned word_bytes, const void *from, void *record) {
  if (word_bytes == 8) {
    memcpy(record, from, records[kind].wide_size);
    return;
  }
  memset(record, 0, records[kind].wide_size);
  for (const Field *field = records[kind].fields; field->wide_size; field++)
    memcpy((char *)record + field->wide_offset, (const char *)from + field->narrow_offset,
           field->narrow_size);
  if (kind == ELF_RELOCATION) {
    Elf64_Rela *relocation = record;
    relocation->r_info =
        ELF64_R_INFO(ELF32_R_SYM(relocation->r_info), ELF32_R_TYPE(relocation->r_info));
    relocation->r_addend = (int32_t)relocation->r_addend;
  }
}

void elf_put(ElfRecord kind, unsigned word_bytes, const void *record, void *to) {
  if (word_bytes == 8) {
    memcpy(to, record, records[kind].wide_size);
    return;
  }
  for (const Field *field = records[kind].fields; field->wide_size; field++)
    memcpy((char *)to + field->narrow_offset, (const char *)record + field->wide_offset,
           field->narrow_size);
  if (kind == ELF_RELOCATION) {
    uint64_t info = ((const Elf64_Rela *)record)->r_info;
    store_le((char *)to + offsetof(Elf32_Rela, r_info), 4,
             ELF32_R_INFO(ELF64_R_SYM(info), ELF64_R_TYPE(info)));
  }
}

Elf64_Ehdr elf_new_header(const ObjectTarget *target, uint16_t type, uint32_t flags) {
  return (Elf64_Ehdr){
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
                  target->word_bytes == 8 ? ELFCLASS64 : ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
      .e_type = type,
      .e_machine = target->machine,
      .e_version = EV_CURRENT,
      .e_flags = flags,
      .e_ehsize = (uint16_t)elf_record_size(ELF_HEADER, target->word_bytes),
      .e_shentsize = (uint16_t)elf_record_size(ELF_SECTION, target->word_bytes),
  };
}

size_t elf_headers_size(unsigned word_bytes, size_t segment_count) {
  return elf_record_size(ELF_HEADER, word_bytes) +
         segment_count * elf_record_size(ELF_SEGMENT, word_bytes);
}

uint64_t elf_segment_offset(const Image *image, size_t index) {
  uint64_t offset = elf_headers_size(8, image->segments.count + 1);
  for (size_t i = 0; i < image->segments.count; i++) {
    offset += (image->segments.items[i].address - offset) % ELF_PAGE;
    if (i == index)
      break;
    offset += image->segments.items[i].byte_count;
  }
  return offset;
}

static Elf64_Phdr program_header(uint32_t type, const Segment *segment, uint64_t offset,
                                 uint64_t alignment) {
  return (Elf64_Phdr){.p_type = type,
                      .p_flags = PF_R | (segment->access & ACCESS_WRITE ? PF_W : 0) |
                                 (segment->access & ACCESS_EXECUTE ? PF_X : 0),
                      .p_offset = offset,
                      .p_vaddr = segment->address,
                      .p_paddr = segment->address,
                      .p_filesz = segment->byte_count,
                      .p_memsz = segment->size,
                      .p_align = alignment};
}

Elf64_Ehdr elf_write_program_headers(const ObjectTarget *target, const Image *image,
                                     uint8_t *file) {
  unsigned word_bytes = target->word_bytes;
  Elf64_Ehdr header = elf_new_header(target, ET_EXEC, image->elf_flags);
  header.e_entry = image->entry;
  header.e_phoff = header.e_ehsize;
  header.e_phentsize = (uint16_t)elf_record_size(ELF_SEGMENT, word_bytes);
  const Segment *thread = &image->thread_data;
  uint64_t thread_offset = 0;
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    Elf64_Phdr load = program_header(PT_LOAD, segment, elf_segment_offset(image, i), ELF_PAGE);
    if (thread->address - segment->address < segment->size)
      thread_offset = load.p_offset + thread->address - segment->address;
    // They must be in the order of their addresses.
    size_t rank = 0;
    for (size_t j = 0; j < image->segments.count; j++)
      rank += image->segments.items[j].address < segment->address;
    elf_put(ELF_SEGMENT, word_bytes, &load, file + elf_headers_size(word_bytes, rank));
  }
  header.e_phnum = (uint16_t)image->segments.count;
  if (thread->size > 0) {
    Elf64_Phdr tls = program_header(PT_TLS, thread, thread_offset, image->thread_data_alignment);
    elf_put(ELF_SEGMENT, word_bytes, &tls, file + elf_headers_size(word_bytes, header.e_phnum++));
  }
  return header;
}
