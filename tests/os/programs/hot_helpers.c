// Calls helpers and mathematics often enough for them to be inlined or to take a short way.
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

int __clzdi2(uint64_t), __ctzdi2(uint64_t), __popcountdi2(uint64_t), __paritydi2(uint64_t);
uint64_t __bswapdi2(uint64_t);
int32_t __bswapsi2(int32_t);

int main(void) {
  uint64_t x = 1, sums[6] = {0};
  for (int i = 0; i < 200000; i++) {
    x = x * 6364136223846793005 + 1442695040888963407;
    uint64_t a = (x | 1) << (x >> 58) >> (x >> 20 & 31) | 1ULL << (x >> 40 & 63);
    const int64_t results[] = {__clzdi2(a),    __ctzdi2(a),   __popcountdi2(a),
                               __paritydi2(a), __bswapdi2(a), __bswapsi2((int32_t)a)};
#pragma GCC unroll 6
    for (int j = 0; j < 6; j++)
      sums[j] = sums[j] * 31 + results[j];
  }
  for (int j = 0; j < 6; j++)
    printf("%llx|", (unsigned long long)sums[j]);
  for (volatile double d = -2; d < 3; d++) {
    errno = 0;
    double results[] = {log(d), pow(d, 0.5), fmod(7, d)};
    printf("%g|%g|%g|%d\n", results[0], results[1], results[2], errno);
  }
}
