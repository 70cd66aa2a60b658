#include "jit/cache.h"

#include <sys/mman.h>

#include "engine/memory.h"

enum {
  SIGNAL_ROOM = 256 << 10,
  STACK_BYTES = 2 << 20,
  MOST_SLOTS = 1 << 19,
  MOST_CODE_BYTES = 128 << 20,
  DATA_BYTES = SIGNAL_ROOM + STACK_BYTES + MOST_SLOTS * sizeof(uintptr_t),
};

bool cache_init(CodeCache *cache, uint64_t table_slots) {
  size_t table_size = table_slots * sizeof(uint32_t);
  size_t size = PAGE_BYTES + DATA_BYTES + MOST_CODE_BYTES + table_size;
  uint8_t *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return false;
  uint8_t *data = start + PAGE_BYTES;
  *cache = (CodeCache){.reservation = start,
                       .reservation_size = size,
                       .stack_limit = (uintptr_t *)(data + SIGNAL_ROOM),
                       .stack_start = (uintptr_t *)(data + SIGNAL_ROOM + STACK_BYTES),
                       .slots = (uintptr_t *)(data + SIGNAL_ROOM + STACK_BYTES),
                       .code = data + DATA_BYTES,
                       .table = (uint32_t *)(data + DATA_BYTES + MOST_CODE_BYTES),
                       .table_size = table_size};
  return mprotect(data, DATA_BYTES, PROT_READ | PROT_WRITE) == 0 &&
         mprotect(cache->table, table_size, PROT_READ | PROT_WRITE) == 0;
}

void cache_free(CodeCache *cache) {
  if (cache->reservation)
    munmap(cache->reservation, cache->reservation_size);
  *cache = (CodeCache){0};
}

void cache_clear(CodeCache *cache) {
  if (cache->code_size > cache->kept_size)
    madvise(cache->table, cache->table_size, MADV_DONTNEED);
  cache->code_size = cache->kept_size;
  cache->slot_count = 0;
}

uintptr_t *cache_new_slot(CodeCache *cache) {
  return cache->slot_count < MOST_SLOTS ? &cache->slots[cache->slot_count++] : NULL;
}

uint8_t *cache_install(CodeCache *cache, Code *code) {
  size_t start = align_up(cache->code_size, CODE_ALIGNMENT);
  size_t end = start + code_size(code);
  uint8_t *pages = cache->code + align_down(start, PAGE_BYTES);
  size_t pages_size = align_up(end, PAGE_BYTES) - align_down(start, PAGE_BYTES);
  if (end > MOST_CODE_BYTES || mprotect(pages, pages_size, PROT_READ | PROT_WRITE) != 0)
    return NULL;
  code_link(code, cache->code + start);
  __builtin___clear_cache((char *)cache->code + start, (char *)cache->code + end);
  if (mprotect(pages, pages_size, PROT_READ | PROT_EXEC) != 0)
    return NULL;
  cache->code_size = end;
  return cache->code + start;
}
