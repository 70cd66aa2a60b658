// Disassembles to text that assembles to the same bytes and relocations.
//
// A branch within its section gets a label. Any other instruction that refers to an address is
// written as a number, with its text as a comment, so that the assembler has nothing to resolve.
#include <inttypes.h>

#include "api/lister.h"

enum { IS_START = 1, IS_TARGET = 2 };
enum { BYTES_PER_LINE = 16 };

typedef struct {
  Lister *lister;
  Names labels;  // The names that have been defined.
  size_t part_number;
  Cursor cursor;
  uint8_t *places;  // IS_ bits, for each byte of a part that has code.
  bool has_target;
  uint64_t target;
  Text instruction;
} Writer;

static void add_name(Text *out, Str name) {
  bool is_plain = name.size > 0 && (name.data[0] < '0' || name.data[0] > '9');
  for (size_t i = 0; i < name.size; i++) {
    char lower = (char)(name.data[i] | 0x20);
    is_plain &=
        (lower >= 'a' && lower <= 'z') || (name.data[i] && strchr("0123456789_.$", name.data[i]));
  }
  text_add_string(out, is_plain ? "" : "\"");
  add_printable(out, name);
  text_add_string(out, is_plain ? "" : "\"");
}

static void add_name_line(Text *out, const char *before, Str name, const char *after) {
  text_add_string(out, before);
  add_name(out, name);
  text_add_string(out, after);
}

// Local names may repeat, so relocations refer to local symbols by number.
static bool goes_by_number(const Symbol *symbol) {
  return symbol->binding == STB_LOCAL && symbol->section != SECTION_UNDEFINED;
}

static void write_label(Writer *w, const Mark *mark) {
  Text *out = &w->lister->out;
  const Symbol *symbol = mark->symbol ? object_symbol(w->lister->object, mark->symbol) : NULL;
  if (symbol && goes_by_number(symbol) && symbol->is_referenced)
    text_printf(out, ".Ls%" PRIu32 ":\n", mark->symbol);
  if (mark->name.size == 0 || (mark->is_temporary && mark->binding == STB_LOCAL) ||
      names_find(&w->labels, mark->name) != NO_NAME)
    return;
  out->failed |= names_intern(&w->labels, mark->name) == NO_NAME;
  if (mark->binding != STB_LOCAL)
    add_name_line(out, mark->binding == STB_WEAK ? "\t.weak\t" : "\t.globl\t", mark->name, "\n");
  if (mark->type == STT_FUNC)
    add_name_line(out, "\t.type\t", mark->name, ", %function\n");
  add_name_line(out, "", mark->name, ":\n");
}

static void write_relocation(Writer *w, const Mark *mark) {
  Text *out = &w->lister->out;
  text_printf(out, "\t.reloc\t. + %" PRIu64 ", ", mark->offset - w->cursor.offset);
  add_relocation_name(w->lister, out, mark->relocation);
  text_add_string(out, ", ");
  if (mark->symbol == NO_SYMBOL)
    text_add_char(out, '0');
  else if (goes_by_number(object_symbol(w->lister->object, mark->symbol)))
    text_printf(out, ".Ls%" PRIu32, mark->symbol);
  else
    add_name(out, mark->name);
  text_printf(out, mark->addend ? "%+" PRId64 "\n" : "\n", mark->addend);
}

// Writes the marks before the offset `end`, and says whether a relocation was among them.
static bool write_marks(Writer *w, uint64_t end) {
  bool has_relocation = false;
  for (const Mark *mark; (mark = cursor_take_mark(&w->cursor, end));) {
    if (mark->kind == MARK_LABEL)
      write_label(w, mark);
    if (mark->kind == MARK_RELOCATION)
      write_relocation(w, mark);
    has_relocation |= mark->kind == MARK_RELOCATION;
  }
  return has_relocation;
}

static void print_target(void *user, uint64_t address, Text *out) {
  Writer *w = user;
  w->has_target = true;
  w->target = address - w->cursor.part->address;
  text_printf(out, ".L%zu_%" PRIx64, w->part_number, address);
}

// Into `instruction`. Gives its size, or 0 when the cursor is at data.
static unsigned print_instruction(Writer *w) {
  IsaCode code = cursor_code(&w->cursor);
  w->instruction.count = 0;
  w->has_target = false;
  if (!w->cursor.is_code || code.pc % w->lister->isa->code_alignment != 0)
    return 0;
  return w->lister->isa->print(&w->instruction, &code, &(IsaPrintStyle){true, print_target, w});
}

static void find_targets(Writer *w, const Part *part) {
  w->cursor = cursor_start(part);
  for (Cursor *cursor = &w->cursor; cursor->offset < part->byte_count;) {
    bool has_relocation = false;
    for (const Mark *mark; (mark = cursor_take_mark(cursor, cursor->offset + 1));)
      has_relocation |= mark->kind == MARK_RELOCATION && mark->offset == cursor->offset;
    unsigned size = print_instruction(w);
    w->places[cursor->offset] |= IS_START;
    if (w->has_target && !has_relocation && w->target < part->byte_count)
      w->places[w->target] |= IS_TARGET;
    cursor->offset += size ? size : 1;
  }
}

static bool is_target(const Writer *w, uint64_t offset) {
  return w->places && offset < w->cursor.part->byte_count &&
         w->places[offset] == (IS_START | IS_TARGET);
}

static void write_instruction(Writer *w, unsigned size, bool has_relocation) {
  Text *out = &w->lister->out;
  bool is_a64 = w->lister->arch == TRINE_ARCH_A64;
  IsaCode code = cursor_code(&w->cursor);
  has_relocation |= write_marks(w, w->cursor.offset + size);
  bool depends_on_page = str_starts_with(text_view(&w->instruction), STR("adrp"));
  text_add_char(out, '\t');
  if (w->has_target && (has_relocation || depends_on_page || !is_target(w, w->target))) {
    text_printf(out, is_a64 ? ".inst\t0x%" PRIx64 "\t// " : ".insn\t0x%" PRIx64 "\t# ",
                load_le(code.bytes, size));
    w->lister->isa->print(out, &code, &(IsaPrintStyle){0});
  } else {
    text_add(out, text_view(&w->instruction));
  }
  text_add_char(out, '\n');
  w->cursor.offset += size;
}

// One line of it, up to the next thing that needs a line of its own.
static void write_data(Writer *w) {
  Cursor *cursor = &w->cursor;
  const Part *part = cursor->part;
  Text *out = &w->lister->out;
  uint64_t end = cursor->next_mark < part->marks.count ? part->marks.items[cursor->next_mark].offset
                                                       : part->size;
  if (cursor->offset >= part->byte_count) {
    text_printf(out, "\t.zero\t%" PRIu64 "\n", end - cursor->offset);
    cursor->offset = end;
    return;
  }
  end = min_u64(min_u64(end, part->byte_count),
                cursor->offset + (cursor->is_code ? 1 : BYTES_PER_LINE));
  const char *before = "\t.byte\t";
  do {
    text_printf(out, "%s0x%02x", before, part->bytes[cursor->offset++]);
    before = ", ";
  } while (cursor->offset < end && !is_target(w, cursor->offset));
  text_add_char(out, '\n');
}

static void write_section_line(Text *out, const Part *part) {
  add_name_line(out, "\n\t.section ", part->name, ", \"a");
  text_add_string(out, part->flags & SHF_WRITE ? "w" : "");
  text_add_string(out, part->flags & SHF_EXECINSTR ? "x" : "");
  text_add_string(out, part->flags & SHF_TLS ? "T\"" : "\"");
  text_add_string(out, part->type == SHT_NOBITS ? ", %nobits\n" : "\n");
  if (part->alignment > 1)
    text_printf(out, "\t.balign\t%" PRIu64 "\n", part->alignment);
}

static void write_part(Writer *w, const Part *part) {
  Lister *lister = w->lister;
  bool has_code = (part->flags & SHF_EXECINSTR) && part->byte_count > 0;
  w->places = has_code ? calloc(part->byte_count, 1) : NULL;
  lister->out.failed |= has_code && !w->places;
  if (w->places)
    find_targets(w, part);
  write_section_line(&lister->out, part);
  w->cursor = cursor_start(part);
  while (w->cursor.offset < part->size && lister_flush(lister, false)) {
    uint64_t offset = w->cursor.offset;
    if (is_target(w, offset))
      text_printf(&lister->out, ".L%zu_%" PRIx64 ":\n", w->part_number, part->address + offset);
    bool has_relocation = write_marks(w, offset + 1);
    unsigned size = offset < part->byte_count ? print_instruction(w) : 0;
    if (size)
      write_instruction(w, size, has_relocation);
    else
      write_data(w);
  }
  write_marks(w, UINT64_MAX);
  free(w->places);
}

// The symbols that are in no section.
static void write_other_symbols(Text *out, const Object *object) {
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol(object, id);
    if (symbol->section == SECTION_COMMON) {
      add_name_line(out, "\t.comm\t", symbol->name, "");
      text_printf(out, ", %" PRIu64 ", %" PRIu64 "\n", symbol->size, symbol->value);
    } else if (symbol->section == SECTION_UNDEFINED && symbol->binding == STB_WEAK) {
      add_name_line(out, "\t.weak\t", symbol->name, "\n");
    } else if (symbol->section == SECTION_ABSOLUTE && symbol->binding != STB_LOCAL) {
      add_name_line(out, "\t.globl\t", symbol->name, "\n");
      add_name_line(out, "\t.set\t", symbol->name, "");
      text_printf(out, ", 0x%" PRIx64 "\n", symbol->value);
    } else if (symbol->section == SECTION_ABSOLUTE && symbol->is_referenced) {
      text_printf(out, "\t.set\t.Ls%" PRIu32 ", 0x%" PRIx64 "\n", id, symbol->value);
    }
  }
}

void list_as_source(Lister *lister) {
  Writer writer = {.lister = lister};
  if (lister->isa->source_preamble)
    text_printf(&lister->out, "\t%s\n", lister->isa->source_preamble);
  if (lister->object)
    write_other_symbols(&lister->out, lister->object);
  for (; writer.part_number < lister->parts.count; writer.part_number++)
    write_part(&writer, &lister->parts.items[writer.part_number]);
  lister->out.failed |= writer.instruction.failed;
  text_free(&writer.instruction);
  names_free(&writer.labels);
}
