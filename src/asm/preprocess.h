// The C preprocessor for assembly, as `gcc -E -x assembler-with-cpp` does it: a `#` that starts no
// directive and a quote that is never closed are plain text.
#pragma once

#include "asm/assemble.h"

// Whether a text plainly has a `#define` or `#include` line.
bool preprocess_is_needed(const Source *source);

// Of the options, only `files`, `definitions` and `memory_limit` count. `predefined` is the
// target's macros, as
// "#define NAME VALUE\n" lines. The result is added to `sources`, and each of its lines is located
// in the file and line that it came from. NULL when there were errors.
const Source *preprocess(const AsmOptions *options, const char *predefined, Sources *sources,
                         const Source *input, Diags *diags);
