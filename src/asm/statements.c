// The statement loop: labels, assignments, directives, macro calls and instructions.

#include "asm/hints.h"
#include "asm/pass.h"

bool pass_expect_end(Pass *pass) {
  return lex_at_end(&pass->as.lex) || lex_expected(&pass->as.lex, "the end of the statement");
}

// After an instruction with symbolic operands. See forward.h.
static bool settle_instruction(Pass *pass, bool ok, const Diags *before) {
  Diags *diags = pass->as.diags;
  if (!forward_postpones(pass, !ok))
    return ok;
  diags_withdraw(diags, before);
  emit_u32(asm_emitter(&pass->as), 0);
  lex_rest(&pass->as.lex);
  return true;
}

static void widen_line_span(Pass *pass) {
  Section *section = pass->as.object->current;
  if (section->lines.count > 0 && VEC_LAST(&section->lines).where.start == pass->as.where.start)
    VEC_LAST(&section->lines).where = pass_span_since(pass, pass->statement);
}

static inline bool read_instruction(Pass *pass, Str mnemonic) {
  Assembler *as = &pass->as;
  Forward *forward = &pass->forward;
  if (UNLIKELY(pass->sections.is_unusual) && !sections_prepare(pass, CONTENT_CODE, 1))
    return false;
  object_begin_statement(as->object, CONTENT_CODE, as->where);
  Diags before = *as->diags;
  forward->instruction++;
  forward->operand_count = 0;
  forward->is_in_instruction = true;
  AsmResult result = as->options->target->instruction(as, mnemonic);
  forward->is_in_instruction = false;
  if (UNLIKELY(result == ASM_UNKNOWN))
    return hints_report_unknown(pass, mnemonic);
  if (UNLIKELY(as->object->keeps_lines))
    widen_line_span(pass);
  return forward->operand_count ? settle_instruction(pass, result, &before) : result;
}

static bool read_other_directive(Pass *pass, Str name) {
  Assembler *as = &pass->as;
  const Macro *macro = macros_find(pass, name);
  if (macro)
    return macros_call(pass, macro);
  if (pass->sections.is_placed_by_content && str_starts_with(name, STR(".ins")))
    sections_prepare(pass, CONTENT_CODE, 1);
  const AsmTarget *target = as->options->target;
  pass->inputs.lasting_count++;
  AsmResult result = target->directive ? target->directive(as, name) : ASM_UNKNOWN;
  return result == ASM_UNKNOWN ? hints_report_unknown(pass, name) : result;
}

static inline bool read_directive(Pass *pass, Str name) {
  const Directive *directive = directive_find(pass, name);
  if (UNLIKELY(!directive))
    return read_other_directive(pass, name);
  if (UNLIKELY(directive->flags & pass->skipped_directives)) {
    lex_rest(&pass->as.lex);
    return true;
  }
  pass->inputs.lasting_count += !(directive->flags & (DIRECTIVE_DATA | DIRECTIVE_FLOW));
  pass->simulator.list = directive->flags & DIRECTIVE_LIST ? directive : NULL;
  if (UNLIKELY(pass->sections.holds_only_zeros) && (directive->flags & DIRECTIVE_DATA))
    return sections_emit_zeros(pass, directive);
  return directive->handler(pass, directive->variant);
}

static bool read_assignment(Pass *pass, Str name) {
  Lexer *lex = &pass->as.lex;
  bool is_lazy = lex->at[1] == '=';
  lex_move(lex, lex->at + 1 + is_lazy);
  return symbols_assign(pass, name, is_lazy ? ASSIGN_LAZY : ASSIGN_SET);
}

// The cursor is past the first word, which is not a label.
static inline bool read_operation(Pass *pass, Str word) {
  Assembler *as = &pass->as;
  if (UNLIKELY(*as->lex.at == '='))
    return read_assignment(pass, word);
  if (word.data[0] == '.')
    return read_directive(pass, word);
  if (UNLIKELY(as->lex.at[0] == '.' && (as->lex.at[1] | 0x20) == 'r') &&
      as->options->target->name_register && lex_accept_word(&as->lex, STR(".req"))) {
    pass->inputs.lasting_count++;
    return as->options->target->name_register(as, word);
  }
  const Macro *macro =
      UNLIKELY(macros_may_have(&pass->macros, word)) ? macros_find(pass, word) : NULL;
  return macro ? macros_call(pass, macro) : read_instruction(pass, word);
}

static inline void end_statement(Pass *pass, bool ok) {
  if (LIKELY(ok && (*pass->as.lex.at == '\n' || pass_expect_end(pass))))
    return;
  hints_explain_comment(pass);
  lex_rest(&pass->as.lex);
  if (diags_are_full(pass->as.diags))
    pass->inputs.flow = INPUT_STOP;
}

static void read_label(Pass *pass, Str name) {
  if (UNLIKELY(!symbols_define_label(pass, name)) && diags_are_full(pass->as.diags))
    pass->inputs.flow = INPUT_STOP;
  lex_move(&pass->as.lex, pass->as.lex.at + 1);
}

// One that starts with a numbered label, a quoted name, or a mistake.
static void read_nameless_statement(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  Str token = lex_peek_token(lex);
  Str name = token;
  char next = *skip_chars(token.data + token.size, CHAR_BLANK);
  pass->as.where = lex_span(lex, token);
  const char *after_digits = skip_chars(token.data, CHAR_DIGIT);
  if (next == ':' && after_digits + (*after_digits == '$') == token.data + token.size) {
    lex_take(lex, token);
    lex_accept(lex, ':');
    if (!numbered_define(pass, token))
      end_statement(pass, false);
  } else if (*lex->at != '"' || (next != ':' && next != '=')) {
    end_statement(pass, hints_report_bad_start(pass));
  } else if (!symbols_take_name(pass, &name)) {
    end_statement(pass, false);
  } else if (*lex->at == ':') {
    read_label(pass, name);
  } else {
    end_statement(pass, read_assignment(pass, name));
  }
}

static bool reads_dialect_statement(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  pass->as.where = lex_span(lex, lex_peek_token(lex));
  if (is_simulator(pass->as.dialect))
    return simulator_reads_statement(pass);
  Str label = pass->as.dialect == DIALECT_LISTING ? listing_peek_label(lex) : STR("");
  if (label.size > 0) {
    lex_take(lex, label);
    read_label(pass, label);
  }
  return label.size > 0;
}

// A comment may be a C preprocessor's `# LINE "FILE"`.
static void skip_empty_statement(Pass *pass) {
  Lexer *lex = &pass->as.lex;
  const char *at = lex->at;
  if (at[0] == '#' && at[1] == ' ' && char_is(at[2], CHAR_DIGIT)) {
    char *rest = NULL;
    uint32_t line = (uint32_t)strtoul(at + 2, &rest, 10);
    if (rest[0] == ' ' && rest[1] == '"' && !lex->source->body &&
        !sources_mark(pass->sources, lex_position(lex, at),
                      (Str){rest + 2, strcspn(rest + 2, "\"\n")}, line))
      pass_out_of_memory(pass);
  }
  lex_next_statement(lex);
}

void pass_read_statements(Pass *pass, const char *end) {
  Lexer *lex = &pass->as.lex;
  bool is_gnu = pass->as.dialect == DIALECT_GNU;
  while (pass->inputs.flow == INPUT_GO_ON) {
    while (*lex->at == '\n')
      lex_move(lex, lex->at + 1);
    const char *start = lex->at;
    if (start >= end)
      return;
    if (UNLIKELY(char_is(*start, CHAR_MAY_END)) && (*start == '#' || lex_at_end(lex))) {
      skip_empty_statement(pass);
      continue;
    }
    pass->statement = start;
    if (UNLIKELY(!is_gnu) && reads_dialect_statement(pass))
      continue;
    Str word = lex_name(lex);
    pass->as.where = lex_span(lex, word);
    if (UNLIKELY(word.size == 0))
      read_nameless_statement(pass);
    else if (*lex->at == ':' && (lex->at == start + word.size || !char_is(lex->at[1], CHAR_NAME)))
      read_label(pass, word);
    else
      end_statement(pass, read_operation(pass, word));
  }
}
