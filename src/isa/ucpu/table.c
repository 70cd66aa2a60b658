#include "isa/ucpu/table.h"

#include "ir/flags.h"
#include "isa/ucpu/ucpu.h"

const UcpuRow ucpu_rows[UCPU_OP_COUNT] = {
#define X(mnemonic, keyword, form, family, variant) \
  {#mnemonic, keyword, form, FAMILY_##family, variant},
    UCPU_INSTRUCTIONS(X)
#undef X
};

const char ucpu_conditions[UCPU_CONDITION_COUNT][3] = {
    "eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};

// `room` is the size of the array that holds the name.
static bool spells(Str word, const char *name, size_t room) {
  return word.size > 0 && word.size < room && (word.data[0] | 0x20) == (name[0] | 0x20) &&
         str_equal_ignoring_case(word, str_from(name));
}

static UcpuOp find_plain_op(Str word) {
  UcpuOp op = 0;
  while (op < UCPU_OP_COUNT &&
         !spells(word, ucpu_rows[op].mnemonic, sizeof ucpu_rows[op].mnemonic) &&
         !spells(word, ucpu_rows[op].keyword, sizeof ucpu_rows[op].keyword))
    op++;
  return op;
}

unsigned ucpu_find_condition(Str word) {
  unsigned condition = 0;
  while (condition < UCPU_CONDITION_COUNT &&
         !spells(word, ucpu_conditions[condition], sizeof ucpu_conditions[condition]))
    condition++;
  return condition;
}

UcpuOp ucpu_find_op(Str word, unsigned *condition) {
  const char *dot = memchr(word.data, '.', word.size);
  *condition = UCPU_CONDITION_COUNT;
  if (!dot)
    return find_plain_op(word);
  *condition = ucpu_find_condition(str_between(dot + 1, word.data + word.size));
  bool is_branch = find_plain_op(str_between(word.data, dot)) == UCPU_B;
  return is_branch && *condition != UCPU_CONDITION_COUNT ? UCPU_B : UCPU_OP_COUNT;
}

bool ucpu_is_mnemonic(Str word) {
  return ucpu_find_op(word, &(unsigned){0}) != UCPU_OP_COUNT;
}

const char *ucpu_call_name(uint64_t id) {
  switch (id) {
#define X(name, id) \
  case id:          \
    return #name;
    UCPU_CALLS(X)
#undef X
    default:
      return NULL;
  }
}
