// The registers as GDB sees them, from the machine's descriptor.

#include "inspect/debug/gdb.h"
#include "isa/gdb_target.h"

size_t gdb_register_count(const Isa *isa) {
  return isa->register_count + 1 + isa->gdb->special_count;
}

static const GdbSpecial *special_at(const Isa *isa, size_t number) {
  return &isa->gdb->specials[number - isa->register_count - 1];
}

static void describe(Text *out, const char *name, size_t number, unsigned bytes, const char *type) {
  text_printf(out, "<reg name=\"%s\" regnum=\"%zu\" bitsize=\"%u\" type=\"%s\"/>", name, number,
              8 * bytes, type);
}

static void describe_feature(Text *out, const Isa *isa, bool is_float) {
  const GdbTarget *gdb = isa->gdb;
  text_printf(out, "<feature name=\"%s\">%s", gdb->features[is_float], gdb->types[is_float]);
  for (size_t i = 0; i < isa->register_count; i++) {
    const IsaRegister *reg = &isa->registers[i];
    if ((reg->var >= IR_VECTOR_VARS) == is_float)
      describe(out, reg->name, i, reg->bytes,
               is_float                  ? "float_register"
               : reg->role == ROLE_STACK ? "data_ptr"
                                         : "int");
  }
  if (!is_float)
    describe(out, "pc", isa->register_count, isa->word_bytes, "code_ptr");
  for (size_t i = isa->register_count + 1; i < gdb_register_count(isa); i++)
    if (special_at(isa, i)->is_float == is_float)
      describe(out, special_at(isa, i)->name, i, GDB_SPECIAL_BYTES, special_at(isa, i)->type);
  text_add_string(out, "</feature>");
}

void gdb_describe_target(Text *out, const Isa *isa) {
  text_printf(out,
              "<?xml version=\"1.0\"?><!DOCTYPE target SYSTEM \"gdb-target.dtd\">"
              "<target version=\"1.0\"><architecture>%s</architecture>",
              isa->gdb->architectures[isa->word_bytes == 8]);
  describe_feature(out, isa, false);
  describe_feature(out, isa, true);
  text_add_string(out, "</target>");
}

size_t gdb_read_register(const Machine *machine, size_t number, IrValue *value) {
  const Isa *isa = machine->isa;
  *value = (IrValue){{machine->cpu.pc}};
  if (number == isa->register_count)
    return isa->word_bytes;
  if (number > isa->register_count) {
    value->u64[0] = isa->gdb->read(&machine->cpu, number - isa->register_count - 1);
    return GDB_SPECIAL_BYTES;
  }
  const IsaRegister *reg = &isa->registers[number];
  memcpy(value, register_storage((CpuState *)&machine->cpu, reg->var), reg->bytes);
  return reg->bytes;
}

void gdb_write_register(Machine *machine, size_t number, IrValue value) {
  const Isa *isa = machine->isa;
  RegisterView view;
  if (number == isa->register_count)
    machine->cpu.pc = value.u64[0];
  else if (number > isa->register_count)
    isa->gdb->write(&machine->cpu, number - isa->register_count - 1, value.u32[0]);
  else if (register_view_named(isa, str_from(isa->registers[number].name), &view) &&
           !view.is_fixed_zero)
    memcpy(register_storage(&machine->cpu, view.var), &value, view.bytes);
}
