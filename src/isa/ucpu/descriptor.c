// UCPU's registers, by name and in its descriptor.
#include "asm/lexer.h"
#include "isa/ucpu/program.h"

#define GENERAL(number, other_name, role) \
  { "x" #number, other_name, number, 8, role, -1 }
#define PLAIN(number) GENERAL(number, "", ROLE_TEMPORARY)
#define VECTOR(number) \
  { "v" #number, "", UCPU_VECTOR_VAR(number), 32, ROLE_TEMPORARY, -1 }

// The general registers stand at their own numbers.
// clang-format off
static const IsaRegister registers[] = {
    GENERAL(0, "", ROLE_ARGUMENT),
    GENERAL(1, "", ROLE_ARGUMENT),
    GENERAL(2, "", ROLE_ARGUMENT),
    PLAIN(3), PLAIN(4), PLAIN(5), PLAIN(6), PLAIN(7), PLAIN(8), PLAIN(9), PLAIN(10), PLAIN(11),
    PLAIN(12), PLAIN(13), PLAIN(14), PLAIN(15), PLAIN(16), PLAIN(17), PLAIN(18), PLAIN(19), PLAIN(20),
    PLAIN(21), PLAIN(22), PLAIN(23), PLAIN(24), PLAIN(25), PLAIN(26), PLAIN(27), PLAIN(28),
    GENERAL(29, "fp", ROLE_TEMPORARY),
    GENERAL(30, "lr", ROLE_LINK),
    {"x31", "xzr", UCPU_ZERO, 8, ROLE_FIXED, -1},
    {"sp", "", UCPU_SP, 8, ROLE_STACK, -1},
    VECTOR(0), VECTOR(1), VECTOR(2), VECTOR(3), VECTOR(4), VECTOR(5), VECTOR(6), VECTOR(7),
    VECTOR(8), VECTOR(9), VECTOR(10), VECTOR(11), VECTOR(12), VECTOR(13), VECTOR(14), VECTOR(15),
    VECTOR(16), VECTOR(17), VECTOR(18), VECTOR(19), VECTOR(20), VECTOR(21), VECTOR(22), VECTOR(23),
    VECTOR(24), VECTOR(25), VECTOR(26), VECTOR(27), VECTOR(28), VECTOR(29), VECTOR(30), VECTOR(31),
};
// clang-format on

bool ucpu_parse_register(Str text, UcpuOperand *operand) {
  if (text.size < 2 || text.size > STR("v31.3").size)
    return false;
  *operand = (UcpuOperand){OPERAND_REGISTER, 0, 0};
  if (!char_is(text.data[1], CHAR_DIGIT)) {
    for (operand->value = UCPU_FP; operand->value <= UCPU_SP; operand->value++) {
      const IsaRegister *named = &registers[operand->value];
      if (str_equal_ignoring_case(text,
                                  str_from(*named->other_name ? named->other_name : named->name)))
        return true;
    }
    return false;
  }
  size_t at = 1;
  for (; at < text.size && at < 3 && char_is(text.data[at], CHAR_DIGIT); at++)
    operand->value = operand->value * 10 + digit_value(text.data[at]);
  char bank = (char)(text.data[0] | 0x20);
  if (bank != 'v')
    return (bank == 'x' || bank == 'r' || bank == 'w') && at == text.size &&
           operand->value <= UCPU_ZERO;
  operand->kind = OPERAND_VECTOR;
  if (at + 2 == text.size && text.data[at] == '.') {
    operand->kind = OPERAND_LANE;
    operand->extra = digit_value(text.data[at + 1]);
    at += 2;
  }
  return at == text.size && operand->value < UCPU_VECTOR_COUNT && operand->extra < UCPU_LANE_COUNT;
}

const Isa isa_ucpu = {
    .name = "ucpu",
    .title = "UCPU",
    .word_bytes = 8,
    .code_alignment = 1,
    .has_flags = true,
    .float_env = {.flags = FLOAT_ALL_FLAGS},  // Nothing reads them, so none need be tracked.
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .convention =
        {
            .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
            .float_arguments = {UCPU_VECTOR_VAR(0), UCPU_VECTOR_VAR(1), UCPU_VECTOR_VAR(2),
                                UCPU_VECTOR_VAR(3), UCPU_VECTOR_VAR(4), UCPU_VECTOR_VAR(5),
                                UCPU_VECTOR_VAR(6), UCPU_VECTOR_VAR(7)},
            .stack = UCPU_SP,
            .frame = UCPU_FP,
            .link = NO_VAR,  // CALL pushes its return address.
            .thread = NO_VAR,
            .global = NO_VAR,
            .system_call_number = NO_VAR,
            .indirect_result = NO_VAR,
            .platform = NO_VAR,
            .stack_alignment = 8,
        },
    .hot_vars = {UCPU_SP, 0, 1, 2, 3, 4, 5, 6, 7, 8},
    .lift = ucpu_lift,
    .print = ucpu_print,
};
