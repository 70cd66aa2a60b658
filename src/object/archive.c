// An archive is a row of members, each after a header of 60 bytes. Three names are special: `/` and
// `/SYM64/` hold the index of symbols, and `//` the names that are too long for a header.

#include "object/archive.h"

#include <ar.h>

#define THIN_MAGIC "!<thin>\n"

typedef struct {
  Archive *archive;
  Str file;
  Diags *diags;
  Str long_names;
  Str index;
  unsigned index_word_bytes;
  Map member_by_offset;
} Reader;

bool archive_has_magic(Str file) {
  return str_starts_with(file, STR(ARMAG)) || str_starts_with(file, STR(THIN_MAGIC));
}

static bool damaged(const Reader *reader, const char *problem) {
  return diag_error(reader->diags, NO_SPAN, "%.*s is damaged: %s", STR_ARGS(reader->archive->name),
                    problem);
}

// The digits that a field starts with. No field is long enough to overflow.
static uint64_t decimal(Str field) {
  uint64_t value = 0;
  for (size_t i = 0; i < field.size && field.data[i] >= '0' && field.data[i] <= '9'; i++)
    value = value * 10 + (uint64_t)(field.data[i] - '0');
  return value;
}

static Str member_name(const Reader *reader, Str field) {
  enum { MAX_NAME_SIZE = 255 };
  uint64_t offset = field.size > 1 && field.data[0] == '/'
                        ? decimal((Str){field.data + 1, field.size - 1})
                        : UINT64_MAX;
  if (offset < reader->long_names.size)
    field = (Str){reader->long_names.data + offset,
                  min_u64(reader->long_names.size - offset, MAX_NAME_SIZE)};
  const char *end = memchr(field.data, '/', field.size);
  return end ? str_between(field.data, end) : field;
}

static bool read_member(Reader *reader, size_t offset, Str name, Str bytes) {
  Archive *archive = reader->archive;
  if (str_equal(name, STR("/")) || str_equal(name, STR("/SYM64/"))) {
    reader->index = bytes;
    reader->index_word_bytes = name.size == 1 ? 4 : 8;
  } else if (str_equal(name, STR("//"))) {
    reader->long_names = bytes;
  } else if (!VEC_PUSH(&archive->members, (ArchiveMember){member_name(reader, name), bytes}) ||
             !map_put(&reader->member_by_offset, offset, archive->members.count)) {
    return diag_out_of_memory(reader->diags);
  }
  return true;
}

static bool read_members(Reader *reader) {
  for (size_t offset = SARMAG; offset < reader->file.size;) {
    const struct ar_hdr *header = (const struct ar_hdr *)(reader->file.data + offset);
    size_t rest = reader->file.size - offset;
    if (rest < sizeof *header || memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0)
      return damaged(reader, "a member has no header");
    uint64_t size = decimal((Str){header->ar_size, sizeof header->ar_size});
    if (size > rest - sizeof *header)
      return damaged(reader, "a member runs past its end");
    Str name = str_trim((Str){header->ar_name, sizeof header->ar_name});
    if (!read_member(reader, offset, name, (Str){(const char *)(header + 1), size}))
      return false;
    offset += sizeof *header + align_up(size, 2);
  }
  return true;
}

static uint64_t index_word(const Reader *reader, size_t index) {
  unsigned size = reader->index_word_bytes;
  return __builtin_bswap64(load_le(reader->index.data + index * size, size)) >> (64 - size * 8);
}

// A count, the offset of each symbol's member, then their names.
static bool read_index(Reader *reader) {
  Archive *archive = reader->archive;
  size_t words = reader->index.size / reader->index_word_bytes;
  if (words == 0 || index_word(reader, 0) >= words)
    return damaged(reader, "its index is cut short");
  size_t count = index_word(reader, 0);
  const char *name = reader->index.data + (count + 1) * reader->index_word_bytes;
  for (size_t i = 1; i <= count; i++) {
    const char *end = memchr(name, 0, (size_t)(reader->index.data + reader->index.size - name));
    uint64_t member = map_get(&reader->member_by_offset, index_word(reader, i));
    if (!end || member == 0)
      return damaged(reader, "its index doesn't match its members");
    NameId id = names_intern(&archive->symbols, str_between(name, end));
    if (id == NO_NAME || (id == archive->member_by_symbol.count &&
                          !VEC_PUSH(&archive->member_by_symbol, (uint32_t)member - 1)))
      return diag_out_of_memory(reader->diags);
    name = end + 1;
  }
  return true;
}

bool archive_read(Archive *archive, Str name, Str file, Diags *diags) {
  *archive = (Archive){.name = name};
  if (!str_starts_with(file, STR(ARMAG))) {
    diag_error(diags, NO_SPAN, "%.*s is not an archive that holds its members", STR_ARGS(name));
    return diag_hint(diags, "make it with ar rcs, without T");
  }
  Reader reader = {archive, file, .diags = diags};
  bool is_read = read_members(&reader) && (!reader.index_word_bytes || read_index(&reader));
  map_free(&reader.member_by_offset);
  if (is_read && !reader.index_word_bytes && archive->members.count > 0) {
    diag_error(diags, NO_SPAN, "%.*s has no index of its symbols", STR_ARGS(name));
    return diag_hint(diags, "run ranlib on it");
  }
  return is_read;
}

void archive_free(Archive *archive) {
  VEC_FREE(&archive->members);
  VEC_FREE(&archive->member_by_symbol);
  names_free(&archive->symbols);
}
