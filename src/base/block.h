// Heap blocks that may become large. Touching fresh memory one small page at a time costs more than
// most of what is then done with it, so large blocks ask the host for huge pages.
#pragma once

#include <stddef.h>

// As realloc(), and the block is released with free(). It may be given more room than `*size`,
// which then says how much.
void *block_resize(void *block, size_t *size);
// For a block that came from elsewhere, before its first use.
void block_prefer_huge_pages(void *block, size_t size);
