// Keeps compiled accesses inside the guest's window and its guards.
//
// The guards catch any address of up to MEMORY_GUARD_BITS + 1 signed bits. A wider one is checked
// first, and the interpreter gets the instruction if the check fails. An access that succeeds
// proves its address narrow, so a pointer that moves in small steps is checked only once.
#pragma once

#include "jit/region.h"

// Adds a LOAD or STORE to Region.ir, with whatever check it needs.
IrRef emit_checked_access(Region *region, const Node *node, IrInsn access);
