// UCPU's instructions and host calls. The parser, the printer and the lifter all read these rows.
#pragma once

#include "base/str.h"

// Mnemonic, keyword, a UcpuSlot letter for each operand, lifter family, and what tells the members
// of that family apart. Opcodes count up in this order. ucpu_form() knows the few other forms.
#define UCPU_INSTRUCTIONS(X)                                               \
  X(MOV, "set", "rs", MOVE, 0)                                             \
  X(LOAD, "load", "ra", LOAD, IR_I32)                                      \
  X(STORE, "store", "ra", STORE, IR_I32)                                   \
  X(ADD, "add", "rs", BINARY, IR_ADD)                                      \
  X(SUB, "subtract", "rs", BINARY, IR_SUB)                                 \
  X(MUL, "multiply", "rs", BINARY, IR_MUL)                                 \
  X(DIV, "divide", "rs", DIVIDE, 0)                                        \
  X(AND, "and", "rs", BINARY, IR_AND)                                      \
  X(OR, "or", "rs", BINARY, IR_OR)                                         \
  X(XOR, "xor", "rs", BINARY, IR_XOR)                                      \
  X(SHL, "shift_left", "rs", BINARY, IR_SHL)                               \
  X(SHR, "shift_right", "rs", BINARY, IR_SHR)                              \
  X(INC, "increment", "r", STEP, IR_ADD)                                   \
  X(DEC, "decrement", "r", STEP, IR_SUB)                                   \
  X(CMP, "compare", "ss", COMPARE, 0)                                      \
  X(JMP, "jump", "t", JUMP, IR_IF_ALWAYS)                                  \
  X(JZ, "jump_zero", "t", JUMP, IR_IF_EQ)                                  \
  X(JNZ, "jump_not_zero", "t", JUMP, IR_IF_NE)                             \
  X(JE, "jump_equal", "t", JUMP, IR_IF_EQ)                                 \
  X(JL, "jump_less", "t", JUMP, IR_IF_LT)                                  \
  X(JG, "jump_greater", "t", JUMP, IR_IF_GT)                               \
  X(PUSH, "push", "s", PUSH, 0)                                            \
  X(POP, "pop", "r", POP, 0)                                               \
  X(CALL, "call", "t", CALL, 0)                                            \
  X(RET, "return", "", RETURN, 0)                                          \
  X(IN, "input", "r", INPUT, 0)                                            \
  X(OUT, "output", "o", OUTPUT, 0)                                         \
  X(HALT, "stop", "", HALT, 0)                                             \
  X(ADDS, "add_set", "rrs", SET_FLAGS, IR_ADD)                             \
  X(SUBS, "subtract_set", "rrs", SET_FLAGS, IR_SUB)                        \
  X(ADDC, "add_carry", "rrs", CARRY, IR_ADD)                               \
  X(SUBC, "subtract_carry", "rrs", CARRY, IR_SUB)                          \
  X(LSL, "logical_shift_left", "rrs", BINARY, IR_SHL)                      \
  X(LSR, "logical_shift_right", "rrs", BINARY, IR_SHR)                     \
  X(ASR, "arithmetic_shift_right", "rrs", BINARY, IR_SAR)                  \
  X(ROR, "rotate_right", "rrs", BINARY, IR_ROR)                            \
  X(MVN, "move_not", "rs", UNARY, 0)                                       \
  X(EOR, "exclusive_or", "rrs", BINARY, IR_XOR)                            \
  X(BIC, "bit_clear", "rrs", BINARY, IR_AND_NOT)                           \
  X(ORN, "or_not", "rrs", OR_NOT, 0)                                       \
  X(LDR, "load_register", "ra", LOAD, IR_I32)                              \
  X(STR, "store_register", "ra", STORE, IR_I32)                            \
  X(LDP, "load_pair", "rra", LOAD_PAIR, 0)                                 \
  X(STP, "store_pair", "rra", STORE_PAIR, 0)                               \
  X(CBZ, "compare_branch_zero", "rt", IF_ZERO, IR_EQ)                      \
  X(CBNZ, "compare_branch_not_zero", "rt", IF_ZERO, IR_NE)                 \
  X(TBZ, "test_branch_zero", "rst", IF_BIT, IR_EQ)                         \
  X(TBNZ, "test_branch_not_zero", "rst", IF_BIT, IR_NE)                    \
  X(B, "branch", "t", JUMP, IR_IF_ALWAYS)                                  \
  X(BL, "branch_link", "t", CALL, 0)                                       \
  X(BR, "branch_register", "r", JUMP, IR_IF_ALWAYS)                        \
  X(NOP, "nop", "", NOTHING, 0)                                            \
  X(WFE, "wait_event", "", NOTHING, 0)                                     \
  X(WFI, "wait_interrupt", "", NOTHING, 0)                                 \
  X(SEV, "send_event", "", NOTHING, 0)                                     \
  X(CSEL, "select", "rrsc", SELECT, 0)                                     \
  X(CSINC, "select_increment", "rrsc", SELECT, 0)                          \
  X(CSINV, "select_invert", "rrsc", SELECT, 0)                             \
  X(CSNEG, "select_negate", "rrsc", SELECT, 0)                             \
  X(SXTB, "sign_extend_byte", "rs", SIGN_EXTEND, 8)                        \
  X(SXTH, "sign_extend_half", "rs", SIGN_EXTEND, 16)                       \
  X(SXTW, "sign_extend_word", "rs", SIGN_EXTEND, 32)                       \
  X(UXTB, "zero_extend_byte", "rs", ZERO_EXTEND, 8)                        \
  X(UXTH, "zero_extend_half", "rs", ZERO_EXTEND, 16)                       \
  X(CLZ, "count_leading_zeros", "rs", UNARY, 0)                            \
  X(CLS, "count_leading_sign", "rs", UNARY, 0)                             \
  X(RBIT, "reverse_bits", "rs", UNARY, 0)                                  \
  X(REV, "reverse_bytes", "rs", UNARY, 0)                                  \
  X(FADD, "float_add", "lff", FLOAT, IR_FADD)                              \
  X(FSUB, "float_subtract", "lff", FLOAT, IR_FSUB)                         \
  X(FMUL, "float_multiply", "lff", FLOAT, IR_FMUL)                         \
  X(FDIV, "float_divide", "lff", FLOAT, IR_FDIV)                           \
  X(FCMP, "float_compare", "ff", FLOAT_COMPARE, 0)                         \
  X(FCVT, "float_convert", "rf", CONVERT, 0)                               \
  X(FABS, "float_abs", "lf", FLOAT_SIGN, 0)                                \
  X(FNEG, "float_negate", "lf", FLOAT_SIGN, 0)                             \
  X(LDRS, "load_float", "la", LOAD_SINGLE, 0)                              \
  X(STRS, "store_float", "la", STORE_SINGLE, 0)                            \
  X(VADD, "vec_add", "vvv", VECTOR, IR_FADD)                               \
  X(VSUB, "vec_subtract", "vvv", VECTOR, IR_FSUB)                          \
  X(VMUL, "vec_multiply", "vvv", VECTOR, IR_FMUL)                          \
  X(VDIV, "vec_divide", "vvv", VECTOR, IR_FDIV)                            \
  X(VLD1, "vec_load", "va", LOAD_VECTOR, 0)                                \
  X(VST1, "vec_store", "va", STORE_VECTOR, 0)                              \
  X(LB, "load_byte", "ra", LOAD_SIGNED, IR_I8)                             \
  X(LH, "load_half", "ra", LOAD_SIGNED, IR_I16)                            \
  X(LW, "load_word", "ra", LOAD_SIGNED, IR_I32)                            \
  X(LD, "load_double", "ra", LOAD, IR_I64)                                 \
  X(SB, "store_byte", "ra", STORE, IR_I8)                                  \
  X(SH, "store_half", "ra", STORE, IR_I16)                                 \
  X(SW, "store_word", "ra", STORE, IR_I32)                                 \
  X(SD, "store_double", "ra", STORE, IR_I64)                               \
  X(ADDI, "add_imm", "rrs", BINARY, IR_ADD)                                \
  X(SLTI, "set_less_than_imm", "rrs", SET_IF, IR_LT)                       \
  X(SLTIU, "set_less_than_imm_unsigned", "rrs", SET_IF, IR_BELOW)          \
  X(XORI, "xor_imm", "rrs", BINARY, IR_XOR)                                \
  X(ORI, "or_imm", "rrs", BINARY, IR_OR)                                   \
  X(ANDI, "and_imm", "rrs", BINARY, IR_AND)                                \
  X(SLLI, "shift_left_logical_imm", "rrs", BINARY, IR_SHL)                 \
  X(SRLI, "shift_right_logical_imm", "rrs", BINARY, IR_SHR)                \
  X(SRAI, "shift_right_arithmetic_imm", "rrs", BINARY, IR_SAR)             \
  X(BEQ, "branch_equal", "rrt", IF_COMPARE, IR_EQ)                         \
  X(BNE, "branch_not_equal", "rrt", IF_COMPARE, IR_NE)                     \
  X(BLT, "branch_less_than", "rrt", IF_COMPARE, IR_LT)                     \
  X(BGE, "branch_greater_equal", "rrt", IF_COMPARE, IR_GE)                 \
  X(BLTU, "branch_less_than_unsigned", "rrt", IF_COMPARE, IR_BELOW)        \
  X(BGEU, "branch_greater_equal_unsigned", "rrt", IF_COMPARE, IR_ABOVE_EQ) \
  X(JALR, "jump_and_link_register", "rri", LINK, 0)                        \
  X(JAL, "jump_and_link", "rt", LINK, 0)                                   \
  X(LUI, "load_upper_imm", "rs", UPPER, 0)                                 \
  X(AUIPC, "add_upper_imm_pc", "rs", UPPER, 0)                             \
  X(SYS, "syscall", "i", HOST_CALL, 0)

#define UCPU_CALLS(X) \
  X(SQRT, 0)          \
  X(POW, 1)           \
  X(ABS, 2)           \
  X(SIN, 3)           \
  X(COS, 4)           \
  X(TAN, 5)           \
  X(FADD, 6)          \
  X(FSUB, 7)          \
  X(FMUL, 8)          \
  X(FDIV, 9)          \
  X(FCMP, 10)         \
  X(FTOI, 11)         \
  X(ITOF, 12)         \
  X(RAND, 13)         \
  X(SRAND, 14)        \
  X(TIME, 15)         \
  X(STRLEN, 16)       \
  X(STRCMP, 17)       \
  X(STRCPY, 18)       \
  X(STRCAT, 19)       \
  X(MALLOC, 20)       \
  X(PRINT_FLOAT, 21)  \
  X(ITOA, 22)         \
  X(FTOA, 23)         \
  X(PRINT_STR, 24)    \
  X(STR_CONCAT, 25)   \
  X(BOOL_STR, 26)     \
  X(ABORT, 27)        \
  X(SUBSTR, 28)       \
  X(INDEXOF, 29)      \
  X(TOUPPER, 30)      \
  X(TOLOWER, 31)      \
  X(FLOOR, 32)        \
  X(CEIL, 33)         \
  X(ROUND, 34)        \
  X(ATOI, 35)         \
  X(TRIM, 36)         \
  X(LTRIM, 37)        \
  X(RTRIM, 38)        \
  X(FILE_READ, 51)    \
  X(FILE_WRITE, 52)   \
  X(FILE_APPEND, 53)  \
  X(FILE_EXISTS, 54)  \
  X(FILE_DELETE, 55)  \
  X(FILE_SIZE, 56)    \
  X(MKDIR, 57)        \
  X(DIR_LIST, 58)     \
  X(TIME_MS, 91)      \
  X(SLEEP_MS, 92)     \
  X(ARGC, 129)        \
  X(ARGV, 130)        \
  X(READLINE, 131)    \
  X(ALLOC_FRAME, 137) \
  X(TIME_US, 138)     \
  X(TIME_NS, 139)

typedef enum {
#define X(mnemonic, keyword, form, family, variant) UCPU_##mnemonic,
  UCPU_INSTRUCTIONS(X)
#undef X
      UCPU_OP_COUNT
} UcpuOp;

typedef enum {
#define X(name, id) UCPU_SYS_##name = (id),
  UCPU_CALLS(X)
#undef X
      UCPU_LAST_RESERVED_CALL =
          157,  // The gaps up to here belong to Code CIN's high-level language.
} UcpuCall;

// What an instruction takes in one position.
typedef enum {
  SLOT_REGISTER = 'r',
  SLOT_IMMEDIATE = 'i',
  SLOT_SOURCE = 's',   // A register, an immediate or the 64 bits in memory.
  SLOT_TARGET = 't',   // The same, with text labels before data labels.
  SLOT_ADDRESS = 'a',  // A memory operand's address, or the value of a register or immediate.
  SLOT_INDEXED = 'x',  // A register, or the address that a memory operand stands for.
  SLOT_CONDITION = 'c',
  SLOT_VECTOR = 'v',
  SLOT_LANE = 'l',   // A named lane, or a vector for its lane 0.
  SLOT_FLOAT = 'f',  // The same, or a literal.
  SLOT_OUTPUT = 'o',
} UcpuSlot;

typedef enum {
  FAMILY_MOVE,
  FAMILY_LOAD,
  FAMILY_STORE,
  FAMILY_BINARY,
  FAMILY_DIVIDE,
  FAMILY_STEP,
  FAMILY_COMPARE,
  FAMILY_JUMP,
  FAMILY_PUSH,
  FAMILY_POP,
  FAMILY_CALL,
  FAMILY_RETURN,
  FAMILY_INPUT,
  FAMILY_OUTPUT,
  FAMILY_HALT,
  FAMILY_SET_FLAGS,
  FAMILY_CARRY,
  FAMILY_UNARY,
  FAMILY_OR_NOT,
  FAMILY_LOAD_PAIR,
  FAMILY_STORE_PAIR,
  FAMILY_IF_ZERO,
  FAMILY_IF_BIT,
  FAMILY_NOTHING,
  FAMILY_SELECT,
  FAMILY_SIGN_EXTEND,
  FAMILY_ZERO_EXTEND,
  FAMILY_FLOAT,
  FAMILY_FLOAT_COMPARE,
  FAMILY_CONVERT,
  FAMILY_FLOAT_SIGN,
  FAMILY_LOAD_SINGLE,
  FAMILY_STORE_SINGLE,
  FAMILY_VECTOR,
  FAMILY_LOAD_VECTOR,
  FAMILY_STORE_VECTOR,
  FAMILY_LOAD_SIGNED,
  FAMILY_SET_IF,
  FAMILY_IF_COMPARE,
  FAMILY_LINK,
  FAMILY_UPPER,
  FAMILY_HOST_CALL,
} UcpuFamily;

typedef struct {
  char mnemonic[6];
  char keyword[30];
  char form[5];
  uint8_t family;  // UcpuFamily
  uint8_t variant;
} UcpuRow;

enum { UCPU_CONDITION_COUNT = 16 };

extern const UcpuRow ucpu_rows[UCPU_OP_COUNT];
// In the order of IrCondition.
extern const char ucpu_conditions[UCPU_CONDITION_COUNT][3];

// These ignore case, and give the count of their kind when the word is none of them.
UcpuOp ucpu_find_op(Str word, unsigned *condition);  // The condition is that of `b.ne`.
unsigned ucpu_find_condition(Str word);
// NULL for an id that has no call.
const char *ucpu_call_name(uint64_t id);
