// The calls in progress in a running machine, kept by watching its calls and returns.
// A zeroed CallStack is empty.
#pragma once

#include "base/vec.h"

typedef struct {
  uint64_t function;        // Where it was entered.
  uint64_t call;            // The instruction or built-in function that called it, or 0.
  uint64_t return_address;  // 0 when it has no caller.
  uint64_t stack;           // The stack pointer that its caller expects back: its frame's top.
} Activation;

enum { CALLS_MOST_TRACKED = 1 << 18 };

typedef struct {
  VEC(Activation) active;  // Outermost first.
  uint64_t untracked;      // Calls beyond those, for want of room.
} CallStack;

// False when the call is only counted.
static inline bool calls_enter(CallStack *calls, Activation activation) {
  if (LIKELY(!calls->untracked && calls->active.count < CALLS_MOST_TRACKED &&
             VEC_PUSH(&calls->active, activation)))
    return true;
  calls->untracked++;
  return false;
}

// How many tracked calls go on after a return to `target` with this stack pointer. A return may end
// several, as longjmp does, or none, when it has lost its way.
size_t calls_left_by_return(const CallStack *calls, uint64_t target, uint64_t stack);
