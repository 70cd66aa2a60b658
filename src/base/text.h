// Builds text piece by piece. A zeroed Text is empty. When memory runs out, `failed` sticks and
// later pieces are dropped, so a caller checks once at the end.
#pragma once

#include <stdarg.h>

#include "base/str.h"
#include "base/vec.h"

typedef struct {
  char *items;
  size_t count;
  size_t capacity;
  bool failed;
} Text;

// Makes room for `size` more bytes and a NUL.
static inline bool text_reserve(Text *text, size_t size) {
  if (UNLIKELY(text->failed || !VEC_RESERVE(text, size + 1)))
    text->failed = true;
  return !text->failed;
}

static inline void text_add(Text *text, Str piece) {
  if (piece.size > 0 && text_reserve(text, piece.size)) {
    memcpy(text->items + text->count, piece.data, piece.size);
    text->count += piece.size;
  }
}

static inline void text_add_char(Text *text, char c) {
  text_add(text, (Str){&c, 1});
}

static inline void text_add_string(Text *text, const char *string) {
  text_add(text, str_from(string));
}

static inline Str text_view(const Text *text) {
  return (Str){text->items, text->count};
}

void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments);

// The text so far with a NUL after it, valid until the next change.
const char *text_string(Text *text);
void text_free(Text *text);
