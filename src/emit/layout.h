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

// What a loop over the items reads. As a local copy it stays in registers while bytes are stored.
typedef struct {
  Item *items;
  size_t item_count;
  const Place *labels;
  uint32_t *growth;
  const BranchForm *forms;
} LayoutView;

static inline LayoutView layout_view(const Emitter *emitter) {
  return (LayoutView){emitter->head.items, emitter->head.item_count, emitter->head.labels,
                      emitter->growth, emitter->target->forms};
}

static inline int64_t branch_distance(const LayoutView *view, size_t index) {
  Place target = view->labels[view->items[index].label - 1];
  return (int64_t)target.offset + view->growth[target.items_before] - view->items[index].offset -
         view->growth[index];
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

// For a branch whose target is elsewhere.
static inline void emit_make_external(Emitter *emitter, Item *item, unsigned form) {
  item->form = (uint8_t)form;
  item->flags |= ITEM_EXTERNAL;
  emitter->has_grown = true;
}

// Promotes branches in time that is nearly linear however they force one another, taking padding
// to be as small as it can be, or as large. False when memory has run out.
bool promote_cascades(Emitter *emitter, bool most_padding);
