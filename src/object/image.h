// A program that is ready to load: what the linker makes, and what an executable is read into.
// It owns everything it points to. A zeroed Image is empty.
#pragma once

#include "base/arena.h"
#include "base/source.h"

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_EXECUTE = 4 } Access;

typedef struct {
  uint64_t address;
  uint64_t size;  // Zeros follow the bytes up to this.
  const uint8_t *bytes;
  size_t byte_count;
  unsigned access;  // Access bits.
} Segment;

// A named stretch of a segment, for telling people what lies at an address.
typedef struct {
  Str name;
  uint64_t address;
  uint64_t size;
  unsigned access;
} ImageSection;

typedef struct {
  Str name;
  uint64_t address;
  uint64_t size;  // 0 when unknown.
  bool is_code;
  bool is_global;
  bool is_function;  // Declared as one.
} ImageSymbol;

// The statement that the bytes from this address up to the next entry came from.
typedef struct {
  uint64_t address;
  SourceSpan where;
} ImageLine;

typedef struct {
  uint64_t address;
  uint64_t size;
} AddressRange;

// A section that isn't loaded, such as one of debugging data.
typedef struct {
  Str name;
  Str bytes;
} ImageExtra;

typedef struct {
  VEC(Segment) segments;
  VEC(ImageSection) sections;
  VEC(ImageSymbol) symbols;          // By address.
  VEC(ImageSymbol) mapping_symbols;  // `$x` and `$d`, where code and data start.
  VEC(ImageLine) lines;              // By address.
  VEC(ImageExtra) extras;
  uint32_t elf_flags;
  uint64_t global_pointer;  // The value of `__global_pointer$`, on a machine that has one.
  bool has_entry;
  uint64_t entry;
  AddressRange preinit_array, init_array, fini_array;
  Segment thread_data;  // The pattern for thread-local data.
  uint64_t thread_data_alignment;
  AddressRange program_headers;  // Of an executable, for its own start-up code.
  // For a machine whose code is not in memory: its instructions, in that machine's own form.
  const void *program;
  Arena arena;
} Image;

// Each returns NULL when there is none.
const ImageSymbol *image_find_symbol(const Image *image, Str name);
// The last code or data symbol at or before the address.
const ImageSymbol *image_symbol_at(const Image *image, uint64_t address, bool is_code);
const ImageSection *image_section_at(const Image *image, uint64_t address);

SourceSpan image_source_at(const Image *image, uint64_t address);
// Copies the name. Mapping symbols are kept apart, and `.L` labels left out. False when memory has
// run out.
bool image_add_symbol(Image *image, ImageSymbol symbol);
// Puts the symbols in order, once they have all been added.
void image_sort_symbols(Image *image);
void image_free(Image *image);

// `$x` and `$d`, which may have a dot or an architecture after them.
bool is_mapping_symbol(Str name);
