#include "cli/session.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/output.h"
#include "cli/print.h"

void session_report(void *user, const TrineDiagnostic *diagnostic) {
  Session *session = user;
  bool is_problem = diagnostic->severity >= TRINE_WARNING;
  if (session->diagnostics && is_problem)
    json_array_append_new(session->diagnostics, diagnostic_as_json(diagnostic));
  if (diagnostic->severity < session->options.log_level)
    return;
  if (session->log.stream)
    print_diagnostic(session->log.stream, diagnostic);
  if (!session->log.stream || is_problem)
    print_diagnostic(session->messages, diagnostic);
}

bool session_error(Session *session, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  session_report(session, &(TrineDiagnostic){.severity = TRINE_ERROR, .text = text, .hint = ""});
  return false;
}

static bool check_output(Session *session, const char *path) {
  const Words *files = &session->options.files;
  bool is_input = session->program && trine_program_reads(session->program, path);
  for (size_t i = 0; i < files->count && !session->program; i++)
    is_input |= is_same_file(path, files->items[i]);
  return !is_input || session_error(session, "won't write '%s': it is one of the inputs", path);
}

bool session_write(Session *session, const char *path, const void *bytes, size_t size,
                   bool is_executable) {
  return check_output(session, path) &&
         (output_write(path, bytes, size, is_executable) ||
          session_error(session, "can't write '%s': %s", path, strerror(errno)));
}

bool write_to_stream(void *stream, const char *text, size_t size) {
  return fwrite(text, 1, size, stream) == size;
}

bool gather_start(Session *session, Gathered *gathered) {
  gathered->stream = open_memstream(&gathered->text, &gathered->size);
  return gathered->stream || session_error(session, "out of memory");
}

bool gather_finish(Session *session, Gathered *gathered, const char *path) {
  bool is_whole = !ferror(gathered->stream);
  is_whole &= fclose(gathered->stream) == 0;
  gathered->stream = NULL;
  bool is_done = is_whole
                     ? !path || session_write(session, path, gathered->text, gathered->size, false)
                     : session_error(session, "out of memory");
  free(gathered->text);
  return is_done;
}

bool session_start(Session *session) {
  Options *options = &session->options;
  TrineSeverity least = options->log_level < TRINE_WARNING ? options->log_level : TRINE_WARNING;
  TrineReporter reporter = {session_report, session, least, options->is_strict};
  options->program.reporter = options->machine.reporter = reporter;
  const char *outputs[] = {options->output, options->json_file, options->log_file};
  for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
    if (outputs[i] && !check_output(session, outputs[i]))
      return false;
  if (options->json_file && !(session->diagnostics = json_array()))
    return session_error(session, "out of memory");
  return !options->log_file || gather_start(session, &session->log);
}

void session_read_inputs(Session *session) {
  const Options *options = &session->options;
  trine_program_free(session->program);
  session->program = trine_program_new(&options->program);
  for (size_t i = 0; i < options->files.count; i++) {
    const char *path = options->files.items[i];
    if (strcmp(path, "-") == 0)
      trine_program_add_descriptor(session->program, "<stdin>", STDIN_FILENO);
    else
      trine_program_add_file(session->program, path);
  }
  if (options->marks_stack)
    trine_program_add_text(session->program, "--noexecstack",
                           ".section .note.GNU-stack, \"\", %progbits\n");
}

static bool write_report(Session *session, Ending ending) {
  char *text = report_as_json(ending, session->diagnostics);
  bool is_written =
      text ? session_write(session, session->options.json_file, text, strlen(text), false)
           : session_error(session, "out of memory");
  free(text);
  return is_written;
}

int session_finish(Session *session, Ending ending) {
  if (session->log.stream && !gather_finish(session, &session->log, session->options.log_file))
    ending = ENDED_IN_ERROR;
  if (session->diagnostics && !write_report(session, ending))
    ending = ENDED_IN_ERROR;
  json_decref(session->diagnostics);
  trine_program_free(session->program);
  options_free(&session->options);
  return ending.status;
}
