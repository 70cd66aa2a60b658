// Finds an object's symbols by name. A zeroed SymbolIndex is empty. Names must outlive it.
#pragma once

#include "base/names.h"

enum { SYMBOL_BLOCK_BITS = 6, SYMBOL_BLOCK_SIZE = 1 << SYMBOL_BLOCK_BITS, RECENT_BLOCK_BITS = 9 };

typedef struct {
  Names names;
  VEC(uint32_t) by_name;
  Map blocks;  // By a numbered label's prefix and high bits: the end of its block in `numbered`.
  VEC(uint32_t) numbered;
  MapSlot recent[1 << RECENT_BLOCK_BITS];  // A cache of `blocks`.
  const uint32_t *revisited;  // A block that the latest call came back to after a while, or NULL.
} SymbolIndex;

// Where the name's symbol is kept, which holds 0 for a new name. The pointer is good until the next
// call. NULL when memory has run out.
uint32_t *symbol_index_slot(SymbolIndex *index, Str name);
// 0 when there is none.
uint32_t symbol_index_find(const SymbolIndex *index, Str name);
void symbol_index_free(SymbolIndex *index);
