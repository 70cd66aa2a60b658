// Built in place of the rest of this folder for a host that has no back end.

#include "jit/jit.h"

bool jit_attach(Machine *machine, const JitOptions *options) {
  (void)machine;
  (void)options;
  return false;
}
