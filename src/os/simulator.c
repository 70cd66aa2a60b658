// The services that RARS and Venus have in common.

#include "os/simulator.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"

enum { HEAP_FLOOR_BYTES = 4 << 20 };

bool simulator_load(Process *process, uint64_t data_start, uint64_t heap_start) {
  if (!runtime_load(process))
    return false;
  Space *space = &process->runtime->space;
  space->program_break.address = max_u64(space->program_break.address, heap_start);
  // Programs use the bytes around their data, and the start of the heap, without asking. Under a
  // small limit on memory they get less.
  uint64_t end = data_start + min_u64(HEAP_FLOOR_BYTES, align_down(space->room / 2, PAGE_BYTES));
  for (uint64_t start = data_start, stop; start < end; start = stop + PAGE_BYTES) {
    for (stop = start; stop < end && !memory_page(space->memory, stop);)
      stop += PAGE_BYTES;
    if (stop > start && !space_map(space, start, stop - start, ACCESS_DATA))
      return diag_out_of_memory(process->options.diags);
  }
  space->break_floor = end;
  return true;
}

void simulator_print(Call *call, Str text) {
  if (!call_stopped(call) && !files_print(&call->process->files, text))
    call->result = HOST_STOPPED;
}

void simulator_print_integer(Call *call, uint64_t word) {
  DigitBuffer digits;
  simulator_print(call, decimal_signed(&digits, sign_extend(word, 8 * word_bytes(call))));
}

void simulator_print_string(Call *call, uint64_t address) {
  simulator_print(call, guest_string(call, address));
}

void simulator_print_hex(Call *call, uint64_t word, bool is_upper_case) {
  char text[24];
  int size = snprintf(text, sizeof text, is_upper_case ? "0x%0*" PRIX64 : "0x%0*" PRIx64,
                      2 * (int)word_bytes(call), word);
  simulator_print(call, (Str){text, (size_t)size});
}

uint64_t simulator_sbrk(Call *call, int64_t size) {
  Space *space = &call->runtime->space;
  uint64_t start = range_end(space->program_break);
  if (size < 0)
    return call_fault(call, FAULT_HOST_CALL, 0, "sbrk was asked for %" PRId64 " bytes", size);
  if (!space_set_break(space, align_up(start + (uint64_t)size, 4)))
    return call_fault(call, FAULT_HOST_CALL, 0,
                      "sbrk has no room for %" PRId64 " bytes; --mem-size sets the limit", size);
  return start;
}

static int64_t result_of(Call *call, int64_t result) {
  return call_files_result(call, result) < 0 ? -1 : result;
}

int64_t simulator_open(Call *call, uint64_t path, int flags) {
  Str name = guest_text(call, path, PATH_MAX);
  return result_of(call, files_open(&call->process->files, AT_FDCWD, name, flags, 0666));
}

int64_t simulator_transfer(Call *call, int descriptor, uint64_t address, int64_t size,
                           Access access) {
  Files *files = &call->process->files;
  void *bytes = size < 0 ? NULL : guest_span(call, address, (uint64_t)size, access);
  if (!bytes)
    return -1;
  return result_of(call, access == ACCESS_WRITE
                             ? files_read(files, descriptor, bytes, (size_t)size)
                             : files_write(files, descriptor, bytes, (size_t)size));
}

int64_t simulator_close(Call *call, int descriptor) {
  bool is_standard = descriptor >= 0 && descriptor <= GUEST_STDERR;
  return is_standard ? 0 : result_of(call, files_close(&call->process->files, descriptor));
}

bool simulator_parse_integer(const Call *call, Str text, int64_t *value) {
  text = str_trim(text);
  bool is_negative = str_starts_with(text, STR("-"));
  size_t first = is_negative || str_starts_with(text, STR("+"));
  uint64_t most = (word_mask(call) >> 1) + is_negative;
  uint64_t magnitude = 0;
  for (size_t i = first; i < text.size; i++) {
    unsigned digit = (unsigned)(text.data[i] - '0');
    if (digit > 9 || magnitude > (most - digit) / 10)
      return false;
    magnitude = magnitude * 10 + digit;
  }
  *value = (int64_t)(is_negative ? -magnitude : magnitude);
  return text.size > first;
}
