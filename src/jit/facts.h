// What is known of the variables where a block begins: constants, widths, and which are equal.
//
// Facts only ever weaken, so rebuilding the blocks whose facts changed comes to an end.
#pragma once

#include "jit/region.h"

// Gives each variable its value in Region.ir, which has just started a block.
void facts_assume(Region *region, Block *block);

// Keeps of a block's facts those that hold for the builder's variables now, and marks the block
// stale if that is news. `from` is the node that leads there.
void facts_merge(Region *region, Block *block, const Node *from);

// Before an exit to a block, and after it, sets variables to the forms in which they are passed.
// These SETs have an imm of 1.
void facts_pass(Region *region, const Block *block, IrRef originals[IR_VAR_COUNT]);
void facts_take_back(Region *region, const IrRef originals[IR_VAR_COUNT]);

// For a block that other code enters.
void facts_forget(Region *region, Block *block);
