// What the parts of the preprocessor share. It works a logical line at a time, on arrays of tokens
// that point into the sources or the arena.
#pragma once

#include "asm/lexer.h"
#include "asm/preprocess.h"
#include "base/arena.h"
#include "base/names.h"
#include "base/text.h"

enum {
  PP_MAX_NESTING = 200,  // Of includes, of macro calls in arguments, and in a condition.
  PP_MAX_PARAMETERS = 1000,
  // Work is counted in bytes made, with a surcharge for each token and file.
  PP_MAX_LINE_WORK = 1 << 24,
  PP_TOKEN_WORK = 8,
  PP_FILE_WORK = 4096,
};

typedef enum {
  PP_NAME,
  PP_NUMBER,
  PP_QUOTED,
  PP_OTHER,
  PP_PARAMETER,  // In a macro's body.
  PP_NOTHING,    // Stands for an empty argument beside `##`.
  PP_MACRO_END,  // Among the tokens to read: that macro may be expanded again.
} PpKind;

typedef struct {
  Str text;
  uint32_t index;   // Of a parameter, or the NameId of a macro that ends.
  uint8_t kind;     // PpKind
  uint8_t blanks;   // How many lie just before the text, so that a line keeps its layout.
  bool has_space;   // Blanks or a comment came before it.
  bool is_painted;  // It named a macro inside that macro's own expansion, and so never expands.
} PpToken;

typedef VEC(PpToken) PpTokens;

typedef struct {
  const PpToken *items;
  size_t count;
} PpSlice;

typedef enum {
  MACRO_UNDEFINED,
  MACRO_OBJECT,
  MACRO_FUNCTION,
  MACRO_FILE,
  MACRO_LINE,
  MACRO_COUNTER,
} PpMacroKind;

typedef struct {
  PpMacroKind kind;
  PpSlice body;
  unsigned parameter_count;
  bool is_variadic;
  SourceSpan where;
} PpMacro;

typedef struct {
  PpMacro macro;
  bool is_expanding;
} PpName;

typedef struct {
  SourceSpan where;
  bool is_skipping;
  bool is_settled;  // No later branch can be taken.
  bool has_else;
} PpCondition;

typedef struct {
  Lexer lex;  // At the next line.
  uint64_t identity;
  size_t outer_conditions;
} PpFile;

typedef struct {
  const AsmOptions *options;
  Sources *sources;
  Diags *diags;
  Arena arena;
  Names names;
  VEC(PpName) macros;  // By NameId.
  VEC(PpCondition) conditions;
  Map included_once;
  PpFile *file;
  SourceSpan line;  // Of the logical line being read: where it begins, for errors.
  unsigned include_depth, nesting;
  bool is_in_arguments;
  bool has_stopped;  // By a limit, or for want of memory.
  uint64_t work, line_work;
  uint64_t counter;
  Text output;
  VEC(SourcePosition) origins;  // Of the output's lines.
} Preprocessor;

static inline bool pp_is(const PpToken *token, const char *text) {
  return token->kind != PP_PARAMETER && str_equal(token->text, str_from(text));
}

static inline bool pp_slice_has(PpSlice tokens, size_t at, const char *text) {
  return at < tokens.count && pp_is(&tokens.items[at], text);
}

// `from` is at most the count.
static inline PpSlice pp_rest(PpSlice tokens, size_t from) {
  return from < tokens.count ? (PpSlice){tokens.items + from, tokens.count - from} : (PpSlice){0};
}

static inline PpSlice pp_view(const PpTokens *tokens) {
  return (PpSlice){tokens->items, tokens->count};
}

// All of the functions that return bool have reported the reason for false, unless they say so.

// In tokens.c.

bool pp_error(Preprocessor *pp, const char *format, ...) PRINTF_LIKE(2);
bool pp_out_of_memory(Preprocessor *pp);
bool pp_charge(Preprocessor *pp, uint64_t work);
bool pp_push(Preprocessor *pp, PpTokens *tokens, PpToken token);
// The token at `at`, in a text that a NUL or a line end follows.
PpToken pp_scan(const char *at, const char *end);
// The first token of a copy of the text. Frees the text.
bool pp_make_token(Preprocessor *pp, Text *text, PpToken *token);
// The file's next logical line, without comments. False, silently, at the file's end.
bool pp_read_line(Preprocessor *pp, PpTokens *tokens);
// With the blanks between the tokens, and one wherever two would run together.
void pp_write(Text *out, PpSlice tokens);

// In macros.c.

// NULL when there is none. Valid until the next definition.
PpName *pp_find_macro(const Preprocessor *pp, Str name);
bool pp_set_macro(Preprocessor *pp, Str name, PpMacro macro);
// The tokens are those after `#define`.
bool pp_define(Preprocessor *pp, PpSlice tokens);

// In expand.c.

typedef enum {
  EXPAND_ALONE,
  EXPAND_LINE,       // A macro's arguments may go on in the following lines.
  EXPAND_CONDITION,  // What `defined` asks about isn't expanded.
} PpExpansion;

// Appends to `out`.
bool pp_expand(Preprocessor *pp, PpSlice tokens, PpExpansion how, PpTokens *out);

// In substitute.c. The macro's body with the arguments in place, and `#` and `##` carried out.
bool pp_substitute(Preprocessor *pp, const PpMacro *macro, const PpSlice *arguments, PpTokens *out);

// In condition.c. The tokens are those after `#if`. False also after an error.
bool pp_condition_holds(Preprocessor *pp, PpSlice tokens);

// In directives.c.

// Carries out directives up to the file's next line of text. False, silently, at the file's end.
bool pp_read_text_line(Preprocessor *pp, PpTokens *tokens);

// In files.c. The tokens are those after `#include`.

void pp_read_source(Preprocessor *pp, const Source *source, uint64_t identity);
bool pp_include(Preprocessor *pp, PpSlice tokens);
bool pp_can_include(Preprocessor *pp, PpSlice tokens);

// In system_headers.c. False, silently, when no such header is built in.
bool pp_write_system_header(Str name, Text *out);
