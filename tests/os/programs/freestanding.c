// What a Csmith program needs on RV32, where there is no libc to link with.
#include <stddef.h>

int main(void);

static void system_call(long number, long first, const void *second, long third) {
  register long a0 __asm__("a0") = first;
  register const void *a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

int putchar(int c) {
  system_call(64, 1, &c, 1);
  return c;
}

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((char *)to)[i] = (char)byte;
  return to;
}

void _start(void) {
  system_call(93, main(), NULL, 0);
}
