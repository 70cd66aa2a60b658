// Builds IR, folding as it goes, so a lifter writes what the manual says and no special cases.
//
// A lifter keeps three rules. It sets variables only after everything that can fault. It reads
// memory before it writes any, since an instruction that faulted may be run again. And it emits at
// most one BRANCH, JUMP or HOST, as its last operation.
//
// When memory runs out, `failed` sticks and every call returns 0.
#pragma once

#include "base/vec.h"
#include "ir/ir.h"

// What is known of a value, whatever the guest's input.
typedef struct {
  _Alignas(4) uint8_t width;  // The bits from this one up are zero.
  uint8_t signed_width;       // A general value is the sign extension of this many bits.
  bool is_boxed;              // A vector value is a NAN_BOX.
} IrBits;

typedef struct IrBuilder IrBuilder;

// Reads bytes that can't change while the code being built is in use. False if they can.
typedef bool IrReadConstant(void *user, uint64_t address, size_t size, void *bytes);

enum {
  IR_RECENT_COUNT = 512,
  IR_MAX_OFFSET = 1 << 20,  // The imm of a LOAD or STORE is within this of zero.
};

struct IrBuilder {
  VEC(IrInsn) code;
  IrBits *bits;                   // Beside `code`.
  IrRef vars[IR_VAR_COUNT];       // What each variable holds, or 0 if it hasn't been read yet.
  IrRef block_start;              // Nothing before this is reused.
  IrRef recent[IR_RECENT_COUNT];  // Pure operations by hash, to find a repeat.
  IrReadConstant *read_constant;
  void *user;
  bool failed;
};

// A zeroed builder is ready after ir_reset(), which drops all code and keeps the memory.
void ir_reset(IrBuilder *ir);
// Forgets all values, so that the code from here on depends only on variables.
void ir_start_block(IrBuilder *ir);
void ir_builder_free(IrBuilder *ir);
bool ir_grow(IrBuilder *ir);

// Adds what the caller has learnt of a value, for the operations that follow.
void ir_assume(IrBuilder *ir, IrRef ref, IrBits bits);

// Adds an operation as it is, whose result is known to have these bits.
static inline IrRef ir_append(IrBuilder *ir, IrInsn insn, IrBits bits) {
  if (UNLIKELY(ir->code.count == ir->code.capacity) && !ir_grow(ir))
    return 0;
  ir->bits[ir->code.count] = bits;
  ir->code.items[ir->code.count] = insn;
  return (IrRef)ir->code.count++;
}

// Adds an operation other than CONST, GET or SET, or returns an earlier value that is equal to it.
IrRef ir_emit(IrBuilder *ir, IrInsn insn);

static inline const IrInsn *ir_at(const IrBuilder *ir, IrRef ref) {
  return &ir->code.items[ref];
}

static inline IrBits ir_bits(const IrBuilder *ir, IrRef ref) {
  return ir->bits[ref];
}

static inline bool ir_is_const(const IrBuilder *ir, IrRef ref) {
  return ir_at(ir, ref)->op == IR_CONST;
}

static inline IrRef ir_op(IrBuilder *ir, IrOp op, IrType type, unsigned aux, IrRef a, IrRef b,
                          IrRef c) {
  return ir_emit(ir, (IrInsn){op, type, (uint16_t)aux, a, b, c, 0});
}

static inline IrRef ir_unary(IrBuilder *ir, IrOp op, IrType type, IrRef a) {
  return ir_op(ir, op, type, 0, a, 0, 0);
}

static inline IrRef ir_binary(IrBuilder *ir, IrOp op, IrType type, IrRef a, IrRef b) {
  return ir_op(ir, op, type, 0, a, b, 0);
}

// A general constant.
IrRef ir_const(IrBuilder *ir, uint64_t value);

IrRef ir_vector_const(IrBuilder *ir, IrValue value);
// A constant of any type, with `bits` in each lane.
IrRef ir_lane_const(IrBuilder *ir, IrType type, uint64_t bits);
// Whether the value is a constant of either bank, and which.
bool ir_constant_value(const IrBuilder *ir, IrRef ref, IrValue *value);

// An operation with a constant second operand: in each lane, or for a shift, the count.
IrRef ir_binary_const(IrBuilder *ir, IrOp op, IrType type, IrRef a, uint64_t constant);
IrRef ir_not(IrBuilder *ir, IrType type, IrRef a);
IrRef ir_negate(IrBuilder *ir, IrType type, IrRef a);
// The low `bits` bits (1..64) of a general value, extended to 64.
IrRef ir_extend(IrBuilder *ir, IrRef a, unsigned bits, bool is_signed);
IrRef ir_reverse_bits(IrBuilder *ir, IrType type, IrRef a);
// These two touch only the sign bit, of a float or of each lane, and raise nothing.
IrRef ir_float_negate(IrBuilder *ir, IrType type, IrRef a);
IrRef ir_float_abs(IrBuilder *ir, IrType type, IrRef a);

static inline IrType ir_var_type(IrVar var) {
  return var < IR_VECTOR_VARS ? IR_I64 : IR_I64X2;
}

static inline IrBits ir_unknown_bits(IrVar var) {
  return (IrBits){var < IR_VECTOR_VARS ? 64 : 128, 64, false};
}

static inline IrRef ir_get(IrBuilder *ir, IrVar var) {
  if (!ir->vars[var])
    ir->vars[var] =
        ir_append(ir, (IrInsn){IR_GET, ir_var_type(var), var, 0, 0, 0, 0}, ir_unknown_bits(var));
  return ir->vars[var];
}

static inline void ir_set(IrBuilder *ir, IrVar var, IrRef value) {
  if (ir->vars[var] != value)
    ir_append(ir, (IrInsn){IR_SET, ir_var_type(var), var, value, 0, 0, 0}, (IrBits){0});
  ir->vars[var] = value;
}

static inline IrRef ir_compare(IrBuilder *ir, IrType type, IrCompare compare, IrRef a, IrRef b) {
  return ir_op(ir, IR_COMPARE, type, compare, a, b, 0);
}

static inline IrRef ir_select(IrBuilder *ir, IrType type, IrRef holds, IrRef yes, IrRef no) {
  return ir_op(ir, IR_SELECT, type, 0, holds, yes, no);
}

// FCONVERT, TO_INTEGER or FROM_INTEGER. `how` is a Rounding, with IR_SIGNED and IR_NAN_IS_MAX
// where they apply. Between vectors, as many low lanes are converted as both types have.
static inline IrRef ir_convert(IrBuilder *ir, IrOp op, IrType to, IrType from, unsigned how,
                               IrRef a) {
  return ir_op(ir, op, to, how | from << IR_SOURCE_TYPE_SHIFT, a, 0, 0);
}

// `op` is IR_HELPER or IR_FLOAT_HELPER.
static inline IrRef ir_helper(IrBuilder *ir, IrOp op, IrType type, IrHelper *helper, uint16_t aux,
                              IrRef a, IrRef b, IrRef c) {
  return ir_emit(ir, (IrInsn){op, type, aux, a, b, c, (uintptr_t)helper});
}

static inline IrRef ir_load(IrBuilder *ir, IrType type, bool is_signed, IrRef address) {
  return ir_op(ir, IR_LOAD, type, is_signed ? IR_SIGNED : 0, address, 0, 0);
}

static inline void ir_store(IrBuilder *ir, IrType type, IrRef address, IrRef value) {
  ir_op(ir, IR_STORE, type, 0, address, value, 0);
}

static inline void ir_fault_if(IrBuilder *ir, IrRef holds, FaultKind kind, IrRef detail) {
  ir_op(ir, IR_FAULT_IF, IR_I64, kind, holds, detail, 0);
}

static inline void ir_fault(IrBuilder *ir, FaultKind kind, uint64_t detail) {
  IrRef always = ir_const(ir, 1);
  ir_fault_if(ir, always, kind, ir_const(ir, detail));
}

static inline void ir_branch(IrBuilder *ir, IrRef holds, uint64_t target) {
  ir_emit(ir, (IrInsn){.op = IR_BRANCH, .type = IR_I64, .a = holds, .imm = target});
}

// `comes_back_to` matters only for a call.
static inline void ir_jump(IrBuilder *ir, IrJumpKind kind, IrRef target, uint64_t comes_back_to) {
  ir_emit(ir, (IrInsn){IR_JUMP, IR_I64, kind, target, 0, 0, comes_back_to});
}

static inline void ir_host(IrBuilder *ir, HostRequest request, uint64_t number) {
  ir_emit(ir, (IrInsn){.op = IR_HOST, .type = IR_I64, .aux = request, .imm = number});
}
