// Reads a command, and carries out those that move the program or say where it is.

#include <inttypes.h>

#include "asm/lexer.h"
#include "inspect/backtrace.h"
#include "inspect/debug/debugger.h"

enum { TEXT_COLUMNS = 79, LISTED_LINES = 11, DIRECTION_SHIFT = 4 };

static const char help[] =
    "step, s [N]      one statement         back, reverse [N]     the same backwards\n"
    "stepi, si [N]    one instruction       backi [N]\n"
    "next, n [N]      one, over calls       reverse-next, rn [N]\n"
    "finish           to the caller         reverse-finish, rf\n"
    "continue, c      to a breakpoint       reverse-continue, rc\n"
    "until PLACE      to a place            restart               to the beginning\n"
    "break, b [PLACE] [if VALUE]            PLACE is LINE, FILE:LINE, LABEL or *VALUE\n"
    "watch REGISTER, watch ADDRESS [SIZE]   stop at a change; also with if VALUE\n"
    "rwatch, awatch ADDRESS [SIZE]          stop at a read, or at any access\n"
    "delete, d [NUMBER or LABEL]            info                  list them\n"
    "print, p VALUE                         VALUE is as in C: x0 + 8, [sp], byte[buf]\n"
    "set REGISTER = VALUE                   set [ADDRESS] = VALUE\n"
    "mem, x, p mem ADDRESS [SIZE]           regs, p regs\n"
    "backtrace, bt    frame, f              list, l [PLACE]       quit, q\n"
    "An empty line repeats a step. Tab completes. Ctrl-C stops the program.\n";

bool debugger_fail(Debugger *d, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&d->error, format, arguments);
  va_end(arguments);
  return false;
}

Str take_word(Str *text) {
  size_t size = 0;
  while (size < text->size && text->data[size] != ' ' && text->data[size] != '\t')
    size++;
  Str word = {text->data, size};
  *text = str_trim((Str){text->data + size, text->size - size});
  return word;
}

bool take_value(Debugger *d, Str *text, uint64_t *value) {
  Expression expression = {0};
  bool is_known = expression_parse(&expression, d->places.process, text, &d->error) &&
                  expression_evaluate(&expression, d->machine, value, &d->error);
  VEC_FREE(&expression);
  return is_known;
}

bool expect_end(Debugger *d, Str text) {
  return text.size == 0 || debugger_fail(d, "unexpected '%.*s'", STR_ARGS(text));
}

SourceLine written_line(const Debugger *d, uint64_t address) {
  return places_written_line(&d->places, places_span(&d->places, address).start);
}

void add_place(Text *out, const Debugger *d, uint64_t address) {
  Text place = {0};
  places_add_code_address(&place, &d->places, address);
  SourceLine line = written_line(d, address);
  if (line.source)
    text_printf(&place, " at %s:%" PRIu32, basename(line.file), line.line);
  add_fitted(out, text_view(&place), SIZE_MAX);
  text_free(&place);
}

// Moving -----------------------------------------------------------------------------------------

static void tell_of_point(Debugger *d, Halt halt, Direction direction) {
  const Point *point = halt.point;
  Text *out = &d->out;
  if (point->kind == POINT_BREAK) {
    text_printf(out, "stopped at breakpoint %u\n", point->number);
    return;
  }
  text_printf(out, "stopped at watchpoint %u", point->number);
  if (halt.before != halt.after) {
    unsigned bytes = (unsigned)min_u64(point->size, 8);
    text_add_string(out, direction == FORWARDS ? ": changed " : ": will change ");
    add_value(out, halt.before, bytes);
    text_add_string(out, " to ");
    add_value(out, halt.after, bytes);
  }
  text_add_char(out, '\n');
}

static bool tell_of_halt(Debugger *d, Halt halt, Direction direction) {
  Text *out = &d->out;
  switch (halt.kind) {
    case HALT_NO_CALLER:
      return debugger_fail(d, "this function has no caller to go to");
    case HALT_NO_MEMORY:
      return debugger_fail(d, "out of memory");
    case HALT_ENDED:
      d->reached_ending = true;
      return true;
    case HALT_POINT:
      tell_of_point(d, halt, direction);
      break;
    case HALT_INTERRUPTED:
      text_add_string(out, "interrupted\n");
      break;
    case HALT_START:
      text_add_string(out, timeline_now(&d->navigator.timeline) ? "history goes back no further\n"
                                                                : "back at the beginning\n");
      break;
    case HALT_ARRIVED:
      break;
  }
  add_place(out, d, d->machine->cpu.pc);
  text_add_string(out, ": ");
  Text statement = {0};
  places_add_statement(&statement, &d->places, d->machine->cpu.pc);
  add_fitted(out, text_view(&statement), TEXT_COLUMNS);
  text_free(&statement);
  text_add_char(out, '\n');
  return true;
}

static bool command_move(Debugger *d, Str arguments, unsigned variant) {
  Direction direction = variant >> DIRECTION_SHIFT;
  Move move = variant & low_mask(DIRECTION_SHIFT);
  uint64_t count = 1;
  if ((arguments.size && !take_value(d, &arguments, &count)) || !expect_end(d, arguments))
    return false;
  if ((int64_t)count < 1)
    return debugger_fail(d, "the count must be at least 1");
  d->before = d->machine->cpu;
  Halt halt;
  do
    halt = navigator_move(&d->navigator, direction, move);
  while (--count > 0 && halt.kind == (move == MOVE_ON ? HALT_POINT : HALT_ARRIVED));
  return tell_of_halt(d, halt, direction);
}

static bool command_until(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  uint64_t address;
  if (!parse_location(d, arguments, &address))
    return false;
  d->before = d->machine->cpu;
  return tell_of_halt(d, navigator_run_to(&d->navigator, address), FORWARDS);
}

static bool command_restart(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  if (!expect_end(d, arguments))
    return false;
  timeline_seek(&d->navigator.timeline, 0);
  d->before = d->machine->cpu;
  return tell_of_halt(d, (Halt){.kind = HALT_START}, BACKWARDS);
}

// Looking ----------------------------------------------------------------------------------------

static bool expect_calls(Debugger *d) {
  const Timeline *timeline = &d->navigator.timeline;
  return !timeline_is_over(timeline) || debugger_fail(d, "the program has ended; go back first");
}

static bool command_backtrace(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  if (!expect_end(d, arguments) || !expect_calls(d))
    return false;
  Backtrace backtrace;
  backtrace_take(&backtrace, d->places.process, d->places.functions, d->machine->cpu.pc);
  size_t depth = 0;
  for (const Frame *frame = backtrace.frames; frame < backtrace.frames + backtrace.count; frame++) {
    text_printf(&d->out, "#%zu ", depth);
    add_place(&d->out, d, frame->address);
    if (frame->count > 1)
      text_printf(&d->out, " (%zu times)", frame->count);
    text_add_char(&d->out, '\n');
    depth += frame->count;
  }
  if (backtrace.is_cut_short)
    text_add_string(&d->out, "(and more)\n");
  return true;
}

static bool command_frame(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  return expect_end(d, arguments) && expect_calls(d) &&
         (add_live_frame(&d->out, d, TEXT_COLUMNS) || debugger_fail(d, "there is no frame here"));
}

static bool command_list(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  uint64_t address;
  if (!parse_location(d, arguments, &address))
    return false;
  add_source_lines(&d->out, d, address, TEXT_COLUMNS, LISTED_LINES, false);
  return true;
}

static bool command_help(Debugger *d, Str arguments, unsigned variant) {
  (void)arguments, (void)variant;
  text_add_string(&d->out, help);
  return true;
}

static bool command_quit(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  return d->quits = expect_end(d, arguments);
}

// Reading commands -------------------------------------------------------------------------------

#define BACK(move) (BACKWARDS << DIRECTION_SHIFT | (move))

typedef struct {
  char names[44];  // With spaces between. Completion offers the first.
  uint8_t variant;
  Command *run;
} CommandRow;

static const CommandRow commands[] = {
    {"step s", MOVE_STATEMENT, command_move},
    {"stepi si", MOVE_INSTRUCTION, command_move},
    {"next n", MOVE_OVER, command_move},
    {"finish fin", MOVE_OUT, command_move},
    {"continue c run r", MOVE_ON, command_move},
    {"back reverse reverse-step rs", BACK(MOVE_STATEMENT), command_move},
    {"backi reverse-stepi rsi", BACK(MOVE_INSTRUCTION), command_move},
    {"reverse-next rn", BACK(MOVE_OVER), command_move},
    {"reverse-finish rf", BACK(MOVE_OUT), command_move},
    {"reverse-continue rc", BACK(MOVE_ON), command_move},
    {"until u", 0, command_until},
    {"restart", 0, command_restart},
    {"break b", 0, command_break},
    {"watch w", POINT_CHANGE, command_watch},
    {"rwatch", POINT_READ, command_watch},
    {"awatch", POINT_ACCESS, command_watch},
    {"delete d", 0, command_delete},
    {"info i", 0, command_points},
    {"print p", 0, command_print},
    {"set", 0, command_set},
    {"mem x", 0, command_memory},
    {"regs", 0, command_registers},
    {"backtrace bt where", 0, command_backtrace},
    {"frame f", 0, command_frame},
    {"list l", 0, command_list},
    {"help h ?", 0, command_help},
    {"quit q exit", 0, command_quit},
};

static const CommandRow *find_command(Debugger *d, Str word) {
  Nearest nearest = {.word = word};
  for (const CommandRow *row = commands; row < commands + COUNT_OF(commands); row++) {
    for (Str names = str_from(row->names); names.size > 0;) {
      Str name = take_word(&names);
      if (str_equal_ignoring_case(name, word))
        return row;
      if (name.size > 2)
        nearest_offer(&nearest, name);
    }
  }
  debugger_fail(d, "there is no command '%.*s'; ", STR_ARGS(word));
  if (memchr(word.data, '/', word.size))
    debugger_fail(d, "no format is needed: write 'p VALUE' or 'x ADDRESS [SIZE]'");
  else if (nearest.best.size)
    debugger_fail(d, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  else
    debugger_fail(d, "'help' lists them");
  return NULL;
}

void debugger_command(Debugger *d, Str line) {
  text_free(&d->out);
  text_free(&d->error);
  d->reached_ending = d->quits = false;
  d->navigator.timeline.is_interrupted = false;
  line = str_trim(line);
  bool is_repeat = line.size == 0;
  Str arguments = is_repeat ? text_view(&d->repeated) : line;
  if (arguments.size == 0 || arguments.data[0] == '#')
    return;
  const CommandRow *row = find_command(d, take_word(&arguments));
  bool is_done = row && row->run(d, arguments, row->variant);
  if (!is_repeat)
    d->repeated.count = 0;
  if (!is_repeat && is_done && row->run == command_move)
    text_add(&d->repeated, line);
}

static void offer(Text *out, Str start, Str word) {
  if (word.size == 0 || !str_starts_with(word, start))
    return;
  for (size_t i = 0; i < word.size; i++)
    if (word.data[i] <= ' ' || word.data[i] > '~')
      return;
  text_printf(out, "%.*s\n", STR_ARGS(word));
}

size_t debugger_complete(const Debugger *d, Str line, Text *out) {
  size_t start = line.size;
  Str rest = line.size ? str_trim(line) : line;
  Str first = take_word(&rest);
  if (first.size == 0 || first.data + first.size == line.data + line.size) {
    for (const CommandRow *row = commands; row < commands + COUNT_OF(commands); row++)
      offer(out, first, (Str){row->names, strcspn(row->names, " ")});
    return line.size - first.size;
  }
  while (start > 0 && char_is(line.data[start - 1], CHAR_NAME))
    start--;
  Str word = {line.data + start, line.size - start};
  const Image *image = d->places.process->image;
  for (size_t i = 0; i < image->symbols.count; i++)
    offer(out, word, image->symbols.items[i].name);
  const Isa *isa = d->machine->isa;
  for (size_t i = 0; i < isa->register_count && word.size > 0; i++)
    offer(out, word, str_from(isa->registers[i].name));
  return start;
}

static uint64_t first_data(const Debugger *d) {
  const Image *image = d->places.process->image;
  for (unsigned access = ACCESS_WRITE; access > 0; access >>= 1)
    for (size_t i = 0; i < image->segments.count; i++) {
      const Segment *segment = &image->segments.items[i];
      if (segment->size > 0 && (segment->access & (access | ACCESS_EXECUTE)) == access)
        return segment->address;
    }
  return d->machine->isa->code_in_memory
             ? d->machine->cpu.general[d->machine->isa->convention.stack]
             : 0;
}

void debugger_init(Debugger *d, Process *process, Places places, size_t memory_limit,
                   uint64_t instruction_limit) {
  *d = (Debugger){.machine = process->machine, .places = places};
  navigator_init(&d->navigator, process, memory_limit, instruction_limit);
  d->places.functions = &d->navigator.functions;
  d->before = d->machine->cpu;
  d->memory_address = first_data(d);
}

void debugger_free(Debugger *d) {
  navigator_free(&d->navigator);
  text_free(&d->repeated);
  text_free(&d->out);
  text_free(&d->error);
}
