// Memory that is handed out piece by piece and freed all at once. A zeroed Arena is empty.
#pragma once

#include "base/str.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  ArenaChunk *newest;
  char *next;
  size_t room;
} Arena;

// Zeroed and aligned for any type. NULL when memory has run out.
void *arena_alloc(Arena *arena, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))

// Takes back a piece, if it is the latest.
void arena_give_back(Arena *arena, void *piece, size_t size);

// A copy with a NUL after it, or NULL.
char *arena_copy(Arena *arena, Str text);
void arena_free(Arena *arena);
