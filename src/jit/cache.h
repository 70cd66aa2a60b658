// The code cache: the memory that compiled code lives in and finds other code through.
//
// Its code is writable only while it is being installed, and never executable at the same time.
// Nothing in it is patched: static calls go through slots, and computed ones through the table.
#pragma once

#include "jit/code.h"

typedef struct {
  uint8_t *reservation;
  size_t reservation_size;
  uintptr_t *stack_limit;  // Below this is room for signal handlers.
  uintptr_t *stack_start;
  uintptr_t *slots;
  size_t slot_count;
  uint8_t *code;
  size_t code_size;
  size_t kept_size;  // What survives clearing.
  uint32_t *table;
  size_t table_size;
} CodeCache;

// The table gets `table_slots` entries. False when the host refuses.
bool cache_init(CodeCache *cache, uint64_t table_slots);
void cache_free(CodeCache *cache);
void cache_clear(CodeCache *cache);

// NULL when the cache is full.
uintptr_t *cache_new_slot(CodeCache *cache);
uint8_t *cache_install(CodeCache *cache, Code *code);
