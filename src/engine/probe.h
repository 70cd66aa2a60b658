// Probes let a tool follow a run at nearly the interpreter's speed.
//
// The tool marks the variables and bytes that it cares about, and is called only for instructions
// that touch a mark. What a mark means is the tool's business.
#pragma once

#include "base/arena.h"
#include "ir/builder.h"

// A bit for each variable. The operators & | ~ apply.
typedef uint64_t VarSet __attribute__((vector_size(16)));

static inline VarSet var_set_of(IrVar var) {
  uint64_t bit = (uint64_t)1 << var % 64;
  return (VarSet){var < 64 ? bit : 0, var >= 64 && var < IR_VAR_COUNT ? bit : 0};
}

static inline bool var_set_is_empty(VarSet set) {
  return !(set[0] | set[1]);
}

static inline bool var_set_has(VarSet set, IrVar var) {
  return !var_set_is_empty(set & var_set_of(var));
}

// Removes the lowest member of a set that isn't empty.
static inline IrVar var_set_take(VarSet *set) {
  uint64_t low = (*set)[0], high = (*set)[1];
  *set = (VarSet){low & (low - 1), low ? high : high & (high - 1)};
  return (IrVar)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high));
}

typedef struct Probe Probe;
typedef struct Prober Prober;

// What happens around one instruction. The tool may shrink `reads` at any time.
struct Probe {
  VarSet reads, writes;
  // The bytes that it accesses, counted from the address of its first access: up to
  // PROBE_MOST_BYTES, or 0 to leave them untested.
  uint8_t access_size;
  // Called in place of prober_overwrite() when the instruction reads a marked variable or accesses
  // a marked byte. Nothing has changed yet. `address` is that of the first access.
  void (*before)(Prober *prober, Probe *probe, uint64_t address);
  // Unless NULL, called once the variables have been set. `target` is that of a JUMP.
  void (*after)(Prober *prober, Probe *probe, uint64_t target);
};

enum { PROBE_MOST_BYTES = 16 };

struct Prober {
  // The engine may apply the writes of a block as it enters it, if it reads nothing marked.
  VarSet marked;
  VarSet written;  // Only ever added to by the engine.
  // Not 0 for a marked byte. It goes on PROBE_MOST_BYTES past the memory's limit.
  uint8_t *marks;
  // Makes the probe for an instruction that is being translated, in an arena that lasts as long as
  // the translation. NULL when memory has run out.
  Probe *(*make_probe)(Prober *prober, Arena *arena, const IrBuilder *ir, uint64_t pc);
};

static inline void prober_overwrite(Prober *prober, VarSet vars) {
  prober->marked &= ~vars;
  prober->written |= vars;
}

typedef struct Machine Machine;

// From now on only the interpreter runs. The prober must outlive the machine's runs.
void machine_set_prober(Machine *machine, Prober *prober);
