// What the parts of the file table share: an open file, and transfers that an interrupt can end.
#pragma once

#include <dirent.h>

#include "os/files.h"

typedef enum {
  FILE_STANDARD,
  FILE_HOST,
  FILE_NULL,  // These three devices are imitated, and never touch the host's.
  FILE_ZERO,
  FILE_RANDOM,
} FileKind;

struct OpenFile {
  FileKind kind;
  int stream;  // Of a standard one.
  int host;    // The host's descriptor, or -1.
  int flags;
  unsigned users;
  bool is_examined;  // Whether the next two are known.
  bool is_terminal;
  bool may_block;
  char *path;  // Of a folder.
  DIR *entries;
};

static inline OpenFile *files_get(const Files *files, int descriptor) {
  return descriptor >= 0 && descriptor < FILES_MAX_OPEN ? files->open[descriptor] : NULL;
}

// Gives a descriptor to a copy of the file. Takes over its resources, even on failure.
int files_add(Files *files, OpenFile file);
void file_examine(OpenFile *file);

// Sets Machine.stop and returns FILES_STOPPED.
int files_stop(Files *files, StopReason reason);
int64_t host_read(Files *files, OpenFile *file, void *bytes, size_t size);
// Writes until all is written, an error occurs, or it is both blocked and interrupted (-EINTR).
int64_t host_write(Files *files, OpenFile *file, const uint8_t *bytes, size_t size);

int64_t standard_read(Files *files, OpenFile *file, void *bytes, size_t size);
// False when the machine has been stopped.
bool standard_write(Files *files, OpenFile *file, const void *bytes, size_t size);

// As policy_locate(), but a refusal is a warning and -EACCES.
int files_locate(Files *files, int at, Str path, PathUse use, Location *place);

// The calls of files.h as the host carries them out. journal.c stands in front of them.
bool direct_print(Files *files, Str text);
bool direct_flush(Files *files);
bool direct_read_line(Files *files, Str *line);
bool direct_sleep(Files *files, uint64_t nanoseconds);
int direct_open(Files *files, int at, Str path, int flags, unsigned mode);
int direct_close(Files *files, int descriptor);
int direct_duplicate(Files *files, int descriptor, int to, bool or_above);
int64_t direct_read(Files *files, int descriptor, void *bytes, size_t size);
int64_t direct_write(Files *files, int descriptor, const void *bytes, size_t size);
int64_t direct_seek(Files *files, int descriptor, int64_t offset, int whence);
int direct_truncate(Files *files, int descriptor, int64_t size);
int direct_change_mode(Files *files, int descriptor, unsigned mode);
int direct_status(Files *files, int descriptor, struct stat *status);
int direct_flags(Files *files, int descriptor);
bool direct_is_terminal(Files *files, int descriptor);
int direct_next_entry(Files *files, int descriptor, FolderEntry *entry);
int direct_path_status(Files *files, int at, Str path, PathUse use, struct stat *status);
int direct_remove(Files *files, int at, Str path, bool is_folder);
int direct_make_folder(Files *files, int at, Str path, unsigned mode);
int direct_rename(Files *files, int from_at, Str from, int to_at, Str to);
int direct_change_directory(Files *files, Str path);
int direct_real_path(Files *files, Str name, char path[PATH_MAX]);
int direct_directory(Files *files, char path[PATH_MAX]);
