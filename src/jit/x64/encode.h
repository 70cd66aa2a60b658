// x86-64 instruction encoding: the legacy and VEX forms, and the opcodes that selection uses.
#pragma once

#include "jit/generate.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

enum {
  XMM0 = HOST_FIRST_VECTOR,
  SCRATCH = RAX,  // These three are never allocated.
  VECTOR_SCRATCH = XMM0 + 15,
  OTHER_VECTOR_SCRATCH = XMM0 + 14,
  MACHINE = RBP,
  WINDOW = R15,  // Holds Memory.base, unless that fits a displacement.
};

typedef enum {
  IF_OVERFLOW,
  IF_NO_OVERFLOW,
  IF_BELOW,
  IF_ABOVE_EQ,
  IF_EQ,
  IF_NE,
  IF_BELOW_EQ,
  IF_ABOVE,
  IF_SIGN,
  IF_NO_SIGN,
  IF_PARITY,
  IF_NO_PARITY,
  IF_LT,
  IF_GE,
  IF_LE,
  IF_GT,
} Condition;

// An opcode is its last byte and these.
enum {
  MAP_0F = 1 << 8,
  MAP_0F38 = 2 << 8,
  MAP_0F3A = 3 << 8,
  PREFIX_66 = 1 << 10,
  PREFIX_F3 = 2 << 10,
  PREFIX_F2 = 3 << 10,
  WIDE = 1 << 12,      // REX.W or VEX.W
  BYTE_REG = 1 << 13,  // That operand is a byte register, which may need a REX prefix.
  BYTE_RM = 1 << 14,
  SSE = PREFIX_66 | MAP_0F,
  SSE38 = PREFIX_66 | MAP_0F38,
  SSE3A = PREFIX_66 | MAP_0F3A,
};

// The arithmetic group, by the number that selects each.
typedef enum { ALU_ADD, ALU_OR, ALU_AND = 4, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
typedef enum { SHIFT_ROL, SHIFT_ROR, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 } Shift;
// The group at 0xf7.
typedef enum {
  UNARY_TEST,
  UNARY_NOT = 2,
  UNARY_NEG,
  UNARY_MUL,
  UNARY_IMUL,
  UNARY_DIV,
  UNARY_IDIV
} Unary;
// The group at 0xff.
typedef enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4 } Indirect;

enum {
  X_MOVSXD = WIDE | 0x63,
  X_TEST = 0x85,
  X_XCHG = 0x87,
  X_STORE_BYTE = BYTE_REG | 0x88,
  X_STORE = 0x89,
  X_LOAD = 0x8b,
  X_LEA = 0x8d,
  X_UNARY = 0xf7,
  X_INDIRECT = 0xff,
  X_CMOV = MAP_0F | 0x40,
  X_SET = MAP_0F | BYTE_RM | 0x90,
  X_IMUL = MAP_0F | 0xaf,
  X_MOVZX_BYTE = MAP_0F | BYTE_RM | 0xb6,
  X_MOVZX_WORD = MAP_0F | 0xb7,
  X_MOVSX_BYTE = MAP_0F | BYTE_RM | 0xbe,
  X_MOVSX_WORD = MAP_0F | 0xbf,

  V_LOAD = MAP_0F | 0x10,  // With F3 or F2, one single or double.
  V_STORE = MAP_0F | 0x11,
  V_MOVE = MAP_0F | 0x28,
  V_AND = MAP_0F | 0x54,
  V_AND_NOT = MAP_0F | 0x55,
  V_OR = MAP_0F | 0x56,
  V_XOR = MAP_0F | 0x57,
  V_FROM_GENERAL = SSE | 0x6e,
  V_TO_GENERAL = SSE | 0x7e,
  V_LOW_HALF = PREFIX_F3 | MAP_0F | 0x7e,
  V_TEST = SSE38 | 0x17,
};

// A register, memory, or a label's place.
typedef struct {
  bool is_register;
  Reg base, index;
  uint8_t shift;
  int32_t displacement;
  Label label;
} Rm;

static inline Rm rm_register(Reg reg) {
  return (Rm){.is_register = true, .base = reg, .index = NO_REG};
}

static inline Rm rm_indexed(Reg base, Reg index, unsigned shift, int32_t displacement) {
  return (Rm){false, base, index, (uint8_t)shift, displacement, 0};
}

static inline Rm rm_at(Reg base, int32_t displacement) {
  return rm_indexed(base, NO_REG, 0, displacement);
}

static inline Rm rm_label(Label label) {
  return (Rm){.base = NO_REG, .index = NO_REG, .label = label};
}

static inline bool rm_is(Rm rm, Reg reg) {
  return rm.is_register && rm.base == reg;
}

// `reg` is a register or a group's number. An immediate has 1, 2 or 4 bytes.
void x64_imm(Code *code, unsigned opcode, int reg, Rm rm, unsigned size, uint64_t immediate);
void x64_vex_imm(Code *code, unsigned opcode, int reg, Reg first, Rm rm, int immediate);

static inline void x64(Code *code, unsigned opcode, int reg, Rm rm) {
  x64_imm(code, opcode, reg, rm, 0, 0);
}

// `first` is the extra source, or NO_REG.
static inline void x64_vex(Code *code, unsigned opcode, int reg, Reg first, Rm rm) {
  x64_vex_imm(code, opcode, reg, first, rm, -1);
}

// For an opcode that holds its register.
void x64_short(Code *code, unsigned opcode, Reg reg);
// `wide` is WIDE or 0.
void x64_alu(Code *code, unsigned wide, Alu alu, Reg reg, Rm rm);
void x64_alu_imm(Code *code, unsigned wide, Alu alu, Rm rm, int32_t immediate);
void x64_shift(Code *code, unsigned wide, Shift shift, Reg reg, unsigned count);
// These leave the flags alone, and the first does nothing for a register and itself.
void x64_move(Code *code, unsigned wide, Reg to, Rm from);
void x64_constant(Code *code, Reg to, uint64_t value);

void x64_jump(Code *code, Label label);
void x64_jump_if(Code *code, Condition condition, Label label);
void x64_call(Code *code, Label label);
void x64_pad(Code *code, size_t size);
