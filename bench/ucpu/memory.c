// Memory: a sieve of bytes, then a heap sort of words.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 2000000, SIEVES = 24, COUNT = 1500000 };

static long count_primes(uint8_t *marks, uint8_t mark) {
  long count = 0;
  for (long i = 2; i < LIMIT; i++) {
    if (marks[i] == mark)
      continue;
    count++;
    for (long multiple = i * i; multiple < LIMIT; multiple += i)
      marks[multiple] = mark;
  }
  return count;
}

static void sift(int64_t *words, long at, long count, int64_t value) {
  for (long child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && words[child] < words[child + 1])
      child++;
    if (value >= words[child])
      break;
    words[at] = words[child];
  }
  words[at] = value;
}

int main(void) {
  uint8_t *marks = calloc(LIMIT, 1);
  int64_t *words = calloc(COUNT, sizeof *words);
  if (!marks || !words)
    abort();
  long primes = 0;
  for (int mark = SIEVES; mark > 0; mark--)
    primes += count_primes(marks, (uint8_t)mark);
  printf("%ld\n", primes);

  uint64_t state = 1;
  for (long i = 0; i < COUNT; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    words[i] = (int64_t)(state >> 16);
  }
  for (long i = COUNT / 2; i-- > 0;)
    sift(words, i, COUNT, words[i]);
  for (long count = COUNT; --count > 0;) {
    int64_t value = words[count];
    words[count] = words[0];
    sift(words, 0, count, value);
  }
  uint64_t hash = 0;
  for (long i = 0; i < COUNT; i++)
    hash = hash * 31 + (uint64_t)words[i];
  printf("%ld\n", (long)hash);
  free(marks);
  free(words);
  return 0;
}
