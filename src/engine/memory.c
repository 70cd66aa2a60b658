#include "engine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ir/builder.h"

// Linux lets no one map below this.
enum { LOWEST_HOST_ADDRESS = 0x10000 };

// The guard also covers the offset that an access adds to a proven address.
#define GUARD_BYTES (MEMORY_GUARD_BYTES + (uint64_t)2 * IR_MAX_OFFSET)

static void *map_fresh(uintptr_t address, uint64_t size, int protection, int placement) {
  void *mapped = mmap((void *)address, size, protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
  return mapped == MAP_FAILED ? NULL : mapped;
}

static uint64_t page_count(const Memory *memory) {
  return align_up(memory->limit, PAGE_BYTES) >> PAGE_BITS;
}

static bool reserve(Memory *memory, uintptr_t address, uint64_t size, int protection) {
  void *mapped = map_fresh(address, size, protection, address ? MAP_FIXED_NOREPLACE : 0);
  memory->reservation = (AddressRange){(uintptr_t)mapped, mapped ? size : 0};
  return mapped;
}

static bool reserve_window(Memory *memory, uint64_t lowest, WindowKind kind) {
  uint64_t size = page_count(memory) << PAGE_BITS;
  memory->is_guarded = kind != WINDOW_BARE && sysconf(_SC_PAGESIZE) == PAGE_BYTES;
  // Below a low window there is no need for a guard: negative addresses are the kernel's.
  if (memory->is_guarded && kind == WINDOW_LOW &&
      reserve(memory, LOWEST_HOST_ADDRESS, size + GUARD_BYTES, PROT_NONE)) {
    memory->base = lowest >= LOWEST_HOST_ADDRESS ? 0 : LOWEST_HOST_ADDRESS;
    return true;
  }
  if (memory->is_guarded && reserve(memory, 0, size + 2 * GUARD_BYTES, PROT_NONE)) {
    memory->base = memory->reservation.address + GUARD_BYTES;
    return true;
  }
  memory->is_guarded = false;
  bool is_reserved = reserve(memory, 0, size, PROT_READ | PROT_WRITE);
  memory->base = memory->reservation.address;
  return is_reserved;
}

bool memory_init(Memory *memory, uint64_t lowest, uint64_t limit, WindowKind kind) {
  *memory = (Memory){.limit = limit};
  if (limit > 0 && limit <= MEMORY_MOST_BYTES && reserve_window(memory, lowest, kind))
    memory->pages = map_fresh(0, page_count(memory), PROT_READ | PROT_WRITE, 0);
  if (!memory->pages)
    memory_free(memory);
  return memory->pages;
}

void memory_free(Memory *memory) {
  if (memory->reservation.size)
    munmap((void *)(uintptr_t)memory->reservation.address, memory->reservation.size);
  if (memory->pages)
    munmap(memory->pages, page_count(memory));
  *memory = (Memory){0};
}

typedef struct {
  uint8_t *entries;
  size_t count;
  uintptr_t host;
  size_t size;
} Pages;

static bool find_pages(const Memory *memory, uint64_t address, uint64_t size, Pages *pages) {
  uint64_t window = page_count(memory) << PAGE_BITS;
  if (address > window || size > window - address)
    return false;
  uint64_t first = align_down(address, PAGE_BYTES);
  uint64_t bytes = size ? align_up(address + size, PAGE_BYTES) - first : 0;
  *pages = (Pages){memory->pages + (first >> PAGE_BITS), bytes >> PAGE_BITS, memory->base + first,
                   bytes};
  return true;
}

// The bits that some page has. Whole words at a time, as a range may be gigabytes.
static unsigned any_bits(Pages pages) {
  uint64_t bits = 0;
  size_t i = 0;
  for (; i + 8 <= pages.count; i += 8)
    bits |= load_le(pages.entries + i, 8);
  for (; i < pages.count; i++)
    bits |= pages.entries[i];
  bits |= bits >> 32;
  bits |= bits >> 16;
  return (bits | bits >> 8) & 0xff;
}

// As on Linux for both real machines, a page that allows anything can be read.
static unsigned entry_for(unsigned access) {
  return PAGE_MAPPED | access | (access ? ACCESS_READ : 0);
}

static int host_protection(unsigned entry) {
  return (entry & ACCESS_READ ? PROT_READ : 0) | (entry & ACCESS_WRITE ? PROT_WRITE : 0);
}

static bool mirror(const Memory *memory, Pages pages, unsigned entry) {
  return !memory->is_guarded ||
         mprotect((void *)pages.host, pages.size, host_protection(entry)) == 0;
}

// The host's pages may be larger than the guest's; the ragged ends are then cleared by hand.
static bool zero_pages(Pages pages) {
  uint64_t host_page = (uint64_t)sysconf(_SC_PAGESIZE);
  uintptr_t end = pages.host + pages.size;
  uintptr_t first = min_u64(align_up(pages.host, host_page), end);
  uintptr_t last = max_u64(align_down(end, host_page), first);
  memset((void *)pages.host, 0, first - pages.host);
  memset((void *)last, 0, end - last);
  return madvise((void *)first, last - first, MADV_DONTNEED) == 0;
}

static bool replace_pages(Memory *memory, uint64_t address, uint64_t size, unsigned entry) {
  Pages pages;
  if (!find_pages(memory, address, size, &pages) || !mirror(memory, pages, entry))
    return false;
  unsigned before = any_bits(pages);
  memory->translations_are_stale |= before & PAGE_TRANSLATED;
  if (before || entry)
    memset(pages.entries, (int)entry, pages.count);
  return !before || zero_pages(pages);
}

bool memory_map(Memory *memory, uint64_t address, uint64_t size, unsigned access) {
  return replace_pages(memory, address, size, entry_for(access));
}

bool memory_unmap(Memory *memory, uint64_t address, uint64_t size) {
  return replace_pages(memory, address, size, 0);
}

bool memory_protect(Memory *memory, uint64_t address, uint64_t size, unsigned access) {
  Pages pages;
  if (!find_pages(memory, address, size, &pages) || memchr(pages.entries, 0, pages.count) ||
      !mirror(memory, pages, entry_for(access)))
    return false;
  memory->translations_are_stale |= any_bits(pages) & PAGE_TRANSLATED;
  memset(pages.entries, (int)entry_for(access), pages.count);
  return true;
}

static unsigned access_to_page(const Image *image, uint64_t page) {
  unsigned access = 0;
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    if (segment->size && segment->address < page + PAGE_BYTES &&
        page < segment->address + segment->size)
      access |= segment->access;
  }
  return access;
}

// A page that two segments share allows what either does.
static bool protect_segment(Memory *memory, const Image *image, const Segment *segment) {
  if (segment->size == 0)
    return true;
  if (segment->access != (ACCESS_READ | ACCESS_WRITE) &&
      !memory_protect(memory, segment->address, segment->size, segment->access))
    return false;
  uint64_t ends[] = {segment->address, segment->address + segment->size - 1};
  for (size_t i = 0; i < COUNT_OF(ends); i++) {
    uint64_t page = align_down(ends[i], PAGE_BYTES);
    unsigned access = access_to_page(image, page);
    if (memory_page(memory, page) != entry_for(access) && !memory_protect(memory, page, 1, access))
      return false;
  }
  return true;
}

bool memory_load(Memory *memory, const Image *image) {
  const Segment *segments = image->segments.items;
  for (size_t i = 0; i < image->segments.count; i++)
    if (segments[i].byte_count > segments[i].size ||
        !memory_map(memory, segments[i].address, segments[i].size, ACCESS_READ | ACCESS_WRITE))
      return false;
  for (size_t i = 0; i < image->segments.count; i++)
    if (segments[i].byte_count > 0)
      memcpy((void *)(memory->base + segments[i].address), segments[i].bytes,
             segments[i].byte_count);
  for (size_t i = 0; i < image->segments.count; i++)
    if (!protect_segment(memory, image, &segments[i]))
      return false;
  return true;
}

uint64_t memory_extent(const Memory *memory, uint64_t address, uint64_t most, unsigned access) {
  if (address >= memory->limit)
    return 0;
  uint64_t end = address + min_u64(most, memory->limit - address);
  uint64_t at = address;
  while (at < end && (memory->pages[at >> PAGE_BITS] & access) == access)
    at = align_down(at, PAGE_BYTES) + PAGE_BYTES;
  return min_u64(at, end) - address;
}

bool memory_string(const Memory *memory, uint64_t address, uint64_t most, Str *text) {
  *text = STR("");
  for (uint64_t at = address; text->size < most; at = address + text->size) {
    if (!(memory_page(memory, at) & ACCESS_READ))
      return false;
    uint64_t page_end = min_u64(align_down(at, PAGE_BYTES) + PAGE_BYTES, memory->limit);
    size_t room = min_u64(page_end - at, most - text->size);
    size_t size = strnlen((const char *)(memory->base + at), room);
    *text = (Str){(const char *)(memory->base + address), text->size + size};
    if (size < room)
      break;
  }
  return true;
}

// Opens each page that forbids the access, for just as long as the copy takes.
static bool copy_regardless(Memory *memory, uint64_t address, uint8_t *bytes, size_t size,
                            Access access) {
  if (memory_extent(memory, address, size, PAGE_MAPPED) != size)
    return false;
  while (size > 0) {
    size_t part = min_u64(size, PAGE_BYTES - address % PAGE_BYTES);
    Pages page = {NULL, 1, memory->base + align_down(address, PAGE_BYTES), PAGE_BYTES};
    unsigned entry = memory_page(memory, address);
    if (!(entry & access) && !mirror(memory, page, ACCESS_READ | ACCESS_WRITE))
      return false;
    if (access == ACCESS_WRITE) {
      memcpy((void *)(memory->base + address), bytes, part);
      memory->translations_are_stale |= entry & PAGE_TRANSLATED;
    } else {
      memcpy(bytes, (const void *)(memory->base + address), part);
    }
    if (!(entry & access) && !mirror(memory, page, entry))
      return false;
    address += part;
    bytes += part;
    size -= part;
  }
  return true;
}

bool memory_peek(Memory *memory, uint64_t address, void *bytes, size_t size) {
  return copy_regardless(memory, address, bytes, size, ACCESS_READ);
}

bool memory_poke(Memory *memory, uint64_t address, const void *bytes, size_t size) {
  return copy_regardless(memory, address, (uint8_t *)bytes, size, ACCESS_WRITE);
}

void memory_note_translated(Memory *memory, uint64_t address, uint64_t size) {
  memory->pages[address >> PAGE_BITS] |= PAGE_TRANSLATED;
  memory->pages[(address + size - 1) >> PAGE_BITS] |= PAGE_TRANSLATED;
}
