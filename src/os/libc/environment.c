// The environment, which holds only what the guest puts there, and the locale that follows from it.

#include "os/libc/tables.h"

enum { MAX_VARIABLES = 4096 };

// The address of the slot that holds the variable, or of the null pointer at the end.
static uint64_t find_variable(Call *call, Str name) {
  uint64_t slot = guest_load(call, LIBC_ENVIRON, word_bytes(call));
  for (unsigned i = 0; slot && i < MAX_VARIABLES; i++, slot += word_bytes(call)) {
    uint64_t entry = guest_load(call, slot, word_bytes(call));
    Str text = entry ? guest_text(call, entry, name.size + 1) : name;
    if (!entry ||
        (str_starts_with(text, name) && text.size > name.size && text.data[name.size] == '='))
      break;
  }
  return slot;
}

static uint64_t entry_in(Call *call, uint64_t slot) {
  return slot ? guest_load(call, slot, word_bytes(call)) : 0;
}

static uint64_t run_getenv(Call *call) {
  Str name = guest_text(call, argument(call, 0), PATH_MAX);
  uint64_t entry = entry_in(call, find_variable(call, name));
  return entry ? entry + name.size + 1 : 0;
}

// The slot at the end needs a longer table.
static uint64_t put_entry(Call *call, uint64_t slot, uint64_t entry) {
  unsigned word = word_bytes(call);
  if (!entry_in(call, slot)) {
    uint64_t old = guest_load(call, LIBC_ENVIRON, word);
    uint64_t table = libc_allocate(call, slot - old + 2 * word);
    const void *entries = guest_span(call, old, slot - old, ACCESS_READ);
    if (!table || !entries || !guest_write(call, table, entries, slot - old))
      return UINT64_MAX;
    slot += table - old;
    guest_store(call, slot + word, word, 0);
    guest_store(call, LIBC_ENVIRON, word, table);
  }
  return !guest_store(call, slot, word, entry);
}

static uint64_t run_setenv(Call *call) {
  Str name = guest_text(call, argument(call, 0), PATH_MAX);
  Str value = guest_string(call, argument(call, 1));
  if (name.size == 0 || memchr(name.data, '=', name.size))
    return libc_fail(call, EINVAL);
  uint64_t slot = find_variable(call, name);
  if (entry_in(call, slot) && !int_argument(call, 2))
    return 0;
  uint64_t entry = libc_allocate(call, name.size + value.size + 2);
  if (!entry || !guest_still_holds(call, name) || !guest_still_holds(call, value) ||
      !guest_write(call, entry, name.data, name.size) ||
      !guest_store(call, entry + name.size, 1, '=') ||
      !guest_write_string(call, entry + name.size + 1, value))
    return UINT64_MAX;
  return put_entry(call, slot, entry);
}

static uint64_t run_unsetenv(Call *call) {
  uint64_t slot = find_variable(call, guest_text(call, argument(call, 0), PATH_MAX));
  for (; entry_in(call, slot) && !call_stopped(call); slot += word_bytes(call))
    guest_store(call, slot, word_bytes(call), entry_in(call, slot + word_bytes(call)));
  return 0;
}

static uint64_t run_putenv(Call *call) {
  Str text = guest_text(call, argument(call, 0), PATH_MAX);
  const char *equals = memchr(text.data, '=', text.size);
  if (!equals)
    return run_unsetenv(call);
  return put_entry(call, find_variable(call, str_between(text.data, equals)), argument(call, 0));
}

static uint64_t run_clearenv(Call *call) {
  return !guest_store(call, LIBC_ENVIRON, word_bytes(call), 0);
}

// There is one locale, "C".

static uint64_t run_setlocale(Call *call) {
  Str name = argument(call, 1) ? guest_text(call, argument(call, 1), 8) : STR("");
  bool is_c = name.size == 0 || str_equal(name, STR("C")) || str_equal(name, STR("POSIX"));
  return is_c && guest_write_string(call, LIBC_LOCALE_NAME, STR("C")) ? LIBC_LOCALE_NAME : 0;
}

static uint64_t run_localeconv(Call *call) {
  enum { TEXT_FIELDS = 10, BYTE_FIELDS = 14, POINT = LIBC_LOCALE_NAME + 2, NOTHING = POINT + 1 };
  uint64_t at = LIBC_LOCALE_CONVENTIONS;
  guest_write_string(call, POINT, STR("."));
  for (unsigned i = 0; i < TEXT_FIELDS; i++, at += word_bytes(call))
    guest_store(call, at, word_bytes(call), i == 0 ? POINT : NOTHING);
  for (unsigned i = 0; i < BYTE_FIELDS; i++)
    guest_store(call, at + i, 1, UINT8_MAX);
  return LIBC_LOCALE_CONVENTIONS;
}

static const Builtin rows[] = {
    {"getenv", run_getenv, RETURNS_WORD, 0},       {"secure_getenv", run_getenv, RETURNS_WORD, 0},
    {"setenv", run_setenv, RETURNS_INT, 0},        {"unsetenv", run_unsetenv, RETURNS_INT, 0},
    {"setlocale", run_setlocale, RETURNS_WORD, 0}, {"localeconv", run_localeconv, RETURNS_WORD, 0},
    {"putenv", run_putenv, RETURNS_INT, 0},        {"clearenv", run_clearenv, RETURNS_INT, 0},
};

const BuiltinTable environment_builtins = BUILTIN_TABLE(rows);
