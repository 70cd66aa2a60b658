// RISC-V's relocations, by the names of its ELF psABI. Code is never relaxed, but the padding that
// an assembler left for a relaxing linker is cut down to what aligns.

#include "isa/riscv/branches.h"
#include "object/object.h"

// Older versions of <elf.h> lack these.
#ifndef R_RISCV_PLT32
#define R_RISCV_PLT32 59
#endif
#ifndef R_RISCV_SET_ULEB128
#define R_RISCV_SET_ULEB128 60
#define R_RISCV_SUB_ULEB128 61
#endif

typedef enum {
  FIELD_SET,
  FIELD_ADD,
  FIELD_SUBTRACT,
  FIELD_SET6,
  FIELD_SUBTRACT6,
  FIELD_I,
  FIELD_S,
  FIELD_U,
  FIELD_B,
  FIELD_J,
  FIELD_CB,
  FIELD_CJ,
  FIELD_CALL,
} Field;

enum {
  SIGNED = RELOCATION_SIGNED,
  EITHER = SIGNED | RELOCATION_UNSIGNED,
  BRANCH = SIGNED | RELOCATION_ALIGNED | RELOCATION_BRANCH,
  UPPER = SIGNED | RELOCATION_ROUNDED,
  PAIRED = UPPER | RELOCATION_PAIRED,
};

#define KIND(name, size, source, base, field, shift, bits, flags) \
  [R_RISCV_##name] = {#name, size, OF_##source, FROM_##base, FIELD_##field, shift, bits, flags}

// clang-format off
static const RelocationKind kinds[] = {
    KIND(NONE,         0, NOTHING,          ZERO,           SET,        0,  0, 0),
    KIND(32,           4, ADDRESS,          ZERO,           SET,        0, 32, EITHER),
    KIND(64,           8, ADDRESS,          ZERO,           SET,        0,  0, 0),
    KIND(TLS_DTPREL32, 4, MODULE_OFFSET,    ZERO,           SET,        0,  0, 0),
    KIND(TLS_DTPREL64, 8, MODULE_OFFSET,    ZERO,           SET,        0,  0, 0),
    KIND(BRANCH,       4, ADDRESS,          PLACE,          B,          1, 13, BRANCH),
    KIND(JAL,          4, ADDRESS,          PLACE,          J,          1, 21, BRANCH),
    KIND(CALL,         8, ADDRESS,          PLACE,          CALL,      12, 32, UPPER),
    KIND(CALL_PLT,     8, ADDRESS,          PLACE,          CALL,      12, 32, UPPER),
    KIND(GOT_HI20,     4, GOT_ENTRY,        PLACE,          U,         12, 32, PAIRED),
    KIND(TLS_GOT_HI20, 4, THREAD_GOT_ENTRY, PLACE,          U,         12, 32, PAIRED),
    KIND(TLS_GD_HI20,  4, THREAD_GOT_PAIR,  PLACE,          U,         12, 32, PAIRED),
    KIND(PCREL_HI20,   4, ADDRESS,          PLACE,          U,         12, 32, PAIRED),
    KIND(PCREL_LO12_I, 4, PARTNER,          ZERO,           I,          0,  0, 0),
    KIND(PCREL_LO12_S, 4, PARTNER,          ZERO,           S,          0,  0, 0),
    KIND(HI20,         4, ADDRESS,          ZERO,           U,         12, 32, UPPER),
    KIND(LO12_I,       4, ADDRESS,          ZERO,           I,          0,  0, 0),
    KIND(LO12_S,       4, ADDRESS,          ZERO,           S,          0,  0, 0),
    KIND(TPREL_HI20,   4, THREAD_OFFSET,    ZERO,           U,         12, 32, UPPER),
    KIND(TPREL_LO12_I, 4, THREAD_OFFSET,    ZERO,           I,          0,  0, 0),
    KIND(TPREL_LO12_S, 4, THREAD_OFFSET,    ZERO,           S,          0,  0, 0),
    KIND(TPREL_ADD,    0, NOTHING,          ZERO,           SET,        0,  0, 0),
    KIND(ADD8,         1, ADDRESS,          ZERO,           ADD,        0,  0, 0),
    KIND(ADD16,        2, ADDRESS,          ZERO,           ADD,        0,  0, 0),
    KIND(ADD32,        4, ADDRESS,          ZERO,           ADD,        0,  0, 0),
    KIND(ADD64,        8, ADDRESS,          ZERO,           ADD,        0,  0, 0),
    KIND(SUB8,         1, ADDRESS,          ZERO,           SUBTRACT,   0,  0, 0),
    KIND(SUB16,        2, ADDRESS,          ZERO,           SUBTRACT,   0,  0, 0),
    KIND(SUB32,        4, ADDRESS,          ZERO,           SUBTRACT,   0,  0, 0),
    KIND(SUB64,        8, ADDRESS,          ZERO,           SUBTRACT,   0,  0, 0),
    KIND(ALIGN,        0, NOTHING,          ZERO,           SET,        0,  0, RELOCATION_PADDING),
    KIND(RVC_BRANCH,   2, ADDRESS,          PLACE,          CB,         1,  9, BRANCH),
    KIND(RVC_JUMP,     2, ADDRESS,          PLACE,          CJ,         1, 12, BRANCH),
    KIND(RELAX,        0, NOTHING,          ZERO,           SET,        0,  0, 0),
    KIND(SUB6,         1, ADDRESS,          ZERO,           SUBTRACT6,  0,  0, 0),
    KIND(SET6,         1, ADDRESS,          ZERO,           SET6,       0,  0, 0),
    KIND(SET8,         1, ADDRESS,          ZERO,           SET,        0,  0, 0),
    KIND(SET16,        2, ADDRESS,          ZERO,           SET,        0,  0, 0),
    KIND(SET32,        4, ADDRESS,          ZERO,           SET,        0,  0, 0),
    KIND(32_PCREL,     4, ADDRESS,          PLACE,          SET,        0, 32, SIGNED),
    KIND(PLT32,        4, ADDRESS,          PLACE,          SET,        0, 32, SIGNED),
    KIND(SET_ULEB128,  1, ADDRESS,          ZERO,           SET,        0,  0, RELOCATION_LEB),
    KIND(SUB_ULEB128,  1, ADDRESS,          ZERO,           SUBTRACT,   0,  0, RELOCATION_LEB),
};
// clang-format on

static const RelocationKind *relocation(uint32_t type) {
  return type < COUNT_OF(kinds) && kinds[type].name[0] ? &kinds[type] : NULL;
}

static inline uint64_t with_field(uint64_t old, TrineRvField field, uint64_t value) {
  return (old & ~(uint64_t)trine_rv_scatter(field, UINT64_MAX)) | trine_rv_scatter(field, value);
}

static uint64_t patched(uint64_t old, Field field, uint64_t value) {
  switch (field) {
    case FIELD_SET:
      break;
    case FIELD_ADD:
      return old + value;
    case FIELD_SUBTRACT:
      return old - value;
    case FIELD_SET6:
      return (old & 0xc0) | (value & 0x3f);
    case FIELD_SUBTRACT6:
      return (old & 0xc0) | ((old - value) & 0x3f);
    case FIELD_I:
      return with_field(old, TRINE_RV_FIELD_I, value);
    case FIELD_S:
      return with_field(old, TRINE_RV_FIELD_S, value);
    case FIELD_U:
      return (old & 0xfff) | rv_upper_part(value);
    case FIELD_B:
      return with_field(old, TRINE_RV_FIELD_B, value);
    case FIELD_J:
      return with_field(old, TRINE_RV_FIELD_J, value);
    case FIELD_CB:
      return with_field(old, TRINE_RV_FIELD_C_B, value);
    case FIELD_CJ:
      return with_field(old, TRINE_RV_FIELD_C_J, value);
    case FIELD_CALL:
      return (old & 0xfff) | rv_upper_part(value) |
             with_field(old >> 32, TRINE_RV_FIELD_I, value) << 32;
  }
  return value;
}

// The number keeps its size, so arithmetic on it wraps and a difference comes out right.
static void patch_leb(uint8_t *at, Field field, uint64_t value) {
  uint64_t old = 0;
  unsigned size = 0;
  do
    old |= (uint64_t)(at[size] & 0x7f) << 7 * size;
  while (at[size++] & 0x80);
  leb_write(at, size, patched(old, field, value), false);
}

static void patch(uint8_t *at, const RelocationKind *kind, uint64_t value) {
  if (UNLIKELY(kind->flags & RELOCATION_LEB))
    patch_leb(at, (Field)kind->field, value);
  else
    store_le(at, kind->size, patched(load_le(at, kind->size), (Field)kind->field, value));
}

// The psABI lets a linker overwrite t3 between a call and its target.
static void write_stub(uint8_t *at, uint32_t load, uint64_t distance) {
  enum { T3 = 28 };
  rv_write_pair(at, T3, load | T3 << 7, (int64_t)distance);
  store_le(at + 8, 4, TRINE_RV_BITS_JALR | T3 << 15);
}

static void write_stub_64(uint8_t *at, uint64_t address, uint64_t slot) {
  write_stub(at, TRINE_RV_BITS_LD, slot - address);
}

static void write_stub_32(uint8_t *at, uint64_t address, uint64_t slot) {
  write_stub(at, TRINE_RV_BITS_LW, slot - address);
}

#define RV_OBJECT_TARGET(bits)                                                                   \
  {                                                                                              \
    .emit = &rv_emit_target, .title = "RV" #bits, .relocation_prefix = "R_RISCV_",               \
    .machine = EM_RISCV, .word_bytes = (bits) / 8, .relocation = relocation, .patch = patch,     \
    .absolute_types = {0, 0, R_RISCV_32, R_RISCV_64},                                            \
    .relative_types = {0, 0, R_RISCV_32_PCREL, 0},                                               \
    .add_types = {R_RISCV_ADD8, R_RISCV_ADD16, R_RISCV_ADD32, R_RISCV_ADD64},                    \
    .subtract_types = {R_RISCV_SUB8, R_RISCV_SUB16, R_RISCV_SUB32, R_RISCV_SUB64},               \
    .indirect_type = R_RISCV_IRELATIVE, .module_offset_bias = 0x800, .pads_code_sections = true, \
    .shrinks_branches = true, .has_global_pointer = true, .has_paired_relocations = true,        \
    .write_stub = write_stub_##bits, .stub_bytes = 12,                                           \
    .dwarf = {.code_factor = 1,                                                                  \
              .data_factor = -4,                                                                 \
              .return_column = 1,                                                                \
              .stack_pointer = 2,                                                                \
              .cie_version = 3},                                                                 \
  }

const ObjectTarget rv64_object_target = RV_OBJECT_TARGET(64);
const ObjectTarget rv32_object_target = RV_OBJECT_TARGET(32);
