// libc's streams. Their buffers are in the host's memory.
//
// A guest FILE has glibc's layout with null buffer pointers, so that what its headers inline always
// calls __uflow or __overflow. Only the end and error flags are mirrored there.
#pragma once

#include "os/call.h"

enum { STREAM_BYTES = 4096, UNGET_BYTES = 64 };
// The bits of glibc's `_flags`.
enum { STREAM_AT_END = 0x10, STREAM_FAILED = 0x20 };

// As setvbuf numbers them.
typedef enum { BUFFER_FULLY, BUFFER_LINES, BUFFER_NOTHING } Buffering;

// What a stream of fmemopen or open_memstream has in place of a descriptor. It lies in the guest.
typedef struct {
  uint64_t address, capacity, size, position;
  uint64_t address_out, size_out;  // Where open_memstream reports the block, which then grows.
  bool appends;
  uint8_t owned_count;
  uint64_t owned[40];  // Blocks to free when it closes.
} MemoryFile;

// These give what the file table's calls would.
int64_t memory_file_read(Call *call, MemoryFile *file, uint8_t *bytes, size_t size);
int64_t memory_file_write(Call *call, MemoryFile *file, const uint8_t *bytes, size_t size);
int64_t memory_file_seek(Call *call, MemoryFile *file, int64_t offset, int whence);
int memory_file_close(Call *call, MemoryFile *file);

struct Stream {
  unsigned number;
  int descriptor;
  bool can_read, can_write;
  int8_t orientation;  // As fwide gives it.
  Buffering buffering;
  unsigned flags;
  const uint8_t *next, *end;  // Of what has been read and not used.
  size_t held;                // Bytes that wait to be written.
  size_t capacity;            // How many may be held without a second look; often 0.
  uint8_t bytes[UNGET_BYTES + STREAM_BYTES];  // Room for ungetc, then the buffer.
  MemoryFile memory;                          // In use when it has an address.
};

static inline uint8_t *stream_buffer(Stream *stream) {
  return stream->bytes + UNGET_BYTES;
}

static inline uint64_t stream_address(unsigned number) {
  return LIBC_FILES + number * LIBC_FILE_BYTES;
}

// The first use decides: 1 for wide characters, -1 for bytes. Both kinds work afterwards.
static inline void stream_orient(Stream *stream, int orientation) {
  if (stream->orientation == 0)
    stream->orientation = (int8_t)orientation;
}

Stream *stream_find_slowly(Call *call, uint64_t file);

// The stream of a guest's FILE pointer. NULL after a fault.
static inline Stream *stream_find(Call *call, uint64_t file) {
  uint64_t offset = file - LIBC_FILES;
  bool is_file = offset < MAX_STREAMS * LIBC_FILE_BYTES && offset % LIBC_FILE_BYTES == 0;
  Stream *stream = is_file ? call->runtime->libc.streams[offset / LIBC_FILE_BYTES] : NULL;
  return LIKELY(stream) ? stream : stream_find_slowly(call, file);
}

// The one that stdin, stdout or stderr points to now.
static inline Stream *stream_standard(Call *call, unsigned which) {
  uint64_t file = guest_load(call, LIBC_STANDARD_STREAMS + 8 * which, 8);
  return stream_find(call, file & word_mask(call));
}

// Sets errno and returns NULL when there is no room. `flags` are open()'s.
Stream *stream_new(Call *call, int descriptor, int flags);
// Points an existing stream at another descriptor.
void stream_attach(Call *call, Stream *stream, int descriptor, int flags);
// These return false and set errno on failure, or else the call has stopped.
bool stream_close(Call *call, Stream *stream);
bool stream_write_slowly(Call *call, Stream *stream, const void *bytes, size_t size);
// Writes what is held, and gives back what was read ahead.
bool stream_flush(Call *call, Stream *stream);
// Reads more if nothing is left. Also false at the end.
bool stream_fill(Call *call, Stream *stream);
// Moves the file beneath the buffer. Gives the position or a negated errno.
int64_t stream_seek_file(Call *call, Stream *stream, int64_t offset, int whence);
size_t stream_read(Call *call, Stream *stream, uint8_t *bytes, size_t size);
// An interrupted call starts again when the run goes on. If that is what has happened, this lets it
// find the bytes that it had taken.
void stream_undo_reading(Call *call, const Stream *stream, Str taken);
void stream_set_flags(Call *call, Stream *stream, unsigned flags);

static inline bool stream_write(Call *call, Stream *stream, const void *bytes, size_t size) {
  if (UNLIKELY(stream->held + size >= stream->capacity))
    return stream_write_slowly(call, stream, bytes, size);
  memcpy(stream_buffer(stream) + stream->held, bytes, size);
  stream->held += size;
  return true;
}

// Writes a line of libc's own, of at most 1 KiB, to stderr.
void stream_complain(Call *call, const char *format, ...) PRINTF_LIKE(2);
// As fprintf or vfprintf, where the format is the argument with that number.
void stream_print(Call *call, Stream *stream, unsigned format_at, bool has_list);
// open()'s flags for the mode that fopen() is given at the address, or -1.
int stream_flags_of_mode(Call *call, uint64_t address);

// Writes what every stream holds. False when the call has stopped.
bool streams_flush(Call *call);
// Whether an exit that skips libc would lose output.
bool streams_hold_lost_output(const Call *call);
