// getopt and getopt_long. As with glibc, words that aren't options are moved behind those that are.

#include "os/libc/stream.h"
#include "os/libc/tables.h"

// Bits of a variant.
enum { KEEPS_ORDER = 1, HAS_LONG_OPTIONS = 2 };
enum { MAX_WORD_BYTES = 1 << 16, SHOWN_BYTES = 200, NO_MORE = -1, OPERAND = 1, REJECTED = '?' };
// As `has_arg` numbers them.
typedef enum { VALUE_NONE, VALUE_REQUIRED, VALUE_OPTIONAL } ValueNeed;

typedef struct {
  Call *call;
  OptionScan *scan;
  uint32_t count, index;  // argc and optind.
  Str letters;
  bool is_quiet;  // The letters began with a colon.
} Parser;

static uint64_t slot_of(const Parser *p, uint32_t index) {
  return argument(p->call, 1) + (uint64_t)index * word_bytes(p->call);
}

static uint64_t address_of(const Parser *p, uint32_t index) {
  return guest_load(p->call, slot_of(p, index), word_bytes(p->call));
}

// Empty past the last.
static Str word_at(const Parser *p, uint32_t index, uint64_t most) {
  uint64_t address = index < p->count ? address_of(p, index) : 0;
  return address ? guest_text(p->call, address, most) : STR("");
}

static bool is_at_operand(const Parser *p) {
  Str word = word_at(p, p->index, 2);
  return p->index < p->count && !call_stopped(p->call) && (word.size < 2 || word.data[0] != '-');
}

static void reverse_words(const Parser *p, uint32_t start, uint32_t end) {
  for (; start + 1 < end && !call_stopped(p->call); start++, end--) {
    uint64_t first = address_of(p, start);
    guest_store(p->call, slot_of(p, start), word_bytes(p->call), address_of(p, end - 1));
    guest_store(p->call, slot_of(p, end - 1), word_bytes(p->call), first);
  }
}

// Moves the skipped words behind the options that have been taken since.
static void gather_skipped(const Parser *p) {
  OptionScan *scan = p->scan;
  if (scan->skipped_end > p->index)  // The program has begun again.
    scan->skipped_start = scan->skipped_end = p->index;
  if (scan->skipped_start < scan->skipped_end) {
    reverse_words(p, scan->skipped_start, scan->skipped_end);
    reverse_words(p, scan->skipped_end, p->index);
    reverse_words(p, scan->skipped_start, p->index);
  }
  scan->skipped_start += p->index - scan->skipped_end;
  scan->skipped_end = p->index;
}

// False when the options have ended, and then the index is that of the first operand.
static bool find_word(Parser *p, bool skips_operands) {
  gather_skipped(p);
  while (skips_operands && is_at_operand(p))
    p->scan->skipped_end = ++p->index;
  if (str_equal(word_at(p, p->index, 3), STR("--"))) {
    p->index++;
    gather_skipped(p);
  } else if (p->index < p->count) {
    return true;
  }
  p->index = p->scan->skipped_end = p->scan->skipped_start;
  return false;
}

// The message is `before`, the option's name and `after`.
static int reject(const Parser *p, int option, const char *before, Str name, const char *after) {
  guest_store(p->call, LIBC_OPTOPT, 4, (uint64_t)option);
  name.size = min_u64(name.size, SHOWN_BYTES);
  if (!p->is_quiet && guest_load(p->call, LIBC_OPTERR, 4))
    stream_complain(p->call, "%.*s: %s%.*s%s\n", STR_ARGS(word_at(p, 0, SHOWN_BYTES)), before,
                    STR_ARGS(name), after);
  return REJECTED;
}

// Ends the word. `attached` is the address of a value within it, or 0. False if one is missing.
static bool take_value(Parser *p, ValueNeed need, uint64_t attached) {
  p->scan->offset = 0;
  p->index++;
  bool takes_next = !attached && need == VALUE_REQUIRED;
  if (takes_next && p->index >= p->count)
    return false;
  return guest_store(p->call, LIBC_OPTARG, word_bytes(p->call),
                     takes_next ? address_of(p, p->index++) : attached);
}

static int take_letter(Parser *p, Str word) {
  uint32_t offset = p->scan->offset + 1 < word.size ? p->scan->offset + 1 : 1;
  Str letter = {word.data + offset, 1};
  const char *rule =
      *letter.data == ':' ? NULL : memchr(p->letters.data, *letter.data, p->letters.size);
  Str after = rule ? str_between(rule + 1, p->letters.data + p->letters.size) : STR("");
  ValueNeed need = str_starts_with(after, STR(":")) + str_starts_with(after, STR("::"));
  bool has_rest = offset + 1 < word.size;
  int option = (uint8_t)*letter.data;
  p->scan->offset = offset;
  if ((need || !has_rest) &&
      !take_value(p, need, has_rest ? address_of(p, p->index) + offset + 1 : 0)) {
    reject(p, option, "option requires an argument -- '", letter, "'");
    return p->is_quiet ? ':' : REJECTED;
  }
  return rule ? option : reject(p, option, "invalid option -- '", letter, "'");
}

typedef struct {
  Str name;  // Empty after the last.
  uint32_t need;
  uint64_t flag;
  int value;
} LongOption;

static LongOption long_option_at(Call *call, uint32_t index) {
  uint64_t word = word_bytes(call);
  uint64_t at = argument(call, 3) + 4 * word * index;
  uint64_t name = guest_load(call, at, word);
  if (!name)
    return (LongOption){.name = STR("")};
  return (LongOption){guest_text(call, name, SHOWN_BYTES), (uint32_t)guest_load(call, at + word, 4),
                      guest_load(call, at + 2 * word, word),
                      (int)guest_load(call, at + 3 * word, 4)};
}

enum { NOT_FOUND = -1, AMBIGUOUS = -2 };

// The index of the option with that name, or else of the only one whose name begins so.
static int find_long_option(Call *call, Str name) {
  enum { MAX_OPTIONS = 4096 };
  int found = NOT_FOUND;
  LongOption first = {0};
  LongOption option;
  for (int i = 0; i < MAX_OPTIONS && (option = long_option_at(call, i)).name.size; i++) {
    if (str_equal(option.name, name))
      return i;
    if (!str_starts_with(option.name, name))
      continue;
    if (found == NOT_FOUND) {
      found = i;
      first = option;
    } else if (option.need != first.need || option.flag != first.flag ||
               option.value != first.value) {
      found = AMBIGUOUS;
    }
  }
  return found;
}

static int take_long_option(Parser *p, Str word) {
  Call *call = p->call;
  const char *equals = memchr(word.data + 2, '=', word.size - 2);
  int found =
      find_long_option(call, str_between(word.data + 2, equals ? equals : word.data + word.size));
  LongOption option = found < 0 ? (LongOption){0} : long_option_at(call, found);
  if (found < 0 || (equals && option.need == VALUE_NONE)) {
    p->index++;
    return found == NOT_FOUND ? reject(p, 0, "unrecognized option '", word, "'")
           : found == AMBIGUOUS
               ? reject(p, 0, "option '", word, "' is ambiguous")
               : reject(p, option.value, "option '--", option.name, "' doesn't allow an argument");
  }
  if (!take_value(p, option.need,
                  equals ? address_of(p, p->index) + (equals + 1 - word.data) : 0)) {
    reject(p, option.value, "option '--", option.name, "' requires an argument");
    return p->is_quiet ? ':' : REJECTED;
  }
  if (argument(call, 4))
    guest_store(call, argument(call, 4), 4, (uint64_t)found);
  return option.flag ? !guest_store(call, option.flag, 4, (uint64_t)option.value) : option.value;
}

static bool take_prefix(Str *text, char c) {
  bool is_there = text->size > 0 && text->data[0] == c;
  *text = (Str){text->data + is_there, text->size - is_there};
  return is_there;
}

static int next_option(Parser *p) {
  bool has_long = call_variant(p->call) & HAS_LONG_OPTIONS;
  bool gives_operands = take_prefix(&p->letters, '-');
  bool keeps_order = gives_operands || take_prefix(&p->letters, '+') ||
                     (call_variant(p->call) & KEEPS_ORDER) || (is_apple(p->call) && !has_long);
  p->is_quiet = take_prefix(&p->letters, ':');
  if (p->scan->offset == 0 && !find_word(p, !keeps_order))
    return NO_MORE;
  Str word = word_at(p, p->index, MAX_WORD_BYTES);
  if (word.size < 2 || word.data[0] != '-') {
    p->scan->offset = 0;
    return gives_operands && take_value(p, VALUE_NONE, address_of(p, p->index)) ? OPERAND : NO_MORE;
  }
  return has_long && argument(p->call, 3) && word.data[1] == '-' ? take_long_option(p, word)
                                                                 : take_letter(p, word);
}

static uint64_t run_getopt(Call *call) {
  Parser p = {.call = call,
              .scan = &call->runtime->libc.options,
              .count = int_argument(call, 0) > 0 ? (uint32_t)int_argument(call, 0) : 0,
              .index = (uint32_t)guest_load(call, LIBC_OPTIND, 4),
              .letters = guest_text(call, argument(call, 2), MAX_WORD_BYTES)};
  if (p.index == 0) {
    p.index = 1;
    *p.scan = (OptionScan){0};
  }
  guest_store(call, LIBC_OPTARG, word_bytes(call), 0);
  int option = p.index > p.count ? NO_MORE : next_option(&p);
  guest_store(call, LIBC_OPTIND, 4, p.index);
  return (uint64_t)option;
}

static const Builtin rows[] = {
    {"getopt", run_getopt, RETURNS_INT, 0},
    {"__posix_getopt", run_getopt, RETURNS_INT, KEEPS_ORDER},
    {"getopt_long", run_getopt, RETURNS_INT, HAS_LONG_OPTIONS},
};

const BuiltinTable option_builtins = BUILTIN_TABLE(rows);
