// malloc's heap. The books are kept in the host's memory, where the guest can't damage them.
//
// Small blocks share a span of pages with others of their size class; a large one has its own.
#pragma once

#include "os/process.h"
#include "os/space.h"

enum { HEAP_ALIGNMENT = 16, HEAP_SLOT_CLASSES = 40, HEAP_SPAN_CLASSES = 52 };

typedef struct Span Span;

typedef struct {
  Space *space;
  Span **by_page;
  uint64_t lowest_page, end_page;      // Of the part of `by_page` that was ever used.
  Span *with_room[HEAP_SLOT_CLASSES];  // Lists of the spans that have a free slot.
  Span *idle[HEAP_SPAN_CLASSES];       // Lists of empty spans that are still mapped.
  uint64_t idle_bytes;
  bool keeps_idle_pages;  // An allocation then fails rather than unmap them.
  // While observed: freed blocks that may not be reused yet, from `delayed_start` on.
  VEC(AddressRange) delayed;
  size_t delayed_start;
  uint64_t delayed_bytes;
} Heap;

// These give 0 when memory has run out.
uint64_t heap_allocate(Heap *heap, uint64_t size);
// `alignment` is a power of two. Sets `is_zeroed` if the block's pages are new.
uint64_t heap_allocate_aligned(Heap *heap, uint64_t size, uint64_t alignment, bool *is_zeroed);
// False, and nothing changes, unless a live block starts at the address.
bool heap_release(Heap *heap, uint64_t address);
// Changes a live block's size if it can stay where it is.
bool heap_resize(Heap *heap, uint64_t address, uint64_t size);
// REGION_NONE outside the heap.
Region heap_region_at(const Heap *heap, uint64_t address);
void heap_free(Heap *heap);
// The books only; see saving.h.
bool heap_save(const Heap *heap, Bytes *out);
bool heap_restore(Heap *heap, const uint8_t **saved);
