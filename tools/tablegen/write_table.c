// Writes a machine's table.h and table.c.

#include <ctype.h>

#include "model.h"

static bool starts_mnemonic(const Model *model, size_t row) {
  return row == 0 || !same(model->rows.items[row].mnemonic, model->rows.items[row - 1].mnemonic);
}

static size_t count_mnemonics(const Model *model) {
  size_t count = 0;
  for (size_t i = 0; i < model->rows.count; i++)
    count += starts_mnemonic(model, i);
  return count;
}

// At most a quarter of the slots are used, so that most searches take one probe.
static unsigned slot_bits(const Model *model) {
  return bit_length(count_mnemonics(model)) + 2;
}

static const char *constant(Model *model, const char *group, const char *name) {
  return formatted(model, "%s_%s_%s", model->constant_prefix, group,
                   identifier(model, name, toupper));
}

static const char *shape_constant(Model *model, const char *shape) {
  if (shape[strspn(shape, "0123456789")] == '\0')
    return *shape ? shape : "0";
  return constant(model, "SHAPE", shape);
}

static void write_enum(Model *model, FILE *out, const char *type, const Names *names) {
  const char *group = identifier(model, type, toupper);
  fputs("typedef enum {\n", out);
  for (size_t i = 0; i < names->count; i++)
    fprintf(out, "  %s,\n", constant(model, group, names->items[i]));
  fprintf(out, "} %c%s%s;\n", toupper((unsigned char)model->prefix[0]), model->prefix + 1, type);
  fprintf(out, "enum { %s = %zu };\n\n", constant(model, group, "COUNT"), names->count);
}

void write_header(Model *model, FILE *out) {
  fputs("#pragma once\n\n#include \"isa/table.h\"\n\n", out);
  Names kinds = {0};
  for (size_t i = 0; i < model->kinds.count; i++)
    intern(model, &kinds, model->kinds.items[i].name);
  write_enum(model, out, "Op", &model->ops);
  write_enum(model, out, "Family", &model->families);
  write_enum(model, out, "Kind", &kinds);
  for (size_t i = 0; i < model->extensions.count; i++)
    fprintf(out, "#define %s (1U << %zu)\n", constant(model, "EXT", model->extensions.items[i]), i);
  fprintf(out, "// In the order of their bits.\n#define %s", constant(model, "EXTENSION", "NAMES"));
  for (size_t i = 0; i < model->extensions.count; i++)
    fprintf(out, "%s \"%s\"", i > 0 ? "," : "", model->extensions.items[i]);

  const char *p = model->prefix;
  fprintf(out,
          "\n\n#pragma GCC visibility push(hidden)\n"
          "extern const TableRow %s_rows[];\n"
          "extern const TableOperand %s_row_operands[];\n"
          "extern const TableMnemonic %s_mnemonics[];\n"
          "extern const TableNode %s_nodes[];\n"
          "extern const uint16_t %s_slots[], %s_candidates[];\n"
          "#pragma GCC visibility pop\n\n",
          p, p, p, p, p, p);
  fprintf(out,
          "static inline Table %s_table(void) {\n"
          "  return (Table){%s_rows, %zu, %s_row_operands, %s_mnemonics, %zu,\n"
          "                 %s_slots, %u, %s_nodes, %s_candidates};\n}\n",
          p, p, model->rows.count, p, p, count_mnemonics(model), p, slot_bits(model), p, p);
}

static const char *operand_list(Model *model, const Row *row) {
  const char *text = "";
  for (size_t i = 0; i < row->operands.count; i++) {
    const Operand *operand = row->operands.items[i].operand;
    text = formatted(model, "%s {%s, %s, {%s, %s}},", text,
                     constant(model, "KIND", operand->kind->name),
                     shape_constant(model, row->operands.items[i].shape), operand->constants[0],
                     operand->constants[1]);
  }
  return text;
}

// Rows with the same operands share them. Returns where each row's operands start.
static const size_t *write_operands(Model *model, FILE *out) {
  size_t *starts = allocate(model, model->rows.count * sizeof *starts);
  const char **lists = allocate(model, model->rows.count * sizeof(const char *));
  size_t count = 0;
  fprintf(out, "const TableOperand %s_row_operands[] = {\n", model->prefix);
  for (size_t i = 0; i < model->rows.count; i++) {
    lists[i] = operand_list(model, &model->rows.items[i]);
    size_t first = 0;
    while (!same(lists[first], lists[i]))
      first++;
    starts[i] = first < i ? starts[first] : count;
    if (first == i) {
      fprintf(out, " %s\n", lists[i]);
      count += model->rows.items[i].operands.count;
    }
  }
  fputs("  {0},\n};\n\n", out);
  return starts;
}

static void write_rows(Model *model, FILE *out) {
  const size_t *starts = write_operands(model, out);
  size_t mnemonic_count = 0;
  fprintf(out, "const TableRow %s_rows[] = {\n", model->prefix);
  for (size_t i = 0; i < model->rows.count; i++) {
    const Row *row = &model->rows.items[i];
    mnemonic_count += starts_mnemonic(model, i);
    fprintf(out, "  {0x%08x, 0x%08x, 0x%x, %s, %zu, %zu, %zu, %s, %s, %u, %d},  // %s\n", row->bits,
            row->mask, row->extensions, constant(model, "OP", row->op), mnemonic_count - 1,
            starts[i], row->operands.count, constant(model, "FAMILY", row->family),
            shape_constant(model, row->shape), row->size, row->base != NULL, row->mnemonic);
  }
  fputs("};\n\n", out);
}

static void write_numbers(const Model *model, FILE *out, const char *name, const uint16_t *numbers,
                          size_t count) {
  fprintf(out, "const uint16_t %s_%s[] = {", model->prefix, name);
  for (size_t i = 0; i < count; i++)
    fprintf(out, "%s%u,", i % 16 ? " " : "\n  ", numbers[i]);
  fputs("\n};\n\n", out);
}

static void write_mnemonics(Model *model, FILE *out) {
  unsigned bits = slot_bits(model);
  size_t slot_count = (size_t)1 << bits;
  uint16_t *slots = allocate(model, slot_count * sizeof *slots);
  memset(slots, 0xff, slot_count * sizeof *slots);
  fprintf(out, "const TableMnemonic %s_mnemonics[] = {\n", model->prefix);
  uint16_t index = 0;
  for (size_t first = 0, end = 1; first < model->rows.count; first = end++) {
    while (end < model->rows.count && !starts_mnemonic(model, end))
      end++;
    char name[TABLE_NAME_SIZE] = {0};
    snprintf(name, sizeof name, "%s", model->rows.items[first].mnemonic);
    fprintf(out, "  {\"%s\", %zu, %zu},\n", name, first, end - first);
    size_t slot = table_first_slot((TableKey){load_le(name, 8), load_le(name + 8, 8)}, bits);
    while (slots[slot] != TABLE_END)
      slot = (slot + 1) & low_mask(bits);
    slots[slot] = index++;
  }
  fputs("};\n\n", out);
  write_numbers(model, out, "slots", slots, slot_count);
}

static void write_tree(const Model *model, FILE *out) {
  fprintf(out, "const TableNode %s_nodes[] = {", model->prefix);
  for (size_t i = 0; i < model->nodes.count; i++) {
    TableNode node = model->nodes.items[i];
    fprintf(out, "%s{%u, %u, %u},", i % 8 ? " " : "\n  ", node.first, node.shift, node.width);
  }
  fputs("\n};\n\n", out);
  write_numbers(model, out, "candidates", model->candidates.items, model->candidates.count);
}

void write_data(Model *model, FILE *out) {
  fprintf(out, "#include \"isa/%s/table.h\"\n\n#include \"isa/%s/shapes.h\"\n\n", model->folder,
          model->folder);
  write_rows(model, out);
  write_mnemonics(model, out);
  write_tree(model, out);
}
