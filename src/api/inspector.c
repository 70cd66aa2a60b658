#include "api/inspector.h"

#include <trine/inspect.h>

#include "api/machine.h"
#include "inspect/check.h"
#include "inspect/gallery.h"
#include "inspect/profile.h"
#include "inspect/trace.h"

enum { LEAST_COLUMNS = 80, TRACE_BATCH_BYTES = 1 << 14 };

struct Inspector {
  TrineMachine *machine;
  TrineInspection options;
  Functions functions;
  Places places;
  Checker *checker;
  FrameTracker *frames;
  Gallery gallery;
  Trace trace;
  ProcessObserver observer, checkers_observer;
  bool has_failed_to_write;
};

static void write_out(Inspector *inspector, Text *text) {
  const TrineInspection *options = &inspector->options;
  if (text->failed)
    diag_out_of_memory(&inspector->machine->reporting.diags);
  inspector->has_failed_to_write =
      inspector->has_failed_to_write || text->failed ||
      (text->count > 0 && !options->write(options->user, text->items, text->count));
  text->count = 0;
}

static void publish_finding(void *user) {
  Inspector *inspector = user;
  write_out(inspector, &inspector->trace.lines);
  reporting_flush(&inspector->machine->reporting);
}

static void on_instruction(void *user, Machine *machine) {
  Inspector *inspector = user;
  if (inspector->frames)
    frames_on_instruction(inspector->frames, machine);
  if (!inspector->options.traces || inspector->has_failed_to_write)
    return;
  trace_on_instruction(&inspector->trace);
  // A host call may wait for input.
  if (inspector->trace.lines.count >= TRACE_BATCH_BYTES || inspector->trace.calls_host)
    write_out(inspector, &inspector->trace.lines);
}

static void on_access(void *user, Machine *machine, Access access, uint64_t address, unsigned size,
                      const void *stored) {
  Inspector *inspector = user;
  if (inspector->frames)
    frames_on_access(inspector->frames, machine, access, address, size, stored);
  if (inspector->options.traces && stored && !inspector->has_failed_to_write)
    trace_on_store(&inspector->trace, address, size, stored);
}

static void on_transfer(void *user, Machine *machine, IrJumpKind kind, uint64_t from) {
  frames_on_transfer(((Inspector *)user)->frames, machine, kind, from);
}

// Frames need to hear of what host calls write. Everything is passed on to the checker.

static const ProcessObserver *next_observer(const Inspector *inspector) {
  return inspector->checker ? &inspector->checkers_observer : NULL;
}

static void on_host_access(void *user, Access access, uint64_t address, uint64_t size) {
  if (access == ACCESS_WRITE)
    frames_on_host_write(((Inspector *)user)->frames, address, size);
  OBSERVE(next_observer(user), access, access, address, size);
}

static void on_host_copy(void *user, uint64_t to, uint64_t from, uint64_t size) {
  frames_on_host_write(((Inspector *)user)->frames, to, size);
  OBSERVE(next_observer(user), copy, to, from, size);
}

static void on_host_argument(void *user, IrVar var, unsigned bytes) {
  OBSERVE(next_observer(user), argument, var, bytes);
}

static void on_conversion(void *user, Str text, bool is_float) {
  OBSERVE(next_observer(user), conversion, text, is_float);
}

static void on_block(void *user, uint64_t address, uint64_t old_size, uint64_t new_size,
                     BlockEvent event) {
  OBSERVE(next_observer(user), block, address, old_size, new_size, event);
}

static bool attach(Inspector *inspector) {
  Process *process = inspector->machine->process;
  const TrineInspection *options = &inspector->options;
  if (options->draws_frames) {
    if (!(inspector->frames = frames_new(process, &inspector->functions)))
      return false;
    frames_watch(inspector->frames, gallery_consider, &inspector->gallery);
    inspector->observer = (ProcessObserver){on_host_access, on_host_copy, on_host_argument,
                                            on_conversion,  on_block,     inspector};
  }
  if (options->checks) {
    if (!(inspector->checker =
              checker_new(process, &inspector->places, publish_finding, inspector)))
      return false;
    inspector->checkers_observer = checker_observer(inspector->checker);
  }
  if (options->draws_frames || options->checks)
    process_observe(process, inspector->frames ? &inspector->observer : next_observer(inspector));
  if (options->draws_frames || options->traces)
    process->machine->hooks =
        (Hooks){on_instruction, on_access, inspector->frames ? on_transfer : NULL, inspector};
  if (options->profiles)
    machine_count_executions(process->machine);
  return true;
}

static bool start(TrineMachine *machine, const TrineInspection *options) {
  Diags *diags = &machine->reporting.diags;
  if (machine->inspector || machine->has_started || machine->has_open_call)
    return diag_error(diags, NO_SPAN, "inspection can be asked for once, before the first run");
  if (!options->write && (options->draws_frames || options->traces || options->profiles))
    return diag_error(diags, NO_SPAN, "frames, traces and profiles need a writer");
  Inspector *inspector = machine->inspector = calloc(1, sizeof *inspector);
  if (!inspector)
    return diag_out_of_memory(diags);
  SharedSources *shared = machine->reporting.shared;
  inspector->machine = machine;
  inspector->options = *options;
  inspector->options.columns = (unsigned)max_u64(options->columns, LEAST_COLUMNS);
  inspector->places = (Places){machine->process, &inspector->functions,
                               shared ? &shared->sources : NULL, shared ? &shared->lock : NULL};
  inspector->trace.places = &inspector->places;
  functions_find(&inspector->functions, machine->engine->isa, machine->process->image);
  return attach(inspector) || diag_out_of_memory(diags);
}

bool trine_machine_inspect(TrineMachine *machine, const TrineInspection *inspection) {
  if (!machine_is_ready(machine))
    return false;
  start(machine, inspection);
  return reporting_flush(&machine->reporting);
}

bool trine_machine_write_reports(TrineMachine *machine) {
  Inspector *inspector = machine_is_ready(machine) ? machine->inspector : NULL;
  if (!inspector)
    return false;
  Text text = {0};
  if (inspector->frames) {
    frames_finish(inspector->frames);
    gallery_draw(&text, &inspector->gallery, &inspector->places, inspector->options.columns);
  }
  if (inspector->options.profiles) {
    Map counts = {0};
    text.failed |= !machine_execution_counts(machine->engine, &counts);
    if (text.count > 0)
      text_add_char(&text, '\n');
    profile_report(&text, &counts, &inspector->places, inspector->options.columns);
    map_free(&counts);
  }
  write_out(inspector, &text);
  text_free(&text);
  reporting_flush(&machine->reporting);
  return !inspector->has_failed_to_write;
}

void inspector_begin(Inspector *inspector) {
  if (inspector && inspector->checker)
    checker_begin(inspector->checker);
}

void inspector_pause(Inspector *inspector) {
  if (!inspector || !inspector->options.traces)
    return;
  trace_finish(&inspector->trace);
  write_out(inspector, &inspector->trace.lines);
}

void inspector_free(Inspector *inspector) {
  if (!inspector)
    return;
  checker_free(inspector->checker);
  frames_free(inspector->frames);
  gallery_free(&inspector->gallery);
  trace_free(&inspector->trace);
  VEC_FREE(&inspector->functions);
  free(inspector);
}
