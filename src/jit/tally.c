#include "jit/tally.h"

uint64_t *tally_end_stretch(Tally *tally) {
  CountedStretch counted = {tally_uncounted(tally), ARENA_NEW(&tally->arena, uint64_t, 1)};
  tally->first_uncounted = counted.stretch.end;
  return counted.times && VEC_PUSH(&tally->stretches, counted) ? counted.times : NULL;
}

void tally_add(const Tally *tally, Stretch stretch, uint64_t times) {
  for (uint32_t i = stretch.first; i < stretch.end; i++)
    *tally->counters.items[i] += times;
}

void tally_settle(const Tally *tally) {
  for (size_t i = 0; i < tally->stretches.count; i++) {
    const CountedStretch *counted = &tally->stretches.items[i];
    tally_add(tally, counted->stretch, *counted->times);
    *counted->times = 0;
  }
}

void tally_free(Tally *tally) {
  VEC_FREE(&tally->counters);
  VEC_FREE(&tally->stretches);
  arena_free(&tally->arena);
}
