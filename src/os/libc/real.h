// The guest's three floating types in the host's terms. The widest is binary128.
#pragma once

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ir/soft_float.h"

#if LDBL_MANT_DIG == 113
typedef long double Quad;
#define QUAD(name) name##l
#define quad_from_text strtold
#define quad_to_text strfroml
#else
typedef __float128 Quad;
#define QUAD(name) name##f128
#define quad_from_text strtof128
#define quad_to_text strfromf128
#endif

// glibc declares its binary128 functions only to gcc, though clang has the type as well.
#if LDBL_MANT_DIG != 113 && !__HAVE_FLOAT128
#define DECLARE_QUAD(result, name, ...) result QUAD(name)(__VA_ARGS__);
Quad quad_from_text(const char *text, char **end);
int quad_to_text(char *text, size_t size, const char *format, Quad value);
#else
#define DECLARE_QUAD(result, name, ...)
#endif

typedef union {
  float f;
  double d;
  Quad q;
  Bits128 bits;
} Real;

static inline Bits128 sign_bit(unsigned bytes) {
  return (Bits128)1 << ((8 * bytes - 1) & 127);
}
