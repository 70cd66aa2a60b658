// Linux's file calls: from the guest's structures and flags to the file table's.

#include <unistd.h>

#include "os/linux.h"

static int folder_of(uint64_t argument) {
  return (int)argument == LINUX_AT_FDCWD ? AT_FDCWD : (int)argument;
}

typedef struct {
  int host;
  uint32_t generic, aarch64, darwin;
} OpenFlag;

static const OpenFlag open_flags[] = {
    {O_WRONLY, 1, 1, 1},
    {O_RDWR, 2, 2, 2},
    {O_CREAT, 0x40, 0x40, 0x200},
    {O_EXCL, 0x80, 0x80, 0x800},
    {O_TRUNC, 0x200, 0x200, 0x400},
    {O_APPEND, 0x400, 0x400, 8},
    {O_DIRECTORY, 0x10000, 0x4000, 0x100000},
    {O_NOFOLLOW, 0x20000, 0x8000, 0x100},
};

static uint32_t guest_flag(const Call *call, const OpenFlag *flag) {
  if (is_apple(call))
    return flag->darwin;
  return is_aarch64(call) ? flag->aarch64 : flag->generic;
}

static int host_flags(const Call *call, uint64_t guest) {
  int flags = 0;
  for (size_t i = 0; i < COUNT_OF(open_flags); i++)
    flags |= guest & guest_flag(call, &open_flags[i]) ? open_flags[i].host : 0;
  return flags;
}

static int64_t guest_flags(const Call *call, int host) {
  uint32_t flags = 0;
  for (size_t i = 0; i < COUNT_OF(open_flags); i++)
    flags |= host & open_flags[i].host ? guest_flag(call, &open_flags[i]) : 0;
  return flags;
}

// As on Linux, a buffer that ends early makes a short transfer.
static int64_t transfer(Call *call, int descriptor, uint64_t address, uint64_t size,
                        Access access) {
  const Memory *memory = &call->machine->memory;
  Files *files = &call->process->files;
  if (files_flags(files, descriptor) < 0)
    return -EBADF;
  if (sign_extend(size, 8 * word_bytes(call)) < 0)
    return -EINVAL;
  uint64_t usable = memory_extent(memory, address, min_u64(size, INT32_MAX), access);
  if (usable == 0 && size > 0)
    return linux_bad_address(call, address, access);
  void *bytes = memory_span(memory, address, usable, access);
  int64_t count = access == ACCESS_WRITE ? files_read(files, descriptor, bytes, usable)
                                         : files_write(files, descriptor, bytes, usable);
  observe_access(call, access, address, count > 0 ? (uint64_t)count : 0);
  return count;
}

static int64_t transfer_pieces(Call *call, const uint64_t *a, Access access) {
  enum { MAX_PIECES = 1024 };
  if ((uint32_t)a[2] > MAX_PIECES)
    return -EINVAL;
  unsigned word = word_bytes(call);
  int64_t total = 0;
  for (uint64_t i = 0; i < (uint32_t)a[2]; i++) {
    uint8_t piece[16];
    if (linux_copy_in(call, a[1] + 2 * i * word, piece, 2 * word))
      return -EFAULT;
    uint64_t size = load_le(piece + word, word);
    int64_t count = transfer(call, (int)a[0], load_le(piece, word), size, access);
    if (count < 0)
      return total && count != FILES_STOPPED ? total : count;
    total += count;
    if ((uint64_t)count < size || (total > INT32_MAX / 2))
      break;
  }
  return total;
}

int64_t linux_transfer_at(Call *call, int descriptor, uint64_t address, uint64_t size,
                          int64_t offset, Access access) {
  Files *files = &call->process->files;
  int64_t position = files_seek(files, descriptor, 0, SEEK_CUR);
  int64_t result = position < 0 ? position : files_seek(files, descriptor, offset, SEEK_SET);
  if (result < 0)
    return result;
  result = transfer(call, descriptor, address, size, access);
  files_seek(files, descriptor, position, SEEK_SET);
  return result;
}

// An offset takes two arguments on a 32-bit machine.
static int64_t offset_argument(const Call *call, const uint64_t *a) {
  return (int64_t)(word_bytes(call) == 8 ? a[0] : a[0] | a[1] << 32);
}

static int64_t seek(Call *call, const uint64_t *a) {
  Files *files = &call->process->files;
  if (word_bytes(call) == 8 || call->builtin)
    return files_seek(files, (int)a[0], sign_extend(a[1], 8 * word_bytes(call)), (int)a[2]);
  int64_t position = files_seek(files, (int)a[0], (int64_t)(a[1] << 32 | a[2]), (int)a[4]);
  return position < 0 ? position : linux_copy_out(call, a[3], &position, sizeof position);
}

typedef struct {
  uint8_t offset, size;
  uint64_t value;
} StructField;

static int put_fields(Call *call, uint64_t address, size_t size, const StructField *fields,
                      size_t count) {
  uint8_t bytes[256] = {0};
  for (size_t i = 0; i < count; i++)
    store_le(bytes + fields[i].offset, fields[i].size, fields[i].value);
  return linux_copy_out(call, address, bytes, size);
}

static int put_stat(Call *call, uint64_t address, const struct stat *s) {
  const StructField fields[] = {
      {0, 8, s->st_dev},           {8, 8, s->st_ino},           {16, 4, s->st_mode},
      {20, 4, s->st_nlink},        {24, 4, GUEST_USER},         {28, 4, GUEST_USER},
      {32, 8, s->st_rdev},         {48, 8, s->st_size},         {56, 4, s->st_blksize},
      {64, 8, s->st_blocks},       {72, 8, s->st_atim.tv_sec},  {80, 8, s->st_atim.tv_nsec},
      {88, 8, s->st_mtim.tv_sec},  {96, 8, s->st_mtim.tv_nsec}, {104, 8, s->st_ctim.tv_sec},
      {112, 8, s->st_ctim.tv_nsec}};
  const StructField darwin[] = {
      {0, 4, s->st_dev},          {4, 2, s->st_mode},         {6, 2, s->st_nlink},
      {8, 8, s->st_ino},          {16, 4, GUEST_USER},        {20, 4, GUEST_USER},
      {32, 8, s->st_atim.tv_sec}, {48, 8, s->st_mtim.tv_sec}, {64, 8, s->st_ctim.tv_sec},
      {96, 8, s->st_size},        {104, 8, s->st_blocks},     {112, 4, s->st_blksize}};
  return is_apple(call) ? put_fields(call, address, 144, darwin, COUNT_OF(darwin))
                        : put_fields(call, address, 128, fields, COUNT_OF(fields));
}

static int put_statx(Call *call, uint64_t address, const struct stat *s) {
  enum { BASIC_FIELDS = 0x7ff };
  const StructField fields[] = {
      {0, 4, BASIC_FIELDS},         {4, 4, s->st_blksize},       {16, 4, s->st_nlink},
      {20, 4, GUEST_USER},          {24, 4, GUEST_USER},         {28, 2, s->st_mode},
      {32, 8, s->st_ino},           {40, 8, s->st_size},         {48, 8, s->st_blocks},
      {64, 8, s->st_atim.tv_sec},   {72, 4, s->st_atim.tv_nsec}, {96, 8, s->st_ctim.tv_sec},
      {104, 4, s->st_ctim.tv_nsec}, {112, 8, s->st_mtim.tv_sec}, {120, 4, s->st_mtim.tv_nsec}};
  return put_fields(call, address, 256, fields, COUNT_OF(fields));
}

static int status_at(Call *call, uint64_t folder, Str path, uint64_t flags, struct stat *status) {
  Files *files = &call->process->files;
  if (path.size == 0 && (flags & LINUX_AT_EMPTY_PATH))
    return files_status(files, (int)folder, status);
  PathUse use = flags & LINUX_AT_SYMLINK_NOFOLLOW ? USE_INSPECT_ENTRY : USE_INSPECT;
  return files_path_status(files, folder_of(folder), path, use, status);
}

// The calls whose first arguments are a folder and a path.
static int64_t path_call(Call *call, LinuxCall number, const uint64_t *a) {
  Files *files = &call->process->files;
  Str path;
  Str other;
  struct stat status;
  int result = linux_path(call, a[1], &path);
  if (result < 0)
    return result;
  switch (number) {
    case LINUX_OPENAT:
      return files_open(files, folder_of(a[0]), path, host_flags(call, a[2]), (unsigned)a[3]);
    case LINUX_MKDIRAT:
      return files_make_folder(files, folder_of(a[0]), path, (unsigned)a[2]);
    case LINUX_UNLINKAT:
      return files_remove(files, folder_of(a[0]), path, a[2] & LINUX_AT_REMOVEDIR);
    case LINUX_RENAMEAT:
    case LINUX_RENAMEAT2:
      result =
          number == LINUX_RENAMEAT2 && (uint32_t)a[4] ? -EINVAL : linux_path(call, a[3], &other);
      return result < 0 ? result
                        : files_rename(files, folder_of(a[0]), path, folder_of(a[2]), other);
    case LINUX_FSTATAT:
      result = status_at(call, a[0], path, a[3], &status);
      return result < 0 ? result : put_stat(call, a[2], &status);
    case LINUX_STATX:
      result = status_at(call, a[0], path, a[2], &status);
      return result < 0 ? result : put_statx(call, a[4], &status);
    case LINUX_READLINKAT:  // To a guest, nothing is a link whose target it can read.
      result = status_at(call, a[0], path, LINUX_AT_SYMLINK_NOFOLLOW, &status);
      return result < 0 ? result : S_ISLNK(status.st_mode) ? -EACCES : -EINVAL;
    default:  // faccessat, judged by the owner's permissions.
      result = status_at(call, a[0], path, 0, &status);
      return result < 0 ? result : (a[2] & 7 & ~(status.st_mode >> 6)) ? -EACCES : 0;
  }
}

static int64_t control(Call *call, int descriptor, int command, uint64_t argument) {
  enum { DUPLICATE, GET_FD, SET_FD, GET_FLAGS, SET_FLAGS, GET_LOCK, SET_LOCK, WAIT_FOR_LOCK };
  enum { DUPLICATE_CLOSING = 1030, UNLOCKED = 2 };
  Files *files = &call->process->files;
  int flags = files_flags(files, descriptor);
  if (flags < 0)
    return flags;
  switch (command) {
    case DUPLICATE:
    case DUPLICATE_CLOSING:
      return files_duplicate(files, descriptor, (int)argument, true);
    case GET_FLAGS:
      return guest_flags(call, flags & (O_ACCMODE | O_APPEND));
    case GET_LOCK:  // Locks are granted, and the host never hears of them.
      return linux_copy_out(call, argument, &(uint16_t){UNLOCKED}, sizeof(uint16_t));
    default:
      return command > DUPLICATE && command <= WAIT_FOR_LOCK ? 0 : -EINVAL;
  }
}

// A guest may ask about a terminal, and gets ordinary answers, but can't change it.
static int64_t control_device(Call *call, int descriptor, uint32_t request, uint64_t address) {
  enum { GET_ATTRIBUTES = 0x5401, GET_WINDOW = 0x5413 };
  static const uint32_t cooked_attributes[9] = {0x500, 5, 0xbf, 0x8a3b};
  static const uint16_t window[4] = {24, 80};
  Files *files = &call->process->files;
  if (!files_is_terminal(files, descriptor))
    return files_flags(files, descriptor) < 0 ? -EBADF : -ENOTTY;
  if (request == GET_ATTRIBUTES)
    return linux_copy_out(call, address, cooked_attributes, sizeof cooked_attributes);
  return request == GET_WINDOW ? linux_copy_out(call, address, window, sizeof window) : -ENOTTY;
}

static int64_t get_entries(Call *call, int descriptor, uint64_t address, uint64_t size) {
  enum { NAME_OFFSET = 19 };
  uint64_t used = 0;
  if (size < LINUX_MAX_ENTRY_BYTES)
    return -EINVAL;
  while (size - used >= LINUX_MAX_ENTRY_BYTES) {
    FolderEntry entry;
    int result = files_next_entry(&call->process->files, descriptor, &entry);
    if (result < 0 || entry.name.size == 0)
      return result < 0 ? result : (int64_t)used;
    uint8_t bytes[LINUX_MAX_ENTRY_BYTES] = {0};
    size_t name_size = min_u64(entry.name.size, NAME_MAX);
    size_t length = align_up(NAME_OFFSET + name_size + 1, 8);
    store_le(bytes, 8, entry.inode);
    store_le(bytes + 16, 2, length);
    bytes[18] = entry.type;
    memcpy(bytes + NAME_OFFSET, entry.name.data, name_size);
    if (linux_copy_out(call, address + used, bytes, length))
      return -EFAULT;
    used += length;
  }
  return (int64_t)used;
}

static int64_t get_directory(Call *call, uint64_t address, uint64_t size) {
  char path[PATH_MAX];
  int length = files_directory(&call->process->files, path);
  if (length < 0 || (uint64_t)length >= size)
    return length < 0 ? length : -ERANGE;
  return linux_copy_out(call, address, path, (size_t)length + 1) ? -EFAULT : length + 1;
}

static int truncate_path(Files *files, Str path, int64_t size) {
  int descriptor = files_open(files, AT_FDCWD, path, O_WRONLY, 0);
  int result = descriptor < 0 ? descriptor : files_truncate(files, descriptor, size);
  files_close(files, descriptor);
  return result;
}

int64_t linux_file_call(Call *call, LinuxCall number, const uint64_t *arguments) {
  const uint64_t *a = arguments;
  Files *files = &call->process->files;
  int descriptor = (int)a[0];
  struct stat status;
  Str path;
  switch (number) {
    case LINUX_READ:
    case LINUX_WRITE:
      return transfer(call, descriptor, a[1], a[2],
                      number == LINUX_READ ? ACCESS_WRITE : ACCESS_READ);
    case LINUX_READV:
    case LINUX_WRITEV:
      return transfer_pieces(call, a, number == LINUX_READV ? ACCESS_WRITE : ACCESS_READ);
    case LINUX_PREAD:
    case LINUX_PWRITE:
      return linux_transfer_at(call, descriptor, a[1], a[2], offset_argument(call, a + 3),
                               number == LINUX_PREAD ? ACCESS_WRITE : ACCESS_READ);
    case LINUX_OPENAT:
    case LINUX_MKDIRAT:
    case LINUX_UNLINKAT:
    case LINUX_RENAMEAT:
    case LINUX_RENAMEAT2:
    case LINUX_FSTATAT:
    case LINUX_STATX:
    case LINUX_READLINKAT:
    case LINUX_FACCESSAT:
    case LINUX_FACCESSAT2:
      return path_call(call, number, a);
    case LINUX_CLOSE:
      return files_close(files, descriptor);
    case LINUX_LSEEK:
      return seek(call, a);
    case LINUX_FSTAT:
      return files_status(files, descriptor, &status) < 0 ? -EBADF : put_stat(call, a[1], &status);
    case LINUX_FTRUNCATE:
      return files_truncate(files, descriptor, offset_argument(call, a + 1));
    case LINUX_TRUNCATE:
      return linux_path(call, a[0], &path)
                 ? -EFAULT
                 : truncate_path(files, path, offset_argument(call, a + 1));
    case LINUX_FCHMOD:
      return files_change_mode(files, descriptor, (unsigned)a[1]);
    case LINUX_DUP:
    case LINUX_DUP3:
      return files_duplicate(files, descriptor, number == LINUX_DUP ? 0 : (int)a[1],
                             number == LINUX_DUP);
    case LINUX_FCNTL:
      return control(call, descriptor, (int)a[1], a[2]);
    case LINUX_IOCTL:
      return control_device(call, descriptor, (uint32_t)a[1], a[2]);
    case LINUX_GETDENTS64:
      return get_entries(call, descriptor, a[1], (uint32_t)a[2]);
    case LINUX_GETCWD:
      return get_directory(call, a[0], a[1]);
    case LINUX_CHDIR:
      return linux_path(call, a[0], &path) ? -EFAULT : files_change_directory(files, path);
    case LINUX_FSYNC:  // Writes reach the host's kernel at once; the rest is left to it.
    case LINUX_FDATASYNC:
    case LINUX_FLOCK:
      return files_flags(files, descriptor) < 0 ? -EBADF : 0;
    case LINUX_SYMLINKAT:
    case LINUX_LINKAT:
    case LINUX_FCHMODAT:
    case LINUX_FCHOWN:
    case LINUX_FCHOWNAT:
    case LINUX_UTIMENSAT:
      return -EPERM;
    default:
      return NOT_THIS_PART;
  }
}
