#include "base/block.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/util.h"

enum { SMALL_PAGE = 4 << 10, HUGE_PAGE = 2 << 20, ALLOCATOR_OVERHEAD = 64 };

void block_prefer_huge_pages(void *block, size_t size) {
  if (size < HUGE_PAGE - ALLOCATOR_OVERHEAD)
    return;
#ifdef MADV_HUGEPAGE
  // Whole pages, since advice for a part would split the mapping, which could then not be moved.
  size_t lead = (uintptr_t)block % SMALL_PAGE;
  madvise((char *)block - lead, align_up(lead + size, SMALL_PAGE), MADV_HUGEPAGE);
#endif
}

void *block_resize(void *block, size_t *size) {
  // Linux aligns a mapping to huge pages when it is a whole number of them.
  if (*size > HUGE_PAGE / 2)
    *size = align_up(*size + ALLOCATOR_OVERHEAD, HUGE_PAGE) - ALLOCATOR_OVERHEAD;
  block = realloc(block, *size);
  if (block)
    block_prefer_huge_pages(block, *size);
  return block;
}
