// RISC-V's registers, for <trine/riscv.h>. The two banks have distinct types.
#ifndef TRINE_RISCV_REGISTERS_H
#define TRINE_RISCV_REGISTERS_H

typedef struct TrineRvX {
  unsigned number;
} TrineRvX;

typedef struct TrineRvF {
  unsigned number;
} TrineRvF;

static inline TrineRvX trine_rv_x(unsigned number) {
  TrineRvX x = {number};
  return x;
}

static inline TrineRvF trine_rv_f(unsigned number) {
  TrineRvF f = {number};
  return f;
}

#define TRINE_RV_ZERO trine_rv_x(0)
#define TRINE_RV_RA trine_rv_x(1)
#define TRINE_RV_SP trine_rv_x(2)
#define TRINE_RV_GP trine_rv_x(3)
#define TRINE_RV_TP trine_rv_x(4)
#define TRINE_RV_T0 trine_rv_x(5)
#define TRINE_RV_T1 trine_rv_x(6)
#define TRINE_RV_T2 trine_rv_x(7)
#define TRINE_RV_S0 trine_rv_x(8)
#define TRINE_RV_S1 trine_rv_x(9)
#define TRINE_RV_A0 trine_rv_x(10)
#define TRINE_RV_A1 trine_rv_x(11)
#define TRINE_RV_A2 trine_rv_x(12)
#define TRINE_RV_A3 trine_rv_x(13)
#define TRINE_RV_A4 trine_rv_x(14)
#define TRINE_RV_A5 trine_rv_x(15)
#define TRINE_RV_A6 trine_rv_x(16)
#define TRINE_RV_A7 trine_rv_x(17)
#define TRINE_RV_S2 trine_rv_x(18)
#define TRINE_RV_S3 trine_rv_x(19)
#define TRINE_RV_S4 trine_rv_x(20)
#define TRINE_RV_S5 trine_rv_x(21)
#define TRINE_RV_S6 trine_rv_x(22)
#define TRINE_RV_S7 trine_rv_x(23)
#define TRINE_RV_S8 trine_rv_x(24)
#define TRINE_RV_S9 trine_rv_x(25)
#define TRINE_RV_S10 trine_rv_x(26)
#define TRINE_RV_S11 trine_rv_x(27)
#define TRINE_RV_T3 trine_rv_x(28)
#define TRINE_RV_T4 trine_rv_x(29)
#define TRINE_RV_T5 trine_rv_x(30)
#define TRINE_RV_T6 trine_rv_x(31)

#define TRINE_RV_FT0 trine_rv_f(0)
#define TRINE_RV_FT1 trine_rv_f(1)
#define TRINE_RV_FT2 trine_rv_f(2)
#define TRINE_RV_FT3 trine_rv_f(3)
#define TRINE_RV_FT4 trine_rv_f(4)
#define TRINE_RV_FT5 trine_rv_f(5)
#define TRINE_RV_FT6 trine_rv_f(6)
#define TRINE_RV_FT7 trine_rv_f(7)
#define TRINE_RV_FS0 trine_rv_f(8)
#define TRINE_RV_FS1 trine_rv_f(9)
#define TRINE_RV_FA0 trine_rv_f(10)
#define TRINE_RV_FA1 trine_rv_f(11)
#define TRINE_RV_FA2 trine_rv_f(12)
#define TRINE_RV_FA3 trine_rv_f(13)
#define TRINE_RV_FA4 trine_rv_f(14)
#define TRINE_RV_FA5 trine_rv_f(15)
#define TRINE_RV_FA6 trine_rv_f(16)
#define TRINE_RV_FA7 trine_rv_f(17)
#define TRINE_RV_FS2 trine_rv_f(18)
#define TRINE_RV_FS3 trine_rv_f(19)
#define TRINE_RV_FS4 trine_rv_f(20)
#define TRINE_RV_FS5 trine_rv_f(21)
#define TRINE_RV_FS6 trine_rv_f(22)
#define TRINE_RV_FS7 trine_rv_f(23)
#define TRINE_RV_FS8 trine_rv_f(24)
#define TRINE_RV_FS9 trine_rv_f(25)
#define TRINE_RV_FS10 trine_rv_f(26)
#define TRINE_RV_FS11 trine_rv_f(27)
#define TRINE_RV_FT8 trine_rv_f(28)
#define TRINE_RV_FT9 trine_rv_f(29)
#define TRINE_RV_FT10 trine_rv_f(30)
#define TRINE_RV_FT11 trine_rv_f(31)

#endif
