// The builder's rules, for builder.c to apply.
//
// A rule gives an equal value for every input, raises the same float flags, and never looks at
// variables or memory. It may rewrite the operation in place, or return a value that replaces it;
// 0 means that the operation is to be added as it now stands.
#pragma once

#include "ir/builder.h"

IrRef fold_general(IrBuilder *ir, IrInsn *insn);
// For an operation with a vector-bank operand or result.
IrRef fold_vector(IrBuilder *ir, IrInsn *insn);
IrRef fold_condition(IrBuilder *ir, const IrInsn *insn);
// DIV or REM by a constant.
IrRef fold_division(IrBuilder *ir, const IrInsn *insn, uint64_t divisor);

// Moves a constant from the address of a LOAD or STORE into its imm.
void fold_offset(const IrBuilder *ir, IrInsn *access);

// An earlier value with the same low bits, if there is one, or else `ref`.
IrRef fold_low_bits(const IrBuilder *ir, IrRef ref, unsigned bits);
IrRef fold_low_bytes(const IrBuilder *ir, IrRef ref, unsigned bytes);

// For a shuffle that copies a low half to both: an earlier value that is just that, or 0.
IrRef fold_doubling(const IrBuilder *ir, const IrInsn *shuffle);

// What follows about an operation's result from what is known of its operands.
IrBits infer_bits(const IrBuilder *ir, const IrInsn *insn);
