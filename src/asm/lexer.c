// The lexer's character classes, and its paths that are too rare to inline.

#include "asm/lexer.h"

#define B CHAR_BLANK
#define D CHAR_DIGIT
#define N CHAR_NAME_START
#define E CHAR_MAY_END
#define O CHAR_ENDS_OPERAND
#define Q CHAR_QUOTE
#define L (E | O)
#define ALL_NAMES N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N

// clang-format off
const uint8_t char_classes[256] = {
    E, 0, 0, 0, 0, 0, 0, 0, 0, B, L, B, B, B, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    B, 0, Q, E, N, E, 0, Q, O, O, 0, 0, O, 0, N, E,  //  !"#$%&'()*+,-./
    D, D, D, D, D, D, D, D, D, D, 0, E, 0, 0, 0, 0,  // 0123456789:;<=>?
    0, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N,  // @ABCDEFGHIJKLMNO
    N, N, N, N, N, N, N, N, N, N, N, 0, 0, O, 0, N,  // PQRSTUVWXYZ[\]^_
    0, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N,  // `abcdefghijklmno
    N, N, N, N, N, N, N, N, N, N, N, 0, 0, 0, 0, 0,  // pqrstuvwxyz{|}~
    ALL_NAMES, ALL_NAMES, ALL_NAMES, ALL_NAMES, ALL_NAMES, ALL_NAMES, ALL_NAMES, ALL_NAMES,
};

const uint8_t digit_values[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16,
    ['a'] = 11, 12, 13, 14, 15, 16,
};
// clang-format on

enum { MAX_QUOTED_SIZE = 60 };

static const char *source_end(const Lexer *lex) {
  return lex->source->text.data + lex->source->text.size;
}

Lexer lex_open(const Source *source, unsigned syntax, Diags *diags) {
  Lexer lex = {.source = source, .diags = diags, .syntax = syntax};
  lex_move(&lex, source->text.data + (str_starts_with(source->text, STR("\xef\xbb\xbf")) ? 3 : 0));
  return lex;
}

void lex_skip_block_comments(Lexer *lex) {
  while ((lex->syntax & LEX_BLOCK_COMMENTS) && lex->at[0] == '/' && lex->at[1] == '*') {
    const char *close = memmem(lex->at + 2, (size_t)(source_end(lex) - lex->at - 2), "*/", 2);
    if (!close)
      lex_error(lex, (Str){lex->at, 2}, "this comment is never closed");
    lex->at = close ? skip_chars(close + 2, CHAR_BLANK) : source_end(lex);
  }
}

static bool is_blank_or_line_end(char c) {
  return char_is(c, CHAR_BLANK) || c == '\n' || c == '\0';
}

bool lex_at_comment_or_separator(const Lexer *lex) {
  const char *at = lex->at;
  switch (*at) {
    case '\n':
    case ';':
      return true;
    case '\0':
      return lex_at_end_of_source(lex);
    case '/':
      return at[1] == '/';
    case '%':
      return at[1] == '%' && (lex->syntax & LEX_PERCENT_SEPARATORS);
    case '#':
      return (lex->syntax & LEX_HASH_COMMENTS) ||
             ((lex->syntax & LEX_LONE_HASH_COMMENTS) && is_blank_or_line_end(at[1]) &&
              (at == lex->source->text.data || is_blank_or_line_end(at[-1])));
    default:
      return false;
  }
}

// A string that is never closed stops at the end of its line.
static const char *skip_string(const char *at) {
  for (at++; *at != '"'; at++) {
    if (*at == '\\' && at[1] != '\0' && at[1] != '\n')
      at++;
    else if (*at == '\n' || *at == '\0')
      return at;
  }
  return at + 1;
}

// The closing quote is optional.
static const char *skip_character(const char *at) {
  at += at[1] == '\\' ? 2 : 1;
  if (*at == '\n' || *at == '\0')
    return at;
  return at + 1 + (at[1] == '\'');
}

Str lex_peek_token(const Lexer *lex) {
  const char *at = lex->at;
  if (char_is(*at, CHAR_NAME))
    return str_between(at, skip_chars(at, CHAR_NAME));
  if (*at == '"')
    return str_between(at, skip_string(at));
  if (*at == '\'')
    return str_between(at, skip_character(at));
  return (Str){at, !lex_at_end(lex)};
}

Str lex_rest(Lexer *lex) {
  const char *start = lex->at;
  const char *end = start;
  while (!lex_at_end(lex)) {
    end = lex->at + (char_is(*lex->at, CHAR_QUOTE) ? lex_peek_token(lex).size : 1);
    for (const char *at = end; !char_is(*at, CHAR_MAY_END | CHAR_QUOTE); at++)
      end = char_is(*at, CHAR_BLANK) ? end : at + 1;
    lex_move(lex, end);
  }
  return str_between(start, end);
}

void lex_skip_line(Lexer *lex) {
  const char *end = memchr(lex->at, '\n', (size_t)(source_end(lex) - lex->at));
  lex->at = end ? end : source_end(lex);
}

void lex_next_statement(Lexer *lex) {
  if (*lex->at == '%')
    lex->at++;
  else if (*lex->at != '\n' && (*lex->at != ';' || (lex->syntax & LEX_SEMICOLON_COMMENTS)))
    lex_skip_line(lex);
  if (!lex_at_end_of_source(lex))
    lex_move(lex, lex->at + 1);
}

bool lex_error(const Lexer *lex, Str where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(lex->diags, DIAG_ERROR, lex_span(lex, where), format, arguments);
  va_end(arguments);
  return false;
}

bool lex_expected(const Lexer *lex, const char *what) {
  Str token = lex_peek_token(lex);
  if (token.size == 0)
    return lex_error(lex, token, "expected %s, but the statement ends here", what);
  uint8_t first = (uint8_t)token.data[0];
  if (first < ' ' || first == 0x7f)
    return lex_error(lex, token, "expected %s, found the byte 0x%02x", what, first);
  int shown = (int)min_u64(token.size, MAX_QUOTED_SIZE);
  return lex_error(lex, token, "expected %s, found '%.*s'", what, shown, token.data);
}

bool lex_expected_char(const Lexer *lex, char c) {
  const char quoted[] = {'\'', c, '\'', '\0'};
  return lex_expected(lex, quoted);
}
