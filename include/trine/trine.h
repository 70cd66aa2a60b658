// Trine assembles, links and runs programs for UCPU, AArch64 and RISC-V. To emit code from C, see
// <trine/emit.h>.
//
// The library never prints, exits or aborts, and separate objects work from separate threads.
#ifndef TRINE_TRINE_H
#define TRINE_TRINE_H

#include "debugger.h"
#include "inspect.h"
#include "machine.h"
#include "program.h"

// As in "1.2.3".
TRINE_API const char *trine_version(void);

#endif
