// Gives every spelling of a C++ library function one short name: mangled, or demangled by GNU's or
// LLVM's rules. It has no result type, template arguments or `const`, and only its first `std::`:
//
//   _ZNSolsEPKv
//   std::basic_ostream<char, std::char_traits<char> >::operator<<(void const*)
//   std::ostream::operator<<(void*)
//
// Only as much of the Itanium ABI's mangling is read as those functions use.

#include <ctype.h>

#include "os/libc/cxx.h"

enum { MAX_MANGLED_BYTES = 256, MAX_REMEMBERED = 36, DEMANGLER_BYTES = 4096 };

typedef struct {
  const char *at;
  bool has_failed;
  bool is_template;  // The function is one, so its result's type comes first.
  Str substitutions[MAX_REMEMBERED], arguments[MAX_REMEMBERED];
  size_t substitution_count, argument_count;
  char text[DEMANGLER_BYTES];
  size_t used;
} Demangler;

typedef struct {
  char code[3], text[21];
} Spelling;

static Str fail(Demangler *d) {
  d->has_failed = true;
  d->at = "";
  return STR("");
}

static bool accept(Demangler *d, const char *code) {
  bool is_there = strncmp(d->at, code, strlen(code)) == 0;
  d->at += is_there ? strlen(code) : 0;
  return is_there;
}

static Str take_one_of(Demangler *d, const Spelling *spellings, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (accept(d, spellings[i].code))
      return str_from(spellings[i].text);
  return fail(d);
}

static Str join(Demangler *d, Str first, const char *between, Str last) {
  Str parts[] = {first, str_from(between), last};
  char *start = d->text + d->used;
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (parts[i].size > sizeof d->text - d->used)
      return fail(d);
    memcpy(d->text + d->used, parts[i].data, parts[i].size);
    d->used += parts[i].size;
  }
  return str_between(start, d->text + d->used);
}

static Str remember(Demangler *d, Str text) {
  if (d->substitution_count == MAX_REMEMBERED)
    return fail(d);
  return d->substitutions[d->substitution_count++] = text;
}

// `_` is the first, `0_` the second, and so on in base 36.
static Str take_reference(Demangler *d, const Str *items, size_t count) {
  size_t index = 0;
  if (isdigit((uint8_t)*d->at) || isupper((uint8_t)*d->at)) {
    index = (size_t)(*d->at <= '9' ? *d->at - '0' : *d->at - 'A' + 10) + 1;
    d->at++;
  }
  return accept(d, "_") && index < count ? items[index] : fail(d);
}

static Str take_type(Demangler *d);

static Str take_unqualified(Demangler *d, Str scope) {
  static const Spelling operators[] = {
      {"ls", "operator<<"}, {"rs", "operator>>"}, {"aS", "operator="},
      {"pL", "operator+="}, {"ix", "operator[]"}, {"nt", "operator!"},
  };
  const char *colon = memrchr(scope.data, ':', scope.size);
  Str class = colon ? str_between(colon + 1, scope.data + scope.size) : scope;
  if (accept(d, "C1") || accept(d, "C2"))
    return class;
  if (accept(d, "D1") || accept(d, "D2"))
    return join(d, STR("~"), "", class);
  if (accept(d, "cv"))
    return join(d, STR("operator"), " ", take_type(d));
  if (!isdigit((uint8_t)*d->at))
    return take_one_of(d, operators, COUNT_OF(operators));
  char *start;
  size_t size = strtoul(d->at, &start, 10);
  if (size > strlen(start))
    return fail(d);
  d->at = start + size;
  return (Str){start, size};
}

static void take_template_arguments(Demangler *d, bool is_of_function) {
  d->argument_count = is_of_function ? 0 : d->argument_count;
  while (!d->has_failed && !accept(d, "E")) {
    Str argument = take_type(d);
    if (is_of_function && d->argument_count < MAX_REMEMBERED)
      d->arguments[d->argument_count++] = argument;
  }
}

static Str take_name(Demangler *d, bool is_type) {
  static const Spelling abbreviations[] = {
      {"a", "std::allocator"}, {"i", "std::istream"}, {"o", "std::ostream"}};
  bool is_nested = accept(d, "NK") || accept(d, "N");
  Str name = accept(d, "St") ? STR("std") : STR("");
  for (bool has_more = true; has_more && !d->has_failed;) {
    bool is_new = *d->at != 'S';
    bool has_arguments = accept(d, "I");
    if (has_arguments)
      take_template_arguments(d, !is_type);
    else if (!accept(d, "S"))
      name = join(d, name, name.size ? "::" : "", take_unqualified(d, name));
    else if (islower((uint8_t)*d->at))
      name = take_one_of(d, abbreviations, COUNT_OF(abbreviations));
    else
      name = take_reference(d, d->substitutions, d->substitution_count);
    d->is_template = is_type ? d->is_template : has_arguments;
    has_more = is_nested ? !accept(d, "E") : *d->at == 'I';
    if (is_new && (has_more || is_type))
      remember(d, name);
  }
  return name;
}

// With their brackets.
static Str take_parameters(Demangler *d) {
  Str list = STR("");
  if (!accept(d, "v"))
    while (*d->at && *d->at != 'E')
      list = join(d, list, list.size ? ", " : "", take_type(d));
  return join(d, join(d, STR("("), "", list), ")", STR(""));
}

static Str take_type(Demangler *d) {
  static const Spelling plain[] = {
      {"v", "void"},
      {"b", "bool"},
      {"c", "char"},
      {"a", "signed char"},
      {"h", "unsigned char"},
      {"s", "short"},
      {"t", "unsigned short"},
      {"i", "int"},
      {"j", "unsigned int"},
      {"l", "long"},
      {"m", "unsigned long"},
      {"x", "long long"},
      {"y", "unsigned long long"},
      {"f", "float"},
      {"d", "double"},
      {"e", "long double"},
      {"z", "..."},
  };
  static const Spelling suffixes[] = {{"P", "*"}, {"R", "&"}, {"O", "&&"}, {"K", ""}};
  if (accept(d, "PF")) {
    Str result = take_type(d);
    Str pointer = join(d, result, "(*)", take_parameters(d));
    return accept(d, "E") ? remember(d, remember(d, pointer)) : fail(d);
  }
  if (*d->at && strchr("PROK", *d->at)) {
    Str suffix = take_one_of(d, suffixes, COUNT_OF(suffixes));
    return remember(d, join(d, take_type(d), "", suffix));
  }
  if (accept(d, "T"))
    return remember(d, take_reference(d, d->arguments, d->argument_count));
  if (*d->at == 'N' || *d->at == 'S' || isdigit((uint8_t)*d->at))
    return take_name(d, true);
  return take_one_of(d, plain, COUNT_OF(plain));
}

static Str demangle(Demangler *d) {
  Str name = take_name(d, false);
  if (d->is_template)
    take_type(d);
  Str whole = join(d, name, "", take_parameters(d));
  return d->has_failed || *d->at ? STR("") : whole;
}

// Shortening --------------------------------------------------------------------------------------

static bool is_in_word(char c) {
  return isalnum((uint8_t)c) || c == '_';
}

static bool take_prefix(Str *text, Str prefix) {
  bool is_there = str_starts_with(*text, prefix);
  if (is_there)
    *text = str_between(text->data + prefix.size, text->data + text->size);
  return is_there;
}

// A word, an operator's name, or one other character.
static Str first_token(Str text) {
  size_t size = 0;
  while (size < text.size && is_in_word(text.data[size]))
    size++;
  if (str_equal((Str){text.data, size}, STR("operator")))
    for (size_t most = min_u64(size + 2, text.size); size < most && strchr("<>", text.data[size]);)
      size++;
  return (Str){text.data, max_u64(size, 1)};
}

// Dropping the template arguments would make these look like the plain ones.
static bool is_for_other_strings(Str name) {
  static const char marks[][20] = {
      "wchar_t", "char8_t", "char16_t", "char32_t", "std::string", "std::basic_string<", "pmr::"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (str_contains(name, str_from(marks[i])))
      return true;
  return false;
}

static Str shorten(Str rest, char room[CXX_SHORT_NAME_BYTES]) {
  size_t used = 0;
  unsigned angles = 0, brackets = 0;
  bool has_blank = false;
  while (rest.size > 0) {
    if (take_prefix(&rest, STR("__cxx11::")) || take_prefix(&rest, STR("basic_")) ||
        take_prefix(&rest, STR(" const")) || (brackets > 0 && take_prefix(&rest, STR("std::"))))
      continue;
    Str token = first_token(rest);
    char first = *token.data;
    take_prefix(&rest, token);
    angles += first == '<';
    if (angles > 0 || first == ' ') {
      has_blank = angles == 0;
      angles -= first == '>';
      continue;
    }
    // What came before was the result's type, or the class that a conversion starts from.
    if (has_blank && brackets == 0 && str_equal(token, STR("std")))
      used = 0;
    if (used + token.size + 1 > CXX_SHORT_NAME_BYTES)
      break;
    if (has_blank && used > 0 &&
        (room[used - 1] == ',' || (is_in_word(room[used - 1]) && is_in_word(first))))
      room[used++] = ' ';
    has_blank = false;
    memcpy(room + used, token.data, token.size);
    used += token.size;
    brackets += first == '(';
    if (first == ')' && --brackets == 0)
      return (Str){room, used};
  }
  return STR("");
}

Str cxx_short_name(Str name, char room[CXX_SHORT_NAME_BYTES]) {
  char mangled[MAX_MANGLED_BYTES] = "";
  Demangler demangler = {.at = mangled};
  if (take_prefix(&name, STR("_Z"))) {
    memcpy(mangled, name.data, name.size < sizeof mangled ? name.size : 0);
    name = demangle(&demangler);
  }
  Str brief = is_for_other_strings(name) ? STR("") : shorten(name, room);
  return str_starts_with(brief, STR("std::")) ? brief : STR("");
}
