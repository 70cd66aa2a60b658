#include "api/reporting.h"

#include <stdio.h>

_Static_assert((int)TRINE_DEBUG == DIAG_DEBUG && (int)TRINE_ERROR == DIAG_ERROR,
               "severities are converted by casting");

void reporting_init(Reporting *reporting, TrineReporter reporter, SharedSources *shared) {
  *reporting = (Reporting){
      .reporter = reporter,
      .shared = shared,
      .diags = {.least_kept =
                    reporter.least < TRINE_WARNING ? (DiagSeverity)reporter.least : DIAG_WARNING,
                .warnings_are_errors = reporter.is_strict}};
}

void reporting_free(Reporting *reporting) {
  diags_free(&reporting->diags);
}

static SourceLine line_at(const Reporting *reporting, SourcePosition position) {
  if (!reporting->shared || position == 0)
    return (SourceLine){0};
  pthread_mutex_lock(&reporting->shared->lock);
  SourceLine line = sources_locate(&reporting->shared->sources, position);
  pthread_mutex_unlock(&reporting->shared->lock);
  return line;
}

TrineLocation reporting_locate(const Reporting *reporting, SourceSpan span) {
  SourceLine line = line_at(reporting, span.start);
  if (!line.source)
    return (TrineLocation){0};
  size_t offset = min_u64(line.offset, line.text.size);
  uint32_t column = 1;
  for (size_t i = 0; i < offset; i++)
    column += (line.text.data[i] & 0xc0) != 0x80;
  return (TrineLocation){.file = line.file,
                         .line = line.line,
                         .column = column,
                         .text = line.text.data,
                         .text_size = line.text.size,
                         .span_offset = offset,
                         .span_size = min_u64(span.size, line.text.size - offset)};
}

void reporting_find_origins(const Reporting *reporting, SourceSpan span, Origins *origins) {
  origins->count = 0;
  for (const Source *source; (source = line_at(reporting, span.start).source);) {
    span = source->origin;
    if (span.start == 0)
      break;
    // Past the limit, the last note is the outermost, which is the line that the user wrote.
    size_t at = origins->count < MOST_ORIGINS ? origins->count++ : MOST_ORIGINS - 1;
    snprintf(origins->texts[at], ORIGIN_TEXT_SIZE,
             source->body ? "in '%s', expanded here" : "included from here", source->name);
    origins->notes[at] = (TrineNote){reporting_locate(reporting, span), origins->texts[at]};
  }
}

static void hand_over(Reporting *reporting, const TrineDiagnostic *diagnostic) {
  const TrineLocation *where = &diagnostic->where;
  if (diagnostic->severity == TRINE_ERROR && !*reporting->first_error) {
    char *text = reporting->first_error;
    size_t size = sizeof reporting->first_error;
    if (where->file)
      snprintf(text, size, "%s:%u:%u: %s", where->file, (unsigned)where->line,
               (unsigned)where->column, diagnostic->text);
    else
      snprintf(text, size, "%s", diagnostic->text);
  }
  if (reporting->reporter.report && diagnostic->severity >= reporting->reporter.least)
    reporting->reporter.report(reporting->reporter.user, diagnostic);
}

static void hand_over_text(Reporting *reporting, TrineSeverity severity, const char *text) {
  hand_over(reporting, &(TrineDiagnostic){.severity = severity, .text = text, .hint = ""});
}

static void hand_over_diag(Reporting *reporting, const Diag *diag) {
  Origins origins;
  TrineNote notes[MOST_ORIGINS + 1];
  reporting_find_origins(reporting, diag->where, &origins);
  size_t count = origins.count;
  memcpy(notes, origins.notes, count * sizeof *notes);
  if (*diag->related_text)
    notes[count++] = (TrineNote){reporting_locate(reporting, diag->related), diag->related_text};
  hand_over(reporting, &(TrineDiagnostic){.severity = (TrineSeverity)diag->severity,
                                          .where = reporting_locate(reporting, diag->where),
                                          .text = diag->text,
                                          .hint = diag->hint,
                                          .notes = notes,
                                          .note_count = count});
}

bool reporting_flush(Reporting *reporting) {
  Diags *diags = &reporting->diags;
  // Work that went on without memory may have found errors that aren't there.
  for (size_t i = 0; i < diags->kept.count && !diags->out_of_memory; i++)
    hand_over_diag(reporting, &diags->kept.items[i]);
  diags->kept.count = 0;
  diags->last_was_kept = false;
  if (diags->out_of_memory && !reporting->has_told_of_memory) {
    reporting->has_told_of_memory = true;
    hand_over_text(reporting, TRINE_ERROR, "out of memory");
  }
  bool has_more_errors = diags->error_count > DIAG_MAX_KEPT;
  if ((has_more_errors || diags->warning_count > DIAG_MAX_KEPT) && !reporting->has_told_of_cap) {
    char text[64];
    snprintf(text, sizeof text, "too many %s: only the first %d are shown",
             has_more_errors ? "errors" : "warnings", DIAG_MAX_KEPT);
    reporting->has_told_of_cap = true;
    hand_over_text(reporting, has_more_errors ? TRINE_ERROR : TRINE_WARNING, text);
  }
  return diags->error_count == 0;
}
