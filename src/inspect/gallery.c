#include "inspect/gallery.h"

#include <inttypes.h>

static Exhibit *exhibit_for(Gallery *gallery, uint64_t function) {
  size_t number = map_get(&gallery->by_function, function);
  if (number)
    return &gallery->exhibits.items[number - 1];
  if (!map_reserve(&gallery->by_function, 1) || !VEC_PUSH(&gallery->exhibits, (Exhibit){0}))
    return NULL;
  map_put(&gallery->by_function, function, gallery->exhibits.count);
  return &VEC_LAST(&gallery->exhibits);
}

// A frame that grows step by step would take quadratic time, so past a budget it must grow by an
// eighth to be pictured again.
static bool is_fuller(const Gallery *gallery, const Exhibit *exhibit, Fullness now) {
  enum { BUDGET_BYTES = 32 << 20, SMALL_BYTES = 4096 };
  Fullness before = exhibit->fullness;
  uint64_t margin =
      gallery->bytes_pictured > BUDGET_BYTES && now.size > SMALL_BYTES ? now.size / 8 : 0;
  return now.size > before.size + margin ||
         (now.size >= before.size && now.bytes_written > before.bytes_written + margin);
}

void gallery_consider(void *user, const FrameTracker *tracker, size_t index, FrameEvent event,
                      Fullness fullness) {
  Gallery *gallery = user;
  Exhibit *exhibit = exhibit_for(gallery, frames_calls(tracker)->active.items[index].function);
  if (!exhibit) {
    gallery->failed = true;
    return;
  }
  exhibit->call_count += event == FRAME_BEGINS;
  exhibit->depth += (event == FRAME_BEGINS) - (event == FRAME_ENDS);
  exhibit->greatest_depth = max_u64(exhibit->greatest_depth, exhibit->depth);
  if (exhibit->has_picture && !is_fuller(gallery, exhibit, fullness))
    return;
  exhibit->has_picture = true;
  exhibit->fullness = fullness;
  gallery->bytes_pictured += fullness.size;
  gallery->failed |= !frames_picture(tracker, index, &exhibit->picture);
}

static void add_title(Text *out, const Exhibit *exhibit, const Places *places, unsigned columns) {
  Text name = {0};
  places_add_code_address(&name, places, exhibit->picture.activation.function);
  add_fitted(out, text_view(&name), columns / 2);
  out->failed |= name.failed;
  text_free(&name);
  if (exhibit->picture.size)
    text_printf(out, ": %" PRIu64 " bytes", exhibit->picture.size);
  else
    text_add_string(out, ": no frame");
  if (exhibit->call_count > 1)
    text_printf(out, ", %" PRIu64 " calls", exhibit->call_count);
  if (exhibit->greatest_depth > 1)
    text_printf(out, ", up to %" PRIu64 " deep", exhibit->greatest_depth);
  text_add_char(out, '\n');
}

void gallery_draw(Text *out, const Gallery *gallery, const Places *places, unsigned columns) {
  out->failed |= gallery->failed;
  for (size_t i = 0; i < gallery->exhibits.count && !out->failed; i++) {
    const Exhibit *exhibit = &gallery->exhibits.items[i];
    if (machine_is_host_function(places->process->machine, exhibit->picture.activation.function))
      continue;
    if (out->count > 0)
      text_add_char(out, '\n');
    add_title(out, exhibit, places, columns);
    frame_draw(out, &exhibit->picture, places, columns);
  }
}

void gallery_free(Gallery *gallery) {
  for (size_t i = 0; i < gallery->exhibits.count; i++)
    VEC_FREE(&gallery->exhibits.items[i].picture.slots);
  VEC_FREE(&gallery->exhibits);
  map_free(&gallery->by_function);
}
