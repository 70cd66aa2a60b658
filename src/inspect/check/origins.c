// Remembers where undefined bits came from, so that a finding can name the line that read them.

#include "inspect/check/checker.h"

// 0, the vaguest origin, when there is no room for another.
static OriginNumber number_of(Checker *c, Origin origin) {
  uint64_t key = hash_mix(origin.cause << 16 | origin.var << 8 | origin.kind) ^ origin.reader;
  size_t number = map_get(&c->origin_numbers, key);
  if (!number && c->origins.count <= UINT16_MAX && VEC_PUSH(&c->origins, origin)) {
    number = c->origins.count - 1;
    map_put(&c->origin_numbers, key, number);
  }
  return (OriginNumber)number;
}

void make_undefined(Checker *c, VarSet vars, uint64_t call) {
  vars &= ~c->prober.marked;
  c->prober.marked |= vars;
  c->fresh |= vars;
  for (size_t half = 0; half < 2; half++)
    for (uint64_t left = vars[half]; left; left &= left - 1)
      c->clobbered_by[64 * half + (size_t)__builtin_ctzll(left)] = call;
}

Tracked read_register(Checker *c, IrVar var, uint64_t reader) {
  const CpuState *cpu = &c->machine->cpu;
  bool is_vector = var >= IR_VECTOR_VARS;
  Tracked tracked = {.value = is_vector ? cpu->vector[var - IR_VECTOR_VARS]
                                        : (IrValue){{cpu->general[var], 0}}};
  if (!var_set_has(c->prober.marked, var))
    return tracked;
  Origin origin;
  if (var_set_has(c->fresh, var)) {
    uint64_t call = c->clobbered_by[var];
    origin = (Origin){call ? ORIGIN_CLOBBERED : ORIGIN_REGISTER, var, call, 0};
    tracked.undefined = (IrValue){
        {is_vector ? UINT64_MAX : low_mask(8 * c->isa->word_bytes), -(uint64_t)is_vector}};
  } else {
    tracked.undefined = c->registers[var].undefined;
    tracked.origin = c->registers[var].origin;
    origin = c->origins.items[tracked.origin];
    if (origin.reader)
      return tracked;
  }
  origin.reader = reader;
  tracked.origin = number_of(c, origin);
  return tracked;
}

void write_register(Checker *c, IrVar var, const Tracked *tracked) {
  VarSet set = var_set_of(var);
  prober_overwrite(&c->prober, set);
  if (!is_undefined(tracked))
    return;
  c->prober.marked |= set;
  c->fresh &= ~set;
  c->registers[var] = *tracked;
}

OriginNumber memory_origin(Checker *c, uint64_t address, uint64_t reader) {
  OriginNumber stored = c->memory_origins[address / ORIGIN_GRANULE];
  if (stored)
    return stored;
  Origin origin = {.kind = ORIGIN_STACK, .reader = reader};
  if (address - c->stack_range.address >= c->stack_range.size) {
    origin.kind = ORIGIN_HEAP;
    origin.cause = map_get(&c->allocated_by, process_region_at(c->process, address).range.address);
  }
  return number_of(c, origin);
}

static unsigned line_of(const Checker *c, uint64_t address) {
  return places_line(c->places, address).line;
}

static void warn_of_clobbering(Checker *c, Origin origin) {
  const char *name = checker_register_name(c, origin.var);
  unsigned line = line_of(c, origin.cause);
  if (line)
    checker_warn(c, origin.reader, "%s is read after the call on line %u, which doesn't keep it",
                 name, line);
  else
    checker_warn(c, origin.reader, "%s is read after a call that doesn't keep it", name);
  if (origin.var == IR_VAR_FLAGS_A)
    diag_hint(c->diags, "compare again after the call");
  else
    diag_hint(c->diags, "a callee may overwrite %s: use a callee-saved register or the stack",
              name);
}

void report_undefined(Checker *c, OriginNumber number, uint64_t pc, const char *use) {
  Origin origin = c->origins.items[number];
  origin.reader = origin.reader ?: pc;
  // An executable's own C library reads whole words past the ends of strings.
  if (c->process->options.is_executable ||
      !checker_is_new(c, FINDING_UNDEFINED, origin.reader, origin.var))
    return;
  if (origin.kind == ORIGIN_CLOBBERED)
    warn_of_clobbering(c, origin);
  else if (origin.kind == ORIGIN_REGISTER)
    checker_warn(c, origin.reader, "%s is read, but was never written",
                 checker_register_name(c, origin.var));
  else
    checker_warn(c, origin.reader, "this reads %s that was never written",
                 origin.kind == ORIGIN_STACK  ? "a stack slot"
                 : origin.kind == ORIGIN_HEAP ? "heap memory"
                                              : "memory");
  if (origin.kind == ORIGIN_HEAP && line_of(c, origin.cause))
    diag_hint(c->diags, "the block was allocated on line %u, and isn't cleared",
              line_of(c, origin.cause));
  if (pc == origin.reader)
    diag_related(c->diags, NO_SPAN, "the value %s", use);
  else
    checker_note(c, pc, "the value %s here", use);
  checker_publish(c);
}
