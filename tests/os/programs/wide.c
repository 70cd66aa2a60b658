// Wide strings, characters and streams.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

static void show(const wchar_t *text) {
  for (; text && *text; text++)
    wprintf(L"%x ", *text);
  wprintf(L"|");
}

static void strings(void) {
  wchar_t text[32], *rest;
  wmemset(text, L'#', 31)[31] = 0;
  show(wcsncpy(text, L"abcdef", 3));
  show(wcsncpy(text, L"\u0416b", 5) + 5);
  show(wcsncat(wcscat(text, L", cd"), L";;efgh", 4));
  show(wcsrchr(text, L';'));
  show(wcschr(text, L'z'));
  show(wmemchr(text, L'#', 31));
  show(wcsstr(text, L";ef"));
  show(wcsstr(text, L"efg"));
  show(wcspbrk(text, L"dc"));
  show(wcsdup(text));
  wprintf(L"%zu %zu %zu %d %d %d\n", wcsspn(text, L"b\u0416"), wcscspn(text, L";"),
          wcsnlen(text, 3), wcscasecmp(L"aB", L"Ab"), wmemcmp(L"a\0b", L"a\0c", 3) < 0,
          wcsncmp(L"ab", L"ac", 1));
  for (wchar_t *word = wcstok(text, L",; ", &rest); word; word = wcstok(NULL, L",; ", &rest))
    show(word);
  show(wmemmove(text + 1, text, 2));
  wprintf(L"%zu\n", wcsftime(text, 32, L"%Y-%m %b", &(struct tm){.tm_year = 99, .tm_mon = 2}));
  show(text);
}

static void formats(void) {
  wchar_t text[24], word[8], *end;
  int number = 0;
  double real = 0;
  wprintf(L"%d\n", swprintf(text, 24, L"%3d\u0416%-4ls%s%2lc", 12, L"\u0417x", "ab", L'\u0418'));
  show(text);
  wprintf(L"%d %d\n", swprintf(word, 8, L"%7d", 1), swprintf(word, 8, L"%8d", 1));
  wprintf(L"%d", swscanf(L" 42 \u0416z 1.5e1", L"%d %ls %lf", &number, word, &real));
  wprintf(L" %d %g %5.2ls|%lc\n", number, real, L"abc", L'\u4e00');
  show(word);
  wprintf(L"%ld", wcstol(L"  -0x1f\u0131", &end, 0));
  show(end);
  wprintf(L"%g", wcstod(L"2.5e-1e", &end));
  show(end);
  wprintf(L"%ju %Lg\n", wcstoumax(L"77", NULL, 8), wcstold(L"1e400", NULL));
}

static void conversions(void) {
  mbstate_t state = {0};
  wchar_t text[8] = {0};
  char bytes[8] = {0};
  char16_t half[2] = {1, 1};
  const char *from = "hello";
  const wchar_t *wide = L"ab\u0416";
  wprintf(L"%zd ", mbsrtowcs(text, &from, 3, &state));
  wprintf(L"%ls %s %zd ", text, from, wcsrtombs(bytes, &wide, 8, &state));
  show(wide);
  wprintf(L"%zd %zd %zd %zd %d %d %d\n", mbrtowc(text, "x", 1, &state), mbrlen("x", 0, &state),
          mbrtoc16(half, "y", 1, &state), wcrtomb(bytes, L'z', &state), btowc('a'), wctob(0x416),
          !!mbsinit(&state));
  wprintf(L"%ls %s %d %d\n", text, bytes, half[0], half[1]);
  for (wint_t c = 0; c < 0x200; c += 7)
    wprintf(L"%d%d%d%d%x,%x ", !!iswalpha(c), !!iswspace(c), !!iswpunct(c),
            !!iswctype(c, wctype("xdigit")), towupper(c), towctrans(c, wctrans("tolower")));
  wprintf(L"%d\n", !wctype("none"));
}

int main(void) {
  int before = fwide(stdout, 0);
  strings();
  formats();
  conversions();
  wchar_t line[16];
  int number = 0;
  putwchar(ungetwc(getwchar(), stdin));
  wscanf(L"%d%ls", &number, line);
  fputws(line, stdout);
  while (fgetws(line, 16, stdin))
    fwprintf(stdout, L"[%ls]", line);
  wprintf(L"%d %d %d %d\n", number, before, fwide(stdout, 0) > 0, getwchar() == WEOF);
  return 0;
}
