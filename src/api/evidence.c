#include "api/evidence.h"

#include "api/skim.h"

enum {
  CLEAR_LEAD = 24,  // In signs of one machine over the others.
  MOST_CONSTANTS = 64,
  REMEMBERED_MNEMONICS = 128,
  LONGEST_LINE = 400,  // The rest of a line says nothing new.
  UNKNOWN = -1,
};

// What a mnemonic or a directive may be.
typedef enum {
  OF_UCPU,
  OF_A64,
  OF_RISCV,
  RARS_BRANCH,
  ARITHMETIC,
  LOAD_IMMEDIATE,
  ADD_IMMEDIATE,
  STORE_WORD,
  WIDE,
  LEAVES,
  CALLS,
  ECALL,
  SVC,
  OF_ARM32,
  DATA,
  DEFINES,
  ENDS_CONDITION,
  LAYS_OUT,
  STARTS_SECTION,
  NOT_UCPU,
  ELF,
  COMPILER,
  APPLE,
  A64_DIRECTIVE,
  RISCV_DIRECTIVE,
  MACRO,
  RARS_DIRECTIVE,
  VENUS_DIRECTIVE,
  SIMULATOR_DIRECTIVE,
  KIND_COUNT
} Kind;

// Each word has a space before and after it.
static const char *const words_of_kind[KIND_COUNT] = {
    [RARS_BRANCH] = " b ",
    [ARITHMETIC] = " add sub mul and ",
    [LOAD_IMMEDIATE] = " li ",
    [ADD_IMMEDIATE] = " addi ori ",
    [STORE_WORD] = " sw ",
    [WIDE] =
        (" ld sd lwu addw addiw subw negw mulw divw divuw remw remuw sllw slliw srlw srliw sraw "
         "sraiw sext.w zext.w fmv.x.d fmv.d.x fcvt.d.l fcvt.l.d "),
    [LEAVES] = " ret jr jalr ecall call tail ",
    [CALLS] = " call tail jal ",
    [ECALL] = " ecall ",
    [SVC] = " svc ",
    [OF_ARM32] = " bx blx swi ",
    [DATA] = " .word .half .byte ",
    [DEFINES] = " .equ .set .eqv .equiv ",
    [ENDS_CONDITION] = " .endif ",
    [LAYS_OUT] = " .text .data .bss .section .globl .global .macro .include ",
    [STARTS_SECTION] = " .text .section ",
    [NOT_UCPU] = (" .globl .global .section .align .balign .p2align .space .macro .eqv .quad .zero "
                  ".include .import "),
    [ELF] = " .type .size .cfi_startproc .option .attribute .endm .comm .lcomm ",
    [COMPILER] = " .file .cfi_startproc .build_version ",
    [APPLE] = " .zerofill .loh .build_version .subsections_via_symbols ",
    [A64_DIRECTIVE] = " .arch .cpu .xword .inst .ltorg .unreq ",
    [RISCV_DIRECTIVE] = " .attribute .option .insn ",
    [MACRO] = " .macro ",
    [RARS_DIRECTIVE] = " .end_macro ",
    [VENUS_DIRECTIVE] = " .import ",
    [SIMULATOR_DIRECTIVE] = " .asciiz .eqv ",
};

typedef struct {
  char mnemonic[SKIM_LONGEST_MNEMONIC];
  uint32_t kinds;
} Remembered;

typedef struct {
  Evidence *evidence;
  const Source *source;
  Skimmed statement;
  uint32_t kinds;  // Of the statement, as bits.
  bool is_in_comment;
  unsigned conditional_depth;
  bool has_label, has_instruction, has_layout, has_demangled_label, has_unlabelled_code;
  uint64_t noted_words;  // A bit for each, by the hash of its start.
  bool number_is_in_x16;
  long a0, a7;  // What they were last set to.
  struct {
    Str name;
    long value;
  } constants[MOST_CONSTANTS];
  size_t constant_count;
  Remembered remembered[REMEMBERED_MNEMONICS];
} Scanner;

static void note(Scanner *s, Sign sign) {
  if (s->evidence->counts[sign]++ == 0)
    s->evidence->first[sign] = source_span(s->source, s->statement.text);
}

static void note_if(Scanner *s, bool holds, Sign sign) {
  if (holds)
    note(s, sign);
}

// Code under a condition is often there for another system.
static void note_dialect_if(Scanner *s, bool holds, Sign sign) {
  note_if(s, holds && s->conditional_depth == 0, sign);
}

static void note_machines(Scanner *s, bool ucpu, bool a64, bool riscv) {
  note_if(s, ucpu, SIGN_UCPU);
  note_if(s, a64, SIGN_A64);
  note_if(s, riscv, SIGN_RISCV);
  note_if(s, ucpu && !a64 && !riscv, SIGN_ONLY_UCPU);
  note_if(s, a64 && !riscv, SIGN_A64_NOT_RISCV);
  note_if(s, riscv && !a64, SIGN_RISCV_NOT_A64);
}

static uint32_t find_kinds(Str mnemonic) {
  char spaced[SKIM_LONGEST_MNEMONIC + 2] = " ";
  memcpy(spaced + 1, mnemonic.data, mnemonic.size);
  spaced[mnemonic.size + 1] = ' ';
  bool is_directive = *mnemonic.data == '.';
  uint32_t kinds = 0;
  for (Kind kind = is_directive ? DATA : RARS_BRANCH; kind < (is_directive ? KIND_COUNT : DATA);
       kind++)
    kinds |= (uint32_t)(strstr(words_of_kind[kind], spaced) != NULL) << kind;
  for (Kind kind = OF_UCPU; kind <= OF_RISCV && !is_directive; kind++)
    kinds |= (uint32_t)arch_has_mnemonic((TrineArch)(TRINE_ARCH_UCPU + kind), mnemonic) << kind;
  return kinds;
}

static uint32_t kinds_of(Scanner *s, const char mnemonic[SKIM_LONGEST_MNEMONIC]) {
  Remembered *entry = &s->remembered[hash_mix(load_le(mnemonic, 8)) % REMEMBERED_MNEMONICS];
  if (memcmp(entry->mnemonic, mnemonic, sizeof entry->mnemonic) != 0) {
    memcpy(entry->mnemonic, mnemonic, sizeof entry->mnemonic);
    entry->kinds = find_kinds(str_from(mnemonic));
  }
  return entry->kinds;
}

static bool is(const Scanner *s, Kind kind) {
  return s->kinds >> kind & 1;
}

// The name is in lower case.
static inline bool is_word(Str word, const char *name) {
  return word.size == strlen(name) && (word.data[0] | 0x20) == (name[0] | 0x20) &&
         str_equal_ignoring_case(word, str_from(name));
}

// The letter of a register like `t0` or `W12`, in lower case; otherwise 0.
static int bank_of(Str word) {
  for (size_t i = 1; i < word.size; i++)
    if (word.data[i] < '0' || word.data[i] > '9')
      return 0;
  return word.size == 2 || word.size == 3 ? word.data[0] | 0x20 : 0;
}

static bool is_riscv_register(Str word) {
  bool is_float = word.size > 2 && (word.data[0] | 0x20) == 'f';
  int bank = bank_of((Str){word.data + is_float, word.size - is_float});
  return bank == 'a' || bank == 't' || bank == (is_float ? 's' : 'f') || is_word(word, "ra") ||
         is_word(word, "zero") || is_word(word, "gp");
}

static long value_of(const Scanner *s, Str word) {
  if (word.size > 0 && word.data[0] >= '0' && word.data[0] <= '9')
    return strtol(word.data, NULL, 0);
  for (size_t i = 0; i < s->constant_count; i++)
    if (str_equal(s->constants[i].name, word))
      return s->constants[i].value;
  return UNKNOWN;
}

static void define(Scanner *s, Str name, Str value) {
  if (s->constant_count < MOST_CONSTANTS) {
    s->constants[s->constant_count].value = value_of(s, value);
    s->constants[s->constant_count++].name = name;
  }
}

// One such slip, however often it is repeated, must not make a UCPU program into another.
static void note_not_ucpu(Scanner *s, const char *word) {
  uint64_t bit = (uint64_t)1 << hash_mix(load_le(word, 3)) % 64;
  note_machines(s, false, !(s->noted_words & bit), !(s->noted_words & bit));
  s->noted_words |= bit;
}

static void scan_directive(Scanner *s) {
  const Skimmed *statement = &s->statement;
  if (is(s, DEFINES))
    define(s, statement->words[0], statement->words[1]);
  s->conditional_depth += strncmp(statement->mnemonic, ".if", 3) == 0;
  s->conditional_depth -= is(s, ENDS_CONDITION) && s->conditional_depth > 0;
  s->has_layout |= is(s, LAYS_OUT);
  s->has_label &= !is(s, STARTS_SECTION);

  if (is(s, NOT_UCPU))
    note_not_ucpu(s, statement->mnemonic);
  bool is_apple = is(s, APPLE) || str_starts_with(statement->operands, STR("__TEXT")) ||
                  str_starts_with(statement->operands, STR("__DATA"));
  note_machines(s, false, is_apple || is(s, A64_DIRECTIVE), is(s, RISCV_DIRECTIVE));
  note_if(s, is(s, RISCV_DIRECTIVE) && operands_contain(statement, "rv32"), SIGN_NARROW);
  note_if(s, is(s, RISCV_DIRECTIVE) && operands_contain(statement, "rv64"), SIGN_WIDE);

  note_dialect_if(s, is_apple, SIGN_APPLE);
  note_if(s, is(s, ELF), SIGN_ELF);
  note_if(s, is(s, COMPILER), SIGN_COMPILER);
  note_if(s, is(s, RARS_DIRECTIVE) || (is(s, MACRO) && operands_have(statement, '%')),
          SIGN_RARS_SYNTAX);
  note_if(s, is(s, VENUS_DIRECTIVE), SIGN_VENUS);
  bool repeats = is(s, DATA) && operands_have(statement, ':') && !operands_have(statement, '\'');
  note_if(s, is(s, SIMULATOR_DIRECTIVE) || repeats, SIGN_SIMULATOR_HABIT);
}

static void scan_operands(Scanner *s) {
  const Skimmed *statement = &s->statement;
  const Str *words = statement->words;
  int bank = bank_of(words[0]);
  bool is_apple = operands_contain(statement, "@PAGE") || operands_contain(statement, "@GOTPAGE");
  bool is_elf = operands_contain(statement, ":lo12:") || operands_contain(statement, ":got:");
  note_dialect_if(s, is_apple, SIGN_APPLE);
  note_dialect_if(s, is_elf, SIGN_NOT_APPLE);
  if (is_apple || is_elf || operands_contain(statement, "]!") || bank == 'd' || bank == 'q')
    note_machines(s, false, true, false);
  else if (operands_have(statement, '[') || operands_have(statement, '#') || bank == 'w')
    note_machines(s, true, true, false);
  else if (is_riscv_register(words[0]) || is_riscv_register(words[1]) ||
           operands_contain(statement, "(s") || operands_contain(statement, "(x"))
    note_machines(s, false, false, true);
  if (is(s, ARITHMETIC) && statement->word_count == 3 && !operands_have(statement, '['))
    note_not_ucpu(s, "three operands");
}

// Linux has calls at most of RARS's numbers, but programs hardly use those below 56.
static void scan_ecall(Scanner *s) {
  long number = s->a7;
  note(s, SIGN_ECALL);
  note_dialect_if(s, (number >= 1 && number <= 12) || number == 1024, SIGN_RARS_CALL);
  note_if(s, number >= 30 && number < 56, SIGN_SIMULATOR_HABIT);
  note_dialect_if(s, number > 93 && number != 1024, SIGN_LINUX_CALL);
  note_if(s, !s->evidence->counts[SIGN_SETS_A7] && (s->a0 == 10 || s->a0 == 17), SIGN_VENUS);
}

// The number that the instruction puts in its first operand.
static long constant_set(const Scanner *s) {
  const Str *words = s->statement.words;
  if (is(s, LOAD_IMMEDIATE))
    return value_of(s, words[1]);
  if (is(s, ADD_IMMEDIATE) && (is_word(words[1], "x0") || is_word(words[1], "zero")))
    return value_of(s, words[2]);
  return UNKNOWN;
}

static void scan_riscv(Scanner *s) {
  const Skimmed *statement = &s->statement;
  Str first = statement->words[0];
  if (is_word(first, "a7") || is_word(first, "x17")) {
    note(s, SIGN_SETS_A7);
    s->a7 = constant_set(s);
  } else if (is_word(first, "a0") || is_word(first, "x10")) {
    s->a0 = constant_set(s);
  }
  if (is(s, ECALL))
    scan_ecall(s);
  note_if(s, is(s, LEAVES), SIGN_LEAVES);
  note_if(s, is(s, WIDE), SIGN_WIDE);
  note_if(s,
          is(s, STORE_WORD) && (is_word(first, "ra") ||
                                (is_word(first, "s0") && operands_contain(statement, "(sp)"))),
          SIGN_NARROW_FRAME);
  note_if(s,
          is(s, CALLS) && (is_word(first, "printf") || is_word(first, "puts") ||
                           is_word(first, "putchar") || is_word(first, "scanf")),
          SIGN_ELF);
  bool lacks_commas =
      statement->word_count > 1 && !operands_have(statement, ',') && is_riscv_register(first);
  note_if(s, lacks_commas, SIGN_SIMULATOR_HABIT);
}

static void scan_a64(Scanner *s) {
  Str first = s->statement.words[0];
  if (is_word(first, "x16") || is_word(first, "w16"))
    s->number_is_in_x16 = true;
  else if (is_word(first, "x8") || is_word(first, "w8"))
    s->number_is_in_x16 = false;
  note_dialect_if(s, is(s, SVC) && s->number_is_in_x16, SIGN_APPLE);
}

static bool is_x86_register(Str word) {
  static const char endings[][3] = {"ax", "bx", "cx", "dx", "si", "di", "bp", "sp"};
  size_t first = str_starts_with(word, STR("%"));
  if (word.size != first + 3 ||
      ((word.data[first] | 0x20) != 'e' && (word.data[first] | 0x20) != 'r'))
    return false;
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (is_word((Str){word.data + first + 1, 2}, endings[i]))
      return true;
  return false;
}

static void scan_other_machines(Scanner *s) {
  const Skimmed *statement = &s->statement;
  Str first = statement->words[0];
  bool is_x86 = is_x86_register(first) || is_x86_register(statement->words[1]) ||
                operands_contain(statement, "WORD PTR") ||
                operands_contain(statement, "word ptr") || operands_contain(statement, "(%r");
  note_if(s, first.size > 0, SIGN_OPERANDS);
  note_if(s, is_x86, SIGN_X86);
  note_if(s, !is_x86 && str_starts_with(first, STR("$")), SIGN_MIPS);
  note_if(s, bank_of(first) == 'r', SIGN_ARM32);
  note_if(s, is(s, OF_ARM32) || str_starts_with(first, STR("{")), SIGN_ONLY_ARM32);
}

static void scan_instruction(Scanner *s) {
  scan_other_machines(s);
  bool is_riscv = is(s, OF_RISCV) || is(s, RARS_BRANCH);
  bool calls_macro = str_starts_with(s->statement.operands, STR("("));
  note_if(s, calls_macro, SIGN_SIMULATOR_HABIT);
  if (calls_macro || !(is(s, OF_UCPU) || is(s, OF_A64) || is_riscv))
    return;
  note_machines(s, is(s, OF_UCPU), is(s, OF_A64), is_riscv);
  scan_operands(s);
  s->has_unlabelled_code |= !s->has_instruction && !s->has_label;
  s->has_instruction = true;
  if (is_riscv)
    scan_riscv(s);
  if (is(s, OF_A64))
    scan_a64(s);
}

static Str scan_labels(Scanner *s, Str text) {
  s->statement.text = text;
  if (skim_is_demangled_label(text)) {
    s->has_demangled_label = s->has_label = true;
    note(s, SIGN_DEMANGLED);
    return (Str){text.data, 0};
  }
  for (Str name; (name = skim_label(&text)).size > 0;) {
    s->has_label = true;
    note_if(s, str_equal(name, STR("_start")), SIGN_START);
    if (str_equal(name, STR("_start")))
      note_not_ucpu(s, "_start");
    note_if(s, str_equal(name, STR("main")), SIGN_MAIN);
    note_dialect_if(s, str_equal(name, STR("_main")), SIGN_APPLE_MAIN);
  }
  return text;
}

static void scan_line(Scanner *s, Str line) {
  Skimmed *statement = &s->statement;
  if (line.size > 0 && *line.data == '#' && !s->is_in_comment) {
    if (str_starts_with(line, STR("#define")))
      note_not_ucpu(s, "#define");
    s->conditional_depth += str_starts_with(line, STR("#if"));
    s->conditional_depth -= str_starts_with(line, STR("#endif")) && s->conditional_depth > 0;
    return;
  }
  skim_statement(scan_labels(s, skim_without_comment(line, &s->is_in_comment)), statement);
  if (!*statement->mnemonic)
    return;
  s->kinds = kinds_of(s, statement->mnemonic);
  if (str_starts_with(statement->operands, STR("=")))
    define(s, (Str){statement->text.data, strlen(statement->mnemonic)}, statement->words[0]);
  else if (*statement->mnemonic == '.')
    scan_directive(s);
  else
    scan_instruction(s);
}

static bool has_seen_enough(const Scanner *s, bool machine_only) {
  const uint32_t *counts = s->evidence->counts;
  uint32_t a64 = counts[SIGN_A64_NOT_RISCV], riscv = counts[SIGN_RISCV_NOT_A64];
  if (!s->has_instruction)
    return false;
  if (counts[SIGN_ONLY_UCPU] > CLEAR_LEAD &&
      counts[SIGN_UCPU] > max_u64(counts[SIGN_A64], counts[SIGN_RISCV]) + CLEAR_LEAD)
    return true;
  bool knows_width = counts[SIGN_WIDE] || counts[SIGN_NARROW];
  bool is_compiled = counts[SIGN_COMPILER] && s->has_layout;
  if (is_compiled && (a64 == 0) != (riscv == 0) && (a64 || knows_width))
    return a64 + riscv > CLEAR_LEAD / 4;
  return machine_only && (a64 > riscv + CLEAR_LEAD || riscv > a64 + CLEAR_LEAD);
}

// A listing with its directives left in shows itself only by its labels, which start their lines.
static bool has_demangled_label(Str text) {
  const char *end = text.data + text.size;
  for (const char *at = text.data; (at = memchr(at, ':', (size_t)(end - at))); at++)
    if (at > text.data && at[-1] == ')' && (at[1] == '\n' || at[1] == '\r' || at[1] == ' ')) {
      const char *line = memrchr(text.data, '\n', (size_t)(at - text.data));
      return *(line ? line + 1 : text.data) >= 'A';
    }
  return false;
}

static void scan_name(Evidence *evidence, const char *name) {
  const char *ending = strrchr(name, '.');
  evidence->has_nameless_file |= !ending || strchr(ending, '/');
  evidence->has_asm_file |= ending && strcasecmp(ending, ".asm") == 0;
  evidence->has_c_file |= ending && (strcmp(ending, ".c") == 0 || strcmp(ending, ".cc") == 0 ||
                                     strcmp(ending, ".cpp") == 0);
  evidence->has_pl_file |= ending && strcasecmp(ending, ".pl") == 0;
}

bool evidence_gather(Evidence *evidence, const Source *source, bool machine_only) {
  scan_name(evidence, source->name);
  Scanner scanner = {.evidence = evidence, .source = source, .a0 = UNKNOWN, .a7 = UNKNOWN};
  uint32_t start_count = evidence->counts[SIGN_START];
  const char *at = source->text.data, *end = at + source->text.size;
  at += str_starts_with(source->text, STR("\xef\xbb\xbf")) ? 3 : 0;
  while (at < end && !has_seen_enough(&scanner, machine_only)) {
    const char *line_end = memchr(at, '\n', (size_t)(end - at)) ?: end;
    scan_line(&scanner, str_trim((Str){at, min_u64((size_t)(line_end - at), LONGEST_LINE)}));
    at = line_end + 1;
  }
  note_if(&scanner, scanner.has_unlabelled_code && !evidence->counts[SIGN_MAIN],
          SIGN_SIMULATOR_HABIT);
  if (scanner.has_demangled_label)
    return true;
  if (scanner.has_layout)
    return !machine_only && at < end && has_demangled_label(str_between(at, end));
  return evidence->counts[SIGN_START] == start_count;
}
