// The integer helpers that compilers call: what a machine has no instruction for.
//
// Their names end in the operands' mode: `si` is 32 bits, `di` 64 and `ti` 128.

#include "os/libc/tables.h"

typedef enum {
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  DIVIDE_UNSIGNED,
  REMAINDER_UNSIGNED,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_SIGNED,
  SWAP_BYTES,
  LEADING_ZEROS,  // From here on the result is an int.
  TRAILING_ZEROS,
  FIRST_SET,
  LEADING_SIGNS,
  COUNT_ONES,
  PARITY,
} Operation;

// A variant is an Operation and, below it, the operands' size.
enum { OPERATION_SHIFT = 5 };

static Bits128 zero_extended(Bits128 value, unsigned bits) {
  return value << (128 - bits) >> (128 - bits);
}

static __int128 sign_extended(Bits128 value, unsigned bits) {
  return (__int128)(value << (128 - bits)) >> (128 - bits);
}

static unsigned length_of(Bits128 value) {
  return value >> 64 ? 64 + bit_length((uint64_t)(value >> 64)) : bit_length((uint64_t)value);
}

// By zero, the results are those of RISC-V's instructions.
static Bits128 divide(Operation operation, Bits128 a, Bits128 b, unsigned bits) {
  bool wants_quotient = operation == DIVIDE || operation == DIVIDE_UNSIGNED;
  if (b == 0)
    return wants_quotient ? ~b : a;
  if (operation >= DIVIDE_UNSIGNED)
    return wants_quotient ? a / b : a % b;
  __int128 x = sign_extended(a, bits);
  __int128 y = sign_extended(b, bits);
  if (y == -1)
    return wants_quotient ? -a : 0;
  return (Bits128)(wants_quotient ? x / y : x % y);
}

static unsigned count_bits(Operation operation, Bits128 a, unsigned bits) {
  unsigned ones =
      (unsigned)(__builtin_popcountll((uint64_t)a) + __builtin_popcountll((uint64_t)(a >> 64)));
  switch (operation) {
    case LEADING_ZEROS:
      return bits - length_of(a);
    case TRAILING_ZEROS:
      return a ? length_of(a & -a) - 1 : bits;
    case FIRST_SET:
      return length_of(a & -a);
    case LEADING_SIGNS:
      return bits - 1 - length_of(sign_extended(a, bits) < 0 ? zero_extended(~a, bits) : a);
    default:
      return operation == PARITY ? ones & 1 : ones;
  }
}

static Bits128 compute(Operation operation, Bits128 a, Bits128 b, unsigned bits) {
  switch (operation) {
    case MULTIPLY:
      return a * b;
    case SHIFT_LEFT:
      return a << (b & (bits - 1));
    case SHIFT_RIGHT:
      return a >> (b & (bits - 1));
    case SHIFT_RIGHT_SIGNED:
      return (Bits128)(sign_extended(a, bits) >> (b & (bits - 1)));
    case SWAP_BYTES:
      return __builtin_bswap64((uint64_t)a) >> (64 - min_u64(bits, 64));
    default:
      return divide(operation, a, b, bits);
  }
}

static uint64_t run_integer(Call *call) {
  Operation operation = call_variant(call) >> OPERATION_SHIFT;
  unsigned bytes = call_variant(call) & low_mask(OPERATION_SHIFT);
  bytes = bytes ? bytes : word_bytes(call);
  Arguments arguments = arguments_named(call, 0);
  Bits128 a = zero_extended(next_integer(&arguments, bytes), 8 * bytes);
  if (operation >= LEADING_ZEROS)
    return count_bits(operation, a, 8 * bytes);
  unsigned b_bytes = operation >= SHIFT_LEFT ? 1 : bytes;
  Bits128 b =
      operation == SWAP_BYTES ? 0 : zero_extended(next_integer(&arguments, b_bytes), 8 * b_bytes);
  Bits128 result = compute(operation, a, b, 8 * bytes);
  if (bytes == sizeof result)
    return_pair(call, result);
  return (uint64_t)result;
}

bool libgcc_lift(IrBuilder *ir, const Isa *isa, const Builtin *builtin) {
  static const uint8_t operations[PARITY + 1] = {[SWAP_BYTES] = IR_BYTE_SWAP,
                                                 [LEADING_ZEROS] = IR_CLZ,
                                                 [TRAILING_ZEROS] = IR_CTZ,
                                                 [COUNT_ONES] = IR_POPCOUNT};
  unsigned bytes = builtin->variant & low_mask(OPERATION_SHIFT);
  if (builtin->run != run_integer || isa->word_bytes != 8 || (bytes != 4 && bytes != 8) ||
      !operations[builtin->variant >> OPERATION_SHIFT])
    return false;
  IrVar var = isa->convention.arguments[0];
  IrRef result = ir_unary(ir, operations[builtin->variant >> OPERATION_SHIFT],
                          bytes == 8 ? IR_I64 : IR_I32, ir_get(ir, var));
  ir_set(ir, var, ir_extend(ir, result, 8 * bytes, isa->convention.int_is_sign_extended));
  return true;
}

// The variant is the size. A third argument points to an int that says whether it overflowed.
static uint64_t run_multiply_checked(Call *call) {
  unsigned bytes = call_variant(call);
  Arguments arguments = arguments_named(call, 0);
  __int128 a = sign_extended(next_integer(&arguments, bytes), 8 * bytes);
  __int128 b = sign_extended(next_integer(&arguments, bytes), 8 * bytes);
  Bits128 product = (Bits128)a * (Bits128)b;
  bool overflows = a == -1 ? b != 0 && sign_extended(product, 8 * bytes) == b
                           : a != 0 && sign_extended(product, 8 * bytes) / a != b;
  if (guest_store(call, next_word(&arguments), 4, overflows) && bytes == sizeof product)
    return_pair(call, product);
  return (uint64_t)product;
}

// A stack probe has nothing to do: every page of the stack is there from the start.
static uint64_t run_probe_stack(Call *call) {
  (void)call;
  return 0;
}

#define ROW(name, operation, returns, bytes) \
  { name, run_integer, returns, (operation) << OPERATION_SHIFT | (bytes) }
#define ARITHMETIC(name, operation)                                                         \
  ROW(name "si3", operation, RETURNS_INT, 4), ROW(name "di3", operation, RETURNS_INT64, 8), \
      ROW(name "ti3", operation, RETURNS_NOTHING, 16)
#define COUNTING(name, operation)                                                         \
  ROW(name "si2", operation, RETURNS_INT, 4), ROW(name "di2", operation, RETURNS_INT, 8), \
      ROW(name "ti2", operation, RETURNS_INT, 16)

static const Builtin rows[] = {
    ARITHMETIC("__mul", MULTIPLY),
    ARITHMETIC("__div", DIVIDE),
    ARITHMETIC("__mod", REMAINDER),
    ARITHMETIC("__udiv", DIVIDE_UNSIGNED),
    ARITHMETIC("__umod", REMAINDER_UNSIGNED),
    ARITHMETIC("__ashl", SHIFT_LEFT),
    ARITHMETIC("__lshr", SHIFT_RIGHT),
    ARITHMETIC("__ashr", SHIFT_RIGHT_SIGNED),
    COUNTING("__clz", LEADING_ZEROS),
    COUNTING("__ctz", TRAILING_ZEROS),
    COUNTING("__ffs", FIRST_SET),
    COUNTING("__clrsb", LEADING_SIGNS),
    COUNTING("__popcount", COUNT_ONES),
    COUNTING("__parity", PARITY),
    ROW("__bswapsi2", SWAP_BYTES, RETURNS_INT, 4),
    ROW("__bswapdi2", SWAP_BYTES, RETURNS_INT64, 8),
    ROW("htonl", SWAP_BYTES, RETURNS_INT, 4),
    ROW("ntohl", SWAP_BYTES, RETURNS_INT, 4),
    ROW("htons", SWAP_BYTES, RETURNS_INT, 2),
    ROW("ntohs", SWAP_BYTES, RETURNS_INT, 2),
    ROW("ffs", FIRST_SET, RETURNS_INT, 4),
    ROW("ffsl", FIRST_SET, RETURNS_INT, 0),
    ROW("ffsll", FIRST_SET, RETURNS_INT, 8),
    {"__mulodi4", run_multiply_checked, RETURNS_INT64, 8},
    {"__muloti4", run_multiply_checked, RETURNS_NOTHING, 16},
    {"__chkstk_darwin", run_probe_stack, RETURNS_NOTHING, 0},
};

const BuiltinTable libgcc_builtins = BUILTIN_TABLE(rows);
