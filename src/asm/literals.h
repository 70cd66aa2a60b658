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
