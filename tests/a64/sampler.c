// Makes instructions for test_encodings.py, which compiles this with a call of every typed emitter.
//
//   sampler rows       for each row, lines of: row, text, its word, and the emitter's word
//   sampler print      for each word on standard input: its text, and its text as source
//   sampler constants  for each number on standard input: the words that load it into x0

#include <inttypes.h>
#include <stdio.h>

#include "isa/a64/operands.h"
#include "isa/a64/syntax.h"
#include "support/test.h"
#include "trine/a64.h"

enum { SAMPLES_PER_ROW = 24, MOST_TRIES = 1 << 20, ORIGIN = 1 << 28 };

// The emitters are in the order of their rows. False if the one with this number is another row's.
bool is_emitter_of(unsigned emitter, uint32_t bits, const char *mnemonic);
void call_emitter(unsigned emitter, TrineEmitter *e, const int64_t *arguments, TrineLabel label);

static bool random_operands(Random *random, const TableRow *row, A64Operand *operands) {
  for (unsigned tries = 0; tries < MOST_TRIES; tries++) {
    uint64_t bits = random_bits(random);
    uint64_t sparse = random_bits(random);
    sparse &= random_bits(random);
    const uint64_t choices[] = {bits, bits, bits & sparse, bits | ~sparse};
    uint32_t open = (uint32_t)choices[random_below(random, COUNT_OF(choices))] & ~row->mask;
    if (a64_unpack(row, row->bits | open, operands))
      return true;
  }
  return false;
}

// These two kinds are never decoded.
static void fill_assembled_only(Random *random, const TableOperand *spec, A64Operand *operand) {
  if (spec->kind == A64_KIND_NEGATED_ADDEND)
    operand->value = -(int64_t)(1 + random_below(random, 4095));
  else if (spec->kind == A64_KIND_INVERTED_BITMASK)
    operand->value = (int64_t)((1 + random_below(random, 8)) << random_below(random, 28));
}

// Moves the operand to, or past, one of its limits.
static void disturb(Random *random, const TableOperand *spec, A64Operand *operand) {
  int64_t step = (int64_t)1 << random_below(random, 17);
  const int64_t values[] = {
      operand->value + 1, operand->value - 1, -operand->value, step, step - 1, -step, -step - 1, 0};
  bool is_indexed = operand->addressing >= A64_INDEXED;
  if (operand->modifier && random_below(random, 2)) {
    operand->amount += (uint8_t)(1 << random_below(random, 7));
    operand->has_amount = true;
  } else if (operand->type == A64_OPERAND_GENERAL) {
    operand->reg = random_below(random, 2) ? A64_ZR : A64_SP;
  } else if (operand->type == A64_OPERAND_LANE || operand->type == A64_OPERAND_LANE_LIST) {
    operand->lane = (uint8_t)(1 << random_below(random, 5));
    operand->reg |= 16;
  } else if (operand->type == A64_OPERAND_IMMEDIATE ||
             (operand->type == A64_OPERAND_ADDRESS && !is_indexed)) {
    operand->value = values[random_below(random, COUNT_OF(values))];
  } else if (spec->kind == A64_KIND_INVERTED_CONDITION) {
    operand->value |= TRINE_A64_AL;
  }
}

// Adds the emitter's arguments for an operand. False if no arguments can say it.
static bool add_arguments(int64_t **next, const TableOperand *spec, const A64Operand *operand) {
  bool fits = a64_has_form(spec, operand) && a64_pack(spec, operand) < TRINE_A64_MISFIT;
  int64_t modifier = operand->modifier ? operand->modifier : A64_LSL;
#define ADD(...)                                                              \
  (memcpy(*next, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__})), \
   *next += COUNT_OF(((int64_t[]){__VA_ARGS__})), true)
  switch (spec->kind) {
    case A64_KIND_STACK_POINTER:
    case A64_KIND_ODD:
    case A64_KIND_FIXED:
    case A64_KIND_FLOAT_ZERO:
    case A64_KIND_TARGET:
    case A64_KIND_BYTE_TARGET:
      return fits;
    case A64_KIND_UPPER_LANE:
    case A64_KIND_BASE:
    case A64_KIND_POST_SIZE:
      return ADD(operand->reg) && fits;
    case A64_KIND_SHIFTED:
    case A64_KIND_EXTENDED:
      return ADD(operand->reg, modifier, operand->amount);
    case A64_KIND_ADDEND:
      return ADD(operand->value * (operand->amount ? 4096 : 1)) &&
             (!operand->amount || (operand->amount == 12 && operand->value != 0));
    case A64_KIND_HALFWORD:
    case A64_KIND_SHIFTED_BYTE:
    case A64_KIND_BYTE_WITH_ONES:
      return ADD(operand->value, operand->amount);
    case A64_KIND_X_INDEXED:
    case A64_KIND_W_INDEXED:
      return ADD(operand->reg, operand->index, modifier, operand->amount) &&
             (operand->amount > 0 || !operand->has_amount);
    case A64_KIND_POST_INDEXED:
      return ADD(operand->reg, operand->index);
    default:
      break;
  }
  if (operand->type == A64_OPERAND_LANE || operand->type == A64_OPERAND_LANE_LIST)
    return ADD(operand->reg, operand->lane);
  if (operand->type == A64_OPERAND_ADDRESS)
    return ADD(operand->reg, operand->value);
  return ADD(a64_is_register_type(operand->type) ? operand->reg : operand->value);
}

// Prints the word, `!` for a refusal, or `-` if the emitter can't be asked.
static void print_emitted(TrineEmitter *e, unsigned emitter, const TableRow *row,
                          const A64Operand *operands) {
  int64_t arguments[4 * A64_MAX_OPERANDS];
  int64_t *next = arguments;
  trine_emitter_reset(e);
  TrineLabel label = trine_new_label(e);
  for (unsigned i = 0; i < row->operand_count; i++) {
    if (!add_arguments(&next, &a64_specs_of(row)[i], &operands[i])) {
      puts("-");
      return;
    }
    if (operands[i].type == A64_OPERAND_TARGET && row->op != A64_OP_ADRP)
      trine_bind_address(e, label, (uint64_t)(ORIGIN + operands[i].value));
  }
  call_emitter(emitter, e, arguments, label);
  uint32_t word;
  if (trine_finish(e, ORIGIN, &word, sizeof word))
    printf("%08" PRIx32 "\n", word);
  else
    puts("!");
}

static void sample_row(Random *random, TrineEmitter *e, const TableRow *row,
                       const unsigned *emitter, bool is_disturbed) {
  A64Operand operands[A64_MAX_OPERANDS];
  if (!random_operands(random, row, operands))
    return;
  for (unsigned i = 0; i < row->operand_count; i++)
    fill_assembled_only(random, &a64_specs_of(row)[i], &operands[i]);
  if (is_disturbed && row->operand_count > 0) {
    uint64_t last = row->operand_count - 1U;
    uint64_t index = min_u64(random_below(random, last + 3), last);
    disturb(random, &a64_specs_of(row)[index], &operands[index]);
  }
  Text text = {0};
  uint32_t word = 0;
  a64_print_row(&text, row, operands, 0, &(IsaPrintStyle){.as_source = true});
  const TableRow *chosen =
      a64_encode(&a64_table().mnemonics[row->mnemonic], operands, row->operand_count, &word);
  printf("%td|%s|%08" PRIx32 "|", chosen ? chosen - a64_table().rows : -1, text_string(&text),
         word);
  text_free(&text);
  if (emitter && (!chosen || chosen == row))
    print_emitted(e, *emitter, row, operands);
  else
    puts("-");
}

static void sample_rows(TrineEmitter *e) {
  Table table = a64_table();
  Random random = {1};
  unsigned emitter = 0;
  for (const TableRow *row = table.rows; row < table.rows + table.row_count; row++) {
    bool has_emitter = is_emitter_of(emitter, row->bits, table.mnemonics[row->mnemonic].name);
    for (unsigned i = 0; i < SAMPLES_PER_ROW; i++)
      sample_row(&random, e, row, has_emitter ? &emitter : NULL, i % 2);
    emitter += has_emitter;
  }
}

static void print_words(void) {
  Text text = {0};
  for (uint8_t bytes[4]; fread(bytes, sizeof bytes, 1, stdin) == 1; text.count = 0) {
    IsaCode code = {.bytes = bytes, .size = sizeof bytes};
    a64_print(&text, &code, &(IsaPrintStyle){0});
    text_add_char(&text, '|');
    a64_print(&text, &code, &(IsaPrintStyle){.as_source = true});
    puts(text_string(&text));
  }
  text_free(&text);
}

static void load_constants(TrineEmitter *e) {
  for (uint64_t value; fread(&value, sizeof value, 1, stdin) == 1; putchar('\n')) {
    uint32_t words[4];
    trine_emitter_reset(e);
    if (value >> 32 == 0 && value % 2)
      trine_a64_mov_w_imm(e, TRINE_A64_W0, (uint32_t)value);
    else
      trine_a64_mov_x_imm(e, TRINE_A64_X0, value);
    size_t size = trine_finish(e, ORIGIN, words, sizeof words);
    for (size_t i = 0; i < size / 4; i++)
      printf("%" PRIu32 " ", words[i]);
  }
}

int main(int argc, char **argv) {
  TrineEmitter *e = trine_emitter_new(TRINE_ARCH_A64);
  if (argc != 2 || !e)
    return 2;
  if (strcmp(argv[1], "rows") == 0)
    sample_rows(e);
  else if (strcmp(argv[1], "print") == 0)
    print_words();
  else
    load_constants(e);
  trine_emitter_free(e);
  return 0;
}
