// Checks float arithmetic once for a run of instructions, instead of once for each.
//
// A host gets NaNs wrong, and perhaps underflow. But a NaN stays one through further arithmetic,
// so only the ends of chains need looking at. A run holds back its MARKs and SETs until then: to a
// guard or a fault within it, it is one long instruction, which the interpreter does again.
#pragma once

#include "jit/region.h"

enum { RUN_MOST_OPERATIONS = 24 };

typedef struct {
  Region *region;
  bool is_open;
  unsigned operation_count;
  IrRef committed[IR_VAR_COUNT];  // The variables as guards see them.
  IrRef first_unchecked;
  IrRef chain_ends[RUN_MOST_OPERATIONS];
  size_t chain_end_count;
  IrRef products[4];  // Those that may have rounded up to a normal number.
  size_t product_count;
  IrRef suspects;  // A mask of the lanes that failed a check, or 0.
} FloatRun;

// Adds any operation but a SET to Region.ir. Float arithmetic opens a run if `may_open`.
IrRef run_emit(FloatRun *run, IrInsn insn, bool may_open);
// While a run is open, variables are set only in IrBuilder.vars. This adds their SETs, between
// instructions. Does nothing if no run is open.
void run_close(FloatRun *run);

static inline bool run_is_full(const FloatRun *run) {
  return run->operation_count + 4 > RUN_MOST_OPERATIONS;
}
