#include "cli/line_editor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_LINES = 1000 };

static LineEditor *editor_of(EditLine *line) {
  LineEditor *editor;
  el_get(line, EL_CLIENTDATA, &editor);
  return editor;
}

static const char *give_prompt(EditLine *line) {
  return editor_of(line)->prompt;
}

// How many bytes all of the lines start with.
static size_t common_size(const char *choices) {
  size_t size = strcspn(choices, "\n");
  for (const char *choice = choices; *choice; choice += strcspn(choice, "\n") + 1)
    while (strncmp(choice, choices, size) != 0)
      size--;
  return size;
}

static unsigned char complete(EditLine *line, int key) {
  (void)key;
  LineEditor *editor = editor_of(line);
  const LineInfo *info = el_line(line);
  size_t size = (size_t)(info->cursor - info->buffer), start = 0;
  char *typed = editor->is_command ? strndup(info->buffer, size) : NULL;
  const char *choices = typed ? trine_debugger_complete(editor->debugger, typed, &start) : "";
  free(typed);
  if (!*choices)
    return CC_ERROR;
  size_t common = common_size(choices), known = size - start;
  bool is_only = choices[common] == '\n' && choices[common + 1] == '\0';
  if (common == known && !is_only) {
    editor->show_choices(editor->user, choices);
    el_set(line, EL_REFRESH);
    return CC_NORM;
  }
  char *rest = strndup(choices + known, common - known);
  if (rest)
    el_insertstr(line, rest);
  if (is_only)
    el_insertstr(line, " ");
  free(rest);
  return CC_REFRESH;
}

bool editor_open(LineEditor *editor) {
  editor->history = history_init();
  editor->line = editor->history ? el_init("trine", stdin, stderr, stderr) : NULL;
  if (!editor->line) {
    editor_close(editor);
    return false;
  }
  HistEvent event;
  history(editor->history, &event, H_SETSIZE, REMEMBERED_LINES);
  history(editor->history, &event, H_SETUNIQUE, 1);
  el_set(editor->line, EL_CLIENTDATA, editor);
  el_set(editor->line, EL_EDITOR, "emacs");
  el_set(editor->line, EL_HIST, history, editor->history);
  el_set(editor->line, EL_PROMPT, give_prompt);
  el_set(editor->line, EL_ADDFN, "complete", "Complete a command, label or register", complete);
  el_set(editor->line, EL_BIND, "^I", "complete", NULL);
  el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(editor->line, EL_BIND, "^L", "ed-redisplay", NULL);
  el_set(editor->line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
  return true;
}

void editor_close(LineEditor *editor) {
  if (editor->line)
    el_end(editor->line);
  if (editor->history)
    history_end(editor->history);
}

EditResult editor_read(LineEditor *editor, const char *prompt, bool is_command, const char **line) {
  editor->prompt = prompt;
  editor->is_command = is_command;
  int count;
  errno = 0;
  if (!(*line = el_gets(editor->line, &count)))
    return count < 0 && errno == EINTR ? EDIT_SIGNALLED : EDIT_ENDED;
  HistEvent event;
  if (is_command && count > 1)
    history(editor->history, &event, H_ENTER, *line);
  return EDIT_DONE;
}

void editor_resume(LineEditor *editor) {
  const LineInfo *info = el_line(editor->line);
  char *typed = strndup(info->buffer, (size_t)(info->lastchar - info->buffer));
  el_resize(editor->line);
  if (typed && *typed)
    el_push(editor->line, typed);
  free(typed);
}
