// Questions about operands that are defined further down, and their answers.

#include "asm/pass.h"

static const Question *find_answer(Forward *forward, uint32_t offset) {
  const Question *all = forward->answered.items;
  size_t count = forward->answered.count;
  while (forward->next_answered < count &&
         all[forward->next_answered].instruction < forward->instruction)
    forward->next_answered++;
  for (size_t i = forward->next_answered; i < count && all[i].instruction == forward->instruction;
       i++)
    if (all[i].offset == offset)
      return &all[i];
  return NULL;
}

void forward_note_operand(Pass *pass, const char *start, Expr *value) {
  Forward *forward = &pass->forward;
  uint32_t offset = (uint32_t)(start - pass->statement);
  // A machine that tries several forms reads the same operand more than once.
  size_t at = 0;
  while (at < forward->operand_count && forward->operands[at].offset != offset)
    at++;
  if (at == FORWARD_MAX_OPERANDS)
    return;
  forward->operand_count += at == forward->operand_count;
  Question *question = &forward->operands[at];
  *question = (Question){forward->instruction, pass->as.where, offset, .value = *value};
  const Question *earlier = find_answer(forward, offset);
  if (!earlier)
    return;
  question->answer = earlier->answer;
  question->number = earlier->number;
  if (earlier->answer == ANSWER_NUMBER)
    *value = (Expr){.addend = earlier->number};
}

bool forward_postpones(Pass *pass, bool has_failed) {
  Forward *forward = &pass->forward;
  bool is_postponed = false;
  for (size_t i = 0; i < forward->operand_count; i++) {
    const Question *question = &forward->operands[i];
    if (question->answer == ANSWER_NONE && !has_failed)
      continue;
    is_postponed |= question->answer == ANSWER_NONE;
    if (!VEC_PUSH(&forward->asked, *question))
      return pass_out_of_memory(pass);
  }
  return is_postponed;
}

const Question *forward_answer(Pass *pass) {
  const Question *changed = NULL;
  for (size_t i = 0; i < pass->forward.asked.count; i++) {
    Question *question = &pass->forward.asked.items[i];
    Expr value = formulas_reduce(pass, question->value);
    AnswerKind answer = expr_is_number(value) ? ANSWER_NUMBER : ANSWER_SYMBOLIC;
    int64_t number = answer == ANSWER_NUMBER ? value.addend : 0;
    if (!changed && (answer != question->answer || number != question->number))
      changed = question;
    question->answer = answer;
    question->number = number;
  }
  return changed;
}
