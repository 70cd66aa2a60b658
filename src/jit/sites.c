#include "jit/sites.h"

#include "ir/evaluate.h"
#include "jit/generate.h"
#include "jit/host.h"

// A word of a snapshot: a tag in the low byte, the variable that takes the result or NO_VAR in the
// next, and a number above. Results that no variable takes are operands of a later word.
typedef enum {
  WORD_END,
  WORD_GENERAL,  // These two are at an offset from the Machine.
  WORD_VECTOR,
  WORD_CONSTANT,   // The number says how many words of it follow.
  WORD_OPERATION,  // Its op, type and aux follow.
} WordTag;

enum { MOST_OPERANDS_WAITING = 32 };

_Static_assert(offsetof(Machine, scratch) + MACHINE_SCRATCH_BYTES <= UINT16_MAX, "offsets fit");

static void add_word(Generator *g, uint32_t word) {
  g->code.failed |= !VEC_PUSH(&g->sites->words, word);
}

static void add_tagged(Generator *g, WordTag tag, unsigned var, unsigned number) {
  add_word(g, tag | var << 8 | number << 16);
}

static void describe(Generator *g, IrRef ref, unsigned var) {
  const IrInsn *insn = insn_at(g, ref);
  if (!is_constant_ref(g, ref) && !value_of_ref(g, ref)->is_computed) {
    const IrRef operands[] = {insn->a, insn->b, insn->c};
    for (unsigned i = 0; i < ir_ops[insn->op].operand_count && i < COUNT_OF(operands); i++)
      describe(g, operands[i], NO_VAR);
    add_tagged(g, WORD_OPERATION, var, 0);
    add_word(g, (uint32_t)load_le(insn, 4));
    return;
  }
  Place place = place_of(g, ref);
  if (place.kind == IN_CODE) {
    unsigned count = COUNT_OF(place.constant.u32);
    while (count > 0 && place.constant.u32[count - 1] == 0)
      count--;
    add_tagged(g, WORD_CONSTANT, var, count);
    for (unsigned i = 0; i < count; i++)
      add_word(g, place.constant.u32[i]);
    return;
  }
  if (place.kind == IN_REGISTER)
    place.offset = FRAME_OFFSET(registers) + place.reg * (int32_t)sizeof(IrValue);
  add_tagged(g, place.is_vector ? WORD_VECTOR : WORD_GENERAL, var, (unsigned)place.offset);
}

static uint32_t add_site(Generator *g, FaultKind guard, uint64_t guessed_at) {
  Site site = {.pc = (uint32_t)g->mark->imm,
               .snapshot = (uint32_t)g->sites->words.count,
               .uncounted = tally_uncounted(&g->sites->tally),
               .inlined_depth = (uint8_t)g->mark->aux,
               .guessed_at = (uint32_t)guessed_at,
               .guard = guard};
  for (unsigned i = 0; i < g->region->var_count; i++) {
    IrVar var = g->region->vars[i];
    if (g->current[var] != g->stored[var])
      describe(g, g->current[var], var);
  }
  add_word(g, WORD_END);
  g->code.failed |= !VEC_PUSH(&g->sites->items, site);
  return (uint32_t)g->sites->items.count - 1;
}

void add_access_site(Generator *g) {
  AccessSite access = {code_offset(&g->code), add_site(g, FAULT_READ, 0)};
  g->code.failed |= !VEC_PUSH(&g->sites->accesses, access);
}

Label add_guard_site(Generator *g, FaultKind guard, uint64_t guessed_at) {
  SectionId before = code_switch(&g->code, SECTION_COLD);
  Label label = code_here(&g->code);
  host_leave_at_site(g, add_site(g, guard, guessed_at));
  code_switch(&g->code, before);
  return label;
}

const AccessSite *sites_find_access(const Sites *sites, uintptr_t offset) {
  for (size_t low = 0, high = sites->accesses.count; low < high;) {
    size_t middle = (low + high) / 2;
    const AccessSite *access = &sites->accesses.items[middle];
    if (access->offset == offset)
      return access;
    if (access->offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

// A snapshot may read one variable's place for another's value, so nothing is written until the
// end.
void sites_restore(const Sites *sites, const Site *site, Machine *machine) {
  IrValue results[IR_VAR_COUNT];
  IrValue waiting[MOST_OPERANDS_WAITING];
  size_t waiting_count = 0;
  VarSet restored = 0;
  for (const uint32_t *word = &sites->words.items[site->snapshot]; *word != WORD_END;) {
    WordTag tag = *word & 0xff;
    unsigned var = *word >> 8 & 0xff;
    size_t number = *word++ >> 16;
    IrValue value = {0};
    if (tag == WORD_CONSTANT) {
      memcpy(&value, word, number * sizeof *word);
      word += number;
    } else if (tag == WORD_OPERATION) {
      IrInsn insn = {0};
      IrValue operands[3] = {0};
      memcpy(&insn, word++, sizeof *word);
      waiting_count -= ir_ops[insn.op].operand_count;
      memcpy(operands, &waiting[waiting_count], ir_ops[insn.op].operand_count * sizeof(IrValue));
      FloatEnv env = machine->cpu.float_env;
      value = ir_evaluate(&insn, operands[0], operands[1], operands[2], &env);
    } else {
      memcpy(&value, (char *)machine + number, tag == WORD_VECTOR ? sizeof value : 8);
    }
    *(var == NO_VAR ? &waiting[waiting_count++] : &results[var]) = value;
    restored |= var == NO_VAR ? 0 : var_bit(var);
  }
  for (unsigned var = 0; take_var(&restored, &var);)
    memcpy((char *)machine + var_offset(var), &results[var],
           var < IR_VECTOR_VARS ? 8 : sizeof(IrValue));
  tally_add(&sites->tally, site->uncounted, 1);
  machine->cpu.pc = site->pc;
}

void sites_free(Sites *sites) {
  VEC_FREE(&sites->items);
  VEC_FREE(&sites->accesses);
  VEC_FREE(&sites->words);
  tally_free(&sites->tally);
}
