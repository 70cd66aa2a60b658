// The descriptors of RV64 and RV32, which differ only in width.
#include "isa/gdb_target.h"
#include "isa/riscv/lifter.h"
#include "isa/riscv/parse.h"
#include "isa/riscv/print.h"

#define A(n) (RV_A0 + (n))
#define FA(n) (IR_VECTOR_VARS + A(n))

#define RV_ISA(bits)                                                                              \
  static unsigned lift_##bits(IrBuilder *ir, const IsaCode *code) {                               \
    return rv_lift(ir, code, (bits) / 8);                                                         \
  }                                                                                               \
  static unsigned print_##bits(Text *out, const IsaCode *code, const IsaPrintStyle *style) {      \
    return rv_print(out, code, style, (bits) / 8);                                                \
  }                                                                                               \
  const Isa isa_rv##bits = {                                                                      \
      .name = "rv" #bits,                                                                         \
      .title = "RV" #bits,                                                                        \
      .word_bytes = (bits) / 8,                                                                   \
      .code_alignment = 2,                                                                        \
      .code_in_memory = true,                                                                     \
      .float_env = {.modes = FLOAT_DEFAULT_NAN},                                                  \
      .registers = rv##bits##_registers,                                                          \
      .register_count = RV_REGISTER_COUNT,                                                        \
      .convention = {.arguments = {A(0), A(1), A(2), A(3), A(4), A(5), A(6), A(7)},               \
                     .float_arguments = {FA(0), FA(1), FA(2), FA(3), FA(4), FA(5), FA(6), FA(7)}, \
                     .stack = RV_SP,                                                              \
                     .frame = RV_S0,                                                              \
                     .link = RV_RA,                                                               \
                     .thread = RV_TP,                                                             \
                     .global = RV_GP,                                                             \
                     .system_call_number = A(7),                                                  \
                     .indirect_result = NO_VAR,                                                   \
                     .platform = NO_VAR,                                                          \
                     .stack_alignment = 16,                                                       \
                     .floats_are_nan_boxed = true,                                                \
                     .variadic_floats_in_general = true,                                          \
                     .int_is_sign_extended = (bits) == 64,                                        \
                     .va_list_is_pointer = true},                                                 \
      .hot_vars = {RV_SP, A(0), A(1), A(5), RV_RA, RV_S0, RV_S1, A(2), A(4), RV_S2},              \
      .assembler = &rv_asm_target,                                                                \
      .object = &rv##bits##_object_target,                                                        \
      .gdb = &riscv_gdb_target,                                                                   \
      .source_preamble = ".attribute arch, \"rv" #bits RV_ALL_EXTENSIONS "\"",                    \
      .lift = lift_##bits,                                                                        \
      .print = print_##bits,                                                                      \
  }

RV_ISA(64);
RV_ISA(32);
