// AArch64's relocations, by the names of "ELF for the Arm 64-bit Architecture".
//
// Everything is linked statically, so a TLS descriptor sequence is rewritten to load the variable's
// offset directly, and a call that can't reach goes through a stub.

#include "isa/a64/branches.h"
#include "object/object.h"

// Older versions of <elf.h> lack this.
#ifndef R_AARCH64_PLT32
#define R_AARCH64_PLT32 314
#endif

typedef enum {
  FIELD_DATA,
  FIELD_ADR,
  FIELD_IMM12,  // Of `add`: twelve bits from the shift up.
  FIELD_LO12,   // Of a load or store: the low twelve bits, scaled.
  FIELD_IMM14,
  FIELD_IMM19,
  FIELD_IMM26,
  FIELD_MOVK,
  FIELD_MOVZ_OR_MOVN,
  FIELD_BECOMES_MOVZ,
  FIELD_BECOMES_MOVK,
  FIELD_BECOMES_NOP,
} Field;

enum {
  SIGNED = RELOCATION_SIGNED,
  UNSIGNED = RELOCATION_UNSIGNED,
  EITHER = SIGNED | UNSIGNED,
  ALIGNED = RELOCATION_ALIGNED,
  BRANCH = SIGNED | ALIGNED | RELOCATION_BRANCH,
  FIRST_TYPE = R_AARCH64_ABS64,
  FIRST_THREAD_TYPE = R_AARCH64_TLSGD_ADR_PREL21,
  THREAD_ROWS = 64,  // Where the thread-local types start in the table.
};

#define ROW_OF(type) \
  ((type) < FIRST_THREAD_TYPE ? (type)-FIRST_TYPE : (type)-FIRST_THREAD_TYPE + THREAD_ROWS)
#define DATA(name, size, base, bits, flags) \
  [ROW_OF(R_AARCH64_##name)] = {#name, size, OF_ADDRESS, FROM_##base, FIELD_DATA, 0, bits, flags}
#define CODE(name, source, base, field, shift, bits, flags)                     \
  [ROW_OF(R_AARCH64_##name)] = {#name,         4,     OF_##source, FROM_##base, \
                                FIELD_##field, shift, bits,        flags}

// clang-format off
static const RelocationKind kinds[] = {
    DATA(ABS64,  8, ZERO,   0, 0),
    DATA(ABS32,  4, ZERO,  32, EITHER),
    DATA(ABS16,  2, ZERO,  16, EITHER),
    DATA(PREL64, 8, PLACE,  0, 0),
    DATA(PREL32, 4, PLACE, 32, EITHER),
    DATA(PREL16, 2, PLACE, 16, EITHER),
    DATA(PLT32,  4, PLACE, 32, SIGNED),
    CODE(MOVW_UABS_G0,                ADDRESS,          ZERO,     MOVK,          0, 16, UNSIGNED),
    CODE(MOVW_UABS_G0_NC,             ADDRESS,          ZERO,     MOVK,          0,  0, 0),
    CODE(MOVW_UABS_G1,                ADDRESS,          ZERO,     MOVK,         16, 32, UNSIGNED),
    CODE(MOVW_UABS_G1_NC,             ADDRESS,          ZERO,     MOVK,         16,  0, 0),
    CODE(MOVW_UABS_G2,                ADDRESS,          ZERO,     MOVK,         32, 48, UNSIGNED),
    CODE(MOVW_UABS_G2_NC,             ADDRESS,          ZERO,     MOVK,         32,  0, 0),
    CODE(MOVW_UABS_G3,                ADDRESS,          ZERO,     MOVK,         48,  0, 0),
    CODE(MOVW_SABS_G0,                ADDRESS,          ZERO,     MOVZ_OR_MOVN,  0, 17, SIGNED),
    CODE(MOVW_SABS_G1,                ADDRESS,          ZERO,     MOVZ_OR_MOVN, 16, 33, SIGNED),
    CODE(MOVW_SABS_G2,                ADDRESS,          ZERO,     MOVZ_OR_MOVN, 32, 49, SIGNED),
    CODE(MOVW_PREL_G0,                ADDRESS,          PLACE,    MOVZ_OR_MOVN,  0, 17, SIGNED),
    CODE(MOVW_PREL_G0_NC,             ADDRESS,          PLACE,    MOVK,          0,  0, 0),
    CODE(MOVW_PREL_G1,                ADDRESS,          PLACE,    MOVZ_OR_MOVN, 16, 33, SIGNED),
    CODE(MOVW_PREL_G1_NC,             ADDRESS,          PLACE,    MOVK,         16,  0, 0),
    CODE(MOVW_PREL_G2,                ADDRESS,          PLACE,    MOVZ_OR_MOVN, 32, 49, SIGNED),
    CODE(MOVW_PREL_G2_NC,             ADDRESS,          PLACE,    MOVK,         32,  0, 0),
    CODE(MOVW_PREL_G3,                ADDRESS,          PLACE,    MOVZ_OR_MOVN, 48,  0, 0),
    CODE(LD_PREL_LO19,                ADDRESS,          PLACE,    IMM19,         2, 21, SIGNED | ALIGNED),
    CODE(ADR_PREL_LO21,               ADDRESS,          PLACE,    ADR,           0, 21, SIGNED),
    CODE(ADR_PREL_PG_HI21,            ADDRESS,          PAGE,     ADR,          12, 33, SIGNED),
    CODE(ADR_PREL_PG_HI21_NC,         ADDRESS,          PAGE,     ADR,          12,  0, 0),
    CODE(ADD_ABS_LO12_NC,             ADDRESS,          ZERO,     LO12,          0,  0, 0),
    CODE(LDST8_ABS_LO12_NC,           ADDRESS,          ZERO,     LO12,          0,  0, 0),
    CODE(LDST16_ABS_LO12_NC,          ADDRESS,          ZERO,     LO12,          1,  0, ALIGNED),
    CODE(LDST32_ABS_LO12_NC,          ADDRESS,          ZERO,     LO12,          2,  0, ALIGNED),
    CODE(LDST64_ABS_LO12_NC,          ADDRESS,          ZERO,     LO12,          3,  0, ALIGNED),
    CODE(LDST128_ABS_LO12_NC,         ADDRESS,          ZERO,     LO12,          4,  0, ALIGNED),
    CODE(TSTBR14,                     ADDRESS,          PLACE,    IMM14,         2, 16, BRANCH),
    CODE(CONDBR19,                    ADDRESS,          PLACE,    IMM19,         2, 21, BRANCH),
    CODE(JUMP26,                      ADDRESS,          PLACE,    IMM26,         2, 28, BRANCH),
    CODE(CALL26,                      ADDRESS,          PLACE,    IMM26,         2, 28, BRANCH),
    CODE(GOT_LD_PREL19,               GOT_ENTRY,        PLACE,    IMM19,         2, 21, SIGNED),
    CODE(ADR_GOT_PAGE,                GOT_ENTRY,        PAGE,     ADR,          12, 33, SIGNED),
    CODE(LD64_GOT_LO12_NC,            GOT_ENTRY,        ZERO,     LO12,          3,  0, 0),
    CODE(LD64_GOTPAGE_LO15,           GOT_ENTRY,        GOT_PAGE, IMM12,         3, 15, UNSIGNED),
    CODE(TLSGD_ADR_PREL21,            THREAD_GOT_PAIR,  PLACE,    ADR,           0, 21, SIGNED),
    CODE(TLSGD_ADR_PAGE21,            THREAD_GOT_PAIR,  PAGE,     ADR,          12, 33, SIGNED),
    CODE(TLSGD_ADD_LO12_NC,           THREAD_GOT_PAIR,  ZERO,     LO12,          0,  0, 0),
    CODE(TLSLD_ADD_DTPREL_HI12,       MODULE_OFFSET,    ZERO,     IMM12,        12, 24, UNSIGNED),
    CODE(TLSLD_ADD_DTPREL_LO12,       MODULE_OFFSET,    ZERO,     LO12,          0, 12, UNSIGNED),
    CODE(TLSLD_ADD_DTPREL_LO12_NC,    MODULE_OFFSET,    ZERO,     LO12,          0,  0, 0),
    CODE(TLSLD_MOVW_DTPREL_G2,        MODULE_OFFSET,    ZERO,     MOVZ_OR_MOVN, 32, 49, SIGNED),
    CODE(TLSLD_MOVW_DTPREL_G1,        MODULE_OFFSET,    ZERO,     MOVZ_OR_MOVN, 16, 33, SIGNED),
    CODE(TLSLD_MOVW_DTPREL_G1_NC,     MODULE_OFFSET,    ZERO,     MOVK,         16,  0, 0),
    CODE(TLSLD_MOVW_DTPREL_G0,        MODULE_OFFSET,    ZERO,     MOVZ_OR_MOVN,  0, 17, SIGNED),
    CODE(TLSLD_MOVW_DTPREL_G0_NC,     MODULE_OFFSET,    ZERO,     MOVK,          0,  0, 0),
    CODE(TLSLD_LDST8_DTPREL_LO12,     MODULE_OFFSET,    ZERO,     LO12,          0, 12, UNSIGNED),
    CODE(TLSLD_LDST8_DTPREL_LO12_NC,  MODULE_OFFSET,    ZERO,     LO12,          0,  0, 0),
    CODE(TLSLD_LDST16_DTPREL_LO12,    MODULE_OFFSET,    ZERO,     LO12,          1, 12, UNSIGNED | ALIGNED),
    CODE(TLSLD_LDST16_DTPREL_LO12_NC, MODULE_OFFSET,    ZERO,     LO12,          1,  0, ALIGNED),
    CODE(TLSLD_LDST32_DTPREL_LO12,    MODULE_OFFSET,    ZERO,     LO12,          2, 12, UNSIGNED | ALIGNED),
    CODE(TLSLD_LDST32_DTPREL_LO12_NC, MODULE_OFFSET,    ZERO,     LO12,          2,  0, ALIGNED),
    CODE(TLSLD_LDST64_DTPREL_LO12,    MODULE_OFFSET,    ZERO,     LO12,          3, 12, UNSIGNED | ALIGNED),
    CODE(TLSLD_LDST64_DTPREL_LO12_NC, MODULE_OFFSET,    ZERO,     LO12,          3,  0, ALIGNED),
    CODE(TLSLD_LDST128_DTPREL_LO12,   MODULE_OFFSET,    ZERO,     LO12,          4, 12, UNSIGNED | ALIGNED),
    CODE(TLSLD_LDST128_DTPREL_LO12_NC, MODULE_OFFSET,   ZERO,     LO12,          4,  0, ALIGNED),
    CODE(TLSIE_ADR_GOTTPREL_PAGE21,   THREAD_GOT_ENTRY, PAGE,     ADR,          12, 33, SIGNED),
    CODE(TLSIE_LD64_GOTTPREL_LO12_NC, THREAD_GOT_ENTRY, ZERO,     LO12,          3,  0, 0),
    CODE(TLSIE_LD_GOTTPREL_PREL19,    THREAD_GOT_ENTRY, PLACE,    IMM19,         2, 21, SIGNED),
    CODE(TLSLE_MOVW_TPREL_G2,         THREAD_OFFSET,    ZERO,     MOVZ_OR_MOVN, 32, 49, SIGNED),
    CODE(TLSLE_MOVW_TPREL_G1,         THREAD_OFFSET,    ZERO,     MOVZ_OR_MOVN, 16, 33, SIGNED),
    CODE(TLSLE_MOVW_TPREL_G1_NC,      THREAD_OFFSET,    ZERO,     MOVK,         16,  0, 0),
    CODE(TLSLE_MOVW_TPREL_G0,         THREAD_OFFSET,    ZERO,     MOVZ_OR_MOVN,  0, 17, SIGNED),
    CODE(TLSLE_MOVW_TPREL_G0_NC,      THREAD_OFFSET,    ZERO,     MOVK,          0,  0, 0),
    CODE(TLSLE_ADD_TPREL_HI12,        THREAD_OFFSET,    ZERO,     IMM12,        12, 24, UNSIGNED),
    CODE(TLSLE_ADD_TPREL_LO12,        THREAD_OFFSET,    ZERO,     LO12,          0, 12, UNSIGNED),
    CODE(TLSLE_ADD_TPREL_LO12_NC,     THREAD_OFFSET,    ZERO,     LO12,          0,  0, 0),
    CODE(TLSLE_LDST8_TPREL_LO12,      THREAD_OFFSET,    ZERO,     LO12,          0, 12, UNSIGNED),
    CODE(TLSLE_LDST8_TPREL_LO12_NC,   THREAD_OFFSET,    ZERO,     LO12,          0,  0, 0),
    CODE(TLSLE_LDST16_TPREL_LO12,     THREAD_OFFSET,    ZERO,     LO12,          1, 12, UNSIGNED | ALIGNED),
    CODE(TLSLE_LDST16_TPREL_LO12_NC,  THREAD_OFFSET,    ZERO,     LO12,          1,  0, ALIGNED),
    CODE(TLSLE_LDST32_TPREL_LO12,     THREAD_OFFSET,    ZERO,     LO12,          2, 12, UNSIGNED | ALIGNED),
    CODE(TLSLE_LDST32_TPREL_LO12_NC,  THREAD_OFFSET,    ZERO,     LO12,          2,  0, ALIGNED),
    CODE(TLSLE_LDST64_TPREL_LO12,     THREAD_OFFSET,    ZERO,     LO12,          3, 12, UNSIGNED | ALIGNED),
    CODE(TLSLE_LDST64_TPREL_LO12_NC,  THREAD_OFFSET,    ZERO,     LO12,          3,  0, ALIGNED),
    CODE(TLSLE_LDST128_TPREL_LO12,    THREAD_OFFSET,    ZERO,     LO12,          4, 12, UNSIGNED | ALIGNED),
    CODE(TLSLE_LDST128_TPREL_LO12_NC, THREAD_OFFSET,    ZERO,     LO12,          4,  0, ALIGNED),
    CODE(TLSDESC_LD_PREL19,           THREAD_OFFSET,    ZERO,     BECOMES_MOVZ, 16, 32, UNSIGNED),
    CODE(TLSDESC_ADR_PREL21,          THREAD_OFFSET,    ZERO,     BECOMES_MOVK,  0,  0, 0),
    CODE(TLSDESC_ADR_PAGE21,          THREAD_OFFSET,    ZERO,     BECOMES_MOVZ, 16, 32, UNSIGNED),
    CODE(TLSDESC_LD64_LO12,           THREAD_OFFSET,    ZERO,     BECOMES_MOVK,  0,  0, 0),
    CODE(TLSDESC_ADD_LO12,            THREAD_OFFSET,    ZERO,     BECOMES_NOP,   0,  0, 0),
    CODE(TLSDESC_CALL,                THREAD_OFFSET,    ZERO,     BECOMES_NOP,   0,  0, 0),
};
// clang-format on

static const RelocationKind *relocation(uint32_t type) {
  static const RelocationKind none = {"NONE", .source = OF_NOTHING};
  if (type == R_AARCH64_NONE)
    return &none;
  uint32_t row = ROW_OF(type);
  bool is_known = row < COUNT_OF(kinds) && (type >= FIRST_THREAD_TYPE) == (row >= THREAD_ROWS);
  return is_known && kinds[row].size ? &kinds[row] : NULL;
}

static uint32_t with_field(uint32_t word, unsigned lowest, unsigned count, uint64_t value) {
  uint32_t mask = (uint32_t)low_mask(count) << lowest;
  return (word & ~mask) | ((uint32_t)value << lowest & mask);
}

static uint32_t patched(uint32_t word, const RelocationKind *kind, uint64_t value) {
  uint64_t part = value >> kind->shift;
  switch ((Field)kind->field) {
    case FIELD_ADR:
      return (word & ~a64_adr_immediate(UINT64_MAX)) | a64_adr_immediate(part);
    case FIELD_IMM12:
      return with_field(word, 10, 12, part);
    case FIELD_LO12:
      return with_field(word, 10, 12, (value & 0xfff) >> kind->shift);
    case FIELD_IMM14:
      return with_field(word, 5, 14, part);
    case FIELD_IMM19:
      return with_field(word, 5, 19, part);
    case FIELD_IMM26:
      return with_field(word, 0, 26, part);
    case FIELD_MOVK:
      return with_field(word, 5, 16, part);
    case FIELD_MOVZ_OR_MOVN:
      word = with_field(word, 29, 2, (int64_t)value < 0 ? 0 : 2);
      return with_field(word, 5, 16, (int64_t)value < 0 ? ~part : part);
    case FIELD_BECOMES_MOVZ:
      return with_field(TRINE_A64_BITS_MOVZ_X | 1 << 21, 5, 16, part);  // movz x0, #part, lsl #16
    case FIELD_BECOMES_MOVK:
      return with_field(TRINE_A64_BITS_MOVK_X, 5, 16, part);  // movk x0, #part
    default:
      return TRINE_A64_BITS_NOP;
  }
}

static void patch(uint8_t *at, const RelocationKind *kind, uint64_t value) {
  if (kind->field == FIELD_DATA)
    store_le(at, kind->size, value);
  else
    store_le(at, 4, patched((uint32_t)load_le(at, 4), kind, value));
}

// The procedure call standard lets a linker overwrite x16 between a call and its target.
static void write_stub(uint8_t *at, uint64_t address, uint64_t slot) {
  a64_write_far_address(at, 16, address, slot);
  store_le(at + 8, 4, TRINE_A64_BITS_LDR_X | 16 << 5 | 16);
  store_le(at + 12, 4, TRINE_A64_BITS_BR | 16 << 5);
}

const ObjectTarget a64_object_target = {
    .emit = &a64_emit_target,
    .title = "AArch64",
    .relocation_prefix = "R_AARCH64_",
    .machine = EM_AARCH64,
    .word_bytes = 8,
    .relocation = relocation,
    .patch = patch,
    .absolute_types = {0, R_AARCH64_ABS16, R_AARCH64_ABS32, R_AARCH64_ABS64},
    .relative_types = {0, R_AARCH64_PREL16, R_AARCH64_PREL32, R_AARCH64_PREL64},
    .indirect_type = R_AARCH64_IRELATIVE,
    .stub_call_bits = 28,
    .thread_control_bytes = 16,
    .aligns_instructions = true,
    .write_stub = write_stub,
    .stub_bytes = 16,
    .dwarf = {.code_factor = 4,
              .data_factor = -8,
              .return_column = 30,
              .stack_pointer = 31,
              .cie_version = 1,
              .states_first_offset = true},
};
