// Execution counts in compiled code: one counter for each stretch of instructions without an exit.
// A stretch is counted at its end; leaving at a site counts the part of it that was done.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// Places in Tally.counters.
typedef struct {
  uint32_t first, end;
} Stretch;

typedef struct {
  Stretch stretch;
  uint64_t *times;
} CountedStretch;

typedef struct {
  VEC(uint64_t *) counters;  // The machine's, in the order of compiling.
  VEC(CountedStretch) stretches;
  uint32_t first_uncounted;
  Arena arena;
} Tally;

static inline Stretch tally_uncounted(const Tally *tally) {
  return (Stretch){tally->first_uncounted, (uint32_t)tally->counters.count};
}

// Ends the stretch being compiled, and returns its counter. NULL when memory has run out.
uint64_t *tally_end_stretch(Tally *tally);
void tally_add(const Tally *tally, Stretch stretch, uint64_t times);
// Brings the machine's counters up to date.
void tally_settle(const Tally *tally);
void tally_free(Tally *tally);
