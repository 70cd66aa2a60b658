// Joins the tools of <trine/inspect.h> to a machine. Each function accepts NULL.
#pragma once

typedef struct Inspector Inspector;

// The start of the program, or a call into it, has been set up.
void inspector_begin(Inspector *inspector);
// A run has stopped.
void inspector_pause(Inspector *inspector);
void inspector_free(Inspector *inspector);
