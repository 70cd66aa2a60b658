// `.file` and `.loc`, and with -g, finding the line that each instruction is on.

#include "asm/pass.h"

// An instruction from a macro counts as being on the line that called it.
static void locate(void *user, SourcePosition position, Str *file, uint32_t *number) {
  Pass *pass = user;
  SourceLine line = sources_locate_use(pass->sources, position);
  if (!line.source && position != 0)
    pass_out_of_memory(pass);
  *file = str_from(line.source ? line.file : "");
  *number = line.line;
}

static LineTable *line_table_of(Pass *pass) {
  Object *object = pass->as.object;
  if (object->debug && object->debug->lines.version)
    return &object->debug->lines;
  if (!debug_info(object))
    return NULL;
  const AsmOptions *options = pass->as.options;
  LineTable *table = &object->debug->lines;
  table->version = options->dwarf_version ? (uint8_t)options->dwarf_version : 3;
  table->directory = str_from(options->working_dir ? options->working_dir : ".");
  table->prefix_maps = options->prefix_maps;
  table->prefix_map_count = options->prefix_map_count;
  return table;
}

bool debug_start(Pass *pass) {
  if (!pass->as.options->describes_source || asm_skips_debug_info(pass->as.options))
    return true;
  LineTable *table = line_table_of(pass);
  if (table) {
    table->locate = locate;
    table->user = pass;
    pass->as.object->wants_instructions = true;
  }
  return table != NULL;
}

static bool take_kept_string(Pass *pass, Str *text) {
  if (!asm_string(&pass->as, text))
    return false;
  text->data = arena_copy(&pass->as.object->arena, *text);
  return text->data || pass_out_of_memory(pass);
}

static bool take_file_symbol(Pass *pass) {
  Str name;
  if (!take_kept_string(pass, &name))
    return false;
  Symbol *symbol = pass_symbol(pass, object_new_symbol(pass->as.object, name));
  *symbol = (Symbol){.name = name, .section = SECTION_ABSOLUTE, .type = STT_FILE};
  return true;
}

static bool take_md5(Pass *pass, LineFile *file) {
  uint64_t low = 0;
  uint64_t high = 0;
  if (!char_is(*pass->as.lex.at, CHAR_DIGIT))
    return lex_expected(&pass->as.lex, "a checksum");
  if (!lex_integer(&pass->as.lex, &low, &high))
    return false;
  store_le(file->md5, 8, __builtin_bswap64(high));
  store_le(file->md5 + 8, 8, __builtin_bswap64(low));
  file->has_md5 = true;
  return true;
}

// .file "NAME", or .file NUMBER ["DIRECTORY"] "NAME" [md5 CHECKSUM]
bool directive_file(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  if (*lex->at == '"')
    return take_file_symbol(pass);
  int64_t number = 0;
  LineFile file = {0};
  if (!pass_number_in(pass, "file number", 0, LINE_MAX_FILE, &number) ||
      !take_kept_string(pass, &file.name))
    return false;
  if (*lex->at == '"') {
    file.directory = file.name;
    if (!take_kept_string(pass, &file.name))
      return false;
  }
  return (!lex_accept_word(lex, STR("md5")) || take_md5(pass, &file)) && line_table_of(pass) &&
         line_table_set_file(pass->as.object, (uint32_t)number, file, pass->as.where);
}

// Blanks separate these numbers, and nearly all are a few plain digits.
static inline bool take_count(Pass *pass, const char *what, int64_t most, int64_t *value) {
  Lexer *lex = &pass->as.lex;
  const char *at = lex->at;
  uint64_t number = 0;
  for (; char_is(*at, CHAR_DIGIT) && number <= UINT32_MAX; at++)
    number = number * 10 + (uint64_t)(*at - '0');
  bool is_octal = *lex->at == '0' && at > lex->at + 1;
  if (UNLIKELY(at == lex->at || is_octal || number > (uint64_t)most ||
               (*at != '\n' && (*at != ' ' || !char_is(at[1], CHAR_NAME)))))
    return pass_number_in(pass, what, 0, most, value);
  *value = (int64_t)number;
  lex_move(lex, at);
  return true;
}

typedef struct {
  bool is_given;
  bool must_be_zero;
  SymbolId symbol;
} View;

// A symbol to define, `0` to check that the address is new, or `-0` to act as if it were.
static bool take_view(Pass *pass, LineRow *row, View *view) {
  Lexer *lex = &pass->as.lex;
  view->is_given = true;
  if (lex_accept(lex, '-'))
    row->flags |= LINE_RESETS_VIEW;
  if (row->flags & LINE_RESETS_VIEW || *lex->at == '0')
    return view->must_be_zero = lex_expect(lex, '0');
  const char *start = lex->at;
  return asm_symbol(&pass->as, &view->symbol) &&
         symbols_check_new(pass, view->symbol, pass_span_since(pass, start));
}

static bool take_option(Pass *pass, LineRow *row, View *view) {
  Lexer *lex = &pass->as.lex;
  Str word = lex_name(lex);
  int64_t value = 0;
  if (str_equal(word, STR("view")))
    return take_view(pass, row, view);
  if (str_equal(word, STR("is_stmt"))) {
    if (!take_count(pass, "is_stmt", 1, &value))
      return false;
    row->flags = (row->flags & ~LINE_IS_NOT_STATEMENT) | (value ? 0 : LINE_IS_NOT_STATEMENT);
  } else if (str_equal(word, STR("discriminator"))) {
    if (!take_count(pass, "discriminator", UINT32_MAX, &value))
      return false;
    row->discriminator = (uint32_t)value;
  } else if (str_equal(word, STR("isa"))) {
    if (!take_count(pass, "isa", UINT8_MAX, &value))
      return false;
    row->isa = (uint8_t)value;
  } else if (str_equal(word, STR("basic_block"))) {
    row->flags |= LINE_BASIC_BLOCK;
  } else if (str_equal(word, STR("prologue_end"))) {
    row->flags |= LINE_PROLOGUE_END;
  } else if (str_equal(word, STR("epilogue_begin"))) {
    row->flags |= LINE_EPILOGUE_BEGIN;
  } else {
    lex->at = word.data;
    return lex_expected(
        lex, "is_stmt, discriminator, view, isa, basic_block, prologue_end or epilogue_begin");
  }
  return true;
}

static bool take_position(Pass *pass, const LineTable *table, LineRow *row) {
  const char *start = pass->as.lex.at;
  int64_t file = 0;
  int64_t line = 0;
  int64_t column = row->column;
  if (!take_count(pass, "file number", LINE_MAX_FILE, &file))
    return false;
  if (table->locate || (size_t)file >= table->files.count || !table->files.items[file].name.data)
    return diag_error(pass->as.diags, pass_span_since(pass, start), "no .file has the number %u",
                      (unsigned)file);
  if (!take_count(pass, "line", UINT32_MAX, &line) ||
      (char_is(*pass->as.lex.at, CHAR_DIGIT) && !take_count(pass, "column", UINT32_MAX, &column)))
    return false;
  row->file = (uint32_t)file;
  row->line = (uint32_t)line;
  row->column = column <= UINT16_MAX ? (uint16_t)column : 0;
  return true;
}

// .loc FILE LINE [COLUMN] [OPTION...]. The row is for the next instruction, or with a view, for
// here.
bool directive_loc(Pass *pass, int variant) {
  (void)variant;
  Object *object = pass->as.object;
  LineTable *table = line_table_of(pass);
  if (!table)
    return false;
  line_table_flush(object);
  View view = {0};
  if (!take_position(pass, table, &table->next))
    return false;
  while (!lex_at_end(&pass->as.lex)) {
    if (!take_option(pass, &table->next, &view))
      return false;
  }
  if (!view.is_given)
    return table->is_waiting = object->wants_instructions = true;
  const LineRow *row = line_table_add_viewed(object, view.symbol);
  if (row && view.must_be_zero && row->view != 0 && !(row->flags & LINE_VIEW_IS_OPEN))
    return diag_error(pass->as.diags, pass->as.where, "the view here is %u, not 0", row->view);
  return row != NULL;
}
