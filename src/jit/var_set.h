// Sets of IR variables.
#pragma once

#include "ir/state.h"

typedef unsigned __int128 VarSet;

#define ALL_VARS (~(VarSet)0)

static inline VarSet var_bit(unsigned var) {
  return (VarSet)1 << var;
}

static inline bool has_var(VarSet set, unsigned var) {
  return (uint64_t)(set >> (var & 64)) >> (var & 63) & 1;
}

static inline unsigned count_vars(VarSet set) {
  return (unsigned)(__builtin_popcountll((uint64_t)set) +
                    __builtin_popcountll((uint64_t)(set >> 64)));
}

// Removes the lowest and puts it in `var`. False when the set is empty.
static inline bool take_var(VarSet *set, unsigned *var) {
  if (!*set)
    return false;
  uint64_t low = (uint64_t)*set;
  *var = (unsigned)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(*set >> 64)));
  *set &= *set - 1;
  return true;
}

static inline VarSet bank_vars(bool is_vector) {
  return is_vector ? ALL_VARS << IR_VECTOR_VARS : ~(ALL_VARS << IR_VECTOR_VARS);
}
