// What host calls do with the guest's registers and memory, for checks that the engine's hooks
// can't make: those see only instructions.
#pragma once

#include "ir/state.h"
#include "object/image.h"

// BLOCK_MAPPED is for new, zeroed pages, whatever they will be used for.
typedef enum { BLOCK_ALLOCATED, BLOCK_RESIZED, BLOCK_RELEASED, BLOCK_MAPPED } BlockEvent;

// Every function must be set.
typedef struct {
  // Bytes that are really read, such as a string up to its NUL, or that may be written.
  void (*access)(void *user, Access access, uint64_t address, uint64_t size);
  // In place of two accesses, for bytes that are moved without being looked at.
  void (*copy)(void *user, uint64_t to, uint64_t from, uint64_t size);
  // The low bytes of a register are used.
  void (*argument)(void *user, IrVar var, unsigned bytes);
  // printf is about to fetch the value for a conversion, such as "%5d".
  void (*conversion)(void *user, Str text, bool is_float);
  // Before the block's contents are written. BLOCK_RESIZED leaves it where it is.
  void (*block)(void *user, uint64_t address, uint64_t old_size, uint64_t new_size,
                BlockEvent event);
  void *user;
} ProcessObserver;

// Calls one of its functions, if there is an observer.
#define OBSERVE(observer, event, ...)                   \
  do {                                                  \
    if (UNLIKELY(observer))                             \
      (observer)->event((observer)->user, __VA_ARGS__); \
  } while (0)
