// The IR: what guest instructions mean, in operations that name no machine.
//
// Code is a flat array, and an operation refers to earlier ones by index. Only variables
// (state.h) carry anything from one guest instruction to the next.
//
// A value lives in one of two banks, as its type says. A general value has 64 bits and a vector
// value 128; floats are in the vector bank. An operation ignores the bits of its operands that lie
// above its type, and its result is zero above its type. So there are no casts within a bank:
// an I32 sum of two 64-bit values is their truncated sum, zero-extended, and an F64 sum of two
// vectors adds their first lanes and clears the rest.
#pragma once

#include "ir/state.h"

// Name, lane bits, lanes, whether the lanes are floats. I8 and I16 are only for memory accesses.
#define IR_TYPES(X)      \
  X(I8, 8, 1, false)     \
  X(I16, 16, 1, false)   \
  X(I32, 32, 1, false)   \
  X(I64, 64, 1, false)   \
  X(I8X16, 8, 16, false) \
  X(I16X8, 16, 8, false) \
  X(I32X4, 32, 4, false) \
  X(I64X2, 64, 2, false) \
  X(F16, 16, 1, true)    \
  X(F32, 32, 1, true)    \
  X(F64, 64, 1, true)    \
  X(F16X8, 16, 8, true)  \
  X(F32X4, 32, 4, true)  \
  X(F64X2, 64, 2, true)

typedef enum {
#define X(name, bits, lanes, is_float) IR_##name,
  IR_TYPES(X)
#undef X
      IR_TYPE_COUNT
} IrType;

typedef enum {
  IR_PURE,    // Depends only on its operands.
  IR_FLOAT,   // Also reads the FloatEnv's modes and may raise its flags.
  IR_STATE,   // Reads or writes variables or the FloatEnv.
  IR_ACCESS,  // May fault.
  IR_FLOW,
} IrEffect;

// Name, number of operands (a, b, c), effect. "Lanes" marks those that take integer vectors too.
#define IR_OPS(X)                                                                                  \
  X(NOP, 0, PURE)                                                                                  \
  X(MARK, 0, STATE)    /* The guest instruction at imm begins. */                                  \
  X(CONST, 0, PURE)    /* imm, as a general value. */                                              \
  X(GET, 0, STATE)     /* The whole of variable aux. */                                            \
  X(SET, 1, STATE)     /* Variable aux becomes the whole of a. */                                  \
  X(COUNT, 0, STATE)   /* The instruction is done: adds 1 to the host's counter at imm. */         \
  X(ENV_GET, 0, STATE) /* The IrEnvField aux. */                                                   \
  X(ENV_SET, 1, STATE)                                                                             \
  X(ADD, 2, PURE) /* Lanes, from here to SAR. */                                                   \
  X(SUB, 2, PURE)                                                                                  \
  X(MUL, 2, PURE)                                                                                  \
  X(AND, 2, PURE)                                                                                  \
  X(OR, 2, PURE)                                                                                   \
  X(XOR, 2, PURE)                                                                                  \
  X(AND_NOT, 2, PURE) /* a & ~b */                                                                 \
  X(MIN, 2, PURE)     /* aux is IR_SIGNED or 0, as for MAX, MUL_HIGH, DIV, REM and *_SAT. */       \
  X(MAX, 2, PURE)                                                                                  \
  X(CLZ, 1, PURE) /* Of 0, the width. */                                                           \
  X(POPCOUNT, 1, PURE)                                                                             \
  X(COMPARE, 2, PURE) /* By IrCompare aux: 1 or 0; in lanes, all ones or 0. */                     \
  X(SHL, 2, PURE)     /* b is general, and taken modulo the lane's width. */                       \
  X(SHR, 2, PURE)                                                                                  \
  X(SAR, 2, PURE)                                                                                  \
  X(ROR, 2, PURE)                                                                                  \
  X(CTZ, 1, PURE)                                                                                  \
  X(BYTE_SWAP, 1, PURE)                                                                            \
  X(SIGN_EXTEND, 1, PURE) /* From the low aux bits: 8, 16 or 32. */                                \
  X(MUL_HIGH, 2, PURE)    /* The upper half of the double-width product. */                        \
  X(DIV, 2, PURE)    /* MIN / -1 wraps. a / 0 is 0, or all ones with IR_BY_ZERO_IS_ONES in aux. */ \
  X(REM, 2, PURE)    /* a % 0 is a. */                                                             \
  X(SELECT, 3, PURE) /* b if the general value a isn't 0, else c. Any type. */                     \
  X(CONDITION, 3, PURE) /* 1 if IrCondition aux holds for flags of kind a, made from b and c. */   \
  X(NZCV, 3, PURE)      /* Those flags as four bits, N highest. */                                 \
  X(ADD_SAT, 2, PURE)   /* Lanes only. */                                                          \
  X(SUB_SAT, 2, PURE)                                                                              \
  X(FROM_GENERAL, 1, PURE) /* The bits of a, as an F16, F32 or F64. */                             \
  X(PAIR, 2, PURE)         /* The vector whose halves are the general values a and b. */           \
  X(SPLAT, 1, PURE)        /* The general value a in every lane. */                                \
  X(EXTRACT, 1, PURE)      /* Lane aux of a, as a general value. The type is a's. */               \
  X(ANY_BITS, 1, PURE)     /* A general 1 if the vector a isn't all zeros, else 0. */              \
  X(INSERT, 2, PURE)       /* a with the general value b in lane aux. */                           \
  X(KEEP_LOW, 1, PURE)     /* The low aux bytes of the vector a: 1, 2, 4 or 8. */                  \
  X(SHUFFLE, 3, PURE)      /* Each byte of c picks a byte: 0-15 of a, 16-31 of b, or else zero. */ \
  X(WIDEN, 1, PURE)        /* The low half of a's lanes, doubled to the type's; aux as for MIN. */ \
  X(NAN_BOX, 1, PURE)      /* The F32 a with 32 ones above it, as an F64. */                       \
  X(NAN_UNBOX, 1, PURE)    /* That F32 again, or the default NaN when the ones are missing. */     \
  X(FADD, 2, FLOAT) /* The low three bits of aux are a Rounding, from here to FROM_INTEGER. */     \
  X(FSUB, 2, FLOAT)                                                                                \
  X(FMUL, 2, FLOAT)                                                                                \
  X(FDIV, 2, FLOAT)                                                                                \
  X(FSQRT, 1, FLOAT)                                                                               \
  X(FMA, 3, FLOAT)        /* a * b + c, rounded once. A NaN in c wins over one in a or b. */       \
  X(FROUND, 1, FLOAT)     /* To a whole number; inexact only with IR_ROUND_EXACT in aux. */        \
  X(FCONVERT, 1, FLOAT)   /* From the type in aux; see ir_convert() for these three. */            \
  X(TO_INTEGER, 1, FLOAT) /* Saturates. NaN gives 0, or the maximum with IR_NAN_IS_MAX. */         \
  X(FROM_INTEGER, 1, FLOAT)                                                                        \
  X(FMIN, 2, FLOAT) /* aux is an IrNanRule. -0 is below +0. */                                     \
  X(FMAX, 2, FLOAT)                                                                                \
  X(FCOMPARE, 2, FLOAT) /* By IrFloatCompare aux: a general 1 or 0; in lanes, all ones or 0. */    \
  X(HELPER, 3, PURE)    /* The IrHelper at imm, called with aux. */                                \
  X(FLOAT_HELPER, 3, FLOAT)                                                                        \
  X(LOAD, 1, ACCESS)      /* From address a + imm. With IR_SIGNED in aux, extended to 64 bits. */  \
  X(STORE, 2, ACCESS)     /* b, at address a + imm. */                                             \
  X(FAULT_IF, 2, ACCESS)  /* FaultKind aux with the detail b, if a isn't 0. */                     \
  X(POLL, 0, ACCESS)      /* Compiled code looks whether it should stop. */                        \
  X(COUNTDOWN, 0, ACCESS) /* The same, when the host's counter at imm gets to 0. */                \
  X(BRANCH, 1, FLOW)      /* To imm if a isn't 0, else on to the next instruction. */              \
  X(JUMP, 1, FLOW)        /* To a. aux is an IrJumpKind; a call comes back to imm. */              \
  X(HOST, 0, FLOW)        /* Asks for the HostRequest aux with the number imm. */

typedef enum {
#define X(name, operands, effect) IR_##name,
  IR_OPS(X)
#undef X
      IR_OP_COUNT
} IrOp;

// Bits of aux.
enum {
  IR_ROUNDING_MASK = 7,
  IR_SIGNED = 1 << 3,
  IR_BY_ZERO_IS_ONES = 1 << 4,
  IR_NAN_IS_MAX = 1 << 4,
  IR_ROUND_EXACT = 1 << 4,
  IR_ANY_NAN = 1 << 5,  // From FADD to FMA: the JIT has seen to NaNs and underflow by itself.
  IR_SOURCE_TYPE_SHIFT = 8,
};

// Flipping the lowest bit gives the opposite.
typedef enum {
  IR_EQ,
  IR_NE,
  IR_LT,
  IR_GE,
  IR_GT,
  IR_LE,
  IR_BELOW,
  IR_ABOVE_EQ,
  IR_ABOVE,
  IR_BELOW_EQ,
} IrCompare;

// A comparison is the set of outcomes for which it holds.
typedef enum {
  IR_FLOAT_LESS = 1,
  IR_FLOAT_EQUAL = 2,
  IR_FLOAT_GREATER = 4,
  IR_FLOAT_UNORDERED = 8,
  IR_FLOAT_SIGNALING = 16,  // A quiet NaN raises "invalid" too.
  IR_FLOAT_SILENT = 32,     // Nothing is raised.
} IrFloatCompare;

typedef enum {
  IR_NAN_WINS,         // IEEE 754-2019 minimum.
  IR_QUIET_NAN_LOSES,  // IEEE 754-2008 minNum.
  IR_ANY_NAN_LOSES,    // IEEE 754-2019 minimumNumber.
} IrNanRule;

typedef enum { IR_ENV_FLAGS, IR_ENV_ROUNDING, IR_ENV_MODES } IrEnvField;

static inline uint8_t *ir_env_field(FloatEnv *env, IrEnvField field) {
  return field == IR_ENV_FLAGS      ? &env->flags
         : field == IR_ENV_ROUNDING ? &env->rounding
                                    : &env->modes;
}

// Calls and returns behave as plain jumps. Saying which is which lets the JIT predict returns and
// lets tools follow frames.
typedef enum { IR_PLAIN_JUMP, IR_CALL, IR_RETURN } IrJumpKind;

typedef enum {
  HOST_SYSTEM_CALL,      // The number is the instruction's immediate, if it has one.
  HOST_SERVICE,          // An instruction that the environment carries out, such as console output.
  HOST_FUNCTION,         // Control reached a built-in function; the number is its index.
  HOST_CODE_CHANGED,     // Code that the guest has written must take effect. The engine sees to it.
  HOST_FLOAT_MODES_SET,  // So must the FloatEnv's modes, which lifters may depend on.
} HostRequest;

typedef enum {
  FAULT_NONE,
  FAULT_READ,  // The detail of these four is the address.
  FAULT_WRITE,
  FAULT_FETCH,
  FAULT_MISALIGNED,
  FAULT_ILLEGAL_INSTRUCTION,  // The detail is its encoding.
  FAULT_BREAKPOINT,
  FAULT_DIVISION,
  FAULT_FLOAT_DIVISION,
  FAULT_VECTOR_DIVISION,
  FAULT_STACK_OVERFLOW,
  FAULT_STACK_UNDERFLOW,
  FAULT_JUMP_TARGET,  // The detail is the target.
  FAULT_ABORT,        // From here on, raised by host calls, with a message.
  FAULT_HOST_CALL,
} FaultKind;

// A rare operation, written once in C. The result's bank is that of the operation's type.
// `env` is for FLOAT_HELPER only, which may raise its flags.
typedef IrValue IrHelper(IrValue a, IrValue b, IrValue c, uint32_t aux, FloatEnv *env);

// Index 0 is a NOP that stands for "no operand", and reads as zero.
typedef uint32_t IrRef;

typedef struct {
  uint8_t op;    // IrOp
  uint8_t type;  // IrType
  uint16_t aux;
  IrRef a, b, c;
  uint64_t imm;
} IrInsn;

typedef struct {
  char name[16];
  uint8_t operand_count;
  uint8_t effect;  // IrEffect
} IrOpInfo;

typedef struct {
  char name[8];
  uint8_t lane_bits;
  uint8_t lanes;
  bool is_float;
} IrTypeInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];
extern const IrTypeInfo ir_types[IR_TYPE_COUNT];

static inline bool ir_is_general(IrType type) {
  return type <= IR_I64;
}

static inline unsigned ir_type_bytes(IrType type) {
  return ir_types[type].lane_bits / 8U * ir_types[type].lanes;
}

// The integer vector type whose lanes have 1 << size_log2 bytes.
static inline IrType ir_lanes_type(unsigned size_log2) {
  return (IrType)(IR_I8X16 + size_log2);
}

static inline IrType ir_source_type(const IrInsn *insn) {
  return (IrType)(insn->aux >> IR_SOURCE_TYPE_SHIFT);
}

static inline bool ir_is_scalar_float(IrType type) {
  return type >= IR_F16 && type <= IR_F64;
}

// Whether the result is in the general bank.
static inline bool ir_gives_general(const IrInsn *insn) {
  if (insn->op == IR_FCOMPARE)
    return ir_types[insn->type].lanes == 1;
  return insn->op == IR_EXTRACT || insn->op == IR_ANY_BITS || ir_is_general(insn->type);
}
