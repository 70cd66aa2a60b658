// Instructions that need a number which is defined further down, as in `li a2, length`.
//
// Such an instruction fails at first. Its error is withdrawn and its symbolic operands become
// questions, which layout answers. The source is then read again with those answers, until the
// answers that it was read with are the ones that it gives.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

enum { FORWARD_MAX_PASSES = 16, FORWARD_MAX_OPERANDS = 8 };

typedef enum { ANSWER_NONE, ANSWER_NUMBER, ANSWER_SYMBOLIC } AnswerKind;

typedef struct {
  uint64_t instruction;  // Its number in the pass.
  SourceSpan where;
  uint32_t offset;  // Of the operand in its statement.
  AnswerKind answer;
  int64_t number;
  Expr value;
} Question;

typedef VEC(Question) Questions;

typedef struct {
  Questions answered;  // By the pass before.
  Questions asked;
  size_t next_answered;
  uint64_t instruction;
  bool is_in_instruction;
  Question operands[FORWARD_MAX_OPERANDS];  // The current instruction's symbolic ones.
  size_t operand_count;
} Forward;

// Notes a symbolic operand that was taken since `start`, and replaces it if it has an answer.
void forward_note_operand(Pass *pass, const char *start, Expr *value);
// After an instruction with symbolic operands. True when its failure has to wait for another pass.
bool forward_postpones(Pass *pass, bool has_failed);
// After layout: answers the questions. Returns one whose answer is new, or NULL.
const Question *forward_answer(Pass *pass);
