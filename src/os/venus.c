// The Venus personality. The service's number is in a0, and its arguments start at a1.

#include <inttypes.h>

#include "os/simulator.h"

typedef enum {
  PRINT_INT = 1,
  PRINT_STRING = 4,
  PARSE_INT = 5,
  SBRK = 9,
  EXIT = 10,
  PRINT_CHAR = 11,
  OPEN = 13,
  READ,
  WRITE,
  CLOSE,
  EXIT_WITH_STATUS,
  FLUSH,
  IS_AT_END,
  HAS_FAILED,
  PRINT_HEX = 34,
  USE_HEAP = 0x3cc,  // With the operation in a6.
} Service;

enum { DATA_START = 0x10000000, HEAP_START = 0x10008000 };

static bool load(Process *process) {
  if (!simulator_load(process, DATA_START, HEAP_START))
    return false;
  Call call = call_new(process, HOST_DONE);
  const Runtime *runtime = process->runtime;
  if (runtime->convention.global != NO_VAR)
    *general_register(&call, runtime->convention.global) = DATA_START;
  set_argument(&call, 0, runtime->argument_count);
  set_argument(&call, 1, runtime->arguments);
  return true;
}

static int64_t open_file(Call *call) {
  // As fopen's r, w, a, r+, w+ and a+.
  static const int modes[] = {O_RDONLY, O_WRONLY | O_CREAT | O_TRUNC, O_WRONLY | O_CREAT | O_APPEND,
                              O_RDWR,   O_RDWR | O_CREAT | O_TRUNC,   O_RDWR | O_CREAT | O_APPEND};
  uint64_t mode = argument(call, 2);
  return mode < COUNT_OF(modes) ? simulator_open(call, argument(call, 1), modes[mode]) : -1;
}

// Counts items, whose size is the last argument.
static int64_t write_items(Call *call) {
  int64_t count = int_argument(call, 3);
  int64_t size = int_argument(call, 4);
  int64_t written = count < 0 || size <= 0
                        ? -1
                        : simulator_transfer(call, int_argument(call, 1), argument(call, 2),
                                             count * size, ACCESS_READ);
  return written < 0 ? -1 : written / size;
}

static int64_t is_at_end(Files *files, int descriptor) {
  struct stat status;
  int64_t position = files_seek(files, descriptor, 0, SEEK_CUR);
  return position < 0 || files_status(files, descriptor, &status) < 0 ? -1
                                                                      : position >= status.st_size;
}

static uint64_t use_heap(Call *call) {
  enum { MALLOC = 1, CALLOC, REALLOC, FREE };
  uint64_t first = argument(call, 1);
  switch (argument(call, 6)) {
    case MALLOC:
      return libc_allocate(call, first);
    case CALLOC:
      return libc_allocate_zeroed(call, first, argument(call, 2));
    case REALLOC:
      return libc_reallocate(call, first, argument(call, 2));
    case FREE:
      libc_release(call, first);
      return USE_HEAP;
    default:
      return call_fault(call, FAULT_HOST_CALL, 0,
                        "a6 holds %" PRId64 ", which isn't a heap operation",
                        long_argument(call, 6));
  }
}

// Gives the new a0.
static int64_t carry_out(Call *call, int64_t number) {
  Files *files = &call->process->files;
  int64_t value;
  switch (number) {
    case PRINT_INT:
      simulator_print_integer(call, argument(call, 1));
      return number;
    case PRINT_STRING:
      simulator_print_string(call, argument(call, 1));
      return number;
    case PRINT_CHAR:
      simulator_print(call, (Str){&(char){(char)int_argument(call, 1)}, 1});
      return number;
    case PRINT_HEX:
      simulator_print_hex(call, argument(call, 1), true);
      return number;
    case PARSE_INT:
      return simulator_parse_integer(call, guest_string(call, argument(call, 1)), &value) ? value
                                                                                          : 0;
    case SBRK:
      return (int64_t)simulator_sbrk(call, long_argument(call, 1));
    case EXIT:
    case EXIT_WITH_STATUS:
      call_exit_raw(call, number == EXIT ? 0 : int_argument(call, 1));
      return number;
    case OPEN:
      return open_file(call);
    case READ:
      return simulator_transfer(call, int_argument(call, 1), argument(call, 2),
                                int_argument(call, 3), ACCESS_WRITE);
    case WRITE:
      return write_items(call);
    case CLOSE:
      return simulator_close(call, int_argument(call, 1));
    case FLUSH:  // Nothing is held back, and a failure leaves no mark.
    case HAS_FAILED:
      return files_flags(files, int_argument(call, 1)) < 0 ? -1 : 0;
    case IS_AT_END:
      return is_at_end(files, int_argument(call, 1));
    case USE_HEAP:
      return (int64_t)use_heap(call);
    default:
      return (int64_t)call_fault(call, FAULT_HOST_CALL, 0,
                                 "a0 holds %" PRId64 ", which isn't a Venus service", number);
  }
}

static HostResult serve(Process *process, HostRequest request, uint64_t immediate) {
  (void)request;
  (void)immediate;
  Call call = call_new(process, HOST_DONE);
  simulator_give(&call, (uint64_t)carry_out(&call, long_argument(&call, 0)));
  return call.result;
}

const Personality personality_venus = {
    .name = "venus", .load = load, .serve = serve, .is_simulator = true};
