// The table of directives, and finding one by name.
#pragma once

#include "asm/lexer.h"

typedef struct Pass Pass;

// Takes the directive's operands. One handler serves a family, told apart by the variant.
typedef bool DirectiveHandler(Pass *pass, int variant);

typedef enum {
  DIRECTIVE_DATA = 1,   // It only emits data.
  DIRECTIVE_DEBUG = 2,  // It only describes the code, for debuggers and unwinders.
  DIRECTIVE_LIST = 4,   // Its operands are a list of values.
  DIRECTIVE_FLOW = 8,   // It only chooses the text to read next.
} DirectiveFlags;

typedef struct {
  char name[32];
  DirectiveHandler *handler;
  int16_t variant;
  uint8_t flags;     // DirectiveFlags
  uint8_t dialects;  // A bit for each that has it; 0 for all.
} Directive;

enum { DIRECTIVE_CACHE_BITS = 9, DIRECTIVE_CACHE_SIZE = 1 << DIRECTIVE_CACHE_BITS };

// A hash table of the rows met so far, so that start-up builds nothing.
typedef struct {
  const Directive *slots[DIRECTIVE_CACHE_SIZE];
} DirectiveCache;

static inline size_t directive_slot(uint64_t key, size_t size) {
  return (key + size) * 0x9e3779b97f4a7c15U >> (64 - DIRECTIVE_CACHE_BITS);
}

// What directive_find() falls back on.
const Directive *directive_search(Pass *pass, Str name);
void directive_offer_names(const Pass *pass, Nearest *nearest);
