// Optimises a region by passing its lifted instructions through the folding builder again, a block
// at a time, starting from what is known at the block's entry.
//
// An instruction's SETs are put off until after its guards, so that a guard always sees the state
// from before the instruction.

#include "engine/profile.h"
#include "ir/fold.h"
#include "jit/addresses.h"
#include "jit/facts.h"
#include "jit/float_runs.h"

enum { LONGEST_COMPARE_CHAIN = 4, FEWEST_EQUAL_DIVISORS = 8 };

typedef struct {
  Region *region;
  IrBuilder *ir;
  Block *block;
  const Node *node;
  IrRef first_lifted;
  IrRef float_flags;  // As read, if nothing can have raised any since.
  FloatRun run;
  bool may_run;    // This instruction may be part of a run.
  bool is_trying;  // One way of a choice.
  bool owes_poll;
  bool has_ended;
} Optimiser;

static IrRef copy_of(const Optimiser *o, IrRef lifted) {
  return lifted ? o->region->copies.items[lifted - o->first_lifted] : 0;
}

// Put off to where the state must be exact anyway.
static void pay_poll(Optimiser *o) {
  if (o->owes_poll)
    ir_op(o->ir, IR_POLL, IR_I64, 0, 0, 0, 0);
  o->owes_poll = false;
}

// No path through the region is longer than the region, without passing this check again.
static void check_budget(Optimiser *o) {
  IrRef longest = ir_const(o->ir, o->region->nodes.count * (1 + LONGEST_CHOSEN_WAY));
  IrRef budget = ir_get(o->ir, IR_VAR_BUDGET);
  ir_fault_if(o->ir, ir_compare(o->ir, IR_I64, IR_LT, budget, longest), GUARD_STOP, 0);
}

static bool may_guess(const Optimiser *o) {
  return !map_get(o->region->tripped, o->node->pc);
}

// Dividing by a constant takes only multiplications.
static IrRef guess_divisor(Optimiser *o, IrRef divisor) {
  const Profile *profile = machine_profile_at(o->region->machine, o->node->pc);
  if (ir_is_const(o->ir, divisor) || !profile || profile->counts[1] != 1 ||
      profile->counts[0] < FEWEST_EQUAL_DIVISORS || !may_guess(o))
    return divisor;
  IrRef usual = ir_const(o->ir, profile->divisor);
  guard_guess(o->region, o->node, ir_compare(o->ir, IR_I64, IR_NE, divisor, usual));
  return usual;
}

// Once that is known, it stays so for the following instructions and the next round of a loop.
static void guess_boxed(Optimiser *o, IrRef value) {
  IrValue constant;
  if (ir_bits(o->ir, value).is_boxed || ir_constant_value(o->ir, value, &constant) || !may_guess(o))
    return;
  IrRef box = run_emit(&o->run, (IrInsn){IR_EXTRACT, IR_I32X4, 1, value, 0, 0, 0}, false);
  guard_guess(o->region, o->node,
              ir_compare(o->ir, IR_I32, IR_NE, box, ir_const(o->ir, UINT32_MAX)));
  ir_assume(o->ir, value, (IrBits){128, 64, true});
}

// A quiet comparison is often written as a signaling one between saving and restoring the flags.
// Unless it meets a NaN, it raises nothing and there is nothing to restore.
static IrRef copy_float_operation(Optimiser *o, IrInsn insn) {
  Region *region = o->region;
  if (insn.op == IR_ENV_GET && insn.aux == IR_ENV_FLAGS)
    return o->float_flags = o->float_flags ? o->float_flags : ir_emit(o->ir, insn);
  if (insn.op == IR_ENV_GET && !region->has_soft_floats)
    return ir_const(o->ir, *ir_env_field(&region->machine->cpu.float_env, insn.aux));
  if (insn.op == IR_ENV_SET && !region->has_soft_floats &&
      fold_low_bits(o->ir, insn.a, bit_length(FLOAT_INVALID)) == o->float_flags)
    return 0;
  if (insn.op == IR_FCOMPARE && o->float_flags && ir_is_scalar_float(insn.type) &&
      !region->has_soft_floats && may_guess(o)) {
    unsigned unordered = IR_FLOAT_UNORDERED | IR_FLOAT_SILENT;
    guard_guess(region, o->node,
                ir_op(o->ir, IR_FCOMPARE, insn.type, unordered, insn.a, insn.b, 0));
    insn.aux = (insn.aux & ~IR_FLOAT_SIGNALING) | IR_FLOAT_SILENT;
    return ir_emit(o->ir, insn);
  }
  o->float_flags = 0;
  if (o->may_run)
    pay_poll(o);
  return run_emit(&o->run, insn, o->may_run);
}

static IrRef copy_operation(Optimiser *o, IrInsn insn, bool is_trial) {
  if (insn.op == IR_GET)
    return ir_get(o->ir, (IrVar)insn.aux);
  if (insn.op == IR_CONST)
    return ir_const(o->ir, insn.imm);
  insn.a = copy_of(o, insn.a);
  insn.b = insn.op == IR_FAULT_IF ? 0 : copy_of(o, insn.b);
  insn.c = copy_of(o, insn.c);
  if (insn.op == IR_SET || insn.op == IR_COUNT || ir_ops[insn.op].effect == IR_FLOW ||
      (is_trial && insn.op == IR_STORE))
    return 0;
  if (insn.op == IR_ENV_GET || insn.op == IR_ENV_SET || ir_ops[insn.op].effect == IR_FLOAT)
    return copy_float_operation(o, insn);
  if (insn.op == IR_DIV || insn.op == IR_REM)
    insn.b = guess_divisor(o, insn.b);
  if (insn.op == IR_NAN_UNBOX)
    guess_boxed(o, insn.a);
  if (insn.op != IR_LOAD && insn.op != IR_STORE)
    return run_emit(&o->run, insn, false);
  pay_poll(o);
  return emit_checked_access(o->region, o->node, insn);
}

// All but the SETs. Returns the operand of its BRANCH or JUMP, if it has one.
static IrRef copy_instruction(Optimiser *o, const Lifted *lifted, bool is_trial) {
  Region *region = o->region;
  o->first_lifted = lifted->first;
  if (!VEC_RESERVE(&region->copies, lifted->end - lifted->first)) {
    region->failed = true;
    return 0;
  }
  IrRef flow_operand = 0;
  for (IrRef ref = lifted->first; ref < lifted->end; ref++) {
    const IrInsn *insn = ir_at(&region->lifted, ref);
    region->copies.items[ref - lifted->first] = copy_operation(o, *insn, is_trial);
    if (ir_ops[insn->op].effect == IR_FLOW)
      flow_operand = copy_of(o, insn->a);
  }
  return flow_operand;
}

static void set_var(Optimiser *o, IrVar var, IrRef value) {
  if (o->is_trying || o->run.is_open)
    o->ir->vars[var] = value;
  else
    ir_set(o->ir, var, value);
}

static void commit_instruction(Optimiser *o, const Lifted *lifted) {
  for (IrRef ref = lifted->first; ref < lifted->end && !o->region->failed; ref++) {
    const IrInsn *insn = ir_at(&o->region->lifted, ref);
    if (insn->op == IR_COUNT)
      ir_emit(o->ir, *insn);
    if (insn->op == IR_SET)
      set_var(o, (IrVar)insn->aux, copy_of(o, insn->a));
  }
  if (o->region->machine->counts_instructions)
    set_var(o, IR_VAR_BUDGET,
            ir_binary_const(o->ir, IR_SUB, IR_I64, ir_get(o->ir, IR_VAR_BUDGET), 1));
}

// The caller says where the exit is, once it knows.
static Block *add_exit(Optimiser *o, const Edge *edge) {
  Region *region = o->region;
  BlockId to = region->nodes.items[edge->to].block;
  Block *next = &region->blocks.items[to];
  region->failed |= !VEC_PUSH(&region->exits, (Exit){to, 0, edge->pc, edge->rarity});
  if (next->is_arrival)
    facts_forget(region, next);
  else
    facts_merge(region, next, o->node);
  return next;
}

static void place_last_exits(Optimiser *o, size_t count) {
  for (size_t i = 1; i <= count && !o->region->failed; i++)
    o->region->exits.items[o->region->exits.count - i].at = (IrRef)o->ir->code.count;
}

static void end_block(Optimiser *o, Ending ending, IrRef target, const Edge *edges, size_t count) {
  o->has_ended = true;
  o->block->ending = ending;
  o->block->target = target;
  o->block->last = o->node;
  Block *next = NULL;
  for (size_t i = 0; i < count; i++)
    next = add_exit(o, &edges[i]);
  IrRef originals[IR_VAR_COUNT];
  if (next && ending == END_NEXT)
    facts_pass(o->region, next, originals);
  place_last_exits(o, count);
  o->block->end = (IrRef)o->ir->code.count;
}

static void branch_to(Optimiser *o, IrRef holds, const Edge *edge) {
  if (ir_is_const(o->ir, holds)) {
    if (ir_at(o->ir, holds)->imm)
      end_block(o, END_NEXT, 0, edge, 1);
    return;
  }
  IrRef originals[IR_VAR_COUNT];
  facts_pass(o->region, add_exit(o, edge), originals);
  place_last_exits(o, 1);
  ir_branch(o->ir, holds, o->region->exits.count - 1);
  facts_take_back(o->region, originals);
}

static IrRef compare_with(Optimiser *o, IrCompare compare, IrRef value, uint64_t constant) {
  return ir_compare(o->ir, IR_I64, compare, value, ir_const(o->ir, constant));
}

// The node only chooses: each of its edges leads to the instruction itself.
static void copy_switch(Optimiser *o, IrRef target, const Edge *edges) {
  size_t count = o->node->edge_count;
  if (count > LONGEST_COMPARE_CHAIN && !ir_is_const(o->ir, target)) {
    end_block(o, END_SWITCH, target, edges, count);
    return;
  }
  for (size_t i = count; i-- > 1 && !o->has_ended;)
    branch_to(o, compare_with(o, IR_EQ, target, edges[i].pc), &edges[i]);
  if (o->has_ended)
    return;
  guard_guess(o->region, o->node, compare_with(o, IR_NE, target, edges[0].pc));
  end_block(o, END_NEXT, 0, edges, 1);
}

// Runs one of a choice's ways for the variables that it would leave, and leaves them as they were.
static void try_way(Optimiser *o, const Lifted *choice, size_t way, IrRef results[IR_VECTOR_VARS]) {
  IrRef before[IR_VECTOR_VARS];
  memcpy(before, o->ir->vars, sizeof before);
  o->is_trying = true;
  for (size_t i = 0; i < choice->way_lengths[way]; i++) {
    const Lifted *lifted = &o->region->instructions.items[choice->ways[way][i]];
    copy_instruction(o, lifted, false);
    commit_instruction(o, lifted);
  }
  o->is_trying = false;
  memcpy(results, o->ir->vars, sizeof before);
  memcpy(o->ir->vars, before, sizeof before);
}

static void copy_choice(Optimiser *o, const Lifted *choice, IrRef is_taken) {
  IrRef results[2][IR_VECTOR_VARS];
  try_way(o, choice, 0, results[0]);
  try_way(o, choice, 1, results[1]);
  unsigned var = 0;
  for (VarSet rest = o->region->tracked & bank_vars(false); take_var(&rest, &var);)
    set_var(o, (IrVar)var, ir_select(o->ir, IR_I64, is_taken, results[1][var], results[0][var]));
}

static void copy_node(Optimiser *o, bool is_last) {
  const Node *node = o->node;
  const Edge *edges = &o->region->edges.items[node->first_edge];
  if (is_last || node->edge_count != 1)
    pay_poll(o);
  if (node->lifted == NO_ID || node->ending == END_STEP || node->ending == END_INTERPRET) {
    if (is_last)
      end_block(o, node->ending, ir_const(o->ir, node->pc), edges, node->edge_count);
    return;
  }
  const Lifted *lifted = &o->region->instructions.items[node->lifted];
  if (node->ending == END_CALL && o->region->countdown)
    ir_emit(o->ir, (IrInsn){.op = IR_COUNTDOWN, .imm = (uintptr_t)o->region->countdown});
  bool only_chooses = node->ending == END_SWITCH && node->edge_count > 1;
  IrRef operand = copy_instruction(o, lifted, only_chooses);
  if (only_chooses) {
    copy_switch(o, operand, edges);
    return;
  }
  IrRef strays = 0;
  if (node->ending == END_BRANCH)
    strays = edges[0].is_taken ? compare_with(o, IR_EQ, operand, 0) : operand;
  if (node->ending == END_SWITCH)
    strays = compare_with(o, IR_NE, operand, edges[0].pc);
  if (strays && node->edge_count == 1)
    guard_guess(o->region, o->node, strays);
  commit_instruction(o, lifted);
  if (node->ending == END_CHOICE)
    copy_choice(o, lifted, operand);
  if (node->edge_count == 2)
    branch_to(o, strays, &edges[1]);
  if (is_last && !o->has_ended)
    end_block(o, node->ending <= END_SWITCH ? END_NEXT : node->ending, operand, edges,
              node->edge_count > 0);
}

static bool may_be_in_run(const Region *region, const Node *node, bool is_last) {
  return !is_last && node->edge_count == 1 && node->lifted != NO_ID &&
         !region->instructions.items[node->lifted].has_effects && !region->has_soft_floats &&
         !region->checks_each_float;
}

static void optimise_block(Region *region, Block *block) {
  Optimiser o = {.region = region, .ir = &region->ir, .block = block, .run.region = region};
  bool is_entry = block == region->blocks.items;
  o.owes_poll = block->is_header || (is_entry && region->may_leave_by_call);
  block->is_stale = false;
  block->first = (IrRef)o.ir->code.count;
  block->first_exit = (uint32_t)region->exits.count;
  ir_start_block(o.ir);
  facts_assume(region, block);
  block->first_mark = (IrRef)o.ir->code.count;
  for (uint32_t i = 0; i < block->node_count && !o.has_ended && !region->failed; i++) {
    o.node = &region->nodes.items[region->order.items[block->first_node + i]];
    uint16_t depth = (uint16_t)region->frames.items[o.node->frame].depth;
    o.may_run = may_be_in_run(region, o.node, i + 1 == block->node_count);
    if (!o.may_run || run_is_full(&o.run))
      run_close(&o.run);
    if (!o.run.is_open)
      ir_emit(o.ir, (IrInsn){.op = IR_MARK, .type = IR_I64, .aux = depth, .imm = o.node->pc});
    if (i == 0 && region->machine->counts_instructions && (block->is_header || block->is_arrival))
      check_budget(&o);
    copy_node(&o, i + 1 == block->node_count);
    region->failed |= o.ir->failed;
  }
  if (block->ending == END_NEXT || block->ending == END_INTERPRET)
    block->target = 0;
  block->exit_count = (uint32_t)region->exits.count - block->first_exit;
}

// Only for memory that the guest can't write, and whose change makes the code be forgotten.
static bool read_constant(void *user, uint64_t address, size_t size, void *bytes) {
  Memory *memory = user;
  const void *data = memory_span(memory, address, size, ACCESS_READ);
  if (!data ||
      (memory_page(memory, address) | memory_page(memory, address + size - 1)) & ACCESS_WRITE)
    return false;
  memory_note_translated(memory, address, size);
  memcpy(bytes, data, size);
  return true;
}

// An early round may have reached blocks that the last one doesn't.
static void find_reached(Region *region) {
  Block *blocks = region->blocks.items;
  for (size_t id = 1; id < region->blocks.count; id++)
    blocks[id].is_reached = false;
  for (BlockId id = 0; id < region->blocks.count;) {
    BlockId next = id + 1;
    for (uint32_t i = 0; blocks[id].is_reached && i < blocks[id].exit_count; i++) {
      BlockId to = region->exits.items[blocks[id].first_exit + i].to;
      if (!blocks[to].is_reached && to < next)
        next = to;
      blocks[to].is_reached = true;
    }
    id = next;
  }
}

// Going back to a stale header at once lets a loop settle before what follows it is built.
void optimise_blocks(Region *region) {
  ir_reset(&region->ir);
  region->ir.read_constant = read_constant;
  region->ir.user = &region->machine->memory;
  region->exits.count = 0;
  region->failed |= region->ir.failed;
  Block *blocks = region->blocks.items;
  facts_forget(region, &blocks[0]);
  for (BlockId id = 0; id < region->blocks.count && !region->failed;) {
    region->first_stale = id + 1;
    if (blocks[id].is_stale)
      optimise_block(region, &blocks[id]);
    id = region->first_stale;
  }
  if (!region->failed)
    find_reached(region);
}
