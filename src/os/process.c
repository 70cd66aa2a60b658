// A process from start to finish, whatever its personality.

#include <unistd.h>

#include "os/call.h"
#include "os/clock.h"
#include "os/libc/stream.h"

static HostResult serve(void *user, Machine *machine, HostRequest request, uint64_t number) {
  (void)machine;
  Process *process = user;
  if (LIKELY(request == HOST_FUNCTION))
    return builtin_run(process, number);
  return process->options.personality->serve(process, request, number);
}

uint64_t process_seed(const Process *process) {
  if (process->options.has_seed)
    return process->options.seed;
  return hash_mix(clock_nanoseconds(CLOCK_REALTIME));
}

Process *process_new(Machine *machine, const Image *image, const ProcessOptions *options) {
  Process *process = calloc(1, sizeof *process);
  if (!process) {
    diag_out_of_memory(options->diags);
    return NULL;
  }
  process->machine = machine;
  process->image = image;
  process->options = *options;
  // A personality whose code isn't in memory has a default of its own.
  if (!options->memory_size && machine->isa->code_in_memory)
    process->options.memory_size = DEFAULT_MEMORY_SIZE;
  process->files =
      (Files){.machine = machine,
              .policy = options->policy,
              .diags = options->diags,
              .streams = options->streams,
              .output_left = options->has_max_output ? options->max_output : UINT64_MAX,
              .random_state = process_seed(process)};
  machine->program = image->program;
  machine->host = serve;
  machine->host_user = process;
  if ((files_init(&process->files) || diag_out_of_memory(options->diags)) &&
      options->personality->load(process))
    return process;
  process_free(process);
  return NULL;
}

void process_free(Process *process) {
  if (!process)
    return;
  if (process->options.personality->free)
    process->options.personality->free(process);
  runtime_free(process->runtime);
  files_free(&process->files);
  free(process);
}

static bool starts_at_main(const Process *process) {
  if (!process->runtime || process->options.is_executable)
    return false;
  // macOS calls any entry point as `main`.
  if (process->options.personality->is_apple)
    return true;
  const ImageSymbol *symbol = image_find_symbol(process->image, STR("main"));
  const ImageSymbol *start = image_find_symbol(process->image, STR("_start"));
  return symbol && symbol->address == process->image->entry &&
         !(start && start->address == symbol->address);
}

void process_start(Process *process) {
  process->machine->cpu.pc = process->image->entry;
  if (starts_at_main(process))
    runtime_start_main(process, process->image->entry);
}

static bool has_run_off_the_end(const Process *process) {
  const Machine *machine = process->machine;
  FaultKind fault = machine->stop.fault;
  if (machine->stop.reason != STOP_FAULT ||
      (fault != FAULT_FETCH && fault != FAULT_ILLEGAL_INSTRUCTION))
    return false;
  uint64_t end = 0;
  for (size_t i = 0; i < process->image->segments.count; i++) {
    const Segment *segment = &process->image->segments.items[i];
    if (segment->access & ACCESS_EXECUTE)
      end = max_u64(end, segment->address + segment->size);
  }
  return end != 0 && machine->cpu.pc == end;
}

bool process_finish(Process *process) {
  Machine *machine = process->machine;
  const Personality *personality = process->options.personality;
  if (personality->settle)
    personality->settle(process);
  if (personality->is_simulator && has_run_off_the_end(process))
    machine_exit(machine, 0);
  Stop stop = machine->stop;
  Call call = call_new(process, HOST_DONE);
  bool is_written = !process->runtime || streams_flush(&call);
  is_written &= files_flush(&process->files);
  if (is_written || (stop.reason != STOP_EXIT && stop.reason != STOP_PAUSE))
    machine->stop = stop;
  return is_written;
}

void process_offer(Process *process, OfferedHandler *handler, void *user) {
  if (process->runtime) {
    process->runtime->offered = handler;
    process->runtime->offered_user = user;
  }
}

void process_observe(Process *process, const ProcessObserver *observer) {
  process->observer = observer;
  if (process->runtime)
    process->runtime->space.observer = observer;
}

static bool is_in_image(const Image *image, uint64_t address) {
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    if (segment->size > 0 && address >= align_down(segment->address, PAGE_BYTES) &&
        address < align_up(segment->address + segment->size, PAGE_BYTES))
      return true;
  }
  return false;
}

Region process_region_at(const Process *process, uint64_t address) {
  bool is_mapped = memory_page(&process->machine->memory, address) & PAGE_MAPPED;
  const Runtime *runtime = process->runtime;
  if (!runtime)
    return (Region){is_mapped ? REGION_IMAGE : REGION_NONE, {0, 0}};
  const Space *space = &runtime->space;
  AddressRange data = {BUILTIN_DATA_START, BUILTIN_FUNCTIONS_START - BUILTIN_DATA_START};
  if (range_holds(space->stack, address))
    return (Region){REGION_STACK, space->stack};
  if (!is_mapped && range_holds(process->machine->host_functions, address))
    return (Region){REGION_BUILTIN_FUNCTION, process->machine->host_functions};
  if (!is_mapped && space->stack.address - address <= STACK_GAP_BYTES)
    return (Region){REGION_BELOW_STACK, space->stack};
  if (!is_mapped)
    return (Region){REGION_NONE, {0, 0}};
  if (is_in_image(process->image, address))
    return (Region){REGION_IMAGE, {0, 0}};
  if (range_holds(data, address) && !process->options.is_executable)
    return (Region){REGION_BUILTIN_DATA, data};
  if (address >= space->program_break.address &&
      address < align_up(range_end(space->program_break), PAGE_BYTES))
    return (Region){REGION_BREAK, space->program_break};
  Region region = heap_region_at(&runtime->heap, address);
  return region.kind != REGION_NONE ? region : (Region){REGION_MAPPING, {0, 0}};
}
