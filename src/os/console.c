// The standard streams, and waiting on the host in a way that an interrupt ends.
//
// Both output streams share one buffer, so their order is kept.

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/open_file.h"

enum {
  BUFFER_BYTES = 1 << 16,
  MAX_LINE_BYTES = 1 << 24,  // A longer line comes in pieces.
  // An interrupt from another thread wakes no system call, so waits look up this often.
  WAIT_MILLISECONDS = 20,
  // After an interrupt, a reader that is merely slow still gets what was printed.
  GRACE_WAITS = 10,
  // Writes go out at once, unless there are more than this many in about 30 ms.
  BURST_WRITES = 32,
  BURST_TICK_BITS = 25,
};

int files_stop(Files *files, StopReason reason) {
  machine_stop(files->machine, reason);
  return FILES_STOPPED;
}

static bool is_interrupted(const Files *files) {
  return files->machine->is_interrupted || files->machine->stop.reason == STOP_INTERRUPT;
}

// False when interrupted, and still not ready after `grace` more waits.
static bool wait_for(Files *files, OpenFile *file, short event, unsigned grace) {
  file_examine(file);
  struct pollfd request = {.fd = file->host, .events = event};
  while (file->may_block && poll(&request, 1, WAIT_MILLISECONDS) <= 0)
    if (is_interrupted(files) && grace-- == 0)
      return false;
  return true;
}

int64_t host_read(Files *files, OpenFile *file, void *bytes, size_t size) {
  for (;;) {
    if (!wait_for(files, file, POLLIN, 0))
      return files_stop(files, STOP_INTERRUPT);
    ssize_t count = read(file->host, bytes, size);
    if (count >= 0 || (errno != EINTR && errno != EAGAIN))
      return count < 0 ? -errno : count;
  }
}

int64_t host_write(Files *files, OpenFile *file, const uint8_t *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    if (!wait_for(files, file, POLLOUT, GRACE_WAITS))
      return done ? (int64_t)done : -EINTR;
    // A pipe that is ready takes this much without blocking.
    ssize_t count =
        write(file->host, bytes + done, min_u64(size - done, file->may_block ? PIPE_BUF : size));
    if (count >= 0)
      done += (size_t)count;
    else if (errno != EINTR && errno != EAGAIN)
      return done ? (int64_t)done : -errno;
  }
  return (int64_t)done;
}

static int64_t send_output(Files *files) {
  const StandardStreams *streams = &files->streams;
  const Bytes *output = &files->output;
  OpenFile *file = files->output_file;
  if (streams->uses_descriptors)
    return host_write(files, file, output->items, output->count);
  if (streams->write && !streams->write(streams->user, file->stream, output->items, output->count))
    return -EIO;
  return (int64_t)output->count;
}

static bool break_output(Files *files, int error) {
  files->output.count = 0;
  files->output_error = error;
  machine_fault(files->machine, FAULT_HOST_CALL, 0, "can't write to standard %s: %s",
                files->output_file->stream == GUEST_STDERR ? "error" : "output", strerror(error));
  return false;
}

// Leaves bytes in the buffer only when it is blocked and interrupted.
static bool drain(Files *files) {
  Bytes *output = &files->output;
  while (output->count > 0) {
    int64_t sent = send_output(files);
    if (sent == -EINTR)
      break;
    if (sent < 0)
      return break_output(files, (int)-sent);
    output->count -= (size_t)sent;
    memmove(output->items, output->items + sent, output->count);
  }
  return true;
}

bool direct_flush(Files *files) {
  if (!drain(files))
    return false;
  if (files->output.count > 0)
    files_stop(files, STOP_INTERRUPT);
  return files->output.count == 0;
}

static bool buffer_output(Files *files, OpenFile *file, const uint8_t *bytes, size_t size) {
  if (file != files->output_file && !direct_flush(files))
    return false;
  files->output_file = file;
  size_t allowed = min_u64(size, files->output_left);
  for (size_t done = 0, piece; done < allowed; done += piece) {
    piece = min_u64(allowed - done, BUFFER_BYTES);
    if (files->output.count + piece > BUFFER_BYTES && !direct_flush(files))
      return false;
    if (!bytes_append(&files->output, bytes + done, piece))
      return break_output(files, ENOMEM);
    files->output_left -= piece;
  }
  if (allowed < size)
    files_stop(files, STOP_OUTPUT_LIMIT);
  return allowed == size;
}

static bool is_in_burst(Files *files) {
  uint64_t tick = clock_nanoseconds(CLOCK_MONOTONIC) >> BURST_TICK_BITS;
  files->burst_count = tick == files->burst_tick ? files->burst_count + 1 : 0;
  files->burst_tick = tick;
  return files->burst_count > BURST_WRITES;
}

bool standard_write(Files *files, OpenFile *file, const void *bytes, size_t size) {
  file_examine(file);
  if (!buffer_output(files, file, bytes, size))
    return false;
  return (file->host >= 0 && !file->is_terminal && is_in_burst(files)) || drain(files);
}

bool direct_print(Files *files, Str text) {
  OpenFile *file = files->standard[GUEST_STDOUT];
  file_examine(file);
  return buffer_output(files, file, (const uint8_t *)text.data, text.size) &&
         (!file->is_terminal || drain(files));
}

static int64_t receive_input(Files *files, OpenFile *file, void *bytes, size_t size) {
  const StandardStreams *streams = &files->streams;
  if (!direct_flush(files))
    return FILES_STOPPED;
  if (streams->uses_descriptors)
    return host_read(files, file, bytes, size);
  size_t count = streams->read ? min_u64(streams->read(streams->user, bytes, size), size) : 0;
  return count == 0 && is_interrupted(files) ? files_stop(files, STOP_INTERRUPT) : (int64_t)count;
}

int64_t standard_read(Files *files, OpenFile *file, void *bytes, size_t size) {
  size_t count = min_u64(files->input.count - files->input_used, size);
  if (count == 0)
    return receive_input(files, file, bytes, size);
  memcpy(bytes, files->input.items + files->input_used, count);
  files->input_used += count;
  return (int64_t)count;
}

void files_give_back(Files *files, int descriptor, Str bytes) {
  const OpenFile *file = files_get(files, descriptor);
  Bytes *input = &files->input;
  if (!file || lseek(file->host, -(off_t)bytes.size, SEEK_CUR) >= 0 ||
      file->kind != FILE_STANDARD || bytes.size > FILES_MOST_GIVEN_BACK ||
      !VEC_RESERVE(input, bytes.size))
    return;
  size_t held = input->count - files->input_used;
  memmove(input->items + bytes.size, input->items + files->input_used, held);
  memcpy(input->items, bytes.data, bytes.size);
  input->count = bytes.size + held;
  files->input_used = 0;
}

static int64_t read_ahead(Files *files) {
  Bytes *input = &files->input;
  if (files->input_used > 0) {
    input->count -= files->input_used;
    memmove(input->items, input->items + files->input_used, input->count);
    files->input_used = 0;
  }
  if (!VEC_RESERVE(input, BUFFER_BYTES))
    return -ENOMEM;
  int64_t count =
      receive_input(files, files->standard[GUEST_STDIN], input->items + input->count, BUFFER_BYTES);
  input->count += count > 0 ? (size_t)count : 0;
  return count;
}

bool direct_read_line(Files *files, Str *line) {
  size_t size = 0;
  for (int64_t more = 1; more > 0 && size < MAX_LINE_BYTES;) {
    size_t held = files->input.count - files->input_used;
    if (held > size) {
      const uint8_t *start = files->input.items + files->input_used;
      const uint8_t *end = memchr(start + size, '\n', held - size);
      size = end ? (size_t)(end + 1 - start) : held;
      if (end)
        break;
    }
    more = read_ahead(files);
    if (more == FILES_STOPPED)
      return false;
  }
  *line = size ? (Str){(const char *)files->input.items + files->input_used, size} : STR("");
  files->input_used += size;
  return true;
}

bool direct_sleep(Files *files, uint64_t nanoseconds) {
  if (!direct_flush(files))
    return false;
  uint64_t start = clock_nanoseconds(CLOCK_MONOTONIC);
  for (uint64_t slept = 0; slept < nanoseconds;) {
    if (files->machine->is_interrupted) {
      files_stop(files, STOP_INTERRUPT);
      return false;
    }
    struct timespec pause = {0, (long)min_u64(nanoseconds - slept, WAIT_MILLISECONDS * 1000000)};
    nanosleep(&pause, NULL);
    slept = clock_nanoseconds(CLOCK_MONOTONIC) - start;
  }
  return true;
}
