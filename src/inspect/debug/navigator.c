#include "inspect/debug/navigator.h"

#include "inspect/unwind.h"

// A search backwards replays ever longer stretches, so its cost follows the distance.
enum { FIRST_STRETCH = 1 << 12, STRETCH_GROWTH = 4 };

// An address, reached in a given frame or one further out.
typedef struct {
  bool is_set;
  uint64_t address, least_stack;
} Goal;

#define NO_GOAL ((Goal){0})
#define HALT(name) ((Halt){.kind = HALT_##name})

void navigator_init(Navigator *n, Process *process, size_t memory_limit,
                    uint64_t instruction_limit) {
  *n = (Navigator){.machine = process->machine};
  timeline_init(&n->timeline, process, memory_limit, instruction_limit);
  functions_find(&n->functions, process->machine->isa, process->image);
}

void navigator_free(Navigator *n) {
  while (n->points.count > 0)
    navigator_remove(n, n->points.count - 1);
  VEC_FREE(&n->points);
  VEC_FREE(&n->functions);
  ir_builder_free(&n->ir);
  timeline_free(&n->timeline);
}

// Points -----------------------------------------------------------------------------------------

#define FOR_EACH_POINT(point, n)                                                             \
  for (size_t index = 0; index < (n)->points.count && ((point) = &(n)->points.items[index]); \
       index++)

static bool watches_value(const Point *point) {
  return point->kind == POINT_CHANGE || point->kind == POINT_REGISTER;
}

// Memory that can't be read counts as unchanged.
static const uint8_t *present_value(const Navigator *n, const Point *point) {
  if (point->kind == POINT_REGISTER)
    return register_storage(&n->machine->cpu, (IrVar)point->address);
  return memory_span(&n->machine->memory, point->address, point->size, ACCESS_READ)
             ?: (void *)point->value.items;
}

static bool is_set_off(const Navigator *n, const Point *point) {
  return point->was_accessed ||
         (watches_value(point) &&
          memcmp(present_value(n, point), point->value.items, point->size) != 0);
}

static void on_instruction(void *user, Machine *machine) {
  const Navigator *n = user;
  const Point *point;
  FOR_EACH_POINT(point, n) {
    if (is_set_off(n, point))
      machine_stop(machine, STOP_PAUSE);
  }
}

static void on_access(void *user, Machine *machine, Access access, uint64_t address, unsigned size,
                      const void *stored) {
  (void)machine, (void)stored;
  Navigator *n = user;
  Point *point;
  FOR_EACH_POINT(point, n) {
    if (point->kind == POINT_ACCESS || (point->kind == POINT_READ && access == ACCESS_READ))
      point->was_accessed |=
          address < point->address + point->size && point->address < address + size;
  }
}

// Starts watching from the present state.
static void arm_watches(Navigator *n) {
  n->machine->hooks = (Hooks){0};
  Point *point;
  FOR_EACH_POINT(point, n) {
    if (point->kind == POINT_BREAK)
      continue;
    memmove(point->value.items, present_value(n, point), point->size);
    point->was_accessed = false;
    n->machine->hooks = (Hooks){.instruction = on_instruction, .access = on_access, .user = n};
  }
}

static void release_breakpoint(Navigator *n, uint64_t address) {
  const Point *point;
  FOR_EACH_POINT(point, n) {
    if (point->kind == POINT_BREAK && point->address == address)
      return;
  }
  machine_set_breakpoint(n->machine, address, false);
}

void point_free(Point *point) {
  VEC_FREE(&point->condition);
  VEC_FREE(&point->value);
  text_free(&point->description);
}

const Point *navigator_add(Navigator *n, Point point) {
  if (point.description.failed || !VEC_RESERVE(&n->points, 1) ||
      !(point.kind == POINT_BREAK ? machine_set_breakpoint(n->machine, point.address, true)
                                  : bytes_fill(&point.value, 0, point.size))) {
    point_free(&point);
    return NULL;
  }
  point.number = ++n->last_number;
  n->points.items[n->points.count++] = point;
  return &VEC_LAST(&n->points);
}

void navigator_remove(Navigator *n, size_t index) {
  Point *place = &n->points.items[index];
  Point point = *place;
  memmove(place, place + 1, (--n->points.count - index) * sizeof *place);
  if (point.kind == POINT_BREAK)
    release_breakpoint(n, point.address);
  point_free(&point);
  arm_watches(n);
}

static bool holds(const Navigator *n, const Point *point) {
  uint64_t value;
  return point->condition.count == 0 ||
         !expression_evaluate(&point->condition, n->machine, &value, NULL) || value;
}

static bool find_watch(const Navigator *n, Halt *halt) {
  const Point *point;
  FOR_EACH_POINT(point, n) {
    if (!is_set_off(n, point) || !holds(n, point))
      continue;
    const uint8_t *before = point->value.items, *after = present_value(n, point);
    size_t at = 0;
    while (at + 8 < point->size && memcmp(before + at, after + at, 8) == 0)
      at += 8;
    size_t size = min_u64(point->size - at, 8);
    *halt = (Halt){HALT_POINT, point, load_le(before + at, size), load_le(after + at, size)};
    return true;
  }
  return false;
}

static uint64_t general_value(const Navigator *n, IrVar var) {
  return var == NO_VAR ? 0
                       : n->machine->cpu.general[var] & low_mask(8U * n->machine->isa->word_bytes);
}

static uint64_t stack_pointer(const Navigator *n) {
  return general_value(n, n->machine->isa->convention.stack);
}

static bool find_place(const Navigator *n, Goal goal, Halt *halt) {
  uint64_t pc = n->machine->cpu.pc;
  const Point *point;
  FOR_EACH_POINT(point, n) {
    if (point->kind == POINT_BREAK && point->address == pc && holds(n, point)) {
      *halt = (Halt){.kind = HALT_POINT, .point = point};
      return true;
    }
  }
  *halt = HALT(ARRIVED);
  return goal.is_set && pc == goal.address && stack_pointer(n) >= goal.least_stack;
}

// Searching --------------------------------------------------------------------------------------

static Halt search_forwards(Navigator *n, uint64_t until, Goal goal) {
  for (;;) {
    arm_watches(n);
    RunResult result = timeline_run(&n->timeline, until);
    if (result != RUN_PAUSED)
      return result == RUN_ENDED ? HALT(ENDED) : HALT(INTERRUPTED);
    Halt halt;
    if (find_watch(n, &halt) || find_place(n, goal, &halt) || timeline_now(&n->timeline) >= until)
      return halt;
  }
}

// The time of the last halt from now up to just before `end`, or END_OF_TIME.
static uint64_t find_last_halt(Navigator *n, uint64_t end, Goal goal, Halt *last) {
  Timeline *timeline = &n->timeline;
  uint64_t time = END_OF_TIME;
  for (RunResult result = RUN_PAUSED; result == RUN_PAUSED && timeline_now(timeline) < end;) {
    Halt halt;
    if (find_place(n, goal, &halt)) {
      *last = halt;
      time = timeline_now(timeline);
    }
    arm_watches(n);
    result = timeline_run(timeline, end);
    if (find_watch(n, last))
      time = timeline_now(timeline) - 1;
  }
  return time;
}

static Halt search_backwards(Navigator *n, uint64_t until, Goal goal) {
  Timeline *timeline = &n->timeline;
  uint64_t end = timeline_now(timeline);
  uint64_t start = timeline_start(timeline);
  bool passes_start = until < start || until == END_OF_TIME;
  uint64_t lowest = passes_start ? start : until;
  for (uint64_t stretch = FIRST_STRETCH; end > lowest && (n->points.count || goal.is_set);
       stretch *= STRETCH_GROWTH) {
    uint64_t from = end - min_u64(stretch, end - lowest);
    timeline_seek(timeline, from);
    Halt halt = HALT(ARRIVED);
    uint64_t time = find_last_halt(n, end, goal, &halt);
    if (timeline->is_interrupted) {
      time = end;
      halt = HALT(INTERRUPTED);
    }
    if (time != END_OF_TIME) {
      timeline_seek(timeline, time);
      return halt;
    }
    end = from;
  }
  timeline_seek(timeline, lowest);
  return passes_start ? HALT(START) : HALT(ARRIVED);
}

// END_OF_TIME is no limit in either direction.
static Halt search(Navigator *n, Direction direction, uint64_t until, Goal goal) {
  if (n->timeline.is_interrupted)
    return HALT(INTERRUPTED);
  if (goal.is_set && !machine_set_breakpoint(n->machine, goal.address, true))
    return HALT(NO_MEMORY);
  Halt halt = (direction == FORWARDS ? search_forwards : search_backwards)(n, until, goal);
  if (goal.is_set)
    release_breakpoint(n, goal.address);
  return n->timeline.is_broken ? HALT(ENDED) : halt;
}

// Moves ------------------------------------------------------------------------------------------

static Halt step(Navigator *n, Direction direction) {
  uint64_t now = timeline_now(&n->timeline);
  return search(n, direction, direction == FORWARDS ? now + 1 : now - 1, NO_GOAL);
}

// The size of the instruction at pc if it is such a jump, or else 0.
static unsigned jump_at_pc(Navigator *n, IrJumpKind kind) {
  unsigned size = lift_alone(n->machine, &n->ir, n->machine->cpu.pc);
  const IrInsn *flow = size ? flow_of(&n->ir) : NULL;
  return flow && flow->op == IR_JUMP && flow->aux == kind ? size : 0;
}

static Halt step_over(Navigator *n, Direction direction) {
  uint64_t pc = n->machine->cpu.pc, stack = stack_pointer(n);
  if (direction == FORWARDS) {
    unsigned size = jump_at_pc(n, IR_CALL);
    return size ? search(n, FORWARDS, END_OF_TIME, (Goal){true, pc + size, stack})
                : step(n, FORWARDS);
  }
  Halt halt = step(n, BACKWARDS);
  bool is_at_return =
      machine_is_host_function(n->machine, n->machine->cpu.pc) || jump_at_pc(n, IR_RETURN);
  CallSite call;
  if (halt.kind != HALT_ARRIVED || !is_at_return || !find_call_before(n->machine, pc, &call))
    return halt;
  return search(n, BACKWARDS, END_OF_TIME, (Goal){true, call.address, stack});
}

bool navigator_find_caller(Navigator *n, uint64_t *address, uint64_t *stack) {
  const Convention *convention = &n->machine->isa->convention;
  UnwindState here = {.pc = n->machine->cpu.pc,
                      .stack = stack_pointer(n),
                      .frame = general_value(n, convention->frame),
                      .link = general_value(n, convention->link),
                      .knows_link = convention->link != NO_VAR};
  UnwindState caller;
  if (!unwind(n->machine, &n->functions, &here, &caller))
    return false;
  *address = caller.pc;
  *stack = caller.stack;
  return true;
}

static Halt step_out(Navigator *n, Direction direction) {
  Goal goal = {.is_set = true};
  if (!navigator_find_caller(n, &goal.address, &goal.least_stack))
    return HALT(NO_CALLER);
  if (direction == BACKWARDS) {
    CallSite call;
    if (!find_call_before(n->machine, goal.address, &call))
      return HALT(NO_CALLER);
    goal.address = call.address;
  }
  return search(n, direction, END_OF_TIME, goal);
}

static bool starts_statement(Navigator *n) {
  uint64_t pc = n->machine->cpu.pc;
  if (machine_is_host_function(n->machine, pc) || !lift_alone(n->machine, &n->ir, pc))
    return false;
  const Image *image = n->timeline.process->image;
  SourceSpan where = image_source_at(image, pc);
  return !where.start || pc == 0 || image_source_at(image, pc - 1).start != where.start;
}

Halt navigator_move(Navigator *n, Direction direction, Move move) {
  if (move == MOVE_ON)
    return search(n, direction, END_OF_TIME, NO_GOAL);
  Halt (*const next)(Navigator *, Direction) = move == MOVE_OVER ? step_over : step;
  Halt halt = (move == MOVE_OUT ? step_out : next)(n, direction);
  while (move != MOVE_INSTRUCTION && halt.kind == HALT_ARRIVED && !starts_statement(n))
    halt = next(n, direction);
  return halt;
}

Halt navigator_run_to(Navigator *n, uint64_t address) {
  return search(n, FORWARDS, END_OF_TIME, (Goal){true, address, 0});
}
