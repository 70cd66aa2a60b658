// Layout: gives each item its size, and each branch the shortest form that reaches its label.
#pragma once

#include "emit/emitter.h"

// Every branch's label must be bound, unless the branch is ITEM_EXTERNAL. May be called again after
// fillers have been given other values. False when the emitter has failed.
bool emit_layout(Emitter *emitter);

// Its first step alone: gives every place an offset, with the branches as they are.
bool emit_prepare_layout(Emitter *emitter);
// Brings the offsets up to date after forms or fillers have changed.
bool emit_measure(Emitter *emitter);

// May come before the first layout: starts the branches in the forms that GNU as would end with.
bool emit_shrink_like_gnu(Emitter *emitter);

uint64_t emit_size_filler(const Emitter *emitter, const Item *item, uint64_t growth);

// How much larger an item is than the room that it holds, given the growth before it.
static inline uint64_t emit_item_growth(const Emitter *emitter, const Item *item, uint64_t growth) {
  if (UNLIKELY(item->form == ITEM_FILLER))
    return emit_size_filler(emitter, item, growth);
  return (unsigned)(emitter->target->forms[item->form].size - item->reserved);
}

// Where a place ended up.
static inline int64_t emit_offset(const Emitter *emitter, Place place) {
  return (int64_t)place.offset + emitter->growth[place.items_before];
}

static inline uint64_t emit_item_offset(const Emitter *emitter, size_t index) {
  return (uint64_t)emitter->head.items[index].offset + emitter->growth[index];
}

static inline int64_t emit_branch_distance(const Emitter *emitter, size_t index) {
  Place target = emitter->head.labels[emitter->head.items[index].label - 1];
  return emit_offset(emitter, target) - (int64_t)emit_item_offset(emitter, index);
}

// The offset that an `.org` is to reach. Its base must not come after it.
static inline int64_t emit_org_target(const Emitter *emitter, const Filler *filler) {
  return (int64_t)((uint64_t)emit_offset(emitter, filler->base) + (uint64_t)filler->value);
}

static inline uint64_t emit_size(const Emitter *emitter) {
  return (uint64_t)emit_offset(emitter, emit_place(emitter));
}

// Told of each branch whose last allowed form doesn't reach, or whose distance is misaligned.
typedef void BranchFailure(void *user, size_t item, int64_t distance);

// Writes the emit_size() final bytes, which are to run at `address`. `out` may be the emitter's
// own buffer if that has the room, after which only the layout remains meaningful.
void emit_write(const Emitter *emitter, uint8_t *out, uint64_t address, BranchFailure *failure,
                void *user);

// After writing in place: makes the result plain bytes, which more can be appended to.
void emit_forget_items(Emitter *emitter);

static inline bool form_reaches(const BranchForm *form, int64_t distance) {
  return distance >= form->least && distance <= form->most;
}

// The form that the branch may grow into, or 0.
static inline unsigned wider_form(const EmitTarget *target, const Item *item) {
  unsigned wider = item->flags & TRINE_ITEM_BARE ? 0 : target->forms[item->form].wider;
  bool lacks_scratch = wider && target->forms[wider].needs_scratch &&
                       item->scratch == TRINE_NO_SCRATCH && !target->has_own_scratch(item->bits);
  return lacks_scratch ? 0 : wider;
}

// Grows the branch until it reaches or can't grow. Returns whether it grew.
static inline bool widen_to_reach(const EmitTarget *target, Item *item, int64_t distance) {
  unsigned first = item->form;
  while (UNLIKELY(!form_reaches(&target->forms[item->form], distance)) && wider_form(target, item))
    item->form = target->forms[item->form].wider;
  return item->form != first;
}

// Promotes branches in time that is nearly linear however they force one another, taking padding
// to be as small as it can be, or as large. False when memory has run out.
bool promote_cascades(Emitter *emitter, bool most_padding);
