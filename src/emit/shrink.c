// Picks the forms that GNU as picks for RISC-V, which are not always the smallest.
//
// A branch over 254 bytes of code fits in two bytes if it takes two, and not if it takes four, so
// both answers are stable. Growing from the shortest forms finds the first. GNU as starts a forward
// branch long and shrinks it, and finds the second. Its passes don't move forward labels along with
// the branch, which makes it quadratic and now and then decides a case the other way. So a section
// of ordinary size gets the very same passes, and a huge one a few that converge quickly.

#include "emit/layout.h"

enum { FAITHFUL_ITEMS = 24576, FAITHFUL_PASSES = 150, QUICK_PASSES = 10 };

typedef enum {
  AHEAD_UNPLACED,  // A label ahead counts as if the item before it ended at offset 0.
  AHEAD_STALE,     // It is where the last pass left it.
  AHEAD_MOVED,     // It has moved as far as the branch has.
} Ahead;

static inline int64_t guess_distance(const LayoutView *view, size_t index, uint32_t growth,
                                     Ahead ahead) {
  const Item *item = &view->items[index];
  Place label = view->labels[item->label - 1];
  int64_t distance = (int64_t)label.offset - item->offset - growth;
  if (label.items_before == index)
    return distance + growth;
  if (label.items_before > index && ahead == AHEAD_UNPLACED) {
    const Item *before = &view->items[label.items_before - 1];
    return distance - before->offset - before->reserved;
  }
  distance += view->growth[label.items_before];
  if (label.items_before > index && ahead == AHEAD_MOVED)
    distance += (int64_t)growth - view->growth[index];
  return distance;
}

// Returns whether a form changed.
static bool run_pass(Emitter *emitter, const uint8_t *first_forms, Ahead ahead) {
  const LayoutView view = layout_view(emitter);
  const BranchForm *forms = view.forms;
  uint32_t growth = 0;
  bool changed = false;
  for (size_t i = 0; i < view.item_count; i++) {
    Item *item = &view.items[i];
    bool is_settled = ahead == AHEAD_MOVED && item->form == first_forms[i];
    if (!is_settled && item->form != ITEM_FILLER && !(item->flags & ITEM_EXTERNAL)) {
      int64_t distance = guess_distance(&view, i, growth, ahead);
      unsigned form = first_forms[i];
      while (!form_reaches(&forms[form], distance) && forms[form].wider &&
             !forms[forms[form].wider].needs_scratch)
        form = forms[form].wider;
      changed |= form != item->form;
      item->form = (uint8_t)form;
    }
    view.growth[i] = growth;
    growth += (uint32_t)emit_item_growth(emitter, item, growth);
  }
  view.growth[view.item_count] = growth;
  return changed;
}

bool emit_shrink_like_gnu(Emitter *emitter) {
  size_t count = emitter->head.item_count;
  if (count == emitter->fillers.count || !emit_prepare_layout(emitter))
    return !emitter->failed;
  uint8_t *first_forms = calloc(count, 1);
  if (!first_forms)
    return emit_out_of_memory(emitter);
  for (size_t i = 0; i < count; i++)
    first_forms[i] = emitter->head.items[i].form;
  run_pass(emitter, first_forms, AHEAD_UNPLACED);
  bool is_moving = true;
  for (unsigned pass = 0; is_moving && count <= FAITHFUL_ITEMS && pass < FAITHFUL_PASSES; pass++)
    is_moving = run_pass(emitter, first_forms, AHEAD_STALE);
  for (unsigned pass = 0; is_moving && pass < QUICK_PASSES; pass++)
    is_moving = run_pass(emitter, first_forms, AHEAD_MOVED);
  emitter->has_grown = true;
  free(first_forms);
  return true;
}
