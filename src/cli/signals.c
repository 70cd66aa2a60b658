#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/output.h"

// The timer repeats, since one signal can arrive just before a call blocks.
enum { REPEAT_MICROSECONDS = 50000, MOST_REPEATS = 20 };

static _Atomic(TrineMachine *) running;
static volatile sig_atomic_t alarm_count, was_interrupted;
static char timeout_text[80], timeout_line[100];
static const char *report_path;
static char *timeout_report;

static _Noreturn void exit_on_timeout(bool can_speak) {
  if (timeout_report)
    output_write(report_path, timeout_report, strlen(timeout_report), false);
  if (can_speak)
    (void)!write(STDERR_FILENO, timeout_line, strlen(timeout_line));
  _exit(STATUS_LIMIT);
}

static void on_alarm(int number) {
  (void)number;
  TrineMachine *machine = running;
  if (++alarm_count > MOST_REPEATS)
    exit_on_timeout(false);  // It is standard error that blocks, most likely.
  if (machine)
    trine_machine_interrupt(machine);
  else if (alarm_count == 1)
    exit_on_timeout(true);
}

static void on_interrupt(int number) {
  TrineMachine *machine = running;
  if (machine && !was_interrupted) {
    was_interrupted = true;
    trine_machine_interrupt(machine);
  } else {
    signal(number, SIG_DFL);
    raise(number);
  }
}

// Without SA_RESTART, so that a blocked call returns. Compiled code may be short of stack.
static void handle(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_NODEFER},
            NULL);
}

static void prepare_report(const char *path) {
  TrineDiagnostic diagnostic = {.severity = TRINE_ERROR, .text = timeout_text, .hint = ""};
  json_t *diagnostics = json_pack("[o]", diagnostic_as_json(&diagnostic));
  timeout_report = report_as_json((Ending){OUTCOME_LIMIT, STATUS_LIMIT, 0}, diagnostics);
  report_path = path;
  json_decref(diagnostics);
}

void signals_start(const Session *session) {
  // A closed pipe or a file that is too large is reported where the write fails.
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
  handle(SIGINT, on_interrupt);
  double seconds = session->options.timeout;
  if (seconds == 0)
    return;
  snprintf(timeout_text, sizeof timeout_text, "the time limit of %g s was reached (--timeout)",
           seconds);
  snprintf(timeout_line, sizeof timeout_line, "trine: error: %s\n", timeout_text);
  if (session->options.json_file)
    prepare_report(session->options.json_file);
  handle(SIGALRM, on_alarm);
  int64_t microseconds = (int64_t)(seconds * 1e6) + 1;
  struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000},
                            .it_interval = {0, REPEAT_MICROSECONDS}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

void signals_watch(TrineMachine *machine) {
  running = machine;
}

void signals_finish(void) {
  if (*timeout_text)
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  free(timeout_report);
  timeout_report = NULL;
}

const char *signals_timeout_text(void) {
  return alarm_count > 0 ? timeout_text : NULL;
}
