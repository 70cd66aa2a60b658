// The commands that show and change registers and memory.

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "inspect/debug/debugger.h"
#include "ir/flags.h"

enum {
  ROW_BYTES = 16,
  DEFAULT_DUMP_BYTES = 64,
  MOST_DUMP_BYTES = 1 << 16,
  SHOWN_STRING_BYTES = 40,
  REGISTERS_IN_A_ROW = 3,
  REGISTER_COLUMNS = 26,
  LONGEST_REAL = 64,
};

void add_flags(Text *out, const CpuState *cpu) {
  unsigned flags = flags_of_state(cpu);
  text_printf(out, "N=%u Z=%u C=%u V=%u", flags >> 3 & 1, flags >> 2 & 1, flags >> 1 & 1,
              flags & 1);
}

bool register_has_changed(const Debugger *d, const IsaRegister *reg) {
  return memcmp(register_storage(&d->machine->cpu, reg->var),
                register_storage((CpuState *)&d->before, reg->var), reg->bytes) != 0;
}

static bool is_printable(uint8_t byte) {
  return byte >= ' ' && byte <= '~';
}

void add_memory_row(Text *out, const Debugger *d, uint64_t address, unsigned count) {
  Text characters = {0};
  text_printf(out, "%06" PRIx64, address);
  for (unsigned i = 0; i < count; i++) {
    uint8_t byte;
    bool exists = memory_peek(&d->machine->memory, address + i, &byte, 1);
    text_printf(out, exists ? " %02x" : " --", exists ? byte : 0);
    text_add_char(&characters, (char)(exists && is_printable(byte) ? byte : '.'));
  }
  text_printf(out, "  %s\n", text_string(&characters));
  text_free(&characters);
}

bool command_memory(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  uint64_t address, size = DEFAULT_DUMP_BYTES;
  if (!take_value(d, &arguments, &address) ||
      (arguments.size && !take_value(d, &arguments, &size)) || !expect_end(d, arguments))
    return false;
  if (size < 1 || size > MOST_DUMP_BYTES)
    return debugger_fail(d, "the size must be from 1 to %d", MOST_DUMP_BYTES);
  address &= debugger_word_mask(d);
  size = memory_extent(&d->machine->memory, address, size, PAGE_MAPPED);
  if (size == 0)
    return debugger_fail(d, "there is no memory at 0x%" PRIx64, address);
  d->memory_address = address;
  for (uint64_t at = 0; at < size; at += ROW_BYTES)
    add_memory_row(&d->out, d, address + at, (unsigned)min_u64(size - at, ROW_BYTES));
  return true;
}

// Registers --------------------------------------------------------------------------------------

static void add_vector(Text *out, const Debugger *d, RegisterView view) {
  const uint8_t *bytes = register_storage(&d->machine->cpu, view.var);
  // UCPU's vectors are four doubles, and never anything else.
  if (view.bytes > sizeof(IrValue)) {
    for (size_t at = 0; at < view.bytes; at += sizeof(double)) {
      IrValue lane = {.u64 = {load_le(bytes + at, sizeof(double))}};
      text_printf(out, "%s%.*g", at ? ", " : "{", DBL_DECIMAL_DIG, lane.f64[0]);
    }
    text_add_char(out, '}');
    return;
  }
  text_add_string(out, "0x");
  for (size_t i = view.bytes; i-- > 0;)
    text_printf(out, "%02x", bytes[i]);
  bool is_single;
  double real = register_real(&d->machine->cpu, view.var, view.bytes, &is_single);
  text_printf(out, " (%.*g)", is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, real);
}

bool command_registers(Debugger *d, Str arguments, unsigned variant) {
  static const IrValue zeros[2];
  (void)variant;
  if (!expect_end(d, arguments))
    return false;
  const Isa *isa = d->machine->isa;
  Text *out = &d->out;
  size_t shown = 0;
  for (const IsaRegister *reg = isa->registers; reg < isa->registers + isa->register_count; reg++) {
    if (reg->var >= IR_VECTOR_VARS)
      continue;
    size_t start = out->count;
    text_printf(out, "%-4s%c ", reg->name, register_has_changed(d, reg) ? '*' : ' ');
    add_value(out, d->machine->cpu.general[reg->var], reg->bytes);
    if (++shown % REGISTERS_IN_A_ROW == 0)
      text_add_char(out, '\n');
    else
      text_printf(out, "%*s", (int)(REGISTER_COLUMNS - (out->count - start)), "");
  }
  text_printf(out, "pc    0x%" PRIx64 "\n", d->machine->cpu.pc);
  if (isa->has_flags) {
    text_add_string(out, "flags ");
    add_flags(out, &d->machine->cpu);
    text_add_char(out, '\n');
  }
  for (const IsaRegister *reg = isa->registers; reg < isa->registers + isa->register_count; reg++) {
    if (reg->var < IR_VECTOR_VARS ||
        memcmp(register_storage(&d->machine->cpu, reg->var), zeros, reg->bytes) == 0)
      continue;
    text_printf(out, "%-4s%c ", reg->name, register_has_changed(d, reg) ? '*' : ' ');
    add_vector(out, d, (RegisterView){reg->var, reg->bytes, false});
    text_add_char(out, '\n');
  }
  return true;
}

// Printing ---------------------------------------------------------------------------------------

static void add_string_at(Text *out, const Debugger *d, uint64_t address) {
  Str text;
  if (!memory_string(&d->machine->memory, address, SHOWN_STRING_BYTES, &text) || text.size < 2)
    return;
  for (size_t i = 0; i < text.size; i++)
    if (!is_printable((uint8_t)text.data[i]) && text.data[i] != '\n')
      return;
  text_add_string(out, " \"");
  for (size_t i = 0; i < text.size; i++)
    text_add(out, text.data[i] == '\n' ? STR("\\n") : (Str){text.data + i, 1});
  text_add_string(out, text.size == SHOWN_STRING_BYTES ? "\"..." : "\"");
}

// What a number would be as an address. Where memory starts at 0, any small number could be one.
static void add_meaning(Text *out, const Debugger *d, uint64_t address) {
  const Image *image = d->places.process->image;
  if (!d->machine->isa->code_in_memory)
    return;
  const ImageSection *section = image_section_at(image, address);
  bool is_code = section && section->access & ACCESS_EXECUTE;
  const ImageSymbol *symbol = section ? image_symbol_at(image, address, is_code) : NULL;
  if (symbol && symbol->address >= section->address) {
    text_add_string(out, " <");
    add_fitted(out, symbol->name, SHOWN_STRING_BYTES);
    text_printf(out, address > symbol->address ? "+%" PRIu64 ">" : ">", address - symbol->address);
  }
  if (!is_code)
    add_string_at(out, d, address);
}

static bool print_value(Debugger *d, const Expression *expression, Str text) {
  Target target;
  uint64_t value;
  if (!expression_target(expression, d->machine, &target, &d->error) ||
      !expression_evaluate(expression, d->machine, &value, &d->error))
    return false;
  Text *out = &d->out;
  add_fitted(out, text, SIZE_MAX);
  text_add_string(out, " = ");
  if (target.kind == TARGET_FLAGS) {
    add_flags(out, &d->machine->cpu);
  } else if (target.kind == TARGET_REGISTER && target.view.var >= IR_VECTOR_VARS) {
    add_vector(out, d, target.view);
  } else {
    uint64_t bits = value & debugger_word_mask(d) & low_mask(8U * (target.view.bytes ?: 8));
    text_printf(out, "%" PRId64 " (0x%" PRIx64 ")", (int64_t)value, bits);
    add_meaning(out, d, bits);
  }
  text_add_char(out, '\n');
  return true;
}

bool command_print(Debugger *d, Str arguments, unsigned variant) {
  Str rest = arguments;
  Str word = take_word(&rest);
  if (str_equal_ignoring_case(word, STR("regs")) && rest.size == 0)
    return command_registers(d, rest, variant);
  if (str_equal_ignoring_case(word, STR("mem")) && rest.size > 0)
    return command_memory(d, rest, variant);
  Expression expression = {0};
  rest = arguments;
  bool is_printed = expression_parse(&expression, d->places.process, &rest, &d->error) &&
                    expect_end(d, rest) && print_value(d, &expression, arguments);
  VEC_FREE(&expression);
  return is_printed;
}

// Setting ----------------------------------------------------------------------------------------

// A float register takes a number as a float, and bits in hexadecimal.
static bool parse_real(Str text, RegisterView view, uint64_t *bits) {
  char digits[LONGEST_REAL], *end;
  snprintf(digits, sizeof digits, "%.*s", STR_ARGS(text));
  IrValue value = {.f64 = {strtod(digits, &end)}};
  if (text.size == 0 || end != digits + text.size || strncasecmp(digits, "0x", 2) == 0)
    return false;
  if (view.bytes == 4)
    value = (IrValue){.f32 = {(float)value.f64[0]}};
  *bits = value.u64[0];
  return true;
}

static bool assign(Debugger *d, Target target, Str text) {
  CpuState *cpu = &d->machine->cpu;
  bool is_float = target.kind == TARGET_REGISTER && target.view.var >= IR_VECTOR_VARS;
  uint64_t value;
  if (!(is_float && parse_real(text, target.view, &value))) {
    if (!take_value(d, &text, &value) || !expect_end(d, text))
      return false;
    value &= debugger_word_mask(d);
  }
  d->before = *cpu;
  if (target.kind == TARGET_MEMORY)
    return memory_poke(&d->machine->memory, target.address, &value, target.view.bytes) ||
           debugger_fail(d, "there is no memory at 0x%" PRIx64, target.address);
  if (target.kind == TARGET_PC)
    cpu->pc = value;
  else if (target.kind == TARGET_FLAGS)
    flags_set_in_state(cpu, value & 0xf);
  else
    store_le(register_storage(cpu, target.view.var), 8, value & low_mask(8U * target.view.bytes));
  return true;
}

static bool set_value(Debugger *d, Expression *expression, Str arguments) {
  Str rest = arguments;
  Target target;
  if (!expression_parse(expression, d->places.process, &rest, &d->error) ||
      !expression_target(expression, d->machine, &target, &d->error))
    return false;
  Str name = str_between(arguments.data, rest.size ? rest.data : arguments.data + arguments.size);
  if (target.kind == TARGET_NONE)
    return debugger_fail(d, "set takes a register or memory, as in 'set [%.*s] = 1'",
                         STR_ARGS(str_trim(name)));
  if (target.view.is_fixed_zero)
    return debugger_fail(d, "that register is always zero");
  if (str_starts_with(rest, STR("=")))
    rest = str_trim((Str){rest.data + 1, rest.size - 1});
  if (!assign(d, target, rest))
    return false;
  Timeline *timeline = &d->navigator.timeline;
  if (timeline_now(timeline) < timeline->furthest)
    text_add_string(&d->out, "the program runs afresh from here\n");
  timeline_note_edit(timeline);
  return print_value(d, expression, name);
}

bool command_set(Debugger *d, Str arguments, unsigned variant) {
  (void)variant;
  if (timeline_is_over(&d->navigator.timeline))
    return debugger_fail(d, "the program has ended; go back first");
  Expression expression = {0};
  bool is_set = set_value(d, &expression, arguments);
  VEC_FREE(&expression);
  return is_set;
}
