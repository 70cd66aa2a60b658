// Where variables are when a block begins, and the moves that put them there.
//
// The first edge to reach a block decides its layout, mostly by leaving things where they are.
// A loop's header is the exception: it gives its registers to what the loop uses soonest.
// Variables that the facts make equal share one register.

#include "jit/generate.h"
#include "jit/host.h"

enum { REGISTERS_LEFT_FOR_TEMPORARIES = 2, NEAR_DISTANCE = 30 };

static Place home_place(unsigned var) {
  return (Place){.kind = IN_MACHINE, .is_vector = var >= IR_VECTOR_VARS, .offset = var_offset(var)};
}

static void prefer_layout(Generator *g, const Block *block) {
  for (unsigned i = 0; block->has_layout && !block->is_arrival && i < g->region->var_count; i++)
    if (block->facts[i].reg != NO_REG)
      g->preferred[g->region->vars[i]] = block->facts[i].reg;
}

void choose_preferences(Generator *g) {
  const Region *region = g->region;
  const Block *block = g->block;
  memcpy(g->preferred, g->linkage->pinned, sizeof g->preferred);
  if (block->loop && block->ending <= END_SWITCH) {
    NodeId header = region->loops.items[block->loop].header;
    prefer_layout(g, &region->blocks.items[region->nodes.items[header].block]);
  }
  if (block->ending == END_NEXT)
    prefer_layout(
        g,
        &region->blocks.items[region->exits.items[block->first_exit + block->exit_count - 1].to]);
  g->spoken_for = 0;
  for (unsigned i = 0; i < region->var_count; i++)
    if (g->preferred[region->vars[i]] != NO_REG)
      g->spoken_for |= (RegSet)1 << g->preferred[region->vars[i]];
}

void enter_block(Generator *g) {
  const Region *region = g->region;
  Block *block = g->block;
  memset(g->holders, 0, sizeof g->holders);
  g->spill_count = 0;
  if (block->is_arrival)
    block->stored = ~region->pinned;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    Fact *fact = &block->facts[i];
    if (block->is_arrival)
      fact->reg = g->linkage->pinned[var];
    g->current[var] = fact->value;
    g->stored[var] = has_var(block->stored, var) ? fact->value : 0;
    if (is_constant_ref(g, fact->value))
      continue;
    Value *value = value_of_ref(g, fact->value);
    value->is_computed = true;
    if (g->stored[var])
      value->home = var;
    if (fact->reg != NO_REG) {
      value->reg = fact->reg;
      g->holders[fact->reg] = fact->value;
    }
  }
}

// Variables that are equal at a block's entry, and needed there.
typedef struct {
  VarSet members;
  IrRef value;
  unsigned distance;
  unsigned priority;  // Lower is better.
  Reg reg;
} Group;

typedef struct {
  Group items[IR_VAR_COUNT];
  size_t count;
} Groups;

static void find_groups(const Generator *g, const Block *target, Groups *groups) {
  const Region *region = g->region;
  uint8_t group_of[IR_VAR_COUNT];
  memset(group_of, NO_VAR, sizeof group_of);
  groups->count = 0;
  unsigned var = 0;
  for (VarSet rest = target->needed; take_var(&rest, &var);) {
    const Fact *fact = fact_of(region, target, var);
    if (is_constant_ref(g, fact->value))
      continue;
    if (group_of[fact->leader] == NO_VAR) {
      group_of[fact->leader] = (uint8_t)groups->count;
      groups->items[groups->count++] = (Group){0, g->current[var], DISTANCE_NEVER, 0, NO_REG};
    }
    Group *group = &groups->items[group_of[fact->leader]];
    group->members |= var_bit(var);
    group->distance = (unsigned)min_u64(group->distance, fact->distance);
  }
}

static Reg present_register(const Generator *g, const Group *group) {
  return is_constant_ref(g, group->value) ? NO_REG : value_of_ref(g, group->value)->reg;
}

static bool is_vector_group(const Group *group) {
  return group->members & bank_vars(true);
}

enum { NO_REGISTER = UINT32_MAX, IF_THERE_IS_ROOM = 2 * DISTANCE_NEVER };

static unsigned priority_in_loop(const Generator *g, const Loop *loop, const Group *group) {
  bool is_pinned = group->members & g->region->pinned;
  if (loop->has_calls)
    return is_pinned || group->distance < NEAR_DISTANCE ? group->distance : NO_REGISTER;
  if (group->distance < DISTANCE_LEAVING_LOOP)
    return group->distance;
  if (group->members & loop->written)
    return DISTANCE_NEVER;
  bool is_worth_keeping = is_pinned || group->distance != DISTANCE_NEVER;
  return is_worth_keeping && present_register(g, group) != NO_REG
             ? IF_THERE_IS_ROOM + group->distance
             : NO_REGISTER;
}

static unsigned priority_in(const Generator *g, const Block *target, const Group *group) {
  const Loop *loop = &g->region->loops.items[target->loop];
  if (target->is_header)
    return priority_in_loop(g, loop, group);
  bool has_register = present_register(g, group) != NO_REG;
  if (!target->is_merge)
    return has_register ? 0 : NO_REGISTER;
  bool circulates = target->loop && !loop->has_calls && group->members & loop->written;
  if (has_register && (group->distance != DISTANCE_NEVER || circulates))
    return 0;
  bool is_pinned = group->members & g->region->pinned;
  return group->distance < NEAR_DISTANCE || is_pinned ? 1 + group->distance : NO_REGISTER;
}

static void sort_groups(Groups *groups) {
  for (size_t i = 1; i < groups->count; i++) {
    if (groups->items[i].priority >= groups->items[i - 1].priority)
      continue;
    Group group = groups->items[i];
    size_t at = i;
    for (; at > 0 && groups->items[at - 1].priority > group.priority; at--)
      groups->items[at] = groups->items[at - 1];
    groups->items[at] = group;
  }
}

// Takes away the priority of those groups that there is no register for.
static void ration_registers(const Generator *g, const Block *target, Groups *groups,
                             bool is_vector) {
  int room = __builtin_popcountll(g->linkage->allocatable & bank_registers(is_vector));
  VarSet unplaced =
      g->region->loops.items[target->loop].used & bank_vars(is_vector) &
      ~(var_bit(IR_VAR_FLAGS_KIND) | var_bit(IR_VAR_FLAGS_A) | var_bit(IR_VAR_FLAGS_B));
  for (size_t i = 0; i < groups->count; i++) {
    Group *group = &groups->items[i];
    if (is_vector_group(group) != is_vector || group->priority == NO_REGISTER)
      continue;
    int reserved = target->is_header || group->priority > 0 ? REGISTERS_LEFT_FOR_TEMPORARIES : 0;
    if (group->priority >= IF_THERE_IS_ROOM)
      reserved += (int)count_vars(unplaced);
    if (room <= reserved)
      group->priority = NO_REGISTER;
    else
      room--;
    unplaced &= ~group->members;
  }
}

static Reg preferred_register(const Generator *g, const Group *group) {
  Reg reg = NO_REG;
  unsigned var = 0;
  for (VarSet rest = group->members; reg == NO_REG && take_var(&rest, &var);)
    reg = g->preferred[var];
  return reg;
}

static void assign_registers(const Generator *g, Groups *groups) {
  RegSet free = g->linkage->allocatable;
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < groups->count; i++) {
      Group *group = &groups->items[i];
      if (group->priority == NO_REGISTER || group->reg != NO_REG)
        continue;
      RegSet any = free & bank_registers(is_vector_group(group));
      Reg reg = round == 0   ? present_register(g, group)
                : round == 1 ? preferred_register(g, group)
                : any ? (Reg)__builtin_ctzll(any & ~g->spoken_for ? any & ~g->spoken_for : any)
                      : NO_REG;
      if (reg != NO_REG && free >> reg & 1) {
        group->reg = reg;
        free &= ~((RegSet)1 << reg);
      }
    }
  }
}

static void decide_layout(Generator *g, Block *target) {
  const Region *region = g->region;
  Groups groups;
  find_groups(g, target, &groups);
  for (size_t i = 0; i < groups.count; i++)
    groups.items[i].priority = priority_in(g, target, &groups.items[i]);
  if (target->is_merge) {
    sort_groups(&groups);
    ration_registers(g, target, &groups, false);
    ration_registers(g, target, &groups, true);
  }
  assign_registers(g, &groups);
  VarSet stored_now = 0;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    target->facts[i].reg = NO_REG;
    stored_now |= g->stored[var] == g->current[var] ? var_bit(var) : 0;
  }
  // What another way in may have changed doesn't count as stored, or that way would have to store
  // it.
  const Loop *loop = &region->loops.items[target->loop];
  VarSet changing = target->is_header ? loop->written | region->pinned : target->changed;
  target->stored = target->needed & stored_now & ~(target->is_merge ? changing : 0);
  if (target->is_header && loop->has_calls)
    target->stored |= target->needed & ~changing;
  for (size_t i = 0; i < groups.count; i++) {
    const Group *group = &groups.items[i];
    unsigned var = 0;
    for (VarSet rest = group->members; take_var(&rest, &var);)
      fact_of(region, target, var)->reg = group->reg;
    if (group->reg == NO_REG && !(group->members & target->stored))
      target->stored |= group->members & stored_now ? group->members & stored_now
                                                    : group->members & -group->members;
  }
  target->has_layout = true;
}

typedef struct {
  Place to, from;
} Move;

typedef struct {
  Move items[IR_VAR_COUNT + HOST_MOST_REGISTERS];
  size_t count;
} Moves;

static bool same_place(const Place *a, const Place *b) {
  return a->kind == b->kind &&
         (a->kind == IN_REGISTER ? a->reg == b->reg
                                 : a->kind == IN_MACHINE && a->offset == b->offset);
}

// `target` is NULL for the layout between regions.
static void list_moves(const Generator *g, const Block *target, Moves *moves) {
  const Region *region = g->region;
  VarSet stored = target ? target->stored : ~region->pinned;
  RegSet filled = 0;
  moves->count = 0;
  unsigned var = 0;
  for (VarSet rest = target ? target->needed : region->tracked; take_var(&rest, &var);) {
    IrRef ref = g->current[var];
    Reg reg = target ? fact_of(region, target, var)->reg : g->linkage->pinned[var];
    if (has_var(stored, var) && g->stored[var] != ref)
      moves->items[moves->count++] = (Move){home_place(var), place_of(g, ref)};
    if (reg == NO_REG || filled >> reg & 1)
      continue;
    filled |= (RegSet)1 << reg;
    if (is_constant_ref(g, ref) || value_of_ref(g, ref)->reg != reg)
      moves->items[moves->count++] = (Move){register_place(reg), place_of(g, ref)};
  }
}

static bool is_read(const Moves *moves, const Place *place) {
  for (size_t i = 0; i < moves->count; i++)
    if (same_place(&moves->items[i].from, place))
      return true;
  return false;
}

// Only cycles are left, in which each place is read once.
static void break_cycle(Generator *g, Moves *moves) {
  Move move = moves->items[--moves->count];
  host_swap(g, move.to, move.from);
  for (size_t i = 0; i < moves->count; i++) {
    if (!same_place(&moves->items[i].from, &move.to))
      continue;
    moves->items[i].from = move.from;
    if (same_place(&moves->items[i].to, &move.from))
      moves->items[i] = moves->items[--moves->count];
    return;
  }
}

// As if all happened at once.
static void make_moves(Generator *g, Moves *moves) {
  while (moves->count > 0) {
    size_t before = moves->count;
    for (size_t i = 0; i < moves->count;) {
      if (is_read(moves, &moves->items[i].to)) {
        i++;
        continue;
      }
      host_move(g, moves->items[i].to, moves->items[i].from);
      moves->items[i] = moves->items[--moves->count];
    }
    if (moves->count == before)
      break_cycle(g, moves);
  }
}

bool edge_needs_moves(Generator *g, Block *target) {
  if (!target->has_layout)
    decide_layout(g, target);
  Moves moves;
  list_moves(g, target, &moves);
  return moves.count > 0;
}

void move_to_layout(Generator *g, Block *target) {
  if (target && !target->has_layout)
    decide_layout(g, target);
  Moves moves;
  list_moves(g, target, &moves);
  make_moves(g, &moves);
}
