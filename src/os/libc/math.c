// <math.h>, computed by the host's libm. Each function comes as float, double and long double.

#include "os/libc/real.h"
#include "os/libc/tables.h"

// clang-format off
#define UNARY(X) \
  X(sqrt) X(sin) X(cos) X(tan) X(exp) X(log) X(fabs) X(floor) X(ceil) X(round) X(trunc) X(rint) \
  X(nearbyint) X(roundeven) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) \
  X(atanh) X(exp2) X(exp10) X(expm1) X(log2) X(log10) X(log1p) X(logb) X(cbrt) X(erf) X(erfc) \
  X(tgamma) X(j0) X(j1) X(y0) X(y1)
#define BINARY(X) \
  X(pow) X(atan2) X(fmod) X(hypot) X(fmin) X(fmax) X(fdim) X(remainder) X(copysign) X(nextafter)
// These are called one by one.
#define OTHERS(X) \
  X(fma) X(ldexp) X(scalbn) X(scalbln) X(frexp) X(modf) X(remquo) X(sincos) X(lgamma) X(nan)
#define TO_INTEGER(X) X(lround) X(llround) X(lrint) X(llrint) X(ilogb)
// clang-format on

#define X(name) DECLARE_QUAD(Quad, name, Quad)
UNARY(X)
#undef X
#define X(name) DECLARE_QUAD(Quad, name, Quad, Quad)
BINARY(X)
#undef X
DECLARE_QUAD(Quad, fma, Quad, Quad, Quad)
DECLARE_QUAD(Quad, scalbln, Quad, long)
DECLARE_QUAD(Quad, frexp, Quad, int *)
DECLARE_QUAD(Quad, modf, Quad, Quad *)
DECLARE_QUAD(Quad, remquo, Quad, Quad, int *)
DECLARE_QUAD(Quad, lgamma, Quad)
DECLARE_QUAD(int, ilogb, Quad)

typedef enum {
#define X(name) MATH_##name,
  UNARY(X) BINARY(X) OTHERS(X) TO_INTEGER(X)
#undef X
} Function;

// A variant is a Function and, below it, the float's size.
enum { FUNCTION_SHIFT = 5 };

// One call, with its float operands.
typedef struct {
  Function function;
  unsigned bytes;
  Arguments arguments;
  Real x, y, z;
  bool has_nan;
} Operation;

static bool is_nan(unsigned bytes, Real value) {
  return bytes == 8 ? value.d != value.d : bytes == 4 ? value.f != value.f : value.q != value.q;
}

static Real next_real(Operation *operation) {
  Real value = {.bits = next_float(&operation->arguments, operation->bytes)};
  operation->has_nan |= is_nan(operation->bytes, value);
  return value;
}

static inline void begin(Call *call, Operation *operation, bool gives_float) {
  operation->function = call_variant(call) >> FUNCTION_SHIFT;
  operation->bytes =
      (unsigned)min_u64(call_variant(call) & low_mask(FUNCTION_SHIFT), long_double_bytes(call));
  operation->arguments = arguments_named(call, gives_float ? operation->bytes : 0);
  operation->has_nan = false;
}

// A NaN that a function makes is positive on both machines, whatever it is on the host.
static Bits128 guest_bits(const Operation *operation, Real value) {
  bool is_made = !operation->has_nan && is_nan(operation->bytes, value);
  return is_made ? value.bits & ~sign_bit(operation->bytes) : value.bits;
}

// ARGUMENTS is a macro that gives the argument list for one member of Real.
#define APPLY(operation, name, ARGUMENTS)                        \
  ((operation)->bytes == 8   ? (Real){.d = name ARGUMENTS(d)}    \
   : (operation)->bytes == 4 ? (Real){.f = name##f ARGUMENTS(f)} \
                             : (Real){.q = QUAD(name) ARGUMENTS(q)})
#define LISTED(name) name,
#define ONE(member) (o->x.member)
#define TWO(member) (o->x.member, o->y.member)
#define THREE(member) (o->x.member, o->y.member, o->z.member)

static Real compute(const Operation *o) {
  switch (o->function) {
#define X(name)     \
  case MATH_##name: \
    return APPLY(o, name, ONE);
    UNARY(X)
#undef X
#define X(name)     \
  case MATH_##name: \
    return APPLY(o, name, TWO);
    BINARY(X)
#undef X
    default:
      return APPLY(o, fma, THREE);
  }
}

// The usual case of run_plain(), which spares the result's way through a union in memory.
static bool run_on_doubles(Call *call, Function function) {
  double x = float_register(call, 0)->f64[0];
  double y = function >= MATH_pow ? float_register(call, 1)->f64[0] : 0;
  if (function >= MATH_fma || isunordered(x, y) || call->process->observer)
    return false;
  static double (*const unary[])(double) = {UNARY(LISTED)};
  static double (*const binary[])(double, double) = {BINARY(LISTED)};
  HostScope scope = host_scope_enter(call, false);
  double result = function >= MATH_pow ? binary[function - MATH_pow](x, y) : unary[function](x);
  host_scope_leave(call, scope);
  *float_register(call, 0) = (IrValue){.f64 = {isnan(result) ? fabs(result) : result}};
  return true;
}

static uint64_t run_plain(Call *call) {
  if ((call_variant(call) & low_mask(FUNCTION_SHIFT)) == sizeof(double) &&
      run_on_doubles(call, call_variant(call) >> FUNCTION_SHIFT))
    return 0;
  Operation operation;
  begin(call, &operation, true);
  operation.x = next_real(&operation);
  if (operation.function >= MATH_pow)
    operation.y = next_real(&operation);
  if (operation.function == MATH_fma)
    operation.z = next_real(&operation);
  HostScope scope = host_scope_enter(call, false);
  Real result = compute(&operation);
  host_scope_leave(call, scope);
  return_float(call, operation.bytes, guest_bits(&operation, result));
  return 0;
}

static uint64_t run_nexttoward(Call *call) {
  Operation operation;
  Operation *o = &operation;
  begin(call, o, true);
  o->x = next_real(o);
  Real target = {.bits = next_float(&o->arguments, long_double_bytes(call))};
  Quad to = is_apple(call) ? target.d : target.q;
  Quad from = o->bytes == 8 ? o->x.d : o->bytes == 4 ? o->x.f : o->x.q;
  // Only the direction matters, and narrowing must not lose it.
  to = to > from ? INFINITY : to < from ? -INFINITY : to;
  o->y = o->bytes == 8   ? (Real){.d = (double)to}
         : o->bytes == 4 ? (Real){.f = (float)to}
                         : (Real){.q = to};
  HostScope scope = host_scope_enter(call, false);
  Real result = compute(o);
  host_scope_leave(call, scope);
  return_float(call, o->bytes, result.bits);
  return 0;
}

// lgamma's own sign would go to a global of the host's.
static int sign_of_gamma(const Operation *o) {
  double x = o->bytes == 8 ? o->x.d : o->bytes == 4 ? o->x.f : (double)o->x.q;
  return signbit(x) && (x == 0 || (x != floor(x) && fmod(floor(x), 2) != 0)) ? -1 : 1;
}

static Real log_gamma(const Operation *o) {
  int sign;
  return o->bytes == 8   ? (Real){.d = lgamma_r(o->x.d, &sign)}
         : o->bytes == 4 ? (Real){.f = lgammaf_r(o->x.f, &sign)}
                         : (Real){.q = QUAD(lgamma)(o->x.q)};
}

// The functions with an integer or a pointer after their floats.
static Real compute_mixed(Call *call, const Operation *o, uint64_t last) {
  long power = o->function == MATH_scalbln ? sign_extend(last, 8 * word_bytes(call)) : (int)last;
  int number = 0;
  Real part = {0};
  Real result;
#define WITH_POWER(member) (o->x.member, power)
#define WITH_NUMBER(member) (o->x.member, &number)
#define WITH_PART(member) (o->x.member, &part.member)
#define TWO_WITH_NUMBER(member) (o->x.member, o->y.member, &number)
  switch (o->function) {
    case MATH_modf:
      result = APPLY(o, modf, WITH_PART);
      guest_write(call, last, &part, o->bytes);
      return result;
    case MATH_frexp:
    case MATH_remquo:
      result = o->function == MATH_frexp ? APPLY(o, frexp, WITH_NUMBER)
                                         : APPLY(o, remquo, TWO_WITH_NUMBER);
      guest_store(call, last, 4, (uint64_t)number);
      return result;
    case MATH_lgamma:
      guest_store(call, LIBC_SIGNGAM, 4, (uint64_t)sign_of_gamma(o));
      return log_gamma(o);
    case MATH_nan:
      return o->bytes == 8 ? (Real){.d = NAN} : o->bytes == 4 ? (Real){.f = NAN} : (Real){.q = NAN};
    default:
      return APPLY(o, scalbln, WITH_POWER);
  }
}

static uint64_t run_mixed(Call *call) {
  Operation operation;
  begin(call, &operation, true);
  if (operation.function != MATH_nan)
    operation.x = next_real(&operation);
  if (operation.function == MATH_remquo)
    operation.y = next_real(&operation);
  unsigned last_bytes = operation.function <= MATH_scalbn ? sizeof(int) : word_bytes(call);
  uint64_t last = operation.function == MATH_lgamma
                      ? 0
                      : (uint64_t)next_integer(&operation.arguments, last_bytes);
  HostScope scope = host_scope_enter(call, false);
  Real result = compute_mixed(call, &operation, last);
  host_scope_leave(call, scope);
  return_float(call, operation.bytes, guest_bits(&operation, result));
  return 0;
}

// Apple's forms return the two in registers.
static uint64_t run_sincos(Call *call) {
  Operation operation;
  const Operation *o = &operation;
  begin(call, &operation, false);
  operation.x = next_real(&operation);
  HostScope scope = host_scope_enter(call, false);
  const Bits128 results[] = {guest_bits(o, APPLY(o, sin, ONE)), guest_bits(o, APPLY(o, cos, ONE))};
  host_scope_leave(call, scope);
  for (unsigned i = 0; i < COUNT_OF(results); i++) {
    if (o->function == MATH_sincos)
      guest_write(call, next_word(&operation.arguments), &results[i], o->bytes);
    else
      set_float_argument(call, i, o->bytes, results[i]);
  }
  return 0;
}

// What doesn't fit saturates, as both machines' instructions do.
static uint64_t run_to_integer(Call *call) {
  Operation operation;
  const Operation *o = &operation;
  begin(call, &operation, false);
  operation.x = next_real(&operation);
  if (o->function == MATH_ilogb) {
    int power = o->bytes == 8   ? ilogb(o->x.d)
                : o->bytes == 4 ? ilogbf(o->x.f)
                                : QUAD(ilogb)(o->x.q);
    return (uint64_t)(o->has_nan ? INT_MAX : power == INT_MIN ? -INT_MAX : power);
  }
  Rounding rounding = o->function <= MATH_llround ? ROUND_NEAREST_AWAY : ROUND_DYNAMIC;
  bool is_long = o->function == MATH_lround || o->function == MATH_lrint;
  unsigned how = IR_SIGNED | (call->runtime->convention.floats_are_nan_boxed ? IR_NAN_IS_MAX : 0);
  return (uint64_t)soft_to_integer(
      soft_float(8 * o->bytes, rounding, &call->machine->cpu.float_env), o->x.bits, 0,
      is_long ? 8 * word_bytes(call) : 64, how);
}

// For the classifying functions, the Function is one of these.
enum { CLASSIFY, IS_NAN, IS_INFINITE, IS_FINITE, SIGN_BIT };

static uint64_t run_classify(Call *call) {
  enum { GUEST_NAN, GUEST_INFINITE, GUEST_ZERO, GUEST_SUBNORMAL, GUEST_NORMAL };
  Operation operation;
  begin(call, &operation, false);
  FloatEnv env = {0};
  SoftFloat format = soft_float(8 * operation.bytes, ROUND_NEAREST_EVEN, &env);
  SoftNumber number = soft_unpack(format, next_real(&operation).bits);
  switch ((unsigned)operation.function) {
    case IS_NAN:
      return soft_is_nan(number);
    case IS_INFINITE:
      return number.kind != SOFT_INFINITE ? 0 : number.is_negative ? UINT64_MAX : 1;
    case IS_FINITE:
      return number.kind <= SOFT_FINITE;
    case SIGN_BIT:
      return number.is_negative;
    default:
      if (number.kind == SOFT_FINITE)
        return number.exponent <= -soft_bias(format) ? GUEST_SUBNORMAL : GUEST_NORMAL;
      return soft_is_nan(number)        ? GUEST_NAN
             : number.kind == SOFT_ZERO ? GUEST_ZERO
                                        : GUEST_INFINITE;
  }
}

#define ROWS(name, run, returns, function)                        \
  {name, run, returns, (function) << FUNCTION_SHIFT | 8},         \
      {name "f", run, returns, (function) << FUNCTION_SHIFT | 4}, \
      {name "l", run, returns, (function) << FUNCTION_SHIFT | 16},
#define PLAIN_ROWS(name) ROWS(#name, run_plain, RETURNS_NOTHING, MATH_##name)
#define MIXED_ROWS(name) ROWS(#name, run_mixed, RETURNS_NOTHING, MATH_##name)

// clang-format off
static const Builtin rows[] = {
    UNARY(PLAIN_ROWS)
    BINARY(PLAIN_ROWS)
    PLAIN_ROWS(fma)
    ROWS("nexttoward", run_nexttoward, RETURNS_NOTHING, MATH_nextafter)
    ROWS("__exp10", run_plain, RETURNS_NOTHING, MATH_exp10)
    MIXED_ROWS(ldexp) MIXED_ROWS(scalbn) MIXED_ROWS(scalbln) MIXED_ROWS(frexp) MIXED_ROWS(modf)
    MIXED_ROWS(remquo) MIXED_ROWS(lgamma) MIXED_ROWS(nan)
    ROWS("sincos", run_sincos, RETURNS_NOTHING, MATH_sincos)
    {"__sincos_stret", run_sincos, RETURNS_NOTHING, 8},
    {"__sincosf_stret", run_sincos, RETURNS_NOTHING, 4},
    ROWS("lround", run_to_integer, RETURNS_WORD, MATH_lround)
    ROWS("lrint", run_to_integer, RETURNS_WORD, MATH_lrint)
    ROWS("llround", run_to_integer, RETURNS_INT64, MATH_llround)
    ROWS("llrint", run_to_integer, RETURNS_INT64, MATH_llrint)
    ROWS("ilogb", run_to_integer, RETURNS_INT, MATH_ilogb)
    ROWS("__fpclassify", run_classify, RETURNS_INT, CLASSIFY)
    ROWS("__isnan", run_classify, RETURNS_INT, IS_NAN)
    ROWS("isnan", run_classify, RETURNS_INT, IS_NAN)
    ROWS("__isinf", run_classify, RETURNS_INT, IS_INFINITE)
    ROWS("isinf", run_classify, RETURNS_INT, IS_INFINITE)
    ROWS("__finite", run_classify, RETURNS_INT, IS_FINITE)
    ROWS("finite", run_classify, RETURNS_INT, IS_FINITE)
    ROWS("__signbit", run_classify, RETURNS_INT, SIGN_BIT)
};
// clang-format on

_Static_assert(COUNT_OF(rows) <= 256, "a table has at most 256 rows");
const BuiltinTable math_builtins = BUILTIN_TABLE(rows);
