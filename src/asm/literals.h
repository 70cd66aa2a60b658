// Numbers, characters and strings, as GNU as reads them. Each function takes one literal at the
// cursor, or reports an error and returns false.
#pragma once

#include "asm/lexer.h"

// Decimal, `0x`, `0b`, or octal after a `0`. A `high` that isn't NULL allows 128 bits.
bool lex_integer(Lexer *lex, uint64_t *low, uint64_t *high);
// `'a'`, `'\n'` or `'a`.
bool lex_character(Lexer *lex, uint64_t *value);
// Appends the string's bytes, with no NUL.
bool lex_string(Lexer *lex, Bytes *out);
// With its sign: decimal or hexadecimal as in C, `inf` or `nan`. It is rounded once, to a float
// when `is_single`.
bool lex_float(Lexer *lex, bool is_single, double *value);

// The quick way for most operands: a short decimal or hexadecimal number that no operator follows.
// For anything else it takes nothing, reports nothing and returns false.
static inline bool lex_plain_number(Lexer *lex, int64_t *value) {
  enum { MAX_SIZE = 17 };
  const char *start = lex->at;
  bool is_negative = *start == '-';
  const char *at = start + is_negative;
  uint64_t number = (uint64_t)(*at - '0');
  if (number > 9)
    return false;
  unsigned digit;
  at++;
  if (number != 0) {
    for (; (digit = (unsigned)(*at - '0')) < 10; at++)
      number = number * 10 + digit;
  } else if (*at == 'x' && digit_value(at[1]) < 16) {
    for (at++; (digit = digit_value(*at)) < 16; at++)
      number = number * 16 + digit;
  }
  if (at - start > MAX_SIZE || !char_is(*at, CHAR_ENDS_OPERAND))
    return false;
  *value = (int64_t)(is_negative ? 0 - number : number);
  lex->at = at;
  return true;
}
