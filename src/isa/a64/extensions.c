// Which extensions are on: -march, -mcpu, `.arch`, `.cpu` and `.arch_extension`. Also recognises
// the instructions of extensions that Trine lacks, so that an error can name them.

#include "isa/a64/parser.h"

enum {
  V8_0 = A64_EXT_FP | A64_EXT_SIMD,
  V8_1 = V8_0 | A64_EXT_CRC | A64_EXT_LSE | A64_EXT_RDMA | A64_EXT_LOR,
  V8_3 = V8_1 | A64_EXT_RCPC | A64_EXT_PAUTH,
  V8_4 = V8_3 | A64_EXT_DOTPROD | A64_EXT_FP16FML,
  V9 = V8_4 | A64_EXT_FP16,
  CRYPTO = A64_EXT_AES | A64_EXT_SHA2,
  EVERYTHING = V9 | CRYPTO | A64_EXT_SHA3,
};

static const char extension_names[][8] = {A64_EXTENSION_NAMES};

// Whether the name is among words that each have a space after them.
static bool is_listed(Str name, const char *words) {
  for (const char *end; (end = strchr(words, ' ')); words = end + 1)
    if (str_equal_ignoring_case(name, str_between(words, end)))
      return true;
  return false;
}

static uint32_t architecture(Str name) {
  return is_listed(name, "armv8-a ")               ? V8_0
         : is_listed(name, "armv8.1-a armv8.2-a ") ? V8_1
         : is_listed(name, "armv8.3-a ")           ? V8_3
         : is_listed(name, "armv8.4-a armv8.5-a armv8.6-a armv8.7-a armv8.8-a armv8.9-a armv8-r ")
             ? V8_4
         : is_listed(name, "armv9-a armv9.1-a armv9.2-a armv9.3-a armv9.4-a armv9.5-a ") ? V9
         : is_listed(name, "all ") ? EVERYTHING
                                   : 0;
}

// Any later processor is taken to have everything.
static uint32_t processor(Str name) {
  return is_listed(name, "generic ") ? V8_0
         : is_listed(name, "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 ")
             ? V8_0 | A64_EXT_CRC
         : name.size > 0 ? EVERYTHING
                         : 0;
}

// The extension's bits: none for one that adds nothing that Trine knows. False if there is no such.
static bool find_extension(Str name, uint32_t *bits) {
  *bits = is_listed(name, "crypto ") ? CRYPTO : is_listed(name, "rdm ") ? A64_EXT_RDMA : 0;
  for (size_t i = 0; i < COUNT_OF(extension_names); i++)
    if (str_equal_ignoring_case(name, str_from(extension_names[i])))
      *bits = 1U << i;
  return *bits ||
         is_listed(name,
                   "bf16 compnum cssc f32mm f64mm flagm hbc i8mm ls64 memtag mops pan predres "
                   "profile ras rng sb sm4 sme sme-f64 sme-i64 ssbs sve sve2 sve2-aes sve2-bitperm "
                   "sve2-sha3 sve2-sm4 tme ");
}

// With those that they build on.
static uint32_t with_foundations(uint32_t bits, Str name) {
  if (bits & A64_EXT_FP16FML || str_starts_with(name, STR("sve")))
    bits |= A64_EXT_FP16 | V8_0;
  if (bits & A64_EXT_SHA3)
    bits |= A64_EXT_SHA2;
  if (bits & (CRYPTO | A64_EXT_RDMA | A64_EXT_DOTPROD | A64_EXT_SIMD))
    bits |= V8_0;
  return bits & A64_EXT_FP16 ? bits | A64_EXT_FP : bits;
}

static Str before_plus(Str text) {
  const char *plus = text.size > 0 ? memchr(text.data, '+', text.size) : NULL;
  return plus ? str_between(text.data, plus) : text;
}

// `text` is like `lse+nofp`.
static bool apply_extensions(Assembler *as, Str text, SourceSpan where) {
  uint32_t *disabled = &a64_state(as)->disabled;
  for (;;) {
    Str word = before_plus(text);
    bool removes = str_starts_with(word, STR("no"));
    Str name = removes ? (Str){word.data + 2, word.size - 2} : word;
    uint32_t bits;
    if (!find_extension(name, &bits))
      return diag_error(as->diags, where, "unknown extension '%.*s'", STR_ARGS(word));
    if (removes)
      *disabled |= bits | (bits & A64_EXT_FP ? A64_EXT_SIMD : 0);
    else
      *disabled &= ~with_foundations(bits, name);
    if (word.size == text.size)
      return true;
    text = (Str){text.data + word.size + 1, text.size - word.size - 1};
  }
}

static bool choose(Assembler *as, uint32_t (*extensions_of)(Str), Str text, SourceSpan where) {
  Str name = before_plus(text);
  uint32_t extensions = extensions_of(name);
  if (!extensions) {
    diag_error(as->diags, where, "unknown architecture '%.*s'", STR_ARGS(name));
    return diag_hint(as->diags, "write it like armv8-a or armv8.2-a+fp16+dotprod");
  }
  a64_state(as)->disabled = ~extensions;
  return name.size == text.size ||
         apply_extensions(as, str_between(name.data + name.size + 1, text.data + text.size), where);
}

bool a64_read_options(Assembler *as) {
  const AsmOptions *options = as->options;
  if (options->mabi && strcmp(options->mabi, "lp64") != 0)
    return diag_error(as->diags, NO_SPAN, "AArch64's only ABI here is lp64, not '%s'",
                      options->mabi);
  if (options->mcpu)
    return choose(as, processor, str_from(options->mcpu), NO_SPAN);
  return !options->march || choose(as, architecture, str_from(options->march), NO_SPAN);
}

bool a64_arch_directive(Assembler *as) {
  Str text = str_trim(lex_rest(&as->lex));
  return choose(as, architecture, text, lex_span(&as->lex, text));
}

bool a64_cpu_directive(Assembler *as) {
  Str text = str_trim(lex_rest(&as->lex));
  return choose(as, processor, text, lex_span(&as->lex, text));
}

bool a64_extension_directive(Assembler *as) {
  Str text = str_trim(lex_rest(&as->lex));
  return apply_extensions(as, text, lex_span(&as->lex, text));
}

bool a64_report_disabled(Assembler *as, Str mnemonic, uint32_t missing) {
  const char *name = extension_names[bit_length(missing) - 1];
  lex_error(&as->lex, mnemonic, "this '%.*s' needs the extension %s, which is off here",
            STR_ARGS(mnemonic), name);
  return diag_hint(as->diags, "add +%s to the architecture, or write .arch_extension %s", name,
                   name);
}

// Whether there is a register such as z0.s, p1/m or za.
static bool has_scalable_register(Lexer lex) {
  for (; !lex_at_end(&lex); lex_take(&lex, lex_peek_token(&lex))) {
    char letter = (char)(*lex.at | 0x20);
    const char *end = skip_chars(lex.at + 1, CHAR_DIGIT);
    if ((letter == 'z' || letter == 'p') && end > lex.at + 1 && end <= lex.at + 3 &&
        (*end == '.' || *end == '/' || *end == ',' || *end == '['))
      return true;
  }
  return false;
}

static const char *foreign_extension(Str mnemonic) {
  static const struct {
    char extension[16];
    char mnemonics[160];
  } foreign[] = {
      {"SVE",
       "addpl addvl cntb cntd cnth cntw decb decd dech decw incb incd inch incw rdvl setffr "
       "ctermeq ctermne pfalse ptrue rdffr uqdecb uqdecd uqdech uqdecw "},
      {"SME", "smstart smstop addsvl addspl rdsvl zero "},
      {"MTE", "addg subg cmpp gmi irg ldg ldgm stg stgm stgp stzg stzgm st2g stz2g subp subps "},
      {"SM4", "sm3partw1 sm3partw2 sm3ss1 sm3tt1a sm3tt1b sm3tt2a sm3tt2b sm4e sm4ekey "},
      {"BF16", "bfcvt bfcvtn bfcvtn2 bfdot bfmlalb bfmlalt bfmmla "},
      {"I8MM", "smmla ummla usmmla usdot sudot "},
      {"FCMA", "fcadd fcmla "},
      {"JSCVT", "fjcvtzs "},
      {"FRINTTS", "frint32x frint32z frint64x frint64z "},
      {"FlagM", "cfinv rmif setf8 setf16 axflag xaflag "},
      {"LRCPC2", "ldapur ldapurb ldapurh ldapursb ldapursh ldapursw stlur stlurb stlurh "},
      {"MOPS", "cpyp cpym cpye cpyfp cpyfm cpyfe setp setm sete setgp setgm setge "},
      {"LS64", "ld64b st64b st64bv st64bv0 "},
      {"TME", "tstart tcommit tcancel ttest "},
      {"SB", "sb "},
      {"WFxT", "wfet wfit "},
  };
  for (size_t i = 0; i < COUNT_OF(foreign); i++)
    if (is_listed(mnemonic, foreign[i].mnemonics))
      return foreign[i].extension;
  return NULL;
}

bool a64_reports_foreign(Assembler *as, Str mnemonic, const char *operands) {
  Lexer lex = as->lex;
  if (is_listed(mnemonic, "push pop ldm stm ldmia stmdb ldmfd stmfd bx blx swi rsb ")) {
    lex_error(&lex, mnemonic, "'%.*s' is an instruction of 32-bit Arm, not of AArch64",
              STR_ARGS(mnemonic));
    if (is_listed(mnemonic, "push pop "))
      diag_hint(as->diags,
                "push with stp x29, x30, [sp, #-16]! and pop with ldp x29, x30, [sp], #16");
    return true;
  }
  if (is_listed(mnemonic, "div ")) {
    lex_error(&lex, mnemonic, "unknown instruction '%.*s'", STR_ARGS(mnemonic));
    diag_hint(as->diags, "sdiv divides signed integers, udiv unsigned ones, and fdiv floats");
    return true;
  }
  lex.at = operands;
  const char *extension = has_scalable_register(lex) ? "SVE" : foreign_extension(mnemonic);
  if (extension)
    lex_error(&lex, mnemonic, "this '%.*s' belongs to the %s extension, which Trine doesn't have",
              STR_ARGS(mnemonic), extension);
  return extension;
}
