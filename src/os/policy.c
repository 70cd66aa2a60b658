// The file policy. A path is resolved by hand, one name at a time, judged, and then reached again
// from the root without following any link, so what is opened is what was judged.

#include "os/policy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

// One path being resolved.
typedef struct {
  const Policy *policy;
  Map *pins;  // If not NULL, everything on the way is added to it.
  bool is_guest;
  bool follows_last;
  char working[PATH_MAX];  // The host's working directory.
  char *path;              // What is resolved so far; empty for the root.
  size_t size;
  char rest[PATH_MAX];
  unsigned link_count;
  int error;    // The first one. The walk goes on by names alone, to learn where it would lead.
  bool exists;  // Whether `status` describes the end of `path`.
  bool is_refused;
  struct stat status;
} Walk;

static uint64_t identity(const struct stat *status) {
  return hash_mix(status->st_dev) ^ status->st_ino;
}

// The part of the path beneath the folder, empty or starting with a slash; NULL if it's outside.
static const char *part_beneath(const char *folder, const char *path) {
  size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
  bool is_inside = strncmp(folder, path, size) == 0 && (path[size] == '/' || path[size] == 0);
  return is_inside ? path + size : NULL;
}

static bool is_visible_beneath(const char *folder, const char *path) {
  const char *part = part_beneath(folder, path);
  return part && !strstr(part, "/.");
}

bool policy_is_open(const Policy *policy, const char *path) {
  for (size_t i = 0; i < policy->open_folders.count; i++)
    if (part_beneath(policy->open_folders.items[i], path))
      return true;
  return false;
}

static bool is_in_include_folder(const Policy *policy, const char *path) {
  for (size_t i = 0; i < policy->include_folders.count; i++)
    if (is_visible_beneath(policy->include_folders.items[i], path))
      return true;
  return false;
}

static bool is_in_working_folder(const Walk *walk) {
  return !walk->policy->is_sandbox && is_visible_beneath(walk->working, walk->path);
}

static bool is_on_way_to_open_folder(const Walk *walk) {
  const Folders *open = &walk->policy->open_folders;
  for (size_t i = 0; i < open->count; i++)
    if (part_beneath(walk->path, open->items[i]))
      return true;
  return false;
}

// Whether the guest may learn that this exists: it is within reach, or on the way there.
static bool is_known(const Walk *walk) {
  return is_on_way_to_open_folder(walk) || part_beneath(walk->path, walk->working) ||
         is_in_working_folder(walk) || policy_is_open(walk->policy, walk->path);
}

static void fail(Walk *walk, int error) {
  if (!walk->error)
    walk->error = error;
}

static void drop_last_name(Walk *walk) {
  while (walk->size > 0 && walk->path[--walk->size] != '/')
    continue;
  walk->path[walk->size] = 0;
}

// Puts the link's target in place of its name, ahead of `after`. False if it can't.
static bool follow_link(Walk *walk, const char *after) {
  char target[PATH_MAX];
  ssize_t size = readlink(walk->path, target, sizeof target);
  size_t after_size = strlen(after) + 1;
  if (size <= 0 || ++walk->link_count > MAX_LINKS || (size_t)size + after_size > PATH_MAX) {
    fail(walk, ELOOP);
    return false;
  }
  memmove(walk->rest + size, after, after_size);
  memcpy(walk->rest, target, (size_t)size);
  if (target[0] == '/')
    walk->size = 0;
  drop_last_name(walk);
  return true;
}

// Goes down into one name, and returns where the walk goes on.
static const char *enter(Walk *walk, Str name) {
  const char *after = name.data + name.size;
  bool is_last = after[strspn(after, "/")] == 0;
  if (walk->size + name.size + 2 > PATH_MAX) {
    fail(walk, ENAMETOOLONG);
    return "";
  }
  walk->size += (size_t)sprintf(walk->path + walk->size, "/%.*s", STR_ARGS(name));
  walk->exists = !walk->error && lstat(walk->path, &walk->status) == 0;
  if (!walk->exists) {
    if (!is_last || errno != ENOENT)
      fail(walk, errno);
    return after;
  }
  if (walk->pins && !map_put(walk->pins, identity(&walk->status), 1))
    fail(walk, ENOMEM);
  if (S_ISLNK(walk->status.st_mode) && (!is_last || walk->follows_last))
    return follow_link(walk, after) ? walk->rest : after;
  if (*after && !S_ISDIR(walk->status.st_mode))
    fail(walk, ENOTDIR);
  return after;
}

static void resolve(Walk *walk, const char *from, const char *path) {
  walk->path[0] = 0;
  if (!getcwd(walk->working, sizeof walk->working)) {
    walk->is_refused = true;
    walk->error = errno;
    return;
  }
  // A pinned path is walked from the root, to pin the folders above the working directory too.
  const char *start = path[0] == '/' ? "" : from ? from : walk->working;
  if (!from && !walk->pins && strlen(start) > 1) {
    walk->size = (size_t)sprintf(walk->path, "%s", start);
    start = "";
  }
  if (snprintf(walk->rest, PATH_MAX, "%s/%s", start, path) >= PATH_MAX)
    fail(walk, ENAMETOOLONG);
  if (!path[0])
    fail(walk, ENOENT);
  for (const char *at = walk->rest; *(at += strspn(at, "/"));) {
    Str name = {at, strcspn(at, "/")};
    if (str_equal(name, STR(".."))) {
      walk->is_refused |= walk->is_guest && !is_known(walk);
      walk->exists = false;
      drop_last_name(walk);
    }
    at = str_equal(name, STR(".")) || str_equal(name, STR("..")) ? at + name.size
                                                                 : enter(walk, name);
  }
  if (!walk->exists && !walk->error)
    walk->exists = lstat(walk->path, &walk->status) == 0;
}

static bool is_named_like_source(const char *path) {
  static const char suffixes[][5] = {"s", "asm", "inc", "h", "i", "mac", "pl", "def", "sx"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
    if (strcasecmp(dot + 1, suffixes[i]) == 0)
      return true;
  return false;
}

static bool allows(const Walk *walk, PathUse use) {
  const Policy *policy = walk->policy;
  // The host's own memory and environment are files there.
  if (walk->is_refused || part_beneath("/proc", walk->path))
    return false;
  // Another folder could be moved into an open one's place, and its hidden names with it.
  if (use == USE_CHANGE_ENTRY && is_on_way_to_open_folder(walk))
    return false;
  if (walk->is_guest && policy_is_open(policy, walk->path))
    return true;
  if (walk->exists && (S_ISCHR(walk->status.st_mode) || S_ISBLK(walk->status.st_mode)))
    return false;
  if (!walk->is_guest)
    return is_in_include_folder(policy, walk->path) || is_in_working_folder(walk) ||
           (!policy->is_sandbox && (policy_is_open(policy, walk->path) ||
                                    (use == USE_INCLUDE && is_named_like_source(walk->path))));
  // Libraries make a path absolute by looking at each folder on the way down.
  if (use == USE_INSPECT || use == USE_INSPECT_ENTRY)
    return is_known(walk);
  bool changes = use == USE_WRITE || use == USE_CHANGE_ENTRY;
  if (changes && walk->exists && map_get(&policy->pinned, identity(&walk->status)))
    return false;
  return is_in_working_folder(walk) &&
         !(use == USE_CHANGE_ENTRY && strcmp(walk->working, walk->path) == 0);
}

// Opens the folder that holds the resolved path's last name.
static int open_place(Location *place) {
  int folder = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
  char *name = place->path + 1;
  for (char *slash; folder >= 0 && (slash = strchr(name, '/')); name = slash + 1) {
    *slash = 0;
    int inner = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    *slash = '/';
    close(folder);
    folder = inner;
  }
  place->folder = folder;
  place->name = *name ? name : ".";
  return folder < 0 ? -errno : 0;
}

static int locate(const Policy *policy, Map *pins, const char *from, const char *path, PathUse use,
                  Location *place) {
  Walk walk = {.policy = policy,
               .pins = pins,
               .is_guest = use >= USE_READ,
               .follows_last = use < USE_INSPECT_ENTRY,
               .path = place->path};
  resolve(&walk, from, path);
  if (walk.size == 0)
    memcpy(place->path, "/", 2);
  place->exists = walk.exists;
  if (!allows(&walk, use))
    return POLICY_REFUSED;
  return walk.error ? -walk.error : open_place(place);
}

int policy_locate(const Policy *policy, const char *from, const char *path, PathUse use,
                  Location *place) {
  return locate(policy, NULL, from, path, use, place);
}

int policy_open_include(Policy *policy, const char *path, PathUse use) {
  Location place;
  int result = locate(policy, &policy->pinned, NULL, path, use, &place);
  if (result < 0)
    return result;
  int descriptor = openat(place.folder, place.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  result = descriptor < 0 ? -errno : descriptor;
  close(place.folder);
  struct stat status;
  if (descriptor >= 0 && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) {
    close(descriptor);
    return S_ISDIR(status.st_mode) ? -EISDIR : POLICY_REFUSED;
  }
  return result;
}

char *path_copy(const char *path) {
  char *copy = malloc(strlen(path) + 1);
  return copy ? memcpy(copy, path, strlen(path) + 1) : NULL;
}

static bool add_folder(Folders *folders, const char *path) {
  char resolved[PATH_MAX];
  struct stat status;
  if (!realpath(path, resolved) || stat(resolved, &status) != 0)
    return false;
  errno = S_ISDIR(status.st_mode) ? ENOMEM : ENOTDIR;
  char *copy = S_ISDIR(status.st_mode) ? path_copy(resolved) : NULL;
  if (copy && VEC_PUSH(folders, copy))
    return true;
  free(copy);
  return false;
}

bool policy_open_folder(Policy *policy, const char *path) {
  return add_folder(&policy->open_folders, path);
}

bool policy_add_include_folder(Policy *policy, const char *path) {
  return add_folder(&policy->include_folders, path);
}

bool policy_add_source(Policy *policy, const char *path) {
  char resolved[PATH_MAX];
  Walk walk = {.policy = policy, .pins = &policy->pinned, .follows_last = true, .path = resolved};
  resolve(&walk, NULL, path);
  if (walk.error) {
    errno = walk.error;
    return false;
  }
  // The folder as it was named: a source that is a link must not open its target's folder.
  const char *slash = strrchr(path, '/');
  (void)snprintf(resolved, sizeof resolved, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
  return add_folder(&policy->include_folders, resolved);
}

static void free_folders(Folders *folders) {
  for (size_t i = 0; i < folders->count; i++)
    free(folders->items[i]);
  VEC_FREE(folders);
}

void policy_free(Policy *policy) {
  free_folders(&policy->open_folders);
  free_folders(&policy->include_folders);
  map_free(&policy->pinned);
}
