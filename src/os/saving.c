#include "os/saving.h"

#include "os/libc/stream.h"

#define SAVE(out, value) bytes_append(out, &(value), sizeof(value))
#define TAKE(saved, value) take_saved(saved, &(value), sizeof(value))

// NULL when memory has run out.
static void *take_copy(const uint8_t **saved, size_t size) {
  void *copy = malloc(size);
  if (copy)
    take_saved(saved, copy, size);
  return copy;
}

static bool save_libc(const Libc *libc, Bytes *out) {
  bool is_saved = true;
  for (size_t i = 0; i < libc->stream_count; i++)
    is_saved &= !libc->streams[i] || SAVE(out, *libc->streams[i]);
  for (size_t i = 0; i < COUNT_OF(libc->exit_handlers); i++)
    is_saved &= bytes_append(out, libc->exit_handlers[i].items,
                             libc->exit_handlers[i].count * sizeof(ExitHandler));
  return is_saved;
}

// `then` is the state as it was saved. Its pointers are stale.
static bool restore_libc(Libc *libc, const Libc *then, const uint8_t **saved) {
  libc_free(libc);
  *libc = *then;
  memset((void *)libc->streams, 0, sizeof libc->streams);
  memset(libc->exit_handlers, 0, sizeof libc->exit_handlers);
  libc->token = libc->scanned = libc->narrowed = (Text){0};
  libc->c_locale = 0;
  for (size_t i = 0; i < then->stream_count; i++) {
    if (!then->streams[i])
      continue;
    Stream *stream = libc->streams[i] = take_copy(saved, sizeof *stream);
    if (!stream)
      return false;
    stream->next = (uint8_t *)stream + ((uintptr_t)stream->next - (uintptr_t)then->streams[i]);
    stream->end = (uint8_t *)stream + ((uintptr_t)stream->end - (uintptr_t)then->streams[i]);
  }
  for (size_t i = 0; i < COUNT_OF(libc->exit_handlers); i++) {
    ExitHandlers *handlers = &libc->exit_handlers[i];
    if (!VEC_RESERVE(handlers, then->exit_handlers[i].count))
      return false;
    handlers->count = then->exit_handlers[i].count;
    take_saved(saved, handlers->items, handlers->count * sizeof(ExitHandler));
  }
  return true;
}

static bool save_runtime(const Runtime *runtime, Bytes *out) {
  bool is_saved = SAVE(out, *runtime);
  for (size_t i = 0; i < runtime->waiting.count; i++) {
    const Waiting *waiting = &runtime->waiting.items[i];
    is_saved &= SAVE(out, *waiting) && bytes_append(out, waiting->owned, waiting->owned_bytes);
  }
  return is_saved && save_libc(&runtime->libc, out) && heap_save(&runtime->heap, out);
}

static bool restore_runtime(Runtime *runtime, const uint8_t **saved) {
  Runtime then;
  TAKE(saved, then);
  Runtime now = *runtime;
  *runtime = then;
  runtime->heap = now.heap;
  runtime->libc = now.libc;
  runtime->waiting = now.waiting;
  while (runtime->waiting.count > 0)
    free(runtime->waiting.items[--runtime->waiting.count].owned);
  for (size_t i = 0; i < then.waiting.count; i++) {
    Waiting waiting;
    TAKE(saved, waiting);
    if (!VEC_RESERVE(&runtime->waiting, 1) ||
        (waiting.owned && !(waiting.owned = take_copy(saved, waiting.owned_bytes))))
      return false;
    runtime->waiting.items[runtime->waiting.count++] = waiting;
  }
  runtime->heap.idle_bytes = then.heap.idle_bytes;
  return restore_libc(&runtime->libc, &then.libc, saved) && heap_restore(&runtime->heap, saved);
}

bool process_save(const Process *process, Bytes *out) {
  const Personality *personality = process->options.personality;
  return SAVE(out, process->files.random_state) && SAVE(out, process->files.output_left) &&
         (!process->runtime || save_runtime(process->runtime, out)) &&
         (!personality->save || personality->save(process, out));
}

bool process_restore(Process *process, const uint8_t *saved) {
  const Personality *personality = process->options.personality;
  TAKE(&saved, process->files.random_state);
  TAKE(&saved, process->files.output_left);
  return (!process->runtime || restore_runtime(process->runtime, &saved)) &&
         (!personality->restore || personality->restore(process, saved));
}
