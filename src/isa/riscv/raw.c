// `.insn`: an instruction given as a number, or as a format and its fields.
#include <inttypes.h>

#include "isa/riscv/assembly.h"

typedef enum { PART_END, PART_OPCODE, PART_BITS, PART_REGISTER, PART_OPERAND } PartKind;

// Bits are `width` of them at `place`. A register, of either bank, has its field in `place`, and an
// operand has its kind in `width` too.
typedef struct {
  uint8_t kind;  // PartKind
  uint8_t place, width;
} Part;

typedef struct {
  char name[4];
  uint8_t size;
  Part parts[7];
} Format;

// clang-format off
#define BITS(place, width) {PART_BITS, place, width}
#define REGISTER(field) {PART_REGISTER, TRINE_RV_FIELD_##field, 0}
#define OPERAND(kind, field) {PART_OPERAND, TRINE_RV_FIELD_##field, RV_KIND_##kind}
#define OPCODE(width) {PART_OPCODE, 0, width}
#define LONG OPCODE(7), BITS(12, 3)
#define SHORT OPCODE(2), BITS(13, 3)
#define THREE_REGISTERS REGISTER(RD), REGISTER(RS1), REGISTER(RS2)

// Of two with one name, the first is for more operands.
static const Format formats[] = {
    {"r",   4, {LONG, BITS(25, 2), THREE_REGISTERS, REGISTER(RS3)}},
    {"r",   4, {LONG, BITS(25, 7), THREE_REGISTERS}},
    {"r4",  4, {LONG, BITS(25, 2), THREE_REGISTERS, REGISTER(RS3)}},
    {"i",   4, {LONG, REGISTER(RD), REGISTER(RS1), OPERAND(IMMEDIATE, I)}},
    {"i",   4, {LONG, REGISTER(RD), OPERAND(ADDRESS, I)}},
    {"s",   4, {LONG, REGISTER(RS2), OPERAND(ADDRESS, S)}},
    {"b",   4, {LONG, REGISTER(RS1), REGISTER(RS2), OPERAND(TARGET, B)}},
    {"sb",  4, {LONG, REGISTER(RS1), REGISTER(RS2), OPERAND(TARGET, B)}},
    {"u",   4, {OPCODE(7), REGISTER(RD), OPERAND(UPPER, U)}},
    {"j",   4, {OPCODE(7), REGISTER(RD), OPERAND(TARGET, J)}},
    {"uj",  4, {OPCODE(7), REGISTER(RD), OPERAND(TARGET, J)}},
    {"cr",  2, {OPCODE(2), BITS(12, 4), REGISTER(RD), REGISTER(C_RS2)}},
    {"ci",  2, {SHORT, REGISTER(RD), OPERAND(IMMEDIATE, C_I)}},
    {"ciw", 2, {SHORT, REGISTER(C_LOW), BITS(5, 8)}},
    {"css", 2, {SHORT, REGISTER(C_RS2), BITS(7, 6)}},
    {"cl",  2, {SHORT, REGISTER(C_LOW), OPERAND(SHORT_ADDRESS, C_RAW)}},
    {"cs",  2, {SHORT, REGISTER(C_LOW), OPERAND(SHORT_ADDRESS, C_RAW)}},
    {"ca",  2, {OPCODE(2), BITS(10, 6), BITS(5, 2), REGISTER(C_HIGH), REGISTER(C_LOW)}},
    {"cb",  2, {SHORT, REGISTER(C_HIGH), OPERAND(TARGET, C_B)}},
    {"cj",  2, {SHORT, OPERAND(TARGET, C_J)}},
};

// The manual's names for the major opcodes, by their upper five bits.
static const char opcode_names[32][10] = {
    "LOAD",   "LOAD_FP",  "CUSTOM_0", "MISC_MEM", "OP_IMM", "AUIPC", "OP_IMM_32", "",
    "STORE",  "STORE_FP", "CUSTOM_1", "AMO",      "OP",     "LUI",   "OP_32",     "",
    "MADD",   "MSUB",     "NMSUB",    "NMADD",    "OP_FP",  "OP_V",  "CUSTOM_2",  "",
    "BRANCH", "JALR",     "",         "JAL",      "SYSTEM", "",      "CUSTOM_3",  "",
};
// clang-format on

static bool take_bits(RvMatch *m, Part part) {
  Lexer *lex = &m->as->lex;
  const char *start = lex->at;
  int64_t value;
  if (!asm_number(m->as, &value))
    return false;
  m->word |= (uint64_t)value << part.place;
  return fits_unsigned((uint64_t)value, part.width) ||
         lex_error(lex, lex_since(lex, start), "this field is %" PRId64 ", but must be in 0..%d",
                   value, (1 << part.width) - 1);
}

static bool take_opcode(RvMatch *m, Part part) {
  static const char quadrants[3][3] = {"C0", "C1", "C2"};
  Lexer *lex = &m->as->lex;
  bool is_long = part.width == 7;
  for (unsigned i = 0; i < (is_long ? COUNT_OF(opcode_names) : COUNT_OF(quadrants)); i++) {
    const char *name = is_long ? opcode_names[i] : quadrants[i];
    if (*name && lex_accept_word(lex, str_from(name))) {
      m->word = is_long ? i << 2 | 3 : i;
      return true;
    }
  }
  const char *start = lex->at;
  if (!take_bits(m, part))
    return false;
  return ((m->word & 3) == 3) == is_long ||
         lex_error(lex, lex_since(lex, start), "the two low bits of this opcode must %s 3",
                   is_long ? "be" : "not be");
}

static bool take_operand(RvMatch *m, Part part) {
  TableOperand operand = {.kind = part.width, .constants = {part.place}};
  if (part.kind == PART_REGISTER) {
    const char *end;
    unsigned number = rv_peek_register(&m->as->lex, &end);
    operand.kind = number >= RV_F0 && number != RV_NO_REGISTER ? RV_KIND_F : RV_KIND_X;
  }
  RvMismatch result = rv_match_operand(m, &operand);
  if (operand.kind == RV_KIND_TARGET)
    m->relocation = part.place == TRINE_RV_FIELD_B     ? R_RISCV_BRANCH
                    : part.place == TRINE_RV_FIELD_J   ? R_RISCV_JAL
                    : part.place == TRINE_RV_FIELD_C_B ? R_RISCV_RVC_BRANCH
                                                       : R_RISCV_RVC_JUMP;
  return result == RV_MATCHED || rv_explain_operand(m, ".insn", &operand, result);
}

static bool emit_format(Assembler *as, const Format *format) {
  RvMatch match = {.as = as};
  for (; match.index < COUNT_OF(format->parts); match.index++) {
    Part part = format->parts[match.index];
    if (part.kind == PART_END)
      break;
    if (match.index > 0 && !lex_expect(&as->lex, ','))
      return false;
    if (!(part.kind == PART_OPCODE ? take_opcode(&match, part)
          : part.kind == PART_BITS ? take_bits(&match, part)
                                   : take_operand(&match, part)))
      return false;
  }
  if (match.relocation)
    asm_fixup(as, match.relocation, match.value, rv_value_span(&match));
  emit_value(asm_emitter(as), match.word, format->size);
  return true;
}

// An instruction's low bits give its length; 0 is for one of more than 8 bytes.
static int64_t length_of(uint64_t word) {
  int ones = __builtin_ctzll(~(word & 0x7f));
  return ones < 2 ? 2 : ones < 5 ? 4 : ones == 5 ? 6 : ones == 6 ? 8 : 0;
}

// `VALUE` or `LENGTH, VALUE`.
static bool emit_number(Assembler *as) {
  int64_t value, claimed = 0;
  if (!asm_number(as, &value))
    return false;
  bool has_length = lex_accept(&as->lex, ',');
  if (has_length) {
    claimed = value;
    if (!asm_number(as, &value))
      return false;
  }
  int64_t length = length_of((uint64_t)value);
  if (length == 0)
    return diag_error(as->diags, as->where, "'.insn' takes instructions of up to 8 bytes");
  if ((has_length && claimed != length) || !fits_unsigned((uint64_t)value, 8 * (unsigned)length))
    return diag_error(as->diags, as->where,
                      "the low bits of 0x%" PRIx64 " mark an instruction of %" PRId64 " bytes",
                      (uint64_t)value, length);
  emit_value(asm_emitter(as), (uint64_t)value, (size_t)length);
  return true;
}

static bool has_all_parts(const Format *format, Lexer lex) {
  Str rest = lex_rest(&lex);
  size_t last = 0;
  for (size_t i = 0; i < rest.size; i++)
    last += rest.data[i] == ',';
  return last + 1 >= COUNT_OF(format->parts) || format->parts[last + 1].kind == PART_END;
}

bool rv_insn_directive(Assembler *as) {
  object_begin_statement(as->object, CONTENT_CODE, as->where);
  Str name = lex_peek_name(&as->lex);
  const Format *chosen = NULL;
  for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
    if (str_equal_ignoring_case(name, str_from(format->name)) &&
        !(chosen && has_all_parts(chosen, as->lex)))
      chosen = format;
  const char *after = skip_chars(name.data + name.size, CHAR_BLANK);
  if (!chosen && name.size > 0 && char_is(*after, CHAR_NAME)) {
    lex_error(&as->lex, name, "there is no instruction format '%.*s'", STR_ARGS(name));
    return diag_hint(
        as->diags, "the formats are r, r4, i, s, b, u, j, cr, ci, ciw, css, cl, cs, ca, cb and cj");
  }
  if (!chosen)
    return emit_number(as);
  lex_take(&as->lex, name);
  return emit_format(as, chosen);
}
