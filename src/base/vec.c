#include "base/vec.h"

#include "base/block.h"

bool vec_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_size) {
  size_t most = SIZE_MAX / 4 / item_size;
  if (count > most || more > most - count)
    return false;
  size_t size = max_u64(max_u64(count + more, *capacity * 2), 8) * item_size;
  void *block = NULL;
  memcpy(&block, items, sizeof block);
  block = block_resize(block, &size);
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
