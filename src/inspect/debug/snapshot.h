// The whole state of a process at one moment. Snapshots share the pages that they have in common,
// and keep no page of zeros.
#pragma once

#include "os/process.h"

// What all the snapshots of one process may take.
typedef struct {
  size_t used, limit;
  bool (*make_room)(void *user);  // Frees some snapshot. False when it can't.
  void *user;
} SnapshotBudget;

typedef struct SharedPage SharedPage;

typedef struct {
  uint64_t address;
  SharedPage *shared;
} SavedPage;

typedef struct {
  uint64_t address, size, access;
} Mapping;

typedef VEC(Mapping) Mappings;

typedef struct {
  CpuState cpu;
  uint64_t last_jump;
  Bytes host;  // From process_save().
  Mappings mappings;
  VEC(SavedPage) pages;  // By address.
  size_t charged;        // To the budget, apart from the pages.
  uint64_t effort;       // Roughly, the bytes that were looked at to take it.
} Snapshot;

// Fills a zeroed snapshot, which the caller frees even on failure. `similar` may be NULL.
bool snapshot_take(Snapshot *snapshot, const Process *process, const Snapshot *similar,
                   SnapshotBudget *budget);
// False when memory has run out. The process can then only be freed.
bool snapshot_restore(const Snapshot *snapshot, Process *process);
void snapshot_free(Snapshot *snapshot, SnapshotBudget *budget);
