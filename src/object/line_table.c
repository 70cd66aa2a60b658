// Collects the rows of a line table.
//
// A view tells apart the rows of one address. It is nearly always known at once, because bytes lie
// between two rows or nothing does. When only padding does, it stays open until layout.

#include "object/line_table.h"

#include "object/debug.h"

static bool store_file(Object *object, LineTable *table, uint32_t number, LineFile file) {
  while (table->files.count <= number) {
    if (!VEC_PUSH(&table->files, (LineFile){0}))
      return diag_out_of_memory(object->diags);
  }
  table->files.items[number] = file;
  return true;
}

static void stop_locating(Object *object, LineTable *table) {
  table->locate = NULL;
  table->files.count = 0;
  for (size_t i = 0; i < table->sequences.count; i++)
    table->sequences.items[i].rows.count = 0;
  object->wants_instructions = false;
}

bool line_table_set_file(Object *object, uint32_t number, LineFile file, SourceSpan where) {
  if (!debug_info(object))
    return false;
  LineTable *table = &object->debug->lines;
  if (table->locate)
    stop_locating(object, table);
  const LineFile *old = number < table->files.count ? &table->files.items[number] : NULL;
  if (old && old->name.data && !str_equal(old->name, file.name))
    return diag_error(object->diags, where, "file %u is already \"%.*s\"", number,
                      STR_ARGS(old->name));
  return store_file(object, table, number, file);
}

static void count_view(LineRow *row, const LineRow *previous) {
  if (!previous || row->flags & LINE_RESETS_VIEW || previous->place.offset != row->place.offset)
    return;
  row->view = previous->view + 1;
  if (previous->place.items_before != row->place.items_before ||
      previous->flags & LINE_VIEW_IS_OPEN)
    row->flags |= LINE_VIEW_IS_OPEN;
}

static const LineRow *add_row(Object *object, LineTable *table, LineRow row, SymbolId symbol) {
  SectionId section = object->current->id;
  while (table->sequences.count <= section) {
    if (!VEC_PUSH(&table->sequences, (LineSequence){0}))
      return NULL;
  }
  LineSequence *sequence = &table->sequences.items[section];
  row.place = emit_place(object_emitter(object));
  count_view(&row, sequence->rows.count ? &VEC_LAST(&sequence->rows) : NULL);
  if (!VEC_PUSH(&sequence->rows, row))
    return NULL;
  if (row.flags & LINE_VIEW_IS_OPEN) {
    if (!VEC_PUSH(&table->open_views,
                  (OpenView){section, (uint32_t)sequence->rows.count - 1, symbol}))
      return NULL;
  } else if (symbol != NO_SYMBOL) {
    object_define(object, symbol, NO_SYMBOL, row.view);
  }
  return &VEC_LAST(&sequence->rows);
}

const LineRow *line_table_add_viewed(Object *object, SymbolId symbol) {
  LineTable *table = &object->debug->lines;
  const LineRow *row = add_row(object, table, table->next, symbol);
  if (!row)
    diag_out_of_memory(object->diags);
  table->next.flags &= LINE_IS_NOT_STATEMENT;
  table->next.discriminator = 0;
  table->is_waiting = object->wants_instructions = false;
  return row;
}

void line_table_flush(Object *object) {
  if (object->debug->lines.is_waiting)
    line_table_add_viewed(object, NO_SYMBOL);
}

static bool add_located_row(Object *object, LineTable *table, SourcePosition position) {
  LineFile file = {0};
  LineRow row = {0};
  table->locate(table->user, position, &file.name, &row.line);
  row.file = names_find(&table->located_files, file.name) + 1;
  if (row.file == 0) {
    row.file = (uint32_t)table->located_files.texts.count + 1;
    if (!store_file(object, table, row.file, file) ||
        names_intern(&table->located_files, table->files.items[row.file].name) == NO_NAME)
      return false;
  }
  SectionId section = object->current->id;
  if (section < table->sequences.count && table->sequences.items[section].rows.count > 0) {
    const LineRow *last = &VEC_LAST(&table->sequences.items[section].rows);
    if (last->file == row.file && last->line == row.line)
      return true;
  }
  row.flags = LINE_RESETS_VIEW;
  return add_row(object, table, row, NO_SYMBOL) != NULL;
}

void line_table_note_instruction(Object *object, SourceSpan where) {
  LineTable *table = &object->debug->lines;
  if (!table->locate)
    line_table_flush(object);
  else if (!add_located_row(object, table, where.start))
    diag_out_of_memory(object->diags);
}

void line_table_update_views(Object *object, LineTable *table) {
  for (size_t i = 0; i < table->open_views.count; i++) {
    const OpenView *open = &table->open_views.items[i];
    LineRow *row = &table->sequences.items[open->section].rows.items[open->row];
    bool has_moved = debug_offset(object, open->section, row->place) !=
                     debug_offset(object, open->section, row[-1].place);
    row->view = has_moved ? 0 : row[-1].view + 1;
    if (open->symbol != NO_SYMBOL)
      object_define(object, open->symbol, NO_SYMBOL, row->view);
  }
}

void line_table_settle(const Object *object, LineTable *table) {
  for (SectionId id = 0; id < table->sequences.count; id++) {
    LineSequence *sequence = &table->sequences.items[id];
    if (sequence->rows.count > 0)
      sequence->end = debug_offset(object, id, object->sections.items[id]->end);
    for (size_t i = 0; i < sequence->rows.count; i++) {
      Place *place = &sequence->rows.items[i].place;
      place->offset = (int32_t)debug_offset(object, id, *place);
    }
  }
}

static bool map_path(Object *object, const LineTable *table, Str *path) {
  for (size_t i = table->prefix_map_count; i > 0 && path->size > 0; i--) {
    const char *map = table->prefix_maps[i - 1];
    const char *sign = strchr(map, '=');
    if (!sign || !str_starts_with(*path, str_between(map, sign)))
      continue;
    Str prefix = str_from(sign + 1);
    Str rest = str_between(path->data + (sign - map), path->data + path->size);
    char *mapped = arena_alloc(&object->arena, prefix.size + rest.size);
    if (!mapped)
      return diag_out_of_memory(object->diags);
    memcpy(mapped, prefix.data, prefix.size);
    memcpy(mapped + prefix.size, rest.data, rest.size);
    *path = (Str){mapped, prefix.size + rest.size};
    break;
  }
  return true;
}

bool line_table_map_paths(Object *object, LineTable *table) {
  for (size_t i = 0; i < table->files.count; i++) {
    LineFile *file = &table->files.items[i];
    if (!map_path(object, table, &file->directory) || !map_path(object, table, &file->name))
      return false;
  }
  return map_path(object, table, &table->directory);
}

void line_table_free(LineTable *table) {
  for (size_t i = 0; i < table->sequences.count; i++)
    VEC_FREE(&table->sequences.items[i].rows);
  VEC_FREE(&table->sequences);
  VEC_FREE(&table->files);
  VEC_FREE(&table->open_views);
  names_free(&table->located_files);
}
