#include "base/source.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_MAPPED_SIZE = 1 << 20 };

static void free_line_tables(Source *source) {
  VEC_FREE(&source->line_origins);
  VEC_FREE(&source->markers);
  VEC_FREE(&source->line_starts);
}

static void source_free(Source *source) {
  free_line_tables(source);
  if (source->storage == SOURCE_IN_ARENA)
    return;
  free(source->name);
  if (source->storage == SOURCE_MAPPED)
    munmap((void *)source->text.data, source->text.size + SOURCE_PADDING);
  else
    free((void *)source->text.data);
  free(source);
}

static Source *refuse(Bytes *bytes, int error) {
  VEC_FREE(bytes);
  errno = error;
  return NULL;
}

static uint64_t next_start(const Sources *sources) {
  const Source *last = sources->items.count ? VEC_LAST(&sources->items) : NULL;
  return last ? last->start + last->text.size + 1 : 1;
}

// Takes over the text, unless it fails.
static Source *add_source(Sources *sources, const char *name, Str text) {
  uint64_t start = next_start(sources);
  if (text.size > SOURCE_MAX_SIZE || start + text.size >= UINT32_MAX) {
    errno = EFBIG;
    return NULL;
  }
  Source *source = VEC_RESERVE(&sources->items, 1) ? malloc(sizeof *source) : NULL;
  char *own_name = source ? malloc(strlen(name) + 1) : NULL;
  if (!own_name) {
    free(source);
    errno = ENOMEM;
    return NULL;
  }
  *source = (Source){.name = memcpy(own_name, name, strlen(name) + 1),
                     .text = text,
                     .start = (SourcePosition)start};
  sources->items.items[sources->items.count++] = source;
  return source;
}

// Takes over the bytes.
static Source *adopt(Sources *sources, const char *name, Bytes *bytes) {
  size_t size = bytes->count;
  if (!bytes_fill(bytes, 0, SOURCE_PADDING))
    return refuse(bytes, ENOMEM);
  Source *source = add_source(sources, name, (Str){(const char *)bytes->items, size});
  return source ? source : refuse(bytes, errno);
}

// The file goes over the start of a longer run of zeros, which supplies the padding.
static Source *map_file(Sources *sources, const char *name, int descriptor, size_t size) {
  char *text = mmap(NULL, size + SOURCE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (text == MAP_FAILED)
    return NULL;
  bool is_mapped = mmap(text, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == text;
  Source *source = is_mapped ? add_source(sources, name, (Str){text, size}) : NULL;
  if (source)
    source->storage = SOURCE_MAPPED;
  else
    munmap(text, size + SOURCE_PADDING);
  return source;
}

Source *sources_read(Sources *sources, const char *name, int descriptor) {
  Bytes bytes = {0};
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return NULL;
  bool may_map = sources->maps_files && status.st_size >= LEAST_MAPPED_SIZE &&
                 lseek(descriptor, 0, SEEK_CUR) == 0;
  Source *mapped = may_map ? map_file(sources, name, descriptor, (size_t)status.st_size) : NULL;
  if (mapped)
    return mapped;
  for (size_t expected = (size_t)status.st_size;; expected = 0) {
    if (bytes.count + expected > SOURCE_MAX_SIZE)
      return refuse(&bytes, EFBIG);
    if (!VEC_RESERVE(&bytes, expected + SOURCE_PADDING))
      return refuse(&bytes, ENOMEM);
    ssize_t got = read(descriptor, bytes.items + bytes.count, bytes.capacity - bytes.count);
    if (got < 0)
      return refuse(&bytes, errno);
    if (got == 0)
      return adopt(sources, name, &bytes);
    bytes.count += (size_t)got;
  }
}

Source *sources_add(Sources *sources, const char *name, Str text) {
  Bytes bytes = {0};
  if (!VEC_RESERVE(&bytes, text.size + SOURCE_PADDING) ||
      !bytes_append(&bytes, text.data, text.size))
    return refuse(&bytes, ENOMEM);
  return adopt(sources, name, &bytes);
}

Source *sources_add_expansion(Sources *sources, Str name, Str text) {
  uint64_t start = next_start(sources);
  bool fits = start + text.size < UINT32_MAX;
  size_t size = sizeof(Source) + name.size + 1 + text.size + SOURCE_PADDING;
  Source *source = fits ? arena_alloc(&sources->arena, size) : NULL;
  if (!source || !VEC_PUSH(&sources->items, source)) {
    errno = fits ? ENOMEM : EFBIG;
    return NULL;
  }
  source->name = memcpy(source + 1, name.data, name.size);
  source->text = (Str){source->name + name.size + 1, text.size};
  if (text.size > 0)
    memcpy(source->name + name.size + 1, text.data, text.size);
  source->start = (SourcePosition)start;
  source->storage = SOURCE_IN_ARENA;
  return source;
}

void sources_drop_expansion(Sources *sources) {
  Source *source = sources->items.items[--sources->items.count];
  const char *end = source->text.data + source->text.size + SOURCE_PADDING;
  free_line_tables(source);
  arena_give_back(&sources->arena, source, (size_t)(end - (const char *)source));
}

void sources_free(Sources *sources) {
  for (size_t i = 0; i < sources->items.count; i++)
    source_free(sources->items.items[i]);
  VEC_FREE(&sources->items);
  arena_free(&sources->arena);
}

static Source *source_at(const Sources *sources, SourcePosition position) {
  size_t low = 0;
  for (size_t high = sources->items.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (sources->items.items[middle]->start <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? sources->items.items[low - 1] : NULL;
}

Str sources_text(const Sources *sources, SourceSpan span) {
  const Source *source = source_at(sources, span.start);
  if (!source)
    return STR("");
  size_t offset = min_u64(span.start - source->start, source->text.size);
  return (Str){source->text.data + offset, min_u64(span.size, source->text.size - offset)};
}

// Records the start of every line after the first, up to the offset.
static bool index_lines(Source *source, size_t offset) {
  size_t at = source->line_starts.count ? VEC_LAST(&source->line_starts) : 0;
  while (at < offset) {
    const char *end = memchr(source->text.data + at, '\n', offset - at);
    if (!end)
      break;
    at = (size_t)(end + 1 - source->text.data);
    if (!VEC_PUSH(&source->line_starts, (uint32_t)at))
      return false;
  }
  return true;
}

// How many lines end before the offset, which must be indexed.
static size_t lines_before(const Source *source, size_t offset) {
  size_t before = 0;
  for (size_t high = source->line_starts.count; before < high;) {
    size_t middle = (before + high) / 2;
    if (source->line_starts.items[middle] <= offset)
      before = middle + 1;
    else
      high = middle;
  }
  return before;
}

bool sources_mark(Sources *sources, SourcePosition position, Str file, uint32_t line) {
  Source *source = source_at(sources, position);
  if (!index_lines(source, position - source->start))
    return false;
  uint32_t next = (uint32_t)lines_before(source, position - source->start) + 2;
  if (source->markers.count > 0 && VEC_LAST(&source->markers).line >= next)
    return true;
  const char *name = arena_copy(&sources->arena, file);
  return name && VEC_PUSH(&source->markers, (LineMarker){next, line - next, name});
}

static void follow_markers(const Source *source, SourceLine *line) {
  size_t passed = 0;
  for (size_t high = source->markers.count; passed < high;) {
    size_t middle = (passed + high) / 2;
    if (source->markers.items[middle].line <= line->line)
      passed = middle + 1;
    else
      high = middle;
  }
  if (passed > 0) {
    line->file = source->markers.items[passed - 1].file;
    line->line += source->markers.items[passed - 1].shift;
  }
}

SourceLine sources_locate(const Sources *sources, SourcePosition position) {
  Source *source = source_at(sources, position);
  size_t offset = source ? min_u64(position - source->start, source->text.size) : 0;
  if (!source || !index_lines(source, offset))
    return (SourceLine){0};
  size_t before = lines_before(source, offset);
  size_t start = before ? source->line_starts.items[before - 1] : 0;
  if (start == 0 && offset >= 3 && str_starts_with(source->text, STR("\xef\xbb\xbf")))
    start = 3;
  const char *first = source->text.data + start;
  const char *end = memchr(first, '\n', source->text.size - start);
  Str text = str_between(first, end ? end : source->text.data + source->text.size);
  text.size -= str_ends_with(text, STR("\r"));
  SourceLine line = {source, source->name, (uint32_t)before + 1, (uint32_t)(offset - start), text};
  if (source->line_origins.count > 0) {
    size_t known = min_u64(before, source->line_origins.count - 1);
    SourceLine origin = sources_locate(sources, source->line_origins.items[known]);
    line.file = origin.file;
    line.line = origin.line;
  } else if (source->body) {
    SourceLine body = sources_locate(sources, source->body);
    line.file = body.file;
    line.line += body.line - 1;
  } else {
    follow_markers(source, &line);
  }
  return line;
}

SourceLine sources_locate_use(const Sources *sources, SourcePosition position) {
  SourceLine line = sources_locate(sources, position);
  while (line.source && line.source->body && line.source->origin.start)
    line = sources_locate(sources, line.source->origin.start);
  return line;
}
