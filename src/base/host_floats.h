// The program that we are part of may round upward, flush subnormals or trap. Our arithmetic must
// not notice, and the program must get its modes and flags back.
#pragma once

#include <fenv.h>

#include "base/util.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

typedef struct {
  bool has_whole;
  uint32_t status;
  fenv_t whole;
} HostFloats;

static inline void host_floats_use_default(HostFloats *saved) {
#ifdef __x86_64__
  // Saving the x87's state too would take longer than a whole call of a small guest function.
  saved->status = _mm_getcsr();
  saved->has_whole = false;
  if (LIKELY((saved->status & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK))
    return;
#endif
  saved->has_whole = true;
  fegetenv(&saved->whole);
  fesetenv(FE_DFL_ENV);
}

static inline void host_floats_restore(const HostFloats *saved) {
  if (saved->has_whole)
    fesetenv(&saved->whole);
#ifdef __x86_64__
  else if (_mm_getcsr() != saved->status)
    _mm_setcsr(saved->status);
#endif
}
