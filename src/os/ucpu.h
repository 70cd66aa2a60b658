// What the files that serve UCPU's host calls share.
#pragma once

#include "isa/ucpu/program.h"
#include "os/process.h"

// Process.state. The heap's top is kept in UCPU_VAR_STACK_LIMIT, where pushes need it.
typedef struct {
  uint64_t random;
  bool has_buffers;
  uint64_t buffers;  // The address of those that ITOA, FTOA and BOOL_STR take turns with.
  unsigned next_buffer;
  bool is_in_call;  // See process_call().
  uint64_t caller_stack, caller_link;
  Text text;  // Scratch, empty when a call begins. What comes before it is saved.
} UcpuHost;

static inline uint64_t ucpu_argument(const Process *process, unsigned number) {
  return process->machine->cpu.general[number];
}

static inline HostResult ucpu_give(Process *process, uint64_t result) {
  process->machine->cpu.general[0] = result;
  return HOST_DONE;
}

// The string that an argument points to, in guest memory. False when the machine has faulted.
bool ucpu_string_argument(Process *process, unsigned number, Str *text);
// Gives a new string on the heap, made of two parts that may lie in guest memory.
HostResult ucpu_give_joined(Process *process, Str first, Str second);

static inline HostResult ucpu_give_string(Process *process, Str text) {
  return ucpu_give_joined(process, text, STR(""));
}

// Each returns false, or HOST_STOPPED, when the machine has faulted.
bool ucpu_allocate(Process *process, uint64_t size, uint64_t *address);
// Both parts and a NUL. Gives the address.
HostResult ucpu_write_string(Process *process, uint64_t address, Str first, Str second);

// Decimal, with blanks around it allowed; 0 for anything else.
int64_t ucpu_read_integer(Str text);

HostResult ucpu_string_call(Process *process, UcpuCall call);
HostResult ucpu_file_call(Process *process, UcpuCall call);

// See Personality.
bool ucpu_call_function(Process *process, uint64_t address, const GuestValue *arguments,
                        size_t count);
void ucpu_settle(Process *process);
