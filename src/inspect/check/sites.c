// A site is an instruction with its probe. When it touches a mark, its IR is carried out once more
// beforehand, on values paired with their undefined bits.

#include "inspect/check/checker.h"
#include "ir/evaluate.h"
#include "ir/lanes.h"

typedef struct {
  Probe probe;
  uint64_t pc;
  uint64_t return_address;  // Of a call.
  const IrInsn *code;
  uint16_t code_count;
  bool only_stores;  // To Probe.access_size bytes.
  bool uses_stack_pointer;
  bool moves_stack_pointer;
  bool is_always_checked;
} Site;

static Checker *checker_of(Prober *prober) {
  return (Checker *)prober;
}

static bool is_marked(const uint8_t *marks, size_t size) {
  while (size > 0 && !marks[size - 1])
    size--;
  return size > 0;
}

// A push stores below the stack pointer that it starts with.
static uint64_t stack_floor(const Checker *c, const Site *site, uint64_t address) {
  return site->uses_stack_pointer && site->moves_stack_pointer ? address : c->stack;
}

static void track_load(Checker *c, const Site *site, const IrInsn *insn, AddressRange bytes,
                       Tracked *result) {
  const uint8_t *marks = c->prober.marks + bytes.address;
  memcpy(&result->value, memory_span(&c->machine->memory, bytes.address, bytes.size, ACCESS_READ),
         bytes.size);
  if (is_marked(marks, bytes.size) &&
      check_access(c, site->pc, ACCESS_READ, bytes, stack_floor(c, site, bytes.address))) {
    memcpy(&result->undefined, marks, bytes.size);
    uint64_t first = bytes.address;
    while (!c->prober.marks[first])
      first++;
    result->origin = memory_origin(c, first, site->pc);
  }
  if (insn->aux & IR_SIGNED) {
    unsigned bits = 8 * (unsigned)bytes.size;
    result->value.u64[0] = (uint64_t)sign_extend(result->value.u64[0], bits);
    result->undefined.u64[0] = (uint64_t)sign_extend(result->undefined.u64[0], bits);
  }
}

static void track_store(Checker *c, const Site *site, const IrInsn *insn, AddressRange bytes) {
  const Tracked *stored = &c->values.items[insn->b];
  const IrInsn *source = &site->code[insn->b];
  uint8_t *marks = c->prober.marks + bytes.address;
  if (source->op == IR_GET && source->aux == c->isa->convention.link)
    check_narrow_save(c, site->pc, (unsigned)bytes.size);
  if (is_marked(marks, bytes.size) &&
      !check_access(c, site->pc, ACCESS_WRITE, bytes, stack_floor(c, site, bytes.address)))
    return;
  memcpy(marks, &stored->undefined, bytes.size);
  for (size_t i = 0; i < bytes.size; i++)
    if (marks[i])
      c->memory_origins[(bytes.address + i) / ORIGIN_GRANULE] = stored->origin;
}

// False when the instruction is going to fault.
static bool track_access(Checker *c, const Site *site, const IrInsn *insn, Tracked *result) {
  const Tracked *base = &c->values.items[insn->a];
  AddressRange bytes = {base->value.u64[0] + insn->imm, ir_type_bytes(insn->type)};
  bool is_load = insn->op == IR_LOAD;
  if (is_undefined(base))
    report_undefined(c, base->origin, site->pc, "is used as an address");
  if (!memory_span(&c->machine->memory, bytes.address, bytes.size,
                   is_load ? ACCESS_READ : ACCESS_WRITE))
    return false;
  if (site->uses_stack_pointer)
    check_alignment(c, site->pc, "is used for an access");
  if (is_load)
    track_load(c, site, insn, bytes, result);
  else
    track_store(c, site, insn, bytes);
  if (insn->type == IR_I64 && !site->uses_stack_pointer &&
      var_set_has(site->probe.reads, MARK_ALWAYS))
    check_width(c, site->pc, is_load ? ACCESS_READ : ACCESS_WRITE, bytes.address);
  return true;
}

static void track_operation(const Checker *c, const IrInsn *insn, Tracked *result) {
  const Tracked *values = c->values.items;
  const Tracked *const operands[] = {&values[insn->a], &values[insn->b], &values[insn->c]};
  FloatEnv env = c->machine->cpu.float_env;
  result->value =
      ir_evaluate(insn, operands[0]->value, operands[1]->value, operands[2]->value, &env);
  // A choice has the origin of what it chose.
  size_t skipped = insn->op != IR_SELECT || is_undefined(operands[0]) ? COUNT_OF(operands)
                   : operands[0]->value.u64[0]                        ? 2
                                                                      : 1;
  for (size_t i = 0; i < COUNT_OF(operands); i++) {
    if (i != skipped && is_undefined(operands[i])) {
      result->undefined = undefined_bits(insn, operands, result->value);
      result->origin = operands[i]->origin;
      return;
    }
  }
}

static bool track(Checker *c, const Site *site, const IrInsn *insn, Tracked *result) {
  const Tracked *first = &c->values.items[insn->a];
  *result = (Tracked){0};
  switch (insn->op) {
    case IR_CONST:
      result->value = value_of(insn->imm);
      return true;
    case IR_GET:
      *result = read_register(
          c, (IrVar)insn->aux,
          site->only_stores && site->uses_stack_pointer && var_set_has(c->saved, (IrVar)insn->aux)
              ? 0
              : site->pc);
      return true;
    case IR_SET:
      write_register(c, (IrVar)insn->aux, first);
      if (var_set_has(c->reserved, (IrVar)insn->aux))
        report_reserved(c, site->pc, (IrVar)insn->aux);
      return true;
    case IR_LOAD:
    case IR_STORE:
      return track_access(c, site, insn, result);
    case IR_BRANCH:
    case IR_JUMP:
      if (is_undefined(first))
        report_undefined(c, first->origin, site->pc,
                         insn->op == IR_BRANCH ? "decides a branch" : "is jumped to");
      return true;
    default:
      if (insn->op != IR_NOP && ir_ops[insn->op].effect <= IR_FLOAT)
        track_operation(c, insn, result);
      return true;
  }
}

static __attribute__((noinline)) void track_instruction(Checker *c, Site *site) {
  c->values.items[0] = (Tracked){0};
  for (size_t ref = 1; ref < site->code_count; ref++)
    if (!track(c, site, &site->code[ref], &c->values.items[ref]))
      break;
  if (!site->is_always_checked)
    site->probe.reads &= ~var_set_of(MARK_ALWAYS);
}

// The commonest call by far is for the first store to a stack slot or to part of a heap block.
static void before(Prober *prober, Probe *probe, uint64_t address) {
  Checker *c = checker_of(prober);
  Site *site = (Site *)probe;
  uint64_t size = probe->access_size;
  bool is_in_frame = address - c->stack_range.address < c->stack_range.size &&
                     address >= stack_floor(c, site, address);
  bool is_in_block = address >= c->recent_block.address &&
                     address + size <= c->recent_block.address + c->recent_block.size;
  if (!site->only_stores || !var_set_is_empty(prober->marked & probe->reads) ||
      !(is_in_frame || is_in_block)) {
    track_instruction(c, site);
    return;
  }
  uint8_t *marks = prober->marks + address;
  if (size >= 8) {
    store_le(marks, 8, 0);
    store_le(marks + size - 8, 8, 0);
  } else {
    memset(marks, 0, size);
  }
  prober_overwrite(prober, probe->writes);
}

static void after_stack_move(Prober *prober, Probe *probe, uint64_t target) {
  (void)target;
  follow_stack_pointer(checker_of(prober), ((const Site *)probe)->pc);
}

static void after_call(Prober *prober, Probe *probe, uint64_t target) {
  Checker *c = checker_of(prober);
  const Site *site = (const Site *)probe;
  follow_call(c, (Activation){target, site->pc, site->return_address, c->stack});
  if (site->moves_stack_pointer)
    follow_stack_pointer(c, site->pc);
}

static void after_return(Prober *prober, Probe *probe, uint64_t target) {
  Checker *c = checker_of(prober);
  const Site *site = (const Site *)probe;
  if (site->moves_stack_pointer)
    follow_stack_pointer(c, site->pc);
  follow_return(c, site->pc, target);
}

static void after_request(Prober *prober, Probe *probe, uint64_t target) {
  (void)target;
  checker_of(prober)->last_request = ((const Site *)probe)->pc;
}

// Whether the address is the stack pointer, perhaps with something added.
static bool is_from_stack_pointer(const Checker *c, const IrBuilder *ir, IrRef address) {
  const IrInsn *insn = ir_at(ir, address);
  bool adds = insn->op == IR_ADD || insn->op == IR_SUB;
  return copied_var(ir, adds ? insn->a : address) == c->isa->convention.stack;
}

// Accesses that follow each other in memory are tested as one. Returns whether the first run of
// the instruction needs a look in any case.
static bool study_accesses(const Checker *c, Site *site, const IrBuilder *ir) {
  const IrInsn *first = NULL;
  uint64_t size = 0;
  bool loads = false, is_wide = false;
  for (IrRef ref = 1; ref < ir->code.count; ref++) {
    const IrInsn *insn = ir_at(ir, ref);
    if (insn->op != IR_LOAD && insn->op != IR_STORE)
      continue;
    first = first ?: insn;
    site->is_always_checked |= insn->a != first->a || insn->imm != first->imm + size;
    site->is_always_checked |=
        insn->op == IR_STORE && ir_type_bytes(insn->type) < c->isa->word_bytes &&
        copied_var(ir, insn->b) == c->isa->convention.link && c->isa->convention.link != NO_VAR;
    size += ir_type_bytes(insn->type);
    loads |= insn->op == IR_LOAD;
    is_wide |= insn->type == IR_I64;
  }
  site->is_always_checked |= size > PROBE_MOST_BYTES;
  site->probe.access_size = site->is_always_checked ? 0 : (uint8_t)size;
  site->only_stores = first && !loads;
  site->uses_stack_pointer = first && is_from_stack_pointer(c, ir, first->a);
  return is_wide && !site->uses_stack_pointer;
}

// A call that leaves its return address in an ordinary register comes back by a plain jump.
static bool is_followed_call(const Checker *c, const Site *site, const IrInsn *flow) {
  return flow->aux == IR_CALL &&
         (site->moves_stack_pointer ||
          !var_set_is_empty(site->probe.writes & vars_with_role(c->isa, ROLE_LINK)));
}

Probe *make_site(Prober *prober, Arena *arena, const IrBuilder *ir, uint64_t pc) {
  Checker *c = checker_of(prober);
  Site *site = ARENA_NEW(arena, Site, 1);
  IrInsn *code = ARENA_NEW(arena, IrInsn, ir->code.count);
  if (!site || !code || !VEC_RESERVE(&c->values, ir->code.count))
    return NULL;
  Effects effects = effects_of(ir);
  *site = (Site){.probe = {.reads = effects.reads, .writes = effects.writes, .before = before},
                 .pc = pc,
                 .code = memcpy(code, ir->code.items, ir->code.count * sizeof *code),
                 .code_count = (uint16_t)ir->code.count,
                 .moves_stack_pointer = var_set_has(effects.writes, c->isa->convention.stack)};
  if (study_accesses(c, site, ir) || site->is_always_checked ||
      !var_set_is_empty(effects.writes & c->reserved))
    site->probe.reads |= var_set_of(MARK_ALWAYS);
  if (site->uses_stack_pointer)
    site->probe.reads |= var_set_of(MARK_MISALIGNED);
  const IrInsn *flow = flow_of(ir);
  bool jumps = flow && flow->op == IR_JUMP;
  site->return_address = jumps ? flow->imm : 0;
  site->probe.after = jumps && is_followed_call(c, site, flow) ? after_call
                      : jumps && flow->aux == IR_RETURN        ? after_return
                      : flow && flow->op == IR_HOST            ? after_request
                      : site->moves_stack_pointer              ? after_stack_move
                                                               : NULL;
  note_writer(c, pc, effects.writes);
  return &site->probe;
}
