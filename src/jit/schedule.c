// Decides when each of a block's values is computed, by walking the block backwards.
//
// A value that no operation uses may still be seen, as a variable, by a snapshot. Such a value is
// not computed if a recipe can stand for it at no cost in registers. A cheap value is put off
// until its first use, so that it and its operand don't take a register each in the meantime.

#include "jit/generate.h"
#include "jit/host.h"

enum { DEEPEST_RECIPE = 4 };

// What lies ahead of a variable, up to the next SET of it.
typedef struct {
  Moment last_seen;  // Or 0.
  Moment first_exit;
  uint32_t later_use;
} Future;

typedef struct {
  Generator *g;
  VarSet unseen;
  Future futures[IR_VAR_COUNT];
} Scheduler;

static bool is_free_of_effects(const IrInsn *insn) {
  return ir_ops[insn->op].effect == IR_PURE || insn->op == IR_ENV_GET ||
         (insn->op == IR_FCOMPARE && insn->aux & IR_FLOAT_SILENT);
}

static void want(Generator *g, IrRef ref, bool is_user) {
  if (ref) {
    value_of_ref(g, ref)->is_wanted = true;
    value_of_ref(g, ref)->user_count += is_user;
  }
}

// Selection looks at these counts, so they come first.
static void count_users(Generator *g) {
  want(g, g->block->target, true);
  for (IrRef ref = g->block->end; ref-- > g->block->first;) {
    const IrInsn *insn = insn_at(g, ref);
    if (!value_of_ref(g, ref)->is_wanted && is_free_of_effects(insn))
      continue;
    want(g, insn->a, insn->op != IR_SET && insn->op != IR_LOAD && insn->op != IR_STORE);
    want(g, insn->b, true);
    want(g, insn->c, true);
  }
}

static void keep_until(Generator *g, IrRef ref, Moment moment) {
  if (!is_constant_ref(g, ref) && value_of_ref(g, ref)->end < moment)
    value_of_ref(g, ref)->end = moment;
}

static void add_use(Generator *g, IrRef ref, Moment at) {
  if (is_constant_ref(g, ref))
    return;
  keep_until(g, ref, at);
  if (!VEC_RESERVE(&g->uses, 1)) {
    g->code.failed = true;
    return;
  }
  uint32_t *link = &value_of_ref(g, ref)->first_use;
  while (*link && g->uses.items[*link].at < at)
    link = &g->uses.items[*link].next;
  g->uses.items[g->uses.count] = (Use){at, *link};
  *link = (uint32_t)g->uses.count++;
}

static void add_operand_uses(Generator *g, IrRef ref, Moment at) {
  IrRef operands[HOST_MOST_OPERANDS];
  unsigned count = host_operands(g, ref, operands);
  for (unsigned i = 0; i < count; i++)
    add_use(g, operands[i], at);
  // The host may well compute the result in place.
  if (count > 0 && !is_constant_ref(g, operands[0])) {
    Value *first = value_of_ref(g, operands[0]);
    if (first->hint == NO_VAR && first->end == at &&
        is_vector_ref(g, operands[0]) == is_vector_ref(g, ref))
      first->hint = value_of_ref(g, ref)->hint;
  }
}

static void see_vars(Scheduler *s, VarSet vars, Moment at) {
  unsigned var = 0;
  for (VarSet rest = vars & s->unseen; take_var(&rest, &var);)
    s->futures[var].last_seen = at;
  s->unseen &= ~vars;
}

static void pass_vars(Scheduler *s, VarSet vars, Moment at) {
  see_vars(s, vars, at);
  for (unsigned var = 0; take_var(&vars, &var);)
    s->futures[var].first_exit = at;
}

static void note_later_use(uint32_t *later_use, uint32_t when) {
  if (when && (!*later_use || when < *later_use))
    *later_use = when;
}

static void pass_exit(Scheduler *s, const Exit *exit) {
  const Generator *g = s->g;
  const Block *next = &g->region->blocks.items[exit->to];
  pass_vars(s, next->needed, moment_of(g, exit->at, exit->at));
  // An instruction is about three operations.
  unsigned penalty = exit_penalty(g->region, g->block, exit);
  unsigned var = 0;
  for (VarSet rest = next->needed; take_var(&rest, &var);) {
    unsigned distance = fact_of(g->region, next, var)->distance;
    if (distance != DISTANCE_NEVER)
      note_later_use(&s->futures[var].later_use,
                     exit->at - g->block->first + 3 * (distance + penalty));
  }
}

static void pass_ending(Scheduler *s) {
  Generator *g = s->g;
  const Block *block = g->block;
  Moment end = moment_of(g, block->end, block->end);
  add_use(g, block->target, end);
  if (ends_outside(block->ending)) {
    pass_vars(s, g->region->tracked, end);
    unsigned var = 0;
    for (VarSet rest = g->region->pinned; take_var(&rest, &var);)
      s->futures[var].later_use = block->end - block->first;
    return;
  }
  if (block->ending != END_NEXT)
    see_vars(s, g->region->tracked, end);
  for (uint32_t i = 0; i < block->exit_count; i++)
    if (g->region->exits.items[block->first_exit + i].at == block->end)
      pass_exit(s, &g->region->exits.items[block->first_exit + i]);
}

static void assign(Scheduler *s, unsigned var, IrRef ref) {
  Generator *g = s->g;
  Future future = s->futures[var];
  s->futures[var] = (Future){0};
  s->unseen |= var_bit(var);
  if (is_constant_ref(g, ref))
    return;
  Value *value = value_of_ref(g, ref);
  keep_until(g, ref, future.last_seen);
  note_later_use(&value->later_use, future.later_use);
  if (!future.first_exit)
    return;
  if (!value->due || future.first_exit < value->due)
    value->due = future.first_exit;
  if (value->hint == NO_VAR || g->preferred[value->hint] == NO_REG ||
      value->hint >= IR_VAR_FLAGS_KIND)
    value->hint = (IrVar)var;
}

static bool is_cheap(const Generator *g, const IrInsn *insn) {
  switch (insn->op) {
    case IR_SIGN_EXTEND:
    case IR_EXTRACT:
    case IR_NAN_BOX:
    case IR_KEEP_LOW:
      return true;
    case IR_ADD:
    case IR_AND:
      return ir_is_const(g->ir, insn->b);
    default:
      return false;
  }
}

// Whether keeping its operands until `end` takes no more registers than keeping the value would.
static bool is_free_recipe(const Generator *g, const IrInsn *insn, Moment end) {
  const IrRef operands[] = {insn->a, insn->b, insn->c};
  unsigned prolonged = 0;
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    prolonged += !is_constant_ref(g, operands[i]) && value_of_ref(g, operands[i])->end < end;
  return prolonged <= 1 && insn->op != IR_HELPER && insn->op != IR_ENV_GET;
}

static void keep_recipe(Generator *g, IrRef ref, Moment until) {
  const IrInsn *insn = insn_at(g, ref);
  const IrRef operands[] = {insn->a, insn->b, insn->c};
  value_of_ref(g, ref)->is_put_off = true;
  for (size_t i = 0; i < COUNT_OF(operands); i++) {
    if (is_constant_ref(g, operands[i]))
      continue;
    keep_until(g, operands[i], until);
    uint8_t *depth = &value_of_ref(g, operands[i])->recipe_depth;
    *depth = (uint8_t)max_u64(*depth, value_of_ref(g, ref)->recipe_depth + 1U);
  }
}

static void schedule_pure(Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  Value *value = value_of_ref(g, ref);
  Moment first = value->first_use ? g->uses.items[value->first_use].at : value->due;
  if (value->due && value->due < first)
    first = value->due;
  bool may_wait = value->recipe_depth < DEEPEST_RECIPE;
  if (value->end == 0) {
    value->is_put_off = true;
  } else if (!first && may_wait && is_free_recipe(g, insn, value->end)) {
    keep_recipe(g, ref, value->end);
  } else if (first && may_wait && is_cheap(g, insn)) {
    IrRef anchor = g->block->first + (first >> 16);
    value->next_put_off = value_of_ref(g, anchor)->put_off_to_here;
    value_of_ref(g, anchor)->put_off_to_here = ref;
    keep_recipe(g, ref, moment_of(g, anchor, ref));
    add_operand_uses(g, ref, moment_of(g, anchor, ref));
  } else {
    add_operand_uses(g, ref, moment_of(g, ref, ref));
  }
}

bool schedule_block(Generator *g) {
  const Block *block = g->block;
  size_t count = block->end - block->first + 1;
  g->values.count = g->uses.count = 0;
  if (count > UINT16_MAX || !VEC_RESERVE(&g->values, count) || !VEC_PUSH(&g->uses, (Use){0}))
    return false;
  for (size_t i = 0; i < count; i++)
    g->values.items[i] = (Value){.hint = NO_VAR, .reg = NO_REG, .home = NO_VAR, .spill = -1};
  count_users(g);
  Scheduler s;  // Only the tracked variables' futures are read.
  s.g = g;
  s.unseen = ALL_VARS;
  for (unsigned i = 0; i < g->region->var_count; i++)
    s.futures[g->region->vars[i]] = (Future){0};
  pass_ending(&s);
  for (IrRef ref = block->end; ref-- > block->first;) {
    const IrInsn *insn = insn_at(g, ref);
    if (insn->op == IR_GET || insn->op == IR_MARK || is_constant_ref(g, ref))
      continue;
    if (insn->op == IR_SET)
      assign(&s, insn->aux, insn->a);
    else if (is_free_of_effects(insn))
      schedule_pure(g, ref);
    else
      add_operand_uses(g, ref, moment_of(g, ref, ref));
    if (insn->op == IR_BRANCH)
      pass_exit(&s, &g->region->exits.items[insn->imm]);
    if (sees_all_vars(insn))
      see_vars(&s, g->region->tracked, moment_of(g, ref, ref));
  }
  for (unsigned i = 0; i < g->region->var_count; i++)
    assign(&s, g->region->vars[i], block->facts[i].value);
  return !g->code.failed;
}
