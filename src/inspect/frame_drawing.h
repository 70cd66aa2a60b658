// Draws a stack frame as text, high addresses first.
#pragma once

#include "inspect/frames.h"
#include "inspect/places.h"

// Lines that each end in a newline and take at most `columns` columns, from 40 up. A wide drawing
// has a box and the source text of each writer; a narrow one has a line for each slot.
void frame_draw(Text *out, const FramePicture *picture, const Places *places, unsigned columns);
