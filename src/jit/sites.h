// Sites: the places where compiled code may hand an instruction back to the interpreter.
//
// Each has a snapshot, a short program that rebuilds the variables which the CpuState doesn't hold
// there: from registers, from memory, from constants, and by computing what the code never did.
#pragma once

#include "engine/machine.h"
#include "jit/tally.h"

typedef struct {
  uint32_t pc;
  uint32_t guessed_at;  // The instruction whose guard it is, which in a run is past pc.
  uint32_t snapshot;    // In Sites.words.
  uint32_t region;      // The runtime's number for it.
  Stretch uncounted;
  uint8_t inlined_depth;
  uint8_t guard;  // The FaultKind of its FAULT_IF.
} Site;

// A host instruction that may fault.
typedef struct {
  uint32_t offset;  // In its region's hot code; once that is installed, from the code base.
  uint32_t site;
} AccessSite;

typedef struct {
  VEC(Site) items;
  VEC(AccessSite) accesses;  // By offset.
  VEC(uint32_t) words;
  Tally tally;
} Sites;

// Safe in a signal handler.
const AccessSite *sites_find_access(const Sites *sites, uintptr_t offset);
// Makes the CpuState exact, from the registers in the machine's JitFrame.
void sites_restore(const Sites *sites, const Site *site, Machine *machine);
void sites_free(Sites *sites);
