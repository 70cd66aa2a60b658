#include "jit/flow.h"

#include "engine/profile.h"

// A branch that goes one way more rarely than this is left for the host to predict, unless it only
// skips one instruction.
enum { RAREST_CHOSEN_WAY = 6, MOST_CHOSEN_VARS = 3 };

// A new mode may need other code. And testing the condition flags may compare floats again, which
// must not raise anew what has since been cleared.
static bool needs_interpreter(const Isa *isa, const IrInsn *insn) {
  return insn->op == IR_HOST ||
         (insn->op == IR_ENV_SET && (insn->aux != IR_ENV_FLAGS || isa->has_flags));
}

static void summarise(const Isa *isa, Lifted *lifted, const IrBuilder *ir) {
  for (IrRef ref = lifted->first; ref < lifted->end; ref++) {
    const IrInsn *insn = ir_at(ir, ref);
    if (insn->op == IR_GET)
      lifted->read |= var_bit(insn->aux);
    if (insn->op == IR_SET)
      lifted->written |= var_bit(insn->aux);
    lifted->has_effects |=
        insn->op == IR_STORE || insn->op == IR_COUNT || insn->op == IR_FLOAT_HELPER ||
        ((insn->op == IR_ENV_GET || insn->op == IR_ENV_SET) && insn->aux == IR_ENV_FLAGS);
    lifted->needs_interpreter |= needs_interpreter(isa, insn);
  }
}

// A built-in function that has a meaning in the IR is one instruction, which returns.
static unsigned lift(Machine *machine, IrBuilder *ir, uint64_t pc) {
  if (!machine_is_host_function(machine, pc) || !machine->lift_host_function ||
      machine->counts_executions ||
      !machine->lift_host_function(ir, machine->isa, machine_host_function_index(machine, pc)))
    return machine_lift(machine, ir, pc);
  ir_jump(ir, IR_RETURN, ir_get(ir, machine->isa->convention.link), 0);
  return HOST_FUNCTION_BYTES;
}

uint32_t lift_at(Region *region, uint64_t pc) {
  uint64_t known = map_get(&region->instruction_at, pc);
  if (known)
    return (uint32_t)known - 1;
  IrBuilder *ir = &region->lifted;
  ir_start_block(ir);
  Lifted lifted = {.first = (IrRef)ir->code.count};
  lifted.size = lift(region->machine, ir, pc);
  lifted.end = (IrRef)ir->code.count;
  summarise(region->machine->isa, &lifted, ir);
  region->failed |= ir->failed || !VEC_PUSH(&region->instructions, lifted) ||
                    !map_put(&region->instruction_at, pc, region->instructions.count);
  return region->failed ? NO_ID : (uint32_t)region->instructions.count - 1;
}

Flow observed_flow(Region *region, uint64_t pc) {
  uint32_t index = lift_at(region, pc);
  if (index == NO_ID || region->instructions.items[index].size == 0 ||
      machine_has_breakpoint(region->machine, pc))
    return (Flow){.kind = FLOW_UNKNOWN};
  const Lifted *lifted = &region->instructions.items[index];
  const IrInsn *last = ir_at(&region->lifted, lifted->end > lifted->first ? lifted->end - 1 : 0);
  Flow flow = {.kind = FLOW_ON, .next = pc + lifted->size, .target = last->imm};
  bool always_faults = last->op == IR_FAULT_IF && ir_is_const(&region->lifted, last->a);
  if (last->op != IR_BRANCH && last->op != IR_JUMP && !always_faults)
    return flow;
  if (machine_is_host_function(region->machine, pc))
    return (Flow){.kind = FLOW_RETURN};
  const Profile *profile = machine_profile_at(region->machine, pc);
  if (!profile || always_faults || lifted->needs_interpreter)
    return (Flow){.kind = FLOW_UNKNOWN};
  if (last->op == IR_BRANCH) {
    memcpy(flow.counts, profile->counts, sizeof flow.counts);
    flow.kind = flow.counts[0] || flow.counts[1] ? FLOW_BRANCH : FLOW_UNKNOWN;
    return flow;
  }
  flow.kind = FLOW_JUMP + last->aux;
  flow.target = ir_at(&region->lifted, last->a)->imm;
  flow.is_computed = !ir_is_const(&region->lifted, last->a);
  flow.targets = profile->targets.items;
  flow.target_count = profile->has_too_many_targets ? 0 : profile->targets.count;
  return flow;
}

// Whether running it to no purpose is harmless and quick.
static bool is_cheap(const Region *region, const Lifted *lifted) {
  for (IrRef ref = lifted->first; ref < lifted->end; ref++) {
    const IrInsn *insn = ir_at(&region->lifted, ref);
    bool is_arithmetic = insn->op >= IR_ADD && insn->op <= IR_SIGN_EXTEND;
    bool is_move = insn->op == IR_CONST || insn->op == IR_GET || insn->op == IR_SET;
    if (!ir_is_general(insn->type) || !(is_arithmetic || is_move || insn->op == IR_JUMP))
      return false;
  }
  return true;
}

// The addresses that a way passes while it is cheap, and the one where it stops being so.
static size_t follow_way(Region *region, uint64_t pc, uint64_t pcs[LONGEST_CHOSEN_WAY + 1]) {
  for (size_t length = 0;; length++) {
    pcs[length] = pc;
    Flow flow = observed_flow(region, pc);
    bool goes_on = flow.kind == FLOW_ON || (flow.kind == FLOW_JUMP && !flow.is_computed);
    if (length == LONGEST_CHOSEN_WAY || !goes_on ||
        !is_cheap(region, &region->instructions.items[lift_at(region, pc)]))
      return length;
    pc = flow.kind == FLOW_ON ? flow.next : flow.target;
  }
}

static uint32_t add_choice(Region *region, uint64_t pc, uint64_t pcs[2][LONGEST_CHOSEN_WAY + 1],
                           const size_t lengths[2]) {
  Lifted choice = region->instructions.items[lift_at(region, pc)];
  for (size_t way = 0; way < 2; way++) {
    choice.way_lengths[way] = (uint8_t)lengths[way];
    for (size_t i = 0; i < lengths[way]; i++) {
      choice.ways[way][i] = lift_at(region, pcs[way][i]);
      choice.read |= region->instructions.items[choice.ways[way][i]].read;
      choice.written |= region->instructions.items[choice.ways[way][i]].written;
    }
  }
  if (count_vars(choice.written) > MOST_CHOSEN_VARS || has_var(choice.written, IR_VAR_FLAGS_KIND))
    return NO_ID;
  region->failed |= !VEC_PUSH(&region->instructions, choice);
  return region->failed ? NO_ID : (uint32_t)region->instructions.count - 1;
}

uint32_t lift_as_choice(Region *region, uint64_t pc, const Flow *branch, uint64_t *join) {
  uint64_t rarer = min_u64(branch->counts[0], branch->counts[1]);
  if (rarer == 0)
    return NO_ID;
  bool is_biased = rarer * RAREST_CHOSEN_WAY < (uint64_t)branch->counts[0] + branch->counts[1];
  uint64_t pcs[2][LONGEST_CHOSEN_WAY + 1];
  size_t longest[] = {follow_way(region, branch->next, pcs[0]),
                      follow_way(region, branch->target, pcs[1])};
  for (size_t i = 0; i <= longest[0] && !region->failed; i++) {
    for (size_t j = 0; j <= longest[1]; j++) {
      *join = pcs[0][i];
      if (*join == pcs[1][j])
        return is_biased && i + j > 1 ? NO_ID : add_choice(region, pc, pcs, (size_t[]){i, j});
    }
  }
  return NO_ID;
}
