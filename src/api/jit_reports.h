// What the JIT compiles, written out for perf and for people.
#pragma once

#include "api/machine.h"

// Gives the machine a JIT, if its options and the host allow. Returns whether it has one.
bool attach_jit(TrineMachine *machine);
