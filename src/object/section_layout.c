// Laying an object out: joins subsections, sizes every item and turns places into offsets.
//
// Each section's emitter settles its own branches and alignment. A filler with an expression may
// depend on any section, so those are evaluated between layouts, until none of them changes.

#include <inttypes.h>

#include "emit/layout.h"
#include "object/debug.h"
#include "object/object.h"

enum { MAX_ROUNDS = 200 };

bool object_check_emitters(Object *object) {
  for (size_t i = 0; i < object->sections.count; i++) {
    const Section *section = object->sections.items[i];
    if (section->emitter.out_of_memory)
      return diag_out_of_memory(object->diags);
    if (section->emitter.failed)
      return diag_error(object->diags, NO_SPAN, "%.*s: %.*s: %s", STR_ARGS(object->name),
                        STR_ARGS(section->spec.name), section->emitter.error);
  }
  return !object->diags->out_of_memory;
}

// Subsections ------------------------------------------------------------------------------------

static int compare_subsections(const void *left, const void *right) {
  const Section *a = *(Section *const *)left;
  const Section *b = *(Section *const *)right;
  return (a->subsection > b->subsection) - (a->subsection < b->subsection);
}

static bool empty_into(Section *parent, Section *part) {
  if (!VEC_RESERVE(&parent->origins, part->origins.count) ||
      !VEC_RESERVE(&parent->fixups, part->fixups.count) ||
      !VEC_RESERVE(&parent->lines, part->lines.count))
    return false;
  Place base = part->start = emit_place(&parent->emitter);
  emit_append(&parent->emitter, &part->emitter);
  for (size_t i = 0; i < part->origins.count; i++)
    parent->origins.items[parent->origins.count++] = part->origins.items[i];
  for (size_t i = 0; i < part->fixups.count; i++) {
    part->fixups.items[i].place = place_after(base, part->fixups.items[i].place);
    parent->fixups.items[parent->fixups.count++] = part->fixups.items[i];
  }
  for (size_t i = 0; i < part->lines.count; i++) {
    part->lines.items[i].place = place_after(base, part->lines.items[i].place);
    parent->lines.items[parent->lines.count++] = part->lines.items[i];
  }
  part->origins.count = part->fixups.count = part->lines.count = 0;
  return true;
}

static void move_symbols_to_parents(Object *object) {
  for (size_t i = 1; i < object->symbols.count; i++) {
    Symbol *symbol = &object->symbols.items[i];
    if (symbol_is_in_section(symbol)) {
      const Section *section = object->sections.items[symbol->section];
      symbol->place = place_after(section->start, symbol->place);
      symbol->section = section->parent;
    }
  }
}

static bool join_subsections(Object *object) {
  VEC(Section *) parts = {0};
  bool has_memory = true;
  for (size_t i = 1; i < object->sections.count && has_memory; i++) {
    Section *section = object->sections.items[i];
    has_memory = section->parent == section->id || VEC_PUSH(&parts, section);
  }
  if (parts.count > 0) {
    qsort((void *)parts.items, parts.count, VEC_ITEM_SIZE(&parts), compare_subsections);
    for (size_t i = 0; i < parts.count && has_memory; i++)
      has_memory = empty_into(object->sections.items[parts.items[i]->parent], parts.items[i]);
    move_symbols_to_parents(object);
  }
  VEC_FREE(&parts);
  return has_memory || diag_out_of_memory(object->diags);
}

// Branches ---------------------------------------------------------------------------------------

static const ItemOrigin *origin_of(const Section *section, const Item *item) {
  return &section->origins.items[item->label - 1];
}

static void aim_branches(const Object *object, Section *section) {
  TrineEmitter *head = &section->emitter.head;
  for (size_t i = 0; i < head->item_count; i++) {
    Item *item = &head->items[i];
    if (item->form == ITEM_FILLER)
      continue;
    const ItemOrigin *origin = origin_of(section, item);
    const Symbol *symbol = object_symbol(object, origin->symbol);
    if (symbol->section == section->id && symbol->binding != STB_WEAK) {
      head->labels[item->label - 1] = place_after(symbol->place, (Place){origin->addend, 0});
      continue;
    }
    unsigned external = object->target->emit->forms[item->form].external;
    emit_make_external(&section->emitter, item, external ? external : item->form);
  }
}

// Another object may stand in for a global symbol, so even a near branch to one is the linker's.
static bool leave_branches_to_linker(const Object *object, Section *section) {
  Emitter *emitter = &section->emitter;
  const LayoutView view = layout_view(emitter);
  for (size_t i = 0; i < emitter->head.item_count; i++) {
    Item *item = &emitter->head.items[i];
    if (item->form == ITEM_FILLER)
      continue;
    const BranchForm *form = &emitter->target->forms[item->form];
    const ItemOrigin *origin = origin_of(section, item);
    if (form->needs_page)
      emitter->alignment = max_u64(emitter->alignment, 4096);
    if (!(item->flags & ITEM_EXTERNAL) &&
        (symbol_is_bound_here(object_symbol(object, origin->symbol)) || form->relocation == 0 ||
         !form_reaches(form, branch_distance(&view, i))))
      continue;
    item->flags |= ITEM_EXTERNAL;
    Place place = {(int32_t)emit_item_offset(emitter, i) + form->relocation_offset, 0};
    Fixup fixup = fixup_new(place, form->relocation, origin->symbol, origin->addend, origin->where);
    if (!VEC_PUSH(&section->fixups, fixup))
      return false;
  }
  return true;
}

typedef struct {
  Object *object;
  const Section *section;
} Writing;

static void report_branch(void *user, size_t index, int64_t distance) {
  const Writing *writing = user;
  Diags *diags = writing->object->diags;
  const Item *item = &writing->section->emitter.head.items[index];
  const BranchForm *form = &writing->object->target->emit->forms[item->form];
  SourceSpan where = origin_of(writing->section, item)->where;
  if (form_reaches(form, distance)) {
    diag_error(diags, where, "the target isn't aligned to %u bytes, as an instruction must be",
               form->misalignment + 1U);
    diag_hint(diags, "put .balign 4 between data and the code that follows it");
    return;
  }
  diag_error(diags, where,
             "the target is out of reach: %" PRId64 " bytes is not in %" PRId32 "..%" PRId32,
             distance, form->least, form->most & ~form->misalignment);
  if (item->flags & TRINE_ITEM_BARE)
    diag_hint(diags, "the branch can't grow, because an expression needed the distance across it");
  else if (form->wider)
    diag_hint(diags, "a longer form overwrites a register; lend one with --scratch REG");
}

// Fillers ----------------------------------------------------------------------------------------

static SourceSpan filler_span(const Section *section, const Filler *filler) {
  return origin_of(section, &section->emitter.head.items[filler->item])->where;
}

static bool evaluate_filler(Object *object, const Section *section, Filler *filler,
                            Evaluator evaluator) {
  SymbolId base_id = NO_SYMBOL;
  if (!evaluator.evaluate(evaluator.user, filler->tag, &base_id, &filler->value))
    return false;
  const Symbol *base = object_symbol(object, base_id);
  if (base_id == NO_SYMBOL)
    return true;
  if (filler->kind != FILLER_ORG || base->section != section->id)
    return diag_error(object->diags, filler_span(section, filler),
                      filler->kind == FILLER_ORG ? ".org can't leave its section"
                                                 : "this must be a number, not an address");
  if (base->place.items_before > filler->item)
    return diag_error(object->diags, filler_span(section, filler),
                      ".org can't depend on a label that comes after it");
  filler->base = base->place;
  return true;
}

// Sets `unsettled` to a filler that changed, if any did.
static bool update_fillers(Object *object, Section *section, Evaluator evaluator,
                           SourceSpan *unsettled, bool *changed) {
  bool is_stale = false;
  bool is_sound = true;
  for (size_t i = 0; i < section->emitter.fillers.count; i++) {
    Filler *filler = &section->emitter.fillers.items[i];
    if (filler->kind == FILLER_ALIGN)
      continue;
    Filler old = *filler;
    is_sound &= evaluate_filler(object, section, filler, evaluator);
    if (filler->value != old.value || memcmp(&filler->base, &old.base, sizeof old.base) != 0) {
      *unsettled = filler_span(section, filler);
      is_stale = true;
    }
  }
  // Usually no value depends on the layout of debugging data, so it needs no second look.
  *changed |= is_stale && (section->is_measured || section->spec.flags & SHF_ALLOC);
  return is_sound && (!is_stale || emit_layout(&section->emitter));
}

static bool settle_fillers(Object *object, Evaluator evaluator) {
  SourceSpan unsettled = NO_SPAN;
  for (unsigned round = 0; round < MAX_ROUNDS; round++) {
    if (object->debug)
      line_table_update_views(object, &object->debug->lines);
    bool changed = false;
    bool is_sound = true;
    for (size_t i = 1; i < object->sections.count; i++)
      is_sound &=
          update_fillers(object, object->sections.items[i], evaluator, &unsettled, &changed);
    if (!is_sound || !changed)
      return object_check_emitters(object) && is_sound;
  }
  return diag_error(object->diags, unsettled,
                    "this size depends on itself, or on a chain of more than %d others",
                    MAX_ROUNDS);
}

static void check_fillers(Object *object, const Section *section) {
  const Emitter *emitter = &section->emitter;
  for (size_t i = 0; i < emitter->fillers.count; i++) {
    const Filler *filler = &emitter->fillers.items[i];
    int64_t offset = (int64_t)emit_item_offset(emitter, filler->item);
    if (filler->kind == FILLER_ORG && emit_org_target(emitter, filler) < offset)
      diag_error(object->diags, filler_span(section, filler),
                 ".org can't move backwards, from %" PRId64 " to %" PRId64, offset,
                 emit_org_target(emitter, filler));
    else if (filler->kind == FILLER_SPACE && filler->value < 0)
      diag_warning(object->diags, filler_span(section, filler),
                   "the count is %" PRId64 ", so no space is reserved", filler->value);
  }
}

// Finishing --------------------------------------------------------------------------------------

static void check_only_zeros(Object *object, const Section *section) {
  const Emitter *emitter = &section->emitter;
  bool has_content = section->fixups.count > 0 || emitter->head.item_count > emitter->fillers.count;
  for (const uint8_t *at = emitter->buffer; !has_content && at != emitter->head.cursor; at++)
    has_content = *at != 0;
  if (!has_content)
    return;
  SourceSpan where = section->fixups.count ? fixup_span(&section->fixups.items[0]) : NO_SPAN;
  diag_error(object->diags, where, "%.*s can hold only zeros", STR_ARGS(section->spec.name));
  diag_hint(object->diags, "put values in .data, and instructions in .text");
}

static bool write_section(Object *object, Section *section) {
  Emitter *emitter = &section->emitter;
  for (size_t i = 0; i < section->fixups.count; i++) {
    Place *place = &section->fixups.items[i].place;
    *place = (Place){(int32_t)emit_offset(emitter, *place), 0};
  }
  for (size_t i = 0; i < section->lines.count; i++) {
    Place *place = &section->lines.items[i].place;
    *place = (Place){(int32_t)emit_offset(emitter, *place), 0};
  }
  check_fillers(object, section);
  if (!leave_branches_to_linker(object, section))
    return false;
  section->size = emit_size(emitter);
  section->alignment = emitter->alignment;
  if (emitter->is_bss) {
    check_only_zeros(object, section);
  } else if (section->size > 0) {
    if (!emit_room(emitter, emitter->growth[emitter->head.item_count]))
      return false;
    section->bytes = emitter->buffer;
    emit_write(emitter, section->bytes, 0, report_branch, &(Writing){object, section});
  }
  emit_forget_items(emitter);
  return true;
}

static void settle_symbols(Object *object) {
  for (size_t i = 1; i < object->symbols.count; i++) {
    Symbol *symbol = &object->symbols.items[i];
    if (symbol_is_in_section(symbol))
      symbol->value =
          (uint64_t)emit_offset(&object->sections.items[symbol->section]->emitter, symbol->place);
  }
}

// As with GNU as, some machines' code sections end on a multiple of their alignment.
static void pad_code(Object *object, Section *section) {
  if (!object->target->pads_code_sections || !(section->spec.flags & SHF_EXECINSTR))
    return;
  Emitter *emitter = &section->emitter;
  if (section->id == SECTION_TEXT)
    emitter->alignment = max_u64(emitter->alignment, object->least_text_alignment);
  emit_align(emitter, emitter->alignment, 0, 0, 0);
}

bool object_layout(Object *object, Evaluator evaluator) {
  size_t errors = object->diags->error_count;
  for (SectionId id = 1; id < object->sections.count; id++) {
    object_switch(object, id);
    object_flush_pool(object);
    object->current->end = emit_place(object_emitter(object));
  }
  if (!object_check_emitters(object) || !join_subsections(object) || !object_check_emitters(object))
    return false;
  for (size_t i = 1; i < object->sections.count; i++) {
    Section *section = object->sections.items[i];
    pad_code(object, section);
    aim_branches(object, section);
    if ((object->target->shrinks_branches && !emit_shrink_like_gnu(&section->emitter)) ||
        !emit_layout(&section->emitter))
      return object_check_emitters(object);
  }
  object->is_being_laid_out = true;
  if (!settle_fillers(object, evaluator))
    return false;
  debug_settle(object);
  settle_symbols(object);
  object->is_laid_out = true;
  for (size_t i = 1; i < object->sections.count; i++) {
    if (!write_section(object, object->sections.items[i]))
      return object_check_emitters(object) && diag_out_of_memory(object->diags);
  }
  return object->diags->error_count == errors;
}
