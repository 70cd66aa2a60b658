// What the disassembler's two forms share. listing.c prints for reading, and listing_source.c for
// assembling again.
#pragma once

#include "api/parts.h"
#include "api/program.h"

typedef struct {
  TrineArch arch;
  const Isa *isa;
  const Object *object;  // One of these two is NULL.
  const Image *image;
  Parts parts;
  Text out;
  TrineWriter *write;
  void *user;
  bool was_stopped;  // By the writer.
} Lister;

// Steps through a part.
typedef struct {
  const Part *part;
  uint64_t offset;
  size_t next_mark;
  bool is_code;
} Cursor;

static inline Cursor cursor_start(const Part *part) {
  return (Cursor){.part = part, .is_code = part->flags & SHF_EXECINSTR};
}

// Takes the next mark if it comes before the offset `end`, and otherwise gives NULL.
const Mark *cursor_take_mark(Cursor *cursor, uint64_t end);
// The bytes from the cursor up to the next label or change between code and data.
IsaCode cursor_code(const Cursor *cursor);

// Hands the text to the writer once there is enough of it. False when it is time to stop.
bool lister_flush(Lister *lister, bool is_last);
// With the bytes that aren't printable as octal escapes.
void add_printable(Text *out, Str text);
void add_relocation_name(const Lister *lister, Text *out, uint32_t type);

void list_as_source(Lister *lister);
