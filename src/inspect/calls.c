#include "inspect/calls.h"

// Some programs use a call as a jump, which leaves calls that never return.
enum { MOST_CALLS_SKIPPED = 64 };

size_t calls_left_by_return(const CallStack *calls, uint64_t target, uint64_t stack) {
  const Activation *active = calls->active.items;
  size_t count = calls->active.count;
  if (count > 0 && active[count - 1].return_address == target)
    return count - 1;
  while (count > 0 && active[count - 1].return_address && active[count - 1].stack < stack &&
         active[count - 1].return_address != target)
    count--;
  for (size_t at = count; at > 0 && count - at < MOST_CALLS_SKIPPED; at--)
    if (active[at - 1].return_address == target && active[at - 1].stack == stack)
      return at - 1;
  return count;
}
