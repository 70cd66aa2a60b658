// Leans on everything that a replay must reproduce: input, files, clocks, the heap and callbacks.
// Each round hands a digest of it all to mark().
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 6, BLOCKS = 300 };

static uint64_t digest;
static jmp_buf escape;

__attribute__((noipa)) void mark(uint64_t value) {
  (void)value;
}

static void mix(uint64_t value) {
  digest = digest * 1000003 + value;
}

static int compare(const void *a, const void *b) {
  mix((uint64_t) * (const int *)a);
  return *(const int *)a - *(const int *)b;
}

static void say_goodbye(void) {
  puts("goodbye");
}

static void use_heap(int round) {
  static char *blocks[BLOCKS];
  for (int i = 0; i < 40 * BLOCKS; i++) {
    int slot = rand() % BLOCKS;
    free(blocks[slot]);
    size_t size = rand() % 50 ? 1 + rand() % 400 : 70000;
    blocks[slot] = memset(malloc(size), round + i, size);
    mix((uintptr_t)blocks[slot]);
    mix(blocks[rand() % BLOCKS] != NULL);
  }
}

static void use_world(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  mix((uint64_t)now.tv_nsec + (uint64_t)clock());
  FILE *log = fopen("log.txt", "a+");
  fputs("round\n", log);
  rewind(log);
  for (int c; (c = getc(log)) != EOF;)
    mix((uint64_t)c);
  fclose(log);
  FILE *noise = fopen("/dev/urandom", "r");
  mix((uint64_t)getc(noise));
  fclose(noise);
}

int main(void) {
  atexit(say_goodbye);
  for (volatile int round = 0; round < ROUNDS; round++) {
    int number = 0, values[2000];
    if (scanf("%d", &number) != 1)
      return 1;
    use_heap(round);
    use_world();
    for (int i = 0; i < 2000; i++)
      values[i] = rand() % 1000;
    qsort(values, 2000, sizeof *values, compare);
    for (int i = 0; i < 2000000; i++)
      mix((uint64_t)values[i % 2000]);
    if (!setjmp(escape))
      longjmp(escape, 1);
    printf("read %d\n", number);
    mark(digest);
  }
  return 0;
}
