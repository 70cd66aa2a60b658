// malloc and its relatives, C++'s operators among them.

#include <inttypes.h>

#include "os/libc/tables.h"

static uint64_t out_of_memory(Call *call) {
  libc_fail(call, ENOMEM);
  return 0;
}

uint64_t libc_allocate(Call *call, uint64_t size) {
  uint64_t address = heap_allocate(&call->runtime->heap, size);
  return LIKELY(address) ? address : out_of_memory(call);
}

uint64_t libc_copy_string(Call *call, Str text) {
  uint64_t copy = call_stopped(call) ? 0 : libc_allocate(call, text.size + 1);
  return copy && guest_still_holds(call, text) && guest_write_string(call, copy, text) ? copy : 0;
}

static uint64_t refuse_block(Call *call, uint64_t address) {
  Region region = heap_region_at(&call->runtime->heap, address);
  uint64_t offset = address - region.range.address;
  if (region.kind == REGION_FREED_BLOCK && offset == 0)
    return call_fault(call, FAULT_ABORT, address,
                      "double free: the block at 0x%" PRIx64 " was already freed", address);
  if (region.kind == REGION_HEAP_BLOCK)
    return call_fault(call, FAULT_ABORT, address,
                      "invalid pointer: 0x%" PRIx64 " is %" PRIu64 " bytes into a block of %" PRIu64
                      ", not what malloc returned",
                      address, offset, region.range.size);
  return call_fault(call, FAULT_ABORT, address,
                    "invalid pointer: 0x%" PRIx64 " didn't come from malloc, or was already freed",
                    address);
}

// The size that was asked for.
static bool find_block(Call *call, uint64_t address, uint64_t *size) {
  Region region = heap_region_at(&call->runtime->heap, address);
  *size = region.range.size;
  return (region.kind == REGION_HEAP_BLOCK && region.range.address == address) ||
         refuse_block(call, address);
}

uint64_t libc_reallocate(Call *call, uint64_t address, uint64_t size) {
  enum { ROOMY_BYTES = 1 << 16 };
  Heap *heap = &call->runtime->heap;
  uint64_t old_size;
  if (address == 0)
    return libc_allocate(call, size);
  if (!find_block(call, address, &old_size))
    return 0;
  if (heap_resize(heap, address, size))
    return address;
  // Room to spare keeps growth by small steps linear.
  bool is_growing = size > old_size && size >= ROOMY_BYTES && size - old_size < old_size / 2;
  uint64_t moved = is_growing ? heap_allocate(heap, old_size + old_size / 2) : 0;
  if (moved)
    heap_resize(heap, moved, size);
  else if (!(moved = libc_allocate(call, size)))
    return 0;
  if (guest_copy(call, moved, address, min_u64(size, old_size)))
    heap_release(heap, address);
  return moved;
}

static uint64_t run_malloc(Call *call) {
  return libc_allocate(call, argument(call, 0));
}

void libc_release(Call *call, uint64_t address) {
  if (address != 0 && UNLIKELY(!heap_release(&call->runtime->heap, address)))
    refuse_block(call, address);
}

static uint64_t run_free(Call *call) {
  libc_release(call, argument(call, 0));
  return 0;
}

// Too large to allocate if it overflows.
static uint64_t product(uint64_t count, uint64_t size) {
  uint64_t total;
  return __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total;
}

uint64_t libc_allocate_zeroed(Call *call, uint64_t count, uint64_t item_size) {
  uint64_t size = product(count, item_size);
  bool is_zeroed;
  uint64_t address = heap_allocate_aligned(&call->runtime->heap, size, HEAP_ALIGNMENT, &is_zeroed);
  if (!address)
    return out_of_memory(call);
  void *block = guest_span(call, address, size, ACCESS_WRITE);
  if (block && !is_zeroed)
    memset(block, 0, size);
  return address;
}

static uint64_t run_calloc(Call *call) {
  return libc_allocate_zeroed(call, argument(call, 0), argument(call, 1));
}

// The variant is 1 when the size is a product.
static uint64_t run_realloc(Call *call) {
  uint64_t size = product(argument(call, 1), call_variant(call) ? argument(call, 2) : 1);
  if (size == 0 && argument(call, 0) != 0)
    return run_free(call);
  return libc_reallocate(call, argument(call, 0), size);
}

static uint64_t allocate_aligned(Call *call, uint64_t size, uint64_t alignment) {
  bool is_zeroed;
  return is_power_of_two(alignment)
             ? heap_allocate_aligned(&call->runtime->heap, size, alignment, &is_zeroed)
             : 0;
}

static uint64_t run_aligned_alloc(Call *call) {
  uint64_t address = allocate_aligned(call, argument(call, 1), argument(call, 0));
  if (!address)
    libc_fail(call, is_power_of_two(argument(call, 0)) ? ENOMEM : EINVAL);
  return address;
}

static uint64_t run_posix_memalign(Call *call) {
  uint64_t alignment = argument(call, 1);
  if (!is_power_of_two(alignment) || alignment < word_bytes(call))
    return EINVAL;
  uint64_t address = allocate_aligned(call, argument(call, 2), alignment);
  return address && guest_store(call, argument(call, 0), word_bytes(call), address) ? 0 : ENOMEM;
}

static uint64_t run_usable_size(Call *call) {
  uint64_t size;
  return argument(call, 0) && find_block(call, argument(call, 0), &size) ? size : 0;
}

// The variant is 1 when an alignment follows the size.
static uint64_t run_new(Call *call) {
  uint64_t size = argument(call, 0);
  uint64_t address = call_variant(call) ? allocate_aligned(call, size, argument(call, 1))
                                        : heap_allocate(&call->runtime->heap, size);
  return address ? address
                 : call_fault(call, FAULT_ABORT, 0,
                              "std::bad_alloc: no room for %" PRIu64
                              " bytes; --mem-size sets the limit",
                              size);
}

static const Builtin rows[] = {
    {"malloc", run_malloc, RETURNS_WORD, 0},
    {"free", run_free, RETURNS_NOTHING, 0},
    {"calloc", run_calloc, RETURNS_WORD, 0},
    {"realloc", run_realloc, RETURNS_WORD, 0},
    {"reallocarray", run_realloc, RETURNS_WORD, 1},
    {"aligned_alloc", run_aligned_alloc, RETURNS_WORD, 0},
    {"memalign", run_aligned_alloc, RETURNS_WORD, 0},
    {"posix_memalign", run_posix_memalign, RETURNS_INT, 0},
    {"malloc_usable_size", run_usable_size, RETURNS_WORD, 0},
    // Listings have demangled names.
    {"operator new(unsigned long)", run_new, RETURNS_WORD, 0},
    {"operator new[](unsigned long)", run_new, RETURNS_WORD, 0},
    {"operator new(unsigned int)", run_new, RETURNS_WORD, 0},
    {"operator new[](unsigned int)", run_new, RETURNS_WORD, 0},
    {"operator new(unsigned long, std::align_val_t)", run_new, RETURNS_WORD, 1},
    {"operator new(unsigned long, std::nothrow_t const&)", run_malloc, RETURNS_WORD, 0},
    {"operator delete(void*)", run_free, RETURNS_NOTHING, 0},
    {"operator delete[](void*)", run_free, RETURNS_NOTHING, 0},
    {"operator delete(void*, unsigned long)", run_free, RETURNS_NOTHING, 0},
    {"operator delete[](void*, unsigned long)", run_free, RETURNS_NOTHING, 0},
    {"operator delete(void*, unsigned int)", run_free, RETURNS_NOTHING, 0},
    {"operator delete[](void*, unsigned int)", run_free, RETURNS_NOTHING, 0},
    {"operator delete(void*, std::align_val_t)", run_free, RETURNS_NOTHING, 0},
    {"operator delete(void*, unsigned long, std::align_val_t)", run_free, RETURNS_NOTHING, 0},
    {"_Znwm", run_new, RETURNS_WORD, 0},
    {"_Znam", run_new, RETURNS_WORD, 0},
    {"_Znwj", run_new, RETURNS_WORD, 0},
    {"_Znaj", run_new, RETURNS_WORD, 0},
    {"_ZnwmSt11align_val_t", run_new, RETURNS_WORD, 1},
    {"_ZnamSt11align_val_t", run_new, RETURNS_WORD, 1},
    {"_ZnwmRKSt9nothrow_t", run_malloc, RETURNS_WORD, 0},
    {"_ZnamRKSt9nothrow_t", run_malloc, RETURNS_WORD, 0},
    {"_ZdlPv", run_free, RETURNS_NOTHING, 0},
    {"_ZdaPv", run_free, RETURNS_NOTHING, 0},
    {"_ZdlPvm", run_free, RETURNS_NOTHING, 0},
    {"_ZdaPvm", run_free, RETURNS_NOTHING, 0},
    {"_ZdlPvj", run_free, RETURNS_NOTHING, 0},
    {"_ZdaPvj", run_free, RETURNS_NOTHING, 0},
    {"_ZdlPvSt11align_val_t", run_free, RETURNS_NOTHING, 0},
    {"_ZdaPvSt11align_val_t", run_free, RETURNS_NOTHING, 0},
    {"_ZdlPvmSt11align_val_t", run_free, RETURNS_NOTHING, 0},
    {"_ZdaPvmSt11align_val_t", run_free, RETURNS_NOTHING, 0},
};

const BuiltinTable malloc_builtins = BUILTIN_TABLE(rows);
