#include "inspect/frame_drawing.h"

#include <inttypes.h>
#include <stdio.h>

enum {
  WIDE_COLUMNS = 72,
  OFFSET_COLUMNS = 8,
  VALUE_COLUMNS = 18,
  MEANING_COLUMNS = 15,
  LINE_COLUMNS = 4,
  MOST_ROWS = 64,
};

typedef struct {
  Text *out;
  const Places *places;
  const Isa *isa;
  unsigned columns;
  Text cell;
} Drawing;

static Str take_cell(Drawing *d) {
  Str cell = text_view(&d->cell);
  d->out->failed |= d->cell.failed;
  d->cell.count = 0;
  return cell;
}

static Str value_cell(Drawing *d, const Slot *slot) {
  uint64_t size = slot->size / slot->count;
  if (slot->kind == SLOT_UNUSED)
    return STR("");
  if (slot->kind == SLOT_RETURN_ADDRESS && slot->value.u64[0] == CALLBACK_RETURN_ADDRESS &&
      d->isa->code_in_memory)
    text_add_string(&d->cell, "(the C library)");
  else if (slot->kind == SLOT_RETURN_ADDRESS)
    places_add_code_address(&d->cell, d->places, slot->value.u64[0]);
  else
    add_value(&d->cell, slot->value.u64[0], (unsigned)min_u64(size, 8));
  if (slot->count > 1 || slot->value.u64[1])
    text_add_string(&d->cell, ", ...");
  return take_cell(d);
}

static Str meaning_cell(Drawing *d, const Slot *slot) {
  static const char meanings[][16] = {[SLOT_UNUSED] = "unused",
                                      [SLOT_LOCAL] = "local",
                                      [SLOT_SAVED] = "saved",
                                      [SLOT_RETURN_ADDRESS] = "return address",
                                      [SLOT_ARGUMENT] = "argument",
                                      [SLOT_RESULT] = "local (result)",
                                      [SLOT_OUTGOING] = "stack argument",
                                      [SLOT_EARLIER] = ""};
  if (slot->count > 1)
    text_printf(&d->cell, "%" PRIu64 " locals", slot->count);
  else
    text_add_string(&d->cell, meanings[slot->kind]);
  if (slot->kind == SLOT_SAVED || slot->kind == SLOT_ARGUMENT)
    text_printf(&d->cell, " %s", isa_register_of(d->isa, slot->var)->name);
  return take_cell(d);
}

static void add_offset(Drawing *d, const Slot *slot) {
  text_printf(&d->cell, "sp+%" PRIu64, slot->offset);
  text_printf(d->out, "%*s ", OFFSET_COLUMNS, text_string(&d->cell));
  take_cell(d);
}

static void end_line(Text *out) {
  while (out->count > 0 && out->items[out->count - 1] == ' ')
    out->count--;
  text_add_char(out, '\n');
}

static bool has_writer(const Slot *slot) {
  return slot->kind != SLOT_UNUSED && slot->kind != SLOT_EARLIER;
}

static void add_line_number(Drawing *d, const Slot *slot) {
  SourceLine line = places_line(d->places, slot->writer);
  if (line.source)
    text_printf(d->out, "%*u ", LINE_COLUMNS, (unsigned)line.line);
  else
    text_printf(d->out, "%*s ", LINE_COLUMNS, "");
}

static void add_wide_row(Drawing *d, const Slot *slot) {
  add_offset(d, slot);
  text_add_string(d->out, "│ ");
  add_column(d->out, value_cell(d, slot), VALUE_COLUMNS);
  size_t start = d->out->count + STR(" │").size;
  text_printf(d->out, " │%5" PRIu64 " ", slot->size);
  add_column(d->out, meaning_cell(d, slot), MEANING_COLUMNS - 1);
  if (has_writer(slot)) {
    add_line_number(d, slot);
    size_t used = OFFSET_COLUMNS + VALUE_COLUMNS + 5 + d->out->count - start;
    places_add_statement(&d->cell, d->places, slot->writer);
    add_fitted(d->out, take_cell(d), d->columns - min_u64(used, d->columns));
  }
  end_line(d->out);
}

static void add_narrow_row(Drawing *d, const Slot *slot) {
  enum { FIXED_COLUMNS = OFFSET_COLUMNS + MEANING_COLUMNS + LINE_COLUMNS + 2 };
  add_offset(d, slot);
  add_column(d->out, value_cell(d, slot), min_u64(d->columns - FIXED_COLUMNS, VALUE_COLUMNS));
  text_add_char(d->out, ' ');
  add_column(d->out, meaning_cell(d, slot), MEANING_COLUMNS - 1);
  if (has_writer(slot))
    add_line_number(d, slot);
  end_line(d->out);
}

static void add_rule(Drawing *d, const char *left, const char *right) {
  text_printf(d->out, "%*s %s", OFFSET_COLUMNS, "", left);
  for (int i = 0; i < VALUE_COLUMNS + 2; i++)
    text_add_string(d->out, "─");
  text_add_string(d->out, right);
  end_line(d->out);
}

void frame_draw(Text *out, const FramePicture *picture, const Places *places, unsigned columns) {
  Drawing d = {out, places, places->process->machine->isa, columns, {0}};
  bool is_wide = columns >= WIDE_COLUMNS;
  size_t count = picture->slots.count;
  if (is_wide && count > 0)
    add_rule(&d, "┌", "┐ size holds         line");
  for (size_t i = 0; i < count; i++) {
    if (i == MOST_ROWS / 2 && count > MOST_ROWS + 1) {
      text_printf(out, "%*s   (%zu more slots)\n", OFFSET_COLUMNS, "", count - MOST_ROWS);
      i = count - MOST_ROWS / 2;
    }
    const Slot *slot = &picture->slots.items[i];
    (is_wide ? add_wide_row : add_narrow_row)(&d, slot);
    if (is_wide && i + 1 < count && slot->offset % d.isa->word_bytes == 0)
      add_rule(&d, "├", "┤");
  }
  if (is_wide && count > 0)
    add_rule(&d, "└", "┘");
  text_free(&d.cell);
}
