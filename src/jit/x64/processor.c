// What the JIT needs of an x86-64 processor under Linux, apart from instructions.

#include <sys/platform/x86.h>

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

uintptr_t host_fault_address(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

void host_redirect_to_site(ucontext_t *context, uintptr_t site_stub, uint32_t site) {
  context->uc_mcontext.gregs[REG_RAX] = site;
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)site_stub;
}
