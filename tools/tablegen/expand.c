// Turns a written row into one row for each combination of its shape sets' variants.

#include <ctype.h>
#include <stdlib.h>

#include "model.h"

uint32_t extension_mask(Model *model, const char *names) {
  Words words = split(model, names, ", ");
  uint32_t mask = 0;
  for (size_t i = 0; i < words.count; i++) {
    size_t known = model->extensions.count;
    size_t index = intern(model, &model->extensions, words.items[i]);
    if (index == known)
      fail(model, "there is no extension %s", words.items[i]);
    mask |= 1U << index;
  }
  return mask;
}

static const Words *find_variant(const Model *model, const ShapeSet *set, const char *name) {
  for (size_t i = 0; i < set->variants.count; i++)
    if (same(set->variants.items[i]->items[0], name))
      return set->variants.items[i];
  fail(model, "%s has no variant %s", set->name, name);
}

// `selection` is "set" or "set:variant,variant".
const ShapeSet *select_shapes(Model *model, const char *selection) {
  Words words = split(model, selection, ":,");
  const ShapeSet *set = NULL;
  for (size_t i = 0; i < model->sets.count && words.count > 0; i++)
    if (same(model->sets.items[i].name, words.items[0]))
      set = &model->sets.items[i];
  if (!set)
    fail(model, "%s is neither an attribute nor a shape set", selection);
  if (words.count == 1)
    return set;
  ShapeSet *subset = allocate(model, sizeof *subset);
  *subset = (ShapeSet){.name = set->name, .variables = set->variables};
  for (size_t i = 1; i < words.count; i++)
    *APPEND(model, subset->variants) = find_variant(model, set, words.items[i]);
  return subset;
}

static bool names_shapes(const char *attribute) {
  return !strpbrk(attribute, "={") && !same(attribute, "overlaps") &&
         !same(attribute, "no_emitter");
}

static void apply_pattern(Model *model, Row *row, const char *pattern, const Bindings *bindings) {
  size_t length = strlen(pattern);
  if (length != 16 && length != 32)
    fail(model, "the pattern %s has %zu bits, not 16 or 32", pattern, length);
  row->size = (unsigned)length / 8;
  const char *unused[26] = {0};  // The rest of each capital's value.
  for (size_t i = 0; i < length; i++) {
    char bit = pattern[i];
    if (bit >= 'A' && bit <= 'Z') {
      const char **value = &unused[bit - 'A'];
      if (!*value)
        *value = binding_of(model, bindings, (char[]){bit, '\0'});
      if (!**value)
        fail(model, "the pattern has more %cs than the variable has bits", bit);
      bit = *(*value)++;
    }
    if (!strchr("01.", bit) && !islower((unsigned char)bit))
      fail(model, "a pattern can't have %c", bit);
    row->mask = row->mask << 1 | (bit == '0' || bit == '1');
    row->bits = row->bits << 1 | (bit == '1');
  }
  for (size_t i = 0; i < COUNT_OF(unused); i++)
    if (unused[i] && *unused[i])
      fail(model, "the pattern has fewer %cs than the variable has bits", (int)('A' + i));
}

static OperandUse use_operand(Model *model, const char *text, const Bindings *bindings) {
  Words parts = split(model, substitute(model, text, bindings), ".");
  OperandUse use = {.shape = parts.count > 1 ? parts.items[1] : ""};
  if (isupper((unsigned char)use.shape[0]))
    use.shape = binding_of(model, bindings, use.shape);
  for (size_t i = 0; i < model->operands.count && parts.count > 0; i++)
    if (same(model->operands.items[i].name, parts.items[0]))
      use.operand = &model->operands.items[i];
  if (!use.operand)
    fail(model, "there is no operand %s", text);
  return use;
}

static void apply_attribute(Model *model, Row *row, const char *attribute) {
  const struct {
    const char *key;
    const char **field;
  } texts[] = {{"op", &row->op},
               {"family", &row->family},
               {"shape", &row->shape},
               {"alias", &row->base},
               {"as", &row->tag}};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    if (value_of(attribute, texts[i].key)) {
      *texts[i].field = value_of(attribute, texts[i].key);
      return;
    }
  }
  if (value_of(attribute, "needs"))
    row->extensions |= extension_mask(model, value_of(attribute, "needs"));
  else if (value_of(attribute, "print"))
    row->print_priority = (unsigned)strtoul(value_of(attribute, "print"), NULL, 10);
  else if (same(attribute, "overlaps"))
    row->overlaps = true;
  else if (same(attribute, "no_emitter"))
    row->has_emitter = false;
  else if (*attribute)
    fail(model, "there is no attribute %s", attribute);
}

static void add_row(Model *model, const RowText *text, const Bindings *bindings) {
  Row row = {.place = model->place,
             .order = model->rows.count,
             .mnemonic = substitute(model, text->mnemonic, bindings),
             .op = substitute(model, text->mnemonic, NULL),
             .family = model->family,
             .shape = "",
             .tag = "",
             .extensions = model->needs,
             .has_emitter = true};
  if (strlen(row.mnemonic) >= TABLE_NAME_SIZE)
    fail(model, "%s is longer than %d characters", row.mnemonic, TABLE_NAME_SIZE - 1);
  apply_pattern(model, &row, text->pattern, bindings);
  for (size_t i = 0; i < text->operands.count; i++)
    *APPEND(model, row.operands) = use_operand(model, text->operands.items[i], bindings);
  for (size_t i = 0; i < text->attributes.count; i++)
    if (!names_shapes(text->attributes.items[i]))
      apply_attribute(model, &row, substitute(model, text->attributes.items[i], bindings));
  for (size_t i = 0; i < bindings->count; i++)
    if (same(bindings->items[i].name, "needs"))
      row.extensions |= extension_mask(model, bindings->items[i].value);
  if (!row.family)
    fail(model, "%s has no family", row.mnemonic);
  *APPEND(model, model->rows) = row;
}

// Binds the variables of each set that is named from attribute `next` on.
static void expand_from(Model *model, const RowText *text, size_t next, Bindings *bindings) {
  while (next < text->attributes.count && !names_shapes(text->attributes.items[next]))
    next++;
  if (next == text->attributes.count) {
    add_row(model, text, bindings);
    return;
  }
  const ShapeSet *set = select_shapes(model, text->attributes.items[next]);
  size_t outer_count = bindings->count;
  for (size_t i = 0; i < set->variants.count; i++) {
    for (size_t j = 0; j < set->variables.count; j++) {
      const char *value = set->variants.items[i]->items[j];
      *APPEND(model, *bindings) = (Binding){set->variables.items[j], same(value, "-") ? "" : value};
    }
    expand_from(model, text, next + 1, bindings);
    bindings->count = outer_count;
  }
}

void expand_rows(Model *model, const RowText *text) {
  Bindings bindings = {0};
  expand_from(model, text, 0, &bindings);
}
