// The instructions that put a constant in a register.
#pragma once

#include "base/util.h"

typedef struct {
  uint32_t words[9];  // The longest takes eight, and a search for a shorter may try one more.
  unsigned count;
} RvSequence;

// As GNU as expands `li`. On RV32 the value is the sign extension of its 32 bits.
void rv_load_constant(RvSequence *out, unsigned rd, int64_t value, unsigned word_bytes);
