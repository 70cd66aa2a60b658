// Buffering for libc's streams, over the file table.

#include "os/libc/stream.h"

#include <inttypes.h>
#include <stdio.h>

void stream_set_flags(Call *call, Stream *stream, unsigned flags) {
  stream->flags = flags;
  guest_store(call, stream_address(stream->number), 4, flags);
}

static bool fail(Call *call, Stream *stream, int64_t result) {
  libc_result(call, result);
  if (!call_stopped(call))
    stream_set_flags(call, stream, stream->flags | STREAM_FAILED);
  return false;
}

int stream_flags_of_mode(Call *call, uint64_t address) {
  Str mode = guest_text(call, address, 8);
  if (mode.size == 0 || !strchr("rwa", mode.data[0]))
    return -1;
  int flags = mode.data[0] == 'r' ? 0 : O_CREAT | (mode.data[0] == 'w' ? O_TRUNC : O_APPEND);
  if (memchr(mode.data, 'x', mode.size))
    flags |= O_EXCL;
  return flags | (memchr(mode.data, '+', mode.size) ? O_RDWR : flags ? O_WRONLY : O_RDONLY);
}

void stream_attach(Call *call, Stream *stream, int descriptor, int flags) {
  stream->descriptor = descriptor;
  stream->memory.address = 0;
  stream->orientation = 0;
  stream->can_read = (flags & O_ACCMODE) != O_WRONLY;
  stream->can_write = (flags & O_ACCMODE) != O_RDONLY;
  bool is_terminal = stream->can_write && files_is_terminal(&call->process->files, descriptor);
  stream->buffering = is_terminal ? BUFFER_LINES : BUFFER_FULLY;
  stream->next = stream->end = stream_buffer(stream);
  stream->held = stream->capacity = 0;
  if (stream->flags)
    stream_set_flags(call, stream, 0);
}

static Stream *make_stream(Call *call, unsigned number, int descriptor, int flags) {
  Stream *stream = malloc(sizeof *stream);
  if (stream) {
    stream->number = number;
    stream->flags = 0;
    stream_attach(call, stream, descriptor, flags);
  }
  Libc *libc = &call->runtime->libc;
  libc->stream_count = (unsigned)max_u64(libc->stream_count, number + 1);
  return libc->streams[number] = stream;
}

Stream *stream_new(Call *call, int descriptor, int flags) {
  unsigned number = GUEST_STDERR + 1;
  while (number < MAX_STREAMS && call->runtime->libc.streams[number])
    number++;
  Stream *stream = number < MAX_STREAMS ? make_stream(call, number, descriptor, flags) : NULL;
  if (!stream)
    libc_fail(call, number < MAX_STREAMS ? ENOMEM : EMFILE);
  return stream;
}

Stream *stream_find_slowly(Call *call, uint64_t file) {
  for (unsigned number = GUEST_STDIN; number <= GUEST_STDERR; number++) {
    if (file != stream_address(number))
      continue;
    Stream *stream =
        make_stream(call, number, (int)number, number == GUEST_STDIN ? O_RDONLY : O_WRONLY);
    if (!stream)
      call_fault(call, FAULT_HOST_CALL, 0, "out of memory");
    else if (number == GUEST_STDERR || call->process->options.personality->is_simulator ||
             (number == GUEST_STDOUT && call->process->files.journal))  // Someone is stepping.
      stream->buffering = BUFFER_NOTHING;
    return stream;
  }
  const char *cause = "it didn't come from fopen";
  if (file == 0)
    cause = "fopen returns a null pointer when it fails";
  else if (file - LIBC_FILES < MAX_STREAMS * LIBC_FILE_BYTES)
    cause = "it has been closed";
  else if (file - LIBC_STANDARD_STREAMS < 3 * 8)
    cause = "that is the address of the variable, and the stream must be loaded from it";
  call_fault(call, FAULT_READ, file, "0x%" PRIx64 " isn't an open stream: %s", file, cause);
  return NULL;
}

static bool write_out(Call *call, Stream *stream, const uint8_t *bytes, size_t size) {
  while (size > 0) {
    int64_t count = stream->memory.address
                        ? memory_file_write(call, &stream->memory, bytes, size)
                        : files_write(&call->process->files, stream->descriptor, bytes, size);
    if (count < 0)
      return fail(call, stream, count);
    bytes += count;
    size -= (size_t)count;
  }
  return true;
}

static bool write_held(Call *call, Stream *stream) {
  size_t held = stream->held;
  stream->held = 0;
  return write_out(call, stream, stream_buffer(stream), held);
}

int64_t stream_seek_file(Call *call, Stream *stream, int64_t offset, int whence) {
  return stream->memory.address
             ? memory_file_seek(call, &stream->memory, offset, whence)
             : files_seek(&call->process->files, stream->descriptor, offset, whence);
}

static void give_back_input(Call *call, Stream *stream) {
  if (stream->next < stream->end &&
      stream_seek_file(call, stream, stream->next - stream->end, SEEK_CUR) >= 0)
    stream->next = stream->end;
}

bool stream_flush(Call *call, Stream *stream) {
  give_back_input(call, stream);
  return write_held(call, stream);
}

// How many of the bytes must go out now.
static size_t urgent_part(const Stream *stream, const uint8_t *bytes, size_t size) {
  if (stream->buffering != BUFFER_LINES)
    return stream->buffering == BUFFER_NOTHING ? size : 0;
  const uint8_t *line_end = memrchr(bytes, '\n', size);
  return line_end ? (size_t)(line_end + 1 - bytes) : 0;
}

static bool hold(Call *call, Stream *stream, const uint8_t *bytes, size_t size) {
  size_t first = min_u64(size, STREAM_BYTES - stream->held);
  memcpy(stream_buffer(stream) + stream->held, bytes, first);
  stream->held += first;
  if (first == size)
    return true;
  size_t last = (size - first) % STREAM_BYTES;
  if (!write_held(call, stream) || !write_out(call, stream, bytes + first, size - first - last))
    return false;
  memcpy(stream_buffer(stream), bytes + size - last, last);
  stream->held = last;
  return true;
}

bool stream_write_slowly(Call *call, Stream *stream, const void *bytes, size_t size) {
  if (!stream->can_write)
    return fail(call, stream, -EBADF);
  stream_orient(stream, -1);
  give_back_input(call, stream);
  stream->next = stream->end;
  // Under a tight limit on output, holding bytes back would let the guest run on past it.
  bool is_near_limit = call->process->files.output_left < STREAM_BYTES;
  stream->capacity = stream->buffering == BUFFER_FULLY && !is_near_limit ? STREAM_BYTES : 0;
  size_t urgent = urgent_part(stream, bytes, size);
  if (urgent > 0 && !(hold(call, stream, bytes, urgent) && write_held(call, stream)))
    return false;
  return hold(call, stream, (const uint8_t *)bytes + urgent, size - urgent) &&
         (stream->held <= call->process->files.output_left || write_held(call, stream));
}

// Reads straight from the file. 0 at the end and on failure.
static size_t read_in(Call *call, Stream *stream, uint8_t *bytes, size_t size) {
  if (!stream->can_read)
    return fail(call, stream, -EBADF);
  stream_orient(stream, -1);
  // A prompt on a terminal shows before the program waits for its answer.
  Stream *output = call->runtime->libc.streams[GUEST_STDOUT];
  if (output && output->buffering == BUFFER_LINES)
    write_held(call, output);
  stream->capacity = 0;
  if (call_stopped(call) || (stream->flags & STREAM_AT_END) || !write_held(call, stream))
    return 0;
  int64_t count = stream->memory.address
                      ? memory_file_read(call, &stream->memory, bytes, size)
                      : files_read(&call->process->files, stream->descriptor, bytes, size);
  if (count < 0)
    return fail(call, stream, count);
  if (count == 0)
    stream_set_flags(call, stream, stream->flags | STREAM_AT_END);
  return (size_t)count;
}

bool stream_fill(Call *call, Stream *stream) {
  if (stream->next == stream->end) {
    size_t size = stream->buffering == BUFFER_NOTHING ? 1 : STREAM_BYTES;
    size_t count = read_in(call, stream, stream_buffer(stream), size);
    stream->next = stream_buffer(stream);
    stream->end = stream->next + count;
  }
  return stream->next < stream->end;
}

void stream_undo_reading(Call *call, const Stream *stream, Str taken) {
  if (call_stopped(call) && call->machine->stop.reason == STOP_INTERRUPT && taken.size > 0)
    files_give_back(&call->process->files, stream->descriptor, taken);
}

size_t stream_read(Call *call, Stream *stream, uint8_t *bytes, size_t size) {
  size_t done = 0;
  for (size_t count = 1; done < size && count > 0; done += count) {
    if (stream->next == stream->end && size - done >= STREAM_BYTES) {
      count = read_in(call, stream, bytes + done, size - done);
    } else {
      count = stream_fill(call, stream) ? min_u64(size - done, stream->end - stream->next) : 0;
      memcpy(bytes + done, stream->next, count);
      stream->next += count;
    }
  }
  stream_undo_reading(call, stream, (Str){(const char *)bytes, done});
  return done;
}

bool stream_close(Call *call, Stream *stream) {
  bool is_flushed = stream_flush(call, stream);
  if (call_stopped(call))
    return false;
  int result = stream->memory.address ? memory_file_close(call, &stream->memory)
                                      : files_close(&call->process->files, stream->descriptor);
  stream_attach(call, stream, -1, O_RDONLY);
  // A closed standard stream stays, and fails when it is used.
  if (stream->number > GUEST_STDERR) {
    call->runtime->libc.streams[stream->number] = NULL;
    free(stream);
  }
  return libc_result(call, result) == 0 && is_flushed;
}

void stream_complain(Call *call, const char *format, ...) {
  char line[1024];
  va_list arguments;
  va_start(arguments, format);
  int size = vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  Stream *stream = stream_standard(call, GUEST_STDERR);
  if (!call_stopped(call) && size > 0)
    stream_write(call, stream, line, min_u64(size, sizeof line - 1));
}

bool streams_flush(Call *call) {
  for (size_t i = 0; i < call->runtime->libc.stream_count; i++) {
    Stream *stream = call->runtime->libc.streams[i];
    if (stream && stream->held > 0)
      write_held(call, stream);
  }
  return !call_stopped(call);
}

bool streams_hold_lost_output(const Call *call) {
  for (size_t i = 0; i < call->runtime->libc.stream_count; i++)
    if (call->runtime->libc.streams[i] && call->runtime->libc.streams[i]->held > 0 &&
        !call->runtime->libc.streams[i]->memory.address)
      return true;
  return false;
}
