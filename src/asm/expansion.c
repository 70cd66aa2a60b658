#include <inttypes.h>

#include "asm/pass.h"

enum { MAX_LOCALS = 64, SHORT_TEXT_SIZE = 32 };

_Static_assert((int)SHORT_TEXT_SIZE <= SOURCE_PADDING,
               "a short text is copied with what follows it");

typedef struct {
  const Macro *macro;
  BodyPlan *plan;
  const char *uncut;  // Where the next piece starts.
  Str locals[MAX_LOCALS];
  bool failed;
} Cutter;

// Puts the insertion in place of the text from `start` to `end`, and returns `end`.
static const char *cut(Cutter *cutter, const char *start, const char *end, Insertion insertion,
                       size_t index) {
  BodyPiece piece = {str_between(cutter->uncut, start), insertion, (uint32_t)index};
  cutter->failed |= !VEC_PUSH(&cutter->plan->pieces, piece);
  return cutter->uncut = end;
}

static bool cut_if_known(Cutter *cutter, Str name, const char *start, const char *end) {
  for (size_t i = 0; i < cutter->macro->parameter_count; i++)
    if (str_equal(cutter->macro->parameters[i].name, name))
      return cut(cutter, start, end, INSERT_ARGUMENT, i);
  for (size_t i = 0; i < cutter->plan->local_count; i++)
    if (str_equal(cutter->locals[i], name))
      return cut(cutter, start, end, INSERT_LOCAL, i);
  return false;
}

// `at` is on the character that marks parameters. Returns where to go on.
static const char *cut_marked(Cutter *cutter, const char *at) {
  if (*at == '$' && at[1] == 'n')
    return cut(cutter, at, at + 2, INSERT_ARGUMENT_COUNT, 0);
  if (*at == '$' && char_is(at[1], CHAR_DIGIT))
    return cut(cutter, at, at + 2, INSERT_ARGUMENT, digit_value(at[1]));
  if (*at == '\\' && at[1] == '@')
    return cut(cutter, at, at + 2, INSERT_CALL_NUMBER, 0);
  if (*at == '\\' && at[1] == '(' && at[2] == ')')
    return cut(cutter, at, at + 3, INSERT_NOTHING, 0);
  const char *end = skip_chars(at + 1, CHAR_NAME);
  cut_if_known(cutter, str_between(at + 1, end), at, end);
  return end;
}

static const char *take_locals(Cutter *cutter, const char *at) {
  do {
    const char *name = skip_chars(at + (*at == ','), CHAR_BLANK);
    at = skip_chars(name, CHAR_NAME);
    cutter->locals[cutter->plan->local_count++] = str_between(name, at);
    at = skip_chars(at, CHAR_BLANK);
  } while (*at == ',' && cutter->plan->local_count < MAX_LOCALS);
  return at;
}

// In the alternate syntax a parameter needs no backslash, and `&` joins it to its neighbours.
static const char *cut_alternate(Cutter *cutter, const char *at) {
  if (*at == '\\')
    return cut_marked(cutter, at);
  const char *start = at + (*at == '&');
  Str name = str_between(start, skip_chars(start, CHAR_NAME));
  const char *end = start + name.size;
  if (str_equal_ignoring_case(name, STR("local")) && char_is(*end, CHAR_BLANK) &&
      cutter->plan->local_count < MAX_LOCALS)
    return cut(cutter, at, take_locals(cutter, end), INSERT_NOTHING, 0);
  if (name.size > 0 && cut_if_known(cutter, name, at, end + (*end == '&')))
    return cutter->uncut;
  return end + (end == at);
}

// False when memory has run out.
static bool cut_body(const Macro *macro, bool is_alternate) {
  static const char markers[] = {[MACRO_GNU] = '\\', [MACRO_RARS] = '%', [MACRO_NUMBERED] = '$'};
  Cutter cutter;  // Its locals are written before they are read.
  cutter.macro = macro;
  cutter.plan = macro->plan;
  cutter.uncut = macro->body.data;
  cutter.failed = false;
  cutter.plan->pieces.count = cutter.plan->local_count = 0;
  cutter.plan->is_alternate = is_alternate;
  const char *end = macro->body.data + macro->body.size;
  for (const char *at = macro->body.data; at < end;) {
    if (is_alternate) {
      at = cut_alternate(&cutter, at);
    } else {
      at = memchr(at, markers[macro->style], (size_t)(end - at));
      at = at ? cut_marked(&cutter, at) : end;
    }
  }
  if (cutter.uncut <= end)
    cut(&cutter, end, end, INSERT_NOTHING, 0);
  return !cutter.failed;
}

// Most texts are a few bytes, which one move copies with no call.
static inline void add_padded(Text *out, Str text) {
  if (UNLIKELY(text.size > SHORT_TEXT_SIZE || out->capacity - out->count <= SHORT_TEXT_SIZE)) {
    text_add(out, text);
  } else if (text.size > 0) {
    memcpy(out->items + out->count, text.data, SHORT_TEXT_SIZE);
    out->count += text.size;
  }
}

static void add_decimal(Text *out, uint64_t value) {
  char digits[20];
  char *first = digits + sizeof digits;
  do
    *--first = (char)('0' + value % 10);
  while ((value /= 10) > 0);
  text_add(out, str_between(first, digits + sizeof digits));
}

void macros_expand(Pass *pass, const Macro *macro, const Str *arguments, size_t count) {
  Macros *macros = &pass->macros;
  Text *out = &macros->expansion;
  const BodyPlan *plan = macro->plan;
  out->count = 0;
  if (plan->pieces.count == 0 || plan->is_alternate != macros->is_alternate)
    out->failed |= !cut_body(macro, macros->is_alternate);
  // Text past the limit is refused by whoever runs it, so there is no need to make more.
  const uint64_t limit = asm_expansion_limit(pass->as.options);
  for (size_t i = 0; i < plan->pieces.count && out->count <= limit; i++) {
    const BodyPiece *piece = &plan->pieces.items[i];
    add_padded(out, piece->text);
    if (LIKELY(piece->insertion == INSERT_ARGUMENT && piece->index < count))
      add_padded(out, arguments[piece->index]);
    else if (piece->insertion == INSERT_LOCAL)
      text_printf(out, ".LL%04" PRIx64, macros->local_count + piece->index + 1);
    else if (piece->insertion == INSERT_CALL_NUMBER)
      add_decimal(out, macros->call_count);
    else if (piece->insertion == INSERT_ARGUMENT_COUNT)
      add_decimal(out, count);
  }
  macros->local_count += plan->local_count;
}
