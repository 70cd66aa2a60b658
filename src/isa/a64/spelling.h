// The words that the parser reads and the printer writes. Each is padded with NULs to eight bytes,
// so that it can be compared as a number.
#pragma once

#include "isa/a64/instruction.h"

typedef char A64Word[8];

extern const A64Word a64_shape_names[A64_SHAPE_COUNT];  // Empty between the groups.
extern const A64Word a64_modifier_names[A64_SXTX + 1];
extern const A64Word a64_condition_names[16];
