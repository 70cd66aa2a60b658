// Integers, floats, strings, room and included bytes.

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asm/pass.h"

static inline bool begin_data(Pass *pass, unsigned unit) {
  if (UNLIKELY(pass->sections.is_unusual) && !sections_prepare(pass, CONTENT_DATA, unit))
    return false;
  object_begin_statement(pass->as.object, CONTENT_DATA, pass->as.where);
  return true;
}

// Where commas are optional, a list may also end with one.
static inline bool has_more(Lexer *lex) {
  return *lex->at != '\n' && lex_comma(lex) &&
         !((lex->syntax & LEX_OPTIONAL_COMMAS) && lex_at_end(lex));
}

static bool advance_struct(Pass *pass, uint64_t size) {
  pass->sections.struct_offset = (int64_t)((uint64_t)pass->sections.struct_offset + size);
  return true;
}

// In a `.struct`, each value only takes room.
static bool count_fields(Pass *pass, unsigned size) {
  int64_t ignored;
  do {
    if (!asm_number(&pass->as, &ignored))
      return false;
    advance_struct(pass, size);
  } while (has_more(&pass->as.lex));
  return true;
}

// RARS writes `value : count` for copies.
static bool take_copy_count(Pass *pass, int64_t *count) {
  *count = 1;
  return !is_simulator(pass->as.dialect) || !lex_accept(&pass->as.lex, ':') ||
         pass_number_in(pass, "a count", 0, EMIT_MAX_SIZE, count);
}

static void warn_if_cut(Pass *pass, int64_t value, unsigned size, const char *start) {
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  if (!fits_unsigned(magnitude, size * 8))
    diag_warning(pass->as.diags, pass_span_since(pass, start),
                 "%" PRId64 " doesn't fit in %u byte%s, and becomes %" PRIu64, value, size,
                 size == 1 ? "" : "s", (uint64_t)value & low_mask(size * 8));
}

static bool emit_octa(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  uint64_t halves[2];
  const char *end = skip_chars(skip_chars(lex->at, CHAR_NAME), CHAR_BLANK);
  if (char_is(*lex->at, CHAR_DIGIT) && (*end == ',' || char_is(*end, CHAR_MAY_END))) {
    if (!lex_integer(lex, &halves[0], &halves[1]))
      return false;
  } else {
    int64_t value;
    if (!asm_number(&pass->as, &value))
      return false;
    halves[0] = (uint64_t)value;
    halves[1] = value < 0 ? UINT64_MAX : 0;
  }
  emit_bytes(asm_emitter(&pass->as), halves, sizeof halves);
  return true;
}

static __attribute__((noinline)) bool emit_any_integer(Pass *pass, unsigned size) {
  Assembler *as = &pass->as;
  const char *start = as->lex.at;
  Expr value;
  if (size == 16)
    return emit_octa(pass);
  if (*start == '"' && size == 1) {
    lex_expected(&as->lex, "a number");
    return diag_hint(as->diags, "a string goes in .ascii or .asciz");
  }
  if (!asm_expression(as, &value))
    return false;
  if (!expr_is_number(value)) {
    asm_fixup(as, FIXUP_DATA(size), value, pass_span_since(pass, start));
    emit_value(asm_emitter(as), 0, size);
    return true;
  }
  warn_if_cut(pass, value.addend, size, start);
  int64_t count;
  if (!take_copy_count(pass, &count))
    return false;
  emit_fill(asm_emitter(as), (uint64_t)count, size, (uint64_t)value.addend);
  return true;
}

// Most of a table: numbers of up to three digits, each with a comma after it. Where the next one
// starts doesn't depend on this one's value, so several are in flight at once.
static inline void emit_small_numbers(Lexer *lex, Emitter *emitter, unsigned size) {
  const char *at = lex->at;
  uint8_t *cursor = emitter->head.cursor;
  const uintptr_t limit = (uintptr_t)emitter->head.limit;
  const uint32_t most = size == 1 ? UINT8_MAX : UINT16_MAX;
  while ((uintptr_t)cursor + 8 < limit) {
    uint32_t digits = (uint32_t)load_le(at, 4) ^ 0x30303030;
    uint32_t others = (((digits & 0x7f7f7f7f) + 0x76767676) | digits) & 0x80808080;
    unsigned count = (unsigned)__builtin_ctz(others | 0x80000000) / 8;
    if (count == 0 || at[count] != ',' || (count > 1) & (*at == '0'))
      break;
    digits <<= 8 * (4 - count);
    uint32_t value = (digits >> 8 & 0xff) * 100 + (digits >> 16 & 0xff) * 10 + (digits >> 24);
    const char *next = at + count + 1;
    if (UNLIKELY(!char_is(*next, CHAR_DIGIT)) && (*next != ' ' || !char_is(*++next, CHAR_DIGIT)))
      break;
    if (value > most)
      break;
    store_le(cursor, 8, value);
    cursor += size;
    at = next;
  }
  lex->at = at;
  emitter->head.cursor = cursor;
}

bool directive_integers(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  unsigned size = variant ? (unsigned)variant : pass->as.object->target->word_bytes;
  if (UNLIKELY(lex_at_end(lex)))
    return true;
  if (UNLIKELY(pass->sections.is_struct))
    return count_fields(pass, size);
  if (!begin_data(pass, size))
    return false;
  Emitter *emitter = asm_emitter(&pass->as);
  for (;;) {
    const char *start = lex->at;
    int64_t value;
    if (LIKELY(size <= 8 && lex_plain_number(lex, &value))) {
      if (UNLIKELY(!fits_unsigned((uint64_t)value, size * 8)))
        warn_if_cut(pass, value, size, start);
      emit_value(emitter, (uint64_t)value, size);
    } else if (!emit_any_integer(pass, size)) {
      return false;
    }
    if (!has_more(lex))
      return true;
    if (size <= 8)
      emit_small_numbers(lex, emitter, size);
  }
}

static uint64_t half_bits(double value) {
  enum { FRACTION_BITS = 10, LEAST_EXPONENT = -14, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7fff };
  uint64_t sign = signbit(value) ? 0x8000 : 0;
  if (!isfinite(value))
    return sign | (isnan(value) ? NOT_A_NUMBER : INFINITE);
  int exponent = value == 0 || ilogb(value) < LEAST_EXPONENT ? LEAST_EXPONENT : ilogb(value);
  // The leading bit of the rounded significand, and any carry from it, add to the exponent.
  uint64_t significand = (uint64_t)nearbyint(ldexp(fabs(value), FRACTION_BITS - exponent));
  uint64_t bits = ((uint64_t)(exponent - LEAST_EXPONENT) << FRACTION_BITS) + significand;
  return sign | min_u64(bits, INFINITE);
}

// GNU as sets every bit of a NaN's fraction.
static uint64_t float_bits(double value, unsigned size) {
  if (size == 2)
    return half_bits(value);
  float single = (float)value;
  uint64_t bits = size == 4 ? load_le(&single, 4) : load_le(&value, 8);
  return isnan(value) ? bits | low_mask(size * 8 - 1) : bits;
}

bool directive_floats(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  unsigned size = (unsigned)variant;
  if (lex_at_end(lex))
    return true;
  if (pass->sections.is_struct)
    return count_fields(pass, size);
  if (!begin_data(pass, size))
    return false;
  do {
    double value;
    int64_t count;
    if (!lex_float(lex, size == 4, &value) || !take_copy_count(pass, &count))
      return false;
    emit_fill(asm_emitter(&pass->as), (uint64_t)count, size, float_bits(value, size));
  } while (has_more(lex));
  return true;
}

// Strings with no comma between them are one.
bool directive_strings(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  unsigned unit = variant & ~STRING_WITH_NUL;
  if (lex_at_end(lex))
    return true;
  if (!begin_data(pass, 1))
    return false;
  Emitter *emitter = asm_emitter(&pass->as);
  do {
    Str bytes;
    if (!asm_string(&pass->as, &bytes))
      return false;
    if (unit == 1)
      emit_bytes(emitter, bytes.data, bytes.size);
    for (size_t i = 0; unit > 1 && i < bytes.size; i++)
      emit_value(emitter, (uint8_t)bytes.data[i], unit);
    if ((variant & STRING_WITH_NUL) && (*lex->at != '"' || is_simulator(pass->as.dialect)))
      emit_value(emitter, 0, unit);
  } while (*lex->at == '"' || has_more(lex));
  return true;
}

bool directive_leb128(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  if (!begin_data(pass, 1))
    return false;
  do {
    const char *start = lex->at;
    Expr value = {0};
    if (!lex_plain_number(lex, &value.addend) && !asm_expression(&pass->as, &value))
      return false;
    if (!expr_is_number(value))
      formulas_add_filler(pass, variant, value, 0, 0, pass_span_since(pass, start));
    else if (variant == FILLER_ULEB)
      emit_uleb(asm_emitter(&pass->as), (uint64_t)value.addend);
    else
      emit_sleb(asm_emitter(&pass->as), value.addend);
  } while (has_more(lex));
  return true;
}

static bool emit_copies(Pass *pass, Expr count, unsigned size, int64_t fill, SourceSpan where) {
  bool is_known = expr_is_number(count);
  if (is_known && (uint64_t)count.addend > EMIT_MAX_SIZE / max_u64(size, 1))
    return diag_error(pass->as.diags, where, "a count must be in 0..%" PRIu64 ", not %" PRId64,
                      EMIT_MAX_SIZE / max_u64(size, 1), count.addend) ||
           (count.addend > 0 && diag_hint(pass->as.diags, "a section can't be 2 GiB or larger"));
  if (is_known && pass->sections.is_struct)
    return advance_struct(pass, (uint64_t)count.addend * size);
  if (size == 0 || !begin_data(pass, 1))
    return size == 0;
  if (!is_known)
    return formulas_add_filler(pass, FILLER_SPACE, count, size, (uint64_t)fill, where);
  emit_fill(asm_emitter(&pass->as), (uint64_t)count.addend, size, (uint64_t)fill);
  return true;
}

bool directive_space(Pass *pass, int variant) {
  const char *start = pass->as.lex.at;
  Expr count;
  int64_t fill = 0;
  if (!asm_expression(&pass->as, &count))
    return false;
  SourceSpan where = pass_span_since(pass, start);
  return (!lex_comma(&pass->as.lex) || asm_number(&pass->as, &fill)) &&
         emit_copies(pass, count, (unsigned)variant, fill, where);
}

// Only the low four bytes of the value count, whatever the size.
bool directive_fill(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  const char *start = lex->at;
  Expr count;
  int64_t size = 1;
  int64_t fill = 0;
  if (!asm_expression(&pass->as, &count))
    return false;
  SourceSpan where = pass_span_since(pass, start);
  return (!lex_comma(lex) || pass_number_in(pass, "a size", 0, 8, &size)) &&
         (!lex_comma(lex) || asm_number(&pass->as, &fill)) &&
         emit_copies(pass, count, (unsigned)size, (uint32_t)fill, where);
}

static bool include_bytes(Pass *pass, int descriptor, const char *path) {
  Lexer *lex = &pass->as.lex;
  struct stat status;
  int64_t skip = 0;
  if (fstat(descriptor, &status) != 0)
    return diag_error(pass->as.diags, pass->as.where, "can't read '%s': %s", path, strerror(errno));
  if (lex_comma(lex) && !pass_number_in(pass, "the bytes to skip", 0, status.st_size, &skip))
    return false;
  int64_t count = status.st_size - skip;
  if ((lex_comma(lex) && !pass_number_in(pass, "the bytes to take", 0, count, &count)) ||
      !begin_data(pass, 1))
    return false;
  Emitter *emitter = asm_emitter(&pass->as);
  // An emitter that has no room keeps the reason, and layout reports it.
  for (uint8_t *room; count > 0 && (room = emit_room(emitter, (size_t)count));) {
    ssize_t got = pread(descriptor, room, (size_t)count, skip);
    if (got <= 0)
      return diag_error(pass->as.diags, pass->as.where, "can't read '%s': %s", path,
                        got < 0 ? strerror(errno) : "it has become shorter");
    emitter->head.cursor += got;
    skip += got;
    count -= got;
  }
  return true;
}

bool directive_incbin(Pass *pass, int variant) {
  (void)variant;
  char path[PATH_MAX];
  int descriptor = inputs_open(pass, ASM_FILE_BINARY, path);
  bool ok = descriptor >= 0 && include_bytes(pass, descriptor, path);
  if (descriptor >= 0)
    close(descriptor);
  return ok;
}

bool directive_ident(Pass *pass, int variant) {
  (void)variant;
  Object *object = pass->as.object;
  Str text;
  if (!asm_string(&pass->as, &text))
    return false;
  SectionSpec spec = {STR(".comment"), SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, .entry_size = 1};
  SectionId current = object->current->id;
  object_enter(object, object_section(object, &spec), 0);
  if (emit_place(object_emitter(object)).offset == 0)
    emit_value(object_emitter(object), 0, 1);
  emit_bytes(object_emitter(object), text.data, text.size);
  emit_value(object_emitter(object), 0, 1);
  object_switch(object, current);
  return true;
}

// The fewest no-operations that take at least the given size.
bool directive_nop(Pass *pass, int variant) {
  (void)variant;
  Object *object = pass->as.object;
  int64_t size = 1;
  if (!lex_at_end(&pass->as.lex) && !pass_number_in(pass, "a size", 0, EMIT_MAX_SIZE, &size))
    return false;
  size_t unit = object->compress ? 2 : 4;
  object_begin_statement(object, CONTENT_CODE, pass->as.where);
  uint8_t nop[8] = {0};
  object->target->emit->write_nops(nop, unit);
  emit_fill(object_emitter(object), align_up(max_u64((uint64_t)size, 1), unit) / unit,
            (unsigned)unit, load_le(nop, sizeof nop));
  return true;
}
