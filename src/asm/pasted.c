// Making pasted text plain, before anything reads it.

#include "asm/pasted.h"

#include "base/text.h"

static bool is_ascii(Str text) {
  uint64_t seen = 0;
  // The padding after a source covers the last step.
  for (size_t i = 0; i < text.size; i += 32)
    seen |= load_le(text.data + i, 8) | load_le(text.data + i + 8, 8) |
            load_le(text.data + i + 16, 8) | load_le(text.data + i + 24, 8);
  return (seen & 0x8080808080808080U) == 0;
}

static void add_utf8(Text *out, uint32_t code) {
  static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  unsigned rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text_add_char(out, (char)(leads[rest] | code >> 6 * rest));
  while (rest-- > 0)
    text_add_char(out, (char)(0x80 | (code >> 6 * rest & 0x3f)));
}

typedef enum { NOT_UTF16, UTF16_LITTLE, UTF16_BIG } Utf16Order;

// Without a byte order mark, the zero halves of the first two characters show it.
static Utf16Order utf16_order(Str text) {
  const uint8_t *bytes = (const uint8_t *)text.data;
  if (str_starts_with(text, STR("\xff\xfe")))
    return UTF16_LITTLE;
  if (str_starts_with(text, STR("\xfe\xff")))
    return UTF16_BIG;
  if (text.size < 4 || text.size % 2 != 0 || !bytes[0] != !bytes[2] || !bytes[1] != !bytes[3] ||
      !bytes[0] == !bytes[1])
    return NOT_UTF16;
  return bytes[0] ? UTF16_LITTLE : UTF16_BIG;
}

static uint32_t utf16_unit(const char *at, Utf16Order order) {
  uint16_t unit = (uint16_t)load_le(at, 2);
  return order == UTF16_BIG ? __builtin_bswap16(unit) : unit;
}

static void decode_utf16(Str text, Utf16Order order, Text *out) {
  for (size_t i = 0; i + 1 < text.size; i += 2) {
    uint32_t code = utf16_unit(text.data + i, order);
    uint32_t next = utf16_unit(text.data + i + 2, order);
    if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
      i += 2;
    }
    if (i > 0 || code != 0xfeff)
      add_utf8(out, code);
  }
}

// The character of two or three bytes at `at`, or 0.
static uint32_t decode_utf8(const uint8_t *at, size_t *size) {
  *size = (at[0] & 0xe0) == 0xc0 ? 2 : 3;
  if ((at[1] & 0xc0) == 0x80 && *size == 2)
    return (at[0] & 0x1fU) << 6 | (at[1] & 0x3f);
  if ((at[0] & 0xf0) == 0xe0 && (at[1] & 0xc0) == 0x80 && (at[2] & 0xc0) == 0x80)
    return (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3f);
  *size = 1;
  return 0;
}

enum { STAYS = 0, VANISHES = 1 };

static char plain_form(uint32_t code) {
  static const struct {
    uint16_t first, last;
    char plain;
  } forms[] = {
      {0x00a0, 0x00a0, ' '},      {0x00ad, 0x00ad, VANISHES}, {0x2000, 0x200a, ' '},
      {0x200b, 0x200f, VANISHES}, {0x2010, 0x2014, '-'},      {0x2018, 0x2019, '\''},
      {0x201c, 0x201e, '"'},      {0x202f, 0x202f, ' '},      {0x2060, 0x2060, VANISHES},
      {0x2212, 0x2212, '-'},      {0x3000, 0x3000, ' '},      {0x3001, 0x3001, ','},
      {0x3010, 0x3010, '['},      {0x3011, 0x3011, ']'},      {0xfeff, 0xfeff, VANISHES},
  };
  enum { FULL_WIDTH_OFFSET = 0xfee0 };
  if (code > FULL_WIDTH_OFFSET + ' ' && code <= FULL_WIDTH_OFFSET + '~')
    return (char)(code - FULL_WIDTH_OFFSET);
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (code >= forms[i].first && code <= forms[i].last)
      return forms[i].plain;
  return STAYS;
}

typedef enum { OUTSIDE, IN_STRING, IN_CURLY_STRING } Quoting;

// Comments are made plain too, which does no harm and needs no knowledge of the dialect.
static void make_plain(Str text, Text *out) {
  Quoting quoting = OUTSIDE;
  for (size_t i = 0, size; i < text.size; i += size) {
    const char *at = text.data + i;
    char plain = plain_form(decode_utf8((const uint8_t *)at, &size));
    if (quoting == IN_STRING || (quoting == IN_CURLY_STRING && plain != '"'))
      plain = STAYS;
    if (quoting != OUTSIDE ? at[0] == '\\' && at[1] != '\n' : at[0] == '\'' && at[1] == '"')
      size = min_u64(2, text.size - i);
    else if (*at == '\n')
      quoting = OUTSIDE;
    else if (*at == '"' || plain == '"')
      quoting = quoting != OUTSIDE ? OUTSIDE : plain ? IN_CURLY_STRING : IN_STRING;
    if (plain == STAYS)
      text_add(out, (Str){at, size});
    else if (plain != VANISHES)
      text_add_char(out, plain);
  }
}

// Where there are line feeds, a carriage return is only a blank.
static bool has_only_carriage_returns(Str text) {
  return !memchr(text.data, '\n', text.size) && memchr(text.data, '\r', text.size);
}

static void use_line_feeds(Str text, Text *out) {
  for (size_t i = 0; i < text.size; i++)
    text_add_char(out, text.data[i] == '\r' ? '\n' : text.data[i]);
}

static const Source *replace(Sources *sources, const Source *source, Text *text, Diags *diags) {
  bool is_same = !text->failed && str_equal(text_view(text), source->text);
  Source *copy =
      text->failed || is_same ? NULL : sources_add(sources, source->name, text_view(text));
  text_free(text);
  if (copy)
    copy->origin = source->origin;
  else if (!is_same)
    diag_out_of_memory(diags);
  return is_same ? source : copy;
}

const Source *asm_clean_source(Sources *sources, const Source *source, Diags *diags) {
  Text text = {0};
  Utf16Order order = utf16_order(source->text);
  if (order != NOT_UTF16) {
    decode_utf16(source->text, order, &text);
    source = replace(sources, source, &text, diags);
  }
  if (source && has_only_carriage_returns(source->text)) {
    text = (Text){0};
    use_line_feeds(source->text, &text);
    source = replace(sources, source, &text, diags);
  }
  if (!source || is_ascii(source->text))
    return source;
  text = (Text){0};
  make_plain(source->text, &text);
  return replace(sources, source, &text, diags);
}
