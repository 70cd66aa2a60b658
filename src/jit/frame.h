// What compiled code and the C around it agree on.
//
// Compiled code runs on a stack of its own, which holds only return addresses: a guest call is a
// host call, so that the host predicts the return. Each return site checks that the guest really
// came back there, and otherwise jumps to where it did go, so any of these frames may be dropped.
//
// Between regions, the pinned variables are in host registers and the rest in the CpuState.
#pragma once

#include "engine/machine.h"

// Why compiled code asks the runtime where to go on.
typedef enum {
  LEAVE_FOR_CODE,      // There is none for the pc given.
  LEAVE_FOR_FUNCTION,  // The same, for a call or jump to a constant address.
  LEAVE_AT_SITE,       // A guard or an access failed; the site's number is given.
  LEAVE_FOR_STEP,  // The instruction at the pc given is to be interpreted, and then returned from.
} Leaving;

enum { HOST_MOST_REGISTERS = 64, SPILL_SLOT_COUNT = 400 };

// Laid over Machine.scratch.
typedef struct {
  uintptr_t *stack_top;
  uintptr_t host_stack;
  uint32_t *code_table;  // By pc: the offset of its code from `code_base`, or 0.
  uintptr_t code_base;
  uintptr_t resume_at;
  IrValue operands[3];  // Of an operation left to C; its result replaces the first.
  IrValue registers[HOST_MOST_REGISTERS];  // When leaving at a site.
  IrValue spills[SPILL_SLOT_COUNT];
} JitFrame;

_Static_assert(sizeof(JitFrame) <= MACHINE_SCRATCH_BYTES, "the frame must fit");

// Offsets from the Machine.
#define FRAME_OFFSET(field) ((int32_t)(offsetof(Machine, scratch) + offsetof(JitFrame, field)))

static inline int32_t var_offset(unsigned var) {
  if (var < IR_VECTOR_VARS)
    return (int32_t)(offsetof(Machine, cpu.general) + var * sizeof(uint64_t));
  return (int32_t)(offsetof(Machine, cpu.vector) + (var - IR_VECTOR_VARS) * sizeof(IrValue));
}

static inline JitFrame *frame_of(Machine *machine) {
  return (JitFrame *)machine->scratch;
}

// Hand-written host code that every region shares.
typedef enum {
  STUB_MISS,  // Comes first, as an empty slot of the code table leads to it.
  STUB_MISS_STATIC,
  STUB_DISPATCH,  // Goes on at a computed pc.
  STUB_SITE,
  STUB_STEP,
  STUB_EVALUATE,
  STUB_ENTER,  // A C function, void(Machine *), that goes to `resume_at`.
  STUB_EXIT,   // Returns from that.
  STUB_CALL,   // These two call and return at cpu.pc, for the interpreter.
  STUB_RETURN,
  STUB_ANY_COMEBACK,  // A return address that suits any call.
  STUB_BOTTOM,        // One that stays on the stack.
  STUB_COUNT,
} Stub;

// The stubs call these. The first sets `resume_at` and cpu.pc. `from` is the instruction that made
// a computed jump.
void jit_resume(Machine *machine, Leaving why, uint64_t value, uint64_t from);
void jit_evaluate(Machine *machine, const IrInsn *insn);
