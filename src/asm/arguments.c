// Cutting a macro's arguments out of a call.

#include <inttypes.h>
#include <stdio.h>

#include "asm/pass.h"

// It is padded, as an argument that lies in a source is.
static bool keep_copy(Pass *pass, Str text, Str *copy) {
  char *kept = arena_alloc(&pass->macros.arena, text.size + SOURCE_PADDING);
  if (kept && text.size > 0)
    memcpy(kept, text.data, text.size);
  *copy = (Str){kept, text.size};
  return kept || pass_out_of_memory(pass);
}

// `%expression`, in the alternate syntax.
static bool take_calculated(Pass *pass, Str *argument) {
  int64_t value;
  char digits[24];
  lex_accept(&pass->as.lex, '%');
  if (!asm_number(&pass->as, &value))
    return false;
  snprintf(digits, sizeof digits, "%" PRId64, value);
  return keep_copy(pass, str_from(digits), argument);
}

// `<text>`, in the alternate syntax, where `!` makes the next character plain.
static bool take_bracketed(Pass *pass, Str *argument) {
  Lexer *lex = &pass->as.lex;
  Text *text = &pass->macros.expansion;
  const char *at = lex->at + 1;
  text->count = 0;
  for (size_t depth = 0; *at != '>' || depth > 0; at++) {
    depth += (*at == '<') - (*at == '>');
    at += *at == '!';
    if (*at == '\n' || *at == '\0')
      return lex_error(lex, (Str){lex->at, 1}, "this argument has no closing '>'");
    text_add_char(text, *at);
  }
  lex_move(lex, at + 1);
  return keep_copy(pass, text_view(text), argument);
}

static bool is_word_character(char c) {
  return char_is(c, CHAR_NAME) || c == '"' || c == '\'';
}

// Blanks separate two arguments only between words, so `1 + 2` is one.
static Str take_plain(Lexer *lex) {
  const char *start = lex->at;
  const char *end = start;
  for (size_t depth = 0; !lex_at_end(lex) && *lex->at != ',';) {
    char c = *lex->at;
    if (depth == 0 && lex->at > end && is_word_character(end[-1]) &&
        (is_word_character(c) || c == '\\'))
      break;
    depth += c == '(' || c == '[';
    depth -= depth > 0 && (c == ')' || c == ']');
    end = char_is(c, CHAR_NAME) ? skip_chars(lex->at + 1, CHAR_NAME)
                                : lex->at + (char_is(c, CHAR_QUOTE) ? lex_peek_token(lex).size : 1);
    lex_move(lex, end);
  }
  return str_between(start, end);
}

bool macros_take_argument(Pass *pass, Str *argument) {
  Lexer *lex = &pass->as.lex;
  bool is_alternate = pass->macros.is_alternate;
  if (is_alternate && *lex->at == '%')
    return take_calculated(pass, argument);
  if (is_alternate && *lex->at == '<')
    return take_bracketed(pass, argument);
  if (*lex->at != '"' || is_alternate) {
    *argument = take_plain(lex);
    return true;
  }
  Str quoted = lex_peek_token(lex);
  if (quoted.size < 2 || !str_ends_with(quoted, STR("\"")))
    return lex_error(lex, quoted, "this string is never closed");
  lex_take(lex, quoted);
  *argument = (Str){quoted.data + 1, quoted.size - 2};
  return true;
}
