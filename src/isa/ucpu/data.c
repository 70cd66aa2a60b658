// UCPU's data directives.
#include "isa/ucpu/assembler.h"

typedef struct {
  char name[7];
  uint8_t width;
  bool takes_numbers;
  bool ends_strings;  // With a zero.
} Directive;

static const Directive directives[] = {
    {"db", 1, true, true},     {"byte", 1, true, true},    {"dw", 2, true, true},
    {"word", 2, true, true},   {"dd", 4, true, true},      {"dword", 4, true, true},
    {"dq", 8, true, true},     {"qword", 8, true, true},   {"ascii", 1, false, false},
    {"asciz", 1, false, true}, {"string", 1, false, true},
};

static const Directive *find_directive(Str word) {
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (str_equal_ignoring_case(without_prefix(word, '.'), str_from(directives[i].name)))
      return &directives[i];
  return NULL;
}

bool ucpu_is_data_directive(Str word) {
  return find_directive(word) != NULL;
}

static void put(UcpuAssembler *as, const Directive *directive, int64_t value) {
  if (!bytes_append(&as->data, &value, directive->width))
    diag_out_of_memory(as->diags);
}

static bool put_string(UcpuAssembler *as, const Directive *directive, Str text) {
  if (!ucpu_decode_string(as, text))
    return false;
  for (size_t i = 0; i < as->string.count; i++)
    put(as, directive, as->string.items[i]);
  if (directive->ends_strings)
    put(as, directive, 0);
  return true;
}

// It takes its room even when it fails, as one that names a later label does at first.
static bool put_number(UcpuAssembler *as, const Directive *directive, Str text) {
  int64_t value = 0;
  bool ok = directive->width >= sizeof(float) && ucpu_is_float(text)
                ? ucpu_float_bits(as, text, directive->width == sizeof(float), &value)
                : ucpu_evaluate(as, without_prefix(text, '='), IN_DATA, &value);
  put(as, directive, value);
  return ok;
}

void ucpu_parse_data(UcpuAssembler *as, Str statement, Str word) {
  const Directive *directive = find_directive(word);
  if (!directive) {
    ucpu_report_unknown(as, word);
    return;
  }
  Str list = text_after(statement, end_of(word));
  for (Str text; ucpu_next_item(&list, &text);) {
    if (text.size == 0) {
      diag_error(as->diags, span_of(as, text), "Empty operand");
      diag_hint(as->diags, "a value is missing here");
    } else if (!(text.data[0] == '"' || !directive->takes_numbers
                     ? put_string(as, directive, text)
                     : put_number(as, directive, text))) {
      ucpu_refuse(as, "Invalid data value", text);
      if (directive->takes_numbers && ucpu_is_float(text))
        diag_hint(as->diags, "a float goes in .dd or .dq");
    }
  }
}
