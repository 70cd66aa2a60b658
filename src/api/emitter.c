// The public emitter while code is being emitted: settings, labels, data and literals.

#include "api/emitter.h"

enum { A64_SCRATCH = 17, RV_SCRATCH = 31 };
// Blocks up to 1 KiB come from the quickest part of the usual allocators.
enum { FIRST_SIZE = 512, FIRST_BRANCHES = 64 };

TrineEmitter *trine_emitter_new(TrineArch arch) {
  const ObjectTarget *target = arch == TRINE_ARCH_A64    ? &a64_object_target
                               : arch == TRINE_ARCH_RV64 ? &rv64_object_target
                               : arch == TRINE_ARCH_RV32 ? &rv32_object_target
                                                         : NULL;
  PublicEmitter *emitter = target ? malloc(sizeof *emitter) : NULL;
  if (!emitter)
    return NULL;
  *emitter = (PublicEmitter){.arch = arch, .target = target};
  emit_init(&emitter->core, target->emit, target->word_bytes);
  emitter->core.head.scratch = arch == TRINE_ARCH_A64 ? A64_SCRATCH : RV_SCRATCH;
  if (emit_reserve(&emitter->core, FIRST_SIZE, FIRST_BRANCHES))
    return &emitter->core.head;
  trine_emitter_free(&emitter->core.head);
  return NULL;
}

void trine_emitter_reset(TrineEmitter *head) {
  PublicEmitter *emitter = public_emitter(head);
  emit_reset(&emitter->core);
  pool_free(&emitter->pool);
  arena_free(&emitter->arena);
  emitter->uses.count = emitter->names.count = emitter->addresses.count = 0;
  emitter->has_compressed = head->compress;
  emitter->is_laid_out = false;
}

void trine_emitter_free(TrineEmitter *head) {
  if (!head)
    return;
  PublicEmitter *emitter = public_emitter(head);
  trine_emitter_reset(head);
  emit_free(&emitter->core);
  VEC_FREE(&emitter->uses);
  VEC_FREE(&emitter->names);
  VEC_FREE(&emitter->addresses);
  free(emitter);
}

TrineArch trine_emitter_arch(const TrineEmitter *head) {
  return ((const PublicEmitter *)head)->arch;
}

const char *trine_emitter_error(const TrineEmitter *head) {
  const Emitter *core = (const Emitter *)head;
  return core->failed ? core->error : NULL;
}

void trine_set_scratch(TrineEmitter *head, unsigned number) {
  unsigned zero = trine_emitter_arch(head) == TRINE_ARCH_A64 ? 31 : 0;
  if (number != TRINE_NO_SCRATCH && (number > 31 || number == zero))
    trine_emit_fail(head, "register %u can't be the scratch register", number);
  else
    head->scratch = (uint8_t)number;
}

void trine_set_compression(TrineEmitter *head, bool is_on) {
  if (is_on && trine_emitter_arch(head) == TRINE_ARCH_A64)
    trine_emit_fail(head, "only RISC-V has compressed instructions");
  else
    head->compress = is_on;
  public_emitter(head)->has_compressed |= head->compress;
}

static bool check_label(PublicEmitter *emitter, Label label) {
  if (label.id - 1 >= emitter->core.head.label_count)
    trine_emit_fail(&emitter->core.head, "label %u is not one of this emitter's", label.id);
  return !emitter->core.failed;
}

void trine_bind_address(TrineEmitter *head, TrineLabel label, uint64_t address) {
  PublicEmitter *emitter = public_emitter(head);
  trine_bind(head, label);
  if (!VEC_PUSH(&emitter->addresses, (LabelNote){.label = label, .address = address}))
    emit_out_of_memory(&emitter->core);
  emitter->is_laid_out = false;
}

void trine_name_label(TrineEmitter *head, TrineLabel label, const char *name) {
  PublicEmitter *emitter = public_emitter(head);
  if (!name || !name[0])
    trine_emit_fail(head, "a label's name can't be empty");
  else if (check_label(emitter, label)) {
    Str copy = {arena_copy(&emitter->arena, str_from(name)), strlen(name)};
    if (!copy.data || !VEC_PUSH(&emitter->names, (LabelNote){.label = label, .name = copy}))
      emit_out_of_memory(&emitter->core);
  }
}

void trine_emit_bytes(TrineEmitter *head, const void *bytes, size_t size) {
  emit_bytes(&public_emitter(head)->core, bytes, size);
}

void trine_emit_zeros(TrineEmitter *head, size_t size) {
  emit_fill(&public_emitter(head)->core, size, 1, 0);
}

void trine_align(TrineEmitter *head, size_t alignment) {
  if (is_power_of_two(alignment))
    emit_align(&public_emitter(head)->core, alignment, 0, 0, 0);
  else
    trine_emit_fail(head, "the alignment %zu is not a power of two", alignment);
}

static void emit_use(PublicEmitter *emitter, Label label, Label base, unsigned size) {
  if (check_label(emitter, label) &&
      !VEC_PUSH(&emitter->uses, (LabelUse){emit_place(&emitter->core), label, base}))
    emit_out_of_memory(&emitter->core);
  emit_value(&emitter->core, 0, size);
}

void trine_emit_address(TrineEmitter *head, TrineLabel label) {
  emit_use(public_emitter(head), label, (Label){0}, head->word_bytes);
}

void trine_emit_jump_table(TrineEmitter *head, TrineLabel table, const TrineLabel *targets,
                           size_t count) {
  trine_align(head, 4);
  trine_bind(head, table);
  for (size_t i = 0; i < count; i++)
    emit_use(public_emitter(head), targets[i], table, 4);
}

static Label literal_label(TrineEmitter *head, Literal wanted) {
  Literal *literal = pool_intern(&public_emitter(head)->pool, wanted);
  if (!literal) {
    emit_out_of_memory(&public_emitter(head)->core);
    return (Label){0};
  }
  if (literal->label == 0)
    literal->label = trine_new_label(head).id;
  return (Label){literal->label};
}

TrineLabel trine_literal32(TrineEmitter *head, uint32_t value) {
  return literal_label(head, (Literal){.low = value, .size = 4});
}

TrineLabel trine_literal64(TrineEmitter *head, uint64_t value) {
  return literal_label(head, (Literal){.low = value, .size = 8});
}

TrineLabel trine_literal128(TrineEmitter *head, uint64_t low, uint64_t high) {
  return literal_label(head, (Literal){.low = low, .high = high, .size = 16});
}

static void bind_literal(void *head, const Literal *literal) {
  trine_bind(head, (Label){literal->label});
}

void trine_emit_literals(TrineEmitter *head) {
  PublicEmitter *emitter = public_emitter(head);
  if (emitter->pool.literals.count > 0)
    pool_flush(&emitter->pool, &emitter->core, bind_literal, head);
}
