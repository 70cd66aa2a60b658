// RISC-V's branch forms, and what they share with its relocations.
#pragma once

#include "emit/emitter.h"
#include "trine/riscv_bits.h"
#include "trine/riscv_fields.h"

extern const EmitTarget rv_emit_target;

// The upper part of a value whose lower twelve bits are added with their sign.
static inline uint32_t rv_upper_part(uint64_t value) {
  return trine_rv_scatter(TRINE_RV_FIELD_U, (value + 0x800) >> 12);
}

// Writes an `auipc` to `base`, then `second`, an I-type instruction that adds the rest to it.
void rv_write_pair(uint8_t *at, unsigned base, uint32_t second, int64_t distance);
