// The lexer: a cursor over one Source, which parsers advance token by token.
//
// There are no token objects. The cursor always rests on the first byte of a token or on the end
// of the statement, because each function skips the blanks after what it takes. So `*lex->at` is
// the next token's first byte, and to rewind is to put back an earlier `at`. A Source is padded
// with NULs, which end a statement, so looking ahead needs no bounds check.
#pragma once

#include "base/diag.h"

// How comments are written and statements end. A line's end always ends one, and so does `//`.
typedef enum {
  LEX_BLOCK_COMMENTS = 1,       // `/* */` counts as a blank.
  LEX_HASH_COMMENTS = 2,        // `#` starts a comment anywhere.
  LEX_LONE_HASH_COMMENTS = 4,   // `#` starts one where it has blanks on both sides.
  LEX_SEMICOLON_COMMENTS = 8,   // `;` starts a comment. Without this it separates statements.
  LEX_OPTIONAL_COMMAS = 16,     // Blanks separate operands too.
  LEX_PERCENT_SEPARATORS = 32,  // `%%` separates statements.
} LexSyntax;

typedef struct {
  const char *at;
  const Source *source;
  Diags *diags;
  unsigned syntax;  // LexSyntax bits.
} Lexer;

typedef enum {
  CHAR_BLANK = 1,
  CHAR_DIGIT = 2,
  CHAR_NAME_START = 4,     // Letters, `_`, `.`, `$` and every byte beyond ASCII.
  CHAR_MAY_END = 8,        // Ends a statement, in some syntax.
  CHAR_ENDS_OPERAND = 16,  // What most often follows an expression, and can't be part of it.
  CHAR_QUOTE = 32,
  CHAR_NAME = CHAR_NAME_START | CHAR_DIGIT,
} CharClass;

extern const uint8_t char_classes[256];
extern const uint8_t digit_values[256];  // Each is one more than the value, or 0.

static inline bool char_is(char c, CharClass wanted) {
  return char_classes[(uint8_t)c] & wanted;
}

// The value of a digit in any base up to 16; more than 16 for any other character.
static inline unsigned digit_value(char c) {
  return (uint8_t)(digit_values[(uint8_t)c] - 1);
}

static inline const char *skip_chars(const char *at, CharClass skipped) {
  while (char_is(*at, skipped))
    at++;
  return at;
}

// For classifying eight bytes at once.
#define EACH_BYTE(value) (0x0101010101010101U * (value))

// The top bit of each byte whose low seven bits are in `first..last`. The other bits mean nothing.
static inline uint64_t bytes_between(uint64_t bytes, unsigned first, unsigned last) {
  uint64_t ascii = bytes & EACH_BYTE(0x7f);
  return (ascii + EACH_BYTE(0x80 - first)) & ~(ascii + EACH_BYTE(0x7f - last));
}

// How many bytes in a row, from the first, have their top bit set.
static inline unsigned count_marked(uint64_t marks) {
  uint64_t unmarked = ~marks & EACH_BYTE(0x80);
  return unmarked ? (unsigned)__builtin_ctzll(unmarked) / 8 : 8;
}

// The cursor is at the source's first token, past a byte order mark.
Lexer lex_open(const Source *source, unsigned syntax, Diags *diags);

void lex_skip_block_comments(Lexer *lex);

// Moves to `at`, and on past blanks.
static inline void lex_move(Lexer *lex, const char *at) {
  lex->at = skip_chars(at, CHAR_BLANK);
  if (UNLIKELY(lex->at[0] == '/' && lex->at[1] == '*'))
    lex_skip_block_comments(lex);
}

static inline bool lex_accept(Lexer *lex, char c) {
  if (*lex->at != c)
    return false;
  lex_move(lex, lex->at + 1);
  return true;
}

bool lex_at_comment_or_separator(const Lexer *lex);

// Whether the statement has no more tokens.
static inline bool lex_at_end(const Lexer *lex) {
  return *lex->at == '\n' || (char_is(*lex->at, CHAR_MAY_END) && lex_at_comment_or_separator(lex));
}

static inline bool lex_at_end_of_source(const Lexer *lex) {
  return lex->at >= lex->source->text.data + lex->source->text.size;
}

// Takes what separates two operands.
static inline bool lex_comma(Lexer *lex) {
  return lex_accept(lex, ',') || ((lex->syntax & LEX_OPTIONAL_COMMAS) && !lex_at_end(lex));
}

// The name at the cursor, or an empty text. Dots belong to names: `b.ne`, `v0.4s`, `.L3`.
static inline Str lex_peek_name(const Lexer *lex) {
  const char *at = lex->at;
  return str_between(at, char_is(*at, CHAR_NAME_START) ? skip_chars(at + 1, CHAR_NAME) : at);
}

// Moves past a piece of the source, such as a name that was peeked at.
static inline void lex_take(Lexer *lex, Str piece) {
  lex_move(lex, piece.data + piece.size);
}

static inline Str lex_name(Lexer *lex) {
  Str name = lex_peek_name(lex);
  lex_take(lex, name);
  return name;
}

// Takes this name, in either case.
static inline bool lex_accept_word(Lexer *lex, Str word) {
  Str name = lex_peek_name(lex);
  if (!str_equal_ignoring_case(name, word))
    return false;
  lex_take(lex, name);
  return true;
}

// Up to 8 bytes of a name in a Source, in lower case and padded with zeros, as one number. It
// equals load_le() of the same name in a zero-padded array.
static inline uint64_t name_key(const char *name, size_t size) {
  uint64_t bytes = load_le(name, 8) & low_mask((unsigned)min_u64(size, 8) * 8);
  return bytes | (bytes_between(bytes, 'A', 'Z') & ~bytes & EACH_BYTE(0x80)) >> 2;
}

static inline SourcePosition lex_position(const Lexer *lex, const char *at) {
  return lex->source->start + (SourcePosition)(at - lex->source->text.data);
}

static inline SourceSpan lex_span(const Lexer *lex, Str piece) {
  return source_span(lex->source, piece);
}

// What was taken since the cursor was at `start`, without the blanks after it.
static inline Str lex_since(const Lexer *lex, const char *start) {
  const char *end = lex->at;
  while (end > start && char_is(end[-1], CHAR_BLANK))
    end--;
  return str_between(start, end);
}

// The next token, for an error to quote: a name, a number, a string or one character.
Str lex_peek_token(const Lexer *lex);
// Takes the rest of the statement.
Str lex_rest(Lexer *lex);
// From the end of a statement to the first token of the next, past any comment.
void lex_next_statement(Lexer *lex);
// To the end of the line, whatever it holds.
void lex_skip_line(Lexer *lex);

// These report an error and return false. `lex_expected` says "expected WHAT, found ...".
bool lex_error(const Lexer *lex, Str where, const char *format, ...) PRINTF_LIKE(3);
bool lex_expected(const Lexer *lex, const char *what);
bool lex_expected_char(const Lexer *lex, char c);

static inline bool lex_expect(Lexer *lex, char c) {
  return (c == ',' ? lex_comma(lex) : lex_accept(lex, c)) || lex_expected_char(lex, c);
}
