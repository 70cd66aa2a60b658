#include "isa/riscv/arch.h"

#include <ctype.h>

#include "isa/riscv/table.h"

typedef struct {
  char name[12];
  uint8_t major, minor;  // When the string gives none: those of GNU as.
  uint32_t bits;
  char implies[3][12];
} Known;

// An extension without bits can be named, but its instructions can't be assembled.
// clang-format off
static const Known known[] = {
    {"i",           2, 0, 0, {""}},
    {"e",           1, 9, RV_EXT_E, {""}},
    {"m",           2, 0, RV_EXT_M | RV_EXT_ZMMUL, {"zmmul"}},
    {"a",           2, 0, RV_EXT_A, {""}},
    {"f",           2, 0, RV_EXT_F, {""}},
    {"d",           2, 0, RV_EXT_D, {"f"}},
    {"q",           2, 0, 0, {"d"}},
    {"c",           2, 0, RV_EXT_C, {""}},
    {"b",           1, 0, 0, {"zba", "zbb", "zbs"}},
    {"v",           1, 0, 0, {"d"}},
    {"h",           1, 0, RV_EXT_H, {""}},
    {"zicond",      1, 0, RV_EXT_ZICOND, {""}},
    {"zicsr",       2, 0, RV_EXT_ZICSR, {""}},
    {"zifencei",    2, 0, RV_EXT_ZIFENCEI, {""}},
    {"zihintpause", 2, 0, RV_EXT_ZIHINTPAUSE, {""}},
    {"zmmul",       1, 0, RV_EXT_ZMMUL, {""}},
    {"zba",         1, 0, RV_EXT_ZBA, {""}},
    {"zbb",         1, 0, RV_EXT_ZBB, {""}},
    {"zbs",         1, 0, RV_EXT_ZBS, {""}},
    {"svinval",     1, 0, RV_EXT_SVINVAL, {""}},
    {"zfh",         1, 0, 0, {"zfhmin"}},
    {"zfhmin",      1, 0, 0, {"f"}},
};

// The same, at version 1.0 and implying nothing.
static const char merely_named[][12] = {
    "zaamo", "zalrsc", "zawrs", "zbc", "zbkb", "zbkc", "zbkx", "zca", "zcb", "zcd", "zcf", "zdinx",
    "zfa", "zfinx", "zhinx", "zicbom", "zicbop", "zicboz", "zicntr", "zihpm", "zk", "zkn", "zknd",
    "zkne", "zknh", "zkr", "zks", "zksed", "zksh", "zkt", "zve32f", "zve32x", "zve64d", "zve64f",
    "zve64x", "zvl32b", "zvl64b", "zvl128b", "zvl256b", "zvl512b", "smaia", "smepmp", "smstateen",
    "ssaia", "sscofpmf", "ssstateen", "sstc", "svnapot", "svpbmt",
};
// clang-format on

static const Known *find_known(Str name) {
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (str_equal(name, str_from(known[i].name)))
      return &known[i];
  return NULL;
}

static bool is_merely_named(Str name) {
  for (size_t i = 0; i < COUNT_OF(merely_named); i++)
    if (str_equal(name, str_from(merely_named[i])))
      return true;
  return false;
}

// Single letters come first, then the z names by their second letter, then s and x names.
static size_t rank_of(const char *name) {
  static const char letters[] = "eimafdqlcbkjtpvnh";
  if (name[1] != '\0' && name[0] != 'z')
    return name[0] == 's' ? 200 : 300;
  const char *letter = name[1] ? &name[1] : name;
  return (name[1] ? 100 : 0) + (size_t)(strchrnul(letters, *letter) - letters);
}

static bool comes_before(const char *a, const char *b) {
  return rank_of(a) != rank_of(b) ? rank_of(a) < rank_of(b) : strcmp(a, b) < 0;
}

typedef struct {
  Str name;
  bool has_version;
  uint16_t major, minor;
} Request;

static size_t position_of(const RvArch *arch, Str name) {
  size_t at = 0;
  while (at < arch->count && !str_equal(name, str_from(arch->items[at].name)))
    at++;
  return at;
}

// False when there is no room.
static bool add(RvArch *arch, Request request) {
  const Known *facts = find_known(request.name);
  RvExtensionEntry entry = {"", facts ? facts->major : 1, facts ? facts->minor : 0};
  if (request.has_version)
    entry = (RvExtensionEntry){"", request.major, request.minor};
  memcpy(entry.name, request.name.data, request.name.size);
  size_t at = position_of(arch, request.name);
  if (at < arch->count) {
    if (request.has_version)
      arch->items[at] = entry;
    return true;
  }
  if (arch->count == RV_MAX_EXTENSIONS)
    return false;
  for (arch->count++; at > 0 && comes_before(entry.name, arch->items[at - 1].name); at--)
    arch->items[at] = arch->items[at - 1];
  arch->items[at] = entry;
  for (size_t i = 0; facts && i < COUNT_OF(facts->implies) && facts->implies[i][0]; i++)
    if (!add(arch, (Request){.name = str_from(facts->implies[i])}))
      return false;
  return true;
}

static const char *read_number(const char *at, const char *end, uint16_t *number) {
  for (*number = 0; at < end && isdigit((unsigned char)*at); at++)
    *number = (uint16_t)(*number * 10 + (*at - '0'));
  return at;
}

static const char *skip_digits_backwards(const char *start, const char *end) {
  while (end > start && isdigit((unsigned char)end[-1]))
    end--;
  return end;
}

// A name that begins with z, s or x goes on to the next underscore, less any version.
static const char *end_of_name(const char *at, const char *end) {
  if (*at != 'z' && *at != 's' && *at != 'x')
    return at + 1;
  const char *underscore = memchr(at, '_', (size_t)(end - at));
  const char *last = underscore ? underscore : end;
  const char *minor = skip_digits_backwards(at, last);
  if (minor == last || minor[-1] != 'p')
    return minor;
  const char *major = skip_digits_backwards(at, minor - 1);
  return major == minor - 1 ? minor : major;
}

// Takes an extension from the front of a text that isn't empty.
static Request take_request(Str *text) {
  const char *end = text->data + text->size;
  const char *version = end_of_name(text->data, end);
  Request request = {.name = str_between(text->data, version)};
  const char *at = read_number(version, end, &request.major);
  request.has_version = at > version;
  if (request.has_version && end - at >= 2 && at[0] == 'p' && isdigit((unsigned char)at[1]))
    at = read_number(at + 1, end, &request.minor);
  *text = str_between(at, end);
  return request;
}

// Compilers give versions, and may know extensions that are newer than this list.
static bool check_name(Request request, Diags *diags, SourceSpan where) {
  Str name = request.name;
  if (find_known(name) || is_merely_named(name) ||
      (request.has_version && name.size > 1 && name.size < RV_EXTENSION_NAME_SIZE))
    return true;
  return diag_error(diags, where, "there is no RISC-V extension '%.*s'", STR_ARGS(name));
}

static bool add_checked(RvArch *arch, Request request, Diags *diags, SourceSpan where) {
  if (str_equal(request.name, STR("g"))) {
    for (const char *letter = "imafd"; *letter; letter++)
      if (!add_checked(arch, (Request){.name = {letter, 1}}, diags, where))
        return false;
    return true;
  }
  return check_name(request, diags, where) &&
         (add(arch, request) ||
          diag_error(diags, where, "there are more than %d extensions", RV_MAX_EXTENSIONS));
}

static bool is_base(char letter) {
  return letter == 'i' || letter == 'e' || letter == 'g';
}

bool rv_arch_parse(RvArch *arch, Str text, Diags *diags, SourceSpan where) {
  bool is_rv32 = str_starts_with(text, STR("rv32"));
  if ((!is_rv32 && !str_starts_with(text, STR("rv64"))) || text.size == 4 ||
      !is_base(text.data[4])) {
    diag_error(diags, where, "'%.*s' is not a RISC-V ISA string", STR_ARGS(text));
    return diag_hint(diags, "write rv32 or rv64, then i, e or g, then extensions: rv64gc_zba");
  }
  arch->word_bytes = is_rv32 ? 4 : 8;
  arch->count = 0;
  for (Str rest = {text.data + 4, text.size - 4}; rest.size > 0;) {
    if (rest.data[0] == '_')
      rest = (Str){rest.data + 1, rest.size - 1};
    else if (!add_checked(arch, take_request(&rest), diags, where))
      return false;
  }
  return true;
}

bool rv_arch_change(RvArch *arch, Str text, bool is_added, Diags *diags, SourceSpan where) {
  Str rest = text;
  Request request = take_request(&rest);
  if (rest.size > 0)
    request = (Request){.name = text};
  if (request.name.size == 1 && is_base(text.data[0]))
    return diag_error(diags, where, "the base '%c' can't be added or removed", text.data[0]);
  if (is_added)
    return add_checked(arch, request, diags, where);
  size_t at = position_of(arch, request.name);
  if (at == arch->count)
    return check_name(request, diags, where);
  memmove(&arch->items[at], &arch->items[at + 1], (--arch->count - at) * sizeof arch->items[0]);
  return true;
}

uint32_t rv_arch_extensions(const RvArch *arch) {
  uint32_t bits = arch->word_bytes == 4 ? RV_EXT_RV32 : RV_EXT_RV64;
  for (size_t i = 0; i < arch->count; i++) {
    const Known *facts = find_known(str_from(arch->items[i].name));
    bits |= facts ? facts->bits : 0;
  }
  // These two were part of the base until its version 2.1.
  const RvExtensionEntry *base = &arch->items[0];
  if (base->major < 2 || (base->major == 2 && base->minor == 0))
    bits |= RV_EXT_ZICSR | RV_EXT_ZIFENCEI;
  return bits & RV_EXT_F ? bits | RV_EXT_ZICSR : bits;
}

const char *rv_extension_name(uint32_t extensions) {
  if (extensions & RV_EXT_D)
    extensions = RV_EXT_D;
  const Known *facts = known;
  while (facts + 1 < known + COUNT_OF(known) && !(facts->bits & extensions))
    facts++;
  return facts->name;
}

void rv_arch_print(const RvArch *arch, Text *out) {
  text_printf(out, "rv%u", 8 * arch->word_bytes);
  for (const RvExtensionEntry *entry = arch->items; entry < arch->items + arch->count; entry++)
    text_printf(out, "%s%s%up%u", entry == arch->items ? "" : "_", entry->name, entry->major,
                entry->minor);
}
