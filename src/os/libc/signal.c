// <signal.h>, apart from the functions that are just a system call.

#include <stdio.h>

#include "os/libc/tables.h"

// The variant is 1 for System V's form, whose handler runs once.
static uint64_t run_signal(Call *call) {
  SignalAction wanted = {argument(call, 1), call_variant(call) ? SIGNAL_RESETS | SIGNAL_NESTS : 0,
                         0};
  SignalAction previous;
  int result = signal_swap_action(call, int_argument(call, 0), &wanted, &previous);
  return result < 0 ? libc_result(call, result) : previous.handler;
}

static unsigned set_bytes(const Call *call) {
  return is_apple(call) ? 4 : 8;
}

static uint64_t translate_flags(const Call *call, uint64_t flags, bool to_guest) {
  static const uint32_t bits[][2] = {
      {SIGNAL_WANTS_INFORMATION, 0x40}, {SIGNAL_NESTS, 0x10}, {SIGNAL_RESETS, 4}};
  uint64_t translated = 0;
  for (size_t i = 0; i < COUNT_OF(bits); i++)
    translated |= flags & bits[i][!to_guest] ? bits[i][to_guest] : 0;
  return is_apple(call) ? translated : flags;
}

// The structure is a handler, a sigset_t and flags.
static uint64_t run_sigaction(Call *call) {
  unsigned word = word_bytes(call);
  unsigned flags_at = word + (is_apple(call) ? 4 : 128);
  uint64_t from = argument(call, 1);
  uint64_t to = argument(call, 2);
  SignalAction wanted = {0};
  SignalAction previous;
  if (from)
    wanted = (SignalAction){guest_load(call, from, word),
                            translate_flags(call, guest_load(call, from + flags_at, 4), false),
                            guest_load(call, from + word, set_bytes(call))};
  int result = signal_swap_action(call, int_argument(call, 0), from ? &wanted : NULL, &previous);
  if (result == 0 && to) {
    guest_store(call, to, word, previous.handler);
    guest_store(call, to + word, set_bytes(call), previous.mask);
    guest_store(call, to + flags_at, 4, translate_flags(call, previous.flags, true));
  }
  return libc_result(call, result);
}

static uint64_t run_raise(Call *call) {
  if (!is_signal(int_argument(call, 0)))
    return libc_fail(call, EINVAL);
  signal_raise(call, (unsigned)int_argument(call, 0));
  return 0;
}

// The variant says whether the set becomes full or empty.
static uint64_t run_fill_set(Call *call) {
  return !guest_store(call, argument(call, 0), set_bytes(call),
                      call_variant(call) ? UINT64_MAX : 0);
}

enum { ADDS, REMOVES, TESTS };

static uint64_t run_use_member(Call *call) {
  if (!is_signal(int_argument(call, 1)))
    return libc_fail(call, EINVAL);
  uint64_t bit = signal_bit((unsigned)int_argument(call, 1));
  uint64_t set = guest_load(call, argument(call, 0), set_bytes(call));
  if (call_variant(call) == TESTS)
    return (set & bit) != 0;
  return !guest_store(call, argument(call, 0), set_bytes(call),
                      call_variant(call) == ADDS ? set | bit : set & ~bit);
}

static uint64_t run_strsignal(Call *call) {
  char unknown[32];
  (void)snprintf(unknown, sizeof unknown, "Unknown signal %d", int_argument(call, 0));
  const char *text = sigdescr_np(int_argument(call, 0));
  guest_write_string(call, LIBC_SIGNAL_TEXT, str_from(text ? text : unknown));
  return LIBC_SIGNAL_TEXT;
}

static const Builtin rows[] = {
    {"signal", run_signal, RETURNS_WORD, 0},
    {"__sysv_signal", run_signal, RETURNS_WORD, 1},
    {"sigaction", run_sigaction, RETURNS_INT, 0},
    {"raise", run_raise, RETURNS_INT, 0},
    {"sigemptyset", run_fill_set, RETURNS_INT, false},
    {"sigfillset", run_fill_set, RETURNS_INT, true},
    {"sigaddset", run_use_member, RETURNS_INT, ADDS},
    {"sigdelset", run_use_member, RETURNS_INT, REMOVES},
    {"sigismember", run_use_member, RETURNS_INT, TESTS},
    {"strsignal", run_strsignal, RETURNS_WORD, 0},
};

const BuiltinTable signal_builtins = BUILTIN_TABLE(rows);
