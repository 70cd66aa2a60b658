// Calls into a UCPU program from outside, and what it means to pass its last instruction.
//
// A called function returns to the index past the end. Nothing can be fetched there, so the run
// stops without counting an instruction, and that stop becomes a return or a normal exit.
#include "os/ucpu.h"

// Copies the bytes below `*top`, which stays a multiple of 8.
static bool push_bytes(Machine *machine, uint64_t *top, Str bytes, size_t zeros) {
  uint64_t size = align_up(bytes.size + zeros, 8);
  if (*top < machine->cpu.general[UCPU_VAR_STACK_LIMIT] + size)
    return false;
  *top -= size;
  char *to = memory_span(&machine->memory, *top, size, ACCESS_WRITE);
  if (to)
    memcpy(memset(to, 0, size), bytes.data, bytes.size);
  return to != NULL;
}

bool ucpu_call_function(Process *process, uint64_t address, const GuestValue *arguments,
                        size_t count) {
  Machine *machine = process->machine;
  CpuState cpu = machine->cpu;
  uint64_t *top = &cpu.general[UCPU_SP];
  unsigned generals = 0;
  unsigned floats = 0;
  for (const GuestValue *value = arguments; value < arguments + count; value++) {
    if (generals == UCPU_FP || floats == UCPU_VECTOR_COUNT ||
        (value->kind == VALUE_STRING && !push_bytes(machine, top, value->string, 1)))
      return false;
    if (value->kind == VALUE_FLOAT || value->kind == VALUE_DOUBLE)
      cpu.vector[UCPU_VECTOR_VAR(floats++) - IR_VECTOR_VARS].f64[0] = value->real;
    else
      cpu.general[generals++] = value->kind == VALUE_STRING ? *top : value->integer;
  }
  uint64_t end = ((const UcpuProgram *)process->image->program)->count;
  if (!push_bytes(machine, top, (Str){(const char *)&end, sizeof end}, 0))
    return false;
  UcpuHost *host = process->state;
  host->is_in_call = true;
  host->caller_stack = machine->cpu.general[UCPU_SP];
  host->caller_link = machine->cpu.general[UCPU_LR];
  cpu.general[UCPU_LR] = end;
  cpu.pc = address;
  machine->cpu = cpu;
  process->has_returned = false;
  return true;
}

void ucpu_settle(Process *process) {
  Machine *machine = process->machine;
  const UcpuProgram *program = process->image->program;
  UcpuHost *host = process->state;
  if (machine->cpu.pc != program->count ||
      (machine->stop.reason != STOP_FAULT && machine->stop.reason != STOP_INSTRUCTION_LIMIT))
    return;
  if (!host->is_in_call) {
    machine_exit(machine, 0);
    return;
  }
  host->is_in_call = false;
  machine->cpu.general[UCPU_SP] = host->caller_stack;
  machine->cpu.general[UCPU_LR] = host->caller_link;
  process->has_returned = true;
  machine_stop(machine, STOP_PAUSE);
}
