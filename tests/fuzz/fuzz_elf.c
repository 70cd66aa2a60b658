// Fuzzes ELF objects, archives and executables, and the linker behind them.
#include "fuzz/harness.h"
#include "object/archive.h"
#include "object/elf_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // The source draws members out of an archive, whichever its machine is.
  const FuzzFile files[] = {{"input", {(const char *)data, size}},
                            {"user.s", STR(".data\n.4byte main, _start\n")}};
  bool is_archive = archive_has_magic(files[0].bytes);
  if (is_archive || elf_has_magic(files[0].bytes))
    fuzz_program((TrineProgramOptions){0}, files, 1 + is_archive, size);
  return 0;
}
