// Flat images: an Image's bytes from its lowest address to its highest, with zeros in the gaps.
#pragma once

#include "base/diag.h"
#include "object/image.h"

enum { FLAT_MAX_SIZE = 1 << 30 };

// Each fills an empty `out`, or reports why it can't.
bool flat_write_binary(const Image *image, Diags *diags, Bytes *out);
// Intel HEX, which keeps the addresses and leaves the gaps out.
bool flat_write_hex(const Image *image, Diags *diags, Bytes *out);
