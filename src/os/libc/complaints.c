// Messages to stderr: perror, <err.h> and error.

#include "os/libc/stream.h"
#include "os/libc/tables.h"

// Bits of a variant.
enum { EXITS = 1, NAMES_ERRNO = 2, HAS_LIST = 4 };
enum { MOST_BYTES = 900 };

static int guest_errno(Call *call) {
  return (int)guest_load(call, LIBC_ERRNO, 4);
}

static uint64_t run_perror(Call *call) {
  Str prefix = argument(call, 0) ? guest_text(call, argument(call, 0), MOST_BYTES) : STR("");
  stream_complain(call, "%.*s%s%s\n", STR_ARGS(prefix), prefix.size ? ": " : "",
                  strerror(guest_errno(call)));
  return 0;
}

static const char *program_name(const Call *call) {
  const ProcessOptions *options = &call->process->options;
  return options->argument_count > 0 ? options->arguments[0] : "";
}

// `cause` may be NULL.
static void complain(Call *call, const char *name, unsigned format_at, const char *cause) {
  bool has_format = argument(call, format_at) != 0;
  stream_complain(call, "%s: ", name);
  Stream *stream = stream_standard(call, GUEST_STDERR);
  if (stream && has_format)
    stream_print(call, stream, format_at, call_variant(call) & HAS_LIST);
  stream_complain(call, "%s%s\n", cause && has_format ? ": " : "", cause ? cause : "");
}

static uint64_t run_warn(Call *call) {
  bool exits = call_variant(call) & EXITS;
  complain(call, basename(program_name(call)), exits,
           call_variant(call) & NAMES_ERRNO ? strerror(guest_errno(call)) : NULL);
  if (exits && !call_stopped(call))
    call_exit(call, int_argument(call, 0), false);
  return 0;
}

static uint64_t run_error(Call *call) {
  Stream *output = stream_standard(call, GUEST_STDOUT);
  if (output)
    stream_flush(call, output);
  complain(call, program_name(call), 2,
           int_argument(call, 1) ? strerror(int_argument(call, 1)) : NULL);
  if (int_argument(call, 0) && !call_stopped(call))
    call_exit(call, int_argument(call, 0), false);
  return 0;
}

#define WITH_LIST(name, variant)                              \
  {name, run_warn, RETURNS_NOTHING, (variant)}, {             \
    "v" name, run_warn, RETURNS_NOTHING, (variant) | HAS_LIST \
  }

static const Builtin rows[] = {
    {"perror", run_perror, RETURNS_NOTHING, 0},
    {"error", run_error, RETURNS_NOTHING, 0},
    WITH_LIST("warn", NAMES_ERRNO),
    WITH_LIST("warnx", 0),
    WITH_LIST("err", EXITS | NAMES_ERRNO),
    WITH_LIST("errx", EXITS),
};

const BuiltinTable complaint_builtins = BUILTIN_TABLE(rows);
