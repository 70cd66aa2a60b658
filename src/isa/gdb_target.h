// What GDB needs to know of a machine, beyond the registers in its descriptor.
#pragma once

#include "isa/isa.h"

enum { GDB_SPECIAL_BYTES = 4 };

// A status or control register, which is a view of other state.
typedef struct {
  char name[8], type[8];
  bool is_float;
} GdbSpecial;

struct GdbTarget {
  char architectures[2][12];  // For 32 and 64 bits.
  // Both are for the general registers, then for the float ones. `types` is XML, and the second
  // defines `float_register`.
  char features[2][28];
  const char *types[2];
  GdbSpecial specials[3];
  size_t special_count;
  uint32_t (*read)(const CpuState *cpu, size_t special);
  void (*write)(CpuState *cpu, size_t special, uint32_t value);
  uint32_t return_instruction;
};

extern const GdbTarget a64_gdb_target, riscv_gdb_target;
