// Turns a fault in compiled code into leaving at that access's site. The interpreter then runs the
// instruction again and reports it. Every other fault goes to the handler that was there before.
//
// A signal handler belongs to the whole process, so this file has the library's only globals.

#include <pthread.h>

#include "jit/host.h"
#include "jit/runtime.h"

static _Thread_local Jit *running __attribute__((tls_model("initial-exec")));
static struct sigaction previous;
static pthread_mutex_t installing = PTHREAD_MUTEX_INITIALIZER;

static void pass_on(int number, siginfo_t *info, void *context) {
  if (previous.sa_flags & SA_SIGINFO) {
    previous.sa_sigaction(number, info, context);
  } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
    previous.sa_handler(number);
  } else {
    sigaction(number, &previous, NULL);
    raise(number);
  }
}

static void on_fault(int number, siginfo_t *info, void *context) {
  const Jit *jit = running;
  uintptr_t offset = jit ? host_fault_address(context) - (uintptr_t)jit->cache.code : 0;
  bool is_ours = jit && info->si_code > 0 && offset < jit->cache.code_size;
  const AccessSite *access = is_ours ? sites_find_access(&jit->sites, offset) : NULL;
  if (access)
    host_redirect_to_site(context, jit->linkage.stubs[STUB_SITE], access->site);
  else
    pass_on(number, info, context);
}

bool signals_install(void) {
  struct sigaction ours = {.sa_sigaction = on_fault,
                           .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  struct sigaction present;
  pthread_mutex_lock(&installing);
  bool is_installed = sigaction(SIGSEGV, NULL, &present) == 0;
  if (is_installed && present.sa_sigaction != on_fault) {
    previous = present;
    is_installed = sigaction(SIGSEGV, &ours, NULL) == 0;
  }
  pthread_mutex_unlock(&installing);
  return is_installed;
}

Jit *signals_set_running(Jit *jit) {
  Jit *before = running;
  running = jit;
  return before;
}
