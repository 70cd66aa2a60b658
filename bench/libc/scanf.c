// Sums the integers on standard input, then parses records of integers, words and floats.
#include <stdio.h>
#include <stdlib.h>

enum { RECORDS = 1000 };

int main(void) {
  static char records[RECORDS][64];
  unsigned state = 1;
  for (int i = 0; i < RECORDS; i++) {
    state = state * 1664525 + 1013904223;
    sprintf(records[i], "%d item%u %x %u.%02u", (int)state / 3, state % 977, state, state % 9999,
            state % 100);
  }
  long sum = 0;
  for (int number; scanf("%d", &number) == 1;)
    sum += number;
  double total = 0;
  for (int i = 0; i < 150 * RECORDS; i++) {
    int number;
    unsigned bits;
    char word[16];
    double price;
    if (sscanf(records[i % RECORDS], "%d %15s %x %lf", &number, word, &bits, &price) != 4)
      return 1;
    sum += number + word[4] + (long)bits + strtol(word + 4, NULL, 10);
    total += price;
  }
  printf("%ld %.2f\n", sum, total);
  return 0;
}
