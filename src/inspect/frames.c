// Each byte of the stack remembers the instruction that wrote it. To say what a slot is for, each
// call also remembers which registers still hold what they held on entry.

#include "inspect/frames.h"

#include "inspect/effects.h"
#include "inspect/places.h"
#include "inspect/unwind.h"

enum { MOST_STACK_BYTES = 16 << 20, MOST_STORES = 2, SHORTEST_RUN = 4 };

// A register holds the value that the variable with this number had on entry, or one of these.
typedef uint8_t Content;
enum { CONTENT_RESULT = IR_VAR_COUNT, CONTENT_OTHER };

typedef struct {
  uint64_t writer : 48;
  uint64_t var : 8;
  uint64_t kind : 4;  // SlotKind
  uint64_t starts_slot : 1;
} StackByte;

typedef struct {
  Content contents[IR_VAR_COUNT];
  uint64_t bytes_written;
} CallState;

typedef struct {
  uint64_t pc;
  uint64_t return_address;  // Of a call.
  VarSet writes;
  IrVar copy_to, copy_from;
  IrVar stored[MOST_STORES];
  IrVar base;  // Of a load.
  bool starts_function;
} Instruction;

struct FrameTracker {
  const Process *process;
  const Functions *functions;
  CallStack calls;
  VEC(CallState) states;  // Beside the calls.
  VEC(StackByte) bytes;   // From `top` down.
  uint64_t top;
  uint64_t stack;  // Before the current instruction.
  Instruction current;
  bool is_settled;  // Its effects have been applied.
  unsigned store_count;
  FrameHandler *handler;
  void *user;
  IrBuilder ir;
  Map known;  // Indexes into `instructions`, by address.
  VEC(Instruction) instructions;
};

FrameTracker *frames_new(const Process *process, const Functions *functions) {
  FrameTracker *t = calloc(1, sizeof *t);
  if (t) {
    t->process = process;
    t->functions = functions;
    t->is_settled = true;
  }
  return t;
}

void frames_free(FrameTracker *t) {
  if (!t)
    return;
  VEC_FREE(&t->calls.active);
  VEC_FREE(&t->states);
  VEC_FREE(&t->bytes);
  VEC_FREE(&t->instructions);
  ir_builder_free(&t->ir);
  map_free(&t->known);
  free(t);
}

const CallStack *frames_calls(const FrameTracker *t) {
  return &t->calls;
}

void frames_watch(FrameTracker *t, FrameHandler *handler, void *user) {
  t->handler = handler;
  t->user = user;
}

static const Convention *convention_of(const FrameTracker *t) {
  return &t->process->machine->isa->convention;
}

static uint64_t stack_pointer(const FrameTracker *t) {
  return t->process->machine->cpu.general[convention_of(t)->stack];
}

static uint64_t frame_size(const FrameTracker *t, size_t index) {
  const Activation *active = t->calls.active.items;
  uint64_t bottom = index + 1 < t->calls.active.count ? active[index + 1].stack : stack_pointer(t);
  uint64_t size = active[index].stack - bottom;
  return size <= MOST_STACK_BYTES ? size : 0;
}

static StackByte *byte_at(const FrameTracker *t, uint64_t address) {
  uint64_t index = t->top - 1 - address;
  return index < t->bytes.count ? &t->bytes.items[index] : NULL;
}

// The call whose frame holds an address below `top`.
static size_t owner_of(const FrameTracker *t, uint64_t address) {
  size_t low = 0;
  for (size_t high = t->calls.active.count - 1; low < high;) {
    size_t middle = (low + high + 1) / 2;
    if (t->calls.active.items[middle].stack > address)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

static void show(const FrameTracker *t, size_t index, FrameEvent event) {
  if (t->handler)
    t->handler(t->user, t, index, event,
               (Fullness){frame_size(t, index), t->states.items[index].bytes_written});
}

void frames_finish(FrameTracker *t) {
  for (size_t i = 0; i < t->calls.active.count; i++)
    show(t, i, FRAME_MAY_SHRINK);
}

// Following the run ------------------------------------------------------------------------------

static void reset_contents(CallState *state) {
  for (unsigned var = 0; var < IR_VAR_COUNT; var++)
    state->contents[var] = (Content)var;
}

static void enter(FrameTracker *t, Activation activation) {
  if (t->calls.active.count == 0) {
    t->top = activation.stack;
    t->bytes.count = 0;
  }
  if (!VEC_RESERVE(&t->states, 1)) {
    t->calls.untracked++;
  } else if (calls_enter(&t->calls, activation)) {
    CallState *state = &t->states.items[t->states.count++];
    state->bytes_written = 0;
    reset_contents(state);
    show(t, t->states.count - 1, FRAME_BEGINS);
  }
}

static void enter_running_function(FrameTracker *t, const Machine *machine) {
  const ImageSymbol *function = function_at(t->functions, machine->cpu.pc);
  IrVar link = convention_of(t)->link;
  bool is_called = link != NO_VAR && machine->cpu.general[link] == CALLBACK_RETURN_ADDRESS;
  enter(t, (Activation){.function = function ? function->address : machine->cpu.pc,
                        .return_address = is_called ? CALLBACK_RETURN_ADDRESS : 0,
                        .stack = stack_pointer(t)});
  if (!is_called && t->states.count > 0 && t->process->runtime)
    memset(t->states.items[0].contents, CONTENT_OTHER, IR_VAR_COUNT);
}

static void release_below(FrameTracker *t, uint64_t stack) {
  for (; t->bytes.count > t->top - stack; t->bytes.count--)
    if (VEC_LAST(&t->bytes).kind != SLOT_UNUSED)
      t->states.items[owner_of(t, t->top - t->bytes.count)].bytes_written--;
}

// Applies the instruction that has just run.
static void settle(FrameTracker *t) {
  uint64_t stack = stack_pointer(t);
  if (t->is_settled || t->states.count == 0 || t->calls.untracked)
    return;
  t->is_settled = true;
  Content *contents = VEC_LAST(&t->states).contents;
  const Instruction *done = &t->current;
  Content copied = done->copy_from == NO_VAR ? CONTENT_OTHER : contents[done->copy_from];
  for (VarSet left = done->writes; !var_set_is_empty(left);) {
    IrVar var = var_set_take(&left);
    contents[var] = var == done->copy_to ? copied : CONTENT_OTHER;
  }
  if (t->calls.active.count == 1 && t->top - stack > MOST_STACK_BYTES) {
    // The program has moved to a stack of its own.
    t->top = t->calls.active.items[0].stack = stack;
    t->bytes.count = t->states.items[0].bytes_written = 0;
  } else if (stack > t->stack) {
    release_below(t, stack);
  }
}

static Instruction study(FrameTracker *t, uint64_t pc) {
  const ImageSymbol *function = function_at(t->functions, pc);
  Instruction found = {.pc = pc,
                       .copy_to = NO_VAR,
                       .copy_from = NO_VAR,
                       .stored = {NO_VAR, NO_VAR},
                       .base = NO_VAR,
                       .starts_function = function && function->address == pc};
  if (!lift_alone(t->process->machine, &t->ir, pc))
    return found;
  found.writes = effects_of(&t->ir).writes;
  size_t store_count = 0;
  for (IrRef ref = 1; ref < t->ir.code.count; ref++) {
    const IrInsn *insn = ir_at(&t->ir, ref);
    if (insn->op == IR_SET) {
      found.copy_to = (IrVar)insn->aux;
      found.copy_from = copied_var(&t->ir, insn->a);
    } else if (insn->op == IR_STORE && store_count < MOST_STORES) {
      found.stored[store_count++] = copied_var(&t->ir, insn->b);
    } else if (insn->op == IR_LOAD) {
      found.base = copied_var(&t->ir, insn->a);
    } else if (insn->op == IR_JUMP && insn->aux == IR_CALL) {
      found.return_address = insn->imm;
    }
  }
  return found;
}

static Instruction instruction_at(FrameTracker *t, uint64_t pc) {
  size_t number = map_get(&t->known, pc);
  if (number)
    return t->instructions.items[number - 1];
  Instruction found = study(t, pc);
  if (VEC_PUSH(&t->instructions, found))
    map_put(&t->known, pc, t->instructions.count);
  return found;
}

void frames_on_instruction(void *tracker, Machine *machine) {
  FrameTracker *t = tracker;
  uint64_t pc = machine->cpu.pc;
  if (pc != t->current.pc)
    settle(t);
  if (t->calls.active.count == 0 && !machine_is_host_function(machine, pc))
    enter_running_function(t, machine);
  t->current = instruction_at(t, pc);
  t->is_settled = false;
  t->store_count = 0;
  t->stack = stack_pointer(t);
  if (t->calls.active.count == 0 || t->calls.untracked)
    return;
  size_t index = t->calls.active.count - 1;
  Activation *call = &t->calls.active.items[index];
  if (t->current.starts_function && pc != call->function && t->stack == call->stack) {
    show(t, index, FRAME_ENDS);  // A tail call takes the frame over.
    call->function = pc;
    reset_contents(&t->states.items[index]);
    show(t, index, FRAME_BEGINS);
  }
  if (var_set_has(t->current.writes, convention_of(t)->stack))
    show(t, index, FRAME_MAY_SHRINK);
}

static void leave(FrameTracker *t, const Machine *machine) {
  size_t left = calls_left_by_return(&t->calls, machine->cpu.pc, stack_pointer(t));
  if (left == t->calls.active.count)
    return;
  for (size_t i = left; i < t->calls.active.count; i++)
    show(t, i, FRAME_ENDS);
  release_below(t, t->calls.active.items[left].stack);
  t->calls.active.count = t->states.count = left;
  if (left == 0)
    return;
  Content *contents = VEC_LAST(&t->states).contents;
  const Convention *convention = convention_of(t);
  for (unsigned i = 0; i < ISA_ARGUMENT_COUNT; i++)
    contents[convention->arguments[i]] = contents[convention->float_arguments[i]] =
        i == 0 ? CONTENT_RESULT : CONTENT_OTHER;
}

void frames_on_transfer(void *tracker, Machine *machine, IrJumpKind kind, uint64_t from) {
  FrameTracker *t = tracker;
  settle(t);
  if (kind == IR_CALL && machine_is_host_function(machine, from))
    enter(t, (Activation){machine->cpu.pc, from, CALLBACK_RETURN_ADDRESS, stack_pointer(t)});
  else if (kind == IR_CALL)
    enter(t, (Activation){machine->cpu.pc, from, t->current.return_address, t->stack});
  else if (t->calls.untracked)
    t->calls.untracked--;
  else
    leave(t, machine);
  // What a call pushes belongs to the callee.
  if (kind == IR_CALL && t->states.count > 1 && !t->calls.untracked && t->store_count > 0) {
    uint64_t *pushed = &VEC_LAST(&t->states).bytes_written;
    uint64_t *callers = &t->states.items[t->states.count - 2].bytes_written;
    *pushed = min_u64(t->stack - stack_pointer(t), *callers);
    *callers -= *pushed;
  }
}

static void record(FrameTracker *t, uint64_t address, uint64_t size, StackByte written) {
  uint64_t depth = t->top - address;
  if (t->states.count == 0 || depth == 0 || depth > MOST_STACK_BYTES ||
      address + PAGE_BYTES < t->stack)
    return;
  if (depth > t->bytes.count) {
    size_t more = depth - t->bytes.count;
    if (!VEC_RESERVE(&t->bytes, more))
      return;
    memset(t->bytes.items + t->bytes.count, 0, more * sizeof(StackByte));
    t->bytes.count = depth;
  }
  for (uint64_t i = 0; i < min_u64(size, depth); i++) {
    StackByte *byte = byte_at(t, address + i);
    if (byte->kind == SLOT_UNUSED)
      t->states.items[owner_of(t, address + i)].bytes_written++;
    *byte = written;
    byte->starts_slot = i == 0;
  }
  StackByte *next = byte_at(t, address + size);
  if (next)
    next->starts_slot = true;
}

static StackByte classify_store(const FrameTracker *t, IrVar source, uint64_t value) {
  StackByte byte = {.writer = t->current.pc, .kind = SLOT_LOCAL};
  Content content = source == NO_VAR ? CONTENT_OTHER : VEC_LAST(&t->states).contents[source];
  const IsaRegister *from = isa_register_of(t->process->machine->isa, content);
  byte.var = content;
  bool is_link = from && from->role == ROLE_LINK;
  if (t->current.return_address || (is_link && value == VEC_LAST(&t->calls.active).return_address))
    byte.kind = SLOT_RETURN_ADDRESS;
  else if (content == CONTENT_RESULT)
    byte.kind = SLOT_RESULT;
  else if (from && from->role == ROLE_ARGUMENT)
    byte.kind = SLOT_ARGUMENT;
  else if (from && from->role != ROLE_FIXED && from->role != ROLE_STACK)
    byte.kind = SLOT_SAVED;
  return byte;
}

// A function reaches its stack arguments from its own frame, and anything else through a pointer.
static void note_load(FrameTracker *t, const Machine *machine, uint64_t address) {
  IrVar base = t->current.base;
  uint64_t top = VEC_LAST(&t->calls.active).stack;
  StackByte *byte = byte_at(t, address);
  if (byte && byte->kind != SLOT_UNUSED && address >= top && base != NO_VAR &&
      (base == convention_of(t)->stack || base == convention_of(t)->frame) &&
      machine->cpu.general[base] <= top && byte->starts_slot)
    byte->kind = SLOT_OUTGOING;
}

void frames_on_access(void *tracker, Machine *machine, Access access, uint64_t address,
                      unsigned size, const void *stored) {
  FrameTracker *t = tracker;
  if (t->states.count == 0 || t->calls.untracked)
    return;
  if (access == ACCESS_READ) {
    note_load(t, machine, address);
    return;
  }
  IrVar source = t->store_count < MOST_STORES ? t->current.stored[t->store_count] : NO_VAR;
  t->store_count++;
  record(t, address, size, classify_store(t, source, load_le(stored, min_u64(size, 8))));
}

void frames_on_host_write(FrameTracker *t, uint64_t address, uint64_t size) {
  if (t->states.count == 0)
    return;
  const Machine *machine = t->process->machine;
  bool is_built_in = machine_is_host_function(machine, t->current.pc);
  StackByte byte = {.writer = is_built_in ? VEC_LAST(&t->calls.active).call : t->current.pc,
                    .kind = SLOT_LOCAL};
  unsigned word = machine->isa->word_bytes;
  for (uint64_t at = 0; at < size && t->top - (address + at) <= MOST_STACK_BYTES; at += word)
    record(t, address + at, min_u64(word, size - at), byte);
}

void frames_adopt(FrameTracker *t, Activation activation) {
  enter(t, activation);
  if (t->states.count == 0)
    return;
  memset(VEC_LAST(&t->states).contents, CONTENT_OTHER, IR_VAR_COUNT);
  unsigned word = t->process->machine->isa->word_bytes;
  t->stack = stack_pointer(t);
  uint64_t size = frame_size(t, t->states.count - 1);
  for (uint64_t at = 0; at < size; at += word)
    record(t, t->stack + at, word, (StackByte){.kind = SLOT_EARLIER});
}

// Pictures ---------------------------------------------------------------------------------------

static StackByte byte_or_unused(const FrameTracker *t, uint64_t address) {
  const StackByte *byte = byte_at(t, address);
  return byte ? *byte : (StackByte){0};
}

// The slot that ends at `end`.
static Slot slot_below(const FrameTracker *t, uint64_t bottom, uint64_t end) {
  uint64_t start = end - 1;
  StackByte first = byte_or_unused(t, start);
  bool is_unused = first.kind == SLOT_UNUSED;
  while (start > bottom &&
         (is_unused ? byte_or_unused(t, start - 1).kind == SLOT_UNUSED : !first.starts_slot))
    first = byte_or_unused(t, --start);
  Slot slot = {.offset = start - bottom,
               .size = end - start,
               .count = 1,
               .writer = first.writer,
               .kind = first.kind,
               .var = first.var};
  if (!is_unused)
    memory_peek(&t->process->machine->memory, start, &slot.value,
                min_u64(slot.size, sizeof slot.value));
  return slot;
}

static bool is_like(const Slot *a, const Slot *b) {
  return a->kind == SLOT_LOCAL && b->kind == SLOT_LOCAL && a->writer == b->writer &&
         a->size / a->count == b->size / b->count;
}

// Folds the lowest slots into one run, if they are enough for it or one is a run already.
static void fold_run(FramePicture *picture) {
  Slot *slots = picture->slots.items;
  size_t last = picture->slots.count - 1;
  size_t first = last;
  Slot run = slots[last];
  for (; first > 0 && is_like(&slots[first - 1], &slots[last]); first--) {
    run.size += slots[first - 1].size;
    run.count += slots[first - 1].count;
  }
  if (run.count > SHORTEST_RUN) {
    slots[first] = run;
    picture->slots.count = first + 1;
  }
}

bool frames_picture(const FrameTracker *t, size_t index, FramePicture *picture) {
  picture->activation = t->calls.active.items[index];
  picture->size = frame_size(t, index);
  picture->slots.count = 0;
  uint64_t bottom = picture->activation.stack - picture->size;
  for (uint64_t end = picture->size; end > 0; end = VEC_LAST(&picture->slots).offset) {
    if (!VEC_PUSH(&picture->slots, slot_below(t, bottom, bottom + end)))
      return false;
    fold_run(picture);
  }
  return true;
}
