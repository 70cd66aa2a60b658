// Reads a table's lines: declarations go into the model, and rows on to expand.c.

#include <ctype.h>
#include <errno.h>

#include "model.h"

enum { MAX_LINE = 1024 };

// What indented lines belong to. At most one is set.
typedef struct {
  Kind *kind;
  ShapeSet *set;
  const RowText *format;
} Block;

static void expect_words(const Model *model, const Words *words, size_t least) {
  if (words->count < least)
    fail(model, "%s needs %zu words after it", words->items[0], least - 1);
}

// The line without its first word.
static const char *rest_of(Model *model, const char *line) {
  line += strspn(line, " ");
  return formatted(model, "%.*s", STR_ARGS(str_trim(str_from(line + strcspn(line, " ")))));
}

static RowText read_row_text(Model *model, const Words *words) {
  RowText text = {.mnemonic = words->items[0], .pattern = ""};
  Words *part = NULL;
  for (size_t i = 1; i < words->count; i++) {
    const char *word = words->items[i];
    if (same(word, ":")) {
      part = &text.operands;
      text.has_operands = true;
    } else if (same(word, "|")) {
      part = &text.attributes;
    } else if (part) {
      *APPEND(model, *part) = word;
    } else {
      text.pattern = formatted(model, "%s%s", text.pattern, word);
    }
  }
  return text;
}

static void read_row_of_format(Model *model, const RowText *format, const Words *words) {
  RowText own = read_row_text(model, words);
  RowText text = *format;
  char *pattern = formatted(model, "%s", format->pattern);
  const char *bit = own.pattern;
  for (char *hole = strchr(pattern, '*'); hole && *bit; hole = strchr(hole + 1, '*'))
    *hole = *bit++;
  if (*bit || strchr(pattern, '*'))
    fail(model, "the bits %s don't fill the format %s", own.pattern, format->pattern);
  text.mnemonic = own.mnemonic;
  text.pattern = pattern;
  if (own.has_operands)
    text.operands = own.operands;
  for (size_t i = 0; i < own.attributes.count; i++)
    *APPEND(model, text.attributes) = own.attributes.items[i];
  expand_rows(model, &text);
}

static void read_kind_template(Model *model, Kind *kind, const char *key, const char *text) {
  if (same(key, "parameter"))
    kind->parameter = text;
  else if (same(key, "pack"))
    kind->pack = text;
  else if (same(key, "emit"))
    kind->emit = text;
  else
    fail(model, "a kind has parameter, pack and emit, but no %s", key);
}

static void read_variant(Model *model, ShapeSet *set, const Words *words) {
  if (words->count != set->variables.count)
    fail(model, "%s has %zu variables, not %zu", set->name, set->variables.count, words->count);
  Words *variant = allocate(model, sizeof *variant);
  *variant = *words;
  *APPEND(model, set->variants) = variant;
}

static void read_operand(Model *model, const Words *words) {
  expect_words(model, words, 3);
  Operand operand = {.name = words->items[1], .constants = {"0", "0"}, .tag = ""};
  operand.parameter_name = identifier(model, operand.name, tolower);
  for (size_t i = 0; i < model->kinds.count; i++)
    if (same(model->kinds.items[i].name, words->items[2]))
      operand.kind = &model->kinds.items[i];
  if (!operand.kind)
    fail(model, "there is no kind %s", words->items[2]);
  size_t constant_count = 0;
  for (size_t i = 3; i < words->count; i++) {
    const char *word = words->items[i];
    if (value_of(word, "tag"))
      operand.tag = value_of(word, "tag");
    else if (value_of(word, "name"))
      operand.parameter_name = value_of(word, "name");
    else
      operand.constants[next_index(model, &constant_count, 2, "an operand's constants")] = word;
  }
  *APPEND(model, model->operands) = operand;
}

static ShapeSet *read_shapes(Model *model, const Words *words) {
  expect_words(model, words, 3);
  ShapeSet *set = APPEND(model, model->sets);
  set->name = words->items[1];
  for (size_t i = 2; i < words->count; i++)
    *APPEND(model, set->variables) = words->items[i];
  return set;
}

static void read_subset(Model *model, const Words *words) {
  expect_words(model, words, 3);
  ShapeSet subset = *select_shapes(model, words->items[2]);
  subset.name = words->items[1];
  *APPEND(model, model->sets) = subset;
}

static void read_extensions(Model *model, const Words *words) {
  for (size_t i = 1; i < words->count; i++)
    if (intern(model, &model->extensions, words->items[i]) >= 32)
      fail(model, "there can be only 32 extensions");
}

static Block read_declaration(Model *model, const Words *words, const char *rest) {
  const char *keyword = words->items[0];
  Block block = {0};
  if (same(keyword, "machine")) {
    expect_words(model, words, 3);
    model->prefix = words->items[1];
    model->constant_prefix = words->items[2];
  } else if (same(keyword, "extensions")) {
    read_extensions(model, words);
  } else if (same(keyword, "exclusive")) {
    *APPEND(model, model->exclusive) = extension_mask(model, rest);
  } else if (same(keyword, "needs")) {
    model->needs = extension_mask(model, rest);
  } else if (same(keyword, "family")) {
    model->family = rest;
  } else if (same(keyword, "emit")) {
    model->emit = rest;
  } else if (same(keyword, "operand")) {
    read_operand(model, words);
  } else if (same(keyword, "subset")) {
    read_subset(model, words);
  } else if (same(keyword, "kind")) {
    block.kind = APPEND(model, model->kinds);
    block.kind->name = rest;
  } else if (same(keyword, "shapes")) {
    block.set = read_shapes(model, words);
  } else {
    RowText *text = allocate(model, sizeof *text);
    *text = read_row_text(model, words);
    if (same(keyword, "format"))
      block.format = text;
    else
      expand_rows(model, text);
  }
  return block;
}

static void read_line(Model *model, Block *block, char *line) {
  line[strcspn(line, "#\r\n")] = '\0';
  Words words = split(model, line, " ");
  if (words.count == 0)
    return;
  if (line[0] != ' ')
    *block = read_declaration(model, &words, rest_of(model, line));
  else if (block->kind)
    read_kind_template(model, block->kind, words.items[0], rest_of(model, line));
  else if (block->set)
    read_variant(model, block->set, &words);
  else if (block->format)
    read_row_of_format(model, block->format, &words);
  else
    fail(model, "an indented line needs a kind, shapes or format above it");
}

void read_table(Model *model, const char *path) {
  model->place = (Place){path, 0};
  FILE *file = fopen(path, "r");
  if (!file)
    fail(model, "%s", strerror(errno));
  Block block = {0};
  char line[MAX_LINE];
  while (fgets(line, sizeof line, file)) {
    model->place.line++;
    if (strlen(line) == sizeof line - 1)
      fail(model, "the line is too long");
    read_line(model, &block, line);
  }
  fclose(file);
}
