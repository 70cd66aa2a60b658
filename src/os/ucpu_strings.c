// UCPU's host calls on strings. A string is UTF-8; a stray byte counts as one code point.
#include "os/ucpu.h"

static bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static Str trim(Str text, bool left, bool right) {
  while (left && text.size > 0 && is_blank(text.data[0]))
    text = (Str){text.data + 1, text.size - 1};
  while (right && text.size > 0 && is_blank(text.data[text.size - 1]))
    text.size--;
  return text;
}

int64_t ucpu_read_integer(Str text) {
  text = trim(text, true, true);
  bool is_negative = str_starts_with(text, STR("-"));
  uint64_t value = 0;
  for (size_t i = is_negative || str_starts_with(text, STR("+")); i < text.size; i++) {
    if (text.data[i] < '0' || text.data[i] > '9')
      return 0;
    value = value * 10 + (uint64_t)(text.data[i] - '0');
  }
  return (int64_t)(is_negative ? -value : value);
}

// The offset of the code point after the one at `at`.
static size_t next_code_point(Str text, size_t at) {
  bool has_more = (uint8_t)text.data[at++] >= 0xc0;
  while (has_more && at < text.size && (text.data[at] & 0xc0) == 0x80)
    at++;
  return at;
}

static size_t skip_code_points(Str text, size_t at, int64_t count) {
  for (; count > 0 && at < text.size; count--)
    at = next_code_point(text, at);
  return at;
}

static Str substring(Str text, int64_t start, int64_t length) {
  size_t first = skip_code_points(text, 0, start);
  return (Str){text.data + first, skip_code_points(text, first, length) - first};
}

static uint64_t index_of(Str text, Str part) {
  const char *found = memmem(text.data, text.size, part.data, part.size);
  if (!found)
    return UINT64_MAX;
  uint64_t index = 0;
  for (size_t at = 0; text.data + at < found; at = next_code_point(text, at))
    index++;
  return index;
}

// Both end in a NUL.
static uint64_t compare(Str a, Str b) {
  size_t at = 0;
  while (at < a.size && a.data[at] == b.data[at])
    at++;
  return (uint64_t)(uint8_t)a.data[at] - (uint8_t)b.data[at];
}

// Switches the case of the 26 letters from `first`.
static HostResult give_in_other_case(Process *process, Str text, char first) {
  if (ucpu_give_string(process, text) == HOST_STOPPED)
    return HOST_STOPPED;
  char *copy =
      memory_span(&process->machine->memory, ucpu_argument(process, 0), text.size, ACCESS_WRITE);
  for (size_t i = 0; i < text.size; i++)
    copy[i] ^= (uint8_t)(copy[i] - first) < 26 ? 0x20 : 0;
  return HOST_DONE;
}

static HostResult call_on_two_strings(Process *process, UcpuCall call, Str first) {
  Str second;
  if (!ucpu_string_argument(process, 1, &second))
    return HOST_STOPPED;
  switch (call) {
    case UCPU_SYS_STRCMP:
      return ucpu_give(process, compare(first, second));
    case UCPU_SYS_INDEXOF:
      return ucpu_give(process, index_of(first, second));
    case UCPU_SYS_STR_CONCAT:
      return ucpu_give_joined(process, first, second);
    default:
      return ucpu_write_string(process, ucpu_argument(process, 0), first, second);
  }
}

HostResult ucpu_string_call(Process *process, UcpuCall call) {
  Str text = STR("");  // STRCPY is STRCAT onto nothing.
  if (call != UCPU_SYS_STRCPY && !ucpu_string_argument(process, 0, &text))
    return HOST_STOPPED;
  switch (call) {
    case UCPU_SYS_STRLEN:
      return ucpu_give(process, text.size);
    case UCPU_SYS_ATOI:
      return ucpu_give(process, (uint64_t)ucpu_read_integer(text));
    case UCPU_SYS_SUBSTR:
      return ucpu_give_string(process, substring(text, (int64_t)ucpu_argument(process, 1),
                                                 (int64_t)ucpu_argument(process, 2)));
    case UCPU_SYS_TOUPPER:
    case UCPU_SYS_TOLOWER:
      return give_in_other_case(process, text, call == UCPU_SYS_TOUPPER ? 'a' : 'A');
    case UCPU_SYS_TRIM:
    case UCPU_SYS_LTRIM:
    case UCPU_SYS_RTRIM:
      return ucpu_give_string(process, trim(text, call != UCPU_SYS_RTRIM, call != UCPU_SYS_LTRIM));
    default:
      return call_on_two_strings(process, call, text);
  }
}
