// The linker: makes an Image from finished objects and the archive members that they need.
//
// The image has three segments, each on pages of its own: code, read-only data, and data that can
// be written. It copies what it needs, so the inputs may be freed afterwards.
#pragma once

#include "object/archive.h"
#include "object/image.h"

enum { LINK_TEXT_ADDRESS = 0x400000 };

// Symbols that no input defines. Any function may be NULL.
typedef struct {
  // Called once for each name that is used, weakly too. False when there is no such symbol.
  bool (*resolve)(void *user, Str name, uint64_t *address);
  // Offers every name that it has, for a hint.
  void (*offer_names)(void *user, Nearest *nearest);
  // A hint for a name that is missing and yet no slip; otherwise NULL.
  const char *(*explain)(void *user, Str name);
  void *user;
} Builtins;

typedef struct {
  Object *const *objects;  // At least one, all for one machine.
  size_t object_count;
  const Archive *archives;  // Searched together, whatever their order.
  size_t archive_count;
  Builtins builtins;
  bool has_text_address;  // Otherwise it is LINK_TEXT_ADDRESS.
  uint64_t text_address;
  uint64_t data_address;  // Of `.data`, which starts its segment. 0 puts it after the others.
  bool is_packed;         // For flat images: the segments follow one another with no page gaps.
  bool keeps_debug_info;  // Links the `.debug_` sections too, into Image.extras.
  // Sets Image.entry, if it is defined, globally or not. Empty means `_start`.
  Str entry;
  const char *undefined_hint;  // For an undefined symbol that is near to no other; may be NULL.
} LinkOptions;

// Reports every problem, at the line that caused it where objects have spans. The caller frees the
// image even when this fails.
bool link_image(const LinkOptions *options, Diags *diags, Image *image);
