// Linux's system calls, as both real machines number them. The built-in libc's POSIX functions and
// the other personalities are carried out by the same code.
#pragma once

#include "os/call.h"

typedef enum {
  LINUX_GETCWD = 17,
  LINUX_DUP = 23,
  LINUX_DUP3 = 24,
  LINUX_FCNTL = 25,
  LINUX_IOCTL = 29,
  LINUX_FLOCK = 32,
  LINUX_MKDIRAT = 34,
  LINUX_UNLINKAT = 35,
  LINUX_SYMLINKAT = 36,
  LINUX_LINKAT = 37,
  LINUX_RENAMEAT = 38,
  LINUX_TRUNCATE = 45,
  LINUX_FTRUNCATE = 46,
  LINUX_FACCESSAT = 48,
  LINUX_CHDIR = 49,
  LINUX_FCHMOD = 52,
  LINUX_FCHMODAT = 53,
  LINUX_FCHOWNAT = 54,
  LINUX_FCHOWN = 55,
  LINUX_OPENAT = 56,
  LINUX_CLOSE = 57,
  LINUX_PIPE2 = 59,
  LINUX_GETDENTS64 = 61,
  LINUX_LSEEK = 62,
  LINUX_READ = 63,
  LINUX_WRITE = 64,
  LINUX_READV = 65,
  LINUX_WRITEV = 66,
  LINUX_PREAD = 67,
  LINUX_PWRITE = 68,
  LINUX_SENDFILE = 71,
  LINUX_READLINKAT = 78,
  LINUX_FSTATAT = 79,
  LINUX_FSTAT = 80,
  LINUX_FSYNC = 82,
  LINUX_FDATASYNC = 83,
  LINUX_UTIMENSAT = 88,
  LINUX_EXIT = 93,
  LINUX_EXIT_GROUP = 94,
  LINUX_SET_TID_ADDRESS = 96,
  LINUX_FUTEX = 98,
  LINUX_SET_ROBUST_LIST = 99,
  LINUX_NANOSLEEP = 101,
  LINUX_SETITIMER = 103,
  LINUX_CLOCK_GETTIME = 113,
  LINUX_CLOCK_GETRES = 114,
  LINUX_CLOCK_NANOSLEEP = 115,
  LINUX_SCHED_GETAFFINITY = 123,
  LINUX_SCHED_YIELD = 124,
  LINUX_KILL = 129,
  LINUX_TKILL = 130,
  LINUX_TGKILL = 131,
  LINUX_SIGALTSTACK = 132,
  LINUX_SIGACTION = 134,
  LINUX_SIGPROCMASK = 135,
  LINUX_SIGPENDING = 136,
  LINUX_TIMES = 153,
  LINUX_GETPGID = 155,
  LINUX_UNAME = 160,
  LINUX_GETRLIMIT = 163,
  LINUX_GETRUSAGE = 165,
  LINUX_UMASK = 166,
  LINUX_GETTIMEOFDAY = 169,
  LINUX_GETPID = 172,
  LINUX_GETPPID = 173,
  LINUX_GETUID = 174,
  LINUX_GETEUID = 175,
  LINUX_GETGID = 176,
  LINUX_GETEGID = 177,
  LINUX_GETTID = 178,
  LINUX_SYSINFO = 179,
  LINUX_SOCKET = 198,
  LINUX_SOCKETPAIR = 199,
  LINUX_BRK = 214,
  LINUX_MUNMAP = 215,
  LINUX_MREMAP = 216,
  LINUX_CLONE = 220,
  LINUX_EXECVE = 221,
  LINUX_MMAP = 222,
  LINUX_MPROTECT = 226,
  LINUX_MADVISE = 233,
  LINUX_RISCV_HWPROBE = 258,
  LINUX_RISCV_FLUSH_ICACHE = 259,
  LINUX_WAIT4 = 260,
  LINUX_PRLIMIT = 261,
  LINUX_RENAMEAT2 = 276,
  LINUX_GETRANDOM = 278,
  LINUX_COPY_FILE_RANGE = 285,
  LINUX_STATX = 291,
  LINUX_RSEQ = 293,
  LINUX_CLOCK_GETTIME64 = 403,
  LINUX_CLOCK_GETRES64 = 406,
  LINUX_CLOCK_NANOSLEEP64 = 407,
  LINUX_FUTEX64 = 422,
  LINUX_CLONE3 = 435,
  LINUX_FACCESSAT2 = 439,
} LinuxCall;

enum { LINUX_ARGUMENT_COUNT = 6, LINUX_AT_FDCWD = -100, LINUX_AT_REMOVEDIR = 0x200 };
enum {
  LINUX_AT_SYMLINK_NOFOLLOW = 0x100,
  LINUX_AT_EMPTY_PATH = 0x1000,
  LINUX_MAX_ENTRY_BYTES = 280
};

// Each gives the result or a negated errno, unless the call has stopped or entered a signal
// handler.
int64_t linux_call(Call *call, uint64_t number, const uint64_t *arguments);
// The same, with the arguments that the registers hold.
int64_t linux_call_from_registers(Call *call, uint64_t number);
// pread, with ACCESS_WRITE, and pwrite.
int64_t linux_transfer_at(Call *call, int descriptor, uint64_t address, uint64_t size,
                          int64_t offset, Access access);
int64_t linux_sleep(Call *call, uint64_t nanoseconds);
// Warns, unless it has just warned of that number, and gives -ENOSYS.
int64_t linux_unknown_call(Call *call, uint64_t number);

// The parts of linux_call(). They give NOT_THIS_PART for another's number.
#define NOT_THIS_PART INT64_MIN
int64_t linux_file_call(Call *call, LinuxCall number, const uint64_t *arguments);
int64_t linux_memory_call(Call *call, LinuxCall number, const uint64_t *arguments);

// A system call's bad pointer is a warning and -EFAULT, not a fault. These give that or 0.
int linux_bad_address(Call *call, uint64_t address, Access access);
int linux_copy_in(Call *call, uint64_t address, void *bytes, size_t size);
int linux_copy_out(Call *call, uint64_t address, const void *bytes, size_t size);
int linux_path(Call *call, uint64_t address, Str *path);
