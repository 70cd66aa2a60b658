// Fuzzes RV64 and RV32 source in the GNU dialect.
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t choices = size;
  TrineArch arch = fuzz_choose(&choices, 3) ? TRINE_ARCH_RV64 : TRINE_ARCH_RV32;
  fuzz_file(arch, TRINE_DIALECT_GNU, "input.s", data, size, choices);
  return 0;
}
