// Saves what a process keeps outside the machine, and puts it back: malloc's books, libc's streams,
// waiting callbacks and the personality's state. Open files are left as they are.
#pragma once

#include "os/process.h"

// Both return false when memory has run out. After a failed restore the process can only be freed.
bool process_save(const Process *process, Bytes *out);
bool process_restore(Process *process, const uint8_t *saved);

// For the parts of a process: copies the next bytes of what was saved.
static inline void take_saved(const uint8_t **saved, void *to, size_t size) {
  if (size > 0)
    memcpy(to, *saved, size);
  *saved += size;
}
