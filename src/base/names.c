#include "base/names.h"

static uint64_t hash_text(Str text) {
  const char *at = text.data;
  size_t size = text.size;
  uint64_t hash = hash_mix(size);
  if (size >= 8) {
    for (size_t i = 0; i + 8 < size; i += 8)
      hash = hash_mix(hash ^ load_le(at + i, 8));
    return hash ^ load_le(at + size - 8, 8);
  }
  if (size >= 4)
    return hash ^ load_le(at, 4) ^ load_le(at + size - 4, 4) << 32;
  for (size_t i = 0; i < size; i++)
    hash ^= load_le(at + i, 1) << 8 * i;
  return hash;
}

// Two texts with one hash get different keys: the later takes the next free one.
static MapSlot *probe(const Names *names, Str text, uint64_t *key) {
  for (*key = hash_text(text);; *key = hash_mix(*key) + 1) {
    MapSlot *slot = map_probe(&names->by_hash, *key);
    if (slot->value == 0 || str_equal(names->texts.items[slot->value - 1], text))
      return slot;
  }
}

NameId names_find(const Names *names, Str text) {
  uint64_t key = 0;
  return names->texts.count ? (NameId)(probe(names, text, &key)->value - 1) : NO_NAME;
}

NameId names_intern(Names *names, Str text) {
  if (!map_reserve(&names->by_hash, 1))
    return NO_NAME;
  uint64_t key = 0;
  MapSlot *slot = probe(names, text, &key);
  if (slot->value == 0) {
    if (!VEC_PUSH(&names->texts, text))
      return NO_NAME;
    *slot = (MapSlot){key, names->texts.count};
    names->by_hash.count++;
  }
  return (NameId)(slot->value - 1);
}

void names_free(Names *names) {
  map_free(&names->by_hash);
  VEC_FREE(&names->texts);
}
