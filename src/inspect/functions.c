#include "inspect/functions.h"

#include "base/map.h"

enum { IS_CALLED = 1, IS_JUMPED_TO = 2, IS_FALLEN_INTO = 4 };
enum { LONGEST_STATEMENT = 8 };  // That ends in a jump.

const IrInsn *flow_of(const IrBuilder *ir) {
  if (ir->failed || ir->code.count == 0)
    return NULL;
  const IrInsn *last = &VEC_LAST(&ir->code);
  return ir_ops[last->op].effect == IR_FLOW ? last : NULL;
}

static IsaCode code_in(const Image *image, uint64_t address) {
  IsaCode code = {.pc = address, .program = image->program};
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    uint64_t offset = address - segment->address;
    if ((segment->access & ACCESS_EXECUTE) && offset < segment->byte_count) {
      code.bytes = segment->bytes + offset;
      code.size = segment->byte_count - offset;
    }
  }
  return code;
}

static void mark(Map *uses, uint64_t address, unsigned use) {
  map_put(uses, address, map_get(uses, address) | use);
}

// A far call is two instructions, so a statement is lifted as a whole.
static void mark_statement(Map *uses, IrBuilder *ir, const Isa *isa, const Image *image,
                           uint64_t start, uint64_t end) {
  ir_reset(ir);
  uint64_t at = start;
  for (unsigned size = 1; size && at < end && at < start + LONGEST_STATEMENT && !flow_of(ir);
       at += size) {
    IsaCode code = code_in(image, at);
    size = code.size || code.program ? isa->lift(ir, &code) : 0;
  }
  const IrInsn *flow = flow_of(ir);
  bool is_jump = flow && flow->op == IR_JUMP;
  if (flow && flow->op == IR_BRANCH)
    mark(uses, flow->imm, IS_JUMPED_TO);
  if (is_jump && ir_is_const(ir, flow->a))
    mark(uses, ir_at(ir, flow->a)->imm, flow->aux == IR_CALL ? IS_CALLED : IS_JUMPED_TO);
  // A system call may be an exit.
  if (at > start && (!flow || flow->op == IR_BRANCH || (is_jump && flow->aux == IR_CALL)))
    mark(uses, at, IS_FALLEN_INTO);
}

// Where code isn't in memory there is no linking, and a label's being global says nothing.
static bool is_function(const Isa *isa, const ImageSymbol *symbol, unsigned use) {
  if (symbol->is_function || (use & IS_CALLED))
    return true;
  if (str_starts_with(symbol->name, STR(".")) || str_starts_with(symbol->name, STR("$")))
    return false;
  return (symbol->is_global && isa->code_in_memory) || use == 0 ||
         str_equal(symbol->name, STR("main")) || memchr(symbol->name.data, '(', symbol->name.size);
}

// How each address is reached.
static Map find_uses(const Isa *isa, const Image *image) {
  Map uses = {0};
  IrBuilder ir = {0};
  const ImageLine *lines = image->lines.items;
  const ImageSymbol *symbols = image->symbols.items;
  size_t symbol_index = 0;
  uint64_t declared_end = 0;
  for (size_t i = 0; i < image->lines.count; i++) {
    uint64_t end = i + 1 < image->lines.count ? lines[i + 1].address : UINT64_MAX;
    // What a declared function holds needs no judging.
    for (; symbol_index < image->symbols.count && symbols[symbol_index].address <= lines[i].address;
         symbol_index++)
      if (symbols[symbol_index].is_function)
        declared_end =
            max_u64(declared_end, symbols[symbol_index].address + symbols[symbol_index].size);
    if (lines[i].where.start && lines[i].address >= declared_end)
      mark_statement(&uses, &ir, isa, image, lines[i].address,
                     isa->code_in_memory ? end : lines[i].address + 1);
  }
  ir_builder_free(&ir);
  return uses;
}

void functions_find(Functions *functions, const Isa *isa, const Image *image) {
  Map uses = find_uses(isa, image);
  for (size_t i = 0; i < image->symbols.count; i++) {
    const ImageSymbol *symbol = &image->symbols.items[i];
    bool is_entry = image->has_entry && symbol->address == image->entry;
    unsigned use = is_entry ? IS_CALLED : (unsigned)map_get(&uses, symbol->address);
    if (!symbol->is_code || !is_function(isa, symbol, use))
      continue;
    // Of the names for one address, the most telling comes last.
    functions->count -= functions->count > 0 && VEC_LAST(functions).address == symbol->address;
    if (!VEC_PUSH(functions, *symbol))
      break;
  }
  map_free(&uses);
}

const ImageSymbol *function_at(const Functions *functions, uint64_t address) {
  const ImageSymbol *items = functions->items;
  size_t before =
      items ? count_up_to(&items->address, sizeof *items, functions->count, address) : 0;
  return before ? &items[before - 1] : NULL;
}
