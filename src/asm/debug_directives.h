// The directives that describe code to debuggers and unwinders: `.file`, `.loc` and `.cfi_*`.
#pragma once

#include "asm/directives.h"
#include "object/debug.h"

// Starts a line table for the source itself, if the options ask for one.
bool debug_start(Pass *pass);

typedef enum { FRAME_SIGNAL, FRAME_B_KEY, FRAME_RETURN_COLUMN } FrameTrait;

DirectiveHandler directive_file, directive_loc;
DirectiveHandler directive_cfi_start, directive_cfi_end, directive_cfi_label,
    directive_cfi_sections;
// The variants: a CfiRule, a FrameTrait, and whether it is the personality routine.
DirectiveHandler directive_cfi_rule, directive_cfi_trait, directive_cfi_pointer;
