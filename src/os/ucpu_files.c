// UCPU's host calls on files. Each works on a whole file by its path, through the file table.
#include "os/ucpu.h"

enum { READ_CHUNK = 1 << 16 };

static HostResult give_status(Process *process, int64_t result) {
  return result == FILES_STOPPED ? HOST_STOPPED : ucpu_give(process, result < 0 ? UINT64_MAX : 0);
}

// Gives the scratch text, or an empty string after a failure.
static HostResult give_text(Process *process, int64_t result) {
  const Text *text = &((UcpuHost *)process->state)->text;
  if (result == FILES_STOPPED)
    return HOST_STOPPED;
  if (text->failed)
    return machine_fault(process->machine, FAULT_HOST_CALL, 0, "the host's memory has run out");
  return ucpu_give_string(process, result < 0 ? STR("") : text_view(text));
}

static HostResult read_file(Process *process, Str path) {
  Text *text = &((UcpuHost *)process->state)->text;
  int descriptor = files_open(&process->files, AT_FDCWD, path, O_RDONLY, 0);
  if (descriptor < 0)
    return give_text(process, descriptor);
  int64_t got = 1;
  // More than the guest's memory holds is enough to exhaust its heap.
  while (got > 0 && text->count <= process->machine->memory.limit &&
         text_reserve(text, READ_CHUNK)) {
    got = files_read(&process->files, descriptor, text->items + text->count, READ_CHUNK);
    text->count += got > 0 ? (size_t)got : 0;
  }
  files_close(&process->files, descriptor);
  return give_text(process, got);
}

static HostResult write_file(Process *process, Str path, int how) {
  Str rest;
  if (!ucpu_string_argument(process, 1, &rest))
    return HOST_STOPPED;
  int descriptor = files_open(&process->files, AT_FDCWD, path, O_WRONLY | O_CREAT | how, 0666);
  if (descriptor < 0)
    return give_status(process, descriptor);
  int64_t written = 0;
  while (rest.size > 0 &&
         (written = files_write(&process->files, descriptor, rest.data, rest.size)) >= 0)
    rest = (Str){rest.data + written, rest.size - (size_t)written};
  int closed = files_close(&process->files, descriptor);
  return give_status(process, written < 0 ? written : closed);
}

// Asks only for the folders that are missing: the policy may refuse one that exists.
static int make_folders(Files *files, Str path) {
  struct stat status;
  int result = files_path_status(files, AT_FDCWD, path, USE_INSPECT, &status);
  if (result != -ENOENT)
    return result == 0 && !S_ISDIR(status.st_mode) ? -EEXIST : result;
  const char *slash = memrchr(path.data, '/', path.size);
  if (slash && slash > path.data &&
      (result = make_folders(files, str_between(path.data, slash))) < 0)
    return result;
  result = files_make_folder(files, AT_FDCWD, path, 0777);
  return result == -EEXIST ? 0 : result;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// In byte order, so that the result doesn't depend on the file system.
static HostResult list_folder(Process *process, Str path) {
  Text *text = &((UcpuHost *)process->state)->text;
  int descriptor = files_open(&process->files, AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0);
  if (descriptor < 0)
    return give_text(process, descriptor);
  Arena arena = {0};
  VEC(const char *) names = {0};
  FolderEntry entry;
  int result;
  while ((result = files_next_entry(&process->files, descriptor, &entry)) >= 0 && entry.name.size) {
    if (str_equal(entry.name, STR(".")) || str_equal(entry.name, STR("..")))
      continue;
    const char *name = arena_copy(&arena, entry.name);
    text->failed |= !name || !VEC_PUSH(&names, name);
  }
  files_close(&process->files, descriptor);
  if (names.count > 1)
    qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
  for (size_t i = 0; i < names.count; i++)
    text_printf(text, "%s%s", i ? "\n" : "", names.items[i]);
  VEC_FREE(&names);
  arena_free(&arena);
  return give_text(process, result);
}

static HostResult inspect_file(Process *process, Str path, bool wants_size) {
  struct stat status;
  bool exists = files_path_status(&process->files, AT_FDCWD, path, USE_INSPECT, &status) == 0;
  if (!wants_size)
    return ucpu_give(process, exists);
  return ucpu_give(process, exists ? (uint64_t)status.st_size : UINT64_MAX);
}

HostResult ucpu_file_call(Process *process, UcpuCall call) {
  Str path;
  if (!ucpu_string_argument(process, 0, &path))
    return HOST_STOPPED;
  switch (call) {
    case UCPU_SYS_FILE_READ:
      return read_file(process, path);
    case UCPU_SYS_FILE_WRITE:
    case UCPU_SYS_FILE_APPEND:
      return write_file(process, path, call == UCPU_SYS_FILE_WRITE ? O_TRUNC : O_APPEND);
    case UCPU_SYS_FILE_DELETE:
      return give_status(process, files_remove(&process->files, AT_FDCWD, path, false));
    case UCPU_SYS_MKDIR:
      return give_status(process, make_folders(&process->files, path));
    case UCPU_SYS_DIR_LIST:
      return list_folder(process, path);
    default:
      return inspect_file(process, path, call == UCPU_SYS_FILE_SIZE);
  }
}
