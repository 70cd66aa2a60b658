// <complex.h> for float and double, and the compiler's helpers for complex products and quotients.
//
// A complex number travels as two floats, in consecutive registers.

#include <complex.h>

#include "os/libc/real.h"
#include "os/libc/tables.h"

// clang-format off
#define UNARY(X) \
  X(csqrt) X(cexp) X(clog) X(csin) X(ccos) X(ctan) X(casin) X(cacos) X(catan) X(csinh) X(ccosh) \
  X(ctanh) X(casinh) X(cacosh) X(catanh) X(cproj) X(conj) X(cabs) X(carg) X(creal) X(cimag)
// clang-format on

typedef enum {
#define X(name) COMPLEX_##name,
  UNARY(X) X(cpow) X(multiply) X(divide)
#undef X
} Function;

// A variant is a Function and, below it, the size of a part.
enum { FUNCTION_SHIFT = 4 };

#define CASE(name, suffix) \
  case COMPLEX_##name:     \
    return name##suffix(x);
#define DOUBLE_CASE(name) CASE(name, )
#define FLOAT_CASE(name) CASE(name, f)

static double complex compute_double(Function function, double complex x, double complex y) {
  switch (function) {
    UNARY(DOUBLE_CASE)
    default:
      return function == COMPLEX_cpow ? cpow(x, y) : function == COMPLEX_multiply ? x * y : x / y;
  }
}

static float complex compute_float(Function function, float complex x, float complex y) {
  switch (function) {
    UNARY(FLOAT_CASE)
    default:
      return function == COMPLEX_cpow ? cpowf(x, y) : function == COMPLEX_multiply ? x * y : x / y;
  }
}

typedef union {
  float complex f;
  double complex d;
  uint8_t bytes[16];
} Complex;

static uint64_t run_complex(Call *call) {
  Function function = call_variant(call) >> FUNCTION_SHIFT;
  unsigned bytes = call_variant(call) & sizeof(float) ? sizeof(float) : sizeof(double);
  Complex operands[2] = {{.d = 0}, {.d = 0}};
  for (unsigned i = 0; i < (function >= COMPLEX_cpow ? 4U : 2U); i++)
    memcpy(operands[i / 2].bytes + i % 2 * bytes, float_register(call, i), bytes);
  HostScope scope = host_scope_enter(call, false);
  Complex result = bytes == sizeof(float)
                       ? (Complex){.f = compute_float(function, operands[0].f, operands[1].f)}
                       : (Complex){.d = compute_double(function, operands[0].d, operands[1].d)};
  host_scope_leave(call, scope);
  for (unsigned i = 0; i < 2; i++)
    set_float_argument(call, i, bytes, load_le(result.bytes + i * bytes, bytes));
  return 0;
}

#define ROW(name, function, bytes) \
  {name, run_complex, RETURNS_NOTHING, COMPLEX_##function << FUNCTION_SHIFT | (bytes)},
#define ROWS(name) ROW(#name, name, 8) ROW(#name "f", name, 4)

// clang-format off
static const Builtin rows[] = {
    UNARY(ROWS)
    ROWS(cpow)
    ROW("__muldc3", multiply, 8) ROW("__mulsc3", multiply, 4)
    ROW("__divdc3", divide, 8) ROW("__divsc3", divide, 4)
};
// clang-format on

const BuiltinTable complex_builtins = BUILTIN_TABLE(rows);
