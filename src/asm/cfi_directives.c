// The `.cfi_*` directives, which tell an unwinder how each procedure uses its frame.

#include "asm/pass.h"

bool directive_cfi_start(Pass *pass, int variant) {
  (void)variant;
  bool is_simple = lex_accept_word(&pass->as.lex, STR("simple"));
  return cfi_start(pass->as.object, !is_simple, pass->as.where);
}

bool directive_cfi_end(Pass *pass, int variant) {
  (void)variant;
  return cfi_end(pass->as.object, pass->as.where);
}

bool directive_cfi_label(Pass *pass, int variant) {
  (void)variant;
  SymbolId symbol;
  return asm_symbol(&pass->as, &symbol) && symbols_check_new(pass, symbol, pass->as.where) &&
         cfi_add_label(pass->as.object, symbol, pass->as.where);
}

bool directive_cfi_sections(Pass *pass, int variant) {
  (void)variant;
  Lexer *lex = &pass->as.lex;
  DebugInfo *debug = debug_info(pass->as.object);
  if (!debug)
    return false;
  debug->frames.omits_eh_frame = true;
  debug->frames.has_debug_frame = false;
  while (!lex_at_end(lex)) {
    if (lex_accept_word(lex, STR(".eh_frame")))
      debug->frames.omits_eh_frame = false;
    else if (lex_accept_word(lex, STR(".debug_frame")))
      debug->frames.has_debug_frame = true;
    else
      return lex_expected(lex, ".eh_frame or .debug_frame");
    lex_comma(lex);
  }
  return true;
}

static bool take_register(Pass *pass, uint32_t *reg) {
  unsigned named = 0;
  int64_t number = 0;
  if (!char_is(*pass->as.lex.at, CHAR_DIGIT) &&
      pass->as.options->target->dwarf_register(&pass->as, &named))
    number = named;
  else if (!pass_number_in(pass, "register number", 0, UINT16_MAX, &number))
    return false;
  *reg = (uint32_t)number;
  return true;
}

static bool take_operands(Pass *pass, CfiRule rule, uint32_t *reg, int64_t *value) {
  Lexer *lex = &pass->as.lex;
  uint32_t second = 0;
  switch (rule) {
    case CFI_DEF_CFA:
    case CFI_OFFSET:
    case CFI_REL_OFFSET:
    case CFI_VAL_OFFSET:
      return take_register(pass, reg) && lex_expect(lex, ',') && asm_number(&pass->as, value);
    case CFI_DEF_CFA_OFFSET:
    case CFI_ADJUST_CFA_OFFSET:
      return asm_number(&pass->as, value);
    case CFI_REGISTER:
      if (!take_register(pass, reg) || !lex_expect(lex, ',') || !take_register(pass, &second))
        return false;
      *value = second;
      return true;
    case CFI_DEF_CFA_REGISTER:
    case CFI_RESTORE:
    case CFI_UNDEFINED:
    case CFI_SAME_VALUE:
      return take_register(pass, reg);
    case CFI_ESCAPE:
      return pass_number_in(pass, "byte", INT8_MIN, UINT8_MAX, value);
    default:
      return true;
  }
}

bool directive_cfi_rule(Pass *pass, int variant) {
  CfiRule rule = (CfiRule)variant;
  bool takes_list = rule == CFI_RESTORE || rule == CFI_UNDEFINED || rule == CFI_ESCAPE;
  do {
    uint32_t reg = 0;
    int64_t value = 0;
    if (!take_operands(pass, rule, &reg, &value) ||
        !cfi_add(pass->as.object, rule, reg, value, pass->as.where))
      return false;
  } while (takes_list && lex_comma(&pass->as.lex));
  return true;
}

bool directive_cfi_trait(Pass *pass, int variant) {
  Frame *frame = cfi_frame(pass->as.object, pass->as.where);
  if (!frame)
    return false;
  frame->is_signal_frame |= variant == FRAME_SIGNAL;
  frame->uses_b_key |= variant == FRAME_B_KEY;
  return variant != FRAME_RETURN_COLUMN || take_register(pass, &frame->return_column);
}

bool directive_cfi_pointer(Pass *pass, int variant) {
  Lexer *lex = &pass->as.lex;
  Frame *frame = cfi_frame(pass->as.object, pass->as.where);
  const char *start = lex->at;
  int64_t encoding = 0;
  Expr value = {0};
  if (!frame || !pass_number_in(pass, "encoding", 0, UINT8_MAX, &encoding))
    return false;
  if (encoding != POINTER_OMITTED) {
    if (!encoded_pointer_size(pass->as.object, (unsigned)encoding))
      return lex_error(lex, lex_since(lex, start),
                       "a pointer must be absolute or pc-relative, and of a fixed size");
    if (!lex_expect(lex, ',') || !asm_expression(&pass->as, &value))
      return false;
    value = asm_without_difference(&pass->as, value);
  }
  *(variant ? &frame->personality : &frame->language_data) =
      (EncodedPointer){(uint8_t)encoding, value.symbol, value.addend};
  return true;
}
