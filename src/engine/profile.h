// Where each jump went while it was being interpreted, and what each division divided by. The JIT
// compiles only those paths.
#pragma once

#include "base/vec.h"

typedef struct {
  uint32_t counts[2];     // Not taken, and taken.
  VEC(uint64_t) targets;  // Of a jump to a computed address, in the order that they appeared.
  bool has_too_many_targets;
  uint64_t divisor;  // The latest. For a division, `counts` are how often it stayed and changed.
} Profile;

enum { PROFILE_MOST_TARGETS = 512 };

typedef struct Machine Machine;

// NULL when the instruction at pc was never interpreted, or is neither.
const Profile *machine_profile_at(const Machine *machine, uint64_t pc);
