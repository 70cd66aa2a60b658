// Checks a run against the calling convention, and its use of the stack and the heap.
#pragma once

#include "inspect/places.h"

typedef struct Checker Checker;

// Findings are warnings in the process's diags, and `found` is called after each, since the
// program may never stop. `places` must outlive the checker. NULL when memory has run out.
Checker *checker_new(Process *process, const Places *places, void (*found)(void *user), void *user);
// The machine must not run afterwards.
void checker_free(Checker *checker);
// Call this once the start of the program, or a call into it, has been set up.
void checker_begin(Checker *checker);
// What the checker must be told of host calls.
ProcessObserver checker_observer(Checker *checker);
