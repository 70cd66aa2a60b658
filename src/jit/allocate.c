// Hands out registers within a block. When none is free, the value used latest gives its up.
//
// A register is free as soon as its value's last moment has passed; nothing needs releasing.

#include "jit/generate.h"
#include "jit/host.h"

enum { NEVER = 1 << 24, NEAR_USE = 40 };

static int32_t spill_offset(int spill) {
  return FRAME_OFFSET(spills) + spill * (int32_t)sizeof(IrValue);
}

Place place_of(const Generator *g, IrRef ref) {
  Place place = {.kind = IN_CODE, .is_vector = is_vector_ref(g, ref)};
  if (is_constant_ref(g, ref)) {
    ir_constant_value(g->ir, ref, &place.constant);
    return place;
  }
  const Value *value = value_of_ref(g, ref);
  if (value->reg != NO_REG)
    return register_place(value->reg);
  place.kind = IN_MACHINE;
  place.offset = value->home != NO_VAR ? var_offset(value->home) : spill_offset(value->spill);
  return place;
}

static bool lives_at(const Generator *g, IrRef ref, Moment moment) {
  return ref && !is_constant_ref(g, ref) && value_of_ref(g, ref)->end >= moment;
}

bool has_uses(const Generator *g, IrRef ref) {
  return value_of_ref(g, ref)->end > g->now;
}

// By place in the block, after the present moment.
static uint32_t next_use(const Generator *g, Value *value) {
  while (value->first_use && g->uses.items[value->first_use].at < g->now)
    value->first_use = g->uses.items[value->first_use].next;
  if (value->first_use)
    return g->uses.items[value->first_use].at >> 16;
  return value->later_use ? value->later_use : NEVER;
}

// Its own variable's place is best, since the value has to go there in the end.
static bool store_at_home(Generator *g, IrRef ref) {
  for (unsigned i = 0; i < g->region->var_count; i++) {
    IrVar var = g->region->vars[i];
    const IrInsn *current = insn_at(g, g->current[var]);
    bool is_its_word =
        current->op == IR_SIGN_EXTEND && current->a == ref && g->stored[var] != g->current[var];
    if (g->current[var] != ref && !is_its_word)
      continue;
    Value *old = lives_at(g, g->stored[var], g->now) ? value_of_ref(g, g->stored[var]) : NULL;
    if (old && old->home == var && old->reg == NO_REG && old->spill < 0)
      continue;
    if (old && old->home == var)
      old->home = NO_VAR;
    g->stored[var] = ref;
    value_of_ref(g, ref)->home = var;
    return true;
  }
  return false;
}

static void store_in_spill_slot(Generator *g, IrRef ref) {
  unsigned slot = 0;
  while (slot < g->spill_count && lives_at(g, g->spills[slot], g->now))
    slot++;
  if (slot == SPILL_SLOT_COUNT) {
    g->code.failed = true;
    return;
  }
  g->spill_count += slot == g->spill_count;
  g->spills[slot] = ref;
  value_of_ref(g, ref)->spill = (int16_t)slot;
}

static void vacate(Generator *g, Reg reg) {
  IrRef ref = g->holders[reg];
  g->holders[reg] = 0;
  if (!lives_at(g, ref, g->now))
    return;
  Value *value = value_of_ref(g, ref);
  value->reg = NO_REG;
  if (value->home != NO_VAR || value->spill >= 0)
    return;
  if (!store_at_home(g, ref))
    store_in_spill_slot(g, ref);
  host_move(g, place_of(g, ref), register_place(reg));
}

static RegSet candidates(const Generator *g, bool is_vector) {
  return g->linkage->allocatable & bank_registers(is_vector) & ~g->locked;
}

static RegSet free_among(const Generator *g, RegSet registers) {
  RegSet free = 0;
  for (; registers; registers &= registers - 1) {
    int reg = __builtin_ctzll(registers);
    if (!g->holders[reg] || value_of_ref(g, g->holders[reg])->end < g->now)
      free |= (RegSet)1 << reg;
  }
  return free;
}

static Reg best_victim(Generator *g, RegSet registers) {
  Reg victim = (Reg)__builtin_ctzll(registers);
  uint64_t best = 0;
  for (; registers; registers &= registers - 1) {
    Reg reg = (Reg)__builtin_ctzll(registers);
    Value *value = value_of_ref(g, g->holders[reg]);
    bool is_in_memory = value->home != NO_VAR || value->spill >= 0;
    uint64_t merit = (uint64_t)next_use(g, value) << 33 | (uint64_t)is_in_memory << 32 | value->end;
    if (merit >= best) {
      best = merit;
      victim = reg;
    }
  }
  return victim;
}

static Reg preference(const Generator *g, IrRef ref) {
  IrVar hint = is_constant_ref(g, ref) ? NO_VAR : value_of_ref(g, ref)->hint;
  return hint == NO_VAR ? NO_REG : g->preferred[hint];
}

static Reg take_register(Generator *g, bool is_vector, Reg wanted) {
  RegSet free = free_among(g, candidates(g, is_vector));
  Reg reg = wanted;
  if (!free)
    reg = best_victim(g, candidates(g, is_vector));
  else if (wanted == NO_REG || !(free >> wanted & 1))
    reg = (Reg)__builtin_ctzll(free & ~g->spoken_for ? free & ~g->spoken_for : free);
  vacate(g, reg);
  g->locked |= (RegSet)1 << reg;
  return reg;
}

Reg take_temporary(Generator *g, bool is_vector) {
  return take_register(g, is_vector, NO_REG);
}

static void hold(Generator *g, Reg reg, IrRef ref) {
  g->holders[reg] = ref;
  value_of_ref(g, ref)->reg = reg;
}

Reg use_register(Generator *g, IrRef ref) {
  Place place = place_of(g, ref);
  if (place.kind == IN_REGISTER) {
    g->locked |= (RegSet)1 << place.reg;
    return place.reg;
  }
  Reg reg = take_register(g, place.is_vector, preference(g, ref));
  host_move(g, register_place(reg), place);
  if (place.kind != IN_CODE)
    hold(g, reg, ref);
  return reg;
}

static bool is_used_again(Generator *g, IrRef ref) {
  Value *value = value_of_ref(g, ref);
  uint32_t use = value->first_use;
  while (use && g->uses.items[use].at <= g->now)
    use = g->uses.items[use].next;
  uint32_t next = use ? g->uses.items[use].at >> 16 : value->later_use;
  if (next && next < (g->now >> 16) + NEAR_USE)
    return true;
  return next && next < DISTANCE_LEAVING_LOOP &&
         free_among(g, candidates(g, is_vector_ref(g, ref)));
}

Place use_anywhere(Generator *g, IrRef ref) {
  Place place = place_of(g, ref);
  if (place.kind == IN_CODE || (place.kind == IN_MACHINE && !is_used_again(g, ref)))
    return place;
  return register_place(use_register(g, ref));
}

Reg define_fresh(Generator *g, IrRef ref) {
  g->result = take_register(g, is_vector_ref(g, ref), preference(g, ref));
  return g->result;
}

Reg define_in_place(Generator *g, IrRef operand) {
  g->result = value_of_ref(g, operand)->reg;
  return g->result;
}

static bool ends_now(const Generator *g, Reg reg) {
  return reg != NO_REG && g->holders[reg] && value_of_ref(g, g->holders[reg])->end == g->now;
}

Reg define(Generator *g, IrRef ref, IrRef reusable) {
  bool is_vector = is_vector_ref(g, ref);
  Reg wanted = preference(g, ref);
  Reg reused = is_constant_ref(g, reusable) ? NO_REG : value_of_ref(g, reusable)->reg;
  bool wanted_is_free =
      wanted != NO_REG && free_among(g, candidates(g, is_vector) & (RegSet)1 << wanted);
  if (ends_now(g, wanted))
    g->result = wanted;
  else if (!wanted_is_free && ends_now(g, reused) && (reused >= HOST_FIRST_VECTOR) == is_vector)
    g->result = reused;
  else
    return define_fresh(g, ref);
  g->locked |= (RegSet)1 << g->result;
  return g->result;
}

void claim_register(Generator *g, Reg reg) {
  IrRef ref = g->holders[reg];
  g->locked |= (RegSet)1 << reg;
  RegSet free = free_among(g, candidates(g, reg >= HOST_FIRST_VECTOR));
  if (!free || !lives_at(g, ref, g->now)) {
    vacate(g, reg);
    return;
  }
  Reg other = (Reg)__builtin_ctzll(free & ~g->spoken_for ? free & ~g->spoken_for : free);
  host_move(g, register_place(other), register_place(reg));
  hold(g, other, ref);
  g->holders[reg] = 0;
}

void finish_operation(Generator *g, IrRef ref) {
  if (g->result != NO_REG)
    hold(g, g->result, ref);
  value_of_ref(g, ref)->is_computed = true;
  g->result = NO_REG;
  g->locked = 0;
}
