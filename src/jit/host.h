// What a host processor supplies: its registers, instruction selection and encoding.
#pragma once

#include <signal.h>

#include "jit/generate.h"

enum { HOST_MOST_OPERANDS = 6 };

static inline RegSet bank_registers(bool is_vector) {
  return is_vector ? ~low_mask(HOST_FIRST_VECTOR) : low_mask(HOST_FIRST_VECTOR);
}

// Whether this processor has the features that selection assumes.
bool host_is_capable(void);
// Fills in the allocatable registers, and pins as many of the variables as it can.
void host_assign_registers(Linkage *linkage, const Memory *memory, const IrVar *vars, size_t count);
// Writes every stub, and gives their labels.
void host_write_stubs(Generator *g, Label labels[STUB_COUNT]);

// The values that selecting an operation reads, which may be its operands' operands where the host
// has one instruction for several. For a BRANCH or FAULT_IF, those that host_test() reads.
unsigned host_operands(const Generator *g, IrRef ref, IrRef operands[HOST_MOST_OPERANDS]);
// For anything but MARK, GET, SET, COUNT, BRANCH and FAULT_IF.
void host_select(Generator *g, IrRef ref);

// Tests whether a value is not zero, and returns the condition to jump on. Flipping its lowest bit
// gives the opposite. Moves keep the outcome.
unsigned host_test(Generator *g, IrRef value);
void host_jump_if(Generator *g, unsigned condition, Label label);
// `next` is the label that is about to be bound, if any.
void host_jump(Generator *g, Label label, Label next);
void host_align_loop(Generator *g);
// Adds 1 to the 64-bit counter at a host address.
void host_count(Generator *g, uintptr_t counter);

void host_move(Generator *g, Place to, Place from);
// Exchanges two registers or two places in the Machine, or one of each.
void host_swap(Generator *g, Place a, Place b);

// Goes to the label for `target` among the block's last exits, or to `otherwise`.
void host_switch(Generator *g, Reg target, Reg temporary, const Exit *exits, const Label *labels,
                 size_t count, Label otherwise);
// Sets the target of a call, return or jump aside, where moves leave it alone.
void host_hold_target(Generator *g, Place target);
// Ends a block that leaves the region, once the variables are in place.
void host_leave(Generator *g, const Block *block);
void host_leave_at_site(Generator *g, uint32_t site);

// The FloatFlag bits that compiled code has raised. The second drops those that the guest hasn't.
unsigned host_float_flags(void);
void host_keep_float_flags(unsigned flags);

// In a signal handler: where the fault was, and making the code leave at a site instead.
uintptr_t host_fault_address(const ucontext_t *context);
void host_redirect_to_site(ucontext_t *context, uintptr_t site_stub, uint32_t site);
