#include "base/vec.h"

#include <sys/mman.h>

enum { PAGE_SIZE = 4 << 10, HUGE_PAGE_SIZE = 2 << 20, ALLOCATOR_HEADER_SIZE = 64 };

// Filling a large array costs more in page faults than in stores. A block that is whole huge pages,
// with the allocator's header, gets mapped on their boundaries and needs one fault for each.
static void *reallocate_large(void *block, size_t *size) {
  *size = align_up(*size + ALLOCATOR_HEADER_SIZE, HUGE_PAGE_SIZE) - ALLOCATOR_HEADER_SIZE;
  block = realloc(block, *size);
#ifdef MADV_HUGEPAGE
  size_t lead = (uintptr_t)block % PAGE_SIZE;
  if (block)
    madvise((char *)block - lead, lead + *size, MADV_HUGEPAGE);
#endif
  return block;
}

bool vec_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_size) {
  size_t most = SIZE_MAX / 4 / item_size;
  if (count > most || more > most - count)
    return false;
  size_t wanted = max_u64(max_u64(count + more, *capacity * 2), 8);
  void *block = NULL;
  memcpy(&block, items, sizeof block);
  size_t size = wanted * item_size;
  block = size < HUGE_PAGE_SIZE / 2 ? realloc(block, size) : reallocate_large(block, &size);
  if (!block)
    return false;
  memcpy(items, &block, sizeof block);
  *capacity = size / item_size;
  return true;
}

bool bytes_append(Bytes *bytes, const void *data, size_t size) {
  if (size == 0)
    return true;
  if (!VEC_RESERVE(bytes, size))
    return false;
  memcpy(bytes->items + bytes->count, data, size);
  bytes->count += size;
  return true;
}

bool bytes_fill(Bytes *bytes, uint8_t value, size_t size) {
  if (size == 0)
    return true;
  if (!VEC_RESERVE(bytes, size))
    return false;
  memset(bytes->items + bytes->count, value, size);
  bytes->count += size;
  return true;
}
