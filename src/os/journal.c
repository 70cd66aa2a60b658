// The calls of files.h, each of which passes through the journal if there is one.

#include "os/clock.h"
#include "os/open_file.h"

enum { LONG_NUMBER = INT8_MIN };  // In place of a one-byte number: eight bytes follow.

void journal_forget_before(Journal *journal, uint64_t position) {
  size_t count = position - journal->forgotten;
  if (count == 0)
    return;
  journal->bytes.count -= count;
  memmove(journal->bytes.items, journal->bytes.items + count, journal->bytes.count);
  journal->forgotten = position;
}

void journal_forget_rest(Journal *journal) {
  journal->bytes.count = journal->position - journal->forgotten;
}

static bool is_replaying(const Files *files) {
  return UNLIKELY(files->journal) && files->journal->is_replaying;
}

// NULL past the end, where only a guest that runs code it has changed without a fence can get.
static const void *replay(Journal *journal, size_t size) {
  size_t offset = journal->position - journal->forgotten;
  if (size > journal->bytes.count - offset)
    return NULL;
  journal->position += size;
  return journal->bytes.items + offset;
}

static void record(Journal *journal, const void *bytes, size_t size) {
  journal->has_gap = journal->has_gap || journal->bytes.count + size > journal->limit ||
                     !bytes_append(&journal->bytes, bytes, size);
  journal->position = journal->forgotten + journal->bytes.count;
}

// Records the bytes, or fills them in.
static void pass_bytes(Files *files, void *bytes, size_t size) {
  if (LIKELY(!files->journal) || size == 0)
    return;
  if (!is_replaying(files)) {
    record(files->journal, bytes, size);
    return;
  }
  const void *recorded = replay(files->journal, size);
  if (recorded)
    memcpy(bytes, recorded, size);
}

static int64_t pass_number(Files *files, int64_t number) {
  int8_t small = (int8_t)(fits_signed(number, 8) ? number : LONG_NUMBER);
  pass_bytes(files, &small, sizeof small);
  if (small != LONG_NUMBER)
    return small;
  pass_bytes(files, &number, sizeof number);
  return number;
}

// The result of a call that is made only when it isn't being replayed.
#define PASS(call) pass_number(files, is_replaying(files) ? 0 : (int64_t)(call))

static void pass_text(Files *files, Str *text) {
  if (LIKELY(!files->journal))
    return;
  size_t size = (size_t)PASS(text->size);
  if (is_replaying(files)) {
    const char *recorded = replay(files->journal, size);
    *text = recorded ? (Str){recorded, size} : STR("");
  } else {
    record(files->journal, text->data, size);
  }
}

// libc looks at what is left of a limit on output.
static int64_t after_output(Files *files, int64_t result) {
  if (files->output_left < INT64_MAX)
    pass_bytes(files, &files->output_left, sizeof files->output_left);
  return result;
}

static int after_status(Files *files, int64_t result, struct stat *status) {
  if (result == 0)
    pass_bytes(files, status, sizeof *status);
  return (int)result;
}

uint64_t files_clock(Files *files, clockid_t clock) {
  return (uint64_t)PASS(clock_nanoseconds(clock));
}

bool files_print(Files *files, Str text) {
  return after_output(files, PASS(direct_print(files, text)));
}

bool files_flush(Files *files) {
  return is_replaying(files) || direct_flush(files);
}

bool files_read_line(Files *files, Str *line) {
  bool is_read = PASS(direct_read_line(files, line));
  if (is_read)
    pass_text(files, line);
  return is_read;
}

void files_unread(Files *files, size_t size) {
  if (!is_replaying(files))
    files->input_used -= size;
}

bool files_sleep(Files *files, uint64_t nanoseconds) {
  return is_replaying(files) || direct_sleep(files, nanoseconds);
}

int files_open(Files *files, int at, Str path, int flags, unsigned mode) {
  return (int)PASS(direct_open(files, at, path, flags, mode));
}

int files_close(Files *files, int descriptor) {
  return (int)PASS(direct_close(files, descriptor));
}

int files_duplicate(Files *files, int descriptor, int to, bool or_above) {
  return (int)PASS(direct_duplicate(files, descriptor, to, or_above));
}

int64_t files_read(Files *files, int descriptor, void *bytes, size_t size) {
  int64_t count = PASS(direct_read(files, descriptor, bytes, size));
  if (count > 0) {
    pass_bytes(files, bytes, min_u64((uint64_t)count, size));
    pass_bytes(files, &files->random_state, sizeof files->random_state);  // For /dev/random.
  }
  return count;
}

int64_t files_write(Files *files, int descriptor, const void *bytes, size_t size) {
  return after_output(files, PASS(direct_write(files, descriptor, bytes, size)));
}

int64_t files_seek(Files *files, int descriptor, int64_t offset, int whence) {
  return PASS(direct_seek(files, descriptor, offset, whence));
}

int files_truncate(Files *files, int descriptor, int64_t size) {
  return (int)after_output(files, PASS(direct_truncate(files, descriptor, size)));
}

int files_change_mode(Files *files, int descriptor, unsigned mode) {
  return (int)PASS(direct_change_mode(files, descriptor, mode));
}

int files_status(Files *files, int descriptor, struct stat *status) {
  return after_status(files, PASS(direct_status(files, descriptor, status)), status);
}

int files_flags(Files *files, int descriptor) {
  return (int)PASS(direct_flags(files, descriptor));
}

bool files_is_terminal(Files *files, int descriptor) {
  return PASS(direct_is_terminal(files, descriptor));
}

int files_next_entry(Files *files, int descriptor, FolderEntry *entry) {
  int result = (int)PASS(direct_next_entry(files, descriptor, entry));
  if (result == 0) {
    pass_text(files, &entry->name);
    entry->inode = (uint64_t)PASS(entry->inode);
    entry->type = (uint8_t)PASS(entry->type);
  }
  return result;
}

int files_path_status(Files *files, int at, Str path, PathUse use, struct stat *status) {
  return after_status(files, PASS(direct_path_status(files, at, path, use, status)), status);
}

int files_remove(Files *files, int at, Str path, bool is_folder) {
  return (int)PASS(direct_remove(files, at, path, is_folder));
}

int files_make_folder(Files *files, int at, Str path, unsigned mode) {
  return (int)PASS(direct_make_folder(files, at, path, mode));
}

int files_rename(Files *files, int from_at, Str from, int to_at, Str to) {
  return (int)PASS(direct_rename(files, from_at, from, to_at, to));
}

int files_change_directory(Files *files, Str path) {
  return (int)PASS(direct_change_directory(files, path));
}

static int after_path(Files *files, int64_t size, char path[PATH_MAX]) {
  if (size >= 0)
    pass_bytes(files, path, min_u64((uint64_t)size + 1, PATH_MAX));
  return (int)size;
}

int files_real_path(Files *files, Str name, char path[PATH_MAX]) {
  return after_path(files, PASS(direct_real_path(files, name, path)), path);
}

int files_directory(Files *files, char path[PATH_MAX]) {
  return after_path(files, PASS(direct_directory(files, path)), path);
}
