// Reports how often code ran, by function, line and mnemonic.
#pragma once

#include "inspect/places.h"

// `counts` has the executions of each instruction, by address. `columns` is at least 72.
void profile_report(Text *out, const Map *counts, const Places *places, unsigned columns);
