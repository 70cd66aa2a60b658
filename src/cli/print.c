#include "cli/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
  TAB_COLUMNS = 8,
  MOST_BEFORE_SPAN = 100,  // The bytes of a long line that are shown.
  MOST_FROM_SPAN = 160,
};

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define MAGENTA "\033[1;35m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

typedef struct {
  FILE *stream;
  bool has_colour;
} Printer;

// The size of the UTF-8 character that starts the text, or 0 when none does.
static size_t decode_character(const char *text, size_t size, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t first = (uint8_t)text[0];
  *code = first;
  if (first < 0x80)
    return 1;
  size_t count = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc0 || first > 0xf4 || count > size)
    return 0;
  *code = first & (0x7fU >> count);
  for (size_t i = 1; i < count; i++) {
    if (!is_continuation(text[i]))
      return 0;
    *code = *code << 6 | (text[i] & 0x3f);
  }
  bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < least[count] || *code > 0x10ffff || is_surrogate ? 0 : count;
}

// Terminal controls, and the marks that break lines or reorder the text around them.
static bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// East Asian scripts, full-width forms and emoji. wcwidth() would need a locale to be loaded.
static bool is_wide(uint32_t code) {
  return (code >= 0x2e80 && code <= 0xd7a3) || (code >= 0xff01 && code <= 0xff60) ||
         (code >= 0x1f300 && code <= 0x3fffd);
}

size_t print_escaped(FILE *stream, const char *text, size_t size, size_t column) {
  size_t start = column;
  for (size_t at = 0, count; at < size; at += count ? count : 1) {
    uint32_t code;
    count = decode_character(text + at, size - at, &code);
    if (count == 1 && code == '\t') {
      column += (size_t)fprintf(stream, "%*s", (int)(TAB_COLUMNS - column % TAB_COLUMNS), "");
    } else if (count == 0 || (count == 1 && is_control(code))) {
      column += (size_t)fprintf(stream, "\\x%02x", (uint8_t)text[at]);
    } else if (is_control(code)) {
      column += (size_t)fprintf(stream, "\\u%04" PRIx32, code);
    } else {
      fwrite(text + at, 1, count, stream);
      column += is_wide(code) ? 2 : 1;
    }
  }
  return column - start;
}

static void print_string(const Printer *printer, const char *text) {
  print_escaped(printer->stream, text, strlen(text), 0);
}

static void set_colour(const Printer *printer, const char *colour) {
  if (printer->has_colour)
    fputs(colour, printer->stream);
}

static void print_label(const Printer *printer, const char *colour, const char *label) {
  set_colour(printer, colour);
  fprintf(printer->stream, "%s: ", label);
  set_colour(printer, PLAIN);
}

static void print_excerpt(const Printer *printer, const TrineLocation *where) {
  FILE *stream = printer->stream;
  size_t span = where->span_offset;
  size_t start = span > MOST_BEFORE_SPAN ? span - MOST_BEFORE_SPAN : 0;
  size_t end = where->text_size - span > MOST_FROM_SPAN ? span + MOST_FROM_SPAN : where->text_size;
  size_t span_end = where->span_size < end - span ? span + where->span_size : end;

  int margin = fprintf(stream, "%5" PRIu32, where->line);
  fputs(" | ", stream);
  size_t before = start > 0 ? (size_t)fprintf(stream, "...") : 0;
  before += print_escaped(stream, where->text + start, span - start, before);
  size_t marked = print_escaped(stream, where->text + span, span_end - span, before);
  print_escaped(stream, where->text + span_end, end - span_end, before + marked);
  fprintf(stream, "%s\n%*s | %*s", end < where->text_size ? "..." : "", margin, "", (int)before,
          "");
  set_colour(printer, GREEN);
  fputc('^', stream);
  for (size_t i = 1; i < marked; i++)
    fputc('~', stream);
  set_colour(printer, PLAIN);
  fputc('\n', stream);
}

static void print_message(const Printer *printer, const TrineLocation *where, const char *colour,
                          const char *label, const char *text) {
  if (where->file) {
    set_colour(printer, BOLD);
    print_string(printer, where->file);
    fprintf(printer->stream, ":%" PRIu32 ":%" PRIu32 ": ", where->line, where->column);
  }
  print_label(printer, colour, label);
  print_string(printer, text);
  fputc('\n', printer->stream);
  if (where->file)
    print_excerpt(printer, where);
}

static void print_frame(const Printer *printer, const TrineFrame *frame) {
  fputs("    ", printer->stream);
  print_string(printer, *frame->function ? frame->function : "(no name)");
  if (frame->where.file) {
    fputs(" at ", printer->stream);
    print_string(printer, frame->where.file);
    fprintf(printer->stream, ":%" PRIu32, frame->where.line);
  } else if (frame->is_built_in) {
    fputs(" (built in)", printer->stream);
  } else {
    fprintf(printer->stream, " at 0x%" PRIx64, frame->address);
  }
  if (frame->count > 1)
    fprintf(printer->stream, " (%zu times)", frame->count);
  fputc('\n', printer->stream);
}

const char *severity_name(TrineSeverity severity) {
  static const char names[][8] = {"debug", "info", "warning", "error"};
  return names[severity - TRINE_DEBUG];
}

static bool takes_escapes(FILE *stream) {
  const char *no_colour = getenv("NO_COLOR");
  return !(no_colour && *no_colour) && isatty(fileno(stream));
}

// A row of blanks wraps only if something stands before it.
void print_fresh_line(FILE *stream) {
  struct winsize terminal;
  if (takes_escapes(stream) && ioctl(fileno(stream), TIOCGWINSZ, &terminal) == 0)
    fprintf(stream, "%*s\r\033[K", terminal.ws_col, "");
}

void print_diagnostic(FILE *stream, const TrineDiagnostic *diagnostic) {
  Printer printer = {stream, takes_escapes(stream)};
  const char *colour = diagnostic->severity == TRINE_ERROR     ? RED
                       : diagnostic->severity == TRINE_WARNING ? MAGENTA
                                                               : CYAN;
  print_fresh_line(stream);
  if (!diagnostic->where.file)
    print_label(&printer, BOLD, "trine");
  print_message(&printer, &diagnostic->where, colour, severity_name(diagnostic->severity),
                diagnostic->text);
  for (size_t i = 0; i < diagnostic->note_count; i++)
    print_message(&printer, &diagnostic->notes[i].where, CYAN, "note", diagnostic->notes[i].text);
  if (diagnostic->frame_count > 0)
    fputs("backtrace:\n", stream);
  for (size_t i = 0; i < diagnostic->frame_count; i++)
    print_frame(&printer, &diagnostic->frames[i]);
  if (*diagnostic->hint) {
    print_label(&printer, GREEN, "hint");
    print_string(&printer, diagnostic->hint);
    fputc('\n', stream);
  }
  fflush(stream);
}

static void print_register(FILE *stream, const TrineRegisterInfo *info, const uint8_t *bytes) {
  char name[32];
  snprintf(name, sizeof name, *info->other_name ? "%s (%s)" : "%s", info->name, info->other_name);
  fprintf(stream, "%-10s = 0x", name);
  for (size_t i = info->size; i-- > 0;)
    fprintf(stream, "%02x", bytes[i]);
  union {
    int64_t wide;
    int32_t narrow;
    double real;
    float single;
  } value;
  memcpy(&value, bytes, sizeof value);
  bool holds_single = value.wide >> 32 == 0 || value.wide >> 32 == -1;
  if (info->is_general)
    fprintf(stream, "  %" PRId64 "\n", info->size == 4 ? value.narrow : value.wide);
  else
    fprintf(stream, "  %g\n", holds_single ? value.single : value.real);
}

void print_registers(FILE *stream, const TrineMachine *machine) {
  static const uint8_t zeros[TRINE_MAX_REGISTER_BYTES];
  TrineRegisterInfo info;
  for (int number = 0; trine_machine_register_info(machine, number, &info); number++) {
    uint8_t bytes[TRINE_MAX_REGISTER_BYTES] = {0};
    trine_machine_get_bytes(machine, number, bytes);
    if (info.is_general || memcmp(bytes, zeros, sizeof zeros) != 0)
      print_register(stream, &info, bytes);
  }
  fprintf(stream, "%-10s = 0x%" PRIx64 "\n", "pc", trine_machine_pc(machine));
  int flags = trine_machine_flags(machine);
  if (flags >= 0)
    fprintf(stream, "%-10s = N=%d Z=%d C=%d V=%d\n", "flags", flags >> 3 & 1, flags >> 2 & 1,
            flags >> 1 & 1, flags & 1);
  fflush(stream);
}
