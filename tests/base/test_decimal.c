// Shortest digits, against the C library's exact conversions.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "support/test.h"

static bool reads_back(uint64_t digits, int exponent, double value, bool is_single) {
  char text[48];
  snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
  return (is_single ? strtof(text, NULL) : strtod(text, NULL)) == fabs(value);
}

static void check(double value, bool is_single) {
  if (!isfinite(value) || value == 0)
    return;
  Decimal got = is_single ? decimal_of_float((float)value) : decimal_of_double(value);
  if (!reads_back(got.digits, got.exponent, value, is_single) ||
      reads_back(got.digits / 10, got.exponent + 1, value, is_single) ||
      reads_back(got.digits / 10 + 1, got.exponent + 1, value, is_single))
    fail_msg("%a gave %" PRIu64 "e%d", value, got.digits, got.exponent);
}

TEST(digits_read_back_and_none_can_go) {
  Random random = {1};
  for (unsigned i = 0; i < 50000; i++) {
    uint64_t bits = random_bits(&random) >> (i % 8 ? 0 : random_below(&random, 64));
    double real;
    float single;
    memcpy(&real, &bits, sizeof real);
    memcpy(&single, &bits, sizeof single);
    check(real, false);
    check(single, true);
  }
  for (int exponent = -149; exponent < 128; exponent++)
    check(ldexp(1, exponent), true);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(digits_read_back_and_none_can_go)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
