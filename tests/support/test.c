#include "support/test.h"

uint64_t random_bits(Random *random) {
  random->state += 0x9e3779b97f4a7c15U;
  return hash_mix(hash_mix(random->state));
}

uint64_t random_below(Random *random, uint64_t limit) {
  return random_bits(random) % limit;
}

uint64_t random_edge(Random *random) {
  static const uint8_t edges[] = {0, 1, 5, 6, 7, 8, 15, 16, 31, 32, 63};
  if (random_below(random, 4) == 0)
    return random_bits(random);
  uint64_t power = (uint64_t)1 << edges[random_below(random, COUNT_OF(edges))];
  uint64_t value = power + random_below(random, 3) - 1;
  return random_below(random, 2) ? value : -value;
}
