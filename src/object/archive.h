// Archives of objects, as `ar` writes them.
#pragma once

#include "object/object.h"

typedef struct {
  Str name;
  Str bytes;
} ArchiveMember;

// It points into the file's bytes, which must outlive it. A zeroed Archive is empty.
typedef struct {
  Str name;
  VEC(ArchiveMember) members;
  Names symbols;                   // What the members define.
  VEC(uint32_t) member_by_symbol;  // By NameId.
} Archive;

bool archive_has_magic(Str file);
// The caller frees the archive even when this fails.
bool archive_read(Archive *archive, Str name, Str file, Diags *diags);
void archive_free(Archive *archive);
