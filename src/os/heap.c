// malloc's heap: size classes, spans and their reuse.

#include "os/heap.h"

#include "os/saving.h"

enum {
  MAX_DELAYED_BYTES = 1 << 22,
  MAX_SLOT_BYTES = 1 << 14,
  SHARED_SPAN_BYTES = 1 << 16,
  MAX_IDLE_SPAN_BYTES = 1 << 25,
  MAX_IDLE_BYTES = 1 << 27,
  EXACT_CLASSES = 16,
  SLOT_FREED = 0x8000,
};

struct Span {
  uint64_t address, size;
  Span *next, *previous;
  uint64_t block_size;  // For a span of one large block, whose slot_size is 0.
  bool is_freed;        // Likewise.
  uint32_t slot_size, slot_class;
  uint32_t reciprocal;  // Of slot_size, times 2^32.
  uint32_t slot_count, live_count, freed_count;
  uint16_t *freed;   // A stack of slots. Those from live_count + freed_count on were never used.
  uint16_t sizes[];  // By slot: the size asked for, and SLOT_FREED.
};

// Classes count units exactly up to 16, and then go in four steps to each doubling.
static unsigned class_of(uint64_t units) {
  if (LIKELY(units <= EXACT_CLASSES))
    return (unsigned)units - 1;
  unsigned shift = bit_length(units - 1) - 3;
  return shift * 4 + 4 + (unsigned)((units - 1) >> shift);
}

static uint64_t units_of(unsigned size_class) {
  if (size_class < EXACT_CLASSES)
    return size_class + 1;
  return (size_class % 4 + 5) * (low_mask(size_class / 4 - 2) + 1);
}

// glibc leaves 8 bytes between blocks, and programs that overrun by a little rely on it.
static uint64_t with_gap(const Heap *heap, uint64_t size) {
  return size + (UNLIKELY(heap->space->observer) ? 16 : 8);
}

static bool is_small(const Heap *heap, uint64_t size) {
  return size <= MAX_SLOT_BYTES - with_gap(heap, 0);
}

static unsigned slot_class_of(const Heap *heap, uint64_t size) {
  return class_of((with_gap(heap, size) + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT);
}

static void link_span(Span **list, Span *span) {
  span->next = *list;
  span->previous = NULL;
  if (*list)
    (*list)->previous = span;
  *list = span;
}

static void unlink_span(Span **list, Span *span) {
  *(span->previous ? &span->previous->next : list) = span->next;
  if (span->next)
    span->next->previous = span->previous;
}

static void set_pages(Heap *heap, const Span *span, Span *owner) {
  uint64_t first = span->address >> PAGE_BITS;
  uint64_t end = first + (span->size >> PAGE_BITS);
  for (uint64_t page = first; page < end; page++)
    heap->by_page[page] = owner;
  heap->lowest_page = heap->end_page ? min_u64(heap->lowest_page, first) : first;
  heap->end_page = max_u64(heap->end_page, end);
}

static void discard(Heap *heap, Span *span) {
  set_pages(heap, span, NULL);
  space_unmap(heap->space, span->address, span->size);
  free(span);
}

static Span *take_idle(Heap *heap, unsigned span_class) {
  Span *span = heap->idle[span_class];
  if (span) {
    heap->idle[span_class] = span->next;
    heap->idle_bytes -= span->size;
  }
  return span;
}

// A guest that unmaps the heap's pages must not get them into a second span.
static bool is_unowned(const Heap *heap, const Span *span) {
  for (uint64_t at = 0; at < span->size; at += PAGE_BYTES)
    if (heap->by_page[(span->address + at) >> PAGE_BITS])
      return false;
  return true;
}

static bool map_span(Heap *heap, Span *span, uint64_t size, uint64_t alignment) {
  span->size = size;
  span->address = space_allocate(heap->space, size, alignment, ACCESS_DATA);
  return span->address && is_unowned(heap, span);
}

// Sets the span's address and size.
static bool find_pages(Heap *heap, Span *span, uint64_t size, uint64_t alignment, bool *is_zeroed) {
  if (size <= MAX_IDLE_SPAN_BYTES && alignment == PAGE_BYTES) {
    unsigned span_class = class_of(size >> PAGE_BITS);
    Span *idle = take_idle(heap, span_class);
    if (idle) {
      span->address = idle->address;
      span->size = idle->size;
      free(idle);
      return true;
    }
    *is_zeroed = true;
    if (map_span(heap, span, units_of(span_class) << PAGE_BITS, alignment))
      return true;
  }
  *is_zeroed = true;
  if (map_span(heap, span, size, alignment))
    return true;
  if (heap->keeps_idle_pages)
    return false;
  for (unsigned span_class = 0; span_class < HEAP_SPAN_CLASSES; span_class++)
    for (Span *idle; (idle = take_idle(heap, span_class));)
      discard(heap, idle);
  return map_span(heap, span, size, alignment);
}

static Span *new_span(Heap *heap, uint64_t size, uint64_t alignment, size_t slot_count,
                      bool *is_zeroed) {
  if (!heap->by_page)
    heap->by_page = calloc(heap->space->memory->limit >> PAGE_BITS, sizeof(Span *));
  Span *span = heap->by_page ? malloc(sizeof *span + 2 * slot_count * sizeof(uint16_t)) : NULL;
  if (!span)
    return NULL;
  *span = (Span){.slot_count = (uint32_t)slot_count, .freed = span->sizes + slot_count};
  if (!find_pages(heap, span, size, alignment, is_zeroed)) {
    free(span);
    return NULL;
  }
  set_pages(heap, span, span);
  return span;
}

static void retire(Heap *heap, Span *span) {
  uint64_t pages = span->size >> PAGE_BITS;
  if (span->size > MAX_IDLE_SPAN_BYTES || units_of(class_of(pages)) != pages ||
      heap->idle_bytes + span->size > min_u64(MAX_IDLE_BYTES, heap->space->room)) {
    discard(heap, span);
    return;
  }
  heap->idle_bytes += span->size;
  link_span(&heap->idle[class_of(pages)], span);
}

static Span *add_shared_span(Heap *heap, unsigned slot_class) {
  uint32_t slot_size = (uint32_t)max_u64(units_of(slot_class) * HEAP_ALIGNMENT, HEAP_ALIGNMENT);
  bool is_zeroed;
  Span *span =
      new_span(heap, SHARED_SPAN_BYTES, PAGE_BYTES, SHARED_SPAN_BYTES / slot_size, &is_zeroed);
  if (span) {
    span->slot_size = slot_size;
    span->slot_class = slot_class;
    span->reciprocal = UINT32_MAX / slot_size + 1;
    link_span(&heap->with_room[slot_class], span);
  }
  return span;
}

static inline uint64_t allocate_slot(Heap *heap, unsigned slot_class, uint64_t size) {
  Span *span = heap->with_room[slot_class];
  if (UNLIKELY(!span) && !(span = add_shared_span(heap, slot_class)))
    return 0;
  uint32_t slot = span->freed_count ? span->freed[--span->freed_count] : span->live_count;
  span->sizes[slot] = (uint16_t)size;
  if (UNLIKELY(++span->live_count == span->slot_count))
    unlink_span(&heap->with_room[slot_class], span);
  uint64_t address = span->address + slot * span->slot_size;
  OBSERVE(heap->space->observer, block, address, 0, size, BLOCK_ALLOCATED);
  return address;
}

uint64_t heap_allocate_aligned(Heap *heap, uint64_t size, uint64_t alignment, bool *is_zeroed) {
  *is_zeroed = false;
  if (is_small(heap, size) && alignment <= PAGE_BYTES) {
    unsigned slot_class = slot_class_of(heap, size);
    while ((units_of(slot_class) * HEAP_ALIGNMENT & (alignment - 1)) != 0)
      slot_class++;
    return allocate_slot(heap, slot_class, size);
  }
  uint64_t limit = heap->space->memory->limit;
  if (size > limit || alignment > limit)
    return 0;
  Span *span = new_span(heap, align_up(with_gap(heap, size), PAGE_BYTES),
                        max_u64(alignment, PAGE_BYTES), 0, is_zeroed);
  if (!span)
    return 0;
  span->block_size = size;
  OBSERVE(heap->space->observer, block, span->address, 0, size, BLOCK_ALLOCATED);
  return span->address;
}

uint64_t heap_allocate(Heap *heap, uint64_t size) {
  if (LIKELY(is_small(heap, size)))
    return allocate_slot(heap, slot_class_of(heap, size), size);
  bool is_zeroed;
  return heap_allocate_aligned(heap, size, HEAP_ALIGNMENT, &is_zeroed);
}

static Span *span_at(const Heap *heap, uint64_t address) {
  return address >> PAGE_BITS < heap->end_page ? heap->by_page[address >> PAGE_BITS] : NULL;
}

static uint32_t slot_at(const Span *span, uint64_t address) {
  return (uint32_t)((address - span->address) * span->reciprocal >> 32);
}

static bool was_used(const Span *span, uint32_t slot) {
  return slot < span->live_count + span->freed_count;
}

// Lets a block that has been marked as freed be used again.
static inline void recycle(Heap *heap, Span *span, uint32_t slot) {
  if (UNLIKELY(span->slot_size == 0)) {
    retire(heap, span);
    return;
  }
  span->freed[span->freed_count++] = (uint16_t)slot;
  Span **list = &heap->with_room[span->slot_class];
  if (UNLIKELY(span->live_count-- == span->slot_count)) {
    link_span(list, span);
  } else if (UNLIKELY(span->live_count == 0) && (span->next || span->previous)) {
    unlink_span(list, span);
    retire(heap, span);
  }
}

// False when there is no room to remember the block.
static bool delay_reuse(Heap *heap, uint64_t address) {
  AddressRange block = heap_region_at(heap, address).range;
  OBSERVE(heap->space->observer, block, address, block.size, 0, BLOCK_RELEASED);
  if (!VEC_PUSH(&heap->delayed, block))
    return false;
  heap->delayed_bytes += with_gap(heap, block.size);
  while (heap->delayed_bytes > min_u64(MAX_DELAYED_BYTES, heap->space->room / 16)) {
    AddressRange oldest = heap->delayed.items[heap->delayed_start++];
    Span *span = span_at(heap, oldest.address);
    heap->delayed_bytes -= with_gap(heap, oldest.size);
    recycle(heap, span, slot_at(span, oldest.address));
  }
  if (heap->delayed_start > heap->delayed.count / 2) {
    heap->delayed.count -= heap->delayed_start;
    memmove(heap->delayed.items, heap->delayed.items + heap->delayed_start,
            heap->delayed.count * sizeof(AddressRange));
    heap->delayed_start = 0;
  }
  return true;
}

bool heap_release(Heap *heap, uint64_t address) {
  Span *span = span_at(heap, address);
  if (UNLIKELY(!span || span->is_freed))
    return false;
  uint32_t slot = slot_at(span, address);
  if (UNLIKELY(address != span->address + slot * span->slot_size))
    return false;
  if (UNLIKELY(span->slot_size == 0))
    span->is_freed = true;
  else if (LIKELY(was_used(span, slot) && !(span->sizes[slot] & SLOT_FREED)))
    span->sizes[slot] |= SLOT_FREED;
  else
    return false;
  if (LIKELY(!heap->space->observer) || !delay_reuse(heap, address))
    recycle(heap, span, slot);
  return true;
}

bool heap_resize(Heap *heap, uint64_t address, uint64_t size) {
  Span *span = span_at(heap, address);
  uint64_t capacity = span->slot_size ? span->slot_size : span->size;
  if (size > capacity - with_gap(heap, 0) || (size < capacity / 2 && capacity > PAGE_BYTES / 16))
    return false;
  OBSERVE(heap->space->observer, block, address, heap_region_at(heap, address).range.size, size,
          BLOCK_RESIZED);
  if (span->slot_size)
    span->sizes[slot_at(span, address)] = (uint16_t)size;
  else
    span->block_size = size;
  return true;
}

Region heap_region_at(const Heap *heap, uint64_t address) {
  const Span *span = span_at(heap, address);
  if (!span)
    return (Region){REGION_NONE, {0, 0}};
  if (span->slot_size == 0)
    return (Region){span->is_freed ? REGION_FREED_BLOCK : REGION_HEAP_BLOCK,
                    {span->address, span->block_size}};
  uint32_t slot = slot_at(span, address);
  if (!was_used(span, slot))
    return (Region){REGION_HEAP, {span->address, span->size}};
  return (Region){span->sizes[slot] & SLOT_FREED ? REGION_FREED_BLOCK : REGION_HEAP_BLOCK,
                  {span->address + slot * span->slot_size, span->sizes[slot] & (SLOT_FREED - 1)}};
}

// The first span from the page on, or NULL. Moves the page past it.
static Span *next_span(const Heap *heap, uint64_t *page) {
  while (*page < heap->end_page) {
    Span *span = heap->by_page[*page];
    *page += span ? span->size >> PAGE_BITS : 1;
    if (span)
      return span;
  }
  return NULL;
}

void heap_free(Heap *heap) {
  uint64_t page = heap->lowest_page;
  for (Span *span; (span = next_span(heap, &page));)
    free(span);
  free((void *)heap->by_page);
  VEC_FREE(&heap->delayed);
}

// Saving. Each span follows its size, and then come the lists, as addresses. A zero ends each.

static bool save_word(Bytes *out, uint64_t word) {
  return bytes_append(out, &word, sizeof word);
}

static uint64_t take_word(const uint8_t **saved) {
  uint64_t word;
  take_saved(saved, &word, sizeof word);
  return word;
}

static bool save_lists(Span *const *lists, size_t count, Bytes *out) {
  bool is_saved = true;
  for (size_t i = 0; i < count; i++) {
    for (const Span *span = lists[i]; span; span = span->next)
      is_saved &= save_word(out, span->address);
    is_saved &= save_word(out, 0);
  }
  return is_saved;
}

static void restore_lists(const Heap *heap, Span **lists, size_t count, const uint8_t **saved) {
  for (size_t i = 0; i < count; i++) {
    Span **link = &lists[i];
    Span *previous = NULL;
    for (uint64_t address; (address = take_word(saved)); link = &previous->next) {
      *link = heap->by_page[address >> PAGE_BITS];
      (*link)->previous = previous;
      previous = *link;
    }
    *link = NULL;
  }
}

bool heap_save(const Heap *heap, Bytes *out) {
  uint64_t page = heap->lowest_page;
  for (const Span *span; (span = next_span(heap, &page));) {
    size_t size = sizeof *span + (size_t)2 * span->slot_count * sizeof(uint16_t);
    if (!save_word(out, size) || !bytes_append(out, span, size))
      return false;
  }
  return save_word(out, 0) && save_lists(heap->with_room, HEAP_SLOT_CLASSES, out) &&
         save_lists(heap->idle, HEAP_SPAN_CLASSES, out);
}

// A heap that has had a span keeps `by_page`, so whatever was saved has a place there.
bool heap_restore(Heap *heap, const uint8_t **saved) {
  uint64_t page = heap->lowest_page;
  for (Span *span; (span = next_span(heap, &page));) {
    set_pages(heap, span, NULL);
    free(span);
  }
  for (size_t size; (size = take_word(saved));) {
    Span *span = malloc(size);
    if (!span)
      return false;
    take_saved(saved, span, size);
    span->freed = span->sizes + span->slot_count;
    set_pages(heap, span, span);
  }
  restore_lists(heap, heap->with_room, HEAP_SLOT_CLASSES, saved);
  restore_lists(heap, heap->idle, HEAP_SPAN_CLASSES, saved);
  return true;
}
