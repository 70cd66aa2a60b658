// RISC-V as GDB knows it.

#include "isa/gdb_target.h"

enum { FFLAGS, FRM, FCSR, SPECIAL_COUNT, FLAG_BITS = 5, ROUNDING_BITS = 3 };

static uint32_t read_special(const CpuState *cpu, size_t special) {
  uint32_t flags = cpu->float_env.flags & low_mask(FLAG_BITS), rounding = cpu->float_env.rounding;
  return special == FFLAGS ? flags : special == FRM ? rounding : rounding << FLAG_BITS | flags;
}

static void write_special(CpuState *cpu, size_t special, uint32_t value) {
  if (special != FRM)
    cpu->float_env.flags = value & low_mask(FLAG_BITS);
  if (special != FFLAGS)
    cpu->float_env.rounding =
        (uint8_t)bit_field(value, special == FCSR ? FLAG_BITS : 0, ROUNDING_BITS);
}

const GdbTarget riscv_gdb_target = {
    .architectures = {"riscv:rv32", "riscv:rv64"},
    .features = {"org.gnu.gdb.riscv.cpu", "org.gnu.gdb.riscv.fpu"},
    .types = {"",
              "<union id=\"float_register\"><field name=\"float\" type=\"ieee_single\"/>"
              "<field name=\"double\" type=\"ieee_double\"/></union>"},
    .specials = {{"fflags", "int", true}, {"frm", "int", true}, {"fcsr", "int", true}},
    .special_count = SPECIAL_COUNT,
    .read = read_special,
    .write = write_special,
    .return_instruction = 0x00008067,
};
