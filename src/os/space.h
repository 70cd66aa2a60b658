// The guest's address space: where things are mapped, and how much more may be.
//
// From the bottom: built-in data and functions, the image, the break; then, from the top of the low
// 2 GiB down, the stack, a gap, and mappings. The page table is the only record of what is taken.
#pragma once

#include "engine/memory.h"
#include "os/observer.h"

enum { ACCESS_DATA = ACCESS_READ | ACCESS_WRITE, STACK_GAP_BYTES = 64 << 20 };
#define LOW_SPACE_END ((uint64_t)1 << 31)

typedef struct {
  Memory *memory;
  const ProcessObserver *observer;
  uint64_t room;  // Bytes that may still be mapped.
  AddressRange stack;
  AddressRange program_break;
  uint64_t break_floor;  // Pages of the break below this are always mapped.
} Space;

// Whether the whole range lies in the window, and none of it is mapped.
bool space_is_free(const Space *space, uint64_t address, uint64_t size);
// Addresses and sizes are whole pages. Mapping replaces what was there.
bool space_map(Space *space, uint64_t address, uint64_t size, unsigned access);
bool space_unmap(Space *space, uint64_t address, uint64_t size);
// Maps a free range and gives its address, or 0. `alignment` is at least a page.
uint64_t space_allocate(Space *space, uint64_t size, uint64_t alignment, unsigned access);

bool space_set_break(Space *space, uint64_t end);

static inline uint64_t range_end(AddressRange range) {
  return range.address + range.size;
}

static inline bool range_holds(AddressRange range, uint64_t address) {
  return address - range.address < range.size;
}
