// ELF's records in either class. The rest of the code sees only the 64-bit ones.
#pragma once

#include <elf.h>

#include "object/image.h"
#include "object/target.h"

typedef enum {
  ELF_HEADER,      // Elf64_Ehdr
  ELF_SECTION,     // Elf64_Shdr
  ELF_SEGMENT,     // Elf64_Phdr
  ELF_SYMBOL,      // Elf64_Sym
  ELF_RELOCATION,  // Elf64_Rela
} ElfRecord;

enum { ELF_PAGE = 4096 };

size_t elf_record_size(ElfRecord kind, unsigned word_bytes);
void elf_get(ElfRecord kind, unsigned word_bytes, const void *from, void *record);
void elf_put(ElfRecord kind, unsigned word_bytes, const void *record, void *to);

// A header with no sections and no segments.
Elf64_Ehdr elf_new_header(const ObjectTarget *target, uint16_t type, uint32_t flags);

// Of the file header and this many program headers.
size_t elf_headers_size(unsigned word_bytes, size_t segment_count);
// Writes one for each segment and one for the thread-local data, after the room for a file header,
// which it returns.
Elf64_Ehdr elf_write_program_headers(const ObjectTarget *target, const Image *image, uint8_t *file);
// Where an executable holds a segment. The index after the last gives the end of them all.
uint64_t elf_segment_offset(const Image *image, size_t index);
