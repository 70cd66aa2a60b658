// Fuzzes AArch64 source in the GNU dialect.
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_file(TRINE_ARCH_A64, TRINE_DIALECT_GNU, "input.s", data, size, size);
  return 0;
}
