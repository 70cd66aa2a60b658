// Connects the debugger to a screen, or to plain streams where there is no terminal.
#include "cli/debug.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/print.h"
#include "cli/run.h"

#define PROMPT "(trine) "

static _Atomic(TrineDebugger *) interruptible;

static void on_interrupt(int number) {
  (void)number;
  trine_debugger_interrupt(interruptible);
}

// Up to the end of a line, which leaves the next one to whoever wants it first.
static size_t read_up_to_line_end(FILE *stream, char *bytes, size_t size) {
  size_t count = 0;
  for (int c = 0; count < size && c != '\n' && (c = getc(stream)) != EOF;)
    bytes[count++] = (char)c;
  clearerr(stream);
  return count;
}

static size_t read_input(void *user, void *bytes, size_t size) {
  const Debugging *d = user;
  fflush(stdout);
  if (d->screen && !d->input)
    return screen_read_input(d->screen, bytes, size);
  return read_up_to_line_end(d->input ? d->input : stdin, bytes, size);
}

static bool write_output(void *user, int stream, const void *bytes, size_t size) {
  const Debugging *d = user;
  if (d->screen)
    screen_add_output(d->screen, bytes, size);
  FILE *to = stream == STDOUT_FILENO ? stdout : stderr;
  if (d->screen && (to == stderr || screen_covers_output(d->screen)))
    return true;
  return to == stdout ? write_to_stream(to, bytes, size)
                      : fflush(stdout) == 0 && write_to_stream(to, bytes, size) && fflush(to) == 0;
}

static void on_ending(void *user, const TrineStop *stop) {
  Debugging *d = user;
  fflush(stdout);
  d->ending = explain_stop(d->session, d->machine, stop);
  d->ending.instructions = trine_machine_instruction_count(d->machine);
  bool is_gdb = d->session->options.serves_gdb;
  FILE *messages = d->session->messages;
  if (stop->reason == TRINE_STOP_EXIT && !is_gdb)
    fprintf(messages, "the program exited with status %d\n", stop->status);
  if (stop->reason == TRINE_STOP_RETURN && d->call) {
    if (!is_gdb)
      fputs("the call returned ", messages);
    call_print_result(d->call, d->machine, stop, is_gdb ? stdout : messages);
  }
}

// False when it is time to quit.
static bool obey(const Debugging *d, const char *line, bool echoes) {
  FILE *messages = d->session->messages;
  if (echoes) {
    fputs(PROMPT, messages);
    print_escaped(messages, line, strcspn(line, "\r\n"), 0);
    fputc('\n', messages);
  }
  fflush(messages);
  TrineReply reply = trine_debugger_command(d->debugger, line);
  fflush(stdout);
  fputs(reply.text, messages);
  if (reply.error) {
    fputs("error: ", messages);
    print_escaped(messages, reply.error, strlen(reply.error), 0);
    fputc('\n', messages);
  }
  fflush(messages);
  return !reply.quits;
}

static void obey_standard_input(const Debugging *d) {
  bool is_typed = isatty(STDIN_FILENO);
  char *line = NULL;
  size_t room = 0;
  do {
    fputs(is_typed ? PROMPT : "", stderr);
    fflush(stderr);
  } while (getline(&line, &room, stdin) >= 0 && obey(d, line, !is_typed));
  free(line);
}

static void obey_screen(Debugging *d) {
  d->session->messages = screen_console(d->screen);
  const char *line;
  while ((line = screen_read_command(d->screen, PROMPT)) && obey(d, line, true))
    continue;
  d->session->messages = stderr;
  screen_close(d->screen);
}

static void converse(Debugging *d) {
  if (d->session->options.serves_gdb) {
    serve_gdb(d);
    return;
  }
  interruptible = d->debugger;
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_ONSTACK}, NULL);
  if ((d->screen = screen_open(d->debugger)))
    obey_screen(d);
  else
    obey_standard_input(d);
  interruptible = NULL;
}

static void debug_machine(Debugging *d) {
  const Options *options = &d->session->options;
  trine_machine_limit_instructions(d->machine, 0);
  const TrineStop *stop = start_program(d->session, d->machine, d->call);
  if (stop->reason != TRINE_STOP_INSTRUCTION_LIMIT) {
    on_ending(d, stop);
    return;
  }
  TrineDebuggerOptions wanted = {.history_size = options->history_size,
                                 .has_max_instructions = true,
                                 .max_instructions = options->max_instructions,
                                 .ended = on_ending,
                                 .send_to_gdb = send_to_gdb,
                                 .user = d};
  if (!(d->debugger = trine_debugger_new(d->machine, &wanted))) {
    session_error(d->session, "out of memory");
    return;
  }
  d->ending = (Ending){OUTCOME_EXIT, 0, 0};
  converse(d);
  if (options->shows_registers)
    print_registers(stderr, d->machine);
  trine_debugger_free(d->debugger);
}

Ending debug_program(Session *session, const Call *call) {
  Options *options = &session->options;
  Debugging d = {.session = session, .call = call, .ending = ENDED_IN_ERROR};
  if (options->serves_gdb && trine_program_arch(session->program) == TRINE_ARCH_UCPU) {
    session_error(session, "GDB doesn't know UCPU; use 'trine debug'");
    return ENDED_IN_ERROR;
  }
  if (options->input && !(d.input = fopen(options->input, "rbe"))) {
    session_error(session, "can't read '%s': %s", options->input, strerror(errno));
    return ENDED_IN_ERROR;
  }
  if (options->machine.streams.are_inherited && !options->serves_gdb)
    options->machine.streams = (TrineStreams){false, read_input, write_output, &d};
  d.machine = trine_machine_new(session->program, &options->machine);
  debug_machine(&d);
  trine_machine_free(d.machine);
  if (d.input)
    fclose(d.input);
  if (fflush(stdout) != 0 && !session_error(session, "can't write the output: %s", strerror(errno)))
    return ENDED_IN_ERROR;
  return d.ending;
}
