#include "api/skim.h"

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
  char lower = (char)(c | 0x20);
  return (lower >= 'a' && lower <= 'z') || is_digit(c) || c == '_' || c == '.' || c == '$';
}

static bool is_separator(char c) {
  return c == ' ' || c == ',' || c == '\t' || c == '=';
}

// An immediate comes after a comma, or is a number that is a short mnemonic's only operand.
static bool is_immediate_sign(const char *start, const char *sign) {
  Str before = str_trim(str_between(start, sign));
  return str_ends_with(before, STR(",")) ||
         (before.size > 0 && before.size <= 4 && is_digit(sign[1]));
}

Str skim_without_comment(Str line, bool *is_in_comment) {
  const char *start = line.data, *end = line.data + line.size;
  if (*is_in_comment) {
    const char *close = memmem(line.data, line.size, "*/", 2);
    *is_in_comment = !close;
    start = close ? close + 2 : end;
  }
  bool is_quoted = false;
  for (const char *at = start; at < end; at++) {
    if (*at > ';' && *at != '\\')
      continue;
    if (*at == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      at += *at == '\\';
    } else if (at[0] == '/' && at[1] == '*') {
      *is_in_comment = !str_contains(str_between(at, end), STR("*/"));
      end = at;
    } else if (*at == ';' || (at[0] == '/' && at[1] == '/') ||
               (*at == '#' && !is_immediate_sign(start, at))) {
      end = at;
    }
  }
  return str_trim(str_between(start, end));
}

static Str first_word(Str text) {
  size_t size = 0;
  while (size < text.size && is_name_character(text.data[size]))
    size++;
  return (Str){text.data, size};
}

static Str after(Str text, size_t size) {
  return str_trim((Str){text.data + size, text.size - size});
}

Str skim_label(Str *text) {
  Str word = first_word(*text);
  if (word.size == 0 || word.size == text->size || word.data[word.size] != ':')
    return STR("");
  *text = after(*text, word.size + 1);
  return word;
}

bool skim_is_demangled_label(Str text) {
  return str_ends_with(text, STR(":")) && !str_contains(text, STR("\"")) &&
         (str_contains(text, STR("(")) || str_contains(text, STR("::")) ||
          str_contains(text, STR(" for ")));
}

void skim_statement(Str text, Skimmed *statement) {
  Str word = first_word(text);
  *statement = (Skimmed){.text = text, .operands = after(text, word.size)};
  for (size_t i = 0; i < word.size && word.size < SKIM_LONGEST_MNEMONIC; i++)
    statement->mnemonic[i] = (char)(word.data[i] == '_' ? '_' : word.data[i] | 0x20);
  bool is_in_word = false;
  size_t count = 0;
  for (size_t i = 0; i < statement->operands.size; i++) {
    const char *at = &statement->operands.data[i];
    statement->punctuation[*at >> 6 & 1] |= (uint64_t)((uint8_t)*at < 0x80) << (*at & 63);
    bool starts_word = !is_in_word && !is_separator(*at);
    is_in_word = !is_separator(*at);
    if (starts_word && count++ < COUNT_OF(statement->words))
      statement->words[statement->word_count++].data = at;
    if (is_in_word && count <= COUNT_OF(statement->words))
      statement->words[count - 1].size++;
  }
}
