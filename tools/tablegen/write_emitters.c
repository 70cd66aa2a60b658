// Writes a typed emitter for each row, from the templates of its operands' kinds.

#include <ctype.h>

#include "model.h"

static Bindings row_bindings(Model *model, const Row *row) {
  return (Bindings){{{"mnemonic", row->mnemonic},
                     {"size", formatted(model, "%u", row->size)},
                     {"bits", formatted(model, "0x%08xU", row->bits)},
                     {"extensions", formatted(model, "0x%xU", row->extensions)}},
                    4};
}

static const char *fill(Model *model, const char *text, const Row *row, const OperandUse *use) {
  Bindings bindings = row_bindings(model, row);
  const Binding more[] = {{"name", use->operand->parameter_name},
                          {"shape", use->shape},
                          {"SHAPE", identifier(model, use->shape, toupper)},
                          {"0", use->operand->constants[0]},
                          {"1", use->operand->constants[1]}};
  for (size_t i = 0; i < COUNT_OF(more); i++)
    *APPEND(model, bindings) = more[i];
  return substitute(model, text, &bindings);
}

static const char *emitter_name(Model *model, const Row *row) {
  const char *tags = "_";
  for (size_t i = 0; i < row->operands.count; i++) {
    const OperandUse *use = &row->operands.items[i];
    const char *tag = fill(model, use->operand->tag, row, use);
    if (*tag && !strstr(tags, formatted(model, "_%s_", tag)))
      tags = formatted(model, "%s%s_", tags, tag);
  }
  char *name = formatted(model, "trine_%s_%s%s%s", model->prefix, row->mnemonic, tags, row->tag);
  if (!*row->tag)
    name[strlen(name) - 1] = '\0';
  return identifier(model, name, tolower);
}

static void write_emitter(Model *model, FILE *out, const Row *row, const char *name) {
  Bindings bindings = row_bindings(model, row);
  const char *emit = substitute(model, model->emit, &bindings);
  const char *word = formatted(model, "0x%08xU", row->bits);
  fprintf(out, "static inline void %s(TrineEmitter *e", name);
  for (size_t i = 0; i < row->operands.count; i++) {
    const OperandUse *use = &row->operands.items[i];
    const Kind *kind = use->operand->kind;
    if (kind->parameter)
      fprintf(out, ", %s", fill(model, kind->parameter, row, use));
    if (kind->pack)
      word = formatted(model, "%s | %s", word, fill(model, kind->pack, row, use));
    if (kind->emit)
      emit = fill(model, kind->emit, row, use);
  }
  fprintf(out, ") {\n  uint64_t word = %s;\n  %s;\n}\n", word, emit);
}

void write_emitters(Model *model, FILE *out) {
  fprintf(out, "// Include <trine/%s.h> rather than this file.\n#pragma once\n\n", model->folder);
  const char **names = allocate(model, model->rows.count * sizeof(const char *));
  for (size_t i = 0; i < model->rows.count && model->emit; i++) {
    const Row *row = &model->rows.items[i];
    if (!row->has_emitter)
      continue;
    model->place = row->place;
    names[i] = emitter_name(model, row);
    for (size_t j = 0; j < i; j++)
      if (names[j] && same(names[j], names[i]))
        fail(model, "line %u has an emitter %s too: tell them apart with as=",
             model->rows.items[j].place.line, names[i]);
    write_emitter(model, out, row, names[i]);
  }
}

void write_bits(Model *model, FILE *out) {
  fputs("// The fixed bits of each row that has an emitter.\n#pragma once\n\n", out);
  size_t prefix_size = strlen("trine__") + strlen(model->prefix);
  for (size_t i = 0; i < model->rows.count && model->emit; i++) {
    const Row *row = &model->rows.items[i];
    if (row->has_emitter)
      fprintf(out, "#define TRINE_%s_BITS_%s 0x%08xU\n", model->constant_prefix,
              identifier(model, emitter_name(model, row) + prefix_size, toupper), row->bits);
  }
}
