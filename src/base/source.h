// The texts that one build reads: files, and what macros expand to.
//
// All of them share one space of 32-bit positions, so a place in any source is a single number
// that instructions, fixups and symbols can afford to keep. Lines are counted only when someone
// asks. A zeroed Sources is empty.
#pragma once

#include "base/arena.h"
#include "base/str.h"
#include "base/vec.h"

// Position 0 is nowhere.
typedef uint32_t SourcePosition;

typedef struct {
  SourcePosition start;
  uint32_t size;
} SourceSpan;

#define NO_SPAN ((SourceSpan){0, 0})

enum {
  // This many NULs follow every text, so that a scanner may load whole words near its end.
  SOURCE_PADDING = 64,
  SOURCE_MAX_SIZE = 1 << 30,
};

// A C preprocessor's `# LINE "FILE"`: from `line` of a source on, lines count as another file's.
typedef struct {
  uint32_t line;
  uint32_t shift;  // From a line of the source to the line of that file.
  const char *file;
} LineMarker;

typedef struct {
  char *name;
  Str text;
  SourcePosition start;  // Of the text's first byte.
  SourceSpan origin;     // The include or macro call that brought it in, if any.
  // For an expansion, where the text that it was made from begins. Their lines correspond.
  SourcePosition body;
  enum { SOURCE_ALLOCATED, SOURCE_IN_ARENA, SOURCE_MAPPED } storage;
  VEC(SourcePosition) line_origins;  // For a preprocessed text, where each line came from.
  VEC(LineMarker) markers;
  VEC(uint32_t) line_starts;
} Source;

typedef struct {
  VEC(Source *) items;
  Arena arena;
  // Large files are mapped and not copied. Shortening one then kills the process with SIGBUS.
  bool maps_files;
} Sources;

// Each returns NULL and sets errno when it fails; EFBIG means that a size limit was passed.
// `sources_read` reads a descriptor to its end and leaves it open.
Source *sources_read(Sources *sources, const char *name, int descriptor);
Source *sources_add(Sources *sources, const char *name, Str text);
// The same, but cheaper, for the many short texts that macros make.
Source *sources_add_expansion(Sources *sources, Str name, Str text);
// Forgets the latest source, an expansion that nothing refers to. Its positions are used again.
void sources_drop_expansion(Sources *sources);
// Says that the line after the one at `position` is `line` of `file`. Markers come in order, and
// one that doesn't is ignored. False when memory has run out.
bool sources_mark(Sources *sources, SourcePosition position, Str file, uint32_t line);
void sources_free(Sources *sources);

static inline SourceSpan source_span(const Source *source, Str part) {
  return (SourceSpan){source->start + (uint32_t)(part.data - source->text.data),
                      (uint32_t)part.size};
}

// The text under a span; empty for NO_SPAN.
Str sources_text(const Sources *sources, SourceSpan span);

typedef struct {
  const Source *source;  // NULL for nowhere.
  const char *file;      // With `line`, where a person finds it: an expansion's macro body.
  uint32_t line;         // From 1.
  uint32_t offset;       // In bytes from the start of `text`.
  Str text;              // The whole line as it was assembled, without its end.
} SourceLine;

SourceLine sources_locate(const Sources *sources, SourcePosition position);
// The same, but for a place in what a macro made, the line of the outermost call.
SourceLine sources_locate_use(const Sources *sources, SourcePosition position);
