#include "isa/riscv/print.h"

#include <inttypes.h>

#include "isa/riscv/csr.h"
#include "isa/riscv/decode.h"
#include "isa/riscv/registers.h"
#include "trine/emit_core.h"
#include "trine/riscv_compress.h"

const char rv_rounding_names[8][4] = {"rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"};

typedef struct {
  Text *out;
  const IsaPrintStyle *style;
  uint64_t pc;
  unsigned word_bytes;
} Printer;

static void print_register(Text *out, int32_t number) {
  text_add_string(out, rv64_registers[number].name);
}

static void print_target(const Printer *p, int32_t distance) {
  uint64_t address = (p->pc + (uint64_t)distance) & low_mask(8 * p->word_bytes);
  if (p->style->print_address)
    p->style->print_address(p->style->user, address, p->out);
  else if (p->style->as_source)
    text_printf(p->out, ".%+d", distance);
  else
    text_printf(p->out, "0x%" PRIx64, address);
}

static void print_ordering(const Printer *p, int32_t set) {
  if (set == 0)
    text_add_string(p->out, p->style->as_source ? "0" : "unknown");
  for (unsigned i = 0; i < 4; i++)
    if (set & 8 >> i)
      text_add_char(p->out, RV_ORDERING_LETTERS[i]);
}

static void print_operand(const Printer *p, const RvInsn *insn, unsigned index) {
  Text *out = p->out;
  const TableOperand *operand = rv_operand(insn->row, index);
  int32_t value = insn->values[index];
  switch (operand->kind) {
    case RV_KIND_X:
      print_register(out, value);
      break;
    case RV_KIND_F:
      print_register(out, RV_F0 + value);
      break;
    case RV_KIND_SHIFT:
    case RV_KIND_UPPER:
      text_printf(out, "0x%x", (unsigned)value);
      break;
    case RV_KIND_TARGET:
      print_target(p, value);
      break;
    case RV_KIND_CSR:
      rv_print_csr(out, (unsigned)value);
      break;
    case RV_KIND_ROUNDING:
    case RV_KIND_EXACT_ROUNDING:
      text_add_string(out, rv_rounding_names[value]);
      break;
    case RV_KIND_ORDERING:
      print_ordering(p, value);
      break;
    case RV_KIND_BARE_ADDRESS:
      break;
    default:
      text_printf(out, "%d", value);
  }
  if (rv_is_address(operand)) {
    text_add_char(out, '(');
    print_register(out, trine_rv_gather(rv_base_field_of(operand), insn->word));
    text_add_char(out, ')');
  }
}

static void print_instruction(const Printer *p, const RvInsn *insn) {
  text_add_string(p->out, rv_table().mnemonics[insn->row->mnemonic].name);
  for (unsigned i = 0; i < insn->row->operand_count; i++) {
    unsigned kind = rv_operand(insn->row, i)->kind;
    if ((kind == RV_KIND_ROUNDING && insn->values[i] == ROUND_DYNAMIC) ||
        (kind == RV_KIND_EXACT_ROUNDING && insn->values[i] == ROUND_NEAREST_EVEN))
      break;
    text_add_char(p->out, i == 0 ? '\t' : ',');
    print_operand(p, insn, i);
  }
}

static bool is_compressible(uint32_t word, unsigned word_bytes) {
  return trine_rv_compress(word, word, word_bytes) < TRINE_RV_MISFIT;
}

// Source is read with compression on, so an instruction that has to stay long turns it off.
static void print_source(const Printer *p, const RvInsn *insn) {
  bool would_shrink =
      insn->row->size == 4 && insn->row->shape != RV_SHAPE_WIDE &&
      (insn->row->family == RV_FAMILY_BRANCH
           ? trine_rv_form_of(insn->word, true, p->word_bytes) != TRINE_RV_FORM_BRANCH
           : is_compressible(insn->word, p->word_bytes));
  if (would_shrink)
    text_add_string(p->out, ".option norvc; ");
  print_instruction(p, insn);
  if (would_shrink)
    text_add_string(p->out, "; .option rvc");
}

// A compressed instruction is shown as what it stands for, but a hint keeps its own name.
static uint32_t shown_word(const RvInsn *insn, unsigned word_bytes) {
  if (insn->row->size == 4)
    return insn->word;
  uint32_t word = rv_expand(insn);
  unsigned count = insn->row->operand_count;
  bool is_branch = count > 0 && rv_operand(insn->row, count - 1)->kind == RV_KIND_TARGET;
  bool is_hint = !is_compressible(word, word_bytes) ||
                 (word == TRINE_RV_BITS_NOP && insn->row->op != RV_OP_C_NOP);
  return is_branch || !is_hint ? word : insn->word;
}

unsigned rv_print(Text *out, const IsaCode *code, const IsaPrintStyle *style, unsigned word_bytes) {
  Printer printer = {out, style, code->pc, word_bytes};
  uint32_t word;
  unsigned size = rv_fetch(code, &word);
  RvInsn insn;
  if (size == 0)
    return 0;
  if (!rv_decode(word, word_bytes, size == 4 && !style->as_source, &insn))
    text_printf(out, ".%ubyte\t0x%x", size, word);
  else if (style->as_source)
    print_source(&printer, &insn);
  else if (size == 4 || rv_decode(shown_word(&insn, word_bytes), word_bytes, true, &insn))
    print_instruction(&printer, &insn);
  return size;
}
