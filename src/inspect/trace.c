#include "inspect/trace.h"

#include <inttypes.h>
#include <math.h>

#include "inspect/backtrace.h"
#include "inspect/unwind.h"
#include "ir/flags.h"

enum { INSTRUCTION_COLUMNS = 28, MOST_NAME_COLUMNS = 200 };

static void add_bytes(Text *out, const void *bytes, unsigned size) {
  const uint8_t *byte = bytes;
  while (size > 8 && load_le(byte + size - 8, 8) == 0)
    size -= 8;
  if (size <= 8) {
    add_value(out, load_le(bytes, size), size);
    return;
  }
  text_add_string(out, "0x");
  while (size-- > 0)
    text_printf(out, "%02x", byte[size]);
}

static const void *bytes_of(const CpuState *cpu, IrVar var) {
  return var < IR_VECTOR_VARS ? (const void *)&cpu->general[var]
                              : &cpu->vector[var - IR_VECTOR_VARS];
}

// A float register may hold integers, which would make very small or very large floats.
static void add_likely_real(Text *out, const CpuState *cpu, const IsaRegister *r) {
  double real = register_real(cpu, r->var, r->bytes, &(bool){false});
  if (cpu->vector[r->var - IR_VECTOR_VARS].u64[1] == 0 && fabs(real) > 1e-15 && fabs(real) < 1e20)
    text_printf(out, " (%g)", real);
}

static void add_changes(Trace *trace, const Machine *machine) {
  Text *out = &trace->lines;
  for (size_t i = 0; i < machine->isa->register_count; i++) {
    const IsaRegister *r = &machine->isa->registers[i];
    const void *now = bytes_of(&machine->cpu, r->var);
    if (var_set_has(trace->writes, r->var) ||
        memcmp(now, bytes_of(&trace->before, r->var), r->bytes) != 0) {
      text_printf(out, " %s=", r->name);
      add_bytes(out, now, r->bytes);
      if (r->var >= IR_VECTOR_VARS)
        add_likely_real(out, &machine->cpu, r);
    }
  }
  unsigned flags = flags_of_state(&machine->cpu);
  if (var_set_has(trace->writes, IR_VAR_FLAGS_A) || flags != flags_of_state(&trace->before))
    text_printf(out, " flags=%c%c%c%c", "-N"[flags >> 3 & 1], "-Z"[flags >> 2 & 1],
                "-C"[flags >> 1 & 1], "-V"[flags & 1]);
  text_add(out, text_view(&trace->stores));
}

// Names the function and the file whenever either changes.
static void add_heading(Trace *trace, uint64_t pc, const char *file) {
  Str function = function_name_at(trace->places->process, trace->places->functions, pc);
  if (str_equal(function, trace->function) && file == trace->file)
    return;
  trace->function = function;

  add_fitted(&trace->lines, function, MOST_NAME_COLUMNS);
  if (file && file != trace->file) {
    text_add_string(&trace->lines, function.size ? " in " : "in ");
    add_fitted(&trace->lines, str_from(file), MOST_NAME_COLUMNS);
  }
  trace->file = file;
  text_add_string(&trace->lines, ":\n");
}

static void add_line(Trace *trace, const Machine *machine) {
  Text *out = &trace->lines;
  uint64_t pc = trace->before.pc;
  SourceLine line = places_line(trace->places, pc);
  if (!machine_is_host_function(machine, pc))
    add_heading(trace, pc, line.file);
  if (line.source)
    text_printf(out, "%5u", (unsigned)line.line);
  else
    text_printf(out, "%5s", "");
  text_printf(out, " %7" PRIx64 "  ", pc);
  trace->scratch.count = 0;
  places_add_instruction(&trace->scratch, trace->places, pc);
  size_t used = add_fitted(out, text_view(&trace->scratch), MOST_NAME_COLUMNS);
  size_t end = out->count;
  text_printf(out, "%*s", (int)(INSTRUCTION_COLUMNS - min_u64(used, INSTRUCTION_COLUMNS - 1)), "");
  size_t changes = out->count;
  add_changes(trace, machine);
  if (out->count == changes)
    out->count = end;
  text_add_char(out, '\n');
  out->failed |= trace->scratch.failed || trace->stores.failed;
}

void trace_finish(Trace *trace) {
  const Machine *machine = trace->places->process->machine;
  if (machine->stop.reason == STOP_FAULT && machine->cpu.pc == trace->before.pc)
    trace->writes = (VarSet){0, 0};
  if (trace->has_instruction)
    add_line(trace, machine);
  trace->has_instruction = false;
  trace->stores.count = 0;
}

void trace_on_instruction(Trace *trace) {
  const Machine *machine = trace->places->process->machine;
  uint64_t pc = machine->cpu.pc;
  trace_finish(trace);
  trace->has_instruction = pc != CALLBACK_RETURN_ADDRESS || !machine_is_host_function(machine, pc);
  trace->before = machine->cpu;
  lift_alone(machine, &trace->ir, pc);
  trace->writes = effects_of(&trace->ir).writes;
  const IrInsn *flow = flow_of(&trace->ir);
  trace->calls_host = machine_is_host_function(machine, pc) || (flow && flow->op == IR_HOST);
}

void trace_on_store(Trace *trace, uint64_t address, unsigned size, const void *stored) {
  text_printf(&trace->stores, " [0x%" PRIx64 "]=", address);
  add_bytes(&trace->stores, stored, size);
}

void trace_free(Trace *trace) {
  text_free(&trace->lines);
  text_free(&trace->stores);
  text_free(&trace->scratch);
  ir_builder_free(&trace->ir);
}
