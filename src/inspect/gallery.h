// Keeps one picture for each function that ran: its frame when it was fullest.
// A zeroed Gallery is empty.
#pragma once

#include "inspect/frame_drawing.h"

typedef struct {
  FramePicture picture;
  bool has_picture;
  Fullness fullness;
  uint64_t call_count;
  uint64_t depth, greatest_depth;  // How many of its calls are in progress.
} Exhibit;

typedef struct {
  VEC(Exhibit) exhibits;  // In the order of their first calls.
  Map by_function;        // Indexes plus one.
  uint64_t bytes_pictured;
  bool failed;
} Gallery;

// A FrameHandler, whose user is the gallery.
void gallery_consider(void *user, const FrameTracker *tracker, size_t index, FrameEvent event,
                      Fullness fullness);
void gallery_draw(Text *out, const Gallery *gallery, const Places *places, unsigned columns);
void gallery_free(Gallery *gallery);
