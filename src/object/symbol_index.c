// Symbols by name.
//
// Most names in compiler output are a short prefix and a counter, such as `.LVL4711`, and are used
// roughly in the counter's order. Hashing would scatter them over memory, so they are kept in
// blocks of neighbours instead, under a key that spells the name exactly. No text is compared.

#include "object/symbol_index.h"

enum { MAX_PREFIX_SIZE = 5, MAX_DIGITS = 9 };

typedef struct {
  uint64_t block;
  unsigned position;
} NumberedKey;

static inline bool split_numbered(Str name, NumberedKey *key) {
  const uint8_t *at = (const uint8_t *)name.data + 2;
  const uint8_t *end = (const uint8_t *)name.data + name.size;
  if (name.size < 3 || name.data[0] != '.' || name.data[1] != 'L')
    return false;
  // The prefix takes any leading zeros, so that each number has one spelling.
  const uint8_t *last_prefix = at + MAX_PREFIX_SIZE;
  uint64_t prefix = 0;
  for (; at < end && at < last_prefix && (unsigned)(*at - '1') >= 9 && *at != '\0'; at++)
    prefix = prefix << 8 | *at;
  if (at == end || *at == '0' || end - at > MAX_DIGITS)
    return false;
  uint32_t number = 0;
  for (; at < end; at++) {
    if ((unsigned)(*at - '0') > 9)
      return false;
    number = number * 10 + (*at - '0');
  }
  *key = (NumberedKey){prefix | (uint64_t)(number >> SYMBOL_BLOCK_BITS) << 8 * MAX_PREFIX_SIZE,
                       number % SYMBOL_BLOCK_SIZE};
  return true;
}

static uint32_t *add_block(SymbolIndex *index, NumberedKey key) {
  if (!VEC_RESERVE(&index->numbered, SYMBOL_BLOCK_SIZE) ||
      !map_put(&index->blocks, key.block, index->numbered.count + SYMBOL_BLOCK_SIZE))
    return NULL;
  uint32_t *block = index->numbered.items + index->numbered.count;
  memset(block, 0, SYMBOL_BLOCK_SIZE * sizeof *block);
  index->numbered.count += SYMBOL_BLOCK_SIZE;
  return block + key.position;
}

static uint32_t *find_numbered(const SymbolIndex *index, NumberedKey key) {
  uint64_t end = map_get(&index->blocks, key.block);
  return end ? &index->numbered.items[end - SYMBOL_BLOCK_SIZE + key.position] : NULL;
}

uint32_t *symbol_index_slot(SymbolIndex *index, Str name) {
  NumberedKey key;
  index->revisited = NULL;
  if (split_numbered(name, &key)) {
    MapSlot *recent = &index->recent[key.block * 0x9e3779b97f4a7c15U >> (64 - RECENT_BLOCK_BITS)];
    if (LIKELY(recent->key == key.block && recent->value))
      return &index->numbered.items[recent->value - SYMBOL_BLOCK_SIZE + key.position];
    uint32_t *slot = find_numbered(index, key);
    if (slot)
      index->revisited = slot - key.position;
    else
      slot = add_block(index, key);
    *recent = (MapSlot){key.block, map_get(&index->blocks, key.block)};
    return slot;
  }
  NameId id = VEC_RESERVE(&index->by_name, 1) ? names_intern(&index->names, name) : NO_NAME;
  if (id == NO_NAME)
    return NULL;
  if (id == index->by_name.count)
    index->by_name.items[index->by_name.count++] = 0;
  return &index->by_name.items[id];
}

uint32_t symbol_index_find(const SymbolIndex *index, Str name) {
  NumberedKey key;
  if (split_numbered(name, &key)) {
    const uint32_t *slot = find_numbered(index, key);
    return slot ? *slot : 0;
  }
  NameId id = names_find(&index->names, name);
  return id == NO_NAME ? 0 : index->by_name.items[id];
}

void symbol_index_free(SymbolIndex *index) {
  names_free(&index->names);
  map_free(&index->blocks);
  VEC_FREE(&index->by_name);
  VEC_FREE(&index->numbered);
}
