#include "emit/emitter.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/block.h"

enum { FIRST_BUFFER_SIZE = 256 };

void emit_init(Emitter *emitter, const EmitTarget *target, unsigned word_bytes) {
  *emitter = (Emitter){
      .head = {.word_bytes = (uint8_t)word_bytes, .scratch = TRINE_NO_SCRATCH},
      .target = target,
      .alignment = 1,
  };
}

bool emit_reserve(Emitter *emitter, size_t size, size_t branches) {
  TrineEmitter *head = &emitter->head;
  emitter->is_alone = true;
  return vec_grow(&head->items, &head->item_capacity, 0, branches, sizeof(Item)) &&
         vec_grow(&head->labels, &head->label_capacity, 0, branches, sizeof(Place)) &&
         trine_emit_grow(head, size);
}

void emit_reset(Emitter *emitter) {
  TrineEmitter *head = &emitter->head;
  head->cursor = emitter->buffer;
  head->origin = (uintptr_t)emitter->buffer;
  head->label_count = head->item_count = emitter->fillers.count = emitter->pin_links.count = 0;
  emitter->alignment = 1;
  emitter->has_grown = emitter->failed = emitter->out_of_memory = false;
}

void emit_free(Emitter *emitter) {
  if (emitter->quota)
    emitter->quota->used -= emitter->quota_used;
  free(emitter->buffer);
  free(emitter->head.labels);
  free(emitter->head.items);
  free(emitter->growth);
  VEC_FREE(&emitter->fillers);
  VEC_FREE(&emitter->pin_links);
}

void trine_emit_fail(TrineEmitter *emitter, const char *format, ...) {
  Emitter *core = (Emitter *)emitter;
  if (core->failed)
    return;
  core->failed = true;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(core->error, sizeof core->error, format, arguments);
  va_end(arguments);
}

bool emit_out_of_memory(Emitter *emitter) {
  emitter->out_of_memory |= !emitter->failed;
  trine_emit_fail(&emitter->head, "out of memory");
  return false;
}

bool emit_too_large(Emitter *emitter) {
  trine_emit_fail(&emitter->head, "a section can't be 2 GiB or larger");
  return false;
}

static size_t room_left(const Emitter *emitter) {
  return EMIT_MAX_SIZE - (size_t)emit_place(emitter).offset;
}

static bool take_quota(Emitter *emitter, uint64_t size) {
  EmitQuota *quota = emitter->quota;
  uint64_t used = quota->used - emitter->quota_used + size;
  if (used > quota->most) {
    trine_emit_fail(&emitter->head,
                    "the sections together hold more than the memory limit of %" PRIu64 " bytes",
                    quota->most);
    return false;
  }
  quota->used = used;
  emitter->quota_used = size;
  return true;
}

// How many more to make room for. Bytes take the longest strides: an allocator tends to keep a
// freed emitter's memory for the next one when a single block was most of it.
static size_t spare_for(const Emitter *emitter, size_t count, size_t item_size) {
  enum { BYTES_STRIDE = 31, ARRAY_STRIDE = 7, STRIDES_END = 1 << 20 };
  if (!emitter->is_alone || count * item_size >= STRIDES_END)
    return max_u64(count, 1);
  return max_u64(count * (item_size == 1 ? BYTES_STRIDE : ARRAY_STRIDE), 1);
}

static bool grow_buffer(Emitter *emitter, size_t size) {
  TrineEmitter *head = &emitter->head;
  size_t offset = (size_t)emit_place(emitter).offset;
  if (size >= room_left(emitter))
    return emit_too_large(emitter);
  size_t used = (uintptr_t)head->cursor - (uintptr_t)emitter->buffer;
  if (emitter->quota && !take_quota(emitter, used + size))
    return false;
  size_t spare =
      min_u64(max_u64(spare_for(emitter, used, 1), FIRST_BUFFER_SIZE), room_left(emitter) - size);
  size_t capacity = used + size + spare;
  uint8_t *buffer = block_resize(emitter->buffer, &capacity);
  if (!buffer)
    return emit_out_of_memory(emitter);
  emitter->buffer = buffer;
  head->cursor = buffer + used;
  head->limit = head->cursor + size + spare;
  head->origin = (uintptr_t)head->cursor - offset;
  return true;
}

bool trine_emit_grow(TrineEmitter *head, size_t size) {
  Emitter *emitter = (Emitter *)head;
  if (emitter->failed)
    return false;
  if (size >= (uintptr_t)head->limit - (uintptr_t)head->cursor && !grow_buffer(emitter, size))
    return false;
  if (head->item_count == head->item_capacity &&
      !vec_grow(&head->items, &head->item_capacity, head->item_count,
                spare_for(emitter, head->item_count, sizeof(Item)), sizeof(Item)))
    return emit_out_of_memory(emitter);
  if (head->label_count == head->label_capacity &&
      !vec_grow(&head->labels, &head->label_capacity, head->label_count,
                spare_for(emitter, head->label_count, sizeof(Place)), sizeof(Place)))
    return emit_out_of_memory(emitter);
  return (head->label_count | head->item_count) < INT32_MAX || emit_too_large(emitter);
}

void emit_bytes(Emitter *emitter, const void *bytes, size_t size) {
  uint8_t *at = size ? emit_room(emitter, size) : NULL;
  if (at) {
    memcpy(at, bytes, size);
    emitter->head.cursor = at + size;
  }
}

void fill_pattern(uint8_t *at, size_t size, unsigned unit, uint64_t value) {
  if (unit == 1 || value == 0) {
    memset(at, (uint8_t)value, size);
    return;
  }
  size_t odd = size % unit;
  memset(at, 0, odd);
  for (size_t done = odd; done < size; done += unit)
    store_le(at + done, unit, value);
}

// Moves the offset on and leaves the cursor where it is.
static void skip_zeros(Emitter *emitter, uint64_t size) {
  TrineEmitter *head = &emitter->head;
  head->origin -= size;
  if ((uintptr_t)head->limit - (uintptr_t)head->cursor > room_left(emitter))
    head->limit = head->cursor;
}

void emit_fill(Emitter *emitter, uint64_t count, unsigned size, uint64_t value) {
  if (count == 0 || size == 0)
    return;
  if (count > room_left(emitter) / size) {
    emit_too_large(emitter);
  } else if (emitter->is_bss && value == 0) {
    skip_zeros(emitter, count * size);
  } else if (emit_room(emitter, count * size)) {
    fill_pattern(emitter->head.cursor, count * size, size, value);
    emitter->head.cursor += count * size;
  }
}

unsigned leb_size(uint64_t value, bool is_signed) {
  unsigned bits =
      is_signed ? bit_length((int64_t)value < 0 ? ~value : value) + 1 : bit_length(value | 1);
  return (bits + 6) / 7;
}

void leb_write(uint8_t *at, unsigned size, uint64_t value, bool is_signed) {
  for (; size > 1; size--) {
    *at++ = (uint8_t)(value | 0x80);
    value = is_signed ? (uint64_t)((int64_t)value >> 7) : value >> 7;
  }
  *at = value & 0x7f;
}

static void emit_leb(Emitter *emitter, uint64_t value, bool is_signed) {
  uint8_t *at = emit_room(emitter, LEB_MAX_SIZE);
  if (at) {
    unsigned size = leb_size(value, is_signed);
    leb_write(at, size, value, is_signed);
    emitter->head.cursor = at + size;
  }
}

void emit_uleb(Emitter *emitter, uint64_t value) {
  emit_leb(emitter, value, false);
}

void emit_sleb(Emitter *emitter, int64_t value) {
  emit_leb(emitter, (uint64_t)value, true);
}

void emit_filler(Emitter *emitter, Filler filler) {
  TrineEmitter *head = &emitter->head;
  if (!trine_emit_grow(head, 0))
    return;
  filler.item = (uint32_t)head->item_count;
  if (VEC_PUSH(&emitter->fillers, filler))
    trine_emit_branch(head, ITEM_FILLER, 0, (uint32_t)emitter->fillers.count - 1, (Label){0}, 0);
  else
    emit_out_of_memory(emitter);
}

void emit_write_padding(const Emitter *emitter, uint8_t *at, const Filler *filler) {
  if (filler->fill_size == 0)
    emitter->target->write_nops(at, filler->size);
  else
    fill_pattern(at, filler->size, filler->fill_size, filler->fill);
}

void emit_align(Emitter *emitter, uint64_t alignment, uint64_t most, unsigned fill_size,
                uint64_t fill) {
  if (alignment > EMIT_MAX_SIZE) {
    emit_too_large(emitter);
    return;
  }
  if (alignment <= 1)
    return;
  emitter->alignment = max_u64(emitter->alignment, alignment);
  Filler filler = {.kind = FILLER_ALIGN,
                   .fill_size = (uint8_t)fill_size,
                   .most = (uint32_t)(most ? min_u64(most, alignment - 1) : alignment - 1),
                   .fill = fill,
                   .value = (int64_t)alignment};
  if (emitter->is_floating || emitter->head.item_count > 0) {
    emit_filler(emitter, filler);
    return;
  }
  filler.size = alignment_padding(&filler, (uint64_t)emit_place(emitter).offset);
  if (emitter->is_bss) {
    emit_fill(emitter, filler.size, 1, 0);
  } else if (filler.size > 0 && emit_room(emitter, filler.size)) {
    emit_write_padding(emitter, emitter->head.cursor, &filler);
    emitter->head.cursor += filler.size;
  }
}

// Pinned items form runs. Each one's link leads past some of its run, and links are shortened as
// they are followed, so that asking about long stretches again and again stays cheap.
static uint32_t first_unpinned(Emitter *emitter, uint32_t from) {
  uint32_t *links = emitter->pin_links.items;
  uint32_t end = from;
  while (end < emitter->pin_links.count && links[end] != 0)
    end = links[end];
  while (from != end) {
    uint32_t next = links[from];
    links[from] = end;
    from = next;
  }
  return end;
}

static bool has_filler_between(const Emitter *emitter, uint32_t first, uint32_t end) {
  size_t low = 0;
  for (size_t high = emitter->fillers.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (emitter->fillers.items[middle].item < first)
      low = middle + 1;
    else
      high = middle;
  }
  return low < emitter->fillers.count && emitter->fillers.items[low].item < end;
}

static bool pin_items(Emitter *emitter, uint32_t first, uint32_t end) {
  if (!emitter->target->pins_branches || has_filler_between(emitter, first, end))
    return false;
  while (emitter->pin_links.count < end) {
    if (!VEC_PUSH(&emitter->pin_links, 0))
      return emit_out_of_memory(emitter);
  }
  for (uint32_t i = first; i < end; i = first_unpinned(emitter, i)) {
    emitter->head.items[i].flags |= TRINE_ITEM_BARE;
    emitter->pin_links.items[i] = i + 1;
  }
  return true;
}

bool emit_fixed_distance(Emitter *emitter, Place from, Place to, bool pin, int64_t *distance) {
  uint32_t end = (uint32_t)max_u64(from.items_before, to.items_before);
  uint32_t first = first_unpinned(emitter, (uint32_t)min_u64(from.items_before, to.items_before));
  *distance = (int64_t)to.offset - from.offset;
  return first >= end || (pin && pin_items(emitter, first, end));
}

static void append_item(Emitter *emitter, const Emitter *tail, Item item, Place base,
                        uint32_t first_label) {
  TrineEmitter *head = &emitter->head;
  if (item.form == ITEM_FILLER)
    emit_filler(emitter, tail->fillers.items[item.bits]);
  else if (trine_emit_grow(head, 0))
    head->items[head->item_count++] = item;
  if (emitter->failed)
    return;
  Item *copy = &head->items[head->item_count - 1];
  copy->offset = item.offset + (uint32_t)base.offset;
  copy->label = item.label ? item.label + first_label : 0;
}

void emit_append(Emitter *emitter, Emitter *tail) {
  Place base = emit_place(emitter);
  uint32_t first_label = (uint32_t)emitter->head.label_count;
  size_t stored = (uintptr_t)tail->head.cursor - (uintptr_t)tail->buffer;
  emit_bytes(emitter, tail->buffer, stored);
  emit_fill(emitter, (size_t)emit_place(tail).offset - stored, 1, 0);
  for (size_t i = 0; i < tail->head.label_count && trine_new_label(&emitter->head).id; i++) {
    Place place = tail->head.labels[i];
    if (place.items_before != TRINE_UNBOUND)
      emitter->head.labels[first_label + i] = place_after(base, place);
  }
  for (size_t i = 0; i < tail->head.item_count; i++)
    append_item(emitter, tail, tail->head.items[i], base, first_label);
  emitter->alignment = max_u64(emitter->alignment, tail->alignment);
  emit_free(tail);
  emit_init(tail, emitter->target, emitter->head.word_bytes);
}
