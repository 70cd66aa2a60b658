// What every C test includes: cmocka, and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/util.h"

// Declares a test that needs no fixture.
#define TEST(name) static void name(void **fixture __attribute__((unused)))

typedef struct {
  uint64_t state;  // The seed, to begin with.
} Random;

uint64_t random_bits(Random *random);
uint64_t random_below(Random *random, uint64_t limit);
// Favours values at the edges of the integer widths.
uint64_t random_edge(Random *random);
