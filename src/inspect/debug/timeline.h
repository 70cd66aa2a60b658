// A run that can be wound back. Time is the count of instructions, which both engines keep exactly.
//
// Nothing is recorded for an instruction. There is a checkpoint now and then, and a journal of what
// the guest has learnt from outside; any moment is reached by replaying from the checkpoint before
// it. So losing a checkpoint costs only time, and they are thinned to keep within a memory limit.
#pragma once

#include "inspect/debug/snapshot.h"

typedef struct {
  uint64_t time;
  uint64_t journal_position;
  // Running doesn't lead to this state: it follows an edit or a host call that was cut short. A
  // replay takes it over on arrival.
  bool is_forced;
  Snapshot snapshot;
} Checkpoint;

typedef struct {
  Process *process;
  Machine *machine;
  Journal journal;
  SnapshotBudget budget;
  VEC(Checkpoint *) checkpoints;  // By time.
  const Checkpoint *in_use;       // By the checkpoint being taken.
  uint64_t furthest;              // Up to here a run is a replay.
  uint64_t instruction_limit;
  uint64_t interval, next_checkpoint;
  bool owes_checkpoint;  // A forced one, for the present state.
  bool has_ended;        // At `furthest`, as `ending` says.
  Stop ending;
  bool is_broken;  // Memory ran out while going back, and the process is lost.
  atomic_bool is_interrupted, is_live;
} Timeline;

#define END_OF_TIME UINT64_MAX

// The timeline must stay where it is. The process has been started, and runs only through it.
void timeline_init(Timeline *timeline, Process *process, size_t memory_limit,
                   uint64_t instruction_limit);
void timeline_free(Timeline *timeline);

static inline uint64_t timeline_now(const Timeline *timeline) {
  return machine_instruction_count(timeline->machine);
}

// The earliest time that can be reached.
uint64_t timeline_start(Timeline *timeline);
// Whether the program has exited, or can't go on for some reason that no edit would mend.
bool timeline_is_over(const Timeline *timeline);

typedef enum {
  RUN_PAUSED,  // The time has come, or there is a breakpoint, or a hook has asked.
  RUN_INTERRUPTED,
  RUN_ENDED,  // See `ending`.
} RunResult;

RunResult timeline_run(Timeline *timeline, uint64_t until);
// Goes to a time from the start up to `furthest`, past breakpoints and with no hooks.
void timeline_seek(Timeline *timeline, uint64_t time);
// Runs forwards to such a time, past breakpoints and with these hooks.
void timeline_replay(Timeline *timeline, uint64_t until, Hooks hooks);
// Call after changing registers or memory. What lay ahead is forgotten.
void timeline_note_edit(Timeline *timeline);
// Stops a run soon, and later ones until `is_interrupted` is cleared. Safe in a signal handler.
void timeline_interrupt(Timeline *timeline);
