// A branch starts in its smallest form and only grows, so the search ends. Nearly all code settles
// in a sweep or two over the items. Sweeping is quadratic when each promotion forces the next, so
// after a few sweeps the worklist in cascade.c takes over: first with the least padding, which
// promotes only what must be, and if alignment still keeps things moving, with the most.

#include "emit/layout.h"

enum { SWEEPS_PER_STAGE = 12 };

static uint64_t filler_size(const Emitter *emitter, const Filler *filler, uint64_t offset) {
  uint64_t value = (uint64_t)filler->value;
  switch ((FillerKind)filler->kind) {
    case FILLER_ALIGN:
      return alignment_padding(filler, offset);
    case FILLER_ORG:
      value = (uint64_t)emit_org_target(emitter, filler);
      return (int64_t)value > (int64_t)offset ? value - offset : 0;
    case FILLER_SPACE:
      return filler->value > 0 ? min_u64(value, EMIT_MAX_SIZE) * filler->fill_size : 0;
    case FILLER_ULEB:
    case FILLER_SLEB:
      break;
  }
  // Like a branch it only grows, or one that measures itself might never settle.
  return max_u64(filler->size, leb_size(value, filler->kind == FILLER_SLEB));
}

uint64_t emit_size_filler(const Emitter *emitter, const Item *item, uint64_t growth) {
  Filler *filler = &emitter->fillers.items[item->bits];
  filler->size = (uint32_t)min_u64(filler_size(emitter, filler, item->offset + growth), INT32_MAX);
  return filler->size;
}

bool emit_measure(Emitter *emitter) {
  const Item *items = emitter->head.items;
  uint32_t *growth = emitter->growth;
  size_t count = emitter->head.item_count;
  uint64_t allowed = EMIT_MAX_SIZE - (uint64_t)emit_place(emitter).offset;
  uint64_t total = 0;
  for (size_t i = 0; i < count && total <= allowed; i++) {
    growth[i] = (uint32_t)total;
    total += emit_item_growth(emitter, &items[i], total);
  }
  growth[count] = (uint32_t)total;
  return total <= allowed || emit_too_large(emitter);
}

static bool report_unbound(Emitter *emitter, const Item *item) {
  bool exists = item->label - 1 < emitter->head.label_count;
  trine_emit_fail(&emitter->head,
                  exists ? "label %u, used at offset %u, is never bound"
                         : "label %u, used at offset %u, is not one of this emitter's",
                  item->label, item->offset);
  return false;
}

// Returns whether a branch grew.
static bool sweep(Emitter *emitter) {
  const LayoutView view = layout_view(emitter);
  size_t label_count = emitter->head.label_count;
  bool grew = false;
  for (size_t i = 0; i < view.item_count; i++) {
    Item *item = &view.items[i];
    if (item->form == ITEM_FILLER || item->flags & ITEM_EXTERNAL)
      continue;
    if (UNLIKELY(item->label - 1 >= label_count ||
                 view.labels[item->label - 1].items_before == TRINE_UNBOUND))
      return report_unbound(emitter, item);
    int64_t distance = branch_distance(&view, i);
    while (UNLIKELY(!form_reaches(&view.forms[item->form], distance)) &&
           wider_form(emitter->target, item)) {
      item->form = view.forms[item->form].wider;
      grew = true;
    }
  }
  emitter->has_grown |= grew;
  return grew;
}

bool emit_prepare_layout(Emitter *emitter) {
  size_t needed = emitter->head.item_count + 1;
  if (needed > emitter->growth_capacity &&
      !vec_grow(&emitter->growth, &emitter->growth_capacity, 0, needed, sizeof(uint32_t)))
    return emit_out_of_memory(emitter);
  if (emitter->has_grown || emitter->fillers.count > 0)
    return !emitter->failed && emit_measure(emitter);
  memset(emitter->growth, 0, needed * sizeof(uint32_t));
  return !emitter->failed;
}

bool emit_layout(Emitter *emitter) {
  if (!emit_prepare_layout(emitter))
    return false;
  for (unsigned sweeps = 1; sweep(emitter); sweeps++) {
    if (sweeps % SWEEPS_PER_STAGE == 0 && !promote_cascades(emitter, sweeps > SWEEPS_PER_STAGE))
      return emit_out_of_memory(emitter);
    if (!emit_measure(emitter))
      return false;
  }
  return !emitter->failed;
}

static void write_filler(const Emitter *emitter, uint8_t *at, const Filler *filler) {
  if (filler->kind == FILLER_ULEB || filler->kind == FILLER_SLEB)
    leb_write(at, filler->size, (uint64_t)filler->value, filler->kind == FILLER_SLEB);
  else
    emit_write_padding(emitter, at, filler);
}

// Moves each run of bytes that grew apart from the rest. Going backwards lets it work in place.
static void spread_bytes(const Emitter *emitter, uint8_t *out) {
  const uint32_t *growth = emitter->growth;
  size_t end = (size_t)emit_place(emitter).offset;
  for (size_t i = emitter->head.item_count; growth[i] > 0; i--) {
    if (growth[i] == growth[i - 1])
      continue;
    size_t start = emitter->head.items[i - 1].offset + emitter->head.items[i - 1].reserved;
    memmove(out + start + growth[i], emitter->buffer + start, end - start);
    end = start;
  }
  if (out != emitter->buffer && end > 0)
    memcpy(out, emitter->buffer, end);
}

void emit_write(const Emitter *emitter, uint8_t *out, uint64_t address, BranchFailure *failure,
                void *user) {
  spread_bytes(emitter, out);
  const LayoutView view = layout_view(emitter);
  const EmitTarget *target = emitter->target;
  for (size_t i = 0; i < view.item_count; i++) {
    const Item *item = &view.items[i];
    uint64_t offset = (uint64_t)item->offset + view.growth[i];
    if (item->form == ITEM_FILLER) {
      write_filler(emitter, out + offset, &emitter->fillers.items[item->bits]);
      continue;
    }
    const BranchForm *form = &view.forms[item->form];
    int64_t distance =
        UNLIKELY(item->flags & ITEM_EXTERNAL) ? form->relocation_offset : branch_distance(&view, i);
    if (UNLIKELY(!form_reaches(form, distance) || distance & form->misalignment))
      failure(user, i, distance);
    target->write_branch(out + offset, item, address + offset, distance);
  }
}

void emit_forget_items(Emitter *emitter) {
  TrineEmitter *head = &emitter->head;
  uint32_t growth = emitter->growth[head->item_count];
  if (emitter->is_bss)
    head->origin -= growth;
  else if (growth > 0)
    head->cursor += growth;
  head->item_count = head->label_count = emitter->fillers.count = 0;
}
