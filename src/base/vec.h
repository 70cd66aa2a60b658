// Growable arrays. A zeroed one is empty. Growing can fail, and then leaves the array as it was.
//
//   typedef VEC(Label) Labels;
//   if (!VEC_PUSH(&labels, label)) return out_of_memory();
//
// The macros evaluate their first argument more than once.
#pragma once

#include <stdlib.h>

#include "base/util.h"

#define VEC(Type)    \
  struct {           \
    Type *items;     \
    size_t count;    \
    size_t capacity; \
  }

// `items` is the address of the array's pointer.
bool vec_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_size);

// NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers.
#define VEC_ITEM_SIZE(vec) sizeof((vec)->items[0])

// Makes room for `more` items past the count. False when memory has run out.
#define VEC_RESERVE(vec, more)                                 \
  (LIKELY((size_t)(more) <= (vec)->capacity - (vec)->count) || \
   vec_grow(&(vec)->items, &(vec)->capacity, (vec)->count, (more), VEC_ITEM_SIZE(vec)))

#define VEC_PUSH(vec, ...) \
  (VEC_RESERVE(vec, 1) ? ((vec)->items[(vec)->count++] = (__VA_ARGS__), true) : false)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

#define VEC_FREE(vec) \
  (free((void *)(vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

typedef VEC(uint8_t) Bytes;

bool bytes_append(Bytes *bytes, const void *data, size_t size);
bool bytes_fill(Bytes *bytes, uint8_t value, size_t size);
