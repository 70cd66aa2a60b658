// Finishing a public emitter, into a buffer or an ELF object. Its own bytes are never changed.

#include <inttypes.h>

#include "api/emitter.h"
#include "emit/layout.h"
#include "object/elf_file.h"

static bool is_current(const PublicEmitter *emitter) {
  Place end = emit_place(&emitter->core);
  return emitter->is_laid_out && !emitter->core.failed &&
         memcmp(&end, &emitter->laid_out_end, sizeof end) == 0;
}

static bool lay_out(PublicEmitter *emitter, uint64_t address) {
  emitter->laid_out_end = emit_place(&emitter->core);
  emitter->laid_out_address = address;
  return emitter->is_laid_out = emit_layout(&emitter->core);
}

static void report_branch(void *user, size_t index, int64_t distance) {
  Emitter *core = user;
  const Item *item = &core->head.items[index];
  const BranchForm *form = &core->target->forms[item->form];
  const char *reason = item->flags & TRINE_ITEM_BARE ? ", and it is bare"
                       : form->wider                 ? ", and it has no scratch register"
                                                     : "";
  if (form_reaches(form, distance))
    trine_emit_fail(&core->head, "label %u, used at offset %u, isn't aligned to %u bytes",
                    item->label, item->offset, form->misalignment + 1U);
  else
    trine_emit_fail(&core->head,
                    "the instruction at offset %u can't reach label %u: %" PRId64
                    " is not in %" PRId32 "..%" PRId32 "%s",
                    item->offset, item->label, distance, form->least,
                    form->most & ~form->misalignment, reason);
}

static Place *place_of(const PublicEmitter *emitter, Label label) {
  return &emitter->core.head.labels[label.id - 1];
}

static bool is_bound(const PublicEmitter *emitter, Label label) {
  return place_of(emitter, label)->items_before != TRINE_UNBOUND;
}

static void write_use(PublicEmitter *emitter, const LabelUse *use, uint64_t address,
                      uint8_t *code) {
  Emitter *core = &emitter->core;
  if (!is_bound(emitter, use->label)) {
    trine_emit_fail(&core->head, "label %u, used at offset %d, is never bound", use->label.id,
                    use->place.offset);
    return;
  }
  int64_t value = emit_offset(core, *place_of(emitter, use->label));
  uint8_t *at = code + emit_offset(core, use->place);
  if (use->base.id == 0) {
    store_le(at, core->head.word_bytes, address + (uint64_t)value);
    return;
  }
  value -= emit_offset(core, *place_of(emitter, use->base));
  if (!fits_signed(value, 32))
    trine_emit_fail(&core->head, "label %u is too far from its jump table", use->label.id);
  store_le(at, 4, (uint64_t)value);
}

// Into a buffer ----------------------------------------------------------------------------------

static void place_addresses(PublicEmitter *emitter, uint64_t address) {
  for (size_t i = 0; i < emitter->addresses.count && !emitter->core.failed; i++) {
    const LabelNote *note = &emitter->addresses.items[i];
    int64_t offset = sign_extend(note->address - address, emitter->target->word_bytes * 8U);
    if (!fits_signed(offset, 32))
      trine_emit_fail(&emitter->core.head,
                      "label %u, at 0x%" PRIx64 ", is over 2 GiB from the code", note->label.id,
                      note->address);
    *place_of(emitter, note->label) = (Place){(int32_t)offset, 0};
  }
}

size_t trine_finished_size(TrineEmitter *head, uint64_t address) {
  PublicEmitter *emitter = public_emitter(head);
  trine_emit_literals(head);
  uint64_t alignment = max_u64(emitter->core.alignment, emitter->has_compressed ? 2 : 4);
  if (address & (alignment - 1))
    trine_emit_fail(head, "the address 0x%" PRIx64 " isn't aligned to %" PRIu64 " bytes", address,
                    alignment);
  if (!is_current(emitter) || emitter->laid_out_address != address) {
    place_addresses(emitter, address);
    lay_out(emitter, address);
  }
  return emitter->core.failed ? 0 : emit_size(&emitter->core);
}

size_t trine_finish(TrineEmitter *head, uint64_t address, void *buffer, size_t capacity) {
  PublicEmitter *emitter = public_emitter(head);
  size_t size = trine_finished_size(head, address);
  if (size > capacity)
    trine_emit_fail(head, "the code takes %zu bytes, but the buffer has %zu", size, capacity);
  if (emitter->core.failed || size == 0)
    return 0;
  emit_write(&emitter->core, buffer, address, report_branch, &emitter->core);
  for (size_t i = 0; i < emitter->uses.count; i++)
    write_use(emitter, &emitter->uses.items[i], address, buffer);
  return emitter->core.failed ? 0 : size;
}

size_t trine_final_offset(const TrineEmitter *head, size_t offset) {
  const PublicEmitter *emitter = (const PublicEmitter *)head;
  if (!is_current(emitter) || offset > trine_offset(head))
    return SIZE_MAX;
  size_t low = 0;
  for (size_t high = head->item_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (head->items[middle].offset + head->items[middle].reserved <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return offset + emitter->core.growth[low];
}

size_t trine_label_offset(const TrineEmitter *head, TrineLabel label) {
  const PublicEmitter *emitter = (const PublicEmitter *)head;
  if (!is_current(emitter) || label.id - 1 >= head->label_count || !is_bound(emitter, label))
    return SIZE_MAX;
  uint64_t offset = (uint64_t)emit_offset(&emitter->core, *place_of(emitter, label));
  return offset <= emit_size(&emitter->core) ? offset : SIZE_MAX;
}

// Into an object ---------------------------------------------------------------------------------

typedef struct {
  PublicEmitter *emitter;
  Object *object;
  SymbolId *externals;  // By label: the symbol that the linker supplies for it, if any.
} Exporter;

static SymbolId external_of(const Exporter *exporter, uint32_t label) {
  return label <= exporter->emitter->core.head.label_count ? exporter->externals[label] : NO_SYMBOL;
}

static void find_externals(Exporter *exporter) {
  PublicEmitter *emitter = exporter->emitter;
  // An address means nothing in an object, so such a label counts as unbound.
  for (size_t i = 0; i < emitter->addresses.count; i++)
    place_of(emitter, emitter->addresses.items[i].label)->items_before = TRINE_UNBOUND;
  for (size_t i = 0; i < emitter->names.count; i++) {
    const LabelNote *note = &emitter->names.items[i];
    SymbolId symbol = object_intern(exporter->object, note->name);
    object_symbol(exporter->object, symbol)->binding = STB_GLOBAL;
    if (!is_bound(emitter, note->label))
      exporter->externals[note->label.id] = symbol;
  }
}

// Nobody knows how far the target will be, so it takes the longest form that a linker can fill.
static void make_external(Emitter *core, Item *item) {
  unsigned form = item->form;
  do {
    emit_make_external(core, item, form);
    form = wider_form(core->target, item);
  } while (form && core->target->forms[form].relocation);
}

static void add_fixup(Exporter *exporter, uint64_t offset, uint32_t type, SymbolId symbol,
                      SymbolId subtract, int64_t addend) {
  Fixup fixup = fixup_new((Place){(int32_t)offset, 0}, type, symbol, addend, NO_SPAN);
  fixup.subtract = subtract;
  if (!VEC_PUSH(&exporter->object->current->fixups, fixup))
    diag_out_of_memory(exporter->object->diags);
}

static void relocate_item(Exporter *exporter, size_t index) {
  Emitter *core = &exporter->emitter->core;
  Object *object = exporter->object;
  Item *item = &core->head.items[index];
  const BranchForm *form = &core->target->forms[item->form];
  uint64_t offset = emit_item_offset(core, index) + form->relocation_offset;
  SymbolId symbol = external_of(exporter, item->label);
  add_fixup(exporter, offset, form->relocation, symbol, NO_SYMBOL, 0);
  if (form->next_relocation == 0)
    return;
  if (object->target->relocation(form->next_relocation)->source == OF_PARTNER) {
    symbol = object_new_symbol(object, STR(""));
    object_define(object, symbol, object->current->symbol, (int64_t)offset);
  }
  add_fixup(exporter, offset + 4, form->next_relocation, symbol, NO_SYMBOL, 0);
}

static void export_use(Exporter *exporter, const LabelUse *use) {
  PublicEmitter *emitter = exporter->emitter;
  Section *text = exporter->object->current;
  uint64_t offset = (uint64_t)emit_offset(&emitter->core, use->place);
  SymbolId external = external_of(exporter, use->label.id);
  uint32_t word = FIXUP_DATA(emitter->target->word_bytes);
  if (external && use->base.id)
    add_fixup(exporter, offset, FIXUP_DATA(4), external, text->symbol,
              -emit_offset(&emitter->core, *place_of(emitter, use->base)));
  else if (external)
    add_fixup(exporter, offset, word, external, NO_SYMBOL, 0);
  else if (use->base.id || !is_bound(emitter, use->label))
    write_use(emitter, use, 0, text->bytes);
  else
    add_fixup(exporter, offset, word, text->symbol, NO_SYMBOL,
              emit_offset(&emitter->core, *place_of(emitter, use->label)));
}

static void define_names(Exporter *exporter) {
  PublicEmitter *emitter = exporter->emitter;
  Object *object = exporter->object;
  for (size_t i = 0; i < emitter->names.count; i++) {
    const LabelNote *note = &emitter->names.items[i];
    if (!is_bound(emitter, note->label))
      continue;
    SymbolId symbol = object_intern(object, note->name);
    if (object_symbol(object, symbol)->section != SECTION_UNDEFINED)
      trine_emit_fail(&emitter->core.head, "two labels are named '%.*s'", STR_ARGS(note->name));
    object_define(object, symbol, object->current->symbol,
                  emit_offset(&emitter->core, *place_of(emitter, note->label)));
  }
}

static bool export_code(Exporter *exporter) {
  PublicEmitter *emitter = exporter->emitter;
  Emitter *core = &emitter->core;
  Section *text = exporter->object->current;
  for (size_t i = 0; i < core->head.item_count; i++) {
    if (external_of(exporter, core->head.items[i].label))
      make_external(core, &core->head.items[i]);
  }
  // No code lies at an odd address, so this layout is never taken for a buffer's.
  if (exporter->object->diags->out_of_memory || !lay_out(emitter, 1))
    return false;
  text->size = emit_size(core);
  text->alignment = max_u64(core->alignment, 4);
  text->bytes = arena_alloc(&exporter->object->arena, text->size);
  if (!text->bytes)
    return false;
  emit_write(core, text->bytes, 0, report_branch, core);
  for (size_t i = 0; i < core->head.item_count; i++) {
    if (core->head.items[i].flags & ITEM_EXTERNAL)
      relocate_item(exporter, i);
    else if (core->target->forms[core->head.items[i].form].needs_page)
      text->alignment = max_u64(text->alignment, 4096);
  }
  for (size_t i = 0; i < emitter->uses.count; i++)
    export_use(exporter, &emitter->uses.items[i]);
  define_names(exporter);
  return !core->failed;
}

static bool export_object(Exporter *exporter, Bytes *out) {
  Object *object = exporter->object;
  object->is_laid_out = true;
  if (exporter->emitter->arch != TRINE_ARCH_A64)
    object->elf_flags =
        EF_RISCV_FLOAT_ABI_DOUBLE | (exporter->emitter->has_compressed ? EF_RISCV_RVC : 0);
  SectionSpec stack_note = object_default_spec(STR(".note.GNU-stack"));
  object_section(object, &stack_note);
  find_externals(exporter);
  return export_code(exporter) && object_finish(object) && elf_write_object(object, out);
}

void *trine_finish_object(TrineEmitter *head, size_t *size) {
  PublicEmitter *emitter = public_emitter(head);
  trine_emit_literals(head);
  *size = 0;
  if (emitter->core.failed)
    return NULL;
  Diags diags = {0};
  Bytes out = {0};
  Exporter exporter = {emitter, object_new(emitter->target, &diags, STR("")),
                       calloc(head->label_count + 1, sizeof(SymbolId))};
  if (!exporter.object || !exporter.externals || !export_object(&exporter, &out)) {
    if (diags.kept.count > 0)
      trine_emit_fail(head, "%s", diags.kept.items[0].text);
    emit_out_of_memory(&emitter->core);
    VEC_FREE(&out);
  }
  for (size_t i = 0; i < head->item_count; i++)
    head->items[i].flags &= (uint8_t)~ITEM_EXTERNAL;
  free(exporter.externals);
  object_free(exporter.object);
  diags_free(&diags);
  *size = out.count;
  return out.items;
}
