// <pthread.h> and <threads.h> for a program with one thread. Starting another is a fault.

#include "os/libc/tables.h"
#include "os/linux.h"

static uint64_t run_create(Call *call) {
  return (uint64_t)linux_call(call, LINUX_CLONE, (uint64_t[LINUX_ARGUMENT_COUNT]){UINT64_MAX});
}

// No lock is ever held by another thread, and none waits to be woken.
static uint64_t run_succeed(Call *call) {
  (void)call;
  return 0;
}

static uint64_t run_wait(Call *call) {
  return call_fault(call, FAULT_HOST_CALL, 0, "deadlock: the only thread waits for another");
}

static uint64_t run_self(Call *call) {
  (void)call;
  return GUEST_PROCESS;
}

static uint64_t run_equal(Call *call) {
  return argument(call, 0) == argument(call, 1);
}

static uint64_t run_exit(Call *call) {
  call_exit(call, 0, false);
  return 0;
}

static void after_once(Call *call, Waiting *waiting) {
  (void)waiting;
  call_finish(call);
  set_argument(call, 0, 0);
}

// Apple's flag begins with a signature.
static uint64_t run_once(Call *call) {
  uint64_t state = argument(call, 0) + (is_apple(call) ? 8 : 0);
  if (guest_load(call, state, 4) != 0 || !guest_store(call, state, 4, 1))
    return 0;
  const Waiting *waiting = call_wait(call, after_once, 0);
  if (waiting)
    call_guest(call, waiting, argument(call, 1));
  return 0;
}

#define SUCCEEDS(name) \
  { name, run_succeed, RETURNS_INT, 0 }
#define BOTH(posix_name, c_name, run, returns) \
  {"pthread_" posix_name, run, returns, 0}, {  \
    c_name, run, returns, 0                    \
  }
#define BOTH_SUCCEED(posix_name, c_name) SUCCEEDS("pthread_" posix_name), SUCCEEDS(c_name)

static const Builtin rows[] = {
    BOTH("create", "thrd_create", run_create, RETURNS_INT),
    BOTH("join", "thrd_join", run_wait, RETURNS_INT),
    BOTH("cond_wait", "cnd_wait", run_wait, RETURNS_INT),
    BOTH("self", "thrd_current", run_self, RETURNS_WORD),
    BOTH("equal", "thrd_equal", run_equal, RETURNS_INT),
    BOTH("exit", "thrd_exit", run_exit, RETURNS_NOTHING),
    BOTH("once", "call_once", run_once, RETURNS_INT),
    BOTH_SUCCEED("detach", "thrd_detach"),
    BOTH_SUCCEED("mutex_init", "mtx_init"),
    BOTH_SUCCEED("mutex_destroy", "mtx_destroy"),
    BOTH_SUCCEED("mutex_lock", "mtx_lock"),
    BOTH_SUCCEED("mutex_trylock", "mtx_trylock"),
    BOTH_SUCCEED("mutex_unlock", "mtx_unlock"),
    BOTH_SUCCEED("cond_init", "cnd_init"),
    BOTH_SUCCEED("cond_destroy", "cnd_destroy"),
    BOTH_SUCCEED("cond_signal", "cnd_signal"),
    BOTH_SUCCEED("cond_broadcast", "cnd_broadcast"),
    SUCCEEDS("pthread_mutexattr_init"),
    SUCCEEDS("pthread_mutexattr_settype"),
    SUCCEEDS("pthread_mutexattr_destroy"),
    SUCCEEDS("thrd_yield"),
};

const BuiltinTable thread_builtins = BUILTIN_TABLE(rows);
