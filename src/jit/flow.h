// Guest instructions as discovery sees them: lifted once each, with where they have been seen to
// lead.
#pragma once

#include "jit/region.h"

typedef enum { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_UNKNOWN } FlowKind;

typedef struct {
  FlowKind kind;
  uint64_t next;
  uint64_t target;
  bool is_computed;
  const uint64_t *targets;  // Of a computed jump or call; none when there were too many.
  size_t target_count;
  uint32_t counts[2];  // Of a branch: not taken, and taken.
} Flow;

// The instruction's index in Region.instructions, or NO_ID on failure.
uint32_t lift_at(Region *region, uint64_t pc);
Flow observed_flow(Region *region, uint64_t pc);

// Tries to make a branch and its two short ways into one instruction that computes both and
// selects. Returns that one's index and where the ways join, or NO_ID.
uint32_t lift_as_choice(Region *region, uint64_t pc, const Flow *branch, uint64_t *join);
