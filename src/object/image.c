#include "object/image.h"

const ImageSymbol *image_find_symbol(const Image *image, Str name) {
  const ImageSymbol *local = NULL;
  for (size_t i = 0; i < image->symbols.count; i++) {
    const ImageSymbol *symbol = &image->symbols.items[i];
    if (!str_equal(symbol->name, name))
      continue;
    if (symbol->is_global)
      return symbol;
    if (!local)
      local = symbol;
  }
  return local;
}

const ImageSymbol *image_symbol_at(const Image *image, uint64_t address, bool is_code) {
  const ImageSymbol *symbols = image->symbols.items;
  if (image->symbols.count == 0)
    return NULL;
  size_t count = count_up_to(&symbols->address, sizeof *symbols, image->symbols.count, address);
  while (count > 0 && symbols[count - 1].is_code != is_code)
    count--;
  return count ? &symbols[count - 1] : NULL;
}

const ImageSection *image_section_at(const Image *image, uint64_t address) {
  for (size_t i = 0; i < image->sections.count; i++) {
    const ImageSection *section = &image->sections.items[i];
    if (address - section->address < section->size)
      return section;
  }
  return NULL;
}

SourceSpan image_source_at(const Image *image, uint64_t address) {
  const ImageLine *lines = image->lines.items;
  if (image->lines.count == 0)
    return NO_SPAN;
  size_t count = count_up_to(&lines->address, sizeof *lines, image->lines.count, address);
  return count ? lines[count - 1].where : NO_SPAN;
}

bool is_mapping_symbol(Str name) {
  return (str_starts_with(name, STR("$x")) || str_starts_with(name, STR("$d"))) &&
         (name.size == 2 || name.data[2] == '.' || str_starts_with(name, STR("$xrv")));
}

bool image_add_symbol(Image *image, ImageSymbol symbol) {
  if (!symbol.is_global && str_starts_with(symbol.name, STR(".L")))
    return true;
  bool is_mapping = !symbol.is_global && is_mapping_symbol(symbol.name);
  symbol.name.data = arena_copy(&image->arena, symbol.name);
  return symbol.name.data && (is_mapping ? VEC_PUSH(&image->mapping_symbols, symbol)
                                         : VEC_PUSH(&image->symbols, symbol));
}

// Of the symbols at one address the most telling comes last, where image_symbol_at() looks.
static int compare_symbols(const void *left, const void *right) {
  const ImageSymbol *a = left;
  const ImageSymbol *b = right;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  int rank = (a->is_function - b->is_function) * 2 + (a->is_global - b->is_global);
  if (rank != 0)
    return rank;
  if (a->name.size != b->name.size)
    return a->name.size > b->name.size ? -1 : 1;
  return memcmp(a->name.data, b->name.data, a->name.size);
}

void image_sort_symbols(Image *image) {
  if (image->symbols.count > 1)
    qsort(image->symbols.items, image->symbols.count, sizeof(ImageSymbol), compare_symbols);
}

void image_free(Image *image) {
  VEC_FREE(&image->segments);
  VEC_FREE(&image->sections);
  VEC_FREE(&image->symbols);
  VEC_FREE(&image->mapping_symbols);
  VEC_FREE(&image->lines);
  VEC_FREE(&image->extras);
  arena_free(&image->arena);
  *image = (Image){0};
}
