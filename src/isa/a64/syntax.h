// AArch64 as text: what the descriptor and the choice of a machine need.
#pragma once

#include "isa/a64/instruction.h"
#include "isa/isa.h"

extern const AsmTarget a64_assembler;

unsigned a64_print(Text *out, const IsaCode *code, const IsaPrintStyle *style);
void a64_print_row(Text *out, const TableRow *row, const A64Operand *operands, uint64_t pc,
                   const IsaPrintStyle *style);

// Aliases count, and so does Apple's `mul.4s`. Case is ignored.
bool a64_is_mnemonic(Str name);
