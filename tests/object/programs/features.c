// Uses each thing that a linker must arrange: thread-local, common and weak symbols, constructors
// in order, named sections and jump tables. It is linked with partner.c.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern __thread long partner_local;
extern int absent(void) __attribute__((weak));
extern const int __start_entries[], __stop_entries[];
int partner(int n);

int tentative[3];
static __thread char letters[5] = "abc";
__thread _Alignas(64) int aligned_zero;
static const int entry __attribute__((section("entries"), used)) = 30;

__attribute__((weak)) const char *overridden(void) {
  return "weak";
}

__attribute__((constructor)) static void last(void) {
  puts("last");
}

__attribute__((constructor(300))) static void second(void) {
  puts("second");
}

__attribute__((destructor)) static void goodbye(void) {
  puts("goodbye");
}

__attribute__((noinline)) static int choose(int n) {
  switch (n) {
    case 0:
      return partner(n);
    case 1:
      return tentative[2];
    case 2:
      return (int)partner_local++;
    case 3:
      return absent ? absent() : -1;
    case 4:
      return (int)strlen(strcat(letters, "d"));
    case 5:
      return (int)((unsigned long)&aligned_zero % 64) + aligned_zero++;
    case 6:
      return atoi("77");
    default:
      return __start_entries[0] + __stop_entries[-1];
  }
}

int main(void) {
  for (int n = 0; n < 8; n++)
    printf("%d ", choose(n));
  puts(overridden());
  return 0;
}
