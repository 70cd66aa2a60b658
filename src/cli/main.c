// The trine command. It uses only the public API.
#include <errno.h>
#include <string.h>

#include "cli/run.h"
#include "cli/signals.h"

static bool build(Session *session) {
  const Options *options = &session->options;
  TrineBytes bytes;
  if (!trine_program_write(session->program, options->format, &bytes))
    return false;
  bool is_executable = options->format == TRINE_FORMAT_EXECUTABLE &&
                       trine_program_arch(session->program) != TRINE_ARCH_UCPU;
  return session_write(session, options->output, bytes.data, bytes.size, is_executable);
}

static bool disassemble(Session *session) {
  const Options *options = &session->options;
  Gathered text = {.stream = stdout};
  if (options->output && !gather_start(session, &text))
    return false;
  bool is_done =
      trine_program_disassemble(session->program, options->as_source, write_to_stream, text.stream);
  if (options->output)
    return gather_finish(session, &text, is_done ? options->output : NULL) && is_done;
  if (fflush(stdout) == 0 && !ferror(stdout))
    return is_done;
  // A reader such as `head` that has seen enough needs no message.
  return errno != EPIPE && session_error(session, "can't write the listing: %s", strerror(errno));
}

static Ending carry_out(Session *session, const Call *call) {
  Options *options = &session->options;
  session_read_inputs(session);
  if (options->command == COMMAND_RUN)
    return run_program(session, call);
  if (!(options->command == COMMAND_DIS ? disassemble(session) : build(session)))
    return ENDED_IN_ERROR;
  if (!options->runs_after_build)
    return (Ending){OUTCOME_EXIT, 0, 0};
  session_read_inputs(session);
  return run_program(session, call);
}

int main(int argc, char **argv) {
  static char error_buffer[BUFSIZ];  // So that a diagnostic is one write.
  setvbuf(stderr, error_buffer, _IOFBF, sizeof error_buffer);
  Session session = {.messages = stderr};
  Call call = {0};
  options_parse(&session.options, argc, argv);
  if (session.options.call)
    call_parse(&call, session.options.call);
  Ending ending = ENDED_IN_ERROR;
  if (session_start(&session)) {
    signals_start(&session);
    ending = carry_out(&session, session.options.call ? &call : NULL);
    signals_finish();
  }
  call_free(&call);
  return session_finish(&session, ending);
}
