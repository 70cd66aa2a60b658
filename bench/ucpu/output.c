// Output: a table of integers, text and floats.
#include <stdio.h>

enum { ROWS = 1200000 };

int main(void) {
  for (long i = 1; i <= ROWS; i++)
    printf("%ld squared is %ld, and an eighth of it is %.15g\n", i, i * i, (double)i / 8);
  return 0;
}
