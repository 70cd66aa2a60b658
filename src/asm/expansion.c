// The text side of macros: cutting arguments out of a call, and putting them into a body.

#include <inttypes.h>
#include <stdio.h>

#include "asm/pass.h"

static bool keep_copy(Pass *pass, Str text, Str *copy) {
  *copy = (Str){arena_copy(&pass->macros.arena, text), text.size};
  return copy->data || pass_out_of_memory(pass);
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
    end = lex->at + lex_peek_token(lex).size;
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

enum { MAX_LOCALS = 64 };

typedef struct {
  Macros *macros;
  const Macro *macro;
  const Str *arguments;
  size_t count;
  Str locals[MAX_LOCALS];  // Named by LOCAL, in the alternate syntax.
  size_t local_count;
} Expander;

static void add_decimal(Text *out, uint64_t value) {
  char digits[20];
  char *first = digits + sizeof digits;
  do
    *--first = (char)('0' + value % 10);
  while ((value /= 10) > 0);
  text_add(out, str_between(first, digits + sizeof digits));
}

static bool add_value_of(const Expander *expander, Str name) {
  Text *out = &expander->macros->expansion;
  for (size_t i = 0; i < expander->macro->parameter_count; i++) {
    if (str_equal(expander->macro->parameters[i].name, name)) {
      text_add(out, expander->arguments[i]);
      return true;
    }
  }
  for (size_t i = 0; i < expander->local_count; i++) {
    if (str_equal(expander->locals[i], name)) {
      text_printf(out, ".LL%04" PRIx64, expander->macros->local_count + i + 1);
      return true;
    }
  }
  return false;
}

// `at` is on the character that marks parameters. Returns where to go on.
static const char *expand_marked(const Expander *expander, const char *at) {
  Text *out = &expander->macros->expansion;
  const char *end = skip_chars(at + 1, CHAR_NAME);
  if (*at == '$' && (char_is(at[1], CHAR_DIGIT) || at[1] == 'n')) {
    if (at[1] == 'n')
      add_decimal(out, expander->count);
    else if (digit_value(at[1]) < expander->count)
      text_add(out, expander->arguments[digit_value(at[1])]);
    return at + 2;
  }
  if (*at == '\\' && at[1] == '@') {
    add_decimal(out, expander->macros->call_count);
    return at + 2;
  }
  if (*at == '\\' && at[1] == '(' && at[2] == ')')
    return at + 3;
  if (!add_value_of(expander, str_between(at + 1, end)))
    text_add(out, str_between(at, end));
  return end;
}

static const char *take_locals(Expander *expander, const char *at) {
  do {
    const char *name = skip_chars(at + (*at == ','), CHAR_BLANK);
    at = skip_chars(name, CHAR_NAME);
    expander->locals[expander->local_count++] = str_between(name, at);
    at = skip_chars(at, CHAR_BLANK);
  } while (*at == ',' && expander->local_count < MAX_LOCALS);
  return at;
}

// In the alternate syntax a parameter needs no backslash, and `&` joins it to its neighbours.
static const char *expand_alternate(Expander *expander, const char *at) {
  Text *out = &expander->macros->expansion;
  if (*at == '\\')
    return expand_marked(expander, at);
  const char *start = at + (*at == '&');
  Str name = str_between(start, skip_chars(start, CHAR_NAME));
  const char *end = start + name.size;
  if (str_equal_ignoring_case(name, STR("local")) && char_is(*end, CHAR_BLANK) &&
      expander->local_count < MAX_LOCALS)
    return take_locals(expander, end);
  if (name.size > 0 && add_value_of(expander, name))
    return end + (*end == '&');
  end += end == at;
  text_add(out, str_between(at, end));
  return end;
}

void macros_expand(Pass *pass, const Macro *macro, const Str *arguments, size_t count) {
  static const char markers[] = {[MACRO_GNU] = '\\', [MACRO_RARS] = '%', [MACRO_NUMBERED] = '$'};
  Macros *macros = &pass->macros;
  Text *out = &macros->expansion;
  Expander expander;
  expander.macros = macros;
  expander.macro = macro;
  expander.arguments = arguments;
  expander.count = count;
  expander.local_count = 0;
  const char *end = macro->body.data + macro->body.size;
  out->count = 0;
  // Text past the limit is refused by whoever runs it, so there is no need to make more.
  for (const char *at = macro->body.data; at < end && out->count <= INPUT_MAX_EXPANSION;) {
    if (macros->is_alternate) {
      at = expand_alternate(&expander, at);
      continue;
    }
    const char *marker = memchr(at, markers[macro->style], (size_t)(end - at));
    text_add(out, str_between(at, marker ? marker : end));
    at = marker ? expand_marked(&expander, marker) : end;
  }
  macros->local_count += expander.local_count;
}
