// AArch64's registers and its procedure call standard.

#include "isa/a64/lifter.h"
#include "isa/a64/syntax.h"
#include "isa/gdb_target.h"
#include "object/target.h"

#define X(n, role) \
  { "x" #n, "", n, 8, role, n }
#define V(n, role) \
  { "v" #n, "", A64_VAR_V0 + (n), 16, role, 64 + (n) }
#define FOUR(kind, role, a, b, c, d) kind(a, role), kind(b, role), kind(c, role), kind(d, role)

static const IsaRegister registers[] = {
    FOUR(X, ROLE_ARGUMENT, 0, 1, 2, 3),
    FOUR(X, ROLE_ARGUMENT, 4, 5, 6, 7),
    FOUR(X, ROLE_TEMPORARY, 8, 9, 10, 11),
    FOUR(X, ROLE_TEMPORARY, 12, 13, 14, 15),
    X(16, ROLE_TEMPORARY),
    X(17, ROLE_TEMPORARY),
    X(18, ROLE_TEMPORARY),
    FOUR(X, ROLE_SAVED, 19, 20, 21, 22),
    FOUR(X, ROLE_SAVED, 23, 24, 25, 26),
    X(27, ROLE_SAVED),
    X(28, ROLE_SAVED),
    {"x29", "fp", A64_VAR_FRAME, 8, ROLE_SAVED, 29},
    {"x30", "lr", A64_VAR_LINK, 8, ROLE_LINK, 30},
    {"sp", "", A64_VAR_SP, 8, ROLE_STACK, 31},
    FOUR(V, ROLE_ARGUMENT, 0, 1, 2, 3),
    FOUR(V, ROLE_ARGUMENT, 4, 5, 6, 7),
    FOUR(V, ROLE_SAVED, 8, 9, 10, 11),
    FOUR(V, ROLE_SAVED, 12, 13, 14, 15),
    FOUR(V, ROLE_TEMPORARY, 16, 17, 18, 19),
    FOUR(V, ROLE_TEMPORARY, 20, 21, 22, 23),
    FOUR(V, ROLE_TEMPORARY, 24, 25, 26, 27),
    FOUR(V, ROLE_TEMPORARY, 28, 29, 30, 31),
};

#define EIGHT_FROM(v) \
  { (v), (v) + 1, (v) + 2, (v) + 3, (v) + 4, (v) + 5, (v) + 6, (v) + 7 }

const Isa isa_a64 = {
    .name = "a64",
    .title = "AArch64",
    .word_bytes = 8,
    .code_alignment = 4,
    .code_in_memory = true,
    .has_flags = true,
    .float_env = {.modes = FLOAT_TINY_BEFORE_ROUNDING},
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .convention =
        {
            .arguments = EIGHT_FROM(A64_VAR_X0),
            .float_arguments = EIGHT_FROM(A64_VAR_V0),
            .stack = A64_VAR_SP,
            .frame = A64_VAR_FRAME,
            .link = A64_VAR_LINK,
            .thread = A64_VAR_THREAD,
            .global = NO_VAR,
            .system_call_number = 8,
            .indirect_result = 8,
            .platform = 18,
            .stack_alignment = 16,
            .long_double_in_vector = true,
        },
    .hot_vars = {A64_VAR_SP, 0, 1, 2, A64_VAR_LINK, 19, 20, 3, 21, A64_VAR_FRAME},
    .assembler = &a64_assembler,
    .object = &a64_object_target,
    .gdb = &a64_gdb_target,
    .lift = a64_lift,
    .print = a64_print,
};
