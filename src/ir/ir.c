#include "ir/ir.h"

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define X(name, operands, effect) {#name, operands, IR_##effect},
    IR_OPS(X)
#undef X
};

const IrTypeInfo ir_types[IR_TYPE_COUNT] = {
#define X(name, bits, lanes, is_float) {#name, bits, lanes, is_float},
    IR_TYPES(X)
#undef X
};
