// Rejects overlaps, ties each alias to its base, names the ops and sorts the rows by mnemonic.

#include <ctype.h>
#include <stdlib.h>

#include "model.h"

static bool share_a_word(const Model *model, const Row *a, const Row *b) {
  if ((a->bits ^ b->bits) & a->mask & b->mask)
    return false;
  for (size_t i = 0; i < model->exclusive.count; i++)
    if (__builtin_popcount((a->extensions | b->extensions) & model->exclusive.items[i]) > 1)
      return false;
  return true;
}

static void check_overlaps(const Model *model, const Row *row) {
  for (size_t i = row->order + 1; i < model->rows.count; i++) {
    const Row *later = &model->rows.items[i];
    if (!later->base && share_a_word(model, row, later))
      fail(model, "%s overlaps %s at %s:%u, as in 0x%08x", row->mnemonic, later->mnemonic,
           later->place.file, later->place.line, row->bits | later->bits);
  }
}

static void tie_to_base(const Model *model, Row *alias) {
  for (size_t i = 0; i < model->rows.count; i++) {
    const Row *base = &model->rows.items[i];
    if (!base->base && share_a_word(model, alias, base) && same(base->mnemonic, alias->base)) {
      alias->op = base->op;
      alias->family = base->family;
      return;
    }
  }
  fail(model, "%s shares no word with a base instruction %s", alias->mnemonic, alias->base);
}

// A variable that is dropped from a mnemonic leaves its dots behind.
static const char *op_name(Model *model, const char *op) {
  Words parts = split(model, op, ".");
  const char *name = "";
  for (size_t i = 0; i < parts.count; i++)
    name = formatted(model, "%s%s%s", name, i > 0 ? "_" : "", parts.items[i]);
  return identifier(model, name, toupper);
}

static int compare_mnemonics(const void *left, const void *right) {
  const Row *a = left;
  const Row *b = right;
  int difference = strcmp(a->mnemonic, b->mnemonic);
  return difference ? difference : (int)a->order - (int)b->order;
}

void check_rows(Model *model) {
  if (!model->prefix || model->rows.count == 0)
    fail(model, "a table needs a machine line and a row");
  for (size_t i = 0; i < model->rows.count; i++) {
    Row *row = &model->rows.items[i];
    model->place = row->place;
    if (row->base)
      tie_to_base(model, row);
    else if (!row->overlaps)
      check_overlaps(model, row);
    row->op = op_name(model, row->op);
    intern(model, &model->ops, row->op);
    intern(model, &model->families, row->family);
  }
  qsort(model->rows.items, model->rows.count, sizeof(Row), compare_mnemonics);
}
