// Splits source lines into labels, a mnemonic and operands, as every machine and dialect would.
// It is for guessing what a text is, and reports nothing.
#pragma once

#include "base/str.h"

enum { SKIM_LONGEST_MNEMONIC = 32 };

typedef struct {
  Str text;                              // Without labels or a comment.
  char mnemonic[SKIM_LONGEST_MNEMONIC];  // In lower case. Empty when there is none.
  Str operands;
  Str words[3];  // The first operands.
  size_t word_count;
  uint64_t punctuation[2];  // The ASCII characters in the operands, as bits.
} Skimmed;

// `is_in_comment` carries a block comment from line to line.
Str skim_without_comment(Str line, bool *is_in_comment);
// Takes a label off the start of the text, and gives its name; empty when there is none.
Str skim_label(Str *text);
// Whether the text is a label like `add(long, long):`.
bool skim_is_demangled_label(Str text);
void skim_statement(Str text, Skimmed *statement);

static inline bool operands_have(const Skimmed *statement, char c) {
  return statement->punctuation[c >> 6] >> (c & 63) & 1;
}

static inline bool operands_contain(const Skimmed *statement, const char *part) {
  return operands_have(statement, *part) &&
         memmem(statement->operands.data, statement->operands.size, part, strlen(part));
}
