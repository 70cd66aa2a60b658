// The string functions of <wchar.h>.

#include "os/libc/tables.h"

// Bits of a variant.
enum { HAS_COUNT = 1, APPENDS = 2, IGNORES_CASE = 4, PASSES_NUL = 8, BACKWARDS = 16 };

static uint64_t count_or_all(const Call *call, unsigned number) {
  return call_variant(call) & HAS_COUNT ? argument(call, number) : UINT64_MAX;
}

// Too large to be mapped if it overflows.
static uint64_t bytes_of(uint64_t count) {
  return count > UINT64_MAX / WIDE_BYTES ? UINT64_MAX : count * WIDE_BYTES;
}

// 0 once the call has stopped.
static uint32_t wide_at(Call *call, uint64_t address, uint64_t index) {
  return call_may_go_on(call, index)
             ? (uint32_t)guest_load(call, address + index * WIDE_BYTES, WIDE_BYTES)
             : 0;
}

uint64_t libc_wide_length(Call *call, uint64_t address, uint64_t most) {
  uint64_t count = 0;
  while (count < most && wide_at(call, address, count))
    count++;
  return count;
}

Str libc_narrow(Call *call, uint64_t address) {
  enum { MOST = 1 << 20 };
  Text *text = &call->runtime->libc.narrowed;
  text->count = 0;
  for (uint32_t c;
       !text->failed && text->count < MOST && (c = wide_at(call, address, text->count));)
    text_add_char(text, (char)min_u64(c, UINT8_MAX));
  if (text->failed || text->count == MOST)
    call_fault(call, FAULT_HOST_CALL, 0, "no room for a wide format this long");
  return call_stopped(call) || text->count == 0 ? STR("") : text_view(text);
}

bool libc_write_widened(Call *call, uint64_t address, Str text) {
  for (size_t i = 0; i < text.size && !call_stopped(call); i++)
    guest_store(call, address + i * WIDE_BYTES, WIDE_BYTES, (uint8_t)text.data[i]);
  return !call_stopped(call);
}

static void fill(Call *call, uint64_t address, uint32_t c, uint64_t count) {
  uint8_t *bytes =
      call_stopped(call) ? NULL : guest_span(call, address, bytes_of(count), ACCESS_WRITE);
  for (uint64_t i = 0; bytes && i < count; i++)
    store_le(bytes + i * WIDE_BYTES, WIDE_BYTES, c);
}

static uint64_t run_wcslen(Call *call) {
  return libc_wide_length(call, argument(call, 0), count_or_all(call, 1));
}

static uint64_t run_wcschr(Call *call) {
  uint64_t found = 0;
  for (uint64_t i = 0; i < count_or_all(call, 2) && !call_stopped(call); i++) {
    uint32_t c = wide_at(call, argument(call, 0), i);
    if (c == (uint32_t)int_argument(call, 1))
      found = argument(call, 0) + i * WIDE_BYTES;
    if ((found && !(call_variant(call) & BACKWARDS)) || (!c && !(call_variant(call) & PASSES_NUL)))
      break;
  }
  return found;
}

static uint64_t run_wcscpy(Call *call) {
  uint64_t to = argument(call, 0);
  bool appends = call_variant(call) & APPENDS;
  to += appends ? libc_wide_length(call, to, UINT64_MAX) * WIDE_BYTES : 0;
  uint64_t count = libc_wide_length(call, argument(call, 1), count_or_all(call, 2));
  if (guest_copy(call, to, argument(call, 1), count * WIDE_BYTES))
    fill(call, to + count * WIDE_BYTES, 0,
         call_variant(call) == HAS_COUNT ? argument(call, 2) - count : 1);
  return argument(call, 0);
}

static uint64_t run_wcsxfrm(Call *call) {
  uint64_t count = libc_wide_length(call, argument(call, 1), UINT64_MAX);
  guest_copy(call, argument(call, 0), argument(call, 1),
             min_u64(count + 1, argument(call, 2)) * WIDE_BYTES);
  return count;
}

static uint64_t run_wcsdup(Call *call) {
  uint64_t size = (run_wcslen(call) + 1) * WIDE_BYTES;
  uint64_t copy = call_stopped(call) ? 0 : libc_allocate(call, size);
  return copy && guest_copy(call, copy, argument(call, 0), size) ? copy : 0;
}

static uint64_t run_wmemmove(Call *call) {
  guest_copy(call, argument(call, 0), argument(call, 1), bytes_of(argument(call, 2)));
  return argument(call, 0);
}

static uint64_t run_wmemset(Call *call) {
  fill(call, argument(call, 0), (uint32_t)int_argument(call, 1), argument(call, 2));
  return argument(call, 0);
}

static uint32_t compared(Call *call, unsigned number, uint64_t index) {
  uint32_t c = wide_at(call, argument(call, number), index);
  return (call_variant(call) & IGNORES_CASE) && c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

static uint64_t run_wcscmp(Call *call) {
  for (uint64_t i = 0; i < count_or_all(call, 2) && !call_stopped(call); i++) {
    uint32_t a = compared(call, 0, i);
    uint32_t b = compared(call, 1, i);
    if (a != b || (a == 0 && !(call_variant(call) & PASSES_NUL)))
      return (uint64_t)((a > b) - (a < b));
  }
  return 0;
}

// How many characters at the start are in the second argument, or else aren't.
static uint64_t span(Call *call, uint64_t text, bool is_member) {
  uint64_t count = 0;
  uint64_t steps = 0;
  for (uint32_t c; call_may_go_on(call, steps) && (c = wide_at(call, text, count)); count++) {
    uint32_t member;
    for (uint64_t i = 0; (member = wide_at(call, argument(call, 1), i)) && member != c; i++)
      steps++;
    if ((member != 0) != is_member)
      break;
  }
  return count;
}

// The variant says whether members are counted.
static uint64_t run_wcsspn(Call *call) {
  return span(call, argument(call, 0), call_variant(call));
}

static uint64_t run_wcspbrk(Call *call) {
  uint64_t address = argument(call, 0) + run_wcsspn(call) * WIDE_BYTES;
  return wide_at(call, address, 0) ? address : 0;
}

static uint64_t run_wcstok(Call *call) {
  uint64_t start =
      argument(call, 0) ? argument(call, 0) : guest_load(call, argument(call, 2), word_bytes(call));
  if (!start)
    return 0;
  start += span(call, start, true) * WIDE_BYTES;
  uint64_t end = start + span(call, start, false) * WIDE_BYTES;
  bool has_more = wide_at(call, end, 0) && guest_store(call, end, WIDE_BYTES, 0);
  guest_store(call, argument(call, 2), word_bytes(call), has_more ? end + WIDE_BYTES : 0);
  return end > start ? start : 0;
}

static uint64_t run_wcsstr(Call *call) {
  uint64_t steps = 0;
  for (uint64_t text = argument(call, 0); call_may_go_on(call, steps); text += WIDE_BYTES) {
    uint64_t i = 0;
    uint32_t c;
    while ((c = wide_at(call, argument(call, 1), i)) && c == wide_at(call, text, i))
      i++;
    if (!c || !wide_at(call, text, i))
      return c ? 0 : text;
    steps += i + 1;
  }
  return 0;
}

static const Builtin rows[] = {
    {"wcslen", run_wcslen, RETURNS_WORD, 0},
    {"wcsnlen", run_wcslen, RETURNS_WORD, HAS_COUNT},
    {"wcschr", run_wcschr, RETURNS_WORD, 0},
    {"wcsrchr", run_wcschr, RETURNS_WORD, BACKWARDS},
    {"wmemchr", run_wcschr, RETURNS_WORD, HAS_COUNT | PASSES_NUL},
    WITH_FORTIFIED("wcscpy", run_wcscpy, RETURNS_WORD, 0),
    WITH_FORTIFIED("wcsncpy", run_wcscpy, RETURNS_WORD, HAS_COUNT),
    WITH_FORTIFIED("wcscat", run_wcscpy, RETURNS_WORD, APPENDS),
    WITH_FORTIFIED("wcsncat", run_wcscpy, RETURNS_WORD, APPENDS | HAS_COUNT),
    WITH_FORTIFIED("wmemcpy", run_wmemmove, RETURNS_WORD, 0),
    WITH_FORTIFIED("wmemmove", run_wmemmove, RETURNS_WORD, 0),
    WITH_FORTIFIED("wmemset", run_wmemset, RETURNS_WORD, 0),
    {"wcsxfrm", run_wcsxfrm, RETURNS_WORD, 0},
    {"wcsdup", run_wcsdup, RETURNS_WORD, 0},
    {"wcscmp", run_wcscmp, RETURNS_INT, 0},
    {"wcscoll", run_wcscmp, RETURNS_INT, 0},
    {"wcsncmp", run_wcscmp, RETURNS_INT, HAS_COUNT},
    {"wcscasecmp", run_wcscmp, RETURNS_INT, IGNORES_CASE},
    {"wcsncasecmp", run_wcscmp, RETURNS_INT, IGNORES_CASE | HAS_COUNT},
    {"wmemcmp", run_wcscmp, RETURNS_INT, HAS_COUNT | PASSES_NUL},
    {"wcsspn", run_wcsspn, RETURNS_WORD, true},
    {"wcscspn", run_wcsspn, RETURNS_WORD, false},
    {"wcspbrk", run_wcspbrk, RETURNS_WORD, false},
    {"wcstok", run_wcstok, RETURNS_WORD, 0},
    {"wcsstr", run_wcsstr, RETURNS_WORD, 0},
};

const BuiltinTable wide_builtins = BUILTIN_TABLE(rows);
