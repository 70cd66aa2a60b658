// An assembler that expects the linker to relax can't align code. It leaves as many no-operations
// as alignment could ever need, and a relocation that asks for the excess to be removed.
#pragma once

#include "object/object.h"

// Removes it from an object that has been read, and moves the symbols and relocations to match.
bool object_trim_padding(Object *object);
