#include "jit/code.h"

enum { SECTION_ROOM = CODE_SECTION_BYTES + CODE_SLACK_BYTES, MOST_DATA_SEARCHED = 512 };

bool code_begin(Code *code) {
  if (!code->starts[0])
    code->starts[0] = malloc((size_t)SECTION_COUNT * SECTION_ROOM);
  if (!code->starts[0])
    return false;
  for (size_t i = 0; i < SECTION_COUNT; i++)
    code->starts[i] = code->ends[i] = code->starts[0] + i * SECTION_ROOM;
  code->section = SECTION_HOT;
  code->at = code->starts[SECTION_HOT];
  code->labels.count = code->references.count = 0;
  code->settled_data = 0;
  code->failed = false;
  code_new_label(code);
  return !code->failed;
}

void code_free(Code *code) {
  free(code->starts[0]);
  VEC_FREE(&code->labels);
  VEC_FREE(&code->references);
}

SectionId code_switch(Code *code, SectionId section) {
  SectionId before = code->section;
  code->ends[before] = code->at;
  code->section = section;
  code->at = code->ends[section];
  return before;
}

static size_t section_size(const Code *code, SectionId section) {
  return (size_t)((section == code->section ? code->at : code->ends[section]) -
                  code->starts[section]);
}

bool code_is_full(const Code *code) {
  return code->failed || (section_size(code, SECTION_HOT) | section_size(code, SECTION_COLD) |
                          section_size(code, SECTION_DATA)) >= CODE_SECTION_BYTES;
}

static Label add_label(Code *code, LabelPlace place) {
  code->failed |= !VEC_PUSH(&code->labels, place);
  return code->failed ? 0 : (Label)code->labels.count - 1;
}

Label code_new_label(Code *code) {
  return add_label(code, (LabelPlace){0});
}

Label code_outside(Code *code, uintptr_t address) {
  return add_label(code, (LabelPlace){true, SECTION_COUNT, address});
}

void code_bind(Code *code, Label label) {
  code->labels.items[label] = (LabelPlace){true, code->section, code_offset(code)};
}

Label code_here(Code *code) {
  return add_label(code, (LabelPlace){true, code->section, code_offset(code)});
}

void code_refer(Code *code, Label label, int32_t addend) {
  code->failed |=
      !VEC_PUSH(&code->references, (Reference){code->section, code_offset(code), label, addend});
  code_put(code, 4, 0);
  if (code->section == SECTION_DATA)
    code->settled_data = align_up(code_offset(code), 16);
}

void code_rewind(Code *code, uint8_t *start) {
  code->at = start;
  size_t i = code->references.count;
  while (i > 0 && code->references.items[i - 1].section != code->section)
    i--;
  if (i > 0 && code->references.items[i - 1].offset >= code_offset(code))
    code->references.items[i - 1] = code->references.items[--code->references.count];
}

Label code_data(Code *code, const void *bytes, size_t size) {
  SectionId before = code_switch(code, SECTION_DATA);
  uint8_t *start = code->starts[SECTION_DATA];
  size_t end = align_up(code_offset(code), 16);
  size_t offset = end - min_u64(end - code->settled_data, MOST_DATA_SEARCHED);
  while (offset < end && (size != 16 || memcmp(start + offset, bytes, size) != 0))
    offset += 16;
  if (offset == end) {
    memset(start + end, 0, align_up(size, 16));
    memcpy(start + end, bytes, size);
    code->at = start + end + align_up(size, 16);
  }
  code_switch(code, before);
  return add_label(code, (LabelPlace){true, SECTION_DATA, offset});
}

size_t code_size(Code *code) {
  size_t size = 0;
  for (int section = 0; section < SECTION_COUNT; section++)
    size += align_up(section_size(code, section), 16);
  return size;
}

uintptr_t code_address(const Code *code, Label label) {
  LabelPlace place = code->labels.items[label];
  return place.offset + (place.section < SECTION_COUNT ? code->addresses[place.section] : 0);
}

void code_link(Code *code, uint8_t *address) {
  for (int section = 0; section < SECTION_COUNT; section++) {
    code->addresses[section] = (uintptr_t)address;
    memcpy(address, code->starts[section], section_size(code, section));
    address += align_up(section_size(code, section), 16);
  }
  for (size_t i = 0; i < code->references.count; i++) {
    const Reference *reference = &code->references.items[i];
    uintptr_t field = code->addresses[reference->section] + reference->offset;
    store_le((void *)field, 4, code_address(code, reference->label) - field + reference->addend);
  }
}
