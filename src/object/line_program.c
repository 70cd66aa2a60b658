// Encodes a line table as `.debug_line`, and for source that brings no `.debug_info`, the one
// compilation unit through which debuggers find it.

#include "object/debug.h"

enum {
  DW_LNS_copy = 1,
  DW_LNS_advance_pc,
  DW_LNS_advance_line,
  DW_LNS_set_file,
  DW_LNS_set_column,
  DW_LNS_negate_stmt,
  DW_LNS_set_basic_block,
  DW_LNS_set_prologue_end = 10,
  DW_LNS_set_epilogue_begin,
  DW_LNS_set_isa,
  DW_LNE_end_sequence = 1,
  DW_LNE_set_address = 2,
  DW_LNE_set_discriminator = 4,
  DW_LNCT_path = 1,
  DW_LNCT_directory_index = 2,
  DW_LNCT_MD5 = 5,
  DW_FORM_addr = 0x01,
  DW_FORM_data2 = 0x05,
  DW_FORM_data4 = 0x06,
  DW_FORM_string = 0x08,
  DW_FORM_udata = 0x0f,
  DW_FORM_sec_offset = 0x17,
  DW_FORM_data16 = 0x1e,
  DW_TAG_compile_unit = 0x11,
  DW_AT_name = 0x03,
  DW_AT_stmt_list = 0x10,
  DW_AT_low_pc = 0x11,
  DW_AT_language = 0x13,
  DW_AT_comp_dir = 0x1b,
  DW_AT_producer = 0x25,
  DW_AT_ranges = 0x55,
  DW_LANG_Mips_Assembler = 0x8001,  // What every assembler calls its language.
};

enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13 };

typedef struct {
  Object *object;
  const LineTable *table;
  Emitter *out;
  unsigned version;
  Names directories;
  bool has_memory;
} Encoder;

static void emit_byte(Emitter *out, unsigned byte) {
  emit_value(out, byte, 1);
}

static void emit_string(Emitter *out, Str text) {
  const char *end = text.size ? memchr(text.data, 0, text.size) : NULL;
  emit_bytes(out, text.data, end ? (size_t)(end - text.data) : text.size);
  emit_byte(out, 0);
}

// File 0 is the same as file 1 unless it was given.
static LineFile file_at(const LineTable *table, size_t number) {
  LineFile file = table->files.items[number];
  if (!file.name.data)
    file = number == 0 && table->files.items[1].name.data ? table->files.items[1] : file;
  if (!file.name.data || file.name.size == 0)
    file.name = STR("<unknown>");
  const char *slash = memrchr(file.name.data, '/', file.name.size - 1);
  if (file.directory.size == 0 && slash && slash != file.name.data) {
    file.directory = str_between(file.name.data, slash);
    file.name = str_between(slash + 1, file.name.data + file.name.size);
  }
  return file;
}

static Str first_directory(const LineTable *table) {
  Str given = table->files.items[0].directory;
  return given.size ? given : table->directory;
}

static uint32_t directory_number(Encoder *encoder, Str directory) {
  NameId id = directory.size ? names_intern(&encoder->directories, directory) : 0;
  encoder->has_memory &= id != NO_NAME;
  return id;
}

// Before version 5, directory 0 and file 0 are implied and each list ends with a zero.
static void emit_directories(Encoder *encoder) {
  const LineTable *table = encoder->table;
  encoder->has_memory &= names_intern(&encoder->directories, first_directory(table)) == 0;
  for (size_t i = 0; i < table->files.count; i++)
    directory_number(encoder, file_at(table, i).directory);
  if (encoder->version >= 5) {
    emit_bytes(encoder->out, (uint8_t[]){1, DW_LNCT_path, DW_FORM_string}, 3);
    emit_uleb(encoder->out, encoder->directories.texts.count);
  }
  for (size_t i = encoder->version < 5; i < encoder->directories.texts.count; i++)
    emit_string(encoder->out, encoder->directories.texts.items[i]);
  if (encoder->version < 5)
    emit_byte(encoder->out, 0);
}

static void emit_files(Encoder *encoder) {
  const LineTable *table = encoder->table;
  Emitter *out = encoder->out;
  bool has_md5 = encoder->version >= 5;
  for (size_t i = 0; i < table->files.count; i++)
    has_md5 &= file_at(table, i).has_md5;
  if (encoder->version >= 5) {
    emit_byte(out, 2U + has_md5);
    emit_bytes(out,
               (uint8_t[]){DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_udata,
                           DW_LNCT_MD5, DW_FORM_data16},
               has_md5 ? 6 : 4);
    emit_uleb(out, table->files.count);
  }
  for (size_t i = encoder->version < 5; i < table->files.count; i++) {
    LineFile file = file_at(table, i);
    emit_string(out, file.name);
    emit_uleb(out, directory_number(encoder, file.directory));
    emit_bytes(out, file.md5, has_md5 ? MD5_SIZE : 0);
    emit_fill(out, encoder->version < 5 ? 2 : 0, 1, 0);  // Its time and size are unknown.
  }
  if (encoder->version < 5)
    emit_byte(out, 0);
}

static void emit_header(Encoder *encoder) {
  static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  const ObjectTarget *target = encoder->object->target;
  Emitter *out = encoder->out;
  emit_u16(out, (uint16_t)encoder->version);
  if (encoder->version >= 5)
    emit_u16(out, target->word_bytes);  // And no segment selector.
  uint32_t start = debug_begin_length(out);
  emit_byte(out, target->dwarf.code_factor);
  if (encoder->version >= 4)
    emit_byte(out, 1);  // One operation in an instruction.
  emit_bytes(out, (uint8_t[]){true, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE}, 4);
  emit_bytes(out, operand_counts, sizeof operand_counts);
  emit_directories(encoder);
  emit_files(encoder);
  debug_end_length(out, start);
}

static void emit_with_operand(Emitter *out, unsigned opcode, uint64_t operand) {
  emit_byte(out, opcode);
  emit_uleb(out, operand);
}

static void emit_extended(Emitter *out, unsigned opcode, unsigned operand_size) {
  emit_bytes(out, (uint8_t[]){0, (uint8_t)(1 + operand_size), (uint8_t)opcode}, 3);
}

static void emit_attributes(Emitter *out, const LineRow *state, const LineRow *row) {
  if (row->file != state->file)
    emit_with_operand(out, DW_LNS_set_file, row->file);
  if (row->column != state->column)
    emit_with_operand(out, DW_LNS_set_column, row->column);
  if (row->discriminator != 0) {
    emit_extended(out, DW_LNE_set_discriminator, leb_size(row->discriminator, false));
    emit_uleb(out, row->discriminator);
  }
  if (row->isa != state->isa)
    emit_with_operand(out, DW_LNS_set_isa, row->isa);
  if ((row->flags ^ state->flags) & LINE_IS_NOT_STATEMENT)
    emit_byte(out, DW_LNS_negate_stmt);
  if (row->flags & LINE_BASIC_BLOCK)
    emit_byte(out, DW_LNS_set_basic_block);
  if (row->flags & LINE_PROLOGUE_END)
    emit_byte(out, DW_LNS_set_prologue_end);
  if (row->flags & LINE_EPILOGUE_BEGIN)
    emit_byte(out, DW_LNS_set_epilogue_begin);
}

// Moves on by both amounts and appends a row.
static void emit_step(Emitter *out, uint64_t units, int64_t lines) {
  if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
    emit_byte(out, DW_LNS_advance_line);
    emit_sleb(out, lines);
    lines = 0;
  }
  uint64_t opcode = (uint64_t)(lines - LINE_BASE) + OPCODE_BASE;
  if (opcode + units * LINE_RANGE > UINT8_MAX) {
    emit_with_operand(out, DW_LNS_advance_pc, units);
    units = 0;
  }
  emit_byte(out, units == 0 && lines == 0 ? DW_LNS_copy : (unsigned)(opcode + units * LINE_RANGE));
}

// Returns how many units of the address are left to move by.
static uint32_t move_towards(Encoder *encoder, SectionId section, uint32_t from, uint32_t to,
                             bool must_set) {
  const ObjectTarget *target = encoder->object->target;
  if (!must_set && (to - from) % target->dwarf.code_factor == 0)
    return (to - from) / target->dwarf.code_factor;
  emit_extended(encoder->out, DW_LNE_set_address, target->word_bytes);
  debug_emit_location(encoder->object, target->word_bytes, section, to);
  return 0;
}

static void emit_sequence(Encoder *encoder, SectionId section, const LineSequence *sequence) {
  static const LineRow initial = {.file = 1, .line = 1};
  const LineRow *state = &initial;
  for (size_t i = 0; i < sequence->rows.count; i++) {
    const LineRow *row = &sequence->rows.items[i];
    // Setting the address is what starts the views again.
    bool must_set = i == 0 || (row->view == 0 && row->place.offset == state->place.offset);
    emit_attributes(encoder->out, state, row);
    uint32_t units = move_towards(encoder, section, (uint32_t)state->place.offset,
                                  (uint32_t)row->place.offset, must_set);
    emit_step(encoder->out, units, (int64_t)row->line - state->line);
    state = row;
  }
  uint32_t units =
      move_towards(encoder, section, (uint32_t)state->place.offset, sequence->end, false);
  emit_with_operand(encoder->out, DW_LNS_advance_pc, units);
  emit_extended(encoder->out, DW_LNE_end_sequence, 0);
}

static bool is_code(const Object *object, const LineTable *table, SectionId id) {
  const SectionSpec *spec = &object->sections.items[id]->spec;
  return table->sequences.items[id].rows.count > 0 && spec->flags & SHF_ALLOC;
}

typedef struct {
  SectionId section;
  uint32_t offset;
} Location;

static Location current_location(const Object *object) {
  return (Location){object->current->id, (uint32_t)emit_place(object_emitter(object)).offset};
}

static Location emit_ranges(Object *object, const LineTable *table) {
  unsigned word_bytes = object->target->word_bytes;
  Emitter *out = debug_enter(object, STR(".debug_ranges"), 0);
  Location start = current_location(object);
  for (SectionId id = 1; id < table->sequences.count; id++) {
    const LineSequence *sequence = &table->sequences.items[id];
    if (is_code(object, table, id)) {
      debug_emit_location(object, word_bytes, id, (uint32_t)sequence->rows.items[0].place.offset);
      debug_emit_location(object, word_bytes, id, sequence->end);
    }
  }
  emit_fill(out, 2, word_bytes, 0);
  return start;
}

// The unit is of version 4 at most, which has all that it needs.
static void emit_unit(Encoder *encoder, Location lines) {
  Object *object = encoder->object;
  const LineTable *table = encoder->table;
  uint8_t offset_form = encoder->version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4;
  // clang-format off
  const uint8_t abbreviations[] = {
      1, DW_TAG_compile_unit, false,
      DW_AT_stmt_list, offset_form,     DW_AT_low_pc, DW_FORM_addr,     DW_AT_ranges, offset_form,
      DW_AT_name, DW_FORM_string,       DW_AT_comp_dir, DW_FORM_string,
      DW_AT_producer, DW_FORM_string,   DW_AT_language, DW_FORM_data2,  0, 0, 0};
  // clang-format on
  Location ranges = emit_ranges(object, table);
  Emitter *out = debug_enter(object, STR(".debug_abbrev"), 0);
  Location abbreviation = current_location(object);
  emit_bytes(out, abbreviations, sizeof abbreviations);
  out = debug_enter(object, STR(".debug_info"), 0);
  uint32_t start = debug_begin_length(out);
  emit_u16(out, encoder->version >= 4 ? 4 : 3);
  debug_emit_location(object, 4, abbreviation.section, abbreviation.offset);
  emit_bytes(out, (uint8_t[]){object->target->word_bytes, 1}, 2);
  debug_emit_location(object, 4, lines.section, lines.offset);
  emit_value(out, 0, object->target->word_bytes);
  debug_emit_location(object, 4, ranges.section, ranges.offset);
  emit_string(out, table->files.items[table->files.items[0].name.data ? 0 : 1].name);
  emit_string(out, first_directory(table));
  emit_string(out, STR("Trine"));
  emit_u16(out, DW_LANG_Mips_Assembler);
  debug_end_length(out, start);
}

static bool has_content(const Object *object, Str name) {
  return object->sections.items[object_find_section(object, name)]->size > 0;
}

bool line_table_encode(Object *object, const LineTable *table) {
  bool has_rows = false;
  for (SectionId id = 1; id < table->sequences.count; id++)
    has_rows |= is_code(object, table, id);
  bool has_info = has_content(object, STR(".debug_info"));
  if (table->files.count == 0 ||
      (!has_rows && (!has_info || has_content(object, STR(".debug_line")))))
    return true;
  Encoder encoder = {object, table, debug_enter(object, STR(".debug_line"), 0),
                     .version = table->version, .has_memory = true};
  if (table->files.items[0].name.data)
    encoder.version = 5;
  Location lines = current_location(object);
  uint32_t start = debug_begin_length(encoder.out);
  emit_header(&encoder);
  for (SectionId id = 1; id < table->sequences.count; id++) {
    if (is_code(object, table, id))
      emit_sequence(&encoder, id, &table->sequences.items[id]);
  }
  debug_end_length(encoder.out, start);
  if (!has_info)
    emit_unit(&encoder, lines);
  names_free(&encoder.directories);
  return encoder.has_memory || diag_out_of_memory(object->diags);
}
