// The hash map: 64-bit keys to 64-bit values, with open addressing. A zeroed Map is empty.
//
// A value of 0 means "absent", so store an index plus one, or a pointer. For keys that are text,
// see names.h.
#pragma once

#include "base/util.h"

typedef struct {
  uint64_t key;
  uint64_t value;
} MapSlot;

typedef struct {
  MapSlot *slots;   // To visit every entry, take the slots whose value isn't 0.
  size_t capacity;  // 0 or a power of two.
  size_t count;
} Map;

// The slot that holds the key, or the empty one where it belongs. The capacity must not be 0.
static inline MapSlot *map_probe(const Map *map, uint64_t key) {
  size_t mask = map->capacity - 1;
  size_t at = hash_mix(key) & mask;
  while (map->slots[at].value != 0 && map->slots[at].key != key)
    at = (at + 1) & mask;
  return &map->slots[at];
}

static inline uint64_t map_get(const Map *map, uint64_t key) {
  return map->capacity ? map_probe(map, key)->value : 0;
}

// Adds or replaces. `value` must not be 0. False when memory has run out.
bool map_put(Map *map, uint64_t key, uint64_t value);
// Makes room for `more` entries, so that adding them can't fail.
bool map_reserve(Map *map, size_t more);
void map_remove(Map *map, uint64_t key);
// Empties the map and keeps its memory.
void map_clear(Map *map);
void map_free(Map *map);
