// How AArch64 branches grow. A conditional one becomes its opposite over a `b`. Past the 128 MiB of
// `b`, an `adrp` and an `add` build the target in a register: the link register for a call, the
// destination for an address or an integer load, and otherwise the scratch register.

#include "isa/a64/branches.h"

#include <elf.h>

enum {
  FORM_OVER_JUMP = TRINE_A64_FORM_WIDER,
  FORM_OVER_FAR_JUMP,
  FORM_FAR_JUMP,
  FORM_FAR_CALL,
  FORM_FAR_ADDRESS,
  FORM_FAR_LITERAL,
};

enum { LINK_REGISTER = 30, ZERO_REGISTER = 31, VECTOR_BIT = 1 << 26 };

#define FAR INT32_MIN, INT32_MAX

static const BranchForm forms[] = {
    [TRINE_A64_FORM_TEST] = {BRANCH_REACH(16, 0), 4, 3, FORM_OVER_JUMP,
                             .relocation = R_AARCH64_TSTBR14},
    [TRINE_A64_FORM_CONDITIONAL] = {BRANCH_REACH(21, 0), 4, 3, FORM_OVER_JUMP,
                                    .relocation = R_AARCH64_CONDBR19},
    [TRINE_A64_FORM_JUMP] = {BRANCH_REACH(28, 0), 4, 3, FORM_FAR_JUMP,
                             .relocation = R_AARCH64_JUMP26},
    [TRINE_A64_FORM_CALL] = {BRANCH_REACH(28, 0), 4, 3, FORM_FAR_CALL, .is_fixed_in_text = true,
                             .relocation = R_AARCH64_CALL26},
    [TRINE_A64_FORM_ADDRESS] = {BRANCH_REACH(21, 0), 4, 0, FORM_FAR_ADDRESS,
                                .is_fixed_in_text = true, .relocation = R_AARCH64_ADR_PREL_LO21},
    [TRINE_A64_FORM_LITERAL] = {BRANCH_REACH(21, 0), 4, 3, FORM_FAR_LITERAL,
                                .is_fixed_in_text = true, .relocation = R_AARCH64_LD_PREL_LO19},
    [FORM_OVER_JUMP] = {BRANCH_REACH(28, 4), 8, 3, FORM_OVER_FAR_JUMP,
                        .relocation = R_AARCH64_JUMP26, .relocation_offset = 4},
    [FORM_OVER_FAR_JUMP] = {FAR, 16, 3, .needs_scratch = true, .needs_page = true},
    [FORM_FAR_JUMP] = {FAR, 12, 3, .needs_scratch = true, .needs_page = true},
    [FORM_FAR_CALL] = {FAR, 12, 3, .needs_page = true},
    [FORM_FAR_ADDRESS] = {FAR, 8, 0, .needs_scratch = true, .needs_page = true,
                          .relocation = R_AARCH64_ADR_PREL_PG_HI21,
                          .next_relocation = R_AARCH64_ADD_ABS_LO12_NC},
    [FORM_FAR_LITERAL] = {FAR, 12, 3, .needs_scratch = true, .needs_page = true,
                          .relocation = R_AARCH64_ADR_PREL_PG_HI21,
                          .next_relocation = R_AARCH64_ADD_ABS_LO12_NC},
};

static bool has_own_scratch(uint32_t bits) {
  unsigned form = trine_a64_form_of(bits);
  bool loads_integer = form == TRINE_A64_FORM_LITERAL && !(bits & VECTOR_BIT) && bits >> 30 != 3;
  return (loads_integer || form == TRINE_A64_FORM_ADDRESS) && (bits & 31) != ZERO_REGISTER;
}

static uint32_t word_distance(int64_t distance, unsigned bits, unsigned lowest) {
  return (uint32_t)bit_field((uint64_t)distance, 2, bits) << lowest;
}

// The branch that is taken when this one isn't, and skips to the end of the form.
static uint32_t opposite_over(uint32_t bits, unsigned size) {
  bool tests_flags = bits >> 24 == 0x54;
  if (tests_flags && (bits & 14) == 14)
    return TRINE_A64_BITS_NOP;  // Both `al` and `nv` mean always.
  return (bits ^ (tests_flags ? 1 : 1 << 24)) | word_distance(size, 14, 5);
}

void a64_write_far_address(uint8_t *at, unsigned reg, uint64_t address, uint64_t target) {
  store_le(at, 4, TRINE_A64_BITS_ADRP | a64_adr_immediate((target >> 12) - (address >> 12)) | reg);
  store_le(at + 4, 4, TRINE_A64_BITS_ADD_X_IMM | (target & 0xfff) << 10 | reg << 5 | reg);
}

// The load from [base] that does what this load of a literal does.
static uint32_t load_through(uint32_t bits, unsigned base) {
  static const uint32_t loads[2][4] = {
      {TRINE_A64_BITS_LDR_W, TRINE_A64_BITS_LDR_X, TRINE_A64_BITS_LDRSW_X, TRINE_A64_BITS_PRFM},
      {TRINE_A64_BITS_LDR_S, TRINE_A64_BITS_LDR_D, TRINE_A64_BITS_LDR_Q, TRINE_A64_BITS_NOP},
  };
  return loads[bit_field(bits, 26, 1)][bits >> 30] | base << 5 | (bits & 31);
}

static void write_far(uint8_t *at, const Item *item, uint64_t address, uint64_t target) {
  unsigned reg = has_own_scratch(item->bits) ? item->bits & 31 : item->scratch & 31;
  if (item->form == FORM_OVER_FAR_JUMP) {
    store_le(at, 4, opposite_over(item->bits, 16));
    at += 4;
    address += 4;
  }
  a64_write_far_address(at, item->form == FORM_FAR_CALL ? LINK_REGISTER : reg, address, target);
  if (item->form == FORM_FAR_CALL)
    store_le(at + 8, 4, TRINE_A64_BITS_BLR | LINK_REGISTER << 5);
  else if (item->form == FORM_FAR_LITERAL)
    store_le(at + 8, 4, load_through(item->bits, reg));
  else if (item->form != FORM_FAR_ADDRESS)
    store_le(at + 8, 4, TRINE_A64_BITS_BR | reg << 5);
}

static void write_branch(uint8_t *at, const Item *item, uint64_t address, int64_t distance) {
  unsigned form = item->form;
  if (form == TRINE_A64_FORM_CONDITIONAL || form == TRINE_A64_FORM_LITERAL) {
    store_le(at, 4, item->bits | word_distance(distance, 19, 5));
  } else if (form == TRINE_A64_FORM_JUMP || form == TRINE_A64_FORM_CALL) {
    store_le(at, 4, item->bits | word_distance(distance, 26, 0));
  } else if (form == TRINE_A64_FORM_TEST) {
    store_le(at, 4, item->bits | word_distance(distance, 14, 5));
  } else if (form == TRINE_A64_FORM_ADDRESS) {
    store_le(at, 4, item->bits | a64_adr_immediate((uint64_t)distance));
  } else if (form == FORM_OVER_JUMP) {
    store_le(at, 4, opposite_over(item->bits, 8));
    store_le(at + 4, 4, TRINE_A64_BITS_B | word_distance(distance - 4, 26, 0));
  } else {
    write_far(at, item, address, address + (uint64_t)distance);
  }
}

static void write_nops(uint8_t *at, size_t size) {
  fill_pattern(at, size, 4, TRINE_A64_BITS_NOP);
}

const EmitTarget a64_emit_target = {
    .forms = forms,
    .code_alignment = 4,
    .pins_branches = true,
    .has_own_scratch = has_own_scratch,
    .write_branch = write_branch,
    .write_nops = write_nops,
};
