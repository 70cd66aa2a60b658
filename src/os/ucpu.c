// UCPU's surroundings: its memory, console, heap and clock, and the way to every host call.
#include "os/ucpu.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "os/clock.h"

enum { BLOCK_ALIGNMENT = 16, BUFFER_COUNT = 8, BUFFER_BYTES = 64 };

static uint64_t data_end(const Image *image) {
  uint64_t end = 0;
  for (size_t i = 0; i < image->segments.count; i++)
    end = max_u64(end, image->segments.items[i].address + image->segments.items[i].size);
  return end;
}

static bool load_memory(Process *process, const UcpuProgram *program) {
  Memory *memory = &process->machine->memory;
  if (!memory_init(memory, 0, program->memory_size, process->options.window) ||
      !memory_map(memory, 0, program->memory_size, ACCESS_READ | ACCESS_WRITE))
    return false;
  for (size_t i = 0; i < process->image->segments.count; i++) {
    const Segment *segment = &process->image->segments.items[i];
    if (!memory_poke(memory, segment->address, segment->bytes, segment->byte_count))
      return false;
  }
  return true;
}

static bool load(Process *process) {
  const UcpuProgram *program = process->image->program;
  Diags *diags = process->options.diags;
  UcpuHost *host = process->state = calloc(1, sizeof *host);
  if (!host)
    return diag_out_of_memory(diags);
  if (!load_memory(process, program))
    return diag_error(diags, NO_SPAN, "can't reserve %" PRIu64 " bytes for the program's memory",
                      program->memory_size) ||
           diag_hint(diags, "lower --mem-size, or raise ulimit -v");
  host->random = process_seed(process);
  // They lie just below the heap. If the data leaves no room there, the heap supplies them later.
  host->has_buffers = data_end(process->image) + BUFFER_COUNT * BUFFER_BYTES <= program->heap_base;
  host->buffers = program->heap_base - BUFFER_COUNT * BUFFER_BYTES;
  process->machine->program = program;
  process->machine->cpu.general[UCPU_SP] = program->stack_start;
  process->machine->cpu.general[UCPU_VAR_STACK_LIMIT] = program->heap_base + UCPU_STACK_MARGIN;
  diag_log(diags, DIAG_DEBUG, "loaded: memory size %" PRIu64 ", heap 0x%" PRIx64 ", sp 0x%" PRIx64,
           program->memory_size, program->heap_base, program->stack_start);
  return true;
}

static void free_host(Process *process) {
  UcpuHost *host = process->state;
  if (host)
    text_free(&host->text);
  free(host);
}

static bool save_host(const Process *process, Bytes *out) {
  return bytes_append(out, process->state, offsetof(UcpuHost, text));
}

static bool restore_host(Process *process, const uint8_t *saved) {
  memcpy(process->state, saved, offsetof(UcpuHost, text));
  return true;
}

static bool read_string(Process *process, uint64_t address, Str *text) {
  if (memory_string(&process->machine->memory, address, UINT64_MAX, text))
    return true;
  machine_fault(process->machine, FAULT_READ, address + text->size, "a string runs out of memory");
  return false;
}

bool ucpu_string_argument(Process *process, unsigned number, Str *text) {
  return read_string(process, ucpu_argument(process, number), text);
}

bool ucpu_allocate(Process *process, uint64_t size, uint64_t *address) {
  uint64_t *general = process->machine->cpu.general;
  uint64_t top = general[UCPU_VAR_STACK_LIMIT] - UCPU_STACK_MARGIN;
  uint64_t end = min_u64(general[UCPU_SP], process->machine->memory.limit);
  uint64_t room = end > top ? end - top : 0;
  if (size > room || align_up(size, BLOCK_ALIGNMENT) > room) {
    machine_fault(process->machine, FAULT_HOST_CALL, size,
                  "Heap exhausted: %" PRIu64 " bytes wanted, %" PRIu64 " left", size, room);
    return false;
  }
  general[UCPU_VAR_STACK_LIMIT] += align_up(size, BLOCK_ALIGNMENT);
  *address = top;
  return true;
}

HostResult ucpu_write_string(Process *process, uint64_t address, Str first, Str second) {
  const Memory *memory = &process->machine->memory;
  char *to = memory_span(memory, address, first.size + second.size + 1, ACCESS_WRITE);
  if (!to)
    return machine_fault(process->machine, FAULT_WRITE, max_u64(address, memory->limit),
                         "a string runs out of memory");
  OBSERVE(process->observer, access, ACCESS_WRITE, address, first.size + second.size + 1);
  if (first.size > 0 && first.data != to)
    memmove(to, first.data, first.size);
  if (second.size > 0)
    memmove(to + first.size, second.data, second.size);
  to[first.size + second.size] = '\0';
  return ucpu_give(process, address);
}

HostResult ucpu_give_joined(Process *process, Str first, Str second) {
  uint64_t address;
  if (!ucpu_allocate(process, first.size + second.size + 1, &address))
    return HOST_STOPPED;
  return ucpu_write_string(process, address, first, second);
}

static HostResult give_in_buffer(Process *process, Str text) {
  UcpuHost *host = process->state;
  if (!host->has_buffers && !ucpu_allocate(process, BUFFER_COUNT * BUFFER_BYTES, &host->buffers))
    return HOST_STOPPED;
  host->has_buffers = true;
  uint64_t address = host->buffers + host->next_buffer++ % BUFFER_COUNT * BUFFER_BYTES;
  return ucpu_write_string(process, address, text, STR(""));
}

static HostResult print(Process *process, Str text) {
  return files_print(&process->files, text) ? HOST_DONE : HOST_STOPPED;
}

static HostResult print_string(Process *process, uint64_t address) {
  Str text;
  return read_string(process, address, &text) ? print(process, text) : HOST_STOPPED;
}

static HostResult input(Process *process, uint64_t number) {
  Str line;
  if (!files_read_line(&process->files, &line))
    return HOST_STOPPED;
  if (number != UCPU_ZERO)
    process->machine->cpu.general[number] = (uint64_t)ucpu_read_integer(line);
  return HOST_DONE;
}

static HostResult serve_instruction(Process *process, uint64_t service) {
  uint64_t value = process->machine->cpu.general[UCPU_VAR_OUTPUT];
  DigitBuffer digits;
  UcpuFloatBuffer float_digits;
  switch (service) {
    case UCPU_SERVICE_HALT:
      return machine_exit(process->machine, 0);
    case UCPU_SERVICE_NEWLINE:
      return print(process, STR("\n"));
    case UCPU_SERVICE_INTEGER:
      return print(process, decimal_signed(&digits, (int64_t)value));
    case UCPU_SERVICE_FLOAT:
      return print(process, ucpu_float_text(&float_digits, value));
    case UCPU_SERVICE_STRING:
      return print_string(process, value);
    default:
      return input(process, service - UCPU_SERVICE_INPUT);
  }
}

static HostResult read_line(Process *process) {
  Str line;
  if (!files_read_line(&process->files, &line))
    return HOST_STOPPED;
  line.size -= str_ends_with(line, STR("\n"));
  line.size -= str_ends_with(line, STR("\r"));
  return ucpu_give_string(process, line);
}

static HostResult sleep_milliseconds(Process *process, int64_t count) {
  const uint64_t scale = NANOSECONDS_PER_SECOND / 1000;
  uint64_t nanoseconds = count > 0 ? min_u64((uint64_t)count, INT64_MAX / 2 / scale) * scale : 0;
  return files_sleep(&process->files, nanoseconds) ? HOST_DONE : HOST_STOPPED;
}

static HostResult give_time(Process *process, clockid_t clock, uint64_t units_a_second) {
  return ucpu_give(process,
                   files_clock(&process->files, clock) / (NANOSECONDS_PER_SECOND / units_a_second));
}

static uint64_t count_arguments(const Process *process) {
  return max_u64(process->options.argument_count, 1) - 1;
}

static HostResult abort_program(Process *process) {
  Str message;
  if (!ucpu_string_argument(process, 0, &message))
    return HOST_STOPPED;
  message.size = min_u64(message.size, DIAG_TEXT_SIZE);
  return machine_fault(process->machine, FAULT_ABORT, 0, "Runtime abort: %.*s", STR_ARGS(message));
}

static HostResult serve_other_call(Process *process, uint64_t id) {
  if (ucpu_call_name(id))
    return id >= UCPU_SYS_FILE_READ ? ucpu_file_call(process, (UcpuCall)id)
                                    : ucpu_string_call(process, (UcpuCall)id);
  return machine_fault(
      process->machine, FAULT_HOST_CALL, id, "Unknown SYS call id: %" PRId64 "%s", (int64_t)id,
      id > UCPU_LAST_RESERVED_CALL
          ? ""
          : " (it belongs to Code CIN's high-level language, and is not supported)");
}

// The calls that need no host are lifted to IR, and never come here.
static HostResult serve_call(Process *process, uint64_t id) {
  UcpuHost *host = process->state;
  uint64_t x0 = ucpu_argument(process, 0);
  DigitBuffer digits;
  UcpuFloatBuffer float_digits;
  host->text.count = 0;
  host->text.failed = false;
  switch (id) {
    case UCPU_SYS_RAND:
      return ucpu_give(process, random_next(&host->random) >> 33);
    case UCPU_SYS_SRAND:
      host->random = x0;
      return HOST_DONE;
    case UCPU_SYS_TIME:
      return give_time(process, CLOCK_REALTIME, 1);
    case UCPU_SYS_TIME_MS:
      return give_time(process, CLOCK_REALTIME, 1000);
    case UCPU_SYS_TIME_US:
      return give_time(process, CLOCK_MONOTONIC, 1000000);
    case UCPU_SYS_TIME_NS:
      return give_time(process, CLOCK_MONOTONIC, NANOSECONDS_PER_SECOND);
    case UCPU_SYS_SLEEP_MS:
      return sleep_milliseconds(process, (int64_t)x0);
    case UCPU_SYS_MALLOC:
      return ucpu_allocate(process, x0, &x0) ? ucpu_give(process, x0) : HOST_STOPPED;
    case UCPU_SYS_PRINT_FLOAT:
      return print(process, ucpu_float_text(&float_digits, x0));
    case UCPU_SYS_PRINT_STR:
      return print_string(process, x0);
    case UCPU_SYS_ITOA:
      return give_in_buffer(process, decimal_signed(&digits, (int64_t)x0));
    case UCPU_SYS_FTOA:
      return give_in_buffer(process, ucpu_float_text(&float_digits, x0));
    case UCPU_SYS_BOOL_STR:
      return give_in_buffer(process, x0 ? STR("true") : STR("false"));
    case UCPU_SYS_ABORT:
      return abort_program(process);
    case UCPU_SYS_ARGC:
      return ucpu_give(process, count_arguments(process));
    case UCPU_SYS_ARGV:
      return ucpu_give_string(
          process,
          str_from(x0 < count_arguments(process) ? process->options.arguments[x0 + 1] : ""));
    case UCPU_SYS_READLINE:
      return read_line(process);
    default:
      return serve_other_call(process, id);
  }
}

static HostResult serve(Process *process, HostRequest request, uint64_t number) {
  return request == HOST_SERVICE ? serve_instruction(process, number) : serve_call(process, number);
}

const Personality personality_ucpu = {.name = "ucpu",
                                      .load = load,
                                      .serve = serve,
                                      .free = free_host,
                                      .save = save_host,
                                      .restore = restore_host,
                                      .call = ucpu_call_function,
                                      .settle = ucpu_settle};
