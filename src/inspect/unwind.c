#include "inspect/unwind.h"

enum { MOST_STEPS = 20000, MOST_STORES = 24, LONGEST_CALL = 4 };

typedef struct {
  uint64_t address, value;
  bool is_known;
} Store;

typedef struct {
  uint64_t pc;
  uint64_t known;  // A bit for each general variable.
  uint64_t values[IR_VECTOR_VARS];
  uint64_t slots[IR_VECTOR_VARS];  // Where each was loaded from, or 0.
  Store stores[MOST_STORES];       // Made on this path.
  size_t store_count;
} Path;

typedef struct {
  Machine *machine;
  const Functions *functions;
  IrBuilder ir;
  Path path;
  VEC(Path) waiting;
  Map seen;
} Walk;

static unsigned lift_next(const Machine *machine, IrBuilder *ir, uint64_t address) {
  IsaCode code = machine_code_at(machine, address);
  if (address % machine->isa->code_alignment != 0 || (!code.size && !code.program))
    return 0;
  unsigned size = machine->isa->lift(ir, &code);
  return ir->failed ? 0 : size;
}

unsigned lift_alone(const Machine *machine, IrBuilder *ir, uint64_t address) {
  ir_reset(ir);
  return lift_next(machine, ir, address);
}

// The call that ends the instructions from `start` to `end`, or NULL.
static const IrInsn *lift_call(const Machine *machine, IrBuilder *ir, uint64_t start,
                               uint64_t end) {
  ir_reset(ir);
  for (unsigned size = 1; size && start < end && !flow_of(ir); start += size)
    size = lift_next(machine, ir, start);
  const IrInsn *flow = start == end ? flow_of(ir) : NULL;
  return flow && flow->op == IR_JUMP && flow->aux == IR_CALL ? flow : NULL;
}

bool find_call_before(const Machine *machine, uint64_t return_address, CallSite *call) {
  IrBuilder ir = {0};
  const Isa *isa = machine->isa;
  bool is_found = false;
  for (unsigned size = isa->code_in_memory ? LONGEST_CALL : 1;
       size >= isa->code_alignment && !is_found; size /= 2) {
    *call = (CallSite){.address = return_address - size};
    const IrInsn *flow = lift_call(machine, &ir, call->address, return_address);
    is_found = flow;
    // A far call gets its target from the instruction before.
    if (flow && !ir_is_const(&ir, flow->a))
      flow = lift_call(machine, &ir, call->address - LONGEST_CALL, return_address);
    call->is_direct = flow && ir_is_const(&ir, flow->a);
    call->target = call->is_direct ? ir_at(&ir, flow->a)->imm : 0;
  }
  ir_builder_free(&ir);
  return is_found;
}

static void set(Path *path, IrVar var, bool is_known, uint64_t value, uint64_t slot) {
  if (var >= IR_VECTOR_VARS)
    return;
  path->known = (path->known & ~((uint64_t)1 << var)) | (uint64_t)is_known << var;
  path->values[var] = value;
  path->slots[var] = slot;
}

static bool knows(const Path *path, IrVar var) {
  return var < IR_VECTOR_VARS && (path->known >> var & 1);
}

typedef struct {
  bool is_known;
  uint64_t value;
  uint64_t slot;
} Known;

static Known load(const Walk *walk, uint64_t address, unsigned size) {
  const Path *path = &walk->path;
  for (size_t i = path->store_count; i-- > 0;)
    if (path->stores[i].address == address)
      return (Known){path->stores[i].is_known, path->stores[i].value, 0};
  const void *bytes = memory_span(&walk->machine->memory, address, size, ACCESS_READ);
  return (Known){bytes != NULL, bytes ? load_le(bytes, size) : 0, address};
}

// The builder has folded whatever follows from known variables. This adds what comes from memory.
static Known value_of(const Walk *walk, IrRef ref) {
  const IrInsn *insn = ir_at(&walk->ir, ref);
  if (insn->op == IR_CONST)
    return (Known){true, insn->imm, 0};
  if (insn->op != IR_LOAD || !ir_is_const(&walk->ir, insn->a) ||
      ir_type_bytes(insn->type) != walk->machine->isa->word_bytes)
    return (Known){0};
  return load(walk, ir_at(&walk->ir, insn->a)->imm + insn->imm, ir_type_bytes(insn->type));
}

// Applies the instruction to the path, and gives the target of its jump if it has one.
static Known apply(Walk *walk) {
  Path *path = &walk->path;
  IrBuilder *ir = &walk->ir;
  ir_reset(ir);
  for (unsigned var = 0; var < IR_VAR_FLAGS_KIND; var++)
    if (knows(path, (IrVar)var))
      ir->vars[var] = ir_const(ir, path->values[var]);
  Known target = {0};
  if (!lift_next(walk->machine, ir, path->pc))
    return target;
  for (IrRef ref = 1; ref < ir->code.count; ref++) {
    const IrInsn *insn = ir_at(ir, ref);
    if (insn->op == IR_SET) {
      Known known = value_of(walk, insn->a);
      set(path, (IrVar)insn->aux, known.is_known, known.value, known.slot);
    } else if (insn->op == IR_STORE && ir_is_const(ir, insn->a) &&
               path->store_count < MOST_STORES) {
      Known known = value_of(walk, insn->b);
      path->stores[path->store_count++] =
          (Store){ir_at(ir, insn->a)->imm + insn->imm, known.value, known.is_known};
    } else if (insn->op == IR_JUMP) {
      target = value_of(walk, insn->a);
    }
  }
  return target;
}

static bool starts_function(const Walk *walk, uint64_t address) {
  const ImageSymbol *function = function_at(walk->functions, address);
  return function && function->address == address;
}

static Known link_of(const Walk *walk) {
  IrVar link = walk->machine->isa->convention.link;
  const Path *path = &walk->path;
  return knows(path, link) ? (Known){true, path->values[link], path->slots[link]} : (Known){0};
}

static void pass_call(Walk *walk) {
  const Convention *convention = &walk->machine->isa->convention;
  uint64_t kept = 0;
  if (convention->frame != NO_VAR)
    kept |= (uint64_t)1 << convention->frame;
  walk->path.known &= kept | (uint64_t)1 << convention->stack;
}

typedef enum { GOES_ON, DEAD_END, RETURNS } StepResult;

static StepResult step(Walk *walk, Known *return_address) {
  Path *path = &walk->path;
  if (machine_is_host_function(walk->machine, path->pc)) {
    *return_address = link_of(walk);
    return RETURNS;
  }
  // Lifted knowing nothing, so that no branch is folded away.
  unsigned size = lift_alone(walk->machine, &walk->ir, path->pc);
  if (size == 0)
    return DEAD_END;
  IrInsn flow = flow_of(&walk->ir) ? *flow_of(&walk->ir) : (IrInsn){0};
  if (flow.op == IR_JUMP && flow.aux == IR_CALL) {
    pass_call(walk);
  } else if (flow.op == IR_JUMP) {
    Known target = apply(walk);
    path->pc = target.value;
    *return_address = (Known){target.is_known, target.value, target.slot ?: link_of(walk).slot};
    return flow.aux == IR_RETURN ? RETURNS : target.is_known ? GOES_ON : DEAD_END;
  } else {
    apply(walk);
  }
  uint64_t next = path->pc + size;
  path->pc = flow.imm;
  if (flow.op == IR_BRANCH && !VEC_PUSH(&walk->waiting, *path))
    return DEAD_END;
  path->pc = next;
  // Control doesn't fall into another function: what came before it never returns.
  return starts_function(walk, next) ? DEAD_END : GOES_ON;
}

static bool search(Walk *walk, UnwindState *to) {
  const Convention *convention = &walk->machine->isa->convention;
  Path *path = &walk->path;
  for (size_t steps = 0; steps < MOST_STEPS; steps++) {
    Known address = {0};
    bool is_new = !map_get(&walk->seen, path->pc) && map_put(&walk->seen, path->pc, 1);
    StepResult result = is_new ? step(walk, &address) : DEAD_END;
    if (result == RETURNS && address.is_known && knows(path, convention->stack)) {
      *to = (UnwindState){
          .pc = address.value,
          .stack = path->values[convention->stack],
          .frame = knows(path, convention->frame) ? path->values[convention->frame] : 0,
          .return_slot = address.slot};
      return true;
    }
    if (result != GOES_ON && walk->waiting.count == 0)
      break;
    if (result != GOES_ON)
      *path = walk->waiting.items[--walk->waiting.count];
  }
  return false;
}

bool unwind(Machine *machine, const Functions *functions, const UnwindState *from,
            UnwindState *to) {
  const Convention *convention = &machine->isa->convention;
  Walk walk = {.machine = machine, .functions = functions, .path.pc = from->pc};
  set(&walk.path, convention->stack, true, from->stack, 0);
  set(&walk.path, convention->frame, true, from->frame, 0);
  set(&walk.path, convention->link, from->knows_link, from->link, 0);
  bool is_found = search(&walk, to);
  ir_builder_free(&walk.ir);
  VEC_FREE(&walk.waiting);
  map_free(&walk.seen);
  return is_found;
}
