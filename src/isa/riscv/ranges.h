// Says in words what an instruction's field can hold, for the assembler and the typed emitters.
#pragma once

#include "base/util.h"
#include "trine/riscv_fields.h"

typedef struct {
  char text[96];
} RvRangeText;

// Completes "it must be ...".
RvRangeText rv_describe_numbers(TrineRvField field, unsigned word_bytes);
RvRangeText rv_describe_registers(TrineRvField field, char bank, unsigned count);
