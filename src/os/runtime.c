// Loads a program whose code is in memory: its segments, its stack and its thread-local data.

#include <elf.h>
#include <inttypes.h>

#include "object/target.h"
#include "os/call.h"
#include "os/clock.h"
#include "os/libc/stream.h"

enum { MAX_STACK_BYTES = 8 << 20, MIN_STACK_BYTES = 16 << 10, RANDOM_BYTES = 16 };
#define MAX_MEMORY_SIZE ((uint64_t)64 << 30)

static bool fail_to_reserve(const Process *process) {
  Diags *diags = process->options.diags;
  diag_error(diags, NO_SPAN, "can't reserve memory for the program");
  return diag_hint(diags, "it takes 2 GiB of address space or more, which ulimit -v must allow");
}

static bool fail_to_fit(const Process *process, uint64_t needed) {
  Diags *diags = process->options.diags;
  diag_error(diags, NO_SPAN, "the program needs %" PRIu64 " bytes of memory; the limit is %" PRIu64,
             needed, process->options.memory_size);
  return diag_hint(diags, "--mem-size sets the limit");
}

static bool overlaps(const Segment *segment, uint64_t start, uint64_t end) {
  return segment->address < end && segment->address + segment->size > start;
}

// What the image asks of the address space.
typedef struct {
  uint64_t bytes;
  uint64_t low_end, end;  // Of the segments beneath the stack, and of all of them.
  bool covers_builtins;
} Footprint;

static bool measure_image(const Process *process, Footprint *footprint) {
  const Image *image = process->image;
  const Space *space = &process->runtime->space;
  uint64_t most = process->runtime->word_bytes < 8 ? (uint64_t)1 << 32 : MAX_MEMORY_SIZE;
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    if (segment->size == 0)
      continue;
    if (segment->size > process->options.memory_size)
      return fail_to_fit(process, segment->size);
    if (segment->address < LOWEST_ADDRESS || segment->address > most ||
        segment->size > most - segment->address ||
        overlaps(segment, space->stack.address - STACK_GAP_BYTES, LOW_SPACE_END))
      return diag_error(process->options.diags, NO_SPAN,
                        "the program can't be loaded at 0x%" PRIx64 "..0x%" PRIx64,
                        segment->address, segment->address + segment->size);
    uint64_t end = align_up(segment->address + segment->size, PAGE_BYTES);
    footprint->bytes += end - align_down(segment->address, PAGE_BYTES);
    footprint->end = max_u64(footprint->end, end);
    if (end < LOW_SPACE_END)
      footprint->low_end = max_u64(footprint->low_end, end);
    footprint->covers_builtins |= overlaps(segment, BUILTIN_DATA_START, BUILTIN_FUNCTIONS_END);
  }
  return true;
}

static uint64_t window_size(const Process *process, const Footprint *footprint) {
  uint64_t size = process->options.memory_size;
  uint64_t limit = max_u64(LOW_SPACE_END, footprint->end);
  if (size > DEFAULT_MEMORY_SIZE)
    limit += align_up(size, PAGE_BYTES);
  return process->runtime->word_bytes < 8 ? min_u64(limit, (uint64_t)1 << 32) : limit;
}

static bool map_program(Process *process) {
  Machine *machine = process->machine;
  Space *space = &process->runtime->space;
  uint64_t size = process->options.memory_size;
  if (size > MAX_MEMORY_SIZE)
    return diag_error(process->options.diags, NO_SPAN, "the memory limit can be at most 64G");
  uint64_t stack_bytes =
      max_u64(MIN_STACK_BYTES, min_u64(MAX_STACK_BYTES, align_down(size / 4, PAGE_BYTES)));
  space->stack = (AddressRange){LOW_SPACE_END - stack_bytes, stack_bytes};
  Footprint footprint = {.low_end = BUILTIN_FUNCTIONS_END};
  if (!measure_image(process, &footprint))
    return false;
  if (footprint.bytes + stack_bytes > size)
    return fail_to_fit(process, footprint.bytes + stack_bytes);
  if (footprint.covers_builtins && !process->options.is_executable)
    return diag_error(process->options.diags, NO_SPAN,
                      "the program overlaps the built-in library, at 0x%x..0x%x",
                      BUILTIN_DATA_START, BUILTIN_FUNCTIONS_END);
  if (!footprint.covers_builtins)
    machine->host_functions =
        (AddressRange){BUILTIN_FUNCTIONS_START, BUILTIN_FUNCTIONS_END - BUILTIN_FUNCTIONS_START};
  space->memory = &machine->memory;
  space->room = size - footprint.bytes;
  space->program_break.address = footprint.low_end;
  return (memory_init(space->memory, LOWEST_ADDRESS, window_size(process, &footprint),
                      process->options.window) &&
          memory_load(space->memory, process->image) &&
          space_map(space, space->stack.address, stack_bytes, ACCESS_DATA)) ||
         fail_to_reserve(process);
}

static uint64_t push_word(Call *call, uint64_t at, uint64_t value) {
  guest_store(call, at, word_bytes(call), value);
  return at + word_bytes(call);
}

// Lays out the arguments, an empty environment and the auxiliary vector, as Linux does.
static bool build_stack(Call *call) {
  const ProcessOptions *options = &call->process->options;
  const Image *image = call->process->image;
  Runtime *runtime = call->runtime;
  uint64_t text_bytes = 0;
  for (size_t i = 0; i < options->argument_count; i++)
    text_bytes += strlen(options->arguments[i]) + 1;
  uint64_t random = LOW_SPACE_END - RANDOM_BYTES;
  uint64_t text = random - text_bytes;
  uint64_t header_bytes = word_bytes(call) == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  const uint64_t auxiliary[][2] = {
      {AT_PHDR, image->program_headers.address},
      {AT_PHENT, header_bytes},
      {AT_PHNUM, image->program_headers.size / header_bytes},
      {AT_PAGESZ, PAGE_BYTES},
      {AT_ENTRY, image->entry},
      {AT_UID, GUEST_USER},
      {AT_EUID, GUEST_USER},
      {AT_GID, GUEST_USER},
      {AT_EGID, GUEST_USER},
      {AT_SECURE, 0},
      {AT_CLKTCK, CLOCK_TICKS_PER_SECOND},
      {AT_RANDOM, random},
      {AT_NULL, 0},
  };
  uint64_t words = options->argument_count + 3 + 2 * COUNT_OF(auxiliary);
  if (text_bytes + words * word_bytes(call) > runtime->space.stack.size / 2)
    return diag_error(options->diags, NO_SPAN, "the arguments don't fit on the program's stack");
  // Hand-written programs often use a little of what lies above the first stack pointer.
  uint64_t stack = align_down(min_u64(text - words * word_bytes(call), LOW_SPACE_END - 512), 16);
  *general_register(call, runtime->convention.stack) = stack;
  uint64_t at = push_word(call, stack, options->argument_count);
  runtime->argument_count = options->argument_count;
  runtime->arguments = at;
  for (size_t i = 0; i < options->argument_count; i++) {
    Str word = str_from(options->arguments[i]);
    guest_write_string(call, text, word);
    at = push_word(call, at, text);
    text += word.size + 1;
  }
  runtime->environment = push_word(call, at, 0);
  at = push_word(call, runtime->environment, 0);
  for (size_t i = 0; i < COUNT_OF(auxiliary); i++)
    at = push_word(call, push_word(call, at, auxiliary[i][0]), auxiliary[i][1]);
  for (unsigned offset = 0; offset < RANDOM_BYTES; offset += 8)
    guest_store(call, random + offset, 8, random_next(&call->process->files.random_state));
  return true;
}

static bool build_thread_data(Call *call) {
  const Image *image = call->process->image;
  const Segment *pattern = &image->thread_data;
  if (pattern->size == 0)
    return true;
  uint64_t alignment = max_u64(image->thread_data_alignment, 1);
  uint64_t offset = align_up(call->machine->isa->object->thread_control_bytes, alignment);
  uint64_t size = align_up(offset + pattern->size, PAGE_BYTES);
  uint64_t pointer =
      space_allocate(&call->runtime->space, size, max_u64(alignment, PAGE_BYTES), ACCESS_DATA);
  if (!pointer)
    return fail_to_fit(call->process, call->process->options.memory_size + size);
  *general_register(call, call->runtime->convention.thread) = pointer;
  call->runtime->libc.thread_data = pointer + offset;
  return pattern->byte_count == 0 ||
         guest_write(call, pointer + offset, pattern->bytes, pattern->byte_count);
}

bool runtime_load(Process *process) {
  Runtime *runtime = process->runtime = calloc(1, sizeof *runtime);
  if (!runtime || !VEC_RESERVE(&runtime->waiting, 1))
    return diag_out_of_memory(process->options.diags);
  runtime->convention = process->machine->isa->convention;
  runtime->word_bytes = process->machine->isa->word_bytes;
  runtime->heap.space = &runtime->space;
  runtime->start_time = clock_nanoseconds(CLOCK_MONOTONIC);
  Call call = call_new(process, HOST_DONE);
  if (!map_program(process) || !build_stack(&call))
    return false;
  if (process->options.is_executable)
    return true;
  process->machine->lift_host_function = builtin_lift;
  if (runtime->convention.global != NO_VAR)
    *general_register(&call, runtime->convention.global) = process->image->global_pointer;
  return build_thread_data(&call) && (libc_init(&call) || fail_to_reserve(process));
}

void runtime_free(Runtime *runtime) {
  if (!runtime)
    return;
  for (size_t i = 0; i < runtime->waiting.count; i++)
    free(runtime->waiting.items[i].owned);
  VEC_FREE(&runtime->waiting);
  libc_free(&runtime->libc);
  heap_free(&runtime->heap);
  free(runtime);
}
