// Preprocesses whole files: the input, what it includes, and the definitions that come first.
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/include.h"
#include "asm/preprocess/state.h"

typedef struct {
  Text spelling;  // With its quotes or angle brackets.
  Str name;
  char path[PATH_MAX];
  int descriptor;  // -1 when there is no such file, and `error` says why.
  int error;
  Text built_in;
} Header;

void pp_read_source(Preprocessor *pp, const Source *source, uint64_t identity) {
  PpFile file = {lex_open(source, 0, pp->diags), identity, pp->conditions.count};
  PpFile *outer = pp->file;
  pp->file = &file;
  PpTokens line = {0};
  PpTokens expanded = {0};
  for (; pp_read_text_line(pp, &line); expanded.count = 0) {
    if (!pp_expand(pp, pp_view(&line), EXPAND_LINE, &expanded))
      continue;
    pp_write(&pp->output, pp_view(&expanded));
    text_add_char(&pp->output, '\n');
    if (pp->output.failed || !VEC_PUSH(&pp->origins, pp->line.start))
      pp_out_of_memory(pp);
  }
  if (pp->conditions.count > file.outer_conditions && !pp->has_stopped)
    diag_error(pp->diags, VEC_LAST(&pp->conditions).where, "this conditional has no #endif");
  pp->conditions.count = file.outer_conditions;
  pp->file = outer;
  VEC_FREE(&line);
  VEC_FREE(&expanded);
}

// Frees the text.
static void read_made_up(Preprocessor *pp, const char *name, Text *text) {
  const Source *source = text->failed ? NULL : sources_add(pp->sources, name, text_view(text));
  text_free(text);
  if (source)
    pp_read_source(pp, source, 0);
  else
    pp_out_of_memory(pp);
}

static bool read_header_name(Preprocessor *pp, PpSlice tokens, Header *header) {
  PpTokens expanded = {0};
  bool is_computed = tokens.count > 0 && tokens.items[0].kind == PP_NAME;
  bool ok = !is_computed || pp_expand(pp, tokens, EXPAND_ALONE, &expanded);
  pp_write(&header->spelling, is_computed ? pp_view(&expanded) : tokens);
  VEC_FREE(&expanded);
  if (!ok || header->spelling.failed)
    return ok && pp_out_of_memory(pp);
  const char *open = skip_chars(text_string(&header->spelling), CHAR_BLANK);
  const char *close =
      *open == '"' || *open == '<' ? strchr(open + 1, *open == '<' ? '>' : '"') : NULL;
  if (!close || close == open + 1)
    return pp_error(pp, "#include needs a \"file\" or a <file>");
  header->name = str_between(open + 1, close);
  return true;
}

static bool find_header(Preprocessor *pp, PpSlice tokens, Header *header) {
  *header = (Header){.descriptor = -1};
  if (!read_header_name(pp, tokens, header) || !pp_charge(pp, PP_FILE_WORK))
    return false;
  const char *from = header->name.data[-1] == '"' ? pp->file->lex.source->name : NULL;
  header->descriptor =
      include_open(&pp->options->files, from, header->name, ASM_FILE_SOURCE, header->path);
  header->error = errno;
  if (header->descriptor < 0 && pp_write_system_header(header->name, &header->built_in))
    header->error = 0;
  return true;
}

static void close_header(Header *header) {
  if (header->descriptor >= 0)
    close(header->descriptor);
  header->descriptor = -1;
  text_free(&header->spelling);
  text_free(&header->built_in);
}

static bool report_unread(Preprocessor *pp, const Header *header, int error) {
  pp_error(pp, "can't include '%.*s': %s", STR_ARGS(header->name), strerror(error));
  pp->has_stopped = true;
  if (error == ENOENT)
    return diag_hint(pp->diags,
                     "-I adds a folder; <asm/unistd.h> and <sys/syscall.h> are built in");
  return error == EACCES && diag_hint(pp->diags, "-I and --dir open a folder to includes");
}

static bool read_header(Preprocessor *pp, Header *header) {
  if (header->descriptor < 0) {
    if (header->error)
      return report_unread(pp, header, header->error);
    pp->work += header->built_in.count;
    read_made_up(pp, "<built-in>", &header->built_in);
    return true;
  }
  struct stat status;
  if (fstat(header->descriptor, &status) != 0)
    return report_unread(pp, header, errno);
  uint64_t identity = include_identity(&status);
  if (map_get(&pp->included_once, identity))
    return true;
  Source *source = sources_read(pp->sources, header->path, header->descriptor);
  if (!source)
    return report_unread(pp, header, errno);
  close_header(header);
  source->origin = pp->line;
  pp->work += source->text.size;
  pp_read_source(pp, source, identity);
  return true;
}

bool pp_include(Preprocessor *pp, PpSlice tokens) {
  if (pp->include_depth == PP_MAX_NESTING) {
    pp->has_stopped = true;
    return pp_error(pp, "includes are nested more than %d deep", PP_MAX_NESTING);
  }
  Header header;
  pp->include_depth++;
  bool ok = find_header(pp, tokens, &header) && read_header(pp, &header);
  pp->include_depth--;
  close_header(&header);
  return ok;
}

bool pp_can_include(Preprocessor *pp, PpSlice tokens) {
  Header header;
  bool exists = find_header(pp, tokens, &header) && (header.descriptor >= 0 || header.error == 0);
  close_header(&header);
  return exists;
}

static void predefine(Preprocessor *pp, const char *predefined) {
  pp_set_macro(pp, STR("__FILE__"), (PpMacro){.kind = MACRO_FILE});
  pp_set_macro(pp, STR("__LINE__"), (PpMacro){.kind = MACRO_LINE});
  pp_set_macro(pp, STR("__COUNTER__"), (PpMacro){.kind = MACRO_COUNTER});
  Text text = {0};
  text_printf(&text, "#define __ASSEMBLER__ 1\n#define __has_include __has_include\n%s\n",
              predefined);
  for (size_t i = 0; i < pp->options->definition_count; i++) {
    const char *definition = pp->options->definitions[i];
    const char *equals = definition + strcspn(definition, "=");
    text_printf(&text, "#define %.*s %s\n", (int)(equals - definition), definition,
                *equals ? equals + 1 : "1");
  }
  read_made_up(pp, "<command line>", &text);
}

static const Source *keep_output(Preprocessor *pp, const Source *input) {
  Source *output = sources_add(pp->sources, input->name, text_view(&pp->output));
  if (!output) {
    diag_error(pp->diags, NO_SPAN, "can't preprocess '%s': %s", input->name, strerror(errno));
    return NULL;
  }
  output->line_origins.items = pp->origins.items;
  output->line_origins.count = output->line_origins.capacity = pp->origins.count;
  pp->origins.items = NULL;
  return output;
}

const Source *preprocess(const AsmOptions *options, const char *predefined, Sources *sources,
                         const Source *input, Diags *diags) {
  size_t earlier_errors = diags->error_count;
  Preprocessor pp = {.options = options, .sources = sources, .diags = diags};
  predefine(&pp, predefined);
  pp_read_source(&pp, input, 0);
  bool ok = diags->error_count == earlier_errors && !pp.has_stopped;
  const Source *output = ok ? keep_output(&pp, input) : NULL;
  arena_free(&pp.arena);
  names_free(&pp.names);
  map_free(&pp.included_once);
  text_free(&pp.output);
  VEC_FREE(&pp.macros);
  VEC_FREE(&pp.conditions);
  VEC_FREE(&pp.origins);
  return output;
}

// `# define the loop` and `#include the carry` are comments.
static bool is_plain_directive(const char *at) {
  if (strncmp(at, "#define", STR("#define").size) == 0) {
    at += STR("#define").size;
    return char_is(*at, CHAR_BLANK) && char_is(*skip_chars(at, CHAR_BLANK), CHAR_NAME_START);
  }
  if (strncmp(at, "#include", STR("#include").size) != 0)
    return false;
  at = skip_chars(at + STR("#include").size, CHAR_BLANK);
  return *at == '<' || *at == '"';
}

static bool starts_line(const char *at, const char *first) {
  while (at > first && char_is(at[-1], CHAR_BLANK))
    at--;
  return at == first || at[-1] == '\n';
}

bool preprocess_is_needed(const Source *source) {
  const char *first = lex_open(source, 0, NULL).at;
  const char *end = source->text.data + source->text.size;
  for (const char *at = first; (at = memchr(at, '#', (size_t)(end - at))); at++)
    if ((at[1] == 'd' || at[1] == 'i') && is_plain_directive(at) && starts_line(at, first))
      return true;
  return false;
}
