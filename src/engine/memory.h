// Guest memory: one window of host address space, and a table of each page's permissions.
//
// The table is the truth. The interpreter and host calls consult it; the window's host protection
// mirrors it, with guards on both sides, so that compiled code may rely on the processor instead.
#pragma once

#include "object/image.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };

// Beside the Access bits in a page's entry.
enum {
  PAGE_MAPPED = 8,
  PAGE_TRANSLATED = 16,  // Translations depend on what it holds.
};

// The guards catch an access that lies this close to the window.
enum { MEMORY_GUARD_BITS = 36 };
#define MEMORY_GUARD_BYTES ((uint64_t)1 << MEMORY_GUARD_BITS)
#define MEMORY_MOST_BYTES ((uint64_t)1 << 40)

typedef struct {
  uintptr_t base;  // The host address of guest address 0, which may itself be 0.
  uint64_t limit;  // Guest addresses are below this, exactly.
  uint8_t *pages;
  bool is_guarded;
  bool translations_are_stale;
  AddressRange reservation;
} Memory;

typedef enum {
  WINDOW_BARE,     // No guards: enough for the interpreter.
  WINDOW_GUARDED,  // Falls back to bare where address space is short.
  // Guarded, at the bottom of the host's address space if that is free, which saves compiled code
  // a register. Only for a process that the machine has to itself.
  WINDOW_LOW,
} WindowKind;

// `lowest` is the lowest address that will ever be mapped.
bool memory_init(Memory *memory, uint64_t lowest, uint64_t limit, WindowKind kind);
void memory_free(Memory *memory);

// These round the range out to whole pages, and fail when it leaves the window or the host refuses.
// Mapping gives zeroed pages in place of what was there.
bool memory_map(Memory *memory, uint64_t address, uint64_t size, unsigned access);
bool memory_unmap(Memory *memory, uint64_t address, uint64_t size);
// Also fails when a page isn't mapped.
bool memory_protect(Memory *memory, uint64_t address, uint64_t size, unsigned access);
// Maps an image's segments and fills them.
bool memory_load(Memory *memory, const Image *image);

// The page's Access and PAGE_ bits; 0 outside the window.
static inline unsigned memory_page(const Memory *memory, uint64_t address) {
  return address < memory->limit ? memory->pages[address >> PAGE_BITS] : 0;
}

// How many bytes from the address, up to `most`, allow the access.
uint64_t memory_extent(const Memory *memory, uint64_t address, uint64_t most, unsigned access);

// The host's view of a range that allows the access, or NULL. An empty range always does.
static inline void *memory_span(const Memory *memory, uint64_t address, uint64_t size,
                                unsigned access) {
  if (size == 0)
    return memory->pages;
  bool is_in_one_page = size <= PAGE_BYTES - (address & (PAGE_BYTES - 1));
  if (LIKELY(is_in_one_page) ? (memory_page(memory, address + size - 1) & access) == access
                             : memory_extent(memory, address, size, access) == size)
    return (void *)(memory->base + (uintptr_t)address);
  return NULL;
}

// The text at the address, up to a NUL or to `most` bytes. False when it runs into memory that
// can't be read; `text` is then the part that can.
bool memory_string(const Memory *memory, uint64_t address, uint64_t most, Str *text);

// For loaders, debuggers and the API: any mapped page will do, and changed code takes effect.
bool memory_peek(Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_poke(Memory *memory, uint64_t address, const void *bytes, size_t size);

// Records that translated code depends on these mapped bytes, which span at most two pages.
void memory_note_translated(Memory *memory, uint64_t address, uint64_t size);
