// Where AArch64's registers live among the IR's variables.
#pragma once

#include "ir/state.h"

enum {
  A64_VAR_X0 = 0,
  A64_VAR_FRAME = 29,
  A64_VAR_LINK = 30,
  A64_VAR_SP = 31,
  A64_VAR_THREAD,     // TPIDR_EL0
  A64_VAR_EXCLUSIVE,  // One more than the address of an open exclusive load, or 0.
  A64_VAR_V0 = IR_VECTOR_VARS,
  A64_VAR_SATURATED = A64_VAR_V0 + 32,  // FPSR.QC is whether any bit of this is set.
};

// FPCR and FPSR are views of the FloatEnv and of A64_VAR_SATURATED.
enum { A64_FPSR_SATURATED = 1 << 27 };

uint32_t a64_pack_fpcr(FloatEnv env);
uint32_t a64_pack_fpsr(unsigned flags, IrValue saturated);
FloatEnv a64_unpack_float_registers(uint32_t fpcr, uint32_t fpsr);
