// fmemopen and open_memstream: streams over the guest's own memory.

#include <stdio.h>

#include "os/libc/stream.h"
#include "os/libc/tables.h"

int64_t memory_file_read(Call *call, MemoryFile *file, uint8_t *bytes, size_t size) {
  size = file->position < file->size ? min_u64(size, file->size - file->position) : 0;
  const void *source = guest_span(call, file->address + file->position, size, ACCESS_READ);
  if (!source)
    return FILES_STOPPED;
  memmove(bytes, source, size);
  file->position += size;
  return (int64_t)size;
}

static void report(Call *call, const MemoryFile *file) {
  if (file->address_out) {
    guest_store(call, file->address_out, word_bytes(call), file->address);
    guest_store(call, file->size_out, word_bytes(call), min_u64(file->position, file->size));
  }
}

// Makes room for `size` bytes and a NUL. Whoever is writing still reads the guest's memory, so
// nothing may be unmapped meanwhile: the old block stays, and so do the heap's idle pages.
static bool grow(Call *call, MemoryFile *file, uint64_t size) {
  if (size < file->capacity)
    return true;
  uint64_t capacity = max_u64(2 * file->capacity, size + 1);
  call->runtime->heap.keeps_idle_pages = true;
  uint64_t block =
      file->owned_count < COUNT_OF(file->owned) ? libc_allocate_zeroed(call, capacity, 1) : 0;
  call->runtime->heap.keeps_idle_pages = false;
  if (!block || !guest_copy(call, block, file->address, file->size))
    return false;
  file->owned[file->owned_count++] = file->address;
  file->address = block;
  file->capacity = capacity;
  return true;
}

int64_t memory_file_write(Call *call, MemoryFile *file, const uint8_t *bytes, size_t size) {
  uint64_t start = file->appends ? file->size : file->position;
  if (file->address_out && !grow(call, file, start + size))
    return -ENOMEM;
  size = min_u64(size, file->capacity - start);
  if (size == 0 || !guest_write(call, file->address + start, bytes, size))
    return -ENOSPC;
  file->position = start + size;
  if (file->position > file->size) {
    file->size = file->position;
    if (file->size < file->capacity || !file->appends)
      guest_store(call, file->address + min_u64(file->size, file->capacity - 1), 1, 0);
  }
  report(call, file);
  return (int64_t)size;
}

int64_t memory_file_seek(Call *call, MemoryFile *file, int64_t offset, int whence) {
  uint64_t position = (uint64_t)offset + (whence == SEEK_CUR   ? file->position
                                          : whence == SEEK_END ? file->size
                                                               : 0);
  if ((unsigned)whence > SEEK_END || (int64_t)position < 0 ||
      (!file->address_out && position > file->capacity))
    return -EINVAL;
  file->position = position;
  report(call, file);
  return (int64_t)position;
}

int memory_file_close(Call *call, MemoryFile *file) {
  if (file->address_out && file->position < file->size)
    guest_store(call, file->address + file->position, 1, 0);
  report(call, file);
  while (file->owned_count > 0)
    libc_release(call, file->owned[--file->owned_count]);
  return 0;
}

static uint64_t open_memory(Call *call, const MemoryFile *file, int flags) {
  Stream *stream = file->address && !call_stopped(call) ? stream_new(call, -1, flags) : NULL;
  if (!stream)
    return 0;
  stream->memory = *file;
  report(call, file);
  return stream_address(stream->number);
}

static uint64_t run_fmemopen(Call *call) {
  int flags = stream_flags_of_mode(call, argument(call, 2));
  MemoryFile file = {
      .address = argument(call, 0), .capacity = argument(call, 1), .appends = flags & O_APPEND};
  if (flags < 0 || file.capacity > INT64_MAX)
    return !libc_fail(call, EINVAL);
  if (!file.address)
    file.address = file.owned[file.owned_count++] = libc_allocate_zeroed(call, file.capacity, 1);
  else if (file.appends)
    file.position = guest_text(call, file.address, file.capacity).size;
  else if ((flags & O_TRUNC) && (flags & O_RDWR) && file.capacity > 0)
    guest_store(call, file.address, 1, 0);
  file.size = flags & O_CREAT ? file.position : file.capacity;
  return open_memory(call, &file, flags);
}

static uint64_t run_open_memstream(Call *call) {
  if (!guest_range(call, argument(call, 0), word_bytes(call), ACCESS_WRITE))
    return 0;
  MemoryFile file = {.address = libc_allocate_zeroed(call, STREAM_BYTES, 1),
                     .capacity = STREAM_BYTES,
                     .address_out = argument(call, 0),
                     .size_out = argument(call, 1)};
  return open_memory(call, &file, O_WRONLY);
}

static const Builtin rows[] = {
    {"fmemopen", run_fmemopen, RETURNS_WORD, 0},
    {"open_memstream", run_open_memstream, RETURNS_WORD, 0},
};

const BuiltinTable memory_file_builtins = BUILTIN_TABLE(rows);
