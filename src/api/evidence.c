#include "api/evidence.h"

#include <ctype.h>

enum {
  CLEAR_LEAD = 24,  // In signs of one machine over the others.
  MOST_CONSTANTS = 64,
  LONGEST_WORD = 32,
  LONGEST_LINE = 400,  // The rest of a line says nothing new.
  UNKNOWN = -1,
};

typedef struct {
  Str text;                     // All of it, without labels or a comment.
  char mnemonic[LONGEST_WORD];  // In lower case.
  Str operands;
  Str words[3];  // The first operands.
  size_t word_count;
} Statement;

typedef struct {
  Evidence *evidence;
  const Source *source;
  SourceSpan where;
  bool is_in_comment;
  unsigned conditional_depth;
  bool has_label, has_instruction, has_layout, has_demangled_label;
  bool has_unlabelled_code;
  bool has_noted_directive, has_noted_three_operands;
  bool number_is_in_x16;
  long a0, a7;  // What they were last set to.
  struct {
    Str name;
    long value;
  } constants[MOST_CONSTANTS];
  size_t constant_count;
} Scanner;

static void note(Scanner *s, Sign sign) {
  if (s->evidence->counts[sign]++ == 0)
    s->evidence->first[sign] = s->where;
}

// Code under a condition is often there for another system.
static void note_dialect(Scanner *s, Sign sign) {
  if (s->conditional_depth == 0)
    note(s, sign);
}

static void note_machines(Scanner *s, bool ucpu, bool a64, bool riscv) {
  const struct {
    bool holds;
    Sign sign;
  } signs[] = {{ucpu, SIGN_UCPU},
               {a64, SIGN_A64},
               {riscv, SIGN_RISCV},
               {ucpu && !a64 && !riscv, SIGN_ONLY_UCPU},
               {a64 && !riscv, SIGN_A64_NOT_RISCV},
               {riscv && !a64, SIGN_RISCV_NOT_A64}};
  for (size_t i = 0; i < COUNT_OF(signs); i++)
    if (signs[i].holds)
      note(s, signs[i].sign);
}

static bool contains(Str text, const char *part) {
  return memmem(text.data, text.size, part, strlen(part));
}

// The list has a space before and after each word.
static bool is_among(Str word, const char *list) {
  char spaced[LONGEST_WORD + 3] = " ";
  if (word.size == 0 || word.size > LONGEST_WORD)
    return false;
  for (size_t i = 0; i < word.size; i++)
    spaced[i + 1] = (char)tolower((unsigned char)word.data[i]);
  spaced[word.size + 1] = ' ';
  return strstr(list, spaced);
}

static bool is_one_of(const Statement *statement, const char *list) {
  return is_among(str_from(statement->mnemonic), list);
}

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

// Whether the word is one of the letters and then a number.
static bool is_numbered(Str word, const char *letters) {
  return word.size >= 2 && strchr(letters, tolower((unsigned char)word.data[0])) &&
         isdigit((unsigned char)word.data[1]) &&
         (word.size == 2 || (word.size == 3 && isdigit((unsigned char)word.data[2])));
}

static bool is_riscv_register(Str word) {
  if (word.size > 2 && tolower((unsigned char)word.data[0]) == 'f')
    return is_numbered((Str){word.data + 1, word.size - 1}, "ast");
  return is_numbered(word, "atf") || is_among(word, " ra zero gp tp ");
}

static long value_of(const Scanner *s, Str word) {
  if (word.size > 0 && isdigit((unsigned char)word.data[0]))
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

// Directives -------------------------------------------------------------------------------------

static void scan_target_directive(Scanner *s, const Statement *statement) {
  Str operands = statement->operands;
  bool is_apple =
      is_one_of(statement, " .zerofill .loh .build_version .subsections_via_symbols ") ||
      str_starts_with(operands, STR("__TEXT")) || str_starts_with(operands, STR("__DATA"));
  if (is_apple)
    note_dialect(s, SIGN_APPLE);
  if (is_apple || is_one_of(statement, " .arch .cpu .xword .inst .ltorg .unreq "))
    note_machines(s, false, true, false);
  if (is_one_of(statement, " .attribute .option .insn "))
    note_machines(s, false, false, true);
  if (is_one_of(statement, " .attribute .option ") && contains(operands, "rv32"))
    note(s, SIGN_NARROW);
  if (is_one_of(statement, " .attribute .option ") && contains(operands, "rv64"))
    note(s, SIGN_WIDE);
}

static void scan_simulator_directive(Scanner *s, const Statement *statement) {
  Str operands = statement->operands;
  bool has_percent = contains(operands, "%");
  if (is_one_of(statement, " .end_macro ") || (is_one_of(statement, " .macro ") && has_percent))
    note(s, SIGN_RARS_SYNTAX);
  if (is_one_of(statement, " .import "))
    note(s, SIGN_VENUS);
  if (is_one_of(statement, " .asciiz .eqv ") ||
      (is_one_of(statement, " .word .half .byte ") && contains(operands, ":") &&
       !contains(operands, "':'")))
    note(s, SIGN_SIMULATOR_HABIT);
}

static void scan_directive(Scanner *s, const Statement *statement) {
  if (is_one_of(statement, " .equ .set .eqv .equiv ") && statement->word_count >= 2)
    define(s, statement->words[0], statement->words[1]);
  if (strncmp(statement->mnemonic, ".if", 3) == 0)
    s->conditional_depth++;
  else if (is_one_of(statement, " .endif ") && s->conditional_depth > 0)
    s->conditional_depth--;
  s->has_layout |=
      is_one_of(statement, " .text .data .bss .section .globl .global .macro .include ");
  if (is_one_of(statement, " .type .size .cfi_startproc .option .attribute .endm .comm .lcomm "))
    note(s, SIGN_ELF);
  if (is_one_of(statement, " .file .cfi_startproc .build_version "))
    note(s, SIGN_COMPILER);
  // One such slip, however often it is repeated, must not make a UCPU program into another.
  if (!s->has_noted_directive &&
      is_one_of(statement,
                " .globl .global .section .align .balign .p2align .space .macro .eqv "
                ".zero .include .import ")) {
    s->has_noted_directive = true;
    note_machines(s, false, true, true);
  }
  scan_target_directive(s, statement);
  scan_simulator_directive(s, statement);
}

// Instructions -----------------------------------------------------------------------------------

static void scan_operands(Scanner *s, const Statement *statement) {
  Str operands = statement->operands;
  Str first = statement->words[0];
  bool has_register = false;
  for (size_t i = 0; i < statement->word_count; i++)
    has_register |= is_riscv_register(statement->words[i]);
  bool is_apple = contains(operands, "@PAGE") || contains(operands, "@GOTPAGE");
  bool is_elf = contains(operands, ":lo12:") || contains(operands, ":got:");
  if (is_apple || is_elf)
    note_dialect(s, is_apple ? SIGN_APPLE : SIGN_NOT_APPLE);
  if (is_apple || is_elf || contains(operands, "]!") || is_numbered(first, "dq"))
    note_machines(s, false, true, false);
  else if (contains(operands, "[") || contains(operands, "#") || is_numbered(first, "w"))
    note_machines(s, true, true, false);
  else if (has_register || contains(operands, "(sp)") || contains(operands, "(x") ||
           contains(operands, "(s"))
    note_machines(s, false, false, true);
  if (!s->has_noted_three_operands && statement->word_count == 3 && !contains(operands, "[") &&
      is_one_of(statement, " add sub mul and ") && contains(operands, ",")) {
    s->has_noted_three_operands = true;
    note_machines(s, false, true, true);
  }
}

static void scan_ecall(Scanner *s) {
  long number = s->a7;
  note(s, SIGN_ECALL);
  if ((number >= 1 && number <= 12) || number == 1024)
    note_dialect(s, SIGN_RARS_CALL);
  else if (number >= 30 && number <= 60 && number != 56 && number != 57)
    note(s, SIGN_SIMULATOR_HABIT);
  else if (number > 93)
    note_dialect(s, SIGN_LINUX_CALL);
  if (!s->evidence->counts[SIGN_SETS_A7] && (s->a0 == 10 || s->a0 == 17))
    note(s, SIGN_VENUS);
}

// The number that an instruction puts in its first operand.
static long constant_set_by(const Scanner *s, const Statement *statement) {
  if (is_one_of(statement, " li ") && statement->word_count == 2)
    return value_of(s, statement->words[1]);
  if (is_one_of(statement, " addi ori ") && is_among(statement->words[1], " x0 zero "))
    return value_of(s, statement->words[2]);
  return UNKNOWN;
}

static void scan_riscv(Scanner *s, const Statement *statement) {
  Str first = statement->words[0];
  if (is_among(first, " a7 x17 ")) {
    note(s, SIGN_SETS_A7);
    s->a7 = constant_set_by(s, statement);
  } else if (is_among(first, " a0 x10 ")) {
    s->a0 = constant_set_by(s, statement);
  }
  if (is_one_of(statement, " ecall "))
    scan_ecall(s);
  if (is_one_of(statement, " ret jr jalr ecall call tail "))
    note(s, SIGN_LEAVES);
  if (is_one_of(statement,
                " ld sd lwu addw addiw subw negw mulw divw divuw remw remuw sllw slliw "
                "srlw srliw sraw sraiw sext.w zext.w fmv.x.d fmv.d.x fcvt.d.l fcvt.l.d "))
    note(s, SIGN_WIDE);
  if (is_one_of(statement, " sw ") && is_among(first, " ra s0 ") &&
      contains(statement->operands, "(sp)"))
    note(s, SIGN_NARROW_FRAME);
  if (is_one_of(statement, " call tail jal ") &&
      is_among(first, " printf puts putchar scanf printf@plt puts@plt "))
    note(s, SIGN_ELF);
  bool lacks_commas =
      statement->word_count > 1 && !contains(statement->operands, ",") && is_riscv_register(first);
  if (lacks_commas || str_starts_with(statement->operands, STR("(")))
    note(s, SIGN_SIMULATOR_HABIT);
}

static void scan_a64(Scanner *s, const Statement *statement) {
  if (is_among(statement->words[0], " x16 w16 x8 w8 "))
    s->number_is_in_x16 = statement->words[0].size == 3;
  if (is_one_of(statement, " svc ") && s->number_is_in_x16)
    note_dialect(s, SIGN_APPLE);
}

static void scan_instruction(Scanner *s, const Statement *statement) {
  Str mnemonic = str_from(statement->mnemonic);
  bool is_a64 = arch_has_mnemonic(TRINE_ARCH_A64, mnemonic);
  bool is_riscv = arch_has_mnemonic(TRINE_ARCH_RV64, mnemonic) || is_one_of(statement, " b ");
  bool is_ucpu = arch_has_mnemonic(TRINE_ARCH_UCPU, mnemonic);
  note_machines(s, is_ucpu, is_a64, is_riscv);
  if (is_a64 || is_riscv || is_ucpu) {
    scan_operands(s, statement);
    s->has_unlabelled_code |= !s->has_instruction && !s->has_label;
    s->has_instruction = true;
  }
  scan_riscv(s, statement);
  scan_a64(s, statement);
}

// Lines ------------------------------------------------------------------------------------------

static Str without_comment(Scanner *s, Str line) {
  const char *start = line.data, *end = line.data + line.size;
  bool is_quoted = false;
  for (const char *at = start; at < end; at++) {
    if (s->is_in_comment) {
      s->is_in_comment = !(at[0] == '*' && at[1] == '/');
      start = at + (s->is_in_comment ? 1 : 2);
    } else if (*at == '"' || (is_quoted && *at == '\\')) {
      is_quoted ^= *at == '"';
      at += *at == '\\';
    } else if (!is_quoted && at[0] == '/' && at[1] == '*') {
      s->is_in_comment = !contains(str_between(at, end), "*/");
      end = at;
    } else if (!is_quoted && (*at == ';' || (at[0] == '/' && at[1] == '/'))) {
      end = at;
    } else if (!is_quoted && *at == '#') {
      // An immediate comes after a comma, or is a number that is the only operand.
      Str before = str_trim(str_between(start, at));
      if (!str_ends_with(before, STR(",")) &&
          !(before.size > 0 && before.size <= 4 && isdigit((unsigned char)at[1])))
        end = at;
    }
  }
  return str_trim(str_between(start, end));
}

static void scan_label(Scanner *s, Str name) {
  s->has_label = true;
  if (str_equal(name, STR("_start")))
    note(s, SIGN_START);
  else if (str_equal(name, STR("main")))
    note(s, SIGN_MAIN);
  else if (str_equal(name, STR("_main")))
    note_dialect(s, SIGN_APPLE_MAIN);
}

static Str first_word(Str text) {
  size_t size = 0;
  while (size < text.size && is_name_character(text.data[size]))
    size++;
  return (Str){text.data, size};
}

static Str after(Str text, size_t size) {
  return str_trim((Str){text.data + size, text.size - size});
}

static Str without_labels(Scanner *s, Str text) {
  if (str_ends_with(text, STR(":")) && !contains(text, "\"") &&
      (contains(text, "(") || contains(text, "::") || contains(text, " for "))) {
    s->has_demangled_label = s->has_label = true;
    return after(text, text.size);
  }
  for (Str word; (word = first_word(text)).size > 0 && word.data[word.size] == ':';) {
    scan_label(s, word);
    text = after(text, min_u64(word.size + 1, text.size));
  }
  return text;
}

static void split_operands(Statement *statement) {
  const char *at = statement->operands.data, *end = at + statement->operands.size;
  while (statement->word_count < COUNT_OF(statement->words)) {
    while (at < end && strchr(" \t,=", *at))
      at++;
    const char *start = at;
    while (at < end && !strchr(" \t,=", *at))
      at++;
    if (at == start)
      break;
    statement->words[statement->word_count++] = str_between(start, at);
  }
}

// Tables may run to millions of lines, and say nothing.
static bool is_plain_data(const Statement *statement) {
  return *statement->mnemonic == '.' &&
         is_one_of(statement,
                   " .byte .word .half .hword .short .long .quad .dword .string .ascii "
                   ".asciz .4byte .8byte .uleb128 .loc ") &&
         !contains(statement->operands, ":");
}

static void scan_line(Scanner *s, Str line) {
  if (str_starts_with(line, STR("#if")) && !s->is_in_comment)
    s->conditional_depth += is_among(first_word(after(line, 1)), " if ifdef ifndef ");
  else if (str_starts_with(line, STR("#endif")) && s->conditional_depth > 0)
    s->conditional_depth--;
  Statement statement = {.text = without_comment(s, line)};
  s->where = source_span(s->source, statement.text);
  statement.text = without_labels(s, statement.text);
  Str word = first_word(statement.text);
  if (word.size == 0 || word.size >= LONGEST_WORD)
    return;
  s->where = source_span(s->source, statement.text);
  for (size_t i = 0; i < word.size; i++)
    statement.mnemonic[i] = (char)tolower((unsigned char)word.data[i]);
  statement.operands = after(statement.text, word.size);
  if (is_plain_data(&statement))
    return;
  split_operands(&statement);
  if (str_starts_with(statement.operands, STR("=")) && statement.word_count > 0) {
    define(s, word, statement.words[0]);
  } else if (*word.data == '.') {
    scan_directive(s, &statement);
    s->has_label &= !is_one_of(&statement, " .text .section ");
  } else {
    scan_instruction(s, &statement);
  }
}

static bool has_seen_enough(const Scanner *s, bool machine_only) {
  if (!s->has_instruction)
    return false;
  const uint32_t *counts = s->evidence->counts;
  uint32_t a64 = counts[SIGN_A64_NOT_RISCV], riscv = counts[SIGN_RISCV_NOT_A64];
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
  for (const char *at = text.data, *end = at + text.size;
       (at = memchr(at, ')', (size_t)(end - at))); at++)
    if (at[1] == ':' && (at[2] == '\n' || at[2] == '\r' || at[2] == ' ')) {
      const char *line = memrchr(text.data, '\n', (size_t)(at - text.data));
      return isalpha((unsigned char)*(line ? line + 1 : text.data));
    }
  return false;
}

bool evidence_gather(Evidence *evidence, const Source *source, bool machine_only) {
  Str name = str_from(source->name);
  evidence->has_asm_file |=
      name.size > 4 && is_among((Str){name.data + name.size - 4, 4}, " .asm ");
  evidence->has_pl_file |= name.size > 3 && is_among((Str){name.data + name.size - 3, 3}, " .pl ");
  evidence->has_nameless_file |= !contains(name, ".");
  Scanner scanner = {.evidence = evidence, .source = source, .a0 = UNKNOWN, .a7 = UNKNOWN};
  uint32_t start_count = evidence->counts[SIGN_START];
  const char *at = source->text.data, *end = at + source->text.size;
  at += str_starts_with(source->text, STR("\xef\xbb\xbf")) ? 3 : 0;
  while (at < end && !has_seen_enough(&scanner, machine_only)) {
    const char *line_end = memchr(at, '\n', (size_t)(end - at));
    line_end = line_end ? line_end : end;
    scan_line(&scanner, str_trim((Str){at, min_u64((size_t)(line_end - at), LONGEST_LINE)}));
    at = line_end + 1;
  }
  if (scanner.has_unlabelled_code && !evidence->counts[SIGN_MAIN])
    note(&scanner, SIGN_SIMULATOR_HABIT);
  if (scanner.has_demangled_label)
    return true;
  if (scanner.has_layout)
    return !machine_only && at < end && has_demangled_label(str_between(at, end));
  return evidence->counts[SIGN_START] == start_count;
}
