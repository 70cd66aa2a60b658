// The machines and dialects that there are, by their public names.
#pragma once

#include <trine/program.h>

#include "asm/dialect.h"
#include "inspect/fault.h"

enum { ARCH_COUNT = TRINE_ARCH_RV32 + 1 };

// NULL for TRINE_ARCH_AUTO, and for what is no TrineArch.
const Isa *arch_isa(TrineArch arch);
// Takes a mnemonic in lower case.
bool arch_has_mnemonic(TrineArch arch, Str mnemonic);
// What to tell a learner to write. Not for UCPU.
Idioms arch_idioms(TrineArch arch, TrineDialect dialect);

// The `#define` lines that a compiler for the target starts with.
enum { PREDEFINED_SIZE = 1024 };
void predefine_macros(TrineArch arch, TrineDialect dialect, char text[PREDEFINED_SIZE]);

// Neither takes TRINE_DIALECT_AUTO.
Dialect dialect_for_assembler(TrineDialect dialect);
const char *dialect_name(TrineDialect dialect);

const Personality *personality_for(TrineArch arch, TrineDialect dialect);
