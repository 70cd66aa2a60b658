#include "emit/pool.h"

static bool same_literal(const Literal *a, const Literal *b) {
  return a->low == b->low && a->high == b->high && a->base == b->base && a->size == b->size;
}

Literal *pool_intern(Pool *pool, Literal literal) {
  uint64_t key =
      hash_mix(hash_mix(literal.low) ^ literal.high) ^ ((uint64_t)literal.base << 8 | literal.size);
  // Two literals with one hash get different keys: the later takes the next free one.
  for (uint64_t found; (found = map_get(&pool->by_hash, key)) != 0; key = hash_mix(key) + 1) {
    if (same_literal(&pool->literals.items[found - 1], &literal))
      return &pool->literals.items[found - 1];
  }
  if (!VEC_RESERVE(&pool->literals, 1) || !map_put(&pool->by_hash, key, pool->literals.count + 1))
    return NULL;
  pool->literals.items[pool->literals.count++] = literal;
  return &VEC_LAST(&pool->literals);
}

void pool_flush(Pool *pool, Emitter *emitter, void (*announce)(void *user, const Literal *literal),
                void *user) {
  for (unsigned size = 4; size <= 16; size *= 2) {
    unsigned alignment = size;
    for (size_t i = 0; i < pool->literals.count; i++) {
      const Literal *literal = &pool->literals.items[i];
      if (literal->size != size)
        continue;
      emit_align(emitter, alignment, 0, 1, 0);
      alignment = 1;
      announce(user, literal);
      uint64_t halves[2] = {literal->base ? 0 : literal->low, literal->high};
      emit_bytes(emitter, halves, size);
    }
  }
  pool->literals.count = 0;
  map_free(&pool->by_hash);  // Clearing would cost the largest pool's size every time.
}

void pool_free(Pool *pool) {
  VEC_FREE(&pool->literals);
  map_free(&pool->by_hash);
}
