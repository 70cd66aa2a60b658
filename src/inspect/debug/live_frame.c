// The picture of the running function's frame.
//
// Tracking who writes each slot would slow every run. So the run goes untracked, and when a picture
// is wanted, its last stretch is replayed under the tracker. Older slots show only their values.

#include <inttypes.h>

#include "inspect/backtrace.h"
#include "inspect/debug/debugger.h"
#include "inspect/frame_drawing.h"

enum { TRACKED_INSTRUCTIONS = 100000, COMPARED_BYTES = 1024, LEAST_COLUMNS = 40 };

typedef struct {
  Navigator *navigator;
  FrameTracker *tracker;
  HostHandler *host;
  void *host_user;
} Tracking;

static void adopt_if_unknown(const Tracking *t) {
  const Machine *machine = t->navigator->machine;
  if (frames_calls(t->tracker)->active.count > 0 || machine_instruction_count(machine) == 0)
    return;
  const ImageSymbol *function = function_at(&t->navigator->functions, machine->cpu.pc);
  if (!function || function->address == machine->cpu.pc)
    return;
  Activation activation = {.function = function->address};
  if (navigator_find_caller(t->navigator, &activation.return_address, &activation.stack))
    frames_adopt(t->tracker, activation);
}

static void on_instruction(void *user, Machine *machine) {
  const Tracking *t = user;
  adopt_if_unknown(t);
  frames_on_instruction(t->tracker, machine);
}

static void on_access(void *user, Machine *machine, Access access, uint64_t address, unsigned size,
                      const void *stored) {
  frames_on_access(((Tracking *)user)->tracker, machine, access, address, size, stored);
}

static void on_transfer(void *user, Machine *machine, IrJumpKind kind, uint64_t from) {
  frames_on_transfer(((Tracking *)user)->tracker, machine, kind, from);
}

// A ProcessObserver would change where malloc puts things, and so the course of the replay. What a
// host call writes near the stack pointer is found by comparing instead.
static HostResult on_host_call(void *user, Machine *machine, HostRequest request, uint64_t number) {
  const Tracking *t = user;
  unsigned word = machine->isa->word_bytes;
  uint64_t stack = machine->cpu.general[machine->isa->convention.stack];
  uint64_t size = memory_extent(&machine->memory, stack, COMPARED_BYTES, ACCESS_READ);
  uint8_t before[COMPARED_BYTES], after[COMPARED_BYTES];
  bool is_known = memory_peek(&machine->memory, stack, before, size);
  HostResult result = t->host(t->host_user, machine, request, number);
  is_known = is_known && memory_peek(&machine->memory, stack, after, size);
  for (uint64_t at = 0; is_known && at + word <= size; at += word)
    if (memcmp(before + at, after + at, word) != 0)
      frames_on_host_write(t->tracker, stack + at, word);
  return result;
}

static void track_last_stretch(Navigator *navigator, FrameTracker *tracker) {
  Timeline *timeline = &navigator->timeline;
  Machine *machine = navigator->machine;
  uint64_t now = timeline_now(timeline);
  timeline_seek(timeline, now - min_u64(now, TRACKED_INSTRUCTIONS));
  Tracking tracking = {navigator, tracker, machine->host, machine->host_user};
  machine->host = on_host_call;
  machine->host_user = &tracking;
  timeline_replay(timeline, now, (Hooks){on_instruction, on_access, on_transfer, &tracking});
  machine->host = tracking.host;
  machine->host_user = tracking.host_user;
  if (!timeline->is_broken)
    on_instruction(&tracking, machine);
}

static void add_function_name(Text *out, const Debugger *d, uint64_t address) {
  Str name = function_name_at(d->places.process, d->places.functions, address);
  add_fitted(out, name.size ? name : STR("(no name)"), LEAST_COLUMNS);
}

// For a function with no frame, this draws its caller's.
static bool draw_tracked(Text *out, const Debugger *d, const FrameTracker *tracker,
                         unsigned columns) {
  const CallStack *calls = frames_calls(tracker);
  size_t count = calls->untracked ? 0 : calls->active.count;
  FramePicture picture = {0};
  bool is_drawn = count > 0 && frames_picture(tracker, count - 1, &picture);
  bool shows_caller = is_drawn && picture.size == 0 && count > 1;
  if (shows_caller)
    is_drawn = frames_picture(tracker, count - 2, &picture);
  if (is_drawn) {
    text_add_string(out, shows_caller ? "Frame of the caller, " : "Frame of ");
    add_function_name(out, d, picture.activation.function);
    text_printf(out, ", %" PRIu64 " bytes\n", picture.size);
    frame_draw(out, &picture, &d->places, (unsigned)max_u64(columns, LEAST_COLUMNS));
  }
  VEC_FREE(&picture.slots);
  return is_drawn;
}

bool add_live_frame(Text *out, Debugger *d, unsigned columns) {
  FrameTracker *tracker = frames_new(d->places.process, d->places.functions);
  if (!tracker)
    return false;
  track_last_stretch(&d->navigator, tracker);
  bool is_drawn = draw_tracked(out, d, tracker, columns);
  frames_free(tracker);
  return is_drawn;
}
