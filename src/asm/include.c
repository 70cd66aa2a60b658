#include "asm/include.h"

#include <errno.h>
#include <stdio.h>

static int open_in(const AsmFiles *files, Str folder, Str name, AsmFileUse use,
                   char path[PATH_MAX]) {
  const char *slash = folder.size == 0 || str_ends_with(folder, STR("/")) ? "" : "/";
  if (snprintf(path, PATH_MAX, "%.*s%s%.*s", STR_ARGS(folder), slash, STR_ARGS(name)) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return -1;
  }
  return files->open(files->user, path, use);
}

int include_open(const AsmFiles *files, const char *from, Str name, AsmFileUse use,
                 char path[PATH_MAX]) {
  if (!files->open) {
    errno = EACCES;
    return -1;
  }
  if (str_starts_with(name, STR("/")))
    return open_in(files, STR(""), name, use, path);
  int error = ENOENT;
  for (size_t place = from ? 0 : 1; place <= files->folder_count; place++) {
    const char *slash = place == 0 ? strrchr(from, '/') : NULL;
    Str folder = place > 0 ? str_from(files->folders[place - 1])
                           : str_between(from, slash ? slash + 1 : from);
    int descriptor = open_in(files, folder, name, use, path);
    if (descriptor >= 0)
      return descriptor;
    if (error == ENOENT && errno != ENOTDIR)
      error = errno;
  }
  errno = error;
  return -1;
}
