// Finds the file that an include names, for every language that has includes.
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "asm/assemble.h"

// Looks in the folder of the file `from`, unless that is NULL, and then in the given folders.
// Returns a descriptor for the caller to close, or -1 with errno set: ENOENT when no place has it.
int include_open(const AsmFiles *files, const char *from, Str name, AsmFileUse use,
                 char path[PATH_MAX]);

// The same for every name that a file has.
static inline uint64_t include_identity(const struct stat *status) {
  return hash_mix(status->st_dev) ^ status->st_ino;
}
