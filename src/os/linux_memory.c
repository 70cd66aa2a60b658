// Linux's calls for the address space: brk, mmap and their relatives.

#include "os/linux.h"

enum {
  GUEST_MAP_SHARED = 1,
  GUEST_MAP_TYPE = 3,
  GUEST_MAP_FIXED = 0x10,
  GUEST_MAP_ANONYMOUS = 0x20,
  DARWIN_MAP_ANONYMOUS = 0x1000,
  GUEST_MAP_FIXED_NOREPLACE = 0x100000,
  ACCESS_ANY = ACCESS_READ | ACCESS_WRITE | ACCESS_EXECUTE,  // The PROT_ bits are the same.
};

static bool is_page_start(uint64_t address) {
  return address % PAGE_BYTES == 0;
}

// 0 for a size that can't be rounded up.
static uint64_t whole_pages(uint64_t size) {
  return align_up(size, PAGE_BYTES);
}

static int64_t place_mapping(Call *call, uint64_t address, uint64_t size, uint64_t flags,
                             unsigned access) {
  Space *space = &call->runtime->space;
  AddressRange functions = call->machine->host_functions;
  bool is_possible = is_page_start(address) &&
                     (address >= range_end(functions) || size <= functions.address - address) &&
                     !range_holds(functions, address);
  bool is_free = is_possible && space_is_free(space, address, size);
  if (!(flags & (GUEST_MAP_FIXED | GUEST_MAP_FIXED_NOREPLACE)) && !is_free) {
    address = space_allocate(space, size, PAGE_BYTES, access);
    return address ? (int64_t)address : -ENOMEM;
  }
  if (!is_possible || (!is_free && !(flags & GUEST_MAP_FIXED)))
    return is_possible ? -EEXIST : -EINVAL;
  return space_map(space, address, size, access) ? (int64_t)address : -ENOMEM;
}

// A file's bytes are copied in, so changes can't be shared with it.
static int64_t map_file(Call *call, const uint64_t *a, uint64_t size, unsigned access) {
  int64_t offset = (int64_t)(word_bytes(call) == 8 ? a[5] : a[5] << PAGE_BITS);
  if (files_flags(&call->process->files, (int)a[4]) < 0)
    return -EBADF;
  if ((a[3] & GUEST_MAP_SHARED) && (access & ACCESS_WRITE))
    return -ENODEV;
  if (!is_page_start((uint64_t)offset))
    return -EINVAL;
  int64_t address = place_mapping(call, a[0], size, a[3], ACCESS_DATA);
  if (address < 0)
    return address;
  int64_t count = linux_transfer_at(call, (int)a[4], (uint64_t)address, size, offset, ACCESS_WRITE);
  if (count >= 0 && memory_protect(&call->machine->memory, (uint64_t)address, size, access))
    return address;
  space_unmap(&call->runtime->space, (uint64_t)address, size);
  return count == FILES_STOPPED ? count : -ENODEV;
}

static int64_t map(Call *call, const uint64_t *a) {
  uint64_t size = whole_pages(a[1]);
  unsigned access = a[2] & ACCESS_ANY;
  if (a[1] == 0 || !(a[3] & GUEST_MAP_TYPE))
    return -EINVAL;
  if (size == 0)
    return -ENOMEM;
  if (a[3] & (is_apple(call) ? DARWIN_MAP_ANONYMOUS : GUEST_MAP_ANONYMOUS))
    return place_mapping(call, a[0], size, a[3], access);
  return map_file(call, a, size, access);
}

static int64_t remap(Call *call, uint64_t address, uint64_t old_size, uint64_t size,
                     uint64_t flags) {
  enum { MAY_MOVE = 1 };
  Space *space = &call->runtime->space;
  if (!is_page_start(address) || old_size == 0 || size == 0 || (flags & ~(uint64_t)MAY_MOVE))
    return -EINVAL;
  const void *bytes = memory_span(space->memory, address, old_size, ACCESS_DATA);
  if (!bytes)
    return -EFAULT;
  if (size <= old_size)
    return space_unmap(space, address + size, old_size - size) ? (int64_t)address : -ENOMEM;
  unsigned access = memory_page(space->memory, address) & ACCESS_ANY;
  uint64_t gap = space->stack.address - STACK_GAP_BYTES;
  if (space_is_free(space, address + old_size, size - old_size) &&
      (address > gap || address + size <= gap) &&
      space_map(space, address + old_size, size - old_size, access))
    return (int64_t)address;
  uint64_t moved = flags & MAY_MOVE ? space_allocate(space, size, PAGE_BYTES, access) : 0;
  if (!moved || !guest_write(call, moved, bytes, old_size))
    return -ENOMEM;
  space_unmap(space, address, old_size);
  return (int64_t)moved;
}

static int64_t protect(Call *call, uint64_t address, uint64_t size, unsigned access) {
  if (!is_page_start(address))
    return -EINVAL;
  return memory_protect(&call->machine->memory, address, size, access) ? 0 : -ENOMEM;
}

static int64_t advise(Call *call, uint64_t address, uint64_t size, int advice) {
  enum { DROP_CONTENTS = 4 };
  if (!is_page_start(address))
    return -EINVAL;
  void *bytes = memory_span(&call->machine->memory, address, size, ACCESS_WRITE);
  if (bytes && advice == DROP_CONTENTS && !is_apple(call))
    memset(bytes, 0, size);
  return 0;
}

int64_t linux_memory_call(Call *call, LinuxCall number, const uint64_t *arguments) {
  const uint64_t *a = arguments;
  Space *space = &call->runtime->space;
  switch (number) {
    case LINUX_BRK:
      space_set_break(space, a[0]);
      return (int64_t)range_end(space->program_break);
    case LINUX_MMAP:
      return map(call, a);
    case LINUX_MUNMAP:
      return is_page_start(a[0]) && a[1] && space_unmap(space, a[0], whole_pages(a[1])) ? 0
                                                                                        : -EINVAL;
    case LINUX_MREMAP:
      return remap(call, a[0], whole_pages(a[1]), whole_pages(a[2]), (uint32_t)a[3]);
    case LINUX_MPROTECT:
      return protect(call, a[0], a[1], a[2] & ACCESS_ANY);
    case LINUX_MADVISE:
      return advise(call, a[0], whole_pages(a[1]), (int)a[2]);
    case LINUX_RISCV_FLUSH_ICACHE:
      machine_forget_code(call->machine);
      return 0;
    default:
      return NOT_THIS_PART;
  }
}
