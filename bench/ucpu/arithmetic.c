// Arithmetic: Collatz chains, greatest common divisors and a shift-and-multiply hash.
#include <stdint.h>
#include <stdio.h>

enum { CHAINS = 700000, PAIRS = 4000000, ROUNDS = 60000000 };

int main(void) {
  long steps = 0;
  for (long start = 2; start < CHAINS; start++)
    for (long n = start; n != 1; steps++)
      n = n & 1 ? 3 * n + 1 : n >> 1;
  printf("%ld\n", steps);

  long sum = 0;
  for (long i = 1; i < PAIRS; i++) {
    long a = i * 7919 + 13;
    for (long b = i; b != 0;) {
      long rest = a % b;
      a = b;
      b = rest;
    }
    sum += a;
  }
  printf("%ld\n", sum);

  uint64_t state = 88172645463325252U;
  uint64_t hash = 0;
  for (long i = ROUNDS; i > 0; i--) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    hash = hash * 1099511628211U + (uint64_t)((int64_t)state / 1000);
  }
  printf("%ld\n", (long)hash);
  return 0;
}
