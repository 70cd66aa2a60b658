// The guest's file table: its descriptors, its standard streams and its limit on output.
//
// Every personality reaches the host's files through this, and so through the policy. Results are
// those of system calls: a negated errno on failure. FILES_STOPPED means that Machine.stop has been
// set, by an interrupt, the output limit or a broken standard stream; return HOST_STOPPED then.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "engine/machine.h"
#include "os/journal.h"
#include "os/policy.h"

enum { FILES_STOPPED = -4097, FILES_MAX_OPEN = 256, FILES_MOST_GIVEN_BACK = 1 << 24 };
enum { GUEST_STDIN, GUEST_STDOUT, GUEST_STDERR };

// Where the standard streams lead. With a zeroed one, input is empty and output is dropped.
typedef struct {
  bool uses_descriptors;
  int descriptors[3];  // The host's. They are never closed.
  // Otherwise these, either of which may be NULL. `read` gives 0 at the end, and `write` takes all
  // of the bytes or returns false.
  size_t (*read)(void *user, void *bytes, size_t size);
  bool (*write)(void *user, int stream, const void *bytes, size_t size);
  void *user;
} StandardStreams;

typedef struct OpenFile OpenFile;

typedef struct {
  Machine *machine;
  const Policy *policy;  // NULL refuses every path.
  Diags *diags;
  StandardStreams streams;
  uint64_t output_left;   // To standard streams and files together.
  uint64_t entries_left;  // How many more files and folders the guest may have made.
  int output_error;       // The errno with which a standard stream broke, or 0.
  OpenFile *open[FILES_MAX_OPEN];
  OpenFile *standard[3];  // Kept even when the guest closes their descriptors.
  char *directory;        // The guest's working directory, once it has changed it.
  Bytes output;           // Waiting to go to the standard stream `output_file`.
  OpenFile *output_file;
  unsigned burst_count;  // Of writes in the tick `burst_tick`.
  uint64_t burst_tick;
  Bytes input;  // Read ahead from the standard input, and used up to `input_used`.
  size_t input_used;
  uint64_t random_state;
  Journal *journal;  // A debugger's, or NULL.
} Files;

// The caller has set the fields up to `output_left`. False when memory has run out.
bool files_init(Files *files);
void files_free(Files *files);

// The console, for simulators' services. Printing is buffered unless it goes to a terminal, and is
// flushed before the guest waits. These return false when the machine has been stopped.
bool files_print(Files *files, Str text);
bool files_flush(Files *files);
// The next line of input with its line end, valid until the next call; empty at the end of input.
bool files_read_line(Files *files, Str *line);
// Puts back the end of the line that was just read.
void files_unread(Files *files, size_t size);

// In nanoseconds. Any time that a guest sees comes from here.
uint64_t files_clock(Files *files, clockid_t clock);
bool files_sleep(Files *files, uint64_t nanoseconds);

// `at` is a guest's descriptor for a folder, or AT_FDCWD. Flags are the host's.
int files_open(Files *files, int at, Str path, int flags, unsigned mode);
int files_close(Files *files, int descriptor);
// Takes `to`, or if `or_above`, the first free descriptor from there.
int files_duplicate(Files *files, int descriptor, int to, bool or_above);
int64_t files_read(Files *files, int descriptor, void *bytes, size_t size);
// Makes bytes that were just read come again, from a file that can seek or the standard input.
void files_give_back(Files *files, int descriptor, Str bytes);
int64_t files_write(Files *files, int descriptor, const void *bytes, size_t size);
int64_t files_seek(Files *files, int descriptor, int64_t offset, int whence);
int files_truncate(Files *files, int descriptor, int64_t size);
// Only for a file that is open for writing.
int files_change_mode(Files *files, int descriptor, unsigned mode);
int files_status(Files *files, int descriptor, struct stat *status);
// The flags that it was opened with.
int files_flags(Files *files, int descriptor);
bool files_is_terminal(Files *files, int descriptor);

typedef struct {
  Str name;  // Valid until the folder's next entry; empty after the last.
  uint64_t inode;
  uint8_t type;  // A DT_ value.
} FolderEntry;

// Leaves out the entries that the policy hides.
int files_next_entry(Files *files, int descriptor, FolderEntry *entry);

// `use` is USE_INSPECT or USE_INSPECT_ENTRY.
int files_path_status(Files *files, int at, Str path, PathUse use, struct stat *status);
int files_remove(Files *files, int at, Str path, bool is_folder);
int files_make_folder(Files *files, int at, Str path, unsigned mode);
int files_rename(Files *files, int from_at, Str from, int to_at, Str to);
int files_change_directory(Files *files, Str path);
// These give the length of the absolute path.
int files_real_path(Files *files, Str name, char path[PATH_MAX]);
int files_directory(Files *files, char path[PATH_MAX]);
