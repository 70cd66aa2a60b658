// Concludes a program's machine and dialect from the evidence in its sources.
//
// One misspelt or borrowed word never changes the machine. Where the evidence conflicts, the error
// names a line for each side and the option that settles it.
#pragma once

#include "api/evidence.h"

// Leaves alone a choice that is not AUTO.
// A listing's dialect comes out as GNU, since that is decided file by file.
bool detect_target(const Evidence *evidence, bool has_listing, TrineArch *arch,
                   TrineDialect *dialect, Diags *diags);
