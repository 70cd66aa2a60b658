// <string.h> and <ctype.h> on seeded random strings that straddle a page boundary.
#define _GNU_SOURCE
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static _Alignas(4096) char pages[4][4096];

static char *random_string(char *boundary, int most) {
  char *text = boundary - rand() % (most + 1);
  int size = rand() % (most + 1);
  for (int i = 0; i < size; i++)
    text[i] = "aaaaabA,\xe9"[rand() % 9];
  text[size] = 0;
  return text;
}

static int sign(int value) {
  return (value > 0) - (value < 0);
}

static long offset(const void *found, const char *text) {
  return found ? (const char *)found - text : -1;
}

static void compare_and_search(const char *a, const char *b, size_t count) {
  int c = "ab,\xe9"[rand() % 5];
  printf("%zu %zu %d %d %d %d %d ", strlen(a), strnlen(a, count), sign(strcmp(a, b)),
         sign(strncmp(a, b, count)), sign(memcmp(a, b, count)), sign(strcasecmp(a, b)),
         sign(strncasecmp(a, b, count)));
  printf("%ld %ld %ld %ld %ld ", offset(strchr(a, c), a), offset(strrchr(a, c), a),
         offset(strchrnul(a, c), a), offset(memchr(a, c, count), a),
         offset(memrchr(a, c, count), a));
  printf("%ld %ld %ld %ld %zu %zu\n", offset(strstr(a, b), a), offset(strcasestr(a, b), a),
         offset(memmem(a, count, b, strlen(b)), a), offset(strpbrk(a, b), a), strspn(a, b),
         strcspn(a, b));
}

static void copy_and_split(const char *a, const char *b, size_t count) {
  char text[100];
  memset(text, '.', sizeof text);
  printf("%ld ", offset(stpncpy(text, a, count), text));
  fwrite(text, 1, 20, stdout);
  strncat(strcat(strcpy(text, a), b), a, count);
  printf(" %s %ld", text, offset(memccpy(text + 60, a, ',', count), text));
  char *copy = strndup(text, 30);
  for (char *word = strtok(text, ",b"); word; word = strtok(NULL, ","))
    printf("<%s>", word);
  for (char *rest = copy, *word; (word = strsep(&rest, ","));)
    printf("[%s]", word);
  memmove(text + 1, text, count);
  printf("%s\n", text);
  free(copy);
}

static void use_wide_strings(const char *a, const char *b) {
  wchar_t x[40] = {0}, y[40] = {0};
  char text[40] = {0};
  printf("%zd %zd %d ", mbstowcs(x, a, 39), mbstowcs(NULL, b, 0), mblen(a, 1));
  if (mbstowcs(y, b, 3) == (size_t)-1)
    y[0] = 0;
  printf("%d %d ", sign(wcscmp(x, y)), sign(wcsncmp(x, y, 2)));
  wcscat(wcscpy(x, y), L"end");
  printf("%ls %zu %zd %s %td\n", x, wcslen(x), wcstombs(text, x, 4), text, wcschr(x, 'e') - x);
}

int main(void) {
  for (int i = 0; i < 1500; i++) {
    const char *a = random_string(pages[1], i % 3 ? 12 : 900);
    const char *b = random_string(pages[3], i % 3 ? 4 : 9);
    size_t count = (size_t)rand() % 16;
    compare_and_search(a, b, count);
    if (i % 3)
      copy_and_split(a, b, count);
    if (i % 3)
      use_wide_strings(a, b);
  }
  for (int c = -128; c < 256; c++)
    printf("%x %x %x %x %x %x %x %x %x %x %x %x %d %d %d %d\n", isalnum(c), isalpha(c), isblank(c),
           iscntrl(c), isdigit(c), isgraph(c), islower(c), isprint(c), ispunct(c), isspace(c),
           isupper(c), isxdigit(c), tolower(c), toupper(c), !(isalpha)(c), (toupper)(c));
  printf("%s, %s, %s\n", strerror(2), strerror(13), strerror(9999));
  return 0;
}
