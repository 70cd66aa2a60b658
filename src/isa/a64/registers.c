#include "isa/a64/registers.h"

enum { FPCR_ROUNDING_SHIFT = 22 };

// Where each FloatFlag is in FPSR, and each FloatMode in FPCR, by its own bit number.
static const uint8_t flag_positions[] = {4, 3, 2, 1, 0, 7};
static const uint8_t mode_positions[] = {25, 24, 19, 26};

// FPCR's order is Rounding's with "up" and "to zero" exchanged.
static unsigned exchange_rounding(unsigned rounding) {
  return rounding % 2 ? rounding ^ 2 : rounding;
}

static uint32_t scatter(unsigned bits, const uint8_t *positions, size_t count) {
  uint32_t value = 0;
  for (size_t i = 0; i < count; i++)
    value |= (bits >> i & 1) << positions[i];
  return value;
}

static uint8_t gather(uint32_t value, const uint8_t *positions, size_t count) {
  uint8_t bits = 0;
  for (size_t i = 0; i < count; i++)
    bits |= (value >> positions[i] & 1) << i;
  return bits;
}

uint32_t a64_pack_fpcr(FloatEnv env) {
  return scatter(env.modes, mode_positions, COUNT_OF(mode_positions)) |
         exchange_rounding(env.rounding) << FPCR_ROUNDING_SHIFT;
}

uint32_t a64_pack_fpsr(unsigned flags, IrValue saturated) {
  return scatter(flags, flag_positions, COUNT_OF(flag_positions)) |
         (saturated.u64[0] | saturated.u64[1] ? A64_FPSR_SATURATED : 0);
}

FloatEnv a64_unpack_float_registers(uint32_t fpcr, uint32_t fpsr) {
  return (FloatEnv){
      .flags = gather(fpsr, flag_positions, COUNT_OF(flag_positions)),
      .rounding = exchange_rounding(bit_field(fpcr, FPCR_ROUNDING_SHIFT, 2)),
      .modes = gather(fpcr, mode_positions, COUNT_OF(mode_positions)) | FLOAT_TINY_BEFORE_ROUNDING,
  };
}
