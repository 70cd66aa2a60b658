// Instruction selection for x86-64 with AVX2, BMI2 and FMA: what its files share.
//
// Each select_ function returns false, having written nothing, for an operation that it has no
// instructions for. That one is left to ir_evaluate(), as are the rare cases of the others.
#pragma once

#include "jit/host.h"
#include "jit/x64/encode.h"

bool select_general(Generator *g, IrRef ref);
bool select_float(Generator *g, IrRef ref);
bool select_vector(Generator *g, IrRef ref);
void select_access(Generator *g, IrRef ref);
void select_float_env(Generator *g, IrRef ref);
void select_shuffle(Generator *g, IrRef ref);

// base + (index << shift), where one instruction can do it all. `index` may be 0.
typedef struct {
  IrRef base, index;
  unsigned shift;
} Sum;

Sum match_sum(const Generator *g, const IrInsn *addition);
Sum match_address(const Generator *g, const IrInsn *access);

// How a value's truth is tested: by comparing two values, or by their common bits.
typedef struct {
  IrOp op;  // COMPARE, FCOMPARE, ANY_BITS, or AND for "is not zero".
  IrType type;
  unsigned aux;
  IrRef a, b;
} Test;

Test match_test(const Generator *g, IrRef value);
Test match_comparison(const Generator *g, const IrInsn *comparison);
Condition emit_test(Generator *g, Test test);
Condition emit_float_test(Generator *g, Test test);
// Makes an operation's result 1 or 0.
void set_from_condition(Generator *g, IrRef ref, Condition condition, IrRef reusable);

static inline unsigned wide_if(IrType type) {
  return type == IR_I64 ? WIDE : 0;
}

// A constant is put in the data section.
Rm rm_of_place(Generator *g, Place place);
Rm rm_constant(Generator *g, IrValue value);
Rm rm_lanes(Generator *g, unsigned lane_bits, uint64_t bits);

static inline Rm use_rm(Generator *g, IrRef ref) {
  return rm_of_place(g, use_anywhere(g, ref));
}

// Whether a value is a constant that an instruction of this type can hold.
bool as_immediate(const Generator *g, IrRef ref, IrType type, int32_t *immediate);
void move_vector(Generator *g, Reg to, Rm from);
// Clears a vector above its low 1, 2, 4 or 8 bytes.
void keep_low(Generator *g, Reg to, Reg from, unsigned bytes);

// A way round the code that follows, through ir_evaluate(). The operands must keep their places up
// to the last jump to `start`, and the result's register must have been defined.
typedef struct {
  Label start, resume;
} RarePath;

RarePath begin_rare_path(Generator *g, IrRef ref);

static inline void end_rare_path(Generator *g, RarePath path) {
  code_bind(&g->code, path.resume);
}
