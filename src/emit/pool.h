// A literal pool: the distinct constants that code has asked for since the pool was last written.
// A zeroed Pool is empty.
#pragma once

#include "base/map.h"
#include "emit/emitter.h"

typedef struct {
  uint64_t low, high;
  uint32_t base;  // What the value is added to, in the caller's numbering; 0 for nothing.
  uint32_t size;
  uint32_t label;  // The caller's name for its place; 0 in a new one.
  uint32_t where;
} Literal;

typedef struct {
  VEC(Literal) literals;
  Map by_hash;
} Pool;

// The entry with this value, base and size, added if there is none. NULL when memory has run out.
Literal *pool_intern(Pool *pool, Literal literal);
// Emits the literals, aligned and by size, and empties the pool. `announce` is called just before
// each. One that has a base is left as zeros.
void pool_flush(Pool *pool, Emitter *emitter, void (*announce)(void *user, const Literal *literal),
                void *user);
void pool_free(Pool *pool);
