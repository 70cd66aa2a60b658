// A view of text that something else owns. It need not end in a NUL.
#pragma once

#include <strings.h>

#include "base/util.h"

typedef struct {
  const char *data;
  size_t size;
} Str;

#define STR(literal) ((Str){literal, sizeof(literal) - 1})
// The arguments for a "%.*s" format.
#define STR_ARGS(str) (int)(str).size, (str).data

static inline Str str_from(const char *text) {
  return (Str){text, strlen(text)};
}

static inline Str str_between(const char *start, const char *end) {
  return (Str){start, (size_t)(end - start)};
}

static inline bool str_equal(Str a, Str b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_equal_ignoring_case(Str a, Str b) {
  return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}

static inline bool str_starts_with(Str text, Str prefix) {
  return text.size >= prefix.size && str_equal((Str){text.data, prefix.size}, prefix);
}

static inline bool str_ends_with(Str text, Str suffix) {
  return text.size >= suffix.size &&
         str_equal((Str){text.data + text.size - suffix.size, suffix.size}, suffix);
}

static inline bool str_contains(Str text, Str part) {
  return text.size > 0 && memmem(text.data, text.size, part.data, part.size);
}

// Without the spaces, tabs and line ends around it.
Str str_trim(Str text);

// Finds the likeliest meaning of a misspelt word: offer it every candidate, then read `best`,
// which stays empty when none is close.
typedef struct {
  Str word;
  Str best;
  unsigned distance;
} Nearest;

void nearest_offer(Nearest *nearest, Str candidate);
