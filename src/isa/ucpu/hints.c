// What to say about a word that starts no UCPU statement.
#include <ctype.h>

#include "isa/ucpu/assembler.h"

// Words from other assembly languages.
static const struct {
  char word[8];
  char hint[72];
} borrowed[] = {
    {"jle", "write b.le"},
    {"jge", "write b.ge"},
    {"jne", "write jnz or b.ne"},
    {"jeq", "write je or b.eq"},
    {"jlt", "write jl or b.lt"},
    {"jgt", "write jg or b.gt"},
    {"ble", "write b.le after cmp, or bge with the registers swapped"},
    {"bgt", "write b.gt after cmp, or blt with the registers swapped"},
    {"b.hs", "write b.cs"},
    {"b.lo", "write b.cc"},
    {"mod", "there is no remainder instruction: divide, multiply and subtract"},
    {"rem", "there is no remainder instruction: divide, multiply and subtract"},
    {"print", "out prints a number, and sys 24 the string at x0"},
    {"not", "write mvn"},
    {"svc", "host calls are made with sys"},
    {"equ", "a constant is defined with a dot: .equ NAME, value"},
    {"asciiz", "write .asciz"},
    {"quad", "write .dq"},
    {"long", "write .dd"},
    {"float", "write .dd, as in .dd 1.5"},
    {"double", "write .dq, as in .dq 1.5"},
    {"space", "memory past the data is zeroed and free to use; sys 20 allocates"},
    {"section", "a section line is just .text or .data"},
    {"global", "every label is global, and the program starts at main"},
    {"globl", "every label is global, and the program starts at main"},
    {"align", "data is packed, and no access needs alignment"},
};

static void hint_spelling(UcpuAssembler *as, Str word) {
  Nearest nearest = {.word = word};
  for (UcpuOp op = 0; op < UCPU_OP_COUNT; op++) {
    nearest_offer(&nearest, str_from(ucpu_rows[op].mnemonic));
    nearest_offer(&nearest, str_from(ucpu_rows[op].keyword));
  }
  if (nearest.best.size)
    diag_hint(as->diags, "did you mean '%.*s'?", STR_ARGS(nearest.best));
}

static void report_unknown_directive(UcpuAssembler *as, Str word) {
  Str name = without_prefix(word, '.');
  char capitals[DIAG_TEXT_SIZE];
  size_t size = min_u64(name.size, sizeof capitals);
  for (size_t i = 0; i < size; i++)
    capitals[i] = (char)toupper((unsigned char)name.data[i]);
  diag_error(as->diags, span_of(as, word), "Unknown data directive: %.*s", (int)size, capitals);
  if (ucpu_is_mnemonic(word))
    diag_hint(as->diags, "this is the data section; put a .text line before instructions");
  else
    diag_hint(as->diags, "the directives are db, dw, dd, dq, ascii and asciz");
}

void ucpu_report_unknown(UcpuAssembler *as, Str word) {
  if (as->is_in_data) {
    report_unknown_directive(as, word);
  } else {
    diag_error(as->diags, span_of(as, word), "Unknown instruction: %.*s", STR_ARGS(word));
    if (ucpu_is_data_directive(word))
      diag_hint(as->diags, "this is the text section; put a .data line before data");
    else
      hint_spelling(as, word);
  }
  for (size_t i = 0; i < COUNT_OF(borrowed); i++)
    if (str_equal_ignoring_case(without_prefix(word, '.'), str_from(borrowed[i].word)))
      diag_hint(as->diags, "%s", borrowed[i].hint);
}
