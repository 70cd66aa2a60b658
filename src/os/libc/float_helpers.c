// The floating-point helpers that compilers call: for long double, for 128-bit integers, and for
// machines without float registers.
//
// In their names `hf`, `sf`, `df` and `tf` are floats of 16 to 128 bits.

#include "os/libc/tables.h"

typedef enum {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  NEGATE,
  POWER,
  COMPARE_LOW,  // An unordered pair counts as greater, so that < and <= are false.
  COMPARE_HIGH,
  UNORDERED,
  CONVERT,
  TO_SIGNED,
  TO_UNSIGNED,
  FROM_SIGNED,
  FROM_UNSIGNED,
} Operation;

// A variant is an Operation, the float's size and the other type's size, with five bits for each.
enum { FIELD_BITS = 5 };

typedef struct {
  Call *call;
  Operation operation;
  unsigned bytes, other_bytes;
  // Nothing calls a helper for plain float or double work unless floats are in general registers.
  bool in_general;
  Arguments arguments;
} Helper;

static Bits128 next_operand(Helper *helper, unsigned bytes) {
  Bits128 bits = helper->in_general ? next_integer(&helper->arguments, bytes)
                                    : next_float(&helper->arguments, bytes);
  return bytes < 16 ? bits & low_mask(8 * bytes) : bits;
}

static void give_integer(Call *call, unsigned bytes, Bits128 value) {
  if (bytes == 16)
    return_pair(call, value);
  else
    return_integer(call, bytes == 8 ? RETURNS_INT64 : RETURNS_INT, (uint64_t)value);
}

static void give_float(const Helper *helper, unsigned bytes, Bits128 bits) {
  if (helper->in_general)
    give_integer(helper->call, bytes, bits);
  else
    return_float(helper->call, bytes, bits);
}

static SoftFloat format_of(const Helper *helper, unsigned bytes, Rounding rounding) {
  FloatEnv *env = &helper->call->machine->cpu.float_env;
  bool is_valid = rounding != ROUND_DYNAMIC || env->rounding <= ROUND_NEAREST_AWAY;
  return soft_float(8 * bytes, is_valid ? rounding : ROUND_NEAREST_EVEN, env);
}

static Bits128 power(SoftFloat format, Bits128 base, int exponent) {
  Bits128 one = soft_from_integer(format, 1, 0, 32, false);
  unsigned count = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent;
  Bits128 result = count & 1 ? base : one;
  while (count >>= 1) {
    base = soft_multiply(format, base, base);
    if (count & 1)
      result = soft_multiply(format, result, base);
  }
  return exponent < 0 ? soft_divide(format, one, result) : result;
}

static Bits128 calculate(Helper *helper, SoftFloat format, Bits128 a) {
  if (helper->operation == NEGATE)
    return a ^ (Bits128)1 << (8 * helper->bytes - 1);
  if (helper->operation == POWER)
    return power(format, a, (int)next_integer(&helper->arguments, sizeof(int)));
  static Bits128 (*const operations[])(SoftFloat, Bits128, Bits128) = {soft_add, soft_subtract,
                                                                       soft_multiply, soft_divide};
  return operations[helper->operation](format, a, next_operand(helper, helper->bytes));
}

// The other size is 1 for the comparisons that signal on any NaN.
static int compare(Helper *helper, SoftFloat format, Bits128 a) {
  IrFloatCompare outcome = soft_compare(format, a, next_operand(helper, helper->bytes),
                                        helper->other_bytes ? IR_FLOAT_SIGNALING : 0);
  if (helper->operation == UNORDERED)
    return outcome == IR_FLOAT_UNORDERED;
  if (outcome == IR_FLOAT_UNORDERED)
    return helper->operation == COMPARE_LOW ? 2 : -2;
  return outcome == IR_FLOAT_LESS ? -1 : outcome == IR_FLOAT_GREATER;
}

static unsigned float_result_bytes(const Helper *helper) {
  if (helper->operation == CONVERT)
    return helper->other_bytes;
  return helper->operation <= POWER || helper->operation >= FROM_SIGNED ? helper->bytes : 0;
}

static bool uses_general_registers(const Helper *helper) {
  const Call *call = helper->call;
  bool is_wide_integer = helper->operation > CONVERT && helper->other_bytes > word_bytes(call);
  bool is_odd_float = helper->bytes == 16 || helper->bytes == 2 ||
                      (helper->operation == CONVERT && (helper->other_bytes & (16 | 2)));
  return helper->operation != POWER && !is_wide_integer && !is_odd_float;
}

static uint64_t run_helper(Call *call) {
  Helper helper = {.call = call,
                   .operation = call_variant(call) >> 2 * FIELD_BITS,
                   .bytes = (unsigned)bit_field(call_variant(call), FIELD_BITS, FIELD_BITS),
                   .other_bytes = (unsigned)bit_field(call_variant(call), 0, FIELD_BITS)};
  helper.in_general = uses_general_registers(&helper);
  helper.arguments = arguments_named(call, float_result_bytes(&helper));
  Operation operation = helper.operation;
  SoftFloat format = format_of(&helper, helper.bytes, ROUND_DYNAMIC);
  unsigned other_bits = 8 * helper.other_bytes;
  if (operation >= FROM_SIGNED) {
    Bits128 value = next_integer(&helper.arguments, helper.other_bytes);
    give_float(&helper, helper.bytes,
               soft_from_integer(format, value, 0, other_bits, operation == FROM_SIGNED));
    return 0;
  }
  Bits128 a = next_operand(&helper, helper.bytes);
  if (operation <= POWER)
    give_float(&helper, helper.bytes, calculate(&helper, format, a));
  else if (operation <= UNORDERED)
    set_argument(call, 0, (uint64_t)compare(&helper, format, a));
  else if (operation == CONVERT)
    give_float(
        &helper, helper.other_bytes,
        soft_convert(format_of(&helper, helper.other_bytes, ROUND_DYNAMIC), 8 * helper.bytes, a));
  else
    give_integer(call, helper.other_bytes,
                 soft_to_integer(format_of(&helper, helper.bytes, ROUND_TO_ZERO), a, 0, other_bits,
                                 IR_NAN_IS_MAX | (operation == TO_SIGNED ? IR_SIGNED : 0)));
  return 0;
}

// clang-format off
#define ROW(name, operation, bytes, other) \
  {"__" name, run_helper, RETURNS_NOTHING,        \
   ((operation) << FIELD_BITS | (bytes)) << FIELD_BITS | (other)},
#define WITH_INTEGER(mode, bytes, integer, integer_bytes)      \
  ROW("fix" mode integer, TO_SIGNED, bytes, integer_bytes)     \
  ROW("fixuns" mode integer, TO_UNSIGNED, bytes, integer_bytes) \
  ROW("float" integer mode, FROM_SIGNED, bytes, integer_bytes) \
  ROW("floatun" integer mode, FROM_UNSIGNED, bytes, integer_bytes)
#define MODE(mode, bytes)                                                                    \
  ROW("add" mode "3", ADD, bytes, 0) ROW("sub" mode "3", SUBTRACT, bytes, 0)                 \
  ROW("mul" mode "3", MULTIPLY, bytes, 0) ROW("div" mode "3", DIVIDE, bytes, 0)              \
  ROW("neg" mode "2", NEGATE, bytes, 0) ROW("powi" mode "2", POWER, bytes, 0)                \
  ROW("eq" mode "2", COMPARE_LOW, bytes, 0) ROW("ne" mode "2", COMPARE_LOW, bytes, 0)        \
  ROW("lt" mode "2", COMPARE_LOW, bytes, 1) ROW("le" mode "2", COMPARE_LOW, bytes, 1)        \
  ROW("gt" mode "2", COMPARE_HIGH, bytes, 1) ROW("ge" mode "2", COMPARE_HIGH, bytes, 1)      \
  ROW("unord" mode "2", UNORDERED, bytes, 0) WITH_INTEGER(mode, bytes, "si", 4)              \
  WITH_INTEGER(mode, bytes, "di", 8) WITH_INTEGER(mode, bytes, "ti", 16)
#define BETWEEN(narrow, narrow_bytes, wide, wide_bytes)             \
  ROW("extend" narrow wide "2", CONVERT, narrow_bytes, wide_bytes) \
  ROW("trunc" wide narrow "2", CONVERT, wide_bytes, narrow_bytes)

static const Builtin rows[] = {
    MODE("tf", 16) MODE("df", 8) MODE("sf", 4)
    BETWEEN("df", 8, "tf", 16) BETWEEN("sf", 4, "tf", 16) BETWEEN("hf", 2, "tf", 16)
    BETWEEN("sf", 4, "df", 8) BETWEEN("hf", 2, "df", 8) BETWEEN("hf", 2, "sf", 4)
};
// clang-format on

const BuiltinTable float_helper_builtins = BUILTIN_TABLE(rows);
