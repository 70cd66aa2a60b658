// Line editing for the debugger, with history and completion.
#pragma once

#include <histedit.h>
#include <trine/trine.h>

typedef struct {
  EditLine *line;
  History *history;
  TrineDebugger *debugger;
  const char *prompt;
  bool is_command;
  void (*show_choices)(void *user, const char *choices);  // A line for each.
  void *user;
} LineEditor;

// The caller has set `debugger` and the last two fields. False when memory has run out.
bool editor_open(LineEditor *editor);
void editor_close(LineEditor *editor);

typedef enum { EDIT_DONE, EDIT_ENDED, EDIT_SIGNALLED } EditResult;

// The line has its line end. Only commands are remembered and completed.
EditResult editor_read(LineEditor *editor, const char *prompt, bool is_command, const char **line);
// After a signal: the next read goes on with the same line, at the terminal's new size.
void editor_resume(LineEditor *editor);
