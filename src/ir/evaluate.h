// The result of every pure and float operation, computed exactly and on any host.
//
// This is the definition that the folder, the interpreter and the JIT's rare cases all share.
#pragma once

#include "ir/ir.h"

// Operands that the operation doesn't have are zero. `env` may be NULL for a pure operation.
IrValue ir_evaluate(const IrInsn *insn, IrValue a, IrValue b, IrValue c, FloatEnv *env);
