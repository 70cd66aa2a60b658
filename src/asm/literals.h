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

// Takes up to eight digits, with no branch, and adds them to the end of the number.
static inline const char *add_digits(const char *at, unsigned base, uint64_t *number) {
  static const uint32_t powers_of_ten[] = {1,      10,      100,      1000,     10000,
                                           100000, 1000000, 10000000, 100000000};
  uint64_t bytes = load_le(at, 8);
  uint64_t letters = base == 16 ? bytes_between(bytes | EACH_BYTE(0x20), 'a', 'f') : 0;
  unsigned count = count_marked((bytes_between(bytes, '0', '9') | letters) & ~bytes);
  uint64_t digits = (bytes & EACH_BYTE(0x0f)) + (letters >> 7 & EACH_BYTE(1)) * 9;
  digits = digits << 4 * (8 - count) << 4 * (8 - count);
  digits = (digits * base + (digits >> 8)) & 0x00ff00ff00ff00ffU;
  digits = (digits * (base * base) + (digits >> 16)) & 0x0000ffff0000ffffU;
  digits = (uint32_t)(digits * (base * base * base * base) + (digits >> 32));
  *number = (base == 16 ? *number << 4 * count : *number * powers_of_ten[count]) + digits;
  return at + count;
}

// The quick way for most operands: a decimal or hexadecimal number that no operator follows. For
// anything else it takes nothing, reports nothing and returns false.
static inline bool lex_plain_number(Lexer *lex, int64_t *value) {
  enum { MAX_DECIMAL_DIGITS = 19 };
  bool is_negative = *lex->at == '-';
  const char *first = lex->at + is_negative;
  const char *at = first;
  uint64_t number = 0;
  if (at[0] == '0' && at[1] == 'x') {
    at = add_digits(first += 2, 16, &number);
    if (UNLIKELY(!char_is(*at, CHAR_ENDS_OPERAND)))
      at = add_digits(at, 16, &number);
  } else {
    if (!char_is(*at, CHAR_DIGIT))
      return false;
    do
      at = add_digits(at, 10, &number);
    while (UNLIKELY(char_is(*at, CHAR_DIGIT)));
    if (at - first > (*first == '0' ? 1 : MAX_DECIMAL_DIGITS))
      return false;
  }
  if (at == first || !char_is(*at, CHAR_ENDS_OPERAND))
    return false;
  *value = (int64_t)(is_negative ? 0 - number : number);
  lex->at = at;
  return true;
}
