#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

#include "cli/print.h"

// JSON holds only UTF-8, so the text is escaped as it is for a terminal.
static json_t *escaped_string(const char *text) {
  Gathered escaped;
  escaped.stream = open_memstream(&escaped.text, &escaped.size);
  if (!escaped.stream)
    return NULL;
  print_escaped(escaped.stream, text, strlen(text), 0);
  json_t *string = fclose(escaped.stream) == 0 ? json_string(escaped.text) : NULL;
  free(escaped.text);
  return string;
}

static json_t *with_location(json_t *object, const TrineLocation *where) {
  if (where->file)
    json_object_update_new(object, json_pack("{so si si}", "file", escaped_string(where->file),
                                             "line", where->line, "column", where->column));
  return object;
}

json_t *diagnostic_as_json(const TrineDiagnostic *diagnostic) {
  json_t *notes = diagnostic->note_count ? json_array() : NULL;
  for (size_t i = 0; i < diagnostic->note_count; i++) {
    const TrineNote *note = &diagnostic->notes[i];
    json_t *entry = json_pack("{so}", "message", escaped_string(note->text));
    json_array_append_new(notes, with_location(entry, &note->where));
  }
  json_t *frames = diagnostic->frame_count ? json_array() : NULL;
  for (size_t i = 0; i < diagnostic->frame_count; i++) {
    const TrineFrame *frame = &diagnostic->frames[i];
    json_t *entry = json_pack("{so sI sI}", "function", escaped_string(frame->function), "address",
                              (json_int_t)frame->address, "count", (json_int_t)frame->count);
    json_array_append_new(frames, with_location(entry, &frame->where));
  }
  json_t *hint = *diagnostic->hint ? escaped_string(diagnostic->hint) : NULL;
  json_t *object = json_pack("{ss so so* so* so*}", "severity", severity_name(diagnostic->severity),
                             "message", escaped_string(diagnostic->text), "hint", hint, "notes",
                             notes, "backtrace", frames);
  return with_location(object, &diagnostic->where);
}

char *report_as_json(Ending ending, json_t *diagnostics) {
  static const char outcomes[][8] = {"exit", "error", "fault", "limit"};
  json_t *report =
      json_pack("{si ss sI sO}", "status", ending.status, "outcome", outcomes[ending.outcome],
                "instructions", (json_int_t)ending.instructions, "diagnostics", diagnostics);
  char *text = json_dumps(report, JSON_INDENT(2));
  char *line = NULL;
  if (text && asprintf(&line, "%s\n", text) < 0)
    line = NULL;
  free(text);
  json_decref(report);
  return line;
}
