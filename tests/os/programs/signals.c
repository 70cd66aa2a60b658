// Signals that a program sends to itself.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf escape;

static int is_blocked(int number) {
  sigset_t set;
  sigprocmask(SIG_BLOCK, NULL, &set);
  return sigismember(&set, number);
}

static void report(int number) {
  printf("%s %d%d\n", strsignal(number), is_blocked(SIGUSR1), is_blocked(SIGUSR2));
}

static void raise_other(int number, siginfo_t *information, void *context) {
  raise(SIGUSR2);
  printf("%d %d\n", information->si_signo, information->si_pid == getpid());
  report(number);
}

static void jump_out(int number) {
  siglongjmp(escape, number);
}

static void leave(int number) {
  exit(number);
}

int main(void) {
  struct sigaction action = {.sa_sigaction = raise_other, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  struct sigaction previous;
  sigaddset(&action.sa_mask, SIGUSR2);
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGUSR1, NULL, &previous);
  printf("%d %d\n", previous.sa_flags & SA_SIGINFO, sigismember(&previous.sa_mask, SIGUSR2));
  signal(SIGUSR2, report);
  printf("%d\n", raise(SIGUSR1));
  printf("%d %d\n", signal(SIGUSR1, report) == SIG_DFL, signal(SIGKILL, report) == SIG_ERR);

  sigset_t set, pending;
  sigfillset(&set);
  sigdelset(&set, SIGUSR1);
  sigprocmask(SIG_SETMASK, &set, NULL);
  kill(getpid(), SIGUSR2);
  raise(SIGCHLD);
  sigpending(&pending);
  printf("%d %d\n", sigismember(&pending, SIGUSR1), sigismember(&pending, SIGUSR2));
  printf("%d\n", sigprocmask(SIG_UNBLOCK, &set, NULL));

  signal(SIGUSR1, jump_out);
  for (volatile int keeps_mask = 1; keeps_mask >= 0; keeps_mask--) {
    if (sigsetjmp(escape, keeps_mask) == 0)
      raise(SIGUSR1);
    printf("%d\n", is_blocked(SIGUSR1));
  }
  signal(SIGABRT, leave);
  abort();
}
