// <stdlib.h> and its neighbours: conversions, integer arithmetic, random numbers, the environment,
// the locale and options.

#include <stdio.h>

#include "os/clock.h"
#include "os/libc/reader.h"
#include "os/libc/tables.h"

// Bits of a variant.
enum { IS_SIGNED = 1, IS_PLAIN = 2 };  // A plain function has only the text as its argument.

static void store_end(Call *call, uint64_t count) {
  if (!(call_variant(call) & IS_PLAIN) && argument(call, 1))
    guest_store(call, argument(call, 1), word_bytes(call), argument(call, 0) + count);
}

static unsigned result_bytes(const Call *call) {
  return call->builtin->returns == RETURNS_INT64 ? 8 : word_bytes(call);
}

static uint64_t run_strtol(Call *call) {
  unsigned base = call_variant(call) & IS_PLAIN ? 10 : (unsigned)int_argument(call, 2);
  if (base == 1 || base > 36)
    return !libc_fail(call, EINVAL);
  Reader reader = reader_of_string(call, argument(call, 0));
  reader_skip_spaces(&reader);
  Integer number = read_integer(&reader, base);
  reader_finish(&reader);
  store_end(call, number.end);
  return integer_in_type(call, number, result_bytes(call), call_variant(call) & IS_SIGNED);
}

// The variant is the float's size, perhaps with IS_PLAIN.
static uint64_t run_strtod(Call *call) {
  unsigned bytes = (unsigned)min_u64(call_variant(call) & ~IS_PLAIN, long_double_bytes(call));
  Arguments arguments = arguments_named(call, bytes);
  uint64_t text = next_word(&arguments);
  uint64_t end = call_variant(call) & IS_PLAIN ? 0 : next_word(&arguments);
  Reader reader = reader_of_string(call, text);
  reader_skip_spaces(&reader);
  Real value;
  uint64_t count = read_float(&reader, bytes, &value);
  reader_finish(&reader);
  if (end)
    guest_store(call, end, word_bytes(call), text + count);
  return_float(call, bytes, value.bits);
  return 0;
}

static uint64_t run_abs(Call *call) {
  unsigned bytes = call->builtin->returns == RETURNS_INT ? 4 : result_bytes(call);
  Arguments arguments = arguments_named(call, 0);
  int64_t value = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

// The variant is the operands' size, or 0 for a word.
static uint64_t run_div(Call *call) {
  unsigned bytes = call_variant(call) ? call_variant(call) : word_bytes(call);
  Arguments arguments = arguments_named(call, 2 * bytes);
  __int128 dividend = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  int64_t divisor = sign_extend((uint64_t)next_integer(&arguments, bytes), 8 * bytes);
  if (divisor == 0)
    return call_fault(call, FAULT_DIVISION, 0, "division by zero");
  uint64_t mask = low_mask(8 * bytes);
  Bits128 both = ((uint64_t)(dividend / divisor) & mask) |
                 (Bits128)((uint64_t)(dividend % divisor) & mask) << (8 * bytes);
  if (bytes > word_bytes(call))
    guest_write(call, argument(call, 0), &both, sizeof both);
  else
    return_pair(call, both);
  return 0;
}

// glibc's sequence: each word is the sum of those 31 and 3 before it.
static uint32_t next_random_word(Libc *libc) {
  unsigned oldest = libc->random_at;
  unsigned front = oldest + 3 < RANDOM_WORDS ? oldest + 3 : oldest + 3 - RANDOM_WORDS;
  libc->random_at = oldest + 1 < RANDOM_WORDS ? oldest + 1 : 0;
  return libc->random_words[front] += libc->random_words[oldest];
}

static void seed_random(Libc *libc, uint32_t seed) {
  enum { MULTIPLIER = 16807, MODULUS = INT32_MAX, DISCARDED = 10 * RANDOM_WORDS };
  libc->random_words[0] = seed ? seed : 1;
  for (size_t i = 1; i < RANDOM_WORDS; i++) {
    int64_t word = (int64_t)(int32_t)libc->random_words[i - 1] * MULTIPLIER % MODULUS;
    libc->random_words[i] = (uint32_t)(word < 0 ? word + MODULUS : word);
  }
  libc->random_at = 0;
  libc->is_random_seeded = true;
  for (size_t i = 0; i < DISCARDED; i++)
    next_random_word(libc);
}

static uint64_t run_srand(Call *call) {
  seed_random(&call->runtime->libc, (uint32_t)int_argument(call, 0));
  return 0;
}

static uint64_t run_rand(Call *call) {
  Libc *libc = &call->runtime->libc;
  const ProcessOptions *options = &call->process->options;
  if (UNLIKELY(!libc->is_random_seeded))
    seed_random(libc, options->has_seed ? (uint32_t)options->seed : 1);
  return next_random_word(libc) >> 1;
}

static uint64_t run_rand_r(Call *call) {
  uint32_t state = (uint32_t)guest_load(call, argument(call, 0), 4);
  uint64_t result = 0;
  for (unsigned bits = 11, round = 0; round < 3; round++, bits = 10) {
    state = state * 1103515245 + 12345;
    result = result << bits | bit_field(state, 16, bits);
  }
  guest_store(call, argument(call, 0), 4, state);
  return result;
}

static uint64_t run_srand48(Call *call) {
  call->runtime->libc.random48 = (uint64_t)(uint32_t)int_argument(call, 0) << 16 | 0x330e;
  return 0;
}

// The variant is how many of the 48 bits make the result; all of them make a fraction.
static uint64_t run_rand48(Call *call) {
  uint64_t bits = random48_next(&call->runtime->libc.random48);
  if (call_variant(call) == 48)
    return_float(call, sizeof(double), (Real){.d = (double)bits * 0x1p-48}.bits);
  return (uint64_t)(int32_t)(bits >> (48 - call_variant(call)));
}

static uint64_t run_arc4random(Call *call) {
  uint64_t bits = (uint32_t)random_next(&call->process->files.random_state);
  return call_variant(call) ? bits * (uint32_t)int_argument(call, 0) >> 32 : bits;
}

// The environment starts empty, and holds only what the guest puts there.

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

static uint64_t run_setenv(Call *call) {
  unsigned word = word_bytes(call);
  Str name = guest_text(call, argument(call, 0), PATH_MAX);
  Str value = guest_string(call, argument(call, 1));
  if (name.size == 0 || memchr(name.data, '=', name.size))
    return libc_fail(call, EINVAL);
  uint64_t slot = find_variable(call, name);
  bool exists = entry_in(call, slot) != 0;
  if (exists && !int_argument(call, 2))
    return 0;
  uint64_t entry = libc_allocate(call, name.size + value.size + 2);
  if (!entry || !guest_still_holds(call, name) || !guest_still_holds(call, value) ||
      !guest_write(call, entry, name.data, name.size) ||
      !guest_store(call, entry + name.size, 1, '=') ||
      !guest_write_string(call, entry + name.size + 1, value))
    return UINT64_MAX;
  if (!exists) {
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

static uint64_t run_unsetenv(Call *call) {
  uint64_t slot = find_variable(call, guest_text(call, argument(call, 0), PATH_MAX));
  for (; entry_in(call, slot) && !call_stopped(call); slot += word_bytes(call))
    guest_store(call, slot, word_bytes(call), entry_in(call, slot + word_bytes(call)));
  return 0;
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

static uint64_t reject_option(Call *call, Str options, char letter, const char *problem,
                              int result) {
  guest_store(call, LIBC_OPTOPT, 4, (uint8_t)letter);
  if (str_starts_with(options, STR(":")))
    return (uint64_t)result;
  Stream *stream = guest_load(call, LIBC_OPTERR, 4) ? stream_standard(call, GUEST_STDERR) : NULL;
  Str program = guest_text(call, entry_in(call, argument(call, 1)), 200);
  char line[256];
  int size = snprintf(line, sizeof line, "%.*s: %s -- '%c'\n", STR_ARGS(program), problem, letter);
  if (stream && !call_stopped(call))
    stream_write(call, stream, line, (size_t)size);
  return '?';
}

// As POSIX has it: options end at the first word that isn't one.
static uint64_t run_getopt(Call *call) {
  unsigned *offset = &call->runtime->libc.option_offset;
  Str options = guest_string(call, argument(call, 2));
  uint64_t count = (uint32_t)int_argument(call, 0);
  uint64_t index = max_u64(guest_load(call, LIBC_OPTIND, 4), 1);
  uint64_t slot = argument(call, 1) + index * word_bytes(call);
  uint64_t address = index < count ? entry_in(call, slot) : 0;
  Str word = address ? guest_string(call, address) : STR("");
  guest_store(call, LIBC_OPTARG, word_bytes(call), 0);
  if (word.size < 2 || word.data[0] != '-' || str_equal(word, STR("--"))) {
    guest_store(call, LIBC_OPTIND, 4, index + str_equal(word, STR("--")));
    return UINT64_MAX;
  }
  *offset = *offset + 1 < word.size ? *offset + 1 : 1;
  char letter = word.data[*offset];
  const char *rule = letter == ':' ? NULL : memchr(options.data, letter, options.size);
  Str after = rule ? str_between(rule + 1, options.data + options.size) : STR("");
  bool has_rest = *offset + 1 < word.size;
  bool takes_value = str_starts_with(after, STR(":"));
  bool takes_next = takes_value && !has_rest && !str_starts_with(after, STR("::"));
  bool has_next = takes_next && index + 1 < count;
  if (takes_value && (has_rest || has_next))
    guest_store(call, LIBC_OPTARG, word_bytes(call),
                has_rest ? address + *offset + 1 : entry_in(call, slot + word_bytes(call)));
  if (takes_value || !has_rest)
    *offset = 0;
  guest_store(call, LIBC_OPTIND, 4, index + (*offset == 0) + has_next);
  if (!rule)
    return reject_option(call, options, letter, "invalid option", '?');
  if (takes_next && !has_next)
    return reject_option(call, options, letter, "option requires an argument", ':');
  return (uint8_t)letter;
}

#define WITH_C23(name, ...)       \
  {name, __VA_ARGS__}, {          \
    "__isoc23_" name, __VA_ARGS__ \
  }

static const Builtin rows[] = {
    {"atoi", run_strtol, RETURNS_INT, IS_SIGNED | IS_PLAIN},
    {"atol", run_strtol, RETURNS_WORD, IS_SIGNED | IS_PLAIN},
    {"atoll", run_strtol, RETURNS_INT64, IS_SIGNED | IS_PLAIN},
    WITH_C23("strtol", run_strtol, RETURNS_WORD, IS_SIGNED),
    WITH_C23("strtoul", run_strtol, RETURNS_WORD, 0),
    WITH_C23("strtoll", run_strtol, RETURNS_INT64, IS_SIGNED),
    WITH_C23("strtoull", run_strtol, RETURNS_INT64, 0),
    WITH_C23("strtoimax", run_strtol, RETURNS_INT64, IS_SIGNED),
    WITH_C23("strtoumax", run_strtol, RETURNS_INT64, 0),
    {"atof", run_strtod, RETURNS_NOTHING, 8 | IS_PLAIN},
    {"strtof", run_strtod, RETURNS_NOTHING, 4},
    {"strtod", run_strtod, RETURNS_NOTHING, 8},
    {"strtold", run_strtod, RETURNS_NOTHING, 16},
    {"abs", run_abs, RETURNS_INT, 0},
    {"labs", run_abs, RETURNS_WORD, 0},
    {"llabs", run_abs, RETURNS_INT64, 0},
    {"imaxabs", run_abs, RETURNS_INT64, 0},
    {"div", run_div, RETURNS_NOTHING, 4},
    {"ldiv", run_div, RETURNS_NOTHING, 0},
    {"lldiv", run_div, RETURNS_NOTHING, 8},
    {"imaxdiv", run_div, RETURNS_NOTHING, 8},
    {"rand", run_rand, RETURNS_INT, 0},
    {"random", run_rand, RETURNS_WORD, 0},
    {"srand", run_srand, RETURNS_NOTHING, 0},
    {"srandom", run_srand, RETURNS_NOTHING, 0},
    {"rand_r", run_rand_r, RETURNS_INT, 0},
    {"srand48", run_srand48, RETURNS_NOTHING, 0},
    {"drand48", run_rand48, RETURNS_NOTHING, 48},
    {"lrand48", run_rand48, RETURNS_WORD, 31},
    {"mrand48", run_rand48, RETURNS_WORD, 32},
    {"arc4random", run_arc4random, RETURNS_INT, false},
    {"arc4random_uniform", run_arc4random, RETURNS_INT, true},
    {"getenv", run_getenv, RETURNS_WORD, 0},
    {"secure_getenv", run_getenv, RETURNS_WORD, 0},
    {"setenv", run_setenv, RETURNS_INT, 0},
    {"unsetenv", run_unsetenv, RETURNS_INT, 0},
    {"setlocale", run_setlocale, RETURNS_WORD, 0},
    {"localeconv", run_localeconv, RETURNS_WORD, 0},
    {"getopt", run_getopt, RETURNS_INT, 0},
    {"__posix_getopt", run_getopt, RETURNS_INT, 0},
};

const BuiltinTable stdlib_builtins = BUILTIN_TABLE(rows);
