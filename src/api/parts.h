// The sections of an object or an executable, in one form for the disassembler.
#pragma once

#include "object/image.h"
#include "object/object.h"

// At one offset, marks come in this order.
typedef enum { MARK_CODE, MARK_DATA, MARK_LABEL, MARK_RELOCATION } MarkKind;

typedef struct {
  uint64_t offset;
  MarkKind kind;
  uint32_t order;         // Keeps marks at one offset as they were.
  Str name;               // Of a label, or of a relocation's symbol. A label may have none.
  SymbolId symbol;        // In an object, likewise.
  uint8_t binding, type;  // Of a label: STB_ and STT_.
  bool is_temporary;
  uint32_t relocation;
  int64_t addend;
} Mark;

typedef struct {
  Str name;
  uint32_t type;   // SHT_
  uint64_t flags;  // SHF_
  uint64_t address, size, alignment;
  const uint8_t *bytes;  // Zeros follow these up to the size.
  uint64_t byte_count;
  VEC(Mark) marks;  // By offset.
} Part;

typedef VEC(Part) Parts;

// Each adds the sections that are loaded, and returns false when memory has run out.
bool parts_of_object(Parts *parts, const Object *object);
bool parts_of_image(Parts *parts, const Image *image);
void parts_free(Parts *parts);
