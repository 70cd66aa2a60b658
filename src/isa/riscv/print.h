// Prints RISC-V instructions as objdump does, or as source that gives the same bytes.
#pragma once

#include "isa/isa.h"

// By their value; empty where that is reserved.
extern const char rv_rounding_names[8][4];
// A fence's letters, from its highest bit down.
#define RV_ORDERING_LETTERS "iorw"

unsigned rv_print(Text *out, const IsaCode *code, const IsaPrintStyle *style, unsigned word_bytes);
