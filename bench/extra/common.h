// The random numbers and the one line of output that these programs share.
#pragma once

#include <stdint.h>
#include <stdio.h>

static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33);
}

static inline int report(const char *name, uint64_t checksum) {
  return printf("%s %016llx\n", name, (unsigned long long)checksum) < 0;
}
