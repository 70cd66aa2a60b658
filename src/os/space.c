// Finds room in the guest's address space, and keeps what is mapped within the memory limit.

#include "os/space.h"

#include "os/process.h"

static bool is_in_window(const Space *space, uint64_t address, uint64_t size) {
  uint64_t limit = space->memory->limit;
  return address >= LOWEST_ADDRESS && address <= limit && size <= limit - address;
}

static uint64_t mapped_bytes(const Space *space, uint64_t address, uint64_t size) {
  uint64_t count = 0;
  for (uint64_t page = address >> PAGE_BITS; page < (address + size) >> PAGE_BITS; page++)
    count += (space->memory->pages[page] & PAGE_MAPPED) != 0;
  return count << PAGE_BITS;
}

bool space_is_free(const Space *space, uint64_t address, uint64_t size) {
  return is_in_window(space, address, size) && mapped_bytes(space, address, size) == 0;
}

bool space_map(Space *space, uint64_t address, uint64_t size, unsigned access) {
  if (!is_in_window(space, address, size))
    return false;
  uint64_t added = size - mapped_bytes(space, address, size);
  if (added > space->room || !memory_map(space->memory, address, size, access))
    return false;
  space->room -= added;
  OBSERVE(space->observer, block, address, 0, size, BLOCK_MAPPED);
  return true;
}

bool space_unmap(Space *space, uint64_t address, uint64_t size) {
  if (!is_in_window(space, address, size))
    return false;
  uint64_t removed = mapped_bytes(space, address, size);
  if (!memory_unmap(space->memory, address, size))
    return false;
  space->room += removed;
  return true;
}

// The highest free range between two addresses, or 0.
static uint64_t find_free(const uint8_t *pages, uint64_t low, uint64_t high, uint64_t size,
                          uint64_t alignment) {
  uint64_t first = align_up(low, PAGE_BYTES) >> PAGE_BITS;
  uint64_t count = size >> PAGE_BITS;
  for (uint64_t end = high >> PAGE_BITS; end >= first + count;) {
    const uint8_t *last_free = memrchr(pages + first, 0, end - first);
    end = last_free ? (uint64_t)(last_free + 1 - pages) : 0;
    uint64_t start = end < count ? 0 : align_down(end - count, alignment >> PAGE_BITS);
    if (start < first)
      break;
    end = start + count;
    while (end > start && pages[end - 1] == 0)
      end--;
    if (end == start)
      return start << PAGE_BITS;
  }
  return 0;
}

uint64_t space_allocate(Space *space, uint64_t size, uint64_t alignment, unsigned access) {
  if (size == 0 || size > space->room)
    return 0;
  const Memory *memory = space->memory;
  uint64_t address = find_free(memory->pages, range_end(space->program_break),
                               space->stack.address - STACK_GAP_BYTES, size, alignment);
  if (!address)
    address = find_free(memory->pages, LOW_SPACE_END, memory->limit, size, alignment);
  return address && space_map(space, address, size, access) ? address : 0;
}

bool space_set_break(Space *space, uint64_t end) {
  AddressRange *range = &space->program_break;
  if (end < range->address || end > space->stack.address - STACK_GAP_BYTES)
    return false;
  uint64_t old_top = max_u64(align_up(range_end(*range), PAGE_BYTES), space->break_floor);
  uint64_t new_top = max_u64(align_up(end, PAGE_BYTES), space->break_floor);
  if (new_top > old_top && !(space_is_free(space, old_top, new_top - old_top) &&
                             space_map(space, old_top, new_top - old_top, ACCESS_DATA)))
    return false;
  if (new_top < old_top && !space_unmap(space, new_top, old_top - new_top))
    return false;
  range->size = end - range->address;
  return true;
}
