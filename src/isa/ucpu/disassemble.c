// A whole UCPU program as text: a listing to read, or source that assembles again.
#include <inttypes.h>

#include "isa/ucpu/program.h"
#include "isa/ucpu/ucpu.h"

enum {
  BYTES_A_LINE = 16,
  // Source can't skip addresses, so it must spell out every zero below the last byte of data.
  MAX_SOURCE_ZEROS = 1 << 20,
};

typedef struct {
  const Image *image;
  const UcpuProgram *program;
  Text *out;
  bool as_source;
  uint8_t *needs_label;  // By index, for a program that has no symbols to name its targets.
} Lister;

static void print_target(void *user, uint64_t index, Text *out) {
  const Lister *l = user;
  const ImageSymbol *symbol = image_symbol_at(l->image, index, true);
  UcpuOperand lookalike;
  if (symbol && symbol->address == index)
    text_printf(out, "%s%.*s", ucpu_parse_register(symbol->name, &lookalike) ? "=" : "",
                STR_ARGS(symbol->name));
  else if (index > l->program->count || !l->needs_label[index])
    text_printf(out, "%" PRId64, (int64_t)index);
  else if (index == l->image->entry)
    text_add_string(out, "main");
  else
    text_printf(out, "L%" PRIu64, index);
}

static void note_target(void *user, uint64_t index, Text *out) {
  const Lister *l = user;
  (void)out;
  if (index <= l->program->count)
    l->needs_label[index] = true;
}

static void find_targets(Lister *l) {
  size_t start = l->out->count;
  IsaPrintStyle style = {.print_address = note_target, .user = l};
  for (uint64_t pc = 0; ucpu_print(l->out, &(IsaCode){.pc = pc, .program = l->program}, &style);
       pc++)
    l->out->count = start;
  l->needs_label[l->image->entry] = true;
}

// Prints the labels of one kind up to an address, and returns the next such symbol's address.
static uint64_t print_labels(Lister *l, size_t *next, bool is_code, uint64_t address) {
  for (; *next < l->image->symbols.count; ++*next) {
    const ImageSymbol *symbol = &l->image->symbols.items[*next];
    if (symbol->is_code != is_code)
      continue;
    if (symbol->address > address)
      return symbol->address;
    text_printf(l->out, "%.*s:\n", STR_ARGS(symbol->name));
  }
  return UINT64_MAX;
}

static void start_line(Lister *l, uint64_t address) {
  if (!l->as_source)
    text_printf(l->out, "%8" PRIu64 ":", address);
  text_add_string(l->out, "    ");
}

static bool prints_string(const UcpuInsn *insn) {
  return insn->op == UCPU_OUT && insn->count == 1 && insn->operands[0].kind == OPERAND_STRING;
}

// Source has no way to write OUT of a string. To keep every index, a jump takes its place, to a few
// instructions after the program's end.
static void print_string_detours(Lister *l) {
  const char *end_of_program = "    halt\n";
  for (uint32_t i = 0; i < l->program->count; i++) {
    if (!prints_string(&l->program->insns[i]))
      continue;
    text_printf(
        l->out,
        "%sprint%u:\n    push x0\n    mov x0, %" PRId64 "\n    sys %d\n    pop x0\n    jmp %u\n",
        end_of_program, i, l->program->insns[i].operands[0].value, UCPU_SYS_PRINT_STR, i + 1);
    end_of_program = "";
  }
}

static void print_code(Lister *l) {
  IsaPrintStyle style = {l->as_source, print_target, l};
  size_t next_symbol = 0;
  text_add_string(l->out, ".text\n");
  for (uint64_t pc = 0;; pc++) {
    print_labels(l, &next_symbol, true, pc);
    if (l->needs_label[pc]) {
      print_target(l, pc, l->out);
      text_add_string(l->out, ":\n");
    }
    if (pc == l->program->count)
      break;
    start_line(l, pc);
    if (l->as_source && prints_string(&l->program->insns[pc]))
      text_printf(l->out, "jmp print%" PRIu64, pc);
    else
      ucpu_print(l->out, &(IsaCode){.pc = pc, .program = l->program}, &style);
    text_add_char(l->out, '\n');
  }
  if (l->as_source)
    print_string_detours(l);
}

static void print_bytes(Lister *l, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    text_printf(l->out, "%s0x%02x", i ? ", " : ".db ", bytes[i]);
  text_add_string(l->out, "  ; ");
  for (size_t i = 0; i < count; i++)
    text_add_char(l->out, bytes[i] > ' ' && bytes[i] <= '~' ? (char)bytes[i] : '.');
  text_add_char(l->out, '\n');
}

static void print_segment(Lister *l, const Segment *segment, size_t *next_symbol) {
  for (size_t at = 0;;) {
    uint64_t address = segment->address + at;
    uint64_t room = print_labels(l, next_symbol, false, address) - address;
    size_t count = min_u64(min_u64(segment->byte_count - at, BYTES_A_LINE), room);
    if (count == 0)
      return;
    start_line(l, address);
    print_bytes(l, segment->bytes + at, count);
    at += count;
  }
}

// All data as one run from address 0.
static bool print_packed_data(Lister *l, Diags *diags) {
  const Segment *segments = l->image->segments.items;
  uint64_t end = 0;
  uint64_t given = 0;
  for (size_t i = 0; i < l->image->segments.count; i++) {
    end = max_u64(end, segments[i].address + segments[i].byte_count);
    given += segments[i].byte_count;
  }
  if (end > given + MAX_SOURCE_ZEROS) {
    diag_error(diags, NO_SPAN, "data at 0x%" PRIx64 " lies too far up to write as source", end - 1);
    return diag_hint(diags, "without --source, each byte is listed at its address");
  }
  uint8_t *bytes = calloc(end + 1, 1);
  if (!bytes)
    return diag_out_of_memory(diags);
  for (size_t i = 0; i < l->image->segments.count; i++)
    memcpy(bytes + segments[i].address, segments[i].bytes, segments[i].byte_count);
  print_segment(l, &(Segment){.bytes = bytes, .byte_count = end}, &(size_t){0});
  free(bytes);
  return true;
}

static bool print_data(Lister *l, Diags *diags) {
  if (l->image->segments.count == 0)
    return true;
  text_add_string(l->out, "\n.data\n");
  if (l->as_source)
    return print_packed_data(l, diags);
  size_t next_symbol = 0;
  for (size_t i = 0; i < l->image->segments.count; i++)
    print_segment(l, &l->image->segments.items[i], &next_symbol);
  return true;
}

static void print_layout(Lister *l, Diags *diags) {
  const UcpuProgram *program = l->program;
  uint64_t size = program->memory_size;
  bool is_usual =
      program->heap_base == size / 2 && program->stack_start == ucpu_usual_stack_start(size);
  if (!l->as_source)
    text_printf(l->out,
                "; entry %" PRIu64 ", memory size %" PRIu64 ", heap base 0x%" PRIx64
                ", sp 0x%" PRIx64 "\n",
                l->image->entry, size, program->heap_base, program->stack_start);
  else if (size != UCPU_DEFAULT_MEMORY)
    text_printf(l->out, "; Assemble with --mem-size %" PRIu64 "\n", size);
  if (l->as_source && !is_usual)
    diag_warning(diags, NO_SPAN, "source can't state this program's own heap base and first sp");
}

bool ucpu_disassemble(const Image *image, bool as_source, Text *out, Diags *diags) {
  const UcpuProgram *program = image->program;
  Lister l = {image, program, out, as_source, calloc((size_t)program->count + 1, 1)};
  if (!l.needs_label)
    return diag_out_of_memory(diags);
  if (image->symbols.count == 0)
    find_targets(&l);
  print_layout(&l, diags);
  print_code(&l);
  free(l.needs_label);
  return print_data(&l, diags) && (!out->failed || diag_out_of_memory(diags));
}
