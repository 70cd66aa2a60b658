// Promotion by worklist, for code in which each promotion forces the next.
//
// A Fenwick tree keeps the prefix sums of the items' growth, so any distance is exact and cheap.
// A branch that reaches goes to sleep until enough has grown near it to use up its slack. "Near" is
// a window: at level k, window j covers the items from j << k up to (j + 2) << k, so every span
// lies in one window that is at most four times as long. A window counts the growth inside it and
// keeps its sleepers in a skew heap, ordered by the count at which each is due.

#include "emit/layout.h"

enum { LEAST_LEVEL = 2, LEVEL_COUNT = 33, NOBODY = 0 };

// Branches are named by their index plus one.
typedef struct {
  uint64_t due;
  uint32_t left, right;  // While it is awake, `left` is the next on the worklist.
} Sleeper;

typedef struct {
  uint64_t growth;
  uint32_t sleepers;
} Window;

typedef struct {
  Emitter *emitter;
  size_t count;
  uint64_t *sums;
  Sleeper *sleepers;
  Window *levels[LEVEL_COUNT];  // Each has a spare window first, for j = -1.
  uint32_t worklist;
} Cascade;

static uint64_t growth_before(const Cascade *cascade, size_t count) {
  uint64_t sum = 0;
  for (; count > 0; count &= count - 1)
    sum += cascade->sums[count];
  return sum;
}

static uint32_t merge_heaps(Sleeper *sleepers, uint32_t a, uint32_t b) {
  uint32_t root = NOBODY;
  uint32_t *link = &root;
  while (a != NOBODY && b != NOBODY) {
    uint32_t first = sleepers[a].due <= sleepers[b].due ? a : b;
    b = first == a ? b : a;
    a = sleepers[first].right;
    sleepers[first].right = sleepers[first].left;
    *link = first;
    link = &sleepers[first].left;
  }
  *link = a != NOBODY ? a : b;
  return root;
}

static void push_work(Cascade *cascade, uint32_t branch) {
  cascade->sleepers[branch].left = cascade->worklist;
  cascade->worklist = branch;
}

static void grow_window(Cascade *cascade, Window *window, uint64_t amount) {
  window->growth += amount;
  while (window->sleepers != NOBODY && cascade->sleepers[window->sleepers].due < window->growth) {
    uint32_t woken = window->sleepers;
    const Sleeper *sleeper = &cascade->sleepers[woken];
    window->sleepers = merge_heaps(cascade->sleepers, sleeper->left, sleeper->right);
    push_work(cascade, woken);
  }
}

// Long branches wake first and so lie deeper in the worklist, until the short ones have settled.
static void add_growth(Cascade *cascade, size_t index, uint64_t amount) {
  for (size_t at = index + 1; at <= cascade->count; at += at & -at)
    cascade->sums[at] += amount;
  for (unsigned level = LEVEL_COUNT - 1; level >= LEAST_LEVEL; level--) {
    if (cascade->levels[level]) {
      Window *pair = &cascade->levels[level][(uint64_t)index >> level];
      grow_window(cascade, &pair[0], amount);
      grow_window(cascade, &pair[1], amount);
    }
  }
}

static bool put_to_sleep(Cascade *cascade, size_t index, size_t target, uint64_t slack) {
  uint64_t first = min_u64(index, target);
  unsigned level = (unsigned)max_u64(bit_length(max_u64(index, target) - first), LEAST_LEVEL);
  if (!cascade->levels[level])
    cascade->levels[level] = calloc(((uint64_t)cascade->count >> level) + 2, sizeof(Window));
  if (!cascade->levels[level])
    return false;
  Window *window = &cascade->levels[level][(first >> level) + 1];
  cascade->sleepers[index + 1] = (Sleeper){.due = window->growth + slack};
  window->sleepers = merge_heaps(cascade->sleepers, window->sleepers, (uint32_t)index + 1);
  return true;
}

static bool examine(Cascade *cascade, size_t index) {
  const EmitTarget *target = cascade->emitter->target;
  Item *item = &cascade->emitter->head.items[index];
  Place label = cascade->emitter->head.labels[item->label - 1];
  while (wider_form(target, item)) {
    const BranchForm *form = &target->forms[item->form];
    int64_t distance =
        (int64_t)label.offset - item->offset +
        (int64_t)(growth_before(cascade, label.items_before) - growth_before(cascade, index));
    if (form_reaches(form, distance)) {
      int64_t slack = label.items_before > index ? form->most - distance : distance - form->least;
      return put_to_sleep(cascade, index, label.items_before, (uint64_t)slack);
    }
    item->form = form->wider;
    add_growth(cascade, index, target->forms[item->form].size - form->size);
  }
  return true;
}

static uint64_t assumed_growth(const Emitter *emitter, const Item *item, bool most_padding) {
  if (item->form != ITEM_FILLER)
    return emitter->target->forms[item->form].size - item->reserved;
  const Filler *filler = &emitter->fillers.items[item->bits];
  if (filler->kind == FILLER_ALIGN)
    return most_padding ? filler->most : 0;
  return filler->kind != FILLER_ORG || most_padding ? filler->size : 0;
}

static bool run(Cascade *cascade, bool most_padding) {
  for (size_t at = 1; at <= cascade->count; at++) {
    const Item *item = &cascade->emitter->head.items[at - 1];
    cascade->sums[at] += assumed_growth(cascade->emitter, item, most_padding);
    if (at + (at & -at) <= cascade->count)
      cascade->sums[at + (at & -at)] += cascade->sums[at];
    if (item->form != ITEM_FILLER && !(item->flags & ITEM_EXTERNAL))
      push_work(cascade, (uint32_t)at);
  }
  while (cascade->worklist != NOBODY) {
    uint32_t branch = cascade->worklist;
    cascade->worklist = cascade->sleepers[branch].left;
    if (!examine(cascade, branch - 1))
      return false;
  }
  return true;
}

bool promote_cascades(Emitter *emitter, bool most_padding) {
  size_t count = emitter->head.item_count;
  Cascade cascade = {.emitter = emitter,
                     .count = count,
                     .sums = calloc(count + 1, sizeof(uint64_t)),
                     .sleepers = calloc(count + 1, sizeof(Sleeper))};
  bool done = cascade.sums && cascade.sleepers && run(&cascade, most_padding);
  free(cascade.sums);
  free(cascade.sleepers);
  for (size_t level = 0; level < LEVEL_COUNT; level++)
    free(cascade.levels[level]);
  return done;
}
