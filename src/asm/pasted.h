// Text as word processors, web pages and Windows editors leave it.
#pragma once

#include "base/diag.h"

// The source itself if it is plain, or a plain copy of it: UTF-16 becomes UTF-8, CR line ends
// become LF, and outside strings, no-break spaces, full-width punctuation, curly quotes and dashes
// become their ASCII forms. Lines keep their numbers. NULL after an error.
const Source *asm_clean_source(Sources *sources, const Source *source, Diags *diags);
