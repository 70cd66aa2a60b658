#include "object/padding.h"

typedef struct {
  uint64_t offset, size;  // Of the padding as it was.
  uint64_t kept;
  uint64_t removed_before;
} Cut;

typedef VEC(Cut) Cuts;

static int compare_cuts(const void *left, const void *right) {
  const Cut *a = left;
  const Cut *b = right;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static uint64_t moved(const Cuts *cuts, uint64_t offset) {
  size_t low = 0;
  for (size_t high = cuts->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (cuts->items[middle].offset + cuts->items[middle].kept < offset)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return offset;
  const Cut *cut = &cuts->items[low - 1];
  return offset - cut->removed_before - (min_u64(offset - cut->offset, cut->size) - cut->kept);
}

static bool report_padding(const Object *object, const Section *section) {
  return diag_error(object->diags, NO_SPAN, "%.*s is damaged: the padding in %.*s can't align",
                    STR_ARGS(object->name), STR_ARGS(section->spec.name));
}

static bool find_cuts(const Object *object, const Section *section, Cuts *cuts) {
  for (size_t i = 0; i < section->fixups.count; i++) {
    const Fixup *fixup = &section->fixups.items[i];
    if (!(object->target->relocation(fixup->type)->flags & RELOCATION_PADDING))
      continue;
    Cut cut = {(uint64_t)fixup->place.offset, .size = (uint64_t)fixup->addend};
    if (cut.size > section->size - cut.offset)
      return report_padding(object, section);
    if (cut.size > 0 && !VEC_PUSH(cuts, cut))
      return diag_out_of_memory(object->diags);
  }
  return true;
}

static bool cut_section(Object *object, Section *section, Cuts *cuts) {
  qsort(cuts->items, cuts->count, sizeof(Cut), compare_cuts);
  uint8_t *bytes = arena_alloc(&object->arena, section->size);
  if (!bytes)
    return diag_out_of_memory(object->diags);
  uint64_t from = 0;
  uint64_t to = 0;
  for (Cut *cut = cuts->items; cut < cuts->items + cuts->count; cut++) {
    uint64_t alignment = (uint64_t)1 << bit_length(cut->size);
    cut->removed_before = from - to;
    cut->kept = (cut->removed_before - cut->offset) % alignment;
    if (cut->offset < from || cut->kept > cut->size)
      return report_padding(object, section);
    section->alignment = max_u64(section->alignment, alignment);
    memcpy(bytes + to, section->bytes + from, cut->offset - from);
    to += cut->offset - from;
    object->target->emit->write_nops(bytes + to, cut->kept);
    to += cut->kept;
    from = cut->offset + cut->size;
  }
  memcpy(bytes + to, section->bytes + from, section->size - from);
  section->bytes = bytes;
  section->size -= from - to;
  return true;
}

static bool move_fixups(Object *object, Section *section, const Cuts *cuts_by_section) {
  for (size_t i = 0; i < section->fixups.count; i++) {
    Fixup *fixup = &section->fixups.items[i];
    const Symbol *symbol = object_symbol(object, fixup->symbol);
    uint64_t offset = moved(&cuts_by_section[section->id], (uint64_t)fixup->place.offset);
    if (offset + object->target->relocation(fixup->type)->size > section->size)
      return report_padding(object, section);
    fixup->place.offset = (int32_t)offset;
    if (symbol->type == STT_SECTION && symbol_is_in_section(symbol) && fixup->addend > 0)
      fixup->addend = (int64_t)moved(&cuts_by_section[symbol->section], (uint64_t)fixup->addend);
  }
  return true;
}

static bool trim(Object *object, Cuts *cuts_by_section) {
  bool has_cuts = false;
  for (size_t i = 1; i < object->sections.count; i++) {
    Section *section = object->sections.items[i];
    Cuts *cuts = &cuts_by_section[i];
    if (!find_cuts(object, section, cuts) || (cuts->count && !cut_section(object, section, cuts)))
      return false;
    has_cuts |= cuts->count > 0;
  }
  for (size_t i = 1; has_cuts && i < object->symbols.count; i++) {
    Symbol *symbol = &object->symbols.items[i];
    if (symbol_is_in_section(symbol) && (int64_t)symbol->value >= 0) {
      uint64_t end = moved(&cuts_by_section[symbol->section], symbol->value + symbol->size);
      symbol->value = moved(&cuts_by_section[symbol->section], symbol->value);
      symbol->size = end - symbol->value;
    }
  }
  for (size_t i = 1; has_cuts && i < object->sections.count; i++) {
    if (!move_fixups(object, object->sections.items[i], cuts_by_section))
      return false;
  }
  return true;
}

bool object_trim_padding(Object *object) {
  Cuts *cuts_by_section = calloc(object->sections.count, sizeof(Cuts));
  if (!cuts_by_section)
    return diag_out_of_memory(object->diags);
  bool is_trimmed = trim(object, cuts_by_section);
  for (size_t i = 0; i < object->sections.count; i++)
    VEC_FREE(&cuts_by_section[i]);
  free(cuts_by_section);
  return is_trimmed;
}
