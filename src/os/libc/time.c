// <time.h>. The guest's time zone is always UTC, since the host's is part of its environment.

#include <inttypes.h>
#include <stdio.h>

#include "os/clock.h"
#include "os/libc/real.h"
#include "os/libc/tables.h"

// A guest's struct tm begins with the nine ints that the host's does; the zone's two words follow.
enum { TM_INT_BYTES = 9 * 4, TIME_BYTES = 8, REENTRANT = 1 };

static uint64_t run_time(Call *call) {
  uint64_t now = files_clock(&call->process->files, CLOCK_REALTIME) / NANOSECONDS_PER_SECOND;
  if (argument(call, 0))
    guest_store(call, argument(call, 0), TIME_BYTES, now);
  return now;
}

static uint64_t run_timespec_get(Call *call) {
  uint64_t now = files_clock(&call->process->files, CLOCK_REALTIME);
  const uint64_t parts[] = {now / NANOSECONDS_PER_SECOND, now % NANOSECONDS_PER_SECOND};
  return int_argument(call, 1) == TIME_UTC &&
         guest_write(call, argument(call, 0), parts, sizeof parts);
}

static uint64_t run_clock(Call *call) {
  return process_time_used(call->process) / 1000;
}

static uint64_t run_difftime(Call *call) {
  Arguments arguments = arguments_named(call, 0);
  __int128 later = (int64_t)next_integer(&arguments, TIME_BYTES);
  __int128 earlier = (int64_t)next_integer(&arguments, TIME_BYTES);
  return_float(call, sizeof(double), (Real){.d = (double)(later - earlier)}.bits);
  return 0;
}

static struct tm load_tm(Call *call, uint64_t address) {
  struct tm time = {.tm_zone = "UTC"};
  const void *fields = guest_range(call, address, TM_INT_BYTES, ACCESS_READ);
  if (fields)
    memcpy(&time, fields, TM_INT_BYTES);
  return time;
}

static bool store_tm(Call *call, uint64_t address, const struct tm *time) {
  unsigned word = word_bytes(call);
  uint64_t zone = address + align_up(TM_INT_BYTES, word);
  return guest_write(call, address, time, TM_INT_BYTES) && guest_store(call, zone, word, 0) &&
         guest_store(call, zone + word, word, LIBC_ZONE_NAME) &&
         guest_write_string(call, LIBC_ZONE_NAME, STR("UTC"));
}

static bool break_down(Call *call, struct tm *time) {
  time_t seconds = (time_t)guest_load(call, argument(call, 0), TIME_BYTES);
  return gmtime_r(&seconds, time) || !libc_fail(call, EOVERFLOW);
}

static uint64_t run_gmtime(Call *call) {
  struct tm time;
  uint64_t address = call_variant(call) == REENTRANT ? argument(call, 1) : LIBC_BROKEN_DOWN_TIME;
  return break_down(call, &time) && store_tm(call, address, &time) ? address : 0;
}

static uint64_t run_mktime(Call *call) {
  struct tm time = load_tm(call, argument(call, 0));
  errno = 0;
  time_t seconds = timegm(&time);
  if (errno == EOVERFLOW)
    return libc_fail(call, EOVERFLOW);
  store_tm(call, argument(call, 0), &time);
  return (uint64_t)seconds;
}

// The host's libc indexes tables with some of the fields.
static struct tm within_range(struct tm time) {
  time.tm_wday = (int)((unsigned)time.tm_wday % 7);
  time.tm_mon = (int)((unsigned)time.tm_mon % 12);
  time.tm_isdst = 0;
  return time;
}

static uint64_t describe(Call *call, struct tm time) {
  enum { TEXT_BYTES = 26 };
  char text[TEXT_BYTES];
  uint64_t address = call_variant(call) == REENTRANT ? argument(call, 1) : LIBC_TIME_TEXT;
  time = within_range(time);
  HostScope scope = host_scope_enter(call, true);
  size_t size = strftime(text, sizeof text, "%a %b %e %H:%M:%S %Y\n", &time);
  host_scope_leave(call, scope);
  return size && guest_write_string(call, address, (Str){text, size}) ? address : 0;
}

static uint64_t run_asctime(Call *call) {
  return describe(call, load_tm(call, argument(call, 0)));
}

static uint64_t run_ctime(Call *call) {
  struct tm time;
  return break_down(call, &time) ? describe(call, time) : 0;
}

// Formats the one conversion at the start of `format`, and drops it from there.
static size_t convert(Str *format, struct tm time, char *text, size_t room) {
  char conversion[8] = "%";
  size_t size = 1;
  while (size < format->size && size < sizeof conversion - 1) {
    char c = conversion[size] = format->data[size];
    size++;
    if (!c || !strchr("_-^#EO0123456789", c))
      break;
  }
  *format = (Str){format->data + size, format->size - size};
  if (conversion[size - 1] == 's')  // The host would use its own time zone.
    return (size_t)snprintf(text, room, "%" PRId64, (int64_t)timegm(&time));
  return strftime(text, room, conversion, &time);
}

// The variant is the size of a character.
static uint64_t run_strftime(Call *call) {
  enum { MAX_FORMAT_BYTES = 1 << 16 };
  unsigned unit = call_variant(call);
  Str format = unit > 1 ? libc_narrow(call, argument(call, 2))
                        : guest_text(call, argument(call, 2), MAX_FORMAT_BYTES);
  struct tm time = within_range(load_tm(call, argument(call, 3)));
  uint64_t room = argument(call, 1);
  uint64_t total = 0;
  HostScope scope = host_scope_enter(call, true);
  while (format.size > 0 && total < room) {
    char text[128] = {format.data[0]};
    size_t size = 1;
    if (text[0] == '%')
      size = convert(&format, time, text, sizeof text);
    else
      format = (Str){format.data + 1, format.size - 1};
    if (unit > 1)
      libc_write_widened(call, argument(call, 0) + total * unit,
                         (Str){text, min_u64(size, room - total)});
    else
      guest_write(call, argument(call, 0) + total, text, min_u64(size, room - total));
    total += size;
  }
  errno = 0;
  host_scope_leave(call, scope);
  return total < room && guest_store(call, argument(call, 0) + total * unit, unit, 0) ? total : 0;
}

static uint64_t run_tzset(Call *call) {
  return guest_write_string(call, LIBC_ZONE_NAME, STR("UTC"));
}

static const Builtin rows[] = {
    {"time", run_time, RETURNS_INT64, 0},
    {"timespec_get", run_timespec_get, RETURNS_INT, 0},
    {"clock", run_clock, RETURNS_WORD, 0},
    {"difftime", run_difftime, RETURNS_NOTHING, 0},
    {"gmtime", run_gmtime, RETURNS_WORD, 0},
    {"gmtime_r", run_gmtime, RETURNS_WORD, REENTRANT},
    {"localtime", run_gmtime, RETURNS_WORD, 0},
    {"localtime_r", run_gmtime, RETURNS_WORD, REENTRANT},
    {"mktime", run_mktime, RETURNS_INT64, 0},
    {"timegm", run_mktime, RETURNS_INT64, 0},
    {"asctime", run_asctime, RETURNS_WORD, 0},
    {"asctime_r", run_asctime, RETURNS_WORD, REENTRANT},
    {"ctime", run_ctime, RETURNS_WORD, 0},
    {"ctime_r", run_ctime, RETURNS_WORD, REENTRANT},
    {"strftime", run_strftime, RETURNS_WORD, 1},
    {"wcsftime", run_strftime, RETURNS_WORD, WIDE_BYTES},
    {"tzset", run_tzset, RETURNS_NOTHING, 0},
};

const BuiltinTable time_builtins = BUILTIN_TABLE(rows);
