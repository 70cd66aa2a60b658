// How RISC-V branches grow. A short one takes its four-byte form; a conditional one then becomes
// its opposite over a `jal`, and past the 1 MiB of that, over an `auipc` and a `jalr`. Those two
// use the link register if there is one, and otherwise the scratch register. The opposite of a
// branch that began short is short too, as with GNU as.

#include "isa/riscv/branches.h"

#include <elf.h>

enum {
  FORM_OVER_JUMP = TRINE_RV_FORM_WIDER,
  FORM_OVER_FAR_JUMP,
  FORM_ONCE_SHORT_BRANCH,
  FORM_SHORT_OVER_JUMP,
  FORM_SHORT_OVER_FAR_JUMP,
  FORM_FAR_JUMP,
};

enum {
  OPPOSITE_BIT = 1 << 12,
  RD_MASK = 31 << 7,
  OPCODE_MASK = 0x7f,
};

#define FAR INT32_MIN, INT32_MAX - 0x800

static const BranchForm forms[] = {
    [TRINE_RV_FORM_SHORT_BRANCH] = {BRANCH_REACH(9, 0), 2, 1, FORM_ONCE_SHORT_BRANCH,
                                    .external = FORM_OVER_JUMP, .relocation = R_RISCV_RVC_BRANCH},
    [TRINE_RV_FORM_BRANCH] = {BRANCH_REACH(13, 0), 4, 1, FORM_OVER_JUMP, .external = FORM_OVER_JUMP,
                              .relocation = R_RISCV_BRANCH},
    [TRINE_RV_FORM_SHORT_JUMP] = {BRANCH_REACH(12, 0), 2, 1, TRINE_RV_FORM_JUMP,
                                  .external = TRINE_RV_FORM_JUMP, .relocation = R_RISCV_RVC_JUMP},
    [TRINE_RV_FORM_JUMP] = {BRANCH_REACH(21, 0), 4, 1, FORM_FAR_JUMP, .relocation = R_RISCV_JAL},
    [TRINE_RV_FORM_PAIR] = {FAR, 8, .relocation = R_RISCV_PCREL_HI20,
                            .next_relocation = R_RISCV_PCREL_LO12_I},
    [FORM_OVER_JUMP] = {BRANCH_REACH(21, 4), 8, 1, FORM_OVER_FAR_JUMP, .relocation = R_RISCV_JAL,
                        .relocation_offset = 4},
    [FORM_OVER_FAR_JUMP] = {FAR, 12, 1, .needs_scratch = true, .relocation = R_RISCV_CALL_PLT,
                            .relocation_offset = 4},
    [FORM_ONCE_SHORT_BRANCH] = {BRANCH_REACH(13, 0), 4, 1, FORM_SHORT_OVER_JUMP,
                                .relocation = R_RISCV_BRANCH},
    [FORM_SHORT_OVER_JUMP] = {BRANCH_REACH(21, 2), 6, 1, FORM_SHORT_OVER_FAR_JUMP,
                              .relocation = R_RISCV_JAL, .relocation_offset = 2},
    [FORM_SHORT_OVER_FAR_JUMP] = {FAR, 10, 1, .needs_scratch = true, .relocation = R_RISCV_CALL_PLT,
                                  .relocation_offset = 2},
    [FORM_FAR_JUMP] = {FAR, 8, 1, .needs_scratch = true, .relocation = R_RISCV_CALL_PLT},
};

static bool has_own_scratch(uint32_t bits) {
  return (bits & OPCODE_MASK) == TRINE_RV_BITS_JAL && bits & RD_MASK;
}

static uint32_t short_branch(uint32_t bits, int64_t distance) {
  return (bits & OPPOSITE_BIT ? TRINE_RV_BITS_C_BNEZ : TRINE_RV_BITS_C_BEQZ) |
         trine_rv_scatter(TRINE_RV_FIELD_C_HIGH, bits >> 15) |
         trine_rv_scatter(TRINE_RV_FIELD_C_B, (uint64_t)distance);
}

void rv_write_pair(uint8_t *at, unsigned base, uint32_t second, int64_t distance) {
  store_le(at, 4, TRINE_RV_BITS_AUIPC | base << 7 | rv_upper_part((uint64_t)distance));
  store_le(at + 4, 4, second | base << 15 | trine_rv_scatter(TRINE_RV_FIELD_I, (uint64_t)distance));
}

// The forms that end in a jump, which `skip` bytes of an opposite branch may come before.
static void write_long(uint8_t *at, const Item *item, int64_t distance) {
  const BranchForm *form = &forms[item->form];
  unsigned skip = form->relocation_offset;
  uint32_t link = skip ? 0 : item->bits & RD_MASK;
  if (skip == 2)
    store_le(at, 2, short_branch(item->bits ^ OPPOSITE_BIT, form->size));
  else if (skip == 4)
    store_le(at, 4, (item->bits ^ OPPOSITE_BIT) | trine_rv_scatter(TRINE_RV_FIELD_B, form->size));
  if (form->needs_scratch)
    rv_write_pair(at + skip, link ? link >> 7 : item->scratch & 31, TRINE_RV_BITS_JALR | link,
                  distance - skip);
  else
    store_le(
        at + skip, 4,
        TRINE_RV_BITS_JAL | link | trine_rv_scatter(TRINE_RV_FIELD_J, (uint64_t)(distance - skip)));
}

static void write_branch(uint8_t *at, const Item *item, uint64_t address, int64_t distance) {
  (void)address;
  unsigned form = item->form;
  if (form == TRINE_RV_FORM_BRANCH || form == FORM_ONCE_SHORT_BRANCH)
    store_le(at, 4, item->bits | trine_rv_scatter(TRINE_RV_FIELD_B, (uint64_t)distance));
  else if (form == TRINE_RV_FORM_SHORT_BRANCH)
    store_le(at, 2, short_branch(item->bits, distance));
  else if (form == TRINE_RV_FORM_SHORT_JUMP)
    store_le(at, 2,
             (item->bits & RD_MASK ? TRINE_RV_BITS_C_JAL : TRINE_RV_BITS_C_J) |
                 trine_rv_scatter(TRINE_RV_FIELD_C_J, (uint64_t)distance));
  else if (form == TRINE_RV_FORM_PAIR)
    rv_write_pair(at, (unsigned)bit_field(item->bits, 15, 5), item->bits, distance);
  else
    write_long(at, item, distance);
}

static void write_nops(uint8_t *at, size_t size) {
  fill_pattern(at, size, 4, TRINE_RV_BITS_NOP);
  if (size & 2)
    store_le(at + size % 2, 2, TRINE_RV_BITS_C_NOP);
}

const EmitTarget rv_emit_target = {
    .forms = forms,
    .code_alignment = 2,
    .has_own_scratch = has_own_scratch,
    .write_branch = write_branch,
    .write_nops = write_nops,
};
