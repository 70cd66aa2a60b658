// The commands for breakpoints and watchpoints, and the ways to name a place in the code.

#include <inttypes.h>

#include "inspect/debug/debugger.h"
#include "inspect/unwind.h"

static bool is_code(Debugger *d, uint64_t address) {
  const Machine *machine = d->machine;
  if (!machine->isa->code_in_memory)
    return lift_alone(machine, &d->navigator.ir, address);
  return machine_is_host_function(machine, address) ||
         (address % machine->isa->code_alignment == 0 &&
          memory_page(&machine->memory, address) & ACCESS_EXECUTE);
}

static bool parse_decimal(Str text, uint64_t *number) {
  *number = 0;
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] < '0' || text.data[i] > '9')
      return false;
    *number = min_u64(*number * 10 + (uint64_t)(text.data[i] - '0'), UINT32_MAX);
  }
  return text.size > 0;
}

static bool is_named(const char *path, Str name) {
  Str whole = str_from(path);
  return str_ends_with(whole, name) &&
         (whole.size == name.size || path[whole.size - name.size - 1] == '/');
}

// The first code on the line, or on the nearest one after it.
static bool find_line(Debugger *d, Str file, uint64_t number, uint64_t *address) {
  const Image *image = d->places.process->image;
  uint64_t best = UINT64_MAX;
  bool has_file = false;
  for (size_t i = 0; i < image->lines.count && best != number; i++) {
    uint64_t at = image->lines.items[i].address;
    SourceLine line = is_code(d, at) ? written_line(d, at) : (SourceLine){0};
    if (line.source && file.size == 0)
      file = str_from(line.file);
    if (!line.source || !is_named(line.file, file))
      continue;
    has_file = true;
    if (line.line >= number && line.line < best) {
      best = line.line;
      *address = at;
    }
  }
  if (!has_file)
    return file.size ? debugger_fail(d, "there is no code from '%.*s'", STR_ARGS(file))
                     : debugger_fail(d, "the program has no source; give a label or *ADDRESS");
  return best != UINT64_MAX ||
         debugger_fail(d, "'%.*s' has no code from line %" PRIu64 " on", STR_ARGS(file), number);
}

bool parse_location(Debugger *d, Str text, uint64_t *address) {
  *address = d->machine->cpu.pc;
  if (text.size == 0)
    return true;
  const char *colon = memrchr(text.data, ':', text.size);
  uint64_t number;
  if (parse_decimal(colon ? str_between(colon + 1, text.data + text.size) : text, &number)) {
    SourceLine here = written_line(d, *address);
    Str file = colon ? str_between(text.data, colon) : str_from(here.source ? here.file : "");
    return find_line(d, file, number, address);
  }
  Str rest = text.data[0] == '*' ? (Str){text.data + 1, text.size - 1} : text;
  if (!find_label(d->places.process, text, address) &&
      !(take_value(d, &rest, address) && expect_end(d, rest)))
    return false;
  *address &= debugger_word_mask(d);
  return is_code(d, *address) ||
         debugger_fail(d, "there is no instruction at %.*s; 'watch' is for data", STR_ARGS(text));
}

// Cuts "if CONDITION" off the end of the text, and returns it.
static Str take_condition(Str *text) {
  for (Str rest = *text; rest.size > 0;) {
    Str condition = rest;
    if (str_equal(take_word(&rest), STR("if"))) {
      *text = str_trim(str_between(text->data, condition.data));
      return condition;
    }
  }
  return STR("");
}

static void list_point(Debugger *d, const Point *point) {
  text_printf(&d->out, "%s %u, %.*s\n", point->kind == POINT_BREAK ? "breakpoint" : "watchpoint",
              point->number, STR_ARGS(text_view(&point->description)));
}

static bool add_point(Debugger *d, Point point, Str condition) {
  if (condition.size) {
    text_add_char(&point.description, ' ');
    add_fitted(&point.description, condition, SIZE_MAX);
    take_word(&condition);
    if (!expression_parse(&point.condition, d->places.process, &condition, &d->error) ||
        !expect_end(d, condition)) {
      point_free(&point);
      return false;
    }
  }
  const Point *added = navigator_add(&d->navigator, point);
  if (added)
    list_point(d, added);
  return added || debugger_fail(d, "out of memory");
}

bool command_break(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  Point point = {.kind = POINT_BREAK};
  Str condition = take_condition(&arguments);
  if (!parse_location(d, arguments, &point.address))
    return false;
  add_place(&point.description, d, point.address);
  return add_point(d, point, condition);
}

// A label stands for all of its object, and a plain address for a word.
static uint64_t natural_size(const Debugger *d, Target target) {
  if (target.kind == TARGET_MEMORY)
    return target.view.bytes;
  const Image *image = d->places.process->image;
  const ImageSymbol *symbol = image_symbol_at(image, target.address, false);
  if (symbol && symbol->address == target.address && symbol->size > 0)
    return min_u64(symbol->size, WATCH_MOST_BYTES);
  uint64_t size = d->machine->isa->word_bytes;
  const ImageSymbol *next = image_symbol_at(image, target.address + size - 1, false);
  for (; next && next->address > target.address;
       next = image_symbol_at(image, next->address - 1, false))
    size = next->address - target.address;
  return size;
}

static bool parse_watched(Debugger *d, Str text, Point *point) {
  Expression expression = {0};
  Target target;
  bool is_parsed = expression_parse(&expression, d->places.process, &text, &d->error) &&
                   expression_target(&expression, d->machine, &target, &d->error);
  VEC_FREE(&expression);
  if (!is_parsed)
    return false;
  if (target.kind == TARGET_PC || target.kind == TARGET_FLAGS)
    return debugger_fail(d, "only memory and ordinary registers can be watched");
  if (target.kind == TARGET_REGISTER && point->kind == POINT_CHANGE && text.size == 0) {
    *point = (Point){.kind = POINT_REGISTER, .address = target.view.var, .size = target.view.bytes};
    return true;
  }
  point->address = target.address;
  point->size = natural_size(d, target);
  if ((text.size && !take_value(d, &text, &point->size)) || !expect_end(d, text))
    return false;
  if (point->size < 1 || point->size > WATCH_MOST_BYTES)
    return debugger_fail(d, "a watchpoint covers 1 to %d bytes", WATCH_MOST_BYTES);
  return memory_span(&d->machine->memory, point->address, point->size, ACCESS_READ) ||
         debugger_fail(d, "there is no memory at 0x%" PRIx64, point->address);
}

bool command_watch(Debugger *d, Str arguments, unsigned variant) {
  Point point = {.kind = (PointKind)variant};
  Str condition = take_condition(&arguments);
  if (!parse_watched(d, arguments, &point))
    return false;
  if (point.kind != POINT_CHANGE && point.kind != POINT_REGISTER)
    text_add_string(&point.description, point.kind == POINT_READ ? "read of " : "access to ");
  add_fitted(&point.description, arguments, SIZE_MAX);
  if (point.kind != POINT_REGISTER)
    text_printf(&point.description, " (%" PRIu64 "-byte)", point.size);
  return add_point(d, point, condition);
}

bool command_delete(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  Navigator *navigator = &d->navigator;
  uint64_t wanted = 0;
  bool is_number = parse_decimal(arguments, &wanted);
  if (arguments.size && !is_number && !parse_location(d, arguments, &wanted))
    return false;
  size_t count = navigator->points.count;
  for (size_t i = 0; i < navigator->points.count;) {
    const Point *point = &navigator->points.items[i];
    bool is_meant = is_number ? point->number == wanted
                              : point->kind == POINT_BREAK && point->address == wanted;
    if (arguments.size && !is_meant) {
      i++;
      continue;
    }
    text_add_string(&d->out, "deleted ");
    list_point(d, point);
    navigator_remove(navigator, i);
  }
  return navigator->points.count < count ||
         debugger_fail(d, "there is no such breakpoint or watchpoint; 'info' lists them");
}

bool command_points(Debugger *d, Str arguments, unsigned variant) {
  if (arguments.size > 0 && str_starts_with(STR("registers"), arguments))
    return command_registers(d, STR(""), variant);
  Timeline *timeline = &d->navigator.timeline;
  for (size_t i = 0; i < d->navigator.points.count; i++)
    list_point(d, &d->navigator.points.items[i]);
  uint64_t start = timeline_start(timeline);
  text_printf(&d->out,
              "at instruction %" PRIu64 "; history reaches from %" PRIu64 " to %" PRIu64
              " in %zu KiB\n",
              timeline_now(timeline), start, timeline->furthest,
              (timeline->budget.used + timeline->journal.bytes.count) >> 10);
  return true;
}
