// Atomic operations that compilers call out of line. With one thread, each is a load and a store.

#include "os/libc/tables.h"

typedef enum { SWAP, ADD, SUBTRACT, AND, CLEAR, OR, XOR, NAND, LOAD, COMPARE_AND_SWAP } Operation;

// A variant is an Operation and, below it, the size.
enum { OPERATION_SHIFT = 5 };

static Operation operation_of(const Call *call) {
  return call_variant(call) >> OPERATION_SHIFT;
}

static unsigned size_of(const Call *call) {
  return call_variant(call) & low_mask(OPERATION_SHIFT);
}

static Bits128 combine(Operation operation, Bits128 old, Bits128 operand) {
  const Bits128 results[] = {
      [SWAP] = operand,      [ADD] = old + operand,     [SUBTRACT] = old - operand,
      [AND] = old & operand, [CLEAR] = old & ~operand,  [OR] = old | operand,
      [XOR] = old ^ operand, [NAND] = ~(old & operand), [COMPARE_AND_SWAP] = operand};
  return results[operation];
}

// Gives the old value. A comparison that fails stores nothing.
static Bits128 update(Call *call, uint64_t address, Bits128 expected, Bits128 operand) {
  Operation operation = operation_of(call);
  unsigned size = size_of(call);
  Bits128 old = 0;
  void *place = guest_span(call, address, size, operation == LOAD ? ACCESS_READ : ACCESS_WRITE);
  if (!place)
    return 0;
  memcpy(&old, place, size);
  if (operation != LOAD && (operation != COMPARE_AND_SWAP || memcmp(&old, &expected, size) == 0))
    memcpy(place, &(Bits128){combine(operation, old, operand)}, size);
  return old;
}

static uint64_t give(Call *call, Bits128 value) {
  unsigned size = size_of(call);
  if (call_stopped(call))
    return 0;
  if (size > word_bytes(call))
    return_pair(call, value);
  else
    return_integer(call, size <= 4 ? RETURNS_INT : RETURNS_WORD, (uint64_t)value);
  return 0;
}

// AArch64's take the address last.
static uint64_t run_outline(Call *call) {
  Arguments arguments = arguments_named(call, 0);
  bool compares = operation_of(call) == COMPARE_AND_SWAP;
  Bits128 expected = compares ? next_integer(&arguments, size_of(call)) : 0;
  Bits128 operand = next_integer(&arguments, size_of(call));
  return give(call, update(call, next_word(&arguments), expected, operand));
}

static uint64_t run_fetch(Call *call) {
  Arguments arguments = arguments_named(call, 0);
  uint64_t address = next_word(&arguments);
  Bits128 operand = operation_of(call) == LOAD ? 0 : next_integer(&arguments, size_of(call));
  return give(call, update(call, address, 0, operand));
}

static uint64_t run_compare_exchange(Call *call) {
  unsigned size = size_of(call);
  Arguments arguments = arguments_named(call, 0);
  uint64_t address = next_word(&arguments);
  void *expected_place = guest_span(call, next_word(&arguments), size, ACCESS_WRITE);
  Bits128 expected = 0;
  if (!expected_place)
    return 0;
  memcpy(&expected, expected_place, size);
  Bits128 old = update(call, address, expected, next_integer(&arguments, size));
  if (!call_stopped(call))
    memcpy(expected_place, &old, size);
  return old == expected;
}

static uint64_t run_sync_compare(Call *call) {
  Arguments arguments = arguments_named(call, 0);
  uint64_t address = next_word(&arguments);
  Bits128 expected = next_integer(&arguments, size_of(call));
  Bits128 old = update(call, address, expected, next_integer(&arguments, size_of(call)));
  if (call->builtin->returns == RETURNS_INT)
    return memcmp(&old, &expected, size_of(call)) == 0;
  return give(call, old);
}

// clang-format off
#define ROW(name, run, returns, operation, size) \
  {name, run, returns, (operation) << OPERATION_SHIFT | (size)},
#define ORDER(name, order, operation, size) \
  ROW("__aarch64_" #name #size #order, run_outline, RETURNS_NOTHING, operation, size)
#define ORDERS(name, operation, size)                                     \
  ORDER(name, _relax, operation, size) ORDER(name, _acq, operation, size) \
  ORDER(name, _rel, operation, size) ORDER(name, _sync, operation, size)  \
  ORDER(name, _acq_rel, operation, size)
#define OUTLINE(size)                                                                      \
  ORDERS(cas, COMPARE_AND_SWAP, size) ORDERS(swp, SWAP, size) ORDERS(ldadd, ADD, size) \
  ORDERS(ldclr, CLEAR, size) ORDERS(ldset, OR, size) ORDERS(ldeor, XOR, size)

static const Builtin outline_rows[] = {
    OUTLINE(1) OUTLINE(2) OUTLINE(4) OUTLINE(8) ORDERS(cas, COMPARE_AND_SWAP, 16)
};

#define FETCH(name, operation, size) \
  ROW(name "_" #size, run_fetch, RETURNS_NOTHING, operation, size)
#define BOTH_FETCHES(name, operation, size) \
  FETCH("__atomic_fetch_" name, operation, size) FETCH("__sync_fetch_and_" name, operation, size)
#define COMPARING(name, run, returns, size) \
  ROW(name "_" #size, run, returns, COMPARE_AND_SWAP, size)
#define LIBRARY(size)                                                                  \
  FETCH("__atomic_load", LOAD, size) FETCH("__atomic_store", SWAP, size)               \
  FETCH("__atomic_exchange", SWAP, size) FETCH("__sync_lock_test_and_set", SWAP, size) \
  BOTH_FETCHES("add", ADD, size) BOTH_FETCHES("sub", SUBTRACT, size)                   \
  BOTH_FETCHES("and", AND, size) BOTH_FETCHES("or", OR, size)                          \
  BOTH_FETCHES("xor", XOR, size) BOTH_FETCHES("nand", NAND, size)                      \
  COMPARING("__atomic_compare_exchange", run_compare_exchange, RETURNS_INT, size)      \
  COMPARING("__sync_bool_compare_and_swap", run_sync_compare, RETURNS_INT, size)       \
  COMPARING("__sync_val_compare_and_swap", run_sync_compare, RETURNS_NOTHING, size)

static const Builtin rows[] = {LIBRARY(1) LIBRARY(2) LIBRARY(4) LIBRARY(8) LIBRARY(16)};
// clang-format on

const BuiltinTable outline_atomic_builtins = BUILTIN_TABLE(outline_rows);
const BuiltinTable atomic_builtins = BUILTIN_TABLE(rows);
