// Disassembles for reading: addresses, bytes, labels and instructions.
#include <inttypes.h>
#include <stdio.h>

#include "api/lister.h"
#include "isa/ucpu/ucpu.h"
#include "object/elf_file.h"

enum { FLUSH_BYTES = 1 << 16, LONGEST_INSTRUCTION = 4, ADDRESS_COLUMNS = 8 };

const Mark *cursor_take_mark(Cursor *cursor, uint64_t end) {
  const Part *part = cursor->part;
  if (cursor->next_mark == part->marks.count || part->marks.items[cursor->next_mark].offset >= end)
    return NULL;
  const Mark *mark = &part->marks.items[cursor->next_mark++];
  if (mark->kind <= MARK_DATA)
    cursor->is_code = mark->kind == MARK_CODE && (part->flags & SHF_EXECINSTR);
  return mark;
}

IsaCode cursor_code(const Cursor *cursor) {
  const Part *part = cursor->part;
  uint64_t end = min_u64(part->byte_count, cursor->offset + LONGEST_INSTRUCTION);
  for (size_t i = cursor->next_mark; i < part->marks.count && part->marks.items[i].offset < end;
       i++)
    if (part->marks.items[i].kind != MARK_RELOCATION &&
        part->marks.items[i].offset > cursor->offset)
      end = part->marks.items[i].offset;
  return (IsaCode){.pc = part->address + cursor->offset,
                   .bytes = part->bytes + cursor->offset,
                   .size = end - cursor->offset};
}

bool lister_flush(Lister *lister, bool is_last) {
  Text *out = &lister->out;
  if (out->count >= (is_last ? 1 : FLUSH_BYTES) && !out->failed && !lister->was_stopped) {
    lister->was_stopped = !lister->write(lister->user, out->items, out->count);
    out->count = 0;
  }
  return !out->failed && !lister->was_stopped;
}

void add_printable(Text *out, Str text) {
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = (uint8_t)text.data[i];
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
      text_printf(out, "\\%03o", byte);
    else
      text_add_char(out, (char)byte);
  }
}

void add_relocation_name(const Lister *lister, Text *out, uint32_t type) {
  const RelocationKind *kind = lister->isa->object->relocation(type);
  if (kind)
    text_printf(out, "%s%s", lister->isa->object->relocation_prefix, kind->name);
  else
    text_printf(out, "%" PRIu32, type);
}

// At least `columns` wide. It is called for every instruction, which makes printf too slow.
static void add_hex(Text *out, uint64_t value, unsigned columns, char padding) {
  char digits[16];
  size_t start = sizeof digits;
  do {
    digits[--start] = "0123456789abcdef"[value & 15];
  } while (value >>= 4);
  while (sizeof digits - start < columns)
    digits[--start] = padding;
  text_add(out, (Str){digits + start, sizeof digits - start});
}

typedef struct {
  Lister *lister;
  Cursor cursor;
  VEC(Mark) labels;        // Those that are shown.
  const Mark *relocation;  // The first at this instruction, or NULL.
  Text instruction;
} Reader;

static bool is_shown(const Mark *mark) {
  return mark->kind == MARK_LABEL && !mark->is_temporary && mark->name.size > 0;
}

static void add_symbol(Text *out, Str name, int64_t distance) {
  add_printable(out, name);
  if (distance != 0) {
    text_add(out, distance < 0 ? STR("-0x") : STR("+0x"));
    add_hex(out, distance < 0 ? -(uint64_t)distance : (uint64_t)distance, 0, 0);
  }
}

// The nearest name at or before the address, and the distance from it.
static Str name_before(const Reader *reader, uint64_t address, int64_t *distance) {
  const Part *part = reader->cursor.part;
  uint64_t offset = address - part->address;
  if (offset >= part->size) {
    const Image *image = reader->lister->image;
    const ImageSection *section = image ? image_section_at(image, address) : NULL;
    const ImageSymbol *symbol =
        section ? image_symbol_at(image, address, section->access & ACCESS_EXECUTE) : NULL;
    *distance = symbol ? (int64_t)(address - symbol->address) : 0;
    return symbol ? symbol->name : STR("");
  }
  const Mark *labels = reader->labels.items;
  size_t before =
      labels ? count_up_to(&labels->offset, sizeof *labels, reader->labels.count, offset) : 0;
  const Mark *label = before ? &labels[before - 1] : NULL;
  *distance = (int64_t)(offset - (label ? label->offset : 0));
  return label ? label->name : part->name;
}

static void print_address(void *user, uint64_t address, Text *out) {
  const Reader *reader = user;
  int64_t distance = reader->relocation ? reader->relocation->addend : 0;
  Str name =
      reader->relocation ? reader->relocation->name : name_before(reader, address, &distance);
  add_hex(out, address, 0, 0);
  if (name.size > 0) {
    text_add(out, STR(" <"));
    add_symbol(out, name, distance);
    text_add_char(out, '>');
  }
}

static void print_labels(Reader *reader) {
  Cursor *cursor = &reader->cursor;
  Text *out = &reader->lister->out;
  const Part *part = cursor->part;
  reader->relocation = NULL;
  while (cursor->next_mark < part->marks.count) {
    const Mark *mark = &part->marks.items[cursor->next_mark];
    if (mark->kind == MARK_RELOCATION && mark->offset == cursor->offset)
      reader->relocation = mark;
    if (reader->relocation || !cursor_take_mark(cursor, cursor->offset + 1))
      break;
    if (is_shown(mark)) {
      text_add_char(out, '\n');
      add_hex(out, part->address + mark->offset, 2U * reader->lister->isa->word_bytes, '0');
      text_add(out, STR(" <"));
      add_printable(out, mark->name);
      text_add(out, STR(">:\n"));
    }
  }
}

static void print_line(Reader *reader) {
  Cursor *cursor = &reader->cursor;
  Text *out = &reader->lister->out;
  IsaCode code = cursor_code(cursor);
  IsaPrintStyle style = {.print_address = print_address, .user = reader};
  reader->instruction.count = 0;
  unsigned size =
      cursor->is_code ? reader->lister->isa->print(&reader->instruction, &code, &style) : 0;
  if (size == 0) {
    size = code.size == 3 ? 2 : (unsigned)code.size;
    text_printf(&reader->instruction, "%s\t0x%0*" PRIx64,
                size == 4   ? ".word"
                : size == 2 ? ".short"
                            : ".byte",
                (int)size * 2, load_le(code.bytes, size));
  }
  add_hex(out, code.pc, ADDRESS_COLUMNS, ' ');
  text_add(out, STR(":\t"));
  add_hex(out, load_le(code.bytes, size), size * 2, '0');
  text_add(out, size < LONGEST_INSTRUCTION ? STR("     \t") : STR(" \t"));
  text_add(out, text_view(&reader->instruction));
  out->failed |= reader->instruction.failed;
  cursor->offset += size;
  for (const Mark *mark; (mark = cursor_take_mark(cursor, cursor->offset));) {
    text_add(out, reader->lister->arch == TRINE_ARCH_A64 ? STR("\t// ") : STR("\t# "));
    add_relocation_name(reader->lister, out, mark->relocation);
    text_add_char(out, ' ');
    add_symbol(out, mark->name, mark->addend);
  }
  text_add_char(out, '\n');
}

static void list_part(Lister *lister, const Part *part) {
  Reader reader = {.lister = lister, .cursor = cursor_start(part)};
  for (size_t i = 0; i < part->marks.count; i++)
    if (is_shown(&part->marks.items[i]))
      lister->out.failed |= !VEC_PUSH(&reader.labels, part->marks.items[i]);
  text_add_string(&lister->out, "Section ");
  add_printable(&lister->out, part->name);
  text_add_string(&lister->out, ":\n");
  while (reader.cursor.offset < part->byte_count && lister_flush(lister, false)) {
    print_labels(&reader);
    print_line(&reader);
  }
  text_add_char(&lister->out, '\n');
  VEC_FREE(&reader.labels);
  text_free(&reader.instruction);
}

// Of the object, or if that is NULL, of the image.
static void list(Lister *lister, const Object *object, bool as_source) {
  lister->object = object;
  if (!(object ? parts_of_object(&lister->parts, object)
               : parts_of_image(&lister->parts, lister->image)))
    lister->out.failed = true;
  else if (as_source)
    list_as_source(lister);
  for (size_t i = 0; i < lister->parts.count && !as_source; i++)
    if ((lister->parts.items[i].flags & SHF_EXECINSTR) && lister->parts.items[i].byte_count > 0)
      list_part(lister, &lister->parts.items[i]);
  parts_free(&lister->parts);
}

static void list_named(Lister *lister, const Object *object) {
  add_printable(&lister->out, object->name);
  text_add_string(&lister->out, ":\n\n");
  list(lister, object, false);
}

static void list_archive(Lister *lister, const Archive *archive, Diags *diags) {
  for (size_t i = 0; i < archive->members.count && lister_flush(lister, false); i++) {
    const ArchiveMember *member = &archive->members.items[i];
    Object *object = elf_read_object(lister->isa->object, member->name, member->bytes, diags);
    if (!object)
      return;
    list_named(lister, object);
    object_free(object);
  }
}

static void list_program(Lister *lister, TrineProgram *program, bool as_source) {
  Diags *diags = program_diags(program);
  if (program->arch == TRINE_ARCH_UCPU) {
    ucpu_disassemble(&program->image, as_source, &lister->out, diags);
  } else if (program->has_image) {
    lister->image = &program->image;
    list(lister, NULL, as_source);
  } else if (program->objects.count == 1 && program->archives.count == 0) {
    list(lister, program->objects.items[0], as_source);
  } else if (as_source) {
    diag_error(diags, NO_SPAN, "--source takes one source, object or executable");
  } else {
    for (size_t i = 0; i < program->objects.count; i++)
      list_named(lister, program->objects.items[i]);
    for (size_t i = 0; i < program->archives.count; i++)
      list_archive(lister, &program->archives.items[i], diags);
  }
}

bool trine_program_disassemble(TrineProgram *program, bool as_source, TrineWriter *write,
                               void *user) {
  if (!program)
    return false;
  bool is_done = program_translate(program, PURPOSE_LINKING);
  Lister lister = {
      .arch = program->arch, .isa = arch_isa(program->arch), .write = write, .user = user};
  if (is_done) {
    list_program(&lister, program, as_source);
    is_done = lister_flush(&lister, true);
  }
  if (lister.out.failed)
    diag_out_of_memory(program_diags(program));
  text_free(&lister.out);
  return reporting_flush(&program->reporting) && is_done;
}

size_t trine_disassemble(TrineArch arch, const void *bytes, size_t size, uint64_t address,
                         char *text, size_t text_size) {
  const Isa *isa = arch_isa(arch);
  Text out = {0};
  unsigned used = isa && isa->code_in_memory && size > 0
                      ? isa->print(&out, &(IsaCode){.pc = address, .bytes = bytes, .size = size},
                                   &(IsaPrintStyle){0})
                      : 0;
  snprintf(text, text_size, "%s", text_string(&out));
  used = out.failed ? 0 : used;
  text_free(&out);
  return used;
}
