#include "cli/run.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/debug.h"
#include "cli/print.h"
#include "cli/signals.h"

static bool write_dump(void *perf_map, const char *text, size_t size) {
  (void)perf_map;
  return write_to_stream(stderr, text, size) && fflush(stderr) == 0;
}

// perf looks for the map under this name.
static FILE *open_perf_map(Session *session) {
  char path[32];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
  unlink(path);
  FILE *map = fopen(path, "wx");
  if (!map)
    session_error(session, "can't write '%s': %s", path, strerror(errno));
  return map;
}

static bool find_function(Session *session, const char *name, uint64_t *address) {
  if (trine_program_symbol(session->program, name, address))
    return true;
  char text[256], hint[400] = "the functions are: ";
  size_t used = strlen(hint);
  snprintf(text, sizeof text, "--call: no single function is named '%s'", name);
  if (trine_program_list_functions(session->program, hint + used, sizeof hint - used) == 0)
    *hint = '\0';
  session_report(session, &(TrineDiagnostic){.severity = TRINE_ERROR, .text = text, .hint = hint});
  return false;
}

Ending explain_stop(Session *session, TrineMachine *machine, const TrineStop *stop) {
  if (stop->reason == TRINE_STOP_EXIT || stop->reason == TRINE_STOP_RETURN)
    return (Ending){OUTCOME_EXIT, stop->status, 0};
  if (stop->reason == TRINE_STOP_ERROR)
    return ENDED_IN_ERROR;
  TrineDiagnostic diagnostic = *trine_machine_explain(machine);
  Ending ending = {OUTCOME_LIMIT, STATUS_LIMIT, 0};
  if (stop->reason == TRINE_STOP_FAULT)
    ending = (Ending){OUTCOME_FAULT, stop->status, 0};
  else if (stop->reason == TRINE_STOP_INTERRUPT && signals_timeout_text())
    diagnostic.text = signals_timeout_text();
  else if (stop->reason == TRINE_STOP_INTERRUPT)
    ending = (Ending){OUTCOME_FAULT, STATUS_INTERRUPT, 0};
  session_report(session, &diagnostic);
  return ending;
}

static bool inspects(const TrineInspection *inspection) {
  return inspection->checks || inspection->draws_frames || inspection->traces ||
         inspection->profiles;
}

static bool start_inspecting(TrineMachine *machine, TrineInspection inspection) {
  struct winsize terminal = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
  inspection.columns = terminal.ws_col;
  inspection.write = write_dump;
  return !inspects(&inspection) || trine_machine_inspect(machine, &inspection);
}

const TrineStop *start_program(Session *session, TrineMachine *machine, const Call *call) {
  static const TrineStop failure = {.reason = TRINE_STOP_ERROR};
  uint64_t address = 0;
  if (trine_machine_error(machine) || (call && !find_function(session, call->name, &address)))
    return &failure;
  return call ? trine_machine_call(machine, address, call->arguments, call->argument_count)
              : trine_machine_run(machine);
}

static bool print_result(Session *session, const TrineMachine *machine, const Call *call,
                         const TrineStop *stop) {
  call_print_result(call, machine, stop, stdout);
  if (fflush(stdout) != 0)
    return session_error(session, "can't write the result: %s", strerror(errno));
  if (trine_program_arch(session->program) == TRINE_ARCH_A64 && call_may_give_int(call, stop)) {
    char text[80];
    snprintf(text, sizeof text, "if the function returns an int, this result is %d",
             (int32_t)stop->result.integer);
    session_report(session, &(TrineDiagnostic){.severity = TRINE_WARNING,
                                               .text = text,
                                               .hint = "start the call with (int) or (long)"});
  }
  return true;
}

static Ending run_machine(Session *session, TrineMachine *machine, const Call *call) {
  const Options *options = &session->options;
  if (trine_machine_error(machine) || !start_inspecting(machine, options->inspection))
    return ENDED_IN_ERROR;
  if (options->json_file || options->max_instructions != TRINE_NO_LIMIT)
    trine_machine_limit_instructions(machine, options->max_instructions);
  signals_watch(machine);
  const TrineStop *stop = start_program(session, machine, call);
  Ending ending = explain_stop(session, machine, stop);
  if (call && stop->reason == TRINE_STOP_RETURN && !print_result(session, machine, call, stop))
    ending = ENDED_IN_ERROR;
  if (options->inspection.draws_frames || options->inspection.profiles || options->shows_registers)
    print_fresh_line(stderr);
  if (inspects(&options->inspection) && !trine_machine_write_reports(machine))
    ending = ENDED_IN_ERROR;
  if (options->shows_registers && stop->reason != TRINE_STOP_ERROR)
    print_registers(stderr, machine);
  ending.instructions = trine_machine_instruction_count(machine);
  signals_finish();
  signals_watch(NULL);
  return ending;
}

Ending run_program(Session *session, const Call *call) {
  if (!trine_program_link(session->program))
    return ENDED_IN_ERROR;
  if (session->options.debugs || session->options.serves_gdb)
    return debug_program(session, call);
  TrineMachineOptions *options = &session->options.machine;
  FILE *perf_map = session->options.writes_perf_map ? open_perf_map(session) : NULL;
  if (session->options.writes_perf_map && !perf_map)
    return ENDED_IN_ERROR;
  options->writer_user = perf_map;
  options->write_perf_map = perf_map ? write_to_stream : NULL;
  options->write_jit_dump = session->options.dumps_jit ? write_dump : NULL;
  TrineMachine *machine = trine_machine_new(session->program, options);
  Ending ending = run_machine(session, machine, call);
  trine_machine_free(machine);
  if (perf_map)
    fclose(perf_map);
  return ending;
}
