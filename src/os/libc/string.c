// <string.h> and <strings.h>.
//
// Searches go page by page and stop at what they find, so they neither read more than the guest's
// own libc would nor cost more when a long string follows.

#include <stdio.h>

#include "os/libc/tables.h"

// Bits of a variant.
enum {
  IS_CHECKED = 1,  // A last argument gives the size of the destination.
  GIVES_END = 2,
  HAS_COUNT = 4,
  IGNORES_CASE = 8,
};

uint64_t libc_overflow(Call *call) {
  return call_fault(call, FAULT_ABORT, 0, "buffer overflow detected: the result doesn't fit");
}

static bool fits_destination(Call *call, unsigned size_argument, uint64_t size) {
  return !(call_variant(call) & IS_CHECKED) || size <= argument(call, size_argument) ||
         libc_overflow(call);
}

static bool fill(Call *call, uint64_t to, int byte, uint64_t size) {
  void *bytes = call_stopped(call) ? NULL : guest_span(call, to, size, ACCESS_WRITE);
  if (bytes)
    memset(bytes, byte, size);
  return bytes != NULL;
}

static uint64_t run_memmove(Call *call) {
  uint64_t to = argument(call, 0);
  uint64_t size = argument(call, 2);
  if (fits_destination(call, 3, size))
    guest_copy(call, to, argument(call, 1), size);
  return call_variant(call) & GIVES_END ? to + size : to;
}

static uint64_t run_bcopy(Call *call) {
  return guest_copy(call, argument(call, 1), argument(call, 0), argument(call, 2));
}

static uint64_t run_memset(Call *call) {
  if (fits_destination(call, 3, argument(call, 2)))
    fill(call, argument(call, 0), int_argument(call, 1), argument(call, 2));
  return argument(call, 0);
}

static uint64_t run_bzero(Call *call) {
  return fill(call, argument(call, 0), 0, argument(call, 1));
}

// The variant is the pattern's size.
static uint64_t run_memset_pattern(Call *call) {
  uint64_t size = argument(call, 2);
  const uint8_t *pattern = guest_span(call, argument(call, 1), call_variant(call), ACCESS_READ);
  uint8_t *bytes = pattern ? guest_span(call, argument(call, 0), size, ACCESS_WRITE) : NULL;
  for (uint64_t at = 0; bytes && at < size; at += call_variant(call))
    memmove(bytes + at, pattern, min_u64(call_variant(call), size - at));
  return 0;
}

static uint64_t count_or_all(const Call *call, unsigned number) {
  return call_variant(call) & HAS_COUNT ? argument(call, number) : UINT64_MAX;
}

static uint64_t run_strlen(Call *call) {
  return guest_text(call, argument(call, 0), count_or_all(call, 1)).size;
}

static uint64_t run_strcpy(Call *call) {
  uint64_t to = argument(call, 0);
  Str text = guest_string(call, argument(call, 1));
  if (!call_stopped(call) && fits_destination(call, 2, text.size + 1))
    guest_write_string(call, to, text);
  return call_variant(call) & GIVES_END ? to + text.size : to;
}

static uint64_t run_strncpy(Call *call) {
  uint64_t to = argument(call, 0);
  uint64_t size = argument(call, 2);
  Str text = guest_text(call, argument(call, 1), size);
  if (fits_destination(call, 3, size) && guest_write(call, to, text.data, text.size))
    fill(call, to + text.size, 0, size - text.size);
  return call_variant(call) & GIVES_END ? to + text.size : to;
}

static uint64_t run_strcat(Call *call) {
  uint64_t to = argument(call, 0);
  size_t kept = guest_string(call, to).size;
  Str text = guest_text(call, argument(call, 1), count_or_all(call, 2));
  if (fits_destination(call, call_variant(call) & HAS_COUNT ? 3 : 2, kept + text.size + 1))
    guest_write_string(call, to + kept, text);
  return to;
}

// With GIVES_END, it adds to what is there. With the C locale, this is strxfrm too.
static uint64_t run_strlcpy(Call *call) {
  uint64_t to = argument(call, 0);
  uint64_t size = argument(call, 2);
  size_t kept = call_variant(call) & GIVES_END ? guest_text(call, to, size).size : 0;
  Str text = guest_string(call, argument(call, 1));
  if (kept < size)
    guest_write_string(call, to + kept, (Str){text.data, min_u64(text.size, size - kept - 1)});
  return kept + text.size;
}

static uint64_t run_strdup(Call *call) {
  return libc_copy_string(call, guest_text(call, argument(call, 0), count_or_all(call, 1)));
}

static int folded(uint8_t c) {
  return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

// How many bytes at the start are equal and, for strings, not NUL.
static size_t equal_prefix(const uint8_t *a, const uint8_t *b, size_t size, bool is_string) {
  const uint64_t ones = 0x0101010101010101;
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    uint64_t word = load_le(a + at, 8);
    uint64_t zeros = is_string ? (word - ones) & ~word & ones << 7 : 0;
    uint64_t ends = (word ^ load_le(b + at, 8)) | zeros;
    if (ends)
      return at + (unsigned)__builtin_ctzll(ends) / 8;
  }
  while (at < size && a[at] == b[at] && (a[at] || !is_string))
    at++;
  return at;
}

static inline uint64_t compare(Call *call, uint64_t most, bool is_string) {
  bool ignores_case = call_variant(call) & IGNORES_CASE;
  for (uint64_t done = 0; done < most;) {
    Str left = guest_page(call, argument(call, 0) + done);
    Str right = guest_page(call, argument(call, 1) + done);
    size_t size = min_u64(min_u64(left.size, right.size), most - done);
    if (size == 0)
      break;
    const uint8_t *a = (const uint8_t *)left.data;
    const uint8_t *b = (const uint8_t *)right.data;
    // Long stretches are usually equal, and the host is quicker to see that.
    size_t at = !is_string && size > 64 && memcmp(a, b, size) == 0
                    ? size
                    : equal_prefix(a, b, size, is_string);
    observe_access(call, ACCESS_READ, argument(call, 0) + done, at + (at < size));
    observe_access(call, ACCESS_READ, argument(call, 1) + done, at + (at < size));
    if (at < size) {
      int difference = ignores_case ? folded(a[at]) - folded(b[at]) : a[at] - b[at];
      if (difference != 0 || a[at] == 0)
        return (uint64_t)difference;
      at++;
    }
    done += at;
  }
  return 0;
}

static uint64_t run_strcmp(Call *call) {
  return compare(call, count_or_all(call, 2), true);
}

static uint64_t run_memcmp(Call *call) {
  return compare(call, argument(call, 2), false);
}

// The address of the byte, or 0.
static uint64_t find_byte(Call *call, uint64_t address, int byte, uint64_t most) {
  for (uint64_t done = 0; done < most && !call_stopped(call);) {
    Str page = guest_page(call, address + done);
    size_t size = min_u64(page.size, most - done);
    const char *found = memchr(page.data, byte, size);
    observe_access(call, ACCESS_READ, address + done,
                   found ? (size_t)(found + 1 - page.data) : size);
    if (found)
      return address + done + (uint64_t)(found - page.data);
    done += page.size;
  }
  return 0;
}

static uint64_t run_memchr(Call *call) {
  return find_byte(call, argument(call, 0), int_argument(call, 1), count_or_all(call, 2));
}

static uint64_t run_memccpy(Call *call) {
  uint64_t from = argument(call, 1);
  uint64_t found = find_byte(call, from, int_argument(call, 2), argument(call, 3));
  uint64_t size = found ? found + 1 - from : argument(call, 3);
  return guest_copy(call, argument(call, 0), from, size) && found ? argument(call, 0) + size : 0;
}

static uint64_t run_strchr(Call *call) {
  enum { STEP = 256 };
  for (uint64_t address = argument(call, 0); !call_stopped(call);) {
    Str page = guest_page(call, address);
    size_t step = min_u64(page.size, STEP);
    const char *found = memchr(page.data, int_argument(call, 1), step);
    const char *end = memchr(page.data, 0, found ? (size_t)(found - page.data) : step);
    const char *last = end ? end : found;
    observe_access(call, ACCESS_READ, address, last ? (size_t)(last + 1 - page.data) : step);
    if (end && !(call_variant(call) & GIVES_END))
      break;
    if (last)
      return address + (uint64_t)(last - page.data);
    address += step;
  }
  return 0;
}

static uint64_t run_memrchr(Call *call) {
  uint64_t address = argument(call, 0);
  uint64_t size =
      call_variant(call) & HAS_COUNT ? argument(call, 2) : guest_string(call, address).size + 1;
  const char *bytes = guest_span(call, address, size, ACCESS_READ);
  const char *found = bytes ? memrchr(bytes, int_argument(call, 1), size) : NULL;
  return found ? address + (uint64_t)(found - bytes) : 0;
}

static uint64_t run_memmem(Call *call) {
  const char *text = guest_span(call, argument(call, 0), argument(call, 1), ACCESS_READ);
  const char *word = guest_span(call, argument(call, 2), argument(call, 3), ACCESS_READ);
  const char *found =
      text && word ? memmem(text, argument(call, 1), word, argument(call, 3)) : NULL;
  return found ? argument(call, 0) + (uint64_t)(found - text) : 0;
}

static uint64_t run_strstr(Call *call) {
  uint64_t address = argument(call, 0);
  Str word = guest_string(call, argument(call, 1));
  if (word.size == 0)
    return address;
  // Windows overlap by less than half, so the search stays linear.
  for (uint64_t window = 2 * word.size + 256;; window += min_u64(window, PAGE_BYTES)) {
    Str text = guest_text(call, address, window);
    const char *found = memmem(text.data, text.size, word.data, word.size);
    if (found)
      return address + (uint64_t)(found - text.data);
    if (text.size < window)
      return 0;
    address += window - word.size + 1;
  }
}

static uint64_t run_strcasestr(Call *call) {
  // Both are known to end in a NUL once they have been read.
  Str text = guest_string(call, argument(call, 0));
  Str word = guest_string(call, argument(call, 1));
  const char *found = strcasestr(text.data, word.data);
  return found ? argument(call, 0) + (uint64_t)(found - text.data) : 0;
}

typedef struct {
  uint64_t bits[4];
} ByteSet;

// Sets are short, so each byte is added as it is found.
static inline void find_members(Call *call, uint64_t address, ByteSet *set) {
  *set = (ByteSet){{0}};
  for (uint8_t c; (c = (uint8_t)guest_load(call, address, 1)) != 0; address++)
    set->bits[c >> 6] |= (uint64_t)1 << (c & 63);
}

// The address of the first byte that is NUL, or whose membership isn't the one given.
static inline uint64_t skip_while(Call *call, uint64_t address, const ByteSet *set,
                                  bool is_member) {
  while (!call_stopped(call)) {
    Str page = guest_page(call, address);
    for (size_t i = 0; i < page.size; i++) {
      uint8_t c = (uint8_t)page.data[i];
      if (c == 0 || (set->bits[c >> 6] >> (c & 63) & 1) != is_member) {
        observe_access(call, ACCESS_READ, address, i + 1);
        return address + i;
      }
    }
    observe_access(call, ACCESS_READ, address, page.size);
    address += page.size;
  }
  return address;
}

// The variant says whether members are counted.
static uint64_t run_strspn(Call *call) {
  ByteSet set;
  find_members(call, argument(call, 1), &set);
  return skip_while(call, argument(call, 0), &set, call_variant(call)) - argument(call, 0);
}

static uint64_t run_strpbrk(Call *call) {
  uint64_t address = argument(call, 0) + run_strspn(call);
  return guest_load(call, address, 1) ? address : 0;
}

static uint64_t next_token(Call *call, uint64_t *next) {
  ByteSet separators;
  find_members(call, argument(call, 1), &separators);
  uint64_t start =
      skip_while(call, argument(call, 0) ? argument(call, 0) : *next, &separators, true);
  uint64_t end = skip_while(call, start, &separators, false);
  *next = guest_load(call, end, 1) && guest_store(call, end, 1, 0) ? end + 1 : end;
  return end > start ? start : 0;
}

static uint64_t run_strtok(Call *call) {
  return next_token(call, &call->runtime->libc.next_token);
}

static uint64_t run_strtok_r(Call *call) {
  uint64_t next = argument(call, 0) ? 0 : guest_load(call, argument(call, 2), word_bytes(call));
  uint64_t token = next_token(call, &next);
  guest_store(call, argument(call, 2), word_bytes(call), next);
  return token;
}

static uint64_t run_strsep(Call *call) {
  uint64_t start = guest_load(call, argument(call, 0), word_bytes(call));
  if (start == 0)
    return 0;
  ByteSet separators;
  find_members(call, argument(call, 1), &separators);
  uint64_t end = skip_while(call, start, &separators, false);
  bool has_more = guest_load(call, end, 1) && guest_store(call, end, 1, 0);
  guest_store(call, argument(call, 0), word_bytes(call), has_more ? end + 1 : 0);
  return start;
}

// Each number has a place of its own, so that two messages can be used together.
static uint64_t run_strerror(Call *call) {
  enum { TEXT_BYTES = 0x40, LAST_PLACE = 0xbf };
  uint64_t address =
      LIBC_ERROR_TEXTS + min_u64((uint32_t)int_argument(call, 0), LAST_PLACE) * TEXT_BYTES;
  char buffer[TEXT_BYTES];
  Str text = str_from(strerror_r(int_argument(call, 0), buffer, sizeof buffer));
  guest_write_string(call, address, (Str){text.data, min_u64(text.size, TEXT_BYTES - 1)});
  return address;
}

static uint64_t run_posix_strerror_r(Call *call) {
  Str text = guest_string(call, run_strerror(call));
  uint64_t size = argument(call, 2);
  if (size > 0)
    guest_write_string(call, argument(call, 1), (Str){text.data, min_u64(text.size, size - 1)});
  return text.size < size ? 0 : ERANGE;
}

#define WITH_CHECKED(name, run, variant)                        \
  {name, run, RETURNS_WORD, (variant)}, {                       \
    "__" name "_chk", run, RETURNS_WORD, (variant) | IS_CHECKED \
  }

static const Builtin rows[] = {
    WITH_CHECKED("memcpy", run_memmove, 0),
    WITH_CHECKED("memmove", run_memmove, 0),
    WITH_CHECKED("mempcpy", run_memmove, GIVES_END),
    WITH_CHECKED("memset", run_memset, 0),
    WITH_CHECKED("strcpy", run_strcpy, 0),
    WITH_CHECKED("stpcpy", run_strcpy, GIVES_END),
    WITH_CHECKED("strncpy", run_strncpy, 0),
    WITH_CHECKED("stpncpy", run_strncpy, GIVES_END),
    WITH_CHECKED("strcat", run_strcat, 0),
    WITH_CHECKED("strncat", run_strcat, HAS_COUNT),
    {"strlen", run_strlen, RETURNS_WORD, 0},
    {"strnlen", run_strlen, RETURNS_WORD, HAS_COUNT},
    {"memcmp", run_memcmp, RETURNS_INT, 0},
    {"__memcmpeq", run_memcmp, RETURNS_INT, 0},
    {"bcmp", run_memcmp, RETURNS_INT, 0},
    {"strcmp", run_strcmp, RETURNS_INT, 0},
    {"strcoll", run_strcmp, RETURNS_INT, 0},
    {"strncmp", run_strcmp, RETURNS_INT, HAS_COUNT},
    {"strcasecmp", run_strcmp, RETURNS_INT, IGNORES_CASE},
    {"strncasecmp", run_strcmp, RETURNS_INT, IGNORES_CASE | HAS_COUNT},
    {"memchr", run_memchr, RETURNS_WORD, HAS_COUNT},
    {"rawmemchr", run_memchr, RETURNS_WORD, 0},
    {"memrchr", run_memrchr, RETURNS_WORD, HAS_COUNT},
    {"strchr", run_strchr, RETURNS_WORD, 0},
    {"index", run_strchr, RETURNS_WORD, 0},
    {"strchrnul", run_strchr, RETURNS_WORD, GIVES_END},
    {"strrchr", run_memrchr, RETURNS_WORD, 0},
    {"rindex", run_memrchr, RETURNS_WORD, 0},
    {"strstr", run_strstr, RETURNS_WORD, 0},
    {"strcasestr", run_strcasestr, RETURNS_WORD, 0},
    {"memmem", run_memmem, RETURNS_WORD, 0},
    {"strspn", run_strspn, RETURNS_WORD, true},
    {"strcspn", run_strspn, RETURNS_WORD, false},
    {"strpbrk", run_strpbrk, RETURNS_WORD, false},
    {"strtok", run_strtok, RETURNS_WORD, 0},
    {"strtok_r", run_strtok_r, RETURNS_WORD, 0},
    {"strsep", run_strsep, RETURNS_WORD, 0},
    {"strdup", run_strdup, RETURNS_WORD, 0},
    {"strndup", run_strdup, RETURNS_WORD, HAS_COUNT},
    {"strlcpy", run_strlcpy, RETURNS_WORD, 0},
    {"strlcat", run_strlcpy, RETURNS_WORD, GIVES_END},
    {"strxfrm", run_strlcpy, RETURNS_WORD, 0},
    {"memccpy", run_memccpy, RETURNS_WORD, 0},
    {"bcopy", run_bcopy, RETURNS_NOTHING, 0},
    {"bzero", run_bzero, RETURNS_NOTHING, 0},
    WITH_FORTIFIED("explicit_bzero", run_bzero, RETURNS_NOTHING, 0),
    {"memset_pattern4", run_memset_pattern, RETURNS_NOTHING, 4},
    {"memset_pattern8", run_memset_pattern, RETURNS_NOTHING, 8},
    {"memset_pattern16", run_memset_pattern, RETURNS_NOTHING, 16},
    {"strerror", run_strerror, RETURNS_WORD, 0},
    {"strerror_r", run_strerror, RETURNS_WORD, 0},
    {"__xpg_strerror_r", run_posix_strerror_r, RETURNS_INT, 0},
};

const BuiltinTable string_builtins = BUILTIN_TABLE(rows);
