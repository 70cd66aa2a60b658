// ELF files in and out, of both classes. Every reader checks all that it reads.
#pragma once

#include "object/image.h"
#include "object/object.h"

typedef struct {
  uint16_t type;     // ET_
  uint16_t machine;  // EM_
  uint8_t word_bytes;
} ElfIdentity;

bool elf_has_magic(Str file);
// For choosing the target. Reports a file that is cut short or big-endian.
bool elf_identify(Str name, Str file, Diags *diags, ElfIdentity *identity);

// A finished object, or NULL. It points into the file's bytes, which must outlive it.
Object *elf_read_object(const ObjectTarget *target, Str name, Str file, Diags *diags);
// Refuses a dynamic executable, saying to link with -static. A static position-independent one is
// placed at LINK_TEXT_ADDRESS. The image copies what it needs; the caller frees it even on failure.
bool elf_read_executable(const ObjectTarget *target, Str name, Str file, Diags *diags,
                         Image *image);

// Each fills an empty `out`, and returns false when memory has run out.
bool elf_write_object(const Object *object, Bytes *out);
bool elf_write_executable(const ObjectTarget *target, const Image *image, Bytes *out);
