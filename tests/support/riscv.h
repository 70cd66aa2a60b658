// What the RISC-V tests share: assembling a text in memory, and random words of a table row.
#pragma once

#include "isa/riscv/decode.h"
#include "isa/riscv/parse.h"
#include "support/test.h"

// The rest of the options is filled in from `isa`.
typedef struct {
  const Isa *isa;
  AsmOptions options;
  const char *output;  // A file for the object, or NULL.
  Diag problem;        // The first one, if there is any.
  Bytes code;          // `.text`, which the caller frees.
} RvAssembly;

bool rv_test_assemble(RvAssembly *assembly, Str text);

bool rv_row_suits(const TableRow *row, const Isa *isa);
// The row's bits, with operands that favour edges and often coincide. They may be reserved ones.
uint32_t rv_random_word(Random *random, const TableRow *row);
