#include "object/flat.h"

#include <inttypes.h>

static AddressRange stored_range(const Image *image) {
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    if (segment->byte_count > 0) {
      start = min_u64(start, segment->address);
      end = max_u64(end, segment->address + segment->byte_count);
    }
  }
  return end ? (AddressRange){start, end - start} : (AddressRange){0};
}

bool flat_write_binary(const Image *image, Diags *diags, Bytes *out) {
  AddressRange range = stored_range(image);
  if (range.size > FLAT_MAX_SIZE) {
    diag_error(diags, NO_SPAN, "a flat image from 0x%" PRIx64 " to 0x%" PRIx64 " is over 1 GiB",
               range.address, range.address + range.size);
    return diag_hint(diags, "--format hex leaves the gaps out");
  }
  if (!bytes_fill(out, 0, range.size))
    return diag_out_of_memory(diags);
  for (size_t i = 0; i < image->segments.count; i++) {
    const Segment *segment = &image->segments.items[i];
    if (segment->byte_count > 0)
      memcpy(out->items + (segment->address - range.address), segment->bytes, segment->byte_count);
  }
  return true;
}

typedef enum { HEX_DATA, HEX_END, HEX_UPPER_ADDRESS = 4, HEX_ENTRY } HexRecord;

enum { HEX_ROW_BYTES = 16 };

static bool add_record(Bytes *out, HexRecord type, uint64_t address, const void *data,
                       size_t size) {
  uint8_t record[4 + HEX_ROW_BYTES + 1] = {(uint8_t)size, (uint8_t)(address >> 8), (uint8_t)address,
                                           (uint8_t)type};
  memcpy(record + 4, data, size);
  for (size_t i = 0; i < 4 + size; i++)
    record[4 + size] -= record[i];
  char line[1 + 2 * sizeof record + 1] = ":";
  size_t length = 1;
  for (size_t i = 0; i < 5 + size; i++) {
    line[length++] = "0123456789ABCDEF"[record[i] >> 4];
    line[length++] = "0123456789ABCDEF"[record[i] & 15];
  }
  line[length++] = '\n';
  return bytes_append(out, line, length);
}

static bool add_segment(Bytes *out, const Segment *segment) {
  for (size_t done = 0, size = 0; done < segment->byte_count; done += size) {
    uint64_t address = segment->address + done;
    uint16_t upper = __builtin_bswap16((uint16_t)(address >> 16));
    if ((done == 0 || address % 0x10000 == 0) && !add_record(out, HEX_UPPER_ADDRESS, 0, &upper, 2))
      return false;
    size = min_u64(segment->byte_count - done, HEX_ROW_BYTES - address % HEX_ROW_BYTES);
    if (!add_record(out, HEX_DATA, address, segment->bytes + done, size))
      return false;
  }
  return true;
}

bool flat_write_hex(const Image *image, Diags *diags, Bytes *out) {
  AddressRange range = stored_range(image);
  if (range.address + range.size > (uint64_t)1 << 32)
    return diag_error(diags, NO_SPAN, "Intel HEX can't hold addresses of 4 GiB and above");
  bool has_memory = true;
  for (size_t i = 0; i < image->segments.count && has_memory; i++)
    has_memory = add_segment(out, &image->segments.items[i]);
  uint32_t entry = __builtin_bswap32((uint32_t)image->entry);
  return (has_memory && (!image->has_entry || add_record(out, HEX_ENTRY, 0, &entry, 4)) &&
          add_record(out, HEX_END, 0, "", 0)) ||
         diag_out_of_memory(diags);
}
