// The table of descriptors, and the calls that take one.

#include <unistd.h>

#include "os/clock.h"
#include "os/open_file.h"

static void release_resources(OpenFile *file) {
  if (file->entries)
    closedir(file->entries);
  else if (file->kind == FILE_HOST)
    close(file->host);
  free(file->path);
}

static void release(OpenFile *file) {
  if (file && --file->users == 0) {
    release_resources(file);
    free(file);
  }
}

static int first_free(const Files *files, int from) {
  for (int descriptor = from; descriptor < FILES_MAX_OPEN; descriptor++)
    if (!files->open[descriptor])
      return descriptor;
  return -EMFILE;
}

int files_add(Files *files, OpenFile file) {
  int descriptor = first_free(files, 0);
  OpenFile *copy = descriptor >= 0 ? malloc(sizeof *copy) : NULL;
  if (!copy) {
    release_resources(&file);
    return descriptor < 0 ? descriptor : -ENOMEM;
  }
  *copy = file;
  copy->users = 1;
  files->open[descriptor] = copy;
  return descriptor;
}

bool files_init(Files *files) {
  enum { FREE_ENTRIES = 256, ENTRY_BYTES = 4096 };
  files->entries_left = FREE_ENTRIES + files->output_left / ENTRY_BYTES;
  const StandardStreams *streams = &files->streams;
  for (int stream = GUEST_STDIN; stream <= GUEST_STDERR; stream++) {
    OpenFile file = {.kind = FILE_STANDARD,
                     .stream = stream,
                     .host = streams->uses_descriptors ? streams->descriptors[stream] : -1,
                     .flags = stream == GUEST_STDIN ? O_RDONLY : O_WRONLY};
    if (files_add(files, file) < 0)
      return false;
    files->standard[stream] = files->open[stream];
    files->standard[stream]->users++;
  }
  return true;
}

void files_free(Files *files) {
  for (size_t i = 0; i < COUNT_OF(files->open); i++)
    release(files->open[i]);
  for (size_t i = 0; i < COUNT_OF(files->standard); i++)
    release(files->standard[i]);
  free(files->directory);
  VEC_FREE(&files->output);
  VEC_FREE(&files->input);
}

void file_examine(OpenFile *file) {
  struct stat status;
  if (!file->is_examined && file->host >= 0 && fstat(file->host, &status) == 0) {
    file->is_terminal = S_ISCHR(status.st_mode) && isatty(file->host);
    file->may_block = file->is_terminal || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
  }
  file->is_examined = true;
}

int direct_close(Files *files, int descriptor) {
  if (!files_get(files, descriptor))
    return -EBADF;
  release(files->open[descriptor]);
  files->open[descriptor] = NULL;
  return 0;
}

int direct_duplicate(Files *files, int descriptor, int to, bool or_above) {
  OpenFile *file = files_get(files, descriptor);
  if (!file || to < 0 || to >= FILES_MAX_OPEN)
    return -EBADF;
  if (or_above && (to = first_free(files, to)) < 0)
    return to;
  file->users++;
  release(files->open[to]);
  files->open[to] = file;
  return to;
}

int64_t direct_read(Files *files, int descriptor, void *bytes, size_t size) {
  OpenFile *file = files_get(files, descriptor);
  if (!file || (file->flags & O_ACCMODE) == O_WRONLY)
    return -EBADF;
  if (size == 0 || file->kind == FILE_NULL)
    return 0;
  // Input that never ends would otherwise keep one call of libc going for ever.
  if (files->machine->is_interrupted)
    return files_stop(files, STOP_INTERRUPT);
  if (file->kind == FILE_STANDARD)
    return standard_read(files, file, bytes, size);
  if (file->kind == FILE_HOST)
    return host_read(files, file, bytes, size);
  if (file->kind == FILE_RANDOM)
    random_fill(&files->random_state, bytes, size);
  else
    memset(bytes, 0, size);
  return (int64_t)size;
}

// Lengthening a file without writing counts as output too. False when that passes the limit.
static bool charge_growth(Files *files, const OpenFile *file, int64_t new_size) {
  struct stat status;
  if (fstat(file->host, &status) != 0 || new_size <= status.st_size)
    return true;
  uint64_t growth = (uint64_t)(new_size - status.st_size);
  if (growth > files->output_left)
    return false;
  files->output_left -= growth;
  return true;
}

static int64_t write_host_file(Files *files, OpenFile *file, const void *bytes, size_t size) {
  bool is_limited = files->output_left < INT64_MAX;
  if (is_limited && size > 0 && !charge_growth(files, file, lseek(file->host, 0, SEEK_CUR)))
    return files_stop(files, STOP_OUTPUT_LIMIT);
  size_t allowed = min_u64(size, files->output_left);
  int64_t count = host_write(files, file, bytes, allowed);
  if (count < 0)
    return count == -EINTR ? files_stop(files, STOP_INTERRUPT) : count;
  files->output_left -= (uint64_t)count;
  return allowed < size ? files_stop(files, STOP_OUTPUT_LIMIT) : count;
}

int64_t direct_write(Files *files, int descriptor, const void *bytes, size_t size) {
  OpenFile *file = files_get(files, descriptor);
  if (!file || (file->flags & O_ACCMODE) == O_RDONLY)
    return -EBADF;
  if (file->kind == FILE_HOST)
    return write_host_file(files, file, bytes, size);
  if (file->kind == FILE_STANDARD && !standard_write(files, file, bytes, size))
    return FILES_STOPPED;
  return (int64_t)size;
}

int64_t direct_seek(Files *files, int descriptor, int64_t offset, int whence) {
  OpenFile *file = files_get(files, descriptor);
  if (!file)
    return -EBADF;
  if (file->entries) {
    if (offset != 0 || whence != SEEK_SET)
      return -EINVAL;
    rewinddir(file->entries);
    return 0;
  }
  // Seeking in an output stream could overwrite what others have put in a log.
  if (file->kind == FILE_STANDARD && (file->stream != GUEST_STDIN || file->host < 0))
    return -ESPIPE;
  off_t position = file->host < 0 ? 0 : lseek(file->host, offset, whence);
  return position < 0 ? -errno : position;
}

int direct_truncate(Files *files, int descriptor, int64_t size) {
  OpenFile *file = files_get(files, descriptor);
  if (!file)
    return -EBADF;
  if (file->kind != FILE_HOST || (file->flags & O_ACCMODE) == O_RDONLY)
    return -EINVAL;
  if (!charge_growth(files, file, size))
    return files_stop(files, STOP_OUTPUT_LIMIT);
  return ftruncate(file->host, size) == 0 ? 0 : -errno;
}

// Others never get to write, and no bit of a program that runs as its owner can be set.
int direct_change_mode(Files *files, int descriptor, unsigned mode) {
  OpenFile *file = files_get(files, descriptor);
  if (!file)
    return -EBADF;
  if (file->kind != FILE_HOST || (file->flags & O_ACCMODE) == O_RDONLY)
    return -EPERM;
  return fchmod(file->host, mode & 0755) == 0 ? 0 : -errno;
}

int direct_status(Files *files, int descriptor, struct stat *status) {
  OpenFile *file = files_get(files, descriptor);
  if (!file)
    return -EBADF;
  if (file->host >= 0)
    return fstat(file->host, status) == 0 ? 0 : -errno;
  *status = (struct stat){.st_mode = (file->kind == FILE_STANDARD ? S_IFIFO : S_IFCHR) | 0666,
                          .st_nlink = 1,
                          .st_blksize = PAGE_BYTES};
  return 0;
}

int direct_flags(Files *files, int descriptor) {
  OpenFile *file = files_get(files, descriptor);
  return file ? file->flags : -EBADF;
}

bool direct_is_terminal(Files *files, int descriptor) {
  OpenFile *file = files_get(files, descriptor);
  if (file)
    file_examine(file);
  return file && file->is_terminal;
}

static bool is_hidden(const Files *files, const OpenFile *folder, const char *name) {
  if (name[0] != '.' || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
    return false;
  Location place;
  if (policy_locate(files->policy, folder->path, name, USE_INSPECT_ENTRY, &place) < 0)
    return true;
  close(place.folder);
  return false;
}

int direct_next_entry(Files *files, int descriptor, FolderEntry *entry) {
  OpenFile *file = files_get(files, descriptor);
  if (!file || !file->path)
    return file ? -ENOTDIR : -EBADF;
  if (!file->entries && !(file->entries = fdopendir(file->host)))
    return -errno;
  const struct dirent *next = readdir(file->entries);
  while (next && is_hidden(files, file, next->d_name))
    next = readdir(file->entries);
  *entry = next ? (FolderEntry){str_from(next->d_name), next->d_ino, next->d_type}
                : (FolderEntry){STR(""), 0, 0};
  return 0;
}
