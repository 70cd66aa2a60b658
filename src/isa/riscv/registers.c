#include "isa/riscv/registers.h"

#define X(name, n, role, bytes) \
  { #name, "x" #n, n, bytes, ROLE_##role, n }
#define F(name, n, role) \
  { #name, "f" #n, IR_VECTOR_VARS + (n), 8, ROLE_##role, RV_F0 + (n) }

// clang-format off
#define REGISTERS(bytes) \
  X(zero, 0, FIXED, bytes),      X(ra, 1, LINK, bytes),         X(sp, 2, STACK, bytes),            \
  X(gp, 3, FIXED, bytes),        X(tp, 4, FIXED, bytes),        X(t0, 5, TEMPORARY, bytes),        \
  X(t1, 6, TEMPORARY, bytes),    X(t2, 7, TEMPORARY, bytes),    X(s0, 8, SAVED, bytes),            \
  X(s1, 9, SAVED, bytes),        X(a0, 10, ARGUMENT, bytes),    X(a1, 11, ARGUMENT, bytes),        \
  X(a2, 12, ARGUMENT, bytes),    X(a3, 13, ARGUMENT, bytes),    X(a4, 14, ARGUMENT, bytes),        \
  X(a5, 15, ARGUMENT, bytes),    X(a6, 16, ARGUMENT, bytes),    X(a7, 17, ARGUMENT, bytes),        \
  X(s2, 18, SAVED, bytes),       X(s3, 19, SAVED, bytes),       X(s4, 20, SAVED, bytes),           \
  X(s5, 21, SAVED, bytes),       X(s6, 22, SAVED, bytes),       X(s7, 23, SAVED, bytes),           \
  X(s8, 24, SAVED, bytes),       X(s9, 25, SAVED, bytes),       X(s10, 26, SAVED, bytes),          \
  X(s11, 27, SAVED, bytes),      X(t3, 28, TEMPORARY, bytes),   X(t4, 29, TEMPORARY, bytes),       \
  X(t5, 30, TEMPORARY, bytes),   X(t6, 31, TEMPORARY, bytes),                                      \
  F(ft0, 0, TEMPORARY),  F(ft1, 1, TEMPORARY),  F(ft2, 2, TEMPORARY),  F(ft3, 3, TEMPORARY),       \
  F(ft4, 4, TEMPORARY),  F(ft5, 5, TEMPORARY),  F(ft6, 6, TEMPORARY),  F(ft7, 7, TEMPORARY),       \
  F(fs0, 8, SAVED),      F(fs1, 9, SAVED),      F(fa0, 10, ARGUMENT),  F(fa1, 11, ARGUMENT),       \
  F(fa2, 12, ARGUMENT),  F(fa3, 13, ARGUMENT),  F(fa4, 14, ARGUMENT),  F(fa5, 15, ARGUMENT),       \
  F(fa6, 16, ARGUMENT),  F(fa7, 17, ARGUMENT),  F(fs2, 18, SAVED),     F(fs3, 19, SAVED),          \
  F(fs4, 20, SAVED),     F(fs5, 21, SAVED),     F(fs6, 22, SAVED),     F(fs7, 23, SAVED),          \
  F(fs8, 24, SAVED),     F(fs9, 25, SAVED),     F(fs10, 26, SAVED),    F(fs11, 27, SAVED),         \
  F(ft8, 28, TEMPORARY), F(ft9, 29, TEMPORARY), F(ft10, 30, TEMPORARY),F(ft11, 31, TEMPORARY),
// clang-format on

const IsaRegister rv32_registers[] = {REGISTERS(4)};
const IsaRegister rv64_registers[] = {REGISTERS(8)};

#define TWO(first) (first) + 1, (first) + 2
#define FOUR(first) TWO(first), TWO((first) + 2)
#define EIGHT(first) FOUR(first), FOUR((first) + 4)

const uint8_t rv_numbered_registers[][RV_NUMBERED_NAMES] = {
    [0] = {EIGHT(RV_A0)},
    ['f' - 'a'] = {EIGHT(RV_F0), FOUR(RV_F0 + 8)},
    ['s' - 'a'] = {TWO(RV_S0), TWO(RV_S2), EIGHT(RV_S2 + 2)},
    ['t' - 'a'] = {TWO(5), 7 + 1, FOUR(28)},
    ['x' - 'a'] = {EIGHT(0), FOUR(8)},
};

#define KEY(first, second) ((first) | (second) << 8)

// One or two digits with no leading zero; anything else gives at least 100.
static unsigned number_in(uint64_t key) {
  unsigned first = (unsigned)(key & 0xff) - '0';
  uint64_t second = (key >> 8) - '0';
  if (first > 9 || (key > 0xff && (first == 0 || second > 9)))
    return 100;
  return key > 0xff ? first * 10 + (unsigned)second : first;
}

static unsigned numbered(unsigned letter, unsigned number) {
  if (letter == 'x' || letter == 'f')
    return number > 31 ? RV_NO_REGISTER : number + (letter == 'f' ? RV_F0 : 0);
  if (letter - 'a' >= 26 || number >= RV_NUMBERED_NAMES)
    return RV_NO_REGISTER;
  return (uint8_t)(rv_numbered_registers[letter - 'a'][number] - 1);
}

// The arguments and the saved registers are numbered as in the other bank.
static unsigned float_by_role(unsigned letter, unsigned number) {
  if (letter == 't')
    return number < 8 ? RV_F0 + number : number < 12 ? RV_F0 + 20 + number : RV_NO_REGISTER;
  unsigned twin = letter == 'a' || letter == 's' ? numbered(letter, number) : RV_NO_REGISTER;
  return twin == RV_NO_REGISTER ? twin : RV_F0 + twin;
}

unsigned rv_register_named(Str name) {
  uint64_t key = name_key(name.data, name.size);
  switch (key) {
    case KEY('z', 'e') | KEY('r', 'o') << 16:
      return RV_ZERO;
    case KEY('r', 'a'):
      return RV_RA;
    case KEY('s', 'p'):
      return RV_SP;
    case KEY('g', 'p'):
      return RV_GP;
    case KEY('t', 'p'):
      return RV_TP;
    case KEY('f', 'p'):
      return RV_S0;
    default: {
      unsigned first = key & 0xff, second = key >> 8 & 0xff;
      return first == 'f' && second > '9' ? float_by_role(second, number_in(key >> 16))
                                          : numbered(first, number_in(key >> 8));
    }
  }
}
