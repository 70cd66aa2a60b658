#include "jit/generate.h"

#include "jit/host.h"

static void select_operation(Generator *g, IrRef ref) {
  host_select(g, ref);
  finish_operation(g, ref);
}

// Computes what was put off until an operation, and then stands at that operation.
static void arrive_at(Generator *g, IrRef anchor) {
  IrRef ref = value_of_ref(g, anchor)->put_off_to_here;
  for (; ref && !code_is_full(&g->code); ref = value_of_ref(g, ref)->next_put_off) {
    g->now = moment_of(g, anchor, ref);
    select_operation(g, ref);
  }
  g->now = moment_of(g, anchor, anchor);
}

// Where to jump for an exit: its block, or moves that lead there.
static Label label_for_exit(Generator *g, const Exit *exit) {
  Block *target = &g->region->blocks.items[exit->to];
  if (!edge_needs_moves(g, target))
    return block_label(g, exit->to);
  code_switch(&g->code, SECTION_COLD);
  Label label = code_here(&g->code);
  move_to_layout(g, target);
  host_jump(g, block_label(g, exit->to), 0);
  code_switch(&g->code, SECTION_HOT);
  return label;
}

static void count_stretch(Generator *g) {
  Stretch stretch = tally_uncounted(&g->sites->tally);
  if (stretch.first == stretch.end)
    return;
  uint64_t *times = tally_end_stretch(&g->sites->tally);
  g->code.failed |= !times;
  host_count(g, (uintptr_t)times);
}

static void generate_conditional(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  if (insn->op == IR_BRANCH)
    count_stretch(g);
  unsigned condition = host_test(g, insn->a);
  Label label = insn->op == IR_BRANCH ? label_for_exit(g, &g->region->exits.items[insn->imm])
                                      : add_guard_site(g, insn->aux, insn->imm);
  host_jump_if(g, condition, label);
  finish_operation(g, ref);
}

// The first from `id` on that has a layout and no code yet, or else NO_ID.
static BlockId next_to_generate(const Region *region, BlockId id) {
  for (; id < region->blocks.count; id++) {
    const Block *block = &region->blocks.items[id];
    if (block->is_reached && !block->is_generated && (block->has_layout || block->is_arrival))
      return id;
  }
  return NO_ID;
}

static BlockId next_block(const Generator *g) {
  return next_to_generate(g->region, (BlockId)(g->block - g->region->blocks.items) + 1);
}

// A loop's header comes after padding, so a jump can't be turned around to fall into it.
static Label label_of_next_block(const Generator *g) {
  BlockId id = next_block(g);
  return id == NO_ID || g->region->blocks.items[id].is_header ? 0 : block_label(g, id);
}

// A switch's targets have no other way in, so each takes the layout as it is.
static void generate_switch(Generator *g, const Exit *exits, size_t count) {
  Reg target = use_register(g, g->block->target);
  Reg temporary = take_temporary(g, false);
  Label *labels = calloc(count, sizeof *labels);
  if (!labels) {
    g->code.failed = true;
    return;
  }
  for (size_t i = 0; i < count && !code_is_full(&g->code); i++)
    labels[i] = label_for_exit(g, &exits[i]);
  if (!code_is_full(&g->code))
    host_switch(g, target, temporary, exits, labels, count,
                add_guard_site(g, GUARD_GUESS, g->mark->imm));
  free(labels);
}

static void generate_ending(Generator *g) {
  Block *block = g->block;
  const Exit *last = g->region->exits.items + block->first_exit + block->exit_count;
  count_stretch(g);
  if (block->ending == END_NEXT) {
    BlockId to = last[-1].to;
    move_to_layout(g, &g->region->blocks.items[to]);
    if (to != next_block(g) || !g->region->blocks.items[to].is_header)
      host_jump(g, block_label(g, to), label_of_next_block(g));
  } else if (block->ending == END_SWITCH) {
    generate_switch(g, last - block->last->edge_count, block->last->edge_count);
  } else if (block->ending == END_INTERPRET) {
    host_jump(g, add_guard_site(g, GUARD_GUESS, g->mark->imm), label_of_next_block(g));
  } else {
    host_hold_target(g, place_of(g, block->target));
    move_to_layout(g, NULL);
    host_leave(g, block);
  }
  g->locked = 0;
}

static bool generate_block(Generator *g, BlockId id) {
  Block *block = g->block = &g->region->blocks.items[id];
  block->is_generated = true;
  choose_preferences(g);
  if (!schedule_block(g))
    return false;
  enter_block(g);
  if (block->is_header && !g->region->loops.items[block->loop].has_loops)
    host_align_loop(g);
  code_bind(&g->code, block_label(g, id));
  g->jump_if.end = NULL;
  for (IrRef ref = block->first; ref < block->end; ref++) {
    const IrInsn *insn = insn_at(g, ref);
    g->uses_floats |= ir_ops[insn->op].effect == IR_FLOAT || insn->op == IR_ENV_GET;
    if (insn->op == IR_MARK)
      g->mark = insn;
    if (insn->op == IR_SET)
      g->current[insn->aux] = insn->a;
    if (insn->op == IR_COUNT)
      g->code.failed |= !VEC_PUSH(&g->sites->tally.counters, (uint64_t *)(uintptr_t)insn->imm);
    if (insn->op == IR_MARK || insn->op == IR_SET || insn->op == IR_COUNT || insn->op == IR_GET ||
        is_constant_ref(g, ref) || value_of_ref(g, ref)->is_put_off)
      continue;
    arrive_at(g, ref);
    if (code_is_full(&g->code))
      return false;
    if (insn->op == IR_BRANCH || insn->op == IR_FAULT_IF)
      generate_conditional(g, ref);
    else
      select_operation(g, ref);
  }
  arrive_at(g, block->end);
  if (!code_is_full(&g->code))
    generate_ending(g);
  return !code_is_full(&g->code);
}

bool generate_region(Generator *g) {
  const Region *region = g->region;
  if (!code_begin(&g->code))
    return false;
  g->ir = &region->ir;
  g->result = NO_REG;
  g->sites->tally.first_uncounted = (uint32_t)g->sites->tally.counters.count;
  g->locked = 0;
  g->first_block_label = (Label)g->code.labels.count;
  for (size_t id = 0; id < region->blocks.count; id++)
    code_new_label(&g->code);
  // After a jump into the middle of a loop, there may be blocks that only later ones lead to.
  for (BlockId id = 0; id != NO_ID;) {
    if (g->code.failed || !generate_block(g, id))
      return false;
    id = next_block(g) != NO_ID ? next_block(g) : next_to_generate(region, 0);
  }
  return true;
}

void generator_free(Generator *g) {
  code_free(&g->code);
  VEC_FREE(&g->values);
  VEC_FREE(&g->uses);
}
