// A machine's registers and memory, as the embedding program sees them.
#include <trine/emit.h>

#include "api/machine.h"
#include "ir/flags.h"
#include "os/runtime.h"

_Static_assert((int)TRINE_READ == ACCESS_READ && (int)TRINE_WRITE == ACCESS_WRITE &&
                   (int)TRINE_EXECUTE == ACCESS_EXECUTE,
               "access bits are passed on as they are");

static const IsaRegister *register_at(const TrineMachine *machine, int number) {
  if (!machine_is_ready(machine) || (size_t)number >= machine->engine->isa->register_count)
    return NULL;
  return &machine->engine->isa->registers[number];
}

static void *storage_of(const TrineMachine *machine, const IsaRegister *reg) {
  CpuState *cpu = &machine->engine->cpu;
  if (reg->var < IR_VECTOR_VARS)
    return &cpu->general[reg->var];
  return &cpu->vector[reg->var - IR_VECTOR_VARS];
}

bool trine_machine_register_info(const TrineMachine *machine, int number, TrineRegisterInfo *info) {
  const IsaRegister *reg = register_at(machine, number);
  if (reg)
    *info = (TrineRegisterInfo){reg->name, reg->other_name, reg->bytes, reg->var < IR_VECTOR_VARS};
  return reg;
}

int trine_machine_find_register(const TrineMachine *machine, const char *name) {
  const IsaRegister *reg;
  for (int number = 0; *name && (reg = register_at(machine, number)); number++)
    if (strcasecmp(name, reg->name) == 0 || strcasecmp(name, reg->other_name) == 0)
      return number;
  return -1;
}

uint64_t trine_machine_get(const TrineMachine *machine, int number) {
  const IsaRegister *reg = register_at(machine, number);
  return reg ? load_le(storage_of(machine, reg), 8) & low_mask(reg->bytes * 8U) : 0;
}

void trine_machine_get_bytes(const TrineMachine *machine, int number, void *bytes) {
  const IsaRegister *reg = register_at(machine, number);
  if (reg)
    memcpy(bytes, storage_of(machine, reg), reg->bytes);
}

void trine_machine_set_bytes(TrineMachine *machine, int number, const void *bytes) {
  const IsaRegister *reg = register_at(machine, number);
  if (reg)
    memcpy(storage_of(machine, reg), bytes, reg->bytes);
}

void trine_machine_set(TrineMachine *machine, int number, uint64_t value) {
  uint64_t words[TRINE_MAX_REGISTER_BYTES / 8] = {value};
  trine_machine_set_bytes(machine, number, words);
}

uint64_t trine_machine_pc(const TrineMachine *machine) {
  return machine_is_ready(machine) ? machine->engine->cpu.pc : 0;
}

void trine_machine_set_pc(TrineMachine *machine, uint64_t address) {
  if (machine_is_ready(machine)) {
    machine->engine->cpu.pc = address;
    machine->has_started = true;
    machine->has_exited = false;
  }
}

int trine_machine_flags(const TrineMachine *machine) {
  if (!machine_is_ready(machine) || !machine->engine->isa->has_flags)
    return -1;
  return (int)flags_of_state(&machine->engine->cpu);
}

TrineValue trine_machine_argument(const TrineMachine *machine, TrineValueKind kind,
                                  unsigned number) {
  TrineValue value = {.kind = kind};
  if (!machine_is_ready(machine) || number >= ISA_ARGUMENT_COUNT)
    return value;
  ValueKind guest_kind = kind == TRINE_STRING ? VALUE_INTEGER : guest_value(value).kind;
  GuestValue argument = process_argument(machine->process, guest_kind, number);
  value.integer = (int64_t)argument.integer;
  value.real = argument.real;
  uint64_t address = argument.integer & low_mask(machine->engine->isa->word_bytes * 8U);
  Str text;
  if (kind == TRINE_STRING && memory_string(&machine->engine->memory, address, UINT64_MAX, &text))
    value.string = text.size ? text.data : "";
  return value;
}

void trine_machine_set_result(TrineMachine *machine, TrineValue value) {
  if (machine_is_ready(machine) && value.kind != TRINE_STRING)
    process_set_result(machine->process, guest_value(value));
}

uint64_t trine_machine_allocate(TrineMachine *machine, uint64_t size, unsigned access) {
  if (!machine_is_ready(machine) || !machine->process->runtime || size > MEMORY_MOST_BYTES)
    return 0;
  return space_allocate(&machine->process->runtime->space, align_up(max_u64(size, 1), PAGE_BYTES),
                        PAGE_BYTES, access & (ACCESS_DATA | ACCESS_EXECUTE));
}

bool trine_machine_read(TrineMachine *machine, uint64_t address, void *bytes, size_t size) {
  return machine_is_ready(machine) && memory_peek(&machine->engine->memory, address, bytes, size);
}

bool trine_machine_write(TrineMachine *machine, uint64_t address, const void *bytes, size_t size) {
  return machine_is_ready(machine) && memory_poke(&machine->engine->memory, address, bytes, size);
}

uint64_t trine_machine_load_emitted(TrineMachine *machine, TrineEmitter *emitter) {
  if (!emitter)
    return 0;
  if (!machine_is_ready(machine) || machine->arch != trine_emitter_arch(emitter)) {
    trine_emit_fail(emitter, "%s",
                    trine_machine_error(machine) ?: "the code is for another machine");
    return 0;
  }
  // Branches to fixed addresses make the size depend on the place, so it may take a second try.
  Space *space = &machine->process->runtime->space;
  uint64_t address = 0, room = 0;
  for (size_t size = trine_offset(emitter); !address || size > room;) {
    if (address)
      space_unmap(space, address, room);
    room = align_up(max_u64(size, 1), PAGE_BYTES);
    if (!(address = trine_machine_allocate(machine, room, TRINE_READ | TRINE_EXECUTE))) {
      trine_emit_fail(emitter, "the machine has no room for the code");
      return 0;
    }
    size = trine_finished_size(emitter, address);
  }
  uint8_t *code = malloc(room);
  size_t size = code ? trine_finish(emitter, address, code, room) : 0;
  if (!code || !trine_machine_write(machine, address, code, size))
    trine_emit_fail(emitter, "out of memory");
  free(code);
  if (!trine_emitter_error(emitter))
    return address;
  space_unmap(space, address, room);
  return 0;
}
