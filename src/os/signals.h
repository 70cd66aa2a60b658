// Signals, which only the guest itself can raise. Numbers and flags are Linux's.
#pragma once

#include "base/util.h"

typedef struct Call Call;

enum { SIGNAL_ABORT = 6, SIGNAL_KILL = 9, SIGNAL_STOP = 19, SIGNAL_COUNT = 65 };

#define SIGNAL_WANTS_INFORMATION 4U
#define SIGNAL_NESTS 0x40000000U
#define SIGNAL_RESETS 0x80000000U

typedef struct {
  uint64_t handler, flags, mask;
} SignalAction;

typedef struct {
  SignalAction actions[SIGNAL_COUNT];
  uint64_t blocked, pending;
} Signals;

typedef enum { MASK_BLOCK, MASK_UNBLOCK, MASK_SET } MaskChange;

static inline bool is_signal(int number) {
  return number > 0 && number < SIGNAL_COUNT;
}

// Its place in a mask.
static inline uint64_t signal_bit(unsigned signal) {
  return (uint64_t)1 << ((signal - 1) & 63);
}

// Gives 0 or a negated errno. `wanted` may be NULL.
int signal_swap_action(Call *call, int signal, const SignalAction *wanted, SignalAction *previous);
// Gives 0 or a negated errno, and delivers nothing.
int signal_change_mask(Call *call, unsigned how, uint64_t mask);

// These may enter a handler, after which the call gives 0, or end the program.
void signal_raise(Call *call, unsigned signal);
void signal_deliver_pending(Call *call);
// The program ends even if a handler returns.
void signal_abort(Call *call);
