// The shapes of AArch64's operands: a general register's width, a scalar's size or a vector's
// arrangement.
#pragma once

#include "base/util.h"

// The low three bits are the logarithm of an element's bytes, and the rest says what holds it.
typedef enum {
  A64_SHAPE_NONE = 0,
  A64_GROUP_GENERAL = 8,
  A64_SHAPE_W = A64_GROUP_GENERAL + 2,
  A64_SHAPE_X,
  A64_GROUP_SCALAR = 16,  // Also one lane of a vector, and the size of a memory access.
  A64_SHAPE_B = A64_GROUP_SCALAR,
  A64_SHAPE_H,
  A64_SHAPE_S,
  A64_SHAPE_D,
  A64_SHAPE_Q,
  A64_GROUP_VECTOR_32 = 24,
  A64_SHAPE_4B = A64_GROUP_VECTOR_32,
  A64_SHAPE_2H,
  A64_GROUP_VECTOR_64 = 32,
  A64_SHAPE_8B = A64_GROUP_VECTOR_64,
  A64_SHAPE_4H,
  A64_SHAPE_2S,
  A64_SHAPE_1D,
  A64_GROUP_VECTOR_128 = 40,
  A64_SHAPE_16B = A64_GROUP_VECTOR_128,
  A64_SHAPE_8H,
  A64_SHAPE_4S,
  A64_SHAPE_2D,
  A64_SHAPE_1Q,
  A64_SHAPE_COUNT,
} A64Shape;

// An operand that is a name has for its shape the set that it comes from.
typedef enum {
  A64_SHAPE_PREFETCH,
  A64_SHAPE_BARRIER,
  A64_SHAPE_ISB,
  A64_SHAPE_LANDING,
  A64_SHAPE_PSB,
  A64_SHAPE_TSB,
  A64_SHAPE_DAIF,
  A64_SHAPE_PSTATE,
  A64_SHAPE_AT,
  A64_SHAPE_DC,
  A64_SHAPE_IC,
  A64_SHAPE_IC_ALL,
  A64_SHAPE_TLBI,
  A64_SHAPE_TLBI_ALL,
  A64_SHAPE_CONTROL,
  A64_SHAPE_REGISTER,
} A64NameSet;

static inline unsigned a64_element_log2(A64Shape shape) {
  return shape & 7U;
}

static inline unsigned a64_element_bytes(A64Shape shape) {
  return 1U << a64_element_log2(shape);
}

static inline bool a64_is_general(A64Shape shape) {
  return (shape & ~7U) == A64_GROUP_GENERAL;
}

static inline bool a64_is_vector(A64Shape shape) {
  return shape >= A64_GROUP_VECTOR_32;
}

static inline unsigned a64_shape_bytes(A64Shape shape) {
  return a64_is_vector(shape) ? 4U << (shape - A64_GROUP_VECTOR_32) / 8 : a64_element_bytes(shape);
}

static inline unsigned a64_lane_count(A64Shape shape) {
  return a64_shape_bytes(shape) >> a64_element_log2(shape);
}
