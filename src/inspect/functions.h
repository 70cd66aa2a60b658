// Tells functions from other labels. Hand-written code declares none, so there a label is judged by
// whether it is called, jumped to, or fallen into.
#pragma once

#include "isa/isa.h"
#include "object/image.h"

typedef VEC(ImageSymbol) Functions;  // By address.

// Fills an empty list, which stays short when memory has run out.
void functions_find(Functions *functions, const Isa *isa, const Image *image);
// The last one at or before the address, or NULL.
const ImageSymbol *function_at(const Functions *functions, uint64_t address);

// The last operation of what has been lifted, if it is a BRANCH, JUMP or HOST; otherwise NULL.
const IrInsn *flow_of(const IrBuilder *ir);
