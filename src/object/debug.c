#include "object/debug.h"

#include "emit/layout.h"

DebugInfo *debug_info(Object *object) {
  if (!object->debug)
    object->debug = calloc(1, sizeof *object->debug);
  if (!object->debug)
    diag_out_of_memory(object->diags);
  return object->debug;
}

void debug_free(DebugInfo *debug) {
  if (debug) {
    line_table_free(&debug->lines);
    cfi_free(&debug->frames);
    free(debug);
  }
}

uint32_t debug_offset(const Object *object, SectionId id, Place place) {
  const Section *section = object->sections.items[id];
  return (uint32_t)emit_offset(&object->sections.items[section->parent]->emitter,
                               place_after(section->start, place));
}

void debug_settle(Object *object) {
  if (object->debug) {
    line_table_settle(object, &object->debug->lines);
    cfi_settle(object, &object->debug->frames);
  }
}

bool debug_encode(Object *object) {
  if (!object->debug)
    return true;
  if (!cfi_encode(object, &object->debug->frames) ||
      !line_table_map_paths(object, &object->debug->lines) ||
      !line_table_encode(object, &object->debug->lines))
    return false;
  debug_free(object->debug);
  object->debug = NULL;
  for (size_t i = 1; i < object->sections.count; i++) {
    Section *section = object->sections.items[i];
    section->size = (uint64_t)emit_place(&section->emitter).offset;
    section->bytes = section->emitter.is_bss ? NULL : section->emitter.buffer;
    section->alignment = section->emitter.alignment;
  }
  return object_check_emitters(object);
}

Emitter *debug_enter(Object *object, Str name, uint64_t flags) {
  SectionSpec spec = {name, SHT_PROGBITS, .flags = flags};
  object_switch(object, object_section(object, &spec));
  return object_emitter(object);
}

void debug_emit_address(Object *object, unsigned size, SymbolId symbol, int64_t addend) {
  object_fixup(object, FIXUP_DATA(size), symbol, NO_SYMBOL, addend, NO_SPAN);
  emit_value(object_emitter(object), 0, size);
}

void debug_emit_location(Object *object, unsigned size, SectionId section, uint32_t offset) {
  Section *const *sections = object->sections.items;
  debug_emit_address(object, size, sections[sections[section]->parent]->symbol, offset);
}

uint32_t debug_begin_length(Emitter *emitter) {
  emit_u32(emitter, 0);
  return (uint32_t)emit_place(emitter).offset;
}

void debug_end_length(Emitter *emitter, uint32_t start) {
  uint32_t length = (uint32_t)emit_place(emitter).offset - start;
  if (!emitter->failed && !emitter->is_bss)
    store_le(emitter->head.cursor - length - 4, 4, length);
}
