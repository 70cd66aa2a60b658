#include "base/map.h"

#include <stdlib.h>

#include "base/block.h"

bool map_reserve(Map *map, size_t more) {
  size_t needed = (map->count + more) * 2;
  if (needed <= map->capacity)
    return true;
  Map grown = {.capacity = (size_t)1 << bit_length(max_u64(needed, 32) - 1), .count = map->count};
  grown.slots = calloc(grown.capacity, sizeof *grown.slots);
  if (!grown.slots)
    return false;
  block_prefer_huge_pages(grown.slots, grown.capacity * sizeof *grown.slots);
  for (size_t i = 0; i < map->capacity; i++)
    if (map->slots[i].value != 0)
      *map_probe(&grown, map->slots[i].key) = map->slots[i];
  free(map->slots);
  *map = grown;
  return true;
}

bool map_put(Map *map, uint64_t key, uint64_t value) {
  if (!map_reserve(map, 1))
    return false;
  MapSlot *slot = map_probe(map, key);
  map->count += slot->value == 0;
  *slot = (MapSlot){key, value};
  return true;
}

// Later entries move back into the hole, so that no probe sequence is cut short.
void map_remove(Map *map, uint64_t key) {
  if (map_get(map, key) == 0)
    return;
  size_t mask = map->capacity - 1;
  size_t hole = (size_t)(map_probe(map, key) - map->slots);
  for (size_t at = (hole + 1) & mask; map->slots[at].value != 0; at = (at + 1) & mask) {
    size_t from_home = (at - hash_mix(map->slots[at].key)) & mask;
    if (from_home >= ((at - hole) & mask)) {
      map->slots[hole] = map->slots[at];
      hole = at;
    }
  }
  map->slots[hole] = (MapSlot){0};
  map->count--;
}

void map_clear(Map *map) {
  if (map->count > 0)
    memset(map->slots, 0, map->capacity * sizeof *map->slots);
  map->count = 0;
}

void map_free(Map *map) {
  free(map->slots);
  *map = (Map){0};
}
