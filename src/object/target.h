// What the object layer needs to know about a machine: its relocations and its ELF and DWARF facts.
#pragma once

#include "emit/emitter.h"

// What a relocation takes from its symbol.
typedef enum {
  OF_ADDRESS,
  OF_GOT_ENTRY,         // The address of a word that holds its address.
  OF_THREAD_OFFSET,     // Its distance from the thread pointer.
  OF_THREAD_GOT_ENTRY,  // The address of a word that holds that.
  OF_THREAD_GOT_PAIR,   // The address of an argument for __tls_get_addr.
  OF_MODULE_OFFSET,     // Its distance from the start of the thread-local data.
  OF_PARTNER,           // The value of the relocation that the symbol is at.
  OF_NOTHING,           // A hint for linkers that relax.
} RelocationSource;

// What it subtracts from that.
typedef enum {
  FROM_ZERO,
  FROM_PLACE,
  FROM_PAGE,  // Both are first rounded down to 4 KiB.
  FROM_GOT_PAGE,
} RelocationBase;

typedef struct {
  char name[32];   // Without the machine's prefix. Empty for a type that is unknown.
  uint8_t size;    // The bytes that it changes.
  uint8_t source;  // RelocationSource
  uint8_t base;    // RelocationBase
  uint8_t field;   // The machine's own: where the bits go.
  uint8_t shift;   // The low bits that the field leaves out.
  uint8_t bits;    // The value must fit in this many; 0 for no check.
  uint8_t flags;
} RelocationKind;

enum {
  RELOCATION_SIGNED = 1,  // With both, either reading of the bits will do.
  RELOCATION_UNSIGNED = 2,
  RELOCATION_ALIGNED = 4,  // The bits that are left out must be 0.
  RELOCATION_BRANCH = 8,
  RELOCATION_ROUNDED = 16,  // A signed low part of `shift` bits is added to it.
  RELOCATION_PADDING = 32,  // Marks no-operations, of which the linker keeps enough to align.
  RELOCATION_PAIRED = 64,   // Another finds its value through it, so only the linker applies it.
  RELOCATION_LEB = 128,     // The field is a LEB128 number. The linker checks that it ends.
};

static inline bool relocation_is_thread_local(const RelocationKind *kind) {
  return kind->source >= OF_THREAD_OFFSET && kind->source <= OF_MODULE_OFFSET;
}

typedef struct ObjectTarget {
  const EmitTarget *emit;
  char title[16];
  char relocation_prefix[12];
  uint16_t machine;  // EM_
  uint8_t word_bytes;
  // NULL for a type that is unknown.
  const RelocationKind *(*relocation)(uint32_t type);
  // Puts a value that has been checked into its field.
  void (*patch)(uint8_t *at, const RelocationKind *kind, uint64_t value);
  // By the logarithm of the size; 0 where there is none.
  uint16_t absolute_types[4], relative_types[4], add_types[4], subtract_types[4];
  uint16_t indirect_type;        // Calls a resolver when the program starts.
  uint8_t stub_call_bits;        // A branch with a reach of this many bits may go through a stub.
  uint8_t thread_control_bytes;  // Between the thread pointer and the thread-local data.
  uint16_t module_offset_bias;
  bool aligns_instructions;  // An instruction that follows data is aligned first.
  bool pads_code_sections;   // Their size is rounded up to their alignment.
  bool shrinks_branches;     // GNU as finds their forms from above.
  bool has_global_pointer;
  bool has_paired_relocations;
  // A jump through the word at `slot`, in `stub_bytes` bytes. For indirect functions and far calls.
  void (*write_stub)(uint8_t *at, uint64_t address, uint64_t slot);
  uint8_t stub_bytes;
  struct {
    uint8_t code_factor;
    int8_t data_factor;
    uint8_t return_column;
    uint8_t stack_pointer;
    uint8_t cie_version;
    bool states_first_offset;  // A procedure's first rule says that the offset is 0.
  } dwarf;
} ObjectTarget;

// Only a machine's descriptor and the layers that choose a machine name these.
extern const ObjectTarget a64_object_target, rv64_object_target, rv32_object_target;
