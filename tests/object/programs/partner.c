// The other half of features.c.
#include <stdio.h>

int tentative[100];
__thread long partner_local = 41;
static const int entry __attribute__((section("entries"), used)) = 12;

const char *overridden(void) {
  return "strong";
}

__attribute__((constructor(200))) static void first(void) {
  puts("first");
}

__attribute__((aligned(32))) int partner(int n) {
  tentative[99] = tentative[2] = 5;
  return n + (int)++partner_local + (int)((unsigned long)partner % 32);
}
