// Soft float against the host's own arithmetic, in each rounding mode and with its flags.
//
// What hosts disagree on (NaN payloads, flushing, saturation) is checked against QEMU by the
// machines' tests.

#include <fenv.h>
#include <math.h>

#include "ir/evaluate.h"
#include "ir/lanes.h"
#include "ir/soft_float.h"
#include "support/test.h"

#ifdef __x86_64__
typedef __float128 Quad;
enum { HOST_MODES = 0 };
#else
typedef long double Quad;
enum { HOST_MODES = FLOAT_TINY_BEFORE_ROUNDING };
#endif

typedef union {
  Bits128 bits;
  float f32;
  double f64;
  Quad f128;
} Number;

typedef enum {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  CONVERT,
  FROM_INTEGER,
  ROOT,
  FUSED,
  WHOLE
} Operation;

enum { TRIALS = 20000 };

static const int host_roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

// Exponents gather at the ends and the middle, and fractions have long runs, which makes ties.
static Bits128 random_float(Random *random, unsigned bits) {
  SoftFloat f = soft_float(bits, ROUND_TO_ZERO, &(FloatEnv){0});
  uint64_t bias = soft_bias(f);
  uint64_t centres[] = {0, bias / 2, bias, bias, bias + f.fraction_bits, bias * 3 / 2};
  uint64_t exponent = centres[random_below(random, COUNT_OF(centres))];
  uint64_t spread = random_below(random, 2) ? 2 : f.fraction_bits;
  exponent = (exponent + random_below(random, 2 * spread) - spread) & low_mask(f.exponent_bits);
  Bits128 fraction = (Bits128)random_edge(random) << 64 | random_edge(random);
  fraction <<= random_below(random, 2) * random_below(random, 128);
  fraction &= ((Bits128)1 << f.fraction_bits) - 1;
  return (Bits128)(random_below(random, 2) << f.exponent_bits | exponent) << f.fraction_bits |
         fraction;
}

static unsigned source_bits(Operation operation, unsigned bits) {
  return operation != CONVERT ? bits : bits == 128 ? 32 : 2 * bits;
}

#define HOST_OPERATION(name, Type, field, source, root, fused, whole)                      \
  static Bits128 name(Operation operation, const volatile Number *in) {                    \
    Number out = {0};                                                                      \
    out.field = operation == ADD            ? in[0].field + in[1].field                    \
                : operation == SUBTRACT     ? in[0].field - in[1].field                    \
                : operation == MULTIPLY     ? in[0].field * in[1].field                    \
                : operation == DIVIDE       ? in[0].field / in[1].field                    \
                : operation == CONVERT      ? (Type)in[0].source                           \
                : operation == FROM_INTEGER ? (Type)(__int128)in[0].bits                   \
                : operation == ROOT         ? root(in[0].field)                            \
                : operation == FUSED        ? fused(in[0].field, in[1].field, in[2].field) \
                                            : whole(in[0].field);                                 \
    return out.bits;                                                                       \
  }

HOST_OPERATION(host_single, float, f32, f64, sqrtf, fmaf, nearbyintf)
HOST_OPERATION(host_double, double, f64, f128, sqrt, fma, nearbyint)
HOST_OPERATION(host_quad, Quad, f128, f32, sqrtl, fmal, nearbyintl)

static Bits128 on_host(Operation operation, unsigned bits, const Number *in, FloatEnv *env) {
  fesetround(host_roundings[env->rounding]);
  feclearexcept(FE_ALL_EXCEPT);
  volatile Bits128 result = bits == 32   ? host_single(operation, in)
                            : bits == 64 ? host_double(operation, in)
                                         : host_quad(operation, in);
  static const int flags[] = {FE_INEXACT, FE_UNDERFLOW, FE_OVERFLOW, FE_DIVBYZERO, FE_INVALID};
  for (unsigned i = 0; i < COUNT_OF(flags); i++)
    env->flags |= (fetestexcept(flags[i]) != 0) << i;
  fesetround(FE_TONEAREST);
  return result;
}

static Bits128 in_software(Operation operation, unsigned bits, const Number *in, FloatEnv *env) {
  SoftFloat f = soft_float(bits, ROUND_DYNAMIC, env);
  switch (operation) {
    case ADD:
      return soft_add(f, in[0].bits, in[1].bits);
    case SUBTRACT:
      return soft_subtract(f, in[0].bits, in[1].bits);
    case MULTIPLY:
      return soft_multiply(f, in[0].bits, in[1].bits);
    case DIVIDE:
      return soft_divide(f, in[0].bits, in[1].bits);
    case CONVERT:
      return soft_convert(f, source_bits(operation, bits), in[0].bits);
    case FROM_INTEGER:
      return soft_from_integer(f, in[0].bits, 0, 128, true);
    case ROOT:
      return soft_square_root(f, in[0].bits);
    case FUSED:
      return soft_multiply_add(f, in[0].bits, in[1].bits, in[2].bits, 0);
    default:
      return soft_round_to_whole(f, in[0].bits, false);
  }
}

static bool is_nan(unsigned bits, Bits128 a) {
  return soft_is_nan(soft_unpack(soft_float(bits, ROUND_TO_ZERO, &(FloatEnv){0}), a));
}

static void check_against_host(Random *random, Operation operation, unsigned bits) {
  Number in[3];
  for (unsigned i = 0; i < COUNT_OF(in); i++)
    in[i].bits = random_float(random, source_bits(operation, bits));
  // Whether 0 * infinity + NaN is invalid is left to the implementation.
  if (operation == FUSED && is_nan(bits, in[2].bits))
    return;
  FloatEnv ours = {0, random_below(random, COUNT_OF(host_roundings)), HOST_MODES};
  FloatEnv theirs = ours;
  Bits128 got = in_software(operation, bits, in, &ours);
  Bits128 expected = on_host(operation, bits, in, &theirs);
  bool agrees = is_nan(bits, expected) ? is_nan(bits, got) : got == expected;
  if (!agrees || ours.flags != theirs.flags)
    fail_msg("operation %d on %u bits, rounding %d: ..%llx ..%llx gave ..%llx/%x, not ..%llx/%x",
             operation, bits, ours.rounding, (long long)in[0].bits, (long long)in[1].bits,
             (long long)got, ours.flags, (long long)expected, theirs.flags);
}

TEST(test_results_and_flags_match_the_host) {
  Random random = {1};
  for (unsigned bits = 32; bits <= 128; bits *= 2)
    for (Operation operation = ADD; operation <= (bits == 128 ? FROM_INTEGER : WHOLE); operation++)
      for (unsigned i = 0; i < TRIALS; i++)
        check_against_host(&random, operation, bits);
}

TEST(test_quads_become_wide_integers) {
  Random random = {2};
  for (unsigned i = 0; i < TRIALS; i++) {
    Number in = {random_float(&random, 128)};
    if (!(in.f128 > -0x1p127 && in.f128 < 0x1p127))
      continue;
    SoftFloat f = soft_float(128, ROUND_TO_ZERO, &(FloatEnv){0});
    assert_true(soft_to_integer(f, in.bits, 0, 128, IR_SIGNED) == (Bits128)(__int128)in.f128);
  }
}

// Only with "inexact" already set may evaluation use the host, and that must change nothing else.
TEST(test_the_short_cut_changes_nothing) {
  Random random = {3};
  for (unsigned i = 0; i < 20 * TRIALS; i++) {
    IrType source = random_below(&random, 2) ? IR_F32 : IR_F64;
    IrInsn insn = {IR_FADD + random_below(&random, IR_TO_INTEGER - IR_FADD + 1), source,
                   .aux = source << IR_SOURCE_TYPE_SHIFT | random_below(&random, 2)};
    if (insn.op == IR_FCONVERT)
      insn.type = source == IR_F32 ? IR_F64 : IR_F32;
    if (insn.op == IR_TO_INTEGER) {
      insn.type = random_below(&random, 2) ? IR_I32 : IR_I64;
      insn.aux |= random_below(&random, 2) * IR_SIGNED;
    }
    IrValue in[3];
    for (unsigned j = 0; j < COUNT_OF(in); j++)
      in[j] = value_of((uint64_t)random_float(&random, ir_types[source].lane_bits));
    FloatEnv slow = {.modes = random_bits(&random) & FLOAT_TINY_BEFORE_ROUNDING};
    FloatEnv fast = {FLOAT_INEXACT, .modes = slow.modes};
    assert_int_equal(ir_evaluate(&insn, in[0], in[1], in[2], &fast).u64[0],
                     ir_evaluate(&insn, in[0], in[1], in[2], &slow).u64[0]);
    assert_int_equal(fast.flags, slow.flags | FLOAT_INEXACT);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_results_and_flags_match_the_host),
      cmocka_unit_test(test_quads_become_wide_integers),
      cmocka_unit_test(test_the_short_cut_changes_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
