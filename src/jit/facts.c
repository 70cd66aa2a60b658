#include "jit/facts.h"

// Within loops, a sign-extended word goes from block to block without its extension, which would
// lengthen every chain of 32-bit arithmetic.
static bool passes_as_word(const Region *region, const Block *block, const Fact *fact) {
  fact = fact_of(region, block, fact->leader);
  return fact->was_extended && !fact->is_const && fact->bits.signed_width <= 32;
}

static void change_form(IrBuilder *ir, IrVar var, IrRef value) {
  ir_append(ir, (IrInsn){IR_SET, IR_I64, var, value, 0, 0, 1}, (IrBits){0});
  ir->vars[var] = value;
}

void facts_pass(Region *region, const Block *block, IrRef originals[IR_VAR_COUNT]) {
  IrBuilder *ir = &region->ir;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    const IrInsn *insn = ir_at(ir, ir->vars[var]);
    originals[i] = ir->vars[var];
    if (insn->op == IR_SIGN_EXTEND && insn->aux == 32 &&
        passes_as_word(region, block, &block->facts[i]))
      change_form(ir, var, insn->a);
  }
}

void facts_take_back(Region *region, const IrRef originals[IR_VAR_COUNT]) {
  for (unsigned i = 0; i < region->var_count; i++)
    if (region->ir.vars[region->vars[i]] != originals[i])
      change_form(&region->ir, region->vars[i], originals[i]);
}

static void mark_stale(Region *region, BlockId id) {
  Block *block = &region->blocks.items[id];
  block->is_stale |= block->is_reached;
  region->first_stale = (BlockId)min_u64(region->first_stale, id);
}

static void mark_predecessors_stale(Region *region, const Block *block, const Node *but) {
  const Node *first = &region->nodes.items[region->order.items[block->first_node]];
  for (uint32_t i = 0; i < first->predecessor_count; i++) {
    const Node *node =
        &region->nodes.items[region->predecessors.items[first->first_predecessor + i]];
    if (node != but)
      mark_stale(region, node->block);
  }
}

static bool is_extended_word(const Region *region, const Block *block, IrRef value) {
  const IrInsn *insn = ir_at(&region->ir, value);
  return block->loop && insn->op == IR_SIGN_EXTEND && insn->aux == 32;
}

void facts_assume(Region *region, Block *block) {
  IrBuilder *ir = &region->ir;
  for (unsigned i = 0; i < region->var_count; i++) {
    Fact *fact = &block->facts[i];
    IrVar var = region->vars[i];
    if (fact->leader != var) {
      fact->value = ir->vars[fact->leader];
    } else if (fact->is_const) {
      fact->value = ir_const(ir, fact->constant);
    } else {
      IrBits bits = passes_as_word(region, block, fact) ? ir_unknown_bits(var) : fact->bits;
      fact->value = ir_append(ir, (IrInsn){IR_GET, ir_var_type(var), var, 0, 0, 0, 0}, bits);
    }
    ir->vars[var] = fact->value;
  }
  for (unsigned i = 0; block->loop && i < region->var_count; i++) {
    const Fact *fact = &block->facts[i];
    if (!passes_as_word(region, block, fact))
      continue;
    IrRef word = ir_extend(ir, fact->value, 32, true);
    ir_assume(ir, word, fact->bits);
    change_form(ir, region->vars[i], word);
  }
}

void facts_forget(Region *region, Block *block) {
  if (block->is_reached)
    return;
  const Isa *isa = region->machine->isa;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    block->facts[i] = (Fact){.leader = var, .bits = ir_unknown_bits(var)};
  }
  for (size_t i = 0; region->tracked & bank_vars(true) && i < isa->register_count; i++) {
    const IsaRegister *reg = &isa->registers[i];
    if (reg->var >= IR_VECTOR_VARS && reg->var < IR_VAR_COUNT && reg->bytes == 8 &&
        has_var(region->tracked, reg->var))
      fact_of(region, block, reg->var)->bits.width = 64;
  }
  block->is_reached = block->is_stale = true;
}

// A width that grows in a loop jumps to the next one that is worth knowing: a word, or an address
// close to the window.
static IrBits widened(IrBits bits) {
  bits.width = bits.width <= 32 ? 32 : bits.width <= 64 ? 64 : 128;
  if (bits.signed_width <= 32)
    bits.signed_width = 32;
  else if (bits.signed_width < MEMORY_GUARD_BITS)
    bits.signed_width = MEMORY_GUARD_BITS - 1;
  else if (bits.signed_width > MEMORY_GUARD_BITS)
    bits.signed_width = 64;
  return bits;
}

// The first variable of rank below `rank` that holds the same value, among those with the same
// old leader.
static IrVar first_equal(const Region *region, unsigned rank, const IrVar *old_leaders) {
  IrRef value = region->ir.vars[region->vars[rank]];
  unsigned i = 0;
  while (i < rank &&
         (region->ir.vars[region->vars[i]] != value || old_leaders[i] != old_leaders[rank]))
    i++;
  return region->vars[i];
}

// What a loop writes seldom stays constant or equal, unless its first round has just been run.
static void take_first_facts(Region *region, Block *block, const Node *from) {
  const IrBuilder *ir = &region->ir;
  bool expects_change = block->is_header && !from->is_peeled;
  VarSet varying = expects_change ? region->loops.items[block->loop].written : 0;
  IrVar groups[IR_VAR_COUNT];
  uint64_t seen = 0;
  for (unsigned i = 0; i < region->var_count; i++) {
    IrVar var = region->vars[i];
    IrRef value = ir->vars[var];
    bool varies = has_var(varying, var);
    groups[i] = varies ? var : NO_VAR;
    bool may_be_shared = seen >> value % 64 & 1;
    seen |= (uint64_t)1 << value % 64;
    block->facts[i] = (Fact){.constant = ir_at(ir, value)->imm,
                             .bits = varies ? widened(ir_bits(ir, value)) : ir_bits(ir, value),
                             .is_const = !varies && ir_is_const(ir, value),
                             .was_extended = is_extended_word(region, block, value),
                             .leader = may_be_shared ? first_equal(region, i, groups) : var};
  }
  block->is_reached = true;
  mark_stale(region, (BlockId)(block - region->blocks.items));
}

static bool weaken(Fact *fact, const IrBuilder *ir, IrRef value, bool is_header) {
  IrBits now = ir_bits(ir, value);
  IrBits before = fact->bits;
  bool loses_const =
      fact->is_const && (!ir_is_const(ir, value) || ir_at(ir, value)->imm != fact->constant);
  bool is_wider = now.width > before.width || now.signed_width > before.signed_width ||
                  (before.is_boxed && !now.is_boxed);
  fact->is_const &= !loses_const;
  if (is_wider) {
    fact->bits = (IrBits){(uint8_t)max_u64(now.width, before.width),
                          (uint8_t)max_u64(now.signed_width, before.signed_width),
                          now.is_boxed && before.is_boxed};
    if (is_header)
      fact->bits = widened(fact->bits);
  }
  return loses_const || is_wider;
}

void facts_merge(Region *region, Block *block, const Node *from) {
  if (!block->is_reached) {
    take_first_facts(region, block, from);
    return;
  }
  const IrBuilder *ir = &region->ir;
  IrVar old_leaders[IR_VAR_COUNT];
  bool is_news = false;
  bool forms_change = false;
  for (unsigned i = 0; i < region->var_count; i++) {
    Fact *fact = &block->facts[i];
    IrRef value = ir->vars[region->vars[i]];
    old_leaders[i] = fact->leader;
    bool was_word = fact->was_extended && fact->bits.signed_width <= 32;
    is_news |= weaken(fact, ir, value, block->is_header);
    fact->was_extended |= is_extended_word(region, block, value);
    forms_change |= was_word != (fact->was_extended && fact->bits.signed_width <= 32);
    if (ir->vars[fact->leader] != value) {
      fact->leader = first_equal(region, i, old_leaders);
      is_news = true;
    }
  }
  if (forms_change)
    mark_predecessors_stale(region, block, from);
  if (is_news || forms_change)
    mark_stale(region, (BlockId)(block - region->blocks.items));
}
