// Numbers, characters and strings.

#include "asm/literals.h"

#include <locale.h>

static unsigned take_base(const char **at) {
  const char *digits = *at;
  if (digits[0] != '0')
    return 10;
  char letter = (char)(digits[1] | 0x20);
  if (letter != 'x' && letter != 'b')
    return 8;
  *at += 2;
  return letter == 'x' ? 16 : 2;
}

// C's suffixes come in through headers, and mean nothing here.
static const char *skip_integer_suffix(const char *at) {
  at += (*at | 0x20) == 'u';
  while ((*at | 0x20) == 'l')
    at++;
  return at;
}

static bool report_bad_number(const Lexer *lex, unsigned base, char stray) {
  Str token = lex_peek_token(lex);
  if (stray == '.') {
    lex_error(lex, token, "expected an integer, found '%.*s'", STR_ARGS(token));
    return diag_hint(lex->diags, "a fraction goes in .float or .double");
  }
  lex_error(lex, token, "'%.*s' is not a number", STR_ARGS(token));
  if (base == 8 && char_is(stray, CHAR_DIGIT))
    return diag_hint(lex->diags, "a number that starts with 0 is octal");
  if ((token.data[token.size - 1] | 0x20) == 'h')
    return diag_hint(lex->diags, "hexadecimal is written 0x%.*s", (int)token.size - 1, token.data);
  return false;
}

bool lex_integer(Lexer *lex, uint64_t *low, uint64_t *high) {
  if (!char_is(*lex->at, CHAR_DIGIT))
    return lex_expected(lex, "a number");
  const char *at = lex->at;
  unsigned base = take_base(&at);
  const char *digits = at;
  // The bits above the low 32 are kept apart, so that carries show.
  uint64_t bottom = 0;
  uint64_t middle = 0;
  uint64_t top = 0;
  bool overflows = false;
  for (unsigned digit; (digit = digit_value(*at)) < base; at++) {
    bottom = (uint32_t)bottom * (uint64_t)base + digit;
    middle = (uint32_t)middle * (uint64_t)base + (bottom >> 32);
    overflows |= __builtin_mul_overflow(top, base, &top);
    overflows |= __builtin_add_overflow(top, middle >> 32, &top);
  }
  const char *end = skip_integer_suffix(at);
  if (at == digits || char_is(*end, CHAR_NAME))
    return report_bad_number(lex, base, *end);
  if (overflows || (top && !high))
    return lex_error(lex, str_between(lex->at, end), "this number doesn't fit in %d bits",
                     high ? 128 : 64);
  *low = middle << 32 | (uint32_t)bottom;
  if (high)
    *high = top;
  lex_move(lex, end);
  return true;
}

// `*cursor` is just past the backslash. An unknown escape is the character itself.
static uint8_t take_escape(const char **cursor) {
  static const char letters[] = "bfnrtv";
  static const char meanings[] = "\b\f\n\r\t\v";
  const char *at = *cursor;
  unsigned value = 0;
  if (char_is(*at, CHAR_DIGIT)) {
    for (int i = 0; i < 3 && char_is(*at, CHAR_DIGIT); i++)
      value = value * 8 + digit_value(*at++);
  } else if ((*at | 0x20) == 'x') {
    for (at++; digit_value(*at) < 16; at++)
      value = value * 16 + digit_value(*at);
  } else {
    const char *letter = memchr(letters, *at, sizeof letters - 1);
    value = (uint8_t)(letter ? meanings[letter - letters] : *at);
    at++;
  }
  *cursor = at;
  return (uint8_t)value;
}

static bool ends_line(char c) {
  return c == '\n' || c == '\0';
}

bool lex_character(Lexer *lex, uint64_t *value) {
  const char *at = lex->at + 1;
  if (ends_line(at[at[0] == '\\']))
    return lex_error(lex, (Str){lex->at, 1}, "expected a character after the quote");
  *value = (uint8_t)*at++;
  if (*value == '\\')
    *value = take_escape(&at);
  if (char_is(*at, CHAR_NAME_START) && *skip_chars(at, CHAR_NAME) == '\'') {
    lex_error(lex, str_between(lex->at, skip_chars(at, CHAR_NAME) + 1),
              "single quotes hold one character of one byte");
    return diag_hint(lex->diags, "a string is written in double quotes, after .ascii or .asciz");
  }
  lex_move(lex, at + (*at == '\''));
  return true;
}

bool lex_string(Lexer *lex, Bytes *out) {
  if (*lex->at != '"')
    return lex_expected(lex, "a string in double quotes");
  const char *at = lex->at + 1;
  for (;;) {
    size_t size = strcspn(at, "\"\\\n");
    if (!VEC_RESERVE(out, size + 1))
      return diag_out_of_memory(lex->diags);
    memcpy(out->items + out->count, at, size);
    out->count += size;
    at += size;
    if (*at == '"')
      break;
    if (*at != '\\' || at[1] == '\0')
      return lex_error(lex, str_trim(str_between(lex->at, at)), "this string is never closed");
    at++;
    out->items[out->count++] = take_escape(&at);
  }
  lex_move(lex, at + 1);
  return true;
}

bool lex_float(Lexer *lex, bool is_single, double *value) {
  bool is_negative = lex_accept(lex, '-');
  if (!is_negative)
    lex_accept(lex, '+');
  const char *at = lex->at;
  // GNU as allows a letter for the type, as in `0f1.5` and `0d-2e3`.
  if (at[0] == '0' && at[1] != '\0' && strchr("fFdDrRsS", at[1]))
    at += 2;
  else if (!char_is(*at, CHAR_NAME))
    return lex_expected(lex, "a floating-point number");
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return diag_out_of_memory(lex->diags);
  char *end;
  *value = is_single ? strtof_l(at, &end, plain) : strtod_l(at, &end, plain);
  freelocale(plain);
  if (end == at || ends_line(*at) || char_is(*at, CHAR_BLANK) || char_is(*end, CHAR_NAME))
    return lex_expected(lex, "a floating-point number");
  if (is_negative)
    *value = -*value;
  lex_move(lex, end);
  return true;
}
