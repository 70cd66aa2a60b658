// Changed pages are found by comparing, so that running costs nothing extra. A guest maps far more
// than it uses, and the host's page map says which pages have never been touched.

#include "inspect/debug/snapshot.h"

#include <unistd.h>

#include "os/saving.h"

struct SharedPage {
  size_t users;
  uint8_t bytes[PAGE_BYTES];
};

enum { MAP_ENTRIES = 512, UNTOUCHED_PAGE_EFFORT = 32 };
#define IS_PRESENT_OR_SWAPPED ((uint64_t)3 << 62)
#define EVERY_BYTE 0x0101010101010101U

static const uint8_t zeros[PAGE_BYTES];

static bool find_mappings(const Memory *memory, Mappings *mappings) {
  uint64_t count = align_up(memory->limit, PAGE_BYTES) >> PAGE_BITS;
  const uint64_t kept = (uint8_t)~PAGE_TRANSLATED;
  for (uint64_t page = 0; page < count;) {
    uint64_t first = page, entry = memory->pages[page] & kept;
    while (page + 8 <= count &&
           (load_le(memory->pages + page, 8) & kept * EVERY_BYTE) == entry * EVERY_BYTE)
      page += 8;
    while (page < count && (memory->pages[page] & kept) == entry)
      page++;
    Mapping mapping = {first << PAGE_BITS, (page - first) << PAGE_BITS, entry & ~PAGE_MAPPED};
    if (entry && !VEC_PUSH(mappings, mapping))
      return false;
  }
  return true;
}

// Goes through the mapped pages that may hold anything but zeros.
typedef struct {
  Memory *memory;
  const Mappings *mappings;
  size_t mapping;
  uint64_t next;
  int page_map;  // Where it can't be read, every page counts as touched.
  unsigned host_page_bits;
  uint64_t first_entry, entry_count;
  uint64_t entries[MAP_ENTRIES];
} PageWalk;

static void walk_start(PageWalk *walk, Memory *memory, const Mappings *mappings) {
  *walk = (PageWalk){.memory = memory,
                     .mappings = mappings,
                     .page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
                     .host_page_bits = bit_length((uint64_t)sysconf(_SC_PAGESIZE)) - 1};
}

static void walk_finish(const PageWalk *walk) {
  if (walk->page_map >= 0)
    close(walk->page_map);
}

static bool is_touched(PageWalk *walk, uint64_t address) {
  uint64_t entry = (walk->memory->base + address) >> walk->host_page_bits;
  if (entry - walk->first_entry >= walk->entry_count) {
    if (pread(walk->page_map, walk->entries, sizeof walk->entries,
              (off_t)(entry * sizeof(uint64_t))) != (ssize_t)sizeof walk->entries)
      memset(walk->entries, UINT8_MAX, sizeof walk->entries);
    walk->first_entry = entry;
    walk->entry_count = MAP_ENTRIES;
  }
  return walk->entries[entry - walk->first_entry] & IS_PRESENT_OR_SWAPPED;
}

static bool walk_next(PageWalk *walk, uint64_t *address) {
  for (; walk->mapping < walk->mappings->count; walk->mapping++) {
    const Mapping *mapping = &walk->mappings->items[walk->mapping];
    for (uint64_t at = max_u64(walk->next, mapping->address); at < mapping->address + mapping->size;
         at += PAGE_BYTES) {
      if (is_touched(walk, at)) {
        *address = at;
        walk->next = at + PAGE_BYTES;
        return true;
      }
    }
  }
  return false;
}

// The last page may be cut short.
static size_t page_size(const Memory *memory, uint64_t address) {
  return min_u64(PAGE_BYTES, memory->limit - address);
}

static bool page_holds(Memory *memory, uint64_t address, const uint8_t *bytes) {
  size_t size = page_size(memory, address);
  const void *span = memory_span(memory, address, size, ACCESS_READ);
  uint8_t copy[PAGE_BYTES];
  return (span || memory_peek(memory, address, copy, size)) &&
         memcmp(span ? span : copy, bytes, size) == 0;
}

// For rising addresses. `cursor` starts at 0.
static SharedPage *find_page(const Snapshot *snapshot, size_t *cursor, uint64_t address) {
  for (; snapshot && *cursor < snapshot->pages.count; ++*cursor) {
    const SavedPage *page = &snapshot->pages.items[*cursor];
    if (page->address >= address)
      return page->address == address ? page->shared : NULL;
  }
  return NULL;
}

static bool charge(SnapshotBudget *budget, size_t size) {
  while (size > budget->limit - budget->used)
    if (!budget->make_room(budget->user))
      return false;
  budget->used += size;
  return true;
}

static SharedPage *copy_page(Memory *memory, uint64_t address, SnapshotBudget *budget) {
  SharedPage *page = malloc(sizeof *page);
  if (page && memory_peek(memory, address, page->bytes, page_size(memory, address)) &&
      charge(budget, sizeof *page)) {
    page->users = 0;
    return page;
  }
  free(page);
  return NULL;
}

static bool save_pages(Snapshot *snapshot, PageWalk *walk, const Snapshot *similar,
                       SnapshotBudget *budget) {
  size_t cursor = 0;
  for (uint64_t address; walk_next(walk, &address);) {
    snapshot->effort += PAGE_BYTES;
    if (page_holds(walk->memory, address, zeros))
      continue;
    if (!VEC_RESERVE(&snapshot->pages, 1))
      return false;
    SharedPage *page = find_page(similar, &cursor, address);
    if (!page || !page_holds(walk->memory, address, page->bytes))
      page = copy_page(walk->memory, address, budget);
    if (!page)
      return false;
    page->users++;
    snapshot->pages.items[snapshot->pages.count++] = (SavedPage){address, page};
  }
  return true;
}

bool snapshot_take(Snapshot *snapshot, const Process *process, const Snapshot *similar,
                   SnapshotBudget *budget) {
  Machine *machine = process->machine;
  snapshot->cpu = machine->cpu;
  snapshot->last_jump = machine->last_jump;
  if (!process_save(process, &snapshot->host) ||
      !find_mappings(&machine->memory, &snapshot->mappings))
    return false;
  snapshot->effort = snapshot->host.count;
  for (size_t i = 0; i < snapshot->mappings.count; i++)
    snapshot->effort += (snapshot->mappings.items[i].size >> PAGE_BITS) * UNTOUCHED_PAGE_EFFORT;
  PageWalk walk;
  walk_start(&walk, &machine->memory, &snapshot->mappings);
  bool is_saved = save_pages(snapshot, &walk, similar, budget);
  walk_finish(&walk);
  size_t size = sizeof *snapshot + snapshot->host.capacity +
                snapshot->mappings.capacity * sizeof(Mapping) +
                snapshot->pages.capacity * sizeof(SavedPage);
  if (!is_saved || !charge(budget, size))
    return false;
  snapshot->charged = size;
  return true;
}

void snapshot_free(Snapshot *snapshot, SnapshotBudget *budget) {
  for (size_t i = 0; i < snapshot->pages.count; i++) {
    SharedPage *page = snapshot->pages.items[i].shared;
    if (--page->users == 0) {
      budget->used -= sizeof *page;
      free(page);
    }
  }
  budget->used -= snapshot->charged;
  VEC_FREE(&snapshot->pages);
  VEC_FREE(&snapshot->mappings);
  VEC_FREE(&snapshot->host);
}

// Maps or unmaps each of the mappings that `others` lacks.
static bool change_mappings(Memory *memory, const Mappings *mappings, const Mappings *others,
                            bool maps) {
  size_t other = 0;
  for (size_t i = 0; i < mappings->count; i++) {
    const Mapping *mapping = &mappings->items[i];
    while (other < others->count && others->items[other].address < mapping->address)
      other++;
    if (other < others->count && memcmp(mapping, &others->items[other], sizeof *mapping) == 0)
      continue;
    if (maps ? !memory_map(memory, mapping->address, mapping->size, (unsigned)mapping->access)
             : !memory_unmap(memory, mapping->address, mapping->size))
      return false;
  }
  return true;
}

static bool set_page(Memory *memory, uint64_t address, const uint8_t *bytes) {
  return page_holds(memory, address, bytes) ||
         memory_poke(memory, address, bytes, page_size(memory, address));
}

static bool restore_pages(const Snapshot *snapshot, Memory *memory) {
  PageWalk walk;
  walk_start(&walk, memory, &snapshot->mappings);
  bool is_restored = true;
  size_t cursor = 0;
  for (uint64_t address; walk_next(&walk, &address);)
    if (!find_page(snapshot, &cursor, address))
      is_restored &= set_page(memory, address, zeros);
  walk_finish(&walk);
  for (size_t i = 0; i < snapshot->pages.count; i++)
    is_restored &=
        set_page(memory, snapshot->pages.items[i].address, snapshot->pages.items[i].shared->bytes);
  return is_restored;
}

bool snapshot_restore(const Snapshot *snapshot, Process *process) {
  Machine *machine = process->machine;
  machine->cpu = snapshot->cpu;
  machine->last_jump = snapshot->last_jump;
  Mappings present = {0};
  bool is_mapped = find_mappings(&machine->memory, &present) &&
                   change_mappings(&machine->memory, &present, &snapshot->mappings, false) &&
                   change_mappings(&machine->memory, &snapshot->mappings, &present, true);
  VEC_FREE(&present);
  return is_mapped && restore_pages(snapshot, &machine->memory) &&
         process_restore(process, snapshot->host.items);
}
