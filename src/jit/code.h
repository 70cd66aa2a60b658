// Host code being written: three sections, labels, and references to patch once all are placed.
//
// Writing a byte checks nothing. A section has slack past its limit for all that one operation can
// write, and code_is_full() is asked between operations.
#pragma once

#include "base/vec.h"

// Rare paths go in the cold section, so that they don't dilute the rest.
typedef enum { SECTION_HOT, SECTION_COLD, SECTION_DATA, SECTION_COUNT } SectionId;

enum { CODE_SECTION_BYTES = 1 << 20, CODE_SLACK_BYTES = 256 << 10, CODE_ALIGNMENT = 64 };

typedef uint32_t Label;  // 0 is none.

typedef struct {
  bool is_bound;
  uint8_t section;  // SECTION_COUNT for an address outside this code.
  uintptr_t offset;
} LabelPlace;

// A 32-bit field that is to hold the label's address, less its own, plus the addend.
typedef struct {
  uint8_t section;
  uint32_t offset;
  Label label;
  int32_t addend;
} Reference;

typedef struct {
  uint8_t *at;
  SectionId section;
  uint8_t *starts[SECTION_COUNT];
  uint8_t *ends[SECTION_COUNT];  // For the current section, see `at`.
  uintptr_t addresses[SECTION_COUNT];
  size_t settled_data;  // The data from here on has no references, so its bytes are final.
  VEC(LabelPlace) labels;
  VEC(Reference) references;
  bool failed;
} Code;

// Empties the code. False when memory has run out.
bool code_begin(Code *code);
void code_free(Code *code);

// Returns the section that was current.
SectionId code_switch(Code *code, SectionId section);
bool code_is_full(const Code *code);

static inline uint32_t code_offset(const Code *code) {
  return (uint32_t)(code->at - code->starts[code->section]);
}

static inline void code_put(Code *code, size_t size, uint64_t value) {
  store_le(code->at, 8, value);
  code->at += size;
}

Label code_new_label(Code *code);
Label code_outside(Code *code, uintptr_t address);
void code_bind(Code *code, Label label);
Label code_here(Code *code);
// Writes a field that refers to a label.
void code_refer(Code *code, Label label, int32_t addend);
// Takes back the current section's last instruction, which no label may point into or after.
void code_rewind(Code *code, uint8_t *start);
// Bytes in the data section, aligned to 16.
Label code_data(Code *code, const void *bytes, size_t size);

// Joins the sections at `address`, which must be writable and have room for code_size().
size_t code_size(Code *code);
void code_link(Code *code, uint8_t *address);
uintptr_t code_address(const Code *code, Label label);
