// What the JIT needs of an x86-64 processor under Linux, apart from instructions.

#include <sys/platform/x86.h>
#include <xmmintrin.h>

#include "jit/x64/select.h"

bool host_is_capable(void) {
  return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
         CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(LZCNT);
}

// RCX and RDX stay unpinned, for the ways out of a region to use.
void host_assign_registers(Linkage *linkage, const Memory *memory, const IrVar *vars,
                           size_t count) {
  static const Reg pinnable[] = {RBX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14};
  RegSet reserved = 1U << SCRATCH | 1U << RSP | 1U << MACHINE;
  if (memory->base > IR_MAX_OFFSET)
    reserved |= 1U << WINDOW;
  linkage->allocatable = (low_mask(16) & ~reserved) | low_mask(OTHER_VECTOR_SCRATCH - XMM0) << XMM0;
  for (size_t i = 0; i < count && i < COUNT_OF(pinnable); i++)
    if (vars[i] < IR_VECTOR_VARS)
      linkage->pinned[vars[i]] = pinnable[i];
}

unsigned host_float_flags(void) {
  unsigned status = _mm_getcsr();
  return (status & _MM_EXCEPT_INVALID ? FLOAT_INVALID : 0) |
         (status & _MM_EXCEPT_DIV_ZERO ? FLOAT_DIVIDE_BY_ZERO : 0) |
         (status & _MM_EXCEPT_OVERFLOW ? FLOAT_OVERFLOW : 0) |
         (status & _MM_EXCEPT_UNDERFLOW ? FLOAT_UNDERFLOW : 0) |
         (status & _MM_EXCEPT_INEXACT ? FLOAT_INEXACT : 0);
}

void host_keep_float_flags(unsigned flags) {
  if (host_float_flags() & ~flags)
    _mm_setcsr(_MM_MASK_MASK);
}

uint32_t host_enter_float_mode(void) {
  uint32_t saved = _mm_getcsr();
  if ((saved & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
    _mm_setcsr(_MM_MASK_MASK);
  return saved;
}

void host_leave_float_mode(uint32_t saved) {
  if (_mm_getcsr() != saved)
    _mm_setcsr(saved);
}

uintptr_t host_fault_address(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

void host_redirect_to_site(ucontext_t *context, uintptr_t site_stub, uint32_t site) {
  context->uc_mcontext.gregs[REG_RAX] = site;
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)site_stub;
}
