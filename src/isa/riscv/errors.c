// Explains why an instruction can't be assembled: which operand, and what would be legal.
//
// Assembling keeps no account of its failures, so the rows are matched again here. The one that
// got furthest is taken as the one that was meant.
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#include "isa/riscv/assembly.h"
#include "isa/riscv/csr.h"
#include "isa/riscv/ranges.h"

static const char *const wanted_by_kind[] = {
    [RV_KIND_X] = "an integer register",
    [RV_KIND_F] = "a floating-point register",
    [RV_KIND_IMMEDIATE] = "a number",
    [RV_KIND_SHIFT] = "a number",
    [RV_KIND_UPPER] = "a number",
    [RV_KIND_ADDRESS] = "an address such as 8(sp)",
    [RV_KIND_SHORT_ADDRESS] = "an address such as 8(a0)",
    [RV_KIND_STACK_ADDRESS] = "an address such as 8(sp)",
    [RV_KIND_BARE_ADDRESS] = "an address such as (a0)",
    [RV_KIND_TARGET] = "a label",
    [RV_KIND_CSR] = "a control and status register",
    [RV_KIND_ROUNDING] = "a rounding mode (rne, rtz, rdn, rup, rmm or dyn)",
    [RV_KIND_EXACT_ROUNDING] = "a rounding mode (rne, rtz, rdn, rup, rmm or dyn)",
    [RV_KIND_ORDERING] = "some of the letters iorw, in that order",
    [RV_KIND_CONSTANT] = "a number",
    [RV_KIND_SYMBOL] = "a symbol",
    [RV_KIND_THREAD_SYMBOL] = "%tprel_add(symbol)",
};

static const char *placeholder(const TableOperand *operand, unsigned index) {
  static const char *const by_kind[RV_KIND_THREAD_SYMBOL + 1] = {
      [RV_KIND_SHIFT] = "shamt",
      [RV_KIND_ADDRESS] = "offset(base)",
      [RV_KIND_SHORT_ADDRESS] = "offset(base)",
      [RV_KIND_STACK_ADDRESS] = "offset(sp)",
      [RV_KIND_BARE_ADDRESS] = "(base)",
      [RV_KIND_TARGET] = "label",
      [RV_KIND_CSR] = "csr",
      [RV_KIND_ROUNDING] = "[rounding]",
      [RV_KIND_EXACT_ROUNDING] = "[rounding]",
      [RV_KIND_ORDERING] = "iorw",
      [RV_KIND_SYMBOL] = "symbol",
      [RV_KIND_THREAD_SYMBOL] = "%tprel_add(symbol)",
  };
  if (operand->kind > RV_KIND_F)
    return by_kind[operand->kind] ? by_kind[operand->kind] : "imm";
  if (rv_field_of(operand) == TRINE_RV_FIELD_SP)
    return "sp";
  if (index > 0 && operand[-1].kind == RV_KIND_SYMBOL)
    return "scratch";
  bool is_written = rv_field_of(operand) == TRINE_RV_FIELD_RD ||
                    (index == 0 && operand->constants[1] == TRINE_RV_FIELD_RD_RS1);
  return operand->kind == RV_KIND_F ? is_written ? "fd" : "fs" : is_written ? "rd" : "rs";
}

static const TableRow *rows_of(const TableMnemonic *mnemonic) {
  return &rv_table().rows[mnemonic->first_row];
}

static uint32_t missing_for(const Assembler *as, const TableRow *row) {
  return row->extensions & ~rv_state(as)->extensions;
}

// Only compilers write this form, so it is not offered.
static bool is_thread_add(const TableRow *row) {
  return row->operand_count == 4 && rv_operand(row, 3)->kind == RV_KIND_THREAD_SYMBOL;
}

static void hint_forms(Assembler *as, const TableMnemonic *mnemonic) {
  Text forms = {0}, form = {0};
  for (const TableRow *row = rows_of(mnemonic); row < rows_of(mnemonic) + mnemonic->row_count;
       row++) {
    form.count = 0;
    text_printf(&form, "'%s", mnemonic->name);
    for (unsigned i = 0; i < row->operand_count; i++)
      text_printf(&form, "%s %s", i ? "," : "", placeholder(rv_operand(row, i), i));
    text_add_char(&form, '\'');
    if (!missing_for(as, row) && !is_thread_add(row) &&
        !strstr(text_string(&forms), text_string(&form)))
      text_printf(&forms, "%s%s", forms.count ? " or " : "", text_string(&form));
  }
  diag_hint(as->diags, "write %s", text_string(&forms));
  if (forms.failed || form.failed)
    diag_out_of_memory(as->diags);
  text_free(&forms);
  text_free(&form);
}

// From `start` up to the next comma, or with optional commas, the next blank.
static Str operand_text(const Assembler *as, const char *start) {
  Lexer lex = as->lex;
  lex.at = start;
  Str rest = lex_rest(&lex);
  size_t size = strcspn(start, lex.syntax & LEX_OPTIONAL_COMMAS ? ", \t\n" : ",\n");
  return str_trim((Str){start, min_u64(size, rest.size)});
}

static void hint_operators(Assembler *as, const TableOperand *operand, const char *format) {
  Text operators = {0};
  if (operand->kind != RV_KIND_CONSTANT)
    rv_list_operators(operand, &operators);
  if (operators.count > 0)
    diag_hint(as->diags, format, text_string(&operators));
  text_free(&operators);
}

static void hint_for_symbol(Assembler *as, const TableOperand *operand, Str text) {
  if (operand->kind == RV_KIND_CONSTANT) {
    diag_hint(as->diags, "to load an address, use la");
  } else if (operand->kind == RV_KIND_CSR) {
    Nearest nearest = {.word = text};
    rv_offer_csr_names(&nearest);
    if (nearest.best.size > 0)
      diag_hint(as->diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
  } else {
    hint_operators(as, operand, "load the address with la, or take a part of it with one of %s");
  }
}

// N, for a register tN that the instruction doesn't name. It names three at most.
static unsigned unused_temporary(const Assembler *as) {
  enum { T0 = 5, COUNT_FROM_T0 = 3 };
  Lexer lex = as->lex;
  lex.at = lex.source->text.data + (as->where.start - lex.source->start);
  unsigned used = 0;
  for (Str token; (token = lex_peek_token(&lex)).size > 0; lex_take(&lex, token))
    if (rv_register_named(token) - T0 < COUNT_FROM_T0)
      used |= 1U << (rv_register_named(token) - T0);
  return (unsigned)__builtin_ctz(~used);
}

static bool explain_range(const RvMatch *m, const char *mnemonic, const TableOperand *operand,
                          Str text) {
  Assembler *as = m->as;
  TrineRvField field = rv_field_of(operand);
  lex_error(&as->lex, text, "%s %u of '%s' is %" PRId64 ", but must be %s",
            rv_is_address(operand) ? "the offset in operand" : "operand", m->index + 1, mnemonic,
            m->value.addend, rv_describe_numbers(field, rv_state(as)->word_bytes).text);
  if (field == TRINE_RV_FIELD_I || field == TRINE_RV_FIELD_S)
    diag_hint(as->diags, "load it into a register first%s: li t%u, %" PRId64,
              rv_is_address(operand) ? ", and add that to the base" : "", unused_temporary(as),
              m->value.addend);
  else if (field == TRINE_RV_FIELD_U)
    diag_hint(as->diags, "this is only the upper 20 bits; li loads any number");
  return false;
}

bool rv_explain_operand(const RvMatch *match, const char *mnemonic, const TableOperand *operand,
                        RvMismatch why) {
  Assembler *as = match->as;
  const Lexer *lex = &as->lex;
  Str text = operand_text(as, match->start);
  unsigned number = match->index + 1;
  unsigned count = operand->kind == RV_KIND_F ? 32 : rv_state(as)->x_count;
  const char *wanted = wanted_by_kind[operand->kind];
  if (why == RV_REPORTED)
    return false;
  if (text.size == 0)
    return diag_error(as->diags, as->where, "'%s' is missing operand %u, %s", mnemonic, number,
                      wanted);
  switch (why) {
    case RV_MISSING_COMMA:
      return lex_error(lex, text, "expected a comma before operand %u of '%s', found '%.*s'",
                       number, mnemonic, STR_ARGS(text));
    case RV_OUT_OF_RANGE:
      return explain_range(match, mnemonic, operand, text);
    case RV_WRONG_REGISTER:
      return lex_error(
          lex, text, "operand %u of '%s' must be %s, not '%.*s'", number, mnemonic,
          rv_describe_registers(rv_field_of(operand), operand->kind == RV_KIND_F ? 'f' : 'x', count)
              .text,
          STR_ARGS(text));
    case RV_WRONG_BASE:
      return lex_error(lex, text, "operand %u of '%s' must end in a register in parentheses: %s",
                       number, mnemonic,
                       rv_describe_registers(rv_base_field_of(operand), 'x', count).text);
    case RV_WRONG_OPERATOR:
      lex_error(lex, text, "operand %u of '%s' can't take this relocation operator", number,
                mnemonic);
      hint_operators(as, operand, "it takes %s");
      return false;
    case RV_NOT_A_NUMBER:
      lex_error(lex, text, "%s %u of '%s' must be %s, not the symbol '%.*s'",
                rv_is_address(operand) ? "the offset in operand" : "operand", number, mnemonic,
                rv_is_address(operand) ? "a number" : wanted,
                STR_ARGS(str_trim(str_between(match->value_start, match->value_end))));
      hint_for_symbol(as, operand, text);
      return false;
    default:
      return lex_error(lex, text, "operand %u of '%s' must be %s, not '%.*s'", number, mnemonic,
                       wanted, STR_ARGS(text));
  }
}

static bool explain_extension(Assembler *as, const char *mnemonic, uint32_t missing) {
  Diags *diags = as->diags;
  if (missing & (RV_EXT_RV32 | RV_EXT_RV64)) {
    int wanted = missing & RV_EXT_RV32 ? 32 : 64;
    diag_error(diags, as->where, "'%s' exists only on RV%d, and this is RV%d code", mnemonic,
               wanted, 96 - wanted);
    return diag_hint(diags, "choose the width with --arch rv%d or -march=rv%dg", wanted, wanted);
  }
  if (missing & RV_EXT_SIMULATOR) {
    diag_error(diags, as->where, "only RARS and Venus have this form of '%s'", mnemonic);
    return diag_hint(diags, "for their spellings, use --dialect rars or --dialect venus");
  }
  const char *name = rv_extension_name(missing);
  diag_error(diags, as->where, "'%s' needs the '%s' extension", mnemonic, name);
  return diag_hint(diags, "add it to -march, or write '.option arch, +%s' first", name);
}

typedef struct {
  const TableRow *row;
  RvMatch match;
  RvMismatch why;
} Attempt;

// A row that takes a symbol also matches a number or a register, but is then unlikely to be meant.
static bool takes_symbol_by_chance(const Attempt *attempt) {
  const RvMatch *match = &attempt->match;
  return attempt->row->shape == RV_SHAPE_THROUGH && match->index == 2 &&
         (expr_is_number(match->value) ||
          rv_register_named(str_trim(str_between(match->value_start, match->value_end))) !=
              RV_NO_REGISTER);
}

// By the operand that was reached, and then by how exact the reason is.
static unsigned progress(const Attempt *attempt) {
  RvMismatch why = attempt->why;
  char next = *attempt->match.start;
  bool stopped_early = (why == RV_EXTRA_OPERAND || why == RV_MISSING_COMMA) && next == '(';
  if (takes_symbol_by_chance(attempt) || (is_thread_add(attempt->row) && next != '%'))
    return 0;
  if (stopped_early && attempt->match.index > 0)
    return (attempt->match.index - 1) * 3;
  return attempt->match.index * 3 + (why == RV_EXTRA_OPERAND ? 0 : why >= RV_WRONG_BASE ? 2 : 1);
}

// For a number in place of a register, or the other way round. NULL if there is nothing special.
static const char *sibling_hint(const char *mnemonic) {
  static const struct {
    char mnemonic[8];
    char hint[56];
  } siblings[] = {
      {"mv", "to put a number in a register, use li"},
      {"li", "to copy a register, use mv"},
      {"sub", "to subtract a number, add its negative with addi"},
      {"subw", "to subtract a number, add its negative with addiw"},
  };
  for (size_t i = 0; i < COUNT_OF(siblings); i++)
    if (strcmp(mnemonic, siblings[i].mnemonic) == 0)
      return siblings[i].hint;
  return NULL;
}

static void hint_for_kind(Assembler *as, const TableMnemonic *mnemonic, const Attempt *attempt) {
  const char *name = mnemonic->name;
  const TableRow *row = attempt->row;
  unsigned index = attempt->match.index;
  Str text = operand_text(as, attempt->match.start);
  bool wants_register = rv_operand(row, index)->kind == RV_KIND_X;
  bool is_swapped =
      index > 0 && (wants_register ? char_is(text.data[text.data[0] == '-'], CHAR_DIGIT)
                                   : rv_register_named(text) < RV_F0);
  const char *i = strrchr(name, 'i');
  if (is_swapped && sibling_hint(name))
    diag_hint(as->diags, "%s", sibling_hint(name));
  else if (is_swapped && wants_register && str_equal(text, STR("0")))
    diag_hint(as->diags, "the register that is always 0 is written zero");
  else if (is_swapped && wants_register)
    diag_hint(as->diags, "load it into a register first: li t%u, %.*s", unused_temporary(as),
              STR_ARGS(text));
  else if (is_swapped && i && index == 2 && row->family == RV_FAMILY_INTEGER &&
           row->op != RV_OP_SLL_UW)
    diag_hint(as->diags, "with a register, use %.*s%s", (int)(i - name), name, i + 1);
  else
    hint_forms(as, mnemonic);
}

static void explain_extra(Assembler *as, const TableMnemonic *mnemonic, const Attempt *attempt) {
  Lexer lex = as->lex;
  lex.at = attempt->match.start;
  Str rest = str_trim(lex_rest(&lex));
  unsigned count = attempt->row->operand_count;
  lex_error(&lex, rest, "'%s' takes %u operand%s here, so '%.*s' is left over", mnemonic->name,
            count, count == 1 ? "" : "s", STR_ARGS(rest));
}

bool rv_explain_mnemonic(Assembler *as, const TableMnemonic *mnemonic) {
  const char *operands = as->lex.at;
  Attempt best = {0};
  uint32_t fewest_missing = UINT32_MAX;
  for (unsigned i = 0; i < mnemonic->row_count; i++) {
    Attempt attempt = {rows_of(mnemonic) + i, {.as = as}, RV_MATCHED};
    uint32_t missing = missing_for(as, attempt.row);
    attempt.why = rv_match_row(&attempt.match, attempt.row);
    as->lex.at = operands;
    if (attempt.why == RV_REPORTED)
      return false;
    if (__builtin_popcount(missing) <= __builtin_popcount(fewest_missing))
      fewest_missing = missing;
    if (attempt.why == RV_MATCHED && !(missing & (RV_EXT_RV32 | RV_EXT_RV64)))
      return explain_extension(as, mnemonic->name, missing);
    if (!missing && (!best.row || progress(&attempt) > progress(&best)))
      best = attempt;
  }
  if (!best.row)
    return explain_extension(as, mnemonic->name, fewest_missing);
  if (best.why == RV_EXTRA_OPERAND)
    explain_extra(as, mnemonic, &best);
  else
    rv_explain_operand(&best.match, mnemonic->name, rv_operand(best.row, best.match.index),
                       best.why);
  if (best.why == RV_WRONG_KIND)
    hint_for_kind(as, mnemonic, &best);
  else if (best.why <= RV_EXTRA_OPERAND)
    hint_forms(as, mnemonic);
  return false;
}

// Instructions that other machines have.
static AsmResult explain_habit(Assembler *as, Str name) {
  static const struct {
    char name[8];
    char hint[80];
  } habits[] = {
      {"mov", "copy a register with mv, and load a number with li"},
      {"subi", "add the negative number with addi"},
      {"muli", "load the number with li and use mul, or shift with slli"},
      {"cmp", "there are no flags: a branch compares two registers, as in blt a0, a1, label"},
      {"push", "make room with addi sp, sp, -16, then store at 0(sp)"},
      {"pop", "load from 0(sp), then release the room with addi sp, sp, 16"},
      {"syscall", "use ecall"},
  };
  for (size_t i = 0; i < COUNT_OF(habits); i++) {
    if (str_equal_ignoring_case(name, str_from(habits[i].name))) {
      lex_error(&as->lex, name, "unknown instruction '%.*s'", STR_ARGS(name));
      return diag_hint(as->diags, "%s", habits[i].hint);
    }
  }
  return ASM_UNKNOWN;
}

AsmResult rv_explain_unknown(Assembler *as, Str name) {
  // clang-format off
  static const struct {
    char pattern[16];
    char extension[24];
  } lacking[] = {
      {"v*.*", "V (vector)"}, {"vset*", "V (vector)"},
      {"f*.h", "Zfh (half-precision)"}, {"f*.h.*", "Zfh (half-precision)"},
      {"f[ls]h", "Zfh (half-precision)"},
      {"f*.q", "Q (quad-precision)"}, {"f*.q.*", "Q (quad-precision)"},
      {"f[ls]q", "Q (quad-precision)"},
      {"fli.?", "Zfa"}, {"fround*.?", "Zfa"}, {"fm??m.?", "Zfa"}, {"fl[te]q.?", "Zfa"},
      {"clmul*", "Zbc"}, {"pack", "Zbkb"}, {"pack[hw]", "Zbkb"}, {"brev8", "Zbkb"},
      {"xperm[48]", "Zbkx"}, {"aes[36][24]*", "Zkn"}, {"sha[25]??s*", "Zkn"}, {"sm[34]??", "Zks"},
      {"cbo.zero", "Zicboz"}, {"cbo.*", "Zicbom"}, {"prefetch.?", "Zicbop"}, {"wrs.?to", "Zawrs"},
      {"amocas.*", "Zacas"}, {"c.[ls][bh]*", "Zcb"}, {"c.[sz]ext.?", "Zcb"}, {"c.mul", "Zcb"},
      {"c.not", "Zcb"},
  };
  // clang-format on
  char text[32];
  snprintf(text, sizeof text, "%.*s", (int)min_u64(name.size, sizeof text), name.data);
  for (size_t i = 0; i < COUNT_OF(lacking); i++)
    if (fnmatch(lacking[i].pattern, text, FNM_CASEFOLD) == 0)
      return lex_error(&as->lex, name, "'%s' belongs to the %s extension, which Trine doesn't have",
                       text, lacking[i].extension);
  return explain_habit(as, name);
}
