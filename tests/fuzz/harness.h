// What the libFuzzer targets share.
#pragma once

#include <trine/trine.h>

#include "base/str.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A piece of an input, as one of a program's files.
typedef struct {
  const char *name;
  Str bytes;
} FuzzFile;

// Takes one of `count` choices out of `choices`. A target makes all of its choices from the input's
// size, so that an ordinary file is a seed as it is.
static inline size_t fuzz_choose(size_t *choices, size_t count) {
  size_t choice = *choices % count;
  *choices /= count;
  return choice;
}

// Runs, writes or disassembles the files. Neither they nor the guest reach any file or stream.
void fuzz_program(TrineProgramOptions options, const FuzzFile *files, size_t count, size_t choices);
// The same for one file.
void fuzz_file(TrineArch arch, TrineDialect dialect, const char *name, const uint8_t *data,
               size_t size, size_t choices);

// Prints the message and aborts, which makes the input a finding.
_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1);
