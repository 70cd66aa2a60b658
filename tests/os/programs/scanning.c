// The scanf and strto families, on good, bad and partial input.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const char *const texts[] = {
    "",
    " ",
    "0",
    "42",
    "  -17x",
    "+9",
    "-",
    "0x1fg",
    "0X",
    "0755",
    "089",
    "z",
    "4294967296",
    "9223372036854775807",
    "9223372036854775808",
    "-9223372036854775809",
    "18446744073709551616",
    "1.5e3",
    "-.25",
    ".",
    "1e",
    "1e+",
    "0x1.8p1",
    "inf",
    "-INFINITY",
    "nan",
    "1e999",
    "1e-999",
    "12 34",
    "a,b]c",
};

static void convert(const char *text) {
  static const int bases[] = {0, 2, 10, 16, 36};
  char *end;
  for (size_t i = 0; i < COUNT(bases); i++) {
    errno = 0;
    long value = strtol(text, &end, bases[i]);
    printf("%ld/%td/%d ", value, end - text, errno);
    errno = 0;
    unsigned long long magnitude = strtoull(text, &end, bases[i]);
    printf("%llu/%td/%d ", magnitude, end - text, errno);
  }
  errno = 0;
  double real = strtod(text, &end);
  printf("%a/%td/%d ", real, end - text, errno);
  printf("%a %La %d %ld %g\n", strtof(text, NULL), strtold(text, NULL), atoi(text), atol(text),
         atof(text));
}

static void scan(const char *text) {
  static const char *const formats[] = {
      "%d%n",  "%i%n",      "%hhu%n",   "%lx%n",    "%lo%n", "%2d%n",  "%lld%n",
      "%f%n",  "%lf%n",     "%Lg%n",    "%3lf%n",   "%s%n",  "%2s%n",  "%c%n",
      " %c%n", "%[0-9.]%n", "%[^],]%n", "%*d %d%n", "1%d%n", "%%%d%n",
  };
  for (size_t i = 0; i < COUNT(formats); i++) {
    _Alignas(16) uint64_t value[4] = {0};
    int used = -1;
    int count = sscanf(text, formats[i], value, &used);
    printf("%d/%d/%" PRIx64 "/%" PRIx64 " ", count, used, value[0], value[1]);
  }
  putchar('\n');
}

int main(void) {
  for (size_t i = 0; i < COUNT(texts); i++) {
    printf("[%s] ", texts[i]);
    convert(texts[i]);
    scan(texts[i]);
  }
  int a, b;
  char *made;
  printf("%d ", sscanf("1 2 word", "%2$d %1$d %3$ms", &a, &b, &made));
  printf("%d %d %s\n", a, b, made);
  char word[20];
  double real;
  while (scanf("%d %19s %lf", &a, word, &real) == 3)
    printf("%d %s %g\n", a, word, real);
  a = getchar();
  printf("%c %d\n", a, scanf("%*[^\n]"));
  a = scanf("%d", &b);
  printf("%d %d\n", a, feof(stdin));
  return 0;
}
