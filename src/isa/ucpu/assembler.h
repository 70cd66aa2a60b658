// What the parts of UCPU's assembler share.
//
// The sources are first cut into lines, with includes in place and comments gone. The same code
// then reads those lines twice: in silence, to learn every symbol's last value, and then in
// earnest. So errors come out in the order of the text.
#pragma once

#include "asm/lexer.h"
#include "base/names.h"
#include "isa/ucpu/program.h"
#include "isa/ucpu/ucpu.h"

typedef struct {
  const Source *source;
  Str text;  // Not empty, and with no blanks around it.
} UcpuLine;

typedef VEC(UcpuLine) UcpuLines;

typedef enum { TABLE_TEXT, TABLE_DATA, TABLE_CONSTANT, TABLE_COUNT } UcpuTable;

typedef struct {
  SourceSpan where;  // NO_SPAN while undefined.
  int64_t value;
} UcpuDefinition;

typedef struct {
  UcpuDefinition so_far[TABLE_COUNT];  // Above the line being read.
  UcpuDefinition last[TABLE_COUNT];    // In the whole text, once that has been read.
} UcpuSymbol;

// Where an expression stands, which decides what its names mean.
typedef enum { IN_OPERAND, IN_TARGET, IN_DATA, IN_CONSTANT } UcpuContext;

typedef struct {
  Image *image;
  UcpuProgram *program;  // NULL on the first reading.
  Diags *diags;
  Diags reasons;  // Why the latest expression or string was refused.
  Names names;
  VEC(UcpuSymbol) symbols;  // By NameId.
  const Source *source;     // Of the line being read.
  bool is_in_data;
  uint32_t insn_count;
  Bytes data;
  Bytes string;  // Scratch.
} UcpuAssembler;

// In lines.c.

void ucpu_read_lines(UcpuLines *lines, Sources *sources, const Source *const *files,
                     size_t file_count, const AsmFiles *includes, Diags *diags);
// The first of the bytes in `wanted` that lies outside quotes and brackets, or else the end.
const char *ucpu_find_outside(Str text, const char *wanted);
// Takes the next item of a comma-separated list, or returns false when there are no more. A list
// that is used up has a NULL `data`.
bool ucpu_next_item(Str *list, Str *item);

static inline const char *end_of(Str text) {
  return text.data + text.size;
}

static inline Str text_after(Str text, const char *at) {
  return str_trim(str_between(at, end_of(text)));
}

// In values.c. Those that fail leave a reason, which ucpu_refuse() gives as its hint.

bool ucpu_is_name(Str text);
bool ucpu_is_float(Str text);
// These two allow a `#` in front.
bool ucpu_evaluate(UcpuAssembler *as, Str text, UcpuContext context, int64_t *value);
bool ucpu_float_bits(UcpuAssembler *as, Str text, bool is_single, int64_t *bits);
// Leaves the bytes in `as->string`.
bool ucpu_decode_string(UcpuAssembler *as, Str text);
// Reports "WHAT: TEXT".
bool ucpu_refuse(UcpuAssembler *as, const char *what, Str text);
bool ucpu_hint_reason(UcpuAssembler *as);

// In operands.c. Reads the statement into `program->insns[insn_count]`.
void ucpu_parse_instruction(UcpuAssembler *as, Str statement, Str word);

// In hints.c. Reports a word that starts no statement of the current section.
void ucpu_report_unknown(UcpuAssembler *as, Str word);

// In data.c.

bool ucpu_is_data_directive(Str word);
void ucpu_parse_data(UcpuAssembler *as, Str statement, Str word);

static inline SourceSpan span_of(const UcpuAssembler *as, Str text) {
  return source_span(as->source, text);
}

static inline Str without_prefix(Str text, char prefix) {
  return text.size > 0 && text.data[0] == prefix ? text_after(text, text.data + 1) : text;
}
