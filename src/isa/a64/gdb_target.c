// AArch64 as GDB knows it.

#include "isa/gdb_target.h"

#include "ir/flags.h"
#include "isa/a64/registers.h"

enum { CPSR, FPSR, FPCR, SPECIAL_COUNT, NZCV_SHIFT = 28 };

static uint32_t read_special(const CpuState *cpu, size_t special) {
  if (special == CPSR)
    return flags_of_state(cpu) << NZCV_SHIFT;
  if (special == FPCR)
    return a64_pack_fpcr(cpu->float_env);
  return a64_pack_fpsr(cpu->float_env.flags, cpu->vector[A64_VAR_SATURATED - IR_VECTOR_VARS]);
}

static void write_special(CpuState *cpu, size_t special, uint32_t value) {
  if (special == CPSR) {
    flags_set_in_state(cpu, value >> NZCV_SHIFT);
    return;
  }
  uint32_t fpsr = special == FPSR ? value : read_special(cpu, FPSR);
  cpu->float_env =
      a64_unpack_float_registers(special == FPCR ? value : read_special(cpu, FPCR), fpsr);
  cpu->vector[A64_VAR_SATURATED - IR_VECTOR_VARS] = (IrValue){{fpsr & A64_FPSR_SATURATED}};
}

#define FLAG(name, bit) "<field name=\"" #name "\" start=\"" #bit "\" end=\"" #bit "\"/>"
#define LANES(id, type, count) "<vector id=\"" #id "\" type=\"" #type "\" count=\"" #count "\"/>"
#define VIEW(name, type) "<field name=\"" #name "\" type=\"" #type "\"/>"

// clang-format off
static const char flag_type[] =
    "<flags id=\"nzcv\" size=\"4\">" FLAG(V, 28) FLAG(C, 29) FLAG(Z, 30) FLAG(N, 31) "</flags>";
static const char vector_type[] =
    LANES(doubles, ieee_double, 2) LANES(singles, ieee_single, 4) LANES(dwords, uint64, 2)
    LANES(words, uint32, 4) LANES(halves, uint16, 8) LANES(bytes, uint8, 16)
    "<union id=\"float_register\">" VIEW(f64, doubles) VIEW(f32, singles) VIEW(d, dwords)
    VIEW(s, words) VIEW(h, halves) VIEW(b, bytes) "</union>";
// clang-format on

const GdbTarget a64_gdb_target = {
    .architectures = {"", "aarch64"},
    .features = {"org.gnu.gdb.aarch64.core", "org.gnu.gdb.aarch64.fpu"},
    .types = {flag_type, vector_type},
    .specials = {{"cpsr", "nzcv", false}, {"fpsr", "int", true}, {"fpcr", "int", true}},
    .special_count = SPECIAL_COUNT,
    .read = read_special,
    .write = write_special,
    .return_instruction = 0xd65f03c0,
};
