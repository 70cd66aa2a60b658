// What every personality with code in memory shares: the address space, the built-in libc's state,
// and the built-in functions that are waiting for a guest function to return.
#pragma once

#include "os/clock.h"
#include "os/heap.h"
#include "os/libc/libc.h"
#include "os/signals.h"

typedef struct Call Call;
typedef struct Waiting Waiting;

// Goes on with a built-in function once the guest function that it called has returned.
typedef void Resume(Call *call, Waiting *waiting);

struct Waiting {
  Resume *resume;
  WaitingCall call;
  uint64_t callee_stack;
  uint64_t values[4];  // For `resume` to use.
  void *owned;         // Likewise; freed with this record.
  uint64_t owned_bytes;
};

// The guest learns nothing of the host's users and processes.
enum { GUEST_USER = 1000, GUEST_PROCESS = 1000, CLOCK_TICKS_PER_SECOND = 100 };

struct Runtime {
  Convention convention;
  uint8_t word_bytes;
  Space space;
  Heap heap;
  Libc libc;
  VEC(Waiting) waiting;
  uint64_t owned_bytes;  // By all of `waiting`.
  uint64_t argument_count, arguments, environment;
  bool is_constructed;
  uint64_t destructors_left;
  Signals signals;
  uint64_t start_time;  // Of the monotonic clock.
  uint64_t time_slept;
  uint64_t last_unknown_call;  // Plus one.
  OfferedHandler *offered;
  void *offered_user;
};

// A Personality.load: maps the image and sets up a stack as Linux does.
bool runtime_load(Process *process);
void runtime_free(Runtime *runtime);
// Sets the next run to call `main`, between the constructors and the exit handlers.
bool runtime_start_main(Process *process, uint64_t address);

// In nanoseconds. The host may be running other guests, so this stands in for processor time.
static inline uint64_t process_time_used(Process *process) {
  const Runtime *runtime = process->runtime;
  return files_clock(&process->files, CLOCK_MONOTONIC) - runtime->start_time - runtime->time_slept;
}

HostResult builtin_run(Process *process, uint64_t index);
// A Machine.lift_host_function.
bool builtin_lift(IrBuilder *ir, const Isa *isa, uint64_t index);
