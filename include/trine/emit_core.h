// What the inline functions of the emitting API stand on. Programs use <trine/emit.h> and a
// machine's own header; nothing here but the two type names is meant for them.
#ifndef TRINE_EMIT_CORE_H
#define TRINE_EMIT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// A point in the code. A zeroed label is not a valid one.
typedef struct TrineLabel {
  uint32_t id;
} TrineLabel;

// A point before layout: it moves by as much as the items before it grow.
typedef struct TrinePlace {
  int32_t offset;
  uint32_t items_before;
} TrinePlace;

// A piece of code or data whose size is decided by layout.
typedef struct TrineItem {
  uint32_t offset;
  uint32_t label;
  uint32_t bits;
  uint8_t form;
  uint8_t reserved;  // The bytes that it takes before layout.
  uint8_t scratch;
  uint8_t flags;
} TrineItem;

typedef struct TrineEmitter {
  uint8_t *cursor;
  uint8_t *limit;
  uintptr_t origin;  // The cursor less this is the offset.
  TrinePlace *labels;
  TrineItem *items;
  size_t label_count, label_capacity;
  size_t item_count, item_capacity;
  uint8_t word_bytes;  // 8, or 4 for RV32.
  uint8_t scratch;     // A register's number, or TRINE_NO_SCRATCH.
  bool compress;       // Whether RISC-V instructions may take two bytes.
} TrineEmitter;

#define TRINE_UNBOUND UINT32_MAX
#define TRINE_NO_SCRATCH 0xff
#define TRINE_LABEL_BARE 0x80000000U
#define TRINE_ITEM_BARE 1  // The branch keeps its size, or fails.
#define TRINE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Makes room for `size` bytes, an item and a label. False when the emitter has failed.
bool trine_emit_grow(TrineEmitter *emitter, size_t size);
// Keeps the message, unless the emitter has failed already.
void trine_emit_fail(TrineEmitter *emitter, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

static inline TrinePlace trine_emit_place(const TrineEmitter *emitter) {
  TrinePlace place = {(int32_t)((uintptr_t)emitter->cursor - emitter->origin),
                      (uint32_t)emitter->item_count};
  return place;
}

// Appends the low `size` bytes of the value, at most 8.
static inline void trine_emit_value(TrineEmitter *emitter, uint64_t value, size_t size) {
  if (TRINE_UNLIKELY((uintptr_t)emitter->cursor + size > (uintptr_t)emitter->limit) &&
      !trine_emit_grow(emitter, size))
    return;
  uint8_t *at = emitter->cursor;
  memcpy(at, &value, size);
  emitter->cursor = at + size;
}

static inline void trine_emit_u16(TrineEmitter *emitter, uint16_t value) {
  trine_emit_value(emitter, value, 2);
}

static inline void trine_emit_u32(TrineEmitter *emitter, uint32_t value) {
  trine_emit_value(emitter, value, 4);
}

// Appends an instruction that refers to a label, in a form that takes `size` bytes. `bits` is
// the instruction with a distance of 0.
static inline void trine_emit_branch(TrineEmitter *emitter, unsigned form, unsigned size,
                                     uint32_t bits, TrineLabel label, unsigned flags) {
  if (TRINE_UNLIKELY((uintptr_t)emitter->cursor + size > (uintptr_t)emitter->limit ||
                     emitter->item_count == emitter->item_capacity) &&
      !trine_emit_grow(emitter, size))
    return;
  TrineItem *item = &emitter->items[emitter->item_count++];
  item->offset = (uint32_t)((uintptr_t)emitter->cursor - emitter->origin);
  item->label = label.id & ~TRINE_LABEL_BARE;
  item->bits = bits;
  item->form = (uint8_t)form;
  item->reserved = (uint8_t)size;
  item->scratch = emitter->scratch;
  item->flags = (uint8_t)(flags | (label.id & TRINE_LABEL_BARE ? TRINE_ITEM_BARE : 0));
  emitter->cursor += size;
}

// A label that isn't bound yet.
static inline TrineLabel trine_new_label(TrineEmitter *emitter) {
  TrineLabel label = {0};
  if (TRINE_UNLIKELY(emitter->label_count == emitter->label_capacity) &&
      !trine_emit_grow(emitter, 0))
    return label;
  TrinePlace unbound = {0, TRINE_UNBOUND};
  emitter->labels[emitter->label_count++] = unbound;
  label.id = (uint32_t)emitter->label_count;
  return label;
}

// Puts a label at the next byte to be emitted. Each label is bound once.
static inline void trine_bind(TrineEmitter *emitter, TrineLabel label) {
  uint32_t index = label.id - 1;
  if (TRINE_UNLIKELY(index >= emitter->label_count))
    trine_emit_fail(emitter, "label %u is not one of this emitter's", (unsigned)label.id);
  else if (TRINE_UNLIKELY(emitter->labels[index].items_before != TRINE_UNBOUND))
    trine_emit_fail(emitter, "label %u is bound twice", (unsigned)label.id);
  else
    emitter->labels[index] = trine_emit_place(emitter);
}

// The forms that a branch starts in. Each machine's list goes on with those that they grow into.
enum {
  TRINE_A64_FORM_TEST = 1,     // tbz, tbnz
  TRINE_A64_FORM_CONDITIONAL,  // b.cond, cbz, cbnz
  TRINE_A64_FORM_JUMP,         // b
  TRINE_A64_FORM_CALL,         // bl
  TRINE_A64_FORM_ADDRESS,      // adr
  TRINE_A64_FORM_LITERAL,      // ldr, ldrsw and prfm of a literal
  TRINE_A64_FORM_WIDER
};

enum {
  TRINE_RV_FORM_SHORT_BRANCH = 1,  // c.beqz, c.bnez
  TRINE_RV_FORM_BRANCH,
  TRINE_RV_FORM_SHORT_JUMP,  // c.j, and c.jal on RV32
  TRINE_RV_FORM_JUMP,        // jal
  TRINE_RV_FORM_PAIR,        // auipc, then an addi or a load; `bits` is the second
  TRINE_RV_FORM_WIDER
};

// `bits` is any AArch64 branch to a label, `adr`, or a load of a literal.
static inline unsigned trine_a64_form_of(uint32_t bits) {
  if ((bits & 0x7c000000) == 0x14000000)
    return bits >> 31 ? TRINE_A64_FORM_CALL : TRINE_A64_FORM_JUMP;
  if ((bits & 0x7e000000) == 0x36000000)
    return TRINE_A64_FORM_TEST;
  if ((bits & 0x1c000000) == 0x14000000)
    return TRINE_A64_FORM_CONDITIONAL;
  return (bits & 0x1c000000) == 0x10000000 ? TRINE_A64_FORM_ADDRESS : TRINE_A64_FORM_LITERAL;
}

static inline void trine_a64_emit_branch(TrineEmitter *emitter, uint32_t bits, TrineLabel label) {
  trine_emit_branch(emitter, trine_a64_form_of(bits), 4, bits, label, 0);
}

// `bits` is a four-byte conditional branch or `jal`. The short forms are made from those.
static inline unsigned trine_rv_form_of(uint32_t bits, bool compress, unsigned word_bytes) {
  if ((bits & 0x7f) == 0x6f)
    return compress && (bits == 0x6f || (bits == 0xef && word_bytes == 4))
               ? TRINE_RV_FORM_SHORT_JUMP
               : TRINE_RV_FORM_JUMP;
  bool compares_x8_to_x15_with_zero = (bits & 0x01fc6000) == 0x00040000;
  return compress && compares_x8_to_x15_with_zero ? TRINE_RV_FORM_SHORT_BRANCH
                                                  : TRINE_RV_FORM_BRANCH;
}

static inline void trine_rv_emit_branch(TrineEmitter *emitter, uint32_t bits, TrineLabel label) {
  bool compress = emitter->compress && !(label.id & TRINE_LABEL_BARE);
  unsigned form = trine_rv_form_of(bits, compress, emitter->word_bytes);
  bool is_short = form == TRINE_RV_FORM_SHORT_BRANCH || form == TRINE_RV_FORM_SHORT_JUMP;
  trine_emit_branch(emitter, form, is_short ? 2 : 4, bits, label, 0);
}

// `bits` is an `addi` or a load with an offset of 0. An `auipc` to its base register goes first.
static inline void trine_rv_emit_pair(TrineEmitter *emitter, uint32_t bits, TrineLabel label) {
  trine_emit_branch(emitter, TRINE_RV_FORM_PAIR, 8, bits, label, 0);
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
