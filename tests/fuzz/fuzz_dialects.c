// Fuzzes the finding of the machine and dialect, the dialects, and the preprocessor.
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t choices = size;
  const char *name = fuzz_choose(&choices, 3) ? "input.s" : "input.S";
  fuzz_file(TRINE_ARCH_AUTO, TRINE_DIALECT_AUTO, name, data, size, choices);
  return 0;
}
