#include "api/parts.h"

enum { LARGEST_GUESSED_ALIGNMENT = 16 };

static bool add_mark(Part *part, Mark mark) {
  mark.order = (uint32_t)part->marks.count;
  return mark.offset > part->size || VEC_PUSH(&part->marks, mark);
}

static int compare_marks(const void *left, const void *right) {
  const Mark *a = left;
  const Mark *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  bool are_mapping = a->kind <= MARK_DATA && b->kind <= MARK_DATA;
  if (a->kind != b->kind && !are_mapping)
    return (int)a->kind - (int)b->kind;
  return a->order < b->order ? -1 : 1;
}

// Also drops the parts that aren't loaded.
static void sort_marks(Parts *parts) {
  size_t count = 0;
  for (size_t i = 0; i < parts->count; i++) {
    Part *part = &parts->items[i];
    if (!(part->flags & SHF_ALLOC) || (part->size == 0 && part->marks.count == 0)) {
      VEC_FREE(&part->marks);
      continue;
    }
    if (part->marks.count > 1)
      qsort(part->marks.items, part->marks.count, sizeof(Mark), compare_marks);
    parts->items[count++] = *part;
  }
  parts->count = count;
}

static MarkKind kind_of_symbol(Str name) {
  return !is_mapping_symbol(name) ? MARK_LABEL : name.data[1] == 'x' ? MARK_CODE : MARK_DATA;
}

static bool add_section(Parts *parts, const Object *object, const Section *section) {
  Part part = {0};
  if (section)
    part = (Part){.name = section->spec.name,
                  .type = section->spec.type,
                  .flags = section->spec.flags,
                  .size = section->size,
                  .alignment = section->alignment,
                  .bytes = section->bytes,
                  .byte_count = section->bytes ? section->size : 0};
  if (!VEC_PUSH(parts, part))
    return false;
  for (size_t i = 0; (part.flags & SHF_ALLOC) && i < section->fixups.count; i++) {
    const Fixup *fixup = &section->fixups.items[i];
    if (!add_mark(&VEC_LAST(parts), (Mark){.offset = (uint32_t)fixup->place.offset,
                                           .kind = MARK_RELOCATION,
                                           .name = object_symbol_label(object, fixup->symbol),
                                           .symbol = fixup->symbol,
                                           .relocation = fixup->type,
                                           .addend = fixup->addend}))
      return false;
  }
  return true;
}

bool parts_of_object(Parts *parts, const Object *object) {
  for (size_t i = 0; i < object->sections.count; i++)
    if (!add_section(parts, object, object->sections.items[i]))
      return false;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol(object, id);
    if (!symbol_is_in_section(symbol))
      continue;
    Mark mark = {.offset = symbol->value,
                 .kind = kind_of_symbol(symbol->name),
                 .name = symbol->name,
                 .symbol = id,
                 .binding = symbol->binding,
                 .type = symbol->type,
                 .is_temporary = symbol->type == STT_SECTION || symbol->is_temporary ||
                                 str_starts_with(symbol->name, STR(".L"))};
    if (!add_mark(&parts->items[symbol->section], mark))
      return false;
  }
  sort_marks(parts);
  return true;
}

static bool add_range(Parts *parts, const Image *image, const ImageSection *range) {
  // An assembler may pad code to its alignment.
  uint64_t multiples = range->address | (range->access & ACCESS_EXECUTE ? range->size : 0);
  Part part = {.name = range->name,
               .type = SHT_NOBITS,
               .flags = SHF_ALLOC | (range->access & ACCESS_WRITE ? SHF_WRITE : 0) |
                        (range->access & ACCESS_EXECUTE ? SHF_EXECINSTR : 0),
               .address = range->address,
               .size = range->size,
               .alignment = (uint64_t)1 << __builtin_ctzll(multiples | LARGEST_GUESSED_ALIGNMENT)};
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    uint64_t offset = range->address - segment->address;
    if (offset < segment->byte_count) {
      part.type = SHT_PROGBITS;
      part.bytes = segment->bytes + offset;
      part.byte_count = min_u64(range->size, segment->byte_count - offset);
    }
  }
  return VEC_PUSH(parts, part);
}

static bool add_image_symbol(Parts *parts, const ImageSymbol *symbol) {
  Part *part = parts->items;
  while (part < parts->items + parts->count && symbol->address - part->address >= part->size)
    part++;
  return part == parts->items + parts->count ||
         add_mark(part, (Mark){.offset = symbol->address - part->address,
                               .kind = kind_of_symbol(symbol->name),
                               .name = symbol->name,
                               .binding = symbol->is_global ? STB_GLOBAL : STB_LOCAL,
                               .type = symbol->is_function ? STT_FUNC : STT_NOTYPE});
}

bool parts_of_image(Parts *parts, const Image *image) {
  for (size_t i = 0; i < image->sections.count; i++)
    if (!add_range(parts, image, &image->sections.items[i]))
      return false;
  for (size_t i = 0; i < image->segments.count && image->sections.count == 0; i++) {
    const Segment *segment = &image->segments.items[i];
    Str name = segment->access & ACCESS_EXECUTE ? STR(".text")
               : segment->access & ACCESS_WRITE ? STR(".data")
                                                : STR(".rodata");
    if (!add_range(parts, image,
                   &(ImageSection){name, segment->address, segment->size, segment->access}))
      return false;
  }
  for (size_t i = 0; i < image->symbols.count; i++)
    if (!add_image_symbol(parts, &image->symbols.items[i]))
      return false;
  for (size_t i = 0; i < image->mapping_symbols.count; i++)
    if (!add_image_symbol(parts, &image->mapping_symbols.items[i]))
      return false;
  sort_marks(parts);
  return true;
}

void parts_free(Parts *parts) {
  for (size_t i = 0; i < parts->count; i++)
    VEC_FREE(&parts->items[i].marks);
  VEC_FREE(parts);
}
