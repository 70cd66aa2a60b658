// Across blocks: which variables are needed, which may have changed, and how soon each is used.
//
// A variable is needed until it is overwritten, wherever the interpreter might take over, and so
// nearly always. Being used, as an operand, is what earns it a register.

#include "jit/region.h"

enum { DISTANCE_PER_RARITY = 12 };

// What a block does to the variables on the way to one of its exits.
typedef struct {
  VarSet written;
  unsigned length;
} Way;

static void note_use(const Region *region, Block *block, IrRef value, unsigned distance) {
  const IrInsn *insn = ir_at(&region->ir, value);
  if (insn->op == IR_SIGN_EXTEND && value < block->first_mark)
    insn = ir_at(&region->ir, insn->a);
  if (insn->op != IR_GET)
    return;
  Fact *fact = fact_of(region, block, insn->aux);
  block->needed |= var_bit(insn->aux);
  fact->distance = (uint16_t)min_u64(fact->distance, distance);
}

static void find_local_uses(const Region *region, Block *block, Way *ways) {
  const Exit *exits = &region->exits.items[block->first_exit];
  Way way = {0};
  uint32_t exit = 0;
  block->needed = block->changed = 0;
  for (unsigned i = 0; i < region->var_count; i++)
    block->facts[i].distance = DISTANCE_NEVER;
  for (IrRef ref = block->first_mark; ref < block->end; ref++) {
    const IrInsn *insn = ir_at(&region->ir, ref);
    if (insn->op == IR_CONST || (insn->op == IR_SET && insn->imm))
      continue;
    way.length += insn->op == IR_MARK;
    bool only_keeps_flags =
        insn->op == IR_SET && insn->aux >= IR_VAR_FLAGS_KIND && insn->aux <= IR_VAR_FLAGS_B;
    note_use(region, block, insn->a, only_keeps_flags ? DISTANCE_NEVER : way.length);
    note_use(region, block, insn->b, way.length);
    note_use(region, block, insn->c, way.length);
    if (insn->op == IR_SET)
      way.written |= var_bit(insn->aux);
    if (sees_all_vars(insn))
      block->needed |= ~way.written;
    if (insn->op == IR_BRANCH)
      ways[block->first_exit + exit++] = way;
  }
  for (; exit < block->exit_count && exits[exit].at == block->end; exit++)
    ways[block->first_exit + exit] = way;
  note_use(region, block, block->target, way.length);
  if (block->ending != END_NEXT)
    block->needed |= ~way.written;
  unsigned var = 0;
  for (VarSet rest = ends_outside(block->ending) ? region->pinned & ~way.written : 0;
       take_var(&rest, &var);) {
    Fact *fact = fact_of(region, block, var);
    fact->distance = (uint16_t)min_u64(fact->distance, way.length + DISTANCE_PER_RARITY);
  }
  block->needed &= region->tracked;
}

unsigned exit_penalty(const Region *region, const Block *block, const Exit *exit) {
  bool leaves_loop = !loop_contains(region, block->loop, region->blocks.items[exit->to].loop);
  return exit->rarity * DISTANCE_PER_RARITY + (leaves_loop ? DISTANCE_LEAVING_LOOP : 0);
}

static bool learn_from_successors(const Region *region, Block *block, const Way *ways) {
  bool is_news = false;
  for (uint32_t e = block->first_exit; e < block->first_exit + block->exit_count; e++) {
    const Exit *exit = &region->exits.items[e];
    const Block *next = &region->blocks.items[exit->to];
    if (next->is_arrival)
      continue;
    VarSet passed = next->needed & ~ways[e].written;
    is_news |= (passed & ~block->needed) != 0;
    block->needed |= passed;
    unsigned cost = ways[e].length + exit_penalty(region, block, exit);
    for (unsigned i = 0; i < region->var_count; i++) {
      unsigned distance = next->facts[i].distance + cost;
      if (distance < block->facts[i].distance && has_var(passed, region->vars[i])) {
        is_news |= block->facts[i].distance >= DISTANCE_LEAVING_LOOP;
        block->facts[i].distance = (uint16_t)distance;
      }
    }
  }
  return is_news;
}

static bool pass_on_changes(const Region *region, Block *block, const Way *ways) {
  bool is_news = false;
  if (block->is_arrival)
    block->changed = region->pinned;
  for (uint32_t e = block->first_exit; e < block->first_exit + block->exit_count; e++) {
    Block *next = &region->blocks.items[region->exits.items[e].to];
    VarSet changed = next->is_arrival ? 0 : block->changed | ways[e].written;
    is_news |= next <= block && (changed & ~next->changed) != 0;
    next->changed |= changed;
  }
  return is_news;
}

void find_liveness(Region *region) {
  Way *ways = calloc(region->exits.count + 1, sizeof *ways);
  region->failed |= !ways;
  if (!ways)
    return;
  Block *blocks = region->blocks.items;
  size_t count = region->blocks.count;
  for (size_t id = 0; id < count; id++)
    if (blocks[id].is_reached)
      find_local_uses(region, &blocks[id], ways);
  for (bool is_news = true; is_news;) {
    is_news = false;
    for (size_t id = count; id-- > 0;)
      if (blocks[id].is_reached)
        is_news |= learn_from_successors(region, &blocks[id], ways) && blocks[id].is_header;
  }
  for (bool is_news = true; is_news;) {
    is_news = false;
    for (size_t id = 0; id < count; id++)
      if (blocks[id].is_reached)
        is_news |= pass_on_changes(region, &blocks[id], ways);
  }
  free(ways);
}
