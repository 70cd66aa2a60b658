// Makes allocations fail. The linker sends every test's malloc, calloc, realloc and free here.
#pragma once

#include <stdbool.h>

// Runs `attempt` with its first allocation failing, then its second, and so on until it needs no
// more. It must return false exactly when one failed, and free all that it allocated.
void fail_each_allocation(bool (*attempt)(void *user), void *user);
// For an attempt that may get by without a detail, such as a name in a report.
bool has_allocation_failed(void);
