// Keeps the marks of the stack and the heap, and judges accesses to marked bytes.

#include <inttypes.h>

#include "inspect/check/checker.h"

enum {
  STACK_MARGIN = 4096,  // How far below the deepest stack pointer accesses are caught.
  USUAL_STACK_BYTES = 8 << 20,
  APPLE_RED_ZONE = 128,
  HEAP_MARGIN = 16,
};

static inline void mark_unwritten(Checker *c, uint64_t start, uint64_t end) {
  enum { CHUNK = 16, MOST_CHUNKS = 8 };
  uint8_t *marks = c->prober.marks;
  OriginNumber *origins = c->memory_origins;
  if ((start | end) % CHUNK == 0 && end - start <= CHUNK * MOST_CHUNKS) {
    // The empty statement keeps a compiler from making this loop a slower call of memset.
    for (; start < end; start += CHUNK) {
      memset(marks + start, UINT8_MAX, CHUNK);
      memset(origins + start / ORIGIN_GRANULE, 0, CHUNK / ORIGIN_GRANULE * sizeof *origins);
      __asm__("");
    }
  } else if (start < end) {
    memset(marks + start, UINT8_MAX, end - start);
    uint64_t first = start / ORIGIN_GRANULE, last = (end - 1) / ORIGIN_GRANULE;
    memset(origins + first, 0, (last - first + 1) * sizeof *origins);
  }
}

static bool is_in_stack(const Checker *c, uint64_t address) {
  return address - c->stack_range.address <= c->stack_range.size;
}

void storage_begin(Checker *c) {
  const Personality *personality = c->process->options.personality;
  uint64_t stack = checker_stack_pointer(c);
  if (c->stack_range.size == 0) {
    Region region = process_region_at(c->process, stack);
    uint64_t top = min_u64(stack, c->machine->memory.limit);
    uint64_t size = min_u64(USUAL_STACK_BYTES, top / 4);
    c->stack_range = region.kind == REGION_STACK ? region.range : (AddressRange){top - size, size};
    c->stack = c->marked_stack = top;
  }
  // A call has put its arguments there.
  if (stack < c->stack && is_in_stack(c, stack) && is_in_stack(c, c->stack)) {
    memset(c->prober.marks + stack, 0, c->stack - stack);
    c->marked_stack = min_u64(c->marked_stack, stack);
  }
  c->red_zone = personality->is_apple ? APPLE_RED_ZONE : 0;
  c->misaligned_bits =
      (personality->is_simulator ? c->isa->word_bytes : c->isa->convention.stack_alignment) - 1U;
  follow_stack_pointer(c, c->machine->cpu.pc);
}

void follow_stack_pointer(Checker *c, uint64_t pc) {
  uint64_t old = c->stack, stack = c->stack = checker_stack_pointer(c);
  if (UNLIKELY((stack | old) & c->misaligned_bits)) {
    c->prober.marked &= ~var_set_of(MARK_MISALIGNED);
    if (stack & c->misaligned_bits)
      c->prober.marked |= var_set_of(MARK_MISALIGNED);
    if (!(old & c->misaligned_bits))
      c->misaligned_by = pc;
  }
  if (!is_in_stack(c, stack))
    return;
  if (stack > old && is_in_stack(c, old)) {
    mark_unwritten(c, old, stack);
  } else if (UNLIKELY(stack < c->marked_stack + STACK_MARGIN)) {
    uint64_t low = stack - min_u64(STACK_MARGIN, stack - c->stack_range.address);
    mark_unwritten(c, low, c->marked_stack);
    c->marked_stack = min_u64(low, c->marked_stack);
  }
}

void check_alignment(Checker *c, uint64_t pc, const char *use) {
  if (!(c->stack & c->misaligned_bits) ||
      !checker_is_new(c, FINDING_MISALIGNED, c->misaligned_by, 0))
    return;
  unsigned alignment = (unsigned)c->misaligned_bits + 1;
  checker_warn(c, c->misaligned_by, "this leaves sp misaligned: it must be a multiple of %u",
               alignment);
  checker_note(c, pc, "sp %s here", use);
  diag_hint(c->diags, "round the frame's size up to a multiple of %u", alignment);
  checker_publish(c);
}

void follow_block(Checker *c, uint64_t address, uint64_t old_size, uint64_t new_size,
                  BlockEvent event) {
  c->recent_block = (AddressRange){address, event == BLOCK_RELEASED ? 0 : new_size};
  if (!map_put(event == BLOCK_RELEASED ? &c->freed_by : &c->allocated_by, address,
               c->host_call ?: 1))
    diag_out_of_memory(c->diags);
  uint64_t kept = event == BLOCK_RESIZED ? min_u64(old_size, new_size) : 0;
  mark_unwritten(c, address + kept, address + max_u64(old_size, new_size) + HEAP_MARGIN);
  if (event == BLOCK_ALLOCATED && !c->prober.marks[address - 1] &&
      process_region_at(c->process, address - 1).kind == REGION_HEAP)
    mark_unwritten(c, address - HEAP_MARGIN, address);
}

static const char *verb_for(Access access) {
  return access == ACCESS_WRITE ? "writes" : "reads";
}

static void report_below_stack(Checker *c, uint64_t pc, Access access, uint64_t address) {
  if (!checker_is_new(c, FINDING_BELOW_STACK, pc, 0))
    return;
  checker_warn(c, pc, "this %s at sp-%" PRIu64 ", below the stack pointer", verb_for(access),
               c->stack - address);
  diag_hint(c->diags,
            "any call may overwrite what is there: lower sp before using a slot, and "
            "don't use a frame after its function has returned");
  checker_publish(c);
}

static void report_freed(Checker *c, uint64_t pc, Access access, AddressRange block) {
  if (!checker_is_new(c, FINDING_FREED, pc, 0))
    return;
  checker_warn(c, pc, "this %s a heap block that has been freed", verb_for(access));
  checker_note(c, map_get(&c->freed_by, block.address), "it was freed here");
  checker_publish(c);
}

static void report_overrun(Checker *c, uint64_t pc, Access access, AddressRange bytes,
                           AddressRange block) {
  if (!checker_is_new(c, FINDING_OVERRUN, pc, 0))
    return;
  if (block.address == 0) {
    checker_warn(c, pc, "this %s heap memory that is in no block", verb_for(access));
  } else {
    checker_warn(c, pc,
                 "this %s %" PRIu64 " byte%s at offset %" PRId64 " of a heap block of %" PRIu64,
                 verb_for(access), bytes.size, bytes.size == 1 ? "" : "s",
                 (int64_t)(bytes.address - block.address), block.size);
    checker_note(c, map_get(&c->allocated_by, block.address), "the block was allocated here");
  }
  checker_publish(c);
}

static bool check_heap_access(Checker *c, uint64_t pc, Access access, AddressRange bytes) {
  Region region = process_region_at(c->process, bytes.address);
  uint64_t offset = bytes.address - region.range.address;
  bool starts_in_block = region.kind == REGION_HEAP_BLOCK && offset < region.range.size;
  // Compilers may widen an aligned load. What lies past the end is then merely undefined.
  bool is_aligned_load = access == ACCESS_READ && bytes.size <= HEAP_MARGIN &&
                         bytes.address % bytes.size == 0 && pc != c->host_call;
  if (starts_in_block && (bytes.size <= region.range.size - offset || is_aligned_load)) {
    c->recent_block = region.range;
    return true;
  }
  if (region.kind != REGION_HEAP_BLOCK && region.kind != REGION_FREED_BLOCK &&
      region.kind != REGION_HEAP)
    return true;
  Region next = process_region_at(c->process, bytes.address + HEAP_MARGIN / 2);
  if (next.kind == REGION_HEAP_BLOCK && next.range.address > bytes.address && !starts_in_block)
    region = next;
  if (region.kind == REGION_FREED_BLOCK)
    report_freed(c, pc, access, region.range);
  else
    report_overrun(c, pc, access, bytes,
                   region.kind == REGION_HEAP_BLOCK ? region.range : (AddressRange){0, 0});
  return false;
}

bool check_access(Checker *c, uint64_t pc, Access access, AddressRange bytes, uint64_t floor) {
  if (!is_in_stack(c, bytes.address))
    return check_heap_access(c, pc, access, bytes);
  if (bytes.address + c->red_zone >= floor || !is_in_stack(c, c->stack))
    return true;
  report_below_stack(c, pc, access, bytes.address);
  return false;
}

// Whether the statement at the address makes 32-bit numbers.
static bool is_word_data(Checker *c, uint64_t address) {
  static const char directives[][8] = {".word", ".long", ".int", ".4byte"};
  c->scratch.count = 0;
  if (places_span(c->places, address).size)
    places_add_statement(&c->scratch, c->places, address);
  const char *statement = text_string(&c->scratch);
  Str first = {statement, strcspn(statement, " \t")};
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (str_equal_ignoring_case(first, str_from(directives[i])))
      return true;
  return false;
}

// Compilers load two words at once from arrays and structures, so only a label that has one word
// to itself counts.
void check_width(Checker *c, uint64_t pc, Access access, uint64_t address) {
  const Image *image = c->process->image;
  const ImageSection *section = c->process->runtime ? image_section_at(image, address) : NULL;
  if (!section)
    return;
  bool is_code = section->access & ACCESS_EXECUTE;
  const ImageSymbol *label = image_symbol_at(image, address, is_code);
  bool is_alone = image_symbol_at(image, address + 4, is_code) != label ||
                  image_section_at(image, address + 4) != section;
  if (!label || label->address != address || label->size || !is_alone ||
      !is_word_data(c, address) || !checker_is_new(c, FINDING_WIDE_ACCESS, pc, 0))
    return;
  checker_warn(c, pc, "this %s 8 bytes, but %.*s has only 4",
               access == ACCESS_WRITE ? "stores" : "loads", STR_ARGS(label->name));
  checker_note(c, address, "it is defined here");
  diag_hint(c->diags, "use 32 bits, or define it with .quad");
  checker_publish(c);
}
