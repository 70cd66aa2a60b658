// AArch64's branch forms, and the immediate fields that they share with its relocations.
#pragma once

#include "emit/emitter.h"
#include "trine/a64_bits.h"
#include "trine/a64_operands.h"

extern const EmitTarget a64_emit_target;

// The low 21 bits, as the split immediate of `adr` and `adrp`.
static inline uint32_t a64_adr_immediate(uint64_t value) {
  return (uint32_t)trine_a64_pack_byte_target(sign_extend(value, 21), 0);
}

// Writes an `adrp` and an `add`, at `address`, that put `target` in the register.
void a64_write_far_address(uint8_t *at, unsigned reg, uint64_t address, uint64_t target);
