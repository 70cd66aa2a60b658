// The names that operands of system instructions have: registers, barrier options and the like.
#pragma once

#include "base/text.h"
#include "isa/a64/shapes.h"

// The encoding, or -1. Case is ignored.
int64_t a64_name_value(A64NameSet set, Str name);
// Whether the encoding has a name, or the set can do without one.
bool a64_name_is_valid(A64NameSet set, unsigned value);
bool a64_names_allow_numbers(A64NameSet set);
void a64_print_name(Text *out, A64NameSet set, unsigned value);
// Offers each of the set's names, for a hint.
void a64_offer_names_of(A64NameSet set, Nearest *nearest);
