// std::string. Every change is one replacement of a range by a text, and a row's variant says where
// its arguments give each.

#include "os/libc/cxx.h"
#include "os/libc/tables.h"

// A short string lies where a long one has its capacity.
enum { DATA = 0, SIZE = 8, CAPACITY = 16, LOCAL = 16, LOCAL_CAPACITY = 15 };
#define NOT_FOUND UINT64_MAX

typedef enum { NO_TEXT, C_STRING, BUFFER, STRING, SUBSTRING, CHARACTER, COPIES } TextKind;
enum { TEXT_KIND_MASK = 7 };
typedef enum {
  CONSTRUCT = 1 << 3,
  WHOLE = 2 << 3,
  END = 3 << 3,
  POSITION = 4 << 3,
  RANGE = 5 << 3
} RangeKind;

static uint64_t data_of(Call *call, uint64_t string) {
  return cxx_load(call, string + DATA);
}

static uint64_t size_of(Call *call, uint64_t string) {
  return cxx_load(call, string + SIZE);
}

static bool is_local(Call *call, uint64_t string) {
  return data_of(call, string) == string + LOCAL;
}

static uint64_t capacity_of(Call *call, uint64_t string) {
  return is_local(call, string) ? LOCAL_CAPACITY : cxx_load(call, string + CAPACITY);
}

static Str text_at(Call *call, uint64_t address, uint64_t size) {
  const char *data = size ? guest_span(call, address, size, ACCESS_READ) : NULL;
  return data ? (Str){data, size} : STR("");
}

Str cxx_string_text(Call *call, uint64_t string) {
  return text_at(call, data_of(call, string), size_of(call, string));
}

static void set_size(Call *call, uint64_t string, uint64_t size) {
  cxx_store(call, string + SIZE, size);
  guest_store(call, data_of(call, string) + size, 1, 0);
}

static void make_empty(Call *call, uint64_t string) {
  cxx_store(call, string + DATA, string + LOCAL);
  set_size(call, string, 0);
}

static void release(Call *call, uint64_t string) {
  if (!is_local(call, string) && !call_stopped(call))
    libc_release(call, data_of(call, string));
}

static bool check_position(Call *call, uint64_t at, uint64_t size) {
  return at <= size || cxx_throw(call, STR("a position is beyond the end of a string"));
}

static bool check_size(Call *call, uint64_t size) {
  return size <= call->process->options.memory_size ||
         cxx_throw(call, STR("a string is longer than the memory limit"));
}

// A string that grows at least doubles. 0 after a fault.
static uint64_t allocate(Call *call, uint64_t *capacity, uint64_t old_capacity) {
  if (call_stopped(call) || !check_size(call, *capacity))
    return 0;
  if (*capacity > old_capacity)
    *capacity = max_u64(*capacity, 2 * old_capacity);
  return libc_allocate(call, *capacity + 1) ?: cxx_throw(call, STR("std::bad_alloc"));
}

// Moves the string to a new block, with a gap of `gap` bytes in place of the range.
static void reallocate(Call *call, uint64_t string, uint64_t capacity, AddressRange range,
                       uint64_t gap) {
  uint64_t old = data_of(call, string), end = range.address + range.size;
  uint64_t data = allocate(call, &capacity, capacity_of(call, string));
  guest_copy(call, data, old, range.address);
  guest_copy(call, data + range.address + gap, old + end, size_of(call, string) - end);
  release(call, string);
  cxx_store(call, string + DATA, data);
  cxx_store(call, string + CAPACITY, capacity);
}

// A copy, since a text may be part of the string that it goes into. Only one character is repeated.
static Str set_aside(Call *call, Str text, uint64_t copies) {
  Text *token = &call->runtime->libc.token;
  token->count = 0;
  if (check_size(call, copies) && text_reserve(token, text.size * copies)) {
    token->count = text.size * copies;
    if (text.size == 1)
      memset(token->items, *text.data, copies);
    else
      memcpy(token->items, text.data, token->count);
  }
  if (token->failed)
    call_fault(call, FAULT_HOST_CALL, 0, "out of memory");
  return call_stopped(call) ? STR("") : text_view(token);
}

void cxx_string_replace(Call *call, uint64_t string, uint64_t at, uint64_t count, Str text) {
  uint64_t size = size_of(call, string), data = data_of(call, string);
  if (!check_position(call, at, size))
    return;
  count = min_u64(count, size - at);
  uint64_t new_size = size - count + text.size;
  if (new_size > capacity_of(call, string))
    reallocate(call, string, new_size, (AddressRange){at, count}, text.size);
  else
    guest_copy(call, data + at + text.size, data + at + count, size - at - count);
  if (text.size > 0)
    guest_write(call, data_of(call, string) + at, text.data, text.size);
  set_size(call, string, new_size);
}

static Str part_of(Call *call, Str text, uint64_t at, uint64_t count) {
  return check_position(call, at, text.size) ? (Str){text.data + at, min_u64(count, text.size - at)}
                                             : STR("");
}

static Str character_argument(Call *call, unsigned number, uint64_t copies) {
  return set_aside(call, (Str){&(char){(char)sized_argument(call, number, 1)}, 1}, copies);
}

// The text that starts at the argument with this number, in the form that the variant gives.
static Str text_argument(Call *call, unsigned number) {
  Str text = STR("");
  switch (call_variant(call) & TEXT_KIND_MASK) {
    case CHARACTER:
      return character_argument(call, number, 1);
    case COPIES:
      return character_argument(call, number + 1, argument(call, number));
    case C_STRING:
      text = guest_string(call, argument(call, number));
      break;
    case BUFFER:
      text = text_at(call, argument(call, number), argument(call, number + 1));
      break;
    case STRING:
      text = cxx_string_text(call, argument(call, number));
      break;
    case SUBSTRING:
      text = part_of(call, cxx_string_text(call, argument(call, number)),
                     argument(call, number + 1), argument(call, number + 2));
      break;
    default:
      break;
  }
  return set_aside(call, text, 1);
}

// Changing ----------------------------------------------------------------------------------------

static uint64_t run_replace(Call *call) {
  RangeKind kind = call_variant(call) & ~TEXT_KIND_MASK;
  uint64_t string = argument(call, 0);
  Str text = text_argument(call, kind == RANGE ? 3 : kind == POSITION ? 2 : 1);
  if (kind == CONSTRUCT)
    make_empty(call, string);
  uint64_t at = kind >= POSITION ? argument(call, 1) : kind == END ? size_of(call, string) : 0;
  uint64_t count = kind == RANGE ? argument(call, 2) : kind == WHOLE ? UINT64_MAX : 0;
  cxx_string_replace(call, string, at, count, text);
  return string;
}

// The target's bytes hold nothing that needs freeing.
static void move(Call *call, uint64_t to, uint64_t from) {
  guest_copy(call, to + SIZE, from + SIZE, 8 + LOCAL_CAPACITY + 1);
  cxx_store(call, to + DATA, is_local(call, from) ? to + LOCAL : data_of(call, from));
  make_empty(call, from);
}

static uint64_t run_move(Call *call) {
  uint64_t to = argument(call, 0), from = argument(call, 1);
  if (to != from && call_variant(call) != CONSTRUCT)
    release(call, to);
  if (to != from)
    move(call, to, from);
  return to;
}

static uint64_t run_swap(Call *call) {
  move(call, LIBC_CXX_SPARE_STRING, argument(call, 0));
  if (argument(call, 0) != argument(call, 1))
    move(call, argument(call, 0), argument(call, 1));
  move(call, argument(call, 1), LIBC_CXX_SPARE_STRING);
  return 0;
}

static uint64_t run_release(Call *call) {
  release(call, argument(call, 0));
  return 0;
}

static uint64_t run_reserve(Call *call) {
  uint64_t string = argument(call, 0), size = size_of(call, string);
  if (argument(call, 1) > capacity_of(call, string))
    reallocate(call, string, argument(call, 1), (AddressRange){size, 0}, 0);
  set_size(call, string, size);
  return 0;
}

static uint64_t run_resize(Call *call) {
  uint64_t string = argument(call, 0), size = argument(call, 1);
  uint64_t kept = min_u64(size, size_of(call, string));
  Str added = call_variant(call) == CHARACTER ? character_argument(call, 2, size - kept)
                                              : set_aside(call, (Str){"", 1}, size - kept);
  cxx_string_replace(call, string, kept, UINT64_MAX, added);
  return 0;
}

static uint64_t run_pop_back(Call *call) {
  uint64_t string = argument(call, 0);
  cxx_string_replace(call, string, size_of(call, string) - 1, 1, STR(""));
  return 0;
}

// One iterator, or two. Returns an iterator at the same place.
static uint64_t run_replace_at(Call *call) {
  uint64_t string = argument(call, 0), at = argument(call, 1) - data_of(call, string);
  uint64_t count = call_variant(call) == RANGE      ? argument(call, 2) - argument(call, 1)
                   : call_variant(call) == POSITION ? 1
                                                    : 0;
  cxx_string_replace(call, string, at, count, text_argument(call, 2));
  return data_of(call, string) + at;
}

// Where an object is to be returned. `first` becomes the number of the first ordinary argument.
static uint64_t result_address(Call *call, unsigned *first) {
  IrVar hidden = call->runtime->convention.indirect_result;
  *first = hidden == NO_VAR;
  return *first ? argument(call, 0) : *general_register(call, hidden);
}

static uint64_t run_substr(Call *call) {
  unsigned first;
  uint64_t result = result_address(call, &first);
  Str part = part_of(call, cxx_string_text(call, argument(call, first)), argument(call, first + 1),
                     argument(call, first + 2));
  make_empty(call, result);
  cxx_string_replace(call, result, 0, 0, set_aside(call, part, 1));
  return result;
}

// Reading -----------------------------------------------------------------------------------------

typedef enum { THE_SIZE, IS_EMPTY, THE_CAPACITY, IS_LOCAL, LOCAL_DATA, FIRST, LAST, BEYOND } Query;

static uint64_t run_query(Call *call) {
  uint64_t string = argument(call, 0);
  switch ((Query)call_variant(call)) {
    case THE_SIZE:
      return size_of(call, string);
    case IS_EMPTY:
      return size_of(call, string) == 0;
    case THE_CAPACITY:
      return capacity_of(call, string);
    case IS_LOCAL:
      return is_local(call, string);
    case LOCAL_DATA:
      return string + LOCAL;
    case FIRST:
      return data_of(call, string);
    default:
      return data_of(call, string) + size_of(call, string) - (call_variant(call) == LAST);
  }
}

// The variant says whether it stands at the end.
static uint64_t run_reverse_iterator(Call *call) {
  unsigned first;
  uint64_t result = result_address(call, &first), string = argument(call, first);
  cxx_store(call, result, data_of(call, string) + (call_variant(call) ? size_of(call, string) : 0));
  return result;
}

static uint64_t run_view(Call *call) {
  uint64_t string = argument(call, 0);
  return_pair(call, (Bits128)data_of(call, string) << 64 | size_of(call, string));
  return 0;
}

// The variant says whether the index is checked.
static uint64_t run_index(Call *call) {
  if (call_variant(call) && argument(call, 1) >= size_of(call, argument(call, 0)))
    return cxx_throw(call, STR("an index is beyond the end of a string"));
  return data_of(call, argument(call, 0)) + argument(call, 1);
}

static uint64_t run_compare(Call *call) {
  bool has_range = (call_variant(call) & ~TEXT_KIND_MASK) == RANGE;
  Str own = cxx_string_text(call, argument(call, 0));
  if (has_range)
    own = part_of(call, own, argument(call, 1), argument(call, 2));
  Str other = text_argument(call, has_range ? 3 : 1);
  int order = memcmp(own.data, other.data, min_u64(own.size, other.size));
  return order ? (uint64_t)order : own.size - other.size;
}

enum { BACKWARDS = 1 << 3, ANY_OF = 1 << 4, NONE_OF = 1 << 5 };

static bool matches(Str rest, Str wanted, unsigned how) {
  if (!(how & (ANY_OF | NONE_OF)))
    return str_starts_with(rest, wanted);
  return rest.size > 0 && !memchr(wanted.data, *rest.data, wanted.size) == !(how & ANY_OF);
}

static uint64_t run_find(Call *call) {
  unsigned how = call_variant(call);
  Str own = cxx_string_text(call, argument(call, 0));
  Str wanted = (how & TEXT_KIND_MASK) == BUFFER
                   ? text_at(call, argument(call, 1), argument(call, 3))
                   : text_argument(call, 1);
  uint64_t at = how & BACKWARDS ? min_u64(argument(call, 2), own.size) : argument(call, 2);
  for (; at <= own.size; at += how & BACKWARDS ? UINT64_MAX : 1) {
    if (matches((Str){own.data + at, own.size - at}, wanted, how))
      return at;
    if (call->machine->is_interrupted && !call_stopped(call))
      call->result = machine_stop(call->machine, STOP_INTERRUPT);
    if (call_stopped(call))
      break;
  }
  return NOT_FOUND;
}

// The steps that the headers' own code takes ------------------------------------------------------

// The variant is the field's offset.
static uint64_t run_set_field(Call *call) {
  cxx_store(call, argument(call, 0) + call_variant(call), argument(call, 1));
  return 0;
}

static uint64_t run_set_size(Call *call) {
  set_size(call, argument(call, 0), argument(call, 1));
  return 0;
}

static uint64_t run_create(Call *call) {
  uint64_t capacity = cxx_load(call, argument(call, 1));
  uint64_t data = allocate(call, &capacity, argument(call, 2));
  cxx_store(call, argument(call, 1), capacity);
  return data;
}

static uint64_t run_copy_range(Call *call) {
  uint64_t start = argument(call, 1);
  return guest_copy(call, argument(call, 0), start, argument(call, 2) - start);
}

// Leaves the size to the caller, and the text too if it has none.
static uint64_t run_mutate(Call *call) {
  uint64_t string = argument(call, 0), gap = argument(call, 4);
  AddressRange range = {argument(call, 1), argument(call, 2)};
  Str text = set_aside(call, text_at(call, argument(call, 3), argument(call, 3) ? gap : 0), 1);
  reallocate(call, string, size_of(call, string) - range.size + gap, range, gap);
  return text.size &&
         guest_write(call, data_of(call, string) + range.address, text.data, text.size);
}

// In place, at a pointer. The last argument is the size of what follows the range.
static uint64_t run_replace_cold(Call *call) {
  uint64_t at = argument(call, 1);
  Str text = text_argument(call, 3);
  guest_copy(call, at + text.size, at + argument(call, 2), argument(call, 5));
  return text.size && guest_write(call, at, text.data, text.size);
}

#define N "unsigned long"
#define ITERATOR "__gnu_cxx::__normal_iterator"
#define METHOD(name, run, variant) \
  { "std::string::" name, run, RETURNS_WORD, variant }
// `before` is the parameters that come before the text.
#define WITH_TEXTS(name, before, run, range)                          \
  METHOD(name "(" before "char*)", run, (range) | C_STRING),          \
      METHOD(name "(" before "char*, " N ")", run, (range) | BUFFER), \
      METHOD(name "(" before N ", char)", run, (range) | COPIES),     \
      METHOD(name "(" before "string&)", run, (range) | STRING),      \
      METHOD(name "(" before "string&, " N ", " N ")", run, (range) | SUBSTRING)
#define FINDER(name, how)                                             \
  METHOD(name "(char*, " N ")", run_find, (how) | C_STRING),          \
      METHOD(name "(char*, " N ", " N ")", run_find, (how) | BUFFER), \
      METHOD(name "(string&, " N ")", run_find, (how) | STRING),      \
      METHOD(name "(char, " N ")", run_find, (how) | CHARACTER)

static const Builtin rows[] = {
    {"std::allocator::allocator()", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::allocator::allocator(allocator&)", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::allocator::~allocator()", cxx_run_nothing, RETURNS_WORD, 0},
    METHOD("string()", run_replace, CONSTRUCT),
    METHOD("string(allocator&)", run_replace, CONSTRUCT),
    METHOD("string(char*, allocator&)", run_replace, CONSTRUCT | C_STRING),
    METHOD("string(char*, " N ", allocator&)", run_replace, CONSTRUCT | BUFFER),
    METHOD("string(" N ", char, allocator&)", run_replace, CONSTRUCT | COPIES),
    METHOD("string(initializer_list, allocator&)", run_replace, CONSTRUCT | BUFFER),
    METHOD("string(string&)", run_replace, CONSTRUCT | STRING),
    METHOD("string(string&, " N ", " N ")", run_replace, CONSTRUCT | SUBSTRING),
    METHOD("string(string&&)", run_move, CONSTRUCT),
    METHOD("~string()", run_release, 0),
    METHOD("operator=(char*)", run_replace, WHOLE | C_STRING),
    METHOD("operator=(char)", run_replace, WHOLE | CHARACTER),
    METHOD("operator=(string&)", run_replace, WHOLE | STRING),
    METHOD("operator=(string&&)", run_move, WHOLE),
    METHOD("operator+=(char*)", run_replace, END | C_STRING),
    METHOD("operator+=(char)", run_replace, END | CHARACTER),
    METHOD("operator+=(string&)", run_replace, END | STRING),
    METHOD("push_back(char)", run_replace, END | CHARACTER),
    METHOD("pop_back()", run_pop_back, 0),
    METHOD("clear()", run_replace, WHOLE),
    METHOD("erase(" N ", " N ")", run_replace, RANGE),
    METHOD("erase(" ITERATOR ")", run_replace_at, POSITION),
    METHOD("erase(" ITERATOR ", " ITERATOR ")", run_replace_at, RANGE),
    METHOD("insert(" ITERATOR ", char)", run_replace_at, CHARACTER),
    METHOD("shrink_to_fit()", cxx_run_nothing, 0),
    METHOD("reserve()", cxx_run_nothing, 0),
    METHOD("swap(string&)", run_swap, 0),
    METHOD("reserve(" N ")", run_reserve, 0),
    METHOD("resize(" N ")", run_resize, NO_TEXT),
    METHOD("resize(" N ", char)", run_resize, CHARACTER),
    METHOD("substr(" N ", " N ")", run_substr, 0),
    WITH_TEXTS("assign", "", run_replace, WHOLE),
    WITH_TEXTS("append", "", run_replace, END),
    WITH_TEXTS("insert", N ", ", run_replace, POSITION),
    WITH_TEXTS("replace", N ", " N ", ", run_replace, RANGE),
    WITH_TEXTS("compare", N ", " N ", ", run_compare, RANGE),
    METHOD("compare(char*)", run_compare, C_STRING),
    METHOD("compare(string&)", run_compare, STRING),
    FINDER("find", 0),
    FINDER("rfind", BACKWARDS),
    FINDER("find_first_of", ANY_OF),
    FINDER("find_last_of", ANY_OF | BACKWARDS),
    FINDER("find_first_not_of", NONE_OF),
    FINDER("find_last_not_of", NONE_OF | BACKWARDS),
    METHOD("size()", run_query, THE_SIZE),
    METHOD("length()", run_query, THE_SIZE),
    METHOD("empty()", run_query, IS_EMPTY),
    METHOD("capacity()", run_query, THE_CAPACITY),
    METHOD("data()", run_query, FIRST),
    METHOD("c_str()", run_query, FIRST),
    METHOD("begin()", run_query, FIRST),
    METHOD("cbegin()", run_query, FIRST),
    METHOD("front()", run_query, FIRST),
    METHOD("back()", run_query, LAST),
    METHOD("end()", run_query, BEYOND),
    METHOD("cend()", run_query, BEYOND),
    METHOD("rbegin()", run_reverse_iterator, true),
    METHOD("rend()", run_reverse_iterator, false),
    {"std::string_view()", run_view, RETURNS_NOTHING, 0},  // The conversion to one.
    METHOD("operator[](" N ")", run_index, false),
    METHOD("at(" N ")", run_index, true),
    METHOD("get_allocator()", cxx_run_nothing, 0),
    METHOD("_M_get_allocator()", cxx_run_nothing, 0),
    METHOD("_M_data()", run_query, FIRST),
    METHOD("_M_local_data()", run_query, LOCAL_DATA),
    METHOD("_M_is_local()", run_query, IS_LOCAL),
    METHOD("_M_data(char*)", run_set_field, DATA),
    METHOD("_Alloc_hider::_Alloc_hider(char*, allocator&)", run_set_field, DATA),
    METHOD("_Alloc_hider::_Alloc_hider(char*, allocator&&)", run_set_field, DATA),
    METHOD("_M_length(" N ")", run_set_field, SIZE),
    METHOD("_M_capacity(" N ")", run_set_field, CAPACITY),
    METHOD("_M_set_length(" N ")", run_set_size, 0),
    METHOD("_M_create(" N "&, " N ")", run_create, 0),
    METHOD("_M_dispose()", run_release, 0),
    METHOD("_M_construct(" N ", char)", run_replace, CONSTRUCT | COPIES),
    METHOD("_M_assign(string&)", run_replace, WHOLE | STRING),
    METHOD("_M_append(char*, " N ")", run_replace, END | BUFFER),
    METHOD("_M_erase(" N ", " N ")", run_replace, RANGE),
    METHOD("_M_replace(" N ", " N ", char*, " N ")", run_replace, RANGE | BUFFER),
    METHOD("_M_replace_aux(" N ", " N ", " N ", char)", run_replace, RANGE | COPIES),
    METHOD("_M_replace_cold(char*, " N ", char*, " N ", " N ")", run_replace_cold, BUFFER),
    METHOD("_M_mutate(" N ", " N ", char*, " N ")", run_mutate, 0),
    METHOD("_S_copy_chars(char*, char*, char*)", run_copy_range, 0),
};

const BuiltinTable cxx_string_builtins = BUILTIN_TABLE(rows);
