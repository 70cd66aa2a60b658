// Emitting AArch64 and RISC-V machine code from C: labels, data, literals, and finishing.
// The instructions themselves are in <trine/a64.h> and <trine/riscv.h>.
//
// Emit in order, branching to labels whether or not they are bound yet. Finishing gives each branch
// the shortest form that reaches. The first error sticks, so check once, when you finish.
#ifndef TRINE_EMIT_H
#define TRINE_EMIT_H

#include "common.h"
#include "emit_core.h"

// NULL when memory has run out, or when `arch` is not AArch64, RV64 or RV32.
TRINE_API TrineEmitter *trine_emitter_new(TrineArch arch);
TRINE_API void trine_emitter_free(TrineEmitter *emitter);
// Drops the code, the labels and the error. It keeps the settings, and the memory for reuse.
TRINE_API void trine_emitter_reset(TrineEmitter *emitter);
TRINE_API TrineArch trine_emitter_arch(const TrineEmitter *emitter);
// The first error's message, or NULL.
TRINE_API const char *trine_emitter_error(const TrineEmitter *emitter);

// Settings, for what is emitted after them -------------------------------------------------------

// The number of the register that a far branch may overwrite: to begin with, x17 or t6. With
// TRINE_NO_SCRATCH, a branch that would need one is an error. A far call uses its link register.
TRINE_API void trine_set_scratch(TrineEmitter *emitter, unsigned number);
// Whether RISC-V instructions take two bytes where they can. Off to begin with.
TRINE_API void trine_set_compression(TrineEmitter *emitter, bool is_on);

// Labels -----------------------------------------------------------------------------------------
//
//   TrineLabel trine_new_label(TrineEmitter *emitter);
//   void trine_bind(TrineEmitter *emitter, TrineLabel label);

// As a branch's target, makes it bare: it stays one four-byte instruction, or finishing fails.
static inline TrineLabel trine_bare(TrineLabel label) {
  label.id |= TRINE_LABEL_BARE;
  return label;
}

// Binds a label to an address outside the code, within 2 GiB of where that is finished.
TRINE_API void trine_bind_address(TrineEmitter *emitter, TrineLabel label, uint64_t address);
// Gives a label a global name in an ELF object. If the label is never bound in the code, the linker
// supplies it. The name is copied.
TRINE_API void trine_name_label(TrineEmitter *emitter, TrineLabel label, const char *name);

// Data -------------------------------------------------------------------------------------------
//
//   void trine_emit_u16(TrineEmitter *emitter, uint16_t value);
//   void trine_emit_u32(TrineEmitter *emitter, uint32_t value);

TRINE_API void trine_emit_bytes(TrineEmitter *emitter, const void *bytes, size_t size);
TRINE_API void trine_emit_zeros(TrineEmitter *emitter, size_t size);
// Pads with no-operations to a power of two, however the branches before it grow.
TRINE_API void trine_align(TrineEmitter *emitter, size_t alignment);
// A label's address, in a word of the machine's width.
TRINE_API void trine_emit_address(TrineEmitter *emitter, TrineLabel label);
// Aligns to 4, binds `table`, and emits each target's distance from it as a signed 32-bit number.
TRINE_API void trine_emit_jump_table(TrineEmitter *emitter, TrineLabel table,
                                     const TrineLabel *targets, size_t count);

// Each gives the label of a constant in the literal pool. Equal constants share one.
TRINE_API TrineLabel trine_literal32(TrineEmitter *emitter, uint32_t value);
TRINE_API TrineLabel trine_literal64(TrineEmitter *emitter, uint64_t value);
TRINE_API TrineLabel trine_literal128(TrineEmitter *emitter, uint64_t low, uint64_t high);
// Emits the pool here, where control must not fall in, and starts another. Finishing does this too.
TRINE_API void trine_emit_literals(TrineEmitter *emitter);

// Finishing --------------------------------------------------------------------------------------
//
// None of these uses the emitter up: it may be finished again, at any address.

// The size that the code has at the address. 0 on an error.
TRINE_API size_t trine_finished_size(TrineEmitter *emitter, uint64_t address);
// Writes the code as it is to run at the address, which must be a multiple of each alignment that
// it asks for. Returns its size, or 0 on an error; a buffer that is too small is one.
TRINE_API size_t trine_finish(TrineEmitter *emitter, uint64_t address, void *buffer,
                              size_t capacity);
// A relocatable ELF object with the code in `.text`, to be released with free(). NULL on an error.
TRINE_API void *trine_finish_object(TrineEmitter *emitter, size_t *size);

// The offset of the next byte, before any branch has grown. Keep it for trine_final_offset().
static inline size_t trine_offset(const TrineEmitter *emitter) {
  return (size_t)trine_emit_place(emitter).offset;
}

// These two give offsets in the code as it was last finished or sized, and SIZE_MAX if it has
// changed since or has no such point. An offset where padding was put maps to the padding's end.
TRINE_API size_t trine_final_offset(const TrineEmitter *emitter, size_t offset);
TRINE_API size_t trine_label_offset(const TrineEmitter *emitter, TrineLabel label);

#endif
