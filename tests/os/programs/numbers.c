// <math.h>, <fenv.h>, and the helpers that compilers call for wide types and atomics.
#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static volatile const double values[] = {0,       -0.0,   0.5,   -1,       2.5, -3.5,
                                         100.125, 1e-310, 1e300, INFINITY, NAN};

// Functions that aren't correctly rounded may differ between hosts in their last bits.
#define ROUGH(name, ...) printf(" %.11g %.4g", name(__VA_ARGS__), name##f(__VA_ARGS__))
#define EXACT(name, ...) \
  printf(" %a %a %La", name(__VA_ARGS__), name##f(__VA_ARGS__), name##l(__VA_ARGS__))

static void use_functions(double x) {
  int power;
  double whole;
  errno = 0;
  EXACT(floor, x), EXACT(round, x), EXACT(rint, x), EXACT(logb, x), EXACT(ldexp, x, 3);
  EXACT(frexp, x, &power);
  printf(" %d %a", power, modf(x, &whole));
  printf(" %a %d %d", whole, ilogb(x), fpclassify(x));
  if (fabs(x) < 1000)
    printf(" %ld %lld %.25Lg", lround(x), llrintf(x), expl(x));
  ROUGH(sin, x), ROUGH(exp, x), ROUGH(atan, x), ROUGH(cbrt, x), ROUGH(erf, x), ROUGH(lgamma, x);
  errno = 0;
  ROUGH(log, x), ROUGH(sqrt, x), ROUGH(acos, x);
  printf(" %d\n", errno);
}

static void use_pair(double x, double y) {
  long double a = x / 3.0L, b = y;
  EXACT(fmod, x, y), EXACT(copysign, x, y), EXACT(nextafter, x, y), EXACT(fma, x, y, 1);
  ROUGH(pow, x, y), ROUGH(atan2, x, y), ROUGH(hypot, x, y);
  printf(" %La %La %La %La %a %a %d%d%d%d%d%d\n", a + b, a - b, a * b, a / b, (double)a, (float)a,
         a<b, a <= b, a == b, a != b, a> b, a >= b);
}

static void print_wide(unsigned __int128 value) {
  printf(" %lx:%lx", (unsigned long)(value >> 64), (unsigned long)value);
}

static void use_wide_integers(void) {
  volatile unsigned __int128 state = 1;
  for (int i = 0; i < 127; i++) {
    state = state * ((unsigned __int128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645) + 1;
    volatile __int128 a = (__int128)state, b = a >> i | 2;
    print_wide(a / b), print_wide(a % b), print_wide(state / b), print_wide(state % b);
    printf(" %a %a %La", (double)b, (float)(unsigned __int128)b, (long double)b);
    print_wide((__int128)((double)b / 2)), print_wide((__int128)((long double)b / 3));
    unsigned long low = (unsigned long)b;
    printf(" %ld %d %d %d %d %lx\n", (long)((long double)(long)low / 7), __builtin_clzl(low),
           __builtin_ctzl(low), __builtin_popcountl(low), __builtin_ffsl((long)low),
           __builtin_bswap64(low));
  }
}

static void use_environment(void) {
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  volatile long double third = 1;
  for (size_t i = 0; i < COUNT(modes); i++) {
    fesetround(modes[i]);
    feclearexcept(FE_ALL_EXCEPT);
    volatile long double result = third / 3;
    printf("%d %x ", fegetround() == modes[i], fetestexcept(FE_ALL_EXCEPT));
    printf("%La %.0f %.1f %g %ld\n", result, values[2], -0.26, nearbyint(values[4]),
           lrint(values[5]));
  }
  feclearexcept(FE_ALL_EXCEPT);
  volatile double pole = log(values[0]);
  printf("%x %g\n", fetestexcept(FE_ALL_EXCEPT), pole);
}

static void use_atomics(void) {
  static atomic_int word = 5;
  static atomic_long wide = -1;
  int expected = 4;
  printf("%d", atomic_fetch_add(&word, -7));
  printf(" %d", atomic_compare_exchange_strong(&word, &expected, 9));
  printf(" %d", atomic_compare_exchange_strong(&word, &expected, 9));
  printf(" %ld", atomic_fetch_and(&wide, 0xff0));
  printf(" %ld", atomic_exchange(&wide, 3));
  printf(" %d %d\n", expected, word);
}

int main(void) {
  for (size_t i = 0; i < COUNT(values); i++) {
    use_functions(values[i]);
    for (size_t j = 0; j < COUNT(values); j++)
      use_pair(values[i], values[j]);
  }
  use_wide_integers();
  use_environment();
  use_atomics();
  double complex z = values[4] + values[5] * I;
  z = csqrt(z * z / (z + 1));
  printf("%.10g %.10g %.10g\n", creal(z), cimag(z), cabs(z));
  return 0;
}
