#include "inspect/debug/timeline.h"

enum {
  MOST_CHECKPOINTS = 64,
  JOURNAL_SHARE = 4,  // It gets one part in this many of the memory.
  // Instructions between checkpoints. They grow with the effort, so that it stays a small share.
  LEAST_INTERVAL = 1 << 22,
  INTERVAL_PER_EFFORT = 4,
  REPLAY_SLICE = 1 << 22,  // A replay looks for an interrupt this often.
  // A long replay leaves a checkpoint this far before its goal, for the steps back that follow.
  NEARBY = 1 << 17,
  SHORT_REPLAY = 1 << 12,  // It is cheaper to stop at breakpoints than to translate code again.
};

static Checkpoint *checkpoint_at(const Timeline *t, size_t index) {
  return t->checkpoints.items[index];
}

static size_t checkpoints_until(const Timeline *t, uint64_t time) {
  size_t count = t->checkpoints.count;
  while (count > 0 && checkpoint_at(t, count - 1)->time > time)
    count--;
  return count;
}

static void drop(Timeline *t, size_t index) {
  Checkpoint **place = &t->checkpoints.items[index];
  snapshot_free(&(*place)->snapshot, &t->budget);
  free(*place);
  memmove((void *)place, (void *)(place + 1),
          (--t->checkpoints.count - index) * sizeof(Checkpoint *));
}

static void drop_from(Timeline *t, uint64_t time) {
  while (t->checkpoints.count > 0 && VEC_LAST(&t->checkpoints)->time >= time)
    drop(t, t->checkpoints.count - 1);
}

static void drop_oldest(Timeline *t) {
  drop(t, 0);
  journal_forget_before(&t->journal, checkpoint_at(t, 0)->journal_position);
}

// Drops the checkpoint that leaves the smallest gap for its distance from the present.
static bool thin(Timeline *t) {
  size_t best = 0;
  double least_loss = 0, now = (double)timeline_now(t);
  for (size_t i = 1; i < t->checkpoints.count; i++) {
    const Checkpoint *checkpoint = checkpoint_at(t, i);
    uint64_t next = i + 1 < t->checkpoints.count ? checkpoint_at(t, i + 1)->time : t->furthest;
    double loss = (double)(next - checkpoint_at(t, i - 1)->time) /
                  (1 + __builtin_fabs(now - (double)checkpoint->time));
    if (!checkpoint->is_forced && checkpoint != t->in_use && (!best || loss < least_loss)) {
      best = i;
      least_loss = loss;
    }
  }
  if (best)
    drop(t, best);
  return best;
}

// Only a forced checkpoint is worth the loss of the oldest history.
static bool make_room(void *timeline) {
  Timeline *t = timeline;
  if (thin(t))
    return true;
  if (!t->owes_checkpoint || t->checkpoints.count < 2)
    return false;
  drop_oldest(t);
  return true;
}

static bool take_checkpoint(Timeline *t) {
  uint64_t now = timeline_now(t);
  size_t before = checkpoints_until(t, now);
  t->in_use = before ? checkpoint_at(t, before - 1) : NULL;
  if (t->in_use && t->in_use->time == now)
    return true;
  if (t->checkpoints.count >= MOST_CHECKPOINTS)
    thin(t);
  Checkpoint *checkpoint = calloc(1, sizeof *checkpoint);
  if (!checkpoint)
    return false;
  Snapshot *snapshot = &checkpoint->snapshot;
  if (!VEC_RESERVE(&t->checkpoints, 1) ||
      !snapshot_take(snapshot, t->process, t->in_use ? &t->in_use->snapshot : NULL, &t->budget)) {
    snapshot_free(snapshot, &t->budget);
    free(checkpoint);
    return false;
  }
  checkpoint->time = now;
  checkpoint->journal_position = t->journal.position;
  checkpoint->is_forced = t->owes_checkpoint;
  Checkpoint **place = &t->checkpoints.items[checkpoints_until(t, now)];
  Checkpoint **end = &t->checkpoints.items[t->checkpoints.count++];
  memmove((void *)(place + 1), (void *)place, (size_t)(end - place) * sizeof(Checkpoint *));
  *place = checkpoint;
  t->interval = LEAST_INTERVAL + INTERVAL_PER_EFFORT * snapshot->effort;
  return true;
}

static void forget_history(Timeline *t) {
  drop_from(t, 0);
  journal_forget_before(&t->journal, t->journal.position);
  t->journal.has_gap = false;
}

// At the furthest time.
static void keep_present(Timeline *t) {
  if (t->journal.has_gap || t->checkpoints.count == 0)
    forget_history(t);
  if (t->owes_checkpoint)
    drop_from(t, t->furthest);
  bool is_taken = take_checkpoint(t);
  if (!is_taken && (t->owes_checkpoint || t->journal.bytes.count > t->journal.limit / 2)) {
    forget_history(t);
    is_taken = take_checkpoint(t);
  }
  if (!is_taken)
    t->interval = min_u64(2 * t->interval, NO_INSTRUCTION_LIMIT);
  while (t->journal.bytes.count > t->journal.limit / 2 && t->checkpoints.count > 1)
    drop_oldest(t);
  t->owes_checkpoint = false;
  t->next_checkpoint = t->furthest + t->interval;
}

static void settle(Timeline *t) {
  if (t->owes_checkpoint || t->journal.has_gap)
    keep_present(t);
}

static void restore(Timeline *t, const Checkpoint *checkpoint) {
  t->is_broken |= !snapshot_restore(&checkpoint->snapshot, t->process);
  t->machine->cpu.general[IR_VAR_BUDGET] = 0;
  t->machine->budget_given = checkpoint->time;
  t->journal.position = checkpoint->journal_position;
  if (t->is_broken)
    t->ending = (Stop){.reason = STOP_OUT_OF_MEMORY};
}

static void forget_future(Timeline *t) {
  t->furthest = timeline_now(t);
  drop_from(t, t->furthest + 1);
  journal_forget_rest(&t->journal);
  t->has_ended = false;
}

static bool has_finished(const Timeline *t) {
  StopReason reason = t->machine->stop.reason;
  return t->process->has_returned || reason == STOP_EXIT || reason == STOP_FAULT ||
         reason == STOP_OUTPUT_LIMIT || reason == STOP_OUT_OF_MEMORY;
}

// STOP_PAUSE as an ending is the return from process_call().
static void note_ending(Timeline *t) {
  process_finish(t->process);
  t->process->has_returned = false;
  t->ending = t->machine->stop;
  t->has_ended = t->owes_checkpoint = true;
}

static void run_until(Timeline *t, uint64_t time) {
  machine_limit_instructions(t->machine, time - timeline_now(t));
  machine_run(t->machine);
}

static void run_live(Timeline *t, uint64_t until) {
  if (t->furthest >= t->next_checkpoint)
    keep_present(t);
  t->is_live = true;
  if (t->is_interrupted)
    machine_interrupt(t->machine);
  run_until(t, min_u64(min_u64(until, t->next_checkpoint), t->instruction_limit));
  t->is_live = false;
  t->machine->is_interrupted = false;
  t->machine->poll = 0;
  t->furthest = timeline_now(t);
  files_flush(&t->process->files);
  if (t->machine->stop.reason == STOP_INTERRUPT)
    t->is_interrupted = t->owes_checkpoint = true;
  else if (has_finished(t) || (t->furthest == t->instruction_limit &&
                               t->machine->stop.reason == STOP_INSTRUCTION_LIMIT))
    note_ending(t);
}

static const Checkpoint *next_forced(const Timeline *t) {
  for (size_t i = checkpoints_until(t, timeline_now(t)); i < t->checkpoints.count; i++)
    if (checkpoint_at(t, i)->is_forced)
      return checkpoint_at(t, i);
  return NULL;
}

static void run_again(Timeline *t, uint64_t until) {
  const Checkpoint *forced = next_forced(t);
  until =
      min_u64(min_u64(until, timeline_now(t) + REPLAY_SLICE), forced ? forced->time : t->furthest);
  Diags repeated = {0};
  Diags *diags = t->process->options.diags;
  t->process->options.diags = &repeated;
  t->journal.is_replaying = true;
  run_until(t, until);
  t->journal.is_replaying = false;
  t->process->options.diags = diags;
  diags_free(&repeated);
  if (forced && timeline_now(t) == forced->time) {
    t->process->has_returned = false;
    restore(t, forced);
  } else if (has_finished(t)) {  // Memory ran out, or the guest changed its code with no fence.
    forget_future(t);
    note_ending(t);
  }
}

void timeline_init(Timeline *t, Process *process, size_t memory_limit, uint64_t instruction_limit) {
  size_t journal_limit = memory_limit / JOURNAL_SHARE;
  machine_limit_instructions(process->machine, 0);
  uint64_t now = machine_instruction_count(process->machine);
  *t = (Timeline){.process = process,
                  .machine = process->machine,
                  .journal.limit = journal_limit,
                  .budget = {0, memory_limit - journal_limit, make_room, t},
                  .furthest = now,
                  .instruction_limit = max_u64(instruction_limit, now),
                  .interval = LEAST_INTERVAL,
                  .owes_checkpoint = true};
  process->options.seed = process_seed(process);
  process->options.has_seed = true;
  process->files.journal = &t->journal;
}

void timeline_free(Timeline *t) {
  drop_from(t, 0);
  VEC_FREE(&t->checkpoints);
  VEC_FREE(&t->journal.bytes);
  t->process->files.journal = NULL;
}

uint64_t timeline_start(Timeline *t) {
  settle(t);
  return t->checkpoints.count && !t->is_broken ? checkpoint_at(t, 0)->time : timeline_now(t);
}

bool timeline_is_over(const Timeline *t) {
  return t->is_broken ||
         (t->has_ended && timeline_now(t) == t->furthest && t->ending.reason != STOP_FAULT);
}

RunResult timeline_run(Timeline *t, uint64_t until) {
  for (;;) {
    uint64_t before = timeline_now(t);
    if (t->is_broken || (t->has_ended && before == t->furthest))
      return RUN_ENDED;
    settle(t);
    bool is_live = before == t->furthest;
    (is_live ? run_live : run_again)(t, until);
    if (timeline_is_over(t) || (is_live && t->has_ended))
      return RUN_ENDED;
    if (t->is_interrupted)
      return RUN_INTERRUPTED;
    if (timeline_now(t) >= until || t->machine->stop.reason != STOP_INSTRUCTION_LIMIT ||
        machine_has_breakpoint(t->machine, t->machine->cpu.pc))
      return RUN_PAUSED;
  }
}

void timeline_replay(Timeline *t, uint64_t until, Hooks hooks) {
  Machine *machine = t->machine;
  Map breakpoints = machine->breakpoints;
  Hooks hooks_before = machine->hooks;
  bool lifts_breakpoints = breakpoints.count > 0 && until > timeline_now(t) + SHORT_REPLAY;
  if (lifts_breakpoints) {
    machine->breakpoints = (Map){0};
    machine_forget_code(machine);
  }
  machine->hooks = hooks;
  while (!t->is_broken && timeline_now(t) < min_u64(until, t->furthest))
    run_again(t, until);
  machine->hooks = hooks_before;
  machine->breakpoints = breakpoints;
  if (lifts_breakpoints)
    machine_forget_code(machine);
}

void timeline_seek(Timeline *t, uint64_t time) {
  time = max_u64(time, timeline_start(t));
  if (time == timeline_now(t) || t->is_broken)
    return;
  const Checkpoint *checkpoint = checkpoint_at(t, checkpoints_until(t, time) - 1);
  if (time < timeline_now(t) || checkpoint->time > timeline_now(t))
    restore(t, checkpoint);
  if (time - timeline_now(t) > (uint64_t)4 * NEARBY) {
    timeline_replay(t, time - NEARBY, (Hooks){0});
    if (!t->is_broken && !t->owes_checkpoint)
      take_checkpoint(t);
  }
  timeline_replay(t, time, (Hooks){0});
}

void timeline_note_edit(Timeline *t) {
  forget_future(t);
  t->owes_checkpoint = true;
}

// A replay isn't interrupted inside a host call, which could leave it off its course.
void timeline_interrupt(Timeline *t) {
  t->is_interrupted = true;
  if (t->is_live)
    machine_interrupt(t->machine);
}
