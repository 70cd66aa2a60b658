// The stack of texts being read, and finding the files that a source names.

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/pass.h"
#include "asm/pasted.h"

// What opening a file and making an expansion cost beyond their text, so that empty ones count.
enum { FILE_COST = 4096, EXPANSION_COST = 128 };

bool inputs_charge(Pass *pass, uint64_t size) {
  uint64_t limit = asm_expansion_limit(pass->as.options);
  if (size <= limit - pass->inputs.expanded) {
    pass->inputs.expanded += size;
    return true;
  }
  pass->inputs.flow = INPUT_STOP;
  diag_error(pass->as.diags, pass->as.where,
             "macros, repeats and includes expand to more than %d MiB", (int)(limit >> 20));
  return pass->as.options->memory_limit && diag_hint(pass->as.diags, ASM_EXPANSION_HINT);
}

static bool report_too_deep(Pass *pass, InputKind kind) {
  pass->inputs.flow = INPUT_STOP;
  diag_error(pass->as.diags, pass->as.where,
             "macros, repeats and includes are nested more than %d deep", INPUT_MAX_DEPTH);
  return diag_hint(pass->as.diags, kind == INPUT_FILE ? "does the file include itself?"
                                                      : "does a macro call itself without end?");
}

// The input isn't copied: reading a structure whole, just after its fields were written, stalls.
static inline bool run_from(Pass *pass, Input *input, const Source *source, const char *start) {
  Inputs *inputs = &pass->inputs;
  Lexer *lex = &pass->as.lex;
  input->outer = inputs->current;
  input->depth = input->outer ? input->outer->depth + 1 : 0;
  input->conditional_count = pass->conditionals.count;
  if (input->depth > INPUT_MAX_DEPTH)
    return report_too_deep(pass, input->kind);
  const Source *outer_source = lex->source;
  const char *outer_at = lex->at;
  SourceSpan where = pass->as.where;
  const char *statement = pass->statement;
  lex->source = source;
  lex_move(lex, start);
  inputs->current = input;
  pass_read_statements(pass, input->end);
  conditionals_close(pass, input->conditional_count);
  inputs->current = input->outer;
  lex->source = outer_source;
  lex->at = outer_at;
  pass->as.where = where;
  pass->statement = statement;
  bool is_complete = inputs->flow == INPUT_GO_ON;
  if (inputs->flow == INPUT_EXIT_MACRO && input_is_macro_like(input))
    inputs->flow = INPUT_GO_ON;
  return is_complete;
}

bool inputs_run_repeat(Pass *pass, Str body) {
  Input input = {INPUT_REPEAT, .end = body.data + body.size};
  return run_from(pass, &input, pass->as.lex.source, body.data);
}

bool inputs_run_source(Pass *pass, Input input, const Source *source) {
  input.end = source->text.data + source->text.size;
  return run_from(pass, &input, source, lex_open(source, pass->as.lex.syntax, pass->as.diags).at);
}

// Grows whenever a name or a span is kept for later.
static uint64_t count_references(const Pass *pass) {
  const Object *object = pass->as.object;
  return pass->inputs.lasting_count + object->symbols.count + object->current->fixups.count +
         object->current->origins.count + object->current->lines.count + pass->forward.asked.count +
         pass->as.diags->kept.count + pass->sources->items.count;
}

// Most expansions hold only instructions and data, and need no memory once they have been read.
bool inputs_run_expansion(Pass *pass, Input *input, Str name, const Text *text,
                          SourcePosition body) {
  if (!inputs_charge(pass, text->count + EXPANSION_COST))
    return false;
  Source *source =
      text->failed ? NULL : sources_add_expansion(pass->sources, name, text_view(text));
  if (!source)
    return pass_out_of_memory(pass);
  source->origin = input->kind == INPUT_SUBSTITUTION ? pass->as.lex.source->origin : pass->as.where;
  source->body = body;
  const Section *section = pass->as.object->current;
  uint64_t references = count_references(pass);
  input->end = source->text.data + source->text.size;
  bool is_complete = run_from(pass, input, source, source->text.data);
  if (section == pass->as.object->current && references == count_references(pass) &&
      !pass->as.options->describes_source)
    sources_drop_expansion(pass->sources);
  return is_complete;
}

static bool take_file_name(Pass *pass, Str *name) {
  Lexer *lex = &pass->as.lex;
  if (*lex->at == '"' || pass->as.dialect != DIALECT_VENUS)
    return asm_string(&pass->as, name);
  *name = lex_rest(lex);
  return name->size > 0 || lex_expected(lex, "a file's name");
}

// GNU as looks in the working directory, so that comes after the usual places.
static int open_anywhere(const Pass *pass, Str name, AsmFileUse use, char path[PATH_MAX]) {
  AsmFiles files = pass->as.options->files;
  const char *from = sources_locate(pass->sources, pass->as.where.start).file;
  int descriptor = include_open(&files, from, name, use, path);
  files.folder_count = 0;
  return descriptor < 0 && errno == ENOENT ? include_open(&files, "", name, use, path) : descriptor;
}

int inputs_open(Pass *pass, AsmFileUse use, char path[PATH_MAX]) {
  const char *start = pass->as.lex.at;
  Str name;
  if (!take_file_name(pass, &name) || !inputs_charge(pass, FILE_COST))
    return -1;
  int descriptor = open_anywhere(pass, name, use, path);
  int error = errno;
  struct stat status;
  if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
    return descriptor;
  diag_error(pass->as.diags, pass_span_since(pass, start), "can't read '%.*s': %s", STR_ARGS(name),
             descriptor >= 0 ? "it isn't an ordinary file" : strerror(error));
  if (descriptor >= 0)
    close(descriptor);
  else if (error == ENOENT || error == EACCES)
    diag_hint(pass->as.diags, "name its folder with -I");
  return -1;
}

const Source *inputs_read(Pass *pass, int descriptor, const char *path) {
  Source *source = sources_read(pass->sources, path, descriptor);
  int error = errno;
  close(descriptor);
  if (!source) {
    diag_error(pass->as.diags, pass->as.where, "can't read '%s': %s", path, strerror(error));
    return NULL;
  }
  source->origin = pass->as.where;
  if (!inputs_charge(pass, source->text.size))
    return NULL;
  return asm_clean_source(pass->sources, source, pass->as.diags);
}

bool directive_include(Pass *pass, int variant) {
  (void)variant;
  char path[PATH_MAX];
  int descriptor = inputs_open(pass, ASM_FILE_SOURCE, path);
  const Source *source = descriptor < 0 ? NULL : inputs_read(pass, descriptor, path);
  return source && pass_expect_end(pass) &&
         inputs_run_source(pass, (Input){.kind = INPUT_FILE}, source);
}

bool directive_end(Pass *pass, int variant) {
  (void)variant;
  lex_rest(&pass->as.lex);
  pass->inputs.flow = INPUT_END;
  return true;
}

// A label in a macro's body may be pieced together, as in `\name\()_end:`.
static const char *skip_label_text(const char *at) {
  for (;; at++) {
    at = skip_chars(at, CHAR_NAME);
    if (*at != '\\' && *at != '@' && *at != '(' && *at != ')' && *at != '&' && *at != '%')
      return at;
  }
}

Str inputs_skim(Lexer *lex, const char *end) {
  for (;;) {
    lex_rest(lex);
    lex_next_statement(lex);
    for (const char *colon; *(colon = skip_label_text(lex->at)) == ':';)
      lex_move(lex, colon + 1);
    if (lex->at >= end)
      return (Str){end, 0};
    if (*lex->at == '#')
      lex_skip_line(lex);
    Str word = lex_name(lex);
    if (word.size > 0)
      return word;
  }
}
