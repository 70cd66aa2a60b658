// The Linux personality, and the system calls for time, signals and the process itself.

#include "os/linux.h"

#include <inttypes.h>
#include <stdio.h>

#include "os/clock.h"

int linux_bad_address(Call *call, uint64_t address, Access access) {
  diag_warning(call->process->options.diags, call_source(call),
               "this call fails with EFAULT: it was given the address 0x%" PRIx64
               ", which can't be %s",
               address, access == ACCESS_WRITE ? "written" : "read");
  return -EFAULT;
}

int linux_copy_in(Call *call, uint64_t address, void *bytes, size_t size) {
  const void *span = memory_span(&call->machine->memory, address, size, ACCESS_READ);
  if (!span)
    return linux_bad_address(call, address, ACCESS_READ);
  observe_access(call, ACCESS_READ, address, size);
  memcpy(bytes, span, size);
  return 0;
}

int linux_copy_out(Call *call, uint64_t address, const void *bytes, size_t size) {
  void *span = memory_span(&call->machine->memory, address, size, ACCESS_WRITE);
  if (!span)
    return linux_bad_address(call, address, ACCESS_WRITE);
  observe_access(call, ACCESS_WRITE, address, size);
  memcpy(span, bytes, size);
  return 0;
}

int linux_path(Call *call, uint64_t address, Str *path) {
  if (!memory_string(&call->machine->memory, address, PATH_MAX, path))
    return linux_bad_address(call, address + path->size, ACCESS_READ);
  observe_access(call, ACCESS_READ, address, path->size);
  return 0;
}

int64_t linux_unknown_call(Call *call, uint64_t number) {
  if (call->runtime->last_unknown_call != number + 1)
    diag_warning(call->process->options.diags, call_source(call),
                 "system call %" PRId64 " is unknown or unsupported, and fails with ENOSYS",
                 (int64_t)number);
  call->runtime->last_unknown_call = number + 1;
  return -ENOSYS;
}

static int64_t refuse(Call *call, const char *what) {
  diag_warning(call->process->options.diags, call_source(call), "a program here can't %s", what);
  return -EPERM;
}

// Time. Both fields of a timespec or timeval take 64 bits, at either width.

enum { GUEST_REALTIME, GUEST_PROCESS_CLOCK = 2, GUEST_THREAD_CLOCK, GUEST_REALTIME_COARSE = 5 };

static uint64_t read_clock(const Call *call, uint64_t clock) {
  if (clock == GUEST_PROCESS_CLOCK || clock == GUEST_THREAD_CLOCK)
    return process_time_used(call->process);
  bool is_real = clock == GUEST_REALTIME || clock == GUEST_REALTIME_COARSE;
  return files_clock(&call->process->files, is_real ? CLOCK_REALTIME : CLOCK_MONOTONIC);
}

static int put_time(Call *call, uint64_t address, uint64_t nanoseconds, unsigned unit) {
  const uint64_t time[] = {nanoseconds / NANOSECONDS_PER_SECOND,
                           nanoseconds % NANOSECONDS_PER_SECOND / unit};
  return address ? linux_copy_out(call, address, time, sizeof time) : 0;
}

int64_t linux_sleep(Call *call, uint64_t nanoseconds) {
  if (!files_sleep(&call->process->files, nanoseconds))
    return call_files_result(call, FILES_STOPPED);
  call->runtime->time_slept += nanoseconds;
  return 0;
}

// `since` is the time that the request counts from.
static int64_t sleep_for(Call *call, uint64_t request, uint64_t since) {
  uint64_t time[2];
  if (linux_copy_in(call, request, time, sizeof time))
    return -EFAULT;
  if ((int64_t)time[0] < 0 || (time[1] &= word_mask(call)) >= NANOSECONDS_PER_SECOND)
    return -EINVAL;
  uint64_t until = min_u64(time[0], UINT32_MAX) * NANOSECONDS_PER_SECOND + time[1];
  return linux_sleep(call, until > since ? until - since : 0);
}

// Writes a structure of words that are 0, but for the first few.
static int put_words(Call *call, uint64_t address, size_t count, const uint64_t first[2]) {
  uint8_t bytes[32 * 8] = {0};
  store_le(bytes, word_bytes(call), first[0]);
  store_le(bytes + word_bytes(call), word_bytes(call), first[1]);
  return address ? linux_copy_out(call, address, bytes, count * word_bytes(call)) : 0;
}

static int64_t time_call(Call *call, LinuxCall number, const uint64_t *a) {
  enum { LAST_CLOCK = 11, IS_ABSOLUTE = 1, TMS_WORDS = 4, RUSAGE_WORDS = 18 };
  switch (number) {
    case LINUX_CLOCK_GETTIME:
    case LINUX_CLOCK_GETTIME64:
      return (uint32_t)a[0] > LAST_CLOCK
                 ? -EINVAL
                 : put_time(call, a[1], read_clock(call, (uint32_t)a[0]), 1);
    case LINUX_CLOCK_GETRES:
    case LINUX_CLOCK_GETRES64:
      return (uint32_t)a[0] > LAST_CLOCK ? -EINVAL : put_time(call, a[1], 1, 1);
    case LINUX_GETTIMEOFDAY:
      return put_time(call, a[0], read_clock(call, GUEST_REALTIME), 1000);
    case LINUX_NANOSLEEP:
      return sleep_for(call, a[0], 0);
    case LINUX_CLOCK_NANOSLEEP:
    case LINUX_CLOCK_NANOSLEEP64:
      return sleep_for(call, a[2], a[1] & IS_ABSOLUTE ? read_clock(call, a[0]) : 0);
    case LINUX_TIMES: {
      uint64_t ticks =
          process_time_used(call->process) / (NANOSECONDS_PER_SECOND / CLOCK_TICKS_PER_SECOND);
      return put_words(call, a[0], TMS_WORDS, (uint64_t[]){ticks, 0}) ? -EFAULT : (int64_t)ticks;
    }
    case LINUX_GETRUSAGE: {
      uint64_t used = process_time_used(call->process) / 1000;
      return put_words(call, a[1], RUSAGE_WORDS, (uint64_t[]){used / 1000000, used % 1000000});
    }
    default:
      return NOT_THIS_PART;
  }
}

// Signals.

// The structure is a handler, flags, on AArch64 a restorer, and a mask of 64 bits.
static int64_t swap_signal_action(Call *call, const uint64_t *a) {
  size_t word = word_bytes(call);
  size_t mask_at = (is_aarch64(call) ? 3 : 2) * word;
  uint8_t bytes[32] = {0};
  if (a[1] && linux_copy_in(call, a[1], bytes, mask_at + 8))
    return -EFAULT;
  SignalAction wanted = {load_le(bytes, word), load_le(bytes + word, word),
                         load_le(bytes + mask_at, 8)};
  SignalAction previous;
  int result = signal_swap_action(call, (int)a[0], a[1] ? &wanted : NULL, &previous);
  if (result < 0 || !a[2])
    return result;
  store_le(bytes, word, previous.handler);
  store_le(bytes + word, word, previous.flags);
  store_le(bytes + mask_at, 8, previous.mask);
  return linux_copy_out(call, a[2], bytes, mask_at + 8);
}

// Apple's masks have 32 bits, and its changes are numbered from 1.
static int64_t swap_signal_mask(Call *call, const uint64_t *a) {
  size_t size = is_apple(call) ? 4 : 8;
  uint64_t previous = call->runtime->signals.blocked;
  uint64_t mask = 0;
  if (a[1] && linux_copy_in(call, a[1], &mask, size))
    return -EFAULT;
  int result = a[1] ? signal_change_mask(call, (unsigned)a[0] - is_apple(call), mask) : 0;
  if (result == 0 && a[2])
    result = linux_copy_out(call, a[2], &previous, size);
  if (result == 0)
    signal_deliver_pending(call);
  return result;
}

static int64_t send_signal(Call *call, uint64_t target, uint64_t signal) {
  if ((uint32_t)signal >= SIGNAL_COUNT)
    return -EINVAL;
  if ((uint32_t)target != GUEST_PROCESS && (uint32_t)target != 0)
    return -ESRCH;
  signal_raise(call, (uint32_t)signal);
  return 0;
}

// The process.

static int64_t get_names(Call *call, uint64_t address) {
  char names[6][65] = {"Linux", "trine", "6.1.0", "#1", "", "(none)"};
  if (is_aarch64(call))
    memcpy(names[4], "aarch64", sizeof "aarch64");
  else
    (void)snprintf(names[4], sizeof names[4], "riscv%u", 8 * word_bytes(call));
  return linux_copy_out(call, address, names, sizeof names);
}

static int64_t get_limit(Call *call, uint64_t resource, uint64_t address) {
  enum { STACK = 3, OPEN_FILES = 7 };
  uint64_t limit = resource == STACK        ? call->runtime->space.stack.size
                   : resource == OPEN_FILES ? FILES_MAX_OPEN
                                            : UINT64_MAX;
  return address ? linux_copy_out(call, address, (uint64_t[]){limit, limit}, 16) : 0;
}

// glibc's qsort asks, to decide whether it can afford to merge.
static int64_t get_system_information(Call *call, uint64_t address) {
  size_t word = word_bytes(call);
  uint8_t bytes[112] = {0};
  store_le(bytes + 4 * word, word, call->process->options.memory_size >> PAGE_BITS);
  store_le(bytes + 5 * word, word, call->runtime->space.room >> PAGE_BITS);
  store_le(bytes + 13 * word, 4, PAGE_BYTES);
  return linux_copy_out(call, address, bytes, word == 8 ? sizeof bytes : 64);
}

static int64_t get_random(Call *call, uint64_t address, uint64_t size) {
  uint8_t *bytes = memory_span(&call->machine->memory, address, size, ACCESS_WRITE);
  if (!bytes)
    return linux_bad_address(call, address, ACCESS_WRITE);
  observe_access(call, ACCESS_WRITE, address, size);
  random_fill(&call->process->files.random_state, bytes, size);
  return (int64_t)size;
}

static int64_t use_futex(Call *call, const uint64_t *a) {
  enum { WAIT = 0, WAIT_BITSET = 9, OPERATION_MASK = 0x7f };
  uint32_t value;
  if ((a[1] & OPERATION_MASK) != WAIT && (a[1] & OPERATION_MASK) != WAIT_BITSET)
    return 0;
  if (linux_copy_in(call, a[0], &value, sizeof value))
    return -EFAULT;
  if (value != (uint32_t)a[2] || a[3])
    return a[3] ? -ETIMEDOUT : -EAGAIN;
  return (int64_t)call_fault(call, FAULT_HOST_CALL, 0,
                             "deadlock: the only thread waits for another to wake it");
}

static int64_t clone_process(Call *call, uint64_t flags) {
  enum { NEW_THREAD = 0x10000 };
  if (flags & NEW_THREAD)
    return (int64_t)call_fault(
        call, FAULT_HOST_CALL, 0,
        "the program starts a thread, and only single-threaded programs run");
  return refuse(call, "start a process");
}

static int64_t task_call(Call *call, LinuxCall number, const uint64_t *a) {
  switch (number) {
    case LINUX_EXIT:
    case LINUX_EXIT_GROUP:
      call_exit_raw(call, (int)a[0]);
      return 0;
    case LINUX_SET_TID_ADDRESS:
    case LINUX_GETPID:
    case LINUX_GETPGID:
    case LINUX_GETTID:
      return GUEST_PROCESS;
    case LINUX_GETPPID:
      return 1;
    case LINUX_GETUID:
    case LINUX_GETEUID:
    case LINUX_GETGID:
    case LINUX_GETEGID:
      return GUEST_USER;
    case LINUX_UMASK:
      return 022;
    case LINUX_SET_ROBUST_LIST:
    case LINUX_SCHED_YIELD:
    case LINUX_SIGALTSTACK:
      return 0;
    case LINUX_SCHED_GETAFFINITY:
      return a[1] < 8 ? -EINVAL : linux_copy_out(call, a[2], &(uint64_t){1}, 8) ? -EFAULT : 8;
    case LINUX_SIGACTION:
      return swap_signal_action(call, a);
    case LINUX_SIGPROCMASK:
      return swap_signal_mask(call, a);
    case LINUX_SIGPENDING:
      return linux_copy_out(call, a[0], &call->runtime->signals.pending, is_apple(call) ? 4 : 8);
    case LINUX_KILL:
    case LINUX_TKILL:
      return send_signal(call, a[0], a[1]);
    case LINUX_TGKILL:
      return send_signal(call, a[1], a[2]);
    case LINUX_UNAME:
      return get_names(call, a[0]);
    case LINUX_GETRLIMIT:
      return get_limit(call, (uint32_t)a[0], a[1]);
    case LINUX_PRLIMIT:
      return a[2] ? -EPERM : get_limit(call, (uint32_t)a[1], a[3]);
    case LINUX_SYSINFO:
      return get_system_information(call, a[0]);
    case LINUX_GETRANDOM:
      return get_random(call, a[0], a[1]);
    case LINUX_FUTEX:
    case LINUX_FUTEX64:
      return use_futex(call, a);
    case LINUX_CLONE:
      return clone_process(call, a[0]);
    case LINUX_EXECVE:
      return refuse(call, "start a process");
    case LINUX_WAIT4:
      return -ECHILD;
    case LINUX_SOCKET:
    case LINUX_SOCKETPAIR:
      return refuse(call, "use the network");
    case LINUX_RSEQ:  // A libc tries these, and manages without.
    case LINUX_SENDFILE:
    case LINUX_COPY_FILE_RANGE:
    case LINUX_CLONE3:
    case LINUX_RISCV_HWPROBE:
      return -ENOSYS;
    default:
      return NOT_THIS_PART;
  }
}

int64_t linux_call(Call *call, uint64_t number, const uint64_t *arguments) {
  if (number > LINUX_FACCESSAT2)
    return linux_unknown_call(call, number);
  int64_t result = linux_file_call(call, (LinuxCall)number, arguments);
  if (result == NOT_THIS_PART)
    result = linux_memory_call(call, (LinuxCall)number, arguments);
  if (result == NOT_THIS_PART)
    result = time_call(call, (LinuxCall)number, arguments);
  if (result == NOT_THIS_PART)
    result = task_call(call, (LinuxCall)number, arguments);
  return result == NOT_THIS_PART ? linux_unknown_call(call, number)
                                 : call_files_result(call, result);
}

// How many arguments the calls that people write by hand always have.
static unsigned certain_arguments(uint64_t number) {
  static const uint8_t counts[] = {
      [LINUX_GETCWD] = 2,        [LINUX_OPENAT] = 3, [LINUX_CLOSE] = 1,      [LINUX_LSEEK] = 3,
      [LINUX_READ] = 3,          [LINUX_WRITE] = 3,  [LINUX_READV] = 3,      [LINUX_WRITEV] = 3,
      [LINUX_FSTAT] = 2,         [LINUX_EXIT] = 1,   [LINUX_EXIT_GROUP] = 1, [LINUX_NANOSLEEP] = 1,
      [LINUX_CLOCK_GETTIME] = 2, [LINUX_BRK] = 1,    [LINUX_MUNMAP] = 2,     [LINUX_MMAP] = 4,
      [LINUX_MPROTECT] = 3};
  return number < COUNT_OF(counts) ? counts[number] : 0;
}

int64_t linux_call_from_registers(Call *call, uint64_t number) {
  uint64_t arguments[LINUX_ARGUMENT_COUNT];
  for (unsigned i = 0; i < LINUX_ARGUMENT_COUNT; i++)
    arguments[i] = i < certain_arguments(number) ? sized_argument(call, i, sizeof(int))
                                                 : possible_argument(call, i);
  return linux_call(call, number, arguments);
}

static HostResult serve(Process *process, HostRequest request, uint64_t immediate) {
  (void)request;
  (void)immediate;
  Call call = call_new(process, HOST_DONE);
  uint64_t number = *general_register(&call, call.runtime->convention.system_call_number);
  int64_t result = linux_call_from_registers(&call, (uint64_t)(int32_t)number);
  if (call.result == HOST_DONE)
    set_argument(&call, 0, (uint64_t)result);
  return call.result;
}

const Personality personality_linux = {.name = "linux", .load = runtime_load, .serve = serve};
