// What AArch64's lifters share: the instruction at hand, and reading and writing its operands.
#pragma once

#include "ir/builder.h"
#include "ir/flags.h"
#include "isa/a64/instruction.h"
#include "isa/a64/registers.h"
#include "isa/isa.h"

typedef struct {
  IrBuilder *ir;
  uint64_t pc;
  uint32_t word;
  A64Op op;
  A64Shape shape;  // Of the first operand.
  unsigned operand_count;
  const A64Operand *operands;
  unsigned float_modes;
} Lifter;

unsigned a64_lift(IrBuilder *ir, const IsaCode *code);

// One for each family of the table.
void a64_lift_add_sub(Lifter *l);
void a64_lift_logical(Lifter *l);
void a64_lift_move_wide(Lifter *l);
void a64_lift_pc_relative(Lifter *l);
void a64_lift_bitfield(Lifter *l);
void a64_lift_conditional(Lifter *l);
void a64_lift_multiply(Lifter *l);
void a64_lift_two_source(Lifter *l);
void a64_lift_one_source(Lifter *l);
void a64_lift_branch(Lifter *l);
void a64_lift_system(Lifter *l);
void a64_lift_pointer_auth(Lifter *l);
void a64_lift_load_store(Lifter *l);
void a64_lift_pair(Lifter *l);
void a64_lift_exclusive(Lifter *l);
void a64_lift_atomic(Lifter *l);
void a64_lift_structure(Lifter *l);
void a64_lift_float_move(Lifter *l);
void a64_lift_float_arithmetic(Lifter *l);
void a64_lift_float_pairwise(Lifter *l);
void a64_lift_float_compare(Lifter *l);
void a64_lift_float_convert(Lifter *l);
void a64_lift_simd_same(Lifter *l);
void a64_lift_simd_immediate(Lifter *l);
void a64_lift_simd_shift(Lifter *l);
void a64_lift_simd_widen(Lifter *l);
void a64_lift_simd_reduce(Lifter *l);
void a64_lift_simd_permute(Lifter *l);
void a64_lift_crypto(Lifter *l);

static inline void lift_illegal(Lifter *l) {
  ir_fault(l->ir, FAULT_ILLEGAL_INSTRUCTION, l->word);
}

static inline bool word_bit(const Lifter *l, unsigned position) {
  return l->word >> position & 1;
}

static inline unsigned element_bits(A64Shape shape) {
  return 8 * a64_element_bytes(shape);
}

// General registers. Operands are given by their position.

static inline IrType general_type(A64Shape shape) {
  return a64_element_bytes(shape) == 8 ? IR_I64 : IR_I32;
}

// All 64 bits, whatever the operand's shape.
IrRef a64_get_general(Lifter *l, unsigned reg);
// A register or an immediate, shifted or extended as the instruction says.
IrRef a64_read_general(Lifter *l, unsigned position);
IrRef a64_modify(Lifter *l, IrType type, IrRef value, const A64Operand *operand);
void a64_set_general(Lifter *l, unsigned reg, IrRef value);
void a64_write_general(Lifter *l, unsigned position, IrRef value);
IrRef a64_read_condition(Lifter *l, unsigned position);
// CLS, of a general value or of each lane.
IrRef a64_count_sign_bits(Lifter *l, IrType type, IrRef a);

// Vector registers.

static inline IrType lanes_type(A64Shape shape) {
  return ir_lanes_type(a64_element_log2(shape));
}

// The scalar float type whose bits are as many as an element's.
static inline IrType float_element_type(A64Shape shape) {
  return (IrType)(IR_F16 + a64_element_log2(shape) - 1);
}

// The U bit, where it tells unsigned instructions from signed ones: IR_SIGNED or 0.
static inline unsigned simd_sign(const Lifter *l) {
  return word_bit(l, 29) ? 0 : IR_SIGNED;
}

static inline IrVar vector_var(unsigned reg) {
  return A64_VAR_V0 + reg % 32;
}

// The whole register, whatever the operand's shape.
static inline IrRef get_vector(Lifter *l, unsigned position) {
  return ir_get(l->ir, vector_var(l->operands[position].reg));
}

// A register, or with an element or an immediate, that in every lane.
IrRef a64_read_vector(Lifter *l, unsigned position);
// The same, but of a 128-bit register the upper half, moved down: what SADDL2 and its like read.
IrRef a64_read_narrow(Lifter *l, unsigned position);
// Clears what lies above the low `bytes` bytes.
IrRef a64_keep_low(Lifter *l, IrRef value, unsigned bytes);
// To the first operand, and as much as its shape holds.
void a64_write_vector(Lifter *l, IrRef value);
// The same for a low half, which goes to the upper half of a 128-bit register.
void a64_write_narrow(Lifter *l, IrRef value);

// The vector made of `count` lanes of 1 << size_log2 bytes, repeated to fill it. `lanes` numbers
// those of a, then those of b.
IrRef a64_shuffle(Lifter *l, IrRef a, IrRef b, unsigned size_log2, unsigned count,
                  const uint8_t *lanes);
// The same for the lanes first, first + step and so on.
IrRef a64_pick(Lifter *l, IrRef a, IrRef b, unsigned size_log2, unsigned count, unsigned first,
               unsigned step);
// The even (0) or odd (1) lanes of a and then b, both of this shape.
IrRef a64_unzip(Lifter *l, A64Shape shape, IrRef a, IrRef b, unsigned parity);
// The bytes at these indexes in up to four vectors, or zero past their end.
IrRef a64_look_up(Lifter *l, const IrRef *table, unsigned count, IrRef indexes);
// Each bit from `yes` where the mask has a one, else from `no`.
IrRef a64_blend(Lifter *l, IrRef mask, IrRef yes, IrRef no);
// Applies the operation to neighbouring lanes: once over two sources, or with one source until a
// single lane is left.
IrRef a64_combine_pairs(Lifter *l, IrOp op, IrType type, unsigned aux);

// Integer lanes, in lift_simd.c. All give lanes like the first operand's.

// A source, extended as the U bit says if it is narrow.
IrRef a64_read_widened(Lifter *l, unsigned position);
// The lower (0) or upper (1) half of each lane.
IrRef a64_narrow(Lifter *l, IrRef wide, unsigned half);
// These set FPSR.QC if they clamp a lane that the result has. `op` is IR_ADD or IR_SUB.
IrRef a64_saturating(Lifter *l, IrOp op, unsigned sign, IrRef a, IrRef b);
IrRef a64_saturate_narrow(Lifter *l, IrRef wide, unsigned from_sign, unsigned to_sign);
// Sets FPSR.QC if any of the low `bytes` bytes isn't 0.
void a64_note_saturation(Lifter *l, IrRef differences, unsigned bytes);
