// Where each jump went while it was being interpreted. The JIT compiles only those paths.
#pragma once

#include "base/vec.h"

typedef struct {
  uint32_t counts[2];     // Not taken, and taken.
  VEC(uint64_t) targets;  // Of a jump to a computed address, in the order that they appeared.
  bool has_too_many_targets;
} JumpProfile;

enum { PROFILE_MOST_TARGETS = 512 };

typedef struct Machine Machine;

// NULL when the instruction at pc was never interpreted, or is no jump.
const JumpProfile *machine_profile_at(const Machine *machine, uint64_t pc);
