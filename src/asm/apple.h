// The Apple dialect: Mach-O's sections and names, mapped onto ELF's.
#pragma once

#include "asm/directives.h"
#include "object/object.h"

// Takes what follows a segment's name in `.section`.
bool apple_take_section(Pass *pass, Str segment, SectionSpec *spec);
// When the source has been read: C's `main` was written `_main`.
void apple_rename_symbols(Pass *pass);

DirectiveHandler directive_zerofill, directive_constants;
