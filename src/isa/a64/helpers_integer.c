// Checksums, shifts by lanes and polynomial products.

#include "ir/evaluate_integer.h"
#include "ir/lanes.h"
#include "isa/a64/helpers.h"

// A table of the remainders of four bits, for a reflected polynomial.
#define CRC_BIT(p, x) ((x) >> 1 ^ ((x) % 2 ? (p) : 0))
#define CRC_ONE(p, x) CRC_BIT(p, CRC_BIT(p, CRC_BIT(p, CRC_BIT(p, x))))
#define CRC_FOUR(p, x) CRC_ONE(p, x), CRC_ONE(p, (x) + 1), CRC_ONE(p, (x) + 2), CRC_ONE(p, (x) + 3)
#define CRC_TABLE(p) CRC_FOUR(p, 0U), CRC_FOUR(p, 4U), CRC_FOUR(p, 8U), CRC_FOUR(p, 12U)

static IrValue checksum(const uint32_t *remainders, uint32_t sum, uint64_t data, unsigned bits) {
  uint64_t pending = sum ^ (data & low_mask(bits));
  for (unsigned done = 0; done < bits; done += 4)
    pending = pending >> 4 ^ remainders[pending & 15];
  return value_of(pending);
}

IrValue a64_crc32(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux, UNUSED FloatEnv *env) {
  static const uint32_t remainders[] = {CRC_TABLE(0xedb88320U)};
  return checksum(remainders, a.u32[0], b.u64[0], aux);
}

IrValue a64_crc32c(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux, UNUSED FloatEnv *env) {
  static const uint32_t remainders[] = {CRC_TABLE(0x82f63b78U)};
  return checksum(remainders, a.u32[0], b.u64[0], aux);
}

// Exact, except that what is far too large for any lane only keeps its sign.
static __int128 shift_exactly(__int128 value, int count, bool rounds) {
  if (count >= 64)
    return ((value > 0) - (value < 0)) * ((__int128)1 << 64);
  if (count >= 0)
    return value * ((__int128)1 << count);
  __int128 doubled = value >> (-count - 1);
  return (doubled + rounds) >> 1;
}

INTEGER_INLINE IrValue shift_lanes(IrValue a, IrValue b, unsigned bits, uint32_t how) {
  IrValue result = {0};
  for (unsigned i = 0; i < 128 / bits; i++) {
    __int128 value = integer_extend(lane_get(&a, bits, i), bits, how & SHIFT_FROM_SIGNED);
    __int128 exact = shift_exactly(value, (int8_t)lane_get(&b, bits, i), how & SHIFT_ROUNDS);
    __int128 kept =
        how & SHIFT_SATURATES ? integer_clamp(exact, bits, how & SHIFT_TO_SIGNED) : exact;
    lane_set(&result, bits, i, how & SHIFT_REPORTS ? kept != exact : (uint64_t)kept);
  }
  return result;
}

IrValue a64_shift_lanes(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux,
                        UNUSED FloatEnv *env) {
  unsigned bits = aux & SHIFT_BITS_MASK;
  // Compilers use these two widths most.
  return bits == 32   ? shift_lanes(a, b, 32, aux)
         : bits == 64 ? shift_lanes(a, b, 64, aux)
                      : shift_lanes(a, b, bits, aux);
}

static unsigned __int128 carryless_product(uint64_t a, uint64_t b) {
  unsigned __int128 product = 0;
  for (; b != 0; b &= b - 1)
    product ^= (unsigned __int128)a * (b & -b);
  return product;
}

IrValue a64_polynomial_multiply(IrValue a, IrValue b, UNUSED IrValue c, UNUSED uint32_t aux,
                                UNUSED FloatEnv *env) {
  for (unsigned i = 0; i < 16; i++)
    a.u8[i] = (uint8_t)carryless_product(a.u8[i], b.u8[i]);
  return a;
}

IrValue a64_polynomial_multiply_long(IrValue a, IrValue b, UNUSED IrValue c, uint32_t aux,
                                     UNUSED FloatEnv *env) {
  if (aux == 64) {
    unsigned __int128 product = carryless_product(a.u64[0], b.u64[0]);
    return (IrValue){.u64 = {(uint64_t)product, (uint64_t)(product >> 64)}};
  }
  IrValue result;
  for (unsigned i = 0; i < 8; i++)
    result.u16[i] = (uint16_t)carryless_product(a.u8[i], b.u8[i]);
  return result;
}
