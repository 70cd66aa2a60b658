#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_and_close(int descriptor, const char *bytes, size_t size) {
  ssize_t written = 0;
  while (size > 0 && (written = write(descriptor, bytes, size)) > 0) {
    bytes += written;
    size -= (size_t)written;
  }
  return close(descriptor) == 0 && written >= 0;
}

static bool replace(const char *path, const void *bytes, size_t size, mode_t mode) {
  char partial[PATH_MAX];
  int folder_size = (int)(basename(path) - path);
  if (snprintf(partial, sizeof partial, "%.*s.trine-XXXXXX", folder_size, path) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return false;
  }
  int descriptor = mkstemp(partial);
  if (descriptor < 0)
    return false;
  mode_t mask = umask(0);
  umask(mask);
  fchmod(descriptor, mode & ~mask);  // Not every file system has modes.
  if (write_and_close(descriptor, bytes, size) && rename(partial, path) == 0)
    return true;
  int error = errno;
  unlink(partial);
  errno = error;
  return false;
}

// A name like /dev/stderr, for a stream that has been sent to a file. -1 for any other.
static int standard_stream_of(const struct stat *file) {
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    struct stat status;
    if (fstat(stream, &status) == 0 && status.st_dev == file->st_dev &&
        status.st_ino == file->st_ino)
      return stream;
  }
  return -1;
}

bool output_write(const char *path, const void *bytes, size_t size, bool is_executable) {
  struct stat status;
  char resolved[PATH_MAX];
  if (stat(path, &status) == 0) {
    int stream = standard_stream_of(&status);
    if (stream >= 0 || !S_ISREG(status.st_mode)) {
      int descriptor = stream >= 0 ? dup(stream) : open(path, O_WRONLY);
      return descriptor >= 0 && write_and_close(descriptor, bytes, size);
    }
    if (realpath(path, resolved))
      path = resolved;
  }
  // A signal in between would leave the partial file behind.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  bool is_written = replace(path, bytes, size, is_executable ? 0777 : 0666);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return is_written;
}

bool is_same_file(const char *path, const char *other_path) {
  struct stat one, other;
  return stat(path, &one) == 0 && S_ISREG(one.st_mode) && stat(other_path, &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
