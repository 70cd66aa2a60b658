// IR as text, for people who tune the JIT.
#pragma once

#include "base/text.h"
#include "ir/builder.h"

// One line, such as "%12 = ADD.I32 %7 0x1".
void ir_print(Text *out, const IrBuilder *ir, IrRef ref);
