// Prints a table of integers, strings and floats.
#include <stdio.h>

int main(void) {
  static const char *const names[] = {"alpha", "beta", "gamma", "delta", "epsilon"};
  unsigned state = 1;
  for (int row = 0; row < 300000; row++) {
    state = state * 1664525 + 1013904223;
    printf("%6d %-8s %08x %u", row, names[state % 5], state, state >> 9);
    if (row % 4 == 0)
      printf(" %.3f %g", state / 1e6, row / 7.0);
    for (unsigned stars = state >> 29; stars > 0; stars--)
      putchar('*');
    putchar('\n');
  }
  return 0;
}
