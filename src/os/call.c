// Arguments and results under the machine's calling convention, and a call's faults.

#include "os/call.h"

#include <elf.h>
#include <stdio.h>

#include "object/target.h"

bool is_aarch64(const Call *call) {
  return call->machine->isa->object->machine == EM_AARCH64;
}

SourceSpan call_source(const Call *call) {
  uint64_t after = call->builtin ? *general_register(call, call->runtime->convention.link)
                                 : call->machine->cpu.pc;
  return image_source_at(call->process->image, after - 1);
}

uint64_t call_fault(Call *call, FaultKind kind, uint64_t detail, const char *format, ...) {
  if (call_stopped(call))
    return 0;
  char message[DIAG_TEXT_SIZE];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  call->result = machine_fault(call->machine, kind, detail, "%s", message);
  return 0;
}

uint64_t call_access_fault(Call *call, uint64_t address, uint64_t size, Access access) {
  uint64_t bad = address + memory_extent(&call->machine->memory, address, size, access);
  return call_fault(call, access == ACCESS_WRITE ? FAULT_WRITE : FAULT_READ, bad, "%s", "");
}

Str guest_long_text(Call *call, uint64_t address, uint64_t most) {
  Str text;
  if (LIKELY(memory_string(&call->machine->memory, address, most, &text))) {
    observe_access(call, ACCESS_READ, address, text.size + (text.size < most));
    return text.size ? text : STR("");
  }
  call_access_fault(call, address + text.size, 1, ACCESS_READ);
  return STR("");
}

static bool fits_float_register(const Call *call, unsigned bytes) {
  return bytes <= 8 || call->runtime->convention.long_double_in_vector;
}

// Which register a va_list's negative offset from the end of its save area stands for.
static unsigned register_at_offset(uint64_t offset, unsigned register_bytes) {
  int left = -((int32_t)offset / (int)register_bytes);
  return left > 0 && left <= ISA_ARGUMENT_COUNT ? ISA_ARGUMENT_COUNT - (unsigned)left
                                                : ISA_ARGUMENT_COUNT;
}

Arguments arguments_from_list(Call *call, uint64_t list) {
  Arguments arguments = {call, true, ISA_ARGUMENT_COUNT, ISA_ARGUMENT_COUNT, 0, 0, list};
  if (is_apple(call) || call->runtime->convention.va_list_is_pointer)
    return arguments;
  // The list holds the next stack argument, the ends of the two save areas, and two offsets.
  arguments.stack = guest_load(call, list, 8);
  arguments.saved_general = guest_load(call, list + 8, 8) - ISA_ARGUMENT_COUNT * 8;
  arguments.saved_float = guest_load(call, list + 16, 8) - ISA_ARGUMENT_COUNT * 16;
  arguments.next_general = register_at_offset(guest_load(call, list + 24, 4), 8);
  arguments.next_float = register_at_offset(guest_load(call, list + 28, 4), 16);
  return arguments;
}

static Bits128 load_wide(Call *call, uint64_t address, unsigned bytes) {
  if (bytes <= 8)
    return bytes == 8 ? guest_load(call, address, 8) : guest_load(call, address, bytes);
  return guest_load(call, address, 8) | (Bits128)guest_load(call, address + 8, 8) << 64;
}

static Bits128 next_on_stack(Arguments *arguments, unsigned bytes) {
  unsigned slot = (unsigned)max_u64(bytes, word_bytes(arguments->call));
  uint64_t address =
      bytes > word_bytes(arguments->call) ? align_up(arguments->stack, slot) : arguments->stack;
  arguments->stack = address + slot;
  return load_wide(arguments->call, address, bytes);
}

static uint64_t next_general(Arguments *arguments, unsigned bytes) {
  Call *call = arguments->call;
  if (arguments->next_general >= ISA_ARGUMENT_COUNT)
    return (uint64_t)next_on_stack(arguments, bytes);
  unsigned number = arguments->next_general++;
  return arguments->saved_general ? guest_load(call, arguments->saved_general + number * 8, bytes)
                                  : sized_argument(call, number, bytes);
}

Bits128 next_integer_slowly(Arguments *arguments, unsigned bytes) {
  Call *call = arguments->call;
  if (LIKELY(bytes <= word_bytes(call)))
    return next_general(arguments, bytes);
  if (is_passed_by_address(call, bytes))
    return load_wide(call, next_general(arguments, word_bytes(call)), bytes);
  if (arguments->is_variadic)
    arguments->next_general += arguments->next_general & 1;
  if (arguments->next_general >= ISA_ARGUMENT_COUNT)
    return next_on_stack(arguments, bytes);
  uint64_t low = next_general(arguments, word_bytes(call));
  return low | (Bits128)next_general(arguments, word_bytes(call)) << (8 * word_bytes(call));
}

Bits128 next_float(Arguments *arguments, unsigned bytes) {
  Call *call = arguments->call;
  if (arguments->next_float >= ISA_ARGUMENT_COUNT || !fits_float_register(call, bytes))
    return call->runtime->convention.variadic_floats_in_general ? next_integer(arguments, bytes)
                                                                : next_on_stack(arguments, bytes);
  unsigned number = arguments->next_float++;
  if (arguments->saved_float)
    return load_wide(call, arguments->saved_float + number * 16, bytes);
  OBSERVE(call->process->observer, argument, call->runtime->convention.float_arguments[number],
          bytes);
  const IrValue *value = float_register(call, number);
  return bytes > 8 ? value->u64[0] | (Bits128)value->u64[1] << 64
                   : value->u64[0] & low_mask(8 * bytes);
}

void set_float_argument(Call *call, unsigned number, unsigned bytes, Bits128 bits) {
  uint64_t used = low_mask(8 * bytes);
  uint64_t box = call->runtime->convention.floats_are_nan_boxed ? ~used : 0;
  *float_register(call, number) =
      (IrValue){.u64 = {((uint64_t)bits & used) | box, bytes > 8 ? (uint64_t)(bits >> 64) : 0}};
}

void return_float(Call *call, unsigned bytes, Bits128 bits) {
  if (call_stopped(call))
    return;
  if (fits_float_register(call, bytes))
    set_float_argument(call, 0, bytes, bits);
  else if (is_passed_by_address(call, bytes))
    guest_write(call, argument(call, 0), &bits, bytes);
  else
    return_pair(call, bits);
}
