// Draws the parts of the debugger's screen as text.

#include <inttypes.h>

#include "inspect/backtrace.h"
#include "inspect/debug/debugger.h"
#include "inspect/unwind.h"
#include "ir/flags.h"

enum {
  MARGIN_COLUMNS = 7,
  INDENT_COLUMNS = 3,
  NAME_COLUMNS = 5,
  SHORT_VALUE_COLUMNS = 10,
  LONG_VALUE_COLUMNS = 18,
  MOST_REGISTERS = 128,
  MOST_DISASSEMBLED = 4096,  // Bytes from a label to the place in question.
  WIDE_MEMORY_COLUMNS = 74,
  NARROW_MEMORY_COLUMNS = 32,
};

void draw_status(Debugger *d, Text *out, unsigned columns, unsigned rows) {
  (void)columns, (void)rows;
  const Timeline *timeline = &d->navigator.timeline;
  uint64_t now = timeline_now(timeline);
  text_printf(out, "%s | instruction %" PRIu64, d->machine->isa->title, now);
  if (now < timeline->furthest)
    text_printf(out, " of %" PRIu64, timeline->furthest);
  text_add_string(out, " | ");
  if (timeline_is_over(timeline)) {
    text_add_string(out, "ended");
  } else {
    if (timeline->has_ended && now == timeline->furthest)
      text_add_string(out, "fault in ");
    add_place(out, d, d->machine->cpu.pc);
  }
  text_add_char(out, '\n');
}

// Source -----------------------------------------------------------------------------------------

static bool is_same_line(SourceLine a, SourceLine b) {
  return a.source && a.source == b.source && a.text.data == b.text.data;
}

static bool line_has_breakpoint(const Debugger *d, SourceLine line) {
  for (size_t i = 0; i < d->navigator.points.count; i++) {
    const Point *point = &d->navigator.points.items[i];
    if (point->kind == POINT_BREAK && is_same_line(line, written_line(d, point->address)))
      return true;
  }
  return false;
}

static void begin_row(Text *out, bool has_breakpoint, bool is_current, bool has_marks) {
  text_printf(out, "%s%c%c", is_current && has_marks ? MARK_ON : "", has_breakpoint ? 'B' : ' ',
              is_current ? '>' : ' ');
}

static void end_row(Text *out, Str text, size_t columns, bool is_marked) {
  if (is_marked)
    add_column(out, text, columns);
  else
    add_fitted(out, text, columns);
  while (!is_marked && out->count > 0 && out->items[out->count - 1] == ' ')
    out->count--;
  text_add_string(out, is_marked ? MARK_OFF "\n" : "\n");
}

// Its source is NULL at either end of the text.
static SourceLine neighbour(const Debugger *d, SourceLine line, Direction direction) {
  if (!line.source)
    return line;
  Str all = line.source->text;
  const char *end = all.data + all.size;
  const char *at = line.text.data - 1;
  if (direction == FORWARDS) {
    at = memchr(line.text.data, '\n', (size_t)(end - line.text.data));
    at = at ? at + 1 : end;
  }
  if (at < all.data || at >= end)
    return (SourceLine){0};
  return places_written_line(&d->places, line.source->start + (SourcePosition)(at - all.data));
}

static void add_lines_around(Text *out, const Debugger *d, SourceLine middle, unsigned columns,
                             unsigned rows, bool has_marks) {
  unsigned after = 0;
  for (SourceLine line = middle; after < rows / 2 && (line = neighbour(d, line, FORWARDS)).source;)
    after++;
  SourceLine line = middle;
  for (unsigned i = after + 1; i < rows && neighbour(d, line, BACKWARDS).source; i++)
    line = neighbour(d, line, BACKWARDS);
  SourceLine current = written_line(d, d->machine->cpu.pc);
  for (unsigned i = 0; i < rows && line.source; i++, line = neighbour(d, line, FORWARDS)) {
    bool is_current = is_same_line(line, current) && !timeline_is_over(&d->navigator.timeline);
    bool is_indented =
        str_starts_with(line.text, STR(" ")) || str_starts_with(line.text, STR("\t"));
    size_t start = out->count + (is_current && has_marks);
    begin_row(out, line_has_breakpoint(d, line), is_current, has_marks);
    text_printf(out, "%4" PRIu32 " %*s", line.line, is_indented ? INDENT_COLUMNS : 0, "");
    end_row(out, line.text, columns - min_u64(out->count - start, columns - 1),
            is_current && has_marks);
  }
}

static uint64_t next_instruction(Debugger *d, uint64_t address) {
  return address +
         (lift_alone(d->machine, &d->navigator.ir, address) ?: d->machine->isa->code_alignment);
}

// Instructions vary in size, so those before an address are found from the label before it.
static uint64_t instruction_before(Debugger *d, uint64_t address, unsigned count) {
  const ImageSymbol *label = image_symbol_at(d->places.process->image, address, true);
  if (!label || address - label->address > MOST_DISASSEMBLED)
    return address;
  uint64_t first = label->address;
  for (uint64_t at = first, seen = 0; at < address; at = next_instruction(d, at))
    if (++seen > count)
      first = next_instruction(d, first);
  return first;
}

static void add_disassembly(Text *out, Debugger *d, uint64_t address, unsigned columns,
                            unsigned rows, bool has_marks) {
  uint64_t at = instruction_before(d, address, rows / 2);
  Text text = {0};
  for (unsigned i = 0; i < rows; i++, at = next_instruction(d, at)) {
    bool is_current = at == d->machine->cpu.pc;
    begin_row(out, machine_has_breakpoint(d->machine, at), is_current, has_marks);
    text.count = 0;
    text_printf(&text, "%" PRIx64 ": ", at);
    places_add_instruction(&text, &d->places, at);
    end_row(out, text_view(&text), columns - 2, is_current && has_marks);
    if (!lift_alone(d->machine, &d->navigator.ir, at))
      break;
  }
  text_free(&text);
}

void add_source_lines(Text *out, Debugger *d, uint64_t address, unsigned columns, unsigned rows,
                      bool has_marks) {
  SourceLine line = written_line(d, address);
  if (line.source)
    add_lines_around(out, d, line, columns, rows, has_marks);
  else
    add_disassembly(out, d, address, columns, rows, has_marks);
}

// Where there is no code, as in a built-in function, this shows the jump that led there.
void draw_source(Debugger *d, Text *out, unsigned columns, unsigned rows) {
  const Machine *machine = d->machine;
  uint64_t address = machine->cpu.pc;
  if (!lift_alone(machine, &d->navigator.ir, address) &&
      lift_alone(machine, &d->navigator.ir, machine->last_jump))
    address = machine->last_jump;
  SourceLine line = written_line(d, address);
  bool is_gone = !line.source && timeline_is_over(&d->navigator.timeline);
  add_fitted(out, str_from(line.source ? line.file : "Code"), columns);
  text_add_char(out, '\n');
  if (!is_gone && columns > MARGIN_COLUMNS + INDENT_COLUMNS)
    add_source_lines(out, d, address, columns, rows, true);
}

// Registers --------------------------------------------------------------------------------------

// Lower ranks are the last to be left out. Unused float registers always are.
typedef enum { RANK_CHANGED, RANK_ESSENTIAL, RANK_SET, RANK_UNUSED, RANK_HIDDEN } Rank;

static Rank rank_of(const Debugger *d, const IsaRegister *reg) {
  RegisterView view = {reg->var, reg->bytes, false};
  const Convention *convention = &d->machine->isa->convention;
  if (register_has_changed(d, reg))
    return RANK_CHANGED;
  if (reg->var == convention->stack || reg->var == convention->link ||
      reg->var == convention->arguments[0])
    return RANK_ESSENTIAL;
  if (register_value(&d->machine->cpu, view) != 0)
    return RANK_SET;
  return reg->var < IR_VECTOR_VARS && reg->role != ROLE_FIXED ? RANK_UNUSED : RANK_HIDDEN;
}

static size_t choose_registers(const Debugger *d, size_t room, const IsaRegister **chosen) {
  const Isa *isa = d->machine->isa;
  bool is_chosen[MOST_REGISTERS] = {0};
  size_t count = 0;
  for (Rank rank = 0; rank < RANK_HIDDEN; rank++)
    for (size_t i = 0; i < isa->register_count && count < room; i++)
      if (rank_of(d, &isa->registers[i]) == rank) {
        is_chosen[i] = true;
        count++;
      }
  count = 0;
  for (size_t i = 0; i < isa->register_count; i++)
    if (is_chosen[i])
      chosen[count++] = &isa->registers[i];
  return count;
}

static void add_register_cell(Text *out, const Debugger *d, const IsaRegister *reg,
                              unsigned columns) {
  Text value = {0};
  if (reg->var < IR_VECTOR_VARS)
    add_value(&value, d->machine->cpu.general[reg->var], reg->bytes);
  else
    text_printf(&value, "%.*g", columns < LONG_VALUE_COLUMNS ? 4 : 8,
                register_real(&d->machine->cpu, reg->var, reg->bytes, &(bool){0}));
  bool has_changed = register_has_changed(d, reg);
  text_printf(out, "%s%-3s%c ", has_changed ? MARK_ON : "", reg->name, has_changed ? '*' : ' ');
  Str shown = text_view(&value);
  if (shown.size > columns) {  // The low digits say the most.
    text_add_string(out, "…");
    columns--;
    shown = (Str){shown.data + shown.size - columns, columns};
  }
  add_column(out, shown, columns);
  text_add_string(out, has_changed ? MARK_OFF " " : " ");
  text_free(&value);
}

void draw_registers(Debugger *d, Text *out, unsigned columns, unsigned rows) {
  const Isa *isa = d->machine->isa;
  text_add_string(out, "Registers");
  if (isa->has_flags) {
    bool have_changed = flags_of_state(&d->before) != flags_of_state(&d->machine->cpu);
    text_add_string(out, have_changed ? "  " MARK_ON : "  ");
    add_flags(out, &d->machine->cpu);
    text_add_string(out, have_changed ? "*" MARK_OFF : "");
  }
  text_add_char(out, '\n');
  unsigned across = (unsigned)max_u64((columns + 1) / (NAME_COLUMNS + SHORT_VALUE_COLUMNS + 1), 1);
  const IsaRegister *chosen[MOST_REGISTERS];
  size_t count = choose_registers(d, (size_t)across * rows, chosen);
  across = rows ? (unsigned)(count + rows - 1) / rows : 0;
  unsigned width = across ? (unsigned)max_u64((columns + 1) / across, NAME_COLUMNS + 3) : 0;
  for (size_t row = 0; row < min_u64(rows, count); row++) {
    for (size_t i = row; i < count; i += rows)
      add_register_cell(out, d, chosen[i],
                        (unsigned)min_u64(width - NAME_COLUMNS - 1, LONG_VALUE_COLUMNS));
    text_add_char(out, '\n');
  }
}

// The frame and memory ---------------------------------------------------------------------------

void draw_frame(Debugger *d, Text *out, unsigned columns, unsigned rows) {
  (void)rows;
  if (timeline_is_over(&d->navigator.timeline) || !add_live_frame(out, d, columns))
    text_add_string(out, "Frame\n");
}

void draw_memory(Debugger *d, Text *out, unsigned columns, unsigned rows) {
  // The characters beside the bytes are the first to be cut off.
  unsigned count = columns >= WIDE_MEMORY_COLUMNS ? 16 : columns >= NARROW_MEMORY_COLUMNS ? 8 : 4;
  text_add_string(out, "Memory");
  const ImageSymbol *symbol = image_symbol_at(d->places.process->image, d->memory_address, false);
  if (symbol && symbol->address == d->memory_address) {
    text_add_string(out, " at ");
    add_fitted(out, symbol->name, columns);
  }
  text_add_char(out, '\n');
  for (uint64_t row = 0; row < rows; row++)
    add_memory_row(out, d, d->memory_address + row * count, count);
}
