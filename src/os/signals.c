// A handler is a callback: it returns to the host, which puts the registers back.

#include "os/call.h"

enum { IGNORING_HANDLER = 1, INFORMATION_BYTES = 128 };
// By default, those for a child, for going on and stopping, urgent data and the window's size.
enum { IGNORED_BY_DEFAULT = 0x87f0000 };

// What the handler interrupts.
typedef enum { FROM_FUNCTION, FROM_SYSTEM_CALL, FROM_ABORT } Origin;

int signal_swap_action(Call *call, int signal, const SignalAction *wanted, SignalAction *previous) {
  if (!is_signal(signal) || (wanted && (signal == SIGNAL_KILL || signal == SIGNAL_STOP)))
    return -EINVAL;
  SignalAction *action = &call->runtime->signals.actions[signal];
  *previous = *action;
  if (wanted)
    *action = *wanted;
  return 0;
}

int signal_change_mask(Call *call, unsigned how, uint64_t mask) {
  uint64_t *blocked = &call->runtime->signals.blocked;
  if (how > MASK_SET)
    return -EINVAL;
  *blocked = how == MASK_SET ? mask : how == MASK_BLOCK ? *blocked | mask : *blocked & ~mask;
  *blocked &= ~(signal_bit(SIGNAL_KILL) | signal_bit(SIGNAL_STOP));
  return 0;
}

static void end_program(Call *call, unsigned signal) {
  if (signal == SIGNAL_ABORT)
    call_fault(call, FAULT_ABORT, 0, "the program called abort");
  else
    call->result = machine_exit(call->machine, 128 + (int)signal);
}

static void deliver_pending(Call *call, Origin origin);

// values[0] is the Origin, and values[1] the mask to restore.
static void after_handler(Call *call, Waiting *waiting) {
  Origin origin = (Origin)waiting->values[0];
  if (origin == FROM_ABORT) {
    end_program(call, SIGNAL_ABORT);
    return;
  }
  CpuState *cpu = &call->machine->cpu;
  CpuState saved = *(const CpuState *)waiting->owned;
  saved.general[IR_VAR_BUDGET] = cpu->general[IR_VAR_BUDGET];
  call->runtime->signals.blocked = waiting->values[1];
  call_finish(call);
  *cpu = saved;
  set_argument(call, 0, 0);
  if (origin == FROM_SYSTEM_CALL)
    call->result = HOST_DONE;
  deliver_pending(call, origin);
}

// A siginfo_t: the signal, no errno, sent by kill, and the sender.
static void pass_information(Call *call, Waiting *waiting, unsigned signal) {
  uint32_t fields[INFORMATION_BYTES / 4] = {signal};
  fields[2 + word_bytes(call) / 4] = GUEST_PROCESS;
  fields[3 + word_bytes(call) / 4] = GUEST_USER;
  *general_register(call, call->runtime->convention.stack) = waiting->callee_stack -= sizeof fields;
  guest_write(call, waiting->callee_stack, fields, sizeof fields);
  set_argument(call, 1, waiting->callee_stack);
  set_argument(call, 2, 0);
}

static void enter_handler(Call *call, unsigned signal, Origin origin) {
  Signals *signals = &call->runtime->signals;
  SignalAction action = signals->actions[signal];
  Waiting *waiting = call_wait(call, after_handler, sizeof(CpuState));
  if (!waiting)
    return;
  memcpy(waiting->owned, &call->machine->cpu, sizeof(CpuState));
  waiting->values[0] = origin;
  waiting->values[1] = signals->blocked;
  signal_change_mask(call, MASK_BLOCK,
                     action.mask | (action.flags & SIGNAL_NESTS ? 0 : signal_bit(signal)));
  if (action.flags & SIGNAL_RESETS)
    signals->actions[signal].handler = 0;
  if (action.flags & SIGNAL_WANTS_INFORMATION)
    pass_information(call, waiting, signal);
  set_argument(call, 0, signal);
  call_guest(call, waiting, action.handler);
}

static bool has_handler(const Call *call, unsigned signal) {
  return call->runtime->signals.actions[signal].handler > IGNORING_HANDLER &&
         call->machine->host_functions.size > 0;
}

static void deliver_pending(Call *call, Origin origin) {
  Signals *signals = &call->runtime->signals;
  for (uint64_t ready; (ready = signals->pending & ~signals->blocked);) {
    unsigned signal = (unsigned)__builtin_ctzll(ready) + 1;
    signals->pending &= ~signal_bit(signal);
    if (has_handler(call, signal)) {
      enter_handler(call, signal, origin);
      return;
    }
    if (signals->actions[signal].handler != IGNORING_HANDLER &&
        !(signal_bit(signal) & IGNORED_BY_DEFAULT)) {
      end_program(call, signal);
      return;
    }
  }
}

void signal_deliver_pending(Call *call) {
  if (!call_stopped(call))
    deliver_pending(call, call->builtin ? FROM_FUNCTION : FROM_SYSTEM_CALL);
}

void signal_raise(Call *call, unsigned signal) {
  call->runtime->signals.pending |= signal ? signal_bit(signal) : 0;
  signal_deliver_pending(call);
}

void signal_abort(Call *call) {
  if (has_handler(call, SIGNAL_ABORT))
    enter_handler(call, SIGNAL_ABORT, FROM_ABORT);
  else
    end_program(call, SIGNAL_ABORT);
}
