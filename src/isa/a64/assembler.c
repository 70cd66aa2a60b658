// AArch64's part of the assembler: an instruction from its mnemonic on, and the machine's
// directives.

#include "isa/a64/parser.h"
#include "isa/a64/syntax.h"

// Apple moves the arrangement from the registers to the mnemonic: `mul.4s v0, v1, v2`.
static const TableMnemonic *find_apple_mnemonic(Str name, A64Shape *shape) {
  const char *dot = memchr(name.data, '.', name.size);
  *shape = dot ? a64_vector_shape(str_between(dot + 1, name.data + name.size)) : A64_SHAPE_NONE;
  return *shape ? table_find_mnemonic(a64_table(), str_between(name.data, dot)) : NULL;
}

// Gives the bare vector registers the row's shapes, if its first vector has the mnemonic's.
static bool take_shapes_of(const TableRow *row, A64Shape shape, A64Statement *statement) {
  const TableOperand *specs = a64_specs_of(row);
  bool is_first = true;
  if (row->operand_count != statement->count)
    return false;
  for (unsigned i = 0; i < statement->count; i++) {
    A64Operand *operand = &statement->operands[i];
    if (a64_is_register_type(operand->type) && !operand->shape) {
      if ((is_first && specs[i].shape != shape) ||
          (operand->type == A64_OPERAND_SIMD && !a64_is_vector(specs[i].shape)))
        return false;
      operand->shape = specs[i].shape;
      is_first = false;
    }
    if (!a64_has_form(&specs[i], operand))
      return false;
  }
  return true;
}

static void apply_apple_shape(A64Statement *statement, A64Shape shape) {
  const TableRow *rows = &a64_table().rows[statement->mnemonic->first_row];
  for (unsigned i = 0; i < statement->mnemonic->row_count; i++) {
    A64Statement shaped = *statement;
    if (take_shapes_of(&rows[i], shape, &shaped)) {
      *statement = shaped;
      return;
    }
  }
}

// GNU as lets an extension overrule its register's width, and beside sp assumes `uxtw`.
static const TableRow *encode_loosely(const A64Statement *statement, uint32_t *word) {
  A64Statement loose = *statement;
  if (loose.count < 2 || loose.operands[0].shape != A64_SHAPE_X)
    return NULL;
  A64Operand *last = &loose.operands[loose.count - 1];
  bool is_beside_sp = loose.operands[0].reg == A64_SP || last[-1].reg == A64_SP;
  if (last->shape == A64_SHAPE_W && !last->modifier && is_beside_sp)
    last->modifier = A64_UXTW;
  if (last->type != A64_OPERAND_GENERAL || last->modifier < A64_UXTB)
    return NULL;
  last->shape =
      last->modifier == A64_UXTX || last->modifier == A64_SXTX ? A64_SHAPE_X : A64_SHAPE_W;
  return a64_encode(loose.mnemonic, loose.operands, loose.count, word);
}

static bool assemble(Assembler *as, A64Statement *statement, A64Shape apple_shape) {
  if (!a64_parse_operands(as, statement))
    return false;
  if (UNLIKELY(apple_shape))
    apply_apple_shape(statement, apple_shape);
  else if (statement->count == 2 && UNLIKELY(statement->operands[1].type == A64_OPERAND_LANE))
    apply_apple_shape(statement, statement->operands[0].shape);  // As in `mov d0, v1[1]`.
  uint32_t word;
  const TableRow *row =
      a64_encode(statement->mnemonic, statement->operands, statement->count, &word);
  if (UNLIKELY(!row))
    row = encode_loosely(statement, &word);
  if (UNLIKELY(!row))
    return a64_explain_mismatch(as, statement);
  uint32_t missing = row->extensions & a64_state(as)->disabled;
  if (UNLIKELY(missing))
    return a64_report_disabled(as, statement->name, missing);
  if (statement->symbolic)
    return a64_emit_symbolic(as, statement, row, word);
  if (row->family == A64_FAMILY_PAIR || statement->operands[1].addressing)
    a64_warn_if_unpredictable(as, statement, row);
  emit_u32(asm_emitter(as), word);
  return true;
}

static AsmResult instruction(Assembler *as, Str name) {
  A64Shape apple_shape = A64_SHAPE_NONE;
  A64Statement statement;  // Only what is read before it is written is set here, for speed.
  statement.name = name;
  statement.count = 0;
  statement.symbolic = NULL;
  statement.is_literal = false;
  statement.operands[1].addressing = A64_OFFSET;
  statement.mnemonic = table_find_mnemonic(a64_table(), name);
  if (UNLIKELY(!statement.mnemonic))
    statement.mnemonic = find_apple_mnemonic(name, &apple_shape);
  if (UNLIKELY(!statement.mnemonic))
    return a64_reports_foreign(as, name, as->lex.at) ? ASM_FAILED : ASM_UNKNOWN;
  return assemble(as, &statement, apple_shape);
}

bool a64_is_mnemonic(Str name) {
  char padded[2 * TABLE_NAME_SIZE] = {0};
  A64Shape shape;
  if (name.size == 0 || name.size >= TABLE_NAME_SIZE)
    return false;
  name.data = memcpy(padded, name.data, name.size);
  return table_find_mnemonic(a64_table(), name) || find_apple_mnemonic(name, &shape);
}

static bool inst_directive(Assembler *as) {
  object_begin_statement(as->object, CONTENT_CODE, as->where);
  do {
    const char *start = as->lex.at;
    int64_t word;
    if (!asm_number(as, &word))
      return false;
    if (!trine_a64_fits_register((uint64_t)word, TRINE_A64_LOG2_W))
      return lex_error(&as->lex, lex_since(&as->lex, start), "an instruction has only 32 bits");
    emit_u32(asm_emitter(as), (uint32_t)word);
  } while (lex_accept(&as->lex, ','));
  return true;
}

// Marks the `blr` that follows.
static bool tlsdesccall_directive(Assembler *as) {
  Expr value;
  if (!asm_expression(as, &value))
    return false;
  asm_fixup(as, R_AARCH64_TLSDESC_CALL, value, as->where);
  return true;
}

static bool variant_pcs_directive(Assembler *as) {
  SymbolId symbol;
  if (!asm_symbol(as, &symbol))
    return false;
  object_symbol(as->object, symbol)->other |= STO_AARCH64_VARIANT_PCS;
  return true;
}

static const struct {
  char name[16];
  bool (*run)(Assembler *as);
} directives[] = {
    {".arch", a64_arch_directive},
    {".arch_extension", a64_extension_directive},
    {".cpu", a64_cpu_directive},
    {".inst", inst_directive},
    {".tlsdesccall", tlsdesccall_directive},
    {".unreq", a64_forget_register},
    {".variant_pcs", variant_pcs_directive},
};

static AsmResult directive(Assembler *as, Str name) {
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (str_equal_ignoring_case(name, str_from(directives[i].name)))
      return directives[i].run(as);
  return ASM_UNKNOWN;
}

static void offer_names(Nearest *nearest) {
  for (size_t i = 0; i < a64_table().mnemonic_count; i++)
    nearest_offer(nearest, str_from(a64_table().mnemonics[i].name));
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    nearest_offer(nearest, str_from(directives[i].name));
}

static void release(Assembler *as) {
  names_free(&a64_state(as)->register_names);
  VEC_FREE(&a64_state(as)->registers);
}

const AsmTarget a64_assembler = {
    .syntax = LEX_BLOCK_COMMENTS,
    .state_size = sizeof(A64State),
    .start = a64_read_options,
    .release = release,
    .instruction = instruction,
    .directive = directive,
    .name_register = a64_name_register,
    .dwarf_register = a64_dwarf_register,
    .offer_names = offer_names,
};
