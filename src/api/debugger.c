// The public face of the debugger and the GDB stub.
#include "inspect/debug/debugger.h"

#include <elf.h>
#include <trine/debugger.h>
#include <unistd.h>

#include "api/machine.h"
#include "inspect/debug/gdb.h"

enum { DEFAULT_HISTORY_SIZE = 256 << 20 };

_Static_assert((int)TRINE_GDB_DETACHED == GDB_DETACHED && (int)TRINE_GDB_FINISHED == GDB_FINISHED,
               "states are passed on as they are");

struct TrineDebugger {
  TrineMachine *machine;
  TrineDebuggerOptions options;
  Debugger debugger;
  Text answer;
  GdbStub stub;
  Bytes executable;
};

static int report_ending(void *user) {
  TrineDebugger *debugger = user;
  TrineMachine *machine = debugger->machine;
  machine->engine->stop = debugger->debugger.navigator.timeline.ending;
  machine->process->has_returned = machine->engine->stop.reason == STOP_PAUSE;
  machine->stop = machine_public_stop(machine);
  reporting_flush(&machine->reporting);
  if (debugger->options.ended)
    debugger->options.ended(debugger->options.user, &machine->stop);
  return machine->stop.status;
}

static bool send_to_gdb(void *user, const char *bytes, size_t size) {
  const TrineDebuggerOptions *options = &((TrineDebugger *)user)->options;
  return options->send_to_gdb && options->send_to_gdb(options->user, bytes, size);
}

TrineDebugger *trine_debugger_new(TrineMachine *machine, const TrineDebuggerOptions *options) {
  if (!machine_is_ready(machine) || !machine->program || machine->inspector ||
      machine->process->files.journal || !(machine->has_started || machine->has_open_call))
    return NULL;
  TrineDebugger *debugger = calloc(1, sizeof *debugger);
  if (!debugger)
    return NULL;
  debugger->machine = machine;
  if (options)
    debugger->options = *options;
  options = &debugger->options;
  SharedSources *shared = machine->reporting.shared;
  Places places = {.process = machine->process, .sources = &shared->sources, .lock = &shared->lock};
  debugger_init(&debugger->debugger, machine->process, places,
                options->history_size ?: DEFAULT_HISTORY_SIZE,
                options->has_max_instructions ? options->max_instructions : END_OF_TIME);
  debugger->stub = (GdbStub){.navigator = &debugger->debugger.navigator,
                             .link = {send_to_gdb, report_ending, debugger}};
  return debugger;
}

void trine_debugger_free(TrineDebugger *debugger) {
  if (!debugger)
    return;
  gdb_free(&debugger->stub);
  debugger_free(&debugger->debugger);
  text_free(&debugger->answer);
  VEC_FREE(&debugger->executable);
  free(debugger);
}

void trine_debugger_interrupt(TrineDebugger *debugger) {
  if (debugger)
    timeline_interrupt(&debugger->debugger.navigator.timeline);
}

TrineReply trine_debugger_command(TrineDebugger *debugger, const char *line) {
  Debugger *d = &debugger->debugger;
  debugger_command(d, str_from(line));
  reporting_flush(&debugger->machine->reporting);
  if (d->reached_ending)
    report_ending(debugger);
  TrineReply reply = {text_string(&d->out), d->error.count ? text_string(&d->error) : NULL,
                      d->quits};
  if (d->out.failed || d->error.failed)
    reply.error = "out of memory";
  return reply;
}

const char *trine_debugger_complete(TrineDebugger *debugger, const char *line, size_t *start) {
  text_free(&debugger->answer);
  *start = debugger_complete(&debugger->debugger, str_from(line), &debugger->answer);
  return text_string(&debugger->answer);
}

const char *trine_debugger_pane(TrineDebugger *debugger, TrinePane pane, unsigned columns,
                                unsigned rows) {
  static PaneDrawer *const drawers[TRINE_PANE_COUNT] = {draw_status, draw_source, draw_registers,
                                                        draw_frame, draw_memory};
  text_free(&debugger->answer);
  if ((unsigned)pane < TRINE_PANE_COUNT && !debugger->debugger.navigator.timeline.is_broken)
    drawers[pane](&debugger->debugger, &debugger->answer, columns, rows);
  return text_string(&debugger->answer);
}

// An executable that was linked elsewhere has its own debugging data, good where it isn't moved.
static bool prepare_executable(TrineDebugger *debugger) {
  const TrineProgram *program = debugger->machine->program;
  Str file = program->inputs.items[0].source->text;
  if (program->is_executable && load_le(file.data + offsetof(Elf64_Ehdr, e_type), 2) == ET_EXEC) {
    debugger->stub.executable = file;
    return true;
  }
  char folder[PATH_MAX];
  Bytes *bytes = &debugger->executable;
  bytes->count = 0;
  if (!gdb_write_executable(&debugger->debugger.places, getcwd(folder, sizeof folder) ?: ".",
                            bytes))
    return false;
  debugger->stub.executable = (Str){(const char *)bytes->items, bytes->count};
  return true;
}

TrineGdbState trine_debugger_serve_gdb(TrineDebugger *debugger, const char *bytes, size_t size) {
  GdbStub *stub = &debugger->stub;
  if (!debugger->machine->engine->isa->gdb ||
      (!stub->executable.size && !prepare_executable(debugger)))
    return TRINE_GDB_FAILED;
  gdb_receive(stub, (Str){bytes, size});
  reporting_flush(&debugger->machine->reporting);
  return (TrineGdbState)stub->state;
}
