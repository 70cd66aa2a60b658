// Carries, wide products and division: factorials of many limbs, turned into decimal.
#include <stdint.h>

#include "common.h"

enum { LIMBS = 6000, LAST = 9000, STEP = 250 };

typedef struct {
  uint32_t limbs[LIMBS];
  size_t count;
} Number;

static void multiply(Number *n, uint32_t factor) {
  uint64_t carry = 0;
  for (size_t i = 0; i < n->count; i++) {
    carry += (uint64_t)n->limbs[i] * factor;
    n->limbs[i] = (uint32_t)carry;
    carry >>= 32;
  }
  if (carry)
    n->limbs[n->count++] = (uint32_t)carry;
}

// Returns the remainder.
static uint32_t divide(Number *n, uint32_t divisor) {
  uint64_t rest = 0;
  for (size_t i = n->count; i-- > 0;) {
    rest = rest << 32 | n->limbs[i];
    n->limbs[i] = (uint32_t)(rest / divisor);
    rest %= divisor;
  }
  while (n->count > 0 && n->limbs[n->count - 1] == 0)
    n->count--;
  return (uint32_t)rest;
}

int main(void) {
  static Number factorial = {{1}, 1}, copy;
  uint64_t sum = 0;
  for (uint32_t n = 2; n <= LAST; n++) {
    multiply(&factorial, n);
    if (n % STEP != 0)
      continue;
    copy = factorial;
    sum += divide(&copy, next_random() | 1);
    while (copy.count > 0)
      for (uint32_t digits = divide(&copy, 1000000000); digits > 0; digits /= 10)
        sum = sum * 31 + digits % 10;
  }
  return report("bignum", sum);
}
