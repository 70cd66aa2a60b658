// The processor state that IR works on. Each machine maps its registers to these variables.
#pragma once

#include "base/util.h"

// Any value: 128 bits, zero above the width of its type.
typedef union {
  uint64_t u64[2];
  uint32_t u32[4];
  uint16_t u16[8];
  uint8_t u8[16];
  double f64[2];
  float f32[4];
} IrValue;

// Variables below IR_VECTOR_VARS hold 64 bits in general registers; the others hold 128.
typedef uint8_t IrVar;

enum {
  IR_MACHINE_VARS = 0,  // Up to 56 of them, numbered by the machine.
  // N, Z, C and V, kept as the operation that set them; see flags.h.
  IR_VAR_FLAGS_KIND = 56,
  IR_VAR_FLAGS_A,
  IR_VAR_FLAGS_B,
  IR_VAR_BUDGET,  // How many more instructions may run. The engine's own.
  IR_VECTOR_VARS = 64,
  IR_VAR_COUNT = 128,
};

typedef enum {
  ROUND_NEAREST_EVEN,
  ROUND_TO_ZERO,
  ROUND_DOWN,
  ROUND_UP,
  ROUND_NEAREST_AWAY,
  ROUND_TO_ODD,
  ROUND_DYNAMIC = 7,  // In an operation: whatever the FloatEnv says.
} Rounding;

typedef enum {
  FLOAT_INEXACT = 1,
  FLOAT_UNDERFLOW = 2,
  FLOAT_OVERFLOW = 4,
  FLOAT_DIVIDE_BY_ZERO = 8,
  FLOAT_INVALID = 16,
  FLOAT_INPUT_DENORMAL = 32,
  FLOAT_ALL_FLAGS = 63,
} FloatFlag;

typedef enum {
  FLOAT_DEFAULT_NAN = 1,  // A NaN result is the default NaN, not an operand's.
  FLOAT_FLUSH = 2,        // Subnormal singles and doubles count as zero.
  FLOAT_FLUSH_HALF = 4,
  FLOAT_ALTERNATIVE_HALF = 8,
  FLOAT_TINY_BEFORE_ROUNDING = 16,
} FloatMode;

typedef struct {
  uint8_t flags;     // FloatFlag bits, which stay set.
  uint8_t rounding;  // A Rounding. A lifter that lets the guest store others checks before use.
  uint8_t modes;     // FloatMode bits.
} FloatEnv;

typedef struct {
  uint64_t general[IR_VECTOR_VARS];
  _Alignas(16) IrValue vector[IR_VAR_COUNT - IR_VECTOR_VARS];
  uint64_t pc;
  FloatEnv float_env;
} CpuState;
