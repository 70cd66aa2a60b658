// The file calls that take a path. Each asks the policy where the path leads.

#include <stdio.h>
#include <unistd.h>

#include "os/open_file.h"

static int refuse(Files *files, Str path, PathUse use) {
  // Libraries look for files as a matter of course, so only a refused use is worth a warning.
  if (use == USE_INSPECT || use == USE_INSPECT_ENTRY) {
    diag_log(files->diags, DIAG_INFO, "the program may not look at '%.*s'", STR_ARGS(path));
    return -EACCES;
  }
  diag_warning(files->diags, NO_SPAN, "the program may not %s '%.*s'; --dir opens a folder to it",
               use == USE_READ ? "read" : "change", (int)min_u64(path.size, 200), path.data);
  return -EACCES;
}

int files_locate(Files *files, int at, Str path, PathUse use, Location *place) {
  char name[PATH_MAX];
  if (path.size >= sizeof name)
    return -ENAMETOOLONG;
  if (path.size == 0 || memchr(path.data, 0, path.size))
    return -ENOENT;
  memcpy(name, path.data, path.size);
  name[path.size] = 0;
  const char *from = files->directory;
  if (at != AT_FDCWD && name[0] != '/') {
    const OpenFile *folder = files_get(files, at);
    if (!folder || !folder->path)
      return folder ? -ENOTDIR : -EBADF;
    from = folder->path;
  }
  int result =
      files->policy ? policy_locate(files->policy, from, name, use, place) : POLICY_REFUSED;
  return result == POLICY_REFUSED ? refuse(files, path, use) : result;
}

// Closes the place after a call that returned `result` and set errno.
static int leave(const Location *place, int result) {
  result = result < 0 ? -errno : result;
  close(place->folder);
  return result;
}

// Each file and folder takes up room that no write accounts for. Closes the place if it refuses.
static bool may_make_entry(Files *files, const Location *place) {
  if (files->entries_left > 0)
    return true;
  close(place->folder);
  diag_warning(files->diags, NO_SPAN,
               "the program has made as many files and folders as --max-output allows");
  return false;
}

// Gives -ENODEV for an ordinary path.
static int open_special(Files *files, Str path, int flags) {
  static const struct {
    char path[16];
    FileKind kind;
    int stream;
  } devices[] = {
      {"/dev/null", FILE_NULL, 0},
      {"/dev/zero", FILE_ZERO, 0},
      {"/dev/random", FILE_RANDOM, 0},
      {"/dev/urandom", FILE_RANDOM, 0},
      {"/dev/stdin", FILE_STANDARD, GUEST_STDIN},
      {"/dev/stdout", FILE_STANDARD, GUEST_STDOUT},
      {"/dev/stderr", FILE_STANDARD, GUEST_STDERR},
  };
  for (size_t i = 0; i < COUNT_OF(devices); i++) {
    if (!str_equal(path, str_from(devices[i].path)))
      continue;
    if (devices[i].kind == FILE_STANDARD)
      return direct_duplicate(files, devices[i].stream, 0, true);
    return files_add(files, (OpenFile){.kind = devices[i].kind, .host = -1, .flags = flags});
  }
  // glibc opens this by itself. A guest's time zone is UTC, which is what it falls back to.
  return str_equal(path, STR("/etc/localtime")) ? -ENOENT : -ENODEV;
}

static bool is_link(Files *files, int at, Str path) {
  struct stat status;
  return direct_path_status(files, at, path, USE_INSPECT_ENTRY, &status) == 0 &&
         S_ISLNK(status.st_mode);
}

int direct_open(Files *files, int at, Str path, int flags, unsigned mode) {
  flags &= O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_DIRECTORY | O_NOFOLLOW;
  int result = open_special(files, path, flags);
  if (result != -ENODEV)
    return result;
  // The policy follows links before the host could decline to.
  bool must_be_new = (flags & O_CREAT) && (flags & O_EXCL);
  if ((must_be_new || (flags & O_NOFOLLOW)) && is_link(files, at, path))
    return must_be_new ? -EEXIST : flags & O_DIRECTORY ? -ENOTDIR : -ELOOP;
  bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC));
  Location place;
  result = files_locate(files, at, path, writes ? USE_WRITE : USE_READ, &place);
  if (result < 0)
    return result;
  bool makes = (flags & O_CREAT) && !place.exists;
  if (makes && !may_make_entry(files, &place))
    return -EDQUOT;
  // Without O_NONBLOCK, opening a named pipe would wait where no interrupt can end it.
  int host_flags = flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  int host = leave(&place, openat(place.folder, place.name, host_flags, mode & 0777));
  if (host < 0)
    return host;
  files->entries_left -= makes;
  OpenFile file = {.kind = FILE_HOST, .host = host, .flags = flags};
  struct stat status;
  if (fstat(host, &status) == 0 && S_ISDIR(status.st_mode) &&
      !(file.path = path_copy(place.path))) {
    close(host);
    return -ENOMEM;
  }
  return files_add(files, file);
}

int direct_path_status(Files *files, int at, Str path, PathUse use, struct stat *status) {
  Location place;
  int result = files_locate(files, at, path, use, &place);
  if (result < 0)
    return result;
  return leave(&place, fstatat(place.folder, place.name, status, AT_SYMLINK_NOFOLLOW));
}

int direct_remove(Files *files, int at, Str path, bool is_folder) {
  Location place;
  int result = files_locate(files, at, path, USE_CHANGE_ENTRY, &place);
  if (result < 0)
    return result;
  result = leave(&place, unlinkat(place.folder, place.name, is_folder ? AT_REMOVEDIR : 0));
  files->entries_left += result == 0;
  return result;
}

int direct_make_folder(Files *files, int at, Str path, unsigned mode) {
  // One call of UCPU's may make thousands, each deeper than the last.
  if (files->machine->is_interrupted)
    return files_stop(files, STOP_INTERRUPT);
  struct stat status;
  if (direct_path_status(files, at, path, USE_INSPECT_ENTRY, &status) == 0)
    return -EEXIST;
  Location place;
  int result = files_locate(files, at, path, USE_CHANGE_ENTRY, &place);
  if (result < 0 || !may_make_entry(files, &place))
    return result < 0 ? result : -EDQUOT;
  result = leave(&place, mkdirat(place.folder, place.name, mode & 0777));
  files->entries_left -= result == 0;
  return result;
}

static bool is_folder(const Location *place) {
  struct stat status;
  return fstatat(place->folder, place->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         S_ISDIR(status.st_mode);
}

int direct_rename(Files *files, int from_at, Str from, int to_at, Str to) {
  Location source;
  Location target;
  int result = files_locate(files, from_at, from, USE_CHANGE_ENTRY, &source);
  if (result < 0)
    return result;
  result = files_locate(files, to_at, to, USE_CHANGE_ENTRY, &target);
  if (result == 0) {
    // Moving a folder into or out of an open one would change which of its names are hidden.
    bool crosses = is_folder(&source) && policy_is_open(files->policy, source.path) !=
                                             policy_is_open(files->policy, target.path);
    result = leave(&target,
                   crosses ? 0 : renameat(source.folder, source.name, target.folder, target.name));
    if (crosses)
      result = refuse(files, from, USE_CHANGE_ENTRY);
    // The file that is replaced is gone.
    files->entries_left += result == 0 && target.exists && strcmp(source.path, target.path) != 0;
  }
  close(source.folder);
  return result;
}

int direct_change_directory(Files *files, Str path) {
  Location place;
  int result = files_locate(files, AT_FDCWD, path, USE_READ, &place);
  if (result < 0)
    return result;
  result = leave(&place,
                 openat(place.folder, place.name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (result < 0)
    return result;
  close(result);
  char *directory = path_copy(place.path);
  if (!directory)
    return -ENOMEM;
  free(files->directory);
  files->directory = directory;
  return 0;
}

int direct_real_path(Files *files, Str name, char path[PATH_MAX]) {
  Location place;
  int result = files_locate(files, AT_FDCWD, name, USE_INSPECT, &place);
  if (result < 0)
    return result;
  close(place.folder);
  return place.exists ? snprintf(path, PATH_MAX, "%s", place.path) : -ENOENT;
}

int direct_directory(Files *files, char path[PATH_MAX]) {
  if (!files->policy)
    return -EACCES;
  if (files->directory)
    return snprintf(path, PATH_MAX, "%s", files->directory);
  return getcwd(path, PATH_MAX) ? (int)strlen(path) : -errno;
}
