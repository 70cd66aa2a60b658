// The printf family, over a grid of flags, widths, precisions and values.
#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static void through_list(const char *format, ...) {
  va_list list, copy;
  char text[400];
  va_start(list, format);
  va_copy(copy, list);
  vprintf(format, list);
  printf("%d %s", vsnprintf(text, sizeof text, format, copy), text);
  va_end(copy);
  va_end(list);
}

static void print_row(const char *start) {
  static const long integers[] = {0, 1, -1, 255, -129, 65536, INT_MIN, LONG_MAX, LONG_MIN};
  static const char *const for_integers[] = {"d",  "u",   "x",  "X",  "o", "hhd", "hu",
                                             "ld", "llx", "zu", "jd", "b", "p"};
  static const double reals[] = {0,        -0.0, 0.5,  1.5,     2.5,      -0.125,   1e-7,
                                 999999.5, 1e15, 1e22, DBL_MIN, 4.9e-324, INFINITY, NAN};
  static const char *const for_reals[] = {"f", "e", "G", "a"};
  char format[40];
  for (size_t i = 0; i < COUNT(for_integers); i++) {
    sprintf(format, "%s%s|", start, for_integers[i]);
    for (size_t j = 0; j < COUNT(integers); j++)
      printf(format, integers[j]);
  }
  for (size_t i = 0; i < COUNT(for_reals); i++) {
    for (size_t j = 0; j < COUNT(reals); j++) {
      sprintf(format, "%s%s|", start, for_reals[i]);
      printf(format, reals[j]);
      sprintf(format, "%sL%s|", start, for_reals[i]);
      printf(format, (long double)reals[j] / 3);
    }
  }
  sprintf(format, "%ss|%ss|%sc|\n", start, start, start);
  printf(format, "text", (char *)NULL, 'c');
}

static void print_random_reals(void) {
  uint64_t state = 1;
  for (int i = 0; i < 3000; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    double value = ldexp((double)(state >> (11 + i % 50)), (int)(state % 140) - 110);
    printf("%.*f\n", i % 21, value);
  }
}

int main(void) {
  static const char *const flags[] = {"", "-", "+", " ", "#", "0", "+0#", "-0"};
  static const char *const sizes[] = {"", "9", ".0", ".3", "12.7", "30.20"};
  char text[64];
  for (size_t i = 0; i < COUNT(flags); i++) {
    for (size_t j = 0; j < COUNT(sizes); j++) {
      sprintf(text, "%%%s%s", flags[i], sizes[j]);
      print_row(text);
    }
  }
  print_random_reals();
  printf("%*d|%-*d|%*d|%.*s|%.*f|100%%\n", 5, 1, 5, 2, -5, 3, 2, "abc", -1, 0.25);
  printf("%2$s %1$d %3$.*4$f %1$x %5$Lg\n", 255, "second", 3.14159, 2, 1.5L);
  const char *many = "%d %f %d %f %d %f %Lf %d %f %d %f %d %f %d %f %d %f %d %f %Lf %s %f\n";
#define MANY \
  1, 1.5, 2, 2.5, 3, 3.5, 0.1L, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5, 0.2L, "s", 10.5
  printf(many, MANY);
  through_list(many, MANY);
  int count;
  signed char small;
  printf("abc%n%300d%hhn|%ls|%5lc\n", &count, 1, &small, L"wide", L'w');
  printf("%d %d %f %Lf\n", count, small, DBL_MAX, LDBL_MAX);
  printf("%.17000f %.17000e\n", 0.1, 0.1);
  for (volatile size_t room = 0; room < 8; room++) {
    memset(text, '#', 10);
    count = snprintf(text, room, "%5d", 42);
    printf("%d %.10s\n", count, text);
  }
  volatile int huge = INT_MAX;
  printf("%d %d\n", snprintf(NULL, 0, "%*d", huge / 1000, 1),
         snprintf(text, 5, "%99999999999d", 1));
  char *made;
  printf("%d ", asprintf(&made, "%s-%2000d", "heap", 7));
  printf("%zu\n", strlen(made));
  errno = ENOENT;
  printf("%m\n");
  fflush(stdout);
  dprintf(1, "%s\n", "descriptor");
  return 0;
}
