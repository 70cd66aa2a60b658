// Wide strings, and conversion to and from them in the C locale, which has only ASCII.

#include "os/libc/tables.h"

enum { WIDE_BYTES = 4, LAST_ASCII = 0x7f };
// Bits of a variant.
enum { HAS_COUNT = 1, TO_WIDE = 2, APPENDS = 4 };

static uint64_t count_or_all(const Call *call) {
  return call_variant(call) & HAS_COUNT ? argument(call, 2) : UINT64_MAX;
}

static uint32_t wide_at(Call *call, uint64_t address, uint64_t index) {
  return (uint32_t)guest_load(call, address + index * WIDE_BYTES, WIDE_BYTES);
}

// The index of the character, or of the end.
static uint64_t find(Call *call, uint64_t address, uint32_t wanted) {
  uint64_t index = 0;
  for (uint32_t c; (c = wide_at(call, address, index)) != 0 && c != wanted;)
    index++;
  return index;
}

static uint64_t run_wcslen(Call *call) {
  return find(call, argument(call, 0), 0);
}

static uint64_t run_wcschr(Call *call) {
  uint32_t wanted = (uint32_t)int_argument(call, 1);
  uint64_t address = argument(call, 0) + find(call, argument(call, 0), wanted) * WIDE_BYTES;
  return wide_at(call, address, 0) == wanted ? address : 0;
}

static uint64_t run_wcscpy(Call *call) {
  uint64_t kept = call_variant(call) & APPENDS ? run_wcslen(call) : 0;
  uint64_t size = (find(call, argument(call, 1), 0) + 1) * WIDE_BYTES;
  const void *text = guest_span(call, argument(call, 1), size, ACCESS_READ);
  if (text)
    guest_write(call, argument(call, 0) + kept * WIDE_BYTES, text, size);
  return argument(call, 0);
}

static uint64_t run_wcscmp(Call *call) {
  for (uint64_t index = 0; index < count_or_all(call); index++) {
    uint32_t a = wide_at(call, argument(call, 0), index);
    uint32_t b = wide_at(call, argument(call, 1), index);
    if (a != b || a == 0)
      return (uint64_t)((a > b) - (a < b));
  }
  return 0;
}

// Without a destination, it only counts.
static uint64_t run_convert_string(Call *call) {
  unsigned from_bytes = call_variant(call) & TO_WIDE ? 1 : WIDE_BYTES;
  unsigned to_bytes = WIDE_BYTES / from_bytes;
  uint64_t to = argument(call, 0);
  uint64_t count = 0;
  for (; (!to || count < argument(call, 2)) && !call_stopped(call); count++) {
    uint64_t c = guest_load(call, argument(call, 1) + count * from_bytes, from_bytes);
    if (c > LAST_ASCII)
      return libc_fail(call, EILSEQ);
    if (to)
      guest_store(call, to + count * to_bytes, to_bytes, c);
    if (c == 0)
      break;
  }
  return count;
}

// With TO_WIDE, the first argument is where the character goes.
static uint64_t run_mblen(Call *call) {
  unsigned text = call_variant(call) & TO_WIDE ? 1 : 0;
  if (argument(call, text) == 0)
    return 0;
  uint64_t c = argument(call, text + 1) ? guest_load(call, argument(call, text), 1) : UINT64_MAX;
  if (c > LAST_ASCII)
    return libc_fail(call, EILSEQ);
  if (text && argument(call, 0))
    guest_store(call, argument(call, 0), WIDE_BYTES, c);
  return c != 0;
}

static uint64_t run_wctomb(Call *call) {
  if ((uint32_t)int_argument(call, 1) > LAST_ASCII)
    return libc_fail(call, EILSEQ);
  return argument(call, 0) && guest_store(call, argument(call, 0), 1, argument(call, 1));
}

static uint64_t run_longest_character(Call *call) {
  (void)call;
  return 1;
}

static const Builtin rows[] = {
    {"wcslen", run_wcslen, RETURNS_WORD, 0},
    {"wcschr", run_wcschr, RETURNS_WORD, 0},
    {"wcscpy", run_wcscpy, RETURNS_WORD, 0},
    {"__wcscpy_chk", run_wcscpy, RETURNS_WORD, 0},
    {"wcscat", run_wcscpy, RETURNS_WORD, APPENDS},
    {"__wcscat_chk", run_wcscpy, RETURNS_WORD, APPENDS},
    {"wcscmp", run_wcscmp, RETURNS_INT, 0},
    {"wcsncmp", run_wcscmp, RETURNS_INT, HAS_COUNT},
    {"mbstowcs", run_convert_string, RETURNS_WORD, TO_WIDE},
    {"wcstombs", run_convert_string, RETURNS_WORD, 0},
    {"mblen", run_mblen, RETURNS_INT, 0},
    {"mbtowc", run_mblen, RETURNS_INT, TO_WIDE},
    {"wctomb", run_wctomb, RETURNS_INT, 0},
    {"__ctype_get_mb_cur_max", run_longest_character, RETURNS_WORD, 0},
};

const BuiltinTable wide_builtins = BUILTIN_TABLE(rows);
