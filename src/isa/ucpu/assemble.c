// UCPU's assembler: labels, sections and constants, and the two readings of the text.
#include <inttypes.h>

#include "isa/ucpu/assembler.h"

enum { MIN_MEMORY = 16 };

static void define(UcpuAssembler *as, UcpuTable table, Str name, int64_t value) {
  NameId id = VEC_RESERVE(&as->symbols, 1) ? names_intern(&as->names, name) : NO_NAME;
  if (id == NO_NAME) {
    diag_out_of_memory(as->diags);
    return;
  }
  if (id == as->symbols.count)
    as->symbols.items[as->symbols.count++] = (UcpuSymbol){0};
  UcpuDefinition *definition = &as->symbols.items[id].so_far[table];
  if (definition->where.start && table != TABLE_CONSTANT) {
    diag_warning(as->diags, span_of(as, name), "label '%.*s' is defined twice; the last one counts",
                 STR_ARGS(name));
    diag_related(as->diags, definition->where, "the earlier definition");
  }
  *definition = (UcpuDefinition){span_of(as, name), value};
}

static bool check_name(UcpuAssembler *as, Str name) {
  if (ucpu_is_name(name))
    return true;
  diag_error(as->diags, span_of(as, name), "Invalid label: %.*s", STR_ARGS(name));
  return diag_hint(as->diags, "a name has letters, digits, _ . and $, and no digit comes first");
}

// Returns the statement that follows them.
static Str take_labels(UcpuAssembler *as, Str text) {
  for (;;) {
    const char *colon = ucpu_find_outside(text, ":,");
    if (colon == end_of(text) || *colon != ':')
      return text;
    Str name = str_trim(str_between(text.data, colon));
    if (check_name(as, name))
      define(as, as->is_in_data ? TABLE_DATA : TABLE_TEXT, name,
             (int64_t)(as->is_in_data ? as->data.count : as->insn_count));
    text = text_after(text, colon + 1);
  }
}

// `text` is `NAME, expr`, `NAME = expr` or `NAME expr`.
static void define_constant(UcpuAssembler *as, Str statement, Str text) {
  Str name = str_between(text.data, ucpu_find_outside(text, " \t,="));
  Str expression = without_prefix(without_prefix(text_after(text, end_of(name)), ','), '=');
  if (name.size == 0 || expression.size == 0) {
    diag_error(as->diags, span_of(as, statement), ".equ format: .equ NAME <expr>");
    diag_hint(as->diags, "for example: .equ N, 8*4");
    return;
  }
  int64_t value = 0;
  if (!ucpu_evaluate(as, expression, IN_CONSTANT, &value)) {
    diag_error(as->diags, span_of(as, expression), "Bad .equ expression: '%.*s'",
               STR_ARGS(expression));
    ucpu_hint_reason(as);
  }
  if (check_name(as, name))
    define(as, TABLE_CONSTANT, name, value);
}

static bool take_section(UcpuAssembler *as, Str statement) {
  Str name = without_prefix(statement, '.');
  bool is_data = str_equal_ignoring_case(name, STR("data"));
  if (!is_data && !str_equal_ignoring_case(name, STR("text")) &&
      !str_equal_ignoring_case(name, STR("code")))
    return false;
  as->is_in_data = is_data;
  return true;
}

static void read_statement(UcpuAssembler *as, Str statement) {
  if (statement.size == 0 || take_section(as, statement))
    return;
  Str word = str_between(statement.data, skip_chars(statement.data, CHAR_NAME));
  if (word.size == 0)
    word = str_between(statement.data, ucpu_find_outside(statement, " \t"));
  if (str_equal_ignoring_case(word, STR(".equ")) || str_equal_ignoring_case(word, STR(".set"))) {
    define_constant(as, statement, text_after(statement, end_of(word)));
  } else if (as->is_in_data) {
    ucpu_parse_data(as, statement, word);
  } else {
    if (as->program)
      ucpu_parse_instruction(as, statement, word);
    as->insn_count++;
  }
}

static void read_text(UcpuAssembler *as, const UcpuLines *lines) {
  as->is_in_data = false;
  as->insn_count = 0;
  as->data.count = 0;
  for (size_t i = 0; i < lines->count && !(as->program && diags_are_full(as->diags)); i++) {
    as->source = lines->items[i].source;
    read_statement(as, take_labels(as, lines->items[i].text));
  }
  for (size_t i = 0; i < as->symbols.count; i++) {
    UcpuSymbol *symbol = &as->symbols.items[i];
    memcpy(symbol->last, symbol->so_far, sizeof symbol->last);
    memset(symbol->so_far, 0, sizeof symbol->so_far);
  }
}

// Each -D becomes a line of its own, ahead of the program.
static bool add_definitions(UcpuLines *lines, Sources *sources, const AsmOptions *options) {
  for (size_t i = 0; i < options->definition_count; i++) {
    const char *definition = options->definitions[i];
    Text line = {0};
    text_printf(&line, ".equ %s%s", definition, strchr(definition, '=') ? "" : "=1");
    const Source *source = line.failed ? NULL : sources_add(sources, "-D", text_view(&line));
    text_free(&line);
    if (!source || !VEC_PUSH(lines, (UcpuLine){source, str_trim(source->text)}))
      return false;
  }
  return true;
}

static bool export_label(UcpuAssembler *as, NameId id, UcpuTable table) {
  const UcpuDefinition *label = &as->symbols.items[id].last[table];
  if (!label->where.start)
    return true;
  Str name = as->names.texts.items[id];
  ImageSymbol symbol = {.name = {arena_copy(&as->image->arena, name), name.size},
                        .address = (uint64_t)label->value,
                        .is_code = table == TABLE_TEXT,
                        .is_global = table == TABLE_TEXT && name.data[0] != '.'};
  if (symbol.is_code && str_equal(name, STR("main")))
    as->image->entry = symbol.address;
  return symbol.name.data && VEC_PUSH(&as->image->symbols, symbol);
}

static bool finish_image(UcpuAssembler *as) {
  if (as->data.count > as->program->heap_base) {
    diag_error(as->diags, NO_SPAN, "the data, %zu bytes, reaches the heap base at %" PRIu64,
               as->data.count, as->program->heap_base);
    return diag_hint(as->diags, "the heap begins at half of --mem-size");
  }
  bool ok = ucpu_add_segment(as->image, 0, (Str){(const char *)as->data.items, as->data.count}) &&
            VEC_PUSH(&as->image->lines, (ImageLine){as->insn_count, NO_SPAN});
  for (NameId id = 0; id < as->symbols.count; id++)
    ok = ok && export_label(as, id, TABLE_TEXT) && export_label(as, id, TABLE_DATA);
  image_sort_symbols(as->image);
  diag_log(as->diags, DIAG_DEBUG,
           "assembled %u UCPU instructions, %zu bytes of data and %zu labels; entry at %" PRIu64,
           as->insn_count, as->data.count, as->image->symbols.count, as->image->entry);
  return ok || diag_out_of_memory(as->diags);
}

static void read_twice(UcpuAssembler *as, const UcpuLines *lines, uint64_t memory_size,
                       Diags *diags) {
  Diags silence = {.least_kept = DIAG_ERROR + 1};
  as->diags = &silence;
  read_text(as, lines);
  as->diags = diags;
  as->program = ucpu_new_program(as->image, as->insn_count, memory_size);
  if (as->program && !silence.out_of_memory)
    read_text(as, lines);
  else
    diag_out_of_memory(diags);
}

bool ucpu_assemble(Image *image, Sources *sources, const Source *const *files, size_t file_count,
                   const AsmOptions *options, uint64_t memory_size, Diags *diags) {
  memory_size = memory_size ? memory_size : UCPU_DEFAULT_MEMORY;
  if (memory_size < MIN_MEMORY || memory_size > UCPU_MAX_MEMORY)
    return diag_error(diags, NO_SPAN, "UCPU's memory size must be from %d bytes to %" PRIu64 " GiB",
                      MIN_MEMORY, UCPU_MAX_MEMORY >> 30);
  size_t earlier_errors = diags->error_count;
  UcpuLines lines = {0};
  UcpuAssembler as = {.image = image};
  if (!add_definitions(&lines, sources, options))
    diag_out_of_memory(diags);
  ucpu_read_lines(&lines, sources, files, file_count, &options->files, diags);
  read_twice(&as, &lines, memory_size, diags);
  if (as.reasons.out_of_memory)
    diag_out_of_memory(diags);
  bool ok = diags->error_count == earlier_errors && !diags->out_of_memory && finish_image(&as);
  VEC_FREE(&lines);
  VEC_FREE(&as.symbols);
  VEC_FREE(&as.data);
  VEC_FREE(&as.string);
  names_free(&as.names);
  diags_free(&as.reasons);
  return ok;
}
