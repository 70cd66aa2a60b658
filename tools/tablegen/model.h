// What the generator knows of a machine's table, and the steps that build and write it.
// The generator is a short-lived tool: it stops at the first error.
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "isa/table.h"

enum { MAX_WORDS = 64, MAX_OPERANDS = 8, MAX_ITEMS = 1024, MAX_ROWS = 16384, MAX_TREE = 65535 };

// A list with a fixed capacity. APPEND gives its next, zeroed item.
#define LIST(Type, capacity) \
  struct {                   \
    Type items[capacity];    \
    size_t count;            \
  }
#define APPEND(model, list) \
  (&(list).items[next_index(model, &(list).count, COUNT_OF((list).items), #list)])

typedef LIST(const char *, MAX_WORDS) Words;
typedef LIST(const char *, MAX_ITEMS) Names;

typedef struct {
  const char *file;
  unsigned line;
} Place;

typedef struct {
  const char *name, *value;
} Binding;

typedef LIST(Binding, MAX_WORDS) Bindings;

typedef struct {
  const char *name;
  const char *parameter, *pack, *emit;  // Templates, or NULL.
} Kind;

typedef struct {
  const char *name;
  const Kind *kind;
  const char *constants[2];
  const char *parameter_name, *tag;
} Operand;

typedef struct {
  const char *name;
  Words variables;
  LIST(const Words *, MAX_WORDS) variants;
} ShapeSet;

// A row or a format as it is written.
typedef struct {
  const char *mnemonic, *pattern;
  bool has_operands;
  Words operands, attributes;
} RowText;

typedef struct {
  const Operand *operand;
  const char *shape;  // Or empty.
} OperandUse;

typedef struct {
  Place place;
  size_t order;  // In the table.
  const char *mnemonic, *op, *family, *shape, *tag;
  const char *base;  // An alias's base mnemonic, or NULL.
  uint32_t bits, mask, extensions;
  unsigned size, print_priority;
  bool overlaps, has_emitter;
  LIST(OperandUse, MAX_OPERANDS) operands;
} Row;

typedef struct {
  Arena arena;
  Place place;  // Of what is being worked on, for errors.
  const char *folder, *prefix, *constant_prefix, *emit;
  Names extensions, families, ops;
  LIST(uint32_t, MAX_WORDS) exclusive;
  uint32_t needs;
  const char *family;
  LIST(Kind, MAX_ITEMS) kinds;
  LIST(Operand, MAX_ITEMS) operands;
  LIST(ShapeSet, MAX_ITEMS) sets;
  LIST(Row, MAX_ROWS) rows;
  LIST(TableNode, MAX_TREE) nodes;
  LIST(uint16_t, MAX_TREE) candidates;
} Model;

// model.c
_Noreturn void fail(const Model *model, const char *format, ...) PRINTF_LIKE(2);
size_t next_index(const Model *model, size_t *count, size_t capacity, const char *what);
void *allocate(Model *model, size_t size);
char *formatted(Model *model, const char *format, ...) PRINTF_LIKE(2);
bool same(const char *a, const char *b);
Words split(Model *model, const char *text, const char *separators);
// What follows `key=` in the word, or NULL.
const char *value_of(const char *word, const char *key);
// With every character that a C name can't have as `_`.
const char *identifier(Model *model, const char *text, int (*change_case)(int));
size_t intern(Model *model, Names *names, const char *name);
const char *binding_of(const Model *model, const Bindings *bindings, const char *name);
// Replaces each {name}; without bindings, drops it.
const char *substitute(Model *model, const char *text, const Bindings *bindings);

// read.c
void read_table(Model *model, const char *path);

// expand.c
uint32_t extension_mask(Model *model, const char *names);
const ShapeSet *select_shapes(Model *model, const char *selection);
void expand_rows(Model *model, const RowText *text);

// check.c
void check_rows(Model *model);

// tree.c
void build_decode_tree(Model *model);

// write_table.c and write_emitters.c
void write_header(Model *model, FILE *out);
void write_data(Model *model, FILE *out);
void write_emitters(Model *model, FILE *out);
void write_bits(Model *model, FILE *out);
