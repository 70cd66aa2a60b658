// The directives that emit data.
#pragma once

#include "asm/directives.h"

// The variant of each of these is the size of one datum; 0 means an address's.
DirectiveHandler directive_integers, directive_floats, directive_space;

// For `directive_strings`, this may be added to it.
enum { STRING_WITH_NUL = 16 };
DirectiveHandler directive_strings;

// The variant is a FillerKind.
DirectiveHandler directive_leb128;

DirectiveHandler directive_fill, directive_incbin, directive_ident, directive_nop;
