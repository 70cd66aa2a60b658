// AArch64's branch forms, and the immediate fields that they share with its relocations.
#pragma once

#include "emit/emitter.h"

extern const EmitTarget a64_emit_target;

#define A64_WORD_ADRP 0x90000000U
#define A64_WORD_ADD 0x91000000U
#define A64_WORD_B 0x14000000U
#define A64_WORD_BR 0xd61f0000U
#define A64_WORD_BLR 0xd63f0000U
#define A64_WORD_NOP 0xd503201fU

// The split immediate of `adr` and `adrp`.
static inline uint32_t a64_adr_immediate(uint64_t value) {
  return (uint32_t)(bit_field(value, 0, 2) << 29 | bit_field(value, 2, 19) << 5);
}

// Writes an `adrp` and an `add`, at `address`, that put `target` in the register.
void a64_write_far_address(uint8_t *at, unsigned reg, uint64_t address, uint64_t target);
