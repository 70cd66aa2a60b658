// The Darwin personality: macOS's system calls on AArch64, carried out as their Linux equivalents.
//
// The number is in x16, whatever the svc's immediate. Failure sets the carry flag, and leaves a
// positive errno in x0.

#include "ir/flags.h"
#include "os/linux.h"

enum { NUMBER_REGISTER = 16, CARRY = 2, NUMBER_MASK = 0xffff };

typedef struct {
  uint16_t number;
  uint16_t linux_number;
  bool needs_folder;  // Linux has only the form that starts from a folder.
} DarwinCall;

static const DarwinCall calls[] = {
    {1, LINUX_EXIT, false},        {2, LINUX_EXECVE, false},      {3, LINUX_READ, false},
    {4, LINUX_WRITE, false},       {5, LINUX_OPENAT, true},       {6, LINUX_CLOSE, false},
    {12, LINUX_CHDIR, false},      {20, LINUX_GETPID, false},     {24, LINUX_GETUID, false},
    {33, LINUX_FACCESSAT, true},   {41, LINUX_DUP, false},        {59, LINUX_EXECVE, false},
    {73, LINUX_MUNMAP, false},     {74, LINUX_MPROTECT, false},   {90, LINUX_DUP3, false},
    {95, LINUX_FSYNC, false},      {97, LINUX_SOCKET, false},     {116, LINUX_GETTIMEOFDAY, false},
    {120, LINUX_READV, false},     {121, LINUX_WRITEV, false},    {136, LINUX_MKDIRAT, true},
    {153, LINUX_PREAD, false},     {154, LINUX_PWRITE, false},    {197, LINUX_MMAP, false},
    {199, LINUX_LSEEK, false},     {201, LINUX_FTRUNCATE, false}, {339, LINUX_FSTAT, false},
    {500, LINUX_GETRANDOM, false},
};

static int64_t carry_out(Call *call, uint64_t number) {
  enum { UNLINK = 10, RENAME = 128, RMDIR = 137 };
  uint64_t a[LINUX_ARGUMENT_COUNT] = {(uint64_t)LINUX_AT_FDCWD, possible_argument(call, 0)};
  if (number == UNLINK || number == RMDIR) {
    a[2] = number == RMDIR ? LINUX_AT_REMOVEDIR : 0;
    return linux_call(call, LINUX_UNLINKAT, a);
  }
  if (number == RENAME)
    return linux_call(call, LINUX_RENAMEAT,
                      (uint64_t[]){a[0], a[1], a[0], possible_argument(call, 1), 0, 0});
  a[2] = possible_argument(call, 1);
  a[3] = possible_argument(call, 2);
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    if (calls[i].number == number)
      return calls[i].needs_folder ? linux_call(call, calls[i].linux_number, a)
                                   : linux_call_from_registers(call, calls[i].linux_number);
  bool is_new = call->runtime->last_unknown_call != number + 1;
  int64_t result = linux_unknown_call(call, number);
  if (is_new && number == 0)
    diag_hint(call->process->options.diags,
              "macOS takes the number in x16, not x8: 1 exits, 3 reads and 4 writes");
  return result;
}

// The two systems agree up to ERANGE, but for EAGAIN.
static uint64_t darwin_errno(int64_t error) {
  static const uint8_t numbers[][2] = {{EAGAIN, 35},    {ELOOP, 62},  {ENAMETOOLONG, 63},
                                       {ENOTEMPTY, 66}, {ENOSYS, 78}, {EOVERFLOW, 84}};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (numbers[i][0] == error)
      return numbers[i][1];
  return (uint64_t)error;
}

static uint64_t call_number(const Call *call) {
  const Isa *isa = call->machine->isa;
  for (size_t i = 0; i < isa->register_count; i++)
    if (isa->registers[i].dwarf == NUMBER_REGISTER)
      return *general_register(call, isa->registers[i].var) & NUMBER_MASK;
  return 0;
}

static HostResult serve(Process *process, HostRequest request, uint64_t immediate) {
  (void)request;
  (void)immediate;
  Call call = call_new(process, HOST_DONE);
  int64_t result = carry_out(&call, call_number(&call));
  if (call.result == HOST_DONE) {
    CpuState *cpu = &call.machine->cpu;
    set_argument(&call, 0, result < 0 ? darwin_errno(-result) : (uint64_t)result);
    flags_set_in_state(cpu, (flags_of_state(cpu) & ~CARRY) | (result < 0 ? CARRY : 0));
  }
  return call.result;
}

const Personality personality_darwin = {
    .name = "darwin", .load = runtime_load, .serve = serve, .is_apple = true};
