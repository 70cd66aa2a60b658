// <stdio.h>, apart from formatted input and output.

#include <stdio.h>

#include "os/clock.h"
#include "os/libc/stream.h"
#include "os/libc/tables.h"

#define GUEST_EOF UINT64_MAX

enum { UNIQUE_LETTERS = 6 };

// For the functions that come in both kinds, the variant says which argument is the stream, or
// that there is none and it is the standard one.
enum { STANDARD = ISA_ARGUMENT_COUNT };

static Stream *stream_argument(Call *call, unsigned number) {
  return stream_find(call, argument(call, number));
}

static uint64_t put_byte(Call *call, Stream *stream, uint8_t byte) {
  return stream && stream_write(call, stream, &byte, 1) ? byte : GUEST_EOF;
}

static uint64_t run_putchar(Call *call) {
  return put_byte(call, stream_standard(call, GUEST_STDOUT), (uint8_t)int_argument(call, 0));
}

static uint64_t run_fputc(Call *call) {
  return put_byte(call, stream_argument(call, 1), (uint8_t)int_argument(call, 0));
}

static uint64_t run_overflow(Call *call) {
  return put_byte(call, stream_argument(call, 0), (uint8_t)int_argument(call, 1));
}

static uint64_t run_puts(Call *call) {
  Str text = guest_string(call, argument(call, 0));
  Stream *stream = call_stopped(call) ? NULL : stream_standard(call, GUEST_STDOUT);
  bool is_written = stream && stream_write(call, stream, text.data, text.size) &&
                    stream_write(call, stream, "\n", 1);
  return is_written ? min_u64(text.size + 1, INT_MAX) : GUEST_EOF;
}

static uint64_t run_fputs(Call *call) {
  Str text = guest_string(call, argument(call, 0));
  Stream *stream = stream_argument(call, 1);
  return stream && stream_write(call, stream, text.data, text.size) ? 1 : GUEST_EOF;
}

// The variant is 1 for the checked form, which has the buffer's size as its second argument.
static uint64_t transfer_items(Call *call, Access access) {
  unsigned skipped = call_variant(call);
  uint64_t item_size = argument(call, 1 + skipped);
  uint64_t count = argument(call, 2 + skipped);
  Stream *stream = stream_argument(call, 3 + skipped);
  uint64_t address = argument(call, 0);
  uint64_t size;
  if (__builtin_mul_overflow(item_size, count, &size))
    size = UINT64_MAX;
  if (!stream || size == 0)
    return 0;
  if (access == ACCESS_READ) {
    const void *bytes = guest_span(call, address, size, access);
    return bytes && stream_write(call, stream, bytes, size) ? count : 0;
  }
  // Programs ask for more than their buffer holds when they know that the file is short.
  uint64_t room = memory_extent(&call->machine->memory, address, size, access);
  size_t done = stream_read(call, stream, guest_range(call, address, room, access), room);
  observe_access(call, access, address, done);
  if (done == room && room < size && stream_fill(call, stream))
    call_access_fault(call, address, size, access);
  return done / item_size;
}

static uint64_t run_fwrite(Call *call) {
  return transfer_items(call, ACCESS_READ);
}

static uint64_t run_fread(Call *call) {
  return transfer_items(call, ACCESS_WRITE);
}

static Stream *input_stream(Call *call) {
  unsigned number = call_variant(call);
  return number == STANDARD ? stream_standard(call, GUEST_STDIN) : stream_argument(call, number);
}

static uint64_t run_fgetc(Call *call) {
  Stream *stream = input_stream(call);
  return stream && (stream->next < stream->end || stream_fill(call, stream)) ? *stream->next++
                                                                             : GUEST_EOF;
}

static uint64_t run_ungetc(Call *call) {
  Stream *stream = stream_argument(call, 1);
  if (!stream || int_argument(call, 0) == EOF || stream->next == stream->bytes ||
      (stream->held > 0 && !stream_flush(call, stream)))
    return GUEST_EOF;
  stream->capacity = 0;
  stream->next--;
  stream->bytes[stream->next - stream->bytes] = (uint8_t)int_argument(call, 0);
  stream_set_flags(call, stream, stream->flags & ~STREAM_AT_END);
  return *stream->next;
}

// What the stream has ready, up to `most` bytes and through the delimiter. Empty at the end.
static Str take_piece(Call *call, Stream *stream, uint8_t delimiter, uint64_t most) {
  if (most == 0 || !stream_fill(call, stream))
    return STR("");
  const uint8_t *start = stream->next;
  size_t size = min_u64(stream->end - start, most);
  const uint8_t *found = memchr(start, delimiter, size);
  stream->next = found ? found + 1 : start + size;
  return str_between((const char *)start, (const char *)stream->next);
}

static bool ends_with_byte(Str piece, uint8_t byte) {
  return piece.size > 0 && (uint8_t)piece.data[piece.size - 1] == byte;
}

static void undo_line(Call *call, const Stream *stream, uint64_t address, uint64_t size) {
  const char *line = memory_span(&call->machine->memory, address, size, ACCESS_READ);
  if (line)
    stream_undo_reading(call, stream, (Str){line, size});
}

static uint64_t read_line(Call *call, Stream *stream, uint64_t most, bool keeps_end) {
  uint64_t address = argument(call, 0);
  uint64_t size = 0;
  Str piece;
  do {
    piece = take_piece(call, stream, '\n', most - size);
    if (!guest_write(call, address + size, piece.data, piece.size)) {
      undo_line(call, stream, address, size);
      return 0;
    }
    size += piece.size;
  } while (piece.size > 0 && !ends_with_byte(piece, '\n'));
  if (size == 0 && most > 0)
    return 0;
  guest_store(call, address + size - (!keeps_end && piece.size > 0), 1, 0);
  return address;
}

// The size is the argument before the stream.
static uint64_t run_fgets(Call *call) {
  Stream *stream = input_stream(call);
  int size = int_argument(call, call_variant(call) - 1);
  return stream && size > 0 ? read_line(call, stream, (uint64_t)size - 1, true) : 0;
}

static uint64_t run_gets(Call *call) {
  Stream *stream = input_stream(call);
  return stream ? read_line(call, stream, UINT64_MAX, false) : 0;
}

static uint64_t run_getdelim(Call *call) {
  enum { FIRST_LINE_BYTES = 120 };
  Stream *stream = input_stream(call);
  uint8_t delimiter = call_variant(call) == 3 ? (uint8_t)int_argument(call, 2) : '\n';
  uint64_t line = guest_load(call, argument(call, 0), word_bytes(call));
  uint64_t capacity = line ? guest_load(call, argument(call, 1), word_bytes(call)) : 0;
  uint64_t size = 0;
  Str piece = STR("");
  while (!call_stopped(call) && !ends_with_byte(piece, delimiter)) {
    piece = take_piece(call, stream, delimiter, UINT64_MAX);
    if (size + piece.size >= capacity && !call_stopped(call)) {
      capacity = max_u64(max_u64(2 * capacity, FIRST_LINE_BYTES), size + piece.size + 1);
      if (!(line = libc_reallocate(call, line, capacity)))
        return GUEST_EOF;
      guest_store(call, argument(call, 0), word_bytes(call), line);
      guest_store(call, argument(call, 1), word_bytes(call), capacity);
    }
    if (piece.size == 0)
      break;
    guest_write_string(call, line + size, piece);
    size += piece.size;
  }
  if (call_stopped(call))
    undo_line(call, stream, line, size);
  return size ? size : GUEST_EOF;
}

// Opens the path in the first argument, in the mode in the second. Sets errno if it gives -1.
static int open_for_stream(Call *call, int *flags) {
  Files *files = &call->process->files;
  Str path = guest_text(call, argument(call, 0), PATH_MAX);
  *flags = stream_flags_of_mode(call, argument(call, 1));
  if (call_stopped(call) || *flags < 0)
    return (int)libc_fail(call, EINVAL);
  int descriptor = files_open(files, AT_FDCWD, path, *flags, 0666);
  if ((*flags & O_APPEND) && (*flags & O_ACCMODE) == O_WRONLY)
    files_seek(files, descriptor, 0, SEEK_END);
  return (int)libc_result(call, descriptor);
}

static uint64_t adopt_descriptor(Call *call, int descriptor, int flags) {
  Stream *stream = descriptor < 0 ? NULL : stream_new(call, descriptor, flags);
  if (!stream)
    files_close(&call->process->files, descriptor);
  return stream ? stream_address(stream->number) : 0;
}

static uint64_t run_fopen(Call *call) {
  int flags;
  int descriptor = open_for_stream(call, &flags);
  return adopt_descriptor(call, descriptor, flags);
}

static uint64_t run_fdopen(Call *call) {
  int flags = stream_flags_of_mode(call, argument(call, 1));
  int result = flags < 0 ? -EINVAL : files_flags(&call->process->files, int_argument(call, 0));
  if (libc_result(call, result) == UINT64_MAX)
    return 0;
  Stream *stream = stream_new(call, int_argument(call, 0), flags);
  return stream ? stream_address(stream->number) : 0;
}

static uint64_t run_freopen(Call *call) {
  Files *files = &call->process->files;
  Stream *stream = stream_argument(call, 2);
  if (!stream || argument(call, 0) == 0)
    return argument(call, 2);
  stream_flush(call, stream);
  int flags;
  int descriptor = open_for_stream(call, &flags);
  if (descriptor < 0) {
    if (!call_stopped(call))
      stream_close(call, stream);
    return 0;
  }
  // The stream keeps its descriptor, so that system calls on it follow too.
  if (descriptor != stream->descriptor &&
      files_duplicate(files, descriptor, stream->descriptor, false) >= 0) {
    files_close(files, descriptor);
    descriptor = stream->descriptor;
  }
  stream_attach(call, stream, descriptor, flags);
  return argument(call, 2);
}

static Str vary_name(Files *files, char *name, size_t size) {
  for (size_t i = size - UNIQUE_LETTERS; i < size; i++)
    name[i] = (char)('a' + random_next(&files->random_state) % 26);
  return (Str){name, size};
}

// Replaces the name's last letters, and makes a file or folder of that name.
static int create_unique(Files *files, char *name, size_t size, bool is_folder) {
  int result = -EEXIST;
  for (int attempt = 0; attempt < 100 && result == -EEXIST; attempt++) {
    Str path = vary_name(files, name, size);
    result = is_folder ? files_make_folder(files, AT_FDCWD, path, 0700)
                       : files_open(files, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL, 0600);
  }
  return result;
}

static uint64_t create_from_pattern(Call *call, bool is_folder) {
  Str pattern = guest_text(call, argument(call, 0), PATH_MAX);
  char *name = guest_span(call, argument(call, 0), pattern.size, ACCESS_WRITE);
  if (!name || !str_ends_with(pattern, STR("XXXXXX")))
    return libc_fail(call, EINVAL);
  return libc_result(call, create_unique(&call->process->files, name, pattern.size, is_folder));
}

static uint64_t run_mkstemp(Call *call) {
  return create_from_pattern(call, false);
}

static uint64_t run_mkdtemp(Call *call) {
  return create_from_pattern(call, true) == 0 ? argument(call, 0) : 0;
}

static uint64_t run_tmpnam(Call *call) {
  char name[] = "tmpXXXXXX";
  uint64_t address = argument(call, 0) ? argument(call, 0) : LIBC_TEMPORARY_NAME;
  guest_write_string(call, address, vary_name(&call->process->files, name, strlen(name)));
  return address;
}

// The file is made in the working directory, where the policy may allow it, and unlinked at once.
static uint64_t run_tmpfile(Call *call) {
  char name[] = "tmpXXXXXX";
  int descriptor = create_unique(&call->process->files, name, strlen(name), false);
  if (descriptor >= 0)
    files_remove(&call->process->files, AT_FDCWD, str_from(name), false);
  return adopt_descriptor(call, (int)libc_result(call, descriptor), O_RDWR);
}

static uint64_t run_fclose(Call *call) {
  Stream *stream = stream_argument(call, 0);
  return stream && stream_close(call, stream) ? 0 : GUEST_EOF;
}

static uint64_t run_fflush(Call *call) {
  Stream *stream = argument(call, 0) ? stream_argument(call, 0) : NULL;
  if (call_stopped(call) || !(stream ? stream_flush(call, stream) : streams_flush(call)))
    return GUEST_EOF;
  return libc_result(call, files_flush(&call->process->files) ? 0 : FILES_STOPPED);
}

static uint64_t set_buffering(Call *call, int buffering) {
  Stream *stream = stream_argument(call, 0);
  if (!stream || buffering < BUFFER_FULLY || buffering > BUFFER_NOTHING ||
      !stream_flush(call, stream))
    return GUEST_EOF;
  stream->buffering = (Buffering)buffering;
  stream->capacity = 0;
  return 0;
}

static uint64_t run_setvbuf(Call *call) {
  return set_buffering(call, int_argument(call, 2));
}

static uint64_t run_setbuf(Call *call) {
  return set_buffering(call, argument(call, 1) ? BUFFER_FULLY : BUFFER_NOTHING);
}

static uint64_t run_setlinebuf(Call *call) {
  return set_buffering(call, BUFFER_LINES);
}

static uint64_t seek(Call *call, int64_t offset, int whence) {
  Stream *stream = stream_argument(call, 0);
  if (!stream || !stream_flush(call, stream) ||
      libc_result(call, stream_seek_file(call, stream, offset, whence)) == UINT64_MAX)
    return GUEST_EOF;
  stream->next = stream->end;
  stream_set_flags(call, stream, stream->flags & ~STREAM_AT_END);
  return 0;
}

static uint64_t run_fseek(Call *call) {
  return seek(call, long_argument(call, 1), int_argument(call, 2));
}

static uint64_t run_clearerr(Call *call) {
  Stream *stream = stream_argument(call, 0);
  if (stream)
    stream_set_flags(call, stream, 0);
  return 0;
}

static uint64_t run_rewind(Call *call) {
  seek(call, 0, SEEK_SET);
  return run_clearerr(call);
}

static uint64_t run_ftell(Call *call) {
  Stream *stream = stream_argument(call, 0);
  if (!stream)
    return GUEST_EOF;
  int64_t position = stream_seek_file(call, stream, 0, SEEK_CUR);
  if (position < 0)
    return libc_result(call, position);
  return (uint64_t)(position - (stream->end - stream->next)) + stream->held;
}

static uint64_t run_fgetpos(Call *call) {
  uint64_t position = run_ftell(call);
  bool is_kept =
      position != GUEST_EOF && guest_store(call, argument(call, 1), word_bytes(call), position);
  return is_kept ? 0 : GUEST_EOF;
}

static uint64_t run_fsetpos(Call *call) {
  int64_t position = (int64_t)guest_load(call, argument(call, 1), word_bytes(call));
  return call_stopped(call) ? GUEST_EOF : seek(call, position, SEEK_SET);
}

// The variant is the flag.
static uint64_t run_test_flag(Call *call) {
  Stream *stream = stream_argument(call, 0);
  return stream && (stream->flags & call_variant(call));
}

static uint64_t run_fileno(Call *call) {
  Stream *stream = stream_argument(call, 0);
  return stream ? (uint64_t)stream->descriptor : GUEST_EOF;
}

static uint64_t run_remove(Call *call) {
  Files *files = &call->process->files;
  Str path = guest_text(call, argument(call, 0), PATH_MAX);
  int result = files_remove(files, AT_FDCWD, path, false);
  return libc_result(call, result == -EISDIR ? files_remove(files, AT_FDCWD, path, true) : result);
}

// With one thread, locking a stream only needs it to be one.
static uint64_t run_lock(Call *call) {
  stream_argument(call, 0);
  return 0;
}

#define WITH_UNLOCKED(name, ...)  \
  {name, __VA_ARGS__}, {          \
    name "_unlocked", __VA_ARGS__ \
  }

static const Builtin rows[] = {
    {"puts", run_puts, RETURNS_INT, 0},
    WITH_UNLOCKED("putchar", run_putchar, RETURNS_INT, 0),
    WITH_UNLOCKED("putc", run_fputc, RETURNS_INT, 0),
    WITH_UNLOCKED("fputc", run_fputc, RETURNS_INT, 0),
    WITH_UNLOCKED("fputs", run_fputs, RETURNS_INT, 0),
    WITH_UNLOCKED("fwrite", run_fwrite, RETURNS_WORD, 0),
    WITH_UNLOCKED("fread", run_fread, RETURNS_WORD, 0),
    WITH_UNLOCKED("getchar", run_fgetc, RETURNS_INT, STANDARD),
    WITH_UNLOCKED("getc", run_fgetc, RETURNS_INT, 0),
    WITH_UNLOCKED("fgetc", run_fgetc, RETURNS_INT, 0),
    WITH_UNLOCKED("fgets", run_fgets, RETURNS_WORD, 2),
    WITH_UNLOCKED("fflush", run_fflush, RETURNS_INT, 0),
    WITH_UNLOCKED("feof", run_test_flag, RETURNS_INT, STREAM_AT_END),
    WITH_UNLOCKED("ferror", run_test_flag, RETURNS_INT, STREAM_FAILED),
    WITH_UNLOCKED("clearerr", run_clearerr, RETURNS_NOTHING, 0),
    WITH_UNLOCKED("fileno", run_fileno, RETURNS_INT, 0),
    {"_IO_putc", run_fputc, RETURNS_INT, 0},
    {"_IO_getc", run_fgetc, RETURNS_INT, 0},
    {"__overflow", run_overflow, RETURNS_INT, 0},
    {"__uflow", run_fgetc, RETURNS_INT, 0},
    {"__fread_chk", run_fread, RETURNS_WORD, 1},
    {"__fread_unlocked_chk", run_fread, RETURNS_WORD, 1},
    {"__fgets_unlocked_chk", run_fgets, RETURNS_WORD, 3},
    {"__fgets_chk", run_fgets, RETURNS_WORD, 3},
    {"gets", run_gets, RETURNS_WORD, STANDARD},
    {"ungetc", run_ungetc, RETURNS_INT, 0},
    {"ungetwc", run_ungetc, RETURNS_INT, 0},
    {"getline", run_getdelim, RETURNS_WORD, 2},
    {"getdelim", run_getdelim, RETURNS_WORD, 3},
    {"__getdelim", run_getdelim, RETURNS_WORD, 3},
    WITH_64("fopen", run_fopen, RETURNS_WORD, 0),
    WITH_64("freopen", run_freopen, RETURNS_WORD, 0),
    WITH_64("tmpfile", run_tmpfile, RETURNS_WORD, 0),
    WITH_64("mkstemp", run_mkstemp, RETURNS_INT, 0),
    {"tmpnam", run_tmpnam, RETURNS_WORD, 0},
    {"mkdtemp", run_mkdtemp, RETURNS_WORD, 0},
    {"fdopen", run_fdopen, RETURNS_WORD, 0},
    {"fclose", run_fclose, RETURNS_INT, 0},
    {"pclose", run_fclose, RETURNS_INT, 0},
    {"setvbuf", run_setvbuf, RETURNS_INT, 0},
    {"setbuf", run_setbuf, RETURNS_NOTHING, 0},
    {"setbuffer", run_setbuf, RETURNS_NOTHING, 0},
    {"setlinebuf", run_setlinebuf, RETURNS_NOTHING, 0},
    {"fseek", run_fseek, RETURNS_INT, 0},
    {"ftell", run_ftell, RETURNS_WORD, 0},
    WITH_64("fseeko", run_fseek, RETURNS_INT, 0),
    WITH_64("ftello", run_ftell, RETURNS_WORD, 0),
    WITH_64("fgetpos", run_fgetpos, RETURNS_INT, 0),
    WITH_64("fsetpos", run_fsetpos, RETURNS_INT, 0),
    {"rewind", run_rewind, RETURNS_NOTHING, 0},
    {"remove", run_remove, RETURNS_INT, 0},
    {"flockfile", run_lock, RETURNS_NOTHING, 0},
    {"ftrylockfile", run_lock, RETURNS_INT, 0},
    {"funlockfile", run_lock, RETURNS_NOTHING, 0},
};

const BuiltinTable stdio_builtins = BUILTIN_TABLE(rows);
