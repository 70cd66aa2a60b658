// Three bands of two panes each, between a status line and the prompt:
//
//   source  | registers
//   frame   | memory
//   console | the program's output
//
// A long or wide reply spreads over the other panes until the next command. curses draws all but
// the prompt's line, which is the line editor's.
#include "cli/screen.h"

#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termcap.h>
#include <time.h>
#include <unistd.h>

#include "cli/line_editor.h"
#include "cli/print.h"

enum {
  KEPT_BYTES = 1 << 16,
  LONGEST_LINE = 1024,
  FIXED_ROWS = 3,  // The status, the prompt and the hints.
  LEAST_ROWS = 16,
  LEAST_COLUMNS = 60,
  // A running program's output is drawn at once, unless there is a flood of it.
  TICKS_PER_SECOND = 10,
  PAINTS_PER_TICK = 6,
};

enum { MARK_PAIR = 1, TITLE_PAIR };

static const char hints[] =
    "step  next  finish  continue  back  break  watch  print  set  help  quit";

// The end of what has been written.
typedef struct {
  char text[KEPT_BYTES + 1];
  size_t size;
  size_t line_count;  // Since it was last set to 0.
} Tail;

typedef struct {
  int top, left, rows, columns;
} Area;

struct Screen {
  SCREEN *terminal;
  LineEditor editor;
  TrineDebugger *debugger;
  FILE *console_stream;
  Tail console, output;
  char *panes[TRINE_PANE_COUNT];
  char *input;  // The line that the program is reading.
  size_t input_used;
  int64_t last_tick, writes_in_tick;
  bool covers_output;
  attr_t marked, titled;
};

static volatile sig_atomic_t was_resized;

static void on_resize(int number) {
  (void)number;
  was_resized = true;
}

static void tail_add(Tail *tail, char byte) {
  if (tail->size == KEPT_BYTES) {
    tail->size /= 2;
    memcpy(tail->text, tail->text + tail->size, tail->size);
  }
  tail->text[tail->size++] = byte;
  tail->line_count += byte == '\n';
}

// Breaks the last line if it is too long for the screen, at a space if it has one.
static void wrap_last_line(Tail *tail) {
  char *space = NULL;
  int columns = 0;
  for (char *at = tail->text + tail->size; at > tail->text && *--at != '\n';) {
    columns += !is_continuation(*at);
    space = space ? space : *at == ' ' ? at : NULL;
  }
  if (columns > COLS && space) {
    *space = '\n';
    tail->line_count++;
  } else if (columns > COLS) {
    tail_add(tail, '\n');
  }
}

static ssize_t write_to_console(void *console, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    tail_add(console, bytes[i]);
    wrap_last_line(console);
  }
  return (ssize_t)size;
}

// Drawing ----------------------------------------------------------------------------------------

// The text has no control characters but the marks.
static void put_line(const Screen *screen, const char *text, size_t size, int columns) {
  for (size_t at = 0, count; at < size && columns > 0; at += count) {
    for (count = 1; at + count < size && is_continuation(text[at + count]);)
      count++;
    if (text[at] == TRINE_MARK_ON || text[at] == TRINE_MARK_OFF) {
      attrset(text[at] == TRINE_MARK_ON ? screen->marked : A_NORMAL);
    } else {
      int before = getcurx(stdscr);
      if (count > 1 && MB_CUR_MAX == 1)
        addch('?');
      else
        addnstr(text + at, (int)count);
      columns -= getcurx(stdscr) >= before ? getcurx(stdscr) - before : columns;
    }
  }
  attrset(A_NORMAL);
}

// Clears the area, and draws its title and the rule to its left.
static void begin_area(const Screen *screen, Area area, const char *title, size_t title_size) {
  for (int row = 0; row < area.rows; row++)
    mvhline(area.top + row, area.left, row ? ' ' : ACS_HLINE, area.columns);
  if (area.left > 0) {
    mvvline(area.top, area.left - 1, ACS_VLINE, area.rows);
    mvaddch(area.top, area.left - 1, area.top > 1 ? ACS_PLUS : ACS_TTEE);
  }
  mvaddch(area.top, area.left + 1, ' ');
  attrset(screen->titled);
  put_line(screen, title, title_size, area.columns - 3);
  addch(' ');
}

// Where the text doesn't fit, its start is shown, or for the frame, the end: what is nearest to sp.
static void draw_pane(const Screen *screen, TrinePane pane, Area area) {
  const char *text = screen->panes[pane];
  if (!text || area.rows < 1)
    return;
  begin_area(screen, area, text, strcspn(text, "\n"));
  int hidden = -area.rows;
  for (const char *at = text; *at && pane == TRINE_PANE_FRAME; at++)
    hidden += *at == '\n';
  if (hidden > 0)
    printw("(%d more above) ", hidden);
  for (int row = hidden > 0 ? 1 - hidden : 1; row < area.rows && (text = strchr(text, '\n'));
       row++) {
    text++;
    if (row >= 1 && move(area.top + row, area.left) == OK)
      put_line(screen, text, strcspn(text, "\n"), area.columns);
  }
}

// The start of the last `*count` lines, which becomes less if there are fewer.
static const char *last_lines(const Tail *tail, int *count) {
  const char *start = tail->text + tail->size;
  int found = 0;
  for (; found < *count && start > tail->text; found++) {
    const char *end = memrchr(tail->text, '\n', (size_t)(start - 1 - tail->text));
    start = end ? end + 1 : tail->text;
  }
  *count = found;
  return start;
}

static size_t line_size(const Tail *tail, const char *line) {
  size_t most = (size_t)(tail->text + tail->size - line);
  const char *end = memchr(line, '\n', most);
  return end ? (size_t)(end - line) : most;
}

// Returns the columns that it takes.
static size_t escape_line(const char *line, size_t size, char escaped[LONGEST_LINE]) {
  memset(escaped, 0, LONGEST_LINE);
  FILE *stream = fmemopen(escaped, LONGEST_LINE - 1, "w");
  if (!stream)
    return 0;
  size -= size > 0 && line[size - 1] == '\r';
  size_t columns = print_escaped(stream, line, size < LONGEST_LINE ? size : LONGEST_LINE, 0);
  fclose(stream);
  return columns;
}

static void draw_tail(const Screen *screen, const Tail *tail, const char *title, Area area) {
  begin_area(screen, area, title, strlen(title));
  int count = area.rows - 1;
  const char *line = last_lines(tail, &count);
  for (int row = 1; row <= count; row++, line += line_size(tail, line) + 1) {
    char escaped[LONGEST_LINE];
    escape_line(line, line_size(tail, line), escaped);
    move(area.top + row, area.left);
    put_line(screen, escaped, strlen(escaped), area.columns);
  }
}

static int left_columns(void) {
  return COLS < LEAST_COLUMNS ? COLS : COLS * 3 / 5 - 1;
}

static Area band_area(int band, bool is_right) {
  int rows = LINES - FIXED_ROWS;
  int low = rows / 4, middle = LINES < LEAST_ROWS ? 0 : rows / 3;
  int heights[] = {rows - middle - low, middle, low};
  int tops[] = {1, 1 + heights[0], 1 + rows - low};
  int left = is_right ? left_columns() + 1 : 0;
  return (Area){tops[band], left, is_right && left >= COLS ? 0 : heights[band],
                is_right ? COLS - left : left_columns()};
}

static Area pane_area(TrinePane pane) {
  int index = (int)pane - TRINE_PANE_SOURCE;
  return pane == TRINE_PANE_STATUS ? (Area){0, 0, 1, COLS} : band_area(index / 2, index % 2);
}

static Area console_area(const Screen *screen) {
  Area area = band_area(2, false);
  const Tail *tail = &screen->console;
  int count = tail->line_count < (size_t)(LINES - FIXED_ROWS) ? (int)tail->line_count
                                                              : LINES - FIXED_ROWS - 1;
  const char *line = last_lines(tail, &count);
  if (count >= area.rows) {
    area.top -= count + 1 - area.rows;
    area.rows = count + 1;
    area.columns = COLS;
  }
  char escaped[LONGEST_LINE];
  for (; count > 0; count--, line += line_size(tail, line) + 1)
    if (escape_line(line, line_size(tail, line), escaped) > (size_t)area.columns)
      area.columns = COLS;
  return area;
}

static int put_on_terminal(int byte) {
  return fputc(byte, stderr);
}

static void paint(Screen *screen, bool is_running) {
  int prompt_row = LINES - 2;
  erase();
  attrset(A_REVERSE);
  mvhline(0, 0, ' ' | A_REVERSE, COLS);
  const char *status = screen->panes[TRINE_PANE_STATUS];
  status = is_running || !status ? "running; Ctrl-C stops it" : status;
  move(0, 1);
  put_line(screen, status, strcspn(status, "\n"), COLS - 1);
  for (TrinePane pane = TRINE_PANE_SOURCE; pane < TRINE_PANE_COUNT; pane++)
    draw_pane(screen, pane, pane_area(pane));
  if (band_area(2, true).rows > 0)
    draw_tail(screen, &screen->output, "Output", band_area(2, true));
  draw_tail(screen, &screen->console, "Debugger", console_area(screen));
  attrset(A_DIM);
  mvaddnstr(LINES - 1, 0, hints, COLS - 1);
  attrset(A_NORMAL);
  // The line editor has written on these rows and moved the cursor, unknown to curses.
  tputs(tiparm(tigetstr("cup"), prompt_row, 0), 1, put_on_terminal);
  fflush(stderr);
  wredrawln(stdscr, prompt_row, 2);
  move(prompt_row, 0);
  refresh();
}

static void fetch_panes(Screen *screen) {
  for (TrinePane pane = 0; pane < TRINE_PANE_COUNT; pane++) {
    Area area = pane_area(pane);
    free(screen->panes[pane]);
    screen->panes[pane] =
        area.rows < 1 ? NULL
                      : strdup(trine_debugger_pane(screen->debugger, pane, (unsigned)area.columns,
                                                   (unsigned)area.rows - 1));
  }
}

// Reading ----------------------------------------------------------------------------------------

static void follow_size(void) {
  struct winsize size;
  if (was_resized && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
    resize_term(size.ws_row, size.ws_col);
  if (was_resized)
    clearok(curscr, true);
  was_resized = false;
}

static void show_choices(void *user, const char *choices) {
  Screen *screen = user;
  screen->console.line_count = 0;
  for (size_t used = 0, size; *choices; choices += size + 1, used += size + 2) {
    size = strcspn(choices, "\n");
    bool is_full = used > 0 && used + size >= (size_t)COLS;
    fprintf(screen->console_stream, "%s%.*s",
            is_full ? "\n"
            : used  ? "  "
                    : "",
            (int)size, choices);
    used = is_full ? 0 : used;
  }
  fputc('\n', screen->console_stream);
  fflush(screen->console_stream);
  clearok(curscr, true);
  paint(screen, false);
}

// Ctrl-C drops a command's line, and ends the wait for input. NULL then, and at the end of input.
static const char *read_line(Screen *screen, const char *prompt, bool is_command) {
  for (;;) {
    follow_size();
    if (is_command)
      fetch_panes(screen);
    paint(screen, !is_command);
    const char *line;
    EditResult result = editor_read(&screen->editor, prompt, is_command, &line);
    reset_prog_mode();
    if (line && strlen(prompt) + strlen(line) >= (size_t)COLS)
      clearok(curscr, true);  // It has wrapped, and may have scrolled the screen.
    if (result == EDIT_SIGNALLED && was_resized)
      editor_resume(&screen->editor);
    else if (result != EDIT_SIGNALLED || !is_command)
      return line;
  }
}

static int64_t present_tick(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / (1000000000 / TICKS_PER_SECOND);
}

const char *screen_read_command(Screen *screen, const char *prompt) {
  const char *line = read_line(screen, prompt, true);
  screen->console.line_count = 0;
  if (line)
    paint(screen, true);
  return line;
}

size_t screen_read_input(Screen *screen, char *bytes, size_t size) {
  if (!screen->input || !screen->input[screen->input_used]) {
    const char *line = read_line(screen, "(input) ", false);
    free(screen->input);
    screen->input = line ? strdup(line) : NULL;
    screen->input_used = 0;
    if (!screen->input)
      return 0;
    screen_add_output(screen, line, strlen(line));
  }
  size = strnlen(screen->input + screen->input_used, size);
  memcpy(bytes, screen->input + screen->input_used, size);
  screen->input_used += size;
  return size;
}

void screen_add_output(Screen *screen, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    tail_add(&screen->output, bytes[i]);
  int64_t tick = present_tick();
  screen->writes_in_tick = tick == screen->last_tick ? screen->writes_in_tick + 1 : 0;
  screen->last_tick = tick;
  if (screen->writes_in_tick < PAINTS_PER_TICK)
    paint(screen, true);
}

FILE *screen_console(const Screen *screen) {
  return screen->console_stream;
}

bool screen_covers_output(const Screen *screen) {
  return screen->covers_output;
}

// Opening ----------------------------------------------------------------------------------------

static void choose_attributes(Screen *screen) {
  const char *no_colour = getenv("NO_COLOR");
  screen->marked = A_REVERSE;
  screen->titled = A_BOLD;
  if ((no_colour && *no_colour) || !has_colors() || start_color() == ERR ||
      use_default_colors() == ERR)
    return;
  init_pair(MARK_PAIR, COLOR_YELLOW, -1);
  init_pair(TITLE_PAIR, COLOR_CYAN, -1);
  screen->marked |= COLOR_PAIR(MARK_PAIR);
  screen->titled |= COLOR_PAIR(TITLE_PAIR);
}

// The editor comes first, so that it takes the terminal's ordinary modes for those to restore.
static bool open_terminal(Screen *screen) {
  setlocale(LC_CTYPE, "");
  sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize, .sa_flags = SA_ONSTACK}, NULL);
  if (!editor_open(&screen->editor))
    return false;
  screen->terminal = newterm(NULL, stderr, stdin);
  if (!screen->terminal) {
    editor_close(&screen->editor);
    return false;
  }
  noecho();
  cbreak();
  typeahead(-1);
  choose_attributes(screen);
  return true;
}

Screen *screen_open(TrineDebugger *debugger) {
  const char *name = getenv("TERM");
  if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO) || !name || strcmp(name, "dumb") == 0)
    return NULL;
  Screen *screen = calloc(1, sizeof *screen);
  if (!screen)
    return NULL;
  screen->debugger = debugger;
  screen->editor = (LineEditor){.debugger = debugger, .show_choices = show_choices, .user = screen};
  screen->covers_output = isatty(STDOUT_FILENO);
  screen->console_stream =
      fopencookie(&screen->console, "w", (cookie_io_functions_t){.write = write_to_console});
  if (screen->console_stream && open_terminal(screen))
    return screen;
  if (screen->console_stream)
    fclose(screen->console_stream);
  free(screen);
  return NULL;
}

void screen_close(Screen *screen) {
  endwin();
  editor_close(&screen->editor);
  delscreen(screen->terminal);
  if (screen->covers_output)
    fwrite(screen->output.text, 1, screen->output.size, stdout);
  fclose(screen->console_stream);
  for (TrinePane pane = 0; pane < TRINE_PANE_COUNT; pane++)
    free(screen->panes[pane]);
  free(screen->input);
  free(screen);
}
