// The emitter: one section's bytes, and the items among them whose size layout decides.
//
// Until layout, a branch holds the room of its shortest form and any other item holds none, and a
// point in the section is a Place. The first failure is kept, so a caller checks once at the end.
// Labels, branches and single values go through the inline functions of <trine/emit_core.h>.
#pragma once

#include "base/vec.h"
#include "trine/emit_core.h"

typedef TrineLabel Label;
typedef TrinePlace Place;
typedef TrineItem Item;

enum {
  EMIT_MAX_SIZE = INT32_MAX - 0xffff,
  EMIT_FILL_NOPS = -1,
  EMIT_ERROR_SIZE = 200,
  ITEM_FILLER = 0,  // The form of an item that isn't a branch. Its `bits` index the fillers.
};

// Beside TRINE_ITEM_BARE in an item's flags.
enum {
  ITEM_EXTERNAL = 2,  // Its target is elsewhere, so it takes the form that suits a relocation.
};

// One way to write a branch.
typedef struct {
  int32_t least, most;  // The distances that it reaches, from its first byte.
  uint8_t size;
  uint8_t misalignment;  // The bits that must be 0 in a distance.
  uint8_t wider;         // The next form to try, or 0.
  // For a target that is elsewhere: the form to take, if not this one, and this one's relocation.
  uint8_t external;
  uint16_t relocation;
  uint16_t next_relocation;  // For the instruction after that, if it needs one too.
  uint8_t relocation_offset;
  bool needs_scratch;     // Unless the target's `has_own_scratch` says otherwise.
  bool needs_page;        // It depends on where in a 4 KiB page it lies.
  bool is_fixed_in_text;  // The text assembler leaves it as written.
} BranchForm;

// The reach of a signed field of `bits` bits, in an instruction that is `skip` bytes into the form.
#define BRANCH_REACH(bits, skip) (skip) - (1 << ((bits)-1)), (skip) + (1 << ((bits)-1)) - 1

typedef struct {
  const BranchForm *forms;  // By an item's form.
  uint8_t code_alignment;   // Of instructions.
  bool pins_branches;       // Whether a distance that is needed at once stops branches growing.
  // Whether the instruction overwrites a register anyway, which a far form can use.
  bool (*has_own_scratch)(uint32_t bits);
  void (*write_branch)(uint8_t *at, const Item *item, uint64_t address, int64_t distance);
  void (*write_nops)(uint8_t *at, size_t size);
} EmitTarget;

typedef enum { FILLER_ALIGN, FILLER_ORG, FILLER_SPACE, FILLER_ULEB, FILLER_SLEB } FillerKind;

// An item that is not a branch.
typedef struct {
  uint8_t kind;       // FillerKind
  uint8_t fill_size;  // The bytes in `fill`, or 0 for no-operations.
  uint32_t item;      // Its index among the items.
  uint32_t most;      // An alignment that would take more bytes takes none.
  uint32_t tag;       // The caller's.
  uint32_t size;      // In the latest layout.
  Place base;         // What an offset to reach counts from.
  uint64_t fill;
  int64_t value;  // The alignment, the offset to reach, the count of fills or the number.
} Filler;

// Bounds the bytes that several emitters store together. Each is counted when its buffer grows.
typedef struct {
  uint64_t used, most;
} EmitQuota;

typedef struct {
  TrineEmitter head;
  const EmitTarget *target;
  uint8_t *buffer;
  VEC(Filler) fillers;
  VEC(uint32_t) pin_links;
  uint32_t *growth;  // After layout: for each count of items, how much that many have grown.
  size_t growth_capacity;
  EmitQuota *quota;  // Or NULL.
  uint64_t quota_used;
  uint64_t alignment;
  bool is_alone;     // Not one of many sections, so it can afford room that it may never touch.
  bool is_bss;       // Zeros are counted and not stored.
  bool is_floating;  // It will be appended to another, so its offsets say nothing of alignment.
  bool has_grown;    // Some branch may be larger than the room that it holds.
  bool failed;
  bool out_of_memory;
  char error[EMIT_ERROR_SIZE];
} Emitter;

void emit_init(Emitter *emitter, const EmitTarget *target, unsigned word_bytes);
// For a new emitter that is alone: takes room at once and in long strides from then on, since
// growing by small steps costs more than emitting.
bool emit_reserve(Emitter *emitter, size_t size, size_t branches);
// Empties it and forgets any failure, but keeps its memory and settings.
void emit_reset(Emitter *emitter);
void emit_free(Emitter *emitter);
// These record a failure and return false.
bool emit_out_of_memory(Emitter *emitter);
bool emit_too_large(Emitter *emitter);

static inline Place emit_place(const Emitter *emitter) {
  return trine_emit_place(&emitter->head);
}

static inline void emit_u16(Emitter *emitter, uint16_t value) {
  trine_emit_u16(&emitter->head, value);
}

static inline void emit_u32(Emitter *emitter, uint32_t value) {
  trine_emit_u32(&emitter->head, value);
}

// Room for `size` bytes at the cursor, or NULL. Write there and then move `head.cursor`.
static inline uint8_t *emit_room(Emitter *emitter, size_t size) {
  bool fits = size < (uintptr_t)emitter->head.limit - (uintptr_t)emitter->head.cursor;
  return LIKELY(fits) || trine_emit_grow(&emitter->head, size) ? emitter->head.cursor : NULL;
}

// The low `size` bytes of the value, at most 8.
static inline void emit_value(Emitter *emitter, uint64_t value, size_t size) {
  uint8_t *at = emit_room(emitter, 8);
  if (at) {
    store_le(at, 8, value);
    emitter->head.cursor = at + size;
  }
}

enum { LEB_MAX_SIZE = 10 };

// Writes LEB128 in exactly `size` bytes, which is no fewer than leb_size() gives.
unsigned leb_size(uint64_t value, bool is_signed);
void leb_write(uint8_t *at, unsigned size, uint64_t value, bool is_signed);
// Repeats the low `unit` bytes of the value.
void fill_pattern(uint8_t *at, size_t size, unsigned unit, uint64_t value);

void emit_bytes(Emitter *emitter, const void *bytes, size_t size);
// `count` copies of the low `size` bytes of the value, at most 8.
void emit_fill(Emitter *emitter, uint64_t count, unsigned size, uint64_t value);
void emit_uleb(Emitter *emitter, uint64_t value);
void emit_sleb(Emitter *emitter, int64_t value);

// Pads to a power of two, unless that takes more than `most` bytes; 0 is no limit. The padding is
// copies of the low `fill_size` bytes of `fill`, or no-operations when that size is 0.
void emit_align(Emitter *emitter, uint64_t alignment, uint64_t most, unsigned fill_size,
                uint64_t fill);

static inline uint32_t alignment_padding(const Filler *filler, uint64_t offset) {
  uint64_t padding = -offset & (uint64_t)(filler->value - 1);
  return padding <= filler->most ? (uint32_t)padding : 0;
}

void emit_write_padding(const Emitter *emitter, uint8_t *at, const Filler *filler);
// Adds any filler. Its value may be changed between layouts.
void emit_filler(Emitter *emitter, Filler filler);

// How far `to` is past `from`, if layout can't change that. With `pin`, on a machine that allows
// it, the branches between them become bare so that it can't.
bool emit_fixed_distance(Emitter *emitter, Place from, Place to, bool pin, int64_t *distance);

static inline Place place_after(Place base, Place place) {
  return (Place){(int32_t)((uint32_t)base.offset + (uint32_t)place.offset),
                 base.items_before + place.items_before};
}

// Moves all of `tail` to the end. Its places then count from the place that `emitter` was at.
void emit_append(Emitter *emitter, Emitter *tail);
