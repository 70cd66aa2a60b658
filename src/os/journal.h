// The journal: everything that a guest has learnt from outside, so that a run can be repeated.
//
// While it replays, the file table and the clocks give the recorded answers and leave the host
// alone: nothing is printed, read or slept for a second time. A zeroed Journal is empty.
#pragma once

#include "base/vec.h"

typedef struct {
  Bytes bytes;
  uint64_t forgotten;  // How many bytes came before those. Positions count them too.
  uint64_t position;
  size_t limit;
  bool is_replaying;
  bool has_gap;  // The limit was reached or memory ran out, and something went unrecorded.
} Journal;

void journal_forget_before(Journal *journal, uint64_t position);
// Forgets what follows the present position.
void journal_forget_rest(Journal *journal);
