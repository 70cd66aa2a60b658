// UCPU programs as other layers see them: made from source or a .bin, written out, and explained.
//
// A UCPU Image has its instructions in Image.program and its data in segments. Code addresses, in
// symbols and lines too, are instruction indexes. personality_ucpu runs one.
#pragma once

#include "asm/assemble.h"
#include "base/diag.h"
#include "base/text.h"
#include "ir/ir.h"
#include "object/image.h"

#define UCPU_DEFAULT_MEMORY ((uint64_t)1 << 30)
#define UCPU_MAX_MEMORY ((uint64_t)1 << 36)

// Each of these two fills a zeroed Image, which the caller frees even when they fail.

// Assembles the files as one text. Of the options, only `files` and `definitions` count. A
// `memory_size` of 0 is the default. Strictness is Diags.warnings_are_errors.
bool ucpu_assemble(Image *image, Sources *sources, const Source *const *files, size_t file_count,
                   const AsmOptions *options, uint64_t memory_size, Diags *diags);
// Refuses a program that asks for more memory than `memory_limit`, unless that is 0.
bool ucpu_read_binary(Image *image, const char *name, Str bytes, uint64_t memory_limit,
                      Diags *diags);

bool ucpu_is_binary(Str bytes);
// Appends a version 3 .bin. False when memory has run out.
bool ucpu_write_binary(const Image *image, Bytes *out);
// A listing, or with `as_source`, a text that assembles to a program that does the same.
bool ucpu_disassemble(const Image *image, bool as_source, Text *out, Diags *diags);

// Reports a fault of the instruction at `pc` as an error with a hint, at its source line or else
// with its index. `message` is that of the host call that failed, or empty.
void ucpu_report_fault(const Image *image, uint64_t pc, FaultKind fault, uint64_t detail,
                       const char *message, Diags *diags);

// Whether a word is a mnemonic or keyword, in either case; `b.ne` is one.
bool ucpu_is_mnemonic(Str word);
