// An object's debugging data: DWARF line tables and call frame information.
//
// Both are collected as Places while the object is built, and encoded once layout has made every
// distance a number.
#pragma once

#include "object/cfi.h"
#include "object/line_table.h"

struct DebugInfo {
  LineTable lines;
  FrameTable frames;
};

// Made on first use. NULL when memory has run out.
DebugInfo *debug_info(Object *object);
void debug_free(DebugInfo *debug);

// During layout: where a place in a section or subsection lies in the whole section.
uint32_t debug_offset(const Object *object, SectionId id, Place place);
// At the end of layout: turns every Place into an offset.
void debug_settle(Object *object);
bool debug_encode(Object *object);

// For the encoders, which append to sections that have been laid out.

// Makes it current. `flags` are for a section that is new.
Emitter *debug_enter(Object *object, Str name, uint64_t flags);
void debug_emit_address(Object *object, unsigned size, SymbolId symbol, int64_t addend);
// An offset in a section, or in the parent of a subsection.
void debug_emit_location(Object *object, unsigned size, SectionId section, uint32_t offset);
// Leaves room for a four-byte length, which the second function fills with what has followed it.
uint32_t debug_begin_length(Emitter *emitter);
void debug_end_length(Emitter *emitter, uint32_t start);
