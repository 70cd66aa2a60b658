// The debugger as a person meets it: commands in, text out.
//
// commands.c reads a command and moves the program, points.c and values.c have the other commands,
// and panes.c draws the parts of a screen.
#pragma once

#include "inspect/debug/navigator.h"
#include "inspect/places.h"

typedef struct {
  Navigator navigator;
  Machine *machine;
  Places places;
  CpuState before;          // The last move or edit.
  uint64_t memory_address;  // What the memory pane shows.
  Text repeated;            // The command that an empty line stands for.
  // What the last command had to say.
  Text out, error;
  bool reached_ending, quits;
} Debugger;

// It must stay where it is. `places.functions` is filled in.
void debugger_init(Debugger *d, Process *process, Places places, size_t memory_limit,
                   uint64_t instruction_limit);
void debugger_free(Debugger *d);
void debugger_command(Debugger *d, Str line);
// Adds a line for each word that could take the place of the last one. Returns where that starts.
size_t debugger_complete(const Debugger *d, Str line, Text *out);

// Each adds lines, of which the first is a title. See TrinePane.
typedef void PaneDrawer(Debugger *d, Text *out, unsigned columns, unsigned rows);
PaneDrawer draw_status, draw_source, draw_registers, draw_frame, draw_memory;
#define MARK_ON "\016"
#define MARK_OFF "\017"

// For those files ---------------------------------------------------------------------------------

// `variant` tells apart the commands that share a function. False after an error.
typedef bool Command(Debugger *d, Str arguments, unsigned variant);
Command command_break, command_watch, command_delete, command_points;
Command command_print, command_set, command_memory, command_registers;

// Returns false.
bool debugger_fail(Debugger *d, const char *format, ...) PRINTF_LIKE(2);
Str take_word(Str *text);
// Takes an expression from the text, and gives its value.
bool take_value(Debugger *d, Str *text, uint64_t *value);
bool expect_end(Debugger *d, Str text);
// A line, FILE:LINE, a label or *ADDRESS. With no text, the present place.
bool parse_location(Debugger *d, Str text, uint64_t *address);
// "main+8 at sum.s:12".
void add_place(Text *out, const Debugger *d, uint64_t address);
void add_flags(Text *out, const CpuState *cpu);
bool register_has_changed(const Debugger *d, const IsaRegister *reg);
void add_memory_row(Text *out, const Debugger *d, uint64_t address, unsigned count);
void add_source_lines(Text *out, Debugger *d, uint64_t address, unsigned columns, unsigned rows,
                      bool has_marks);
// False when there is no frame.
bool add_live_frame(Text *out, Debugger *d, unsigned columns);
SourceLine written_line(const Debugger *d, uint64_t address);

static inline uint64_t debugger_word_mask(const Debugger *d) {
  return low_mask(8U * d->machine->isa->word_bytes);
}
