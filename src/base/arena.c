#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum { FIRST_CHUNK_SIZE = 4 << 10, LARGEST_CHUNK_SIZE = 256 << 10 };

struct ArenaChunk {
  ArenaChunk *older;
  size_t size;
  alignas(max_align_t) char bytes[];
};

static bool add_chunk(Arena *arena, size_t needed) {
  size_t usual = arena->newest ? arena->newest->size * 2 : FIRST_CHUNK_SIZE;
  size_t size = max_u64(needed, min_u64(usual, LARGEST_CHUNK_SIZE));
  ArenaChunk *chunk = malloc(sizeof *chunk + size);
  if (!chunk)
    return false;
  *chunk = (ArenaChunk){arena->newest, size};
  *arena = (Arena){chunk, chunk->bytes, size};
  return true;
}

void *arena_alloc(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 4)
    return NULL;
  size = align_up(max_u64(size, 1), alignof(max_align_t));
  if (size > arena->room && !add_chunk(arena, size))
    return NULL;
  char *piece = arena->next;
  arena->next += size;
  arena->room -= size;
  return memset(piece, 0, size);
}

void arena_give_back(Arena *arena, void *piece, size_t size) {
  size = align_up(max_u64(size, 1), alignof(max_align_t));
  if ((char *)piece + size == arena->next) {
    arena->next = piece;
    arena->room += size;
  }
}

char *arena_copy(Arena *arena, Str text) {
  char *copy = arena_alloc(arena, text.size + 1);
  if (copy && text.size > 0)
    memcpy(copy, text.data, text.size);
  return copy;
}

void arena_free(Arena *arena) {
  while (arena->newest) {
    ArenaChunk *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
  *arena = (Arena){0};
}
