// Allocates, grows and frees blocks of mixed sizes in random order.
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 4096 };

int main(void) {
  static unsigned char *blocks[SLOTS];
  unsigned state = 1;
  unsigned long sum = 0;
  for (int round = 0; round < 4000000; round++) {
    state = state * 1664525 + 1013904223;
    unsigned char **slot = &blocks[(state >> 8) % SLOTS];
    size_t size = 1 + (state >> 20) % (round % 16 ? 128 : 4096);
    if (*slot)
      sum += **slot;
    if (*slot && round % 8 == 1) {
      *slot = realloc(*slot, size);
    } else {
      free(*slot);
      *slot = round % 8 == 2 ? calloc(size, 1) : malloc(size);
    }
    **slot = (unsigned char)round;
  }
  printf("%lu\n", sum);
  return 0;
}
