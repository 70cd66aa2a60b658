// Random structured programs that always end: loops, diamonds, jump tables and recursive calls,
// around integer, float and memory instructions, some of which fault.
#pragma once

#include "isa/isa.h"
#include "support/test.h"

// A program runs from `start` to a system call. It expects the address of GUEST_DATA's middle in
// its first argument, and any values in the other registers. It still ends if each instruction that
// faults is skipped. For AArch64 and RV64.
void program_make(Random *random, const Isa *isa, Text *out);
