// Takes a hot entry through to installed code. Nothing is set up until the first one.

#include "jit/host.h"
#include "jit/runtime.h"

enum { FEWEST_TRIPS = 8 };

Entry *jit_entry(Jit *jit, uint64_t pc) {
  Entry *entry = (Entry *)(uintptr_t)map_get(&jit->entries, pc);
  if (entry)
    return entry;
  entry = ARENA_NEW(&jit->arena, Entry, 1);
  return entry && map_put(&jit->entries, pc, (uintptr_t)entry) ? entry : NULL;
}

static uintptr_t slot_for(void *user, uint64_t pc) {
  Jit *jit = user;
  Entry *entry = jit_entry(jit, pc);
  if (entry && !entry->slot) {
    entry->slot = cache_new_slot(&jit->cache);
    if (entry->slot)
      *entry->slot = entry->code ? entry->code : jit->linkage.stubs[STUB_MISS_STATIC];
  }
  return entry ? (uintptr_t)entry->slot : 0;
}

static bool write_stubs(Jit *jit) {
  Generator *g = &jit->generator;
  Label labels[STUB_COUNT];
  if (!code_begin(&g->code))
    return false;
  host_write_stubs(g, labels);
  if (g->code.failed || !cache_install(&jit->cache, &g->code))
    return false;
  jit->cache.kept_size = jit->cache.code_size;
  for (int stub = 0; stub < STUB_COUNT; stub++)
    jit->linkage.stubs[stub] = code_address(&g->code, labels[stub]);
  return true;
}

static void pin_variables(Jit *jit) {
  const Machine *machine = jit->machine;
  IrVar vars[ISA_HOT_VAR_COUNT + 1] = {IR_VAR_BUDGET};
  memcpy(vars + machine->counts_instructions, machine->isa->hot_vars, ISA_HOT_VAR_COUNT);
  memset(jit->linkage.pinned, NO_REG, sizeof jit->linkage.pinned);
  host_assign_registers(&jit->linkage, &machine->memory, vars, ISA_HOT_VAR_COUNT);
  for (unsigned var = 0; var < IR_VAR_COUNT; var++)
    if (jit->linkage.pinned[var] != NO_REG)
      jit->region.pinned |= var_bit(var);
}

static bool get_ready(Jit *jit) {
  Machine *machine = jit->machine;
  jit->linkage = (Linkage){.slot_for = slot_for, .user = jit};
  jit->region = (Region){.machine = machine, .tripped = &jit->tripped};
  jit->generator =
      (Generator){.linkage = &jit->linkage, .region = &jit->region, .sites = &jit->sites};
  pin_variables(jit);
  if (!machine->memory.is_guarded || !host_is_capable() ||
      !cache_init(&jit->cache, CODE_SPACE / machine->isa->code_alignment) || !write_stubs(jit) ||
      !signals_install())
    return false;
  JitFrame *frame = frame_of(machine);
  frame->code_table = jit->cache.table;
  frame->code_base = (uintptr_t)jit->cache.code;
  frame->stack_top = jit->cache.stack_start;
  return true;
}

static void report(Jit *jit, uint64_t pc, const uint8_t *code) {
  if (!jit->options.on_compiled)
    return;
  Text ir = {0};
  if (jit->options.wants_ir)
    region_print(&ir, &jit->region);
  size_t size = jit->generator.code.addresses[SECTION_DATA] - (uintptr_t)code;
  jit->options.on_compiled(jit->options.user, pc, code, size, text_view(&ir));
  text_free(&ir);
}

// Compiling again is worth it once the trips have cost about as much as that would.
static uint32_t trips_allowed(const Jit *jit, const Entry *entry) {
  uint64_t trips = FEWEST_TRIPS + jit->region.nodes.count;
  trips = min_u64(trips, (uint64_t)jit->options.threshold * jit->options.threshold);
  return (uint32_t)min_u64(trips << min_u64(entry->times_compiled / 2, 24), UINT32_MAX);
}

static uint8_t *generate_and_install(Jit *jit, const Entry *entry) {
  Compiled compiled = {jit->region.entry, trips_allowed(jit, entry)};
  if (!generate_region(&jit->generator) || !VEC_PUSH(&jit->compiled, compiled))
    return NULL;
  uint8_t *code = cache_install(&jit->cache, &jit->generator.code);
  if (!code)
    jit_forget(&jit->compiler);
  return code;
}

void jit_compile(Jit *jit, uint64_t pc, Entry *entry) {
  if (!jit->is_ready && !jit->is_unable) {
    jit->is_ready = get_ready(jit);
    jit->is_unable = !jit->is_ready;
  }
  entry->times_compiled += entry->times_compiled < UINT8_MAX;
  jit->region.entry = pc;
  jit->region.starts_in_loop = entry->starts_in_loop;
  jit->region.has_soft_floats = jit->has_soft_floats;
  jit->region.countdown = jit->is_ready && !entry->inlines ? cache_new_slot(&jit->cache) : NULL;
  if (!jit->is_ready || !region_build(&jit->region))
    return;
  if (jit->region.countdown)
    *jit->region.countdown = jit->region.nodes.count * jit->options.threshold;
  Sites *sites = &jit->sites;
  Sites before = *sites;
  uint8_t *code = generate_and_install(jit, entry);
  if (!code) {
    sites->items.count = min_u64(sites->items.count, before.items.count);
    sites->accesses.count = min_u64(sites->accesses.count, before.accesses.count);
    sites->words.count = min_u64(sites->words.count, before.words.count);
    return;
  }
  uint32_t offset = (uint32_t)(code - jit->cache.code);
  for (size_t i = before.items.count; i < sites->items.count; i++)
    sites->items.items[i].region = (uint32_t)jit->compiled.count - 1;
  for (size_t i = before.accesses.count; i < sites->accesses.count; i++)
    sites->accesses.items[i].offset += offset;
  entry->code = (uintptr_t)code;
  if (entry->slot)
    *entry->slot = entry->code;
  jit->cache.table[pc / jit->machine->isa->code_alignment] = offset;
  report(jit, pc, code);
}

void jit_learn_from(Jit *jit, const Site *site) {
  Compiled *compiled = &jit->compiled.items[site->region];
  bool was_guess = site->guard == GUARD_FLOATS ||
                   (site->guard == GUARD_GUESS && map_put(&jit->tripped, site->guessed_at, true));
  if (compiled->trips_left == 0 || (!was_guess && site->guard != GUARD_COUNTDOWN))
    return;
  compiled->trips_left = was_guess ? compiled->trips_left - 1 : 0;
  Entry *entry = compiled->trips_left == 0 ? jit_entry(jit, compiled->entry) : NULL;
  if (!entry)
    return;
  entry->inlines |= site->guard == GUARD_COUNTDOWN;
  jit->region.checks_each_float |= site->guard == GUARD_FLOATS;
  jit_compile(jit, compiled->entry, entry);
}
