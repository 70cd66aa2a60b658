// The POSIX functions. Most are a system call, with errno set from its result.

#include "os/clock.h"
#include "os/libc/tables.h"
#include "os/linux.h"

#define WORKING_FOLDER ((uint64_t)LINUX_AT_FDCWD)

#define SYSTEM_CALL(call, number, ...) \
  libc_result(call, linux_call(call, number, (uint64_t[LINUX_ARGUMENT_COUNT]){__VA_ARGS__}))

// Here the variant is the system call.
static uint64_t run_directly(Call *call) {
  return libc_result(call, linux_call_from_registers(call, call_variant(call)));
}

static uint64_t run_from_working_folder(Call *call) {
  return SYSTEM_CALL(call, call_variant(call), WORKING_FOLDER, argument(call, 0), argument(call, 1),
                     possible_argument(call, 2));
}

// A variable argument that the caller may have left out.
static uint64_t optional_word(Call *call, Arguments *rest) {
  const ProcessObserver *observer = call->process->observer;
  call->process->observer = NULL;
  uint64_t word = next_word(rest);
  call->process->observer = observer;
  return word;
}

static uint64_t run_with_optional_third(Call *call) {
  Arguments rest = arguments_variadic(call, 2);
  uint64_t third = optional_word(call, &rest);
  uint64_t first = argument(call, 0);
  if (call_variant(call) == LINUX_OPENAT)
    return SYSTEM_CALL(call, LINUX_OPENAT, WORKING_FOLDER, first, argument(call, 1), third);
  return SYSTEM_CALL(call, call_variant(call), first, argument(call, 1), third);
}

static uint64_t run_syscall(Call *call) {
  Arguments rest = arguments_variadic(call, 1);
  uint64_t arguments[LINUX_ARGUMENT_COUNT];
  for (size_t i = 0; i < LINUX_ARGUMENT_COUNT; i++)
    arguments[i] = optional_word(call, &rest);
  return libc_result(call, linux_call(call, argument(call, 0), arguments));
}

static uint64_t run_creat(Call *call) {
  Str path = guest_text(call, argument(call, 0), PATH_MAX);
  return libc_result(call,
                     files_open(&call->process->files, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC,
                                (unsigned)int_argument(call, 1)));
}

// For these two the variant is the flags.
static uint64_t run_stat(Call *call) {
  return SYSTEM_CALL(call, LINUX_FSTATAT, WORKING_FOLDER, argument(call, 0), argument(call, 1),
                     call_variant(call));
}

static uint64_t run_unlink(Call *call) {
  return SYSTEM_CALL(call, LINUX_UNLINKAT, WORKING_FOLDER, argument(call, 0), call_variant(call));
}

static uint64_t run_rename(Call *call) {
  return SYSTEM_CALL(call, LINUX_RENAMEAT, WORKING_FOLDER, argument(call, 0), WORKING_FOLDER,
                     argument(call, 1));
}

static uint64_t run_isatty(Call *call) {
  return files_is_terminal(&call->process->files, int_argument(call, 0)) ||
         !libc_fail(call, ENOTTY);
}

static uint64_t run_getcwd(Call *call) {
  char path[PATH_MAX];
  if (argument(call, 0) == 0)
    return libc_result(call, files_directory(&call->process->files, path)) == UINT64_MAX
               ? 0
               : libc_copy_string(call, str_from(path));
  return run_directly(call) == UINT64_MAX ? 0 : argument(call, 0);
}

static uint64_t run_realpath(Call *call) {
  char path[PATH_MAX];
  Str name = guest_text(call, argument(call, 0), PATH_MAX);
  if (libc_result(call, files_real_path(&call->process->files, name, path)) == UINT64_MAX)
    return 0;
  if (!argument(call, 1))
    return libc_copy_string(call, str_from(path));
  guest_write_string(call, argument(call, 1), str_from(path));
  return argument(call, 1);
}

// Keeps the slash of the root.
static Str without_last_slashes(Str path) {
  while (path.size > 1 && path.data[path.size - 1] == '/')
    path.size--;
  return path;
}

static size_t last_name_offset(Str path) {
  const char *slash = memrchr(path.data, '/', path.size);
  return slash ? (size_t)(slash + 1 - path.data) : 0;
}

static Str path_or_nothing(Call *call) {
  return argument(call, 0) ? guest_string(call, argument(call, 0)) : STR("");
}

// Ends the argument after `size` bytes, and gives the part from `start`, or else ".".
static uint64_t cut_path(Call *call, Str path, size_t start, size_t size) {
  if (size == 0)
    return guest_write_string(call, LIBC_DOT, STR(".")) ? LIBC_DOT : 0;
  if (size < path.size)
    guest_store(call, argument(call, 0) + size, 1, 0);
  return argument(call, 0) + start;
}

static uint64_t run_dirname(Call *call) {
  Str path = path_or_nothing(call);
  Str folder = {path.data, last_name_offset(without_last_slashes(path))};
  return cut_path(call, path, 0, without_last_slashes(folder).size);
}

// The variant says whether it is POSIX's, or GNU's, which never changes its argument.
static uint64_t run_basename(Call *call) {
  Str path = path_or_nothing(call);
  if (!call_variant(call) && !is_apple(call))
    return argument(call, 0) + last_name_offset(path);
  Str kept = without_last_slashes(path);
  return cut_path(call, path, kept.size > 1 ? last_name_offset(kept) : 0, kept.size);
}

static uint64_t run_brk(Call *call) {
  return space_set_break(&call->runtime->space, argument(call, 0)) ? 0 : libc_fail(call, ENOMEM);
}

static uint64_t run_sbrk(Call *call) {
  Space *space = &call->runtime->space;
  uint64_t end = range_end(space->program_break);
  return space_set_break(space, end + (uint64_t)long_argument(call, 0)) ? end
                                                                        : libc_fail(call, ENOMEM);
}

// The variant says whether the unit is a second, or a microsecond.
static uint64_t run_sleep(Call *call) {
  uint64_t unit = call_variant(call) ? NANOSECONDS_PER_SECOND : 1000;
  return (uint64_t)linux_sleep(call, (uint32_t)int_argument(call, 0) * unit);
}

static uint64_t run_getpagesize(Call *call) {
  (void)call;
  return PAGE_BYTES;
}

static uint64_t run_sysconf(Call *call) {
  enum { TICKS = 2, OPEN_FILES = 4, PAGE = 30, DARWIN_PAGE = 29, PROCESSORS = 83, ONLINE = 84 };
  int name = int_argument(call, 0);
  if (name == (is_apple(call) ? DARWIN_PAGE : PAGE))
    return PAGE_BYTES;
  if (name == TICKS || name == OPEN_FILES)
    return name == TICKS ? CLOCK_TICKS_PER_SECOND : FILES_MAX_OPEN;
  return name == PROCESSORS || name == ONLINE ? 1 : libc_fail(call, EINVAL);
}

// A DIR is a descriptor, disguised as an address that can't be used as one.
enum { FIRST_FOLDER = 0x1000 };

static uint64_t run_opendir(Call *call) {
  Str path = guest_text(call, argument(call, 0), PATH_MAX);
  uint64_t descriptor =
      libc_result(call, files_open(&call->process->files, AT_FDCWD, path, O_DIRECTORY, 0));
  return descriptor == UINT64_MAX ? 0 : FIRST_FOLDER + descriptor;
}

static uint64_t run_readdir(Call *call) {
  uint64_t size = SYSTEM_CALL(call, LINUX_GETDENTS64, argument(call, 0) - FIRST_FOLDER,
                              LIBC_FOLDER_ENTRY, LINUX_MAX_ENTRY_BYTES);
  return size == 0 || size == UINT64_MAX ? 0 : LIBC_FOLDER_ENTRY;
}

static uint64_t run_dirfd(Call *call) {
  return argument(call, 0) - FIRST_FOLDER;
}

static uint64_t run_on_folder(Call *call) {
  return SYSTEM_CALL(call, call_variant(call), argument(call, 0) - FIRST_FOLDER);
}

// What would start a process fails, with the warning that execve gives.
static uint64_t run_system(Call *call) {
  return argument(call, 0) ? run_directly(call) : 0;
}

// For those that give 0 when they fail.
static uint64_t run_to_zero(Call *call) {
  run_directly(call);
  return 0;
}

// No library can be loaded, which is a failure that callers of dlopen expect.
static uint64_t run_dlerror(Call *call) {
  return guest_write_string(call, LIBC_LOADER_ERROR, STR("shared libraries can't be loaded"))
             ? LIBC_LOADER_ERROR
             : 0;
}

static uint64_t run_clear_cache(Call *call) {
  machine_forget_code(call->machine);
  return 0;
}

// For lookups that find nothing.
static uint64_t run_zero(Call *call) {
  (void)call;
  return 0;
}

static const Builtin rows[] = {
    {"read", run_directly, RETURNS_WORD, LINUX_READ},
    {"__read_chk", run_directly, RETURNS_WORD, LINUX_READ},
    {"write", run_directly, RETURNS_WORD, LINUX_WRITE},
    {"readv", run_directly, RETURNS_WORD, LINUX_READV},
    {"writev", run_directly, RETURNS_WORD, LINUX_WRITEV},
    WITH_64("pread", run_directly, RETURNS_WORD, LINUX_PREAD),
    {"__pread_chk", run_directly, RETURNS_WORD, LINUX_PREAD},
    {"__pread64_chk", run_directly, RETURNS_WORD, LINUX_PREAD},
    WITH_64("pwrite", run_directly, RETURNS_WORD, LINUX_PWRITE),
    WITH_64("lseek", run_directly, RETURNS_WORD, LINUX_LSEEK),
    WITH_64("open", run_with_optional_third, RETURNS_INT, LINUX_OPENAT),
    {"__open_2", run_from_working_folder, RETURNS_INT, LINUX_OPENAT},
    {"__open64_2", run_from_working_folder, RETURNS_INT, LINUX_OPENAT},
    WITH_64("openat", run_directly, RETURNS_INT, LINUX_OPENAT),
    {"__openat_2", run_directly, RETURNS_INT, LINUX_OPENAT},
    WITH_64("creat", run_creat, RETURNS_INT, 0),
    {"close", run_directly, RETURNS_INT, LINUX_CLOSE},
    {"dup", run_directly, RETURNS_INT, LINUX_DUP},
    {"dup2", run_directly, RETURNS_INT, LINUX_DUP3},
    WITH_64("fcntl", run_with_optional_third, RETURNS_INT, LINUX_FCNTL),
    {"ioctl", run_with_optional_third, RETURNS_INT, LINUX_IOCTL},
    {"isatty", run_isatty, RETURNS_INT, 0},
    WITH_64("stat", run_stat, RETURNS_INT, 0),
    WITH_64("lstat", run_stat, RETURNS_INT, LINUX_AT_SYMLINK_NOFOLLOW),
    WITH_64("fstat", run_directly, RETURNS_INT, LINUX_FSTAT),
    WITH_64("fstatat", run_directly, RETURNS_INT, LINUX_FSTATAT),
    WITH_64("ftruncate", run_directly, RETURNS_INT, LINUX_FTRUNCATE),
    WITH_64("truncate", run_directly, RETURNS_INT, LINUX_TRUNCATE),
    {"fsync", run_directly, RETURNS_INT, LINUX_FSYNC},
    {"fdatasync", run_directly, RETURNS_INT, LINUX_FDATASYNC},
    {"flock", run_directly, RETURNS_INT, LINUX_FLOCK},
    {"access", run_from_working_folder, RETURNS_INT, LINUX_FACCESSAT},
    {"mkdir", run_from_working_folder, RETURNS_INT, LINUX_MKDIRAT},
    {"readlink", run_from_working_folder, RETURNS_WORD, LINUX_READLINKAT},
    {"__readlink_chk", run_from_working_folder, RETURNS_WORD, LINUX_READLINKAT},
    {"unlink", run_unlink, RETURNS_INT, 0},
    {"mkdirat", run_directly, RETURNS_INT, LINUX_MKDIRAT},
    {"faccessat", run_directly, RETURNS_INT, LINUX_FACCESSAT},
    {"renameat", run_directly, RETURNS_INT, LINUX_RENAMEAT},
    {"unlinkat", run_directly, RETURNS_INT, LINUX_UNLINKAT},
    {"rmdir", run_unlink, RETURNS_INT, LINUX_AT_REMOVEDIR},
    {"rename", run_rename, RETURNS_INT, 0},
    {"link", run_directly, RETURNS_INT, LINUX_LINKAT},
    {"symlink", run_directly, RETURNS_INT, LINUX_SYMLINKAT},
    {"chmod", run_directly, RETURNS_INT, LINUX_FCHMODAT},
    {"fchmod", run_directly, RETURNS_INT, LINUX_FCHMOD},
    {"fchown", run_directly, RETURNS_INT, LINUX_FCHOWN},
    {"utime", run_directly, RETURNS_INT, LINUX_UTIMENSAT},
    {"utimes", run_directly, RETURNS_INT, LINUX_UTIMENSAT},
    {"umask", run_directly, RETURNS_INT, LINUX_UMASK},
    {"chdir", run_directly, RETURNS_INT, LINUX_CHDIR},
    {"getcwd", run_getcwd, RETURNS_WORD, LINUX_GETCWD},
    {"__getcwd_chk", run_getcwd, RETURNS_WORD, LINUX_GETCWD},
    WITH_FORTIFIED("realpath", run_realpath, RETURNS_WORD, 0),
    {"dirname", run_dirname, RETURNS_WORD, 0},
    {"basename", run_basename, RETURNS_WORD, false},
    {"__xpg_basename", run_basename, RETURNS_WORD, true},
    {"dirfd", run_dirfd, RETURNS_INT, 0},
    {"opendir", run_opendir, RETURNS_WORD, 0},
    WITH_64("readdir", run_readdir, RETURNS_WORD, 0),
    {"rewinddir", run_on_folder, RETURNS_NOTHING, LINUX_LSEEK},
    {"closedir", run_on_folder, RETURNS_INT, LINUX_CLOSE},
    {"brk", run_brk, RETURNS_INT, 0},
    {"sbrk", run_sbrk, RETURNS_WORD, 0},
    WITH_64("mmap", run_directly, RETURNS_WORD, LINUX_MMAP),
    {"munmap", run_directly, RETURNS_INT, LINUX_MUNMAP},
    {"mremap", run_directly, RETURNS_WORD, LINUX_MREMAP},
    {"mprotect", run_directly, RETURNS_INT, LINUX_MPROTECT},
    {"madvise", run_directly, RETURNS_INT, LINUX_MADVISE},
    {"__clear_cache", run_clear_cache, RETURNS_NOTHING, 0},
    {"__aarch64_sync_cache_range", run_clear_cache, RETURNS_NOTHING, 0},
    {"__riscv_flush_icache", run_clear_cache, RETURNS_INT, 0},
    {"sys_icache_invalidate", run_clear_cache, RETURNS_NOTHING, 0},
    {"clock_gettime", run_directly, RETURNS_INT, LINUX_CLOCK_GETTIME},
    {"clock_getres", run_directly, RETURNS_INT, LINUX_CLOCK_GETRES},
    {"gettimeofday", run_directly, RETURNS_INT, LINUX_GETTIMEOFDAY},
    {"nanosleep", run_directly, RETURNS_INT, LINUX_NANOSLEEP},
    {"thrd_sleep", run_directly, RETURNS_INT, LINUX_NANOSLEEP},
    {"sleep", run_sleep, RETURNS_INT, true},
    {"usleep", run_sleep, RETURNS_INT, false},
    {"times", run_directly, RETURNS_WORD, LINUX_TIMES},
    {"getrusage", run_directly, RETURNS_INT, LINUX_GETRUSAGE},
    WITH_64("getrlimit", run_directly, RETURNS_INT, LINUX_GETRLIMIT),
    {"getrandom", run_directly, RETURNS_WORD, LINUX_GETRANDOM},
    {"getpid", run_directly, RETURNS_INT, LINUX_GETPID},
    {"getpgrp", run_directly, RETURNS_INT, LINUX_GETPGID},
    {"getppid", run_directly, RETURNS_INT, LINUX_GETPPID},
    {"getuid", run_directly, RETURNS_INT, LINUX_GETUID},
    {"geteuid", run_directly, RETURNS_INT, LINUX_GETEUID},
    {"getgid", run_directly, RETURNS_INT, LINUX_GETGID},
    {"getegid", run_directly, RETURNS_INT, LINUX_GETEGID},
    {"getpagesize", run_getpagesize, RETURNS_INT, 0},
    {"sysconf", run_sysconf, RETURNS_WORD, 0},
    {"uname", run_directly, RETURNS_INT, LINUX_UNAME},
    {"sigpending", run_directly, RETURNS_INT, LINUX_SIGPENDING},
    {"pthread_sigmask", run_directly, RETURNS_INT, LINUX_SIGPROCMASK},
    {"sigprocmask", run_directly, RETURNS_INT, LINUX_SIGPROCMASK},
    {"kill", run_directly, RETURNS_INT, LINUX_KILL},
    {"sched_yield", run_directly, RETURNS_INT, LINUX_SCHED_YIELD},
    {"syscall", run_syscall, RETURNS_WORD, 0},
    {"system", run_system, RETURNS_INT, LINUX_EXECVE},
    {"popen", run_to_zero, RETURNS_WORD, LINUX_EXECVE},
    {"fork", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"execve", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"vfork", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"execv", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"execvp", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"execl", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"execlp", run_directly, RETURNS_INT, LINUX_EXECVE},
    {"wait", run_directly, RETURNS_INT, LINUX_WAIT4},
    {"waitpid", run_directly, RETURNS_INT, LINUX_WAIT4},
    {"pipe", run_directly, RETURNS_INT, LINUX_PIPE2},
    {"alarm", run_to_zero, RETURNS_INT, LINUX_SETITIMER},
    {"socket", run_directly, RETURNS_INT, LINUX_SOCKET},
    {"dlopen", run_zero, RETURNS_WORD, 0},
    {"dlsym", run_zero, RETURNS_WORD, 0},
    {"dlclose", run_zero, RETURNS_INT, 0},
    {"dlerror", run_dlerror, RETURNS_WORD, 0},
};

const BuiltinTable posix_builtins = BUILTIN_TABLE(rows);
