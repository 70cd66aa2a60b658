// The debugger's full screen, drawn on standard error. There is one at a time.
#pragma once

#include <stdio.h>
#include <trine/trine.h>

typedef struct Screen Screen;

// NULL unless standard input and error are a terminal that can move its cursor.
Screen *screen_open(TrineDebugger *debugger);
// Leaves the end of the program's output on the terminal.
void screen_close(Screen *screen);

// Shows the program's state and waits for a line, which is good until the next. NULL at the end.
const char *screen_read_command(Screen *screen, const char *prompt);
// What is written here appears above the prompt.
FILE *screen_console(const Screen *screen);

// For the program, while it runs.
size_t screen_read_input(Screen *screen, char *bytes, size_t size);
void screen_add_output(Screen *screen, const char *bytes, size_t size);
// Whether standard output is the terminal too.
bool screen_covers_output(const Screen *screen);
