// The random numbers of <stdlib.h>.

#include "os/clock.h"
#include "os/libc/real.h"
#include "os/libc/tables.h"

// glibc's sequence: each word is the sum of those 31 and 3 before it.
static uint32_t next_random_word(Libc *libc) {
  unsigned oldest = libc->random_at;
  unsigned front = oldest + 3 < RANDOM_WORDS ? oldest + 3 : oldest + 3 - RANDOM_WORDS;
  libc->random_at = oldest + 1 < RANDOM_WORDS ? oldest + 1 : 0;
  return libc->random_words[front] += libc->random_words[oldest];
}

static void seed_random(Libc *libc, uint32_t seed) {
  enum { MULTIPLIER = 16807, MODULUS = INT32_MAX, DISCARDED = 10 * RANDOM_WORDS };
  libc->random_words[0] = seed ? seed : 1;
  for (size_t i = 1; i < RANDOM_WORDS; i++) {
    int64_t word = (int64_t)(int32_t)libc->random_words[i - 1] * MULTIPLIER % MODULUS;
    libc->random_words[i] = (uint32_t)(word < 0 ? word + MODULUS : word);
  }
  libc->random_at = 0;
  libc->is_random_seeded = true;
  for (size_t i = 0; i < DISCARDED; i++)
    next_random_word(libc);
}

static uint64_t run_srand(Call *call) {
  seed_random(&call->runtime->libc, (uint32_t)int_argument(call, 0));
  return 0;
}

static uint64_t run_rand(Call *call) {
  Libc *libc = &call->runtime->libc;
  const ProcessOptions *options = &call->process->options;
  if (UNLIKELY(!libc->is_random_seeded))
    seed_random(libc, options->has_seed ? (uint32_t)options->seed : 1);
  return next_random_word(libc) >> 1;
}

static uint64_t run_rand_r(Call *call) {
  uint32_t state = (uint32_t)guest_load(call, argument(call, 0), 4);
  uint64_t result = 0;
  for (unsigned bits = 11, round = 0; round < 3; round++, bits = 10) {
    state = state * 1103515245 + 12345;
    result = result << bits | bit_field(state, 16, bits);
  }
  guest_store(call, argument(call, 0), 4, state);
  return result;
}

static uint64_t run_srand48(Call *call) {
  call->runtime->libc.random48 = (uint64_t)(uint32_t)int_argument(call, 0) << 16 | 0x330e;
  return 0;
}

// The variant is how many of the 48 bits make the result; all of them make a fraction.
static uint64_t run_rand48(Call *call) {
  uint64_t bits = random48_next(&call->runtime->libc.random48);
  if (call_variant(call) == 48)
    return_float(call, sizeof(double), (Real){.d = (double)bits * 0x1p-48}.bits);
  return (uint64_t)(int32_t)(bits >> (48 - call_variant(call)));
}

static uint64_t run_arc4random(Call *call) {
  uint64_t bits = (uint32_t)random_next(&call->process->files.random_state);
  return call_variant(call) ? bits * (uint32_t)int_argument(call, 0) >> 32 : bits;
}

static const Builtin rows[] = {
    {"rand", run_rand, RETURNS_INT, 0},
    {"random", run_rand, RETURNS_WORD, 0},
    {"srand", run_srand, RETURNS_NOTHING, 0},
    {"srandom", run_srand, RETURNS_NOTHING, 0},
    {"rand_r", run_rand_r, RETURNS_INT, 0},
    {"srand48", run_srand48, RETURNS_NOTHING, 0},
    {"drand48", run_rand48, RETURNS_NOTHING, 48},
    {"lrand48", run_rand48, RETURNS_WORD, 31},
    {"mrand48", run_rand48, RETURNS_WORD, 32},
    {"arc4random", run_arc4random, RETURNS_INT, false},
    {"arc4random_uniform", run_arc4random, RETURNS_INT, true},
};

const BuiltinTable random_builtins = BUILTIN_TABLE(rows);
