// The result of every pure and float operation, computed exactly and on any host.
//
// This is the definition that the folder, the interpreter and the JIT's rare cases all share.
#pragma once

#include "ir/ir.h"

// Operands that the operation doesn't have are zero. `env` may be NULL for a pure operation.
IrValue ir_evaluate(const IrInsn *insn, IrValue a, IrValue b, IrValue c, FloatEnv *env);

// The parts of that, for a caller who knows which applies: a pure operation on integer vectors that
// isn't a SELECT or a HELPER, and one from FADD to FCOMPARE. See also evaluate_integer.h.
IrValue ir_evaluate_lanes(const IrInsn *insn, IrValue a, IrValue b, IrValue c);
IrValue ir_evaluate_float(const IrInsn *insn, IrValue a, IrValue b, IrValue c, FloatEnv *env);
