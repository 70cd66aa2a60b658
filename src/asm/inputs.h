// The stack of texts being read: files, macro expansions and repeated blocks.
#pragma once

#include "asm/directives.h"
#include "asm/include.h"
#include "base/text.h"

enum {
  INPUT_MAX_DEPTH = 256,
  // In bytes: all that expansions, repeats and includes add to one source.
};

typedef enum {
  INPUT_FILE,
  INPUT_MACRO,
  INPUT_ITERATION,     // The copies of an `.irp` body.
  INPUT_REPEAT,        // A `.rept` body, which is read in place.
  INPUT_SUBSTITUTION,  // One statement with its `.eqv` names replaced.
} InputKind;

// Labels that only one macro call or imported file can see.
typedef struct {
  const Names *names;  // NULL when there are none.
  SymbolId first;      // The others follow it, by NameId.
} PrivateLabels;

typedef struct Input {
  InputKind kind;
  PrivateLabels labels;
  const char *end;
  const struct Input *outer;
  unsigned depth;
  size_t conditional_count;
} Input;

// Whether `.exitm` leaves it.
static inline bool input_is_macro_like(const Input *input) {
  return input->kind != INPUT_FILE && input->kind != INPUT_SUBSTITUTION;
}

// `.end` ends the source, and an error that leaves no sense in going on stops the pass.
typedef enum { INPUT_GO_ON, INPUT_EXIT_MACRO, INPUT_END, INPUT_STOP } InputFlow;

typedef struct {
  const Input *current;
  InputFlow flow;
  uint64_t expanded;
  uint64_t lasting_count;  // Of statements that may leave something pointing into their text.
} Inputs;

// Counts bytes towards asm_expansion_limit(). Past it, reports an error and stops the pass.
bool inputs_charge(Pass *pass, uint64_t size);
// These assemble a text, and then put the pass's own cursor back. The caller gives the input's
// first two fields. False when the text was left early.
bool inputs_run_repeat(Pass *pass, Str body);
bool inputs_run_source(Pass *pass, Input input, const Source *source);
// For text that was made from the text at `body`. It is copied, so it may then be used again.
bool inputs_run_expansion(Pass *pass, Input *input, Str name, const Text *text,
                          SourcePosition body);

// Takes a file's name and opens it. -1 after an error. `path` is the name it was found by.
int inputs_open(Pass *pass, AsmFileUse use, char path[PATH_MAX]);
// Reads and closes such a file. NULL after an error.
const Source *inputs_read(Pass *pass, int descriptor, const char *path);

// From the end of a statement, moves past the first word of the next one, leaving out its labels,
// and returns that word. Empty when there is none before `end`. Nothing is assembled.
Str inputs_skim(Lexer *lex, const char *end);

DirectiveHandler directive_include, directive_end;
