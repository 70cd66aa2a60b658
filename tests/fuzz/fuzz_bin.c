// Fuzzes UCPU's .bin files.
#include "fuzz/harness.h"
#include "isa/ucpu/ucpu.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (ucpu_is_binary((Str){(const char *)data, size}))
    fuzz_file(TRINE_ARCH_AUTO, TRINE_DIALECT_AUTO, "input.bin", data, size, size);
  return 0;
}
