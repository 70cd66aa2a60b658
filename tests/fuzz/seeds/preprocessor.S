#include <sys/syscall.h>
#define JOIN(a, b) a##b
#define TEXT(x) #x
#define ALL(first, ...) first, ##__VA_ARGS__ __VA_OPT__(+1)
#define SELF SELF + \
  __LINE__
#if defined(__aarch64__) && (1 ? 2 : 1 / 0) << 3 >= 'a' || __has_include("a.h")
#pragma once
#elif !defined SELF
#error no
#else
#undef SELF
#endif
#line 7 "other.S"
.globl _start /* a comment */
JOIN(_, start): mov x8, #SYS_exit // another
svc #0
.ascii TEXT("a\n" JOIN(1, 2)), __FILE__
.byte ALL(1, 2, __COUNTER__)
