// The host's clocks, and a small generator of random bits.
#pragma once

#include <time.h>

#include "base/util.h"

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static inline uint64_t clock_nanoseconds(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

// Not for secrets.
static inline uint64_t random_next(uint64_t *state) {
  *state += 0x9e3779b97f4a7c15U;
  return hash_mix(hash_mix(*state));
}

static inline void random_fill(uint64_t *state, uint8_t *bytes, size_t size) {
  for (size_t at = 0; at < size; at += 8)
    store_le(bytes + at, min_u64(size - at, 8), random_next(state));
}

// The generator of drand48, and of Java.
static inline uint64_t random48_next(uint64_t *state) {
  return *state = (*state * 0x5deece66d + 11) & low_mask(48);
}
