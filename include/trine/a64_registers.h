// AArch64's registers, for <trine/a64.h>. X, W and V registers have distinct types. A V register is
// also the B, H, S, D and Q register of its number: the function's name says which is meant.
#ifndef TRINE_A64_REGISTERS_H
#define TRINE_A64_REGISTERS_H

#include "a64_operands.h"

typedef struct TrineA64X {
  unsigned number;
} TrineA64X;

typedef struct TrineA64W {
  unsigned number;
} TrineA64W;

typedef struct TrineA64V {
  unsigned number;
} TrineA64V;

static inline TrineA64X trine_a64_x(unsigned number) {
  TrineA64X x = {number};
  return x;
}

static inline TrineA64W trine_a64_w(unsigned number) {
  TrineA64W w = {number};
  return w;
}

static inline TrineA64V trine_a64_v(unsigned number) {
  TrineA64V v = {number};
  return v;
}

// These differ, though an instruction has the number 31 for both. The wrong one is an error.
#define TRINE_A64_SP trine_a64_x(TRINE_A64_NUMBER_OF_SP)
#define TRINE_A64_WSP trine_a64_w(TRINE_A64_NUMBER_OF_SP)
#define TRINE_A64_XZR trine_a64_x(TRINE_A64_NUMBER_OF_ZR)
#define TRINE_A64_WZR trine_a64_w(TRINE_A64_NUMBER_OF_ZR)

#define TRINE_A64_FP trine_a64_x(29)
#define TRINE_A64_LR trine_a64_x(30)

#define TRINE_A64_X0 trine_a64_x(0)
#define TRINE_A64_X1 trine_a64_x(1)
#define TRINE_A64_X2 trine_a64_x(2)
#define TRINE_A64_X3 trine_a64_x(3)
#define TRINE_A64_X4 trine_a64_x(4)
#define TRINE_A64_X5 trine_a64_x(5)
#define TRINE_A64_X6 trine_a64_x(6)
#define TRINE_A64_X7 trine_a64_x(7)
#define TRINE_A64_X8 trine_a64_x(8)
#define TRINE_A64_X9 trine_a64_x(9)
#define TRINE_A64_X10 trine_a64_x(10)
#define TRINE_A64_X11 trine_a64_x(11)
#define TRINE_A64_X12 trine_a64_x(12)
#define TRINE_A64_X13 trine_a64_x(13)
#define TRINE_A64_X14 trine_a64_x(14)
#define TRINE_A64_X15 trine_a64_x(15)
#define TRINE_A64_X16 trine_a64_x(16)
#define TRINE_A64_X17 trine_a64_x(17)
#define TRINE_A64_X18 trine_a64_x(18)
#define TRINE_A64_X19 trine_a64_x(19)
#define TRINE_A64_X20 trine_a64_x(20)
#define TRINE_A64_X21 trine_a64_x(21)
#define TRINE_A64_X22 trine_a64_x(22)
#define TRINE_A64_X23 trine_a64_x(23)
#define TRINE_A64_X24 trine_a64_x(24)
#define TRINE_A64_X25 trine_a64_x(25)
#define TRINE_A64_X26 trine_a64_x(26)
#define TRINE_A64_X27 trine_a64_x(27)
#define TRINE_A64_X28 trine_a64_x(28)
#define TRINE_A64_X29 trine_a64_x(29)
#define TRINE_A64_X30 trine_a64_x(30)

#define TRINE_A64_W0 trine_a64_w(0)
#define TRINE_A64_W1 trine_a64_w(1)
#define TRINE_A64_W2 trine_a64_w(2)
#define TRINE_A64_W3 trine_a64_w(3)
#define TRINE_A64_W4 trine_a64_w(4)
#define TRINE_A64_W5 trine_a64_w(5)
#define TRINE_A64_W6 trine_a64_w(6)
#define TRINE_A64_W7 trine_a64_w(7)
#define TRINE_A64_W8 trine_a64_w(8)
#define TRINE_A64_W9 trine_a64_w(9)
#define TRINE_A64_W10 trine_a64_w(10)
#define TRINE_A64_W11 trine_a64_w(11)
#define TRINE_A64_W12 trine_a64_w(12)
#define TRINE_A64_W13 trine_a64_w(13)
#define TRINE_A64_W14 trine_a64_w(14)
#define TRINE_A64_W15 trine_a64_w(15)
#define TRINE_A64_W16 trine_a64_w(16)
#define TRINE_A64_W17 trine_a64_w(17)
#define TRINE_A64_W18 trine_a64_w(18)
#define TRINE_A64_W19 trine_a64_w(19)
#define TRINE_A64_W20 trine_a64_w(20)
#define TRINE_A64_W21 trine_a64_w(21)
#define TRINE_A64_W22 trine_a64_w(22)
#define TRINE_A64_W23 trine_a64_w(23)
#define TRINE_A64_W24 trine_a64_w(24)
#define TRINE_A64_W25 trine_a64_w(25)
#define TRINE_A64_W26 trine_a64_w(26)
#define TRINE_A64_W27 trine_a64_w(27)
#define TRINE_A64_W28 trine_a64_w(28)
#define TRINE_A64_W29 trine_a64_w(29)
#define TRINE_A64_W30 trine_a64_w(30)

#define TRINE_A64_V0 trine_a64_v(0)
#define TRINE_A64_V1 trine_a64_v(1)
#define TRINE_A64_V2 trine_a64_v(2)
#define TRINE_A64_V3 trine_a64_v(3)
#define TRINE_A64_V4 trine_a64_v(4)
#define TRINE_A64_V5 trine_a64_v(5)
#define TRINE_A64_V6 trine_a64_v(6)
#define TRINE_A64_V7 trine_a64_v(7)
#define TRINE_A64_V8 trine_a64_v(8)
#define TRINE_A64_V9 trine_a64_v(9)
#define TRINE_A64_V10 trine_a64_v(10)
#define TRINE_A64_V11 trine_a64_v(11)
#define TRINE_A64_V12 trine_a64_v(12)
#define TRINE_A64_V13 trine_a64_v(13)
#define TRINE_A64_V14 trine_a64_v(14)
#define TRINE_A64_V15 trine_a64_v(15)
#define TRINE_A64_V16 trine_a64_v(16)
#define TRINE_A64_V17 trine_a64_v(17)
#define TRINE_A64_V18 trine_a64_v(18)
#define TRINE_A64_V19 trine_a64_v(19)
#define TRINE_A64_V20 trine_a64_v(20)
#define TRINE_A64_V21 trine_a64_v(21)
#define TRINE_A64_V22 trine_a64_v(22)
#define TRINE_A64_V23 trine_a64_v(23)
#define TRINE_A64_V24 trine_a64_v(24)
#define TRINE_A64_V25 trine_a64_v(25)
#define TRINE_A64_V26 trine_a64_v(26)
#define TRINE_A64_V27 trine_a64_v(27)
#define TRINE_A64_V28 trine_a64_v(28)
#define TRINE_A64_V29 trine_a64_v(29)
#define TRINE_A64_V30 trine_a64_v(30)
#define TRINE_A64_V31 trine_a64_v(31)

#endif
