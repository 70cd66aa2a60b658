// Fuzzes UCPU source.
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t choices = size;
  const char *name = fuzz_choose(&choices, 3) ? "input.asm" : "input.pl";
  fuzz_file(TRINE_ARCH_UCPU, TRINE_DIALECT_AUTO, name, data, size, choices);
  return 0;
}
