#include "inspect/places.h"

#include <ctype.h>
#include <inttypes.h>

#include "inspect/backtrace.h"

enum { LARGEST_DECIMAL = 99999 };

SourceSpan places_span(const Places *places, uint64_t address) {
  const Process *process = places->process;
  bool is_in_program = !process->runtime || image_section_at(process->image, address);
  return places->sources && is_in_program ? image_source_at(process->image, address) : NO_SPAN;
}

static SourceLine locate(const Places *places, SourcePosition position,
                         SourceLine (*how)(const Sources *, SourcePosition)) {
  if (!position)
    return (SourceLine){0};
  if (places->lock)
    pthread_mutex_lock(places->lock);
  SourceLine line = how(places->sources, position);
  if (places->lock)
    pthread_mutex_unlock(places->lock);
  return line;
}

SourceLine places_line(const Places *places, uint64_t address) {
  return locate(places, places_span(places, address).start, sources_locate);
}

SourceLine places_written_line(const Places *places, SourcePosition position) {
  return locate(places, position, sources_locate_use);
}

void places_add_code_address(Text *out, const Places *places, uint64_t address) {
  Str name = function_name_at(places->process, places->functions, address);
  const ImageSymbol *function = function_at(places->functions, address);
  if (name.size == 0) {
    text_printf(out, "0x%" PRIx64, address);
    return;
  }
  text_add(out, name);
  if (function && name.data == function->name.data && address != function->address)
    text_printf(out, "+%" PRIu64, address - function->address);
}

static void print_address(void *user, uint64_t address, Text *out) {
  const Places *places = user;
  const Image *image = places->process->image;
  for (int is_code = 0; is_code < 2; is_code++) {
    const ImageSymbol *symbol = image_symbol_at(image, address, is_code);
    if (symbol && symbol->address == address) {
      text_add(out, symbol->name);
      return;
    }
  }
  const ImageSection *section = image_section_at(image, address);
  if (section && !(section->access & ACCESS_EXECUTE))
    text_printf(out, "0x%" PRIx64, address);
  else
    places_add_code_address(out, places, address);
}

// The statement that made this instruction and no other; or empty.
static Str statement_of_its_own(const Places *places, uint64_t address, unsigned size) {
  SourceSpan span = places_span(places, address);
  if (!span.size || places_span(places, address - 1).start == span.start ||
      places_span(places, address + size).start == span.start)
    return STR("");
  Str text = sources_text(places->sources, span);
  return isalpha((unsigned char)*text.data) ? text : STR("");
}

void places_add_instruction(Text *out, const Places *places, uint64_t address) {
  const Machine *machine = places->process->machine;
  IsaCode code = machine_code_at(machine, address);
  IsaPrintStyle style = {.print_address = print_address, .user = (void *)places};
  if (machine_is_host_function(machine, address)) {
    text_printf(out, "(built-in %s)", builtin_name(address) ?: "function");
    return;
  }
  size_t start = out->count;
  unsigned size = code.size || code.program ? machine->isa->print(out, &code, &style) : 0;
  Str instead = size ? statement_of_its_own(places, address, size) : STR("(no code)");
  if (instead.size) {
    out->count = start;
    text_add(out, instead);
  }
}

void places_add_statement(Text *out, const Places *places, uint64_t address) {
  SourceSpan span = places_span(places, address);
  if (span.size)
    text_add(out, sources_text(places->sources, span));
  else
    places_add_instruction(out, places, address);
}

void add_value(Text *out, uint64_t value, unsigned bytes) {
  value &= low_mask(8 * bytes);
  int64_t number = bytes >= 4 ? sign_extend(value, 8 * bytes) : (int64_t)value;
  if (number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
    text_printf(out, "%" PRId64, number);
  else
    text_printf(out, "0x%" PRIx64, value);
}

double register_real(const CpuState *cpu, IrVar var, unsigned bytes, bool *is_single) {
  const IrValue *value = &cpu->vector[var - IR_VECTOR_VARS];
  *is_single = bytes == 4 || (bytes == 8 && value->u32[1] == UINT32_MAX) ||
               (bytes == 16 && value->u32[1] == 0);
  return *is_single ? value->f32[0] : value->f64[0];
}

size_t add_fitted(Text *out, Str text, size_t columns) {
  size_t used = 0;
  bool was_space = false;
  text = str_trim(text);
  for (size_t i = 0; i < text.size; i++) {
    unsigned char c = (unsigned char)text.data[i];
    bool is_space = c == ' ' || c == '\t';
    if ((is_space && was_space) || (c & 0xc0) == 0x80)
      continue;
    if (used == columns) {
      if (used > 0 && !out->failed) {
        out->count--;
        text_add_string(out, "…");
      }
      break;
    }
    text_add_char(out, (char)(is_space ? ' ' : c > ' ' && c <= '~' ? c : '?'));
    was_space = is_space;
    used++;
  }
  return used;
}

void add_column(Text *out, Str text, size_t columns) {
  size_t used = add_fitted(out, text, columns);
  text_printf(out, "%*s", (int)(columns - used), "");
}

const IsaRegister *isa_register_of(const Isa *isa, IrVar var) {
  for (size_t i = 0; i < isa->register_count; i++)
    if (isa->registers[i].var == var)
      return &isa->registers[i];
  return NULL;
}
