// RISC-V as the assembler sees it.
#pragma once

#include "asm/target.h"
#include "isa/riscv/arch.h"

// For both widths: the object's target says which.
extern const AsmTarget rv_asm_target;

// Whether any width, extension or dialect has the instruction. Case is ignored.
bool rv_is_mnemonic(Str name);
