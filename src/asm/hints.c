// Guessing what a statement that can't be assembled was meant to be.

#include "asm/hints.h"

#include "asm/pass.h"

enum { MAX_QUOTED_SIZE = 60 };

static Str shortened(Str word) {
  return (Str){word.data, min_u64(word.size, MAX_QUOTED_SIZE)};
}

static const char *comment_start(const Lexer *lex) {
  if (lex->syntax & LEX_SEMICOLON_COMMENTS)
    return ";";
  return lex->syntax & LEX_HASH_COMMENTS ? "#" : "//";
}

static bool is_directive_without_dot(Pass *pass, Str word) {
  char dotted[sizeof(Directive) + 8] = ".";
  if (word.size >= sizeof(Directive))
    return false;
  memcpy(dotted + 1, word.data, word.size);
  return directive_find(pass, (Str){dotted, word.size + 1});
}

static bool suggest_nearest(Pass *pass, Str word) {
  Nearest nearest = {.word = word};
  pass->as.options->target->offer_names(&nearest);
  for (size_t i = 0; i < pass->macros.by_name.count; i++)
    if (pass->macros.by_name.items[i])
      nearest_offer(&nearest, pass->macros.by_name.items[i]->name);
  if (word.data[0] == '.')
    directive_offer_names(pass, &nearest);
  if (nearest.best.size > 0)
    diag_hint(pass->as.diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  return nearest.best.size > 0;
}

// The GNU spelling of what other assemblers call a directive, or NULL.
static const char *gnu_spelling_of(Str word) {
  static const struct {
    char foreign[8], gnu[24];
  } spellings[] = {
      {".asciiz", ".asciz"},
      {".rodata", ".section .rodata"},
      {".rdata", ".section .rodata"},
      {".code", ".text"},
      {"equ", ".equ NAME, VALUE"},
      {"db", ".byte or .ascii"},
      {"dcb", ".byte or .ascii"},
      {"dw", ".hword"},
      {"dcw", ".hword"},
      {"dd", ".word"},
      {"dcd", ".word"},
      {"dq", ".quad"},
      {"dcq", ".quad"},
      {"resb", ".space"},
      {"area", ".text or .data"},
      {"export", ".global"},
  };
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    if (str_equal_ignoring_case(word, str_from(spellings[i].foreign)))
      return spellings[i].gnu;
  return NULL;
}

static bool is_ascii(Str word) {
  for (size_t i = 0; i < word.size; i++)
    if (word.data[i] & 0x80)
      return false;
  return true;
}

bool hints_report_unknown(Pass *pass, Str word) {
  Lexer *lex = &pass->as.lex;
  Diags *diags = pass->as.diags;
  bool is_dotted = word.data[0] == '.';
  lex_error(lex, word, "unknown %s '%.*s'", is_dotted ? "directive" : "instruction",
            STR_ARGS(shortened(word)));
  Str next = lex_peek_name(lex);
  if (!diags->last_was_kept)
    return false;
  if (!is_ascii(word))
    return diag_hint(diags, "if this is a remark, start it with %s", comment_start(lex));
  if (str_equal(word, STR("define")) && *lex->at == '(')
    return diag_hint(diags, "this is for the m4 macro processor: m4 FILE | trine -");
  if (word.size == 8 && strspn(word.data, "0123456789abcdef") == word.size)
    return diag_hint(diags, "if this is a disassembly, remove its addresses and encodings");
  Str foreign = gnu_spelling_of(word) ? word : next;
  if (gnu_spelling_of(foreign))
    return diag_hint(diags, "'%.*s' is another assembler's; here it is %s", STR_ARGS(foreign),
                     gnu_spelling_of(foreign));
  if (!is_dotted && is_directive_without_dot(pass, word))
    return diag_hint(diags, "a directive starts with a dot: .%.*s", STR_ARGS(word));
  bool labels_directive = next.size > 1 && next.data[0] == '.' && directive_find(pass, next);
  if (labels_directive || (!suggest_nearest(pass, word) && lex_at_end(lex)))
    diag_hint(diags, "if this is a label, it needs a colon: %.*s:", STR_ARGS(shortened(word)));
  return false;
}

bool hints_report_bad_start(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  lex_expected(lex, "an instruction, a directive or a label");
  Str token = lex_peek_token(lex);
  if (*lex->at == '\033')
    diag_hint(pass->as.diags, "this is a terminal's colour code: save the text without colours");
  if (char_is(*lex->at, CHAR_DIGIT) && token.data[token.size] == ':')
    diag_hint(pass->as.diags, "a label that starts with a digit must be all digits");
  return false;
}

static bool follows_semicolon(const Pass *pass) {
  const char *at = pass->statement;
  const char *first = pass->as.lex.source->text.data;
  while (at > first && char_is(at[-1], CHAR_BLANK))
    at--;
  return at > first && at[-1] == ';';
}

// The first character in the statement that starts a comment elsewhere, or the statement's end.
static const char *find_foreign_comment(Lexer lex, const char *statement) {
  for (lex.at = statement; !lex_at_end(&lex); lex_take(&lex, lex_peek_token(&lex))) {
    bool is_apart = lex.at == statement || char_is(lex.at[-1], CHAR_BLANK);
    bool is_after_comma = str_ends_with(lex_since(&lex, statement), STR(","));
    if ((*lex.at == '@' || *lex.at == '#') && is_apart && !is_after_comma &&
        (lex.at == statement || !char_is(lex.at[1], CHAR_DIGIT)))
      break;
  }
  return lex.at;
}

void hints_explain_comment(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  Diags *diags = pass->as.diags;
  const char *line_end = pass->statement + strcspn(pass->statement, "\n");
  if (!diags->last_was_kept || lex->at > line_end)
    return;
  Lexer there = *lex;
  there.at = find_foreign_comment(*lex, pass->statement);
  SourcePosition blamed = VEC_LAST(&diags->kept).where.start;
  bool blames_first_word = blamed == lex_position(lex, pass->statement);
  if (follows_semicolon(pass) &&
      (blames_first_word || !memchr(pass->statement, ',', (size_t)(line_end - pass->statement)))) {
    diag_hint(diags, "';' separates statements here; a comment starts with %s", comment_start(lex));
    lex_skip_line(lex);
  } else if (!lex_at_end(&there) && blamed >= lex_position(lex, there.at)) {
    diag_hint(diags, "'%c' doesn't start a comment here; use %s", *there.at, comment_start(lex));
    lex_skip_line(lex);
  } else if (there.at[0] == '#' && lex_at_end(&there) &&
             (char_is(there.at[1], CHAR_DIGIT) || there.at[1] == '-')) {
    diag_hint(diags, "'#' starts a comment on this machine; write the number without it");
  }
}
