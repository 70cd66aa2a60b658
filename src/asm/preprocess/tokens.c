// The preprocessor's tokens: read from lines and written back. Also its limits on work.
#include "asm/preprocess/state.h"

bool pp_error(Preprocessor *pp, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(pp->diags, DIAG_ERROR, pp->line, format, arguments);
  va_end(arguments);
  pp->has_stopped |= diags_are_full(pp->diags);
  return false;
}

bool pp_out_of_memory(Preprocessor *pp) {
  pp->has_stopped = true;
  return diag_out_of_memory(pp->diags);
}

bool pp_charge(Preprocessor *pp, uint64_t work) {
  pp->work += work;
  pp->line_work += work;
  uint64_t limit = asm_expansion_limit(pp->options);
  if (!pp->has_stopped && (pp->work > limit || pp->line_work > PP_MAX_LINE_WORK)) {
    pp->has_stopped = true;
    pp_error(pp, "preprocessing makes too much text: the limits are %d MiB a line and %d in all",
             PP_MAX_LINE_WORK >> 20, (int)(limit >> 20));
    if (pp->options->memory_limit)
      diag_hint(pp->diags, ASM_EXPANSION_HINT);
  }
  return !pp->has_stopped;
}

bool pp_push(Preprocessor *pp, PpTokens *tokens, PpToken token) {
  return VEC_PUSH(tokens, token) || pp_out_of_memory(pp);
}

static bool is_word_char(char c) {
  return char_is(c, CHAR_NAME) && c != '.' && c != '$';
}

static const char *skip_number(const char *at) {
  while (is_word_char(*at) || *at == '.' ||
         ((*at == '+' || *at == '-') && ((at[-1] | 0x20) == 'e' || (at[-1] | 0x20) == 'p')))
    at++;
  return at;
}

static size_t operator_size(const char *at) {
  if (at[0] == '.')
    return at[1] == '.' && at[2] == '.' ? 3 : 1;
  bool is_pair = at[0] && ((at[1] == at[0] && strchr("#<>=&|", at[0])) ||
                           (at[1] == '=' && strchr("<>!", at[0])));
  return is_pair ? 2 : 1;
}

PpToken pp_scan(const char *at, const char *end) {
  const char *next = at + 1;
  PpKind kind = PP_OTHER;
  if (char_is(*at, CHAR_DIGIT) || (*at == '.' && char_is(*next, CHAR_DIGIT))) {
    kind = PP_NUMBER;
    next = skip_number(next);
  } else if (is_word_char(*at)) {
    kind = PP_NAME;
    while (is_word_char(*next))
      next++;
  } else if (*at == '"' || *at == '\'') {
    // A quote that is never closed, as in a comment's "don't", takes the rest of the line.
    while (next < end && *next != *at)
      next += *next == '\\' ? 2 : 1;
    kind = next < end ? PP_QUOTED : PP_OTHER;
    next = next < end ? next + 1 : end;
  } else {
    next = at + operator_size(at);
  }
  return (PpToken){.text = str_between(at, next), .kind = kind};
}

// A copy in the arena, or NULL. Frees the text.
static const char *keep(Preprocessor *pp, Text *text) {
  const char *copy = text->failed ? NULL : arena_copy(&pp->arena, text_view(text));
  text_free(text);
  if (!copy)
    pp_out_of_memory(pp);
  return copy;
}

bool pp_make_token(Preprocessor *pp, Text *text, PpToken *token) {
  size_t size = text->count;
  const char *copy = keep(pp, text);
  if (copy)
    *token = pp_scan(copy, copy + size);
  return copy && pp_charge(pp, size);
}

// Without its line end and any blanks before that.
static Str take_physical_line(Lexer *lex) {
  const char *start = lex->at;
  lex_skip_line(lex);
  Str line = lex_since(lex, start);
  lex->at += !lex_at_end_of_source(lex);
  return line;
}

// Joins the lines that end in a backslash. `where` becomes the first of them.
static Str take_line(Preprocessor *pp, SourceSpan *where) {
  Lexer *lex = &pp->file->lex;
  Str line = take_physical_line(lex);
  *where = lex_span(lex, str_trim(line));
  if (!str_ends_with(line, STR("\\")))
    return line;
  Text joined = {0};
  for (; str_ends_with(line, STR("\\")); line = take_physical_line(lex))
    text_add(&joined, (Str){line.data, line.size - 1});
  text_add(&joined, line);
  size_t size = joined.count;
  const char *copy = keep(pp, &joined);
  return copy ? (Str){copy, size} : STR("");
}

// `rest` begins with the comment, and becomes what follows it, which may be on a later line.
static void skip_block_comment(Preprocessor *pp, Str *rest, SourceSpan *where) {
  SourceSpan opening = *where;
  const char *close = memmem(rest->data + 2, rest->size - 2, "*/", 2);
  while (!close && !lex_at_end_of_source(&pp->file->lex)) {
    *rest = take_line(pp, where);
    close = memmem(rest->data, rest->size, "*/", 2);
  }
  if (!close)
    diag_error(pp->diags, opening, "this comment is never closed");
  *rest = close ? str_between(close + 2, rest->data + rest->size) : STR("");
}

bool pp_read_line(Preprocessor *pp, PpTokens *tokens) {
  tokens->count = 0;
  if (pp->has_stopped || lex_at_end_of_source(&pp->file->lex))
    return false;
  SourceSpan where;
  Str rest = take_line(pp, &where);
  for (bool follows_comment = false;;) {
    const char *end = rest.data + rest.size;
    const char *at = skip_chars(rest.data, CHAR_BLANK);
    if (at >= end || (at[0] == '/' && at[1] == '/'))
      return true;
    size_t blanks = (size_t)(at - rest.data);
    rest = str_between(at, end);
    if (at[0] == '/' && at[1] == '*') {
      skip_block_comment(pp, &rest, &where);
      follows_comment = true;
      continue;
    }
    PpToken token = pp_scan(at, end);
    token.blanks = (uint8_t)min_u64(blanks, UINT8_MAX);
    token.has_space = blanks > 0 || follows_comment;
    follows_comment = false;
    if (tokens->count == 0)
      pp->line = where;
    if (!pp_push(pp, tokens, token))
      return false;
    rest = str_between(at + token.text.size, end);
  }
}

static bool would_join(const PpToken *left, const PpToken *right) {
  char last = left->text.data[left->text.size - 1];
  char first = right->text.data[0];
  return (is_word_char(last) && is_word_char(first)) ||
         (last == '/' && (first == '/' || first == '*'));
}

void pp_write(Text *out, PpSlice tokens) {
  for (size_t i = 0; i < tokens.count; i++) {
    const PpToken *token = &tokens.items[i];
    if (token->blanks == 0 && (token->has_space || (i > 0 && would_join(token - 1, token))))
      text_add_char(out, ' ');
    text_add(out, (Str){token->text.data - token->blanks, token->text.size + token->blanks});
  }
}
