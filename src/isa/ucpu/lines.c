// Cuts UCPU source into lines and lists: comments, quotes and `#include`.
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/include.h"
#include "isa/ucpu/assembler.h"

enum { MAX_INCLUDE_DEPTH = 200, MAX_CHARACTER_BYTES = 6 };

typedef struct {
  UcpuLines *lines;
  Sources *sources;
  const AsmFiles *includes;
  Diags *diags;
  Map inserted;  // Files, by identity.
  unsigned depth;
} LineReader;

// Past the string or character literal at `at`. A string that isn't closed takes the whole text,
// and a lone apostrophe only itself.
static const char *skip_quoted(const char *at, const char *end) {
  bool is_string = *at == '"';
  if (!is_string && end - at > MAX_CHARACTER_BYTES)
    end = at + MAX_CHARACTER_BYTES;
  for (const char *inside = at + 1; inside < end; inside += *inside == '\\' ? 2 : 1)
    if (*inside == *at)
      return inside + 1;
  return is_string ? end : at + 1;
}

static const char *skip_token(const char *at, const char *end) {
  return *at == '"' || *at == '\'' ? skip_quoted(at, end) : at + 1;
}

const char *ucpu_find_outside(Str text, const char *wanted) {
  size_t depth = 0;
  const char *at = text.data;
  for (; at < end_of(text); at = skip_token(at, end_of(text))) {
    if (*at == '[')
      depth++;
    else if (*at == ']' && depth > 0)
      depth--;
    else if (depth == 0 && *at && !char_is(*at, CHAR_NAME) && strchr(wanted, *at))
      break;
  }
  return at;
}

bool ucpu_next_item(Str *list, Str *item) {
  if (!list->data)
    return false;
  const char *comma = ucpu_find_outside(*list, ",");
  *item = str_trim(str_between(list->data, comma));
  *list = comma < end_of(*list) ? str_between(comma + 1, end_of(*list)) : (Str){0};
  return true;
}

static Str without_comment(const Source *source, Str line) {
  Lexer lex = {line.data, source, NULL, LEX_SEMICOLON_COMMENTS | LEX_LONE_HASH_COMMENTS};
  while (lex.at < end_of(line) && !lex_at_end(&lex))
    lex.at = skip_token(lex.at, end_of(line));
  return str_trim(str_between(line.data, lex.at));
}

// False for a file that was inserted before.
static bool note_file(LineReader *r, const struct stat *status) {
  uint64_t identity = include_identity(status);
  return !map_get(&r->inserted, identity) &&
         (map_put(&r->inserted, identity, 1) || diag_out_of_memory(r->diags));
}

static void read_source(LineReader *r, const Source *source);

static Str included_name(Str text) {
  if (text.size == 0 || (text.data[0] != '"' && text.data[0] != '<'))
    return text;
  bool is_closed = text.size >= 2 && end_of(text)[-1] == (text.data[0] == '<' ? '>' : '"');
  return (Str){text.data + 1, is_closed ? text.size - 2 : 0};
}

// False with errno set when the file can't be read.
static bool insert_file(LineReader *r, const Source *from, Str name, SourceSpan where) {
  char path[PATH_MAX];
  int descriptor = include_open(r->includes, from->name, name, ASM_FILE_SOURCE, path);
  if (descriptor < 0)
    return false;
  struct stat status;
  bool is_repeat = fstat(descriptor, &status) == 0 && !note_file(r, &status);
  Source *source = is_repeat ? NULL : sources_read(r->sources, path, descriptor);
  int error = errno;
  close(descriptor);
  if (source) {
    source->origin = where;
    r->depth++;
    read_source(r, source);
    r->depth--;
  }
  errno = error;
  return source || is_repeat;
}

static void include(LineReader *r, const Source *from, Str line, Str argument) {
  SourceSpan where = source_span(from, line);
  Str name = included_name(argument);
  if (name.size == 0) {
    diag_error(r->diags, where, "#include format error");
    diag_hint(r->diags, "name a file, as in #include \"lib.asm\"");
  } else if (r->depth == MAX_INCLUDE_DEPTH) {
    diag_error(r->diags, where, "includes are nested more than %d deep", MAX_INCLUDE_DEPTH);
  } else if (insert_file(r, from, name, where)) {
    return;
  } else if (errno == ENOENT) {
    diag_error(r->diags, where, "Include file '%.*s' not found", STR_ARGS(name));
    diag_hint(r->diags, "it is looked for beside %s, and in each -I folder", from->name);
  } else {
    int error = errno;
    diag_error(r->diags, where, "can't include '%.*s': %s", STR_ARGS(name), strerror(error));
    if (error == EACCES)
      diag_hint(r->diags, "-I and --dir open a folder to includes");
  }
}

static void read_line(LineReader *r, const Source *source, Str line) {
  Str text = without_comment(source, line);
  if (text.size == 0)
    return;
  if (text.data[0] != '#') {
    if (!VEC_PUSH(r->lines, (UcpuLine){source, text}))
      diag_out_of_memory(r->diags);
    return;
  }
  Str word = str_between(text.data + 1, skip_chars(text.data + 1, CHAR_NAME));
  if (str_equal_ignoring_case(word, STR("include")))
    include(r, source, text, text_after(text, end_of(word)));
}

static void read_source(LineReader *r, const Source *source) {
  Lexer lex = lex_open(source, 0, r->diags);
  for (; !lex_at_end_of_source(&lex) && !diags_are_full(r->diags); lex.at++) {
    const char *start = skip_chars(lex.at, CHAR_BLANK);
    lex_skip_line(&lex);
    read_line(r, source, str_between(start, lex.at));
  }
}

void ucpu_read_lines(UcpuLines *lines, Sources *sources, const Source *const *files,
                     size_t file_count, const AsmFiles *includes, Diags *diags) {
  LineReader r = {.lines = lines, .sources = sources, .includes = includes, .diags = diags};
  for (size_t i = 0; i < file_count; i++) {
    struct stat status;
    if (!includes->open || stat(files[i]->name, &status) != 0 || note_file(&r, &status))
      read_source(&r, files[i]);
  }
  map_free(&r.inserted);
}
