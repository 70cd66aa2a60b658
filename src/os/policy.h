// The file policy: which of the host's files a guest, or a source's includes, may reach.
//
// A path is judged by where it leads once `..` and symbolic links are resolved, and a source by its
// identity, so no other name for a file gets round a rule. A zeroed Policy is the default one.
#pragma once

#include <limits.h>

#include "base/diag.h"
#include "base/map.h"

typedef VEC(char *) Folders;  // Absolute, and free of links.

typedef struct {
  bool is_sandbox;          // The working directory is closed, to the guest and to includes.
  Folders open_folders;     // --dir
  Folders include_folders;  // -I, and the sources' folders.
  Map pinned;               // The sources, and every folder and link on the way to one.
} Policy;

// These return false and set errno when the path leads nowhere or memory runs out.
bool policy_open_folder(Policy *policy, const char *path);
bool policy_add_include_folder(Policy *policy, const char *path);
// An input file: the guest can't change it, and includes may come from its folder.
bool policy_add_source(Policy *policy, const char *path);
void policy_free(Policy *policy);

typedef enum {
  USE_INCLUDE,  // .include, #include, .import
  USE_INCBIN,
  USE_READ,  // From here on, by the guest.
  USE_WRITE,
  USE_INSPECT,  // Asking whether it exists and what it is.
  // These two mean the entry in its folder: a link at the end of the path isn't followed.
  USE_INSPECT_ENTRY,
  USE_CHANGE_ENTRY,  // Making, removing or renaming.
} PathUse;

// In place of a negated errno: the policy said no.
enum { POLICY_REFUSED = -4096 };

// Opens a regular file for USE_INCLUDE or USE_INCBIN, and keeps the guest from changing it. Returns
// a descriptor, POLICY_REFUSED or a negated errno.
int policy_open_include(Policy *policy, const char *path, PathUse use);

// Where an allowed path leads, for the *at() calls. None of them may follow `name` as a link.
typedef struct {
  int folder;  // A descriptor, which the caller closes.
  const char *name;
  bool exists;
  char path[PATH_MAX];  // Absolute, and free of links.
} Location;

// A relative path starts at the absolute path `from`, or if that is NULL, at the working directory.
// Returns 0, POLICY_REFUSED or a negated errno.
int policy_locate(const Policy *policy, const char *from, const char *path, PathUse use,
                  Location *place);
// Whether a Location's path lies in a folder that is open fully.
bool policy_is_open(const Policy *policy, const char *path);
// For the caller to free; NULL when memory has run out.
char *path_copy(const char *path);
