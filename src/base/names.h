// Interning: gives each distinct text a small number, counting from 0, to index arrays with.
// A zeroed Names is empty. The texts aren't copied and must outlive it.
#pragma once

#include "base/map.h"
#include "base/str.h"
#include "base/vec.h"

typedef uint32_t NameId;
#define NO_NAME UINT32_MAX

typedef struct {
  Map by_hash;
  VEC(Str) texts;  // By NameId.
} Names;

// NO_NAME when the text was never interned.
NameId names_find(const Names *names, Str text);
// NO_NAME when memory has run out.
NameId names_intern(Names *names, Str text);
void names_free(Names *names);
